// Merging the bindings and push constants of several stages.
#include <algorithm>
#include <map>

#include "reflect/vulkan.hpp"
#include "support/strings.hpp"

namespace spry {
namespace {

/// Far above any device's maxBoundDescriptorSets.
constexpr uint32_t kMaxSets = 1 << 16;

/// Whether a combined image sampler can serve a variable of this type.
bool combines(DescriptorType type) { return type <= DescriptorType::SampledImage; }

void add_range(std::vector<Reflection::PushConstantRange>& ranges,
               const Reflection::PushConstantRange& range) {
  // No two ranges may have a stage in common.
  auto same = std::find_if(ranges.begin(), ranges.end(),
                           [&](const auto& other) { return other.stages & range.stages; });
  if (same == ranges.end()) {
    same = std::find_if(ranges.begin(), ranges.end(), [&](const auto& other) {
      return other.offset == range.offset && other.size == range.size;
    });
  }
  if (same == ranges.end()) return ranges.push_back(range);
  *same = reflection::covering(*same, range);
}

}  // namespace

Result<void> PipelineLayout::add(const Reflection& module,
                                 const Reflection::EntryPoint& entry_point) {
  for (const Reflection::Block& block : module.push_constants) {
    if (block.size.known || !entry_point.push_constants || !(block.stages & entry_point.stage))
      continue;
    return Error{concat("the push constants '", block.name,
                        "' have no valid size with these specialization constants"),
                 std::nullopt, ErrorCode::Argument};
  }
  std::map<uint32_t, std::map<uint32_t, Binding>> changed;
  for (const Reflection::Use& use : entry_point.bindings) {
    const Reflection::Binding& wanted = module.bindings[use.index];
    const auto refuse = [&](ErrorCode code, const auto&... why) {
      return Error{concat("set ", wanted.set, ", binding ", wanted.binding, " ('", wanted.name,
                          "') ", why...),
                   std::nullopt, code};
    };
    if (wanted.set >= kMaxSets) return refuse(ErrorCode::Limit, "is in a set above ", kMaxSets - 1);
    if (wanted.unassigned) return refuse(ErrorCode::Invalid, "has no Binding decoration");
    if (!wanted.count.known)
      return refuse(ErrorCode::Argument, "has no valid count with these specialization constants");

    std::map<uint32_t, Binding>& set = changed[wanted.set];
    if (set.empty() && wanted.set < sets.size()) {
      for (const Binding& earlier : sets[wanted.set]) set[earlier.binding] = earlier;
    }
    const auto count = uint32_t(wanted.count.value);
    Binding& merged =
        set.try_emplace(wanted.binding, Binding{wanted.binding, wanted.descriptor_type, count})
            .first->second;
    if (merged.type != wanted.descriptor_type) {
      if (!combines(merged.type) || !combines(wanted.descriptor_type)) {
        return refuse(ErrorCode::Invalid, "is both ", descriptor_type_name(merged.type), " and ",
                      descriptor_type_name(wanted.descriptor_type));
      }
      merged.type = DescriptorType::CombinedImageSampler;
    }
    merged.count = merged.count && count ? std::max(merged.count, count) : 0;
    merged.stages |= entry_point.stage;
  }

  for (const auto& [number, set] : changed) {
    if (number >= sets.size()) sets.resize(size_t{number} + 1);
    sets[number].clear();
    for (const auto& each : set) sets[number].push_back(each.second);
  }
  if (entry_point.push_constants && entry_point.push_constants->size)
    add_range(push_constants, *entry_point.push_constants);
  return {};
}

}  // namespace spry
