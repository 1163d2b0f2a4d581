// Statements, and the selection constructs among them and among expressions.
#include <utility>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kMaxDepth = 5;

}  // namespace

void Context::statement() {
  struct Kind {
    bool (Context::*emit)();
    Feature feature;
    uint32_t percent;
  };
  static constexpr Kind kKinds[] = {
      {&Context::assign, Feature::Registers, 100},
      {&Context::swap_registers, Feature::Registers, 25},
      {&Context::store_any, Feature::Always, 100},
      {&Context::copy_memory, Feature::CopyMemory, 30},
      {&Context::add_variable, Feature::Variables, 15},
      {&Context::observe_any, Feature::Always, 45},
      {&Context::compute, Feature::Always, 10},
      {&Context::copy_members, Feature::Idioms, 50},
      {&Context::compute_lanes, Feature::Idioms, 30},
      {&Context::cut_matrix, Feature::Idioms, 15},
      {&Context::repeat_tests, Feature::Idioms, 40},
      {&Context::repeat_in_arms, Feature::Idioms, 20},
      {&Context::copy_array, Feature::Idioms, 20},
      {&Context::exchange, Feature::Workgroup, 25},
      {&Context::count_atomically, Feature::Atomics, 8},
      {&Context::read_unset, Feature::Unset, 30},
      {&Context::copy_table, Feature::PushConstants, 15},
      {&Context::open_descriptor, Feature::DescriptorArrays, 30},
      {&Context::waterfall, Feature::Waterfalls, 25},
      {&Context::open_physical_buffer, Feature::PhysicalPointers, 20},
      {&Context::write_image, Feature::Images, 20},
      {&Context::discard, Feature::Discards, 25},
      {&Context::if_else, Feature::Selections, 70},
      {&Context::switch_cases, Feature::Switches, 35},
      {&Context::loop, Feature::Loops, 60},
      {&Context::conditional_exit, Feature::Always, 60},
      {&Context::never_taken, Feature::Unreachable, 5},
      {&Context::call_any, Feature::Calls, 50},
  };
  mark_line();
  if (function_->nesting.depth < 2 && random_.chance(control_percent_)) {
    if (sometimes(Feature::Calls, 30) && function_->call_depth == 0 && call_any()) return;
    if (sometimes(Feature::Loops, 50) && loop()) return;
    if (sometimes(Feature::Switches, 35) && switch_cases()) return;
    if (sometimes(Feature::Selections, 70) && if_else()) return;
  }
  // Left to expressions, these would seldom be reached, and their results seldom used.
  if (sometimes(Feature::Images, 12)) return observe(sample(uint_, 0));
  if (const Id slope =
          sometimes(Feature::Derivatives, 10) ? derivative(module_.floating(32), 1) : 0) {
    return observe(slope);
  }
  for (;;) {
    const Kind kind = random_.pick(kKinds);
    if (sometimes(kind.feature, kind.percent) && (this->*kind.emit)()) return;
  }
}

/// A few statements, which may end in a jump out of the construct.
void Context::body(const Nesting& nesting) {
  const Nesting outer = std::exchange(function_->nesting, nesting);
  if (debug_ && random_.chance(50)) {
    function_->nesting.debug_scope = debug_->block(nesting.debug_scope);
  }
  for (uint32_t left = random_.pick({0u, 1u, 1u, 1u, 2u, 2u, 3u}); left && function_->block;
       --left) {
    statement();
    if (!has_room()) break;
  }
  if (function_->block && !nesting.single_block) {
    const uint32_t percent = nesting.selection_merge || nesting.switch_merge ? 15 : 5;
    if (nesting.may_return && sometimes(Feature::Returns, function_->call_depth ? percent : 2)) {
      return_from_function();
    } else if (Target* exit = sometimes(Feature::Jumps, percent) ? any_exit() : nullptr) {
      jump(*exit);
    }
  }
  function_->nesting = outer;
}

Nesting Context::divergent_nesting() const {
  Nesting nesting = function_->nesting;
  nesting.selection_merge = nullptr;
  nesting.converged = false;
  ++nesting.depth;
  return nesting;
}

bool Context::may_nest() const {
  return has_room() && !function_->nesting.single_block && function_->nesting.depth < kMaxDepth;
}

/// Where a break or a continue may go from here, or null.
Target* Context::any_exit() {
  const Nesting& nesting = function_->nesting;
  std::vector<Target*> exits = {nesting.switch_merge, nesting.loop_merge, nesting.continue_target};
  if (has(Feature::OddForms)) exits.push_back(nesting.selection_merge);
  std::erase(exits, nullptr);
  return exits.empty() ? nullptr : random_.pick(exits);
}

