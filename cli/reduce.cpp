#include <chrono>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "commands.hpp"
#include "files.hpp"
#include "host.hpp"
#include "interestingness.hpp"
#include "modules.hpp"
#include "signals.hpp"
#include "spry/instructions.hpp"
#include "strings.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

constexpr uint64_t kMaxTestJobs = 1024;

struct ReduceArguments {
  std::string input;
  std::string output;
  std::string miscompiled_by;
  Expectation expected;
  uint64_t jobs = 1;
  ReducerOptions options;
};

/// Keeps OUT and the terminal up to date.
class Tracker {
 public:
  Tracker(const std::string& output, std::span<const uint32_t> input)
      : output_(output), input_bytes_(input.size_bytes()) {
    std::error_code ignored;
    is_stream_ = output == "-" || std::filesystem::is_other(output, ignored);
  }

  Result<void> update(const ReducerProgress& progress) {
    tests_ = progress.tests;
    if (progress.improved) {
      // A stream can take only one module, so it waits for `finish`.
      Result<void> saved = is_stream_ ? Result<void>() : save_module(output_, progress.best);
      if (!saved) return saved;
      best_.assign(progress.best.begin(), progress.best.end());
    }
    if (on_terminal_ && Clock::now() >= next_display_) {
      next_display_ = Clock::now() + std::chrono::milliseconds(100);
      std::fputs(concat("\r\033[K", summary(), "; trying ", progress.step).c_str(), stderr);
    }
    return check_interruption();
  }

  Result<void> finish() const {
    if (best_.empty()) return {};  // the search never began
    std::fputs(concat(on_terminal_ ? "\r\033[K" : "", summary(), '\n').c_str(), stderr);
    return is_stream_ ? save_module(output_, best_) : Result<void>();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string summary() const {
    return concat(input_bytes_, " -> ", 4 * best_.size(), " bytes in ", tests_, " tests");
  }

  std::string output_;
  size_t input_bytes_;
  std::vector<uint32_t> best_;
  uint64_t tests_ = 0;
  bool is_stream_ = false;
  bool on_terminal_ = is_terminal(stderr);
  Clock::time_point next_display_;
};

/// An error is one of usage.
Result<Expectation> settle(const ReduceArguments& arguments) {
  if (arguments.jobs == 0 || arguments.jobs > kMaxTestJobs)
    return Error{concat("-j must be from 1 to ", kMaxTestJobs)};
  Expectation expected = arguments.expected;
  expected.rules = arguments.options.rules;
  if (arguments.miscompiled_by.empty()) {
    if (expected.command.empty()) return Error{"give a test: -- COMMAND..., or --miscompiled-by"};
    if (expected.strict_float) return Error{"--strict-float is only for --miscompiled-by"};
    return expected;
  }
  if (!expected.command.empty() || expected.crash || !expected.output.empty())
    return Error{"--miscompiled-by is the whole test: it takes no COMMAND and no --expect flag"};
  const Result<std::vector<std::string>> words = split_command(arguments.miscompiled_by);
  if (!words) return Error{"--miscompiled-by: " + words.error().message};
  expected.command = *words;
  expected.miscompilation = true;
  return expected;
}

Result<std::vector<uint32_t>> load_input(const std::string& path, const ValidatorOptions& rules) {
  Result<std::vector<uint32_t>> input = load_module(path, rules.environment);
  if (!input) return input;
  if (const Result<ModuleHeader> header = decode_header(*input); !header)
    return Error{located(path, header.error())};
  if (const Validation valid = validate(*input, rules); !valid) {
    std::fprintf(stderr, "spry: note: the input is invalid, so candidates may be too: %s\n",
                 valid.error().message.c_str());
  }
  return input;
}

Result<void> shrink_input(const ReduceArguments& arguments, const Expectation& expected) {
  const Result<std::vector<uint32_t>> input = load_input(arguments.input, expected.rules);
  if (!input) return input.error();
  const Uninterrupted until_tidy;  // the tests must be ended, and their files removed
  InterestingnessTest test(expected);
  Tracker tracker(arguments.output, *input);
  const Result<std::vector<uint32_t>> reduced = reduce_module(
      *input, std::ref(test),
      {.rules = expected.rules,
       .keep_defined = arguments.options.keep_defined,
       .jobs = size_t(arguments.jobs),
       .on_progress = [&](const ReducerProgress& progress) { return tracker.update(progress); }});
  const Result<void> finished = tracker.finish();
  return reduced ? finished : reduced.error();
}

ExitStatus run_reduce(const ReduceArguments& arguments) {
  const Result<Expectation> expected = settle(arguments);
  if (!expected) return fail(expected.error().message, kUsage);
  const Result<void> done = shrink_input(arguments, *expected);
  return done ? kSuccess : fail(done.error().to_string());
}

}  // namespace

Command reduce_command() {
  const auto arguments = std::make_shared<ReduceArguments>();
  Expectation& expected = arguments->expected;
  Command command = {
      "reduce",
      "Shrink a module while a command still finds it interesting",
      {"spry reduce big.spv -o small.spv -- ./interesting.sh",
       "spry reduce big.spv -o small.spv --expect-crash -j 8 -- compiler {} -o {out}",
       "spry reduce big.spv -o small.spv --keep-defined --miscompiled-by 'spirv-opt -O'"},
      {
          {"IN", "", "The module to shrink", &arguments->input, true},
          {"COMMAND", "",
           "After --: the test, which exits with 0 if the file in place of {}, or given last, is "
           "interesting",
           &expected.command},
          {"-o,--output", "OUT", "Always holds the best module so far", &arguments->output, true},
          {"--expect-output", "TEXT", "Interesting means that COMMAND prints this",
           &expected.output},
          {"--expect-crash", "", "Interesting means that COMMAND crashes", &expected.crash},
          {"--miscompiled-by", "COMMAND",
           "Interesting means that this command turns {} into an {out} that behaves differently",
           &arguments->miscompiled_by},
          {"--strict-float", "", "With --miscompiled-by: compare floats bit for bit",
           &expected.strict_float},
          {"-j,--jobs", "N", "Run this many tests at once; the result is the same",
           &arguments->jobs},
          {"--timeout", "SECONDS",
           "End a test after this long (default: 10, and ten times what the input took)",
           &expected.timeout},
      },
      [arguments] { return run_reduce(*arguments); },
  };
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace spry::cli
