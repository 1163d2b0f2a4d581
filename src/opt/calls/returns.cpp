// Turns early returns into breaks. The body is wrapped in a construct that runs once. A return
// stores its value and breaks from the innermost loop or switch; if that is not the wrapper, it
// sets a flag first, and that construct's merge block tests the flag and breaks in its turn.
#include "opt/calls/returns.hpp"

#include <utility>

#include "ir/debug.hpp"
#include "opt/control/branches.hpp"
#include "opt/memory/demote.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// A merge block that gains more edges keeps its values in variables: each edge would lengthen each
/// of its phis. Promotion then decides.
constexpr uint32_t kMaxNewEdges = 16;

bool returns(const Block* block) {
  return block->terminator()->op == Op::Return || block->terminator()->op == Op::ReturnValue;
}

/// The construct that a break from `block` can leave in one step, or null. A break from a loop may
/// pass through switches.
Block* breakable_around(const Block* block) {
  if (block->loop) return block->loop;
  Block* construct = block->construct;
  while (construct && construct->terminator()->op != Op::Switch) construct = construct->construct;
  return construct;
}

class ReturnUnifier {
 public:
  ReturnUnifier(Context& context, Function& function)
      : context_(context), module_(context.module), function_(function), left_(context.scratch) {}

  void run() {
    separate_merges_from_loops();
    const std::span<Block*> blocks = context_.scratch.array<Block*>(function_.blocks.size());
    std::copy(function_.blocks.begin(), function_.blocks.end(), blocks.begin());
    new_edges_ = context_.scratch.array<uint32_t>(blocks.size());

    make_exit();
    for (Block* block : blocks) {
      if (!returns(block)) continue;
      Inst* terminator = block->terminator();
      if (result_) module_.insert(terminator, Op::Store, nullptr, {result_, terminator->arg(0)});
      Block* target = break_target(block);
      if (target != exit_)
        module_.insert(terminator, Op::Store, nullptr, {flag(), module_.boolean(true)});
      branch_to(module_, block, target);
    }
    // Splitting a header would hide its construct from `break_target`, so find all targets first.
    Vec<std::pair<Block*, Block*>> tests(context_.scratch);
    for (size_t i = 0; i < left_.size(); ++i) {
      Block* merge = left_[i]->merge_block();
      tests.push_back({merge, break_target(merge)});
    }
    for (const Block* header : left_) {
      if (new_edges_[header->index] > kMaxNewEdges) demote_phis(header->merge_block());
    }
    for (const auto& [merge, target] : tests) break_again(merge, target);
    if (function_.structured) wrap_body();

    context_.normalize_cfg(function_);
    repair_dominance(context_, function_);
  }

 private:
  /// The flag's test needs a place between a merge block's phis and a loop that begins there.
  void separate_merges_from_loops() {
    for (size_t i = 0, count = function_.blocks.size(); i < count; ++i) {
      Block* header = function_.blocks[i];
      if (!header->merge_of || !header->is_loop_header() || !function_.structured) continue;
      Block* before = module_.add_block(function_);
      Vec<Inst*> entries(context_.scratch);
      for (Inst* phi : header->phis()) {
        Inst* outer = before->insert(nullptr, module_.clone(phi));
        entries.clear();
        entries.append(Insts(phi->args()));
        entries.push_back(outer);
        entries.push_back(before->label);
        module_.set_args(phi, Insts(entries).first(std::min<size_t>(entries.size(), kMaxArgs)));
      }
      end_with(module_, before, Op::Branch, {header->label});
      header->merge_of->merge->set_arg(0, before->label);
      for (const Block* pred : header->preds) {
        if (analysis::is_back_edge(pred, header)) continue;
        std::replace(pred->targets().begin(), pred->targets().end(), header->label, before->label);
      }
    }
    context_.normalize_cfg(function_);
  }

