// Textures, samplers and storage images. A handle is loaded after the other operands are made, so
// that it is in the block of its use.
#include "generator/context.hpp"

namespace spry::generator {

void Context::declare_images() {
  const auto image_of = [&](TypeRef scalar, uint32_t sampled, ImageFormat format) {
    return module_.handle(Op::TypeImage,
                          {scalar->id, word(Dim::Dim2D), 0, 0, 0, sampled, word(format)});
  };
  texture_ = image_of(module_.floating(32), 1, ImageFormat::Unknown);
  storage_image_ = image_of(uint_, 2, ImageFormat::Rgba32ui);
  sampler_ = module_.handle(Op::TypeSampler, {});
  sampled_ = module_.handle(Op::TypeSampledImage, {texture_->id});
  const std::pair<TypeRef, Resource::Kind> kinds[] = {
      {texture_, Resource::Kind::Texture},
      {sampler_, Resource::Kind::Sampler},
      {sampled_, Resource::Kind::TextureAndSampler},
      {storage_image_, Resource::Kind::StorageImage}};
  uint32_t binding = kFirstHandle;
  for (const auto& [type, kind] : kinds) {
    const uint32_t count = sometimes(Feature::DescriptorArrays, 60) ? random_.between(2, 3) : 1;
    if (count > 1 && type == storage_image_) {
      allow_indexing(Capability::StorageImageArrayDynamicIndexing,
                     Capability::StorageImageArrayNonUniformIndexing);
    } else if (count > 1) {
      allow_indexing(Capability::SampledImageArrayDynamicIndexing,
                     Capability::SampledImageArrayNonUniformIndexing);
    }
    const Id variable = module_.bind(binding, StorageClass::UniformConstant,
                                     count > 1 ? module_.array(type, count) : type);
    if (type == storage_image_) module_.decorate(variable, Decoration::Aliased);  // with parameters
    if (debug_) debug_->global(variable);
    handles_.push_back(variable);
    resources_.insert(resources_.end(), count,
                      {binding++, kind, List(size_t{4} * kImageSide * kImageSide)});
  }
}

Id Context::handle_address(TypeRef type) {
  for (const Id parameter : function_->handles) {
    if (type_of(parameter)->element == type && random_.chance(80)) return parameter;
  }
  for (const Id variable : handles_) {
    if (type_of(variable)->element == type) return variable;
    if (type_of(variable)->element->element == type) return any_descriptor(variable);
  }
  return 0;
}

Id Context::load_handle(TypeRef type) {
  if (type == sampled_ && random_.chance(40)) {
    return emit_once(Op::SampledImage, type, {load_handle(texture_), load_handle(sampler_)});
  }
  if (type == texture_ && random_.chance(20)) {
    return emit_once(Op::Image, type, {emit_once(Op::Load, sampled_, {handle_address(sampled_)})});
  }
  return emit_once(Op::Load, type, {handle_address(type)});
}

Id Context::texel_coordinate(Id row) {
  const Id column =
      random_.chance(60) ? module_.number(random_.below(2)) : masked(uint_, kImageSide - 1, 0);
  return emit(Op::CompositeConstruct, module_.vector(uint_, 2), {column, row});
}

/// In a portable module it is the centre of a texel, so that no rounding matters.
Id Context::texture_coordinate() {
  TypeRef pair = module_.vector(module_.floating(32), 2);
  const Id value = interpolant_ && random_.chance(50) ? interpolated(pair, 0)
                                                      : expression(pair, random_.pick({0, 1}));
  const Id tame = options_.portable ? value : clamped(value, -100, 100);
  const Id scaled = emit(Op::FMul, pair, {tame, module_.real(pair, 1.0 / kImageSide)});
  return emit(Op::FAdd, pair, {scaled, module_.real(pair, 0.5 / kImageSide)});
}

/// Four floats from 0 up to 1.
Id Context::texture_texel() {
  samples_textures_ = true;
  TypeRef real = module_.floating(32);
  TypeRef texel = module_.vector(real, 4);
  if (random_.chance(20)) {
    const Id coordinate = texel_coordinate(masked(uint_, kImageSide - 1, 0));
    return emit_once(
        Op::ImageFetch, texel,
        {load_handle(texture_), coordinate, word(ImageOperands::Lod), module_.number(0)});
  }
  List operands = {0, texture_coordinate()};
  const bool implicit = stage_ == ExecutionModel::Fragment && converged() && random_.chance(75);
  if (implicit) {
    function_->signature.needs_convergence = true;
    if (random_.chance(20))
      operands.insert(operands.end(), {word(ImageOperands::Bias), module_.real(real, 1)});
  } else if (random_.chance(20)) {
    operands.insert(operands.end(), {word(ImageOperands::Grad), operands[1], texture_coordinate()});
  } else {
    operands.insert(operands.end(), {word(ImageOperands::Lod), clamped(leaf(real), 0, 2)});
  }
  const auto take = [&] {
    operands[0] = load_handle(sampled_);
    return emit_once(implicit ? Op::ImageSampleImplicitLod : Op::ImageSampleExplicitLod, texel,
                     operands);
  };
  if (!may_nest() || random_.chance(implicit ? 40 : 70)) return take();
  // The coordinate is needed on one side only. Its derivative needs it in the whole quad.
  return choose(implicit ? uniform_condition() : condition(), take,
                [&] { return module_.real(texel, 0.5); });
}

Id Context::sample(TypeRef type, int) {
  TypeRef real = module_.floating(32);
  if (type != uint_ && (type != real || options_.portable)) return 0;
  const Id texel = texture_texel();
  const Id channel = part_of(texel, random_.below(4));
  if (type == real) return channel;
  return emit(Op::ConvertFToU, type, {emit(Op::FMul, real, {channel, module_.real(real, 256)})});
}

/// Each invocation has its own row of a storage image.
Id Context::read_image(TypeRef type, int) {
  if (type != uint_) return 0;
  const List operands = {texel_coordinate(function_->invocation), load_handle(storage_image_)};
  const Id texel = emit_once(Op::ImageRead, module_.vector(uint_, 4), {operands[1], operands[0]});
  return part_of(texel, random_.below(4));
}

bool Context::write_image() {
  const Id value = expression(module_.vector(uint_, 4), 1);
  if (random_.chance(40)) observe(read_image(uint_, 0));
  const Id coordinate = texel_coordinate(function_->invocation);
  emit_void(Op::ImageWrite, {load_handle(storage_image_), coordinate, value});
  if (random_.chance(40)) observe(read_image(uint_, 0));
  return true;
}

}  // namespace spry::generator
