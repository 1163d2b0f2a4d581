// The operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo. The two sets number and
// order their instructions alike; the second has constants where the first has literals.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum grammar::ShaderDebugInfoOp;
using DebugOp = grammar::ShaderDebugInfoOp;

// One letter for each operand. A '*' repeats the letter before it.
//   .  anything          s  an OpString                   p  a lexical scope
//   t  a debug type      n  a 32-bit unsigned OpConstant  c  an integer constant
// and the others that `kNamed` and `mismatch` list.
struct Row {
  DebugOp op;
  std::string_view shader;
  std::string_view opencl = {};  // if it differs
};

constexpr Row kRows[] = {
    {DebugCompilationUnit, "nnFn"},
    {DebugTypeBasic, "sznnn"},
    {DebugTypePointer, "tnn"},
    {DebugTypeQualifier, "tn"},
    {DebugTypeArray, "ta*"},
    {DebugTypeVector, "Bn"},
    {DebugTypedef, "stFnnp"},
    {DebugTypeFunction, "nru*"},
    {DebugTypeEnum, "stFnnpzn"},
    {DebugTypeComposite, "snFnnpsCnm*"},
    {DebugTypeMember, "suFnnccnk", "suFnnScc.k"},
    {DebugTypeInheritance, "Sccn", "SScc"},
    {DebugTypeTemplate, "gP*"},
    {DebugTypeTemplateParameter, "stqFnn"},
    {DebugGlobalVariable, "stFnnpsGnM"},
    {DebugFunctionDeclaration, "sYFnnpsn"},
    {DebugFunction, "sYFnnpsnnD", "sYFnnpsnnxD"},
    {DebugLexicalBlock, "Fnnps"},
    {DebugScope, "pI"},
    {DebugInlinedAt, "npI"},
    {DebugLocalVariable, "suFnnpnn"},
    {DebugDeclare, "LvEi*"},
    {DebugValue, "L.Ej*"},
    {DebugOperation, "nN*"},
    {DebugExpression, "O*"},
    {DebugImportedEntity, "snF.nnp"},
    {DebugSource, "ss"},
    {DebugFunctionDefinition, "Uf"},
    {DebugSourceContinued, "s"},
    {DebugLine, "Fnnnn"},
    {DebugBuildIdentifier, "sn"},
    {DebugStoragePath, "s"},
    {DebugEntryPoint, "UKss"},
    {DebugTypeMatrix, "VN."},
    {DebugTypeVectorIdEXT, "BN"},
    {DebugTypeCooperativeMatrixKHR, "BNNNN"},
};

constexpr auto kRowOf = [] {
  std::array<const Row*, size_t(DebugTypeCooperativeMatrixKHR) + 1> rows = {};
  for (const Row& row : kRows) rows[size_t(row.op)] = &row;
  return rows;
}();

/// The letters that stand for one debug instruction.
constexpr std::pair<char, DebugOp> kNamed[] = {
    {'F', DebugSource},          {'B', DebugTypeBasic},           {'V', DebugTypeVector},
    {'S', DebugTypeComposite},   {'I', DebugInlinedAt},           {'L', DebugLocalVariable},
    {'E', DebugExpression},      {'O', DebugOperation},           {'U', DebugFunction},
    {'K', DebugCompilationUnit}, {'D', DebugFunctionDeclaration}, {'Y', DebugTypeFunction},
    {'M', DebugTypeMember}};

/// The instruction of the set of `n` that `def` is, if any.
DebugOp op_of(const Node& n, const Node& def) {
  return DebugOp(grammar::is_ext_inst(def.op) && def.ext_set == n.ext_set ? def.word(4) : ~0u);
}

/// The number in a word that is a literal in the one set, and names a constant in the other.
std::optional<uint64_t> number(const Module& m, const Node& n, size_t word) {
  return n.role == Role::NonSemantic ? m.integer(n, word) : n.word(word);
}

