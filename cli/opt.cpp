// spry opt, and spirv-opt through a link
#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "drop_in.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "opt_report.hpp"
#include "signals.hpp"
#include "support/strings.hpp"
#include "threads.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct OptArguments {
  std::string input = "-";
  std::string output;
  OptSettings settings;
  ValidationFlags validation;
  std::vector<std::string> spec_defaults;
  uint64_t threads = 1;
  bool no_unroll = false;
  bool json = false;
};

/// `list` is "ID:VALUE ID:VALUE ...".
Result<void> add_spec_defaults(const std::string& list, std::vector<SpecDefault>& defaults) {
  for (const std::string& pair : split_words(list)) {
    const size_t colon = std::min(pair.find(':'), pair.size());
    const bool is_hex = pair.starts_with("0x");
    uint32_t id = 0;
    const auto [end, error] =
        std::from_chars(pair.data() + (is_hex ? 2 : 0), pair.data() + colon, id, is_hex ? 16 : 10);
    if (error != std::errc() || end != pair.data() + colon || colon + 1 >= pair.size())
      return Error{concat("--set-spec-const-default-value takes ID:VALUE, not '", pair, "'")};
    defaults.push_back({id, pair.substr(colon + 1)});
  }
  return {};
}

/// Completes the settings from the other flags. An error is one of usage.
Result<void> settle(OptArguments& arguments) {
  OptSettings& settings = arguments.settings;
  OptimizerOptions& optimizer = settings.optimizer;
  const Result<ValidatorOptions> rules = arguments.validation.settle();
  if (!rules) return rules.error();
  settings.rules = *rules;
  if (std::count(optimizer.passes.begin(), optimizer.passes.end(), Pass::LegalizeHlsl))
    settings.rules.before_hlsl_legalization = true;

  for (const std::string& list : arguments.spec_defaults) {
    if (Result<void> added = add_spec_defaults(list, optimizer.spec_defaults); !added) return added;
  }
  if (optimizer.passes.empty() && arguments.spec_defaults.empty() && !settings.is_spirv_opt)
    optimizer.passes = {Pass::Optimize};
  optimizer.environment = rules->environment;
  optimizer.max_id_bound = rules->limits.id_bound;
  optimizer.unroll = !arguments.no_unroll;

  if (arguments.threads == 0 || arguments.threads > 1024)
    return Error{"-j takes 1 to 1024 threads"};
  if (arguments.output != "-") return {};
  if (is_folder(arguments.input)) return Error{"a folder cannot be written to standard output"};
  if (arguments.json) return Error{"--json and the module cannot both go to standard output"};
  return {};
}

/// The modules of the input folder, such that none is another's output.
Result<std::vector<std::string>> list_inputs(const OptArguments& arguments) {
  Result<std::vector<std::string>> files = list_modules(arguments.input, arguments.threads);
  if (!files) return files;
  if (const std::string results = path_below(arguments.output, arguments.input); !results.empty())
    std::erase_if(*files, [&](const std::string& file) { return file.starts_with(results); });
  if (files->empty())
    return Error{concat(arguments.input, ": the folder has no .spv files outside the output")};
  const std::string inputs = path_below(arguments.input, arguments.output);
  for (const std::string& file : *files) {
    if (!inputs.empty() && file.starts_with(inputs))
      return Error{
          concat(arguments.input, ": the result for ", file, " would land among the inputs")};
  }
  return files;
}

/// Goes on past bad files. A file system lets only one thread at a time write in a folder. So each
/// thread begins with its own stretch of the files, and then helps with the others from their ends.
std::vector<OptOutcome> optimize_folder(const OptArguments& arguments,
                                        const std::vector<std::string>& files) {
  namespace fs = std::filesystem;
  const size_t count = files.size();
  const size_t stretches = std::clamp<size_t>(count, 1, arguments.threads);
  std::vector<std::atomic<bool>> taken(count);
  std::vector<OptOutcome> outcomes(count);
  Progress progress(count);
  on_threads(stretches, [&](size_t own) {
    OptWorker worker(arguments.settings);
    fs::path made;
    const auto take = [&](size_t i) {
      if (taken[i] || taken[i].exchange(true) || !check_interruption()) return;
      const fs::path input = fs::path(arguments.input) / files[i];
      const fs::path output = fs::path(arguments.output) / files[i];
      std::error_code reported_on_writing;
      if (output.parent_path() != made)
        fs::create_directories(made = output.parent_path(), reported_on_writing);
      outcomes[i] = worker.optimize(input.string(), output.string());
      progress.advance(outcomes[i]);
    };
    const size_t begin = count * own / stretches;
    for (size_t i = begin; i < count * (own + 1) / stretches; ++i) take(i);
    for (size_t back = 1; back <= count; ++back) take((begin + count - back) % count);
  });
  return outcomes;
}

