#include "reflect/variables.hpp"

#include <algorithm>
#include <tuple>

#include "reflect/uses.hpp"
#include "reflect/vulkan.hpp"

namespace spry::reflection {
namespace {

const Def* image_in(Types& types, const Def& type) {
  const Def& image = type.op == Op::TypeSampledImage ? types.part_of(type) : type;
  return image.op == Op::TypeImage ? &image : nullptr;
}

bool is_bindable(StorageClass storage) {
  using enum StorageClass;
  return storage == StorageBuffer || storage == Uniform || storage == UniformConstant ||
         storage == TileAttachmentQCOM;
}

/// By Vulkan's table "Shader Resource and Storage Class Correspondence". `type` is no array.
std::optional<DescriptorType> descriptor_type(Types& types, const Global& global, Def& type,
                                              bool nv_rays) {
  using enum DescriptorType;
  if (global.storage == StorageClass::StorageBuffer) return StorageBuffer;
  if (global.storage == StorageClass::Uniform)
    return types[type].notes.buffer_block ? StorageBuffer : UniformBuffer;
  if (type.op == Op::TypeSampler) return Sampler;
  if (type.op == Op::TypeTensorARM) return TensorARM;
  if (type.op == Op::TypeAccelerationStructureKHR)
    return nv_rays ? AccelerationStructureNV : AccelerationStructure;
  const Def* image = image_in(types, type);
  if (!image) return std::nullopt;
  const auto dim = Dim(image->word(3));
  const bool is_storage = image->word(7) == 2;
  if (dim == Dim::SubpassData) return InputAttachment;
  if (dim == Dim::Buffer) return is_storage ? StorageTexelBuffer : UniformTexelBuffer;
  if (image != &type) return CombinedImageSampler;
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
  const Shape& whole = types[*global.type];
  Def& type = *whole.innermost;
  const std::optional<DescriptorType> kind = descriptor_type(types, global, type, nv_rays);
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
  if (type.op == Op::TypeStruct) binding.type = types.index_of(type);
  if (const Def* image = image_in(types, type)) {
    binding.image = {.dim = Dim(image->word(3)),
                     .arrayed = image->word(5) != 0,
                     .multisampled = image->word(6) != 0,
                     .depth = image->word(4) == 1,
                     .format = format_of(ImageFormat(image->word(8))),
                     .texel_type = types.index_of(types.part_of(*image)),
                     .input_attachment = global.notes.input_attachment};
  }
}

void add_block(Context& context, Types& types, Global& global,
               std::vector<Reflection::Block>& list) {
  const Shape& shape = types[*global.type];
  if (!context.spend(shape.members.size())) return;
  uint32_t begin = shape.members.empty() ? 0 : UINT32_MAX;
  for (const Notes& member : shape.members)
    begin = std::min(begin, member.offset.value_or(0) & ~3u);
  Size size = narrowed(aligned(shape.size, 4));
  if (size.known) size.value -= begin;
  global.index = uint32_t(list.size());
  list.push_back({name_of(context, global, shape), types.index_of(*global.type), begin, size});
}

}  // namespace

std::span<Global> list_globals(Context& context, Types& types) {
  Index& index = context.index;
  Vec<Global> globals(context.scratch);
  globals.reserve(index.variables.size());
  Vec<Global*> bound(context.scratch);
  for (Def* def : index.variables) {
    Def* type = &index.none();
    if (def->op == Op::UntypedVariableKHR) {
      if (def->size > 4) type = &index.type_in(*def, 4);
    } else if (const Def& pointer = index.type_in(*def, 1); pointer.op == Op::TypePointer) {
      type = &index.type_in(pointer, 3);
    }
    Global& global =
        globals.push_back({def, StorageClass(def->word(3)), type, read_notes(context, *def)});
    def->row = globals.size();
    if (global.storage == StorageClass::PushConstant) {
      add_block(context, types, global, context.out.push_constants);
    } else if (global.storage == StorageClass::ShaderRecordBufferKHR) {
      add_block(context, types, global, context.out.shader_records);
    } else if (is_bindable(global.storage) && !global.notes.built_in) {
      bound.push_back(&global);
    }
  }
  const auto place = [](const Global* global) {
    return std::tuple(global->notes.set.value_or(0), global->notes.binding.value_or(0),
                      global->def->word(2));
  };
  std::sort(bound.begin(), bound.end(),
            [&](const Global* a, const Global* b) { return place(a) < place(b); });
  const bool nv_rays =
      std::any_of(index.preamble.begin(), index.preamble.end(), [](const Instruction& inst) {
        return inst.op == Op::Capability && Capability(inst.word(1)) == Capability::RayTracingNV;
      });
  context.out.bindings.reserve(bound.size());
  for (Global* global : bound) add_binding(context, types, *global, nv_rays);
  return {globals.data(), globals.size()};
}

}  // namespace spry::reflection
