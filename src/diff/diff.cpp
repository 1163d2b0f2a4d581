// Matches ids, gives the second module the numbers of the first, prints both, and compares the
// lines.
#include "spry/diff.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "diff/match.hpp"
#include "diff/script.hpp"
#include "support/strings.hpp"

namespace spry {
namespace diffing {
namespace {

using binary::Instruction;
using binary::ParsedModule;

/// Calls `visit(offset)` for each word that is an id.
template <class Visit>
void for_each_id_word(const ParsedModule& module, Visit&& visit) {
  for (const Instruction& inst : module.instructions()) {
    for (const binary::Operand operand : module.operands(inst)) {
      if (grammar::is_id(operand.kind)) visit(module.offset(inst) + operand.offset);
    }
  }
}

/// In the order of their first uses, by which they are matched.
std::vector<uint32_t> undefined_ids(const ParsedModule& module) {
  std::vector<uint32_t> ids;
  std::unordered_set<uint32_t> seen;
  for_each_id_word(module, [&](size_t at) {
    const uint32_t id = module.words()[at];
    if (!module.def(id) && seen.insert(id).second) ids.push_back(id);
  });
  return ids;
}

/// `after`, in which matched ids have their numbers in `before`, and the others have new ones.
std::vector<uint32_t> renumbered(const ParsedModule& before, const ParsedModule& after) {
  const std::vector<uint32_t> missing = undefined_ids(before);
  const std::unordered_set<uint32_t> taken(missing.begin(), missing.end());
  uint32_t bound = std::max(before.header().bound, 1u), next = bound;
  const auto fresh = [&] {
    // Past the largest bound, it goes on with the gaps.
    while (next == UINT32_MAX || next == 0 || before.def(next) || taken.count(next)) ++next;
    bound = std::max(bound, next + 1);
    return next++;
  };

  std::vector<uint32_t> numbers = match_ids(before, after);
  for (const Instruction& inst : after.instructions()) {
    uint32_t& number = numbers[after.index(inst)];
    if (inst.result) number = number == kUnpaired ? fresh() : before.instructions()[number].result;
  }
  std::unordered_map<uint32_t, uint32_t> undefined;
  for (const uint32_t id : undefined_ids(after)) {
    const size_t rank = undefined.size();
    undefined[id] = rank < missing.size() ? missing[rank] : fresh();
  }

  std::vector<uint32_t> words(after.words().begin(), after.words().end());
  for_each_id_word(after, [&](size_t at) {
    const uint32_t position = after.position(words[at]);
    words[at] = position ? numbers[position - 1] : undefined[words[at]];
  });
  words[3] = bound;
  return words;
}

bool is_change(const SignedLine& row) { return row.sign != ' '; }

/// Which rows are changes, or within `context` lines of one.
std::vector<bool> near_changes(const std::vector<SignedLine>& rows, uint64_t context) {
  std::vector<bool> shown(rows.size());
  for (const bool forwards : {true, false}) {
    uint64_t left = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t at = forwards ? i : rows.size() - 1 - i;
      left = is_change(rows[at]) ? context + 1 : left - (left > 0);
      if (left) shown[at] = true;
    }
  }
  return shown;
}

Difference format(const std::vector<SignedLine>& rows, const DiffOptions& options) {
  constexpr size_t kLongestHeading = 100;  // each hunk repeats it
  Difference difference;
  const auto put = [&](std::string_view color, const auto&... parts) {
    const bool painted = options.color && !color.empty();
    append(difference.text, painted ? color : "", parts..., painted ? "\x1b[0m\n" : "\n");
  };
  const std::vector<bool> shown = near_changes(rows, options.whole ? UINT32_MAX : options.context);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!shown[i]) continue;
    const SignedLine& row = rows[i];
    if (!options.whole && (i == 0 || !shown[i - 1])) {
      const size_t indent = std::min(row.heading.find_first_not_of(' '), row.heading.size());
      put("\x1b[36m", row.heading.empty() ? "@@" : "@@ ",
          row.heading.substr(indent, kLongestHeading));
    }
    put(row.sign == '-' ? "\x1b[31m" : row.sign == '+' ? "\x1b[32m" : "", row.sign, row.line);
    difference.removed_lines += row.sign == '-';
    difference.added_lines += row.sign == '+';
  }
  return difference;
}

}  // namespace
}  // namespace diffing

Result<Difference, DiffError> diff(std::span<const uint32_t> before,
                                   std::span<const uint32_t> after, const DiffOptions& options) {
  binary::ParsedModule a, b;
  if (const Result<void> read = a.parse(before); !read) return DiffError{read.error(), false};
  if (const Result<void> read = b.parse(after); !read) return DiffError{read.error(), true};
  const std::vector<uint32_t> words = diffing::renumbered(a, b);
  (void)b.parse(words);  // only its numbers have changed

  // Standard assembly spells out every word, so it decides whether there is a difference.
  Difference standard =
      diffing::format(signed_lines(diffing::list_standard(a, b, options.raw_ids)), options);
  if (standard.empty() || !options.readable) return standard;
  Difference readable =
      diffing::format(signed_lines(diffing::list_readable(a, b, options.raw_ids)), options);
  return std::move(readable.empty() ? standard : readable);
}

}  // namespace spry
