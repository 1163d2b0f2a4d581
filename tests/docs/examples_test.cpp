// Runs the `shell-session` blocks of the docs, and compares what they print.
#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "support/system.hpp"

namespace spry::test {
namespace {

namespace fs = std::filesystem;

struct Exchange {
  std::string command;
  std::string output;
};

std::vector<Exchange> exchanges_in(const std::string& page) {
  std::vector<Exchange> exchanges;
  std::istringstream lines(read_text(page));
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```shell-session";
    } else if (is_inside && line.starts_with("$ ")) {
      exchanges.push_back({line.substr(2), ""});
    } else if (is_inside && line.starts_with("> ") && exchanges.back().output.empty()) {
      exchanges.back().command += '\n' + line.substr(2);
    } else if (is_inside) {
      exchanges.back().output += line + '\n';
    }
  }
  return exchanges;
}

/// In `expected`, "..." stands for any text.
bool matches(std::string_view expected, std::string_view actual) {
  const size_t gap = expected.find("...");
  if (gap == std::string_view::npos) return expected == actual;
  if (!actual.starts_with(expected.substr(0, gap))) return false;
  for (size_t rest = gap; rest <= actual.size(); ++rest) {
    if (matches(expected.substr(gap + 3), actual.substr(rest))) return true;
  }
  return false;
}

TEST(Docs, ExamplesPrintWhatTheyShow) {
  SPRY_REQUIRE_TOOL("glslang");
  const std::string path =
      build_path("") + ":" + fs::path(tool_path("glslang")).parent_path().string();
  size_t commands = 0;
  for (const std::string& page : list_files(source_path("docs"), ".md")) {
    const TemporaryFolder folder;
    fs::create_directory_symlink(source_path("examples"), folder / "examples");
    for (const auto& [command, output] : exchanges_in(page)) {
      const Outcome outcome =
          run_program({"/bin/bash", "-c", R"(cd "$1"; PATH=$2:$PATH; eval "$3" 2>&1)", "bash",
                       folder / "", path, command});
      EXPECT_TRUE(matches(output, outcome.out)) << page << "\n$ " << command << '\n' << outcome.out;
      ++commands;
    }
  }
  EXPECT_GT(commands, 0u);
}

}  // namespace
}  // namespace spry::test
