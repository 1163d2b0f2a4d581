// Vulkan's rules on the outputs that transform feedback captures. spirv-val checks none of them.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum Decoration;

/// The bytes that each type takes in a buffer, by its position in Module::types.
std::vector<uint64_t> captured_sizes(const Module& m) {
  constexpr uint64_t kHuge = ~0u;  // sizes saturate here
  const auto align = [](uint64_t size, const Type& type) {
    return type.largest_scalar == 8 ? (size + 7) & ~uint64_t{7} : size;
  };
  std::vector<uint64_t> sizes(m.types.size());
  for (const Type& type : m.types) {
    uint64_t size =
        type.form == kScalar ? type.width / 8 : sizes[m.index(*type.element)] * type.count;
    for (uint32_t i = 0; type.is_struct() && i < type.count; ++i) {
      size = align(size, m.member(type, i)) + sizes[m.index(m.member(type, i))];
    }
    sizes[m.index(type)] = std::min(kHuge, align(size, type));
  }
  return sizes;
}

/// The outputs of one entry point.
class Feedback {
 public:
  Feedback(Module& module, const std::vector<uint64_t>& sizes) : m(module), sizes_(sizes) {}

  void add_variable(const Node& variable) {
    const Decorations& own = m.decorations_of(variable);
    const Type& block = *m.data_type(variable).innermost;
    const size_t first = captures_.size();
    for (uint32_t i = 0; m.is_block(block) && i < block.count && m.spend(1); ++i) {
      add(variable, m.member(block, i), m.decorations_of(block, i));
    }
    if (captures_.size() == first) return add(variable, m.data_type(variable), own);
    const std::span<const Capture> members = std::span(captures_).subspan(first);
    for (const Capture& member : members) {
      if (member.buffer != members[0].buffer) {
        m.strict(variable, Vuid{"XfbBuffer-04697"},
                 "the members of a block must share an XfbBuffer");
      } else if (member.is_wide && members[0].begin % 8) {
        m.strict(variable, Vuid{"Offset-04690"},
                 "a block with 64-bit data must begin at a multiple of 8");
      } else if (member.is_wide && buffers_[member.buffer].stride.value_or(0) % 8) {
        m.strict(variable, Vuid{"Offset-04689"},
                 "a block with 64-bit data must take a multiple of 8 bytes");
      }
    }
  }

  void find_overlaps() {
    std::stable_sort(captures_.begin(), captures_.end(), [](const Capture& a, const Capture& b) {
      return std::tie(a.buffer, a.begin) < std::tie(b.buffer, b.begin);
    });
    for (size_t i = 1; i < captures_.size(); ++i) {
      const Capture &before = captures_[i - 1], &after = captures_[i];
      if (before.buffer != after.buffer || before.end <= after.begin) continue;
      m.strict(*after.variable, Vuid{"XfbBuffer-04696"}, "offset ", after.begin, " of XfbBuffer ",
               after.buffer, " is also taken by ", *before.variable);
    }
  }

 private:
  struct Capture {
    uint32_t buffer;
    uint64_t begin, end;
    bool is_wide;  // it has 64-bit components
    const Node* variable;
  };
  struct Buffer {
    std::optional<uint32_t> stride, stream;
  };

  /// `own` are the decorations of the variable, or of a member, which inherits those that it lacks.
  void add(const Node& variable, const Type& type, const Decorations& own) {
    const auto find = [&](Decoration decoration) -> const Decorations& {
      return own.has(decoration) ? own : m.decorations_of(variable);
    };
    const uint32_t number = find(XfbBuffer).xfb_buffer;
    const bool has_buffer = find(XfbBuffer).has(XfbBuffer) && find(XfbStride).has(XfbStride);
    const auto agrees = [](std::optional<uint32_t>& known, uint32_t value) {
      return std::exchange(known, value).value_or(value) == value;
    };
    if (has_buffer && !agrees(buffers_[number].stride, find(XfbStride).xfb_stride)) {
      m.strict(variable, Vuid{"XfbBuffer-04693"}, "XfbBuffer ", number,
               " has two different strides");
    }
    if (!own.has(Offset)) return;
    const bool is_wide = type.largest_scalar == 8;
    if (!has_buffer) {
      m.strict(variable, Vuid{"Offset-04716"},
               "an output with an Offset needs XfbBuffer and XfbStride");
    } else if (!agrees(buffers_[number].stream, find(Stream).stream)) {
      m.strict(variable, Vuid{"Stream-04694"}, "XfbBuffer ", number,
               " takes two different streams");
    } else if (type.contains(kHoldsInt8 | kHoldsInt16 | kHoldsFloat16)) {
      m.strict(variable, Vuid{"Offset-04692"}, "a captured output has 32- or 64-bit components");
    } else if (own.offset % (is_wide ? 8 : 4)) {
      m.strict(variable, Vuid{is_wide ? "Offset-04687" : "Offset-04691"}, "the Offset ", own.offset,
               " must be a multiple of ", is_wide ? 8 : 4);
    }
    captures_.push_back(
        {number, own.offset, own.offset + sizes_[m.index(type)], is_wide, &variable});
  }

  Module& m;
  const std::vector<uint64_t>& sizes_;
  std::vector<Capture> captures_;
  std::map<uint32_t, Buffer> buffers_;
};

}  // namespace

void check_transform_feedback(Module& m) {
  const std::vector<uint64_t> sizes = captured_sizes(m);
  for (const EntryPoint& entry : m.entry_points) {
    if (!(entry.stage & (kVertex | kTessEvaluation | kGeometry))) continue;
    // Before SPIR-V 1.4, an interface may list a variable twice.
    std::set<uint32_t> ids(entry.interface.begin(), entry.interface.end());
    Feedback feedback(m, sizes);
    for (const uint32_t id : ids) {
      const Node& variable = m.def(id);
      if (variable.is_variable() && variable.result_type().storage == StorageClass::Output)
        feedback.add_variable(variable);
    }
    feedback.find_overlaps();
  }
}

}  // namespace spry::validation
