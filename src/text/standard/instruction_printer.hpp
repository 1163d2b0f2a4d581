// Prints single instructions in standard assembly.
#pragma once

#include <memory>
#include <string>

#include "binary/parsed_module.hpp"

namespace spry::text {

class FriendlyNames;
struct LiteralPrinter;

/// For messages. It does no work, and takes no memory, until it is first asked. The module may be
/// one whose parse failed, and must not change afterwards.
class InstructionPrinter {
 public:
  explicit InstructionPrinter(const binary::ParsedModule& module);
  ~InstructionPrinter();

  /// "%sum = OpIAdd %int %a %int_1".
  std::string print(const binary::Instruction& inst);
  /// "%int_1".
  std::string name(uint32_t id);

 private:
  FriendlyNames& names();

  const binary::ParsedModule& module_;
  std::unique_ptr<FriendlyNames> names_;
};

/// Appends each operand from the one at index `first` on, but the result, after a space.
void print_operands(const LiteralPrinter& printer, FriendlyNames& names,
                    const binary::Instruction& inst, size_t first = 0);

/// Appends the whole instruction, with no indent and no newline.
void print_instruction(const LiteralPrinter& printer, FriendlyNames& names,
                       const binary::Instruction& inst);

}  // namespace spry::text
