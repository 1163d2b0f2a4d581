// Variables and storage classes.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

struct StageRule {
  StorageClass storage;
  uint32_t stages;
  const char* what;
  const char* vuid;
  bool vulkan_only = false;
};

constexpr StageRule kStageRules[] = {
    {Output, kAllStages & ~(kCompute | kRayStages), "an Output variable", "None-04644", true},
    {Workgroup, kWorkgroupStages, "a Workgroup variable", "None-04645", true},
    {TileImageEXT, kFragment, "a tile image", "None-08720", true},
    {CallableDataKHR, kTracingStages | kCallable, "callable data", "CallableDataKHR-04704"},
    {IncomingCallableDataKHR, kCallable, "incoming callable data", "IncomingCallableDataKHR-04705"},
    {RayPayloadKHR, kTracingStages, "a ray payload", "RayPayloadKHR-04698"},
    {HitAttributeKHR, kHitStages, "a hit attribute", "HitAttributeKHR-04701"},
    {IncomingRayPayloadKHR, kAnyHit | kClosestHit | kMiss, "an incoming ray payload",
     "IncomingRayPayloadKHR-04699"},
    {ShaderRecordBufferKHR, kRayStages, "a shader record", "ShaderRecordBufferKHR-07119"},
    {TaskPayloadWorkgroupEXT, kTaskExt | kMeshExt, "a task payload", nullptr},
    {HitObjectAttributeNV, kTracingStages, "a hit object attribute", nullptr},
    {HitObjectAttributeEXT, kTracingStages, "a hit object attribute", nullptr},
};

[[gnu::noinline]] bool check_initializer(Module& m, const Node& n, StorageClass storage,
                                         const Type& data) {
  const size_t word = n.op == Op::Variable ? 4 : 5;
  if (n.size <= word) return true;
  const Node& value = m.def(n, word);
  if (!value.is_constant() && !(value.is_variable() && !value.function)) {
    return m.fail(n, "the initializer must be a constant or a global variable");
  }
  if (value.result_type() != data) return m.fail(n, "the initializer must have type ", data);
  if (is_any(storage, Input, TaskPayloadWorkgroupEXT, RayPayloadKHR, IncomingRayPayloadKHR,
             HitAttributeKHR, CallableDataKHR, IncomingCallableDataKHR, ShaderRecordBufferKHR,
             HitObjectAttributeNV, HitObjectAttributeEXT) ||
      (m.vulkan && !is_any(storage, Output, Private, Function, Workgroup))) {
    return m.fail(n, Vuid{"OpVariable-04651"}, "a variable in ", storage, " has no initializer");
  }
  if (m.vulkan && storage == Workgroup && value.op != Op::ConstantNull) {
    return m.fail(n, Vuid{"OpVariable-04734"}, "a Workgroup initializer must be OpConstantNull");
  }
  return !m.decorations_of(n).imported() || m.fail(n, "an imported variable has no initializer");
}

[[gnu::noinline]] bool check_booleans(Module& m, const Node& n, StorageClass storage,
                                      const Type& data) {
  if (storage == Workgroup) {
    return !data.contains(kHoldsBlock) || !m.has(Capability::WorkgroupMemoryExplicitLayoutKHR) ||
           m.strict(n, "a Boolean has no size, so it cannot be in a Block");
  }
  if (is_any(storage, CrossWorkgroup, Private, Function, UniformConstant, RayPayloadKHR,
             IncomingRayPayloadKHR, HitAttributeKHR, CallableDataKHR, IncomingCallableDataKHR,
             TaskPayloadWorkgroupEXT, HitObjectAttributeNV, HitObjectAttributeEXT,
             NodePayloadAMDX)) {
    return true;
  }
  if (!is_any(storage, Input, Output)) {
    return m.fail(n, "a Boolean has no size, so it cannot be in ", storage);
  }
  return m.decorations_of(n).has(Decoration::BuiltIn) ||
         m.decorations_of(*data.innermost, 0).has(Decoration::BuiltIn) ||
         m.fail(n, Vuid{"Input-07290"}, "a Boolean in ", storage, " must be a built-in");
}

/// Without the full capability, a narrow type lives only where a storage capability lets it.
[[gnu::noinline]] bool check_narrow_storage(Module& m, const Node& n, StorageClass storage,
                                            const Type& data) {
  const uint32_t narrow = data.holds & m.storage_only;
  const bool buffer =
      storage == Uniform && m.decorations_of(*data.innermost).has(Decoration::BufferBlock);
  const StorageClass like = buffer ? StorageBuffer : storage;
  return ((!(narrow & kHoldsInt8) || allows_narrow(m, like, 8)) &&
          (!(narrow & ~kHoldsInt8) || allows_narrow(m, like, 16))) ||
         m.fail(n, "8- or 16-bit data in ", storage, " needs a further capability");
}

