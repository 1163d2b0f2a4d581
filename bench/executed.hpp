// The work that an optimizer's output does: the instructions that the interpreter executes, beside
// the peer's on the same inputs.
#pragma once

#include <string>
#include <vector>

#include "harness.hpp"
#include "interp/interpreter.hpp"

namespace spry::bench {

class ExecutionTable {
 public:
  /// Each entry point gets `inputs` sets of generated inputs, in the interpreter's styles by turns.
  explicit ExecutionTable(uint64_t inputs) : inputs_(inputs) {}

  /// A run counts if all three modules finish it.
  void add(const Module& input, peer::Words spry, peer::Words peer);
  /// Prints the totals, and the `worst` modules by their excess. False if spry's outputs execute
  /// more in total, or do not finish a run that the other two do.
  bool report(size_t worst) const;

 private:
  struct Row {
    std::string name;
    uint64_t input = 0, spry = 0, peer = 0;
  };
  void run(interp::Inputs inputs, Row& row);

  uint64_t inputs_;
  interp::Interpreter input_, spry_, peer_;
  std::vector<Row> rows_;
  size_t tried_ = 0;
  size_t finished_ = 0;
  Faults unfinished_;
};

}  // namespace spry::bench
