#include "text/readable/rules.hpp"

#include <algorithm>
#include <optional>

#include "support/hash_index.hpp"
#include "support/ranges.hpp"
#include "support/strings.hpp"

namespace spry::text {
namespace {

using binary::opcode_of;
using binary::Words;
using grammar::OperandKind;

// A rule has a letter for each operand after the result, and its last letter repeats:
//   R  the result type                 0, 1  the type of that operand
//   C  the result's scalar component   P     what the first operand points to
//   E  that element of the result      V     what the result points to
//   A  that parameter of the callee    T     what the function returns
//   S  s32                             U     u32
//   -  none: the type must be written
template <class Number>
struct Rule {
  Number first;
  Number last;
  std::string_view letters;
};

constexpr Rule<Op> kCoreRules[] = {
    {Op::AccessChain, Op::PtrAccessChain, "-S"},
    {Op::Store, Op::Store, "-P"},
    {Op::SNegate, Op::FMod, "R"},
    {Op::CompositeConstruct, Op::CompositeConstruct, "E"},
    {Op::IEqual, Op::FUnordGreaterThanEqual, "10"},
    {Op::ShiftRightLogical, Op::Not, "R"},
    {Op::Phi, Op::Phi, "R"},
    {Op::TypeArray, Op::TypeArray, "-U"},
    {Op::ConstantComposite, Op::ConstantComposite, "E"},
    {Op::SpecConstantComposite, Op::SpecConstantComposite, "E"},
    {Op::FunctionCall, Op::FunctionCall, "-A"},
    {Op::Variable, Op::Variable, "-V"},
    {Op::InBoundsPtrAccessChain, Op::InBoundsPtrAccessChain, "-S"},
    {Op::VectorExtractDynamic, Op::VectorExtractDynamic, "-S"},
    {Op::VectorInsertDynamic, Op::VectorInsertDynamic, "RCS"},
    {Op::CompositeInsert, Op::CompositeInsert, "-R"},
    {Op::CopyObject, Op::CopyObject, "R"},
    {Op::VectorTimesScalar, Op::MatrixTimesScalar, "RC"},
    {Op::Dot, Op::SMulExtended, "10"},
    {Op::LogicalEqual, Op::LogicalNot, "R"},
    {Op::Select, Op::Select, "-R"},
    {Op::BitFieldInsert, Op::BitFieldInsert, "RRU"},
    {Op::BitFieldSExtract, Op::BitFieldUExtract, "RU"},
    {Op::AtomicStore, Op::AtomicStore, "-P"},
    {Op::AtomicExchange, Op::AtomicXor, "-R"},
    {Op::ReturnValue, Op::ReturnValue, "T"},
    {Op::ExecutionModeId, Op::DecorateId, "-U"},
    {Op::MemberDecorateIdEXT, Op::MemberDecorateIdEXT, "-U"},
    {Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR, "--S"},
    {Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR, "--S"},
    {Op::TypeCooperativeMatrixKHR, Op::TypeCooperativeMatrixKHR, "-U"},
};

constexpr Rule<GlslOp> kGlslRules[] = {
    {GlslOp::Round, GlslOp::InverseSqrt, "R"}, {GlslOp::FMin, GlslOp::Fma, "R"},
    {GlslOp::Ldexp, GlslOp::Ldexp, "R-"},      {GlslOp::Distance, GlslOp::Distance, "10"},
    {GlslOp::Cross, GlslOp::Reflect, "R"},     {GlslOp::Refract, GlslOp::Refract, "RRC"},
    {GlslOp::NMin, GlslOp::NClamp, "R"},
};

template <class Number, size_t kCount>
std::string_view find_rule(const Rule<Number> (&rules)[kCount], uint32_t number) {
  for (const Rule<Number>& rule : rules) {
    if (Number(number) >= rule.first && Number(number) <= rule.last) return rule.letters;
  }
  return "-";
}

uint32_t word_at(Words words, size_t i) { return i < words.size() ? words[i] : 0; }

/// Word `i` of a declaration with the given opcode, or zero.
uint32_t part(Words declaration, Op op, size_t i) {
  return opcode_of(word_at(declaration, 0)) == op ? word_at(declaration, i) : 0;
}

uint32_t element_type(Words composite, size_t index) {
  const Op op = opcode_of(word_at(composite, 0));
  if (op == Op::TypeStruct) return word_at(composite, 2 + index);
  const bool uniform = op == Op::TypeVector || op == Op::TypeMatrix || op == Op::TypeArray ||
                       op == Op::TypeCooperativeMatrixKHR;
  return uniform ? word_at(composite, 2) : 0;
}

/// `operands` starts at the first operand that the rule covers.
uint32_t apply(char letter, const Definitions& known, const OperandSite& site, Words operands,
               size_t index) {
  const uint32_t result_type = site.instruction[1];
  switch (letter) {
    case 'R': return result_type;
    case 'T': return site.return_type;
    case '0':
    case '1': return known.type_of(word_at(operands, size_t(letter - '0')));
    case 'E': return element_type(known.declaration(result_type), index);
    case 'V': return part(known.declaration(result_type), Op::TypePointer, 3);
    case 'P': return part(known.declaration(known.type_of(operands[0])), Op::TypePointer, 3);
    case 'A': {
      const uint32_t type = part(known.declaration(operands[0]), Op::Function, 4);
      return part(known.declaration(type), Op::TypeFunction, 2 + index);
    }
    case 'C': {
      uint32_t type = result_type;
      for (int depth = 0; depth < 2; ++depth) {  // a matrix has vectors, which have scalars
        if (const uint32_t element = element_type(known.declaration(type), 0)) type = element;
      }
      return type;
    }
    default: return 0;
  }
}

}  // namespace

Section SectionTracker::place(const grammar::InstructionInfo& info) {
  const Op op = Op(info.number);
  if (const Section fixed = grammar::section_of(info); fixed != Section::Functions) return fixed;
  if (!in_function_ && (op == Op::Variable || op == Op::UntypedVariableKHR || op == Op::Undef)) {
    return Section::Declarations;
  }
  if (op == Op::Function || op == Op::GraphARM) in_function_ = true;
  if (op == Op::FunctionEnd || op == Op::GraphEndARM) in_function_ = false;
  in_code_ |= in_function_ || op == Op::GraphEntryPointARM;
  return current();
}

bool same_declaration(Words a, Words b) {
  const auto result = ptrdiff_t(in_place_result(opcode_of(a[0])));
  return a[0] == b[0] && (result == 1 || a[1] == b[1]) &&
         std::equal(a.begin() + result + 1, a.end(), b.begin() + result + 1);
}

uint64_t hash_declaration(Words words) {
  const size_t result = in_place_result(opcode_of(words[0]));
  return hash_words(words.subspan(result + 1), words[0] | uint64_t(words[result - 1]) << 32);
}

Words decorated_ids(Words annotation) {
  switch (opcode_of(annotation[0])) {
    case Op::Decorate:
    case Op::DecorateId:
    case Op::DecorateString: return annotation.subspan(1, 1);
    case Op::GroupDecorate: return annotation.subspan(2);
    default: return {};
  }
}

bool is_first_operand(const grammar::InstructionInfo& info, std::string_view word) {
  const size_t first = info.has_type + info.has_result;
  if (first == info.operands.size()) return false;
  const OperandKind kind = info.operands[first].kind;
  if (kind == OperandKind::LiteralSpecConstantOpInteger) return grammar::find(concat("Op", word));
  return grammar::find(kind, word) != nullptr;
}

bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
  };
  return !name.empty() && is_letter(name[0]) &&
         all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '.'; });
}

