#include "analysis/check_ir.hpp"

#include <algorithm>

#include "analysis/cfg.hpp"
#include "grammar/grammar.hpp"
#include "ir/side_tables.hpp"
#include "support/graph.hpp"
#include "support/strings.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

/// Each check relies on those before it, and gives what is wrong with a block, or null.
class Checker {
 public:
  Checker(Module& module, const Function& function, Arena& scratch)
      : function_(function), order_(module, scratch) {}

  Result<void> run() {
    if (!function_.cfg_valid) return Error{"the CFG was left invalid"};
    for (const auto check : {&Checker::check_list, &Checker::check_edges, &Checker::check_preds,
                             &Checker::check_dominator, &Checker::check_construct,
                             &Checker::check_phis, &Checker::check_operands}) {
      if (check == &Checker::check_preds) graph_.analyze();
      for (const Block* block : function_.blocks) {
        if (const char* fault = (this->*check)(block)) return error_in(block, fault);
      }
    }
    if (has_loops_ != function_.has_loops || depth_ != function_.depth)
      return Error{"the function's cached loops or depth are stale"};
    return {};
  }

 private:
  Error error_in(const Block* block, const char* fault) const {
    std::string message = concat("block ", block->index, " of %", function_.inst->id);
    if (user_)
      append(message, ", at an ", grammar::name(is_glsl(user_->op) ? Op::ExtInst : user_->op));
    return {concat(message, ": ", fault)};
  }

  bool is_listed(const Block* block) const {
    return block && block->index < function_.blocks.size() &&
           function_.blocks[block->index] == block;
  }
  bool names_block(const Inst* label) const {
    return label->op == Op::Label && is_listed(label->block) && label->block->label == label;
  }

  const char* check_list(const Block* block) {
    if (!is_listed(block) || block->function != &function_ || !names_block(block->label))
      return "its index, function or label is wrong";
    const Inst* previous = nullptr;
    for (Inst* inst : block->insts) {
      if (inst->prev != previous || inst->block != block || order_.find(inst))
        return "its list is badly linked";
      if (inst->replacement) return "it holds an instruction that was replaced";
      if (inst->op == Op::Phi && previous && previous->op != Op::Phi) return "a phi comes late";
      if (inst->is(kTerminator) == (inst->next != nullptr)) return "its terminator is misplaced";
      order_.set(inst, order_.rows().size());
      previous = inst;
    }
    return previous && previous == block->insts.last ? nullptr : "it has no terminator";
  }

  const char* check_edges(const Block* block) {
    if (block == function_.entry()) graph_.clear();
    for (const Inst* label : block->targets()) {
      if (!names_block(label)) return "it branches out of the function";
      graph_.add_edge(label->block->index);
      has_loops_ |= is_back_edge(block, label->block);
    }
    graph_.end_vertex();
    if (!block->merge) return nullptr;
    const bool is_whole = names_block(block->merge->arg(0)) &&
                          (!block->is_loop_header() || names_block(block->merge->arg(1)));
    return is_whole ? nullptr : "its merge instruction names a block that is gone";
  }

  const char* check_preds(const Block* block) {
    std::vector<const Block*> preds;
    for (const uint32_t source : graph_.predecessors(block->index))
      preds.push_back(function_.blocks[source]);
    if (!std::equal(preds.begin(), std::unique(preds.begin(), preds.end()), block->preds.begin(),
                    block->preds.end()))
      return "its cached predecessors are stale";
    return block->reachable == graph_.reachable(block->index) ? nullptr
                                                              : "its cached reachability is stale";
  }

  const char* check_dominator(const Block* block) {
    const Block* idom = block->idom;
    if (block == function_.entry())
      return block->dom_end == function_.blocks.size() ? nullptr : "it does not dominate all";
    if (!is_listed(idom) || idom->index >= block->index) return "it precedes its dominator";
    if (block->reachable && idom->index != graph_.immediate_dominator(block->index))
      return "its cached dominator is stale";
    const bool nests = idom->dom_begin < block->dom_begin && block->dom_end <= idom->dom_end;
    return nests ? nullptr : "its numbers in the dominator tree are stale";
  }

