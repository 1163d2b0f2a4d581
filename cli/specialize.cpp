// spry specialize
#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "modules.hpp"
#include "spry/specializer.hpp"
#include "strings.hpp"
#include "table.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct SpecializeArguments {
  std::string input;
  std::string output;
  std::vector<std::string> settings;
  std::vector<std::string> known;
  SpecializerOptions options;
  ValidatorOptions rules = {.lenient = true};
  bool list = false;
  bool skip_validation = false;
};

ExitStatus status_of(const Result<void>& done) {
  return done ? kSuccess : fail(done.error().message);
}

ExitStatus run(const SpecializeArguments& arguments) {
  if (arguments.list == !arguments.output.empty())
    return fail("give either -o OUT or --list", kUsage);
  Validator validator(for_any_device(arguments.rules));
  const Result<std::vector<uint32_t>> words =
      load_checked(arguments.input, arguments.rules.environment,
                   arguments.skip_validation ? nullptr : &validator);
  if (!words) return fail(words.error().message);
  const Result<PreparedModule> module = PreparedModule::prepare(*words);
  if (!module) return fail(located(arguments.input, module.error()));
  if (arguments.list) return status_of(write_file("-", table_of(module->constants()).to_string()));

  std::vector<SpecValue> values;
  for (const std::string& setting : arguments.settings) {
    const Result<SpecValue> value = module->read_value(setting);
    if (!value) return fail(concat("--set ", setting, ": ", value.error().message), kUsage);
    values.push_back(*value);
  }
  std::vector<KnownRange> ranges;
  for (const std::string& setting : arguments.known) {
    Result<KnownRange> range = module->read_known(setting);
    if (!range) return fail(concat("--known ", setting, ": ", range.error().message), kUsage);
    ranges.push_back(std::move(*range));
  }
  const std::vector<KnownBytes> known(ranges.begin(), ranges.end());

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
