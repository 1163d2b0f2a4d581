#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

namespace spry::cli {
namespace {

struct AddOption {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* target) const {
    return app.add_flag(option.names, *target, option.help);
  }
  CLI::Option* operator()(const std::function<void()>& target) const {
    return app.add_flag_callback(option.names, target, option.help)->trigger_on_parse();
  }
  CLI::Option* operator()(std::vector<std::string>* target) const {
    CLI::Option* added = app.add_option(option.names, *target, option.help);
    return added->allow_extra_args(added->get_positional());
  }
  template <class T>
  CLI::Option* operator()(T* target) const {
    return app.add_option(option.names, *target, option.help)->take_last();
  }
};

/// CLI11 has no names like "-Os", so it is given them with a second dash.
bool has_one_dash(const std::string& name) {
  return name.size() > 2 && name[0] == '-' && name[1] != '-' && name.find(',') == name.npos;
}

/// In reverse, as CLI11 takes them.
std::vector<std::string> arguments_for(const Command* command, int argc, const char* const* argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  for (std::string& argument : arguments) {
    if (argument == "--" || !command) break;
    const std::string name = argument.substr(0, argument.find('='));
    const auto is_named = [&](const Option& option) { return option.names == name; };
    if (has_one_dash(name) &&
        std::any_of(command->options.begin(), command->options.end(), is_named)) {
      argument.insert(0, "-");
    }
  }
  std::reverse(arguments.begin(), arguments.end());
  return arguments;
}

/// A positional argument named COMMAND takes what follows "--" word for word, where CLI11 would
/// read "[a,b]" and "{}" as lists. Gives how many arguments are left to parse.
int take_verbatim(const Command& command, int argc, const char* const* argv) {
  for (const Option& option : command.options) {
    if (option.names != "COMMAND") continue;
    const char* const* dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes == argv + argc) break;
    std::get<std::vector<std::string>*>(option.target)->assign(dashes + 1, argv + argc);
    return static_cast<int>(dashes - argv);
  }
  return argc;
}

void add_options(CLI::App& app, const Command& command) {
  for (Option option : command.options) {
    if (has_one_dash(option.names)) option.names.insert(0, "-");
    std::visit(AddOption{app, option}, option.target)
        ->type_name(option.value_name)
        ->required(option.required);
  }
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer);
}

}  // namespace

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fprintf(stderr, "spry: error: %.*s\n", static_cast<int>(message.size()), message.data());
  return status;
}

int parse_and_run(const Program& program, int argc, const char* const* argv) {
  CLI::App app(program.name + ": " + program.summary, program.name);
  app.set_version_flag("--version", program.name + " " SPRY_VERSION);
  const Command* chosen = nullptr;
  for (const Command& command : program.commands) {
    CLI::App* sub = &app;
    if (!command.name.empty()) {
      sub = app.require_subcommand(1)->add_subcommand(command.name, command.summary);
      if (argc < 2 || command.name != argv[1]) continue;  // options cost start-up time
    }
    add_options(*sub, command);
    argc = take_verbatim(command, argc, argv);
    chosen = &command;
  }
  try {
    app.parse(arguments_for(chosen, argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kUsage;
  }
  return chosen ? chosen->run() : fail("the command's name comes first", kUsage);
}

}  // namespace spry::cli
