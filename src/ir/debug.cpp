#include "ir/debug.hpp"

#include "ir/types.hpp"

namespace spry::ir {
namespace {

constexpr uint32_t kMaxInlinedDepth = 256;

bool lines_are_ids(const Inst* import) {
  return ext_set_of(import) == grammar::ExtSet::ShaderDebugInfo;
}

}  // namespace

Inst* make_debug(Module& module, DebugOp op, Span<Inst*> args) {
  Inst* inst = module.make(Op::ExtInst, module.intern(Op::TypeVoid, nullptr), args, {uint32_t(op)});
  inst->traits = kDebug;
  return inst;
}

Inst* debug_info_none(Module& module) {
  Inst* absent = module.intern(Op::ExtInst, module.intern(Op::TypeVoid, nullptr),
                               {module.debug_import}, {uint32_t(DebugOp::DebugInfoNone)});
  absent->traits = kDebug;
  return absent;
}

Inst* lost_operand(Module& module, const Inst* user, const Inst* operand) {
  if (user->is(kDebug) && !user->block) return debug_info_none(module);
  return module.undef(is_plain_data(operand->type) ? operand->type : module.bool_type());
}

void lose_value(Module& module, Inst* note) {
  Inst* type = note->arg(kDebugValue)->type;
  if (!is_debug(note, DebugOp::DebugValue) || !is_plain_data(type)) return erase(note);
  note->set_arg(kDebugValue, module.undef(type));  // the earlier value must not seem to last
}

void describe_as_local(Module& module, Inst* description, Inst* variable) {
  // The two have the same operands up to the parent. Then a global has its linkage name and its
  // variable, before the flags.
  Inst* import = description->arg(0);
  const bool all_ids = lines_are_ids(import);
  const size_t shared = all_ids ? 7 : 5;
  if (description->arg_count < shared + 2 + all_ids) return;
  if (all_ids) description->set_arg(shared, description->arg(shared + 2));
  description->arg_count = uint16_t(shared + all_ids);
  description->literals()[0] = uint32_t(DebugOp::DebugLocalVariable);

  Inst* expression = make_debug(module, DebugOp::DebugExpression, {import});
  module.globals.push_back(expression);
  Inst* position = skip_variables(variable);
  Inst* declare =
      make_debug(module, DebugOp::DebugDeclare, {import, description, variable, expression});
  declare->location = position->location;
  position->block->insert(position, declare);
}

void forget_in_debug_info(Module& module, Inst* removed) {
  if (module.debug_import) removed->replacement = debug_info_none(module);
}

/// A DebugInlinedAt for the call itself.
Inst* InlinedLocations::call_site(Inst* import) {
  if (call_site_) return call_site_;
  uint32_t line = call_.line ? call_.line->literal(0) : 0;
  if (call_.debug_line) line = uint32_t(scalar_bits(call_.debug_line->arg(2)).value_or(0));

  const Insts scope = call_.scope->args();  // the set, the scope, and perhaps its DebugInlinedAt
  call_site_ = make_debug(module_, DebugOp::DebugInlinedAt, {});
  if (lines_are_ids(import)) {
    Inst* args[] = {import, module_.uint_constant(line), call_.scope->arg(1), call_.scope->arg(2)};
    module_.set_args(call_site_, Insts(args, scope.size() > 2 ? 4 : 3));
  } else {
    module_.rewrite(call_site_, Op::ExtInst, scope, {uint32_t(DebugOp::DebugInlinedAt), line});
    call_site_->traits = kDebug;
  }
  module_.globals.push_back(call_site_);
  return call_site_;
}

/// The chain of calls `inner`, which may be none, continued by this call.
Inst* InlinedLocations::inlined_at(Inst* import, Inst* inner) {
  const size_t link = lines_are_ids(import) ? 3 : 2;
  Inst* chain[kMaxInlinedDepth];
  size_t depth = 0;
  for (;
       is_debug(inner, DebugOp::DebugInlinedAt) && !copies_.find(inner) && depth < kMaxInlinedDepth;
       inner = inner->arg(link)) {
    chain[depth++] = inner;
  }
  Inst* outer = copies_.find(inner) ? *copies_.find(inner) : call_site(import);
  while (depth > 0) {
    Inst* original = chain[--depth];
    Inst* args[] = {import, original->arg(1), original->arg(2), nullptr};
    args[link] = outer;
    outer = module_.clone(original);
    module_.set_args(outer, Insts(args, link + 1));
    module_.globals.push_back(outer);
    copies_.set(original, outer);
  }
  return outer;
}

uint32_t InlinedLocations::of(uint32_t callee_location) {
  Location location = module_.locations[callee_location];
  if (!location.scope) return callee_location;
  if (callee_location == last_location_) return last_copy_;

  if (location.scope != last_scope_) {
    last_scope_ = location.scope;
    Inst* import = last_scope_->arg(0);
    // A call with no scope cannot be named as the place of inlining.
    last_scope_copy_ =
        call_.scope
            ? make_debug(module_, DebugOp::DebugScope,
                         {import, last_scope_->arg(1), inlined_at(import, last_scope_->arg(2))})
            : nullptr;
  }
  location.scope = last_scope_copy_;
  module_.locations.push_back(location);
  last_location_ = callee_location;
  return last_copy_ = module_.locations.size() - 1;
}

}  // namespace spry::ir
