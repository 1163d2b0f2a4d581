// The alignment goes from strict keys to loose ones, and each fills the gaps that the last has
// left.
#include "diff/votes.hpp"

#include <algorithm>
#include <tuple>

namespace spry::diffing {
namespace {

// A vote weighs about as much as the lines that it would save. A use outweighs a definition, since
// equal definitions, such as two loads of a variable, are told apart only by their uses.
constexpr uint64_t kUseWeight = 9;
constexpr uint64_t kDefinitionWeight = 8;
constexpr uint64_t kChangedWeight = 1;  // in a line that differs whatever is matched

/// The keys of a sequence's instructions, from loose to strict.
struct SequenceKeys {
  SequenceKeys(const Side& side, const std::vector<uint32_t>& sequence) {
    const auto keys_by = [&](auto&& key_of) {
      std::vector<uint64_t> keys;
      keys.reserve(sequence.size());
      for (const uint32_t at : sequence) keys.push_back(key_of(at));
      return keys;
    };
    // A function's instructions are consecutive, and only they have locals.
    const auto with_locals_as = [&](const std::vector<uint64_t>& keys) {
      return keys_by([&](uint32_t at) {
        const uint64_t hash = side.hash(at, [&](uint32_t used) {
          if (!side.is_local(used)) return side.look(used);
          const bool known = side.places[at].function && used - sequence[0] < keys.size();
          return known ? keys[used - sequence[0]] : 0;
        });
        return keys.empty() ? hash : hash_step(hash, side.marks[at].name);
      });
    };
    opcode = keys_by([&](uint32_t at) { return uint64_t(side[at].op); });
    shape = with_locals_as({});
    tree = with_locals_as(keys_by([&, i = size_t{0}](uint32_t at) mutable {
      return hash_step(shape[i++], side.marks[at].name);
    }));
    deep_tree = with_locals_as(tree);
    run = deep_tree;
    for (size_t i = 0; i < run.size(); ++i) {
      for (size_t next = i + 1; next < std::min(i + kRunLength, run.size()); ++next)
        run[i] = hash_step(run[i], deep_tree[next]);
    }
    line = keys_by([&](uint32_t at) {
      const auto of_id = [&](uint32_t id) {
        return side.is_matched(id) ? side.identity(id) : uint64_t{side.is_first};
      };
      return hash_step(side.hash(at, of_id), side[at].result ? of_id(at) : 0);
    });
  }

  static constexpr size_t kRunLength = 4;

  std::vector<uint64_t> opcode;
  std::vector<uint64_t> shape;      // with its literals and globals
  std::vector<uint64_t> tree;       // and the shapes and names of its locals
  std::vector<uint64_t> deep_tree;  // and theirs
  std::vector<uint64_t> run;        // and the instructions that follow
  std::vector<uint64_t> line;       // as the present matching would print it
};

}  // namespace

void cast_votes(const Side& a, const Side& b, Pair sequences, bool trust_locals,
                std::vector<Vote>& votes) {
  const std::vector<uint32_t>&in_a = a.sequences[sequences.a], &in_b = b.sequences[sequences.b];
  const SequenceKeys keys_a(a, in_a), keys_b(b, in_b);
  std::vector<Pair> pairs;
  if (trust_locals) align(keys_a.line, keys_b.line, pairs);
  for (const auto keys :
       {&SequenceKeys::run, &SequenceKeys::tree, &SequenceKeys::shape, &SequenceKeys::opcode}) {
    align(keys_a.*keys, keys_b.*keys, pairs);
  }
  for (const Pair pair : pairs) {
    const Pair insts = {in_a[pair.a], in_b[pair.b]};
    const bool alike = keys_a.shape[pair.a] == keys_b.shape[pair.b];
    const auto vote = [&](Pair ids, uint64_t weight) {
      if (a.is_local(ids.a) != b.is_local(ids.b)) return;
      if (a.is_local(ids.a) || !a.is_matched(ids.a))
        votes.push_back({ids, alike ? weight : kChangedWeight});
    };
    if (a[insts.a].result && b[insts.b].result) vote(insts, kDefinitionWeight);
    for_each_use(a, b, insts, [&](Pair used) { vote(used, kUseWeight); });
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
