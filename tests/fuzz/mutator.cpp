#include "fuzz/mutator.hpp"

#include <algorithm>
#include <map>

#include "binary/parsed_module.hpp"
#include "fuzz/targets.hpp"
#include "validate/mutation.hpp"

namespace spry::fuzz {
namespace {

using binary::Instruction;
using binary::ParsedModule;

constexpr size_t kBoundWord = 3;
constexpr uint32_t kEdges[] = {
    0,  1,   2,   3,      4,       8,        16,         17,         31,         32,        63,
    64, 255, 256, 0xffff, 0x10000, 0x3fffff, 0x7f800000, 0x7fffffff, 0x80000000, 0xffffffff};

template <class Range>
const auto& pick(const Range& range, std::mt19937_64& random) {
  return range[random() % std::size(range)];
}

bool parse(ParsedModule& module, const std::vector<uint32_t>& words) {
  return module.parse(words) && !module.header().swapped && module.instructions().size() > 1;
}

/// Makes one instruction a word longer or shorter.
std::vector<uint32_t> resize(const ParsedModule& module, std::mt19937_64& random) {
  std::vector<uint32_t> words(module.words().begin(), module.words().end());
  const Instruction& inst = pick(module.instructions(), random);
  const auto first = words.begin() + ptrdiff_t(module.offset(inst));
  const bool grows = inst.size == 1 || random() % 2;
  *first = binary::first_word(inst.op, grows ? inst.size + 1 : inst.size - 1);
  if (grows) {
    words.insert(first + inst.size, inst.word(1 + random() % inst.size));
  } else {
    words.erase(first + inst.size - 1);
  }
  return words;
}

/// The copies' results are new ids. Their other ids become ids of `module`: the same ones if it is
/// its own donor, and otherwise those of like instructions.
std::vector<uint32_t> splice(const ParsedModule& module, const ParsedModule& donor,
                             std::mt19937_64& random) {
  const auto from = donor.instructions().subspan(random() % donor.instructions().size());
  const auto copied =
      from.first(std::min<size_t>(from.size(), 1 + random() % (2U << random() % 4)));
  const auto like = [&](const Instruction* model) -> const Instruction& {
    for (size_t tries = 0; model && tries < module.instructions().size(); ++tries) {
      const Instruction& inst = pick(module.instructions(), random);
      if (inst.op == model->op) return inst;
    }
    return pick(module.instructions(), random);
  };

  std::vector<uint32_t> words(module.words().begin(), module.words().end()), copies;
  std::map<uint32_t, uint32_t> ids;
  for (const Instruction& inst : copied) {
    if (inst.result) ids[inst.result] = words[kBoundWord]++;
  }
  for (const Instruction& inst : copied) {
    const size_t start = copies.size();
    copies.insert(copies.end(), inst.data, inst.data + inst.size);
    for (const binary::Operand operand : donor.operands(inst)) {
      if (!grammar::is_id(operand.kind)) continue;
      uint32_t& id = copies[start + operand.offset];
      const auto [entry, is_new] = ids.try_emplace(id, id);
      if (is_new && &donor != &module) entry->second = std::max(like(donor.def(id)).result, 1U);
      id = entry->second;
    }
  }
  words.insert(words.begin() + ptrdiff_t(module.offset(like(&copied[0]))), copies.begin(),
               copies.end());
  return words;
}

}  // namespace

bool mutate_module(std::vector<uint32_t>& words, std::mt19937_64& random) {
  static ParsedModule module;
  if (!parse(module, words)) return false;
  const Instruction& inst = pick(module.instructions(), random);
  switch (random() % 16) {
    case 0:
    case 1: words[kOptionsWord] = uint32_t(random()); break;
    case 2: words[module.offset(inst) + inst.size - 1] = pick(kEdges, random); break;
    case 3: words = resize(module, random); break;
    case 4:
    case 5: words = splice(module, module, random); break;
    default: words = test::mutate(module, random); break;
  }
  return true;
}

bool splice_modules(std::vector<uint32_t>& words, const std::vector<uint32_t>& donor,
                    std::mt19937_64& random) {
  static ParsedModule module, other;
  if (!parse(module, words) || !parse(other, donor)) return false;
  words = splice(module, other, random);
  return true;
}

}  // namespace spry::fuzz
