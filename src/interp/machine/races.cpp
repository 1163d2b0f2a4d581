#include "interp/machine/races.hpp"

namespace spry::interp {
namespace {

constexpr size_t kMaxPlaces = 1 << 18;

}  // namespace

void RaceFinder::start_run() {
  places_ = {};
  now_ = 0;
}

void RaceFinder::start_workgroup(uint32_t subgroups) {
  workgroup_barrier_ = ++now_;
  fences_.fill(now_);
  subgroup_barriers_.assign(subgroups, now_);
  pending_semantics_ = 0;
}

void RaceFinder::workgroup_barrier() {
  workgroup_barrier_ = fences_[size_t(Storage::Output)] = ++now_;
  const auto resources = MemorySemantics::UniformMemory | MemorySemantics::ImageMemory;
  if (pending_semantics_ & uint32_t(resources)) fences_[size_t(Storage::Resource)] = now_;
  if (pending_semantics_ & uint32_t(MemorySemantics::WorkgroupMemory))
    fences_[size_t(Storage::Workgroup)] = now_;
  pending_semantics_ = 0;
}

bool RaceFinder::is_full() const { return places_.size() >= kMaxPlaces; }

RaceFinder::History RaceFinder::History::seen_by(Accessor by) const {
  if (time && by.workgroup != last.workgroup) return {by, 0, 0, 0, true};
  return {by, 0, by.invocation == last.invocation ? other_invocation : time,
          by.subgroup == last.subgroup ? other_subgroup : time, other_workgroup};
}

Race RaceFinder::race_with(const History& others, Storage storage, Accessor by) const {
  if (others.other_workgroup) return Race::BetweenWorkgroups;
  if (others.other_subgroup >= workgroup_barrier_) return Race::BetweenSubgroups;
  const bool passed_none = others.other_invocation >= subgroup_barriers_[by.subgroup];
  const uint32_t latest = passed_none ? others.other_invocation : others.other_subgroup;
  if (latest >= workgroup_barrier_) return Race::InSubgroup;
  return latest >= fences_[size_t(storage)] ? Race::Unfenced : Race::No;
}

std::array<Race, 3> RaceFinder::access(uint64_t place, Storage storage, Kind kind, Accessor by) {
  if (is_full()) return {};
  std::array<History, 3>& histories = places_[place];
  std::array<Race, 3> worst = {};
  for (const Kind earlier : {Kind::Read, Kind::Write, Kind::Atomic}) {
    const History& history = histories[size_t(earlier)];
    if (!history.time || (earlier == kind && kind != Kind::Write)) continue;
    worst[size_t(earlier)] = race_with(history.seen_by(by), storage, by);
  }
  History& own = histories[size_t(kind)];
  own = own.seen_by(by);
  own.time = now_;
  return worst;
}

}  // namespace spry::interp
