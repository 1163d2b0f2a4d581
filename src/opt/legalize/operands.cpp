// Operands that an HLSL front end cannot get right before the code is inlined and folded: the input
// that is interpolated, the image that an atomic works on, and a texel offset that must be
// constant.
#include "grammar/grammar.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr int kMaxDepth = 8;

/// A pointer, made before `position`, to the input from which `value` was loaded; or null.
Inst* input_of(Context& context, Inst* value, Inst* position) {
  const Inst* load = value->op == Op::CompositeExtract ? value->arg(0) : value;
  if (load->op != Op::Load || !is_input_pointer(load->arg(0))) return nullptr;
  return make_chain(context, position, load->arg(0),
                    value == load ? Literals() : value->literals());
}

bool is_swizzle(const Inst* value) {
  return value->op == Op::VectorShuffle || value->op == Op::CompositeConstruct;
}

bool is_made_of_inputs(const Inst* value, int depth) {
  const Inst* load = value->op == Op::CompositeExtract ? value->arg(0) : value;
  if (load->op == Op::Load) return is_input_pointer(load->arg(0));
  const Insts args = value->args();
  return value->op == Op::Undef ||
         (depth < kMaxDepth && is_swizzle(value) && args.size() <= 4 &&
          all_of(args, [&](const Inst* arg) { return is_made_of_inputs(arg, depth + 1); }));
}

/// Interpolation works lane by lane, so a swizzle is applied to its results.
Inst* interpolate(Context& context, Inst* like, Inst* value) {
  if (value->op == Op::Undef) return value;
  Inst* copy = context.module.clone(is_swizzle(value) ? value : like);
  if (is_swizzle(value)) {
    for (Inst*& arg : copy->args()) arg = interpolate(context, like, arg);
  } else {
    copy->type = value->type;
    copy->set_arg(0, input_of(context, value, like));
  }
  return like->block->insert(like, copy);
}

bool takes_image_operands(const Inst* inst) {
  const grammar::InstructionInfo* info = grammar::find(inst->op);
  return info && any_of(info->operands, [](const auto& operand) {
           return operand.kind == grammar::OperandKind::ImageOperands;
         });
}

/// Where an instruction has its Offset among its arguments, if it has one.
std::optional<size_t> offset_place(const Inst* inst) {
  const auto has = [&](ImageOperands bit) { return (inst->literal(0) & uint32_t(bit)) != 0; };
  if (inst->literal_count != 1 || !has(ImageOperands::Offset) || has(ImageOperands::ConstOffset) ||
      !takes_image_operands(inst))
    return std::nullopt;
  return inst->args_before_literals + has(ImageOperands::Bias) + has(ImageOperands::Lod) +
         2u * has(ImageOperands::Grad);
}

bool is_gather(const Inst* inst) {
  return inst->op == Op::ImageGather || inst->op == Op::ImageDrefGather ||
         inst->op == Op::ImageSparseGather || inst->op == Op::ImageSparseDrefGather;
}

}  // namespace

Inst* offset_to_fold(const Inst* inst) {
  const std::optional<size_t> place = offset_place(inst);
  return place && !is_gather(inst) ? inst->arg(*place) : nullptr;
}

bool fix_texel_pointers(Context& context) {
  bool changed = false;
  for_each_in_blocks(context.module, [&](Inst* inst) {
    if (inst->op != Op::ImageTexelPointer) return;
    const Inst* image = inst->arg(0);
    unsigned flags = image->flags;
    for (int depth = 0; depth < kMaxDepth && image->op == Op::CopyObject; ++depth)
      flags |= (image = image->arg(0))->flags;
    if (image->op != Op::Load || !is_image(image->type) ||
        storage_of(image->arg(0)) != StorageClass::UniformConstant)
      return;
    inst->set_arg(0, image->arg(0));
    inst->set((flags | image->arg(0)->flags) & kNonUniform);
    changed = true;
  });
  return changed;
}

bool fix_interpolants(Context& context) {
  bool changed = false;
  for_each_in_blocks(context.module, [&](Inst* inst) {
    if (!is_interpolation(inst) || !is_made_of_inputs(inst->arg(0), 0)) return;
    substitute(context.module, inst, interpolate(context, inst, inst->arg(0)));
    changed = true;
  });
  return changed;
}

bool fold_image_offsets(Context& context) {
  bool changed = false;
  for_each_in_blocks(context.module, [&](Inst* inst) {
    const std::optional<size_t> place = offset_place(inst);
    const grammar::InstructionInfo* info = place ? grammar::find(inst->arg(*place)->op) : nullptr;
    if (!info || info->op_class != grammar::OpClass::ConstantCreation) return;
    // The two bits are neighbours, so the operand keeps its place.
    inst->literals()[0] ^= uint32_t(ImageOperands::Offset | ImageOperands::ConstOffset);
    changed = true;
  });
  return changed;
}

}  // namespace spry::opt
