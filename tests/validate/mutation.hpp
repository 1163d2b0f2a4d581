// Small changes to a module, of which many break exactly one rule.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "binary/parsed_module.hpp"

namespace spry::test {

/// The module with one operand, opcode, decoration or capability changed, or one instruction
/// dropped or moved. It always differs from the original, and depends only on `random`.
std::vector<uint32_t> mutate(const binary::ParsedModule& module, std::mt19937_64& random);

}  // namespace spry::test