[[gnu::cold]] bool check_held_pointer(Module& m, const Node& n, StorageClass storage,
                                      const Type& data) {
  if (m.options.relax_logical_pointer ||
      !is_any(m.addressing, AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64)) {
    return true;
  }
  if (!m.has(Capability::VariablePointersStorageBuffer)) {
    return m.fail(n,
                  "a variable may hold a logical pointer only with a VariablePointers capability");
  }
  const Type& held = *data.innermost;
  if (held.is_pointer() && held.storage != StorageBuffer &&
      !(held.storage == Workgroup && m.has(Capability::VariablePointers))) {
    return m.fail(n, "a variable cannot hold a pointer into ", held.storage);
  }
  return is_any(storage, Function, Private) ||
         m.fail(n, "a variable that holds a logical pointer must be in Function or Private");
}

[[gnu::noinline]] bool check_runtime_array(Module& m, const Node& n, StorageClass storage,
                                           const Type& data) {
  constexpr Vuid kVuid = {"OpTypeRuntimeArray-04680"};
  if (data.op == Op::TypeRuntimeArray) {
    if (!m.has(Capability::RuntimeDescriptorArray)) {
      return m.fail(n, kVuid, "a runtime array of descriptors needs RuntimeDescriptorArray");
    }
    if (!is_any(storage, StorageBuffer, Uniform, UniformConstant)) {
      return m.fail(n, kVuid, "a variable in ", storage, " cannot be a runtime array");
    }
  }
  return !data.is_struct() || is_any(storage, StorageBuffer, Uniform) ||
         m.fail(n, kVuid, "a structure in ", storage, " cannot hold a runtime array");
}

bool check_resource(Module& m, const Node& n, StorageClass storage, const Type& data) {
  const Type& resource = rarely(data.is_array()) ? *data.element : data;
  const Decorations& own = m.decorations_of(n);
  if (storage == UniformConstant) {
    if (rarely(!data)) {
      return own.has(Decoration::BuiltIn) ||
             m.fail(n, Vuid{"OpUntypedVariableKHR-11347"}, "without a data type it must be a heap");
    }
    return own.has(Decoration::BuiltIn) ||
           (resource.contains(kHoldsDescriptor) && !resource.is_array() && !resource.is_struct()) ||
           m.fail(n, Vuid{"UniformConstant-04655"},
                  "a UniformConstant variable must be an image, a",
                  " sampler, an acceleration structure, a tensor, or an array of one of those");
  }
  if (storage == PushConstant && !data.is_struct()) {
    return m.fail(n, Vuid{"PushConstant-06808"}, "a PushConstant variable must be a structure");
  }
  if (!resource.is_struct()) {
    return m.fail(n, Vuid{"Uniform-06807"}, "a variable in ", storage,
                  " must be a structure or an array of structures");
  }
  const Decorations& block = m.decorations_of(resource);
  if (storage == Uniform) {
    return block.has(Decoration::Block, Decoration::BufferBlock) ||
           m.fail(n, StrictIf{resource.contains(kHoldsBlock)}, Vuid{"Uniform-06676"}, resource,
                  " must be decorated Block or BufferBlock");
  }
  return block.has(Decoration::Block) ||
         m.fail(n, Vuid{"PushConstant-06675"}, resource, " must be decorated Block");
}

/// A size that specialization decides must not move anything else.
[[gnu::cold]] bool check_specialized_size(Module& m, const Node& n, StorageClass storage,
                                          const Type& data) {
  if (is_any(storage, Function, Private) || (storage == Workgroup && !data.contains(kHoldsBlock)))
    return true;
  // An input or output may have a further array, with an element for each vertex.
  const Type& outer = is_any(storage, Input, Output) && data.is_array() ? *data.element : data;
  const Type& inner = outer.is_struct() ? outer : *outer.element;
  if (inner.contains(kHoldsSpecVector)) {
    return m.fail(n, Vuid{"Function-12294"}, "a vector inside a variable in ", storage,
                  " cannot be sized by a specialization constant");
  }
  return !inner.contains(kHoldsSpecArray) || m.options.lenient ||
         m.warn(n,
                "an array that is sized by a specialization "
                "constant should not be inside a variable in ",
                storage, Vuid{"Function-04681"});
}

