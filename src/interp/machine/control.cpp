// Branches, calls and returns.
#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

/// Enters the block that operand `index` names.
bool enter(Execution& e, size_t index) {
  const uint32_t target = e.slot(index).block;
  if (target == kNone) {
    e.stop(Status::Invalid, "the target is no block");
    return false;
  }
  e.machine().enter(e.invocation(), target);
  return true;
}

void jump(Execution& e, size_t index) {
  const uint32_t from = e.invocation().block;
  if (enter(e, index)) e.machine().take_phis(e, from);
}

void branch_conditional(Execution& e) {
  const Cell condition = e.arg(0)[0];
  if (e.steers(condition, "the condition is undefined")) jump(e, condition.bits ? 1 : 2);
}

void branch_switch(Execution& e) {
  const View selector = e.arg(0);
  if (!e.steers(selector[0], "the selector is undefined")) return;
  const size_t case_words = info(selector.format).bits > 32 ? 3 : 2;
  for (size_t target = 2; target < e.step.arg_count; ++target) {
    const size_t at = 2 + (target - 2) * case_words;
    const uint64_t value = (uint64_t{e.word(at + 1)} << 32 | e.word(at)) & mask_of(selector.format);
    e.machine().trace_comparison(e, target, {selector[0].bits, value}, value == selector[0].bits);
    if (value == selector[0].bits) return jump(e, target);
  }
  jump(e, 1);
}

void call(Execution& e) {
  Invocation& invocation = e.invocation();
  // Every frame stands for a different block, unless a function is active twice.
  if (invocation.frames.size() > 2 * e.program.blocks.size()) {
    return e.stop(Status::Invalid, "the call is recursive");
  }
  invocation.frames.push_back({invocation.block, invocation.next - 1, 0});
  if (!enter(e, 0)) return;
  const Block& entry = e.program.blocks[invocation.block];
  e.charge(entry.parameter_count / 16);
  for (uint32_t i = 0; i < entry.parameter_count; ++i) {
    const Slot& parameter = e.program.args[entry.first_parameter + i];
    if (parameter.size != e.slot(1 + i).size) {
      return e.stop(Status::Invalid, "an argument does not fit its parameter");
    }
    e.assign(parameter, e.arg(1 + i));
  }
}

void return_from_function(Execution& e) {
  Invocation& invocation = e.invocation();
  std::vector<Frame>& frames = invocation.frames;
  while (!frames.empty() && frames.back().call == kNone) frames.pop_back();
  if (frames.empty()) {
    // What is written after the last vertex goes nowhere.
    if (e.program.model == ExecutionModel::Geometry) e.machine().discard_outputs(e);
    invocation.done = true;
    return;
  }
  e.assign(e.program.steps[frames.back().call].result, e.arg(0));
  invocation.block = frames.back().block;
  invocation.next = frames.back().call + 1;
  frames.pop_back();
}

void assume(Execution& e) {
  if (!e.arg(0)[0].bits) e.undefined_behaviour("the assumption is false");
}

}  // namespace

bool bind_control(Step& step) {
  switch (step.op) {
    case Op::Branch: return bind(step, [](Execution& e) { jump(e, 0); });
    case Op::BranchConditional: return bind(step, branch_conditional);
    case Op::Switch: return bind(step, branch_switch);
    case Op::FunctionCall: return bind(step, call);
    case Op::Return:
    case Op::ReturnValue: return bind(step, return_from_function);
    case Op::AssumeTrueKHR: return bind(step, assume);
    case Op::Unreachable:
      return bind(step, [](Execution& e) { e.undefined_behaviour("this is reached"); });
    case Op::Phi:  // the branch evaluates those that are in their place
      return bind(step, [](Execution& e) { e.stop(Status::Invalid, "the phi is out of place"); });
    default: return false;
  }
}

}  // namespace spry::interp
