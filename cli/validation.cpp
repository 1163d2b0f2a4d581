#include "validation.hpp"

#include "capi/validator_flags.hpp"
#include "files.hpp"
#include "support/strings.hpp"

namespace spry::cli {

using capi::kValidatorLimits;

ValidationFlags::ValidationFlags()
    : environment_(switches_.environment.name()), max_errors_(switches_.max_errors) {
  for (const auto& limit : kValidatorLimits) limits_.push_back(switches_.limits.*limit.field);
}

std::vector<Option> ValidationFlags::options() {
  std::vector<Option> options = {
      {"--target-env", "ENV", concat("The target environment (default: ", environment_, ")"),
       &environment_},
      {"--max-errors", "N", concat("Errors to report for a module (default: ", max_errors_, ")"),
       &max_errors_}};
  options.reserve(options.size() + std::size(capi::kValidatorSwitches) + limits_.size());
  for (const auto& each : capi::kValidatorSwitches)
    options.push_back({each.name, "", each.help, &(switches_.*each.field)});
  for (size_t i = 0; i < limits_.size(); ++i) {
    options.push_back(
        {kValidatorLimits[i].name, "N",
         concat("The limit on ", kValidatorLimits[i].what, " (default: ", limits_[i], ")"),
         &limits_[i]});
  }
  return options;
}

Result<ValidatorOptions> ValidationFlags::settle() const {
  ValidatorOptions options = switches_;
  options.environment = Environment(environment_);
  if (const Result<void> usable = options.environment.usable(); !usable) return usable.error();
  if (max_errors_ == 0 || max_errors_ > UINT32_MAX)
    return Error{concat("--max-errors takes a number from 1 to ", UINT32_MAX)};
  options.max_errors = uint32_t(max_errors_);
  for (size_t i = 0; i < limits_.size(); ++i) {
    if (limits_[i] > UINT32_MAX)
      return Error{concat(kValidatorLimits[i].name, " is at most ", UINT32_MAX)};
    options.limits.*kValidatorLimits[i].field = uint32_t(limits_[i]);
  }
  return options;
}

std::string render(const std::string& path, const Validation& validation) {
  std::string out;
  for (const ValidationError& error : validation.errors) {
    append(out, out.empty() ? "" : "\nspry: error: ", located(path, Error{error.to_string()}));
  }
  if (validation.truncated)
    append(out, "\nspry: error: ", located(path, Error{"and more; see --max-errors"}));
  return out;
}

void print_warnings(const std::string& path, const Validation& validation) {
  for (const std::string& warning : validation.warnings) warn(located(path, Error{warning}));
}

Result<void> check_module(Validator& validator, const std::string& path,
                          std::span<const uint32_t> words) {
  const Validation validation = validator.run(words);
  print_warnings(path, validation);
  if (validation) return {};
  return Error{render(path, validation)};
}

}  // namespace spry::cli