[[gnu::cold]] void check_tile_image(Module& m, const Node& n, const Type& image) {
  const Decorations& own = m.decorations_of(n);
  if (image.op != Op::TypeImage || Dim(image.node->word(3)) != Dim::TileImageDataEXT) {
    m.strict(n, Vuid{"None-08724"}, "a variable in TileImageEXT must be a tile image");
  } else if (m.vulkan && (!own.has(Decoration::Location) || own.has(Decoration::Component))) {
    m.strict(n, Vuid{"TileImageEXT-08723"}, "a tile image has a Location, and no Component");
  }
}

bool check_vulkan_variable(Module& m, const Node& n, StorageClass storage, const Type& data) {
  if (rarely(!data) && storage != UniformConstant) {
    return m.fail(n, Vuid{"OpUntypedVariableKHR-11167"}, "the variable needs a data type");
  }
  if (is_any(storage, UniformConstant, Uniform, StorageBuffer, PushConstant) &&
      !check_resource(m, n, storage, data)) {
    return false;
  }
  if (data.contains(kHoldsRuntimeArray) && !m.decorations_of(n).has(Decoration::BuiltIn) &&
      !check_runtime_array(m, n, storage, data)) {
    return false;
  }
  const Decorations& own = m.decorations_of(n);
  if (is_any(storage, UniformConstant, Uniform, StorageBuffer, TileAttachmentQCOM) &&
      !own.has(Decoration::BuiltIn) &&
      !(own.has(Decoration::DescriptorSet) && own.has(Decoration::Binding))) {
    return m.fail(n, Vuid{"UniformConstant-06677"},
                  "a resource needs a DescriptorSet and a Binding");
  }
  if (!check_layout_is_allowed(m, n, data, storage)) return false;
  if (rarely(storage == UniformConstant) && data.contains(kHoldsLayout) &&
      !own.has(Decoration::BuiltIn)) {
    return m.fail(n, Vuid{"None-10684"}, "an array of descriptors has strides only in a heap");
  }
  if (storage == Workgroup && data.contains(kHoldsLayout) && !data.contains(kHoldsBlock)) {
    m.strict(n, Vuid{"None-10684"}, "a type in Workgroup has offsets or strides only in a block");
  }
  if (data.contains(kHoldsSpecArray | kHoldsSpecVector) &&
      !check_specialized_size(m, n, storage, data))
    return false;
  if (is_any(storage, Input, Output)) {
    if (data.contains(kHoldsEncodedFloat)) {
      return m.fail(n, Vuid{data.innermost->width == 8 ? "OpTypeFloat-10823" : "OpTypeFloat-10370"},
                    "floats with an encoding cannot be in ", storage);
    }
  } else if (data.contains(kHoldsInvariant) || m.decorations_of(n).has(Decoration::Invariant)) {
    return m.fail(n, Vuid{"Invariant-04677"}, "only Input and Output variables may be Invariant");
  }
  return !data.contains(kHoldsLongVector) ||
         is_any(storage, Function, Private, Uniform, Workgroup, StorageBuffer, PushConstant,
                ShaderRecordBufferKHR) ||
         m.fail(n, Vuid{"Type-12297"}, "a long vector cannot be in ", storage);
}

[[gnu::noinline]] bool check_contents(Module& m, const Node& n, StorageClass storage) {
  if (is_any(storage, Generic, PhysicalStorageBuffer)) {
    return m.fail(n, "no variable can be in ", storage);
  }
  const Type& data = m.data_type(n);
  if (is_any(storage, Uniform, StorageBuffer, PushConstant, Workgroup)) m.buffers.push_back(&n);
  m.has_workgroup_blocks |= (storage == Workgroup) & m.decorations_of(data).has(Decoration::Block);
  if (rarely(!data) && (n.size > 4 || is_any(storage, Function, Private, Workgroup))) {
    return m.fail(n, "the variable needs a data type");
  }
  if (rarely(n.op != Op::Variable) && storage == Workgroup &&
      m.has(Capability::WorkgroupMemoryExplicitLayoutKHR) &&
      !(data.is_struct() && m.is_block(data))) {
    m.fail(n, StrictIf{!m.vulkan && m.has(Capability::DescriptorHeapEXT)},
           "an untyped Workgroup variable must be a Block");
  }
  if (rarely(storage == TileImageEXT)) check_tile_image(m, n, *data.innermost);
  if (data.contains(kHoldsCooperativeMatrix) && !is_any(storage, Function, Private)) {
    return m.fail(n, "a cooperative matrix must be in Function or Private");
  }
  return (usually(n.size == 4) || check_initializer(m, n, storage, data)) &&
         (!data.contains(kHoldsBool) || check_booleans(m, n, storage, data)) &&
         (!data.contains(kHoldsLogicalPointer) || check_held_pointer(m, n, storage, data)) &&
         (!data.contains(m.storage_only) || check_narrow_storage(m, n, storage, data)) &&
         (rarely(!m.vulkan) || check_vulkan_variable(m, n, storage, data));
}

