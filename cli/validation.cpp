#include "validation.hpp"

#include "command.hpp"
#include "files.hpp"
#include "modules.hpp"
#include "strings.hpp"

namespace spry::cli {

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
  return Error{render(path, validation), {}, validation.error().code};
}

Result<std::vector<uint32_t>> load_checked(const std::string& path, const Environment& environment,
                                           Validator* validator) {
  Result<std::vector<uint32_t>> words = load_module(path, environment);
  if (!words || !validator) return words;
  const Result<void> valid = check_module(*validator, path, *words);
  if (valid) return words;
  if (valid.error().code != ErrorCode::Unknown) return valid.error();
  return Error{valid.error().message +
               "\n(--skip-validation takes a module that is newer than the validator)"};
}

}  // namespace spry::cli
