// What AMD's compiler makes of a pipeline as it is given, from spirv-opt and from spry.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <filesystem>
#include <map>

#include "costs.hpp"
#include "harness.hpp"
#include "radv.hpp"
#include "support/system.hpp"
#include "variants.hpp"

namespace spry::bench {
namespace {

namespace fs = std::filesystem;
using Code = std::vector<uint32_t>;

struct DriverSettings : Settings {
  std::string values;
  std::string outputs;
  std::string against;
  std::string peer_outputs;
  std::string results;
  std::string only;
  bool no_peer = false;
  uint64_t worst = 3;
};

/// The stages of one pipeline, in each form.
struct Pipeline {
  std::string title;
  std::vector<Reflection> interfaces;
  std::array<std::vector<Code>, kSides> forms;
  /// For the original, if the other forms are specialized already.
  std::vector<SpecMapEntry> entries;
  std::vector<uint64_t> data;
  double spry_seconds = 0;
};

/// Modules such as sky.vert.spv and sky.frag.spv are the stages of one pipeline.
std::vector<std::vector<std::string>> group_stages(const Set& set) {
  const std::string stages[] = {".vert", ".tesc", ".tese", ".geom", ".task", ".mesh", ".frag"};
  std::map<std::string, std::vector<std::string>> groups;
  for (const std::string& name : set.names) {
    fs::path stem = fs::path(name).replace_extension();
    if (std::count(std::begin(stages), std::end(stages), stem.extension().string()))
      stem.replace_extension();
    groups[stem].push_back(name);
  }
  std::vector<std::vector<std::string>> pipelines;
  for (const auto& group : groups) pipelines.push_back(group.second);
  return pipelines;
}

/// Whether the stages can be compiled with no others.
bool is_whole(const std::vector<Reflection>& interfaces) {
  uint32_t starts = 0, patches = 0;
  for (const Reflection& module : interfaces) {
    if (module.entry_points.empty()) return false;
    switch (module.entry_points.front().model) {
      case ExecutionModel::Fragment: starts += interfaces.size() == 1; break;
      case ExecutionModel::GLCompute:
      case ExecutionModel::MeshEXT:
      case ExecutionModel::Vertex: ++starts; break;
      case ExecutionModel::TessellationControl:
      case ExecutionModel::TessellationEvaluation: ++patches; break;
      default: break;
    }
  }
  return starts == 1 && patches % 2 == 0;
}

/// A file in `folder` that is named for the words and the text; none if there is no folder.
std::string path_for(const std::string& folder, std::span<const Code> modules, std::string text) {
  for (const Code& code : modules)
    text.append(reinterpret_cast<const char*>(code.data()), 4 * code.size());
  return folder.empty() ? "" : folder + "/" + std::to_string(std::hash<std::string>()(text));
}

class DriverBench {
 public:
  DriverBench(const DriverSettings& settings, const Set& set) : settings_(settings), set_(set) {}

  bool run() {
    if (settings_.values.empty()) {
      for (const std::vector<std::string>& names : group_stages(set_)) measure(names, nullptr);
    } else {
      for (const Variant& variant : read_variants(settings_, settings_.values))
        measure({variant.module}, &variant);
    }
    std::printf("%s: %zu groups of stages are no whole compute or graphics pipeline\n",
                set_.name.c_str(), partial_);
    if (!table_.empty()) table_.report(!settings_.no_peer, settings_.worst);
    driver_faults_.print("left out because the driver fails on the original");
    peer_faults_.print("left out because the peer fails, or the driver on its output");
    faults_.print("SPRY FAILS, OR THE DRIVER ON ITS OUTPUT");
    return faults_.empty() && !table_.empty();
  }

 private:
  void measure(const std::vector<std::string>& names, const Variant* variant) {
    Pipeline pipeline = {variant ? variant->title() : names.front()};
    if (pipeline.title.find(settings_.only) == std::string::npos) return;
    for (const std::string& name : names) {
      if (const Result<void> added = add_original(pipeline, set_.load(name), variant); !added)
        return faults_.add(name, added.error());
    }
    if (!is_whole(pipeline.interfaces)) return void(++partial_);

    CostTable::Row row = {pipeline.title};
    Faults* const faults[] = {&driver_faults_, &peer_faults_, &faults_};
    bool is_complete = true;
    for (const Side side : {kOriginal, kPeer, kSpry}) {
      if (side == kPeer && settings_.no_peer) continue;
      const Result<void> made = side == kOriginal ? Result<void>() : make(pipeline, side, names);
      const Result<radv::Cost> cost = made ? compile(pipeline, side) : made.error();
      if (cost) row.costs[side] = *cost;
      if (!cost) faults[side]->add(pipeline.title, cost.error());
      if (!cost && side == kOriginal) return;
      is_complete &= bool(cost);
    }
    row.spry_seconds = pipeline.spry_seconds;
    if (is_complete && settings_.verbose) row.print();
    if (is_complete) table_.add(row);
  }

