// Turns the image at a given binding, and the sampler there if it has one, into a combined image
// sampler. Each load of the image becomes an OpImage of a load of that, and an OpSampledImage of
// the two becomes the load itself. The sampler then has no use left.
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

class SamplerCombiner {
 public:
  explicit SamplerCombiner(Context& context) : context_(context), module_(context.module) {}

  bool run(std::span<const SetAndBinding> bindings) {
    for (const SetAndBinding& binding : bindings) add_pair(binding);
    if (context_.failure || images_.rows().empty()) return false;
    for_each_in_blocks(module_, [&](Inst* inst) { rewrite(inst); });
    for_each_in_blocks(module_, [&](const Inst* inst) { check(inst); });
    if (context_.failure) return false;
    erase_unused(module_, leftovers_);
    replace_variables(context_, samplers_);
    return true;
  }

 private:
  void refuse(const Inst* variable, std::string_view why) {
    context_.refuse("cannot make a combined image sampler of ", context_.describe(variable), ": ",
                    why);
  }

  void add_pair(const SetAndBinding& place) {
    Inst* image = nullptr;
    Inst* sampler = nullptr;
    for (Inst* inst : module_.globals) {
      if (inst->op != Op::Variable || parameter_of(inst, Decoration::DescriptorSet) != place.set ||
          parameter_of(inst, Decoration::Binding) != place.binding)
        continue;
      if (images_.find(inst)) return;  // it is listed twice
      const Inst* type = pointee_of(inst);
      if (is_array(type)) context_.remark(inst, "not combined: it is an array");
      if (type->op != Op::TypeImage && type->op != Op::TypeSampler) continue;
      if (std::exchange(type->op == Op::TypeImage ? image : sampler, inst))
        return refuse(inst, "another of its kind has the same binding");
    }
    if (sampler && !image) refuse(sampler, "no image has its binding");
    if (!image) return;
    if (!can_be_sampled(pointee_of(image))) return refuse(image, "it cannot be sampled");
    image->type = module_.pointer_type(storage_of(image), combined_type(pointee_of(image)));
    images_.set(image, image);
    if (!sampler) return;
    images_.set(sampler, image);
    samplers_[sampler];
  }

  bool can_be_sampled(const Inst* image) const {
    constexpr uint32_t kSampledAt = 4, kStorage = 2;
    return image->literal(kSampledAt) != kStorage &&
           !(Dim(image->literal(0)) == Dim::Buffer && module_.at_least(6));
  }

  Inst* combined_type(Inst* image) {
    for (Inst* inst : module_.globals) {
      if (inst->op == Op::TypeSampledImage && inst->arg(0) == image) return inst;
    }
    return module_.intern(Op::TypeSampledImage, nullptr, {image});
  }

  Inst* image_of(const Inst* value) const {
    Inst* const* image = images_.find(value);
    return image ? *image : nullptr;
  }

  void rewrite(Inst* inst) {
    Inst* source = inst->arg(0);
    Inst* image = image_of(source);
    if (inst->is(kDebug) && any_of(inst->args(), [&](Inst* arg) { return samplers_.count(arg); }))
      return erase(inst);
    if (!image) return follow_type(inst, source->type);
    if (inst->op == Op::CopyObject || (inst->is(kChain) && inst->arg_count == 1)) {
      if (source->block) source->set(inst->flags & kNonUniform);
      replace(inst, source);
    } else if (inst->op == Op::Load) {
      if (source == image) {
        Inst* both = inst->block->insert(inst, module_.clone(inst));
        both->type = pointee_of(image);
        module_.rewrite(inst, Op::Image, {both});
      }
      images_.set(inst, image);
      leftovers_.push_back(inst);
    } else if (inst->op == Op::SampledImage && source->op == Op::Image &&
               image_of(inst->arg(1)) == image) {
      source->arg(0)->set(inst->flags & kNonUniform);
      replace(inst, source->arg(0));
    }
  }

  /// An OpSampledImage may have another Depth than its image, but the load in its place has not.
  static void follow_type(Inst* inst, Inst* source_type) {
    if (inst->op == Op::CopyObject && is_image(source_type)) inst->type = source_type;
    if (inst->op == Op::Image && source_type->op == Op::TypeSampledImage)
      inst->type = source_type->arg(0);
  }

  /// Only the image's value may have other uses.
  void check(const Inst* inst) {
    if (inst->is(kDebug) || inst->op == Op::Load) return;
    for (const Inst* arg : inst->each_arg()) {
      if (!image_of(arg) || arg->op == Op::Image) continue;
      refuse(image_of(arg), is_pointer(arg->type)
                                ? "a pointer to it, or to its sampler, is passed on; inline first"
                                : "its sampler has another use");
    }
  }

  Context& context_;
  Module& module_;
  InstMap<Inst*> images_{module_, context_.scratch};  // of the variables, and of their loads
  Replacements samplers_;
  std::vector<Inst*> leftovers_;
};

}  // namespace

bool combine_image_samplers(Context& context) {
  const auto& lists = context.options.combined_bindings;
  return context.repetition < lists.size() &&
         context.is_fully_known("combine images and samplers") &&
         SamplerCombiner(context).run(lists[context.repetition]);
}

}  // namespace spry::opt
