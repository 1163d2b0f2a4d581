#include "analysis/load.hpp"

#include "analysis/cfg.hpp"
#include "ir/debug.hpp"
#include "support/strings.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

/// Leaves room for those who raise the validator's limit.
constexpr uint32_t kMaxReadNesting = 2 * kMaxNesting + 2;

/// The usual cases. It has no branches, since globals and locals come in no pattern.
bool is_plainly_available(const Inst* used, const Inst* user) {
  const Block* where = user->block;
  const Block* homes[] = {where, used->block};
  const Block* home = homes[used->block != nullptr];
  const bool is_value = used->op != Op::Label && !used->is(kDebug);
  return is_value & (word_offset(used) < word_offset(user)) & (home->function == where->function) &
         (home->dom_begin <= where->dom_begin) & (where->dom_begin < home->dom_end);
}

/// Why `used` cannot be an operand at `user`, which runs in `where`; null if it can.
const char* fault_in_use(const Inst* used, const Inst* user, const Block* where) {
  const Block* home = used->block;
  if (!home || used->op == Op::Function || used->replacement) return nullptr;
  if (used->op == Op::Label) return "which is a label, as a value";
  if (is_debug(used, DebugOp::DebugDeclare) || is_debug(used, DebugOp::DebugValue) ||
      is_debug(used, DebugOp::DebugFunctionDefinition))
    return "which is a debug instruction with no value";
  if (home->function != where->function) return "which belongs to another function";
  if (used->op == Op::FunctionParameter) return nullptr;
  const bool before = home == where ? word_offset(used) < word_offset(user) || user->op == Op::Phi
                                    : home->reachable && home->dominates(where);
  return before ? nullptr : "whose definition does not dominate it";
}

/// A call of a value could turn into a call that the call graph has not counted.
bool may_be_function(const Inst* callee) {
  return callee->op == Op::Function || callee->op == kUnknownOp;
}

Error bad_use(const Inst* user, const Inst* used, const char* fault) {
  return error_at(user, concat("uses %", used->id, ", ", fault));
}

/// A phi's entries must be checked before normalize_cfg makes them fit.
Result<void> check_phi_labels(const Function& function) {
  for (const Block* block : function.blocks) {
    for (const Inst* phi : block->phis()) {
      for (size_t i = 1; i < phi->arg_count; i += 2) {
        const Inst* label = phi->arg(i);
        if (label->op != Op::Label || label->block->function != &function) {
          return bad_use(phi, label, "which is not a block of its function");
        }
      }
    }
  }
  return {};
}

Result<void> check_cfg(Module& module, Function& function, Arena& scratch) {
  if (Result<void> checked = check_phi_labels(function); !checked) return checked;
  normalize_cfg(module, function, scratch);
  if (function.depth <= kMaxReadNesting) return {};
  const Block* deep = *std::find_if(function.blocks.begin(), function.blocks.end(),
                                    [](Block* block) { return block->depth > kMaxReadNesting; });
  return error_at(deep->label, concat("is nested in more than ", kMaxReadNesting, " constructs"));
}

Result<void> check_dominance(Module& module, Insts users) {
  for (const Inst* inst : users) {
    const Block* block = inst->block;
    if (!block->reachable) continue;  // it is gone, or its function is frozen
    if (inst->op == Op::FunctionCall && !may_be_function(inst->arg(0)))
      return bad_use(inst, inst->arg(0), "which is not a function");
    const Insts args(inst->operands, inst->arg_count);
    const bool is_phi = inst->op == Op::Phi;
    const size_t values = inst->next ? args.size() : args.size() - block->targets().size();
    for (size_t i = 0; i < values; i += 1 + is_phi) {
      if (is_plainly_available(args[i], inst) && !is_phi) continue;
      const char* fault = fault_in_use(args[i], inst, is_phi ? args[i + 1]->block : block);
      if (!fault) continue;
      if (!is_non_semantic(inst)) return bad_use(inst, args[i], fault);
      inst->set_arg(i, lost_operand(module, inst, args[i]));
    }
  }
  return {};
}

}  // namespace

Result<void> load_module(Module& module, binary::Words words, Arena& scratch,
                         uint32_t max_id_bound) {
  const Arena::Scope scope(scratch);
  const Result<Insts> unchecked = read_module(module, words, scratch, max_id_bound);
  if (!unchecked) return unchecked.error();
  const Slots offsets(module);
  for (Function* function : module.functions) {
    if (Result<void> checked = check_cfg(module, *function, scratch); !checked) return checked;
  }
  return check_dominance(module, *unchecked);
}

}  // namespace spry::analysis
