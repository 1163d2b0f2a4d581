// Runs the rules in order: the outline, one sweep over the instructions, then the whole module.
#include "spry/validator.hpp"

#include "validate/block_layout.hpp"
#include "validate/entry_points.hpp"
#include "validate/rules.hpp"
#include "validate/signature.hpp"
#include "validate/types.hpp"

namespace spry {
namespace validation {
namespace {

using grammar::OpClass;

void record_mode_setting(Module& m, const Node& n) {
  if (is_any(n.op, Op::ExecutionMode, Op::ExecutionModeId)) m.modes.push_back(&n);
  if (!is_any(n.op, Op::EntryPoint, Op::ConditionalEntryPointINTEL)) return;
  const size_t first = n.op == Op::EntryPoint ? 1 : 2;
  const auto model = ExecutionModel(n.word(first));
  const binary::Words name = n.words().subspan(first + 2);
  m.entry_points.push_back(
      {&n, &m.def(n, first + 1), model, stage_of(model), name.subspan(binary::string_words(name))});
}

bool check_family(Module& m, const Node& n) {
  switch (n.info->op_class) {
    case OpClass::Annotation: return true;
    case OpClass::Arithmetic:
    case OpClass::Bit:
    case OpClass::RelationalAndLogical: return check_arithmetic(m, n);
    case OpClass::Atomic: return check_atomic(m, n);
    case OpClass::Barrier: return check_barrier(m, n);
    case OpClass::Composite: return check_composite(m, n);
    case OpClass::ConstantCreation: return check_constant(m, n);
    case OpClass::ControlFlow:
    case OpClass::Function: return check_flow(m, n);
    case OpClass::Conversion: return check_conversion(m, n);
    case OpClass::Debug:
    case OpClass::ModeSetting: return check_declaration(m, n);
    case OpClass::Derivative:
      needs_derivatives(m, n);
      return n.result_type().width == 32 ||
             (n.result_type().width == 16 && m.has_extension("SPV_AMD_gpu_shader_half_float")) ||
             m.fail(n, "the components must have 32 bits");
    case OpClass::Extension:
      return grammar::is_ext_inst(n.op) ? check_extended(m, n) : check_declaration(m, n);
    case OpClass::Group:
    case OpClass::NonUniform: return check_group(m, n);
    case OpClass::Image: return check_image(m, n);
    case OpClass::Memory: return check_memory(m, n);
    default: return check_special(m, n);
  }
}

bool check_operation(Module& m, const Node& n) {
  const Signature* signature = core_signature(n.op);
  return (!signature || check_signature(m, n, *signature)) &&
         (n.role != Role::Value || !n.result_type().is_pointer() || check_pointer_result(m, n)) &&
         check_family(m, n);
}

bool check_spec_operation(Module& m, const Node& n) {
  const auto op = Op(n.word(3));
  if (const Signature* signature = core_signature(op);
      signature && !check_signature(m, n, *signature))
    return false;
  // Without the opcode's word, the operands are where the operation itself has them.
  Node operation = n;
  operation.op = op;
  operation.info = grammar::find(op);
  ++operation.data;
  --operation.size;
  return check_family(m, operation);
}

class Checker {
 public:
  explicit Checker(ValidatorOptions options) : m(std::move(options)) {}

  const Environment& environment() const { return m.options.environment; }

  Validation run(binary::Words words) {
    if (Result<void> usable = environment().usable(); !usable) return {{{usable.error()}}};
    if (Result<void> parsed = m.parsed.parse(words); !parsed) return {{{parsed.error()}}};
    m.reset();
    if (check_header() && read_sections(m)) {
      index_decorations(m);
      sweep();
      if (m.sound) check_whole();
    }
    return m.findings.empty() ? Validation{} : describe_findings(m);
  }

 private:
  bool check_header() {
    const binary::Header& header = m.parsed.header();
    m.version = header.version;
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
    types_.begin();
    for (const Node& n : m.instructions()) {
      if (n.role == Role::Type || n.op == Op::TypeForwardPointer) {
        if (!check_operands(m, n) || !types_.check(n)) m.sound = false;
      } else if (!n.function) {
        record_mode_setting(m, n);
        check_instruction(n);
      } else {
        if (n.op == Op::Function) begin_function(m.functions[n.function]);
        check_instruction(n);
        if (n.op == Op::FunctionEnd) end_function(m.functions[n.function]);
      }
    }
  }

  bool check_instruction(const Node& n) {
    return check_operands(m, n) && check_operation(m, n) &&
           (n.op != Op::SpecConstantOp || check_spec_operation(m, n));
  }

  void begin_function(FunctionInfo& function) {
    function.references.begin = uint32_t(m.references.size());
    m.crossings.clear();
    m.local_variables = 0;
  }

  void end_function(FunctionInfo& function) {
    function.references.end = uint32_t(m.references.size());
    if (m.sound) control_flow_.check(function);
  }

  void check_whole() {
    check_decorations(m);
    check_built_ins(m);
    check_variable_pointers(m);
    layouts_.check();
    entry_points_.check();
  }

  Module m;
  TypeChecker types_{m};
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

Result<void> Validator::usable() const { return state_->checker.environment().usable(); }

Validation Validator::run(std::span<const uint32_t> words) { return state_->checker.run(words); }

Validation validate(std::span<const uint32_t> words, const ValidatorOptions& options) {
  return Validator(options).run(words);
}

}  // namespace spry
