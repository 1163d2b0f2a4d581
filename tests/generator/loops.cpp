// Loops, in the shapes that front ends emit and in some that they do not.
#include <algorithm>
#include <utility>

#include "generator/context.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kMaxTrips = 6;
constexpr uint32_t kMaxNestedTrips = 40;

/// Where a loop tests its counter.
enum class Shape : uint8_t { Header, OwnBlock, Selection, BackEdge, SingleBlock };

bool compares_true(Op op, TypeRef type, uint64_t left, uint64_t right) {
  if (op == Op::IEqual || op == Op::INotEqual) return (left == right) == (op == Op::IEqual);
  // From OpUGreaterThan on, the opcodes count up in these three bits.
  const uint32_t form = word(op) - word(Op::UGreaterThan);
  const bool is_signed = form & 1, or_equal = form & 2, less = form & 4;
  if (left == right) return or_equal;
  const uint64_t bias = is_signed ? type->sign_bit() : 0;
  return ((left ^ bias) < (right ^ bias)) == less;
}

uint64_t advanced(Op op, TypeRef type, uint64_t value, uint64_t step) {
  switch (op) {
    case Op::IAdd: return (value + step) & type->mask();
    case Op::ISub: return (value - step) & type->mask();
    case Op::IMul: return value * step & type->mask();
    default: return value >> step;
  }
}

}  // namespace

/// Draws a counter with no regard for sense, and runs it to see whether it stops soon.
std::optional<Counter> Context::constant_counter(bool tests_last) {
  Counter counter = {any_scalar(Type::Int), 0, 0, 0};
  TypeRef type = counter.type;
  counter.advance = random_.pick({Op::IAdd, Op::IAdd, Op::IAdd, Op::IAdd, Op::ISub, Op::ISub,
                                  Op::IMul, Op::ShiftRightLogical});
  counter.compare = Op{random_.between(word(Op::IEqual), word(Op::SLessThanEqual))};
  counter.bound_first = random_.chance(20);
  counter.exits_if_true = random_.chance(25);
  counter.tests_next = tests_last && random_.chance(70);
  const uint64_t first = random_.chance(50) ? 0 : any_bits(type);
  uint64_t step = random_.pick({1u, 1u, 2u, 3u});
  if (counter.advance != Op::ShiftRightLogical && random_.chance(15)) step = -step & type->mask();
  uint64_t bound = first;
  for (uint32_t left = random_.below(kMaxTrips); left; --left)
    bound = advanced(counter.advance, type, bound, step);
  if (random_.chance(20)) bound = (bound + 1) & type->mask();

  for (uint64_t value = first;; ++counter.trips) {
    const uint64_t next = advanced(counter.advance, type, value, step);
    // lavapipe miscounts the trips of some loops whose counter wraps around.
    if (options_.portable && ((value ^ next) & type->sign_bit())) return std::nullopt;
    const uint64_t tested = counter.tests_next ? next : value;
    const bool result = counter.bound_first ? compares_true(counter.compare, type, bound, tested)
                                            : compares_true(counter.compare, type, tested, bound);
    if (result == counter.exits_if_true) break;
    if (counter.trips == kMaxTrips) return std::nullopt;
    value = next;
  }
  if (counter.trips == 0 && random_.chance(92)) return std::nullopt;
  ++counter.trips;
  const auto constant = [&](uint64_t bits) {
    return bits == 0 && random_.chance(15) ? module_.interned(Op::ConstantNull, type)
                                           : module_.constant(type, bits);
  };
  counter.first = constant(first);
  counter.step = constant(step);
  counter.bound = constant(bound);
  return counter;
}

Counter Context::any_counter(bool tests_last) {
  if (random_.chance(65)) {
    for (;;) {
      if (const std::optional<Counter> counter = constant_counter(tests_last)) return *counter;
    }
  }
  const bool specialized = sometimes(Feature::SpecConstants, 40);
  const Id bound = specialized ? spec_scalar(uint_, 0, 3) : masked(uint_, 3, 0);
  return {.type = uint_,
          .first = module_.number(0),
          .step = module_.number(1),
          .bound = bound,
          .uniform = specialized,
          .trips = 4};
}

Id Context::test_counter(const Counter& counter, Id value) {
  return emit(counter.compare, bool_,
              counter.bound_first ? List{counter.bound, value} : List{value, counter.bound});
}

List Context::loop_control() {
  if (random_.chance(35)) return {word(LoopControl::Unroll)};
  if (sometimes(Feature::Hints, 30)) return {word(LoopControl::DontUnroll)};
  if (module_.minor_version() >= 4 && sometimes(Feature::Hints, 20)) {
    return {word(LoopControl::PartialCount), random_.between(1, 30)};
  }
  return {word(LoopControl::None)};
}

