#include "interestingness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <future>
#include <utility>

#include "files.hpp"
#include "modules.hpp"
#include "strings.hpp"

namespace spry::cli {
namespace {

/// Without --timeout a test has these seconds, and this many for each that the input took.
constexpr double kSpareSeconds = 10;
constexpr double kPatience = 10;
/// How much of the command's output a message quotes.
constexpr size_t kQuotedBytes = 2000;

/// Puts `path` for each `mark`, and tells if there was one.
bool fill_in(std::vector<std::string>& arguments, std::string_view mark, const std::string& path) {
  bool found = false;
  for (std::string& argument : arguments) {
    for (size_t at = 0; (at = argument.find(mark, at)) != argument.npos; at += path.size()) {
      argument.replace(at, mark.size(), path);
      found = true;
    }
  }
  return found;
}

}  // namespace

Result<Finding> InterestingnessTest::examine_input(std::span<const uint32_t> input) {
  if (const Result<void> created = folder_.create(); !created) return created.error();
  seconds_ = double(expected_.timeout);
  const auto begin = std::chrono::steady_clock::now();
  Result<Finding> finding = examine(0, input);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - begin;
  if (!expected_.timeout) seconds_ = kSpareSeconds + kPatience * taken.count();
  if (!finding || finding->objection.empty()) return finding;

  if (Result<std::string> log = read_file(path_of(0, "log")); log && !log->empty()) {
    if (log->back() == '\n') log->pop_back();
    append(finding->objection, "\nthe command's output ends with:\n",
           log->substr(log->size() - std::min(log->size(), kQuotedBytes)));
  }
  return finding;
}

Result<std::vector<Finding>> InterestingnessTest::operator()(
    std::span<const std::vector<uint32_t>> modules) {
  const bool is_input = !std::exchange(has_started_, true);
  std::vector<std::future<Result<Finding>>> jobs;
  for (size_t i = 0; i < modules.size(); ++i) {
    jobs.push_back(std::async(
        [=, this] { return is_input ? examine_input(modules[i]) : examine(i, modules[i]); }));
  }
  std::vector<Finding> findings;
  for (auto& job : jobs) {
    const Result<Finding> finding = job.get();
    if (!finding) return finding.error();
    findings.push_back(*finding);
  }
  return findings;
}

std::string InterestingnessTest::path_of(size_t job, std::string_view name) const {
  return concat(folder_.path(), '/', job, '-', name);
}

Result<Finding> InterestingnessTest::examine(size_t job, std::span<const uint32_t> words) const {
  const std::string in = path_of(job, "in.spv"), out = path_of(job, "out.spv");
  const std::string log = path_of(job, "log");
  if (Result<void> saved = save_module(in, words); !saved) return saved.error();
  std::remove(out.c_str());
  std::vector<std::string> arguments = expected_.command;
  if (!fill_in(arguments, "{}", in)) arguments.push_back(in);
  if (!fill_in(arguments, "{out}", out) && expected_.miscompilation)
    arguments.insert(arguments.end(), {"-o", out});
  const Result<Ending> ending = run_process(std::move(arguments), log, seconds_);
  if (!ending) return ending.error();

  const bool wants_success = !expected_.crash && expected_.output.empty();
  const bool succeeded = ending->how == Ending::Exited && ending->number == 0;
  if (ending->how == Ending::TimedOut || (wants_success && !succeeded))
    return Finding{"the command " + ending->describe()};
  if (expected_.crash && !ending->crash())
    return Finding{"the command did not crash: it " + ending->describe()};
  if (!expected_.output.empty()) {
    const Result<std::string> printed = read_file(log);
    if (!printed) return printed.error();
    if (printed->find(expected_.output) == printed->npos)
      return Finding{concat("the command did not print '", expected_.output, '\'')};
  }
  if (!expected_.miscompilation) return Finding{.signature = expected_.crash ? ending->crash() : 0};
  const Result<std::vector<uint32_t>> after = load_module(out, expected_.rules.environment);
  if (!after) return Finding{"the command wrote no module: " + after.error().message};
  return find_miscompilation(words, *after, expected_.rules, expected_.strict_float);
}

}  // namespace spry::cli
