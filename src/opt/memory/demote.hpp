// Repairs SSA form after a pass has added edges or copied blocks. A value whose definition no
// longer reaches a use goes through a temporary variable, which promotion turns into phis.
// Pointers and images cannot go through phis, so they are computed again where they are used.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

/// Whether a value defined in `home` cannot be used in `user` as it is.
using IsCutOff = std::function<bool(const ir::Block* home, const ir::Block* user)>;
void demote_values(Context& context, ir::Function& function, const IsCutOff& is_cut_off);

/// Whether the function, or a call in it, returns an image or the like. That cannot be computed
/// again, and Vulkan forbids storing it, so no edge may be added there. Legalization must try.
bool has_opaque_results(const Context& context, const ir::Function& function);

/// Repairs the uses that their definitions do not dominate, and those of an OpSampledImage from
/// another block. The CFG must be valid.
void repair_dominance(Context& context, ir::Function& function);

}  // namespace spry::opt
