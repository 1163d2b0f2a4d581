#include "interp/generate.hpp"

#include <cmath>
#include <numbers>

namespace spry::interp {
namespace {

double unit(uint64_t hash) { return (static_cast<double>(hash >> 12) + 0.5) * 0x1p-52; }

class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}
  uint64_t bits() { return state_ = mix(state_, 0); }
  uint64_t below(uint64_t bound) { return bits() % bound; }
  double between(double low, double high) { return low + (high - low) * unit(bits()); }
  /// -1, 0 or 1.
  uint64_t nudge() { return below(3) - 1; }

 private:
  uint64_t state_;
};

/// One of the module's constants of the same class as `format`, if a few tries find one.
const Scalar* pick_literal(Dice& dice, Format format, std::span<const Scalar> literals) {
  for (int tries = 0; tries < 4 && !literals.empty(); ++tries) {
    const Scalar& literal = literals[dice.below(literals.size())];
    if (is_float(literal.format) == is_float(format)) return &literal;
  }
  return nullptr;
}

uint64_t draw_integer(Dice& dice, Style style, Format format, std::span<const Scalar> literals) {
  switch (style) {
    case Style::Small: break;
    case Style::Edges: {
      const uint64_t width = info(format).bits;
      const std::array<uint64_t, 4> edges = {0, uint64_t{1} << (width - 1), width,
                                             uint64_t{1} << dice.below(width)};
      if (dice.below(2)) return edges[dice.below(edges.size())] + dice.nudge();
      break;
    }
    case Style::Wide: return dice.bits();
    case Style::Constants:
      if (const Scalar* literal = pick_literal(dice, format, literals)) {
        return literal->cell.bits + (dice.below(2) ? 0 : dice.nudge());
      }
      break;
    case Style::Signed: return dice.below(17) - (is_signed(format) ? 8 : 0);
    case Style::Coherent: return 1 + dice.below(4);
    case Style::Ones: return 1;
    case Style::Zeros: return 0;
    case Style::Sizes: return uint64_t{32} << dice.below(4);
  }
  return dice.below(4);
}

uint64_t draw_extreme_float(Dice& dice, Format format) {
  const uint64_t infinity = encode_float(format, INFINITY);
  const uint64_t least_normal = uint64_t{1} << info(format).fraction_bits;
  const std::array<uint64_t, 8> magnitudes = {
      0, 0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + least_normal / 2};
  const uint64_t sign = dice.below(2) << (info(format).bits - 1);
  return sign | magnitudes[dice.below(magnitudes.size())];
}

double draw_float(Dice& dice, Style style, Format format, std::span<const Scalar> literals) {
  constexpr std::array kEdges = {0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0};
  switch (style) {
    case Style::Edges:
      if (dice.below(2)) return kEdges[dice.below(kEdges.size())];
      return dice.between(-1, 1);
    case Style::Wide: {
      const auto exponent = static_cast<int>(dice.below(8));
      return std::ldexp(dice.between(-0.25, 0.25), exponent);
    }
    case Style::Constants:
      if (const Scalar* literal = pick_literal(dice, format, literals)) {
        const double value = decode_float(literal->format, literal->cell.bits);
        if (std::fabs(value) <= 1024) return dice.below(2) ? value : value + dice.between(-1, 1);
      }
      break;
    case Style::Signed: return dice.between(-2, 2);
    case Style::Zeros: return static_cast<double>(dice.below(3)) / 2;
    default: break;
  }
  return dice.between(0, 1);
}

}  // namespace

uint64_t generate(const Inputs& inputs, Key key, uint64_t offset, Format format,
                  std::span<const Scalar> literals, bool flushes) {
  const Style style = inputs.style;
  const bool coherent =
      style == Style::Coherent && (key.space == Space::Input || key.space == Space::InputBuiltIn);
  const uint64_t own_seed = mix(mix(inputs.seed, key.hash()), offset);
  if (coherent) key.element = 0;
  Dice dice(coherent ? mix(mix(inputs.seed, key.hash()), offset) : own_seed);

  if (format == Format::Bool) return dice.below(2);
  // Far apart, so that what they point to does not overlap.
  if (format == Format::Address) return (1 + dice.below(1 << 20)) << 24;
  if (!is_float(format)) return draw_integer(dice, style, format, literals) & mask_of(format);
  if (inputs.extreme_floats && flushes && !dice.below(4)) {
    return dice.bits() & mask_of(format) & ~encode_float(format, INFINITY);
  }
  if (inputs.extreme_floats && (style == Style::Edges || style == Style::Wide) && !dice.below(4)) {
    return style == Style::Edges ? draw_extreme_float(dice, format) : dice.bits() & mask_of(format);
  }
  const double jitter = coherent ? unit(own_seed) / 1024 : 0;
  return encode_float(format, draw_float(dice, style, format, literals) + jitter);
}

void Signature::add(Scalar scalar) {
  flags_ |= scalar.cell.flags & kInherited;
  if (!is_float(scalar.format)) return add(scalar.cell.bits);
  const double value = decode_float(scalar.format, scalar.cell.bits);
  slack_ = slack_ | scalar.cell.slack.limited();
  // An angle this large would swallow the other operands.
  const bool moderate = std::fabs(value) < 0x1p24;
  add(moderate ? 0 : std::isnan(value) ? 1 : scalar.cell.bits);
  if (moderate) phase_ += value * (0.5 + unit(hash_));
}

Cell Signature::value(Format format, uint32_t component) const {
  const double angle = phase_ + 2 * std::numbers::pi * unit(mix(hash_, component));
  const double wave = 0.5 + 0.499 * std::sin(angle);
  if (is_float(format)) return {encode_float(format, wave), flags_, slack_.times(1)};
  return {(1 + static_cast<uint64_t>(8 * wave)) & mask_of(format), flags_};
}

}  // namespace spry::interp
