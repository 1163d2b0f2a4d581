// Removes the struct members that nothing selects. The others keep their Offset decorations, so in
// a buffer the dead ones become padding. A struct stays whole if anything but a load, a chain or a
// composite instruction sees it, or if another stage or a layout without offsets depends on it.
#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr uint32_t kDead = UINT32_MAX;

bool is_built(const Inst* inst) {
  return inst->op == Op::CompositeConstruct || inst->op == Op::ConstantComposite ||
         inst->op == Op::SpecConstantComposite;
}

bool is_buffer(StorageClass storage) {
  return storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
         storage == StorageClass::PushConstant;
}

/// Whether others count on the place of each member. In a buffer, only a block must have offsets.
bool has_fixed_layout(Inst* variable) {
  return analysis::is_exported(variable) ||
         find_decoration(variable, Decoration::LinkageAttributes) ||
         (is_buffer(storage_of(variable)) && variable->type->op == Op::TypePointer &&
          !without_arrays(pointee_of(variable))->has(kBlock | kBufferBlock));
}

class MemberRemover {
 public:
  explicit MemberRemover(Context& context)
      : context_(context),
        module_(context.module),
        structs_(context.module, context.scratch),
        work_(context.scratch),
        whole_(module_.new_mark()) {}

  bool run() {
    if (!module_.facts.shader || module_.facts.has_unknown || module_.trailer.first) return false;
    for (Inst* type : module_.globals) {
      if (type->op == Op::TypeStruct)
        structs_.set(type, context_.scratch.array<uint32_t>(type->arg_count, kDead));
    }
    for_each_inst([&](Inst* inst) { note_uses(inst); });
    if (!number_members() || !context_.fuel.spend()) return false;
    // Paths are followed through the old types, so those change last.
    for_each_inst([&](Inst* inst) { renumber(inst); });
    for (const auto& [type, numbers] : structs_.rows()) shrink_struct(type, numbers);
    module_.reintern();
    return true;
  }

 private:
  template <class Visit>
  void for_each_inst(Visit visit) {
    for (Inst* inst : module_.globals) visit(inst);
    for (const Function* function : module_.functions) {
      visit(function->inst);
      for (Inst* inst : function->insts()) visit(inst);
    }
  }

  /// Calls `visit(numbers, i, member)` for each index of `inst` that selects a struct's member.
  template <class Visit>
  void for_each_selection(Inst* inst, Visit visit) {
    const bool is_chain = inst->is(kChain);
    const bool is_length = inst->op == Op::ArrayLength;
    const Inst* type = is_chain || is_length ? pointee_of(inst->arg(0))
                                             : inst->arg(inst->op == Op::CompositeInsert)->type;
    for (size_t i = is_chain; i < (is_chain ? inst->arg_count : inst->literal_count); ++i) {
      const uint64_t index = is_chain ? scalar_bits(inst->arg(i)).value_or(0) : inst->literal(i);
      const std::span<uint32_t>* numbers = structs_.find(type);
      if (numbers && index < numbers->size()) visit((*numbers)[index], i);
      type = member_type(type, uint32_t(index));
    }
  }

  static bool selects(const Inst* inst) {
    return inst->is(kChain) || inst->op == Op::CompositeExtract ||
           inst->op == Op::CompositeInsert || inst->op == Op::ArrayLength;
  }

  void keep_whole(Inst* type) {
    for (work_.push_back(type); !work_.empty();) {
      Inst* next = work_.pop_back();
      if (!next->is(kType) || next->mark == whole_) continue;
      next->mark = whole_;
      work_.append(Insts(next->args()));
    }
  }

  void note_uses(Inst* inst) {
    if (selects(inst))
      return for_each_selection(inst, [](uint32_t& number, size_t) { number = 0; });
    if (is_built(inst) || inst->is(kDebug)) return;
    switch (inst->op) {
      case Op::TypePointer: return keep_if_shared(inst);
      case Op::Store:
        return is_own_memory(storage_of(inst->arg(0))) && inst->arg(0)->type->op == Op::TypePointer
                   ? void()
                   : keep_whole(inst->arg(1)->type);
      case Op::Load:
        return inst->arg(0)->type->op == Op::TypePointer && inst->is(kRemovable) &&
                       !inst->type->has(kVolatile)
                   ? void()
                   : keep_whole(inst->type);
      case Op::Variable: return has_fixed_layout(inst) ? keep_whole(inst->type) : void();
      case Op::Function:
        return find_decoration(inst, Decoration::LinkageAttributes) ? keep_whole(inst->arg(0))
                                                                    : void();
      case Op::Phi:
      case Op::Select:
      case Op::CopyObject:
      case Op::Undef:
      case Op::ConstantNull:
      case Op::FunctionCall:
      case Op::ReturnValue: return;
      default:
        if (inst->is(kType)) return;
        keep_whole(inst->type);
        for (Inst* arg : inst->args()) keep_whole(arg->is(kType) ? arg : arg->type);
    }
  }

  void keep_if_shared(Inst* pointer_type) {
    const auto storage = StorageClass(pointer_type->literal(0));
    if (is_buffer(storage) ? context_.options.preserve_bindings
                           : !is_own_memory(storage) && storage != StorageClass::Workgroup)
      keep_whole(pointer_type);
  }

  /// Gives each live member its new index. False if all are live.
  bool number_members() {
    bool any_dead = false;
    for (const auto& [type, numbers] : structs_.rows()) {
      uint32_t next = 0;
      for (uint32_t& number : numbers)
        number = number != kDead || type->mark == whole_ ? next++ : kDead;
      if (next == 0 && !numbers.empty()) numbers[0] = next++;
      any_dead |= next < numbers.size();
    }
    return any_dead;
  }

  static void drop_dead_args(Inst* inst, std::span<const uint32_t> numbers) {
    uint16_t kept = 0;
    for (size_t i = 0; i < inst->arg_count && i < numbers.size(); ++i) {
      if (numbers[i] != kDead) inst->set_arg(kept++, inst->arg(i));
    }
    inst->arg_count = kept;
  }

  void renumber(Inst* inst) {
    if (const std::span<uint32_t>* numbers = is_built(inst) ? structs_.find(inst->type) : nullptr)
      drop_dead_args(inst, *numbers);
    if (!selects(inst)) return;
    for_each_selection(inst, [&](uint32_t number, size_t i) {
      if (inst->is(kChain)) {
        inst->set_arg(i, make_scalar(module_, inst->arg(i)->type, number));
      } else {
        inst->literals()[i] = number;
      }
    });
  }

  static void shrink_struct(Inst* type, std::span<const uint32_t> numbers) {
    drop_dead_args(type, numbers);
    for (Inst** link = &type->annotations; *link;) {
      Inst* note = *link;
      const bool is_numbered = is_on_member(note) && note->literal(0) < numbers.size();
      if (is_numbered && numbers[note->literal(0)] == kDead) {
        *link = note->next;
        continue;
      }
      if (is_numbered) note->literals()[0] = numbers[note->literal(0)];
      link = &note->next;
    }
  }

  Context& context_;
  Module& module_;
  InstMap<std::span<uint32_t>> structs_;  // each member's new index, or kDead
  Vec<Inst*> work_;
  const uint32_t whole_;
};

}  // namespace

bool remove_dead_members(Context& context) { return MemberRemover(context).run(); }

}  // namespace spry::opt
