// spry's kinds of operand and extended sets, by SPIRV-Tools' numbers.
#pragma once

#include "spirv-tools/libspirv.h"
#include "spry/enums.generated.hpp"

namespace spry::compat {

spv_operand_type_t operand_type_of(OperandKind kind);
spv_ext_inst_type_t ext_inst_type_of(ExtSet set);

}  // namespace spry::compat
