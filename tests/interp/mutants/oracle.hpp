// Whether a change to a shader matters, told without the interpreter: by a plain description of the
// interface, and by what lavapipe computes.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "binary/parsed_module.hpp"
#include "support/lavapipe.hpp"

namespace spry::test {

/// A line for each entry point, mode, specialization constant and variable that the outside sees,
/// with all of its type and decorations.
std::multiset<std::string> describe_interface(const binary::ParsedModule& module);

/// A compute, vertex or fragment shader as lavapipe can run it, with random inputs.
struct Harness {
  std::vector<uint32_t> words;
  lavapipe::Dispatch dispatch;
  /// For each buffer, the words that hold no floats.
  std::vector<std::set<size_t>> integers;

  /// Floats count as changed if they differ by more than a thousandth.
  bool differ(const lavapipe::Contents& a, const lavapipe::Contents& b) const;
};

/// Nothing, unless the shader has only 32-bit types, buffers, samplers and plain 2D textures. An
/// odd `seed` gives negative floats and larger integers too.
std::optional<Harness> make_harness(const binary::ParsedModule& module, uint64_t seed);

/// A fragment shader that does what a vertex or fragment shader does, but keeps its inputs and
/// outputs in the storage buffer at set 0 and this binding: four words, one for each pixel, for
/// each scalar.
inline constexpr uint32_t kStageBinding = 99;
struct Wrapped {
  std::vector<uint32_t> words;
  std::vector<Op> scalars;  // their types
};
std::optional<Wrapped> wrap_stage(const binary::ParsedModule& module);

/// Of an OpTypeArray; zero if it is computed.
inline uint32_t array_length(const binary::ParsedModule& module, const binary::Instruction& array) {
  const binary::Instruction& length = *module.def(array.word(3));
  return length.op == Op::Constant || length.op == Op::SpecConstant ? length.word(3) : 0;
}

}  // namespace spry::test
