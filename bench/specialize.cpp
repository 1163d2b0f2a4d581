// spry::Specializer beside spirv-opt's recipe for specializing: time, size and validity.
#include <algorithm>
#include <cstdio>
#include <random>

#include "harness.hpp"
#include "sizes.hpp"
#include "spry/specializer.hpp"
#include "variants.hpp"

namespace spry::bench {
namespace {

struct SpecializeSettings : Settings {
  uint64_t variants = 0;
  uint64_t worst = 3;
  bool no_peer = false;
  std::string values;
  std::string peer_outputs;
};

/// Flips booleans and moves integers about. The module may well rule some of these out.
std::vector<SpecValue> draw_values(const PreparedModule& module, std::mt19937& random) {
  std::vector<SpecValue> values;
  for (const SpecConstant& constant : module.constants()) {
    if (constant.kind > SpecKind::Unsigned || random() % 2) continue;
    if (!values.empty() && values.back().id == constant.id) continue;
    const uint64_t small = constant.default_bits % 64;
    const uint64_t choices[] = {small + 1, 2 * small, small / 2, 1u << random() % 7};
    values.emplace_back(constant.id, constant.kind == SpecKind::Bool ? !constant.default_bits
                                                                     : choices[random() % 4]);
  }
  return values;
}

class SpecializeBench {
 public:
  SpecializeBench(const SpecializeSettings& settings, const Set& set)
      : settings_(settings), set_(set) {}

  bool run() {
    if (settings_.values.empty()) {
      for (const std::string& name : set_.names) measure({name});
    } else {
      for (const Variant& variant : read_variants(settings_, settings_.values)) measure(variant);
    }
    std::printf("%s: %zu variants, %zu bytes; prune runs at %.0f MB/s\n", set_.name.c_str(),
                modules_, bytes_, modules_ ? 1e-6 * double(bytes_) / prune_seconds_ : 0);
    if (!full_times_.empty()) {
      std::printf("  prepare and full, against the recipe:\n");
      report_speed(settings_, set_, "specialize", "repeated", full_times_);
    }
    report_aside("prune, against the recipe", prune_times_);
    report_aside("prepare, against spry opt -O", own_times_);
    if (!settings_.no_peer) {
      std::printf("  full beside the recipe:\n");
      sizes_.report(settings_.worst);
    }
    std::printf("  %zu valid outputs; %zu sets of values were not legal\n", valid_, illegal_);
    peer_faults_.print("left out because the peer fails");
    faults_.print("SPRY HAS NO VALID OUTPUT");
    return faults_.empty();
  }

 private:
  /// Prints a figure that the plot does not show.
  void report_aside(const char* title, const std::vector<Times>& times) const {
    if (!times.empty()) report_speed(Settings(), set_, "specialize", title, times);
  }

  /// Reading the clock takes about as long as a short job, so jobs are timed in batches.
  template <class Work>
  double best_time(Work work) const {
    constexpr int kBatch = 4;
    double best = 1e9;
    for (uint64_t turn = 0; turn <= settings_.runs; ++turn) {
      const double start = thread_seconds();
      for (int i = 0; i < kBatch; ++i) work();
      best = std::min(best, (thread_seconds() - start) / kBatch);
    }
    return best;
  }

