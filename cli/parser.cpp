// CLI11 binds the arguments to the options and formats the help. It is lenient, though: it reads
// "--flag=no", numbers such as "-1" and "010", and "[a,b]" as a list. What a release accepts must
// be accepted for ever, so flags are screened before it sees them, and it converts no value.
#include "parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>

#include "spry/result.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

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

/// "--output" of "-o,--output".
std::string_view last_name(const Option& option) {
  return std::string_view(option.names).substr(option.names.rfind(',') + 1);
}

const Option* find_option(const Command& command, std::string_view name) {
  for (const Option& option : command.options) {
    const std::string_view names = option.names;
    const size_t comma = names.find(',');
    if (name == names.substr(0, comma) || name == names.substr(comma + 1)) return &option;
  }
  return nullptr;
}

Error unknown(std::string_view what, std::string_view name,
              std::span<const std::string_view> choices, std::string_view program) {
  const std::string_view nearest = nearest_spelling(name, choices);
  return {concat("unknown ", what, " '", name, "'; ",
                 nearest.empty() ? concat("see ", program, " --help")
                                 : concat("did you mean ", nearest, '?'))};
}

ExitStatus print(const std::string& text) {
  const bool written = std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
  return written ? kSuccess : fail("<stdout>: cannot write");
}

ExitStatus print_version(const Program& program) {
  return print(program.name + " " SPRY_VERSION "\n");
}

bool is_help(std::string_view argument) { return argument == "-h" || argument == "--help"; }

/// Decimal, or hexadecimal after "0x".
bool read_number(std::string_view digits, uint64_t& number) {
  const bool is_hex = digits.starts_with("0x");
  const char* const end = digits.data() + digits.size();
  const auto read =
      std::from_chars(digits.data() + (is_hex ? 2 : 0), end, number, is_hex ? 16 : 10);
  return read.ec == std::errc() && read.ptr == end;
}

/// For each appearance of an option. It throws as CLI11's own callbacks do.
void store(const Option& option, const std::string& value) {
  const auto refuse = [&](const auto&... why) {
    throw CLI::ValidationError(concat(last_name(option), why...));
  };
  if (takes_value(option) && value.empty()) refuse(" cannot be empty");
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    **flag = true;
  } else if (const auto* action = std::get_if<std::function<void()>>(&option.target)) {
    (*action)();
  } else if (std::string* const* text = std::get_if<std::string*>(&option.target)) {
    **text = value;
  } else if (Arguments* const* list = std::get_if<Arguments*>(&option.target)) {
    (*list)->push_back(value);
  } else if (uint64_t* const* number = std::get_if<uint64_t*>(&option.target)) {
    if (!read_number(value, **number)) refuse(" takes an unsigned number, not '", value, "'");
  }
}

/// Of one command's arguments.
class Parser {
 public:
  Parser(const Program& program, const Command& command)
      : program_(program),
        command_(command),
        app_({}, command.name.empty() ? program.name : concat(program.name, ' ', command.name)) {
    app_.allow_windows_style_options(false)->allow_extras();
  }

  ExitStatus parse_and_run(Arguments arguments) {
    const Result<std::string_view> query = screen(arguments);
    if (!query) return fail(query.error().message, kUsage);
    if (is_help(*query)) return print(help());
    if (*query == "--version") return print_version(program_);
    try {
      parse(std::move(arguments));
    } catch (const CLI::ParseError& error) {
      return fail(error.what(), kUsage);
    }
    const std::string out_of_memory = named_inputs() + ": out of memory";
    try {
      return command_.run();
    } catch (const std::bad_alloc&) {
      return fail(out_of_memory);
    }
  }

 private:
  /// The files that the command works on, or else its name.
  std::string named_inputs() const {
    std::string names;
    for (const Option& option : command_.options) {
      std::string* const* path = std::get_if<std::string*>(&option.target);
      if (path && is_positional(option))
        append(names, names.empty() ? "" : ", ", **path == "-" ? "<stdin>" : **path);
    }
    return names.empty() ? app_.get_name() : names;
  }

