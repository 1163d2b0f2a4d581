#include "fold/emitter.hpp"

#include <utility>

#include "fold/rules.hpp"

namespace spry::ir {
namespace {

constexpr int kMaxRewrites = 8;  // of one instruction
constexpr int kMaxDepth = 6;     // of rules that emit instructions for rules to work on

/// A hint is a guess, which a very large function should not pay for in memory.
constexpr size_t kMaxSizeHint = 250'000;

/// Under DenormFlushToZero even -(-x) and max(x, x) have an effect, and directed rounding is not
/// symmetric. So the rules for numbers leave floats alone there.
bool has_odd_rounding(const Module& module, Inst* inst) {
  if (!module.facts.odd_rounding) return false;
  const Op op = inst->op;
  return scalar_of(inst->type)->op != Op::TypeInt &&
         (is_glsl(op) || op == Op::FConvert || (op >= Op::SNegate && op <= Op::Dot));
}

/// Which rules are tried on an opcode.
[[gnu::always_inline]] inline Inst* combine(Emitter& e, Inst* inst) {
  const Op op = inst->op;
  if (inst->is(kCommutative) && inst->arg(0)->is(kConstant) && !inst->arg(1)->is(kConstant) &&
      inst->arg_count >= 2) {
    std::swap(inst->args()[0], inst->args()[1]);
    return inst;
  }
  if (has_odd_rounding(e.module, inst)) return nullptr;
  if (is_glsl(op)) return combine_glsl(e, inst);
  if (op == Op::Bitcast || (op >= Op::ConvertFToU && op <= Op::FConvert) ||
      (op >= Op::ShiftRightLogical && op <= Op::Not)) {
    return combine_bits(e, inst);
  }
  if (op >= Op::SNegate && op <= Op::Dot) return combine_arithmetic(e, inst);
  if (op >= Op::Any && op <= Op::FUnordGreaterThanEqual) return combine_logic(e, inst);
  return combine_composite(e, inst);
}

/// op(bitcast(x)) = op(x), if the cast changes only a signedness that `op` ignores.
[[gnu::always_inline]] inline Inst* drop_sign_casts(Inst* inst) {
  Inst* result = nullptr;
  for (Inst*& arg : std::span(inst->operands, inst->arg_count)) {
    if ((arg = arg->resolved())->op != Op::Bitcast) [[likely]]
      continue;
    if (!ignores_signedness(inst->op) && !inst->is(kChain)) return nullptr;
    if (arg->has(kDecorationFlags) || !same_integer_shape(arg->type, arg->arg(0)->type)) continue;
    // Some drivers extend a narrow index by its type.
    if (inst->is(kChain) && width_of(arg->type) < 32) continue;
    arg = arg->arg(0);
    result = inst;
  }
  return result;
}

/// OpSampledImage must be in its users' block, and convergent results belong to their block.
bool is_available(const Inst* earlier, const Block* block) {
  if (earlier->is(kConvergent) || earlier->op == Op::SampledImage) return earlier->block == block;
  return earlier->block->dominates(block);
}

/// Whether anything between the two, in one block, may change which invocations are active.
bool is_interrupted(const Inst* earlier, const Inst* later) {
  constexpr int kMaxDistance = 256;
  int distance = 0;
  for (const Inst* inst = later->prev; inst != earlier; inst = inst->prev) {
    if (inst->is(kDebug)) continue;
    if (++distance > kMaxDistance || (!inst->is(kRemovable) && inst->op != Op::Store)) return true;
  }
  return false;
}

}  // namespace

bool is_understood(const Inst* inst) {
  if (!inst->has(kDecorated)) return true;
  for (const Inst* note = inst->annotations; note; note = note->next) {
    const auto kind = Decoration(note->literal(0));
    if (note->op != Op::Name && kind != Decoration::FPFastMathMode &&
        kind != Decoration::NoSignedWrap && kind != Decoration::NoUnsignedWrap) {
      return false;
    }
  }
  return true;
}

Inst* substitute(Module& module, Inst* inst, Inst* value) {
  if (inst->has(kNonUniform) && value->block && !value->has(kNonUniform) &&
      value->op != Op::Variable) {
    if (inst->op == Op::Phi) move_before(inst->block->first_non_phi(), inst);
    return module.rewrite(inst, Op::CopyObject, {value});
  }
  replace(inst, value);
  return value;
}

Emitter::Emitter(Module& owner, Arena& scratch, Switches switches, FloatPolicy floats, Fuel& fuel,
                 size_t size_hint)
    : module(owner),
      switches_(switches),
      floats_(floats),
      fuel_(fuel),
      values_(scratch, switches.number ? std::min(size_hint, kMaxSizeHint) : 0) {}

inline Inst* Emitter::apply_rules(Inst* inst) {
  if (switches_.uses_known) return combine_last_uses(*this, inst);
  if (const Inst* first = inst->arg(0);
      switches_.fold && (first->is(kConstant) || first->op == Op::Undef)) {
    if (Inst* folded = fold_composite(*this, inst)) return folded;
    if (Inst* folded =
            inst->literal_count ? nullptr : fold(inst->op, inst->type, Insts(inst->args())))
      return folded;
  }
  if (!switches_.combine) return nullptr;
  Inst* result = switches_.keeps_opcodes ? nullptr : drop_sign_casts(inst);
  return result ? result : combine(*this, inst);
}

bool Emitter::admits(Op op) {
  constexpr Op kPlain[] = {Op::CompositeExtract, Op::CompositeInsert, Op::CompositeConstruct,
                           Op::AccessChain,      Op::CopyObject,      Op::Bitcast};
  return is_admitted_ &= !current_ || op == current_->op || contains(kPlain, op);
}

Inst* Emitter::apply_plain_rules(Inst* inst) {
  const Inst* const before = inst->prev;
  const bool outer = std::exchange(is_admitted_, true);
  Inst* result = apply_rules(inst);
  if (std::exchange(is_admitted_, outer) || result == inst) return result;
  while (inst->prev != before) erase(inst->prev);
  return nullptr;
}

Inst* Emitter::process(Inst* inst) {
  if (depth_ < kMaxDepth && !inst->is(kConvergent) &&
      (!inst->has(kDecorated) || is_understood(inst))) {
    Inst* const outer = std::exchange(current_, inst);
    ++depth_;
    Inst* result = inst;
    for (int i = 0; result == inst && i < kMaxRewrites && fuel_.left > 0; ++i) {
      Inst* better = switches_.keeps_opcodes ? apply_plain_rules(inst) : apply_rules(inst);
      if (!better || !take(better, result)) break;
    }
    --depth_;
    current_ = outer;
    if (result != inst) return result;
  }
  return switches_.number ? number(inst) : inst;
}

bool Emitter::take(Inst* better, Inst*& result) {
  Inst* inst = current_;
  if (better->type != inst->type)
    better = same_integer_shape(better->type, inst->type) ? become(Op::Bitcast, {better}) : nullptr;
  if (!better) return false;
  if (better != inst && inst->has(kNonUniform) && inst->op == Op::CopyObject &&
      better == inst->arg(0) && better->block && !better->has(kNonUniform)) {
    return false;  // the copy is there to carry the decoration
  }
  fuel_.spend();
  changed_ = true;
  if (better != inst) result = substitute(module, inst, better);
  return true;
}

inline Inst* Emitter::number(Inst* inst) {
  if (inst->has(kDecorated | kInterleaved)) return inst;
  Inst*& earlier = values_.lookup(Key::of(inst), inst->flags & kDecorationFlags);
  if (!earlier) return earlier = inst;
  const auto is_hoisted = [&] { return hoist && fuel_.left > 0 && hoist(module, earlier, inst); };
  if (!(is_available(earlier, inst->block) || is_hoisted()) ||
      (inst->is(kConvergent) && is_interrupted(earlier, inst)) || !fuel_.spend()) {
    return earlier = inst;
  }
  changed_ = true;
  replace(inst, earlier);
  return earlier;
}

Inst* Emitter::find(const Key& key, const Block* block) {
  Inst* earlier = values_.lookup(key);
  return earlier && is_available(earlier, block) ? earlier : nullptr;
}

Inst* Emitter::emit(Inst* position, Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals) {
  if (switches_.keeps_opcodes) admits(op);
  Inst* inst = module.insert(position, op, type, args, literals);
  const bool is_number = scalar_of(type)->op == Op::TypeFloat || scalar_of(type)->op == Op::TypeInt;
  if (is_number) inst->set(position->flags & (kRelaxedPrecision | kNoContraction));
  return process(inst);
}

Inst* Emitter::become(Op op, Span<Inst*> args, Span<uint32_t> literals) {
  if (contains(args, nullptr) || (switches_.keeps_opcodes && !admits(op))) return nullptr;
  if (current_->has(kDecorated) && current_->op != op) return nullptr;
  if (Key{op, current_->type, args, literals}.matches(current_)) return nullptr;
  return module.rewrite(current_, op, args, literals);
}

Inst* Emitter::fold(Op op, Inst* type, Span<Inst*> args) {
  Constant operands[4];
  Constant result;
  if (args.size() > 4 || type->has(kStorageOnly)) return nullptr;
  if (!all_of(args, [](const Inst* arg) { return arg && arg->is(kConstant); })) return nullptr;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!read_constant(args[i], operands[i])) return nullptr;
  }
  if (!set_shape(result, type) ||
      !evaluate(op, {operands, args.size()}, floats_.folding(current_), result))
    return nullptr;
  return make_constant(module, type, result);
}

}  // namespace spry::ir
