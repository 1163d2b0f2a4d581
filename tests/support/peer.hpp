// SPIRV-Tools and glslang as oracles and baselines. Where they are not installed every function
// gives an error, so a test begins with SPRY_REQUIRE_TOOL("spirv-val") or ("glslang").
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/result.hpp"

namespace spry::test::peer {

using Words = std::span<const uint32_t>;
using Flags = std::vector<std::string>;

/// What the commands assume when they are given no --target-env.
inline constexpr std::string_view kDefaultEnvironment = "spv1.6";

/// spirv-val, in this process. `flags` are its switches, such as "--scalar-block-layout".
Result<void> validate(Words words, std::string_view environment = kDefaultEnvironment,
                      const Flags& flags = {});

/// Checks `output` by the strictest of several sets of rules under which spirv-val accepts `input`.
Result<void> stays_valid(Words input, Words output);

/// spirv-opt with --skip-validation, in this process and with no cap on time or memory.
Result<std::vector<uint32_t>> optimize(Words words, const Flags& passes = {"-O"},
                                       std::string_view environment = kDefaultEnvironment);

/// spirv-link --create-library --allow-partial-linkage, in this process.
Result<std::vector<uint32_t>> link_library(const std::vector<std::vector<uint32_t>>& modules);

/// spirv-as, in this process. Its one flag is "--preserve-numeric-ids".
Result<std::vector<uint32_t>> assemble(std::string_view text,
                                       std::string_view environment = kDefaultEnvironment,
                                       const Flags& flags = {});

/// spirv-dis, in this process. `flags` are its switches, such as "--raw-id" and "--no-header".
Result<std::string> disassemble(Words words, const Flags& flags = {});

/// Runs `glslang -V`, which takes a tenth of a second. `stage` is a file suffix such as "comp".
/// For HLSL, pass {"-D", "-e", "main"}, and "-Od" too to get it before legalization.
Result<std::vector<uint32_t>> compile(std::string_view source, std::string_view stage = "comp",
                                      const Flags& flags = {},
                                      std::string_view environment = "vulkan1.2");

}  // namespace spry::test::peer