  /// --merge-return leaves the result and the flag in variables, if a variable may hold them.
  unsigned temporary(const Inst* type) const {
    const bool stays = context_.on(Pass::MergeReturns) && (is_plain_data(type) || is_opaque(type));
    return stays ? 0 : unsigned{kTemporary};
  }

  void make_exit() {
    exit_ = module_.add_block(function_);
    Inst* type = function_.inst->type;
    if (type->op == Op::TypeVoid) {
      end_with(module_, exit_, Op::Return, {});
      return;
    }
    result_ = module_.add_variable(function_, type,
                                   temporary(type) | (function_.inst->flags & kRelaxedPrecision));
    end_with(module_, exit_, Op::ReturnValue,
             {exit_->insert(nullptr, module_.make(Op::Load, type, {result_}))});
  }

  Inst* flag() {
    if (!flag_) {
      flag_ = module_.add_variable(function_, module_.bool_type(), temporary(module_.bool_type()));
      module_.set_args(flag_, {module_.boolean(false)});
    }
    return flag_;
  }

  Block* break_target(const Block* from) {
    Block* construct = breakable_around(from);
    if (!construct) return exit_;
    if (new_edges_[construct->index]++ == 0) left_.push_back(construct);
    return construct->merge_block();
  }

  void demote_phis(const Block* merge) {
    Inst* first = merge->first_non_phi();
    for (Inst* phi : merge->phis()) {
      if (!is_plain_data(phi->type)) continue;
      Inst* variable =
          module_.add_variable(function_, phi->type, kTemporary | (phi->flags & kRelaxedPrecision));
      for (size_t i = 0; i + 1 < phi->arg_count; i += 2) {
        Inst* branch = phi->arg(i + 1)->block->terminator();
        module_.insert(branch, Op::Store, nullptr, {variable, phi->arg(i)});
      }
      move_before(first, module_.rewrite(phi, Op::Load, {variable}));
    }
  }

  void break_again(Block* merge, Block* target) {
    if (!merge->reachable) return branch_to(module_, merge, target);  // only returns come here
    Block* rest = split_before(module_, merge->first_non_phi());
    Inst* returned = module_.insert(merge->terminator(), Op::Load, module_.bool_type(), {flag()});
    module_.rewrite(merge->terminator(), Op::BranchConditional,
                    {returned, target->label, rest->label});
    if (context_.on(Pass::MergeReturns))
      merge->merge = module_.make(Op::SelectionMerge, nullptr, {rest->label}, {0});
  }

  void wrap_body() {
    Block* entry = function_.entry();
    Inst* first = entry->terminator();
    while (first->prev && !is_variable(first->prev)) first = first->prev;
    Block* body = split_before(module_, first);
    for (Inst* inst : body->insts) {
      // It belongs in the first block.
      if (is_debug(inst, DebugOp::DebugFunctionDefinition)) move_before(entry->terminator(), inst);
    }
    begin_once(module_, entry, body, exit_);
  }

  Context& context_;
  Module& module_;
  Function& function_;
  Block* exit_ = nullptr;
  Inst* result_ = nullptr;
  Inst* flag_ = nullptr;
  Vec<Block*> left_;               // the headers of constructs that a return leaves
  std::span<uint32_t> new_edges_;  // by header, to its merge block
};

}  // namespace

bool returns_early(const Function& function) {
  size_t count = 0;
  for (const Block* block : function.blocks) {
    if (returns(block) && (++count > 1 || block->construct)) return true;
  }
  return false;
}

const char* obstacle_to_unifying(const Context& context, const Function& function) {
  if (function.depth >= analysis::kMaxNesting) return kTooDeep;
  if (has_opaque_results(context, function) && returns_early(function))
    return "it returns early, and an image or a sampler cannot go through a phi";
  return nullptr;
}

bool unify_returns(Context& context, Function& function) {
  if (!returns_early(function)) return false;
  ReturnUnifier(context, function).run();
  return true;
}

}  // namespace spry::opt
