// Loads from push constants and uniform buffers whose contents the host has declared.
#include "specialize/fold.hpp"

namespace spry::specialize {
namespace {

constexpr size_t kMaxChains = 16;  // between a variable and a load
constexpr int kMaxNesting = 16;    // of a loaded value

/// Part of a buffer.
struct Place {
  const Node* type;
  uint64_t offset = 0;
  MemberLayout layout = {};  // of the innermost struct member around it
  uint32_t lane_stride = 0;  // of a column of a row-major matrix
};

class KnownReader {
 public:
  KnownReader(Variant& variant, BufferName buffer, std::span<const KnownBytes> known)
      : variant_(variant), buffer_(buffer), known_(known) {}

  std::optional<Place> member(const Place& whole, uint64_t index) const {
    const Node& type = *whole.type;
    if (index >= variant_.member_count(type) || index > UINT32_MAX) return std::nullopt;
    const Node& part = variant_.arg(type, type.op == Op::TypeStruct ? index : 0);
    if (type.op == Op::TypeStruct && type.link) {
      const MemberLayout& layout = variant_.form().members[type.link + index];
      if (layout.offset == MemberLayout::kNoOffset) return std::nullopt;
      return Place{&part, whole.offset + layout.offset, layout};
    }
    Place place = {&part, whole.offset, whole.layout};
    uint32_t stride = 0;
    if (type.op == Op::TypeArray) {
      stride = type.link;
    } else if (type.op == Op::TypeVector) {
      stride = whole.lane_stride ? whole.lane_stride : scalar_bytes(part);
    } else if (type.op == Op::TypeMatrix) {
      stride = whole.layout.row_major ? scalar_bytes(part) : whole.layout.matrix_stride;
      if (whole.layout.row_major) place.lane_stride = whole.layout.matrix_stride;
    }
    place.offset += index * stride;
    return stride && place.offset <= UINT32_MAX ? std::optional(place) : std::nullopt;
  }

  const Node* read(const Place& place, int depth = 0) {
    const uint64_t count = variant_.member_count(*place.type);
    if (count == 0) return read_scalar(place);
    const std::span<const Node*> members = variant_.members(count);
    if (members.empty() || depth == kMaxNesting) return nullptr;
    for (size_t i = 0; i < members.size(); ++i) {
      const std::optional<Place> part = member(place, i);
      if (!part || !(members[i] = read(*part, depth + 1))) return nullptr;
    }
    return &variant_.intern(Op::ConstantComposite, place.type, Nodes(members));
  }

 private:
  /// Of a number, or of each in a vector; otherwise zero.
  uint32_t scalar_bytes(const Node& type) const {
    ir::Constant shape;
    return variant_.shape_of(type, shape) ? shape.type.width / 8 : 0;
  }

  const Node* read_scalar(const Place& place) {
    const uint32_t size = scalar_bytes(*place.type);
    uint64_t bits = 0;
    // Byte by byte, since ranges may meet or overlap within a number.
    for (uint32_t i = 0; i < size; ++i) {
      const std::byte* byte = find_byte(place.offset + i);
      if (!byte) return nullptr;
      bits |= uint64_t(*byte) << 8 * i;
    }
    return size ? &variant_.scalar(*place.type, bits) : nullptr;
  }

  const std::byte* find_byte(uint64_t offset) const {
    for (const KnownBytes& range : reversed(known_)) {
      const bool is_same_buffer =
          range.set == buffer_.set &&
          (range.set == KnownBytes::kPushConstants || range.binding == buffer_.binding);
      if (is_same_buffer && offset - range.offset < range.bytes.size())
        return &range.bytes[offset - range.offset];
    }
    return nullptr;
  }

  Variant& variant_;
  BufferName buffer_;
  std::span<const KnownBytes> known_;
};

}  // namespace

const Node* load_known(Variant& variant, const Node& pointer, std::span<const KnownBytes> known) {
  const Node* chains[kMaxChains];
  size_t count = 0;
  const Node* base = &pointer;
  for (; base->op == Op::AccessChain || base->op == Op::InBoundsAccessChain;
       base = &variant.arg(*base, 0)) {
    if (count == kMaxChains) return nullptr;
    chains[count++] = base;
  }
  if (base->op != Op::Variable || !base->link) return nullptr;

  KnownReader reader(variant, variant.form().buffers[base->link], known);
  std::optional<Place> place = Place{&variant.arg(variant.type(*base), 0)};
  while (count > 0) {
    const Node& chain = *chains[--count];
    for (size_t i = 1; i < chain.ref_count; ++i) {
      const std::optional<uint64_t> index = variant.scalar_bits(variant.arg(chain, i));
      if (!index || !(place = reader.member(*place, *index))) return nullptr;
    }
  }
  return reader.read(*place);
}

}  // namespace spry::specialize
