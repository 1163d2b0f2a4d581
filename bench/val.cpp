// spry::Validator beside spirv-val's library.
#include <algorithm>
#include <array>
#include <cstdio>

#include "harness.hpp"
#include "spry/validator.hpp"

namespace spry::bench {
namespace {

struct ValSettings : Settings {
  std::string environment = "vulkan1.3";
  bool cold = false;
  bool passes = false;
};

/// A race starts each run with caches that the other side has filled. This shows a batch instead:
/// by turns, each side goes once through all of the modules.
void time_passes(const Settings& settings, const Set& set,
                 const std::function<void(peer::Words)> (&sides)[2]) {
  std::vector<Module> modules;
  for (const std::string& name : set.names) modules.push_back(set.load(name));
  std::vector<std::array<double, 2>> best(modules.size(), {1e9, 1e9});
  for (uint64_t turn = 0; turn < 2 * settings.runs; ++turn) {
    for (size_t i = 0; i < modules.size(); ++i) {
      const double start = thread_seconds();
      sides[turn % 2](modules[i].words);
      best[i][turn % 2] = std::min(best[i][turn % 2], thread_seconds() - start);
    }
  }
  double ours = 0, theirs = 0;
  std::vector<double> ratios;
  for (const auto& [spry, peer] : best) {
    ours += spry;
    theirs += peer;
    ratios.push_back(peer / spry);
  }
  std::sort(ratios.begin(), ratios.end());
  std::printf("  in passes: %.1f times faster in total, median %.1f\n", theirs / ours,
              ratios[ratios.size() / 2]);
}

bool measure(const ValSettings& settings, const Set& set) {
  // Some of Mesa's modules need the scalar layout.
  const peer::Flags flags = {"--scalar-block-layout"};
  const ValidatorOptions options = {.environment = Environment(settings.environment),
                                    .scalar_block_layout = true};
  Validator validator(options);
  Race race(settings);
  Set valid = {set.name, set.folder};
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    const Job spry = [&]() -> Output {
      const Validation validation =
          settings.cold ? validate(module.words, options) : validator.run(module.words);
      return validation ? Output(std::vector<uint32_t>()) : Output(Error(validation.error()));
    };
    const auto [ours, theirs] = race.run(module, spry, [&] {
      return verdict(peer::validate(module.words, settings.environment, flags));
    });
    if (ours && theirs) valid.names.push_back(name);
  }
  const bool passed = race.report(set.name);
  if (settings.passes && !valid.names.empty()) {
    time_passes(
        settings, valid,
        {[&](peer::Words words) { (void)validator.run(words); },
         [&](peer::Words words) { (void)peer::validate(words, settings.environment, flags); }});
  }
  return passed;
}

cli::Command val_subject() {
  const auto settings = std::make_shared<ValSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back(
      {"--target-env", "ENV", "The rules to check (default: vulkan1.3)", &settings->environment});
  options.push_back({"--passes", "", "Also time whole passes over each set", &settings->passes});
  options.push_back({"--cold", "", "Make a new validator for each run", &settings->cold});
  return {"val",
          "spry's validator beside spirv-val",
          {"spry_bench val corpus/piglit corpus/mesa"},
          options,
          [settings] {
            return for_each_set(*settings, [&](const Set& set) { return measure(*settings, set); });
          }};
}

const Registration registration(val_subject);

}  // namespace
}  // namespace spry::bench
