// Any words print in every form, and an undamaged module survives both forms that assemble.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "spry/text.hpp"
#include "support/text_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // They are kept between runs, as a user's would be.
  static spry::Disassembler disassemblers[] = {
      spry::Disassembler({.color = true,
                          .nested_indent = true,
                          .reorder_blocks = true,
                          .comments = true,
                          .offsets = true}),
      spry::Disassembler({.form = spry::TextForm::Readable}),
      spry::Disassembler({.form = spry::TextForm::Graph}),
  };
  std::vector<uint32_t> words(size / 4);
  std::copy_n(data, 4 * words.size(), reinterpret_cast<uint8_t*>(words.data()));
  for (spry::Disassembler& disassembler : disassemblers) {
    const spry::Listing listing = disassembler.salvage(words);
    for (const spry::Error& fault : listing.faults) {
      if (!fault.word_offset || *fault.word_offset > words.size()) std::abort();
    }
  }
  if (const spry::Result<void> kept = spry::test::survives_text(words); !kept) {
    std::fprintf(stderr, "%s\n", kept.error().to_string().c_str());
    std::abort();
  }
  return 0;
}
