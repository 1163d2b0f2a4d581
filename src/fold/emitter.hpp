// Constant folding, peephole rewrites and value numbering, applied to each instruction as it is
// emitted.
#pragma once

#include "fold/constants.hpp"
#include "fold/float_policy.hpp"

namespace spry::ir {

/// Counts rewrites, so that a fault can be bisected to one.
struct Fuel {
  uint64_t left = UINT64_MAX;

  /// Whether one more rewrite may be made.
  bool spend() { return left > 0 && (--left, true); }
};

/// Whether the instruction has no decoration that changes its meaning in a way that rules ignore.
bool is_understood(const Inst* inst);

/// Makes every use of `inst` a use of `value`, and erases `inst`. If that would lose a NonUniform
/// decoration, `inst` becomes a copy instead. Gives what stands for it.
Inst* substitute(Module& module, Inst* inst, Inst* value);

class Emitter {
 public:
  struct Switches {
    bool fold = false;
    bool combine = false;
    bool number = false;
    /// Inst::uses is up to date, so rules that pay only when they free an operand may run.
    bool uses_known = false;
    /// A rule may not bring in an opcode, except to move members about, nor mix signedness.
    bool keeps_opcodes = false;
  };

  /// Give it the instructions of one function, with a valid CFG, in the function's order.
  Emitter(Module& module, Arena& scratch, Switches switches, FloatPolicy floats, Fuel& fuel,
          size_t size_hint);

  /// Improves a repeatable instruction. Gives what stands for it; if that is another, it is erased.
  Inst* process(Inst* inst);
  /// An earlier instruction of this form that is available in `block`, or null.
  Inst* find(const Key& key, const Block* block);
  /// Makes and processes an instruction before `position`, with that one's precision.
  Inst* emit(Inst* position, Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals = {});
  bool changed() const { return changed_; }

  /// If set, may move an equal instruction to where it is available. Gives whether it did.
  bool (*hoist)(const Module& module, Inst* earlier, const Inst* later) = nullptr;

  // For rules, about the instruction that is being processed.

  Module& module;

  Inst* emit(Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals = {}) {
    return emit(current_, op, type, args, literals);
  }
  /// Rewrites it in place and gives it. Gives null if it has that form already or cannot take it.
  Inst* become(Op op, Span<Inst*> args, Span<uint32_t> literals = {});
  /// A constant of its type with `bits` in each lane, or null.
  Inst* splat(uint64_t bits) { return make_splat(module, current_->type, bits); }
  /// The constant that an operation on constants gives, or null.
  Inst* fold(Op op, Inst* type, Span<Inst*> args);
  bool may(unsigned licences) const {
    return (floats_.licences(current_) & licences) == licences &&
           !((licences & kFinite) && involves_non_finite(current_));
  }
  /// Whether `inner` is an `op` that a rule may merge into it: precision and decorations agree.
  bool is(const Inst* inner, Op op) const {
    return inner->op == op && !inner->has(kDecorated) &&
           !((inner->flags ^ current_->flags) & (kRelaxedPrecision | kNoContraction | kDecorated));
  }
  /// Whether nothing else uses `inner`.
  bool is_last_use(const Inst* inner) const {
    return switches_.uses_known && inner->block && inner->uses == 1;
  }

 private:
  [[gnu::always_inline]] inline Inst* apply_rules(Inst* inst);
  /// Under `keeps_opcodes`: applies the rules, and undoes one that brings in an opcode.
  Inst* apply_plain_rules(Inst* inst);
  /// Notes that a rule wants `op`, and gives whether the rule is still one that may apply.
  bool admits(Op op);
  /// Makes what a rule gave the `result`, unless that would change a type or lose a decoration.
  bool take(Inst* better, Inst*& result);
  [[gnu::always_inline]] inline Inst* number(Inst* inst);

  Switches switches_;
  FloatPolicy floats_;
  Fuel& fuel_;
  InstSet values_;
  Inst* current_ = nullptr;
  int depth_ = 0;
  bool is_admitted_ = true;
  bool changed_ = false;
};

}  // namespace spry::ir
