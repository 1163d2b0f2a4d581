// spry opt
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <thread>

#include "commands.hpp"
#include "files.hpp"
#include "modules.hpp"
#include "spry/optimizer.hpp"
#include "support/strings.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct Flags {
  std::string input;
  std::string output;
  OptimizerOptions optimizer = {.passes = {}};
  ValidationFlags validation;
  uint64_t threads = 1;
  bool no_unroll = false;
  bool skip_validation = false;
  bool verify_each = false;
  bool remarks = false;
  bool time_report = false;
};

/// Optimizes one file after another, on one thread.
class Worker {
 public:
  Worker(const Flags& flags, const ValidatorOptions& rules)
      : flags_(flags), validator_(rules), optimizer_(options_for(rules)) {}

  Result<void> optimize(const std::string& input, const std::string& output) {
    path_ = input;
    const Result<std::vector<uint32_t>> words = load_module(input);
    if (!words) return words.error();
    if (!flags_.skip_validation) {
      if (Result<void> valid = check_module(validator_, input, *words); !valid) {
        return Error{valid.error().message +
                     "\n(--skip-validation optimizes a module that is newer than the validator)"};
      }
    }
    const Result<std::vector<uint32_t>> optimized = optimizer_.run(*words);
    if (flags_.time_report) report_times();
    if (!optimized) return Error{located(input, optimized.error())};
    return save_module(output, *optimized);
  }

 private:
  OptimizerOptions options_for(const ValidatorOptions& rules) {
    OptimizerOptions options = flags_.optimizer;
    if (options.passes.empty()) options.passes = {Pass::Optimize};
    options.environment = rules.environment;
    options.max_id_bound = rules.limits.id_bound;
    options.unroll = !flags_.no_unroll;
    if (flags_.remarks) {
      options.on_remark = [this](std::string_view remark) {
        std::fputs(concat(path_, ": remark: ", remark, "\n").c_str(), stderr);
      };
    }
    if (flags_.time_report)
      options.on_time = [this](std::string_view step, double seconds) { add_time(step, seconds); };
    if (flags_.verify_each) {
      options.on_step = [this](std::string_view, std::span<const uint32_t> words) {
        return check_module(validator_, "the module", words);
      };
    }
    return options;
  }

  struct Time {
    std::string_view step;
    double seconds;
    unsigned runs;
  };

  void add_time(std::string_view step, double seconds) {
    auto row = std::find_if(times_.begin(), times_.end(),
                            [&](const Time& time) { return time.step == step; });
    if (row == times_.end()) row = times_.insert(row, {step, 0, 0});
    row->seconds += seconds;
    ++row->runs;
  }

  void report_times() {
    std::string report = concat(path_, ":\n  step              runs          ms\n");
    for (const Time& time : times_) {
      char line[80];
      std::snprintf(line, sizeof line, "  %-16s %5u %11.3f\n", std::string(time.step).c_str(),
                    time.runs, time.seconds * 1e3);
      report += line;
    }
    std::fputs(report.c_str(), stderr);
    times_.clear();
  }

  const Flags& flags_;
  Validator validator_;
  Optimizer optimizer_;
  std::string path_;
  std::vector<Time> times_;
};

/// Goes on past bad files, and reports them in order at the end.
ExitStatus optimize_folder(const Flags& flags, const ValidatorOptions& rules) {
  const Result<std::vector<std::string>> files = list_modules(flags.input);
  if (!files) return fail(files.error().message);
  std::vector<Result<void>> results(files->size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    Worker worker(flags, rules);
    for (size_t i = next++; i < files->size(); i = next++) {
      const std::filesystem::path output = std::filesystem::path(flags.output) / (*files)[i];
      std::error_code reported_on_writing;
      std::filesystem::create_directories(output.parent_path(), reported_on_writing);
      results[i] = worker.optimize((std::filesystem::path(flags.input) / (*files)[i]).string(),
                                   output.string());
    }
  };
  std::vector<std::thread> threads;
  while (threads.size() + 1 < std::min<uint64_t>(flags.threads, files->size()))
    threads.emplace_back(work);
  work();
  for (std::thread& thread : threads) thread.join();

  ExitStatus status = kSuccess;
  for (const Result<void>& result : results) {
    if (!result) status = fail(result.error().message);
  }
  return status;
}

ExitStatus run(const Flags& flags) {
  const Result<ValidatorOptions> rules = flags.validation.settle();
  if (!rules) return fail(rules.error().message, kUsage);
  if (flags.threads == 0 || flags.threads > 1024) return fail("-j takes 1 to 1024 threads", kUsage);
  if (is_folder(flags.input)) {
    return flags.output == "-" ? fail("a folder cannot be written to standard output", kUsage)
                               : optimize_folder(flags, *rules);
  }
  const Result<void> done = Worker(flags, *rules).optimize(flags.input, flags.output);
  return done ? kSuccess : fail(done.error().message);
}

}  // namespace

Command opt_command() {
  const auto flags = std::make_shared<Flags>();
  OptimizerOptions& optimizer = flags->optimizer;
  std::vector<Option> options = {
      {"IN", "", "A module, or a folder of .spv files", &flags->input, true},
      {"-o,--output", "OUT", "The result; for a folder, the root of a mirrored tree",
       &flags->output, true},
  };
  for (const PassInfo& info : all_passes()) {
    options.push_back({std::string(info.flag), "", std::string(info.summary),
                       [&optimizer, pass = info.pass] { optimizer.passes.push_back(pass); }});
  }
  options.insert(
      options.end(),
      {
          {"--strict-float", "", "Keep every floating-point result bit for bit",
           &optimizer.strict_float},
          {"--no-unroll", "", "Leave loops rolled under -O and -Os", &flags->no_unroll},
          {"--preserve-bindings", "", "Keep unused resources and their members",
           &optimizer.preserve_bindings},
          {"--preserve-interface", "", "Keep unused interface variables",
           &optimizer.preserve_interface},
          {"--preserve-spec-constants", "", "Keep unused specialization constants",
           &optimizer.preserve_spec_constants},
          {"-j,--threads", "N", "Threads for a folder", &flags->threads},
          {"--skip-validation", "", "Do not validate the input", &flags->skip_validation},
          {"--verify-each", "", "Validate the module after each step", &flags->verify_each},
          {"--remarks", "", "Say what was left undone, and why", &flags->remarks},
          {"--fuel", "N", "Stop after N rewrites, to bisect a fault", &optimizer.fuel},
          {"--time-report", "", "Show the time that each step took", &flags->time_report},
      });
  for (Option& option : flags->validation.options()) options.push_back(std::move(option));
  return {"opt",
          "Optimize a module, or a folder of them",
          {"spry opt shader.spv -o small.spv", "spry opt shaders/ -o optimized/ -Os -j 8",
           "spry opt shader.spv -o out.spvasm --inline --promote-variables"},
          std::move(options),
          [flags] { return run(*flags); }};
}

}  // namespace spry::cli
