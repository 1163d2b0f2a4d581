#include "ir/block_former.hpp"

#include <utility>

#include "ir/debug.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

bool must_be_frozen(Insts body) {
  const auto is_unknown = [](const Inst* inst) { return inst->op == kUnknownOp; };
  return any_of(body, [&](const Inst* inst) {
    return inst->has(kPinned) || is_unknown(inst->type) || any_of(inst->each_arg(), is_unknown);
  });
}

void freeze(Function& function, Insts body) {
  function.blocks.clear();
  function.parameters = {};
  for (Inst* inst : body) {
    inst->block = function.inst->block;
    inst->location = 0;
    function.frozen_body.push_back(inst);
  }
}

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

}  // namespace

BlockFormer::BlockFormer(Module& module, Arena& scratch, size_t words)
    : module_(module),
      bodies_(scratch),
      valueless_(scratch),
      all_(scratch.uninitialized<Inst*>(words)),
      all_end_(all_),
      far_(scratch.uninitialized<Inst*>(words)),
      far_end_(far_) {}

void BlockFormer::begin(Function& function) {
  bodies_.push_back({&function, {all_end_, 0}});
  open_ = nullptr;
  is_ready_ = has_new_location_ = false;
  about_parameters_ = {};
  location_ = module_.locations[location_index_ = function.inst->location];
}

void BlockFormer::end() {
  Body& body = bodies_.back();
  body.insts = {body.insts.data(), all_end_};
  if (open_) fail(open_->label, "begins a block that has no terminator");
  if (body.fault || !about_parameters_.first || !body.function->has_body()) return;
  Block* entry = body.function->entry();
  Inst* position = skip_variables(entry->insts.first);
  for (Inst* inst : about_parameters_) *far_end_++ = entry->insert(position, inst);
}

void BlockFormer::fail(const Inst* inst, const char* reason) {
  Body& body = bodies_.back();
  if (!body.fault) body.faulty = inst, body.fault = reason;
}

void BlockFormer::add(Inst* inst) {
  *all_end_++ = inst;
  inst->block = bodies_.back().function->inst->block;
  inst->mark = kNotGlobal;
  if (inst->op == Op::Label) {
    if (open_) fail(inst, "begins a block, but the one before has no terminator");
    open_ = module_.add_block(*bodies_.back().function, inst);
    block_mark_ = module_.new_mark();
  } else if (follow_location(inst)) {
    has_new_location_ = true;
  } else if (inst->op != Op::Nop) {
    place(inst);
  }
  is_ready_ = open_ && !open_->merge && !has_new_location_;
}

/// Gives whether `inst` sets the current line or scope.
bool BlockFormer::follow_location(Inst* inst) {
  if (inst->op == Op::Line || inst->op == Op::NoLine) {
    location_.line = inst->op == Op::Line ? inst : nullptr;
  } else if (is_debug(inst, DebugOp::DebugLine) || is_debug(inst, DebugOp::DebugNoLine)) {
    location_.debug_line = is_debug(inst, DebugOp::DebugLine) ? inst : nullptr;
  } else if (is_debug(inst, DebugOp::DebugScope) || is_debug(inst, DebugOp::DebugNoScope)) {
    location_.scope = is_debug(inst, DebugOp::DebugScope) ? inst : nullptr;
  } else {
    return false;
  }
  return true;
}

void BlockFormer::place(Inst* inst) {
  if (std::exchange(has_new_location_, false)) {
    location_index_ = module_.locations.size();
    module_.locations.push_back(location_);
  }
  inst->location = location_index_;
  Function& function = *bodies_.back().function;
  if (inst->op == Op::FunctionParameter) {
    if (function.has_body()) fail(inst, "comes after the function's first block");
    function.parameters.push_back(inst);
  } else if (open_) {
    add_to_block(inst);
  } else if (!function.has_body() && inst->is(kDebug)) {
    about_parameters_.push_back(inst);
  } else if (is_non_semantic(inst)) {
    valueless_.push_back(inst);  // outside a block it never runs, but another may name it
  } else {
    fail(inst, "is not in a block");
  }
}

void BlockFormer::add_to_block(Inst* inst) {
  const Op op = inst->op;
  if (op == Op::Undef) return void(valueless_.push_back(inst));
  if (open_->merge && !inst->is(kTerminator)) fail(open_->merge, "is not followed by a branch");
  if (op == Op::SelectionMerge || op == Op::LoopMerge) {
    inst->block = open_;
    open_->merge = inst;
    return;
  }
  if (op == Op::Phi && open_->insts.last && open_->insts.last->op != Op::Phi)
    fail(inst, "is not at the start of its block");
  if (op == Op::Phi && open_->index == 0) fail(inst, "is in the function's first block");
  if (op == Op::Branch) {
    open_->insert(nullptr, inst);
  } else {
    append(inst, op != Op::Phi && op != Op::FunctionCall);
    if (inst->is(kDebug)) inst->mark = kNotGlobal;
  }
  if (!inst->is(kTerminator)) return;
  open_ = nullptr;
  location_ = {};
  location_index_ = 0;
}

Result<Insts> BlockFormer::finish() {
  for (const Body& body : bodies_) {
    if (module_.facts.has_unknown && must_be_frozen(body.insts)) {
      freeze(*body.function, body.insts);
    } else if (body.fault) {
      return error_at(body.faulty, body.fault);
    } else if (Result<void> checked = check_edges(*body.function); !checked) {
      return checked.error();
    }
  }
  for (Inst* inst : valueless_) {
    if (inst->block->function->frozen_body.first) continue;
    inst->replacement = module_.undef(inst->op == Op::Undef ? inst->type : module_.bool_type());
  }
  return Insts(far_, far_end_);
}

}  // namespace spry::ir
