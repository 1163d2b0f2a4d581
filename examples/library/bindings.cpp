// Prints each Binding decoration of the module in a text file.
#include <fstream>
#include <iostream>
#include <spry/instructions.hpp>
#include <spry/text.hpp>
#include <sstream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const auto words = spry::assemble(text.str());
  if (!words) return std::cerr << words.error().message << '\n', 1;

  const auto done = spry::decode_instructions(*words, [](const spry::DecodedInstruction& inst) {
    const auto value = [&](size_t i) { return inst.value(inst.operands[i]); };
    if (inst.op == spry::Op::Decorate && spry::Decoration(value(1)) == spry::Decoration::Binding)
      std::cout << '%' << value(0) << " has binding " << value(2) << '\n';
    return true;
  });
  if (!done) std::cerr << done.error().to_string() << '\n';
  return !done;
}
