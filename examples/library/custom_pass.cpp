// A pass of one's own: unsigned division by a power of two becomes a shift. It reads assembly from
// the file that it is given, and prints the optimized module.
#include <bit>
#include <cstdio>
#include <fstream>
#include <iterator>

#include "spry/spry.hpp"

namespace {

namespace edit = spry::edit;

int divisions_to_shifts(edit::Module& module) {
  int count = 0;
  for (edit::Function function : module.functions()) {
    for (edit::Block block : function.blocks()) {
      for (edit::Inst inst : block.instructions()) {
        if (inst.op() != spry::Op::UDiv) continue;
        const uint64_t divisor = inst.operand(1).as_unsigned().value_or(0);
        if (!std::has_single_bit(divisor)) continue;

        const edit::Inst bits = module.constant(inst.type(), std::countr_zero(divisor));
        const edit::Inst shift =
            inst.insert_before(spry::Op::ShiftRightLogical, inst.type(), {inst.operand(0), bits});
        for (const edit::Annotation& decoration : inst.decorations()) {
          shift.decorate(decoration.kind, decoration.parameters);
        }
        inst.replace_all_uses(shift);
        inst.erase();
        ++count;
      }
    }
  }
  return count;
}

spry::Result<std::vector<uint32_t>> rewrite(std::span<const uint32_t> words) {
  edit::Module module;
  if (auto loaded = module.load(words); !loaded) return loaded.error();
  std::printf("; %d rewritten\n", divisions_to_shifts(module));
  if (auto optimized = module.optimize(); !optimized) return optimized.error();
  return module.write();
}

int report(const spry::Error& error) {
  std::fprintf(stderr, "%s\n", error.to_string().c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  if (!file) return report({"usage: example_custom_pass FILE.spvasm"});
  auto words = spry::assemble(std::string(std::istreambuf_iterator<char>(file), {}));
  if (words) words = rewrite(*words);
  if (!words) return report(words.error());
  if (const auto valid = spry::validate(*words); !valid) return report(valid.error());
  const auto text = spry::disassemble(*words);
  if (!text) return report(text.error());
  std::fputs(text->c_str(), stdout);
}
