// Adding to the memory operands of an access, or to the image operands of a texel's read or write.
#pragma once

#include "ir/module.hpp"

namespace spry::opt {

/// Sets `bits` in the instruction's mask, which it need not have yet. `scope` is the parameter of
/// one of them, or null. The instruction must not be interleaved.
void add_memory_access(ir::Module& module, ir::Inst* access, MemoryAccess bits,
                       ir::Inst* scope = nullptr);
void add_image_operands(ir::Module& module, ir::Inst* access, ImageOperands bits,
                        ir::Inst* scope = nullptr);

}  // namespace spry::opt
