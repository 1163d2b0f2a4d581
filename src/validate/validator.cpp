// Runs the rules in order: the sections, one sweep over the instructions, then the whole module.
#include "spry/validator.hpp"

#include <functional>

#include "support/strings.hpp"
#include "validate/operands.hpp"
#include "validate/rules.hpp"
#include "validate/rules/block_layout.hpp"
#include "validate/rules/entry_points.hpp"
#include "validate/signature.hpp"

namespace spry {
namespace validation {
namespace {

[[gnu::cold]] Validation refusal(const Error& error) { return {{{error}}}; }

/// An option that allows more, and the Vulkan feature that it stands for.
struct Relaxation {
  bool ValidatorOptions::*option;
  const char* flag;
  const char* feature = nullptr;
};

/// Where several would do, the one that asks least of a device comes first.
constexpr Relaxation kRelaxations[] = {
    {&ValidatorOptions::relax_block_layout, "--relax-block-layout", "VK_KHR_relaxed_block_layout"},
    {&ValidatorOptions::uniform_buffer_standard_layout, "--uniform-buffer-standard-layout",
     "uniformBufferStandardLayout"},
    {&ValidatorOptions::scalar_block_layout, "--scalar-block-layout", "scalarBlockLayout"},
    {&ValidatorOptions::workgroup_scalar_block_layout, "--workgroup-scalar-block-layout",
     "workgroupMemoryExplicitLayoutScalarBlockLayout"},
    {&ValidatorOptions::allow_localsizeid, "--allow-localsizeid", "maintenance4"},
    {&ValidatorOptions::allow_offset_texture_operand, "--allow-offset-texture-operand",
     "maintenance8"},
    {&ValidatorOptions::allow_vulkan_32_bit_bitwise, "--allow-vulkan-32-bit-bitwise",
     "maintenance9"},
    {&ValidatorOptions::relax_struct_store, "--relax-struct-store"},
    {&ValidatorOptions::relax_logical_pointer, "--relax-logical-pointer"},
    {&ValidatorOptions::before_hlsl_legalization, "--before-hlsl-legalization"},
};

class Checker {
 public:
  explicit Checker(ValidatorOptions options) : m(std::move(options)) {}

  const ValidatorOptions& options() const { return m.options; }
  const Environment& environment() const { return m.options.environment; }

  Validation run(binary::Words words) {
    if (environment().api() == Environment::Api::Unknown)
      return refusal(environment().usable().error());
    const Result<binary::Header> header = binary::read_header(words, swapped_);
    if (!header) return refusal(header.error());
    check(*header, words);
    if (rarely(m.reported[size_t(Severity::Error)])) suggest_options(*header, words);
    Validation result = m.findings.empty() ? Validation{} : describe_findings(m, words);
    if (rarely(!m.spend(0))) {
      result.warnings.emplace_back(
          "the entry points share so many variables, functions and modes that some were not "
          "checked in full: that they list what they use, their modes, and Vulkan's rules on "
          "interfaces");
    }
    return result;
  }

 private:
  void check(const binary::Header& header, binary::Words words) {
    m.reset();
    if (rarely(!check_header(header) || !read_sections(m, words))) return;
    index_decorations(m);
    prepare_types(m);
    sweep();
    if (usually(m.sound)) check_whole();
    m.was_read = true;
  }

  /// Tells each error which option lifts it, by trying them. So the advice is always true.
  [[gnu::cold]] void suggest_options(const binary::Header& header, binary::Words words) {
    if (!m.was_read) return;
    std::vector<Finding*> open;
    for (Finding& finding : m.findings) {
      if (finding.node && finding.severity == Severity::Error) open.push_back(&finding);
    }
    Checker trial(m.options);
    const auto try_with = [&](std::span<const Relaxation> relaxations) {
      trial.m.options = m.options;
      for (const Relaxation& each : relaxations) trial.m.options.*each.option = true;
      trial.m.options.relax_logical_pointer |= trial.m.options.before_hlsl_legalization;
      trial.check(header, words);
    };
    const auto is_lifted = [&](const Finding* finding) {
      return trial.m.sound >= m.sound && !trial.m.nodes[m.index(*finding->node)].broken;
    };
    try_with(kRelaxations);
    std::erase_if(open, std::not_fn(is_lifted));
    for (const Relaxation& each : kRelaxations) {
      if (open.empty() || m.options.*each.option) continue;
      try_with({&each, 1});
      std::erase_if(open, [&](Finding* finding) {
        if (!is_lifted(finding)) return false;
        append(finding->message, "; ", each.flag, " allows this");
        if (each.feature && m.vulkan)
          append(finding->message, ", for a device with ", each.feature);
        return true;
      });
    }
  }

