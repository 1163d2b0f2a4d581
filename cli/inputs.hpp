// What `spry run` and `spry verify` share: their modules, and their inputs as flags and as JSON.
// docs/verify.md has both forms.
#pragma once

#include "command.hpp"
#include "spry/verify.hpp"

namespace spry::cli {

struct InputArguments {
  std::string file;
  Arguments flags;  // of RunOptions; they wait, since they override the file
  bool skip_validation = false;
};

/// `flags` are kept in `arguments`, and not set.
void add_input_options(Command& command, std::vector<Flag> flags, InputArguments& arguments);

/// Reads a module, and validates it unless the arguments say otherwise. Errors name the file.
Result<std::vector<uint32_t>> load_runnable(const std::string& path,
                                            const InputArguments& arguments);

/// Sets `flags`, which hold those of `inputs`, from the file and then from the command line. It
/// prints what goes wrong.
ExitStatus read_inputs(const InputArguments& arguments, std::span<const uint32_t> module,
                       const RunOptions& inputs, std::span<const Flag> flags);

// In inputs_json.cpp.
/// The flags that say the same as a file of inputs.
Result<Arguments> parse_json(std::string_view bytes);
std::string to_json(const RunOptions& inputs);
std::string to_json(const RunResult& result);

/// The report, with the inputs of a difference. In verify.cpp.
std::string full_report(const Verification& verification);

}  // namespace spry::cli
