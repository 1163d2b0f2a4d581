// spry_mutants: the comparison with spirv-val, at any size and on any folders.
#include <cstdio>

#include "cli/parser.hpp"
#include "support/system.hpp"
#include "validate/comparison.hpp"

int main(int argc, char** argv) {
  using namespace spry;
  std::vector<std::string> folders;
  std::string cache, examples;
  uint64_t count = 10000, seed = 1;
  const auto run = [&] {
    test::Comparison comparison(cache);
    for (const std::string& folder : folders) comparison.run(folder, count, seed);
    std::fputs(comparison.report().c_str(), stdout);
    for (const auto* groups : {&comparison.rejected_by_peer, &comparison.rejected_by_spry_alone}) {
      for (const auto& [rule, group] : *groups) {
        if (examples.empty() || !group.wrong) continue;
        test::write_words(examples + "/" + std::to_string(group.first_wrong) + ".spv", group.words);
      }
    }
    return comparison.meets_targets() ? cli::kSuccess : cli::kFailure;
  };
  const cli::Command compare = {
      "compare",
      "Compare the verdicts of spry and spirv-val on modules and their mutants",
      {"spry_mutants compare corpus/piglit corpus/mesa --count 50000 --cache build/verdicts"},
      {{"FOLDER", "", "Folders of .spv files", &folders, true},
       {"--count", "N", "Mutants for each folder", &count},
       {"--seed", "N", "Chooses the mutants", &seed},
       {"--cache", "FILE", "Keeps spirv-val's verdicts between runs", &cache},
       {"--examples", "FOLDER", "Gets one misjudged mutant of each group", &examples}},
      run};
  return cli::parse_and_run({"spry_mutants", "the validator beside spirv-val", {compare}}, argc,
                            argv);
}
