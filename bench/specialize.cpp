// spry::Specializer beside spirv-opt's recipe for specializing: time, size and validity.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <random>

#include "binary/parsed_module.hpp"
#include "harness.hpp"
#include "sizes.hpp"
#include "spry/specializer.hpp"
#include "support/system.hpp"

namespace spry::bench {
namespace {

struct SpecializeSettings : Settings {
  uint64_t variants = 0;
  uint64_t worst = 3;
  bool no_peer = false;
  std::string peer_outputs;
};

const peer::Flags kFreeze = {"--freeze-spec-const", "--fold-spec-const-op-composite"};
const peer::Flags kRecipe = {kFreeze[0], kFreeze[1], "-O"};

/// spirv-opt unrolls only the loops that ask for it.
std::vector<uint32_t> without_unroll_marks(std::vector<uint32_t> words) {
  binary::ParsedModule module;
  if (!module.parse(words)) return words;
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op == Op::LoopMerge) words[module.offset(inst) + 3] &= ~uint32_t(LoopControl::Unroll);
  }
  return words;
}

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
    for (const std::string& name : set_.names) measure(set_.load(name));
    std::printf("%s: %zu modules with constants, %zu bytes; prune runs at %.0f MB/s\n",
                set_.name.c_str(), modules_, bytes_,
                modules_ ? 1e-6 * double(bytes_) / prune_seconds_ : 0);
    if (!full_times_.empty()) {
      std::printf("  prepare and full, against the recipe:\n");
      report_speed(settings_, set_, "specialize", "repeated", full_times_);
    }
    report_aside("prune, against the recipe", prune_times_);
    report_aside("prepare, against spirv-opt -O", prepare_times_);
    report_aside("prepare, against spry opt -O", own_times_);
    if (!settings_.no_peer) {
      std::printf("  full beside the recipe, both without unrolling:\n");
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

  void measure(const Module& module) {
    const Result<PreparedModule> prepared = PreparedModule::prepare(module.words);
    if (!prepared) return faults_.add(module.name, prepared.error());
    if (prepared->constants().empty()) return;
    ++modules_;
    bytes_ += 4 * module.words.size();
    check(module, *prepared, {});
    for (uint64_t i = 0; i < settings_.variants; ++i)
      check(module, *prepared, draw_values(*prepared, random_));

    const double prune = best_time([&] { (void)prune_.run(*prepared, {}, out_); });
    prune_seconds_ += prune;
    if (settings_.verbose) std::printf("%s: prune %.2f us\n", module.name.c_str(), 1e6 * prune);
    if (settings_.no_peer) return;

    const double prepare = best_time([&] { (void)PreparedModule::prepare(module.words); });
    const double full =
        best_time([&] { (void)full_.run(*PreparedModule::prepare(module.words), {}, out_); });
    own_times_.push_back({prepare, best_time([&] { (void)optimizer_.run(module.words, out_); })});
    if (const Timed recipe = run_peer("unrolled", module, kRecipe); recipe.output) {
      prune_times_.push_back({prune, recipe.seconds});
      full_times_.push_back({full, recipe.seconds});
    }
    if (const Timed plain = run_peer("plain", module, {"-O"}); plain.output)
      prepare_times_.push_back({prepare, plain.seconds});

    const Module unmarked = {module.name, without_unroll_marks(module.words)};
    const Output theirs = run_peer("rolled", unmarked, kRecipe).output;
    if (theirs && rolled_.run(*prepared, {}, out_)) sizes_.add(module, out_, *theirs);
  }

  /// Values count as legal if spirv-opt, given them, freezes the module to a valid one.
  void check(const Module& module, const PreparedModule& prepared,
             const std::vector<SpecValue>& values) {
    std::string settings;
    for (const SpecValue& value : values) {
      const auto has_id = [&](const SpecConstant& constant) { return constant.id == value.id; };
      const auto all = prepared.constants();
      const bool is_bool = std::find_if(all.begin(), all.end(), has_id)->kind == SpecKind::Bool;
      settings += " " + std::to_string(value.id) + ":" +
                  (is_bool ? (value.bits ? "true" : "false") : std::to_string(value.bits));
    }
    for (Specializer* specializer : {&prune_, &full_}) {
      Result<void> done = specializer->run(prepared, {.values = values}, out_);
      if (done) done = peer::stays_valid(module.words, out_);
      valid_ += bool(done);
      if (done) continue;
      if (!values.empty()) {
        const Output frozen = peer::optimize(
            module.words, {"--set-spec-const-default-value=" + settings, kFreeze[0], kFreeze[1]});
        if (!frozen || !peer::stays_valid(module.words, *frozen)) return void(++illegal_);
      }
      faults_.add(module.name + (specializer == &prune_ ? " prune" : " full") + settings,
                  done.error());
    }
  }

  Timed run_peer(const char* variant, const Module& module, const peer::Flags& flags) {
    const std::string path =
        settings_.peer_outputs + "/" + variant + "/" + set_.name + "/" + module.name;
    const bool keeps = !settings_.peer_outputs.empty();
    if (keeps && std::filesystem::exists(path))
      return {test::read_words(path), std::stod(test::read_text(path + ".seconds"))};

    const Job job = [&] { return peer::optimize(module.words, flags); };
    Timed result = capped(settings_, job);
    if (!result.output) return peer_faults_.add(module.name, result.output.error()), result;
    // A fresh process is slow to start with, which matters for short runs.
    for (uint64_t turn = 0; turn < settings_.runs && result.seconds < 0.02; ++turn)
      result.seconds = std::min(result.seconds, timed(job).seconds);
    if (keeps) {
      test::write_text(path + ".seconds", std::to_string(result.seconds));
      test::write_words(path, *result.output);
    }
    return result;
  }

  const SpecializeSettings& settings_;
  const Set& set_;
  Specializer prune_{{.level = SpecializeLevel::Prune}};
  Specializer full_;
  Specializer rolled_{{.optimizer = {.unroll = false}}};
  Optimizer optimizer_;
  std::vector<uint32_t> out_;
  std::mt19937 random_;

  size_t modules_ = 0, bytes_ = 0, valid_ = 0, illegal_ = 0;
  double prune_seconds_ = 0;
  std::vector<Times> prune_times_, full_times_, prepare_times_, own_times_;
  SizeTable sizes_;
  Faults faults_, peer_faults_;
};

cli::Command specialize_subject() {
  auto settings = std::make_shared<SpecializeSettings>();
  std::vector<cli::Option> options = settings->options();
  options.insert(
      options.end(),
      {{"--variants", "N", "Also validate N variants with random values", &settings->variants},
       {"--no-peer", "", "Only validate, and time prune", &settings->no_peer},
       {"--worst", "N", "List the N modules with the most excess (default 3)", &settings->worst},
       {"--peer-outputs", "DIR", "Keep the peer's outputs and times in DIR, and reuse them",
        &settings->peer_outputs}});
  return {"specialize",
          "spry::Specializer beside spirv-opt: time, size and validity",
          {"spry_bench specialize --peer-outputs .deps/peer corpus/llama",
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
