// A command describes itself as data. The parser, the help and the manual page are made from that,
// so only one file includes the parser library.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace spry::cli {

enum ExitStatus { kSuccess = 0, kFailure = 1, kUsage = 2, kUndecided = 3 };

struct Option {
  /// Where the parsed value goes. A bool or a function makes a flag; a function is called each
  /// time that the flag appears, in command-line order. A vector takes one value for each
  /// appearance, or all remaining values if it is positional. An option with no target is only
  /// described: something else takes it out of the arguments before they are parsed.
  using Target = std::variant<std::monostate, bool*, std::string*, uint64_t*,
                              std::vector<std::string>*, std::function<void()>>;

  std::string names;       // "-o,--output", or "IN" for a positional argument
  std::string value_name;  // "FILE"; empty for flags and positional arguments
  std::string help;
  Target target;
  bool required = false;
};

inline bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

inline bool takes_value(const Option& option) {
  return !std::holds_alternative<bool*>(option.target) &&
         !std::holds_alternative<std::function<void()>>(option.target);
}

inline bool is_repeatable(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Runs after parsing. It owns what the options point to.
  std::function<ExitStatus()> run;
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
