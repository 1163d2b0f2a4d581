// Shrinks the module in a text file while it still has a barrier.
#include <fstream>
#include <iostream>
#include <spry/reducer.hpp>
#include <spry/text.hpp>
#include <sstream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const auto words = spry::assemble(text.str());
  if (!words) return std::cerr << words.error().message << '\n', 1;

  const auto has_barrier = [](std::span<const uint32_t> candidate) {
    const auto listing = spry::disassemble(candidate);
    return listing && listing->find("OpControlBarrier") != std::string::npos;
  };
  const auto small = spry::reduce_module(
      *words, has_barrier, {.rules = {.environment = spry::Environment("vulkan1.3")}});
  if (!small) return std::cerr << small.error().to_string() << '\n', 1;
  std::cout << *spry::disassemble(*small);
}