bool is_length(const Module& m, const Node& n, const Node& def) {
  constexpr uint64_t kUnsignedEncoding = 6;
  if (is_any(op_of(n, def), DebugLocalVariable, DebugGlobalVariable)) {
    const Node& type = m.def(def, 6);
    return op_of(n, type) == DebugInfoNone ||
           (op_of(n, type) == DebugTypeBasic && is_any(m.integer(type, 6), 32u, 64u) &&
            number(m, type, 7) == kUnsignedEncoding);
  }
  // Only the newer set has runtime arrays, whose length is zero.
  return def.result_type().is(kInt) && is_any(def.result_type().width, 32u, 64u) &&
         (n.role == Role::NonSemantic ? def.is_constant() : m.integer(def).value_or(0) != 0);
}

/// Null if `def` fits the letter, or else what it should have been.
const char* mismatch(const Module& m, const Node& n, char letter, const Node& def) {
  const DebugOp op = op_of(n, def);
  const bool none = op == DebugInfoNone;
  const bool type = none || (op >= DebugTypeBasic && op <= DebugTypeTemplate) ||
                    (op >= DebugTypeMatrix && op <= DebugTypeCooperativeMatrixKHR);
  const bool parameter = is_any(op, DebugTypeTemplateParameter, DebugTypeTemplateTemplateParameter);
  const bool fixed = def.op == Op::Constant;
  const bool constant = fixed || (n.role == Role::NonSemantic && def.is_constant());
  const bool integer = def.role == Role::Value && def.result_type().is(kInt);
  const bool word = def.result_type().is32(kUnsigned);
  const auto unless = [](bool fits, const char* wanted) { return fits ? nullptr : wanted; };
  switch (letter) {
    case '.': return nullptr;
    case 's': return unless(def.op == Op::String, "an OpString");
    case 'n': return unless(fixed && word, "a 32-bit unsigned OpConstant");
    case 'N': return unless(constant && word, "a 32-bit unsigned constant");
    case 'z': return unless(fixed && integer, "an integer OpConstant");
    case 'c': return unless(constant && integer, "an integer constant");
    case 'C': return unless((constant && integer) || none, "an integer constant or DebugInfoNone");
    case 'k': return unless(constant, "a constant");
    case 'q': return unless(constant || none, "a constant or DebugInfoNone");
    case 'a':
      return unless(
          is_length(m, n, def),
          "a length: an integer constant or an unsigned debug variable, of 32 or 64 bits");
    case 'i': return unless(integer, "an integer");
    case 'j':
      return unless(integer || is_any(op, DebugLocalVariable, DebugGlobalVariable),
                    "an integer or a debug variable");
    case 't': return unless(type, "a debug type");
    case 'u': return unless(type || parameter, "a debug type or a template parameter");
    case 'r':
      return unless(type || parameter || def.op == Op::TypeVoid, "a debug type or OpTypeVoid");
    case 'p':
      return unless(
          is_any(op, DebugCompilationUnit, DebugFunction, DebugLexicalBlock, DebugTypeComposite),
          "a lexical scope");
    case 'm':
      return unless(is_any(op, DebugTypeMember, DebugFunction, DebugTypeInheritance),
                    "a member, a function or an inheritance");
    case 'g':
      return unless(is_any(op, DebugTypeComposite, DebugFunction), "a composite or function");
    case 'P':
      return unless(parameter || op == DebugTypeTemplateParameterPack, "a template parameter");
    case 'v':
      return unless(def.is_variable() || def.op == Op::FunctionParameter,
                    "a variable or parameter");
    case 'G':
      return unless(def.is_variable() || def.is_constant() || none ||
                        (op == DebugExpression && n.role == Role::NonSemantic),
                    "a variable, a constant or DebugInfoNone");
    case 'x': return unless(def.role == Role::Function || none, "a function or DebugInfoNone");
    case 'f': return unless(&def == m.functions[n.function].node, "the function that holds it");
    default: break;
  }
  const auto* named = std::find_if(std::begin(kNamed), std::end(kNamed),
                                   [&](const auto& row) { return row.first == letter; });
  return op == named->second ? nullptr
                             : grammar::find(n.ext_set, uint32_t(named->second))->name.data();
}

