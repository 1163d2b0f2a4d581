// Where the order of a module's instructions means something, and where it does not.
#pragma once

#include <vector>

#include "binary/parsed_module.hpp"
#include "grammar/sections.hpp"

namespace spry::diffing {

struct Place {
  enum Order : uint8_t {
    Free,       // it may stand anywhere in its section
    Fixed,      // among the other such instructions of its section or function
    Misplaced,  // against the rules of layout, so unlike the same instruction in its proper place
  };
  Order order = Fixed;
  grammar::Section section = {};
  /// The id of the function or graph that it is in, or follows; zero before the first.
  uint32_t function = 0;
};

/// One for each instruction.
std::vector<Place> find_places(const binary::ParsedModule& module);

}  // namespace spry::diffing
