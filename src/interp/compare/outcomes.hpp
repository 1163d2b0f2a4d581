// Whether one finished run refines another.
#pragma once

#include "interp/interpreter.hpp"

namespace spry::interp {

struct Difference {
  std::string text;
  uint8_t flags = 0;  // kRewritable and kFrozen, if they could explain it
};

struct Rules {
  bool strict_float = false;
  bool zero_unset = false;  // as both runs had it; an output that is not written is then zero
};

/// The first thing that `after` does otherwise. It may define what `before` leaves undefined.
std::optional<Difference> first_difference(const Outcome& before, const Outcome& after,
                                           Rules rules);
/// One that `before` lacks, or has in a milder form.
std::optional<Difference> first_new_race(const Outcome& before, const Outcome& after);

/// How much a run shows.
struct Evidence {
  uint64_t defined = 0;                // scalars that it wrote, and events
  uint64_t undefined = 0;              // scalars that it wrote
  bool has_undefined_operand = false;  // of an event
};
Evidence evidence_of(const Outcome& outcome);

}  // namespace spry::interp
