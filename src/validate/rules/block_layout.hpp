// Explicit layouts: the offsets and strides of blocks.
#pragma once

#include <array>

#include "validate/module.hpp"

namespace spry::validation {

/// Types are declared after their parts. So one backward sweep finds the rules that each type must
/// follow, and one forward sweep measures and checks it, once for each set of rules.
class LayoutChecker {
 public:
  explicit LayoutChecker(Module& module) : m(module) {}
  void check();

 private:
  /// `Explicit` only asks that the decorations are there.
  enum Rules : uint8_t { kExtended, kBase, kScalarRules, kExplicit, kRuleCount };

  static constexpr uint16_t kFirm = 0x100;  // it is below a root that is not strict

  /// Of a structure, or of an array. An array's matrices get their layout from a member, so an
  /// array's measures leave its innermost element out.
  struct Measure {
    uint64_t size = 0;  // of an array: the offset of its last innermost element
    int64_t room = 0;   // the largest innermost element that an array's strides leave space for
    uint32_t alignment = 1;  // of an array: its strides, ORed together
    uint16_t straddles = 0;  // bit i: at offset i modulo 16, it holds a badly straddling vector
  };

  void find_roots();
  /// A `strict` root is one that spirv-val does not look at.
  void require(const Type& type, StorageClass storage, bool strict = false);
  void require_held_blocks(StorageClass storage);
  bool measure_array(const Type& type, Rules rules);
  bool measure_struct(const Type& type, Rules rules);
  /// Measures member `i` of `whole`, or `whole` itself if it is an array.
  bool measure_member(const Type& whole, uint32_t i, Rules rules, Measure& out);
  void check_root(const Type& type, Rules rules);
  [[gnu::cold]] void report_straddle(const Type& root, Rules rules);
  /// Always false.
  template <class... Parts>
  bool fail(const Type& type, const Parts&... parts) {
    return m.fail(*type.node, Vuid{"None-10684"}, StrictIf{!(required_[m.index(type)] & kFirm)},
                  parts...);
  }
  Measure measure_element(const Type& type, const Decorations& member, Rules rules) const;
  Measure& measure(const Type& type, Rules rules) { return measures_[m.index(type)][rules]; }

  Module& m;
  uint32_t last_root_ = 0;  // in Module::types
  /// For each type, a bit for each set of rules; the same for those that it is a root of; `kFirm`.
  PodVector<uint16_t> required_;
  PodVector<std::array<Measure, kRuleCount>> measures_;
  PodVector<uint32_t> aggregates_;  // those that have rules to follow, the last first
  PodVector<uint32_t> order_;
};

}  // namespace spry::validation
