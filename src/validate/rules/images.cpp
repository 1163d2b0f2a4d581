// Image types and image instructions.
#include <bit>

#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using Operands = ImageOperands;

/// The operands of an OpTypeImage.
struct Image {
  explicit Image(const Type& type)
      : sampled_type(*type.element),
        dim(Dim(type.node->word(3))),
        arrayed(type.node->word(5)),
        multisampled(type.node->word(6)),
        sampled(type.node->word(7)),
        format(ImageFormat(type.node->word(8))) {}

  uint32_t plane_size() const {
    return is_any(dim, Dim::Dim1D, Dim::Buffer) ? 1 : is_any(dim, Dim::Dim3D, Dim::Cube) ? 3 : 2;
  }
  bool has_levels() const { return dim <= Dim::Cube; }

  const Type& sampled_type;
  Dim dim;
  uint32_t arrayed, multisampled, sampled;
  ImageFormat format;
};

/// What an instruction that accesses texels does, as bits.
enum Trait : uint32_t {
  kImplicit = 1,
  kExplicit = 2,
  kDref = 4,
  kProj = 8,
  kFetch = 16,
  kGather = 32,
  kReadTexel = 64,
  kWriteTexel = 128,
  kSparse = 256,
  kSample = kImplicit | kExplicit,
};

uint32_t traits_of(Op op) {
  // The sparse opcodes repeat the order of the plain ones.
  constexpr uint32_t kInOrder[] = {kImplicit,
                                   kExplicit,
                                   kDref | kImplicit,
                                   kDref | kExplicit,
                                   kProj | kImplicit,
                                   kProj | kExplicit,
                                   kProj | kDref | kImplicit,
                                   kProj | kDref | kExplicit,
                                   kFetch,
                                   kGather,
                                   kGather | kDref,
                                   kReadTexel,
                                   kWriteTexel};
  if (op >= Op::ImageSampleImplicitLod && op <= Op::ImageWrite) {
    return kInOrder[uint32_t(op) - uint32_t(Op::ImageSampleImplicitLod)];
  }
  if (op >= Op::ImageSparseSampleImplicitLod && op <= Op::ImageSparseDrefGather) {
    return kSparse | kInOrder[uint32_t(op) - uint32_t(Op::ImageSparseSampleImplicitLod)];
  }
  return op == Op::ImageSparseRead ? kSparse | kReadTexel : 0;
}

bool format_matches(ImageFormat format, const Type& type) {
  if (format == ImageFormat::Unknown) return true;
  const bool wide = is_any(format, ImageFormat::R64i, ImageFormat::R64ui);
  return type.is(format < ImageFormat::Rgba32i ? kFloat : kInt) && type.width == (wide ? 64 : 32);
}

bool check_vulkan_type(Module& m, const Node& n, const Image& image) {
  const Type& type = image.sampled_type;
  if (!type.is32(kInt | kFloat) && !(type.is(kInt) && type.width == 64)) {
    return m.fail(n, Vuid{"OpTypeImage-04656"},
                  "the sampled type must be a 32-bit float, or a 32- or 64-bit integer");
  }
  if (image.sampled == 0) return m.fail(n, Vuid{"OpTypeImage-04657"}, "Sampled must be 1 or 2");
  if (image.dim == Dim::Rect) return m.fail(n, Vuid{"OpTypeImage-09638"}, "Vulkan has no Rect");
  if (image.dim == Dim::SubpassData && image.arrayed) {
    return m.fail(n, Vuid{"OpTypeImage-06214"}, "SubpassData cannot be arrayed");
  }
  return format_matches(image.format, type) ||
         m.fail(n, Vuid{"Image-04965"}, "the format does not match the sampled type ", type);
}

