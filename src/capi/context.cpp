#include "capi/context.hpp"

#include <new>

spry_status spry_context::give(spry::Result<std::vector<uint32_t>> result, spry_words& output) {
  if (!result) return fail(result.error());
  words = std::move(*result);
  output = {words.data(), words.size()};
  return SPRY_SUCCESS;
}

spry_status spry_context::give(spry::Result<std::string> result, spry_text& output) {
  if (!result) return fail(result.error());
  text = std::move(*result);
  output = {text.c_str(), text.size()};
  return SPRY_SUCCESS;
}

spry_status spry_context::fail(const spry::Error& error, spry_status status, std::string shown) {
  message = shown.empty() ? error.to_string() : std::move(shown);
  reason = error.message;
  static_assert(int(spry::ErrorCode::Stopped) == SPRY_ERROR_STOPPED);
  details = {status == SPRY_BAD_ARGUMENT ? SPRY_ERROR_ARGUMENT : spry_error_code(error.code),
             reason.c_str(),
             error.word_offset.value_or(SPRY_NO_OFFSET),
             error.line,
             error.column,
             0};
  return status;
}

const char* spry_version() { return SPRY_VERSION; }

spry_context* spry_context_create() { return new (std::nothrow) spry_context; }

void spry_context_destroy(spry_context* context) { delete context; }

const char* spry_context_error(const spry_context* context) {
  if (!context) return "the context is null";
  return context->details && context->message.empty() ? context->details->message
                                                      : context->message.c_str();
}

const spry_error* spry_context_error_details(const spry_context* context) {
  return context && context->details ? &*context->details : nullptr;
}

const char* spry_context_warnings(const spry_context* context) {
  return context ? context->warnings.c_str() : "";
}

void spry_context_release_memory(spry_context* context) {
  if (context) context->tools = {};
}
