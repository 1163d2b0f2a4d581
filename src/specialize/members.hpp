// What a buffer holds at an offset, for a host that has known memory as numbers and not as bytes.
#pragma once

#include "specialize/form.hpp"

namespace spry::specialize {

/// A number or a physical pointer in a buffer.
struct Member {
  const Node* type;
  uint32_t bytes;
  uint64_t start;
};

/// The one that covers this byte of the buffer `variable`. An array whose length is a
/// specialization constant is taken to reach as far as it can.
std::optional<Member> member_at(const Form& form, const Node& variable, uint64_t offset);

}  // namespace spry::specialize
