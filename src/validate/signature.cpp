#include "validate/signature.hpp"

#include <bit>
#include <utility>

#include "support/strings.hpp"
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

bool ties_hold(const Module& m, uint32_t ties, const Type& type, const Type& anchor) {
  if (type == anchor) return !(ties & Pattern::kOtherWidth);
  if (ties & Pattern::kSameType) return false;
  if ((ties & Pattern::kSameCount) && !same_shape(m, type, anchor)) return false;
  if ((ties & Pattern::kSameWidth) && type.width != anchor.width) return false;
  if ((ties & Pattern::kOtherWidth) && type.width == anchor.width) return false;
  return !(ties & Pattern::kSameComponent) || type.scalar == anchor.scalar;
}

std::string describe_numerical(const Pattern& pattern) {
  std::string out;
  const char* separator = "";
  const auto choice = [&](bool wanted, const auto&... words) {
    if (wanted) append(out, std::exchange(separator, " or "), words...);
  };
  const auto next = [&](const char* text) { separator = text; };
  choice(pattern.forms & kScalar, "scalar");
  choice(pattern.forms & kVector, "vector");
  choice(pattern.forms & kMatrix, "matrix");
  choice(pattern.forms & kCooperativeMatrix, "cooperative matrix");
  out += pattern.forms == kScalar ? "" : " of";
  if (pattern.count) append(out, " ", pattern.count);
  next(" ");
  for (const uint32_t width : {8u, 16u, 32u, 64u}) choice(pattern.widths & width, width, "-bit");
  next(" ");
  choice(pattern.kinds & kUnsigned, pattern.kinds & kSigned ? "integer" : "unsigned integer");
  choice(pattern.kinds & kAnyFloat, "float");
  choice(pattern.kinds & kBool, "Boolean");
  return out + (pattern.forms == kScalar ? "" : " components");
}

[[gnu::cold]] std::string describe(const Pattern& pattern, const Type& anchor) {
  std::string out = pattern.is_constant ? "a constant " : "a ";
  if (pattern.is_pointer) out += "pointer to a ";
  if (pattern.elements) append(out, pattern.elements, "-element array of ");
  if (pattern.op != Op::Nop) return concat(out, "value of an ", grammar::name(pattern.op));
  out += pattern.kinds ? describe_numerical(pattern) : "value";
  if (!pattern.ties) return out;
  const uint32_t id = anchor.node->result;
  if (pattern.ties & Pattern::kSameType) return concat(out, " of type %", id);
  const char* joint = " with ";
  const auto tie = [&](uint32_t bit, const char* text) {
    if (pattern.ties & bit) append(out, std::exchange(joint, " and "), text);
  };
  tie(Pattern::kSameCount, "the shape");
  tie(Pattern::kSameWidth, "the component width");
  tie(Pattern::kSameComponent, "the component type");
  tie(Pattern::kOtherWidth, "a component width other than that");
  return concat(out, " of %", id);
}

/// Most patterns ask for no more than a kind, a form, and ties that are easy to see.
inline bool surely_matches(const Pattern& pattern, const Type& type, const Type& anchor) {
  if (pattern.ties == Pattern::kSameType && !pattern.is_pointer) return type == anchor;
  const uint32_t further = pattern.widths | pattern.count | pattern.elements | pattern.is_pointer |
                           pattern.is_constant | uint32_t(pattern.op);
  const bool of_kind = type.is(pattern.kinds, pattern.forms);
  const bool same_count = (type.count == anchor.count) & (type.count != 0);
  const uint32_t ties = Pattern::kSameType * (type == anchor) | Pattern::kSameCount * same_count |
                        Pattern::kSameWidth * (type.width == anchor.width) |
                        Pattern::kSameComponent * (type.scalar == anchor.scalar);
  return (further == 0) & (of_kind | (pattern.kinds == 0)) & ((pattern.ties & ~ties) == 0);
}

/// Whether spirv-val lets the types of this instruction pass.
[[gnu::cold]] StrictIf only_spry_checks(const Node& n) {
  using enum Op;
  if (n.op_class() == OpClass::DeviceSideEnqueue) return {true};
  if (n.op_class() == OpClass::Arithmetic && n.result_type().contains(kHoldsEncodedFloat)) {
    return {is_any(n.op, FmaKHR, Dot, VectorTimesScalar)};
  }
  return {is_any(n.op, UntypedPrefetchKHR, GenericPtrMemSemantics, SizeOf,
                 GroupNonUniformQuadAllKHR, GroupNonUniformQuadAnyKHR, GroupNonUniformPartitionEXT,
                 SubgroupAllKHR, SubgroupAnyKHR, SubgroupAllEqualKHR, SubgroupBallotKHR,
                 SubgroupFirstInvocationKHR, SubgroupReadInvocationKHR)};
}

