// Lines are compared within units, whose own order means nothing: a function, a declaration, a
// decoration, or what is fixed in a section. Two lines are only ever paired if their text is equal,
// so a script with no change proves that the modules are the same.
#include "diff/script.hpp"

#include <algorithm>
#include <unordered_map>

#include "diff/align.hpp"

namespace spry::diffing {
namespace {

struct Line {
  std::string_view text;
  std::string_view heading;
  uint32_t unit;
  bool continues;  // a statement or a function
};

class ScriptMaker {
 public:
  explicit ScriptMaker(const Listings& listings) {
    texts_.reserve(listings[0].statements.size());
    for (const int side : {0, 1}) split(listings[side], side);
    partners_.assign(lines_[0].size(), kUnpaired);
    for (const Unit& unit : units_) pair_lines(unit);
  }

  std::vector<SignedLine> script() const {
    const std::vector<Line>&before = lines_[0], &after = lines_[1];
    std::vector<char> signs(after.size(), '+');
    for (const uint32_t partner : partners_) {
      if (partner != kUnpaired) signs[partner] = ' ';
    }
    const std::vector<Pair> removed = place_removed_lines();
    std::vector<SignedLine> rows;
    auto next = removed.begin();
    for (uint32_t at = 0; at <= after.size(); ++at) {
      for (; next != removed.end() && next->b == at; ++next)
        rows.push_back({'-', before[next->a].text, before[next->a].heading});
      if (at < after.size()) rows.push_back({signs[at], after[at].text, after[at].heading});
    }
    return rows;
  }

 private:
  using Unit = std::array<std::vector<uint32_t>, 2>;  // its lines on each side

  uint32_t number_of(std::string_view text) {
    return texts_.try_emplace(text, uint32_t(texts_.size())).first->second;
  }

  uint32_t unit_of(const Statement& statement, std::string_view text) {
    enum Kind : uint64_t { Misplaced, Function, Section, Id, Text };
    const auto key = [](Kind kind, uint32_t value) { return kind << 32 | value; };
    const Place& place = statement.place;
    const uint64_t wanted = place.order == Place::Misplaced
                                ? key(Misplaced, uint32_t(place.section))
                            : place.function              ? key(Function, place.function)
                            : place.order == Place::Fixed ? key(Section, uint32_t(place.section))
                            : statement.result            ? key(Id, statement.result)
                                                          : key(Text, number_of(text));
    const auto [found, is_new] = unit_numbers_.try_emplace(wanted, uint32_t(units_.size()));
    if (is_new) units_.emplace_back();
    return found->second;
  }

  void split(const ModuleText& listing, int side) {
    size_t start = 0;
    uint32_t function = 0;
    std::string_view heading;
    for (const Statement& statement : listing.statements) {
      std::string_view text = std::string_view(listing.text).substr(start, statement.end - start);
      text.remove_prefix(text.find_first_not_of('\n'));  // the blank lines between paragraphs
      start = statement.end;
      bool continues = function && function == statement.place.function;
      function = statement.place.function;
      if (function && statement.result == function) heading = text.substr(0, text.find('\n'));
      for (const uint32_t unit = unit_of(statement, text); !text.empty(); continues = true) {
        const size_t length = text.find('\n');
        units_[unit][side].push_back(uint32_t(lines_[side].size()));
        lines_[side].push_back({text.substr(0, length), heading, unit, continues});
        text.remove_prefix(length + 1);
      }
    }
  }

  void pair_lines(const Unit& unit) {
    if (unit[0].empty() || unit[1].empty()) return;
    std::vector<uint64_t> keys[2];
    for (const int side : {0, 1}) {
      for (const uint32_t at : unit[side]) keys[side].push_back(number_of(lines_[side][at].text));
    }
    std::vector<Pair> pairs;
    align(keys[0], keys[1], pairs);
    for (const Pair pair : pairs) partners_[unit[0][pair.a]] = unit[1][pair.b];
  }

  /// Each removed line with the line of the second listing that it goes before, sorted by that.
  std::vector<Pair> place_removed_lines() const {
    const std::vector<Line>& after = lines_[1];
    std::vector<uint32_t> next_start(after.size() + 1, uint32_t(after.size()));
    for (auto at = uint32_t(after.size()); at-- > 0;)
      next_start[at] = after[at].continues ? next_start[at + 1] : at;
    std::vector<uint32_t> cursors;
    cursors.reserve(units_.size());
    for (const Unit& unit : units_) cursors.push_back(unit[1].empty() ? kUnpaired : unit[1][0]);

    // A unit that is gone follows the line that it followed; a function that is gone, all that.
    std::vector<Pair> removed;
    uint32_t last = 0, furthest = 0;
    for (uint32_t at = 0; at < partners_.size(); ++at) {
      const Line& line = lines_[0][at];
      uint32_t& cursor = cursors[line.unit];
      if (partners_[at] != kUnpaired) cursor = partners_[at] + 1;
      if (cursor == kUnpaired) cursor = next_start[line.heading.empty() ? last : furthest];
      if (partners_[at] == kUnpaired) removed.push_back({at, cursor});
      last = cursor;
      furthest = std::max(furthest, cursor);
    }
    std::stable_sort(removed.begin(), removed.end(), [](Pair x, Pair y) { return x.b < y.b; });
    return removed;
  }

  std::vector<Line> lines_[2];
  std::vector<Unit> units_;
  std::vector<uint32_t> partners_;  // for each line of the first listing
  std::unordered_map<uint64_t, uint32_t> unit_numbers_;
  std::unordered_map<std::string_view, uint32_t> texts_;
};

}  // namespace

std::vector<SignedLine> signed_lines(const Listings& listings) {
  return ScriptMaker(listings).script();
}

}  // namespace spry::diffing
