// A module's instructions and their typed operands, as they are in the words, without the IR.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "spry/enums.generated.hpp"
#include "spry/result.hpp"

namespace spry {

struct ModuleHeader {
  static constexpr size_t kWords = 5;

  uint32_t version = 0;  // 0x10300 for SPIR-V 1.3
  uint32_t generator = 0;
  uint32_t bound = 0;
  uint32_t schema = 0;
  bool swapped = false;  // the module came in the other byte order
};

enum class NumberKind : uint8_t { None, Unsigned, Signed, Float };

struct DecodedOperand {
  bool is_id() const { return kind >= OperandKind::IdResultType && kind <= OperandKind::IdRef; }

  /// Never a pair: its halves come as two operands. An enumerant's parameters follow it.
  OperandKind kind;
  uint16_t offset;  // in words, from the instruction's first
  uint16_t size;    // in words
  /// Of a literal number. For a constant's value or a switch's case they come from the type, and
  /// are None and zero if that is no scalar number. Whether `size` fits the type is not checked.
  NumberKind number_kind = NumberKind::None;
  uint32_t number_width = 0;
  std::optional<FPEncoding> encoding = std::nullopt;  // of a float that is not IEEE 754's
};

/// Its spans last only as long as the call that is given it.
struct DecodedInstruction {
  std::span<const uint32_t> words;  // in the host's byte order
  size_t offset;                    // in words, from the start of the module
  Op op;
  uint32_t type;    // zero if it has none
  uint32_t result;  // zero if it has none
  ExtSet ext_set;   // of an OpExtInst or an OpExtInstImport; otherwise Unknown
  std::span<const DecodedOperand> operands;  // the result type and the result included

  /// An id, an enumerant, or the low 64 bits of a number.
  uint64_t value(const DecodedOperand& operand) const;
  /// An operand of the kind LiteralString.
  std::string_view string(const DecodedOperand& operand) const;
};

/// Checks the length, the magic number and the version.
Result<ModuleHeader> decode_header(std::span<const uint32_t> words);

/// Calls `visit` for each instruction, until it gives false, which is ErrorCode::Stopped. It is
/// safe on any words, in either byte order, and does not validate. It fails, after the visits, at
/// the first instruction that does not fit the grammar, has an id outside the bound, or defines one
/// again.
Result<void> decode_instructions(std::span<const uint32_t> words,
                                 const std::function<bool(const DecodedInstruction&)>& visit);

// The grammar's names. They last for ever, and a null character follows each.

/// "OpIAdd", or "OpUnknown".
std::string_view opcode_name(Op op);
/// "FMix", or "unknown".
std::string_view opcode_name(ExtSet set, uint32_t number);
/// "StorageClass".
std::string_view kind_name(OperandKind kind);
/// "Uniform", or "unknown". Of a mask, it names one bit.
std::string_view enumerant_name(OperandKind kind, uint32_t value);

}  // namespace spry
