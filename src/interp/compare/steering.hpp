// Finds inputs for the comparisons that have always come out one way. An operand of one often is an
// input, unchanged, so giving that input the other operand's value turns it. Fuzzers call this
// input-to-state correspondence.
#pragma once

#include <deque>

#include "interp/interpreter.hpp"

namespace spry::interp {

/// A change to the inputs of an earlier run.
struct Steer {
  size_t run = 0;
  uint64_t comparison = 0;          // which it should turn
  Read input;                       // with its new value
  std::optional<uint32_t> spec_id;  // takes the value instead

  void apply(Inputs& inputs) const;
};

/// For one entry point.
class Steering {
 public:
  /// What `given` sets stays as it is.
  Steering(const Inputs& given, bool may_specialize)
      : given_(given), may_specialize_(may_specialize) {}

  /// Whether a comparison came out in a new way.
  bool note_results(const Trace& trace);
  /// Makes steers from a run whose results are noted.
  void add_run(size_t run, const Trace& trace, const Program& program);
  /// The next whose comparison has not turned yet.
  std::optional<Steer> next();

 private:
  struct Known {
    uint8_t results = 0;  // a bit for each of false and true
    uint8_t runs = 0;     // that gave steers for it
  };

  void add_steers(Steer steer, const Trace& trace, const Comparison& comparison, size_t side,
                  const Program& program);
  bool is_given(const Read& input) const;

  const Inputs& given_;
  bool may_specialize_;
  std::map<uint64_t, Known> known_;
  std::deque<Steer> likely_, guesses_;
};

}  // namespace spry::interp
