// Valid modules that use rare extensions stay valid through every tool.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "spry/optimizer.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

void expect_valid_for_both(const char* tool, const Result<std::vector<uint32_t>>& words) {
  SCOPED_TRACE(tool);
  ASSERT_TRUE(words) << words.error().message;
  const Validation own = validate(*words, {Environment("vulkan1.3")});
  EXPECT_TRUE(own) << own.to_string();
  const Result<void> theirs = peer::validate(*words, "vulkan1.3");
  EXPECT_TRUE(theirs) << theirs.error().message;
}

TEST(Extensions, StayValidThroughEveryTool) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const auto paths = list_files(source_path("tests/validate/inputs/extensions"), ".spvasm");
  EXPECT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const auto words = assemble(read_text(path));
    ASSERT_NO_FATAL_FAILURE(expect_valid_for_both("as", words));
    for (const TextForm form : {TextForm::Standard, TextForm::Readable}) {
      const Result<std::string> text = disassemble(*words, {.form = form});
      ASSERT_TRUE(text) << text.error().message;
      expect_valid_for_both("dis", assemble(*text));
    }
    for (const Pass pass : {Pass::Optimize, Pass::OptimizeSize, Pass::SplitDescriptorArrays}) {
      expect_valid_for_both("opt", Optimizer({.passes = {pass}}).run(*words));
    }
    const Result<PreparedModule> prepared = PreparedModule::prepare(*words);
    ASSERT_TRUE(prepared) << prepared.error().message;
    expect_valid_for_both("specialize", Specializer().run(*prepared));
  }
}

}  // namespace
}  // namespace spry::test