ExitStatus report(const OptArguments& arguments, std::span<const OptOutcome> outcomes,
                  bool is_batch, double seconds) {
  ExitStatus status = kSuccess;
  for (const OptOutcome& outcome : outcomes) {
    if (outcome.failed) status = arguments.json ? kFailure : fail(outcome.error);
  }
  if (arguments.json) {
    const Result<void> written = write_file("-", report_json(outcomes, seconds));
    return written ? status : fail(written.error().message);
  }
  if (arguments.settings.stats && (is_batch || status == kSuccess))
    std::fputs(stats_text(outcomes).c_str(), stderr);
  if (is_batch) std::fputs(summary_text(outcomes, seconds).c_str(), stderr);
  return status;
}

ExitStatus run(OptArguments& arguments) {
  if (const Result<void> ok = settle(arguments); !ok) return fail(ok.error().message, kUsage);
  if (!is_folder(arguments.input)) {
    const OptOutcome outcome =
        OptWorker(arguments.settings).optimize(arguments.input, arguments.output);
    return report(arguments, {&outcome, 1}, false, outcome.seconds);
  }
  const auto start = std::chrono::steady_clock::now();
  const Result<std::vector<std::string>> files = list_inputs(arguments);
  if (!files) return fail(files.error().message);
  const std::vector<OptOutcome> outcomes = optimize_folder(arguments, *files);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return report(arguments, outcomes, true, time.count());
}

std::vector<Option> other_options(OptArguments& arguments) {
  OptSettings& settings = arguments.settings;
  OptimizerOptions& optimizer = settings.optimizer;
  return {
      {"-Oconfig", "FILE", "Read flags from this file, as if they stood here", {}},
      {"--set-spec-const-default-value", "LIST", "New defaults, as \"ID:VALUE ID:VALUE\"",
       &arguments.spec_defaults},
      {"--fast-math", "", "Make the floating-point rewrites that Vulkan allows",
       &optimizer.fast_math},
      {"--strict-float", "", "Keep floats bit for bit, whatever --fast-math or the module allows",
       &optimizer.strict_float},
      {"--no-unroll", "", "Leave loops rolled under -O and -Os", &arguments.no_unroll},
      {"--preserve-bindings", "", "Keep unused resources and their members",
       &optimizer.preserve_bindings},
      {"--preserve-interface", "", "Keep unused interface variables",
       &optimizer.preserve_interface},
      {"--preserve-spec-constants", "", "Keep unused specialization constants",
       &optimizer.preserve_spec_constants},
      {"-j,--jobs", "N", "Threads for a folder", &arguments.threads},
      {"--stats", "", "Show what was lost or gained, by kind of instruction", &settings.stats},
      {"--json", "", "Print sizes, times and errors as JSON", &arguments.json},
      {"--skip-validation", "", "Do not validate the input", &settings.skip_validation},
      {"--verify", "", "Run the input and the result, and fail if they differ", &settings.verify},
      {"--verify-each", "", "Validate the module after each step", &settings.verify_each},
      {"--print-all", "", "Print the module after each step that changes it", &settings.print_all},
      {"--remarks", "", "Say what was left undone, and why", &settings.remarks},
      {"--fuel", "N", "Stop after N rewrites, to bisect a fault", &optimizer.fuel},
      {"--time-report", "", "Show the time that each step took", &settings.time_report},
  };
}

Command make_command(bool is_spirv_opt, std::vector<std::string> examples) {
  const auto arguments = std::make_shared<OptArguments>();
  arguments->settings.is_spirv_opt = is_spirv_opt;
  std::vector<Pass>& passes = arguments->settings.optimizer.passes;
  std::vector<Option> options = {
      {"IN", "", "A module, or a folder of .spv files", &arguments->input, !is_spirv_opt},
      {"-o,--output", "OUT", "The result; for a folder, the root of a mirrored tree",
       &arguments->output, true},
  };
  options.reserve(all_passes().size() + 48);  // growing it would show in the start-up time
  for (const PassInfo& info : all_passes()) {
    options.push_back({std::string(info.flag), "", std::string(info.summary),
                       [&passes, pass = info.pass] { passes.push_back(pass); }});
  }
  for (Option& option : other_options(*arguments)) options.push_back(std::move(option));
  for (Option& option : arguments->validation.options()) options.push_back(std::move(option));
  return {"opt", "Optimize a module, or a folder of them; spirv-opt's flags work too",
          std::move(examples), std::move(options), [arguments] { return run(*arguments); }};
}

}  // namespace

Command opt_command() {
  return make_command(
      false, {"spry opt shader.spv -o small.spv", "spry opt shaders/ -o optimized/ -Os -j 8",
              "spry opt shader.spv -o out.spvasm --inline --promote-variables"});
}

Command spirv_opt_command() {
  return make_command(true, {"spirv-opt -O shader.spv -o small.spv",
                             "spirv-opt -Oconfig=passes.txt shader.spv -o small.spv"});
}

}  // namespace spry::cli
