// CLI11 parses the command line and formats the help. Each value goes to Flag::set, so that it
// means the same here as in the library.
#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <memory>
#include <set>

#include "strings.hpp"

namespace spry::cli {
namespace {

/// CLI11 has no names like "-Os", so it is given them with a second dash.
bool is_respelled(std::string_view name) { return name.size() > 2 && name.starts_with("-O"); }

struct HelpFormatter : CLI::Formatter {
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = Formatter::make_option_name(option, is_positional);
    return is_respelled(name.substr(1)) ? name.substr(1) : name;
  }
};

/// "--output" of "-o,--output".
std::string_view last_name(const Option& option) {
  return std::string_view(option.names).substr(option.names.rfind(',') + 1);
}

Flag as_flag(const Option& option) {
  return {last_name(option), option.value_name, option.help, option.target};
}

/// The option of "--jobs", "--jobs=8", "-j" or "-j8".
const Option* find_option(const Command& command, std::string_view flag) {
  for (const Option& option : command.options) {
    const std::string_view first = std::string_view(option.names).substr(0, option.names.find(','));
    const std::string_view name = flag.substr(0, flag.find('='));
    if (name == first || name == last_name(option)) return &option;
    if (takes_value(option) && flag.substr(0, 2) == first) return &option;
  }
  return nullptr;
}

ExitStatus print(const std::string& text) {
  const bool written = std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
  return written ? kSuccess : fail("<stdout>: cannot write");
}

void add(CLI::App& app, const Option& option) {
  const auto take = [&option](const CLI::results_t& values) {
    if (is_positional(option) && values[0].empty())
      throw CLI::ValidationError(option.names + " cannot be empty");
    const Result<void> set = as_flag(option).set(values[0]);
    if (!set) throw CLI::ValidationError(set.error().message);
    return true;
  };
  const std::string names = is_respelled(option.names) ? "-" + option.names : option.names;
  CLI::Option* added = app.add_option(names, take, option.help)->type_name(option.value_name);
  added->trigger_on_parse()->required(option.required);
  if (!is_positional(option) && !takes_value(option)) added->expected(0, 0);
}

/// CLI11 takes longer to learn all of a command's flags than the optimizer takes over a shader, so
/// it is told only of those that are named.
void add_named_flags(CLI::App& app, const Command& command, Arguments& arguments) {
  std::set<const Option*> named;
  for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const std::string flag = arguments[i];
    const std::string name = flag.substr(0, flag.find('='));
    if (flag.size() < 2 || flag[0] != '-' || app.get_option_no_throw(name)) continue;  // --help
    const Option* option = find_option(command, flag);
    if (!option) {
      std::vector<std::string_view> names;
      for (const Option& known : command.options) {
        if (!is_positional(known)) names.push_back(last_name(known));
      }
      throw CLI::ValidationError(unknown_name("flag", name, names).message);
    }
    // CLI11 would take the next argument, which may be the input, for "--output=$UNSET".
    if (flag == concat(last_name(*option), '='))
      throw CLI::ValidationError("nothing follows " + flag);
    // It would also take "-o=x" for the file "=x".
    if (name.size() == 2 && name != flag && takes_value(*option))
      throw CLI::ValidationError(name + " takes its value without '='");
    named.insert(option);
    if (is_respelled(option->names)) arguments[i].insert(0, "-");
    i += takes_value(*option) && (flag.size() == 2 || flag == last_name(*option));
  }
  for (const Option& option : command.options) {
    if (!is_positional(option) && (option.required || named.contains(&option))) add(app, option);
  }
}

/// A positional list gets what CLI11 leaves over, since that would read a file "[a,b]" as two.
void parse(CLI::App& app, const Command& command, Arguments arguments) {
  const Option* list = nullptr;
  for (const Option& option : command.options) {
    if (is_positional(option) && is_repeatable(option)) {
      list = &option;
    } else if (is_positional(option)) {
      add(app, option);
    }
  }
  add_named_flags(app, command, arguments);
  std::reverse(arguments.begin(), arguments.end());
  app.allow_windows_style_options(false)->allow_extras(list)->parse(std::move(arguments));
  if (!list) return;

  Arguments& rest = *std::get<Arguments*>(list->target) = app.remaining();
  if (const auto mark = std::find(rest.begin(), rest.end(), "--"); mark != rest.end())
    rest.erase(mark);
  if (list->required && rest.empty()) throw CLI::RequiredError(list->names);
}

