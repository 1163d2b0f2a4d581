// spry::Optimizer beside spirv-opt's library: time, allocations, size, work done and validity.
#include <cstdio>
#include <filesystem>

#include "executed.hpp"
#include "harness.hpp"
#include "sizes.hpp"
#include "spry/optimizer.hpp"
#include "support/system.hpp"
#include "tests/builder/allocations.hpp"

namespace spry::bench {
namespace {

struct OptSettings : Settings {
  std::string level = "O";
  bool sizes_only = false;
  bool skip_validation = false;
  uint64_t worst = 3;
  uint64_t inputs = 3;
  std::string peer_outputs;
  std::string outputs;
};

class OptBench {
 public:
  OptBench(const OptSettings& settings, const Set& set)
      : settings_(settings),
        set_(set),
        optimizer_(options()),
        race_(settings),
        executed_(settings.inputs) {}

  bool run() {
    for (const std::string& name : set_.names) measure(set_.load(name));
    const std::string tool = "opt -" + settings_.level;
    bool passed = faults_.empty() && allocating_.empty();
    if (settings_.sizes_only) {
      std::printf("%s %s: spry %.2f ms in one cold run\n", set_.name.c_str(), tool.c_str(),
                  1e3 * spry_seconds_);
    } else {
      Optimizer copier({.passes = {}});
      race_.run_passes(
          set_, [&](peer::Words words) { return optimizer_.run(words); },
          [&](peer::Words words) { return run_peer(words); },
          [&](peer::Words words) { return copier.run(words); });
      passed &= race_.report(set_, tool);
    }
    std::printf("  allocations: %zu in %zu warm runs\n", allocations_, warm_runs_);
    sizes_.report(settings_.worst);
    // -Os may keep a call or a loop to save space.
    passed &= executed_.report(settings_.worst) || settings_.level == "Os";
    allocating_.print("A WARM RUN ALLOCATES MORE THAN ITS RESULT");
    peer_faults_.print("left out of the sizes because the peer has no valid output");
    faults_.print("SPRY HAS NO VALID OUTPUT");
    return passed;
  }

 private:
  OptimizerOptions options() const {
    OptimizerOptions options;
    if (settings_.level == "Os") options.passes = {Pass::OptimizeSize};
    return options;
  }

  std::string path_below(const std::string& root, const Module& module) const {
    return root + "/" + settings_.level + "/" + set_.name + "/" + module.name;
  }

  Output run_peer(peer::Words words) const {
    return peer::optimize(words, {"-" + settings_.level});
  }

  void measure(const Module& module) {
    const Job spry = [&] { return optimizer_.run(module.words); };
    const Job peer = [&] { return run_peer(module.words); };
    auto [ours, theirs] = settings_.sizes_only ? run_once(module, spry, peer)  //
                                               : race(module, spry, peer);
    if (ours) count_allocations(module);
    if (ours && !settings_.outputs.empty()) {
      test::write_words(path_below(settings_.outputs, module), *ours);
    }
    if (!settings_.skip_validation) ours = if_valid(module, std::move(ours));
    if (!ours && peer::stays_valid(module.words, module.words))
      faults_.add(module.name, ours.error());
    if (!theirs) peer_faults_.add(module.name, theirs.error());
    if (!ours || !theirs) return;
    sizes_.add(module, *ours, *theirs);
    executed_.add(module, *ours, *theirs);
  }

  void count_allocations(const Module& module) {
    const size_t before = test::allocations();
    (void)optimizer_.run(module.words);
    const size_t count = test::allocations() - before;
    if (count > 1) allocating_.add(module.name, {std::to_string(count) + " allocations"});
    allocations_ += count;
    ++warm_runs_;
  }

  Race::Outputs race(const Module& module, const Job& spry, const Job& peer) {
    auto [ours, theirs] = race_.run(module, spry, peer);
    return {std::move(ours), remember(module, if_valid(module, std::move(theirs)))};
  }

  Race::Outputs run_once(const Module& module, const Job& spry, const Job& peer) {
    Timed ours = timed(spry);
    spry_seconds_ += ours.seconds;
    std::optional<Output> theirs = recall(module);
    if (!theirs) theirs = remember(module, if_valid(module, capped(settings_, peer).output));
    return {std::move(ours.output), std::move(*theirs)};
  }

  static Output if_valid(const Module& input, Output output) {
    if (!output) return output;
    if (auto valid = peer::stays_valid(input.words, *output); !valid) return valid.error();
    return output;
  }

  // The peer's failure is kept too, as its message in NAME.failed.
  Output remember(const Module& module, Output output) const {
    if (settings_.peer_outputs.empty()) return output;
    const std::string path = path_below(settings_.peer_outputs, module);
    if (output) test::write_words(path, *output);
    if (!output) test::write_text(path + ".failed", output.error().message);
    return output;
  }

  std::optional<Output> recall(const Module& module) const {
    if (settings_.peer_outputs.empty()) return std::nullopt;
    const std::string path = path_below(settings_.peer_outputs, module);
    if (std::filesystem::exists(path)) return test::read_words(path);
    if (std::filesystem::exists(path + ".failed")) return Error{test::read_text(path + ".failed")};
    return std::nullopt;
  }

  const OptSettings& settings_;
  const Set& set_;
  Optimizer optimizer_;
  Race race_;
  SizeTable sizes_;
  ExecutionTable executed_;
  Faults faults_;
  Faults allocating_;
  Faults peer_faults_;
  double spry_seconds_ = 0;
  size_t allocations_ = 0;
  size_t warm_runs_ = 0;
};

cli::Command opt_subject() {
  auto settings = std::make_shared<OptSettings>();
  std::vector<cli::Option> options = settings->options();
  options.insert(
      options.end(),
      {{"--level", "O|Os", "The pipeline of both optimizers (default O)", &settings->level},
       {"--sizes", "", "Compare sizes only, with saved peer outputs where there are any",
        &settings->sizes_only},
       {"--skip-validation", "", "Do not give spry's outputs to spirv-val",
        &settings->skip_validation},
       {"--inputs", "N", "Interpret each entry point on N sets of inputs (default 3)",
        &settings->inputs},
       {"--worst", "N", "List the N modules with the most excess (default 3)", &settings->worst},
       {"--peer-outputs", "DIR", "Keep the peer's outputs in DIR/LEVEL/SET",
        &settings->peer_outputs},
       {"--outputs", "DIR", "Write spry's outputs to DIR/LEVEL/SET", &settings->outputs}});
  return {"opt",
          "spry::Optimizer beside spirv-opt: time, size and validity",
          {"spry_bench opt corpus/piglit corpus/llama corpus/mesa",
           "spry_bench opt --level Os --sizes --peer-outputs .deps/peer corpus/piglit"},
          options,
          [settings] {
            if (settings->level != "O" && settings->level != "Os") {
              return cli::fail("--level is O or Os", cli::kUsage);
            }
            return for_each_set(*settings,
                                [&](const Set& set) { return OptBench(*settings, set).run(); });
          }};
}

const Registration registration(opt_subject);

}  // namespace
}  // namespace spry::bench
