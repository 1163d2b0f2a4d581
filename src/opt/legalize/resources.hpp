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

/// A ray query or a hit object, which instructions work on through its variable.
inline bool is_query(const ir::Inst* type) {
  return type->op == Op::TypeRayQueryKHR || type->op == Op::TypeHitObjectNV ||
         type->op == Op::TypeHitObjectEXT;
}
/// Whether `type` is one, or an aggregate with one inside.
bool holds_query(const ir::Inst* type);

/// Whether the first operand is a pointer that must lead to the thing itself, and not to a copy.
inline bool uses_in_place(const ir::Inst* inst) {
  if (inst->op == Op::ImageTexelPointer || is_interpolation(inst)) return true;
  return is_query(ir::pointee_of(inst->arg(0))) && !ir::is_pointer(inst->type) &&
         inst->op != Op::CopyMemory && inst->op != Op::ReturnValue;
}

/// `fix_storage_classes`, in one function.
bool fix_types(Context& context, const ir::Function& function);

/// Gives each OpImageTexelPointer that has a loaded image the pointer that it was loaded from.
bool fix_texel_pointers(Context& context);

/// The instruction's Offset, if it has one that Vulkan as a rule takes only as a constant; or null.
ir::Inst* offset_to_fold(const ir::Inst* inst);

/// Gives each entry point its own copy of the Private variables that only entry points use.
bool separate_statics(Context& context);

/// Replaces each web of phis and selects that only ever holds one resource by that resource.
bool resolve_resource_choices(Context& context);

/// The instructions that keep the module from being legal, in order.
Vec<ir::Inst*> find_illegal(Context& context);

/// Whether the loop is marked Unroll or DontUnroll.
inline bool has_loop_hint(const ir::Block* header) {
  return header->merge->literal(0) & uint32_t(LoopControl::Unroll | LoopControl::DontUnroll);
}

/// The phis of loop headers that alone, with constants, give an operand that must be a constant: a
/// texel offset, or an index into descriptors that are to be split.
Vec<ir::Inst*> find_counters(Context& context);

/// Which resource such an instruction concerns, and why it is still there.
std::string explain_illegal(Context& context, ir::Inst* inst);

}  // namespace spry::opt
