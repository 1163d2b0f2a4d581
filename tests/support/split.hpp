// Cuts a module into several that link to it again.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spry::test {

/// Deals the functions out to `count` modules. The first has the entry points and the global
/// variables. Each imports what it needs of the others, and has only the declarations that it uses.
/// The module must be valid, and have no debug information set.
std::vector<std::vector<uint32_t>> split_module(std::span<const uint32_t> words, size_t count);

}  // namespace spry::test
