// spry_differential: checks the optimizer on random modules, or on folding patterns.
// docs/testing.md describes it.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "differential/checker.hpp"
#include "differential/patterns.hpp"
#include "differential/workers.hpp"
#include "generator/random.hpp"
#include "spry/options.hpp"
#include "support/lavapipe.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::differential {
namespace {

constexpr const char* kUsage = R"(usage: spry_differential [OPTION]... [PASS]...
  --first N            the first seed, or batch of patterns (0)
  --count N            how many (1000 seeds; all batches)
  --stride N           take only every Nth of them (1)
  --size N             roughly the most instructions in a module (300)
  --portable           only modules that a driver must compute bit for bit
  --lavapipe           also run the input, -O and -Os on lavapipe; implies --portable
  --fast-math          let the optimizer rewrite floats, on modules whose floats are tame
  --spirv-val-every N  also ask spirv-val about every Nth case; 0 for never (20)
  --sequences          also run a random sequence of passes on each module
  --folding            folding patterns instead of random modules
  --exhaustive         with --folding: all of them
  --save FOLDER        write the modules that fail there
  --jobs N             worker processes (1)
  PASS                 a flag of spry opt, to run alone (every one)
)";

constexpr size_t kMaxReportsPerBatch = 5;

struct Settings {
  uint64_t first = 0;
  uint64_t count = UINT64_MAX;
  uint64_t stride = 1;
  uint64_t size = generator::Options().size;
  uint64_t spirv_val_every = 20;
  uint64_t jobs = 1;
  bool portable = false;
  bool lavapipe = false;
  bool fast_math = false;
  bool sequences = false;
  bool folding = false;
  bool exhaustive = false;
  std::string save;
  std::vector<Pass> passes;
};

/// All but those that are meant to ignore specialization values, change the interface or lose
/// precision.
std::vector<Pass> faithful_passes() {
  constexpr std::array kOthers = {Pass::FreezeSpecConstants,
                                  Pass::SplitDescriptors,
                                  Pass::SplitDescriptorArrays,
                                  Pass::SplitImageSamplers,
                                  Pass::ResolveBindingConflicts,
                                  Pass::RemoveDeadOutputs,
                                  Pass::ShortenVertexInputs,
                                  Pass::ShortenInputs,
                                  Pass::ShortenOutputs,
                                  Pass::SplitInterfaceVariables,
                                  Pass::RelaxedToHalf};
  std::vector<Pass> passes;
  for (const PassInfo& info : all_passes()) {
    if (!std::ranges::count(kOthers, info.pass)) passes.push_back(info.pass);
  }
  return passes;
}

std::optional<Settings> parse(std::span<char*> arguments) {
  Settings settings;
  std::vector<Flag> flags = {{"--first", "N", "", &settings.first},
                             {"--count", "N", "", &settings.count},
                             {"--stride", "N", "", &settings.stride},
                             {"--size", "N", "", &settings.size},
                             {"--spirv-val-every", "N", "", &settings.spirv_val_every},
                             {"--jobs", "N", "", &settings.jobs},
                             {"--save", "FOLDER", "", &settings.save},
                             {"--portable", "", "", &settings.portable},
                             {"--lavapipe", "", "", &settings.lavapipe},
                             {"--fast-math", "", "", &settings.fast_math},
                             {"--sequences", "", "", &settings.sequences},
                             {"--folding", "", "", &settings.folding},
                             {"--exhaustive", "", "", &settings.exhaustive}};
  for (const PassInfo& info : all_passes())
    flags.push_back({info.flag, "", "", [&] { settings.passes.push_back(info.pass); }});
  const std::vector<std::string> words(arguments.begin(), arguments.end());
  if (const Result<void> set = apply_flags(words, flags); !set) {
    std::fprintf(stderr, "%s\n", set.error().message.c_str());
    return std::nullopt;
  }
  if (settings.jobs == 0 || settings.stride == 0 || (settings.folding && settings.lavapipe))
    return std::nullopt;
  settings.portable |= settings.lavapipe || settings.fast_math;
  if (settings.passes.empty() && settings.folding) {
    settings.passes = {Pass::Optimize, Pass::FoldConstants, Pass::Combine};
  } else if (settings.passes.empty()) {
    settings.passes = faithful_passes();
  }
  return settings;
}

/// Shows each pass code that others have worked on, but that the pipelines would have tidied first.
std::vector<Pass> any_sequence(uint64_t seed) {
  generator::Random random(~seed);
  std::vector<Pass> passes(random.between(2, 8));
  const std::vector<Pass> choices = faithful_passes();
  for (Pass& pass : passes) pass = random.pick(std::span(choices).subspan(2));
  if (random.chance(50)) passes.insert(passes.begin(), {Pass::Inline, Pass::PromoteVariables});
  return passes;
}

