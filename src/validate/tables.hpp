// The fast path's tables: a few bytes for each opcode and enumerant, computed from the grammar.
// They can only accept an instruction, as "plain": short, well formed and enabled. Nearly all are.
// For the others the grammar itself decides, so a row may leave out whatever is rare.
#pragma once

#include <array>

#include "grammar/sections.hpp"
#include "validate/hints.hpp"

namespace spry::validation {

using grammar::OpClass;
using grammar::OperandKind;
using grammar::Section;

/// What an instruction's result is.
enum class Role : uint8_t { Value, Type, Label, Function, NonSemantic, Other };

/// What may be wrong with a use of an id, as bits. The sweep clears some as it passes a definition.
enum UseFlag : uint8_t {
  kUndefined = 1,
  kNoValue = 2,
  kNoDataType = 4,
  kNoFunctionType = 8,
  kNoLabel = 16,
  kIsPointer = 32,
  kUnreferenced = 64,  // a global variable that the current function has not yet named
  kRestricted = 128,   // some rule limits the uses of this value
  kAllUseFlags = 255,
};

/// Instructions that may follow their like with no more ado, as bits.
enum Run : uint8_t {
  kRunOfNames = 1,
  kRunOfAnnotations = 2,
  kRunOfDeclarations = 4,
  kRunOfVariables = 8,
  kRunOfPhis = 16,
  kRunOfOperations = 32,
};

/// The words of a plain instruction fit in a 32-bit mask.
inline constexpr uint32_t kMaxPlainWords = 31;

/// What an opcode or enumerant requires of a module, as bits: bit i for not being SPIR-V 1.i, and
/// the `needs_of` a capability that enables it. See Module::unmet.
using Needs = uint32_t;
inline constexpr Needs kNarrowed = 1 << 7;  // OpenCL or WebGPU may lack it
inline constexpr Needs kNever = 1 << 8;

/// What needs only rarer ones is never plain.
inline constexpr auto kCommonCapabilities = [] {
  using enum Capability;
  // clang-format off
  return std::array{
      Shader, Matrix, Geometry, Tessellation, ImageQuery, DerivativeControl, SampleRateShading,
      Sampled1D, SampledBuffer, InputAttachment, StorageImageExtendedFormats, TransformFeedback,
      GeometryStreams, GroupNonUniform, DrawParameters, ShaderNonUniform, VulkanMemoryModel,
      PhysicalStorageBufferAddresses, CooperativeMatrixKHR, RayQueryKHR, RayTracingKHR,
      MeshShadingEXT, Kernel};
  // clang-format on
}();

constexpr Needs needs_of(Capability capability) {
  Needs bit = kNever;
  for (const Capability common : kCommonCapabilities) {
    bit <<= 1;
    if (common == capability) return bit;
  }
  return kNever;
}
static_assert(needs_of(kCommonCapabilities.back()) > kNever, "Needs has no bit for it");

/// Sizes and positions are in words, as if no operand had parameters and each string took one word.
struct alignas(32) OpcodeRow {
  /// An operand whose value says how many more words it takes: an enumerant or a string.
  struct Special {
    uint8_t at = 0;  // zero if there is none
    OperandKind kind = {};
  };

  Needs needs = kNever;
  uint32_t ids = 0;       // bit i if word i is an IdRef
  uint32_t sizes = 0;     // bit i if it may have i words
  Special specials[3];    // the last is always none
  uint8_t result_at = 0;  // 2 after a result type, and zero if there is no result
  Role role = Role::Other;

  uint32_t odd_words = 0;  // bit i if word i takes another sort of id than most, such as a label
  uint8_t suspect[2] =
      {};            // the UseFlags that send most of its ids, and the odd ones, to `check_use`
  uint8_t rule = 0;  // see `rule_of`
  bool is_operation = false;  // `check_operation` comes before its rule

  Section section = Section::Functions;
  uint8_t run = 0;  // a `Run`, or zero
  OpClass op_class = OpClass::Exclude;
};

/// The instructions of GLSL.std.450 count as enumerants of LiteralExtInstInteger.
struct EnumerantRow {
  Needs needs = kNever;
  uint16_t value = 0;
  uint8_t parameters = 0;  // each of one word
  /// Of all parameters: IdRef, LiteralInteger, or a kind of enumerant if there is only one.
  OperandKind parameter_kind = OperandKind::LiteralInteger;
};

class Module;
struct Node;
/// The rules that are an instruction's own.
using Rule = bool (*)(Module&, const Node&);

namespace detail {

extern const Rule* const rules;

/// The opcodes of extensions are far apart, so they follow in the order of the grammar.
inline constexpr uint32_t kDenseOpcodes = 512;
extern const std::array<OpcodeRow, kDenseOpcodes + grammar::kOpcodeCount + 1> opcode_table;

/// A slot and a value imply the kind. Where two enumerants share a slot, the lower value has it.
inline constexpr uint32_t kEnumerantSlots = 4096;
constexpr uint32_t slot_of(OperandKind kind, uint32_t value) {
  return (uint32_t(kind) * 48 + value) % kEnumerantSlots;
}
extern const std::array<EnumerantRow, kEnumerantSlots> enumerant_table;

}  // namespace detail

/// Whether the instruction may name any id that is defined.
constexpr bool annotates(Op op) {
  return op == Op::Name || op == Op::MemberName || op == Op::Decorate || op == Op::MemberDecorate ||
         op == Op::EntryPoint;
}

/// The id operands that must be labels: bit i for word i, and the last two bits repeat.
constexpr uint32_t label_words(Op op) {
  switch (op) {
    case Op::Branch:
    case Op::SelectionMerge:
    case Op::LoopMerge: return ~0u;
    case Op::BranchConditional:
    case Op::Switch: return ~3u;
    case Op::Phi: return 0x55555555;
    default: return 0;
  }
}

/// For an opcode that the grammar lacks, its needs are never met.
inline const OpcodeRow& row_of(Op op) {
  const auto number = uint32_t(op);
  if (usually(number < detail::kDenseOpcodes)) return detail::opcode_table[number];
  const uint32_t row = number < grammar::kOpcodeBound ? grammar::detail::opcode_rows[number] : 0;
  return detail::opcode_table[detail::kDenseOpcodes + row];
}

inline Rule rule_of(const OpcodeRow& row) { return detail::rules[row.rule]; }

/// It is about another enumerant unless its `value` is the one asked for.
inline const EnumerantRow& row_of(OperandKind kind, uint32_t value) {
  return detail::enumerant_table[detail::slot_of(kind, value)];
}

}  // namespace spry::validation
