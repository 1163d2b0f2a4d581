// Lowers the precision of 32-bit floats, in two steps that users ask for apart.
//
// The first decorates operations with RelaxedPrecision. The second computes the relaxed ones in 16
// bits. An instruction that only moves numbers joins them if all its operands are relaxed, or else
// if all its users are halved. Memory, calls and images keep their types, so a value is converted
// where the two widths meet: once, right after its definition.
#include <utility>

#include "ir/declare.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// A scalar, a vector or a matrix of them.
bool is_single(Inst* type) {
  if (type->op == Op::TypeMatrix) type = type->arg(0);
  return scalar_of(type)->op == Op::TypeFloat && width_of(type) == 32;
}

bool only_moves(Op op) {
  return (op >= Op::VectorExtractDynamic && op <= Op::Transpose) || op == Op::Phi;
}

/// Whether it works alike on floats of any width, given that its result is made of floats.
bool has_any_width(const Inst* inst) {
  const Op op = inst->op;
  if (is_glsl(op))
    return inst->is(kPure) &&
           (op < glsl(GlslOp::PackSnorm4x8) || op > glsl(GlslOp::UnpackDouble2x32));
  return only_moves(op) || (op >= Op::FNegate && op <= Op::Dot) || op == Op::Select ||
         op == Op::ConvertSToF || op == Op::ConvertUToF;
}

bool is_relaxable(const Inst* inst) {
  const Op op = inst->op;
  if (op >= Op::FOrdEqual && op <= Op::FUnordGreaterThanEqual) return is_single(inst->arg(0)->type);
  return is_single(inst->type) && (has_any_width(inst) || op == Op::Load || op == Op::FConvert ||
                                   (op >= Op::ImageSampleImplicitLod && op <= Op::ImageRead));
}

/// An operand that is a struct, an array or a long vector would keep its type.
bool can_halve(const Inst* inst) {
  const auto suits = [](const Inst* arg) {
    const Op scalar = scalar_of(arg->type)->op;
    return is_single(arg->type) || scalar == Op::TypeInt || scalar == Op::TypeBool ||
           arg->op == Op::Label;
  };
  return is_single(inst->type) && has_any_width(inst) && is_understood(inst) &&
         all_of(inst->args(), suits);
}

/// The first instruction that no variable follows. Debug information may stand among them.
Inst* start_of_code(const Function& function) {
  Inst* start = function.entry()->insts.first;
  for (const Inst* inst = start; is_variable(inst) || inst->is(kDebug); inst = inst->next) {
    if (is_variable(inst)) start = inst->next;
  }
  return start;
}

class Halver {
 public:
  explicit Halver(Context& context)
      : context_(context),
        module_(context.module),
        matrices_(context.scratch),
        converted_(context.module, context.scratch) {}

  bool run() {
    bool changed = false;
    for (Function* function : module_.functions) {
      if (!function->has_body() || !choose(*function)) continue;
      if (!std::exchange(changed, true)) declare_halves();
      convert_all(*function);
    }
    return changed;
  }

 private:
  bool is_halved(const Inst* inst) const { return inst->mark == halved_; }

  bool has_relaxed_operands(const Inst* inst) const {
    bool any = false;
    for (const Inst* arg : inst->each_arg()) {
      if (!is_single(arg->type)) continue;
      if (!arg->has(kRelaxedPrecision) && !is_halved(arg)) return false;
      any = true;
    }
    return any;
  }

  /// Marks what is to be halved, and tells whether there is any.
  bool choose(const Function& function) {
    bool any = false;
    for (Inst* inst : function.insts()) {
      if (!can_halve(inst)) continue;
      if (inst->has(kRelaxedPrecision) || (only_moves(inst->op) && has_relaxed_operands(inst))) {
        inst->mark = halved_;
        any = true;
      }
    }
    const auto note_uses = [&](const Inst* user) {
      for (Inst* arg : user->each_arg()) {
        if (is_halved(arg) || arg->mark == used_whole_) continue;
        arg->mark = is_halved(user) ? used_halved_ : used_whole_;
      }
    };
    // A phi may come before what it uses; any other user is seen first in the backward sweep.
    for (const Block* block : function.blocks) {
      for (const Inst* phi : block->phis()) note_uses(phi);
    }
    for (const Block* block : reversed(function.blocks)) {
      for (Inst* inst = block->terminator(); inst; inst = inst->prev) {
        if (inst->mark == used_halved_ && only_moves(inst->op) && can_halve(inst))
          inst->mark = halved_;
        if (!inst->is(kDebug)) note_uses(inst);
      }
    }
    return any;
  }

