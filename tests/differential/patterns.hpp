// Folding checks: each shape with particular constants, many to a module, run over a table of
// values for the variables.
#pragma once

#include <array>

#include "differential/shapes.hpp"
#include "generator/generator.hpp"

namespace spry::differential {

struct Pattern {
  std::string shape;
  /// Of c, d and e (or t and u), as positions in the list of their type's values.
  std::array<uint32_t, 3> constants = {};
  /// Whether the lanes of a vector constant differ.
  bool mixed = false;
};

/// Patterns over the same variables.
struct Batch {
  Number number;
  uint32_t lanes;
  std::string variables;
  /// How many of its type's values each variable takes: the edges first, then all the rest at 8
  /// bits.
  uint32_t values;
  /// Keeps floats small and finite, so that licensed rewrites change them little.
  bool moderate;
  std::vector<Pattern> patterns;
};

class FoldingSuite {
 public:
  /// A quick suite has every shape, but tries a nested one on only a few types and constants.
  /// A moderate one has only floats.
  FoldingSuite(bool exhaustive, bool moderate);

  size_t size() const { return plans_.size(); }
  Batch batch(size_t index) const;

 private:
  struct Plan {
    Batch batch;  // with one pattern for each shape, and no constants yet
    bool nested;
  };

  void plan(Number number, uint32_t lanes, const std::vector<std::string>& shapes, bool nested);
  uint32_t values_for(Number number, const std::string& shape, bool nested) const;

  bool exhaustive_;
  bool moderate_;
  std::vector<Plan> plans_;
};

generator::Program build_program(const Batch& batch);
/// The pattern of a batch that has only one, such as "u8: IAdd x c with 0xff".
std::string describe(const Batch& single);

}  // namespace spry::differential
