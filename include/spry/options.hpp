// The tools' options as flags, such as "-Os --target-env vulkan1.2". The command and the C
// interface take theirs from here. See docs/options.md.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spry/result.hpp"

namespace spry {

struct AssemblerOptions;
struct DiffOptions;
struct DisassemblerOptions;
struct LinkerOptions;
struct OptimizerOptions;
struct PipelineOptions;
struct ReducerOptions;
struct ReflectorOptions;
struct SpecializerOptions;
struct ValidatorOptions;

/// A flag, bound to what it sets.
struct Flag {
  using Action = std::function<void()>;
  /// Without a `value_name`, its value is optional, and can only follow '='.
  using Reader = std::function<Result<void>(std::string_view value)>;
  /// A bool or an Action makes a switch. A number is decimal, or hexadecimal after "0x". A vector
  /// gains one value at each appearance.
  using Target = std::variant<bool*, uint32_t*, uint64_t*, std::string*, std::vector<std::string>*,
                              Action, Reader>;

  std::string_view name;        // "--target-env"
  std::string_view value_name;  // "ENV"; empty for a switch
  std::string_view help;        // empty for a name that only spirv-opt has
  Target target;

  /// Does what one appearance of the flag does.
  Result<void> set(std::string_view value = {}) const;
};

/// The table of a tool's flags. They point into `options`. A pass's flag adds to `options.passes`.
std::vector<Flag> flags_of(OptimizerOptions& options);
std::vector<Flag> flags_of(SpecializerOptions& options);
std::vector<Flag> flags_of(PipelineOptions& options);
std::vector<Flag> flags_of(ValidatorOptions& options);
std::vector<Flag> flags_of(AssemblerOptions& options);
std::vector<Flag> flags_of(DisassemblerOptions& options);
std::vector<Flag> flags_of(DiffOptions& options);
std::vector<Flag> flags_of(ReducerOptions& options);
std::vector<Flag> flags_of(LinkerOptions& options);
std::vector<Flag> flags_of(ReflectorOptions& options);

/// Parts UTF-8 or UTF-16 at white space outside of double quotes. A word that begins with '#'
/// begins a comment, which ends with the line.
Result<std::vector<std::string>> split_flags(std::string_view text);

/// Sets the flags that `arguments` name, in order, up to the first error. A value follows '=', or
/// is the next argument.
Result<void> apply_flags(std::span<const std::string> arguments, std::span<const Flag> flags);
/// The same, after `split_flags`.
Result<void> apply_flags(std::string_view text, std::span<const Flag> flags);

/// The defaults, changed by the flags in `text`.
template <class Options>
Result<Options> options_from_flags(std::string_view text) {
  Options options;
  if (const Result<void> set = apply_flags(text, flags_of(options)); !set) return set.error();
  return options;
}

/// Passes, and new defaults for specialization constants, take the place of -O.
template <>
Result<OptimizerOptions> options_from_flags(std::string_view text);

/// "unknown WHAT 'NAME'", with the nearest of the `choices`, or else all of them if they are few.
Error unknown_name(std::string_view what, std::string_view name,
                   std::span<const std::string_view> choices);

}  // namespace spry
