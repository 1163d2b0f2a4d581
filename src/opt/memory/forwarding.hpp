// What is known about memory during a forward walk: load forwarding and dead stores.
//
// Each pointer remembers the last value that was loaded from it or stored to it, and when. Each
// region logs its accesses. The value is still good if its block dominates and no later entry of
// the log may have overwritten it. The walk is in the function's order, so everything on a path
// between the two has been logged, and so has each loop that begins there, for all that it writes.
#pragma once

#include "analysis/pointers.hpp"
#include "opt/memory/loop_writes.hpp"

namespace spry::opt {

class MemoryState {
 public:
  /// Without `has_cfg` the blocks are being made, and only Block::dominates holds.
  MemoryState(Context& context, ir::Emitter& emitter, bool has_cfg = false)
      : context_(context),
        emitter_(emitter),
        has_cfg_(has_cfg),
        known_(context.module, context.scratch),
        loops_(context) {}

  /// Takes any instruction that is not repeatable. Gives whether it changed the code.
  bool visit(ir::Inst* inst) {
    if (!is_on_ || inst->is(ir::kDebug) || inst->op == Op::Variable) return false;
    if (inst->op == Op::Load) return load(inst);
    return inst->op == Op::Store ? store(inst) : (other(inst), false);
  }
  /// Takes a block that has a back edge, before its instructions.
  void enter_loop(const ir::Block* header);
  void clobber_all();

 private:
  /// Only this many accesses are looked back over, which keeps the walk linear.
  static constexpr uint32_t kLogSize = 64;
  static constexpr size_t kRegions = size_t(analysis::Region::Other);

  struct Log {
    const ir::Inst* entries[kLogSize];  // loads, stores, and the labels of loop headers
    uint32_t time = 0;
    uint32_t clobbered = 0;   // nothing that was known before this time still is
    uint32_t read_whole = 0;  // no store before this time is dead

    void add(const ir::Inst* entry) { entries[time++ % kLogSize] = entry; }
    void clobber() { clobbered = read_whole = ++time; }
  };
  struct Known {
    ir::Inst* value;
    ir::Inst* access;
    uint32_t time;
    const Known* outer;  // what this store hid, in a block around its own
  };

  bool load(ir::Inst* load);
  bool store(ir::Inst* store);
  void other(const ir::Inst* inst);
  bool was_read(ir::Inst* pointer, analysis::Region region, uint32_t since) const;
  bool was_written(ir::Inst* pointer, analysis::Region region, uint32_t since,
                   const ir::Block* block);
  const Known* known_in(const ir::Block* block, const ir::Inst* pointer) const;
  ir::Inst* known_value(ir::Inst* pointer, analysis::Region region, const ir::Inst* access);
  ir::Inst* known_part(ir::Inst* load, analysis::Region region);
  ir::Inst* hoisted_value(const ir::Inst* load);
  ir::Inst* lane_of_input(ir::Inst* load);
  bool widen_store(ir::Inst* store);
  void remember(ir::Inst* access, ir::Inst* value, analysis::Region region);

  Context& context_;
  ir::Emitter& emitter_;
  const bool has_cfg_;
  const bool is_on_ = context_.enabled.has_any({Pass::ForwardLoads, Pass::RemoveDeadStores});
  ir::InstMap<Known> known_;
  LoopWrites loops_;
  Log logs_[kRegions];
};

}  // namespace spry::opt