  Result<void> add_original(Pipeline& pipeline, const Module& module, const Variant* variant) {
    if (variant) {
      const Result<PreparedModule> prepared = PreparedModule::prepare(module.words);
      if (!prepared) return prepared.error();
      values_ = variant->values_for(*prepared);
      peer_flags_ = freezing_flags(*prepared, values_);
      peer_flags_.emplace_back("-O");
      for (const SpecConstant& constant : prepared->constants()) {
        for (const SpecValue& value : values_) {
          if (value.id != constant.id) continue;
          pipeline.entries.push_back(
              {value.id, uint32_t(8 * pipeline.data.size()), constant.width / 8});
          pipeline.data.push_back(value.bits);
        }
      }
    }
    Result<Reflection> interface = reflect(module.words, {.values = values_});
    if (!interface) return interface.error();
    pipeline.interfaces.push_back(std::move(*interface));
    pipeline.forms[kOriginal].push_back(module.words);
    return {};
  }

  Result<void> make(Pipeline& pipeline, Side side, const std::vector<std::string>& names) {
    const std::string& ready = side == kSpry ? settings_.outputs : settings_.against;
    for (size_t i = 0; i < names.size(); ++i) {
      const Code& original = pipeline.forms[kOriginal][i];
      const std::string path = ready + "/" + names[i];
      if (!ready.empty() && !fs::exists(path)) return Error{"there is no " + path};
      const Timed made = !ready.empty()  ? Timed{test::read_words(path)}
                         : side == kSpry ? run_spry(original)
                                         : run_peer(original, pipeline.title);
      if (!made.output) return made.output.error();
      pipeline.forms[side].push_back(*made.output);
      if (side == kSpry) pipeline.spry_seconds += made.seconds;
    }
    return {};
  }

  Timed run_spry(const Code& words) {
    return best_of(settings_.runs, [&]() -> Output {
      if (settings_.values.empty()) return optimizer_.run(words);
      const Result<PreparedModule> prepared = PreparedModule::prepare(words);
      return prepared ? specializer_.run(*prepared, {.values = values_}) : prepared.error();
    });
  }

  Timed run_peer(const Code& words, const std::string& title) const {
    return kept(path_for(settings_.peer_outputs, {&words, 1}, title), [&] {
      return capped(settings_, [&]() -> Output {
        Output output = peer::optimize(words, peer_flags_);
        const Result<void> valid = output ? peer::stays_valid(words, *output) : Result<void>();
        return valid ? output : valid.error();
      });
    });
  }

  /// The cost comes back from the child process as words.
  Result<radv::Cost> compile(const Pipeline& pipeline, Side side) const {
    using CostWords = std::array<uint32_t, sizeof(radv::Cost) / 4>;
    std::vector<radv::Stage> stages;
    for (size_t i = 0; i < pipeline.interfaces.size(); ++i)
      stages.push_back({&pipeline.interfaces[i], pipeline.forms[side][i]});
    const SpecInfo values = {uint32_t(pipeline.entries.size()), pipeline.entries.data(),
                             8 * pipeline.data.size(), pipeline.data.data()};
    const Job job = [&]() -> Output {
      Result<radv::Cost> best = radv::compile(stages, values);
      for (uint64_t turn = 1; best && turn < settings_.runs; ++turn)
        best->seconds = std::min(best->seconds, radv::compile(stages, values)->seconds);
      if (!best) return best.error();
      const auto words = std::bit_cast<CostWords>(*best);
      return Code(words.begin(), words.end());
    };
    const Timed answer = kept(path_for(settings_.results, pipeline.forms[side], pipeline.title),
                              [&] { return capped(settings_, job); });
    if (!answer.output) return answer.output.error();
    CostWords words = {};
    std::copy_n(answer.output->begin(), std::min(words.size(), answer.output->size()),
                words.begin());
    return std::bit_cast<radv::Cost>(words);
  }

  const DriverSettings& settings_;
  const Set& set_;
  Optimizer optimizer_;
  Specializer specializer_;
  // For the pipeline at hand:
  std::vector<SpecValue> values_;
  peer::Flags peer_flags_ = {"-O"};

  CostTable table_;
  size_t partial_ = 0;
  Faults driver_faults_, peer_faults_, faults_;
};

cli::Command driver_subject() {
  auto settings = std::make_shared<DriverSettings>();
  std::vector<cli::Option> options = settings->options();
  options.insert(
      options.end(),
      {{"--values", "FILE", "Specialize the modules that FILE lists, as it says",
        &settings->values},
       {"--only", "TEXT", "Take the pipelines whose names hold TEXT", &settings->only},
       {"--outputs", "DIR", "Take the modules in DIR for spry's outputs", &settings->outputs},
       {"--against", "DIR", "Take the modules in DIR for the peer's outputs", &settings->against},
       {"--no-peer", "", "Compare with the original only", &settings->no_peer},
       {"--peer-outputs", "DIR", "Keep the peer's outputs in DIR, and reuse them",
        &settings->peer_outputs},
       {"--results", "DIR", "Keep the driver's results and times in DIR, and reuse them",
        &settings->results},
       {"--worst", "N", "List the N worst pipelines by each measure (default 3)",
        &settings->worst}});
  return {"driver",
          "AMD's compiler on the original, spirv-opt's output and spry's: time and machine code",
          {"spry_bench driver --results .deps/radv --peer-outputs .deps/peer corpus/piglit",
           "spry_bench driver --values bench/llama-values.txt corpus/llama-all"},
          options,
          [settings] {
            radv::start();
            return for_each_set(*settings,
                                [&](const Set& set) { return DriverBench(*settings, set).run(); });
          }};
}

const Registration driver_registration(driver_subject);

}  // namespace
}  // namespace spry::bench