bool check_image_type(Module& m, const Node& n) {
  const Image image(*n.summary);
  const Type& type = image.sampled_type;
  if (type.op != Op::TypeVoid && !type.is(kNumber)) {
    return m.fail(n, "the sampled type must be void or a numerical scalar");
  }

  if (n.word(4) > 2 || image.arrayed > 1 || image.multisampled > 1 || image.sampled > 2) {
    return m.fail(n, "Depth and Sampled are 0, 1 or 2; Arrayed and MS are 0 or 1");
  }
  if (is_any(image.dim, Dim::SubpassData, Dim::TileImageDataEXT)) {
    if (image.sampled != 2 || image.format != ImageFormat::Unknown) {
      return m.fail(n, Vuid{"OpTypeImage-06214"},
                    "this Dim needs Sampled 2 and the format Unknown");
    }
    if (image.dim != Dim::SubpassData && (type.op == Op::TypeVoid || n.word(4) || image.arrayed)) {
      return m.fail(n, "a tile image has a sampled type, and is neither arrayed nor of depth");
    }
  } else if (image.multisampled && image.sampled == 2 &&
             !m.has(Capability::StorageImageMultisample)) {
    return m.fail(n, "this needs the capability StorageImageMultisample");
  }
  if (m.opencl) {
    if (type.op != Op::TypeVoid || image.multisampled || image.sampled || n.size < 10) {
      return m.fail(n, "an OpenCL image has a void type, MS 0, Sampled 0 and an access qualifier");
    }
    return !image.arrayed || image.dim <= Dim::Dim2D || m.fail(n, "only 1D and 2D may be arrayed");
  }
  return !m.vulkan || check_vulkan_type(m, n, image);
}

bool check_sampled_type(Module& m, const Node& n) {
  const Type& type = *n.summary->element;
  if (type.op != Op::TypeImage) return m.fail(n, "the operand must be an image type");
  const Image image(type);
  if (image.sampled == 2) {
    return m.fail(n, Vuid{"OpTypeSampledImage-06671"}, "a storage image cannot be sampled");
  }
  return image.dim != Dim::Buffer || m.version < 0x10600 ||
         m.fail(n, "from SPIR-V 1.6, a Buffer image cannot be sampled");
}

/// One instruction that samples, fetches, gathers, reads or writes.
class TexelAccess {
 public:
  TexelAccess(Module& module, const Node& node, uint32_t traits, const Type& type)
      : m(module), n(node), traits_(traits), image_(type) {}

  bool check() {
    const size_t mask = is(kWriteTexel) ? 4 : is(kDref | kGather) ? 6 : 5;
    return check_texel() && check_image() && check_coordinate() && check_extra() &&
           check_operands(mask);
  }

 private:
  bool is(uint32_t any_of) const { return traits_ & any_of; }

  bool check_texel() {
    const Type* texel = is(kWriteTexel) ? &m.type_of(n, 3) : n.summary;
    if (is(kSparse)) {
      if (!texel->is_struct() || texel->count != 2 || !m.member(*texel, 0).is(kInt)) {
        return m.fail(n, "the result must be a structure of an integer and a texel");
      }
      texel = &m.member(*texel, 1);
    }
    texel_ = texel;
    if (!texel->is(kInt | kFloat, kScalarOrVector)) return m.fail(n, "the texel must be numerical");
    if (is(kDref) && !is(kGather)) {
      if (texel->form != kScalar) return m.fail(n, "the texel must be a scalar");
    } else if (!is(kReadTexel | kWriteTexel) || (is(kReadTexel) && m.vulkan)) {
      if (texel->count != 4) {
        return m.fail(n, Vuid{is(kReadTexel) ? "Result-04780" : nullptr},
                      "the texel must have 4 components");
      }
    } else if (is(kReadTexel) && m.opencl) {
      const bool depth = m.type_of(n, 3).node->word(4) != 0;
      if (depth ? !texel->is(kFloat) : texel->count != 4) {
        return m.fail(n, "the texel must have 4 components, or be a float for a depth image");
      }
    }
    return *texel->scalar == image_.sampled_type ||
           (image_.sampled_type.op == Op::TypeVoid && !is(kDref)) ||
           m.fail(n, "the texel's components must have the sampled type ", image_.sampled_type);
  }

