// spry specialize
#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "known.hpp"
#include "modules.hpp"
#include "spry/specializer.hpp"
#include "support/strings.hpp"
#include "text/numbers.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct SpecializeArguments {
  std::string input;
  std::string output;
  std::vector<std::string> settings;
  std::vector<std::string> known;
  SpecializerOptions options;
  ValidatorOptions rules;
  bool list = false;
  bool skip_validation = false;
};

using Constants = std::span<const SpecConstant>;

text::NumberType number_type_of(const SpecConstant& constant) {
  const auto width = uint8_t(constant.width);
  if (constant.kind == SpecKind::Signed) return {text::NumberType::Signed, width};
  for (const text::FloatFormat& format : text::kFloatFormats) {
    if (format.readable_name == constant.type_name())
      return {text::NumberType::Float, width, format.fraction_bits};
  }
  return {text::NumberType::Unsigned, width};
}

std::string default_of(const SpecConstant& constant) {
  if (constant.kind == SpecKind::Bool) return constant.default_bits ? "true" : "false";
  uint64_t bits = constant.default_bits;
  if (const unsigned spare = 64 - constant.width; constant.kind == SpecKind::Signed)
    bits = uint64_t(int64_t(bits << spare) >> spare);
  char digits[text::kMaxNumberLength];
  return {digits,
          text::print_number(digits, bits, number_type_of(constant), text::Dialect::Readable)};
}

std::string table_of(Constants constants) {
  size_t longest = 4;
  for (const SpecConstant& constant : constants) longest = std::max(longest, constant.name.size());
  const auto padded = [](std::string cell, size_t width) {
    cell.resize(std::max(width, cell.size()) + 2, ' ');
    return cell;
  };
  std::string table = concat(padded("id", 4), padded("name", longest), "type    default\n");
  for (const SpecConstant& constant : constants) {
    append(table, padded(concat(constant.id), 4),
           padded(constant.name.empty() ? "-" : constant.name, longest),
           padded(constant.type_name(), 6), default_of(constant), '\n');
  }
  return table;
}

std::optional<uint64_t> parse_word(std::string_view digits) {
  return text::parse_number(digits, text::kU32, text::Dialect::Readable);
}

Result<const SpecConstant*> find_constant(Constants constants, std::string_view key) {
  const std::optional<uint64_t> id = parse_word(key);
  const SpecConstant* found = nullptr;
  for (const SpecConstant& constant : constants) {
    if (id ? constant.id != *id : constant.name != key) continue;
    if (found && found->id != constant.id) {
      return Error{concat("'", key, "' names the constants ", found->id, " and ", constant.id,
                          "; use an id")};
    }
    found = &constant;
  }
  if (found) return found;
  std::string message = concat("there is no specialization constant '", key, "'; ");
  if (constants.empty()) return Error{message + "the module has none"};
  append(message, "the choices are\n", table_of(constants));
  message.pop_back();
  return Error{message};
}

/// `setting` has an equals sign.
Result<SpecValue> parse_setting(Constants constants, std::string_view setting) {
  const size_t equals = setting.rfind('=');
  const std::string_view value = setting.substr(equals + 1);
  const Result<const SpecConstant*> found = find_constant(constants, setting.substr(0, equals));
  if (!found) return found.error();
  const SpecConstant& constant = **found;
  if (constant.kind == SpecKind::Bool) {
    if (value == "true" || value == "1") return SpecValue(constant.id, true);
    if (value == "false" || value == "0") return SpecValue(constant.id, false);
    return Error{concat("'", value, "' is not a bool; the choices are true, false, 1 and 0")};
  }
  const text::NumberType type = number_type_of(constant);
  const std::optional<uint64_t> bits = text::parse_number(value, type, text::Dialect::Readable);
  if (!bits)
    return Error{concat("'", value, "' ", why_not_a_number(value, type, text::Dialect::Readable))};
  return SpecValue::from_bits(constant.id, *bits & ~uint64_t{0} >> (64 - constant.width));
}

