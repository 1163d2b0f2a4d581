// The debug information sets. The three of them number the instructions used here alike.
#pragma once

#include "grammar/grammar.hpp"
#include "ir/side_tables.hpp"

namespace spry::ir {

using DebugOp = grammar::ShaderDebugInfoOp;

inline bool is_debug(const Inst* inst, DebugOp op) {
  return inst->is(kDebug) && inst->literal(0) == uint32_t(op);
}

// The arguments of DebugDeclare and DebugValue; the set and the local variable come first. Indices
// follow.
inline constexpr size_t kDebugValue = 2, kDebugExpression = 3;

inline grammar::ExtSet ext_set_of(const Inst* import) {
  return grammar::ext_set(binary::read_string(import->literals()));
}

/// Whether it has no effect on what the module computes.
inline bool is_non_semantic(const Inst* inst) {
  return inst->is(kDebug) ||
         (grammar::is_ext_inst(inst->op) && grammar::is_non_semantic(ext_set_of(inst->arg(0))));
}

/// What a non-semantic `user` names in place of `operand`, which no pass could keep meaningful
/// there: a label, or a value out of its reach.
Inst* lost_operand(Module& module, const Inst* user, const Inst* operand);

/// For a note in a function, whose value is no longer computed there.
void lose_value(Module& module, Inst* note);

/// Rids such a note of each operand that `is_lost`. Without an index it says nothing, and goes.
void lose_operands(Module& module, Inst* note, auto is_lost) {
  for (size_t i = kDebugExpression + 1; i < note->arg_count; ++i) {
    if (is_lost(note->arg(i))) return erase(note);
  }
  if (is_lost(note->arg(kDebugValue))) lose_value(module, note);
}

/// Turns the DebugGlobalVariable of a variable that has become local into a DebugLocalVariable,
/// and declares the variable after the others of its function.
void describe_as_local(Module& module, Inst* description, Inst* variable);

/// A new debug instruction, in no list. `args` begin with the set.
Inst* make_debug(Module& module, DebugOp op, Span<Inst*> args);

/// The module must have a debug information set.
Inst* debug_info_none(Module& module);

/// Call when removing a global variable or a function: debug information then stops naming it.
void forget_in_debug_info(Module& module, Inst* removed);

/// Gives the instructions inlined at one call their callee's lines and scopes, marked as inlined.
class InlinedLocations {
 public:
  InlinedLocations(Module& module, Arena& scratch, const Inst* call)
      : module_(module), call_(module.locations[call->location]), copies_(module, scratch) {}

  uint32_t of(uint32_t callee_location);

 private:
  Inst* call_site(Inst* import);
  Inst* inlined_at(Inst* import, Inst* inner);

  Module& module_;
  Location call_;
  Inst* call_site_ = nullptr;
  InstMap<Inst*> copies_;  // of the callee's DebugInlinedAt
  Inst* last_scope_ = nullptr;
  Inst* last_scope_copy_ = nullptr;
  uint32_t last_location_ = 0;
  uint32_t last_copy_ = 0;
};

}  // namespace spry::ir
