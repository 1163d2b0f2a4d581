#include "interp/compare/outcomes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "grammar/grammar.hpp"
#include "interp/verify.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

bool refines(Format format, Cell before, Cell after, bool strict_float) {
  if (!before.defined()) return true;
  if (!after.defined()) return false;
  if (before.bits == after.bits) return true;
  if (!is_float(format)) return false;
  const double a = decode_float(format, before.bits), b = decode_float(format, after.bits);
  if (std::isnan(a) && std::isnan(b))
    return !strict_float || (before.flags | after.flags) & kAnyNan;
  if (strict_float || !std::isfinite(a) || !std::isfinite(b)) return false;
  const double tolerance = info(format).bits == 16 ? kTolerance16 : kTolerance;
  const uint8_t slack = (before.slack | after.slack).biased;
  return std::fabs(a - b) <= std::max(tolerance * std::max(std::fabs(a), std::fabs(b)),
                                      slack ? std::ldexp(1, slack - Slack::kBias) : 0);
}

/// Not writing an output leaves it unset, which is as good as writing an unset value.
bool leaves_zero_out(Cell before, Cell after, Rules rules) {
  return rules.zero_unset && before.bits == 0 && (after.flags & kAbsent);
}

std::string describe(Format format, Cell cell) {
  return cell.flags & kAbsent ? "not written" : to_string({format, cell});
}

Difference differ(const std::string& place, Format format, Cell before, Cell after) {
  return {concat(place, " (", info(format).name, ") is ", describe(format, before),
                 " in BEFORE and ", describe(format, after), " in AFTER"),
          uint8_t(((before.flags | after.flags) & kRewritable) |
                  (after.defined() ? before.flags & kFrozen : 0))};
}

std::optional<Difference> compare_buffers(const Key& key, const Buffer& before, const Buffer& after,
                                          Rules rules) {
  if (before == after) return std::nullopt;
  const auto place = [&](uint64_t offset) { return concat(to_string(key), " at byte ", offset); };
  for (const auto& [offset, scalar] : before.entries()) {
    const Cell other = after.read(offset, scalar.format);
    if (key.is_output() && leaves_zero_out(scalar.cell, other, rules)) continue;
    if (!refines(scalar.format, scalar.cell, other, rules.strict_float)) {
      return differ(place(offset), scalar.format, scalar.cell, other);
    }
  }
  // An output that is not written is undefined, but a buffer keeps its contents.
  if (key.is_output()) return std::nullopt;
  for (const auto& [offset, scalar] : after.entries()) {
    const Cell other = before.read(offset, scalar.format);
    if ((scalar.cell.flags & kWritten) && (other.flags & kAbsent)) {
      return differ(place(offset), scalar.format, other, scalar.cell);
    }
  }
  return std::nullopt;
}

std::optional<Difference> compare_events(const std::vector<Event>& before,
                                         const std::vector<Event>& after, Rules rules) {
  const auto name = [](const std::vector<Event>& events, size_t i) -> std::string {
    if (i >= events.size()) return "missing";
    return concat(grammar::name(events[i].op), " of invocation ", events[i].invocation);
  };
  for (size_t i = 0; i < std::max(before.size(), after.size()); ++i) {
    if (i >= std::min(before.size(), after.size()) || before[i].op != after[i].op ||
        before[i].invocation != after[i].invocation) {
      return Difference{concat("event ", i, " is ", name(before, i), " in BEFORE and ",
                               name(after, i), " in AFTER")};
    }
    for (size_t k = 0; k < before[i].operands.size(); ++k) {
      const auto [format, cell] = before[i].operands[k];
      const Cell other =
          k < after[i].operands.size() ? after[i].operands[k].cell : Cell{0, kUndefined | kAbsent};
      if (leaves_zero_out(cell, other, rules)) continue;
      if (refines(format, cell, other, rules.strict_float)) continue;
      return differ(concat("operand ", k, " of ", name(before, i)), format, cell, other);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Difference> first_difference(const Outcome& before, const Outcome& after,
                                           Rules rules) {
  if (before.workgroup_size != after.workgroup_size) {
    const auto size = [](const Outcome& outcome) {
      const auto [x, y, z] = outcome.workgroup_size;
      return concat(x, 'x', y, 'x', z);
    };
    return Difference{
        concat("the local size is ", size(before), " in BEFORE and ", size(after), " in AFTER")};
  }
  if (auto difference = compare_events(before.events, after.events, rules)) {
    return difference;
  }
  const Buffer empty;
  for (const auto& [key, buffer] : before.memory) {
    const auto found = after.memory.find(key);
    const Buffer& other = found == after.memory.end() ? empty : found->second;
    if (auto difference = compare_buffers(key, buffer, other, rules)) return difference;
  }
  for (const auto& [key, buffer] : after.memory) {
    if (before.memory.contains(key)) continue;
    if (auto difference = compare_buffers(key, empty, buffer, rules)) return difference;
  }
  return std::nullopt;
}

std::optional<Difference> first_new_race(const Outcome& before, const Outcome& after) {
  if (!before.races || !after.races) return std::nullopt;
  // Workgroup variables move, so each race there takes any one of BEFORE's that has the same kinds
  // of access: the narrowest that is wide enough. Those that stayed in place pair up first.
  std::multiset<std::pair<uint8_t, Race>> spare;
  const auto stayed = [](const Races::value_type& race, const Races& others) {
    const auto other = others.find(race.first);
    return other != others.end() && other->second == race.second;
  };
  for (const auto& race : *before.races) {
    if (!race.first.key && !stayed(race, *after.races))
      spare.emplace(race.first.kinds, race.second);
  }
  for (const auto& race : *after.races) {
    if (!race.first.key && !stayed(race, *before.races)) {
      const auto match = spare.lower_bound({race.first.kinds, race.second});
      if (match != spare.end() && match->first == race.first.kinds) {
        spare.erase(match);
        continue;
      }
      return Difference{"only AFTER has a " + to_string(race)};
    }
    const auto known = before.races->find(race.first);
    if (known == before.races->end() || known->second < race.second)
      return Difference{"only AFTER has a " + to_string(race)};
  }
  return std::nullopt;
}

Evidence evidence_of(const Outcome& outcome) {
  Evidence evidence = {outcome.events.size()};
  for (const auto& [key, buffer] : outcome.memory) {
    for (const auto& [offset, scalar] : buffer.entries()) {
      if (!(scalar.cell.flags & kWritten)) continue;
      ++(scalar.cell.defined() ? evidence.defined : evidence.undefined);
    }
  }
  for (const Event& event : outcome.events) {
    for (const Scalar& operand : event.operands) {
      evidence.has_undefined_operand |= !operand.cell.defined();
    }
  }
  return evidence;
}

}  // namespace spry::interp
