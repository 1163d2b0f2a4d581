// Images. One that is sampled is an arbitrary function of the descriptors and the operands. One
// that is read and written is memory, so that a read sees an earlier write.
//
// A handle is a region's number. A sampled image has its sampler's in the upper half.
#include <algorithm>

#include "interp/generate.hpp"
#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

constexpr uint64_t kTexelBytes = 32;

/// How many components of a coordinate count; the rest may be anything. Takes a sampled image too.
uint32_t coordinate_count(const Execution& e, const Type& type) {
  const binary::Instruction* image = type.inst;
  if (image && image->op == Op::TypeSampledImage) image = e.program.types[type.element].inst;
  if (!image) return 0;
  const auto dim = Dim(image->word(3));
  const uint32_t layers = image->word(5) != 0;
  if (dim == Dim::Dim1D || dim == Dim::Buffer) return 1 + layers;
  return (dim == Dim::Dim3D || dim == Dim::Cube ? 3 : 2) + layers;
}

bool is_projective(Op op) {
  return op >= Op::ImageSampleProjImplicitLod && op <= Op::ImageSampleProjDrefExplicitLod;
}

/// The Image Operands mask is the only literal of an instruction that has one.
uint32_t operand_mask(const Execution& e) {
  if (e.step.operands.size() == e.step.arg_count) return 0;
  size_t at = 0;
  for (const grammar::OperandSpec spec : grammar::find(e.step.op)->operands.subspan(2)) {
    at += grammar::is_id(spec.kind);
  }
  uint32_t mask = e.word(at);
  // An optimizer may find that an offset is constant.
  if (mask & uint32_t(ImageOperands::ConstOffset)) {
    mask ^= uint32_t(ImageOperands::ConstOffset | ImageOperands::Offset);
  }
  return mask;
}

void add_cells(Signature& signature, const View& value, uint32_t limit = kNone) {
  for (uint32_t i = 0; i < std::min(value.size, limit); ++i)
    signature.add({value.format, value[i]});
}

Signature image_signature(const Execution& e) {
  const Cell handle = e.arg(0)[0];
  Signature signature(mix(e.machine().inputs().seed, uint64_t(e.step.op)));
  for (const uint64_t number : {handle.bits & low_bits(32), handle.bits >> 32}) {
    signature.add({Format::U64, {e.machine().region(number).key.hash(), handle.flags}});
  }
  return signature;
}

void set_result(Execution& e, const Signature& signature) {
  uint32_t index = 0;
  e.program.for_each_scalar(e.type(), {}, 0, [&](uint64_t, Format format) {
    e.set(index, signature.value(format, index));
    ++index;
  });
}

void query(Execution& e) {
  Signature signature = image_signature(e);
  add_cells(signature, e.arg(1));
  set_result(e, signature);
}

void sample(Execution& e) {
  Signature signature = image_signature(e);
  const View coordinate = e.arg(1);
  const uint32_t count =
      std::min(coordinate_count(e, *e.arg(0).type) + is_projective(e.step.op), coordinate.size);
  add_cells(signature, coordinate, count);
  signature.add(operand_mask(e));
  for (size_t i = 2; i < e.step.arg_count; ++i) add_cells(signature, e.arg(i));
  // An implicit level of detail depends on the quad.
  for (uint32_t i = 0; e.step.waits != Waits::Never && i < 2 * count; ++i) {
    signature.add({coordinate.format, e.machine().derivative(e, 1, i / 2, i % 2, true).cell()});
  }
  set_result(e, signature);
}

/// Small coordinates give offsets that a reader can follow; the others are hashed.
Cell texel_pointer(const Execution& e, Cell handle, const Type& image, const View& coordinate,
                   Cell sample_or_level) {
  constexpr std::array<uint32_t, 4> kFieldBits = {10, 10, 3, 3};
  std::array fields = {known(0), known(0), known(0), sample_or_level};
  for (uint32_t i = 0; i < std::min({coordinate_count(e, image), coordinate.size, 3u}); ++i) {
    fields[i] = coordinate[i];
  }
  uint64_t texel = 0, hash = 0, shift = 0;
  bool small = true;
  for (size_t i = 0; i < fields.size(); shift += kFieldBits[i++]) {
    handle.flags |= fields[i].flags & kInherited;
    small &= fields[i].bits >> kFieldBits[i] == 0;
    texel |= fields[i].bits << shift;
    hash = mix(hash, fields[i].bits);
  }
  if (!small) texel = uint64_t{1} << shift | (hash & low_bits(shift));
  return {handle.bits << 32 | texel * kTexelBytes, handle.flags};
}

