// The reader's second step, from a function's flat list to blocks.
#include <utility>

#include "ir/debug.hpp"
#include "ir/io.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

bool must_stay_frozen(const Function& function) {
  const auto is_unknown = [](const Inst* inst) { return inst->op == kUnknownOp; };
  return any_of(function.frozen_body, [&](const Inst* inst) {
    return inst->has(kPinned) || is_unknown(inst->type) || any_of(inst->each_arg(), is_unknown);
  });
}

/// Follows the instructions that set the current line and scope.
class LocationTracker {
 public:
  LocationTracker(Module& module, uint32_t first)
      : module_(module), current_(module.locations[first]), index_(first) {}

  /// Whether `inst` is one of them.
  bool take(Inst* inst) {
    if (inst->op == Op::Line || inst->op == Op::NoLine) {
      current_.line = inst->op == Op::Line ? inst : nullptr;
    } else if (is_debug(inst, DebugOp::DebugLine) || is_debug(inst, DebugOp::DebugNoLine)) {
      current_.debug_line = is_debug(inst, DebugOp::DebugLine) ? inst : nullptr;
    } else if (is_debug(inst, DebugOp::DebugScope) || is_debug(inst, DebugOp::DebugNoScope)) {
      current_.scope = is_debug(inst, DebugOp::DebugScope) ? inst : nullptr;
    } else {
      return false;
    }
    changed_ = true;
    return true;
  }

  uint32_t index() {
    if (changed_) {
      changed_ = false;
      index_ = module_.locations.size();
      module_.locations.push_back(current_);
    }
    return index_;
  }

  void end_block() {
    current_ = {};
    index_ = 0;
  }

 private:
  Module& module_;
  Location current_;
  uint32_t index_;
  bool changed_ = false;
};

Result<void> check_labels(const Function& function, const Inst* user, Insts labels) {
  for (const Inst* label : labels) {
    if (label->op != Op::Label || label->block->function != &function) {
      return error_at(user, concat("names %", label->id, ", which is not a block of its function"));
    }
    if (label->block == function.entry()) return error_at(user, "names the function's first block");
  }
  return {};
}

Result<void> check_edges(const Function& function) {
  for (Block* block : function.blocks) {
    // Only an unreachable header may name the first block, and it will go.
    if (block->merge && contains(block->merge->args(), function.entry()->label))
      block->merge = nullptr;
    Result<void> checked = check_labels(function, block->terminator(), block->targets());
    if (checked && block->merge) {
      checked = block->targets().empty()
                    ? error_at(block->merge, "is not followed by a branch")
                    : check_labels(function, block->merge, block->merge->args());
    }
    if (!checked) return checked;
  }
  return {};
}

Result<void> add_to_block(Block* block, Inst* inst) {
  if (block->merge && !inst->is(kTerminator))
    return error_at(block->merge, "is not followed by a branch");
  if (inst->op == Op::SelectionMerge || inst->op == Op::LoopMerge) {
    inst->block = block;
    block->merge = inst;
    return {};
  }
  if (inst->op == Op::Phi) {
    if (block->insts.last && block->insts.last->op != Op::Phi)
      return error_at(inst, "is not at the start of its block");
    if (block->index == 0) return error_at(inst, "is in the function's first block");
  }
  block->insert(nullptr, inst);
  return {};
}

}  // namespace

Result<void> form_blocks(Module& module, Function& function) {
  if (module.facts.has_unknown && must_stay_frozen(function)) return {};

  LocationTracker locations(module, function.inst->location);
  Block* open = nullptr;
  InstList about_parameters;
  for (Inst* inst : std::exchange(function.frozen_body, {})) {
    const bool is_common = inst->is(kRepeatable) || inst->op == Op::Load || inst->op == Op::Store;
    if (is_common && open && !open->merge) {
      open->insert(nullptr, inst)->location = locations.index();
      continue;
    }
    if (locations.take(inst) || inst->op == Op::Nop) continue;
    if (inst->op == Op::Label) {
      if (open) return error_at(inst, "begins a block, but the one before has no terminator");
      open = module.add_block(function, inst);
      continue;
    }
    inst->location = locations.index();
    if (inst->op == Op::FunctionParameter) {
      if (function.has_body()) return error_at(inst, "comes after the function's first block");
      function.parameters.push_back(inst);
    } else if (!function.has_body() && inst->is(kDebug)) {
      about_parameters.push_back(inst);
    } else if (!open && is_non_semantic(inst)) {
      // Outside a block it never runs, but another may name it.
      inst->block = nullptr;
      inst->replacement = module.undef(module.bool_type());
    } else if (!open) {
      return error_at(inst, "is not in a block");
    } else if (inst->op == Op::Undef) {
      inst->replacement = module.undef(inst->type);
    } else if (Result<void> added = add_to_block(open, inst); !added) {
      return added;
    } else if (inst->is(kTerminator)) {
      open = nullptr;
      locations.end_block();
    }
  }
  if (open) return error_at(open->label, "begins a block that has no terminator");
  if (function.has_body() && about_parameters.first) {
    Inst* position = skip_variables(function.entry()->insts.first);
    for (Inst* inst : about_parameters) function.entry()->insert(position, inst);
  }
  return check_edges(function);
}

}  // namespace spry::ir
