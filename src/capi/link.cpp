#include "capi/context.hpp"
#include "spry/linker.hpp"

using namespace spry::capi;

spry_status spry_link(spry_context* context, const char* flags, const spry_link_input* inputs,
                      size_t count, spry_words* output) {
  bool complete = output && (inputs || count == 0);
  for (size_t i = 0; complete && i < count; ++i) complete = is_there(inputs[i].words);
  return guard(context, complete, [&] {
    const auto options = spry::options_from_flags<spry::LinkerOptions>(flags ? flags : "");
    if (!options) return context->fail(options.error(), SPRY_BAD_ARGUMENT);
    std::vector<spry::LinkInput> modules;
    for (const auto& [words, name] : std::span(inputs, count))
      modules.push_back({{words.data, words.count}, name ? name : ""});
    return context->give(spry::link(modules, *options), *output);
  });
}
