// What is known about memory during a forward walk: load forwarding and dead stores.
//
// Each pointer remembers the last value that was loaded from it or stored to it, and when. Each
// region logs its accesses. The value is still good if its block dominates and no later entry of
// the log may have overwritten it. The walk is in the function's order, so everything on a path
// between the two has been logged, apart from loops, whose headers count as writing everything.
#pragma once

#include "analysis/pointers.hpp"
#include "opt/context.hpp"

namespace spry::opt {

class MemoryState {
 public:
  MemoryState(Context& context, ir::Emitter& emitter)
      : context_(context), emitter_(emitter), known_(context.module, context.scratch) {}

  /// Takes any instruction that is not repeatable. Gives whether it changed the code.
  bool visit(ir::Inst* inst) {
    if (!is_on_ || inst->is(ir::kDebug) || inst->op == Op::Variable) return false;
    if (inst->op == Op::Load) return load(inst);
    return inst->op == Op::Store ? store(inst) : (other(inst), false);
  }
  void clobber_all();

 private:
  /// Only this many accesses are looked back over, which keeps the walk linear.
  static constexpr uint32_t kLogSize = 64;
  static constexpr size_t kRegions = size_t(analysis::Region::Other);

  struct Log {
    struct Entry {
      ir::Inst* pointer;
      bool writes;
    };
    Entry entries[kLogSize];
    uint32_t time = 0;
    uint32_t clobbered = 0;   // nothing that was known before this time still is
    uint32_t read_whole = 0;  // no store before this time is dead

    void add(ir::Inst* pointer, bool writes) { entries[time++ % kLogSize] = {pointer, writes}; }
    void clobber() { clobbered = read_whole = ++time; }
  };
  struct Known {
    ir::Inst* value;
    ir::Inst* access;
    uint32_t time;
  };

  bool load(ir::Inst* load);
  bool store(ir::Inst* store);
  void other(const ir::Inst* inst);
  bool was_touched(ir::Inst* pointer, analysis::Region region, uint32_t since, bool by_write) const;
  ir::Inst* known_value(ir::Inst* pointer, analysis::Region region, const ir::Inst* access) const;
  ir::Inst* known_part(ir::Inst* load, analysis::Region region);
  void remember(ir::Inst* access, ir::Inst* value, analysis::Region region);

  Context& context_;
  ir::Emitter& emitter_;
  const bool is_on_ = context_.enabled.has_any({Pass::ForwardLoads, Pass::RemoveDeadStores});
  ir::InstMap<Known> known_;
  Log logs_[kRegions];
};

}  // namespace spry::opt
