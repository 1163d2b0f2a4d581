#include "interp/decode/decorations.hpp"

#include <algorithm>

namespace spry::interp {
namespace {

bool is_ignored(Decoration decoration) {
  switch (decoration) {
    case Decoration::ColMajor:  // which is the default
    case Decoration::NonUniform:
    case Decoration::CounterBuffer:
    case Decoration::UserSemantic:
    case Decoration::UserTypeGOOGLE:
    case Decoration::LinkageAttributes: return true;
    default: return false;
  }
}

}  // namespace

void Decorated::add(Decoration decoration, uint32_t value) {
  if (position(decoration) == kKept.size()) {
    // Repeats would make groups quadratic.
    const auto same = [&](const auto& other) { return other.first == decoration; };
    if (std::none_of(qualifiers.begin(), qualifiers.end(), same))
      qualifiers.emplace_back(decoration, value);
    return;
  }
  present_ |= 1u << position(decoration);
  values_[position(decoration)] = value;
}

void Decorations::read(const binary::ParsedModule& module) {
  module_ = &module;
  rows_.assign(1, {});
  row_of_instruction_.assign(module.instructions().size(), 0);
  row_of_member_.clear();
  for (const binary::Instruction& inst : module.instructions()) {
    switch (inst.op) {
      case Op::Decorate: add(inst.word(1), kNone, Decoration(inst.word(2)), inst.word(3)); break;
      case Op::DecorateId:  // a qualifier's operand must be the same in every module
        if (Decoration(inst.word(2)) == Decoration::ArrayStrideIdEXT)
          add(inst.word(1), kNone, Decoration::ArrayStrideIdEXT, inst.word(3));
        break;
      case Op::MemberDecorate:
      case Op::MemberDecorateIdEXT:
        add(inst.word(1), inst.word(2), Decoration(inst.word(3)), inst.word(4));
        break;
      case Op::GroupDecorate:
        for (size_t i = 2; i < inst.size; ++i) apply_group(inst.word(1), inst.word(i), kNone);
        break;
      case Op::GroupMemberDecorate:
        for (size_t i = 2; i < inst.size; i += 2) {
          apply_group(inst.word(1), inst.word(i), inst.word(i + 1));
        }
        break;
      case Op::Function: return;
      default: break;
    }
  }
}

const Decorated& Decorations::of(const binary::Instruction& type, uint32_t member) const {
  const auto found = row_of_member_.find({type.result, member});
  return rows_[found == row_of_member_.end() ? 0 : found->second];
}

void Decorations::add(uint32_t id, uint32_t member, Decoration decoration, uint32_t value) {
  const binary::Instruction* target = module_->def(id);
  if (!target || is_ignored(decoration)) return;
  uint32_t& row =
      member == kNone ? row_of_instruction_[module_->index(*target)] : row_of_member_[{id, member}];
  if (!row) {
    row = static_cast<uint32_t>(rows_.size());
    rows_.emplace_back();
  }
  rows_[row].add(decoration, value);
}

void Decorations::apply_group(uint32_t group, uint32_t id, uint32_t member) {
  const binary::Instruction* source = module_->def(group);
  if (!source) return;
  const Decorated decorated = of(*source);  // a copy, since adding may move the rows
  for (const Decoration decoration : Decorated::kKept) {
    if (decorated.has(decoration)) add(id, member, decoration, decorated.get(decoration));
  }
  for (const auto& [decoration, value] : decorated.qualifiers) add(id, member, decoration, value);
}

}  // namespace spry::interp
