// Spares the tests that would repeat a failure. A module is seen as a bag of facts: each
// instruction, and each of its operands. A candidate that loses all that a failed one lost, and
// gains the same, is taken to fail too. This works because rewrites keep ids.
#pragma once

#include <vector>

#include "binary/parsed_module.hpp"

namespace spry::reduce {

uint64_t hash_of(binary::Words words);

struct Fact {
  Op op;
  uint32_t id;       // the result, or else the first operand
  uint64_t operand;  // zero for the instruction itself

  Fact instruction() const { return {op, id, 0}; }
  auto operator<=>(const Fact&) const = default;
};
using Facts = std::vector<Fact>;  // sorted

/// How a candidate differs from the best module.
struct Change {
  Facts lost;
  uint64_t gained = 0;   // a hash of the new facts
  uint64_t outcome = 0;  // a hash of all the candidate's facts
};

class Failures {
 public:
  /// Call with each new best module.
  void rebase(binary::Words best);

  Change change_to(binary::Words candidate);
  void add(const Change& change);
  bool foresee(const Change& change) const;

 private:
  Facts facts_of(binary::Words words);

  binary::ParsedModule parsed_;
  Facts best_;
  std::vector<Change> failed_;
};

}  // namespace spry::reduce
