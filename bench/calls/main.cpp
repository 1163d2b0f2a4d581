// The C++ side of bindings/python/tests/bench.py. For each line "CALL COUNT" on standard input, it
// makes that call so many times on the module, with warm tools, and prints the least seconds.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <string>

#include "spry/spry.hpp"

int main(int argc, char** argv) {
  using namespace spry;
  if (argc != 2) {
    std::cerr << "usage: spry_calls MODULE\n";
    return EXIT_FAILURE;
  }
  std::ifstream file(argv[1], std::ios::binary);
  const auto words = read_binary(std::string(std::istreambuf_iterator<char>(file), {}));
  const auto prepared = words ? PreparedModule::prepare(*words) : words.error();
  if (!prepared || prepared->constants().empty()) {
    std::cerr << argv[1] << ": expected a module with a specialization constant\n";
    return EXIT_FAILURE;
  }
  const SpecValue values[] = {{prepared->constants()[0].id, 1}};
  const LinkInput inputs[] = {{*words}};
  const std::string text = *disassemble(*words);

  Validator validator, gate(for_any_device({.lenient = true})), runnable(for_interpreter());
  Optimizer optimizer;
  Specializer specializer;
  Assembler assembler;
  Disassembler disassembler;
  Reflector reflector;
  std::vector<uint32_t> variant;
  const auto specialize = [&](const PreparedModule& module) {
    return bool(specializer.run(module, {.values = values}, variant));
  };
  const std::map<std::string, std::function<bool()>> calls = {
      {"optimize", [&] { return gate.run(*words) && optimizer.run(*words); }},
      {"specialize",
       [&] { return gate.run(*words) && specialize(*PreparedModule::prepare(*words)); }},
      {"variant", [&] { return specialize(*prepared); }},
      {"validate", [&] { return bool(validator.run(*words)); }},
      {"assemble", [&] { return bool(assembler.run(text)); }},
      {"disassemble", [&] { return bool(disassembler.run(*words)); }},
      {"reflect", [&] { return gate.run(*words) && reflector.run(*words); }},
      {"link", [&] { return bool(link(inputs)); }},
      {"diff", [&] { return bool(diff(*words, *words)); }},
      {"verify",
       [&] {
         return runnable.run(*words) && runnable.run(*words) && verify(*words, *words, {.runs = 1});
       }},
  };

  std::string name;
  for (int count = 0; std::cin >> name >> count;) {
    const auto call = calls.find(name);
    std::chrono::duration<double> least = std::chrono::hours(1);
    for (int i = 0; i < count; ++i) {
      const auto start = std::chrono::steady_clock::now();
      if (call == calls.end() || !call->second()) {
        std::cerr << name << " failed\n";
        return EXIT_FAILURE;
      }
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    std::cout << least.count() << std::endl;
  }
}
