#include "interestingness.hpp"

#include <chrono>
#include <cstdio>
#include <future>

#include "files.hpp"
#include "interp/verify.hpp"
#include "modules.hpp"
#include "support/strings.hpp"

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

Result<void> InterestingnessTest::start(std::span<const uint32_t> input) {
  if (Result<void> created = folder_.create(); !created) return created;
  seconds_ = double(expected_.timeout);
  const auto begin = std::chrono::steady_clock::now();
  const Result<Finding> finding = examine(0, input);
  if (!finding) return finding.error();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - begin;
  if (!expected_.timeout) seconds_ = kSpareSeconds + kPatience * taken.count();
  original_ = *finding;
  if (original_.objection.empty()) return {};

  std::string message = "the input is not interesting: " + original_.objection;
  if (Result<std::string> log = read_file(path_of(0, "log")); log && !log->empty()) {
    if (log->back() == '\n') log->pop_back();
    append(message, "\nthe command's output ends with:\n",
           log->substr(log->size() - std::min(log->size(), kQuotedBytes)));
  }
  return Error{message};
}

Result<std::vector<bool>> InterestingnessTest::run(
    std::span<const std::vector<uint32_t>> candidates) const {
  std::vector<std::future<Result<Finding>>> jobs;
  for (size_t i = 0; i < candidates.size(); ++i)
    jobs.push_back(std::async([=, this] { return examine(i, candidates[i]); }));
  std::vector<bool> verdicts;
  for (auto& job : jobs) {
    const Result<Finding> finding = job.get();
    if (!finding) return finding.error();
    verdicts.push_back(finding->objection.empty() && finding->crash == original_.crash &&
                       (!finding->licensed || original_.licensed));
  }
  return verdicts;
}

std::string InterestingnessTest::path_of(size_t job, std::string_view name) const {
  return concat(folder_.path(), '/', job, '-', name);
}

Result<InterestingnessTest::Finding> InterestingnessTest::examine(
    size_t job, std::span<const uint32_t> words) const {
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
  if (expected_.miscompilation) return compare(words, out);
  return Finding{.crash = expected_.crash ? ending->crash() : 0};
}

InterestingnessTest::Finding InterestingnessTest::compare(std::span<const uint32_t> before,
                                                          const std::string& after_path) const {
  const Result<std::vector<uint32_t>> after = load_module(after_path, expected_.rules.environment);
  if (!after) return {"the command wrote no module: " + after.error().message};
  if (const Validation valid = validate(*after, expected_.rules); !valid)
    return {"the command wrote an invalid module: " + valid.error().to_string()};
  const interp::Report report =
      interp::verify(before, *after, {.strict_float = expected_.strict_float});
  if (report.verdict == interp::Verdict::Different) return {.licensed = report.licensed};
  if (report.verdict == interp::Verdict::Same) return {"the command's result behaves the same"};
  return {"it cannot be compared with the command's result: " + report.reason};
}

}  // namespace spry::cli
