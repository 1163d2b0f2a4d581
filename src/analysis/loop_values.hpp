// Evaluates the values of one trip through a loop, given constants for its header's phis.
#pragma once

#include "fold/emitter.hpp"
#include "ir/side_tables.hpp"

namespace spry::analysis {

class LoopValues {
 public:
  LoopValues(ir::Module& module, Arena& scratch, ir::FloatPolicy floats)
      : scratch_(scratch), floats_(floats), values_(module, scratch), phis_(scratch) {}

  /// Assumes, for each phi of `header` that enters with a constant, that constant. False if there
  /// is no such phi.
  bool enter(ir::Block* header);

  /// Null if it is not a constant on this trip. It lasts until the next.
  const ir::Constant* value_of(ir::Inst* value) { return evaluate(value, 0); }

  /// Moves on to the next trip. All phis take their new values at once. False if none changed.
  bool advance();

  /// Stops assuming a value for each phi whose back edge brings another. False if none did.
  bool drop_changing_phis();

  struct Phi {
    ir::Inst* inst;
    ir::Inst* entry_value;
    ir::Constant value;
  };
  /// The phis whose value is assumed.
  std::span<const Phi> phis() const { return {phis_.data(), phis_.size()}; }

 private:
  struct Value {
    ir::Constant constant;
    uint32_t trip = 0;  // the last on which it holds
    bool is_constant = false;
  };

  Value& value_for(ir::Inst* inst);
  const ir::Constant* evaluate(ir::Inst* inst, int depth);
  bool compute(ir::Inst* inst, int depth, ir::Constant& result);
  bool compute_phi(ir::Inst* phi, int depth, ir::Constant& result);
  const ir::Constant* next_value(const ir::Inst* phi);
  void start_trip();

  Arena& scratch_;
  ir::FloatPolicy floats_;
  ir::Block* header_ = nullptr;
  ir::InstMap<Value*> values_;
  uint32_t trip_ = 0;
  Vec<Phi> phis_;
};

}  // namespace spry::analysis