  bool check_image() {
    if (is(kImplicit)) needs_derivatives(m, n);
    if (is(kSample | kGather) && image_.multisampled) {
      return m.fail(n, "a multisampled image cannot be sampled or gathered from");
    }
    if (is(kProj) && (image_.arrayed || (image_.dim > Dim::Dim3D && image_.dim != Dim::Rect))) {
      return m.fail(n, "projection needs a 1D, 2D, 3D or Rect image that is not arrayed");
    }
    if (is(kGather) && !is_any(image_.dim, Dim::Dim2D, Dim::Cube, Dim::Rect)) {
      return m.fail(n, "gathering needs a 2D, Cube or Rect image");
    }
    if (is(kFetch) && (image_.dim == Dim::Cube || image_.sampled != 1)) {
      return m.fail(n, "fetching needs an image with Sampled 1 that is not a Cube");
    }
    if (is(kDref) && m.vulkan && image_.dim == Dim::Dim3D) {
      return m.fail(n, Vuid{"OpImage-04777"}, "a depth comparison cannot use a 3D image");
    }
    return !is(kReadTexel | kWriteTexel) || check_storage_image();
  }

  bool check_storage_image() {
    using enum Capability;
    const auto needs = [&](bool when, Capability capability) {
      return !when || m.has(capability) ||
             m.fail(n, "this image needs the capability ", capability);
    };
    if (image_.sampled == 1) return m.fail(n, "the image must have Sampled 0 or 2");
    if (image_.dim == Dim::TileImageDataEXT) return m.fail(n, "this cannot access a tile image");
    if (image_.dim == Dim::SubpassData) {
      m.only_in(n, kFragment, "reading SubpassData");
      return !is(kSparse | kWriteTexel) || m.fail(n, "only OpImageRead accesses SubpassData");
    }
    const bool storage = image_.sampled == 2;
    return needs(storage && image_.dim == Dim::Dim1D, Image1D) &&
           needs(storage && image_.dim == Dim::Rect, ImageRect) &&
           needs(storage && image_.dim == Dim::Buffer, ImageBuffer) &&
           needs(storage && image_.dim == Dim::Cube && image_.arrayed, ImageCubeArray) &&
           needs(storage && image_.multisampled && image_.arrayed, ImageMSArray) &&
           needs(m.vulkan && image_.format == ImageFormat::Unknown,
                 is(kReadTexel) ? StorageImageReadWithoutFormat : StorageImageWriteWithoutFormat);
  }

  bool check_coordinate() {
    const size_t word = is(kWriteTexel) ? 2 : 4;
    uint8_t kinds = is(kSample | kGather) ? kFloat : kInt;
    if (is(kExplicit) && !is(kDref | kProj) && m.has(Capability::Kernel)) kinds |= kInt;
    if (is(kReadTexel | kWriteTexel) && !m.vulkan) kinds |= kFloat;
    if (!expect(m, n, word, several(kinds).bits(32), "the coordinate")) return false;
    if (rarely(image_.dim == Dim::SubpassData) && m.vulkan && !is_zero(m.def(n, word))) {
      return m.fail(n, Vuid{"SubpassData-04660"}, "the coordinate must be the constant (0, 0)");
    }
    // A cube's texel is addressed by its face, which includes the layer.
    const bool by_face = image_.dim == Dim::Cube && is(kReadTexel | kWriteTexel);
    const uint32_t wanted = by_face ? 3 : image_.plane_size() + image_.arrayed + is(kProj);
    return m.type_of(n, word).count >= wanted ||
           m.fail(n, "the coordinate needs at least ", wanted, " components");
  }

  bool is_zero(const Node& vector) const {
    return vector.op == Op::ConstantNull ||
           (vector.op == Op::ConstantComposite && !m.def(vector, 3).word(3) &&
            !m.def(vector, 4).word(3));
  }

  bool check_extra() {
    if (is(kDref)) return expect(m, n, 5, kF32, "the depth reference");
    if (!is(kGather)) return true;
    return expect(m, n, 5, kI32, "the component") &&
           (!m.vulkan || m.def(n, 5).is_constant() ||
            m.fail(n, Vuid{"OpImageGather-04664"}, "the component must be a constant"));
  }

