// Gives each input in inputs/ to every target that takes its form. A `.txt` file is text for the
// assemblers. Any other is a module in either text form, and a line "; Options: N" in it gives the
// options word.
#include <gtest/gtest.h>

#include "fuzz/targets.hpp"
#include "spry/text.hpp"
#include "support/system.hpp"

namespace spry::fuzz {
namespace {

uint32_t number_after(const std::string& label, const std::string& text, uint32_t otherwise) {
  const size_t at = text.find(label);
  return at == text.npos ? otherwise : uint32_t(std::stoul(text.substr(at + label.size()), {}, 0));
}

TEST(SavedInputs, KeepEveryPromise) {
  const auto paths = test::list_files(test::source_path("tests/fuzz/inputs"), "");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string text = test::read_text(path);
    std::vector<uint32_t> words;
    if (!path.ends_with(".txt")) {
      const auto module = assemble(text, {.preserve_numeric_ids = true});
      ASSERT_TRUE(module) << path << ": " << module.error().to_string();
      words = *module;
      words[kOptionsWord] = number_after("; Options: ", text, 0);
    }
    for (const Target& target : targets()) {
      if (target.on_words && words.empty()) continue;
      const Result<void> kept = target.on_words ? target.on_words(words) : target.on_text(text);
      EXPECT_TRUE(kept) << path << ", " << target.name << ": " << kept.error().to_string();
    }
  }
}

}  // namespace
}  // namespace spry::fuzz
