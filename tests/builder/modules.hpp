// What the tests of the builder and of the editable IR share.
#pragma once

#include <gtest/gtest.h>

#include "binary/parsed_module.hpp"
#include "spry/spry.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {

using ModuleWords = std::vector<uint32_t>;

inline size_t count_of(Op op, const ModuleWords& words) {
  size_t count = 0;
  for (size_t at = 5; at < words.size(); at += words[at] >> 16)
    count += binary::opcode_of(words[at]) == op;
  return count;
}

inline std::string text_of(const ModuleWords& words) {
  const auto text = disassemble(words, {.header = false, .indent = false});
  return text ? *text : text.error().message;
}

inline bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// The words, which spirv-val must accept.
template <class Words>
ModuleWords valid(const Result<Words>& result) {
  EXPECT_TRUE(result) << result.error().message;
  if (!result) return {};
  ModuleWords words(result->begin(), result->end());
  const Result<void> verdict = peer::validate(words);
  EXPECT_TRUE(verdict) << verdict.error().message << "\n" << text_of(words);
  return words;
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

inline std::vector<ModuleWords> example_shaders() {
  std::vector<ModuleWords> modules;
  for (const std::string& path : list_files(source_path("examples/shaders"), ".spvasm"))
    modules.push_back(valid(assemble(read_text(path))));
  EXPECT_FALSE(modules.empty());
  return modules;
}

class WithPeers : public testing::Test {
  void SetUp() override { SPRY_REQUIRE_TOOL("spirv-val"); }
};

}  // namespace spry::test
