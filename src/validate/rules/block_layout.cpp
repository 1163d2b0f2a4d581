#include "validate/rules/block_layout.hpp"

#include <bit>
#include <vector>

namespace spry::validation {
namespace {

using enum StorageClass;

constexpr uint64_t kHuge = uint64_t{1} << 48;  // sizes saturate here
constexpr const char* kRuleNames[] = {"the standard uniform buffer layout",
                                      "the standard storage buffer layout", "the scalar layout"};

uint64_t round_up(uint64_t value, uint32_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

uint32_t vector_alignment(uint32_t component, uint32_t count) {
  return component * (count <= 2 ? std::max(count, 1u) : 4);
}

/// The offsets modulo 16 at which a vector of this size improperly straddles.
uint16_t straddles_at(uint64_t size) {
  return uint16_t(size > 16 ? 0xfffe : 0xffff0000u >> (size - 1));
}

}  // namespace

void LayoutChecker::require(const Type& type, StorageClass storage, bool strict) {
  const ValidatorOptions& options = m.options;
  const bool uniform = storage == Uniform && m.decorations_of(type).has(Decoration::Block);
  Rules rules = uniform && !options.uniform_buffer_standard_layout ? kExtended : kBase;
  if (storage == Workgroup ? options.workgroup_scalar_block_layout : options.scalar_block_layout) {
    rules = kScalarRules;
  }
  if (rarely(options.skip_block_layout | !(m.vulkan | (storage == PhysicalStorageBuffer))))
    rules = kExplicit;
  if (rarely(!type)) return;
  if (!last_root_) required_.assign(m.types.size(), 0);
  last_root_ = std::max(last_root_, m.index(type));
  required_[m.index(type)] |= uint16_t(0x11 << rules | (strict ? 0 : kFirm));
}

/// A structure that is no block may hold blocks, each of which becomes a descriptor when it is
/// split.
void LayoutChecker::require_held_blocks(StorageClass storage) {
  std::vector<bool> held(m.types.size());
  for (const Node* variable : m.buffers) {
    if (variable->result_type().storage == storage) held[m.index(m.data_type(*variable))] = true;
  }
  for (size_t i = held.size() - 1; i > 0; --i) {
    if (!held[i]) continue;
    const Type& type = *m.types[i].innermost;
    if (m.is_block(type)) {
      require(type, storage, true);
    } else if (type.is_struct()) {
      for (uint32_t k = 0; k < type.count; ++k) held[m.index(m.member(type, k))] = true;
    }
  }
}

void LayoutChecker::find_roots() {
  bool holds_blocks = false;
  for (const Node* variable : m.buffers) {
    const StorageClass storage = variable->result_type().storage;
    if (rarely(storage == Workgroup) && !m.has(Capability::WorkgroupMemoryExplicitLayoutKHR))
      continue;
    const Type& data = m.data_type(*variable);
    if (usually(m.is_block(data))) {
      require(*data.innermost, storage,
              storage == StorageBuffer &&
                  m.decorations_of(*data.innermost).has(Decoration::BufferBlock));
    } else {
      holds_blocks |= data.contains(kHoldsBlock);
    }
  }
  if (rarely(holds_blocks)) {
    for (const StorageClass storage : {Uniform, StorageBuffer}) require_held_blocks(storage);
  }
  for (size_t i = 1; m.has(Capability::PhysicalStorageBufferAddresses) && i < m.types.size(); ++i) {
    const Type& type = m.types[i];
    if (type.storage == PhysicalStorageBuffer &&
        m.decorations_of(*type.element).has(Decoration::Block)) {
      require(*type.element, type.storage);
    }
  }
  if (usually(m.laid_out.empty())) return;
  for (const auto& [type, storage, strict] : m.laid_out) require(*type, storage, strict);
}

void LayoutChecker::check() {
  if (!m.is_shader()) return;
  last_root_ = 0;
  find_roots();
  if (!last_root_) return;
  for (uint32_t i = last_root_; i > 0; --i) {
    const Type& type = m.types[i];
    const auto inherited = uint16_t(required_[i] & (0xf | kFirm));
    if ((inherited == 0) | !(type.is_array() || type.is_struct())) continue;
    aggregates_.push_back(i);
    if (type.is_array()) required_[m.index(*type.element)] |= inherited;
    for (uint32_t k = 0; type.is_struct() && k < type.count; ++k) {
      required_[m.index(m.member(type, k))] |= inherited;
    }
  }
  if (rarely(measures_.size() < m.types.size())) measures_.assign(m.types.size(), {});
  for (; !aggregates_.empty(); aggregates_.pop_back()) {
    const uint32_t i = aggregates_.back();
    const Type& type = m.types[i];
    for (uint32_t rest = required_[i] & 0xfu; rest; rest &= rest - 1) {
      const auto rules = Rules(std::countr_zero(rest));
      measure(type, rules) = {};
      if (!(type.is_array() ? measure_array(type, rules) : measure_struct(type, rules))) break;
      if ((required_[i] >> (4 + rules) & 1) && rules != kExplicit) check_root(type, rules);
    }
  }
}

void LayoutChecker::check_root(const Type& type, Rules rules) {
  Measure unused;
  if (rarely(type.is_array()) && type.innermost->form != kMatrix &&
      !measure_member(type, 0, rules, unused))
    return;
  if (rarely(measure(type, rules).straddles & 1)) report_straddle(type, rules);
}

/// Goes down from the root to the vector, by the parts whose measures have the fault.
void LayoutChecker::report_straddle(const Type& root, Rules rules) {
  uint64_t at = 0;
  const auto straddles = [&](const Type& part, uint64_t offset) {
    const uint16_t where = part.form == kVector
                               ? straddles_at(uint64_t{part.width} / 8 * part.count)
                           : part.is_array() || part.is_struct() ? measure(part, rules).straddles
                                                                 : uint16_t{0};
    return (where >> (at + offset) % 16 & 1) != 0;
  };
  for (const Type* type = &root; m.spend(type->is_struct() ? type->count : 1);) {
    const auto part = [&](uint32_t i) -> const Type& {
      return type->is_struct() ? m.member(*type, i) : *type->element;
    };
    const auto offset = [&](uint32_t i) -> uint64_t {
      return type->is_struct() ? m.decorations_of(*type, i).offset
                               : uint64_t{i} * m.decorations_of(*type).array_stride;
    };
    const uint32_t last = (type->is_struct() ? type->count : std::clamp(type->count, 1u, 16u)) - 1;
    uint32_t i = 0;
    while (i < last && !straddles(part(i), offset(i))) ++i;
    at += offset(i);
    if (!part(i).is_array() && !part(i).is_struct()) {
      fail(*type, "under ", kRuleNames[rules], ", ", Member{*type, i}, " at offset ", offset(i),
           " improperly straddles a 16-byte boundary: it lies at byte ", at, " of ", root);
      return;
    }
    type = &part(i);
  }
  fail(root, "a vector inside ", root, " improperly straddles a 16-byte boundary");
}

bool LayoutChecker::measure_array(const Type& type, Rules rules) {
  const Decorations& own = m.decorations_of(type);
  const Type& element = *type.element;
  if (type.contains(kHoldsDescriptor) || m.is_block(type)) {  // the client API decides the stride
    measure(type, rules) = {0, int64_t(kHuge), 0};
    return true;
  }
  if (!own.has(Decoration::ArrayStride) || (!own.array_stride && rules != kExplicit)) {
    return fail(type, StrictIf{!m.vulkan && !type.count}, "the array ", type,
                " has an explicit layout, so it needs an ArrayStride that is not zero");
  }
  const uint32_t stride = own.array_stride;
  Measure inner = {0, int64_t(kHuge), 0};
  if (element.is_array()) inner = measure(element, rules);
  if (element.is_struct()) inner.straddles = measure(element, rules).straddles;
  Measure& out = measure(type, rules);
  out.size = std::min(
      kHuge, inner.size + std::min(kHuge, uint64_t{stride} * (std::max(type.count, 1u) - 1)));
  out.room = std::min(inner.room, int64_t{stride} - int64_t(inner.size));
  out.alignment = inner.alignment | stride;
  // The offsets modulo 16 repeat after 16 elements at most.
  for (uint32_t i = 0; i < std::clamp(type.count, 1u, 16u); ++i) {
    out.straddles |= std::rotr(inner.straddles, int(i * stride % 16));
  }
  return true;
}

LayoutChecker::Measure LayoutChecker::measure_element(const Type& type, const Decorations& member,
                                                      Rules rules) const {
  if (rarely(type.is_struct())) return measures_[m.index(type)][rules];
  if (rarely(type.is_pointer())) return {8, 0, 8};
  const uint32_t component = std::bit_ceil(std::max(type.width / 8, 1u));
  if (type.form != kMatrix) {
    return {uint64_t{component} * type.count, 0,
            rules == kScalarRules ? component : vector_alignment(component, type.count)};
  }
  const bool by_rows = member.has(Decoration::RowMajor);
  const uint32_t vectors = by_rows ? type.element->count : type.count;
  const uint32_t length = by_rows ? type.count : type.element->count;
  const uint32_t alignment =
      rules == kScalarRules ? component : vector_alignment(component, length);
  const uint64_t size =
      by_rows ? uint64_t{member.matrix_stride} * (vectors - 1) + uint64_t{component} * length
              : uint64_t{member.matrix_stride} * vectors;
  return {size, 0, rules == kExtended ? std::max(alignment, 16u) : alignment};
}

bool LayoutChecker::measure_member(const Type& whole, uint32_t i, Rules rules, Measure& out) {
  const Type& type = usually(whole.is_struct()) ? m.member(whole, i) : whole;
  const Decorations& own = m.decorations_of(whole, i);
  const auto refuse = [&](const auto&... parts) {
    if (!whole.is_struct())
      return fail(whole, "under ", kRuleNames[rules], ", the array ", whole, parts...);
    return fail(whole, "under ", kRuleNames[rules], ", ", Member{whole, i}, " at offset ",
                own.offset, parts...);
  };
  out = measure_element(*type.innermost, own, rules);
  if (type.innermost->form == kMatrix && own.matrix_stride % out.alignment) {
    return refuse(" needs a MatrixStride that is a multiple of ", out.alignment, ", not ",
                  own.matrix_stride);
  }
  if (type.is_array()) {
    const Measure& array = measure(type, rules);
    if (rules == kExtended) out.alignment = std::max(out.alignment, 16u);
    if (array.alignment % out.alignment) {
      return refuse(" needs an ArrayStride that is a multiple of ", out.alignment);
    }
    if (int64_t(out.size) > array.room)
      return refuse(" has an ArrayStride below its element's size, ", out.size);
    out.size = type.count ? out.size + array.size : 0;
    out.straddles = array.straddles;
  }
  const bool relaxed =
      type.form == kVector && rules != kScalarRules && m.options.relax_block_layout;
  const uint32_t alignment = relaxed ? std::max(type.width / 8, 1u) : out.alignment;
  if (own.offset % alignment) {
    return refuse(" must be aligned to ", alignment);
  }
  if (relaxed && out.size) out.straddles = straddles_at(out.size);
  return true;
}

bool LayoutChecker::measure_struct(const Type& type, Rules rules) {
  using enum Decoration;
  bool by_id = false;
  for (uint32_t i = 0; i < type.count; ++i) {
    const Decorations& own = m.decorations_of(type, i);
    const bool matrix = m.member(type, i).innermost->form == kMatrix;
    const bool placed = own.has(Offset, OffsetIdEXT) && own.offset != ~0u;
    const char* missing = !placed                                  ? "an Offset"
                          : matrix && !own.has(MatrixStride)       ? "a MatrixStride"
                          : matrix && !own.has(RowMajor, ColMajor) ? "RowMajor or ColMajor"
                                                                   : nullptr;
    if (missing) {
      const bool only_majorness = placed && own.has(MatrixStride);
      return fail(type, StrictIf{only_majorness && m.member(type, i).is_array()},
                  "the structure has an explicit layout, so ", Member{type, i}, " needs ", missing);
    }
    by_id |= own.has(OffsetIdEXT);
  }
  if (rarely((rules == kExplicit) | by_id)) return true;
  const auto offset = [&](uint32_t i) { return m.decorations_of(type, i).offset; };
  const auto before = [&](uint32_t a, uint32_t b) {
    return std::pair(offset(a), a) < std::pair(offset(b), b);
  };
  order_.clear();
  bool sorted = true;
  for (uint32_t i = 0; i < type.count; ++i) {
    order_.push_back(i);
    sorted &= offset(i - (i != 0)) <= offset(i);
  }
  if (rarely(!sorted)) std::sort(order_.begin(), order_.end(), before);

  Measure whole = {0, 0, rules == kExtended ? 16u : 1u};
  uint64_t next = 0;
  for (const uint32_t i : order_) {
    Measure part;
    if (!measure_member(type, i, rules, part)) return false;
    if (offset(i) < next) {
      return fail(type, "under ", kRuleNames[rules], ", ", Member{type, i}, " at offset ",
                  offset(i), " overlaps the member before it, which ends at ", next);
    }
    const Type& member = m.member(type, i);
    if (rarely(member.op == Op::TypeRuntimeArray) && i != order_.back()) {
      return m.fail(*type.node, Vuid{"OpTypeRuntimeArray-04680"},
                    "the runtime array must have the largest offset");
    }
    next = whole.size = std::min(kHuge, offset(i) + part.size);
    if (rules != kScalarRules && (member.is_array() || member.is_struct())) {
      next = round_up(next, part.alignment);
    }
    whole.alignment = std::max(whole.alignment, part.alignment);
    whole.straddles |= std::rotr(part.straddles, int(offset(i) % 16));
  }
  measure(type, rules) = whole;
  return true;
}

}  // namespace spry::validation
