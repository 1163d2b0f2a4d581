// The validator's flags, and its errors as text, for every command that validates its input.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "spry/validator.hpp"

namespace spry::cli {

class ValidationFlags {
 public:
  ValidationFlags();
  ValidationFlags(const ValidationFlags&) = delete;

  /// --target-env, and spirv-val's other flags and limits. They point into this object.
  std::vector<Option> options();
  /// What the parsed flags ask for. An error is one of usage.
  Result<ValidatorOptions> settle() const;

 private:
  ValidatorOptions switches_;
  std::string environment_;
  std::vector<uint64_t> limits_;
  uint64_t max_errors_;
};

/// The errors of the module that was loaded from `path`, each with the path, ready for `fail`.
std::string render(const std::string& path, const Validation& validation);

void print_warnings(const std::string& path, const Validation& validation);

/// Validates a loaded module. The error's message is what `render` gives.
Result<void> check_module(Validator& validator, const std::string& path,
                          std::span<const uint32_t> words);

}  // namespace spry::cli