/// Of a read or a write whose Image Operands mask, if it has one, is word `mask_at`.
Cell addressed_texel(const Execution& e, size_t mask_at) {
  const bool picks = e.word(mask_at) & uint32_t(ImageOperands::Lod | ImageOperands::Sample);
  return texel_pointer(e, e.arg(0)[0], *e.arg(0).type, e.arg(1),
                       picks ? e.arg(mask_at)[0] : known(0));
}

void read(Execution& e) {
  const Cell texel = addressed_texel(e, 2);
  if (!texel.defined()) return e.fill({0, texel.flags});
  const uint32_t first = e.step.op == Op::ImageSparseRead;  // after the residency code
  uint32_t index = 0;
  e.program.for_each_scalar(e.type(), {}, 0, [&](uint64_t, Format format) {
    const uint64_t at = uint64_t{index - first} * info(format).bytes;
    e.set(index,
          index < first ? known(1) : e.machine().read(e, {&texel, 1, Format::Pointer}, at, format));
    ++index;
  });
}

void write(Execution& e) {
  const Cell texel = addressed_texel(e, 3);
  e.machine().store(e, {&texel, 1, Format::Pointer}, *e.arg(2).type, e.arg(2));
}

void image_texel_pointer(Execution& e) {
  const size_t first = e.step.op == Op::UntypedImageTexelPointerEXT;  // after the image's type
  const View image = e.arg(first);
  const Type& type = first ? *e.arg(0).type : e.program.types[image.type->element];
  const Cell handle = e.machine().read(e, image, 0, Format::Handle);
  e.set(0, texel_pointer(e, handle, type, e.arg(first + 1), e.arg(first + 2)[0]));
}

using In = Components&;

}  // namespace

bool bind_image(Step& step) {
  switch (step.op) {
    case Op::SampledImage: return bind(step, [](In x) { return x.integer(x.u(0) | x.u(1) << 32); });
    case Op::Image: return bind(step, [](In x) { return x.integer(x.u(0) & low_bits(32)); });
    case Op::ImageSparseTexelsResident: return bind(step, [](In x) { return x.integer(x.u(0)); });
    case Op::ImageSampleImplicitLod:
    case Op::ImageSampleDrefImplicitLod:
    case Op::ImageSampleProjImplicitLod:
    case Op::ImageSampleProjDrefImplicitLod:
    case Op::ImageSparseSampleImplicitLod:
    case Op::ImageSparseSampleDrefImplicitLod:
    case Op::ImageQueryLod: return bind(step, sample, Waits::Subgroup);
    case Op::ImageSampleExplicitLod:
    case Op::ImageSampleDrefExplicitLod:
    case Op::ImageSampleProjExplicitLod:
    case Op::ImageSampleProjDrefExplicitLod:
    case Op::ImageSparseSampleExplicitLod:
    case Op::ImageSparseSampleDrefExplicitLod:
    case Op::ImageFetch:
    case Op::ImageGather:
    case Op::ImageDrefGather:
    case Op::ImageSparseFetch:
    case Op::ImageSparseGather:
    case Op::ImageSparseDrefGather: return bind(step, sample);
    case Op::ImageQuerySize:
    case Op::ImageQuerySizeLod:
    case Op::ImageQueryLevels:
    case Op::ImageQuerySamples: return bind(step, query);
    case Op::ImageRead:
    case Op::ImageSparseRead: return bind(step, read);
    case Op::ImageWrite: return bind(step, write);
    case Op::ImageTexelPointer:
    case Op::UntypedImageTexelPointerEXT: return bind(step, image_texel_pointer);
    default: return false;
  }
}

}  // namespace spry::interp
