// The public interface. It puts the stages in order and checks their interfaces. Then constants
// move forwards and dead outputs backwards, with the optimizer in between, until nothing changes.
// Only then do declarations change, so that a slot means one thing all along.
#include "spry/pipeline.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "opt/pass_manager.hpp"
#include "pipeline/steps.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;
using Modules = std::vector<std::vector<uint32_t>>;

/// A round crosses the whole pipeline in both directions, and few need a third.
constexpr int kMaxRounds = 16;

struct Stage {
  Stage(size_t given_at, size_t words) : index(given_at), module(memory, words) {}

  size_t index;
  Arena memory;
  Module module;
  bool is_optimized = false;
  /// Whether its outputs are known to match the inputs of the stage after it.
  bool is_linked = false;
  SlotSet live = SlotSet().set();  // of its outputs

  Inst* entry_point() const { return module.entry_points.first; }
  ExecutionModel model() const { return ExecutionModel(entry_point()->literal(0)); }
  std::string_view name() const { return stage_name(model()); }
  PipelineError fail(Error error) const { return {std::move(error), index}; }
};

template <class... Parts>
Error wrong(const Parts&... parts) {
  return {concat(parts...), {}, ErrorCode::Argument};
}

bool is_task(ExecutionModel model) {
  return model == ExecutionModel::TaskEXT || model == ExecutionModel::TaskNV;
}

int rank_of(ExecutionModel model) {
  if (model == ExecutionModel::Fragment) return 6;
  return is_mesh(model) ? 5 : is_task(model) ? 4 : int(model);
}

bool may_follow(ExecutionModel before, ExecutionModel after) {
  using enum ExecutionModel;
  switch (before) {
    case Vertex: return after == TessellationControl || after == Geometry || after == Fragment;
    case TessellationControl: return after == TessellationEvaluation;
    case TessellationEvaluation: return after == Geometry || after == Fragment;
    case TaskEXT: return after == MeshEXT;
    case TaskNV: return after == MeshNV;
    default: return before != Fragment && after == Fragment;
  }
}

class Linker {
 public:
  explicit Linker(const PipelineOptions& options) : options_(options), passes_(options.optimizer) {
    passes_.entry_point.clear();
  }

  Result<Modules, PipelineError> run(std::span<const PipelineStage> given) {
    for (const PipelineStage& each : given) {
      Stage& stage = storage_.emplace_back(storage_.size(), each.words.size());
      if (Result<void> loaded = load(stage, each); !loaded) return stage.fail(loaded.error());
      stages_.push_back(&stage);
    }
    std::stable_sort(stages_.begin(), stages_.end(), [](const Stage* a, const Stage* b) {
      return rank_of(a->model()) < rank_of(b->model());
    });
    for (size_t i = 1; i < stages_.size(); ++i) {
      if (Result<void> linked = link(*stages_[i - 1], *stages_[i]); !linked)
        return stages_[i]->fail(linked.error());
    }

    for (int round = 0; round < kMaxRounds; ++round) {
      const bool moved = options_.move_constants && move_forwards();
      if (!remove_backwards() && !moved) break;
    }
    if (!passes_.preserve_interface) shrink_declarations();
    for (Stage* stage : stages_) optimize(*stage);
    if (failure_) return *failure_;

    Modules modules(given.size());
    for (Stage& stage : storage_) {
      const Result<void> written =
          opt::write_output(stage.module, writer_, scratch_, passes_, modules[stage.index]);
      if (!written) return stage.fail(written.error());
    }
    return modules;
  }

 private:
  struct Link {
    Interface outputs;
    Interface inputs;
  };

  Result<void> load(Stage& stage, const PipelineStage& given) {
    Module& module = stage.module;
    if (Result<void> read = opt::read_input(module, given.words, scratch_, passes_); !read)
      return read;
    const OptimizerOptions choice = {.passes = {}, .entry_point = given.entry_point};
    if (Result<void> chosen = opt::run_passes(module, scratch_, choice); !chosen) return chosen;
    const Inst* first = stage.entry_point();
    if (!first || first->op != Op::EntryPoint) return wrong("the module has no entry point");
    if (first->next) return wrong("the module has several entry points; name one");
    if (stage.name().empty()) return wrong("the entry point is no stage of a graphics pipeline");
    return {};
  }

  Result<Interface> find(Stage& stage, StorageClass storage) {
    return find_interface(stage.module, stage.entry_point(), storage, scratch_);
  }

