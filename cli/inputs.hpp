// The inputs of `spry run` and `spry verify`, as flags and as JSON. docs/verify.md has both forms.
#pragma once

#include "command.hpp"
#include "interp/interpreter.hpp"

namespace spry::cli {

/// As the user wrote them. An empty string is a flag that was not given.
struct InputArguments {
  std::string file;
  std::string entry;
  std::string model;
  std::string seed;
  std::string workgroups;
  std::string invocations;
  std::string subgroup_size;
  std::string step_limit;
  std::vector<std::string> specialization;  // ID=VALUE
  std::vector<std::string> data;            // PLACE[+OFFSET]=TYPE:VALUE,...
  std::vector<std::string> sizes;           // PLACE=BYTES
  bool zero_unset = false;
  bool skip_validation = false;
};

void add_input_options(std::vector<Option>& options, InputArguments& arguments);

/// Reads a module, validates it unless the arguments say otherwise, and loads it into
/// `interpreter`, which needs the words to stay. Errors name the file.
Result<std::vector<uint32_t>> load_runnable(const std::string& path,
                                            const InputArguments& arguments,
                                            interp::Interpreter& interpreter);

struct InputError {
  std::string message;
  ExitStatus status;
};

/// The file's inputs, overridden by the flags', for the module that `interpreter` has loaded.
Result<interp::Inputs, InputError> read_inputs(const InputArguments& arguments,
                                               interp::Interpreter& interpreter);

/// Neighbouring scalars of one format.
struct Stretch {
  std::string place;  // "binding.0.1+16"
  interp::Format format;
  std::vector<interp::Cell> cells;
};

/// The scalars of `memory` that have all of `flags`.
std::vector<Stretch> stretches(const interp::Memory& memory, uint8_t flags = 0);

// In inputs_json.cpp.
Result<InputArguments> parse_json(std::string_view bytes);
std::string to_json(const interp::Inputs& inputs, std::span<const interp::SpecConstant> constants);
std::string to_json(const interp::Outcome& outcome, std::string_view explanation);

}  // namespace spry::cli
