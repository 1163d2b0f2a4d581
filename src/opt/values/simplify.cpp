// Constant propagation, peephole rewrites and global value numbering (GVN) in one forward sweep. It
// passes each instruction through the emitter, forwards loads, folds constant branches, skips the
// blocks that this cuts off, and replaces phis whose live edges agree.
#include "analysis/conditions.hpp"
#include "analysis/switches.hpp"
#include "opt/control/branches.hpp"
#include "opt/memory/forwarding.hpp"
#include "opt/steps.hpp"
#include "opt/values/hoist.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// The label that a switch takes for a constant selector.
Inst* case_for(const Inst* branch, uint64_t selector) {
  const uint32_t width = branch->arg(0)->type->literal(0);
  const size_t words = width > 32 ? 2 : 1;
  for (size_t i = 0; i + 2 < branch->arg_count; ++i) {
    const uint64_t high = words == 2 ? branch->literal(2 * i + 1) : 0;
    if (((high << 32 | branch->literal(i * words)) & all_ones(width)) == selector)
      return branch->arg(i + 2);
  }
  return branch->arg(1);
}

/// Whether a branch on !x is that of `x || y`, as front ends write it: it skips to a phi of x.
/// AMD's compiler makes shorter code of this form than of the inverted one.
bool is_short_circuit(const Inst* branch) {
  const Inst* phi = branch->arg(2)->block->insts.first;
  return phi->op == Op::Phi && phi->arg(1) == branch->block->label &&
         phi->arg(0) == branch->arg(0)->arg(0);
}

