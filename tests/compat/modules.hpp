// Modules for the tests of the SPIRV-Tools libraries, and a consumer that keeps what it is told.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <string>
#include <vector>

#include "spirv-tools/libspirv.hpp"
#include "spry/text.hpp"
#include "support/system.hpp"

namespace spry::test {

using Module = std::vector<uint32_t>;

inline Module module_of(std::string_view text) {
  const Result<Module> words = assemble(text);
  EXPECT_TRUE(words) << words.error().to_string();
  return words ? *words : Module();
}

inline Module module_in(std::string_view path) { return module_of(read_text(source_path(path))); }

inline Module swapped(Module module) {
  for (uint32_t& word : module)
    word = std::rotr(word & 0xff00ff, 8) | std::rotl(word & 0xff00ff00, 8);
  return module;
}

inline bool shows(const Module& module, std::string_view text) {
  return disassemble(module)->find(text) != std::string::npos;
}

struct Messages {
  spvtools::MessageConsumer consumer() {
    return [this](spv_message_level_t told, const char*, const spv_position_t&, const char* line) {
      level = told;
      text += std::string(line) + '\n';
    };
  }

  std::string text;
  spv_message_level_t level = SPV_MSG_DEBUG;  // of the last
};

}  // namespace spry::test
