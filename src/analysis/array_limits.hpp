// A specialization constant changes the length of an array, but no offset and no stride. So an
// array with an explicit layout has room for only so many elements.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "spry/result.hpp"

namespace spry::analysis {

/// The room that a member has before the next one, or an element before the next one. What may grow
/// there is an array, an array at the end of its last element, and so on. It outlives the module.
struct ArrayLimit {
  /// Arrays further out than so many count as having one element.
  static constexpr size_t kMaxArrays = 8;

  struct Array {
    uint32_t stride;
    std::string source;  // the constants that its length depends on, for a message
  };

  std::vector<Array> arrays;  // innermost first
  uint64_t spare_bytes;       // when each has one element
  bool ends_at_member;

  /// `lengths` has one for each of `arrays`, or zero if it is not known.
  Result<void> check(std::span<const uint64_t> lengths) const;
};

struct LimitedType {
  const ir::Inst* type;            // the struct or array that sets the limit
  std::vector<ir::Inst*> lengths;  // of the limit's arrays
  ArrayLimit limit;
};

std::vector<LimitedType> find_array_limits(const ir::Module& module);

}  // namespace spry::analysis