/// Whether it is no resource, and holds only numbers, so that `check_contents` has nothing to say.
bool is_plain_variable(const Module& m, const Node& n, const Type& pointer) {
  constexpr uint32_t kNumbers =
      kHoldsInt8 | kHoldsInt16 | kHoldsFloat16 | kHoldsMatrix | kHoldsLocation;
  const Type& data = *pointer.element;
  const bool holds_more = (data.op == Op::Nop) | ((data.holds & (~kNumbers | m.storage_only)) != 0);
  const bool is_usual = is_any(pointer.storage, Function, Private, Input, Output);
  const bool is_invariant = m.decorations_of(n).has(Decoration::Invariant);
  return (n.size == 4) & is_usual & !holds_more & !is_invariant;
}

}  // namespace

bool allows_narrow(const Module& m, StorageClass storage, uint32_t width) {
  using enum Capability;
  const auto has = [&](Capability for_8, Capability for_16) {
    return m.has(width == 8 ? for_8 : for_16);
  };
  switch (storage) {
    case StorageBuffer:
    case PhysicalStorageBuffer: return has(StorageBuffer8BitAccess, StorageBuffer16BitAccess);
    case Uniform: return has(UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess);
    case PushConstant: return has(StoragePushConstant8, StoragePushConstant16);
    case Input:
    case Output: return width == 16 && m.has(StorageInputOutput16);
    case Workgroup:
      return has(WorkgroupMemoryExplicitLayout8BitAccessKHR,
                 WorkgroupMemoryExplicitLayout16BitAccessKHR);
    default: return false;
  }
}

bool check_layout_is_allowed(Module& m, const Node& n, const Type& type, StorageClass storage) {
  const bool in_buffer = is_any(storage, Uniform, StorageBuffer, PushConstant);
  if (in_buffer || !type.contains(kHoldsLayout | kHoldsBlock)) return true;
  const bool forbidden = is_any(storage, Function, Private) ? m.version > 0x10400
                         : storage == Workgroup
                             ? !m.has(Capability::WorkgroupMemoryExplicitLayoutKHR)
                             : storage == UniformConstant && !m.has(Capability::DescriptorHeapEXT);
  return !forbidden || m.fail(n, Vuid{"None-10684"}, "a type in ", storage,
                              " must not be a block, or have offsets or strides");
}

void restrict_to_stages(Module& m, const Node& n, StorageClass storage) {
  if (storage <= StorageBuffer && !is_any(storage, Output, Workgroup)) return;
  for (const StageRule& rule : kStageRules) {
    if (rarely(rule.storage != storage)) continue;
    if (usually(m.vulkan) || !rule.vulkan_only) m.only_in(n, rule.stages, rule.what, {rule.vuid});
    return;
  }
}

bool check_variable(Module& m, const Node& n) {
  n.use_flags |= n.function ? 0 : kUnreferenced;
  const Type& pointer = n.result_type();
  const auto storage = StorageClass(n.word(3));
  const Op wanted = n.op == Op::Variable ? Op::TypePointer : Op::TypeUntypedPointerKHR;
  if (pointer.op != wanted) return m.fail_hard(n, "the result type must be an ", wanted);
  if (storage != pointer.storage) {
    return m.fail_hard(n, "the storage class must be that of ", pointer, ": ", pointer.storage);
  }
  if ((storage == Function) != (n.function != 0)) {
    return m.fail_hard(n, "the storage class is Function inside of functions, and only there");
  }
  const ValidatorLimits& limits = m.options.limits;
  if (n.function ? m.local_variables++ == limits.local_variables
                 : m.variables.size() == limits.global_variables) {
    return m.fail(n, ErrorCode::Limit, "the limit is ",
                  n.function ? limits.local_variables : limits.global_variables,
                  n.function ? " local" : " global", " variables");
  }
  if (!n.function) m.variables.push_back(&n);
  if (usually(is_plain_variable(m, n, pointer))) return true;
  return check_contents(m, n, storage);
}

}  // namespace spry::validation
