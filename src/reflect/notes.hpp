// The name and the decorations that reflection reads, of an id or of a struct's member.
#pragma once

#include <optional>
#include <string_view>

#include "reflect/context.hpp"

namespace spry::reflection {

struct Notes {
  using Number = std::optional<uint32_t>;

  std::string_view name;
  Number set, binding, input_attachment, spec_id;
  Number location, component, index, built_in;
  Number offset, array_stride, matrix_stride;
  bool block = false;
  bool buffer_block = false;
  bool row_major = false;
  bool non_readable = false;
  bool non_writable = false;
  bool patch = false;
  bool per_vertex = false;
  bool weights = false;
  bool block_match = false;
  bool placed_by_id = false;  // its offset or stride is for the driver to compute
};

/// Fills in those of the `members` too.
Notes read_notes(Context& context, const Def& target, std::span<Notes> members = {});

}  // namespace spry::reflection
