// The package's functions. Each answers with a record "result", or else "failure". Records
// "problem" list the mistakes in a text or a module. "warning" and "liveInputs" are for callbacks.
#include <optional>
#include <type_traits>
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

std::string prefixed(const std::string& name, const std::string& text) {
  return name.empty() ? text : name + ": " + text;
}

/// Makes an error the call's answer. `text` has its place, and `input` names one of several
/// modules.
void fail(const Error& error, const std::string& text, const std::string& input = {}) {
  Record record = describe("failure", error).text("message", prefixed(input, text));
  if (!input.empty()) record.text("input", input);
}

template <class Outcome>
bool failed(const Outcome& outcome, const std::string& input = {}) {
  if (!outcome) fail(outcome.error(), outcome.error().to_string(), input);
  return !outcome;
}

void warn(std::string_view warning) { Record("warning").text("text", warning); }

void answer(const Result<Words>& module) {
  if (!failed(module)) Record("result").words("value", *module);
}

template <class Options>
Result<Options> read_options(std::span<const std::string> flags) {
  Options options;
  if (const Result<void> set = apply_flags(flags, flags_of(options)); !set) return set.error();
  return options;
}

Result<Words> run_assembler(Assembler& assembler, std::string_view text,
                            std::string_view file_name = "<text>") {
  Result<Words> words = assembler.run(text, file_name);
  for (const auto& [line, column, message] : assembler.errors())
    describe("problem", {message, {}, ErrorCode::Syntax, uint32_t(line), uint32_t(column)});
  return words;
}

struct Module {
  std::string name;
  Words words = {};
  std::optional<Assembler> assembler = {};  // of a text, to find its lines

  static Result<Module> read(const Input& input, const Environment& environment) {
    Module module = {input.name};
    if (input.is_text) {
      std::string converted;
      const bool has_version = stated_version(to_utf8(input.bytes, converted)).has_value();
      module.assembler.emplace(
          AssemblerOptions{has_version ? std::nullopt : std::optional(environment), true});
    }
    Result<Words> words =
        input.is_text ? run_assembler(*module.assembler, input.bytes) : read_binary(input.bytes);
    if (!words) return words.error();
    module.words = *std::move(words);
    return module;
  }

  Validation validate(Validator& validator) {
    Validation validation = validator.run(words);
    for (const std::string& warning : validation.warnings) warn(prefixed(name, warning));
    for (ValidationError& error : validation.errors) {
      if (assembler && error.word_offset) error.line = assembler->line_of(*error.word_offset);
      describe("problem", error)
          .text("instruction", error.instruction)
          .text("vuid", error.vuid)
          .text("sourceFile", error.source_file)
          .number("sourceLine", error.source_line)
          .text("sourceText", error.source_text)
          .boolean("strict", error.strict);
    }
    return validation;
  }
};

/// Reads each input, and validates it if there is a validator. Without a result it has answered.
std::optional<std::vector<Words>> load(const std::vector<Input>& inputs,
                                       const Environment& environment,
                                       Validator* validator = nullptr) {
  std::vector<Words> modules;
  for (const Input& input : inputs) {
    Result<Module> module = Module::read(input, environment);
    if (failed(module, input.name)) return std::nullopt;
    const Validation validation = validator ? module->validate(*validator) : Validation();
    if (!validation) {
      fail(validation.error(), validation.to_string(), input.name);
      return std::nullopt;
    }
    modules.push_back(std::move(module->words));
  }
  return modules;
}

