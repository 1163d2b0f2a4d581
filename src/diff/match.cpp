// Globals that are unique by content, name or binding are matched first. The bodies of matched
// functions then vote on their locals, and on the globals that are still open. What is left is
// matched by content, in order. No step looks at an id's number, so a module that is only
// renumbered is matched with itself.
#include "diff/match.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "diff/votes.hpp"

namespace spry::diffing {
namespace {

using binary::Instruction;

bool has_names(const binary::ParsedModule& module) {
  const auto all = module.instructions();
  return std::any_of(all.begin(), all.end(), [](const auto& inst) { return inst.op == Op::Name; });
}

/// Whether an id stays itself when its definition changes. A constant or a plain type is its
/// value: where that changes, the diff shows each use.
bool has_identity(const Instruction& inst) {
  if (inst.op == Op::TypeStruct) return true;
  if (inst.op >= Op::SpecConstantTrue && inst.op <= Op::SpecConstantOp) return true;
  return inst.op != Op::ExtInstImport && inst.op != Op::Undef &&
         grammar::section_of(*grammar::find(inst.op)) != grammar::Section::Declarations;
}

/// Only globals of one kind are matched.
uint64_t kind_of(const Instruction& inst) {
  const Op op = inst.op == Op::SpecConstantFalse ? Op::SpecConstantTrue : inst.op;
  return hash_step(uint64_t(op), op == Op::Variable ? uint64_t(inst.word(3)) << 32 : 0);
}

// Keys for globals. One with the key zero is left out.

uint64_t by_content(const Side& side, uint32_t at) { return side.content[at]; }

uint64_t by_value(const Side& side, uint32_t at) {
  return has_identity(side[at]) ? 0 : side.content[at];
}

uint64_t by_name(const Side& side, uint32_t at) {
  const uint64_t name = side.marks[at].name;
  return name ? hash_step(kind_of(side[at]), name) : 0;
}

uint64_t by_host_name(const Side& side, uint32_t at) {
  const uint64_t host_name = side.marks[at].host_name;
  return host_name ? hash_step(kind_of(side[at]), host_name) : 0;
}

uint64_t by_signature(const Side& side, uint32_t at) {
  return side.places[at].function ? side.content[at] : 0;
}

/// A function's content includes its body.
uint64_t by_definition(const Side& side, uint32_t at) {
  uint64_t sum = side.content[at];
  if (!side.places[at].function) return sum;
  for (const uint32_t inst : side.sequences[side.sequence_of[at]]) {
    sum = hash_step(sum, side.hash(inst, [&](uint32_t used) {
      return side.is_local(used) ? used - at : side.look(used);
    }));
  }
  return sum;
}

uint64_t by_body(const Side& side, uint32_t at) {
  return side.places[at].function ? by_definition(side, at) : 0;
}

class Matcher {
 public:
  Matcher(const binary::ParsedModule& before, const binary::ParsedModule& after, bool use_names)
      : a_(before, true, use_names), b_(after, false, use_names), searched_(a_.places.size()) {}

  std::vector<uint32_t> run() {
    match_by(by_definition, Side::Named, Unique);
    match_by(by_name, Side::Bare, Unique);
    match_by(by_host_name, Side::Bare, Unique);
    match_by(by_definition, Side::Decorated, Unique);
    match_by(by_value, Side::Bare, Unique);
    // The second ballot aligns the bodies anew, by what the first has matched.
    for (const bool trust_locals : {false, true}) {
      hold_ballot(trust_locals);
      match_by(by_value, Side::Decorated, Unique);
    }
    for (const Side::Detail detail : {Side::Named, Side::Decorated, Side::Bare})
      match_by(by_content, detail, InOrder);
    return std::move(b_.partner);
  }

 private:
  using KeyOf = uint64_t (*)(const Side&, uint32_t);
  enum Choice { Unique, InOrder };

  void hash_globals(Side::Detail detail) {
    a_.hash_globals(detail);
    b_.hash_globals(detail);
  }

