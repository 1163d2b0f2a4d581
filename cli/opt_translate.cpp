// From spirv-opt's command line to spry's. spry has fewer and broader passes, so many flags name
// one that does what they promise and more.
#include <algorithm>
#include <cctype>

#include "drop_in.hpp"
#include "files.hpp"
#include "spry/input.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

/// A flag of spirv-opt's that `spry opt` does not have under the same name.
struct ForeignFlag {
  std::string_view name;
  std::string_view own_flags;  // that do what it promises
  std::string_view refusal;    // or why none do
};

constexpr std::string_view kLoops = "spry unrolls loops fully, and leaves the rest to the driver";
constexpr std::string_view kPrecision = "spry never changes a computation's precision";
constexpr std::string_view kBindings = "spry does not reassign bindings";
constexpr std::string_view kSamplers = "spry neither joins nor parts images and samplers";
constexpr std::string_view kRepair = "spry has no such repair for a front end's invalid output";
constexpr std::string_view kMeaning = "spry has no pass that changes a module's meaning this way";
constexpr std::string_view kInterface = "spry does not change the types of a stage's interface";

constexpr ForeignFlag kForeignFlags[] = {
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
    {"--scalar-replacement", "--split-aggregates"},
    {"--scalar-replacement=0", "--split-aggregates"},
    {"--ssa-rewrite", "--promote-variables"},
    {"--strip-reflect", "--strip-nonsemantic"},
    {"--unify-const", "--remove-duplicates"},
    {"--validate-after-all", "--verify-each"},
    {"--vector-dce", "--remove-dead-code"},

    {"--amd-ext-to-khr", {}, "spry does not replace one extension by another"},
    {"--canonicalize-ids", {}, "spry numbers ids in order of use, not by their content"},
    {"--convert-relaxed-to-half", {}, kPrecision},
    {"--convert-to-sampled-image", {}, kSamplers},
    {"--convert-to-untyped", {}, "spry keeps pointers typed or untyped as they are"},
    {"--eliminate-dead-input-components", {}, kInterface},
    {"--fix-func-call-param", {}, "--legalize-hlsl inlines such calls instead"},
    {"--graphics-robust-access", {}, "spry adds no bounds checks"},
    {"--loop-fission", {}, kLoops},
    {"--loop-fusion", {}, kLoops},
    {"--loop-invariant-code-motion", {}, kLoops},
    {"--loop-peeling", {}, kLoops},
    {"--loop-peeling-threshold", {}, kLoops},
    {"--loop-unroll-partial", {}, kLoops},
    {"--loop-unswitch", {}, kLoops},
    {"--modify-maximal-reconvergence", {}, kMeaning},
    {"--relax-float-ops", {}, kPrecision},
    {"--remove-dont-inline", {}, "spry honours DontInline, except where --legalize-hlsl cannot"},
    {"--replace-desc-array-access-using-var-index", {}, "spry does not turn indices into switches"},
    {"--replace-invalid-opcode", {}, kRepair},
    {"--resolve-binding-conflicts", {}, kBindings},
    {"--split-combined-image-sampler", {}, kSamplers},
    {"--spread-volatile-semantics", {}, kRepair},
    {"--strength-reduction", {}, "spry leaves the choice of cheaper instructions to the driver"},
    {"--struct-packing", {}, "spry never moves a member"},
    {"--switch-descriptorset", {}, kBindings},
    {"--upgrade-memory-model", {}, "spry keeps a module's memory model"},
    {"--workaround-1209", {}, "spry has no workarounds for particular drivers"},
};

/// Flags are parted by white space outside of double quotes, and '#' begins a comment line.
Result<std::vector<std::string>> read_config(const std::string& path) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes) return bytes.error();
  std::string storage;
  const std::string_view utf8 = to_utf8(*bytes, storage);
  std::vector<std::string> flags = {""};
  bool quoted = false;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const char letter = utf8[i];
    if (letter == '#' && !quoted && flags.back().empty()) {
      i = std::min(utf8.find_first_of("\r\n", i), utf8.size());
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || !std::isspace(static_cast<unsigned char>(letter))) {
      flags.back() += letter;
    } else {
      flags.emplace_back();
    }
  }
  if (quoted) return Error{concat(path, ": a quotation mark is not closed")};
  std::erase(flags, "");
  return flags;
}

const ForeignFlag* find_flag(std::string_view name) {
  const auto* found = std::find_if(std::begin(kForeignFlags), std::end(kForeignFlags),
                                   [&](const ForeignFlag& flag) { return flag.name == name; });
  return found == std::end(kForeignFlags) ? nullptr : found;
}

class Translator {
 public:
  Result<void> add(std::span<const std::string> arguments, bool in_config) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      std::string argument = arguments[i];
      const bool is_verbatim =
          is_past_flags_ || (!out_.empty() && (out_.back() == "-o" || out_.back() == "--output"));
      if (!is_verbatim && argument == "-Oconfig" && i + 1 < arguments.size())
        append(argument, '=', arguments[++i]);
      if (is_verbatim) {
        out_.push_back(std::move(argument));
      } else if (Result<void> added = add(argument, in_config); !added) {
        return added;
      }
    }
    return {};
  }

  std::vector<std::string> take() { return std::move(out_); }

 private:
  Result<void> add(const std::string& argument, bool in_config) {
    const std::string name = argument.substr(0, argument.find('='));
    if (name == "-Oconfig") {
      if (in_config) return Error{"-Oconfig cannot be used in a file of flags"};
      if (argument.size() <= name.size() + 1) return Error{"-Oconfig needs a value: FILE"};
      const Result<std::vector<std::string>> flags = read_config(argument.substr(name.size() + 1));
      return flags ? add(*flags, true) : flags.error();
    }
    is_past_flags_ = argument == "--";
    // Defaults are set before all passes.
    is_frozen_ |= name == "--freeze-spec-const";
    if (is_frozen_ && name == "--set-spec-const-default-value")
      return Error{concat(name, " has no effect after --freeze-spec-const; put it first")};

    const ForeignFlag* flag = find_flag(argument) ? find_flag(argument) : find_flag(name);
    if (!flag) {
      out_.push_back(argument);
    } else if (!flag->refusal.empty()) {
      return Error{concat(name, " is not supported: ", flag->refusal)};
    } else if (flag->name != argument) {
      return Error{concat(argument, " is not supported: the pass has no limit to set; use ", name)};
    } else {
      for (std::string& own : split_words(flag->own_flags)) out_.push_back(std::move(own));
    }
    return {};
  }

  std::vector<std::string> out_;
  bool is_past_flags_ = false;
  bool is_frozen_ = false;
};

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string> words;
  for (size_t at = text.find_first_not_of(kSpace); at != text.npos;) {
    const size_t end = text.find_first_of(kSpace, at);
    words.emplace_back(text.substr(at, end - at));
    at = text.find_first_not_of(kSpace, end);
  }
  return words;
}

Result<std::vector<std::string>> translate_opt_arguments(std::span<const std::string> arguments) {
  Translator translator;
  if (const Result<void> added = translator.add(arguments, false); !added) return added.error();
  return translator.take();
}

}  // namespace spry::cli
