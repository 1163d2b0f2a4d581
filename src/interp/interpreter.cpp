#include "interp/interpreter.hpp"

#include "interp/machine/machine.hpp"
#include "support/strings.hpp"
#include "text/standard/instruction_printer.hpp"

namespace spry::interp {
namespace {

EntryPoint entry_point_of(const binary::Instruction& inst) {
  return {std::string(binary::read_string(inst.words().subspan(3))), ExecutionModel(inst.word(1))};
}

/// All that a Program depends on, beside its module.
struct Configuration {
  const binary::Instruction* entry_point;
  Specialization specialization;
  uint32_t invocations;
  uint32_t subgroup_size;
  bool zero_unset;

  bool operator==(const Configuration&) const = default;
};

}  // namespace

struct Interpreter::State {
  binary::ParsedModule module;
  Result<void> loaded = Error{"no module is loaded", {}, ErrorCode::Argument};
  std::vector<const binary::Instruction*> entry_points;
  Decorations decorations;
  Program program;
  std::optional<Configuration> configuration;  // of `program`
  Result<void> decoded;
  Machine machine;

  void decode(const binary::Instruction* entry_point, const Inputs& inputs) {
    Configuration wanted = {entry_point, inputs.specialization, inputs.invocations,
                            inputs.subgroup_size, inputs.zero_unset};
    if (configuration == wanted) return;
    configuration = std::move(wanted);
    decoded = program.decode(module, decorations, *entry_point, inputs);
  }
};

Interpreter::Interpreter() : state_(std::make_unique<State>()) {}
Interpreter::~Interpreter() = default;

Result<void> Interpreter::load(std::span<const uint32_t> words) {
  State& state = *state_;
  state.configuration.reset();
  state.entry_points.clear();
  state.loaded = state.module.parse(words);
  if (!state.loaded) return state.loaded;
  state.decorations.read(state.module);
  for (const binary::Instruction& inst : state.module.instructions()) {
    if (inst.op == Op::Function) break;
    if (inst.op == Op::EntryPoint) state.entry_points.push_back(&inst);
  }
  return {};
}

std::vector<EntryPoint> Interpreter::entry_points() const {
  std::vector<EntryPoint> all;
  for (const binary::Instruction* inst : state_->entry_points) all.push_back(entry_point_of(*inst));
  return all;
}

std::vector<SpecConstant> Interpreter::spec_constants() {
  State& state = *state_;
  if (state.entry_points.empty()) return {};
  if (!state.configuration) state.decode(state.entry_points[0], {});
  return state.program.spec_constants;
}

Outcome Interpreter::run(const Inputs& inputs) {
  State& state = *state_;
  if (!state.loaded) return {Status::Invalid, state.loaded.error()};
  if (!inputs.has_valid_subgroup_size())
    return {Status::Unsupported, {kBadSubgroupSize, {}, ErrorCode::Argument}};
  for (const binary::Instruction* inst : state.entry_points) {
    if (inputs.entry_point && entry_point_of(*inst) != *inputs.entry_point) continue;
    state.decode(inst, inputs);
    if (!state.decoded) return {Status::Unsupported, state.decoded.error()};
    return state.machine.run(state.program, inputs);
  }
  if (!inputs.entry_point)
    return {Status::Unsupported, {"the module has no entry point", {}, ErrorCode::Unsupported}};
  const auto model = static_cast<uint32_t>(inputs.entry_point->model);
  return {Status::Invalid,
          {concat("the module has no ", grammar::name(grammar::OperandKind::ExecutionModel, model),
                  " entry point \"", inputs.entry_point->name, '"'),
           {},
           ErrorCode::Argument}};
}

std::string Interpreter::explain(const Outcome& outcome) const {
  std::string line = outcome.status == Status::UndefinedBehaviour ? "undefined behaviour: " : "";
  line += outcome.error.message;
  if (!outcome.error.word_offset) return line;
  append(line, ", at word ", *outcome.error.word_offset);
  if (!state_->loaded) return line;
  for (const binary::Instruction& inst : state_->module.instructions()) {
    if (state_->module.offset(inst) != *outcome.error.word_offset) continue;
    append(line, ": ", text::InstructionPrinter(state_->module).print(inst));
  }
  return line;
}

Outcome run(std::span<const uint32_t> words, const Inputs& inputs) {
  Interpreter interpreter;
  (void)interpreter.load(words);  // the run reports a failure
  return interpreter.run(inputs);
}

}  // namespace spry::interp
