// Optimizes the stages of one graphics pipeline together. See docs/pipeline.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/optimizer.hpp"

namespace spry {

struct PipelineStage {
  std::span<const uint32_t> words;
  /// Needed if the module has several: "main", or "main:Fragment". The others are removed.
  std::string entry_point = {};
};

struct PipelineOptions {
  /// Its passes run on each stage, and again whenever a neighbour lets that stage change. Its
  /// `entry_point` is not used.
  OptimizerOptions optimizer;
  /// Whether a constant output becomes a constant in the next stage.
  bool move_constants = true;
  /// If set, is told of each interface that is neither checked nor changed, and why.
  std::function<void(size_t stage, std::string_view warning)> on_warning;
};

struct PipelineError : Error {
  /// An index into the stages. For a mismatch it is the stage that has the input.
  size_t stage = 0;
};

/// Takes consecutive stages, in any order, and gives a module for each in that order. The results
/// work only with each other. It does not validate, and is safe on any words.
Result<std::vector<std::vector<uint32_t>>, PipelineError> optimize_pipeline(
    std::span<const PipelineStage> stages, const PipelineOptions& options = {});

}  // namespace spry