  bool check_operands(size_t word) {
    using enum ImageOperands;
    const uint32_t mask = n.word(word++);
    if (image_.multisampled != has_bit(mask, Sample)) {
      return m.fail(n, "the Sample operand is for a multisampled image, which needs it");
    }
    if (std::popcount(mask & uint32_t(Offset | ConstOffset | ConstOffsets | Offsets)) > 1) {
      return m.fail(n, "there is at most one of Offset, ConstOffset, ConstOffsets and Offsets");
    }
    if (has_bit(mask, Offset | ConstOffset | ConstOffsets) && rarely(image_.sampled != 1) &&
        m.vulkan) {
      m.strict(n, Vuid{"Offset-04865"}, "an offset is for an image with Sampled 1");
    }
    if (has_bit(mask, Lod) && has_bit(mask, Grad))
      return m.fail(n, "Lod and Grad exclude each other");
    if (m.opencl && has_bit(mask, is(kWriteTexel) ? ~0u : uint32_t(ConstOffset))) {
      return m.fail(n, "OpenCL does not allow this image operand");
    }
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
      const uint32_t bit = rest & (0 - rest);
      if (!takes(Operands(bit), mask)) {
        return m.fail(n, "the ", Part(OperandKind::ImageOperands, bit),
                      " operand does not go with this instruction, image and other operands");
      }
      if (!check_operand(Operands(bit), word)) return false;
      word += grammar::find(OperandKind::ImageOperands, bit)->parameters.size();
    }
    return true;
  }

  bool takes(Operands operand, uint32_t mask) const {
    using enum ImageOperands;
    const bool amd_gather = is(kGather) && !is(kDref) && m.has(Capability::ImageGatherBiasLodAMD);
    const bool levels = image_.has_levels() && !image_.multisampled;
    switch (operand) {
      case Bias: return levels && (is(kImplicit) || amd_gather);
      case Lod:
        return levels &&
               (is(kExplicit | kFetch) || amd_gather ||
                (is(kReadTexel | kWriteTexel) && m.has(Capability::ImageReadWriteLodAMD)));
      case Grad: return is(kExplicit);
      case Offset:
      case ConstOffset: return image_.dim != Dim::Cube;
      case Offsets:
      case ConstOffsets: return is(kGather) && image_.dim != Dim::Cube;
      case MinLod: return levels && (is(kImplicit) || has_bit(mask, Grad));
      case MakeTexelAvailable: return is(kWriteTexel) && has_bit(mask, NonPrivateTexel);
      case MakeTexelVisible: return is(kReadTexel) && has_bit(mask, NonPrivateTexel);
      case SignExtend: return !has_bit(mask, ZeroExtend);
      default: return true;
    }
  }

  bool check_extending(bool sign) {
    if (!texel_->is(sign ? kInt : kUnsigned, kScalarOrVector)) {
      return m.fail(
          n, StrictIf{is(kWriteTexel)},
          sign ? "SignExtend needs an integer texel" : "ZeroExtend needs an unsigned texel");
    }
    const bool signed_format =
        (image_.format >= ImageFormat::Rgba32i && image_.format < ImageFormat::Rgba32ui) ||
        image_.format == ImageFormat::R64i;
    return !m.vulkan || image_.format == ImageFormat::Unknown || sign == signed_format ||
           m.fail(n, Vuid{"Image-04965"},
                  "the extension must match the signedness of the image's format");
  }

  bool check_operand(Operands operand, size_t word) {
    using enum ImageOperands;
    const auto in_plane = [&](Pattern component) {
      return image_.plane_size() == 1 ? component : component.vector(image_.plane_size());
    };
    switch (operand) {
      case Bias: return expect(m, n, word, kF32, "Bias");
      case MinLod: return expect(m, n, word, kF32, "MinLod");
      case Lod: return expect(m, n, word, is(kExplicit | kGather) ? kF32 : kI32, "Lod");
      case Sample: return expect(m, n, word, kI32, "Sample");
      case Grad:
        return expect(m, n, word, in_plane(kF32), "dx") &&
               expect(m, n, word + 1, in_plane(kF32), "dy");
      case ConstOffset: return expect(m, n, word, in_plane(kI32).constant(), "ConstOffset");
      case Offset:
        if (m.vulkan && !is(kGather) && !m.options.before_hlsl_legalization &&
            !m.options.allow_offset_texture_operand) {
          return m.fail(n, Vuid{"VUID-RuntimeSpirv-Offset-10213"}, "only a gather takes Offset");
        }
        return expect(m, n, word, in_plane(kI32), "Offset");
      case ConstOffsets:
        return expect(m, n, word, kI32.vector(2).array(4).constant(), "ConstOffsets");
      case MakeTexelAvailable:
      case MakeTexelVisible: return check_memory_scope(m, n, word);
      case SignExtend:
      case ZeroExtend: return check_extending(operand == SignExtend);
      default: return true;
    }
  }

  Module& m;
  const Node& n;
  uint32_t traits_;
  Image image_;
  const Type* texel_ = nullptr;
};