/// `words` have been prepared before.
Result<std::vector<KnownRange>> parse_ranges(std::span<const uint32_t> words,
                                             std::span<const std::string> flags) {
  std::vector<KnownRange> ranges;
  if (flags.empty()) return ranges;
  specialize::Form form;
  if (Result<void> prepared = specialize::prepare(form, words); !prepared) return prepared.error();
  for (const std::string& flag : flags) {
    Result<KnownRange> range = parse_known(form, flag);
    if (!range) return Error{concat("--known ", flag, ": ", range.error().message)};
    ranges.push_back(std::move(*range));
  }
  return ranges;
}

Result<void> check_usage(const SpecializeArguments& arguments) {
  if (arguments.list == !arguments.output.empty()) return Error{"give either -o OUT or --list"};
  for (const std::string& setting : arguments.settings) {
    if (setting.rfind('=') == setting.npos || setting[0] == '=')
      return Error{concat("--set ", setting, ": expected ID=VALUE")};
  }
  return {};
}

ExitStatus status_of(const Result<void>& done) {
  return done ? kSuccess : fail(done.error().message);
}

ExitStatus run(const SpecializeArguments& arguments) {
  if (Result<void> usage = check_usage(arguments); !usage)
    return fail(usage.error().message, kUsage);
  const ValidatorOptions& rules = arguments.rules;
  const Result<std::vector<uint32_t>> words = load_module(arguments.input, rules.environment);
  if (!words) return fail(words.error().message);
  if (!arguments.skip_validation) {
    Validator validator(rules);
    if (Result<void> valid = check_module(validator, arguments.input, *words); !valid)
      return fail(valid.error().message);
  }
  const Result<PreparedModule> module = PreparedModule::prepare(*words);
  if (!module) return fail(located(arguments.input, module.error()));
  if (arguments.list) return status_of(write_file("-", table_of(module->constants())));

  std::vector<SpecValue> values;
  for (const std::string& setting : arguments.settings) {
    const Result<SpecValue> value = parse_setting(module->constants(), setting);
    if (!value) return fail(concat("--set ", setting, ": ", value.error().message), kUsage);
    values.push_back(*value);
  }
  const Result<std::vector<KnownRange>> ranges = parse_ranges(*words, arguments.known);
  if (!ranges) return fail(ranges.error().message, kUsage);
  std::vector<KnownBytes> known;
  for (const KnownRange& range : *ranges) known.push_back(range.view());

  const Result<std::vector<uint32_t>> variant =
      Specializer(arguments.options).run(*module, {.values = values, .known = known});
  if (!variant) return fail(located(arguments.input, variant.error()));
  return status_of(save_module(arguments.output, *variant));
}

}  // namespace

Command specialize_command() {
  const auto arguments = std::make_shared<SpecializeArguments>();
  Command command = {
      "specialize",
      "Make a variant of a module for given specialization constants",
      {"spry specialize shader.spv --list",
       "spry specialize shader.spv -o variant.spv --set 0=3 --set kPremultiply=false",
       "spry specialize shader.spv -o variant.spv --level prune --known push+8=1,0.5"},
      {
          {"IN", "", "A module", &arguments->input, true},
          {"-o,--output", "OUT", "The variant", &arguments->output},
          {"--set", "ID=VALUE", "A constant's value, by SpecId or by name", &arguments->settings},
          {"--list", "", "Show the constants, and do nothing else", &arguments->list},
          {"--known", "PLACE=VALUES", "Contents of the push constants or of a uniform buffer",
           &arguments->known},
          {"--skip-validation", "", "Do not validate the input", &arguments->skip_validation},
      },
      [arguments] { return run(*arguments); }};
  command.add(flags_of(arguments->options));
  command.add(flags_of(arguments->rules));
  return command;
}

}  // namespace spry::cli
