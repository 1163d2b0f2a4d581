#include "interp/machine/machine.hpp"

#include <algorithm>
#include <tuple>

#include "support/strings.hpp"

namespace spry::interp {
namespace {

constexpr uint64_t kMaxInvocationsPerWorkgroup = 1 << 12;
constexpr uint64_t kMaxWorkgroups = 1 << 19;
/// Setting up this many cells or bytes counts as a step.
constexpr uint64_t kSetUpPerStep = 256;
/// So does searching this many of a phi's operands.
constexpr uint64_t kOperandsPerStep = 16;
constexpr size_t kMaxTracedComparisons = 1 << 12;

/// Stops counting at kUnbounded.
uint64_t volume(const std::array<uint32_t, 3>& size) {
  return std::min(std::min(uint64_t{size[0]} * size[1], kUnbounded) * size[2], kUnbounded);
}

}  // namespace

void Execution::stop(Status status, std::string_view why) const {
  if (stopped()) return;
  outcome_.status = status;
  outcome_.error = {std::string(why), step.inst->data - program.words.data()};
  if (status == Status::StepLimit) outcome_.error.code = ErrorCode::Limit;
  if (status == Status::Unsupported) outcome_.error.code = ErrorCode::Unsupported;
}

void Execution::unsupported(std::string_view what) const {
  stop(Status::Unsupported, concat("the interpreter lacks ", what));
}

Outcome Machine::run(const Program& program, const Inputs& inputs, Trace* trace) {
  trace_ = trace;
  shared_mark_ = 0;
  program_ = &program;
  inputs_ = &inputs;
  outcome_ = {.memory = inputs.memory, .blocks = std::vector<bool>(program.blocks.size())};
  if (const Result<void> allocated = allocate(); !allocated) {
    return {Status::Unsupported, allocated.error()};
  }
  const uint64_t count = volume(inputs.workgroups);
  outcome_.workgroup_size = program.workgroup_size;
  if (inputs.finds_races) outcome_.races.emplace();
  race_finder_.start_run();
  for (uint64_t turn = 0; turn < count && running(); ++turn) {
    workgroup_ = in_turn(turn, count);
    run_workgroup();
  }
  if (race_finder_.is_full()) outcome_.races.reset();
  std::stable_sort(outcome_.events.begin(), outcome_.events.end(),
                   [](const Event& a, const Event& b) { return a.invocation < b.invocation; });
  return std::move(outcome_);
}

Result<void> Machine::allocate() {
  const Program& program = *program_;
  const uint64_t size = volume(program.workgroup_size);
  if (size == 0 || size > kMaxInvocationsPerWorkgroup) {
    return Error{concat("a workgroup must have from 1 to ", kMaxInvocationsPerWorkgroup,
                        " invocations, not ", size),
                 {},
                 ErrorCode::Limit};
  }
  if (volume(inputs_->workgroups) > kMaxWorkgroups) {
    return Error{
        concat("there may be at most ", kMaxWorkgroups, " workgroups"), {}, ErrorCode::Limit};
  }
  if (program.derivative_quads && (program.workgroup_size[0] % 2 || program.workgroup_size[1] % 2))
    return Error{"quads of derivatives need a workgroup of even width and height"};
  const uint64_t alive = program.waits ? size : 1;
  if (std::max({alive * program.cell_count, alive * program.invocation_bytes,
                program.workgroup_bytes}) > kMaxState) {
    return Error{"a workgroup's values and variables are too large for the interpreter",
                 {},
                 ErrorCode::Limit};
  }
  invocations_per_workgroup_ = static_cast<uint32_t>(size);
  invocations_.resize(alive);
  cells_.assign(alive * program.cell_count, {});
  invocation_bytes_.resize(alive * program.invocation_bytes);
  for (size_t i = 0; i < alive; ++i) {
    invocations_[i].cells = cells_.data() + i * program.cell_count;
    invocations_[i].bytes = invocation_bytes_.data() + i * program.invocation_bytes;
    std::copy(program.constants.begin(), program.constants.end(), invocations_[i].cells);
  }
  regions_ = program.regions;
  region_numbers_.clear();
  return {};
}

void Machine::run_workgroup() {
  workgroup_bytes_.assign(program_->workgroup_bytes, {});
  outcome_.steps += program_->workgroup_bytes / kSetUpPerStep;
  const uint32_t size = invocations_per_workgroup_, width = inputs_->subgroup_size;
  const uint32_t subgroups = (size + width - 1) / width;
  race_finder_.start_workgroup(subgroups);
  for (uint32_t turn = 0; turn < size && running(); ++turn) {
    Invocation& invocation = invocations_[program_->waits ? in_turn(turn, size) : 0];
    finds_races_ = false;  // initializers come before everything
    start(invocation, turn);
    finds_races_ = inputs_->finds_races && (size > 1 || volume(inputs_->workgroups) > 1);
    resume(invocation);
  }
  if (!program_->waits) return;
  do {
    for (uint32_t turn = 0; turn < subgroups; ++turn) {
      const uint32_t first = in_turn(turn, subgroups) * width;
      run_subgroup(std::span(invocations_).subspan(first, std::min(width, size - first)));
    }
  } while (running() && pass_barrier());
}

/// Under DerivativeGroupQuadsKHR, four lanes are a square of two by two invocations.
uint32_t Machine::local_index_at(uint32_t position) const {
  if (!program_->derivative_quads) return position;
  const uint32_t width = program_->workgroup_size[0], quad = position / 4;
  const uint32_t x = quad % (width / 2) * 2 + position % 2;
  const uint32_t y = quad / (width / 2) * 2 + position / 2 % 2;
  return y * width + x;
}

void Machine::start(Invocation& invocation, uint32_t turn) {
  invocation.position = in_turn(turn, invocations_per_workgroup_);
  invocation.local_index = local_index_at(invocation.position);
  invocation.number = workgroup_ * invocations_per_workgroup_ + invocation.local_index;
  invocation.frames.clear();
  invocation.done = invocation.helper = false;
  invocation.emitted_vertices = invocation.event_count = 0;
  std::fill_n(invocation.bytes, program_->invocation_bytes, unset_byte());
  outcome_.steps += (program_->invocation_bytes + program_->globals.size()) / kSetUpPerStep;
  enter(invocation, program_->entry_block);

  const Execution e = execution(invocation, program_->steps[invocation.next]);
  for (const Variable& variable : program_->globals) {
    if (!variable.initializer.supported) continue;
    const bool shared = variable.storage != StorageClass::Private && program_->has_workgroups;
    if (shared && turn > 0) continue;
    const Cell pointer = known(uint64_t{variable.region} << 32);
    const View value = e.view(variable.initializer, invocation.cells);
    store(e, {&pointer, 1, Format::Pointer}, *value.type, value);
    e.charge(value.size / 16);
  }
  pass_kernel_arguments(e);
}

/// A pointer points to its argument's buffer; any other value is read from there.
void Machine::pass_kernel_arguments(const Execution& e) {
  const Block& entry = program_->blocks[program_->entry_block];
  for (uint32_t i = 0; i < entry.parameter_count && running(); ++i) {
    const Slot& parameter = program_->args[entry.first_parameter + i];
    const Cell pointer = known(uint64_t{region_of(e, {Space::Argument, i})} << 32);
    const View view = {&pointer, 1, Format::Pointer};
    if (parameter.format == Format::Pointer) {
      e.assign(parameter, view);
    } else if (parameter.size) {
      load(e, view, program_->types[parameter.type],
           [&](uint32_t k, Cell cell) { e.invocation().cells[parameter.at + k] = cell; });
    }
    e.charge(1 + parameter.size);
  }
}

void Machine::resume(Invocation& invocation) {
  while (running() && !invocation.done && program_->steps[invocation.next].waits == Waits::Never) {
    execute(invocation);
  }
}

void Machine::execute(Invocation& invocation) {
  const Step& step = program_->steps[invocation.next++];
  Execution e = execution(invocation, step);
  ++outcome_.instructions;
  outcome_.steps += step.cost;
  if (outcome_.steps > inputs_->step_limit) return stop_at_limit(invocation);
  step.handler(e);
}

void Machine::stop_at_limit(Invocation& invocation) {
  if (!running()) return;
  const Execution e = execution(invocation, program_->steps[--invocation.next]);
  outcome_.never_ends = inputs_->proves_endless && never_ends(invocation);
  outcome_.status = Status::Finished;  // whatever the proof ran into
  e.stop(Status::StepLimit, outcome_.never_ends
                                ? "a loop never ends"
                                : concat("still running after ", inputs_->step_limit, " steps"));
}

/// Orders invocations by the dynamic instance of their next step, which is equal only if they are
/// in the same calls and the same iterations. Running the earliest first lets them all reconverge.
std::strong_ordering Machine::compare_progress(const Invocation& a, const Invocation& b) const {
  const auto place = [&](const Invocation& invocation, size_t depth) {
    const bool is_last = depth == invocation.frames.size();
    const Frame frame =
        is_last ? Frame{invocation.block, invocation.next, 0} : invocation.frames[depth];
    // A loop's kNone wraps to zero: it starts before the steps of its header.
    return std::tuple(program_->blocks[frame.block].order, frame.call + 1, frame.iteration);
  };
  for (size_t depth = 0; depth <= std::min(a.frames.size(), b.frames.size()); ++depth) {
    if (const auto order = place(a, depth) <=> place(b, depth); std::is_neq(order)) return order;
  }
  return a.frames.size() <=> b.frames.size();
}

/// Returns when every invocation has ended, or the earliest wait for the whole workgroup.
void Machine::run_subgroup(std::span<Invocation> subgroup) {
  subgroup_ = subgroup;
  while (running()) {
    const Invocation* earliest = nullptr;
    for (size_t lane = 0; lane < subgroup.size(); ++lane) {
      if (subgroup[lane].done) continue;
      outcome_.steps += subgroup[lane].frames.size() / 16;
      const auto order =
          earliest ? compare_progress(subgroup[lane], *earliest) : std::strong_ordering::less;
      if (std::is_lt(order)) {
        earliest = &subgroup[lane];
        tangle_ = 0;
      }
      if (std::is_lteq(order)) tangle_ |= uint64_t{1} << lane;
    }
    if (!earliest || program_->steps[earliest->next].waits == Waits::Workgroup) return;
    // None moves on before all have read the others' operands.
    for (uint64_t rest = tangle_; rest && running(); rest &= rest - 1) {
      execute(subgroup[size_t(std::countr_zero(rest))]);
    }
    for (size_t turn = 0; turn < subgroup.size(); ++turn) {
      const uint32_t lane = in_turn(turn, subgroup.size());
      if (tangle_ >> lane & 1) resume(subgroup[lane]);
    }
  }
}

/// False if there is none to pass.
bool Machine::pass_barrier() {
  const auto waiting = std::find_if(invocations_.begin(), invocations_.end(), [&](const auto& one) {
    return !one.done && program_->steps[one.next].waits == Waits::Workgroup;
  });
  if (waiting == invocations_.end()) return false;
  for (const Invocation& other : invocations_) {
    if (!other.done && std::is_eq(compare_progress(other, *waiting))) continue;
    execution(*waiting, program_->steps[waiting->next])
        .undefined_behaviour(concat("invocation ", other.number, " does not reach this barrier"));
    return false;
  }
  pass_memory_barrier(execution(*waiting, program_->steps[waiting->next]).arg(2)[0].bits);
  race_finder_.workgroup_barrier();
  for (size_t turn = 0; turn < invocations_.size(); ++turn) {
    Invocation& invocation = invocations_[in_turn(turn, invocations_.size())];
    execute(invocation);
    resume(invocation);
  }
  return true;
}

void Machine::pass_subgroup_barrier(const Execution& e) {
  if (e.step.waits == Waits::Subgroup)
    race_finder_.subgroup_barrier(e.invocation().position / inputs_->subgroup_size);
}

void Machine::trace_comparison(const Execution& e, uint64_t part, std::array<uint64_t, 2> operands,
                               bool result) {
  const Format format = e.slot(0).format;
  if (!trace_ || !(is_integer(format) || is_float(format))) return;
  const uint64_t id = uint64_t(e.step.inst->data - program_->words.data()) << 16 | part;
  auto found = trace_->comparisons.find(id);
  if (found == trace_->comparisons.end()) {
    if (trace_->comparisons.size() == kMaxTracedComparisons) return;
    // A switch's second operand is a label, which has no cells, and so stands for a constant.
    const auto constant_cell = [&](const Slot& slot) {
      const bool is_constant = slot.at < program_->constants.size();
      return is_constant ? (slot.size == 1 ? slot.at : kNone - 1) : kNone;
    };
    const Comparison comparison = {format,
                                   operands,
                                   {constant_cell(e.slot(0)), constant_cell(e.slot(1))},
                                   trace_->reads.size()};
    found = trace_->comparisons.emplace(id, comparison).first;
  }
  found->second.results |= result ? 2 : 1;
}

void Machine::enter(Invocation& invocation, uint32_t block) {
  std::vector<Frame>& frames = invocation.frames;
  const auto in_loop = [&] { return !frames.empty() && frames.back().call == kNone; };
  if (in_loop() && program_->blocks[frames.back().block].merge == block) frames.pop_back();
  if (in_loop() && frames.back().block == block) {
    ++frames.back().iteration;
  } else if (program_->blocks[block].continue_target != kNone) {
    frames.push_back({block, kNone, 0});
  }
  invocation.block = block;
  invocation.next = program_->blocks[block].first_step;
  outcome_.blocks[block] = true;
}

void Machine::take_phis(const Execution& e, uint32_t predecessor) {
  Invocation& invocation = e.invocation();
  const auto phis = std::span(program_->steps)
                        .subspan(invocation.next, program_->blocks[invocation.block].phi_count);
  // All read before any is written.
  phi_values_.clear();
  size_t i = 0;  // the phis of a block mostly list their predecessors in one order
  for (const Step& phi : phis) {
    const auto pairs = program_->args_of(phi);
    const auto is_other = [&] { return i + 1 < pairs.size() && pairs[i + 1].block != predecessor; };
    if (i + 1 >= pairs.size() || is_other()) {
      for (i = 0; is_other();) i += 2;
      outcome_.steps += i / kOperandsPerStep;
    }
    if (i + 1 >= pairs.size()) {
      return execution(invocation, phi)
          .stop(Status::Invalid, "no value for the block it came from");
    }
    const View value = e.view(pairs[i], invocation.cells);
    for (uint32_t k = 0; k < phi.result.size; ++k) {
      phi_values_.push_back(passed_on(phi.result.format, value[k]));
    }
    outcome_.steps += phi.cost;
  }
  const Cell* value = phi_values_.data();
  for (const Step& phi : phis) {
    std::copy_n(value, phi.result.size, invocation.cells + phi.result.at);
    value += phi.result.size;
  }
  invocation.next += static_cast<uint32_t>(phis.size());
  outcome_.instructions += phis.size();
}

void Machine::record_event(const Execution& e, Op op, std::vector<Scalar> operands) {
  e.charge(4 + operands.size());
  ++e.invocation().event_count;
  outcome_.events.push_back({e.invocation().number, op, std::move(operands)});
}

View Machine::peer_arg(const Execution& e, uint64_t lane, size_t index) const {
  const Slot slot = e.slot(index);
  if (lane >= kMaxSubgroupSize || !(tangle_ >> lane & 1)) {
    return {nullptr, 0, slot.format, &program_->types[slot.type]};
  }
  return e.view(slot, subgroup_[lane].cells);
}

Real Machine::derivative(const Execution& e, size_t index, uint32_t component, uint32_t axis,
                         bool coarse) const {
  const uint32_t lane = lane_of(e.invocation()), quad = lane & ~3u, bit = 1u << axis;
  const uint32_t from = coarse ? quad : lane & ~bit;
  const Real change = e.real(peer_arg(e, from | bit, index), component) -
                      e.real(peer_arg(e, from, index), component);
  return change.poison_if((tangle_ >> quad & 15) != 15);
}

/// Nothing, for a built-in that is an input like any other.
std::optional<uint64_t> Machine::built_in(const Invocation& invocation, BuiltIn which,
                                          uint64_t component) const {
  const size_t axis = component % 3;
  const auto coordinate = [&](uint64_t index, const std::array<uint32_t, 3>& size) {
    for (size_t i = 0; i < axis; ++i) index /= size[i];
    return index % size[axis];
  };
  const auto mask = [&](uint64_t lanes) {
    return component < 2 ? (lanes & low_bits(inputs_->subgroup_size)) >> 32 * component : 0;
  };
  const auto& size = program_->workgroup_size;
  const uint32_t local = invocation.local_index, width = inputs_->subgroup_size;
  const uint32_t lane = lane_of(invocation);
  switch (which) {
    case BuiltIn::NumWorkgroups: return inputs_->workgroups[axis];
    case BuiltIn::WorkgroupSize: return size[axis];
    case BuiltIn::WorkgroupId: return coordinate(workgroup_, inputs_->workgroups);
    case BuiltIn::LocalInvocationId: return coordinate(local, size);
    case BuiltIn::GlobalInvocationId:
      return coordinate(workgroup_, inputs_->workgroups) * size[axis] + coordinate(local, size);
    case BuiltIn::LocalInvocationIndex: return local;
    case BuiltIn::InvocationId:
      return program_->has_workgroups ? std::optional<uint64_t>(local) : std::nullopt;
    case BuiltIn::HelperInvocation: return invocation.helper;
    case BuiltIn::SubgroupSize: return width;
    case BuiltIn::NumSubgroups: return (invocations_per_workgroup_ + width - 1) / width;
    case BuiltIn::SubgroupId: return invocation.position / width;
    case BuiltIn::SubgroupLocalInvocationId: return lane;
    case BuiltIn::SubgroupEqMask: return mask(uint64_t{1} << lane);
    case BuiltIn::SubgroupLtMask: return mask(low_bits(lane));
    case BuiltIn::SubgroupLeMask: return mask(low_bits(lane + 1));
    case BuiltIn::SubgroupGeMask: return mask(~low_bits(lane));
    case BuiltIn::SubgroupGtMask: return mask(~low_bits(lane + 1));
    default: return std::nullopt;
  }
}

}  // namespace spry::interp
