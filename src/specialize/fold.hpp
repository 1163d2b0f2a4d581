// Folding single declarations and instructions of a variant.
#pragma once

#include "specialize/variant.hpp"

namespace spry::specialize {

/// By row of Form::constants. Nothing stands for a constant that stays specializable.
using Values = std::span<const std::optional<uint64_t>>;

/// Folds what the module declares, and merges the types that become equal.
void fold_declarations(Variant& variant, Values values);

/// Replaces or rewrites an instruction other than a phi, if its operands allow.
void fold_instruction(Variant& variant, const Node& node, std::span<const KnownBytes> known);

/// Replaces an instruction by `value`, unless that would lose a decoration.
void substitute(Variant& variant, const Node& node, const Node& value);

/// The constant that a load through `pointer` gives, if the host has declared all its bytes.
const Node* load_known(Variant& variant, const Node& pointer, std::span<const KnownBytes> known);

}  // namespace spry::specialize
