// What the opaque handles of libspirv.h hold, and how a failure reaches the caller. Each of the
// three libraries has its own copy of this code.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "spirv-tools/libspirv.hpp"
#include "spry/instructions.hpp"
#include "spry/validator.hpp"

struct spv_context_t {
  spry::Environment environment;
  spvtools::MessageConsumer consumer;
};

struct spv_validator_options_t {
  /// A module that SPIRV-Tools accepts must stay valid. The environment comes from the context.
  spry::ValidatorOptions rules = {.lenient = true, .max_errors = 1};
};

struct spv_optimizer_options_t {
  bool validates = true;
  spv_validator_options_t validator;
  uint32_t max_id_bound = kDefaultMaxIdBound;
  bool preserve_bindings = false;
  bool preserve_spec_constants = false;
};

namespace spry::compat {

using Words = std::span<const uint32_t>;

inline constexpr uint32_t kMagic = 0x07230203;

/// A loader's search path may pair one of these libraries with SPIRV-Tools' own libSPIRV-Tools,
/// whose handles hold something else.
inline bool has_own_handles() {
  return std::string_view(spvSoftwareVersionDetailsString()).starts_with("spry ");
}

/// Null is no module, whatever its size is said to be.
inline Words words_at(const uint32_t* data, size_t size) { return {data, data ? size : 0}; }

/// SPIRV-Tools counts a module's instructions, from 1, where spry counts its words.
inline spv_position_t position_of(const Error& error, Words words) {
  size_t count = 0;
  for (size_t at = ModuleHeader::kWords;
       at <= error.word_offset.value_or(0) && at < words.size();) {
    const uint32_t length =
        words[0] == kMagic ? words[at] >> 16 : (words[at] & 0xff) << 8 | (words[at] >> 8 & 0xff);
    ++count;
    at = length ? at + length : words.size();
  }
  return {0, 0, count};
}

/// Takes the messages of one call: to its diagnostic if it has one, or else to the consumer.
class Reporter {
 public:
  explicit Reporter(const spv_context_t& context, spv_diagnostic* diagnostic = nullptr)
      : consumer_(context.consumer), diagnostic_(diagnostic) {
    if (diagnostic_) *diagnostic_ = nullptr;
  }

  void tell(spv_message_level_t level, const std::string& message,
            spv_position_t position = {}) const {
    if (consumer_) consumer_(level, "input", position, message.c_str());
  }

  /// Gives `code`.
  spv_result_t fail(spv_result_t code, const std::string& message,
                    spv_position_t position = {}) const {
    if (diagnostic_) {
      *diagnostic_ = spvDiagnosticCreate(&position, message.c_str());
      (*diagnostic_)->isTextSource = code == SPV_ERROR_INVALID_TEXT;
    } else {
      tell(SPV_MSG_ERROR, message, position);
    }
    return code;
  }

  spv_result_t fail(const Error& error, Words words) const {
    return fail(SPV_ERROR_INVALID_BINARY, error.message, position_of(error, words));
  }

 private:
  const spvtools::MessageConsumer& consumer_;
  spv_diagnostic* diagnostic_;
};

/// For spvBinaryDestroy.
inline spv_binary new_binary(Words words) {
  auto* binary = new spv_binary_t{new uint32_t[words.size()], words.size()};
  std::copy(words.begin(), words.end(), binary->code);
  return binary;
}

}  // namespace spry::compat
