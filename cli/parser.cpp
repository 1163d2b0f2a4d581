#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>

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

using Arguments = std::vector<std::string>;

/// CLI11 has no names like "-Os", so it is given them with a second dash.
bool has_one_dash(std::string_view name) {
  return name.size() > 2 && name[0] == '-' && name[1] != '-' && name.find(',') == name.npos;
}

/// Shows such names as they are.
struct HelpFormatter : CLI::Formatter {
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = Formatter::make_option_name(option, is_positional);
    return std::count(respelled.begin(), respelled.end(), name) ? name.substr(1) : name;
  }
  std::vector<std::string> respelled;
};

/// Whether `argument` is the option, perhaps with a value, or is a group that may hold its letter.
bool may_name(std::string_view argument, std::string_view name) {
  if (name.size() > 2) return argument.substr(0, argument.find('=')) == name;
  return argument.starts_with('-') && !argument.starts_with("--") &&
         argument.find(name[1]) != argument.npos;
}

/// `names` have commas between them.
bool may_mention(const Arguments& arguments, std::string_view names) {
  const size_t comma = names.find(',');
  if (comma != names.npos && may_mention(arguments, names.substr(comma + 1))) return true;
  return std::any_of(arguments.begin(), arguments.end(), [&](const std::string& argument) {
    return may_name(argument, names.substr(0, comma));
  });
}

/// A positional argument named COMMAND takes what follows "--" word for word, where CLI11 would
/// read "[a,b]" and "{}" as lists.
void take_verbatim(const Option& option, Arguments& arguments) {
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (dashes == arguments.end()) return;
  std::get<Arguments*>(option.target)->assign(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
}

void respell(const std::string& name, Arguments& arguments) {
  for (std::string& argument : arguments) {
    if (argument == "--") break;
    if (may_name(argument, name)) argument.insert(0, "-");
  }
}

/// CLI11 takes longer over all of a command's options than the optimizer does over a shader, so it
/// is told only of those that can matter to these arguments.
void add_options(CLI::App& app, const Command& command, Arguments& arguments) {
  const bool may_want_help = may_mention(arguments, "-h,--help");
  const auto formatter = std::make_shared<HelpFormatter>();
  for (const Option& option : command.options) {
    const bool is_positional = option.names[0] != '-';
    if (!may_want_help && !option.required && !is_positional &&
        !may_mention(arguments, option.names)) {
      continue;
    }
    Option spelled = option;
    if (option.names == "COMMAND") take_verbatim(option, arguments);
    if (has_one_dash(option.names)) {
      respell(option.names, arguments);
      formatter->respelled.push_back(spelled.names.insert(0, "-"));
    }
    std::visit(AddOption{app, spelled}, option.target)
        ->type_name(option.value_name)
        ->required(option.required);
  }
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer)->formatter(formatter);
}

/// For the help and the version too, which CLI11 treats as errors.
ExitStatus report(const CLI::App& app, const CLI::ParseError& error) {
  if (app.exit(error) != 0) return kUsage;
  return std::cout.flush() ? kSuccess : fail("<stdout>: cannot write");
}

}  // namespace

ExitStatus fail(std::string_view message, ExitStatus status) {
  std::fprintf(stderr, "spry: error: %.*s\n", static_cast<int>(message.size()), message.data());
  return status;
}

int parse_and_run(const Program& program, int argc, const char* const* argv) {
  CLI::App app(program.name + ": " + program.summary, program.name);
  app.set_version_flag("--version", program.name + " " SPRY_VERSION);
  app.allow_windows_style_options(false);
  Arguments arguments(argv + 1, argv + argc);
  const Command* chosen = nullptr;
  for (const Command& command : program.commands) {
    CLI::App* sub = &app;
    if (!command.name.empty()) {
      sub = app.require_subcommand(1)->add_subcommand(command.name, command.summary);
      if (argc < 2 || command.name != argv[1]) continue;
    }
    add_options(*sub, command, arguments);
    chosen = &command;
  }
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return report(app, error);
  }
  return chosen ? chosen->run() : fail("the command's name comes first", kUsage);
}

}  // namespace spry::cli
