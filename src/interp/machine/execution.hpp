// What a handler sees: one instruction, in one invocation.
#pragma once

#include <algorithm>

#include "interp/decode/program.hpp"

namespace spry::interp {

class Machine;
struct Invocation;

/// A cell after a phi, a select, a call or a composite: see MatrixLayout.
inline Cell passed_on(Format format, Cell cell) {
  if (format == Format::Address) cell.matrix_layout = 0;
  return cell;
}

/// A value's cells. Beyond its end they are poison.
struct View {
  const Cell* cells = nullptr;
  uint32_t size = 0;
  Format format = Format::None;
  const Type* type = nullptr;

  Cell operator[](uint64_t i) const { return i < size ? cells[i] : poison(); }
  /// A scalar stands for every component.
  Cell spread(uint64_t i) const { return (*this)[size == 1 ? 0 : i]; }
  int64_t as_signed(uint64_t i) const { return sign_extend((*this)[i].bits, info(format).bits); }
};

class Execution {
 public:
  /// Only the handlers of `bind_pure` can do without a machine.
  Execution(const Program& program, const Step& step, Cell* cells, Outcome& outcome,
            Machine* machine = nullptr, Invocation* invocation = nullptr)
      : program(program),
        step(step),
        cells_(cells),
        outcome_(outcome),
        machine_(machine),
        invocation_(invocation) {}

  const Program& program;
  const Step& step;

  bool has_machine() const { return machine_ != nullptr; }
  Machine& machine() const { return *machine_; }
  Invocation& invocation() const { return *invocation_; }

  /// The id operand at `index`; empty if there is none.
  Slot slot(size_t index) const {
    return index < step.arg_count ? program.args[step.first_arg + index] : Slot();
  }
  View view(const Slot& slot, const Cell* cells) const {
    return {cells + slot.at, slot.size, slot.format, &program.types[slot.type]};
  }
  View arg(size_t index) const { return view(slot(index), cells_); }
  /// A word of the operands, whether id or literal; zero if there is none.
  uint32_t word(size_t index) const {
    return index < step.operands.size() ? step.operands[index] : 0;
  }

  Real real(Format format, Cell cell) const {
    const uint8_t licence = step.decorated->has(Decoration::NoContraction) ? 0 : kRewritable;
    return {decode_float(format, cell.bits), format,
            static_cast<uint8_t>((cell.flags & kInherited) | licence), program.float_mode(format),
            cell.slack};
  }
  Real real(const View& value, uint64_t i) const { return real(value.format, value[i]); }

  // The result.
  const Type& type() const { return program.types[step.result.type]; }
  Format format() const { return step.result.format; }
  uint32_t size() const { return step.result.size; }
  void set(uint64_t i, Cell cell) const {
    if (i < size()) cells_[step.result.at + i] = cell;
  }
  void fill(Cell cell) const { std::fill_n(cells_ + step.result.at, size(), cell); }
  /// Gives `slot` the cells of `value` from `first` on.
  void assign(const Slot& slot, const View& value, uint64_t first = 0) const {
    for (uint32_t i = 0; i < slot.size; ++i) {
      cells_[slot.at + i] = passed_on(slot.format, value[first + i]);
    }
  }

  // Each of these ends the run after this instruction. The first one counts.
  void stop(Status status, std::string_view why) const;
  void undefined_behaviour(std::string_view why) const { stop(Status::UndefinedBehaviour, why); }
  /// The same, because of what `cause` is.
  void undefined_behaviour(std::string_view why, Cell cause) const {
    if (cause.flags & kUndefined) outcome_.ended_on_undefined = true;
    undefined_behaviour(why);
  }
  void unsupported(std::string_view what) const;
  bool stopped() const { return outcome_.status != Status::Finished; }
  /// Counts work that the step's cost does not cover.
  void charge(uint64_t steps) const { outcome_.steps += steps; }

  /// For a value that picks a branch or an address. Undefined behaviour if it is undefined.
  bool steers(Cell cell, std::string_view why_undefined) const {
    outcome_.steered_by |= cell.flags;
    if (!cell.defined()) undefined_behaviour(why_undefined, cell);
    return cell.defined();
  }

 private:
  Cell* cells_;
  Outcome& outcome_;
  Machine* machine_;
  Invocation* invocation_;
};

/// One component of each operand, for a Rule. What it makes inherits the operands' flags.
class Components {
 public:
  static constexpr size_t kMaxOperands = 4;

  Components(const Execution& execution, Format result) : execution(execution), result(result) {}

  const Execution& execution;
  const Format result;
  std::array<Scalar, kMaxOperands> operands;
  uint8_t flags = 0;

  uint64_t u(size_t i) const { return operands[i].cell.bits & mask_of(operands[i].format); }
  int64_t s(size_t i) const { return sign_extend(u(i), info(operands[i].format).bits); }
  double f(size_t i) const { return decode_float(operands[i].format, u(i)); }
  Real real(size_t i) const { return execution.real(operands[i].format, operands[i].cell); }
  /// Whether an operand is known to have these bits, whatever the others are.
  bool is(size_t i, uint64_t bits) const { return operands[i].cell.defined() && u(i) == bits; }
  /// Of the first operand.
  unsigned width() const { return info(operands[0].format).bits; }

  Cell integer(uint64_t bits, bool is_poison = false) const {
    return {bits & mask_of(result), static_cast<uint8_t>(flags | (is_poison ? kPoison : 0))};
  }
  Cell poison() const { return integer(0, true); }
  Cell signed_integer(int64_t value) const { return integer(static_cast<uint64_t>(value)); }
  /// Rounds to the result's format.
  Cell number(double value, bool is_poison = false) const {
    Real real = execution.real(result, integer(0, is_poison));
    for (const Scalar& operand : operands) real.slack = real.slack | operand.cell.slack;
    return real.with(value).cell();
  }
  /// The same, for a power of the first operand.
  Cell power(double value, bool is_poison) const {
    return real(0).raised(value, flags).poison_if(is_poison).cell();
  }
};

/// The handler of every step that has a rule.
void componentwise(Execution& e);
/// The rule of a core opcode, or of a GLSL.std.450 instruction; null if it has none.
Rule rule_of(Op op);
Rule rule_of(GlslOp op);
/// Applies a rule of two operands, for atomics and reductions.
Cell combine(const Execution& e, Rule rule, Format format, Cell a, Cell b);
/// The sum of the products of `count` pairs, taken from the given cells on at the given strides.
Real dot(const Execution& e, const View& a, const View& b, uint32_t count, uint64_t first_a = 0,
         uint64_t stride_a = 1, uint64_t first_b = 0);

// Each gives a step of its family a handler, and says whether it did.
bool bind_composite(Step& step);
bool bind_control(Step& step);
bool bind_memory(Step& step);
bool bind_glsl(Step& step);
bool bind_image(Step& step);
bool bind_group(Step& step, const Program& program);
bool bind_stage(Step& step);
bool bind_cooperative_matrix(Step& step);

/// Whether it is a stage operation that a run records.
bool is_event(Op op);
inline bool is_atomic(Op op) { return grammar::find(op)->op_class == grammar::OpClass::Atomic; }

inline bool bind(Step& step, Handler handler, Waits waits = Waits::Never) {
  step.handler = handler;
  step.waits = waits;
  return true;
}
inline bool bind(Step& step, Rule rule, Handler handler = componentwise,
                 Waits waits = Waits::Never) {
  step.rule = rule;
  return rule && bind(step, handler, waits);
}
inline bool bind_pure(Step& step) { return bind(step, rule_of(step.op)) || bind_composite(step); }

}  // namespace spry::interp