bool fits(const Module& m, const Pattern& pattern, const Node& value, const Type& anchor) {
  return matches(m, pattern, value.summary, anchor) &&
         (!pattern.is_constant || value.is_constant());
}

}  // namespace

bool same_shape(const Module& m, const Type& a, const Type& b, bool ignore_use) {
  if (a.form != kCooperativeMatrix && b.form != kCooperativeMatrix) return a.may_count(b.count);
  if (a.op != b.op) return false;
  // The scope, rows, columns and use, as far as they are known before specialization.
  for (size_t word = 3; word < (ignore_use ? 6 : a.node->size); ++word) {
    const std::optional<uint64_t> x = m.integer(*a.node, word), y = m.integer(*b.node, word);
    if (x && y && x != y) return false;
  }
  return true;
}

bool matches(const Module& m, const Pattern& pattern, const Type* type, const Type& anchor) {
  if (pattern.is_pointer) {
    if (type->op != Op::TypePointer) return type->is_pointer();
    type = type->element;
  }
  if (pattern.elements) {
    if (type->op != Op::TypeArray || type->count != pattern.elements) return false;
    type = type->element;
  }
  if (pattern.op != Op::Nop) return type->op == pattern.op;
  if (pattern.kinds && !type->is(pattern.kinds, pattern.forms)) return false;
  if (pattern.widths && !(std::has_single_bit(type->width) && (type->width & pattern.widths))) {
    return false;
  }
  if (pattern.count && !type->may_count(pattern.count)) return false;
  return !pattern.ties || ties_hold(m, pattern.ties, *type, anchor);
}

bool expect_result(Module& m, const Node& n, Pattern pattern) {
  return matches(m, pattern, n.summary, kNoType) ||
         m.fail(n, only_spry_checks(n), "the result must be ", describe(pattern, kNoType), ", not ",
                n.result_type());
}

bool expect(Module& m, const Node& n, size_t word, Pattern pattern, const char* name) {
  const Node& value = m.def(n, word);
  return fits(m, pattern, value, n.result_type()) ||
         m.fail(n, name, " must be ", describe(pattern, n.result_type()), ", but ", value,
                " has type ", value.result_type());
}

bool check_signature(Module& m, const Node& n, const Signature& signature) {
  if (rarely(signature.stages != kAllStages)) m.only_in(n, signature.stages, "this instruction");
  if (n.has_type && rarely(!surely_matches(signature.result, n.result_type(), kNoType)) &&
      !matches(m, signature.result, n.summary, kNoType)) {
    return expect_result(m, n, signature.result);
  }
  const Type* types[Signature::kMaxOperands + 1];
  types[0] = n.summary;
  size_t done = 0;
  for (uint32_t rest = n.ids; rest && done < signature.operands.size(); rest &= rest - 1) {
    const Pattern& pattern = signature.operands.begin()[done];
    const Node& value = m.def(n.data[std::countr_zero(rest)]);
    types[++done] = value.summary;
    const Type& anchor = *types[pattern.anchor];
    if (usually(surely_matches(pattern, value.result_type(), anchor))) continue;
    if (fits(m, pattern, value, anchor)) continue;
    return m.fail(n, only_spry_checks(n), "operand ", done, " must be ", describe(pattern, anchor),
                  ", but ", value, " has type ", value.result_type());
  }
  return true;
}

const Signature* find_signature(std::span<const Signature> rows, Op op) {
  for (const Signature& row : rows) {
    for (const Signature::Opcode opcode : row.opcodes) {
      if (Op(opcode.number) == op) return &row;
    }
  }
  return nullptr;
}

bool check_signature(Module& m, const Node& n, std::span<const Signature> rows) {
  const Signature* row = find_signature(rows, n.op);
  return !row || check_signature(m, n, *row);
}

bool check_operation(Module& m, const Node& n) {
  const Signature* signature = kCoreSignatures.find(uint32_t(n.op));
  if (signature && !check_signature(m, n, *signature)) return false;
  if (rarely(n.role == Role::Value && n.result_type().is_pointer())) {
    return check_pointer_result(m, n);
  }
  return true;
}

}  // namespace spry::validation
