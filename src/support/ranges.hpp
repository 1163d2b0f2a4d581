// The standard algorithms on whole ranges. libc++ 14 lacks those of std::ranges.
#pragma once

#include <algorithm>
#include <iterator>

namespace spry {

/// It takes whatever range-for does.
bool any_of(const auto& range, auto test) {
  for (auto&& item : range) {
    if (test(item)) return true;
  }
  return false;
}
bool none_of(const auto& range, auto test) { return !any_of(range, test); }
bool all_of(const auto& range, auto test) {
  return none_of(range, [&](auto&& item) { return !test(item); });
}
bool contains(const auto& range, const auto& value) {
  return any_of(range, [&](const auto& item) { return item == value; });
}
bool same_items(const auto& a, const auto& b) {
  return std::equal(std::begin(a), std::end(a), std::begin(b), std::end(b));
}

/// For range-for from the last element to the first.
template <class Range>
auto reversed(const Range& range) {
  struct Reversed {
    std::reverse_iterator<decltype(range.begin())> first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
  };
  return Reversed{std::reverse_iterator(range.end()), std::reverse_iterator(range.begin())};
}

}  // namespace spry