  bool check_header(const binary::Header& header) {
    m.version = header.version;
    m.bound = header.bound;
    if (m.version > environment().spirv_version()) {
      return m.fail(kNoNode, "the module is SPIR-V 1.", m.version >> 8 & 0xff, ", but ",
                    environment().name(), " takes at most 1.",
                    environment().spirv_version() >> 8 & 0xff);
    }
    return header.bound <= m.options.limits.id_bound ||
           m.fail(kNoNode, ErrorCode::Limit, "the id bound ", header.bound, " exceeds the limit ",
                  m.options.limits.id_bound);
  }

  void sweep() {
    for (const Node& n : m.instructions()) {
      const OpcodeRow& row = row_of(n.op);
      if (rarely(!check_operands(m, n, row))) {
        if (n.role == Role::Type || n.op == Op::TypeForwardPointer) m.sound = false;
      } else if (!row.is_operation || check_operation(m, n)) {
        rule_of(row)(m, n);
      }
      if (rarely(n.op == Op::FunctionEnd) && n.function) end_function(n.function);
    }
  }

  void end_function(uint32_t index) {
    FunctionInfo& function = m.functions[index];
    function.references = {m.functions[index - 1].references.end, uint32_t(m.references.size())};
    for (const Node* named : slice(m.references, function.references)) {
      named->use_flags |= kUnreferenced;  // for the next function
    }
    if (usually(m.sound)) control_flow_.check(function);
    m.crossings.clear();
    m.local_variables = 0;
  }

  void check_whole() {
    check_decorations(m);
    if (!m.built_ins.empty()) check_built_ins(m);
    if (rarely(!m.variable_pointers.empty())) check_variable_pointers(m);
    layouts_.check();
    entry_points_.check();
    check_reached_code(m);
    check_extensions();
  }

  void check_extensions() {
    using enum Capability;
    if (rarely(m.has_debug_source)) check_debug_lines(m);
    if (rarely(!m.mesh_counts.empty())) check_mesh_counts(m);
    if (m.has(CooperativeVectorNV)) check_cooperative_vector_uses(m);
    if (m.has(GraphARM)) check_graphs(m);
    if (m.has(TileShadingQCOM)) check_tile_shading(m);
    if (m.has(TextureSampleWeightedQCOM, TextureBoxFilterQCOM, TextureBlockMatchQCOM,
              TextureBlockMatch2QCOM)) {
      check_image_processing(m);
    }
    if (m.has(TransformFeedback) && m.vulkan) check_transform_feedback(m);
  }

  Module m;
  std::vector<uint32_t> swapped_;
  ControlFlowChecker control_flow_{m};
  LayoutChecker layouts_{m};
  EntryPointChecker entry_points_{m, control_flow_};
};

}  // namespace
}  // namespace validation

struct Validator::State {
  explicit State(ValidatorOptions options) : checker(std::move(options)) {}
  validation::Checker checker;
};

Validator::Validator(ValidatorOptions options)
    : state_(std::make_unique<State>(std::move(options))) {}
Validator::Validator(Validator&&) noexcept = default;
Validator& Validator::operator=(Validator&&) noexcept = default;
Validator::~Validator() = default;

void Validator::release_memory() { *this = Validator(state_->checker.options()); }

Result<void> Validator::usable() const { return state_->checker.environment().usable(); }

Validation Validator::run(std::span<const uint32_t> words) { return state_->checker.run(words); }

Validation validate(std::span<const uint32_t> words, const ValidatorOptions& options) {
  return Validator(options).run(words);
}

}  // namespace spry