  /// The module may have had 16-bit floats that it could only load and store.
  void declare_halves() {
    declare_capability(module_, Capability::Float16);
    half_ = module_.intern(Op::TypeFloat, nullptr, {}, {16});
    half_->clear(kStorageOnly);
    const auto is_limited = [](const Inst* part) { return part->has(kStorageOnly); };
    for (Inst* global : module_.globals) {
      if (global->is(kType) && !is_scalar(global) && none_of(global->args(), is_limited))
        global->clear(kStorageOnly);
      if (global->op == Op::TypeMatrix) matrices_.push_back(global);
    }
  }

  Inst* half_of(Inst* type) {
    if (type->op != Op::TypeMatrix) return half_column_of(type);
    Inst* column = half_column_of(type->arg(0));
    for (Inst* matrix : matrices_) {
      if (matrix->arg(0) == column && matrix->literal(0) == type->literal(0)) return matrix;
    }
    return matrices_.push_back(
        module_.intern(Op::TypeMatrix, nullptr, {column}, {type->literal(0)}));
  }
  Inst* half_column_of(const Inst* type) {
    return is_vector(type) ? module_.vector_type(half_, lanes_of(type)) : half_;
  }

  void convert_all(Function& function) {
    Emitter emitter(module_, context_.scratch, {.fold = true}, context_.floats, context_.fuel, 0);
    Inst* start = start_of_code(function);
    Vec<Inst*> code(context_.scratch);
    for (Inst* inst : function.insts()) {
      if (!inst->is(kDebug)) code.push_back(inst);
      inst->clear(is_halved(inst) ? uint32_t{kRelaxedPrecision} : 0);
    }
    for (const Inst* user : code) {
      for (Inst*& arg : user->args()) {
        if (is_single(arg->type) && is_halved(arg) != is_halved(user))
          arg = in_other_width(emitter, start, arg);
      }
    }
    for (Inst* inst : code) {
      if (is_halved(inst)) inst->type = half_of(inst->type);
    }
  }

  /// `value` still has its 32-bit type. What the function does not compute is converted at `start`.
  Inst* in_other_width(Emitter& emitter, Inst* start, Inst* value) {
    if (Inst** known = converted_.find(value);
        known && (!(*known)->block || (*known)->block->function == start->block->function))
      return *known;
    Inst* half = half_of(value->type);
    if (value->op == Op::Undef)
      return value->has(kDontCare) ? module_.unread(half) : module_.undef(half);

    const bool is_computed =
        value->block && value->op != Op::FunctionParameter && value->op != Op::Function;
    Inst* position = !is_computed           ? start
                     : value->op == Op::Phi ? value->block->first_non_phi()
                                            : value->next;
    const auto emit = [&](Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals = {}) {
      return emitter.process(module_.insert(position, op, type, args, literals));
    };
    Inst* from = is_halved(value) ? half : value->type;
    Inst* to = is_halved(value) ? value->type : half;
    if (to->op != Op::TypeMatrix) return converted_.set(value, emit(Op::FConvert, to, {value}));
    // OpFConvert takes no matrix.
    Vec<Inst*> columns(context_.scratch);
    for (uint32_t i = 0; i < member_count(to); ++i) {
      Inst* column = emit(Op::CompositeExtract, from->arg(0), {value}, {i});
      columns.push_back(emit(Op::FConvert, to->arg(0), {column}));
    }
    return converted_.set(value, emit(Op::CompositeConstruct, to, Insts(columns)));
  }

  Context& context_;
  Module& module_;
  Inst* half_ = nullptr;
  Vec<Inst*> matrices_;  // a matrix type may be declared only once
  InstMap<Inst*> converted_;
  const uint32_t halved_ = module_.new_mark();
  const uint32_t used_halved_ = module_.new_mark();  // by all of its users so far
  const uint32_t used_whole_ = module_.new_mark();
};

}  // namespace

bool relax_floats(Context& context) {
  if (!context.module.facts.shader) return false;
  bool changed = false;
  for_each_in_blocks(context.module, [&](Inst* inst) {
    if (inst->has(kRelaxedPrecision) || !is_relaxable(inst)) return;
    inst->set(kRelaxedPrecision);
    changed = true;
  });
  return changed;
}

bool halve_relaxed_floats(Context& context) { return Halver(context).run(); }

}  // namespace spry::opt
