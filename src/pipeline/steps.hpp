// What is done across the interface between two stages. Each step leaves the modules valid, and
// leaves it to the optimizer to remove the code that it has made dead.
#pragma once

#include <optional>
#include <string_view>

#include "pipeline/interface.hpp"

namespace spry::pipeline {

/// "vertex", "tessellation control". Empty for a stage of no graphics pipeline.
std::string_view stage_name(ExecutionModel model);

/// Fails, and says why, unless each input has an output that matches it.
Result<void> check_match(const Interface& outputs, const Interface& inputs);

/// Scalar `at` of a value whose type is within `Variable::type`, if that is a constant.
std::optional<uint64_t> constant_scalar(const ir::Inst* value, uint32_t at);

// These tell whether they changed anything.

/// Stops writing the slots that are neither `wanted` nor among `slots_read(outputs)`. A store of
/// some slots that stay may write zero to the others.
bool remove_stores(const Interface& outputs, const SlotSet& wanted);

/// Takes the outputs that no code names, and that no input matches, out of the entry point.
bool remove_unused_outputs(const Interface& outputs, const Interface& inputs);

/// Replaces reads of inputs by the constant that the stage before always writes. Interpolation may
/// round, so `exact` leaves the inputs that go through it.
bool move_constants(const Interface& outputs, const Interface& inputs, bool exact, Arena& scratch);

/// Drops the unread lanes from vector variables, in both stages.
bool narrow_vectors(const Interface& outputs, const Interface& inputs);

}  // namespace spry::pipeline
