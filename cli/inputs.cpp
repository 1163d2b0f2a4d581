#include "inputs.hpp"

#include "files.hpp"
#include "validation.hpp"

namespace spry::cli {

void add_input_options(Command& command, std::vector<Flag> flags, InputArguments& arguments) {
  command.options.push_back(
      {"--input", "FILE", "Read inputs from a JSON file; flags override it", &arguments.file});
  const size_t first = command.options.size();
  command.add(std::move(flags));
  for (Option& option : std::span(command.options).subspan(first)) {
    option.target = Flag::Reader([&arguments, name = option.names](std::string_view value) {
      arguments.flags.push_back(value.empty() ? name : name + '=' + std::string(value));
      return Result<void>();
    });
  }
  command.options.push_back(
      {"--skip-validation", "", "Do not validate first", &arguments.skip_validation});
}

Result<std::vector<uint32_t>> load_runnable(const std::string& path,
                                            const InputArguments& arguments) {
  Validator validator(for_interpreter());
  Result<std::vector<uint32_t>> words =
      load_checked(path, Environment(), arguments.skip_validation ? nullptr : &validator);
  if (!words) return words;
  if (const Result<void> parsed = check_run_options(*words, {}); !parsed)
    return Error{located(path, parsed.error())};
  return words;
}

ExitStatus read_inputs(const InputArguments& arguments, std::span<const uint32_t> module,
                       const RunOptions& inputs, std::span<const Flag> flags) {
  const auto set = [&](const Arguments& settings) {
    const Result<void> applied = apply_flags(settings, flags);
    return applied ? check_run_options(module, inputs) : applied;
  };
  if (!arguments.file.empty()) {
    const Result<std::string> text = read_file(arguments.file);
    if (!text) return fail(text.error().message);
    const Result<Arguments> settings = parse_json(*text);
    const Result<void> applied = settings ? set(*settings) : settings.error();
    if (!applied) return fail(located(arguments.file, applied.error()));
  }
  const Result<void> applied = set(arguments.flags);
  return applied ? kSuccess : fail(applied.error().message, kUsage);
}

}  // namespace spry::cli
