// Repairs SSA form after a pass has added edges or copied blocks. A value whose definition no
// longer reaches a use goes through a temporary variable, which promotion turns into phis.
// Pointers and images cannot go through phis, so they are computed again where they are used.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

class Demoter {
 public:
  /// Whether a value defined in `home` cannot be used in `user` as it is.
  using IsCutOff = bool (*)(const void* data, const ir::Block* home, const ir::Block* user);

  Demoter(Context& context, ir::Function& function, IsCutOff is_cut_off, const void* data = nullptr)
      : module_(context.module),
        function_(function),
        is_cut_off_(is_cut_off),
        data_(data),
        variables_(context.module, context.scratch) {}

  void run();

 private:
  void repair_operands(ir::Inst* user, int cost);
  ir::Inst* available_at(ir::Inst* position, ir::Inst* value, int cost);
  ir::Inst* add_variable(ir::Inst* value);

  ir::Module& module_;
  ir::Function& function_;
  IsCutOff is_cut_off_;
  const void* data_;
  ir::InstMap<ir::Inst*> variables_;
};

/// Whether the function, or a call in it, returns an image or the like. That cannot be computed
/// again, and Vulkan forbids storing it, so no edge may be added there. Legalization must try.
bool has_opaque_results(const Context& context, const ir::Function& function);

/// Repairs the uses that their definitions do not dominate, and those of an OpSampledImage from
/// another block. The CFG must be valid.
void repair_dominance(Context& context, ir::Function& function);

}  // namespace spry::opt
