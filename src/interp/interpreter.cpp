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
  bool all_globals;

  bool operator==(const Configuration&) const = default;
};

}  // namespace

struct Interpreter::State {
  binary::ParsedModule module;
  Result<void> loaded = Error{"no module is loaded", {}, ErrorCode::Argument};
  std::vector<const binary::Instruction*> entry_points;
  std::map<std::pair<std::string, ExecutionModel>, const binary::Instruction*> by_name;
  Decorations decorations;
  Slicer slicer;
  Program program;
  std::optional<Configuration> configuration;  // of `program`
  Result<void> decoded;
  Machine machine;

  const binary::Instruction* find(const std::optional<EntryPoint>& wanted) const {
    if (!wanted) return entry_points.empty() ? nullptr : entry_points[0];
    const auto found = by_name.find({wanted->name, wanted->model});
    return found == by_name.end() ? nullptr : found->second;
  }
};

Interpreter::Interpreter() : state_(std::make_unique<State>()) {}
Interpreter::~Interpreter() = default;

Result<void> Interpreter::load(std::span<const uint32_t> words) {
  State& state = *state_;
  state.configuration.reset();
  state.entry_points.clear();
  state.by_name.clear();
  state.loaded = state.module.parse(words);
  if (!state.loaded) return state.loaded;
  state.decorations.read(state.module);
  state.slicer.read(state.module);
  for (const binary::Instruction& inst : state.module.instructions()) {
    if (inst.op == Op::Function) break;
    if (inst.op != Op::EntryPoint) continue;
    state.entry_points.push_back(&inst);
    EntryPoint entry = entry_point_of(inst);
    state.by_name.try_emplace({std::move(entry.name), entry.model}, &inst);
  }
  return {};
}

std::vector<EntryPoint> Interpreter::entry_points() const {
  std::vector<EntryPoint> all;
  for (const binary::Instruction* inst : state_->entry_points) all.push_back(entry_point_of(*inst));
  return all;
}

bool Interpreter::has(const EntryPoint& entry_point) const {
  return state_->find(entry_point) != nullptr;
}

std::vector<SpecConstant> Interpreter::spec_constants() {
  if (state_->entry_points.empty()) return {};
  decode({}, true);  // a failure comes after the constants
  return program().spec_constants;
}

const Program* Interpreter::decode(const Inputs& inputs, bool all_globals) {
  State& state = *state_;
  const binary::Instruction* entry_point = state.find(inputs.entry_point);
  if (!entry_point || !inputs.has_valid_subgroup_size()) return nullptr;
  all_globals |= state.entry_points.size() == 1;  // so that one decoding serves both
  Configuration wanted = {entry_point,          inputs.specialization, inputs.invocations,
                          inputs.subgroup_size, inputs.zero_unset,     all_globals};
  if (state.configuration != wanted) {
    state.configuration = std::move(wanted);
    state.decoded = state.program.decode(state.module, state.decorations, *entry_point,
                                         state.slicer.slice(*entry_point, all_globals), inputs);
  }
  return state.decoded ? &state.program : nullptr;
}

const Program& Interpreter::program() const { return state_->program; }

Outcome Interpreter::run(const Inputs& inputs, Trace* trace) {
  State& state = *state_;
  if (!state.loaded) return {Status::Invalid, state.loaded.error()};
  if (!inputs.has_valid_subgroup_size())
    return {Status::Unsupported, {kBadSubgroupSize, {}, ErrorCode::Argument}};
  if (decode(inputs)) return state.machine.run(state.program, inputs, trace);
  if (state.find(inputs.entry_point)) return {Status::Unsupported, state.decoded.error()};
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

std::string to_string(const Races::value_type& race) {
  constexpr std::array kKinds = {"", "across a barrier that does not order this memory",
                                 "within a subgroup", "between subgroups", "between workgroups"};
  constexpr std::array kAccesses = {"",
                                    "",
                                    "two writes",
                                    "a read and a write",
                                    "",
                                    "a read and an atomic",
                                    "a write and an atomic"};
  const auto& [key, offset, kinds] = race.first;
  return concat("data race ", kKinds[size_t(race.second)], " on ",
                key ? to_string(*key) : "Workgroup memory", " at byte ", offset,
                kinds ? ", of " : "", kAccesses[kinds]);
}

Outcome run(std::span<const uint32_t> words, const Inputs& inputs) {
  Interpreter interpreter;
  (void)interpreter.load(words);  // the run reports a failure
  return interpreter.run(inputs);
}

}  // namespace spry::interp
