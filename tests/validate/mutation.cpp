#include "validate/mutation.hpp"

#include <algorithm>

namespace spry::test {
namespace {

using binary::Instruction;
using grammar::OperandKind;

class Mutator {
 public:
  Mutator(const binary::ParsedModule& module, std::mt19937_64& random)
      : module_(module), random_(random), words_(module.words().begin(), module.words().end()) {}

  std::vector<uint32_t> run() {
    const size_t choice = below(20);
    if (choice < 9) {
      change_operand(any());
    } else if (choice < 12) {
      change_opcode(any());
    } else if (choice < 14) {
      change_decoration(any_with(
          [](const Instruction& i) { return i.op == Op::Decorate || i.op == Op::MemberDecorate; }));
    } else if (choice < 15) {
      change_operand(any_with([](const Instruction& i) { return i.op == Op::Capability; }));
    } else if (choice < 17) {
      replace(any(), {});
    } else {
      move(any());
    }
    return std::move(words_);
  }

 private:
  // The standard distributions differ between libraries.
  size_t below(size_t bound) { return size_t(random_() % bound); }
  template <class Range>
  const auto& pick(const Range& range) {
    return range[below(range.size())];
  }

  /// Falls back on any instruction if few qualify.
  template <class Predicate>
  const Instruction& any_with(Predicate wanted) {
    for (size_t tries = 0; tries < 4 * module_.instructions().size(); ++tries) {
      if (const Instruction& inst = pick(module_.instructions()); wanted(inst)) return inst;
    }
    return pick(module_.instructions());
  }

  /// Names are many and have few rules, so they come up less often.
  const Instruction& any() {
    return any_with([&](const Instruction& inst) {
      return grammar::find(inst.op)->op_class != grammar::OpClass::Debug || below(8) == 0;
    });
  }

  uint32_t* words_of(const Instruction& inst) { return &words_[module_.offset(inst)]; }

  void replace(const Instruction& inst, const std::vector<uint32_t>& with) {
    const auto at = words_.begin() + ptrdiff_t(module_.offset(inst));
    words_.insert(words_.erase(at, at + inst.size), with.begin(), with.end());
  }

  /// Often an id like the old one, which gets past the shallow rules.
  uint32_t other_id(uint32_t old) {
    const Instruction* def = module_.def(old);
    const size_t likeness = def ? below(4) : 0;
    return any_with([&](const Instruction& inst) {
             return inst.result && inst.result != old &&
                    (likeness == 0 || (likeness == 1   ? inst.op == def->op
                                       : likeness == 2 ? inst.type == def->type
                                                       : !inst.type == !def->type));
           })
        .result;
  }

  void change_operand(const Instruction& inst) {
    if (inst.operand_count == 0) return;
    const binary::Operand operand = pick(module_.operands(inst));
    uint32_t& word = words_of(inst)[operand.offset];
    const grammar::KindInfo& kind = grammar::info(operand.kind);
    if (operand.kind == OperandKind::IdResult && below(8) != 0) return;
    if (grammar::is_id(operand.kind)) {
      word = other_id(word);
    } else if (kind.category == grammar::Category::ValueEnum) {
      // The early enumerants need the fewest capabilities.
      word = pick(kind.enumerants.first(below(kind.enumerants.size()) + 1)).value;
    } else if (kind.category == grammar::Category::BitEnum) {
      word ^= pick(kind.enumerants).value;
    } else if (operand.kind == OperandKind::LiteralExtInstInteger) {
      word = uint32_t(below(82));
    } else {
      const uint32_t choices[] = {0,        word + 1, word - 1,           word * 2,
                                  word / 2, word + 4, uint32_t(below(65))};
      word = pick(std::span(choices));
    }
  }

  void change_opcode(const Instruction& inst) {
    const grammar::InstructionInfo& old = *grammar::find(inst.op);
    const bool same_class = below(2) == 0;
    for (int tries = 0; tries < 2000; ++tries) {
      // The core opcodes come first, and need the fewest capabilities.
      const auto all = grammar::core().instructions;
      const grammar::InstructionInfo& next = pick(all.first(below(4) ? 350 : all.size()));
      if (next.has_type != old.has_type || next.has_result != old.has_result) continue;
      if (same_class && next.op_class != old.op_class) continue;
      *words_of(inst) = binary::first_word(Op(next.number), inst.size);
      if (binary::decode_operands({words_of(inst), inst.size}, {}, [](binary::Operand) {}).ok())
        return;
    }
  }

  void change_decoration(const Instruction& inst) {
    if (inst.op != Op::Decorate && inst.op != Op::MemberDecorate) return;
    const auto all = grammar::info(OperandKind::Decoration).enumerants;
    const grammar::Enumerant& decoration = pick(all.first(below(4) ? 48 : all.size()));
    std::vector<uint32_t> words(inst.data, inst.data + (inst.op == Op::Decorate ? 2 : 3));
    words.push_back(decoration.value);
    for (const grammar::OperandSpec parameter : decoration.parameters) {
      const auto choices = grammar::info(parameter.kind).enumerants;
      words.push_back(choices.empty() ? uint32_t(below(5)) : pick(choices).value);
    }
    words[0] = binary::first_word(inst.op, words.size());
    replace(inst, words);
  }

  void move(const Instruction& inst) {
    const auto all = module_.instructions();
    const size_t near = std::clamp<size_t>(module_.index(inst) + below(17), 8, all.size() + 7) - 8;
    const Instruction& before = below(3) ? all[near] : pick(all);
    uint32_t *from = words_of(inst), *to = words_of(before);
    if (to < from) std::rotate(to, from, from + inst.size);
    if (to > from) std::rotate(from, from + inst.size, to);
  }

  const binary::ParsedModule& module_;
  std::mt19937_64& random_;
  std::vector<uint32_t> words_;
};

}  // namespace

std::vector<uint32_t> mutate(const binary::ParsedModule& module, std::mt19937_64& random) {
  while (true) {
    std::vector<uint32_t> words = Mutator(module, random).run();
    if (!std::equal(words.begin(), words.end(), module.words().begin(), module.words().end()))
      return words;
  }
}

}  // namespace spry::test
