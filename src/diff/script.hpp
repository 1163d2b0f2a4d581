// The edit script that turns one listing into another.
#pragma once

#include <string_view>
#include <vector>

#include "diff/listing.hpp"

namespace spry::diffing {

struct Edit {
  char sign;                 // '-', '+', or a space
  std::string_view line;     // without its newline
  std::string_view heading;  // the first line of its function, if it is in one
};

/// Every line of both, in the order of the second. It points into `listings`.
std::vector<Edit> edit_script(const Listings& listings);

}  // namespace spry::diffing
