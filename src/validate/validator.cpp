// Runs the rules in order: the sections, one sweep over the instructions, then the whole module.
#include "spry/validator.hpp"

#include "validate/operands.hpp"
#include "validate/rules.hpp"
#include "validate/rules/block_layout.hpp"
#include "validate/rules/entry_points.hpp"
#include "validate/signature.hpp"

namespace spry {
namespace validation {
namespace {

[[gnu::cold]] Validation refusal(const Error& error) { return {{{error}}}; }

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
    m.reset();
    if (check_header(*header) && usually(read_sections(m, words))) {
      index_decorations(m);
      prepare_types(m);
      sweep();
      if (usually(m.sound)) check_whole();
    }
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
  bool check_header(const binary::Header& header) {
    m.version = header.version;
    m.bound = header.bound;
    if (m.version > environment().spirv_version()) {
      return m.fail(kNoNode, "the module is SPIR-V 1.", m.version >> 8 & 0xff, ", but ",
                    environment().name(), " takes at most 1.",
                    environment().spirv_version() >> 8 & 0xff);
    }
    return header.bound <= m.options.limits.id_bound ||
           m.fail(kNoNode, "the id bound ", header.bound, " exceeds the limit ",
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
