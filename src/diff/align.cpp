// Hunt and Szymanski's algorithm: a longest increasing subsequence of the places where keys agree.
// A frequent key would give quadratically many, so each of its occurrences is only tried against a
// band of those of about the same rank. What that misses, later rounds find in the shorter gaps.
#include "diff/align.hpp"

#include <algorithm>
#include <utility>

namespace spry::diffing {
namespace {

constexpr size_t kNarrowestBand = 32;
constexpr size_t kTriesInAGap = 1 << 16;  // short gaps get wider bands
constexpr int kAlignRounds = 3;

class Aligner {
 public:
  Aligner(Keys a, Keys b) : a_(a), b_(b) {}

  /// Gives whether another round could add more.
  bool round(std::vector<Pair>& pairs) {
    banded_ = false;
    Pair from = {0, 0};
    for (const Pair pair : std::exchange(pairs, {})) {
      fill(from, pair, pairs);
      pairs.push_back(pair);
      from = {pair.a + 1, pair.b + 1};
    }
    fill(from, {uint32_t(a_.size()), uint32_t(b_.size())}, pairs);
    return banded_;
  }

 private:
  using Occurrences = std::vector<std::pair<uint64_t, uint32_t>>;
  struct Band {
    size_t begin = 0, end = 0;  // in `in_b_`
  };
  struct Link {
    Pair pair;
    uint32_t previous;
  };

  void fill(Pair from, Pair to, std::vector<Pair>& pairs) {
    const auto open = [&] { return from.a < to.a && from.b < to.b; };
    const uint32_t end = to.a;
    while (open() && a_[from.a] == b_[from.b]) pairs.push_back({from.a++, from.b++});
    while (open() && a_[to.a - 1] == b_[to.b - 1]) to = {to.a - 1, to.b - 1};
    if (open()) {
      choose_bands(from, to);
      const size_t first = pairs.size();
      add_longest_chain(from.a, pairs);
      close_up(from, std::span(pairs).subspan(first));
    }
    while (to.a < end) pairs.push_back({to.a++, to.b++});
  }

  static void sort_by_key(Keys keys, uint32_t from, uint32_t to, Occurrences& sorted) {
    sorted.clear();
    for (uint32_t i = from; i < to; ++i) sorted.emplace_back(keys[i], i);
    std::sort(sorted.begin(), sorted.end());
  }

  void choose_bands(Pair from, Pair to) {
    sort_by_key(a_, from.a, to.a, in_a_);
    sort_by_key(b_, from.b, to.b, in_b_);
    bands_.assign(in_a_.size(), {});
    const size_t widest = std::max(kNarrowestBand, kTriesInAGap / in_a_.size());
    for (size_t i = 0, j = 0; i < in_a_.size();) {
      const uint64_t key = in_a_[i].first;
      while (j < in_b_.size() && in_b_[j].first < key) ++j;
      const size_t first_a = i, first_b = j;
      while (i < in_a_.size() && in_a_[i].first == key) ++i;
      while (j < in_b_.size() && in_b_[j].first == key) ++j;
      const size_t count_a = i - first_a, count_b = j - first_b;
      const size_t width = std::min(widest, count_b);
      banded_ |= width < count_b;
      for (size_t rank = 0; rank < count_a; ++rank) {
        const auto middle = size_t(uint64_t(rank) * count_b / count_a);
        const size_t begin = std::min(middle - std::min(middle, width / 2), count_b - width);
        bands_[in_a_[first_a + rank].second - from.a] = {first_b + begin, first_b + begin + width};
      }
    }
  }

  void add_longest_chain(uint32_t first_a, std::vector<Pair>& pairs) {
    // For each length, the earliest end in `b_` of a chain so long, and that chain's last link.
    std::vector<uint32_t> ends, tails;
    std::vector<Link> links;
    for (uint32_t i = 0; i < bands_.size(); ++i) {
      for (size_t at = bands_[i].end; at-- > bands_[i].begin;) {
        const Pair pair = {first_a + i, in_b_[at].second};
        const auto length =
            size_t(std::lower_bound(ends.begin(), ends.end(), pair.b) - ends.begin());
        if (length == ends.size()) {
          ends.push_back(kUnpaired);
          tails.push_back(kUnpaired);
        }
        if (ends[length] == pair.b) continue;
        ends[length] = pair.b;
        if (tails[length] == kUnpaired || links[tails[length]].pair.a != pair.a) {
          tails[length] = uint32_t(links.size());
          links.emplace_back();
        }
        links[tails[length]] = {pair, length ? tails[length - 1] : kUnpaired};
      }
    }
    if (tails.empty()) return;
    pairs.resize(pairs.size() + tails.size());
    auto out = pairs.rbegin();
    for (uint32_t at = tails.back(); at != kUnpaired; at = links[at].previous)
      *out++ = links[at].pair;
  }

  /// Among repeats, a chain may skip anywhere. This moves its skips together.
  void close_up(Pair next, std::span<Pair> chain) const {
    for (Pair& pair : chain) {
      if ((pair.a == next.a || pair.b == next.b) && a_[next.a] == b_[next.b]) pair = next;
      next = {pair.a + 1, pair.b + 1};
    }
  }

  Keys a_, b_;
  Occurrences in_a_, in_b_;
  std::vector<Band> bands_;  // for each position of the gap in `a_`
  bool banded_ = false;
};

}  // namespace

void align(Keys a, Keys b, std::vector<Pair>& pairs) {
  Aligner aligner(a, b);
  for (int round = 0; round < kAlignRounds; ++round) {
    if (!aligner.round(pairs)) break;
  }
}

}  // namespace spry::diffing
