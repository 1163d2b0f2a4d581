// Scalar replacement of descriptors. A bound array, or a struct that is no buffer, becomes one
// variable for each member that is used, bound where that member was. Each round takes off one
// level of every such variable.
#include <map>

#include "ir/debug.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/memory/locals.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxLevels = 255;

bool is_bundle(const Inst* type) {
  return type->op == Op::TypeStruct && !type->has(kBlock | kBufferBlock);
}

bool is_buffer_or_storage_image(const Inst* variable) {
  constexpr uint32_t kSampledAt = 4, kWithSampler = 1;
  const Inst* type = pointee_of(variable);
  while (is_array(type)) type = type->arg(0);
  if (type->op == Op::TypeImage) return type->literal(kSampledAt) != kWithSampler;
  return type->has(kBlock | kBufferBlock) && (storage_of(variable) == StorageClass::Uniform ||
                                              storage_of(variable) == StorageClass::StorageBuffer);
}

/// Whether the variable that a member becomes needs this decoration of the member. The others are
/// hints, or say where the member lies in its struct.
bool inherits(const Inst* variable, Decoration decoration) {
  if (find_decoration(variable, decoration)) return false;
  switch (decoration) {
    case Decoration::Coherent:
    case Decoration::Volatile: return true;
    case Decoration::NonReadable:
    case Decoration::NonWritable: return is_buffer_or_storage_image(variable);
    default: return false;
  }
}

class DescriptorSplitter {
 public:
  explicit DescriptorSplitter(Context& context) : context_(context), module_(context.module) {}

  bool run() {
    for (Inst* inst : module_.globals) {
      if (inst->is(kType)) count_bindings(inst);
    }
    for (Inst* inst : module_.globals) {
      if (is_candidate(inst)) parts_[inst];
    }
    for (const Inst* inst : module_.trailer) {
      if (inst->op != Op::GraphEntryPointARM) continue;
      for (Inst* port : inst->args()) parts_.erase(port);  // the graph's type has it whole
    }
    if (parts_.empty()) return false;
    narrow_descriptor_loads(context_);
    for_each_in_blocks(module_, [&](Inst* inst) { rewrite_use(inst); });
    if (context_.failure) return false;
    for (Inst* inst : module_.globals) {
      if (parts_.count(inst) && context_.options.preserve_bindings) add_all_parts(inst);
    }
    Replacements replacements;
    for (const auto& [whole, parts] : parts_) {
      std::vector<Inst*>& listed = replacements[whole];
      for (const auto& [index, variable] : parts) listed.push_back(variable);
    }
    replace_variables(context_, replacements);
    return true;
  }

 private:
  bool is_candidate(const Inst* inst) const {
    if (inst->op != Op::Variable || !find_decoration(inst, Decoration::Binding)) return false;
    const Inst* type = pointee_of(inst);
    if (member_count(type) == 0 || !starts_.count(type)) return false;
    // OpenGL also binds loose uniforms and atomic counters.
    const StorageClass storage = storage_of(inst);
    const bool is_resource = storage == StorageClass::UniformConstant
                                 ? !is_plain_data(type)
                                 : storage == StorageClass::Uniform ||
                                       storage == StorageClass::StorageBuffer ||
                                       storage == StorageClass::TileAttachmentQCOM;
    if (!is_resource || inst->arg_count != 0) return false;
    return (type->op == Op::TypeArray && context_.on(Pass::SplitDescriptorArrays)) ||
           (is_bundle(without_arrays(type)) && context_.on(Pass::SplitDescriptorStructs));
  }

  /// Counts stop growing once they are too large for a binding.
  void count_bindings(const Inst* type) {
    std::vector<uint64_t>& starts = starts_[type];
    uint64_t count = is_bundle(type) ? 0 : 1;
    if (type->op == Op::TypeArray) count = member_count(type) * bindings_[type->arg(0)];
    for (const Inst* member : is_bundle(type) ? type->args() : std::span<Inst*>()) {
      starts.push_back(count);
      count += bindings_[member];
    }
    bindings_[type] = std::min<uint64_t>(count, UINT32_MAX);
  }

