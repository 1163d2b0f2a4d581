// The capabilities, and for WebGPU the other enumerants, that each client API allows.
#include "validate/enumerants.hpp"
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using Api = Environment::Api;
using enum Capability;

template <class Enum>
bool among(uint32_t value, std::initializer_list<Enum> allowed) {
  return std::find(allowed.begin(), allowed.end(), Enum(value)) != allowed.end();
}

bool has_extension_for(const Module& m, uint32_t capability) {
  const auto extensions =
      grammar::find(OperandKind::Capability, capability)->availability.extensions;
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](std::string_view name) { return m.has_extension(name); });
}

bool vulkan_allows(const Module& m, uint32_t value) {
  if (value >= uint32_t(GroupNonUniform) && value <= uint32_t(GroupNonUniformQuad)) {
    return m.vulkan_version >= 11;
  }
  // The capabilities of extensions are numbered from 4096, and the grammar has their versions.
  return !vulkan_lacks(Capability(value));
}

bool opencl_allows(const Module& m, uint32_t value) {
  const uint32_t version = m.options.environment.api_version();
  if (Capability(value) == Int64) return m.options.environment.api() == Api::OpenCl;
  return among(value, {Addresses, Float16Buffer, Float16, Int16, Int8, Kernel, Linkage, Vector16,
                       ImageBasic, Float64}) ||
         (m.has(ImageBasic) &&
          among(value, {LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer})) ||
         (version >= 20 && (among(value, {DeviceEnqueue, GenericPointer, Groups, Pipes}) ||
                            (m.has(ImageBasic) && Capability(value) == ImageReadWrite))) ||
         (version >= 22 && among(value, {SubgroupDispatch, PipeStorage}));
}

/// What WGSL can express, with its `f16`, `clip_distances` and `subgroups` extensions.
bool webgpu_allows(OperandKind kind, uint32_t value) {
  switch (kind) {
    case OperandKind::Capability:
      return among(value, {Matrix,
                           Shader,
                           Sampled1D,
                           Image1D,
                           SampledCubeArray,
                           ImageQuery,
                           DerivativeControl,
                           SampleRateShading,
                           StorageImageExtendedFormats,
                           ClipDistance,
                           Float16,
                           StorageBuffer16BitAccess,
                           UniformAndStorageBuffer16BitAccess,
                           StorageInputOutput16,
                           GroupNonUniform,
                           GroupNonUniformVote,
                           GroupNonUniformArithmetic,
                           GroupNonUniformBallot,
                           GroupNonUniformShuffle,
                           GroupNonUniformShuffleRelative,
                           GroupNonUniformQuad,
                           DotProduct,
                           DotProductInput4x8BitPacked,
                           DemoteToHelperInvocation,
                           VulkanMemoryModel,
                           VulkanMemoryModelDeviceScope});
    case OperandKind::ExecutionModel:
      return stage_of(ExecutionModel(value)) & (kVertex | kFragment | kCompute);
    case OperandKind::StorageClass: {
      using enum StorageClass;
      return among(value, {UniformConstant, Input, Uniform, Output, Workgroup, Private, Function,
                           StorageBuffer});
    }
    case OperandKind::BuiltIn: {
      using enum BuiltIn;
      // Front ends declare PointSize and CullDistance in the block that holds Position.
      return among(value, {Position,
                           PointSize,
                           BuiltIn::ClipDistance,
                           BuiltIn::CullDistance,
                           VertexIndex,
                           InstanceIndex,
                           FragCoord,
                           FrontFacing,
                           FragDepth,
                           SampleId,
                           SampleMask,
                           LocalInvocationId,
                           LocalInvocationIndex,
                           GlobalInvocationId,
                           WorkgroupId,
                           NumWorkgroups,
                           WorkgroupSize,
                           SubgroupSize,
                           SubgroupLocalInvocationId,
                           SubgroupId,
                           NumSubgroups});
    }
    default: return true;
  }
}

}  // namespace

bool client_allows(const Module& m, OperandKind kind, uint32_t value) {
  if (!is_narrowed(kind)) return true;
  if (m.options.environment.api() == Api::WebGpu) return webgpu_allows(kind, value);
  if (kind == OperandKind::Capability) {
    return (m.vulkan ? vulkan_allows(m, value) : !m.opencl || opencl_allows(m, value)) ||
           has_extension_for(m, value);
  }
  if (!m.opencl) return true;
  if (kind == OperandKind::MemoryModel) return MemoryModel(value) == MemoryModel::OpenCL;
  return kind != OperandKind::AddressingModel ||
         among(value, {AddressingModel::Physical32, AddressingModel::Physical64});
}

}  // namespace spry::validation
