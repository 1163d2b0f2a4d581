// The package's functions. Each answers with a record "result", or else "failure". Records
// "problem" list the mistakes in a text or a module, and "warning" what the validator tolerated.
#include <optional>
#include <utility>

#include "host.hpp"
#include "spry/spry.hpp"

namespace spry::js {
namespace {

using Words = std::vector<uint32_t>;

Record describe(std::string_view kind, const Error& error) {
  Record record(kind);
  record.text("message", error.message).number("code", uint64_t(error.code));
  if (error.word_offset) record.number("wordOffset", *error.word_offset);
  if (error.line) record.number("line", error.line);
  if (error.column) record.number("column", error.column);
  return record;
}

/// Makes an error the call's answer.
template <class Outcome>
bool failed(const Outcome& outcome) {
  if (!outcome) describe("failure", outcome.error()).text("message", outcome.error().to_string());
  return !outcome;
}

void answer(const Result<Words>& module) {
  if (!failed(module)) Record("result").words("value", *module);
}

template <class Options>
Result<Options> read_options(std::span<const std::string> flags) {
  Options options;
  if (const Result<void> set = apply_flags(flags, flags_of(options)); !set) return set.error();
  return options;
}

Result<Words> run_assembler(Assembler& assembler, std::string_view text) {
  Result<Words> words = assembler.run(text);
  for (const auto& [line, column, message] : assembler.errors())
    describe("problem", {message, {}, ErrorCode::Syntax, uint32_t(line), uint32_t(column)});
  return words;
}

struct Module {
  Words words;
  std::optional<Assembler> assembler = {};  // of a text, to find its lines

  static Result<Module> read(Input input, const Environment& environment) {
    Module module;
    if (input.is_text) {
      module.assembler.emplace(AssemblerOptions{
          stated_version(input.bytes) ? std::nullopt : std::optional(environment), true});
    }
    Result<Words> words =
        input.is_text ? run_assembler(*module.assembler, input.bytes) : read_binary(input.bytes);
    if (!words) return words.error();
    module.words = *std::move(words);
    return module;
  }