class Simplifier {
 public:
  Simplifier(Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        emitter_(context.emitter(std::min(module_.inst_count() / 4, 64 * function.blocks.size()))),
        memory_(context, emitter_, true),
        edges_(context.scratch.array<Edges>(function.blocks.size())) {
    if (context.on(Pass::HoistRepeats)) emitter_.hoist = hoist_repeated;
  }

  bool run() {
    edges_[0].is_live = true;
    for (Block* block : function_.blocks) {
      const bool has_back_edge =
          !block->preds.empty() && analysis::is_back_edge(block->preds.back(), block);
      // An irreducible cycle may be entered from a block that comes later.
      edges_[block->index].is_live |= has_back_edge && !function_.structured;
      if (!edges_[block->index].is_live) continue;
      if (has_back_edge) memory_.enter_loop(block);
      visit(block);
      for (const Inst* label : block->targets()) edges_[label->block->index].is_live = true;
    }
    // Now that the back edges are known, a header's phi may turn out to be redundant.
    finished_ = true;
    bool exposed = false;
    for (const Block* block :
         function_.has_loops ? std::span(function_.blocks) : std::span<Block*>()) {
      if (!edges_[block->index].is_live) continue;
      for (Inst* phi : block->phis()) exposed |= simplify_phi(phi);
    }
    context_.simplify_again = exposed;
    return changed_ || emitter_.changed();
  }

 private:
  struct Edges {
    bool is_live = false;
    const Block* only_target = nullptr;  // once its branch has been folded
  };

  void visit(Block* block) {
    for (Inst* inst : block->insts) {
      if (inst->is(kRepeatable)) {
        emitter_.process(inst);
      } else if (inst->op == Op::Phi) {
        if (!simplify_phi(inst) && inst->type->op == Op::TypeBool) simplify_flag(inst);
      } else if (inst->is(kTerminator)) {
        simplify_branch(block);
      } else {
        changed_ |= memory_.visit(inst);
      }
    }
  }

  bool is_taken(const Block* from, const Block* to) const {
    if (!from->reachable) return false;
    if (analysis::is_back_edge(from, to) && !finished_) return true;
    const Edges& edges = edges_[from->index];
    return edges.is_live && (!edges.only_target || edges.only_target == to);
  }

  bool simplify_phi(Inst* phi) {
    const Block* block = phi->block;
    if (!context_.on(Pass::PropagateConstants)) return false;
    Inst* only = nullptr;
    bool has_unread = false;
    for (size_t i = 0; i < block->preds.size(); ++i) {
      Inst* value = phi->arg(2 * i);
      if (value == phi || value == only || !is_taken(block->preds[i], block)) continue;
      if (value->has(kDontCare)) {
        has_unread = true;
      } else if (only) {
        return false;
      } else {
        only = value;
      }
    }
    // Where the value is not read any value will do, if it is available on that edge too.
    const bool is_local = only && only->block && only->op != Op::FunctionParameter;
    if (is_local && (only->block == block || (has_unread && !only->block->dominates(block))))
      return false;
    if (is_local && only->block->index > block->index) return false;
    if ((only && only->type != phi->type) || !context_.fuel.spend()) return false;
    substitute(module_, phi, only ? only : module_.filler(phi->type));
    return changed_ = true;
  }

  /// A flag that one arm of an `if` sets and the other clears is the condition of that `if`.
  void simplify_flag(Inst* phi) {
    const std::optional<uint64_t> first = scalar_bits(phi->arg(0));
    if (!first || scalar_bits(phi->arg(2)) != !*first || !context_.on(Pass::ThreadBranches)) return;
    const std::optional<size_t> if_true = true_edge(phi->block);
    if (!if_true) return;
    Inst* branch = phi->block->merge_of->terminator();
    Inst* flag = branch->arg(0);
    if (flag->type != phi->type || !context_.fuel.spend()) return;
    if (scalar_bits(phi->arg(2 * *if_true)) == 0)
      flag = module_.insert(branch, Op::LogicalNot, phi->type, {flag});
    substitute(module_, phi, flag);
    changed_ = true;
  }

  void simplify_branch(Block* block) {
    Inst* branch = block->terminator();
    if (branch->op == Op::BranchConditional) {
      if (branch->arg(0)->op == Op::LogicalNot && should_invert(branch) && context_.fuel.spend())
        invert(branch);
      if (context_.on(Pass::PruneBranches)) prune_conditional(block, branch);
    } else if (branch->op == Op::Switch && branch->arg_count > 2 &&
               context_.on(Pass::PruneBranches)) {
      prune_switch(block, branch);
    }
  }

  bool should_invert(const Inst* branch) const {
    if (context_.on(Pass::PruneBranches) && branch->arg(0)->arg(0)->is(kConstant)) return true;
    return context_.on(Pass::Combine) && !(context_.on(Pass::Optimize) && is_short_circuit(branch));
  }

  void invert(Inst* branch) {
    const std::span<Inst*> args = branch->args();
    args[0] = args[0]->arg(0);
    std::swap(args[1], args[2]);
    std::reverse(branch->literals().begin(), branch->literals().end());  // the weights
    changed_ = true;
  }

  void prune_conditional(Block* block, const Inst* branch) {
    std::optional<uint64_t> condition =
        branch->arg(1) == branch->arg(2) ? 1 : scalar_bits(branch->arg(0));
    if (!condition && context_.on(Pass::ThreadBranches))
      condition = analysis::implied_value(branch->arg(0), block);
    if (!condition) return;
    Block* taken = branch->arg(*condition ? 1 : 2)->block;
    const Block* skipped = branch->arg(*condition ? 2 : 1)->block;
    // A loop needs its back edge; flatten_constructs removes the two together.
    if (function_.structured && skipped != taken && analysis::is_back_edge(block, skipped)) return;
    if (!context_.fuel.spend()) return;
    if (block->merge && !block->is_loop_header()) release_merge(module_, block, taken);
    branch_to(module_, block, taken);
    edges_[block->index].only_target = taken;
    changed_ = true;
  }

  /// The switch stays, with only a default, since a break may need it.
  void prune_switch(Block* block, Inst* branch) {
    const Insts targets = block->targets();
    const std::optional<uint64_t> selector = scalar_bits(branch->arg(0));
    if (!selector &&
        size_t(std::count(targets.begin(), targets.end(), targets[0])) != targets.size())
      return;
    if ((function_.structured && analysis::has_conditional_fall_through(block)) ||
        !context_.fuel.spend())
      return;
    Inst* taken = selector ? case_for(branch, *selector) : targets[0];
    module_.rewrite(branch, Op::Switch,
                    {selector ? branch->arg(0) : module_.uint_constant(0), taken});
    function_.invalidate_cfg();
    edges_[block->index].only_target = taken->block;
    changed_ = true;
  }

  Context& context_;
  Module& module_;
  Function& function_;
  Emitter emitter_;
  MemoryState memory_;
  std::span<Edges> edges_;
  bool finished_ = false;
  bool changed_ = false;
};

}  // namespace

bool simplify(Context& context, Function& function) { return Simplifier(context, function).run(); }

bool combine_chains(Context& context, Function& function) {
  Emitter emitter(context.module, context.scratch, {.combine = true, .keeps_opcodes = true},
                  context.floats, context.fuel, 0);
  for (Inst* inst : function.insts()) {
    if (inst->is(kDerives | kRepeatable)) emitter.process(inst);
  }
  return emitter.changed();
}

}  // namespace spry::opt
