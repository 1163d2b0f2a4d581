// What the grammar does not say about where an enumerant is allowed.
#pragma once

#include "validate/facts.hpp"

namespace spry::validation {

constexpr bool needs_no_capability(OperandKind kind, uint32_t value) {
  // A capability's list is of what it declares. Front ends put those built-ins in every block.
  return kind == OperandKind::Capability ||
         (kind == OperandKind::BuiltIn &&
          is_any(BuiltIn(value), BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance));
}

/// The kinds of which OpenCL or WebGPU allows only some. Vulkan limits only the capabilities.
constexpr bool is_narrowed(OperandKind kind) {
  using enum OperandKind;
  return is_any(kind, Capability, ExecutionModel, StorageClass, BuiltIn, MemoryModel,
                AddressingModel);
}

/// The core capabilities that no version of Vulkan has.
constexpr bool vulkan_lacks(Capability capability) {
  using enum Capability;
  return is_any(capability, Addresses, Linkage, Kernel, Vector16, Float16Buffer, ImageBasic,
                ImageReadWrite, ImageMipmap, Pipes, Groups, DeviceEnqueue, LiteralSampler,
                AtomicStorage, ImageRect, SampledRect, GenericPointer, SubgroupDispatch,
                NamedBarrier, PipeStorage);
}

}  // namespace spry::validation