  void measure(const Variant& variant) {
    const Module module = {variant.title(), set_.load(variant.module).words};
    const Result<PreparedModule> prepared = PreparedModule::prepare(module.words);
    if (!prepared) return faults_.add(module.name, prepared.error());
    if (prepared->constants().empty() && settings_.values.empty()) return;
    ++modules_;
    bytes_ += 4 * module.words.size();
    const std::vector<SpecValue> values = variant.values_for(*prepared);
    const Specialization given = {.values = values};
    check(module, *prepared, values, true);
    for (uint64_t i = 0; i < settings_.variants; ++i)
      check(module, *prepared, draw_values(*prepared, random_), false);

    const double prune = best_time([&] { (void)prune_.run(*prepared, given, out_); });
    prune_seconds_ += prune;
    if (settings_.verbose) std::printf("%s: prune %.2f us\n", module.name.c_str(), 1e6 * prune);
    if (settings_.no_peer) return;

    const double prepare = best_time([&] { (void)PreparedModule::prepare(module.words); });
    own_times_.push_back({prepare, best_time([&] { (void)optimizer_.run(module.words, out_); })});
    peer::Flags flags = freezing_flags(*prepared, values);
    flags.emplace_back("-O");
    const Timed recipe = run_peer(module, flags);
    if (!recipe.output) return peer_faults_.add(module.name, recipe.output.error());

    const double full =
        best_time([&] { (void)full_.run(*PreparedModule::prepare(module.words), given, out_); });
    if (settings_.verbose)
      std::printf("  full %.2f ms, the recipe %.2f ms\n", 1e3 * full, 1e3 * recipe.seconds);
    prune_times_.push_back({prune, recipe.seconds});
    full_times_.push_back({full, recipe.seconds});
    if (!out_.empty()) sizes_.add(module, out_, *recipe.output);
  }

  /// Other values count as legal if spirv-opt, given them, freezes the module to a valid one.
  void check(const Module& module, const PreparedModule& prepared,
             const std::vector<SpecValue>& values, bool are_legal) {
    for (Specializer* specializer : {&prune_, &full_}) {
      Result<void> done = specializer->run(prepared, {.values = values}, out_);
      if (done) done = peer::stays_valid(module.words, out_);
      valid_ += bool(done);
      if (done) continue;
      const peer::Flags freeze = freezing_flags(prepared, values);
      if (!are_legal) {
        const Output frozen = peer::optimize(module.words, freeze);
        if (!frozen || !peer::stays_valid(module.words, *frozen)) return void(++illegal_);
      }
      faults_.add(module.name + (specializer == &prune_ ? " prune " : " full ") + freeze.front(),
                  done.error());
    }
  }

  Timed run_peer(const Module& module, const peer::Flags& flags) const {
    const std::string& folder = settings_.peer_outputs;
    const Job job = [&] { return peer::optimize(module.words, flags); };
    return kept(folder.empty() ? "" : folder + "/specialize/" + set_.name + "/" + module.name, [&] {
      Timed result = capped(settings_, job);
      // A fresh process is slow to start with, which matters for short runs.
      if (result.output && result.seconds < 0.02) result = best_of(settings_.runs, job);
      return result;
    });
  }

  const SpecializeSettings& settings_;
  const Set& set_;
  Specializer prune_{{.level = SpecializeLevel::Prune}};
  Specializer full_;
  Optimizer optimizer_;
  std::vector<uint32_t> out_;
  std::mt19937 random_;

  size_t modules_ = 0, bytes_ = 0, valid_ = 0, illegal_ = 0;
  double prune_seconds_ = 0;
  std::vector<Times> prune_times_, full_times_, own_times_;
  SizeTable sizes_;
  Faults faults_, peer_faults_;
};

cli::Command specialize_subject() {
  auto settings = std::make_shared<SpecializeSettings>();
  std::vector<cli::Option> options = settings->options();
  options.insert(
      options.end(),
      {{"--values", "FILE", "Take the modules that FILE lists, with its values", &settings->values},
       {"--variants", "N", "Also validate N variants with random values", &settings->variants},
       {"--no-peer", "", "Only validate, and time prune", &settings->no_peer},
       {"--worst", "N", "List the N modules with the most excess (default 3)", &settings->worst},
       {"--peer-outputs", "DIR", "Keep the peer's outputs and times in DIR, and reuse them",
        &settings->peer_outputs}});
  return {"specialize",
          "spry::Specializer beside spirv-opt: time, size and validity",
          {"spry_bench specialize --values bench/llama-values.txt corpus/llama-all",
           "spry_bench specialize --no-peer --variants 4 corpus/llama corpus/piglit"},
          options,
          [settings] {
            return for_each_set(
                *settings, [&](const Set& set) { return SpecializeBench(*settings, set).run(); });
          }};
}

const Registration specialize_registration(specialize_subject);

}  // namespace
}  // namespace spry::bench