LiteralType literal_type(const Definitions& definitions, const OperandSite& site) {
  if (site.kind == OperandKind::IdScope || site.kind == OperandKind::IdMemorySemantics) {
    return {LiteralType::DefaultUnsigned};
  }
  const Words words = site.instruction;
  const Op op = opcode_of(words[0]);
  const grammar::InstructionInfo& info = *grammar::find(op);
  size_t first = 1 + info.has_type + info.has_result;
  std::string_view rule = "-";
  if (op == Op::SpecConstantOp) {
    rule = find_rule(kCoreRules, word_at(words, first++));
  } else if (!grammar::is_ext_inst(op)) {
    rule = find_rule(kCoreRules, info.number);
  } else {
    first += 2;
    if (site.ext_set == grammar::ExtSet::Glsl) rule = find_rule(kGlslRules, word_at(words, 4));
    if (grammar::is_debug_info(site.ext_set)) rule = "U";
  }
  if (site.offset < first) return {};
  const size_t index = site.offset - first;
  const char letter = rule[std::min(index, rule.size() - 1)];
  if (letter == 'S') return {LiteralType::DefaultSigned};
  if (letter == 'U') return {LiteralType::DefaultUnsigned};
  const uint32_t type = apply(letter, definitions, site, words.subspan(first), index);
  return {type ? LiteralType::Context : LiteralType::None, type};
}

}  // namespace spry::text
