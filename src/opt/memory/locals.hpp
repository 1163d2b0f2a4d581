// A function's variables, each with its loads and stores. Splitting, promotion and the propagation
// of copies all work from this one description.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Whether resources are to be traced through variables, as HLSL needs. Lists of spirv-opt's passes
/// do that too, so the passes that have its names must.
inline bool traces_resources(const Context& context) {
  using enum Pass;
  constexpr PassSet kTracing = {LegalizeHlsl,    ReplaceScalars,      ConvertLocalChains,
                                ForwardInBlocks, ForwardSingleStores, RewriteToSsa,
                                PropagateArrays};
  return context.enabled.has_any(kTracing);
}

/// A load, a store or a use in place, with the indices that lead from the variable to what it
/// touches.
struct Access {
  ir::Inst* inst;
  ir::Insts path;

  bool is_store() const { return inst->op == Op::Store; }
  bool is_whole_load() const { return inst->op == Op::Load && path.empty(); }
  /// It needs the pointer itself: see `uses_in_place`.
  bool is_in_place() const { return inst->op != Op::Store && inst->op != Op::Load; }
};

struct Local {
  Local(ir::Inst* of, Arena& scratch)
      : variable(of), accesses(scratch), pointers(scratch), declares(scratch) {}

  ir::Inst* variable;
  Vec<Access> accesses;     // in a preorder walk of the dominator tree
  Vec<ir::Inst*> pointers;  // the chains and copies that derive from it
  Vec<ir::Inst*> declares;  // DebugDeclare
  bool escapes = false;     // it has some other use
  /// Made by splitting: neither it nor its pointers are in the function yet.
  bool is_member = false;
  /// How many splits in a row led to it without a partial access calling for them.
  uint8_t idle_splits = 0;

  ir::Inst* type() const { return ir::pointee_of(variable); }
  ir::Inst* initializer() const { return variable->arg_count ? variable->arg(0) : nullptr; }

  /// Erases the variable and what names it, once its accesses are gone.
  void erase_variable() const;
};

/// Replaces an aggregate by its members, which are added to `work`.
bool split_local(Context& context, const Local& local, Vec<Local*>& work);

// Three of spirv-opt's passes, which make no phis.
bool convert_chains(Context& context, const Local& local);
bool forward_in_blocks(Context& context, const Local& local);
bool forward_single_store(Context& context, const Local& local);

/// Turns variables into values and phis.
class Promoter {
 public:
  Promoter(Context& context, ir::Function& function)
      : context_(context),
        function_(function),
        events_(context.scratch),
        phis_(context.scratch),
        definitions_(context.scratch),
        work_(context.scratch) {}

  bool promote(const Local& local);

 private:
  struct Event {
    uint64_t order;
    ir::Inst* phi;   // null for an access
    uint32_t index;  // of the access, or of the phi's entry that is wanted
  };
  struct Definition {
    const ir::Block* block;
    ir::Inst* value;
  };
  struct Frontier {
    ir::Block* block;
    Frontier* next;
  };

  /// Fails if the frontiers are too large.
  bool find_frontiers();
  /// Gives the size of the phis in words, or gives up when that passes `limit`.
  uint64_t find_phi_blocks(const Local& local, uint64_t limit);
  bool plan_phis(const Local& local, bool at_any_cost);
  int64_t room_for_phis() const;
  void list_events(const Local& local);
  ir::Inst* value_in(const ir::Block* block, const Local& local);
  void define(const ir::Block* block, ir::Inst* value, ir::Inst* position, const Local& local);
  void rewrite_load(const Access& load, ir::Inst* whole);
  ir::Inst* rewrite_store(const Access& store, const Local& local);

  Context& context_;
  ir::Function& function_;
  std::span<Frontier*> frontiers_;
  uint64_t frontier_room_ = 0;
  std::span<uint32_t> has_phi_;  // by block: the last variable that got one there
  uint32_t variable_number_ = 0;
  std::optional<int64_t> phi_room_;  // in words; worked out when it is first needed
  Vec<Event> events_;
  Vec<ir::Block*> phis_;
  Vec<Definition> definitions_;
  Vec<ir::Block*> work_;
};

/// Promotion puts a phi wherever stores meet, whether or not a load follows.
void remove_unused_phis(Context& context, const ir::Function& function);

/// For a variable that stays in memory: if it only ever holds a constant, or a copy of read-only
/// memory, reads that in its place. `tables` are the function's variables that hold constants.
bool propagate_copy(Context& context, Local& local, Vec<ir::Inst*>& tables);

/// Likewise for copies of one of the other `locals`, or of inputs. Each variable that this changes
/// is marked as escaping.
bool propagate_local_copies(Context& context, std::span<Local* const> locals);

/// A new pointer, before `position`, to what `path` selects in what `base` points to.
ir::Inst* make_chain(ir::Module& module, ir::Inst* position, ir::Inst* base, ir::Insts path);

/// Likewise, for the indices of an extract.
ir::Inst* make_chain(Context& context, ir::Inst* position, ir::Inst* base, ir::Literals indices);
/// Whether no index is computed in a function.
inline bool is_fixed(ir::Insts path) {
  return none_of(path, [](ir::Inst* index) { return index->resolved()->block; });
}
/// The type that `path` selects in `type`.
ir::Inst* type_at(ir::Inst* type, ir::Insts path);

/// Whether `a` has run on every path to `b`. If they share a block, `a` must come first in it.
inline bool precedes(const Access& a, const Access& b) {
  return a.inst->block->dominates(b.inst->block);
}

/// Whether the first access sets the whole variable, before every other.
inline bool is_set_first(const Local& local) {
  const Access& first = local.accesses[0];
  // In dominator order, a block that dominates the last access dominates those between.
  return first.is_store() && first.path.empty() && precedes(first, local.accesses.back());
}

}  // namespace spry::opt
