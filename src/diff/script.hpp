// The difference between two listings, line by line.
#pragma once

#include <string_view>
#include <vector>

#include "diff/listing.hpp"

namespace spry::diffing {

struct SignedLine {
  char sign;                 // '-', '+', or a space
  std::string_view line;     // without its newline
  std::string_view heading;  // the first line of its function, if it is in one
};

/// Every line of both, in the order of the second. It points into `listings`.
std::vector<SignedLine> signed_lines(const Listings& listings);

}  // namespace spry::diffing
