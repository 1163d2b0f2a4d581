// Files and child processes for tests.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spry::test {

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);
/// A program of SPIRV-Tools or glslang, or an empty string if it is not installed.
std::string tool_path(std::string_view name);

/// Skips the test if a tool is missing, which is a failure when the variable CI is set.
#define SPRY_REQUIRE_TOOL(name)                                   \
  if (::spry::test::tool_path(name).empty()) {                    \
    if (::spry::test::in_ci()) FAIL() << (name) << " is missing"; \
    GTEST_SKIP() << (name) << " is missing";                      \
  }
bool in_ci();

std::string read_text(const std::string& path);
std::vector<uint32_t> read_words(const std::string& path);
void write_text(const std::string& path, std::string_view text);
void write_words(const std::string& path, std::span<const uint32_t> words);
/// The files below `folder` whose names end in `suffix`, sorted.
std::vector<std::string> list_files(const std::string& folder, std::string_view suffix);

/// A new folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

struct Outcome {
  int status;  // 128 plus the signal, if one ended the program
  std::string out;
  std::string err;
};

/// Runs a program, with no shell, for at most two minutes of processor time.
Outcome run_program(const std::vector<std::string>& arguments, std::string_view input = {});
Outcome run_spry(std::vector<std::string> arguments, std::string_view input = {});

}  // namespace spry::test
