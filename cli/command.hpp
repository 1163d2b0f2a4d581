// A command describes itself as data. The parser, the help and the manual page are made from that,
// so only one file includes the parser library.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "spry/options.hpp"

namespace spry::cli {

enum ExitStatus { kSuccess = 0, kFailure = 1, kUsage = 2, kUndecided = 3 };

using Arguments = std::vector<std::string>;

struct Option {
  std::string names;       // "-o,--output", or "IN" for a positional argument
  std::string value_name;  // "FILE"; empty for switches and positional arguments
  std::string help;        // without it, the option is not shown
  /// Set at each appearance, in command-line order. A positional vector takes all that remains.
  Flag::Target target;
  bool required = false;
};

inline bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

inline bool takes_value(const Option& option) { return !option.value_name.empty(); }

inline bool is_repeatable(const Option& option) {
  return std::holds_alternative<Arguments*>(option.target);
}

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Runs after parsing. It owns what the options point to.
  std::function<ExitStatus()> run;
  /// If set, rewrites the arguments before they are parsed.
  Result<Arguments> (*expand)(const Arguments&) = nullptr;

  /// Takes the library's flags as options. A name that it has already then sets both targets.
  void add(std::vector<Flag> flags);
};

struct Program {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
};

/// Prints "spry: error: MESSAGE" and gives `status`.
ExitStatus fail(std::string_view message, ExitStatus status = kFailure);
/// Prints "spry: warning: MESSAGE".
void warn(std::string_view message);

}  // namespace spry::cli
