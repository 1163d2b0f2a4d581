// Random numbers that are the same on every host, which those of <random> are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace spry::generator {

/// The SplitMix64 sequence of Steele, Lea and Flood.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) { state_ = bits(); }

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  uint32_t below(size_t bound) { return static_cast<uint32_t>(bits() % bound); }
  uint32_t between(uint32_t low, uint32_t high) { return low + below(high - low + 1); }
  bool chance(uint32_t percent) { return below(100) < percent; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(std::size(choices))];
  }
  /// Like `pick`, with a liking for the last few.
  template <class T>
  T pick_recent(const std::vector<T>& choices) {
    return choices.size() > 3 && chance(60) ? choices[choices.size() - 1 - below(3)]
                                            : pick(choices);
  }
  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace spry::generator
