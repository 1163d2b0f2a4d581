// What a pointer points into, and whether two may overlap.
#pragma once

#include "ir/module.hpp"
#include "ir/types.hpp"

namespace spry::analysis {

/// Accesses to different regions never overlap, except that Other may be anything.
enum class Region : uint8_t { Function, Private, Output, Workgroup, Buffer, Other, ReadOnly };

/// The pointer that `pointer` is derived from in one step, or null.
inline ir::Inst* base_of(const ir::Inst* pointer) {
  if (pointer->is(ir::kDerives)) return pointer->arg(pointer->is(ir::kBaseSecond));
  return pointer->op == Op::CopyObject ? pointer->arg(0) : nullptr;
}

/// The variable that `pointer` points into, or else the pointer at which the trail ends.
inline ir::Inst* root_of(ir::Inst* pointer) {
  constexpr int kMaxSteps = 32;
  for (int step = 0; step < kMaxSteps; ++step) {
    ir::Inst* base = base_of(pointer);
    if (!base) break;
    pointer = base;
  }
  return pointer;
}

Region region_of(ir::Inst* pointer);

/// kVolatile and kCoherent, if the memory that `pointer` points to may have them.
uint16_t memory_flags(const ir::Module& module, ir::Inst* pointer);

/// Whether a load or a store is an ordinary one, which may be forwarded, merged or moved.
bool is_plain_access(const ir::Module& module, const ir::Inst* access);

/// Whether the instruction may go if its result is unused.
inline bool is_removable(const ir::Module& module, const ir::Inst* inst) {
  if (!inst->is(ir::kRemovable)) return false;
  if (!(module.facts.memory_flags & ir::kVolatile) || inst->is(ir::kRepeatable)) return true;
  const bool reads = inst->op == Op::Load || inst->op == Op::CooperativeMatrixLoadKHR;
  return reads ? !(memory_flags(module, inst->arg(0)) & ir::kVolatile)
               : inst->op != Op::ImageRead && inst->op != Op::ImageSparseRead;
}

/// Whether the instruction gives the same result wherever it stands, and has no other effect.
bool is_movable(const ir::Module& module, const ir::Inst* inst);

/// Whether it is a variable, or a chain from one whose indices are constants within bounds.
bool is_fixed_place(const ir::Inst* pointer);

/// Whether a movable instruction may also run where it would not have. A descriptor may be unbound
/// there, a divisor zero, or an index out of bounds.
bool is_harmless(const ir::Inst* inst);

/// For two pointers into the same region. Only the first `indices` of each chain count.
bool may_alias(ir::Inst* a, ir::Inst* b, Region region, size_t indices = UINT16_MAX);

}  // namespace spry::analysis
