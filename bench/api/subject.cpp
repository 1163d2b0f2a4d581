// spvtools::Optimizer as programs call it, with spry's libraries and with the peer's.
#include "../harness.hpp"
#include "caller.hpp"

namespace spry::bench {
namespace {

bool measure(const Settings& settings, const Set& set, Registered passes, const char* title) {
  const Race::Side spry = [=](peer::Words words) { return call_spry(passes, words); };
  const Race::Side peer = [=](peer::Words words) { return call_peer(passes, words); };
  Race race(settings);
  Faults invalid;
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    const Output output =
        race.run(
                module, [&] { return spry(module.words); }, [&] { return peer(module.words); })
            .spry;
    if (!output) continue;
    if (const Result<void> valid = peer::stays_valid(module.words, *output); !valid)
      invalid.add(name, valid.error());
  }
  race.run_passes(set, spry, peer);
  const bool passed = race.report(set, title);
  invalid.print("SPRY HAS NO VALID OUTPUT");
  return passed && invalid.empty();
}

cli::Command api_subject() {
  auto settings = std::make_shared<Settings>();
  return {"api",
          "spvtools::Optimizer, new for each module and with validation, in both libraries",
          {"spry_bench api corpus/piglit corpus/llama"},
          settings->options(),
          [settings] {
            return for_each_set(*settings, [&](const Set& set) {
              const bool passed = measure(*settings, set, Registered::PerformancePasses, "api -O");
              return measure(*settings, set, Registered::SinglePasses, "api 20 passes") && passed;
            });
          }};
}

const Registration registration(api_subject);

}  // namespace
}  // namespace spry::bench
