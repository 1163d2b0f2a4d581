// Assembles standard input, optimizes it for size and prints it, through SPIRV-Tools' interface.
#include <iostream>
#include <iterator>
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>

namespace {

std::vector<uint32_t> words;

bool optimize() {
  return spvtools::Optimizer(SPV_ENV_VULKAN_1_2)
      .RegisterSizePasses()
      .Run(words.data(), words.size(), &words);
}

/// It outlives the memory that the libraries keep.
struct Latecomer {
  ~Latecomer() {
    if (!optimize()) std::cout << "the run at exit failed\n";
  }
} latecomer;

}  // namespace

int main() {
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  const spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::vector<uint32_t> linked;
  std::string text;
  const bool done = tools.Assemble(source, &words) &&
                    Link(spvtools::Context(SPV_ENV_VULKAN_1_2), {words}, &linked) == SPV_SUCCESS &&
                    tools.Validate(linked) && optimize() &&
                    tools.Disassemble(words, &text,
                                      SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES |
                                          SPV_BINARY_TO_TEXT_OPTION_INDENT);
  std::cout << text;
  return !done;
}
