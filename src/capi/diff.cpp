// The difference between two modules.
#include "spry/diff.hpp"

#include "capi/context.hpp"

using namespace spry::capi;

spry_status spry_diff(spry_context* context, const char* flags, spry_words before, spry_words after,
                      spry_text* output) {
  return guard(context, is_there(before) && is_there(after) && output, [&] {
    const auto options = spry::options_from_flags<spry::DiffOptions>(flags ? flags : "");
    if (!options) return context->fail(options.error(), SPRY_BAD_ARGUMENT);
    auto found = spry::diff({before.data, before.count}, {after.data, after.count}, *options);
    if (found) return context->give(std::move(found->text), *output);
    const spry::DiffError& error = found.error();
    return context->fail(error, SPRY_BAD_INPUT,
                         (error.in_after ? "after: " : "before: ") + error.to_string());
  });
}
