// The validator.
#include <optional>

#include "handles.hpp"
#include "pool.hpp"

using namespace spry;
using namespace spry::compat;

namespace {

struct KeptValidator {
  ValidatorOptions rules;
  std::optional<Validator> validator;
};

Validation validate_with_kept_memory(Words words, const ValidatorOptions& rules) {
  std::unique_ptr<KeptValidator> kept = Pool<KeptValidator>::take();
  if (!kept->validator || kept->rules != rules) kept->validator.emplace(kept->rules = rules);
  Validation validation = kept->validator->run(words);
  Pool<KeptValidator>::give_back(std::move(kept), words.size());
  return validation;
}

/// spry does not sort its rules as SPIRV-Tools does, so most have the one code.
spv_result_t code_of(const Error& error, Words words, const Environment& environment) {
  const Result<ModuleHeader> header = decode_header(words);
  if (header && !environment.takes(header->version)) return SPV_ERROR_WRONG_VERSION;
  return error.code == ErrorCode::Invalid ? SPV_ERROR_INVALID_DATA : SPV_ERROR_INVALID_BINARY;
}

/// The validation layers look for the VUID at the start. The position is given apart.
std::string message_of(ValidationError error) {
  if (!error.vuid.empty()) error.message = '[' + error.vuid + "] " + error.message;
  error.vuid.clear();
  error.word_offset.reset();
  return error.to_string();
}

}  // namespace

spv_result_t spvValidateWithOptions(const spv_const_context context,
                                    const spv_const_validator_options options,
                                    const spv_const_binary binary, spv_diagnostic* diagnostic) {
  if (!context || !binary) return SPV_ERROR_INVALID_POINTER;
  const Reporter reporter(*context, diagnostic);
  const Words words = words_at(binary->code, binary->wordCount);
  ValidatorOptions rules = options ? options->rules : spv_validator_options_t().rules;
  rules.environment = context->environment;
  // Warnings are dropped: callers take any message for a failure.
  const Validation validation = validate_with_kept_memory(words, rules);
  if (validation) return SPV_SUCCESS;
  const ValidationError& error = validation.error();
  return reporter.fail(code_of(error, words, rules.environment), message_of(error),
                       position_of(error, words));
}

spv_result_t spvValidate(const spv_const_context context, const spv_const_binary binary,
                         spv_diagnostic* diagnostic) {
  return spvValidateWithOptions(context, nullptr, binary, diagnostic);
}

spv_result_t spvValidateBinary(const spv_const_context context, const uint32_t* words,
                               const size_t word_count, spv_diagnostic* diagnostic) {
  spv_const_binary_t binary = {words, word_count};
  return spvValidate(context, &binary, diagnostic);
}
