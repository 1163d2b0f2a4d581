// spry opt, and spirv-opt through a link
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "commands.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "opt_report.hpp"
#include "signals.hpp"
#include "strings.hpp"
#include "threads.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct OptArguments {
  std::string input = "-";
  std::string output;
  OptSettings settings;
  uint64_t threads = 1;
  bool json = false;
  std::string live_inputs;  // what --analyze-live-input found
};

/// Puts the flags of each -Oconfig file in its place.
Result<Arguments> read_flag_files(const Arguments& given) {
  constexpr std::string_view kJoined = "-Oconfig=";
  Arguments all;
  for (auto at = given.begin(); at != given.end(); ++at) {
    const bool is_verbatim = !all.empty() && (all.back() == "-o" || all.back() == "--output");
    if (*at == "--" && !is_verbatim) {
      all.insert(all.end(), at, given.end());
      break;
    }
    std::string path;
    if (!is_verbatim && at->starts_with(kJoined)) path = at->substr(kJoined.size());
    if (!is_verbatim && *at == "-Oconfig" && at + 1 != given.end() && !at[1].empty()) path = *++at;
    if (path.empty()) {
      all.push_back(*at);
      continue;
    }
    const Result<std::string> text = read_file(path);
    if (!text) return text.error();
    const Result<Arguments> flags = split_flags(*text);
    if (!flags) return Error{located(path, flags.error())};
    all.insert(all.end(), flags->begin(), flags->end());
  }
  return all;
}

/// Completes the settings from the other flags. An error is one of usage.
Result<void> settle(OptArguments& arguments) {
  OptSettings& settings = arguments.settings;
  OptimizerOptions& optimizer = settings.optimizer;
  settings.rules = for_passes(settings.rules, optimizer.passes);
  if (optimizer.passes.empty() && optimizer.spec_defaults.empty() && !settings.is_spirv_opt)
    optimizer.passes = {Pass::Optimize};
  if (!settings.is_spirv_opt) settings.rules = for_any_device(settings.rules);

  if (arguments.threads == 0 || arguments.threads > 1024)
    return Error{"-j takes 1 to 1024 threads"};
  if (std::count(optimizer.passes.begin(), optimizer.passes.end(), Pass::FindLiveInputs)) {
    if (is_folder(arguments.input) || arguments.json || arguments.output == "-")
      return Error{"--analyze-live-input takes one module, and needs standard output to itself"};
    optimizer.on_live_inputs = [&](const LiveInputs& live) {
      append(arguments.live_inputs, to_string(live), '\n');
    };
  }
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
    if (!outcome.failed && !arguments.live_inputs.empty()) {
      const Result<void> written = write_file("-", arguments.live_inputs);
      if (!written) return fail(written.error().message);
    }
    return report(arguments, {&outcome, 1}, false, outcome.seconds);
  }
  const auto start = std::chrono::steady_clock::now();
  const Result<std::vector<std::string>> files = list_inputs(arguments);
  if (!files) return fail(files.error().message);
  const std::vector<OptOutcome> outcomes = optimize_folder(arguments, *files);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return report(arguments, outcomes, true, time.count());
}

Command make_command(bool is_spirv_opt, std::vector<std::string> examples) {
  const auto arguments = std::make_shared<OptArguments>();
  OptSettings& settings = arguments->settings;
  settings.is_spirv_opt = is_spirv_opt;
  Command command = {
      "opt",
      "Optimize a module, or a folder of them; spirv-opt's flags work too",
      std::move(examples),
      {
          {"IN", "", "A module, or a folder of .spv files", &arguments->input, !is_spirv_opt},
          {"-o,--output", "OUT", "The result; for a folder, the root of a mirrored tree",
           &arguments->output, true},
          {"-Oconfig", "FILE", "Read flags from this file, as if they stood here",
           [](std::string_view) { return Error{"-Oconfig cannot be used in a file of flags"}; }},
          {"-j,--jobs", "N", "Threads for a folder", &arguments->threads},
          {"--stats", "", "Show what was lost or gained, by kind of instruction", &settings.stats},
          {"--json", "", "Print sizes, times and errors as JSON", &arguments->json},
          {"--skip-validation", "", "Do not validate the input", &settings.skip_validation},
          {"--verify", "", "Run the input and the result, and fail if they differ",
           &settings.verify},
          {"--verify-each", "", "Validate the module after each step", &settings.verify_each},
          {"--validate-after-all", "", "", &settings.verify_each},
          {"--print-all", "", "Print the module after each step that changes it",
           &settings.print_all},
          {"--remarks", "", "Say what was left undone, and why", &settings.remarks},
          {"--time-report", "", "Show the time that each step took", &settings.time_report},
      },
      [arguments] { return run(*arguments); },
      read_flag_files};
  command.add(flags_of(settings.optimizer));
  command.add(flags_of(settings.rules));
  return command;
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
