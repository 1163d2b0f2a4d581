// spry's assembler and disassembler beside spirv-as and spirv-dis: time, and whether they agree.
#include <algorithm>
#include <cstdio>

#include "harness.hpp"
#include "spry/text.hpp"
#include "support/text_checks.hpp"

namespace spry::bench {
namespace {

struct TextSettings : Settings {
  bool check = false;
};

size_t count_lines(const Result<std::string>& text) {
  return text ? size_t(std::count(text->begin(), text->end(), '\n')) : 0;
}

bool check(const Set& set) {
  Faults faults;
  size_t standard_lines = 0;
  size_t readable_lines = 0;
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    for (const auto& verify : {test::prints_as_peer, test::assembles_as_peer,
                               test::survives_standard, test::survives_readable}) {
      if (const Result<void> result = verify(module.words); !result)
        faults.add(name, result.error());
    }
    standard_lines += count_lines(disassemble(module.words, {.header = false}));
    readable_lines += count_lines(disassemble(module.words, {.form = TextForm::Readable}));
  }
  std::printf("%s: %zu modules checked; the readable IL has %zu lines for %zu, %.1f%% fewer\n",
              set.name.c_str(), set.names.size(), readable_lines, standard_lines,
              100 - 100.0 * double(readable_lines) / double(standard_lines));
  faults.print("FAULTS");
  return faults.empty();
}

/// The peer has only standard assembly, so the readable IL races against that of the same module.
bool race(const Settings& settings, const Set& set, TextForm form, const std::string& suffix) {
  Disassembler disassembler({.form = form});
  Assembler assembler;
  Race printing(settings);
  Race parsing(settings);
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    printing.run(
        module, [&] { return verdict(disassembler.run(module.words)); },
        [&] { return verdict(peer::disassemble(module.words)); });
    const Result<std::string> ours = disassembler.run(module.words);
    const Result<std::string> standard = disassemble(module.words);
    if (!ours || !standard) continue;
    parsing.run(
        module, [&] { return assembler.run(*ours); }, [&] { return peer::assemble(*standard); });
  }
  const bool printed = printing.report(set, "dis" + suffix);
  return parsing.report(set, "as" + suffix) && printed;
}

cli::Command text_subject() {
  auto settings = std::make_shared<TextSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back({"--check", "", "Do not time: compare outputs, try round trips and count lines",
                     &settings->check});
  return {"text",
          "spry's assembler and disassembler beside spirv-as and spirv-dis",
          {"spry_bench text corpus/piglit corpus/llama corpus/mesa",
           "spry_bench text --check corpus/piglit"},
          options,
          [settings] {
            return for_each_set(*settings, [&](const Set& set) {
              if (settings->check) return check(set);
              const bool standard = race(*settings, set, TextForm::Standard, "");
              return race(*settings, set, TextForm::Readable, " (readable)") && standard;
            });
          }};
}

const Registration registration(text_subject);

}  // namespace
}  // namespace spry::bench
