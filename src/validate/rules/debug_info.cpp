// The operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo. The two sets number and
// order their instructions alike; the second has constants where the first has literals.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum grammar::ShaderDebugInfoOp;
using DebugOp = grammar::ShaderDebugInfoOp;

// One letter for each operand; a '*' repeats the letter before it.
//   .  anything          s  an OpString       n  a 32-bit unsigned constant
//   t  a debug type      T  that, or none     p  a lexical scope
// and the others that `kNamed` and `mismatch` list.
struct Row {
  DebugOp op;
  std::string_view shader;
  std::string_view opencl = {};  // if it differs
};

constexpr Row kRows[] = {
    {DebugCompilationUnit, "nnFn"},
    {DebugTypeBasic, "scnnn"},
    {DebugTypePointer, "Tnn"},
    {DebugTypeQualifier, "Tn"},
    {DebugTypeArray, "ta*"},
    {DebugTypeVector, "Bn"},
    {DebugTypedef, "stFnnp"},
    {DebugTypeFunction, "nrt*"},
    {DebugTypeEnum, "sTFnnpcn"},
    {DebugTypeComposite, "snFnnpsCnm*"},
    {DebugTypeMember, "stFnnccn", "stFnnScc"},
    {DebugTypeInheritance, "Sccn", "SScc"},
    {DebugTypeTemplate, "gP*"},
    {DebugTypeTemplateParameter, "sT.Fnn"},
    {DebugGlobalVariable, "stFnnpsGn"},
    {DebugFunctionDeclaration, "sYFnnpsn"},
    {DebugFunction, "sYFnnpsnnD", "sYFnnpsnnxD"},
    {DebugLexicalBlock, "Fnnps"},
    {DebugScope, "pI"},
    {DebugInlinedAt, "npI"},
    {DebugLocalVariable, "stFnnpnn"},
    {DebugDeclare, "LvEi*"},
    {DebugValue, "L.Ei*"},
    {DebugOperation, "n*"},
    {DebugExpression, "O*"},
    {DebugImportedEntity, "snF.nnp"},
    {DebugSource, "ss"},
    {DebugFunctionDefinition, "Uf"},
    {DebugSourceContinued, "s"},
    {DebugLine, "Fnnnn"},
    {DebugBuildIdentifier, "sn"},
    {DebugStoragePath, "s"},
    {DebugEntryPoint, "UKss"},
    {DebugTypeMatrix, "Vn."},
    {DebugTypeVectorIdEXT, "Bc"},
    {DebugTypeCooperativeMatrixKHR, "Bcccc"},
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
    {'K', DebugCompilationUnit}, {'D', DebugFunctionDeclaration}, {'Y', DebugTypeFunction}};

/// Null if `def` fits the letter, or else what it should have been.
const char* mismatch(const Module& m, const Node& n, char letter, const Node& def) {
  const auto op =
      DebugOp(grammar::is_ext_inst(def.op) && def.ext_set == n.ext_set ? def.word(4) : ~0u);
  const bool none = op == DebugInfoNone;
  const bool type = (op >= DebugTypeBasic && op <= DebugTypeTemplateParameterPack) ||
                    (op >= DebugTypeMatrix && op <= DebugTypeCooperativeMatrixKHR);
  const bool integer = def.is_constant() && def.result_type().is(kInt);
  const auto unless = [](bool fits, const char* wanted) { return fits ? nullptr : wanted; };
  switch (letter) {
    case '.': return nullptr;
    case 's': return unless(def.op == Op::String, "an OpString");
    case 'n':
      return unless(integer && def.result_type().is32(kUnsigned), "a 32-bit unsigned constant");
    case 'c': return unless(integer, "an integer constant");
    case 'C': return unless(integer || none, "an integer constant or DebugInfoNone");
    case 'a':
      return unless(integer || is_any(op, DebugLocalVariable, DebugGlobalVariable),
                    "an integer constant or a debug variable");
    case 'i': return unless(def.result_type().is(kInt) || op == DebugLocalVariable, "an integer");
    case 't': return unless(type, "a debug type");
    case 'T': return unless(type || none, "a debug type or DebugInfoNone");
    case 'r': return unless(type || none || def.op == Op::TypeVoid, "a debug type or OpTypeVoid");
    case 'p':
      return unless(
          is_any(op, DebugCompilationUnit, DebugFunction, DebugLexicalBlock, DebugTypeComposite),
          "a lexical scope");
    case 'm':
      return unless(is_any(op, DebugTypeMember, DebugFunction, DebugFunctionDeclaration,
                           DebugTypeInheritance, DebugTypeComposite),
                    "a member");
    case 'g':
      return unless(is_any(op, DebugTypeComposite, DebugFunction), "a composite or function");
    case 'P':
      return unless(op >= DebugTypeTemplateParameter && op <= DebugTypeTemplateParameterPack,
                    "a template parameter");
    case 'v':
      return unless(def.is_variable() || def.op == Op::FunctionParameter,
                    "a variable or parameter");
    case 'G':
      return unless(def.is_variable() || def.is_constant() || none,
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

bool check_values(Module& m, const Node& n) {
  const bool shader = n.role == Role::NonSemantic;
  const auto value = [&](size_t word) {
    return shader ? m.integer(n, word).value_or(1) : n.word(word);
  };
  switch (DebugOp(n.word(4))) {
    case DebugTypeVector:
    case DebugTypeMatrix: return value(6) - 1 < 4 || m.fail(n, "the count must be from 1 to 4");
    case DebugFunctionDefinition:
      return n.block == m.functions[n.function].blocks.begin ||
             m.fail(n, "this belongs in the function's first block");
    case DebugTypeEnum:
      for (size_t word = 14; word < n.size; word += 2) {
        if (m.def(n, word).op != Op::String)
          return m.fail(n, "each enumerator's name must be an OpString");
      }
      return true;
    case DebugLine:
      return (value(6) < value(7) || (value(6) == value(7) && value(8) <= value(9))) ||
             m.fail(n, "the range of the source must not end before it starts");
    default: return true;
  }
}

}  // namespace

bool check_debug_info(Module& m, const Node& n) {
  if (n.result_type().op != Op::TypeVoid) return m.fail(n, "the result type must be void");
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
    if (const char* wanted = mismatch(m, n, letter, def)) {
      return m.fail(n, "operand ", operand.offset - 4, ", ", def, ", must be ", wanted);
    }
  }
  return check_values(m, n);
}

}  // namespace spry::validation
