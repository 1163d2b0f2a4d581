#include "differential/listing.hpp"

#include <algorithm>
#include <map>

#include "binary/parsed_module.hpp"
#include "support/strings.hpp"

namespace spry::differential {
namespace {

using binary::Instruction;

bool is_debug(const Instruction& inst) {
  switch (inst.op) {
    case Op::String:
    case Op::Name:
    case Op::MemberName:
    case Op::Line:
    case Op::NoLine: return true;
    case Op::ExtInst:
    case Op::ExtInstImport: return grammar::is_non_semantic(inst.ext_set);
    default: return false;
  }
}

/// A line for each instruction of the functions, and for each binding. A type or a constant is
/// spelled out where it is used, and anything else is numbered by its first mention.
class Listing {
 public:
  explicit Listing(std::span<const uint32_t> words) {
    if (!module_.parse(words)) return;
    bool in_code = false;
    std::vector<std::string> bindings;
    for (const Instruction& inst : module_.instructions()) {
      in_code |= inst.op == Op::Function;
      if (in_code && !is_debug(inst)) lines.push_back(spell(inst, true));
      if (inst.op == Op::Decorate && Decoration(inst.word(2)) == Decoration::Binding) {
        bindings.push_back(concat("binding ", inst.word(3)));
      }
    }
    std::ranges::sort(bindings);
    lines.insert(lines.end(), bindings.begin(), bindings.end());
  }

  std::vector<std::string> lines;

 private:
  std::string spell(const Instruction& inst, bool with_result) {
    std::string text(grammar::name(inst.op));
    for (const binary::Operand& operand : module_.operands(inst)) {
      for (const uint32_t word : inst.words().subspan(operand.offset, operand.size)) {
        if (!grammar::is_id(operand.kind)) {
          append(text, ' ', word);
        } else if (with_result || word != inst.result) {
          append(text, ' ', name(word));
        }
      }
    }
    return text;
  }

  const std::string& name(uint32_t id) {
    std::string& known = names_[id];
    if (!known.empty()) return known;
    const Instruction& def = *module_.def(id);
    const std::string_view op = grammar::name(def.op);
    const bool by_value = op.starts_with("OpType") || op.starts_with("OpConstant") ||
                          op.starts_with("OpSpecConstant") || def.op == Op::Undef;
    return known = by_value ? concat('(', spell(def, false), ')') : concat('%', ++numbered_);
  }

  binary::ParsedModule module_;
  std::map<uint32_t, std::string> names_;
  uint32_t numbered_ = 0;
};

}  // namespace

std::vector<uint32_t> without_debug(std::span<const uint32_t> words) {
  binary::ParsedModule module;
  if (!module.parse(words)) return {};
  std::vector<uint32_t> kept(words.begin(), words.begin() + binary::kHeaderWords);
  for (const Instruction& inst : module.instructions()) {
    if (!is_debug(inst)) kept.insert(kept.end(), inst.data, inst.data + inst.size);
  }
  return kept;
}

Result<void> same_code(std::span<const uint32_t> first, std::span<const uint32_t> second) {
  const std::vector<std::string> left = Listing(first).lines, right = Listing(second).lines;
  const auto [one, other] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
  if (one == left.end() && other == right.end()) return {};
  return Error{concat("line ", one - left.begin(), " of ", left.size(), " is `",
                      one == left.end() ? "" : *one, "`, and of ", right.size(), " `",
                      other == right.end() ? "" : *other, '`')};
}

}  // namespace spry::differential
