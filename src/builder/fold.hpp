// Folding as the builder emits. Types and constants are mirrored in a module of the optimizer's IR,
// so that its emitter does the work.
#pragma once

#include "builder/core.hpp"
#include "fold/emitter.hpp"

namespace spry::builder {

class Folder {
 public:
  explicit Folder(Core& core);

  static bool may_fold(Op op);

  /// Tells it of an instruction outside functions.
  void note(const grammar::InstructionInfo& info, Id result, Id type, Operands ids,
            Operands literals);
  /// The constant that an instruction gives; no id if it does not fold.
  Id fold(Op op, grammar::ExtSet set, Id type, Operands ids, Operands literals);

 private:
  ir::Inst* mirror(Id id) const {
    return id.value < mirrors_.size() ? mirrors_[id.value] : nullptr;
  }
  bool gather_args(Operands ids);
  Id declare(ir::Inst* constant);

  Core& core_;
  ir::Module module_;
  Vec<ir::Inst*> mirrors_;  // by id; their Inst::id leads back
  Vec<ir::Inst*> args_;
  ir::FloatPolicy floats_;
  bool has_folded_floats_ = false;
};

}  // namespace spry::builder