[[gnu::cold]] bool check_texel_pointer(Module& m, const Node& n) {
  using enum ImageFormat;
  const bool untyped = n.op != Op::ImageTexelPointer;
  const Type& result = n.result_type();
  if (result.storage != StorageClass::Image) return m.fail(n, "the result must point into Image");
  const size_t word = untyped ? 4 : 3;
  const Type& type = untyped ? m.type(n, 3) : *m.type_of(n, 3).element;
  if (!m.type_of(n, word).is_pointer() || type.op != Op::TypeImage) {
    return m.fail(n, m.def(n, word), " must point to an image");
  }
  const Image image(type);
  const bool halves =
      m.has(Capability::AtomicFloat16VectorNV) && is_any(image.format, Rg16f, Rgba16f);
  if (*result.element && *result.element != image.sampled_type && !halves) {
    return m.fail(n, "the result must point to the sampled type ", image.sampled_type);
  }
  if (is_any(image.dim, Dim::SubpassData, Dim::TileImageDataEXT) ||
      (image.arrayed && !is_any(image.dim, Dim::Dim1D, Dim::Dim2D, Dim::Cube))) {
    return m.fail(n, "an image of this Dim has no texel pointers");
  }
  const uint32_t size = image.dim == Dim::Cube ? 3 : image.plane_size() + image.arrayed;
  if (!expect(m, n, word + 1, size == 1 ? kInteger : kInteger.vector(size), "the coordinate") ||
      !expect(m, n, word + 2, kInteger, "the sample")) {
    return false;
  }
  if (!image.multisampled && m.integer(n, word + 2) != 0u) {
    return m.fail(n, "the sample must be the constant 0, as the image is not multisampled");
  }
  return !m.vulkan || halves || is_any(image.format, R64i, R64ui, R32f, R32i, R32ui) ||
         m.fail(n,
                Vuid{untyped ? "OpUntypedImageTexelPointerEXT-11416" : "OpImageTexelPointer-04658"},
                "the format must be R64i, R64ui, R32f, R32i or R32ui");
}

bool check_combine(Module& m, const Node& n) {
  n.use_flags |= kRestricted;
  if (!expect_result(m, n, of_type(Op::TypeSampledImage)) ||
      !expect(m, n, 3, of_type(Op::TypeImage), "the image") ||
      !expect(m, n, 4, of_type(Op::TypeSampler), "the sampler")) {
    return false;
  }
  const Node& given = *m.type_of(n, 3).node;
  const Node& wanted = *n.result_type().element->node;
  for (const size_t word : {2, 3, 5, 6, 7, 8, 9}) {
    if (given.word(word) == wanted.word(word)) continue;
    return m.fail(n, "the image must have the type ", wanted, ", except perhaps for its Depth");
  }
  return true;
}