/// Calls `work(tool, words)` on the one input, once it is valid. The tool and the validator keep
/// their memory for as long as the flags stay the same.
template <class Tool, class Options, class Work>
void with_tool(const Arguments& arguments, Work work, bool default_passes = true) {
  struct Kept {
    bool default_passes;
    std::vector<std::string> flags;
    Checked<Options> asked;
    Validator validator{asked.rules};
    Tool tool{asked.options};
  };
  static std::optional<Kept> kept;
  if (!kept || kept->default_passes != default_passes || kept->flags != arguments.flags) {
    Result<Checked<Options>> asked = Checked<Options>::from_flags(arguments.flags, default_passes);
    if (failed(asked)) return;
    if constexpr (std::is_same_v<Options, OptimizerOptions>) {
      asked->options.on_warning = warn;
      asked->options.on_live_inputs = [](const LiveInputs& live) {
        Record("liveInputs").text("text", to_string(live));
      };
    }
    kept = Kept{default_passes, arguments.flags, *std::move(asked)};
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

/// Like `failed`, with the setting that was being read.
template <class Value>
bool refused(const Result<Value>& value, const std::string& setting) {
  if (!value) fail(value.error(), prefixed(setting, value.error().to_string()));
  return !value;
}

void run_optimizer(Optimizer& optimizer, const Words& words) { answer(optimizer.run(words)); }

}  // namespace

/// The first flag is an option that does not exist, and the others are those that do.
SPRY_EXPORT(unknownOption) void js_unknown_option() {
  const std::vector<std::string> names = take_arguments().flags;
  const std::vector<std::string_view> choices(names.begin() + 1, names.end());
  Record("result").text("value", unknown_name("option", names[0], choices).message);
}

SPRY_EXPORT(optimize) void js_optimize() {
  with_tool<Optimizer, OptimizerOptions>(take_arguments(), run_optimizer);
}

SPRY_EXPORT(runPasses) void js_run_passes() {
  with_tool<Optimizer, OptimizerOptions>(take_arguments(), run_optimizer, false);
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
      if (refused(value, setting)) return;
      values.push_back(*value);
    }
    std::vector<KnownRange> ranges;
    for (const std::string& place : places) {
      Result<KnownRange> range = module->read_known(place);
      if (refused(range, place)) return;
      ranges.push_back(*std::move(range));
    }
    const std::vector<KnownBytes> known(ranges.begin(), ranges.end());
    answer(specializer.run(*module, {.values = values, .known = known}));
  });
}

SPRY_EXPORT(reflect) void js_reflect() {
  with_tool<Reflector, ReflectorOptions>(
      take_arguments(), [](Reflector& reflector, const Words& words) {
        const Result<Reflection> reflection = reflector.run(words);
        if (!failed(reflection)) Record("result").text("value", reflection->to_json());
      });
}

SPRY_EXPORT(validate) void js_validate() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<ValidatorOptions>(flags);
  if (failed(options)) return;
  Result<Module> module = Module::read(inputs[0], options->environment);
  if (!module && module.error().code != ErrorCode::Syntax) describe("problem", module.error());
  Validator validator(*options);
  const bool truncated = module && module->validate(validator).truncated;
  Record("result").boolean("value", truncated);
}

SPRY_EXPORT(assemble) void js_assemble() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<AssemblerOptions>(flags);
  if (failed(options)) return;
  Assembler assembler(*options);
  answer(run_assembler(assembler, inputs[0].bytes, inputs[0].name));
}

SPRY_EXPORT(disassemble) void js_disassemble() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<DisassemblerOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, options->environment);
  if (!modules) return;
  const Result<std::string> text = disassemble(modules->front(), *options);
  if (!failed(text)) Record("result").text("value", *text);
}

SPRY_EXPORT(link) void js_link() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<LinkerOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, options->environment);
  if (!modules) return;
  std::vector<LinkInput> parts;
  for (size_t i = 0; i < inputs.size(); ++i) parts.push_back({(*modules)[i], inputs[i].name});
  answer(link(parts, *options));
}

SPRY_EXPORT(diff) void js_diff() {
  const auto [flags, inputs] = take_arguments();
  const auto options = read_options<DiffOptions>(flags);
  if (failed(options)) return;
  const auto modules = load(inputs, {});
  if (!modules) return;
  const Result<Difference, DiffError> found = diff(modules->front(), modules->back(), *options);
  if (failed(found, found ? "" : inputs[found.error().in_after].name)) return;
  Record("result")
      .text("text", found->text)
      .number("removedLines", found->removed_lines)
      .number("addedLines", found->added_lines);
}

SPRY_EXPORT(verify) void js_verify() {
  constexpr std::string_view kVerdicts[] = {"same", "different", "undecided"};
  const auto [flags, inputs] = take_arguments();
  const auto asked = Checked<VerifyOptions>::from_flags(flags);
  if (failed(asked)) return;
  Validator validator(asked->rules);
  const auto modules = load(inputs, {}, asked->skip_validation ? nullptr : &validator);
  if (!modules) return;
  const Result<Verification> found = verify(modules->front(), modules->back(), asked->options);
  // It does not say which module it could not read.
  for (size_t i = 0; !found && i < inputs.size(); ++i) {
    if (failed(check_run_options((*modules)[i], {}), inputs[i].name)) return;
  }
  if (failed(found)) return;
  Record result("result");
  result.text("verdict", kVerdicts[size_t(found->verdict)])
      .text("reason", found->reason)
      .text("report", found->report)
      .boolean("licensed", found->licensed)
      .number("runs", found->runs)
      .number("values", found->values);
  if (found->inputs) result.text("runFlags", found->inputs->to_flags());
  for (const auto& [covered, blocks] : {found->before, found->after, found->side_effects})
    Record("coverage").number("covered", covered).number("blocks", blocks);
}

}  // namespace spry::js
