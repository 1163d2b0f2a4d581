// What legalization knows about resources: descriptors and logical pointers, which a shader may
// use but not keep.
#pragma once

#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {

/// Whether `type` is a descriptor, or a pointer that the module may not store or choose.
bool is_resource(const ir::Module& module, const ir::Inst* type);

inline bool is_interpolation(const ir::Inst* inst) {
  return inst->op >= ir::glsl(GlslOp::InterpolateAtCentroid) &&
         inst->op <= ir::glsl(GlslOp::InterpolateAtOffset);
}
inline bool is_input_pointer(const ir::Inst* value) {
  return ir::is_pointer(value->type) && ir::storage_of(value) == StorageClass::Input;
}

/// Replaces each web of phis and selects that only ever holds one resource by that resource.
bool resolve_resource_choices(Context& context);

/// The instructions that keep the module from being legal, in order.
Vec<ir::Inst*> find_illegal(Context& context);

/// Which resource such an instruction concerns, and why it is still there.
std::string explain_illegal(Context& context, ir::Inst* inst);

}  // namespace spry::opt
