// For a program that, like the commands, validates a module before a tool works on it. See
// docs/options.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/validator.hpp"

namespace spry {

/// A tool's options, and how its command checks the input. `Options` is OptimizerOptions,
/// SpecializerOptions, ReflectorOptions or VerifyOptions.
template <class Options>
struct Checked {
  Options options = {};
  ValidatorOptions rules = {.lenient = true};
  bool skip_validation = false;

  /// The tool's flags, the validator's if the command has them, and --skip-validation. A name that
  /// both tools have is there twice.
  std::vector<Flag> flags();

  /// What the command makes of these arguments, with its defaults for the passes and the rules.
  /// Without `default_passes`, only the passes that they name run, which may be none.
  static Result<Checked> from_flags(std::span<const std::string> arguments,
                                    bool default_passes = true);
};

/// For a tool whose job is not to validate. Unless `rules` name a client API or a layout, it takes
/// the layouts that any device may have.
ValidatorOptions for_any_device(ValidatorOptions rules);

/// Also takes what these passes are there to repair.
ValidatorOptions for_passes(ValidatorOptions rules, std::span<const Pass> passes);

/// The interpreter needs neither an API's layout rules nor a legalized module.
ValidatorOptions for_interpreter();

}  // namespace spry
