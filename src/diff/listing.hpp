// Two modules as lines of text, in which an id has one spelling.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "binary/parsed_module.hpp"
#include "diff/places.hpp"

namespace spry::diffing {

/// The text of an instruction, or of the header. It ends in a newline, and may hold more.
struct Statement {
  size_t end;  // in the listing's text
  Place place;
  uint32_t result;
};

struct ModuleText {
  std::string text;
  std::vector<Statement> statements;
};

using Listings = std::array<ModuleText, 2>;

// In these two, the modules share their numbering.

Listings list_standard(const binary::ParsedModule& before, const binary::ParsedModule& after,
                       bool raw_ids);

/// Both are empty if the readable IL could show one of them only verbatim.
Listings list_readable(const binary::ParsedModule& before, const binary::ParsedModule& after,
                       bool raw_ids);

}  // namespace spry::diffing
