// Each shell completes the commands, then a command's options, and otherwise file names.
#include "../strings.hpp"
#include "describe.hpp"

namespace spry::cli {
namespace {

std::string zsh_quoted(std::string_view text) {
  std::string result = "'";
  for (char letter : text) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + "'";
}

std::string fish_quoted(std::string_view text) {
  return concat('\'', escaped(text, "\\'", "\\"), '\'');
}

/// Calls `visit(name, option)` for each spelling of each option that begins with a dash.
void for_each_flag(const Command& command,
                   const std::function<void(const std::string&, const Option&)>& visit) {
  for (const Option& option : command.options) {
    if (is_positional(option) || option.help.empty()) continue;
    for (const std::string& name : split(option.names, ',')) visit(name, option);
  }
  bool unused = false;
  visit("--help", {"--help", "", "Print the options and examples", &unused});
}

}  // namespace

std::string bash_completion(const Program& program) {
  std::string script = R"(_spry() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if ((COMP_CWORD == 1)); then
    choices=')";
  for (const Command& command : program.commands) append(script, command.name, ' ');
  script += R"(--help --version'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
)";
  for (const Command& command : program.commands) {
    append(script, "      ", command.name, ") choices='");
    for_each_flag(command, [&](const std::string& name, auto&) { append(script, name, ' '); });
    script += "' ;;\n";
  }
  return script + R"(    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _spry spry
)";
}

std::string zsh_completion(const Program& program) {
  std::string script = "#compdef spry\n\nif ((CURRENT == 2)); then\n  local -a choices=(\n";
  for (const Command& command : program.commands) {
    append(script, "    ", zsh_quoted(command.name + ":" + command.summary), '\n');
  }
  script += R"(  )
  _describe command choices
  return
fi
shift words
((CURRENT--))
case $words[1] in
)";
  for (const Command& command : program.commands) {
    append(script, "  ", command.name, ") _arguments \\\n");
    for_each_flag(command, [&](const std::string& name, const Option& option) {
      std::string spec = concat('*', name, '[', escaped(option.help, "\\[]:", "\\"), ']');
      if (takes_value(option)) append(spec, ':', escaped(option.value_name, ":", "\\"), ":_files");
      append(script, "    ", zsh_quoted(spec), " \\\n");
    });
    script += "    '*:file:_files' ;;\n";
  }
  return script + "esac\n";
}

std::string fish_completion(const Program& program) {
  std::string script;
  for (const Command& command : program.commands) {
    append(script, "complete -c spry -n __fish_use_subcommand -f -a ", command.name, " -d ",
           fish_quoted(command.summary), '\n');
    for_each_flag(command, [&](const std::string& name, const Option& option) {
      const bool is_long = name.starts_with("--");
      append(script, "complete -c spry -n '__fish_seen_subcommand_from ", command.name, "' ",
             is_long ? "-l " : "-o ", name.substr(is_long ? 2 : 1),
             takes_value(option) ? " -r" : "", " -d ", fish_quoted(option.help), '\n');
    });
  }
  return script;
}

}  // namespace spry::cli