/// Whether spirv-val accepts `def` in this word, though the specification does not.
bool peer_overlooks(const Node& n, size_t word, char letter, const Node& def) {
  const auto op = DebugOp(n.word(4));
  return op == DebugImportedEntity || (op == DebugTypeComposite && word == 6) ||
         (op == DebugGlobalVariable && word == 13) ||
         (is_any(letter, 'z', 'c', 'C') && def.op == Op::Constant);
}

bool check_enumerators(Module& m, const Node& n) {
  if (m.integer(n, 11) == 0u) return m.fail(n, "the size must not be zero");
  for (size_t word = 13; word < n.size; word += 2) {
    if (m.def(n, word).op != Op::Constant)
      return m.fail(n, "each enumerator's value must be an OpConstant");
    if (m.def(n, word + 1).op != Op::String)
      return m.fail(n, "each enumerator's name must be an OpString");
  }
  return true;
}

bool check_values(Module& m, const Node& n) {
  constexpr uint64_t kUnionTag = 2;
  const auto value = [&](size_t word) { return number(m, n, word).value_or(1); };
  const auto is_union = [&](size_t word) {
    return op_of(n, m.def(n, word)) == DebugTypeComposite &&
           number(m, m.def(n, word), 6) == kUnionTag;
  };
  switch (DebugOp(n.word(4))) {
    case DebugSource: m.has_debug_source |= n.size > 6; return true;
    case DebugTypeVector:
    case DebugTypeMatrix: return value(6) - 1 < 4 || m.fail(n, "the count must be from 1 to 4");
    case DebugTypeVectorIdEXT:
    case DebugTypeCooperativeMatrixKHR:
      return version_of_set(m.def(n, 3)) > 100 || m.fail(n, "this needs version 101 of the set");
    case DebugTypeEnum: return check_enumerators(m, n);
    case DebugTypeInheritance:
      return (!is_union(5) && !is_union(6)) || m.fail(n, "a union takes no part in inheritance");
    case DebugFunctionDefinition:
      return n.block == m.functions[n.function].blocks.begin ||
             m.fail(n, "this belongs in the function's first block");
    case DebugLine:
      return (value(6) < value(7) || (value(6) == value(7) && value(8) <= value(9))) ||
             m.fail(n, "the range of the source must not end before it starts");
    default: return true;
  }
}

}  // namespace

bool check_debug_info(Module& m, const Node& n) {
  if (n.result_type().op != Op::TypeVoid) return m.fail(n, "the result type must be void");
  for (size_t word = 5; n.role != Role::NonSemantic && word < n.size; ++word) {
    if (!m.is_id(n, word) || m.def(n, word).op != Op::TypeFunction) continue;
    return m.fail(n, m.def(n, word), " is a function type, which only OpFunction may use");
  }
  const Row* row = n.word(4) < kRowOf.size() ? kRowOf[n.word(4)] : nullptr;
  if (!row || n.ext_set == grammar::ExtSet::DebugInfo) return true;
  std::string_view letters =
      n.role == Role::NonSemantic || row->opencl.empty() ? row->shader : row->opencl;
  for (const binary::Operand operand : m.operands(n).subspan(4)) {
    if (letters.empty()) break;
    const char letter = letters[0];
    if (letters.substr(1) != "*") letters.remove_prefix(1);
    if (!grammar::is_id(operand.kind)) continue;
    const Node& def = m.def(n, operand.offset);
    const char* wanted = mismatch(m, n, letter, def);
    if (!wanted) continue;
    const auto fail = [&] {
      return m.fail(n, "operand ", operand.offset - 4, ", ", def, ", must be ", wanted);
    };
    if (!peer_overlooks(n, operand.offset, letter, def)) return fail();
    m.strictly(fail);
  }
  return check_values(m, n);
}

}  // namespace spry::validation
