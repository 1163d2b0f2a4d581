#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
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

void add_options(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) {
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
  app.require_subcommand(1);
  const Command* chosen = nullptr;
  for (const Command& command : program.commands) {
    CLI::App* sub = app.add_subcommand(command.name, command.summary);
    if (argc < 2 || command.name != argv[1]) continue;  // options cost start-up time
    add_options(*sub, command);
    chosen = &command;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kUsage;
  }
  return chosen ? chosen->run() : fail("the command's name comes first", kUsage);
}

}  // namespace spry::cli
