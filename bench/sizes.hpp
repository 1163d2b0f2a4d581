// The quality of an optimizer's output: its size beside the peer's.
#pragma once

#include <string>
#include <vector>

#include "harness.hpp"

namespace spry::bench {

struct Size {
  size_t bytes = 0;
  size_t bare_bytes = 0;    // without names, sources, lines and debug information
  size_t instructions = 0;  // from the first OpFunction on
  size_t calls = 0;
  size_t marked_loops = 0;  // with the Unroll control

  static Size of(peer::Words words);
};

class SizeTable {
 public:
  void add(const Module& input, peer::Words spry, peer::Words peer);
  /// Prints the totals, and the `worst` modules by their excess in each column.
  void report(size_t worst) const;

 private:
  struct Row {
    std::string name;
    Size input, spry, peer;
  };
  void print_worst(const char* title, size_t Size::*column, size_t count) const;

  std::vector<Row> rows_;
};

}  // namespace spry::bench
