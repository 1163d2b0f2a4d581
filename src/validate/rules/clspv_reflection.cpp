// The operands of NonSemantic.ClspvReflection, which describes the kernels that clspv compiles.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

constexpr uint32_t kNewestVersion = 7;
constexpr uint32_t kKernelOp = 1, kArgumentInfoOp = 2;

// One letter for each operand, of which the last repeats.
//   n  a 32-bit unsigned OpConstant    s  an OpString                f  a function
//   K  a Kernel                        I  an ArgumentInfo            w  a Workgroup variable
/// A row is for the instructions after the previous row's, up to the number `last`.
struct Row {
  uint32_t last;
  std::string_view operands;
  uint32_t version = 1;
};

constexpr Row kRows[] = {
    {kKernelOp, "fsnns"},
    {kArgumentInfoOp, "ssn"},
    {4, "KnnnI"},        // buffer arguments
    {6, "KnnnnnI"},      // plain data in buffers
    {11, "KnnnI"},       // push constants, images, samplers and Workgroup arguments
    {20, "n"},           // specialization constants and push constants
    {22, "nns"},         // constant data
    {23, "n"},           // LiteralSampler
    {24, "Kn"},          // PropertyRequiredWorkgroupSize
    {25, "n", 2},        // SpecConstantSubgroupMaxSize
    {26, "KnnnI", 3},    // ArgumentPointerPushConstant
    {27, "KnnnnnI", 3},  // ArgumentPointerUniform
    {28, "nns", 3},      // ProgramScopeVariablesStorageBuffer
    {29, "n", 3},        // ProgramScopeVariablePointerRelocation
    {33, "Kn", 3},       // the channels of image arguments
    {35, "KnnnI", 4},    // texel buffers
    {37, "nns", 5},      // pointers to data in push constants
    {38, "nsn", 5},      // PrintfInfo
    {40, "n", 5},        // the buffer of printf
    {41, "Kn", 6},       // NormalizedSamplerMaskPushConstant
    {42, "wn", 7},       // WorkgroupVariableSize
};

/// Null if `def` fits the letter, or else what it should have been.
const char* mismatch(const Node& n, char letter, const Node& def) {
  const auto unless = [](bool fits, const char* wanted) { return fits ? nullptr : wanted; };
  const uint32_t op = grammar::is_ext_inst(def.op) && def.word(3) == n.word(3) ? def.word(4) : 0;
  switch (letter) {
    case 's': return unless(def.op == Op::String, "an OpString");
    case 'f': return unless(def.role == Role::Function, "a function");
    case 'K': return unless(op == kKernelOp, "a Kernel from the same import");
    case 'I': return unless(op == kArgumentInfoOp, "an ArgumentInfo from the same import");
    case 'w':
      return unless(def.is_variable() && def.result_type().storage == StorageClass::Workgroup,
                    "a variable in Workgroup");
    default:
      return unless(def.op == Op::Constant && def.result_type().is32(kUnsigned),
                    "a 32-bit unsigned OpConstant");
  }
}

bool check_operands(Module& m, const Node& n, const Row& row) {
  // spirv-val does not look at operands beyond the grammar's.
  const auto listed = grammar::find(n.ext_set, n.word(4))->operands;
  const bool is_open = listed.back().quantifier == grammar::Quantifier::Any;
  for (size_t word = 5; word < n.size; ++word) {
    const char letter = row.operands[std::min(word - 5, row.operands.size() - 1)];
    if (const char* wanted = mismatch(n, letter, m.def(n, word))) {
      return m.fail(n, StrictIf{!is_open && word - 5 >= listed.size()}, "operand ", word - 4, ", ",
                    m.def(n, word), ", must be ", wanted);
    }
  }
  return true;
}

bool check_kernel(Module& m, const Node& n, uint32_t version) {
  if (version < 5 && n.size > 7) return m.fail(n, "before version 5, Kernel has two operands");
  if (!m.spend(uint32_t(m.entry_points.size()))) return true;
  const binary::Words name = m.def(n, 6).words().subspan(2);
  bool named = false;
  for (const EntryPoint& entry : m.entry_points) {
    if (entry.function_id != n.word(5)) continue;
    if (entry.stage != kCompute) return m.fail(n, "a kernel is an entry point for GLCompute alone");
    if (!m.spend(uint32_t(name.size()))) return true;
    named |= binary::read_string(entry.node->words().subspan(3)) == binary::read_string(name);
  }
  return named || m.fail(n, m.def(n, 5), " must be an entry point of this name");
}

}  // namespace

bool check_clspv_reflection(Module& m, const Node& n) {
  const uint32_t version = version_of_set(m.def(n, 3)), op = n.word(4);
  if (version < 1 || version > kNewestVersion) {
    return m.fail(m.def(n, 3), "the name must end with a version from 1 to ", kNewestVersion);
  }
  if (n.result_type().op != Op::TypeVoid) return m.fail(n, "the result type must be void");
  const Row* row = std::find_if(std::begin(kRows), std::end(kRows),
                                [&](const Row& each) { return op <= each.last; });
  if (op == 0 || row == std::end(kRows)) return true;
  if (op == kKernelOp) return check_operands(m, n, *row) && check_kernel(m, n, version);
  const auto check = [&] {
    return check_operands(m, n, *row) &&
           (version >= row->version ||
            m.fail(n, "this needs version ", row->version, " of the set"));
  };
  // spirv-val does not look at the instructions of later versions.
  return row->version > 5 ? m.strictly(check) : check();
}

}  // namespace spry::validation
