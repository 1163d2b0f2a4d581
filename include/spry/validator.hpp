// Checks a module against the SPIR-V specification and a client API's rules.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "spry/environment.hpp"
#include "spry/result.hpp"

namespace spry {

/// The specification's universal limits, which an implementation may raise.
struct ValidatorLimits {
  uint32_t struct_members = 16383;
  uint32_t struct_depth = 255;
  uint32_t local_variables = 524287;
  uint32_t global_variables = 65535;
  uint32_t switch_branches = 16383;
  uint32_t function_args = 255;
  uint32_t control_flow_nesting_depth = 1023;
  uint32_t access_chain_indexes = 255;
  uint32_t id_bound = 0x3fffff;

  bool operator==(const ValidatorLimits&) const = default;
};

/// Each flag means what spirv-val's flag of the same name does.
struct ValidatorOptions {
  Environment environment;

  bool relax_block_layout = false;  // always on from Vulkan 1.1
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;

  bool relax_logical_pointer = false;
  bool relax_struct_store = false;
  bool before_hlsl_legalization = false;  // implies relax_logical_pointer
  bool allow_localsizeid = false;
  bool allow_offset_texture_operand = false;
  bool allow_vulkan_32_bit_bitwise = false;

  /// Makes each `strict` error a warning, so that whatever spirv-val accepts is valid. It has no
  /// such flag.
  bool lenient = false;

  ValidatorLimits limits;
  /// How many errors to report; zero counts as one.
  uint32_t max_errors = 20;

  bool operator==(const ValidatorOptions&) const = default;
};

/// One broken rule. A field that does not apply is empty or zero.
struct ValidationError : Error {
  std::string instruction;  // as assembly, with friendly names
  std::string vuid;         // "VUID-StandaloneSpirv-None-04633"
  std::string source_file;
  uint32_t source_line = 0;
  std::string source_text;  // that line, if the module embeds its source
  bool strict = false;      // the specifications forbid it, but spirv-val accepts it

  /// The position, the message and the other fields, on several lines.
  [[nodiscard]] std::string to_string() const;
};

/// Converts to true when the module is valid.
struct [[nodiscard]] Validation {
  std::vector<ValidationError> errors;     // in the module's order
  bool truncated = false;                  // there were more than `max_errors`
  std::vector<std::string> warnings = {};  // tolerated faults, and what was left unchecked

  explicit operator bool() const { return errors.empty(); }
  /// The first error of an invalid module.
  const ValidationError& error() const { return errors.front(); }
  /// All errors; empty for a valid module.
  [[nodiscard]] std::string to_string() const;
};

/// Keeps its memory between runs, so use one for many modules; one per thread.
class Validator {
 public:
  explicit Validator(ValidatorOptions options = {});
  Validator(Validator&&) noexcept;
  Validator& operator=(Validator&&) noexcept;
  ~Validator();

  /// Fails if the environment is unknown, and then so does every run.
  Result<void> usable() const;

  /// Safe on any words, in either byte order.
  Validation run(std::span<const uint32_t> words);

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Validation validate(std::span<const uint32_t> words, const ValidatorOptions& options = {});

}  // namespace spry
