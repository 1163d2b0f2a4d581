// The validator's errors as text, for every command that validates its input.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spry/checked.hpp"

namespace spry::cli {

/// The errors of the module that was loaded from `path`, each with the path, ready for `fail`.
std::string render(const std::string& path, const Validation& validation);

void print_warnings(const std::string& path, const Validation& validation);

/// Validates a loaded module. The error's message is what `render` gives.
Result<void> check_module(Validator& validator, const std::string& path,
                          std::span<const uint32_t> words);

/// `load_module`, and then `check_module` unless --skip-validation leaves no validator.
Result<std::vector<uint32_t>> load_checked(const std::string& path, const Environment& environment,
                                           Validator* validator);

}  // namespace spry::cli
