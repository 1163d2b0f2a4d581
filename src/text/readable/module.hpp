// The parts of a module, as the parser of the readable IL collects them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "text/operand_parser.hpp"
#include "text/readable/rules.hpp"

namespace spry::text {

/// Instructions that will be put in order one by one.
struct Declarations {
  struct Item {
    uint32_t start;     // in `code.words`
    uint32_t first_id;  // in `code.id_positions`
    uint32_t result;
    Op op;  // Nop if its words are not checked
  };

  Code code;
  std::vector<Item> items;

  binary::Words words(size_t item) const {
    const uint32_t end = item + 1 < items.size() ? items[item + 1].start : code.size();
    return binary::Words(code.words).subspan(items[item].start, end - items[item].start);
  }
  std::span<const uint32_t> id_positions(size_t item) const {
    const size_t end =
        item + 1 < items.size() ? items[item + 1].first_id : code.id_positions.size();
    return std::span(code.id_positions).subspan(items[item].first_id, end - items[item].first_id);
  }
};

struct ReadableModule {
  std::array<Code, kSectionCount> sections;  // Section::Declarations is not used
  Declarations written;
  Declarations in_place;
  HashIndex in_place_index;
  // What is written beside its target comes before what has a line of its own.
  Code id_names;
  Code member_names;
  Code decorations;
};

/// Reads the statements after the header. Mistakes go to the job's diagnostics.
void parse_readable(ParseJob& job, ReadableModule& module);

/// Orders the declarations, numbers the ids, and appends everything to `out`. Gives the bound.
uint32_t link_readable(ParseJob& job, ReadableModule& module, Code& out);

}  // namespace spry::text
