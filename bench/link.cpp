// spry::link beside spirv-link's library, on modules that are split first.
#include "harness.hpp"
#include "spry/linker.hpp"
#include "support/split.hpp"

namespace spry::bench {
namespace {

struct LinkSettings : Settings {
  uint64_t parts = 4;
};

bool measure(const LinkSettings& settings, const Set& set) {
  Race race(settings);
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    const auto pieces = test::split_module(module.words, std::max<size_t>(settings.parts, 1));
    std::vector<LinkInput> inputs;
    inputs.reserve(pieces.size());
    for (const std::vector<uint32_t>& piece : pieces) inputs.push_back({piece});
    race.run(
        module,
        [&] { return link(inputs, {.create_library = true, .allow_partial_linkage = true}); },
        [&] { return peer::link_library(pieces); });
  }
  return race.report(set, "link");
}

cli::Command link_subject() {
  const auto settings = std::make_shared<LinkSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back(
      {"--parts", "N", "Split each module into so many (default: 4)", &settings->parts});
  return {"link",
          "spry's linker beside spirv-link",
          {"spry_bench link corpus/mesa"},
          options,
          [settings] {
            return for_each_set(*settings, [&](const Set& set) { return measure(*settings, set); });
          }};
}

const Registration registration(link_subject);

}  // namespace
}  // namespace spry::bench
