#include "opt_report.hpp"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "host.hpp"
#include "spry/instructions.hpp"
#include "strings.hpp"

namespace spry::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Change {
  uint64_t before = 0;
  uint64_t after = 0;

  long long gain() const { return static_cast<long long>(after - before); }
};

struct Totals {
  size_t failed = 0;
  Change bytes;
  Change instructions;
  std::map<std::string_view, Change> opcodes;

  explicit Totals(std::span<const OptOutcome> outcomes) {
    for (const OptOutcome& outcome : outcomes) {
      if (outcome.failed) {
        ++failed;
        continue;
      }
      add(outcome.before, &Change::before);
      add(outcome.after, &Change::after);
    }
  }

  void add(const ModuleSize& size, uint64_t Change::*side) {
    bytes.*side += size.bytes;
    instructions.*side += size.instructions;
    for (const auto& [op, count] : size.opcodes) opcodes[opcode_name(op)].*side += count;
  }
};

template <class... Values>
std::string formatted(const char* format, Values... values) {
  char line[160];
  std::snprintf(line, sizeof line, format, values...);
  return line;
}

std::string to_text(Change change) {
  const double percent =
      100.0 * double(change.gain()) / double(std::max<uint64_t>(change.before, 1));
  return concat(change.before, " -> ", change.after, formatted(" (%+.1f%%)", percent));
}

std::string to_row(std::string_view name, Change change) {
  return formatted("%-36s %9s %9s %+9lld\n", std::string(name).c_str(),
                   concat(change.before).c_str(), concat(change.after).c_str(), change.gain());
}

Json to_json(Change change) { return {{"before", change.before}, {"after", change.after}}; }

void add_sizes(Json& out, const Totals& totals) {
  out["bytes"] = to_json(totals.bytes);
  out["instructions"] = to_json(totals.instructions);
  for (const auto& [name, change] : totals.opcodes)
    out["opcodes"][std::string(name)] = to_json(change);
}

}  // namespace

Progress::Progress(size_t files) : files_(files), is_terminal_(is_terminal(stderr)) {}

Progress::~Progress() {
  if (width_) std::fputs(concat('\r', std::string(width_, ' '), '\r').c_str(), stderr);
}

void Progress::advance(const OptOutcome& outcome) {
  if (!is_terminal_) return;
  const std::lock_guard lock(mutex_);
  ++done_;
  failed_ += outcome.failed;
  const auto now = std::chrono::steady_clock::now();
  if (done_ > 1 && now - last_shown_ < std::chrono::milliseconds(100)) return;
  last_shown_ = now;
  const std::string line = concat('\r', done_, " of ", files_, " files, ", failed_, " failed");
  width_ = line.size();
  std::fputs(line.c_str(), stderr);
}

std::string summary_text(std::span<const OptOutcome> outcomes, double seconds) {
  const Totals totals(outcomes);
  return concat("files:        ", outcomes.size() - totals.failed, " optimized, ", totals.failed,
                " failed\nbytes:        ", to_text(totals.bytes),
                "\ninstructions: ", to_text(totals.instructions),
                formatted("\ntime:         %.3f s\n", seconds));
}

std::string stats_text(std::span<const OptOutcome> outcomes) {
  const Totals totals(outcomes);
  std::multimap<long long, std::string> rows;  // the greatest loss first
  Change all;
  for (const auto& [name, change] : totals.opcodes) {
    if (change.gain() != 0) rows.emplace(change.gain(), to_row(name, change));
    all.before += change.before;
    all.after += change.after;
  }
  std::string text = formatted("%-36s %9s %9s %9s\n", "instruction", "before", "after", "change");
  for (const auto& [gain, row] : rows) text += row;
  return text + to_row("all", all) + to_row("in functions", totals.instructions) +
         to_row("bytes", totals.bytes);
}

std::string report_json(std::span<const OptOutcome> outcomes, double seconds) {
  const Totals totals(outcomes);
  Json report = {{"files", outcomes.size()}, {"failed", totals.failed}, {"seconds", seconds}};
  add_sizes(report, totals);
  Json& modules = report["modules"] = Json::array();
  for (const OptOutcome& outcome : outcomes) {
    Json module = {{"file", outcome.path}, {"seconds", outcome.seconds}};
    if (!outcome.failed) {
      add_sizes(module, Totals({&outcome, 1}));
    } else {
      module["error"] = outcome.error;
    }
    modules.push_back(std::move(module));
  }
  // Paths, and strings in a module, need not be UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spry::cli
