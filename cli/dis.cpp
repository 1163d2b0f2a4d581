#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "modules.hpp"
#include "spry/input.hpp"
#include "strings.hpp"

namespace spry::cli {
namespace {

constexpr size_t kMaxFaultsShown = 20;

struct DisArguments {
  std::string input = "-";
  std::string output = "-";
  bool readable = false;
  bool graph = false;
  std::optional<bool> color;
  DisassemblerOptions options;
};

/// Completes the options from the other arguments.
Result<void> settle(DisArguments& arguments) {
  DisassemblerOptions& options = arguments.options;
  if (arguments.readable && arguments.graph) return Error{"give --readable or --cfg, not both"};
  if (options.form == TextForm::Standard)
    options.form = form_of_name(arguments.output).value_or(TextForm::Standard);
  const bool has_layout = !options.header || !options.indent || options.nested_indent ||
                          options.reorder_blocks || options.comments || options.offsets;
  if (options.form != TextForm::Standard && has_layout) {
    return Error{
        "--no-header, --no-indent, --nested-indent, --reorder-blocks, --comment and --offsets "
        "apply only to standard assembly"};
  }
  options.color = arguments.color.value_or(arguments.output == "-" && terminal_wants_color());
  return {};
}

ExitStatus report(const std::string& path, const std::vector<Error>& faults) {
  for (size_t i = 0; i < std::min(faults.size(), kMaxFaultsShown); ++i) {
    fail(located(path, faults[i]));
  }
  if (faults.size() > kMaxFaultsShown) {
    fail(located(path, Error{concat("and ", faults.size() - kMaxFaultsShown, " more")}));
  }
  return faults.empty() ? kSuccess : kFailure;
}

ExitStatus run(DisArguments& arguments) {
  if (const Result<void> ok = settle(arguments); !ok) return fail(ok.error().message, kUsage);
  const Result<std::string> bytes = read_file(arguments.input);
  if (!bytes) return fail(bytes.error().message);
  const bool binary = is_binary(arguments.input, *bytes);
  Result<std::vector<uint32_t>> words =
      binary ? read_binary(*bytes)
             : load_text(arguments.input, *bytes, arguments.options.environment);
  std::optional<Error> fault;
  if (binary && !words) {
    fault = words.error();
    words = read_binary(std::string_view(*bytes).substr(0, bytes->size() / 4 * 4));
  }
  if (!words) return fail(words.error().message);

  Listing listing = Disassembler(arguments.options).salvage(*words);
  const bool is_module = !listing.text.empty() || listing.faults.empty();
  if (fault) {
    listing.faults.push_back(*fault);
    append(listing.text, arguments.graph ? "//" : ";", " error: ", fault->to_string(), '\n');
  }
  if (is_module) {
    const Result<void> written = write_file(arguments.output, listing.text);
    if (!written) return fail(written.error().message);
  }
  return report(arguments.input, listing.faults);
}

}  // namespace

Command dis_command() {
  const auto arguments = std::make_shared<DisArguments>();
  Command command = {
      "dis",
      "Disassemble a module, even a damaged one",
      {"spry dis shader.spv", "spry dis shader.spv --readable -o shader.spil",
       "spry dis shader.spv --cfg | dot -Tsvg -o shader.svg"},
      {
          {"IN", "", "The module (default: standard input)", &arguments->input},
          {"-o,--output", "OUT", "Where the text goes (default: standard output)",
           &arguments->output},
          {"--readable", "", "Print the readable IL (default if OUT ends in .spil)",
           &arguments->readable},
          {"--cfg", "", "Print the control-flow graph for Graphviz", &arguments->graph},
          {"--color", "", "Print in colour (default on a terminal)",
           [arguments] { arguments->color = true; }},
          {"--no-color", "", "Do not print in colour", [arguments] { arguments->color = false; }},
      },
      [arguments] { return run(*arguments); },
  };
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace spry::cli
