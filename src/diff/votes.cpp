// The alignment goes from strict keys to loose ones, and each fills the gaps that the last has
// left.
#include "diff/votes.hpp"

#include <algorithm>
#include <tuple>

namespace spry::diffing {
namespace {

constexpr uint64_t kAlikeWeight = 8;    // the vote may make two lines equal
constexpr uint64_t kChangedWeight = 1;  // they differ whatever is matched
constexpr int kTreeDepth = 2;

using Sequence = std::vector<uint32_t>;

template <class KeyOf>
std::vector<uint64_t> keys_by(const Sequence& sequence, KeyOf&& key_of) {
  std::vector<uint64_t> keys;
  keys.reserve(sequence.size());
  for (const uint32_t at : sequence) keys.push_back(key_of(at));
  return keys;
}

std::vector<uint64_t> opcode_keys(const Side& side, const Sequence& sequence) {
  return keys_by(sequence, [&](uint32_t at) { return uint64_t(side[at].op); });
}

/// With the literals and the globals. Lines of one shape are equal if their locals are matched.
std::vector<uint64_t> shape_keys(const Side& side, const Sequence& sequence) {
  return keys_by(sequence, [&](uint32_t at) {
    return side.hash(at, [&](uint32_t used) { return side.is_local(used) ? 0 : side.look(used); });
  });
}

/// With the names and definitions of the locals too. A label has only its uses to be known by.
std::vector<uint64_t> tree_keys(const Side& side, const Sequence& sequence) {
  std::vector<uint64_t> keys;
  for (int depth = 0; depth <= kTreeDepth; ++depth) {
    keys = keys_by(sequence, [&](uint32_t at) {
      const uint64_t hash = side.hash(at, [&](uint32_t used) -> uint64_t {
        if (!side.is_local(used)) return side.look(used);
        const uint32_t rank = used - sequence[0];  // a function's instructions are consecutive
        return rank < keys.size() ? keys[rank] : 0;
      });
      return hash_step(hash, side.marks[at].name);
    });
  }
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = hash_step(keys[i], side.marks[sequence[i]].branches);
  return keys;
}

/// Equal where the present matching would print equal lines.
std::vector<uint64_t> line_keys(const Side& side, const Sequence& sequence) {
  const auto of_id = [&](uint32_t id) {
    return side.is_matched(id) ? side.identity(id) : uint64_t{side.is_first};
  };
  return keys_by(sequence, [&](uint32_t at) {
    return hash_step(side.hash(at, of_id), side[at].result ? of_id(at) : 0);
  });
}

}  // namespace

void cast_votes(const Side& a, const Side& b, Pair sequences, bool trust_locals,
                std::vector<Vote>& votes) {
  const Sequence &in_a = a.sequences[sequences.a], &in_b = b.sequences[sequences.b];
  const std::vector<uint64_t> shapes_a = shape_keys(a, in_a), shapes_b = shape_keys(b, in_b);
  const auto strict_keys = trust_locals ? line_keys : tree_keys;
  std::vector<Pair> pairs;
  align(strict_keys(a, in_a), strict_keys(b, in_b), pairs);
  align(shapes_a, shapes_b, pairs);
  align(opcode_keys(a, in_a), opcode_keys(b, in_b), pairs);
  for (const Pair pair : pairs) {
    const Pair insts = {in_a[pair.a], in_b[pair.b]};
    const uint64_t weight = shapes_a[pair.a] == shapes_b[pair.b] ? kAlikeWeight : kChangedWeight;
    const auto vote = [&](Pair ids, uint64_t with) {
      const bool local = a.is_local(ids.a);
      if (local == b.is_local(ids.b) && (local || !a.is_matched(ids.a)))
        votes.push_back({ids, with});
    };
    // All labels look alike, so a branch to a block says more than the block's place.
    if (a[insts.a].result && b[insts.b].result) vote(insts, weight - (a[insts.a].op == Op::Label));
    for_each_use(a, b, insts, [&](Pair used) { vote(used, weight); });
  }
}

void tally(std::vector<Vote>& votes) {
  const auto ids_of = [](const Vote& vote) { return std::tie(vote.ids.a, vote.ids.b); };
  std::sort(votes.begin(), votes.end(),
            [&](const Vote& x, const Vote& y) { return ids_of(x) < ids_of(y); });
  size_t count = 0;
  for (const Vote& vote : votes) {
    if (count && ids_of(votes[count - 1]) == ids_of(vote)) {
      votes[count - 1].weight += vote.weight;
    } else {
      votes[count++] = vote;
    }
  }
  votes.resize(count);
  std::stable_sort(votes.begin(), votes.end(),
                   [](const Vote& x, const Vote& y) { return x.weight > y.weight; });
}

}  // namespace spry::diffing