  void rewrite_use(Inst* inst) {
    const Insts args = inst->args();
    for (size_t i = 0; i < args.size(); ++i) {
      Inst* whole = args[i];
      if (!parts_.count(whole)) continue;
      if (inst->is(kDebug)) return erase(inst);
      if (inst->op == Op::CopyObject || (inst->is(kChain) && args.size() == 1))
        return replace(inst, whole);
      const bool is_base = inst->is(kChain) && i == 0;
      auto index = is_base ? member_index(pointee_of(whole), args[1]) : std::nullopt;
      // Unrolling leaves copies that never run, whose index is past the end.
      if (is_base && !index && scalar_bits(args[1]) && pointee_of(whole)->op == Op::TypeArray)
        index = member_count(pointee_of(whole)) - 1;
      if (!index) {
        return refuse_to_split(whole,
                               is_base ? "an index is no constant" : "it is used as a whole");
      }
      Inst* variable = part(whole, *index);
      if (args.size() == 2 && inst->type == variable->type) return replace(inst, variable);
      inst->set_arg(1, variable);
      return module_.set_args(inst, args.subspan(1));
    }
  }

  void refuse_to_split(const Inst* whole, std::string_view why) {
    context_.refuse("cannot split the descriptor ", context_.describe(whole), ": ", why);
  }

  void add_all_parts(Inst* whole) {
    const uint32_t count = member_count(pointee_of(whole));
    for (uint32_t i = 0; i < count && !context_.failure; ++i) part(whole, i);
  }

  Inst* part(Inst* whole, uint32_t index) {
    Inst*& variable = parts_[whole][index];
    if (variable) return variable;
    if (++added_ > kMaxVariables) refuse_to_split(whole, "that takes too many variables");
    const Inst* type = pointee_of(whole);
    variable = add_part(module_, whole, member_type(type, index), suffix(type, index));
    const uint64_t binding =
        *parameter_of(whole, Decoration::Binding) +
        (is_bundle(type) ? starts_[type][index] : index * bindings_[type->arg(0)]);
    if (binding >= UINT32_MAX) refuse_to_split(whole, "a binding would not fit in 32 bits");
    set_parameter(variable, Decoration::Binding, uint32_t(binding));

    Inst** link = &variable->annotations;
    while (*link) link = &(*link)->next;
    for (const Inst* note = type->annotations; note; note = note->next) {
      if (note->op != Op::MemberDecorate || note->literal(0) != index) continue;
      const auto decoration = Decoration(note->literal(1));
      if (decoration == Decoration::RelaxedPrecision) variable->set(kRelaxedPrecision);
      if (!inherits(variable, decoration)) continue;
      *link = module_.make(Op::Decorate, nullptr, {}, {note->literal(1)});
      link = &(*link)->next;
    }
    return variable;
  }

  static std::string suffix(const Inst* type, uint32_t index) {
    if (!is_bundle(type)) return concat('[', index, ']');
    for (const Inst* note = type->annotations; note; note = note->next) {
      if (note->op == Op::MemberName && note->literal(0) == index)
        return concat('.', binary::read_string(note->literals().subspan(1)));
    }
    return concat('.', index);
  }

  Context& context_;
  Module& module_;
  // These are only looked up, so no output depends on addresses.
  std::map<const Inst*, std::map<uint32_t, Inst*>> parts_;
  std::map<const Inst*, uint64_t> bindings_;             // how many a type takes
  std::map<const Inst*, std::vector<uint64_t>> starts_;  // the first binding of each member
  uint32_t added_ = 0;
};

bool is_descriptor_load(const Inst* inst) {
  return inst->op == Op::Load && (is_aggregate(inst->type) || is_array(inst->type)) &&
         inst->arg(0)->type->op == Op::TypePointer &&
         storage_of(inst->arg(0)) == StorageClass::UniformConstant;
}

}  // namespace

bool narrow_descriptor_loads(Context& context) {
  Module& module = context.module;
  const uint32_t used = module.new_mark();
  bool changed = false;
  for_each_in_blocks(module, [&](Inst* inst) {
    if (inst->op == Op::CompositeExtract && is_descriptor_load(inst->arg(0))) {
      module.rewrite(inst, Op::Load,
                     {make_chain(context, inst, inst->arg(0)->arg(0), inst->literals())});
      changed = true;
    }
    for (Inst* arg : inst->args()) arg->mark = used;
  });
  for_each_in_blocks(module, [&](Inst* inst) {
    if (is_descriptor_load(inst) && inst->mark != used) erase(inst);
  });
  return changed;
}

bool split_descriptors(Context& context) {
  if (!context.is_fully_known("split descriptors")) return false;
  int level = 0;
  while (level < kMaxLevels && !context.failure && DescriptorSplitter(context).run()) ++level;
  return level > 0;
}

}  // namespace spry::opt
