// Weighted sampling, box filters and block matching: SPV_QCOM_image_processing and its successor.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

constexpr Pattern kTexture = of_type(TypeSampledImage);
constexpr Pattern kPoint = kReal.vector(2);
constexpr Pattern kTexel = kInteger.vector(2);

// clang-format off
constexpr Signature kRows[] = {
    {{ImageSampleWeightedQCOM}, kAny, {kTexture, kPoint, kTexture}},
    {{ImageBoxFilterQCOM}, kAny, {kTexture, kPoint, kPoint}},
    {{ImageBlockMatchSSDQCOM, ImageBlockMatchSADQCOM, ImageBlockMatchWindowSSDQCOM,
      ImageBlockMatchWindowSADQCOM, ImageBlockMatchGatherSSDQCOM, ImageBlockMatchGatherSADQCOM}, kAny,
     {kTexture, kTexel, kTexture, kTexel, kTexel}},
};
// clang-format on

/// The words of an OpSampledImage.
enum Half { kImage = 3, kSampler = 4 };

/// The pointer that one half of a sampled image was loaded from, or none.
const Node& source_of(const Module& m, const Node& value, Half half) {
  const Node& load = value.op == SampledImage ? m.def(value, half) : value;
  return load.op == Load ? m.def(load, 3) : kNoNode;
}

bool check_decorated(Module& m, const Node& n, size_t word, Half half, Decoration wanted) {
  const Node& pointer = source_of(m, m.def(n, word), half);
  return m.decorations_of(pointer).has(wanted) || m.decorations_of(*pointer.base).has(wanted) ||
         m.fail(n, half == kImage ? "the image of " : "the sampler of ", m.def(n, word),
                " must be loaded from a variable that is decorated ", wanted);
}

bool check_textures(Module& m, const Node& n) {
  using enum Decoration;
  const auto both = [&](Half half, Decoration wanted) {
    return check_decorated(m, n, 3, half, wanted) && check_decorated(m, n, 5, half, wanted);
  };
  switch (n.op) {
    case ImageBoxFilterQCOM: return true;
    case ImageSampleWeightedQCOM: return check_decorated(m, n, 5, kImage, WeightTextureQCOM);
    case ImageBlockMatchWindowSSDQCOM:
    case ImageBlockMatchWindowSADQCOM:
      return both(kImage, BlockMatchTextureQCOM) && both(kSampler, BlockMatchSamplerQCOM);
    default: return both(kImage, BlockMatchTextureQCOM);
  }
}

bool check_operands(Module& m, const Node& n) {
  if (!check_signature(m, n, kRows)) return false;
  for (const size_t word : {3, 5}) {
    const Type& texture = m.type_of(n, word);
    if (texture.op != TypeSampledImage || !texture.element->node->word(6)) continue;
    return m.fail(n, m.def(n, word), " must not be multisampled");
  }
  return true;
}

/// A decorated texture or sampler is for image processing alone.
void check_other_use(Module& m, const Node& n) {
  using enum Decoration;
  const Node& image = m.def(n, n.has_type ? 3 : 1);
  for (const Half half : {kImage, kSampler}) {
    const Node& pointer = source_of(m, image, half);
    const Decorations& own = m.decorations_of(pointer);
    const auto fail = [&] {
      m.fail(n, pointer, " is decorated for image processing, so ", n.op, " cannot use it");
    };
    if (own.has(WeightTextureQCOM, BlockMatchTextureQCOM)) fail();
    if (own.has(BlockMatchSamplerQCOM)) m.strictly(fail);
  }
}

}  // namespace

void check_image_processing(Module& m) {
  for (const Node& n : m.instructions()) {
    if (n.op_class() != OpClass::Image || n.op == SampledImage) continue;
    if (find_signature(kRows, n.op)) {
      if (check_textures(m, n)) m.strictly([&] { check_operands(m, n); });
    } else {
      check_other_use(m, n);
    }
  }
}

}  // namespace spry::validation
