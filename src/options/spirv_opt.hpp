// The flags of spirv-opt that no pass has as its own. spry has fewer and broader passes, so many of
// them name one that does what they promise and more.
#pragma once

#include <string_view>

namespace spry::options {

struct ForeignFlag {
  std::string_view name;
  std::string_view passes;         // that do what it promises
  std::string_view refusal = {};   // or why none do
  std::string_view no_limit = {};  // the one value that it may be given
};

inline constexpr std::string_view kLoops =
    "spry unrolls loops fully, and leaves the rest to the driver";
inline constexpr std::string_view kPrecision = "spry never changes a computation's precision";
inline constexpr std::string_view kRepair =
    "spry has no such repair for a front end's invalid output";
inline constexpr std::string_view kMeaning =
    "spry has no pass that changes a module's meaning this way";

inline constexpr ForeignFlag kForeignFlags[] = {
    {"--ccp", "--simplify-instructions"},
    {"--cfg-cleanup", "--propagate-constants"},
    {"--code-sink", "--sink"},
    {"--combine-access-chains", "--combine"},
    {"--convert-local-access-chains", "--promote-variables"},
    {"--copy-propagate-arrays", "--propagate-copies"},
    {"--eliminate-dead-branches", "--prune-branches"},
    {"--eliminate-dead-code-aggressive",
     "--remove-dead-code --remove-dead-functions --remove-dead-globals"},
    {"--eliminate-dead-functions", "--remove-dead-functions"},
    {"--eliminate-dead-inserts", "--remove-dead-code"},
    {"--eliminate-dead-members", "--remove-dead-members"},
    {"--eliminate-insert-extract", "--simplify-instructions"},
    {"--eliminate-local-multi-store", "--promote-variables"},
    {"--eliminate-local-single-block", "--promote-variables --forward-loads"},
    {"--eliminate-local-single-store", "--promote-variables"},
    {"--flatten-decorations", "--compact-ids"},
    {"--if-conversion", "--form-selects"},
    {"--inline-entry-points-exhaustive", "--inline"},
    {"--inline-entry-points-opaque", "--inline"},
    {"--interp-fixup", "--interpolate-fixup"},
    {"--local-redundancy-elimination", "--number-values"},
    {"--loop-unroll", "--unroll"},
    {"--reduce-load-size", "--narrow-loads"},
    {"--redundancy-elimination", "--number-values"},
    {"--remove-unused-interface-variables-pass", "--remove-unused-interface-variables"},
    {"--scalar-replacement", "--split-aggregates", {}, "0"},
    {"--ssa-rewrite", "--promote-variables"},
    {"--strip-reflect", "--strip-nonsemantic"},
    {"--unify-const", "--remove-duplicates"},
    {"--vector-dce", "--remove-dead-code"},

    {"--amd-ext-to-khr", {}, "spry does not replace one extension by another"},
    {"--convert-relaxed-to-half", {}, kPrecision},
    {"--convert-to-untyped", {}, "spry keeps pointers typed or untyped as they are"},
    {"--fix-func-call-param", {}, "--legalize-hlsl inlines such calls instead"},
    {"--graphics-robust-access", {}, "spry adds no bounds checks"},
    {"--loop-fission", {}, kLoops},
    {"--loop-fusion", {}, kLoops},
    {"--loop-peeling", {}, kLoops},
    {"--loop-peeling-threshold", {}, kLoops},
    {"--loop-unroll-partial", {}, kLoops},
    {"--loop-unswitch", {}, kLoops},
    {"--modify-maximal-reconvergence", {}, kMeaning},
    {"--relax-float-ops", {}, kPrecision},
    {"--remove-dont-inline", {}, "spry honours DontInline, except where --legalize-hlsl cannot"},
    {"--replace-invalid-opcode", {}, kRepair},
    {"--spread-volatile-semantics", {}, kRepair},
    {"--strength-reduction", {}, "spry leaves the choice of cheaper instructions to the driver"},
    {"--struct-packing", {}, "spry never moves a member"},
    {"--upgrade-memory-model", {}, "spry keeps a module's memory model"},
    {"--workaround-1209", {}, "spry has no workarounds for particular drivers"},
};

}  // namespace spry::options
