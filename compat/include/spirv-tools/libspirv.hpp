// spry's implementation of the C++ interface of SPIRV-Tools 2026.2, over that of libspirv.h.
// Programs have the layouts and the inline functions compiled in, so none may change.
#ifndef INCLUDE_SPIRV_TOOLS_LIBSPIRV_HPP_
#define INCLUDE_SPIRV_TOOLS_LIBSPIRV_HPP_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "libspirv.h"

namespace spvtools {

/// Its strings last only as long as the call. Without one, messages are dropped.
using MessageConsumer = std::function<void(spv_message_level_t level, const char* source,
                                           const spv_position_t& position, const char* message)>;

using HeaderParser =
    std::function<spv_result_t(const spv_endianness_t byte_order, const spv_parsed_header_t&)>;
using InstructionParser = std::function<spv_result_t(const spv_parsed_instruction_t&)>;

/// Owns a spv_context.
class Context {
 public:
  explicit Context(spv_target_env env);
  Context(Context&& other);
  Context& operator=(Context&& other);
  ~Context();

  void SetMessageConsumer(MessageConsumer consumer);

  spv_context& CContext();
  const spv_context& CContext() const;

 private:
  spv_context handle_;
};

/// Owns a spv_validator_options, so do not copy it.
class ValidatorOptions {
 public:
  ValidatorOptions() : handle_(spvValidatorOptionsCreate()) {}
  ~ValidatorOptions() { spvValidatorOptionsDestroy(handle_); }
  operator spv_validator_options() const { return handle_; }

  void SetUniversalLimit(spv_validator_limit limit, uint32_t value) {
    spvValidatorOptionsSetUniversalLimit(handle_, limit, value);
  }
  void SetRelaxStructStore(bool on) { spvValidatorOptionsSetRelaxStoreStruct(handle_, on); }
  void SetRelaxLogicalPointer(bool on) { spvValidatorOptionsSetRelaxLogicalPointer(handle_, on); }
  void SetBeforeHlslLegalization(bool on) {
    spvValidatorOptionsSetBeforeHlslLegalization(handle_, on);
  }
  void SetRelaxBlockLayout(bool on) { spvValidatorOptionsSetRelaxBlockLayout(handle_, on); }
  void SetUniformBufferStandardLayout(bool on) {
    spvValidatorOptionsSetUniformBufferStandardLayout(handle_, on);
  }
  void SetScalarBlockLayout(bool on) { spvValidatorOptionsSetScalarBlockLayout(handle_, on); }
  void SetWorkgroupScalarBlockLayout(bool on) {
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(handle_, on);
  }
  void SetSkipBlockLayout(bool on) { spvValidatorOptionsSetSkipBlockLayout(handle_, on); }
  void SetAllowLocalSizeId(bool on) { spvValidatorOptionsSetAllowLocalSizeId(handle_, on); }
  void SetAllowOffsetTextureOperand(bool on) {
    spvValidatorOptionsSetAllowOffsetTextureOperand(handle_, on);
  }
  void SetAllowVulkan32BitBitwise(bool on) {
    spvValidatorOptionsSetAllowVulkan32BitBitwise(handle_, on);
  }
  void SetFriendlyNames(bool on) { spvValidatorOptionsSetFriendlyNames(handle_, on); }

 private:
  spv_validator_options handle_;
};

/// Owns a spv_optimizer_options, so do not copy it.
class OptimizerOptions {
 public:
  OptimizerOptions() : handle_(spvOptimizerOptionsCreate()) {}
  ~OptimizerOptions() { spvOptimizerOptionsDestroy(handle_); }
  operator spv_optimizer_options() const { return handle_; }

  void set_run_validator(bool on) { spvOptimizerOptionsSetRunValidator(handle_, on); }
  void set_validator_options(const ValidatorOptions& rules) {
    spvOptimizerOptionsSetValidatorOptions(handle_, rules);
  }
  void set_max_id_bound(uint32_t bound) { spvOptimizerOptionsSetMaxIdBound(handle_, bound); }
  void set_preserve_bindings(bool on) { spvOptimizerOptionsSetPreserveBindings(handle_, on); }
  void set_preserve_spec_constants(bool on) {
    spvOptimizerOptionsSetPreserveSpecConstants(handle_, on);
  }

 private:
  spv_optimizer_options handle_;
};

/// The assembler, disassembler, decoder and validator for one environment. What fails gives false,
/// tells the consumer why, and leaves its output as it was. Sizes of modules are in words.
class SpirvTools {
 public:
  enum {
    kDefaultAssembleOption = SPV_TEXT_TO_BINARY_OPTION_NONE,
    kDefaultDisassembleOption =
        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES
  };

  explicit SpirvTools(spv_target_env env);
  SpirvTools(const SpirvTools&) = delete;
  SpirvTools& operator=(const SpirvTools&) = delete;
  ~SpirvTools();

  /// Whether the environment was known.
  bool IsValid() const;
  void SetMessageConsumer(MessageConsumer consumer);

  bool Assemble(const std::string& text, std::vector<uint32_t>* words,
                uint32_t options = kDefaultAssembleOption) const;
  bool Assemble(const char* text, size_t length, std::vector<uint32_t>* words,
                uint32_t options = kDefaultAssembleOption) const;

  bool Disassemble(const std::vector<uint32_t>& words, std::string* text,
                   uint32_t options = kDefaultDisassembleOption) const;
  bool Disassemble(const uint32_t* words, size_t size, std::string* text,
                   uint32_t options = kDefaultDisassembleOption) const;

  /// As spvBinaryParse.
  bool Parse(const std::vector<uint32_t>& words, const HeaderParser& on_header,
             const InstructionParser& on_instruction, spv_diagnostic* diagnostic = nullptr);

  bool Validate(const std::vector<uint32_t>& words) const;
  bool Validate(const uint32_t* words, size_t size) const;
  bool Validate(const uint32_t* words, size_t size, spv_validator_options options) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace spvtools

#endif