  void match_by(KeyOf key_of, Side::Detail detail, Choice choice) {
    hash_globals(detail);
    struct Candidates {
      size_t in_a = 0;
      std::vector<uint32_t> in_b;
    };
    std::unordered_map<uint64_t, Candidates> by_key;
    std::vector<std::pair<uint32_t, Candidates*>> open;
    for (const uint32_t at : a_.globals) {
      const uint64_t key = a_.is_matched(at) ? 0 : key_of(a_, at);
      if (key) ++open.emplace_back(at, &by_key[key]).second->in_a;
    }
    for (const uint32_t at : b_.globals) {
      const uint64_t key = b_.is_matched(at) ? 0 : key_of(b_, at);
      if (key) by_key[key].in_b.push_back(at);
    }
    std::vector<Pair> found;
    // Backwards, so that a global settles which of two equal ones it is made of.
    for (auto next = open.rbegin(); next != open.rend(); ++next) {
      const uint32_t at = next->first;
      std::vector<uint32_t>& in_b = next->second->in_b;
      if (choice == Unique) {
        if (next->second->in_a == 1 && in_b.size() == 1) found.push_back({at, in_b[0]});
        continue;
      }
      while (!in_b.empty() && b_.is_matched(in_b.back())) in_b.pop_back();
      if (!in_b.empty()) match_with_parts({at, in_b.back()});
    }
    // What the keys say comes before what follows from it.
    std::vector<Pair> parts;
    for (const Pair ids : found) match_global(ids, parts);
    match_all(parts);
  }

  void match_with_parts(Pair ids) {
    std::vector<Pair> work = {ids};
    match_all(work);
  }

  void match_all(std::vector<Pair>& work) {
    for (size_t i = 0; i < work.size(); ++i) match_global(work[i], work);
  }

  /// Adds what the two are made of to `parts`. Pointers and arrays that differ are not matched, but
  /// may lead to two versions of a struct.
  void match_global(Pair ids, std::vector<Pair>& parts) {
    if (!are_open(ids) || a_.is_local(ids.a) || b_.is_local(ids.b)) return;
    if (kind_of(a_[ids.a]) != kind_of(b_[ids.b])) return;
    if (has_identity(a_[ids.a]) || a_.content[ids.a] == b_.content[ids.b]) {
      match(ids);
      if (a_.places[ids.a].function && b_.places[ids.b].function)
        sequences_.push_back({a_.sequence_of[ids.a], b_.sequence_of[ids.b]});
    } else if (std::exchange(searched_[ids.a], 1)) {
      return;
    }
    for_each_use(a_, b_, ids, [&](Pair used) { parts.push_back(used); });
  }

  bool are_open(Pair ids) const { return !a_.is_matched(ids.a) && !b_.is_matched(ids.b); }

  void match(Pair ids) {
    a_.partner[ids.a] = ids.b;
    b_.partner[ids.b] = ids.a;
  }

  void hold_ballot(bool trust_locals) {
    hash_globals(Side::Bare);
    std::vector<Vote> votes;
    size_t done = 0;
    // A call may match two more functions, whose bodies then vote too.
    const auto poll = [&] {
      for (; done < sequences_.size(); ++done) {
        const size_t first = votes.size();
        cast_votes(a_, b_, sequences_[done], trust_locals, votes);
        for (size_t i = first; i < votes.size(); ++i) {
          if (a_[votes[i].ids.a].op == Op::Function) match_with_parts(votes[i].ids);
        }
      }
    };
    poll();
    for (const KeyOf key_of : {by_body, by_signature}) {
      match_by(key_of, Side::Bare, InOrder);
      poll();
    }

    tally(votes);
    for (Side* side : {&a_, &b_}) {
      for (uint32_t at = 0; at < side->partner.size(); ++at) {
        if (side->is_local(at)) side->partner[at] = kUnpaired;
      }
    }
    for (const Vote& vote : votes) {
      if (!a_.is_local(vote.ids.a)) {
        match_with_parts(vote.ids);
      } else if (are_open(vote.ids)) {
        match(vote.ids);
      }
    }
  }

  Side a_, b_;
  std::vector<uint8_t> searched_;  // for each instruction of `a_`; it keeps the search linear
  std::vector<Pair> sequences_ = {{0, 0}};
};

}  // namespace

std::vector<uint32_t> match_ids(const binary::ParsedModule& before,
                                const binary::ParsedModule& after) {
  return Matcher(before, after, has_names(before) && has_names(after)).run();
}

}  // namespace spry::diffing
