// What the SPIR-V grammar says about opcodes, operands and enumerants.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "grammar/kinds.generated.hpp"
#include "spry/enums.generated.hpp"

namespace spry::grammar {

using spry::ExtSet;
using spry::OperandKind;

inline constexpr uint32_t kNoVersion = 0xffffffff;

enum class Quantifier : uint8_t { One, Optional, Any };
enum class Category : uint8_t { Id, Literal, Composite, ValueEnum, BitEnum };

struct OperandSpec {
  OperandKind kind;
  Quantifier quantifier;
};

/// What a module must declare to use something. Any one capability or extension is enough.
/// For a capability, `capabilities` are those that it declares implicitly.
struct Availability {
  std::span<const Capability> capabilities;
  std::span<const std::string_view> extensions;
  uint32_t first_version;  // kNoVersion if only an extension brings it
  uint32_t last_version;   // kNoVersion if it was never removed
};

/// A core or an extended instruction. A core one's operands include its result type and result.
struct InstructionInfo {
  std::string_view name;
  uint32_t number;
  OpClass op_class;
  bool has_type;
  bool has_result;
  std::span<const OperandSpec> operands;
  Availability availability;
};

struct Enumerant {
  std::string_view name;
  uint32_t value;
  std::span<const OperandSpec> parameters;
  Availability availability;
};

/// A name or an alias, and the row of the table that it stands for. Sorted by name.
struct NameIndex {
  std::string_view name;
  uint32_t row;
};

struct KindInfo {
  std::string_view name;
  Category category;
  std::span<const Enumerant> enumerants;  // sorted by value
  std::span<const NameIndex> names;
};

struct ExtSetInfo {
  std::string_view import_name;                   // a trailing dot matches any version
  std::span<const InstructionInfo> instructions;  // sorted by number
  std::span<const NameIndex> names;
};

/// The commonest layouts in a few bytes: words that are always there, then more of one kind.
/// Anything else, optional masks for one, needs binary::decode_operands.
struct Outline {
  enum Tail : uint8_t { None, Ids, Literals, String };
  uint8_t length = 0;  // the fixed words with the opcode's; zero if the outline does not apply
  uint8_t first_operand = 1;  // after the result type and the result
  uint8_t literals = 0;       // how many of the fixed words, all in one run
  Tail tail = None;
  uint8_t literals_at = 0;
  /// If the last of those literals is an enumerant: its kind. It may have parameters.
  OperandKind enumerant = OperandKind::LiteralInteger;
  // These and `first_operand` hold even where the outline does not apply.
  OpClass op_class = OpClass::Exclude;
  bool is_type : 1 = false;
  bool is_value_of_ids : 1 = false;  // it has a type and a result, and the outline has only ids
};

/// Bit sets of a kind's enumerants below 64, which spare a search for the commonest.
struct SmallEnumerants {
  uint64_t plain = 0;        // with no parameter
  uint64_t with_number = 0;  // with one literal integer
};

namespace detail {
extern const std::array<Outline, kOpcodeBound> outlines;
extern const SmallEnumerants* const small_enumerants;
extern const InstructionInfo* const core_instructions;
extern const KindInfo* const kinds;
/// One more than each opcode's row in `core_instructions`; zero for a gap.
extern const std::array<uint16_t, kOpcodeBound> opcode_rows;
}  // namespace detail

/// Null for an opcode above the grammar's.
inline const Outline* outline(Op op) {
  return uint32_t(op) < kOpcodeBound ? &detail::outlines[uint32_t(op)] : nullptr;
}

inline const SmallEnumerants& small_enumerants(OperandKind kind) {
  return detail::small_enumerants[size_t(kind)];
}

// Every `find` gives null for what the grammar lacks.

inline const InstructionInfo* find(Op op) {
  const auto number = static_cast<uint32_t>(op);
  const uint32_t row = number < kOpcodeBound ? detail::opcode_rows[number] : 0;
  return row ? &detail::core_instructions[row - 1] : nullptr;
}
const InstructionInfo* find(std::string_view opcode_name);
const InstructionInfo* find(ExtSet set, uint32_t number);
const InstructionInfo* find(ExtSet set, std::string_view name);
const Enumerant* find(OperandKind kind, uint32_t value);
const Enumerant* find(OperandKind kind, std::string_view name);

inline const KindInfo& info(OperandKind kind) { return detail::kinds[static_cast<size_t>(kind)]; }
const ExtSetInfo& info(ExtSet set);  // empty for the unknown sets
const ExtSetInfo& core();            // the core instructions, in the shape of a set

ExtSet ext_set(std::string_view import_name);

/// Whether declaring one capability declares the other.
bool implies(Capability declared, Capability wanted);

/// Calls `need(const Availability&)` for each enumerant in an operand that fits the grammar.
void for_each_need(OperandKind kind, uint32_t word, auto need) {
  const Category category = info(kind).category;
  // What a capability lists is not what it needs, but what it implies.
  if (category == Category::ValueEnum && kind != OperandKind::Capability) {
    need(find(kind, word)->availability);
  } else if (category == Category::BitEnum) {
    for (; word; word &= word - 1) need(find(kind, word & (0 - word))->availability);
  }
}

/// "OpIAdd", or "OpUnknown".
std::string_view name(Op op);
/// The enumerant's name, or "unknown".
std::string_view name(OperandKind kind, uint32_t value);

constexpr bool is_id(OperandKind kind) {
  return kind >= OperandKind::IdResultType && kind <= OperandKind::IdRef;
}

constexpr bool is_non_semantic(ExtSet set) {
  return (set >= ExtSet::ShaderDebugInfo && set <= ExtSet::VkspReflection) ||
         set == ExtSet::UnknownNonSemantic;
}

constexpr bool is_debug_info(ExtSet set) {
  return set >= ExtSet::DebugInfo && set <= ExtSet::ShaderDebugInfo;
}

constexpr bool is_ext_inst(Op op) {
  return op == Op::ExtInst || op == Op::ExtInstWithForwardRefsKHR;
}

constexpr bool is_terminator(Op op) {
  return (op >= Op::Branch && op <= Op::Unreachable) || op == Op::TerminateInvocation ||
         op == Op::IgnoreIntersectionKHR || op == Op::TerminateRayKHR ||
         op == Op::EmitMeshTasksEXT || op == Op::AbortKHR;
}

/// Whether the instruction's result is a type.
constexpr bool is_type(const InstructionInfo& info) {
  return info.has_result && !info.has_type && info.name.starts_with("OpType");
}

}  // namespace spry::grammar
