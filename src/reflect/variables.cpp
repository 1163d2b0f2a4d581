#include "reflect/variables.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/pointers.hpp"
#include "reflect/uses.hpp"
#include "reflect/vulkan.hpp"

namespace spry::reflection {
namespace {

using namespace ir;

const Inst* image_in(const Inst* type) {
  if (type->op == Op::TypeSampledImage) type = type->arg(0);
  return type->op == Op::TypeImage ? type : nullptr;
}

bool is_bindable(StorageClass storage) {
  using enum StorageClass;
  return storage == StorageBuffer || storage == Uniform || storage == UniformConstant ||
         storage == TileAttachmentQCOM;
}

/// By Vulkan's table "Shader Resource and Storage Class Correspondence". `type` is no array.
std::optional<DescriptorType> descriptor_type(const Global& global, const Inst* type,
                                              bool nv_rays) {
  using enum DescriptorType;
  if (global.storage == StorageClass::StorageBuffer) return StorageBuffer;
  if (global.storage == StorageClass::Uniform)
    return type->has(kBufferBlock) ? StorageBuffer : UniformBuffer;
  if (type->op == Op::TypeSampler) return Sampler;
  if (type->op == Op::TypeTensorARM) return TensorARM;
  if (type->op == Op::TypeAccelerationStructureKHR)
    return nv_rays ? AccelerationStructureNV : AccelerationStructure;
  const Inst* image = image_in(type);
  if (!image) return std::nullopt;
  const auto dim = Dim(image->literal(0));
  const bool is_storage = image->literal(4) == 2;
  if (dim == Dim::SubpassData) return InputAttachment;
  if (dim == Dim::Buffer) return is_storage ? StorageTexelBuffer : UniformTexelBuffer;
  if (image != type) return CombinedImageSampler;
  if (global.notes.weights) return SampleWeightImageQCOM;
  if (global.notes.block_match) return BlockMatchImageQCOM;
  return is_storage ? StorageImage : SampledImage;
}

uint8_t allowed_access(DescriptorType type, const Notes& notes, const Shape& block) {
  using enum DescriptorType;
  if (type != StorageBuffer && type != StorageImage && type != StorageTexelBuffer &&
      type != TensorARM)
    return kReads;
  return (notes.non_readable || block.non_readable ? 0 : kReads) |
         (notes.non_writable || block.non_writable ? 0 : kWrites);
}

std::string name_of(Context& context, const Global& global, const Shape& block) {
  const std::string_view name =
      global.notes.name.empty() && !block.members.empty() ? block.notes.name : global.notes.name;
  return context.spend(name.size()) ? std::string(name) : "";
}

void add_binding(Context& context, Types& types, Global& global, bool nv_rays) {
  const Shape& whole = types[global.type];
  Inst* type = whole.innermost;
  const std::optional<DescriptorType> kind = descriptor_type(global, type, nv_rays);
  if (!kind) return;
  global.index = uint32_t(context.out.bindings.size());
  global.allowed = allowed_access(*kind, global.notes, types[type]);
  Reflection::Binding& binding = context.out.bindings.emplace_back();
  binding.set = global.notes.set.value_or(0);
  binding.binding = global.notes.binding.value_or(0);
  binding.unassigned = !global.notes.binding;
  binding.name = name_of(context, global, types[type]);
  binding.descriptor_type = *kind;
  binding.count = narrowed(whole.count);
  binding.runtime_sized = whole.runtime_sized;
  if (type->op == Op::TypeStruct) binding.type = types.index_of(type);
  if (const Inst* image = image_in(type)) {
    binding.image = {.dim = Dim(image->literal(0)),
                     .arrayed = image->literal(2) != 0,
                     .multisampled = image->literal(3) != 0,
                     .depth = image->literal(1) == 1,
                     .format = format_of(ImageFormat(image->literal(5))),
                     .texel_type = types.index_of(image->arg(0)),
                     .input_attachment = global.notes.input_attachment};
  }
}

void add_block(Context& context, Types& types, Global& global,
               std::vector<Reflection::Block>& list) {
  const Shape& shape = types[global.type];
  if (!context.spend(shape.members.size())) return;
  uint32_t begin = shape.members.empty() ? 0 : UINT32_MAX;
  for (const Notes& member : shape.members)
    begin = std::min(begin, member.offset.value_or(0) & ~3u);
  Size size = narrowed(aligned(shape.size, 4));
  if (size.known) size.value -= begin;
  global.index = uint32_t(list.size());
  list.push_back({name_of(context, global, shape), types.index_of(global.type), begin, size});
}

}  // namespace

void list_globals(Context& context, Types& types, InstMap<Global*>& globals) {
  Vec<Global*> bound(context.scratch);
  for (Inst* inst : context.module.globals) {
    if (!is_variable(inst)) continue;
    Inst* type = inst->op == Op::Variable ? pointee_of(inst) : inst->arg(0);
    Global* global = context.scratch.make<Global>();
    *global = {inst, StorageClass(inst->literal(0)), type, read_notes(inst)};
    globals.set(inst, global);
    if (global->storage == StorageClass::PushConstant) {
      add_block(context, types, *global, context.out.push_constants);
    } else if (global->storage == StorageClass::ShaderRecordBufferKHR) {
      add_block(context, types, *global, context.out.shader_records);
    } else if (is_bindable(global->storage) && !global->notes.built_in) {
      bound.push_back(global);
    }
  }
  const auto place = [](const Global* global) {
    return std::tuple(global->notes.set.value_or(0), global->notes.binding.value_or(0),
                      global->inst->id);
  };
  std::sort(bound.begin(), bound.end(),
            [&](const Global* a, const Global* b) { return place(a) < place(b); });
  const bool nv_rays = declares(context.module, Capability::RayTracingNV);
  context.out.bindings.reserve(bound.size());
  for (Global* global : bound) add_binding(context, types, *global, nv_rays);
}

}  // namespace spry::reflection
