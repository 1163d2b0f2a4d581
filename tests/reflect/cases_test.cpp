// Each shader in cases/ is followed by what `spry reflect` prints for it, after a line that has the
// command. SPRY_REFRESH=1 rewrites that.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "support/system.hpp"

namespace spry::test {
namespace {

TEST(Reflect, CasesPrintWhatTheyShow) {
  SPRY_REQUIRE_TOOL("glslang");
  const std::vector<std::string> paths = list_files(source_path("tests/reflect/cases"), "");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const std::string text = read_text(path);
    const size_t command = text.find("\n$ spry ");
    ASSERT_NE(command, text.npos);
    const size_t expected = text.find('\n', command + 1) + 1;

    const TemporaryFolder folder;
    std::string module = folder / std::filesystem::path(path).filename().string();
    write_text(module, text.substr(0, command));
    if (!path.ends_with(".spil")) {
      const Outcome compiled = run_program(
          {tool_path("glslang"), "--target-env", "vulkan1.1", module, "-o", folder / "a.spv"});
      ASSERT_EQ(compiled.status, 0) << compiled.out;
      module = folder / "a.spv";
    }
    std::vector<std::string> arguments;
    std::istringstream words(text.substr(command + 8, expected - command - 8));
    for (std::string word; words >> word;) arguments.push_back(word);
    arguments.push_back(module);

    const Outcome outcome = run_spry(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    if (std::getenv("SPRY_REFRESH")) {
      write_text(path, text.substr(0, expected) + outcome.out);
    } else {
      EXPECT_EQ(outcome.out, text.substr(expected));
    }
  }
}

}  // namespace
}  // namespace spry::test
