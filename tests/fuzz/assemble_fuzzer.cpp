// Any text gives words or located errors, and words that come from text survive printing.
#include <cstdio>
#include <cstdlib>

#include "spry/text.hpp"
#include "support/text_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static spry::Assembler assembler;  // it is kept between runs, as a user's would be
  const std::string text(data, data + size);
  // Most mutations would lose the header, and with it the readable IL's parser.
  for (const std::string& input : {text, "spil 1, spirv 1.6\n" + text}) {
    const auto words = assembler.run(input);
    if (words.has_value() != assembler.errors().empty()) std::abort();
    if (const auto kept = words ? spry::test::survives_text(*words) : spry::Result<void>(); !kept) {
      std::fprintf(stderr, "%s\n", kept.error().to_string().c_str());
      std::abort();
    }
  }
  return 0;
}
