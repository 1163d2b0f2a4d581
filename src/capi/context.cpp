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
  return status;
}

const char* spry_version() { return SPRY_VERSION; }

spry_context* spry_context_create() { return new (std::nothrow) spry_context; }

void spry_context_destroy(spry_context* context) { delete context; }

const char* spry_context_error(const spry_context* context) {
  if (!context) return "the context is null";
  return context->out_of_memory ? "out of memory" : context->message.c_str();
}
