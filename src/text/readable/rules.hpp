// What the printer and the parser of the readable IL must agree on. These rules are part of the
// format: one may be added where a text used to be a mistake, but none may change.
#pragma once

#include <cstdint>
#include <string_view>

#include "binary/words.hpp"
#include "grammar/sections.hpp"

namespace spry::text {

inline constexpr uint32_t kReadableVersion = 1;

using grammar::kSectionCount;
using grammar::Section;

/// Follows a sequence of instructions, and says which section each belongs in.
class SectionTracker {
 public:
  Section place(const grammar::InstructionInfo& info);
  /// For an instruction that may be anything.
  Section current() const { return in_code_ ? Section::Functions : Section::Declarations; }
  bool in_function() const { return in_function_; }

 private:
  bool in_function_ = false;
  bool in_code_ = false;
};

/// Whether a type or a constant that is written in place can stand for such an instruction.
constexpr bool has_in_place_form(Op op) {
  return (op >= Op::TypeVoid && op <= Op::TypeMatrix) || op == Op::TypeArray ||
         op == Op::TypeRuntimeArray || op == Op::TypePointer || op == Op::TypeFunction ||
         (op >= Op::ConstantTrue && op <= Op::ConstantComposite) || op == Op::ConstantNull ||
         op == Op::Undef;
}

/// Where the result is in such an instruction.
constexpr size_t in_place_result(Op op) {
  return op >= Op::TypeVoid && op <= Op::TypeFunction ? 1 : 2;
}

/// Compare and hash such instructions, apart from their results.
bool same_declaration(binary::Words a, binary::Words b);
uint64_t hash_declaration(binary::Words words);

/// The ids that an annotation decorates as a whole. What is written in place never stands for one.
binary::Words decorated_ids(binary::Words annotation);

/// Whether `word`, where a decoration could stand, is the instruction's first operand instead.
bool is_first_operand(const grammar::InstructionInfo& info, std::string_view word);

/// Whether a name needs no quotes.
bool is_identifier(std::string_view name);

/// The definitions that a literal's type can come from.
class Definitions {
 public:
  /// Zero if it is not known.
  virtual uint32_t type_of(uint32_t id) const = 0;
  /// The instruction that defines a type or a function; empty if it is not known.
  virtual binary::Words declaration(uint32_t id) const = 0;

 protected:
  ~Definitions() = default;
};

/// An operand that is an id.
struct OperandSite {
  binary::Words instruction;  // only the opcode of its first word matters
  uint32_t offset;
  grammar::OperandKind kind;
  grammar::ExtSet ext_set;
  uint32_t return_type;  // of the function around it
};

struct LiteralType {
  enum Source : uint8_t { None, Context, DefaultSigned, DefaultUnsigned };
  Source source = None;
  uint32_t type = 0;  // if it is from the context
};

/// The type that a literal has at this site when none is written. Each rule looks in one place, so
/// knowing more definitions can supply an answer but never change one.
LiteralType literal_type(const Definitions& definitions, const OperandSite& site);

}  // namespace spry::text
