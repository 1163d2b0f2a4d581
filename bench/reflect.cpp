// spry::Reflector beside SPIRV-Cross's library.
#ifdef SPRY_PEER_CROSS
#include <spirv_cross/spirv_cross_c.h>

#include "harness.hpp"
#include "spry/reflection.hpp"

namespace spry::bench {
namespace {

struct ReflectSettings : Settings {
  bool json = false;
};

/// Less than spry finds: the resources, and which of them are used. Nothing is asked about any one.
bool find_resources(spvc_compiler compiler) {
  spvc_resources resources = nullptr;
  spvc_set used = nullptr;
  return spvc_compiler_create_shader_resources(compiler, &resources) == SPVC_SUCCESS &&
         spvc_compiler_get_active_interface_variables(compiler, &used) == SPVC_SUCCESS;
}

Output cross_reflect(spvc_context context, peer::Words words, bool json) {
  spvc_parsed_ir module = nullptr;
  spvc_compiler compiler = nullptr;
  const char* text = nullptr;
  const bool done =
      spvc_context_parse_spirv(context, words.data(), words.size(), &module) == SPVC_SUCCESS &&
      spvc_context_create_compiler(context, json ? SPVC_BACKEND_JSON : SPVC_BACKEND_NONE, module,
                                   SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) == SPVC_SUCCESS &&
      (json ? spvc_compiler_compile(compiler, &text) == SPVC_SUCCESS : find_resources(compiler));
  spvc_context_release_allocations(context);
  return done ? Output(std::vector<uint32_t>())
              : Error{spvc_context_get_last_error_string(context)};
}

bool measure_reflection(const ReflectSettings& settings, const Set& set) {
  Reflector reflector;
  spvc_context context = nullptr;
  if (spvc_context_create(&context) != SPVC_SUCCESS) return false;
  const Race::Side spry = [&](peer::Words words) -> Output {
    const Result<Reflection> module = reflector.run(words);
    if (module && settings.json && module->to_json().empty()) return Error{"there is no JSON"};
    return verdict(module);
  };
  const Race::Side peer = [&](peer::Words words) {
    return cross_reflect(context, words, settings.json);
  };
  Race race(settings);
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    race.run(
        module, [&] { return spry(module.words); }, [&] { return peer(module.words); });
  }
  race.run_passes(set, spry, peer);
  spvc_context_destroy(context);
  return race.report(set, settings.json ? "reflect --json" : "reflect");
}

cli::Command reflect_subject() {
  const auto settings = std::make_shared<ReflectSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back({"--json", "", "Have both sides write JSON", &settings->json});
  return {"reflect",
          "spry's reflection beside SPIRV-Cross's",
          {"spry_bench reflect corpus/piglit"},
          options,
          [settings] {
            return for_each_set(*settings,
                                [&](const Set& set) { return measure_reflection(*settings, set); });
          }};
}

const Registration reflect_registration(reflect_subject);

}  // namespace
}  // namespace spry::bench
#endif