  /// Checks the form of each flag, and notes its option. It stops at a flag that asks for the help
  /// or the version, and gives that.
  Result<std::string_view> screen(Arguments& arguments) {
    for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
      const std::string_view flag = arguments[i];
      if (flag.size() < 2 || flag[0] != '-') continue;
      if (is_help(flag) || flag == "--version") return flag;

      std::string_view name = flag.substr(0, flag.find('='));
      const Option* option = find_option(command_, name);
      if (!option) {  // "-j8"
        option = find_option(command_, flag.substr(0, 2));
        if (!option || !takes_value(*option)) return unknown_flag(name);
        name = flag.substr(0, 2);
      }
      const std::string_view rest = flag.substr(name.size());
      if (!takes_value(*option)) {
        if (!rest.empty()) return Error{concat(name, " takes no value")};
      } else if (rest == "=" || (rest.empty() && i + 1 == arguments.size())) {
        return Error{concat(name, " needs a value: ", option->value_name)};
      } else if (name.size() == 2 && rest.starts_with('=')) {
        return Error{concat(name, " takes its value without '='")};
      }

      mentioned_.push_back(option);
      const bool value_follows = takes_value(*option) && rest.empty();
      if (has_one_dash(name)) arguments[i].insert(0, "-");
      i += value_follows;
    }
    return std::string_view();
  }

  Error unknown_flag(std::string_view name) const {
    if (is_help(name) || name == "--version") return {concat(name, " takes no value")};
    std::vector<std::string_view> names;
    for (const Option& option : command_.options) {
      if (!is_positional(option)) names.push_back(last_name(option));
    }
    return unknown("flag", name, names, app_.get_name());
  }

  /// CLI11 takes longer over all of a command's options than the optimizer does over a shader, so
  /// it is told only of those that matter. A positional list gets what it leaves over.
  void parse(Arguments arguments) {
    const Option* list = nullptr;
    for (const Option& option : command_.options) {
      if (is_positional(option) && is_repeatable(option)) {
        list = &option;
      } else if (is_positional(option) || option.required ||
                 std::count(mentioned_.begin(), mentioned_.end(), &option)) {
        add(option, {});
      }
    }
    std::reverse(arguments.begin(), arguments.end());
    app_.parse(std::move(arguments));

    Arguments rest = app_.remaining();
    if (const auto mark = std::find(rest.begin(), rest.end(), "--"); mark != rest.end())
      rest.erase(mark);
    if (!list && !rest.empty())
      throw CLI::ValidationError(concat("unexpected argument '", rest[0], "'"));
    if (list && list->required && rest.empty()) throw CLI::RequiredError(list->names);
    if (list) *std::get<Arguments*>(list->target) = std::move(rest);
  }

  CLI::Option* add(const Option& option, const std::string& help) {
    const auto take = [&option](const CLI::results_t& values) {
      store(option, values.front());
      return true;
    };
    CLI::Option* added =
        app_.add_option(has_one_dash(option.names) ? "-" + option.names : option.names, take, help);
    if (!takes_value(option)) added->expected(0);
    return added->trigger_on_parse()->required(option.required);
  }

  std::string help() {
    const auto formatter = std::make_shared<HelpFormatter>();
    app_.set_version_flag("--version");
    for (const Option& option : command_.options) {
      CLI::Option* added = add(option, option.help)->type_name(option.value_name);
      if (is_repeatable(option)) added->expected(1, -1);
      if (has_one_dash(option.names)) formatter->respelled.push_back("-" + option.names);
    }
    std::string footer = "Examples:";
    for (const std::string& example : command_.examples) append(footer, "\n  ", example);
    app_.description(command_.name.empty() ? concat(program_.name, ": ", program_.summary)
                                           : command_.summary);
    return app_.footer(footer)->formatter(formatter)->help();
  }

  const Program& program_;
  const Command& command_;
  CLI::App app_;
  std::vector<const Option*> mentioned_;
};

std::string program_help(const Program& program) {
  CLI::App app(concat(program.name, ": ", program.summary), program.name);
  app.set_version_flag("--version");
  for (const Command& command : program.commands) app.add_subcommand(command.name, command.summary);
  return app.require_subcommand(1)->help();
}

}  // namespace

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
    if (command.name.empty() || command.name == first) {
      const int skipped = command.name.empty() ? 1 : 2;
      return Parser(program, command).parse_and_run({argv + skipped, argv + argc});
    }
    names.push_back(command.name);
  }
  if (is_help(first)) return print(program_help(program));
  if (first == "--version") return print_version(program);
  if (first.empty() || first[0] == '-')
    return fail(concat("a command must come first; see ", program.name, " --help"), kUsage);
  return fail(unknown("command", first, names, program.name).message, kUsage);
}

}  // namespace spry::cli
