// The flag --known of spry specialize: from numbers to the bytes that the module's types give them.
#pragma once

#include <string_view>
#include <vector>

#include "specialize/form.hpp"

namespace spry::cli {

struct KnownRange {
  specialize::BufferName buffer;
  uint32_t offset = 0;
  std::vector<std::byte> bytes;

  KnownBytes view() const { return {buffer.set, buffer.binding, offset, bytes}; }
};

/// `flag` is such as "push+8=1,0.5" or "binding.0.2+16=-1". An error is one of usage.
Result<KnownRange> parse_known(const specialize::Form& module, std::string_view flag);

}  // namespace spry::cli
