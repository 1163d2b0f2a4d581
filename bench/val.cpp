// spry::Validator beside spirv-val's library.
#include "harness.hpp"
#include "spry/validator.hpp"

namespace spry::bench {
namespace {

struct ValSettings : Settings {
  std::string environment = "vulkan1.3";
  bool cold = false;
  bool passes = false;
};

bool measure(const ValSettings& settings, const Set& set) {
  // Some of Mesa's modules need the scalar layout.
  const peer::Flags flags = {"--scalar-block-layout"};
  const ValidatorOptions options = {.environment = Environment(settings.environment),
                                    .scalar_block_layout = true};
  Validator validator(options);
  Race race(settings);
  const Race::Side spry = [&](peer::Words words) -> Output {
    const Validation validation = settings.cold ? validate(words, options) : validator.run(words);
    return validation ? Output(std::vector<uint32_t>()) : Output(Error(validation.error()));
  };
  const Race::Side peer = [&](peer::Words words) {
    return verdict(peer::validate(words, settings.environment, flags));
  };
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    race.run(
        module, [&] { return spry(module.words); }, [&] { return peer(module.words); });
  }
  if (settings.passes) race.run_passes(set, spry, peer);
  return race.report(set, "val");
}

cli::Command val_subject() {
  const auto settings = std::make_shared<ValSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back(
      {"--target-env", "ENV", "The rules to check (default: vulkan1.3)", &settings->environment});
  options.push_back({"--passes", "", "Also time whole passes over each set", &settings->passes});
  options.push_back({"--cold", "", "Make a new validator for each run", &settings->cold});
  return {"val",
          "spry's validator beside spirv-val",
          {"spry_bench val corpus/piglit corpus/mesa"},
          options,
          [settings] {
            return for_each_set(*settings, [&](const Set& set) { return measure(*settings, set); });
          }};
}

const Registration registration(val_subject);

}  // namespace
}  // namespace spry::bench