bool check_query(Module& m, const Node& n, const Image& image) {
  if (image.dim == Dim::TileImageDataEXT) return m.fail(n, "a tile image cannot be queried");
  const uint32_t size = (image.dim == Dim::Cube ? 2 : image.plane_size()) + image.arrayed;
  const Pattern sizes = size == 1 ? kInteger : kInteger.vector(size);
  if (is_any(n.op, Op::ImageQuerySizeLod, Op::ImageQueryLod, Op::ImageQueryLevels)) {
    if (!image.has_levels()) return m.fail(n, "the image must be 1D, 2D, 3D or a Cube");
    if (m.vulkan && image.sampled != 1) {
      return m.fail(n, Vuid{"OpImageQuerySizeLod-04659"}, "the image must have Sampled 1");
    }
  }
  switch (n.op) {
    case Op::ImageQuerySizeLod:
      if (image.multisampled) return m.fail(n, "a multisampled image has no levels");
      return expect_result(m, n, sizes) && expect(m, n, 4, kI32, "the level");
    case Op::ImageQuerySize:
      if (image.has_levels() ? image.sampled == 1 && !image.multisampled
                             : image.dim > Dim::Buffer) {
        return m.fail(n, "the image must be a Rect, a Buffer, multisampled or not sampled");
      }
      return expect_result(m, n, sizes);
    case Op::ImageQueryLod:
      needs_derivatives(m, n);
      return expect_result(m, n, kReal.vector(2)) &&
             expect(m, n, 4, kFloats.bits(32), "the coordinate") &&
             (m.type_of(n, 4).count >= image.plane_size() ||
              m.fail(n, "the coordinate needs at least ", image.plane_size(), " components"));
    case Op::ImageQuerySamples:
      if (image.dim != Dim::Dim2D || !image.multisampled) {
        return m.fail(n, "the image must be 2D and multisampled");
      }
      [[fallthrough]];
    default: return expect_result(m, n, kInteger);
  }
}

}  // namespace

void needs_derivatives(Module& m, const Node& n) {
  m.only_in(n, kFragment | kCompute | kMeshExt | kTaskExt, "a derivative");
  // With no mode they give zero under NVIDIA's older extension, which glslang then leaves out.
  if (n.op_class() == OpClass::Derivative && !m.has_extension("SPV_KHR_compute_shader_derivatives"))
    return;
  m.forbid(n, kLacksDerivativeGroup,
           "outside of Fragment, a derivative needs a DerivativeGroup execution mode");
}

bool check_derivative(Module& m, const Node& n) {
  needs_derivatives(m, n);
  return n.result_type().width == 32 ||
         (n.result_type().width == 16 && m.has_extension("SPV_AMD_gpu_shader_half_float")) ||
         m.fail(n, "the components must have 32 bits");
}

bool check_image(Module& m, const Node& n) {
  switch (n.op) {
    case Op::TypeImage: return check_image_type(m, n);
    case Op::TypeSampledImage: return check_sampled_type(m, n);
    case Op::ImageTexelPointer:
    case Op::UntypedImageTexelPointerEXT: return check_texel_pointer(m, n);
    case Op::SampledImage: return check_combine(m, n);
    case Op::ColorAttachmentReadEXT: {
      const Image image(m.type_of(n, 3));
      return (image.dim == Dim::TileImageDataEXT &&
              image.sampled_type == *n.result_type().scalar) ||
             m.fail(n, "the attachment must be a tile image of the result's component type");
    }
    case Op::Image:
      return expect(m, n, 3, of_type(Op::TypeSampledImage), "the operand") &&
             (*m.type_of(n, 3).element == n.result_type() ||
              m.fail(n, "the result type must be ", *m.type_of(n, 3).element));
    default: break;
  }
  const uint32_t traits = traits_of(n.op);
  if (!traits && (n.op < Op::ImageQueryFormat || n.op > Op::ImageQuerySamples)) return true;
  const size_t word = n.has_type ? 3 : 1;
  const bool combined = (traits & (kSample | kGather)) || n.op == Op::ImageQueryLod;
  if (!expect(m, n, word, of_type(combined ? Op::TypeSampledImage : Op::TypeImage), "the image")) {
    return false;
  }
  const Type& type = combined ? *m.type_of(n, word).element : m.type_of(n, word);
  return traits ? TexelAccess(m, n, traits, type).check() : check_query(m, n, Image(type));
}

}  // namespace spry::validation