  Result<void> link(Stage& before, Stage& after) {
    if (before.name() == after.name()) return wrong("this is a second ", after.name(), " stage");
    if (!may_follow(before.model(), after.model()))
      return wrong("this ", after.name(), " stage cannot follow the ", before.name(), " stage");
    if (is_task(before.model())) return {};  // it hands on memory, which has no locations
    const Result<Interface> outputs = find(before, StorageClass::Output);
    const Result<Interface> inputs = find(after, StorageClass::Input);
    before.is_linked = outputs && inputs;
    if (before.is_linked) return check_match(*outputs, *inputs);
    if (options_.on_warning) {
      options_.on_warning((outputs ? after : before).index,
                          concat("the interface from the ", before.name(), " stage to the ",
                                 after.name(), " stage is neither checked nor changed: ",
                                 (outputs ? inputs : outputs).error().message));
    }
    return {};
  }

  void run_passes(Stage& stage, const OptimizerOptions& options) {
    if (failure_) return;
    const Result<void> ran = opt::run_passes(stage.module, scratch_, options);
    if (!ran) failure_ = stage.fail(ran.error());
  }

  void optimize(Stage& stage) {
    if (!std::exchange(stage.is_optimized, true)) run_passes(stage, passes_);
  }

  /// From stage `i` to the next, once both are optimized.
  std::optional<Link> link_after(size_t i) {
    if (!stages_[i]->is_linked) return {};
    optimize(*stages_[i]);
    optimize(*stages_[i + 1]);
    if (failure_) return {};
    Result<Interface> outputs = find(*stages_[i], StorageClass::Output);
    Result<Interface> inputs = find(*stages_[i + 1], StorageClass::Input);
    if (!outputs || !inputs) return {};
    return Link{std::move(*outputs), std::move(*inputs)};
  }

  /// Another pipeline must compute an Invariant output alike, though nothing may be folded there.
  bool has_invariant_after(size_t i) const {
    return std::any_of(stages_.begin() + ptrdiff_t(i) + 1, stages_.end(),
                       [](const Stage* stage) { return stage->module.facts.invariant; });
  }

  bool move_forwards() {
    bool changed = false;
    for (size_t i = 0; i < stages_.size(); ++i) {
      if (has_invariant_after(i)) continue;
      const std::optional<Link> link = link_after(i);
      if (!link || !move_constants(link->outputs, link->inputs, passes_.strict_float, scratch_))
        continue;
      stages_[i + 1]->is_optimized = false;
      changed = true;
    }
    return changed;
  }

  bool remove_backwards() {
    bool changed = false;
    for (size_t i = stages_.size(); i-- > 0;) {
      const std::optional<Link> link = link_after(i);
      if (!link) continue;
      Stage& stage = *stages_[i];
      const SlotSet live = stage.live & (slots_read(link->inputs) | slots_read(link->outputs));
      if (std::exchange(stage.live, live) == live || !remove_stores(link->outputs, live)) continue;
      stage.is_optimized = false;
      changed = true;
    }
    return changed;
  }

  void shrink_declarations() {
    const OptimizerOptions cleanup = {.passes = {Pass::RemoveDeadGlobals},
                                      .preserve_bindings = passes_.preserve_bindings,
                                      .preserve_spec_constants = passes_.preserve_spec_constants};
    for (size_t i = stages_.size(); i-- > 0;) {
      const std::optional<Link> link = link_after(i);
      if (!link) continue;
      const bool removed = remove_unused_outputs(link->outputs, link->inputs);
      if (narrow_vectors(link->outputs, link->inputs))
        stages_[i]->is_optimized = stages_[i + 1]->is_optimized = false;
      if (removed) run_passes(*stages_[i], cleanup);
    }
  }

  const PipelineOptions& options_;
  OptimizerOptions passes_;
  Arena scratch_;
  Writer writer_;
  std::deque<Stage> storage_;   // as they were given
  std::vector<Stage*> stages_;  // as they run
  std::optional<PipelineError> failure_;
};

}  // namespace
}  // namespace spry::pipeline

spry::Result<std::vector<std::vector<uint32_t>>, spry::PipelineError> spry::optimize_pipeline(
    std::span<const PipelineStage> stages, const PipelineOptions& options) {
  if (stages.empty()) return PipelineError{pipeline::wrong("a pipeline needs a stage")};
  if (Result<void> known = options.optimizer.environment.usable(); !known)
    return PipelineError{known.error()};
  return pipeline::Linker(options).run(stages);
}
