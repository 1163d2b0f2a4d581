// The stages of a pipeline, optimized together.
#include "spry/pipeline.hpp"

#include "capi/context.hpp"

using namespace spry::capi;

spry_status spry_optimize_pipeline(spry_context* context, const char* flags,
                                   const spry_stage* stages, size_t count, spry_words* outputs) {
  bool complete = stages && outputs;
  for (size_t i = 0; complete && i < count; ++i) complete = is_there(stages[i].words);
  return guard(context, complete, [&] {
    auto options = spry::options_from_flags<spry::PipelineOptions>(flags ? flags : "");
    if (!options) return context->fail(options.error(), SPRY_BAD_ARGUMENT);
    const auto about = [](size_t stage) { return "stage " + std::to_string(stage) + ": "; };
    options->on_warning = [&](size_t stage, std::string_view warning) {
      context->warnings += about(stage).append(warning) + '\n';
    };
    std::vector<spry::PipelineStage> given;
    for (const auto& [words, entry_point] : std::span(stages, count))
      given.push_back({{words.data, words.count}, entry_point ? entry_point : ""});
    auto modules = spry::optimize_pipeline(given, *options);
    if (!modules) {
      const spry::PipelineError& error = modules.error();
      return context->fail(error, SPRY_BAD_INPUT, about(error.stage) + error.to_string());
    }
    context->stages = std::move(*modules);
    for (const std::vector<uint32_t>& words : context->stages)
      *outputs++ = {words.data(), words.size()};
    return SPRY_SUCCESS;
  });
}