std::string version(const Program& program) { return program.name + " " SPRY_VERSION "\n"; }

std::string help(const Program& program) {
  CLI::App app(concat(program.name, ": ", program.summary), program.name);
  app.set_version_flag("--version");
  for (const Command& command : program.commands) app.add_subcommand(command.name, command.summary);
  return app.require_subcommand(1)->help();
}

std::string help(const Program& program, const Command& command) {
  const bool is_whole = command.name.empty();
  CLI::App app(is_whole ? concat(program.name, ": ", program.summary) : command.summary,
               is_whole ? program.name : concat(program.name, ' ', command.name));
  app.set_version_flag("--version");
  for (const Option& option : command.options) {
    if (!option.help.empty()) add(app, option);
    if (is_repeatable(option)) app.get_options().back()->expected(1, -1);
  }
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) append(footer, "\n  ", example);
  return app.footer(footer)->formatter(std::make_shared<HelpFormatter>())->help();
}

/// Running out of memory names the files that the command works on.
ExitStatus run(const Command& command) {
  std::string inputs;
  for (const Option& option : command.options) {
    std::string* const* path = std::get_if<std::string*>(&option.target);
    if (path && is_positional(option))
      append(inputs, inputs.empty() ? "" : ", ", **path == "-" ? "<stdin>" : **path);
  }
  const std::string out_of_memory = inputs + (inputs.empty() ? "" : ": ") + "out of memory";
  try {
    return command.run();
  } catch (const std::bad_alloc&) {
    return fail(out_of_memory);
  }
}

int parse_and_run(const Program& program, const Command& command, const Arguments& given) {
  const Result<Arguments> arguments = command.expand ? command.expand(given) : given;
  if (!arguments) return fail(arguments.error().message, kUsage);
  try {
    CLI::App app;
    app.set_version_flag("--version", version(program));
    parse(app, command, *arguments);
  } catch (const CLI::CallForHelp&) {
    return print(help(program, command));
  } catch (const CLI::CallForVersion& call) {
    return print(call.what());
  } catch (const CLI::ParseError& error) {
    return fail(error.what(), kUsage);
  }
  return run(command);
}

}  // namespace

void Command::add(std::vector<Flag> flags) {
  options.reserve(options.size() + flags.size());
  const std::span<Option> earlier = options;
  for (Flag& flag : flags) {
    const auto same = std::find_if(earlier.begin(), earlier.end(),
                                   [&](const Option& option) { return option.names == flag.name; });
    if (same != earlier.end()) {
      same->target = [first = *same, flag](std::string_view value) {
        const Result<void> set = as_flag(first).set(value);
        return set ? flag.set(value) : set;
      };
      continue;
    }
    std::string text(flag.help);
    if (uint32_t** limit = std::get_if<uint32_t*>(&flag.target))
      append(text, " (default: ", **limit, ')');
    options.push_back({std::string(flag.name), std::string(flag.value_name), std::move(text),
                       std::move(flag.target)});
  }
}

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fprintf(stderr, "spry: error: %.*s\n", static_cast<int>(message.size()), message.data());
  return status;
}

void warn(std::string_view message) {
  std::fprintf(stderr, "spry: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

int parse_and_run(const Program& program, int argc, const char* const* argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  std::vector<std::string_view> names;
  for (const Command& command : program.commands) {
    if (command.name.empty()) return parse_and_run(program, command, {argv + 1, argv + argc});
    if (command.name == first) return parse_and_run(program, command, {argv + 2, argv + argc});
    names.push_back(command.name);
  }
  if (first == "-h" || first == "--help") return print(help(program));
  if (first == "--version") return print(version(program));
  if (first.empty() || first[0] == '-')
    return fail(concat("a command must come first; see ", program.name, " --help"), kUsage);
  return fail(unknown_name("command", first, names).message, kUsage);
}

}  // namespace spry::cli