bool Context::assign() {
  const uint32_t index = random_.below(function_->state.registers.size());
  const Id old = function_->state.registers[index];
  TypeRef type = type_of(old);
  Id value = expression(type);
  if (type->holds(Type::Int) && random_.chance(50)) {
    value = emit(random_.pick({Op::IAdd, Op::ISub, Op::BitwiseXor}), type, {value, old});
  }
  function_->state.values.push_back(old);
  function_->state.registers[index] = value;
  describe(value);
  return true;
}

/// In a loop, this makes phis that name each other.
bool Context::swap_registers() {
  List& registers = function_->state.registers;
  Id& first = registers[random_.below(registers.size())];
  Id& second = registers[random_.below(registers.size())];
  if (first == second || type_of(first) != type_of(second)) return false;
  std::swap(first, second);
  return true;
}

bool Context::observe_any() {
  const List& values = function_->state.values;
  observe(!values.empty() && random_.chance(40) ? random_.pick_recent(values)
                                                : expression(any_type()));
  return true;
}

/// A value that is dead, or that only some later branch uses.
bool Context::compute() {
  describe(expression(any_type()));
  return true;
}

bool Context::if_else() {
  if (!may_nest()) return false;
  const bool together = invocations_ > 1 && converged() && random_.chance(30);
  const Id test = together ? uniform_condition() : condition();
  Target merge = new_target();
  std::vector<Target> arms = {new_target()};
  if (random_.chance(55)) arms.push_back(new_target());
  Target* sides[] = {&arms[0], arms.size() > 1 ? &arms[1] : &merge};
  const uint32_t first = random_.chance(25);
  selection_merge(merge);
  branch(test, *sides[first], *sides[1 - first]);
  Nesting nesting = divergent_nesting();
  nesting.converged = together;
  if (!together) nesting.selection_merge = &merge;
  for (Target& arm : arms) {
    enter(arm);
    body(nesting);
    jump(merge);
  }
  enter_merge(merge);
  return true;
}

bool Context::switch_cases() {
  if (!may_nest()) return false;
  TypeRef type = any_scalar(Type::Int);
  // The case values lie around this one. Some of a 64-bit selector's differ only in the high word.
  const uint64_t base = random_.chance(60) ? 0 : any_bits(type);
  const uint64_t stride = type->width == 64 && random_.chance(40) ? uint64_t{1} << 32 : 1;
  Id selector = sometimes(Feature::ConstantConditions, 30) ? constant_between(type, 0, 4)
                                                           : masked(type, 3, 1);
  if (stride != 1) selector = emit(Op::IMul, type, {selector, module_.constant(type, stride)});
  if (base) selector = emit(Op::IAdd, type, {selector, module_.constant(type, base)});

  Target merge = new_target();
  std::vector<Target> cases;
  for (uint32_t left = random_.between(1, 4); left; --left) cases.push_back(new_target());
  const uint32_t default_index = random_.below(cases.size() + 1);
  Target& fallback = default_index < cases.size() ? cases[default_index] : merge;
  add_edge(fallback);
  List operands = {selector, fallback.label};
  List unused = {0, 1, 2, 3, 4, 5};
  random_.shuffle(unused);
  const auto add_case = [&](Target& target) {
    for (const uint32_t half : Builder::literal(type, base + unused.back() * stride))
      operands.push_back(half);
    operands.push_back(target.label);
    unused.pop_back();
    add_edge(target);
  };
  const uint32_t doubled = random_.below(2 * cases.size());
  for (uint32_t i = 0; i < cases.size(); ++i) {
    if (i != default_index) add_case(cases[i]);
    if (i == doubled) add_case(cases[i]);
  }
  if (random_.chance(15)) add_case(merge);
  selection_merge(merge);
  terminate(Op::Switch, operands);

  Nesting nesting = divergent_nesting();
  nesting.switch_merge = &merge;
  for (size_t i = 0; i < cases.size(); ++i) {
    enter(cases[i]);
    body(nesting);
    jump(i + 1 < cases.size() && random_.chance(35) ? cases[i + 1] : merge);
  }
  enter_merge(merge);
  return true;
}

/// A break, a continue or a return under a condition.
bool Context::conditional_exit() {
  const Nesting& nesting = function_->nesting;
  if (nesting.single_block) return false;
  const bool returns =
      nesting.may_return &&
      sometimes(Feature::Returns, function_->call_depth ? 30 + 25 * nesting.depth : 4);
  Target* exit = returns || !has(Feature::Jumps) ? nullptr : any_exit();
  if (!returns && !exit) return false;
  const Id test = condition();
  if (!exit) {
    return_if(test);
    return true;
  }
  Target next = new_target();
  if (exit == nesting.selection_merge || random_.chance(40)) {
    // A branch that leaves the construct needs no merge instruction.
    const bool if_true = random_.chance(50);
    branch(test, if_true ? *exit : next, if_true ? next : *exit);
  } else {
    Target leave = new_target();
    selection_merge(next);
    branch(test, leave, next);
    enter(leave);
    jump(*exit);
  }
  enter(next);
  // Then the conditional branch may be the only way to its target.
  if (Target* other = random_.chance(20) ? any_exit() : nullptr) jump(*other);
  return true;
}

