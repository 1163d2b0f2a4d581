// Copying code, for the inliner.
#pragma once

#include "ir/side_tables.hpp"

namespace spry::opt {

/// Copies instructions, so that the copies use each other. If the originals are not needed
/// afterwards, it `moves` instead: each is then its own copy.
class Cloner {
 public:
  Cloner(ir::Module& module, Arena& scratch, bool moves)
      : module_(module), moves_(moves), copies_(module, scratch), phis_(scratch) {}

  void map(ir::Inst* original, ir::Inst* copy) {
    if (!moves_) {
      copies_.set(original, copy);
    } else if (copy != original) {
      original->replacement = copy;
    }
  }
  /// What stands for `original` in the copy: itself, if it was not copied.
  ir::Inst* operator[](ir::Inst* original) const {
    ir::Inst** copy = copies_.find(original);
    return copy ? *copy : original->resolved();
  }

  /// A copy, in no block yet. Its operands must be mapped already, unless it is a phi.
  ir::Inst* clone(ir::Inst* inst) {
    if (moves_) return inst;
    ir::Inst* copy = module_.clone(inst);
    if (inst->op == Op::Phi) {
      phis_.push_back(copy);
    } else {
      for (ir::Inst*& arg : std::span(copy->operands, copy->arg_count)) arg = (*this)[arg];
    }
    if (inst->has(ir::kHasResult)) map(inst, copy);
    return copy;
  }

  /// Completes the phis, once all is copied.
  void finish() const {
    for (const ir::Inst* phi : phis_) {
      for (ir::Inst*& arg : phi->args()) arg = (*this)[arg];
    }
  }

 private:
  ir::Module& module_;
  bool moves_;
  ir::InstMap<ir::Inst*> copies_;
  Vec<ir::Inst*> phis_;
};

}  // namespace spry::opt
