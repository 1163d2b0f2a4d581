// The flags of spirv-opt that no pass has as its own. Each names a pass that does what it promises,
// and brings in no other kind of construct.
#pragma once

#include <string_view>

namespace spry::options {

struct ForeignFlag {
  std::string_view name;
  std::string_view passes;        // that do what it promises
  std::string_view refusal = {};  // or why none do
};

inline constexpr std::string_view kMeaning =
    "spry has no pass that changes a module's meaning this way";

inline constexpr ForeignFlag kForeignFlags[] = {
    {"--cfg-cleanup", "--propagate-constants"},
    {"--code-sink", "--sink"},
    {"--eliminate-dead-functions", "--remove-dead-functions"},
    {"--eliminate-dead-inserts", "--remove-dead-code"},
    {"--eliminate-dead-members", "--remove-dead-members"},
    {"--eliminate-insert-extract", "--simplify-instructions"},
    {"--eliminate-local-multi-store", "--ssa-rewrite"},
    {"--flatten-decorations", "--compact-ids"},
    {"--interp-fixup", "--interpolate-fixup"},
    {"--local-redundancy-elimination", "--number-values"},
    {"--redundancy-elimination", "--number-values"},
    {"--remove-unused-interface-variables-pass", "--remove-unused-interface-variables"},
    {"--strip-reflect", "--strip-nonsemantic"},
    {"--unify-const", "--remove-duplicates"},
    {"--vector-dce", "--remove-dead-code"},

    {"--amd-ext-to-khr", {}, "spry does not replace one extension by another"},
    {"--convert-to-untyped", {}, "spry keeps pointers typed or untyped as they are"},
    {"--modify-maximal-reconvergence", {}, kMeaning},
    {"--struct-packing", {}, "spry never moves a member"},
    {"--workaround-1209", {}, "spry has no workarounds for particular drivers"},
};

/// These only hint at speed, and are left to the driver.
struct LoopFlag {
  std::string_view name;
  bool takes_number;
};

inline constexpr LoopFlag kLoopFlags[] = {
    {"--loop-fission", true},           {"--loop-fusion", true},         {"--loop-peeling", false},
    {"--loop-peeling-threshold", true}, {"--loop-unroll-partial", true}, {"--loop-unswitch", false},
};

}  // namespace spry::options