void Context::return_if(Id test) {
  only_if(test, [&] { return_from_function(); });
}

void Context::only_if(Id test, const std::function<void()>& then) {
  Target taken = new_target();
  Target merge = new_target();
  selection_merge(merge);
  branch(test, taken, merge);
  enter(taken);
  const Nesting outer = std::exchange(function_->nesting, divergent_nesting());
  then();
  function_->nesting = outer;
  jump(merge);
  enter(merge);
}

/// An OpUnreachable that the control flow graph does reach.
bool Context::never_taken() {
  if (!may_nest() || function_->nesting.in_continue) return false;
  const Id test = emit(Op::UGreaterThan, bool_, {masked(uint_, 3, 0), module_.number(3)});
  only_if(test, [&] { terminate(Op::Unreachable, {}); });
  return true;
}

/// `condition ? then_value() : else_value()`, with a phi.
Id Context::choose(Id condition, const std::function<Id()>& then_value,
                   const std::function<Id()>& else_value) {
  Target if_true = new_target();
  Target if_false = new_target();
  Target merge = new_target();
  const Nesting outer = std::exchange(function_->nesting, divergent_nesting());
  selection_merge(merge);
  branch(condition, if_true, if_false);
  for (Target* side : {&if_true, &if_false}) {
    enter(*side);
    const Id value = side == &if_true ? then_value() : else_value();
    function_->state.registers.push_back(value);
    jump(merge);
  }
  function_->nesting = outer;
  enter(merge);
  const Id result = function_->state.registers.back();
  function_->state.registers.pop_back();
  return result;
}

Id Context::conditional(TypeRef type, int depth) {
  if (!may_nest()) return 0;
  const Id test = condition();
  const auto any_value = [&] { return expression(type, depth); };
  if (!sometimes(Feature::Undefs, 30)) return choose(test, any_value, any_value);
  const Id partial = choose(test, any_value, [&] { return module_.interned(Op::Undef, type); });
  return choose(
      test, [&] { return partial; }, any_value);
}

/// A division or a load whose behaviour would be undefined if it were speculated.
Id Context::guarded(TypeRef type, int depth) {
  if (type != uint_ || !may_nest()) return 0;
  const Id otherwise = leaf(type);
  const auto else_value = [&] { return otherwise; };
  if (random_.chance(50)) {
    const List operands = {expression(type, depth), masked(type, 3, 0)};
    const Op op = random_.pick({Op::UDiv, Op::UMod, Op::SDiv});
    const Id safe = emit(Op::INotEqual, bool_, {operands[1], module_.number(0)});
    return choose(
        safe, [&] { return emit_once(op, type, operands); }, else_value);
  }
  const Id index = expression(type, depth);
  const Id safe = emit(Op::ULessThan, bool_, {index, module_.number(input_.type->count)});
  const auto element = [&] {
    TypeRef pointer = module_.pointer(type_of(input_.base)->storage, uint_);
    const List chain = {input_.base, module_.number(0), function_->invocation, index};
    return emit_once(Op::Load, type, {emit(Op::AccessChain, pointer, chain)});
  };
  return choose(safe, element, else_value);
}

/// A shift that gives poison where its guard fails. A phi or a select stops that; an "and" does
/// not.
Id Context::guarded_shift(TypeRef type, int depth) {
  if ((type != uint_ && type != bool_) || !may_nest()) return 0;
  const List operands = {expression(uint_, depth), masked(uint_, 63, 0)};
  const Op op =
      random_.pick({Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic});
  const Id safe = emit(Op::ULessThan, bool_, {operands[1], module_.number(32)});
  const Id otherwise = random_.chance(60) ? module_.constant(type, random_.below(2)) : leaf(type);
  const auto shifted = [&] {
    const Id value = emit_once(op, uint_, operands);
    if (type == uint_) return value;
    const Id bit = emit_once(Op::BitwiseAnd, uint_, {value, module_.number(1)});
    return emit_once(Op::INotEqual, bool_, {bit, module_.number(0)});
  };
  if (random_.chance(30)) return emit(Op::Select, type, {safe, shifted(), otherwise});
  return choose(safe, shifted, [&] { return otherwise; });
}

}  // namespace spry::generator