  Validation validate(Validator& validator) {
    Validation validation = validator.run(words);
    for (const std::string& warning : validation.warnings) Record("warning").text("text", warning);
    for (ValidationError& error : validation.errors) {
      if (assembler && error.word_offset) error.line = assembler->line_of(*error.word_offset);
      describe("problem", error)
          .text("instruction", error.instruction)
          .text("vuid", error.vuid)
          .text("sourceFile", error.source_file)
          .number("sourceLine", error.source_line)
          .boolean("strict", error.strict);
    }
    return validation;
  }
};

/// Reads each input, and validates it if there is a validator. Without a result it has answered.
std::optional<std::vector<Words>> load(std::vector<Input>& inputs, const Environment& environment,
                                       Validator* validator = nullptr) {
  std::vector<Words> modules;
  for (Input& input : inputs) {
    const auto fail = [&](const Error& error, std::string_view message) {
      describe("failure", error).text("message", message).number("input", modules.size());
      return std::nullopt;
    };
    Result<Module> module = Module::read(std::move(input), environment);
    if (!module) return fail(module.error(), module.error().to_string());
    const Validation validation = validator ? module->validate(*validator) : Validation();
    if (!validation) return fail(validation.error(), validation.to_string());
    modules.push_back(std::move(module->words));
  }
  return modules;
}

/// Calls `work(tool, words)` on the one input, once it is valid. The tool and the validator keep
/// their memory for as long as the flags stay the same.
template <class Tool, class Options, class Work>
void with_tool(Arguments& arguments, Work work) {
  struct Kept {
    std::vector<std::string> flags;
    Checked<Options> asked;
    Validator validator{asked.rules};
    Tool tool{asked.options};
  };
  static std::optional<Kept> kept;
  if (!kept || kept->flags != arguments.flags) {
    Result<Checked<Options>> asked = Checked<Options>::from_flags(arguments.flags);
    if (failed(asked)) return;
    kept = Kept{arguments.flags, *std::move(asked)};
  }
  const auto modules = load(arguments.inputs, kept->asked.rules.environment,
                            kept->asked.skip_validation ? nullptr : &kept->validator);
  if (modules) work(kept->tool, modules->front());
}

/// Removes the flags that begin with `prefix`, and gives what follows it.
std::vector<std::string> take_values(std::vector<std::string>& flags, std::string_view prefix) {
  std::vector<std::string> values;
  std::erase_if(flags, [&](const std::string& flag) {
    if (flag.starts_with(prefix)) values.push_back(flag.substr(prefix.size()));
    return flag.starts_with(prefix);
  });
  return values;
}

}  // namespace

SPRY_EXPORT(optimize) void js_optimize() {
  Arguments arguments = take_arguments();
  with_tool<Optimizer, OptimizerOptions>(
      arguments, [](Optimizer& optimizer, const Words& words) { answer(optimizer.run(words)); });
}

SPRY_EXPORT(specialize) void js_specialize() {
  Arguments arguments = take_arguments();
  const std::vector<std::string> settings = take_values(arguments.flags, "--set=");
  const std::vector<std::string> places = take_values(arguments.flags, "--known=");
  with_tool<Specializer, SpecializerOptions>(arguments, [&](auto& specializer, const Words& words) {
    const Result<PreparedModule> module = PreparedModule::prepare(words);
    if (failed(module)) return;
    std::vector<SpecValue> values;
    for (const std::string& setting : settings) {
      const Result<SpecValue> value = module->read_value(setting);
      if (failed(value)) return;
      values.push_back(*value);
    }
    std::vector<KnownRange> ranges;
    for (const std::string& place : places) {
      Result<KnownRange> range = module->read_known(place);
      if (failed(range)) return;
      ranges.push_back(*std::move(range));
    }
    const std::vector<KnownBytes> known(ranges.begin(), ranges.end());
    answer(specializer.run(*module, {.values = values, .known = known}));
  });
}

SPRY_EXPORT(reflect) void js_reflect() {
  Arguments arguments = take_arguments();
  with_tool<Reflector, ReflectorOptions>(arguments, [](Reflector& reflector, const Words& words) {
    const Result<Reflection> reflection = reflector.run(words);
    if (!failed(reflection)) Record("result").text("value", reflection->to_json());
  });
}

SPRY_EXPORT(validate) void js_validate() {
  auto [flags, inputs] = take_arguments();
  const auto options = read_options<ValidatorOptions>(flags);
  if (failed(options)) return;
  Result<Module> module = Module::read(std::move(inputs[0]), options->environment);
  if (failed(module)) return;
  Validator validator(*options);
  const Validation validation = module->validate(validator);
  Record("result").boolean("valid", bool(validation)).boolean("truncated", validation.truncated);
}

SPRY_EXPORT(assemble) void js_assemble() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<AssemblerOptions>(flags);
  if (failed(options)) return;
  Assembler assembler(*options);
  answer(run_assembler(assembler, inputs[0].bytes));
}

SPRY_EXPORT(disassemble) void js_disassemble() {
  auto [flags, inputs] = take_arguments();
  const auto options = read_options<DisassemblerOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, options->environment);
  if (!modules) return;
  const Result<std::string> text = disassemble(modules->front(), *options);
  if (!failed(text)) Record("result").text("value", *text);
}

SPRY_EXPORT(link) void js_link() {
  auto [flags, inputs] = take_arguments();
  const auto options = read_options<LinkerOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, options->environment);
  if (!modules) return;
  std::vector<LinkInput> parts;
  for (const Words& words : *modules) parts.push_back({words});
  answer(link(parts, *options));
}

SPRY_EXPORT(diff) void js_diff() {
  auto [flags, inputs] = take_arguments();
  const auto options = read_options<DiffOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, {});
  if (!modules) return;
  const Result<Difference, DiffError> found = diff(modules->front(), modules->back(), *options);
  if (!found) {
    const DiffError& error = found.error();
    describe("failure", error).text("message", error.to_string()).number("input", error.in_after);
    return;
  }
  Record("result")
      .text("text", found->text)
      .number("removedLines", found->removed_lines)
      .number("addedLines", found->added_lines);
}

SPRY_EXPORT(verify) void js_verify() {
  constexpr std::string_view kVerdicts[] = {"same", "different", "undecided"};
  auto [flags, inputs] = take_arguments();
  const auto asked = Checked<VerifyOptions>::from_flags(flags);
  if (failed(asked)) return;
  Validator validator(asked->rules);
  const auto modules = load(inputs, {}, asked->skip_validation ? nullptr : &validator);
  if (!modules) return;
  const Result<Verification> found = verify(modules->front(), modules->back(), asked->options);
  if (failed(found)) return;
  Record("result")
      .text("verdict", kVerdicts[size_t(found->verdict)])
      .text("reason", found->reason)
      .text("report", found->report)
      .text("runFlags", found->inputs ? found->inputs->to_flags() : "")
      .number("runs", found->runs);
}

}  // namespace spry::js
