// What the text forms promise for any undamaged module. An error says how a promise is broken.
#pragma once

#include <cstdint>
#include <span>

#include "spry/result.hpp"

namespace spry::test {

/// The text is that of spirv-dis, under several sets of flags.
Result<void> prints_as_peer(std::span<const uint32_t> words);

/// Each tool assembles the other's text with raw ids to the same words, and both number named ids
/// alike.
Result<void> assembles_as_peer(std::span<const uint32_t> words);

/// Standard assembly with raw ids gives the same words back.
Result<void> survives_standard(std::span<const uint32_t> words);

/// The readable IL gives the same module back, up to id numbers and the order of declarations, and
/// that prints as the same text.
Result<void> survives_readable(std::span<const uint32_t> words);

/// Both of the above. A damaged module, or one in the other byte order, passes.
Result<void> survives_text(std::span<const uint32_t> words);

/// Whether two modules are the same up to id numbers and the order of declarations, names and
/// annotations.
Result<void> same_module(std::span<const uint32_t> a, std::span<const uint32_t> b);

}  // namespace spry::test
