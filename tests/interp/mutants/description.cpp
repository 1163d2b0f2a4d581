#include <map>

#include "interp/mutants/oracle.hpp"
#include "support/strings.hpp"

namespace spry::test {
namespace {

class Describer {
 public:
  explicit Describer(const binary::ParsedModule& module) : module_(module) {
    for (const binary::Instruction& inst : module.instructions()) {
      if (inst.op != Op::Decorate && inst.op != Op::MemberDecorate) continue;
      std::string text(grammar::name(inst.op));
      for (const uint32_t word : inst.words().subspan(2)) append(text, ' ', word);
      decorations_[inst.word(1)].insert(text);
    }
  }

  /// With the definitions in place of the ids, to a depth that ends cycles of pointers.
  std::string text(const binary::Instruction& inst, int depth = 12) {
    // Of a length or a size, only the value is in the interface.
    if (inst.op == Op::Constant) return concat(inst.word(3));
    std::string line(
        grammar::name(inst.op == Op::SpecConstantComposite ? Op::ConstantComposite : inst.op));
    if (depth == 0 || inst.op == Op::Function) return line;
    for (const binary::Operand operand : module_.operands(inst)) {
      if (operand.kind == grammar::OperandKind::IdResult) continue;
      const uint32_t word = inst.word(operand.offset);
      if (!grammar::is_id(operand.kind)) {
        append(line, ' ', word);
      } else if (inst.op != Op::EntryPoint) {
        append(line, " (", text(*module_.def(word), depth - 1), ')');
      }
    }
    for (const std::string& decoration : decorations_[inst.result]) append(line, ' ', decoration);
    return line;
  }

 private:
  const binary::ParsedModule& module_;
  std::map<uint32_t, std::set<std::string>> decorations_;
};

}  // namespace

std::multiset<std::string> describe_interface(const binary::ParsedModule& module) {
  Describer describer(module);
  std::set<uint32_t> visible_constants;
  std::multiset<std::string> lines;
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op == Op::Function) break;
    const auto decoration = Decoration(inst.word(2));
    if (inst.op == Op::Decorate &&
        (decoration == Decoration::SpecId || decoration == Decoration::BuiltIn))
      visible_constants.insert(inst.word(1));
    const auto storage = StorageClass(inst.word(3));
    const bool is_visible = inst.op == Op::Variable ? storage != StorageClass::Private &&
                                                          storage != StorageClass::Workgroup
                                                    : visible_constants.contains(inst.result);
    if (is_visible || inst.op == Op::EntryPoint || inst.op == Op::ExecutionMode ||
        inst.op == Op::ExecutionModeId) {
      lines.insert(describer.text(inst));
    }
  }
  return lines;
}

}  // namespace spry::test
