// What changed between two modules, with their ids matched by structure and name. See docs/diff.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "spry/result.hpp"

namespace spry {

struct DiffOptions {
  bool readable = false;  // the readable IL in place of standard assembly
  bool raw_ids = false;   // numbers in place of names
  bool color = false;     // with a terminal's escape codes
  uint32_t context = 3;   // unchanged lines around each change
  bool whole = false;     // all unchanged lines, and no headings
};

struct Difference {
  /// Each line begins with '-', '+', a space, or "@@". Empty if nothing changed.
  std::string text;
  size_t removed_lines = 0;
  size_t added_lines = 0;

  bool empty() const { return removed_lines == 0 && added_lines == 0; }
};

/// Why one of the two modules cannot be read.
struct DiffError : Error {
  bool in_after = false;
};

/// The modules need not be valid, but must be undamaged and hold nothing that the grammar lacks.
Result<Difference, DiffError> diff(std::span<const uint32_t> before,
                                   std::span<const uint32_t> after,
                                   const DiffOptions& options = {});

}  // namespace spry
