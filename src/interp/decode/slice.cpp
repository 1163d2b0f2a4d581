#include "interp/decode/slice.hpp"

#include <algorithm>

namespace spry::interp {
namespace {

using binary::Instruction;

bool is_mode(Op op) { return op == Op::ExecutionMode || op == Op::ExecutionModeId; }

bool is_declaration(const Instruction& inst) {
  return inst.result || inst.op == Op::TypeForwardPointer;
}

/// Before SPIR-V 1.4, an entry point does not list the variables that ray tracing finds by itself.
bool is_unlisted(const Instruction& inst, const binary::Header& header) {
  const auto storage = StorageClass(inst.word(3));
  return inst.op == Op::Variable && header.version < 0x10400 &&
         (storage == StorageClass::RayPayloadKHR || storage == StorageClass::CallableDataKHR ||
          storage == StorageClass::HitAttributeKHR);
}

}  // namespace

bool has_no_effect(const Instruction& inst) {
  if (grammar::is_ext_inst(inst.op)) {
    return grammar::is_non_semantic(inst.ext_set) || grammar::is_debug_info(inst.ext_set);
  }
  return inst.op == Op::Nop || inst.op == Op::Line || inst.op == Op::NoLine;
}

void Slicer::read(const binary::ParsedModule& module) {
  module_ = &module;
  first_function_ = 0;
  roots_.clear();
  attached_.clear();
  slice_.clear();
  in_slice_.assign(module.instructions().size(), false);
  sliced_ = {nullptr, false};
  for (const Instruction& inst : module.instructions()) {
    if (inst.op == Op::Function) break;
    ++first_function_;
    const bool is_size = inst.op == Op::Decorate &&
                         Decoration(inst.word(2)) == Decoration::BuiltIn &&
                         BuiltIn(inst.word(3)) == BuiltIn::WorkgroupSize;
    if (is_size || is_unlisted(inst, module.header())) roots_.push_back(&inst);
    if (is_mode(inst.op) || inst.op == Op::TypeForwardPointer || inst.op == Op::DecorateId ||
        inst.op == Op::MemberDecorateIdEXT) {
      attached_.emplace(inst.word(1), &inst);
    }
  }
}

const Slice& Slicer::slice(const Instruction& entry_point, bool all_globals) {
  if (sliced_ == std::pair(&entry_point, all_globals)) return slice_;
  sliced_ = {&entry_point, all_globals};
  for (const Instruction* inst : slice_) in_slice_[module_->index(*inst)] = false;
  slice_.clear();
  add(entry_point);
  for (const Instruction* root : roots_) add(*root);
  for (const Instruction& inst : module_->instructions().first(all_globals ? first_function_ : 0)) {
    if (is_declaration(inst)) add(inst);
  }
  for (size_t next = 0; next < slice_.size(); ++next) {
    const Instruction& inst = *slice_[next];
    for (const binary::Operand operand : module_->operands(inst)) {
      if (grammar::is_id(operand.kind)) follow(inst.word(operand.offset));
    }
  }
  std::sort(slice_.begin(), slice_.end());
  return slice_;
}

void Slicer::add(const Instruction& inst) {
  if (in_slice_[module_->index(inst)] || has_no_effect(inst)) return;
  in_slice_[module_->index(inst)] = true;
  slice_.push_back(&inst);
  if (!inst.result || (module_->index(inst) > first_function_ && inst.op != Op::Function)) return;
  for (auto [at, end] = attached_.equal_range(inst.result); at != end; ++at) {
    const Instruction& attached = *at->second;
    if (!is_mode(attached.op) || attached.word(1) == sliced_.first->word(2)) add(attached);
  }
}

void Slicer::follow(uint32_t id) {
  const Instruction* def = module_->def(id);
  if (!def || in_slice_[module_->index(*def)]) return;
  if (module_->index(*def) < first_function_) return add(*def);
  if (def->op != Op::Function) return;
  for (const Instruction& inst : module_->instructions().subspan(module_->index(*def))) {
    if (inst.op == Op::Function && &inst != def) break;
    add(inst);
  }
}

}  // namespace spry::interp
