#include "support/peer.hpp"

#include <spirv-tools/libspirv.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>
#include <utility>

#include "support/system.hpp"

namespace spry::test::peer {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::pair<std::string_view, void (*)(spv_validator_options, bool)> kValidatorFlags[] = {
    {"--allow-localsizeid", spvValidatorOptionsSetAllowLocalSizeId},
    {"--allow-offset-texture-operand", spvValidatorOptionsSetAllowOffsetTextureOperand},
    {"--allow-vulkan-32-bit-bitwise", spvValidatorOptionsSetAllowVulkan32BitBitwise},
    {"--before-hlsl-legalization", spvValidatorOptionsSetBeforeHlslLegalization},
    {"--relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    {"--relax-logical-pointer", spvValidatorOptionsSetRelaxLogicalPointer},
    {"--relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    {"--scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    {"--skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    {"--uniform-buffer-standard-layout", spvValidatorOptionsSetUniformBufferStandardLayout},
    {"--workgroup-scalar-block-layout", spvValidatorOptionsSetWorkgroupScalarBlockLayout},
};

constexpr std::pair<std::string_view, uint32_t> kAssemblerFlags[] = {
    {"--preserve-numeric-ids", SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS},
};

// Each inverts its bit of the default options.
constexpr std::pair<std::string_view, uint32_t> kDisassemblerFlags[] = {
    {"--color", SPV_BINARY_TO_TEXT_OPTION_COLOR},
    {"--comment", SPV_BINARY_TO_TEXT_OPTION_COMMENT},
    {"--nested-indent", SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT},
    {"--no-header", SPV_BINARY_TO_TEXT_OPTION_NO_HEADER},
    {"--no-indent", SPV_BINARY_TO_TEXT_OPTION_INDENT},
    {"--offsets", SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET},
    {"--raw-id", SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES},
    {"--reorder-blocks", SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS},
};

// A misspelt flag or environment throws: as an error value it would read as "the peer refuses".
template <class Value, size_t kSize>
Value look_up(const std::pair<std::string_view, Value> (&table)[kSize], const std::string& flag) {
  for (const auto& [name, value] : table) {
    if (name == flag) return value;
  }
  throw std::invalid_argument("unknown flag " + flag);
}

spv_target_env parse_environment(std::string_view name) {
  spv_target_env environment{};
  if (!spvParseTargetEnv(std::string(name).c_str(), &environment)) {
    throw std::invalid_argument("unknown environment " + std::string(name));
  }
  return environment;
}

/// Kept between calls, so that a benchmark does not charge the peer for it.
spv_context context_for(std::string_view name) {
  thread_local std::map<std::string, Owned<spv_context_t>, std::less<>> contexts;
  auto found = contexts.find(name);
  if (found == contexts.end()) {
    Owned<spv_context_t> context(spvContextCreate(parse_environment(name)), spvContextDestroy);
    found = contexts.emplace(name, std::move(context)).first;
  }
  return found->second.get();
}

struct Diagnostic {
  spv_diagnostic handle = nullptr;
  ~Diagnostic() { spvDiagnosticDestroy(handle); }
  Error error() const { return {handle ? handle->error : "failed without a message"}; }
};

/// Nearly every module that a test makes is shown to spirv-val, so tools/fuzz gets its seeds here.
void save_seed(Words words) {
  static const char* const folder = std::getenv("SPRY_SAVE_MODULES");
  if (!folder) return;
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  const size_t hash = std::hash<std::string_view>()(bytes);
  write_words(std::string(folder) + "/" + std::to_string(hash) + ".spv", words);
}

}  // namespace

Result<void> validate(Words words, std::string_view environment, const Flags& flags) {
  save_seed(words);
  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                               spvValidatorOptionsDestroy);
  for (const std::string& flag : flags) look_up(kValidatorFlags, flag)(options.get(), true);
  spv_const_binary_t binary = {words.data(), words.size()};
  Diagnostic diagnostic;
  if (spvValidateWithOptions(context_for(environment), options.get(), &binary,
                             &diagnostic.handle) != SPV_SUCCESS) {
    return diagnostic.error();
  }
  return {};
}

Result<void> stays_valid(Words input, Words output) {
  const Flags scalar = {"--scalar-block-layout"};
  const std::pair<std::string_view, Flags> strictest_first[] = {{"vulkan1.3", {}},
                                                                {"vulkan1.3", scalar},
                                                                {kDefaultEnvironment, {}},
                                                                {kDefaultEnvironment, scalar}};
  Result<void> valid;
  for (const auto& [environment, flags] : strictest_first) {
    valid = validate(output, environment, flags);
    if (valid || validate(input, environment, flags)) return valid;
  }
  return valid;
}

Result<std::vector<uint32_t>> optimize(Words words, const Flags& passes,
                                       std::string_view environment) {
  // A run consumes the registered passes, so the object cannot be kept.
  spvtools::Optimizer optimizer(parse_environment(environment));
  Error error;
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { error.message = message; });
  if (!optimizer.RegisterPassesFromFlags(passes)) throw std::invalid_argument(error.message);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  std::vector<uint32_t> optimized;
  if (!optimizer.Run(words.data(), words.size(), &optimized, options)) return error;
  return optimized;
}

Result<std::vector<uint32_t>> link_library(const std::vector<std::vector<uint32_t>>& modules) {
  spvtools::Context context(parse_environment(kDefaultEnvironment));
  Error error;
  context.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                 const char* message) { error.message = message; });
  spvtools::LinkerOptions options;
  options.SetCreateLibrary(true);
  options.SetAllowPartialLinkage(true);
  std::vector<uint32_t> linked;
  if (spvtools::Link(context, modules, &linked, options) != SPV_SUCCESS) return error;
  return linked;
}

Result<std::vector<uint32_t>> assemble(std::string_view text, std::string_view environment,
                                       const Flags& flags) {
  uint32_t options = 0;
  for (const std::string& flag : flags) options |= look_up(kAssemblerFlags, flag);
  spv_binary binary = nullptr;
  Diagnostic diagnostic;
  if (spvTextToBinaryWithOptions(context_for(environment), text.data(), text.size(), options,
                                 &binary, &diagnostic.handle) != SPV_SUCCESS) {
    return diagnostic.error();
  }
  const Owned<spv_binary_t> owner(binary, spvBinaryDestroy);
  return std::vector<uint32_t>(binary->code, binary->code + binary->wordCount);
}

Result<std::string> disassemble(Words words, const Flags& flags) {
  uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  for (const std::string& flag : flags) options ^= look_up(kDisassemblerFlags, flag);
  spv_text text = nullptr;
  Diagnostic diagnostic;
  if (spvBinaryToText(context_for(kDefaultEnvironment), words.data(), words.size(), options, &text,
                      &diagnostic.handle) != SPV_SUCCESS) {
    return diagnostic.error();
  }
  const Owned<spv_text_t> owner(text, spvTextDestroy);
  return std::string(text->str, text->length);
}

Result<std::vector<uint32_t>> compile(std::string_view source, std::string_view stage,
                                      const Flags& flags, std::string_view environment) {
  const TemporaryFolder folder;
  const std::string input = folder / ("shader." + std::string(stage));
  const std::string output = folder / "shader.spv";
  write_text(input, source);
  Flags command = {tool_path("glslang"), "-V", "--target-env", std::string(environment)};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), {input, "-o", output});
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) return Error{"glslang failed: " + outcome.out + outcome.err};
  return read_words(output);
}

}  // namespace spry::test::peer
