#include "../strings.hpp"
#include "describe.hpp"

namespace spry::cli {
namespace {

constexpr std::string_view kDescription = R"(.SH DESCRIPTION
.B spry
reads and writes SPIR\-V modules of versions 1.0 to 1.6, in either byte order.
A file name of
.B \-
is standard input or output.
An output file is replaced as a whole or not at all, so it may be the input.
.B spry
.I COMMAND
.B \-\-help
prints what this page says of one command.
)";

constexpr std::string_view kExitStatus = R"(.SH EXIT STATUS
.TP
0
Success.
.TP
1
Bad input, or a failed check.
.TP
2
A wrong command line.
.TP
3
.B verify
could not decide.
)";

/// The zero-width character in front keeps a leading dot or quote from being read as a request.
std::string roff(std::string text) {
  for (char& letter : text) letter = letter == '\n' ? ' ' : letter;
  return "\\&" + escaped(text, "\\-", "\\");
}

std::string spelling(const Option& option, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    append(text, text.empty() ? "" : ", ", is_positional(option) ? "\\fI" : "\\fB", roff(name),
           "\\fR");
  }
  if (!option.value_name.empty()) append(text, " \\fI", roff(option.value_name), "\\fR");
  return text;
}

std::string synopsis(const Program& program, const Command& command) {
  std::string text =
      concat("\\fB", program.name, ' ', roff(command.name), "\\fR [\\fIOPTION\\fR]...");
  for (const Option& option : command.options) {
    if (!option.required && !is_positional(option)) continue;
    append(text, option.required ? " " : " [", spelling(option, {split(option.names, ',')[0]}),
           option.required ? "" : "]", is_repeatable(option) ? "..." : "");
  }
  return text;
}

}  // namespace

std::string manual_page(const Program& program) {
  std::string page =
      concat(".TH SPRY 1 \"\" \"spry " SPRY_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", program.name,
             " \\- ", escaped(program.summary, "-", "\\"), "\n.SH SYNOPSIS\n");
  for (const Command& command : program.commands) {
    append(page, synopsis(program, command), "\n.br\n");
  }
  append(page, "\\fB", program.name, "\\fR \\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR\n",
         kDescription, ".SH COMMANDS\n");
  for (const Command& command : program.commands) {
    append(page, ".SS ", program.name, ' ', command.name, '\n', roff(command.summary), '\n');
    for (const Option& option : command.options) {
      if (option.help.empty()) continue;
      append(page, ".TP\n", spelling(option, split(option.names, ',')), '\n', roff(option.help),
             '\n');
    }
    page += ".PP\nExamples:\n.RS\n.EX\n";
    for (const std::string& example : command.examples) append(page, roff(example), '\n');
    page += ".EE\n.RE\n";
  }
  return concat(page, kExitStatus);
}

}  // namespace spry::cli