bool Context::loop() {
  Function& function = *function_;
  if (!may_nest() || function.nesting.trips * function.outer_trips > kMaxNestedTrips) return false;
  const Shape shape =
      random_.pick({Shape::Header, Shape::Header, Shape::OwnBlock, Shape::OwnBlock,
                    Shape::Selection, Shape::BackEdge, Shape::BackEdge, Shape::SingleBlock});
  const Counter counter = any_counter(shape >= Shape::BackEdge);
  Id variable = 0;
  if (!sometimes(Feature::Registers, 75)) {
    variable = declare_variable(StorageClass::Function, counter.type);
    store(variable, counter.first);
    function.state.places.push_back({variable, counter.type, false});
  }

  // The header's phis, whose last two operands are filled in at the back edge.
  const Id entry = function.block;
  Target header = new_target();
  jump(header);
  start_block(header.label);
  std::vector<size_t> phi_ends;
  const auto open_phi = [&](Id first) {
    const Id phi = emit_once(Op::Phi, type_of(first), {first, entry, 0, 0});
    phi_ends.push_back(function.code.size());
    return phi;
  };
  for (Id& value : function.state.registers) value = open_phi(value);
  const Id phi = variable ? 0 : open_phi(counter.first);
  if (phi) function.state.values.push_back(phi);
  const auto current = [&] { return phi ? phi : load(variable); };

  Target merge = new_target();
  Target latch = new_target();
  const auto loop_merge = [&] {
    List operands = loop_control();
    operands.insert(operands.begin(),
                    {merge.label, shape == Shape::SingleBlock ? header.label : latch.label});
    emit_void(Op::LoopMerge, operands);
  };
  const auto stay_or_leave = [&](Id test, Target& stay, Target& leave) {
    branch(test, counter.exits_if_true ? leave : stay, counter.exits_if_true ? stay : leave);
  };

  Nesting inside = divergent_nesting();
  inside.trips *= counter.trips + 1;
  inside.switch_merge = inside.loop_merge = inside.continue_target = nullptr;
  inside.single_block = shape == Shape::SingleBlock;
  inside.converged = converged() && counter.uniform &&
                     (has(Feature::Workgroup) || has(Feature::Derivatives)) && random_.chance(40);
  inside.may_return &= !inside.converged;
  inside.may_discard &= !inside.converged;
  Nesting continuing = inside;
  continuing.may_return = false;
  continuing.in_continue = true;
  if (!inside.converged) {
    inside.loop_merge = &merge;
    inside.continue_target = &latch;
  }

  Place column;
  if (shape != Shape::SingleBlock) {
    Target start = new_target();
    Id test = shape == Shape::Header ? test_counter(counter, current()) : 0;
    loop_merge();
    if (shape == Shape::OwnBlock || shape == Shape::Selection) {
      Target check = new_target();
      jump(check);
      enter(check);
      test = test_counter(counter, current());
    }
    if (shape == Shape::Selection) {
      Target leave = new_target();
      selection_merge(start);
      stay_or_leave(test, start, leave);
      enter(leave);
      jump(merge);
    } else if (test) {
      stay_or_leave(test, start, merge);
    } else {
      jump(start);
    }
    enter(start);
    if (shape == Shape::BackEdge && sometimes(Feature::PhysicalPointers, 80)) {
      // A pointer that outlives the loop, though not every way out of the loop passes it.
      const Nesting outer = std::exchange(function.nesting, inside);
      if (inside.may_return && random_.chance(70)) return_if(from_input(bool_));
      column = matrix_column();
      function.nesting = outer;
    }
    body(inside);
    jump(latch);
    enter(latch);
  }
  if (shape == Shape::SingleBlock || random_.chance(25)) body(continuing);

  const Id last = current();
  const Id next = emit(counter.advance, counter.type, {last, counter.step});
  if (variable) store(variable, next);
  function.state.values.push_back(next);
  for (size_t i = 0; i < phi_ends.size(); ++i) {
    function.code[phi_ends[i] - 2] =
        i < function.state.registers.size() ? function.state.registers[i] : next;
    function.code[phi_ends[i] - 1] = function.block;
  }
  if (shape >= Shape::BackEdge) {
    const bool once = random_.chance(20);  // do { } while (false)
    const Id test = once ? module_.constant(bool_, counter.exits_if_true)
                         : test_counter(counter, counter.tests_next ? next : last);
    if (shape == Shape::SingleBlock) loop_merge();
    stay_or_leave(test, header, merge);
  } else {
    jump(header);
  }
  enter_merge(merge);
  if (function.block && std::ranges::count(function.state.places, column)) {
    observe(load(column.base));
    store(column.base, leaf(column.type));
  }
  return true;
}

}  // namespace spry::generator