  /// Constructs are contiguous, so a stack of the open ones tells where each block is.
  const char* check_construct(const Block* block) {
    if (!function_.structured) return nullptr;
    const bool closes = !open_.empty() && open_.back()->merge_block() == block;
    if (block->merge_of != (closes ? open_.back() : nullptr)) return "its cached header is stale";
    if (closes) open_.pop_back();
    Block* around = open_.empty() ? nullptr : open_.back();
    if (block->construct != around || block->depth != open_.size() ||
        block->loop != (around ? around->own_loop() : nullptr))
      return "its cached construct is stale";
    if (block->continue_of &&
        (!block->continue_of->is_loop_header() || block->continue_of->continue_target() != block))
      return "it is no longer a continue target";
    depth_ = std::max(depth_, block->depth);
    if (block->merge) open_.push_back(function_.blocks[block->index]);
    return nullptr;
  }

  const char* check_phis(const Block* block) {
    // One that has outgrown its word count is cut short, for the writer to report.
    const size_t entries = std::min<size_t>(block->preds.size(), UINT16_MAX / 2);
    for (const Inst* phi : block->phis()) {
      if (phi->arg_count != 2 * entries) return "a phi has the wrong number of entries";
      for (size_t i = 0; i < entries; ++i) {
        if (phi->arg(2 * i + 1) != block->preds[i]->label)
          return "a phi's entries are out of order";
      }
    }
    return nullptr;
  }

  const char* check_operands(const Block* block) {
    for (const Inst* user : block->insts) {
      for (size_t i = 0; i < user->arg_count; ++i) {
        const Block* where = user->op == Op::Phi ? block->preds[i / 2] : block;
        if (const char* fault = check_use(user->arg(i), user, where)) return user_ = user, fault;
      }
    }
    return nullptr;
  }

  const char* check_use(const Inst* used, const Inst* user, const Block* where) const {
    if (!used->block || used->op == Op::Label || used->op == Op::Function) return nullptr;
    if (used->block->function != &function_) return "an operand is another function's";
    if (used->op == Op::FunctionParameter) return nullptr;
    if (!order_.find(used)) return "an operand has been removed";
    const bool comes_before = user->op == Op::Phi || *order_.find(used) < *order_.find(user);
    return comes_before && used->block->dominates(where) ? nullptr
                                                         : "an operand does not dominate its use";
  }

  const Function& function_;
  InstMap<size_t> order_;  // of all its instructions
  Graph graph_;
  std::vector<Block*> open_;
  const Inst* user_ = nullptr;
  bool has_loops_ = false;
  uint32_t depth_ = 0;
};

}  // namespace

Result<void> check_function(Module& module, const Function& function, Arena& scratch) {
  if (!function.has_body()) return {};
  const Arena::Scope scope(scratch);
  return Checker(module, function, scratch).run();
}

Result<void> check_use_counts(Module& module, const Function& function, Arena& scratch) {
  const Arena::Scope scope(scratch);
  InstMap<uint32_t> seen(module, scratch);
  for (const Block* block : function.blocks) {
    for (const Inst* user : block->insts) {
      for (Inst* used : user->is(kDebug) ? Insts() : user->args()) {
        if (!used->block || used->op == Op::Label || used->op == Op::Function ||
            used->op == Op::FunctionParameter)
          continue;
        uint32_t& count = seen.find(used) ? *seen.find(used) : seen.set(used, 0);
        if (++count > used->uses && used->uses != UINT16_MAX)
          return Error{concat("block ", block->index, " of %", function.inst->id,
                              ": a use was not counted")};
      }
    }
  }
  return {};
}

}  // namespace spry::analysis
