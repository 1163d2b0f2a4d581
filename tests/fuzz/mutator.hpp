// Changes that keep a module's instructions apart. Random bytes rarely get past the reader.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace spry::fuzz {

/// False if the words are too damaged for that, and are left alone.
bool mutate_module(std::vector<uint32_t>& words, std::mt19937_64& random);

/// Copies a few instructions of `donor` into `words`, with ids that `words` has.
bool splice_modules(std::vector<uint32_t>& words, const std::vector<uint32_t>& donor,
                    std::mt19937_64& random);

}  // namespace spry::fuzz