class Campaign {
 public:
  explicit Campaign(const Settings& settings)
      : settings_(settings), checker_(settings.passes, settings.fast_math) {
    if (settings.folding) suite_.emplace(settings.exhaustive, settings.fast_math);
  }

  /// Whether all is well.
  bool run() {
    Work work = {settings_.first, settings_.count, settings_.stride,
                 static_cast<uint32_t>(settings_.jobs)};
    if (suite_) {
      work.count = std::min<uint64_t>(
          work.count, suite_->size() - std::min<uint64_t>(work.first, suite_->size()));
    } else if (work.count == UINT64_MAX) {
      work.count = 1000;
    }
    work.run = [&](Progress& progress) { run_case(progress); };
    work.on_crash = [&](const Progress& progress, std::string_view how) {
      report(name(progress.current), program(progress.current),
             {progress.activity, std::string(how)});
    };
    const Progress total = run_in_workers(work);
    std::puts(concat((work.count + work.stride - 1) / work.stride, " modules, ", total.outputs,
                     " distinct outputs, ", total.failures, " failures")
                  .c_str());
    if (settings_.lavapipe) {
      std::puts(concat("the driver lacks a feature for ", total.skipped,
                       " inputs, and crashed or hung on ", total.excused_crashes)
                    .c_str());
    }
    return total.failures == 0;
  }

 private:
  std::string name(uint64_t number) const { return concat(suite_ ? "batch-" : "seed-", number); }

  generator::Program program(uint64_t number) const {
    if (suite_) return build_program(suite_->batch(number));
    return generator::generate(number, {static_cast<uint32_t>(settings_.size), settings_.portable});
  }

  void run_case(Progress& progress) {
    const uint64_t number = progress.current;
    const uint64_t every = settings_.spirv_val_every;
    const Oracles oracles = {every && number % every == 0};
    checker_.on_start = [&](std::string_view flag) {
      progress.set_activity(flag);
      progress.excused = flag == kInputOnDriver;
    };
    checker_.on_start("input");
    if (settings_.sequences) checker_.set_sequence(any_sequence(number));
    const generator::Program input = program(number);
    const std::vector<Failure> failures = checker_.check(input, oracles);
    progress.outputs += std::exchange(checker_.outputs, 0);
    progress.failures += failures.size();
    if (suite_ && !failures.empty() && report_patterns(number, oracles)) return;
    for (const Failure& failure : failures) report(name(number), input, failure);
    if (settings_.lavapipe) run_on_driver(input, progress);
  }

  void run_on_driver(const generator::Program& input, Progress& progress) {
    std::fflush(stdout);  // it may crash
    if (test::lavapipe::missing_capability(input.words)) {
      ++progress.skipped;
      return;
    }
    for (const Failure& failure : checker_.check_on_lavapipe()) {
      ++progress.failures;
      report(name(progress.current), input, failure);
    }
  }

  /// Tries the patterns of a batch one by one. Says whether any fails alone.
  bool report_patterns(uint64_t number, Oracles oracles) {
    Batch single = suite_->batch(number);
    const std::vector<Pattern> patterns = std::move(single.patterns);
    std::set<std::string> reported;
    for (size_t i = 0; i < patterns.size() && reported.size() < kMaxReportsPerBatch; ++i) {
      if (reported.contains(patterns[i].shape)) continue;
      single.patterns = {patterns[i]};
      const generator::Program input = build_program(single);
      std::vector<Failure> failures = checker_.check(input, oracles);
      if (failures.empty()) continue;
      reported.insert(patterns[i].shape);
      failures.back().reason.insert(0, describe(single) + ": ");
      report(concat(name(number), '-', i), input, failures.back());
    }
    checker_.outputs = 0;
    return !reported.empty();
  }

  void report(const std::string& name, const generator::Program& input,
              const Failure& failure) const {
    std::string line = concat(name, ' ', failure.configuration, ": ", failure.reason);
    std::replace(line.begin(), line.end(), '\n', ' ');
    std::puts(line.c_str());
    if (settings_.save.empty()) return;
    std::filesystem::create_directories(settings_.save);
    const std::string path = concat(settings_.save, '/', name);
    test::write_words(path + ".spv", input.words);
    if (failure.output.empty()) return;
    const bool lone = failure.configuration.find(' ') == std::string::npos;
    test::write_words(concat(path, lone ? failure.configuration : "-sequence", ".spv"),
                      failure.output);
  }

  const Settings& settings_;
  Checker checker_;
  std::optional<FoldingSuite> suite_;
};

}  // namespace
}  // namespace spry::differential

int main(int count, char** arguments) {
  const auto settings = spry::differential::parse({arguments + 1, arguments + count});
  if (!settings) {
    std::fputs(spry::differential::kUsage, stderr);
    return 2;
  }
  return spry::differential::Campaign(*settings).run() ? 0 : 1;
}
