#include "analysis/array_limits.hpp"

#include <algorithm>
#include <unordered_map>

#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::analysis {
namespace {

using namespace ir;

constexpr uint64_t kHuge = uint64_t{1} << 32;  // beyond every offset; sizes saturate here
// Bounds on a message.
constexpr size_t kMaxSourceSteps = 32;
constexpr size_t kMaxNameBytes = 100;

uint32_t stride_of(const Inst* array) {
  const Inst* decoration = find_decoration(array, Decoration::ArrayStride);
  return decoration ? decoration->literal(1) : 0;
}

bool may_grow(const Inst* type) {
  return type->op == Op::TypeArray && !type->arg(1)->is(kConstant) && stride_of(type);
}

/// "constant 0 (slots) and constant 3".
std::string source_of(const Inst* length) {
  std::string text;
  std::vector<const Inst*> found = {length};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const Inst* arg : found[i]->args()) {
      if (found.size() == kMaxSourceSteps) break;
      if (!contains(found, arg)) found.push_back(arg);
    }
    const Inst* id = find_decoration(found[i], Decoration::SpecId);
    if (!id) continue;
    append(text, text.empty() ? "" : " and ", "constant ", id->literal(1));
    if (const Inst* name = find_name(found[i]))
      append(text, " (", text_of(name).substr(0, kMaxNameBytes), ")");
  }
  return text.empty() ? "a specialization constant" : text;
}

class LimitFinder {
 public:
  std::vector<LimitedType> run(const Module& module) {
    for (const Inst* type : module.globals) {
      if (type->is(kType)) extents_[type] = measure(type);
    }
    return std::move(limits_);
  }

 private:
  /// From the start of a type to its last byte, if each array in `growing` has one element.
  struct Extent {
    uint64_t bytes = 0;
    std::vector<const Inst*> growing = {};
  };

  static Extent after(uint64_t bytes, Extent extent) {
    extent.bytes = std::min(kHuge, std::min(kHuge, bytes) + extent.bytes);
    return extent;
  }

  Extent measure(const Inst* type) {
    switch (type->op) {
      case Op::TypeInt:
      case Op::TypeFloat: return {type->literal(0) / 8};
      // A matrix counts as packed, since only a member of that type has a stride.
      case Op::TypeMatrix:
      case Op::TypeVector: return after(extents_[type->arg(0)].bytes * type->literal(0), {});
      case Op::TypeRuntimeArray:
      case Op::TypeArray: return measure_array(type);
      case Op::TypeStruct: return measure_struct(type);
      default: return {is_pointer(type) ? 8u : 0u};
    }
  }

  Extent measure_array(const Inst* type) {
    const uint64_t stride = stride_of(type);
    if (!stride) return {};
    Extent last = extents_[type->arg(0)];
    limit(type, last, stride);
    if (may_grow(type) && last.growing.size() < ArrayLimit::kMaxArrays)
      last.growing.push_back(type);
    return after(stride * (std::max(member_count(type), 1u) - 1), std::move(last));
  }

  Extent measure_struct(const Inst* type) {
    std::vector<std::pair<uint32_t, uint32_t>> members;  // offsets and indices
    for (const Inst* note = type->annotations; note; note = note->next) {
      if (note->op == Op::MemberDecorate && Decoration(note->literal(1)) == Decoration::Offset)
        members.emplace_back(note->literal(2), note->literal(0));
    }
    if (members.empty()) return {};
    std::sort(members.begin(), members.end());
    for (size_t i = 0; i + 1 < members.size(); ++i)
      limit(type, extents_[type->arg(members[i].second)], members[i + 1].first - members[i].first);
    return after(members.back().first, extents_[type->arg(members.back().second)]);
  }

  void limit(const Inst* type, const Extent& part, uint64_t room) {
    if (part.growing.empty()) return;
    LimitedType found = {
        type, {}, {{}, room - std::min(room, part.bytes), type->op == Op::TypeStruct}};
    for (const Inst* array : part.growing) {
      found.lengths.push_back(array->arg(1));
      found.limit.arrays.push_back({stride_of(array), source_of(array->arg(1))});
    }
    limits_.push_back(std::move(found));
  }

  std::unordered_map<const Inst*, Extent> extents_;
  std::vector<LimitedType> limits_;
};

}  // namespace

Result<void> ArrayLimit::check(std::span<const uint64_t> lengths) const {
  uint64_t spare = spare_bytes;
  for (size_t i = 0; i < arrays.size(); ++i) {
    const uint64_t most = spare / arrays[i].stride + 1;
    if (lengths[i] > most) {
      return make_error(ErrorCode::Argument, "the length ", lengths[i], ", from ", arrays[i].source,
                        ", makes an array overlap the next ",
                        ends_at_member ? "member" : "element of the array around it",
                        "; there is room for ", most);
    }
    if (lengths[i]) spare -= (lengths[i] - 1) * arrays[i].stride;
  }
  return {};
}

std::vector<LimitedType> find_array_limits(const Module& module) {
  if (none_of(module.globals, may_grow)) return {};
  return LimitFinder().run(module);
}

}  // namespace spry::analysis
