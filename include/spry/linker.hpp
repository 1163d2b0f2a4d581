// The linker. See docs/link.md.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "spry/environment.hpp"
#include "spry/result.hpp"

namespace spry {

/// Each switch means what spirv-link's flag of the same name does.
struct LinkerOptions {
  Environment environment;
  /// Keeps the exports, so that the result can be linked again.
  bool create_library = false;
  /// Leaves an import that nothing exports.
  bool allow_partial_linkage = false;
  /// Lets a function's pointer parameters point to other types than its import says.
  bool allow_pointer_mismatch = false;
  /// Takes inputs of several SPIR-V versions.
  bool use_highest_version = false;
  uint32_t max_id_bound = 0x3fffff;
};

struct LinkInput {
  std::span<const uint32_t> words;  // in either byte order
  std::string_view name = {};       // for messages; the default is "module 1" and so on
};

/// It does not validate, and is safe on any words. An error names the inputs that it is about.
Result<std::vector<uint32_t>> link(std::span<const LinkInput> inputs,
                                   const LinkerOptions& options = {});

}  // namespace spry
