// Finds data races: two accesses to one scalar by different invocations, of which one writes and
// one is not atomic, with no barrier between them. Atomics order nothing else here, so a correct
// lock-free shader has races too; what counts is a race that only one of two modules has.
#pragma once

#include <unordered_map>

#include "interp/interpreter.hpp"

namespace spry::interp {

class RaceFinder {
 public:
  enum class Kind : uint8_t { Read, Write, Atomic };
  /// What a barrier's semantics must name to order an access.
  enum class Storage : uint8_t { Workgroup, Resource, Output };

  struct Accessor {
    uint32_t invocation, subgroup, workgroup;
  };

  void start_run();
  void start_workgroup(uint32_t subgroups);
  void memory_barrier(uint64_t semantics) { pending_semantics_ |= semantics; }
  void subgroup_barrier(uint32_t subgroup) { subgroup_barriers_[subgroup] = ++now_; }
  /// With the semantics of the memory barriers since the last one.
  void workgroup_barrier();

  /// The worst race that this access has with an earlier one of each Kind. `place` is a hash.
  std::array<Race, 3> access(uint64_t place, Storage storage, Kind kind, Accessor by);
  /// Whether some accesses were not followed, since too many places were.
  bool is_full() const;

 private:
  /// Of one kind of access to one place. Times count barriers, and zero is never.
  struct History {
    Accessor last = {};
    uint32_t time = 0;
    // The latest accesses that were not by the invocation, subgroup or workgroup of `last`.
    uint32_t other_invocation = 0;
    uint32_t other_subgroup = 0;
    bool other_workgroup = false;

    History seen_by(Accessor by) const;
  };

  Race race_with(const History& others, Storage storage, Accessor by) const;

  std::unordered_map<uint64_t, std::array<History, 3>> places_;
  uint32_t now_ = 0;
  uint32_t workgroup_barrier_ = 0;
  std::array<uint32_t, 3> fences_ = {};  // by Storage
  std::vector<uint32_t> subgroup_barriers_;
  uint64_t pending_semantics_ = 0;
};

}  // namespace spry::interp
