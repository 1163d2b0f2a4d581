// Parts each combined image sampler, or array of them, into an image and a sampler with the same
// decorations. Variables, parameters, chains and loads are all doubled. An OpSampledImage puts the
// two together again just before an instruction that samples.
#include "grammar/grammar.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// The universal limit.
constexpr size_t kMaxParameters = 255;

class SamplerSplitter {
 public:
  explicit SamplerSplitter(Context& context) : context_(context), module_(context.module) {}

  bool run() {
    std::vector<Inst*> globals;
    for (Inst* inst : module_.globals) globals.push_back(inst);
    find_combined_types(globals);
    Replacements variables;
    for (Inst* inst : globals) {
      if (inst->op != Op::Variable || !is_pointer(inst->type) || !is_combined(inst->type)) continue;
      const Parts types = types_for(pointee_of(inst));
      const Parts parts = {add_part(module_, inst, types.image, "_image"),
                           add_part(module_, inst, types.sampler, "_sampler")};
      variables[inst] = {parts.image, parts.sampler};
      parts_.set(inst, parts);
    }
    for (Function* function : module_.functions) split_parameters(*function);
    if (parts_.rows().empty()) return false;
    for_each_in_blocks(module_, [&](Inst* inst) { rewrite(inst); });
    for_each_in_blocks(module_, [&](const Inst* inst) {
      for (const Inst* arg : inst->each_arg()) {
        if (parts_.find(arg) && !inst->is(kDebug)) refuse(arg, inst);
      }
    });
    if (context_.failure) return false;

    // Debug information goes on to describe the image.
    for_each_inst(module_, [&](const Inst* inst) {
      for (Inst*& arg : inst->is(kDebug) ? inst->args() : std::span<Inst*>()) {
        if (const Parts* parts = parts_.find(arg)) arg = parts->image;
      }
    });
    replace_variables(context_, variables);
    remove_unused_types();
    if (has_new_signatures_) merge_equal_constants(context_);
    return true;
  }

 private:
  struct Parts {
    Inst* image = nullptr;
    Inst* sampler = nullptr;
  };

  void refuse(const Inst* value, const Inst* user) {
    context_.refuse("cannot split the combined image sampler ", context_.describe(value), ": ",
                    grammar::name(user->op), " needs it whole");
  }

  bool is_combined(const Inst* type) const { return types_.find(type); }

  void find_combined_types(Insts globals) {
    for (Inst* type : globals) {
      if (type->op == Op::TypeSampler) sampler_type_ = type;
      const bool wraps =
          is_array(type) || (type->op == Op::TypePointer &&
                             StorageClass(type->literal(0)) == StorageClass::UniformConstant);
      if (type->op == Op::TypeSampledImage || (wraps && is_combined(type->arg(0))))
        types_.set(type, {});
    }
  }

  Parts types_for(Inst* combined) {
    std::vector<Inst*> layers = {combined};
    while (layers.back()->op != Op::TypeSampledImage && !types_.find(layers.back())->image)
      layers.push_back(layers.back()->arg(0));
    if (!sampler_type_) sampler_type_ = module_.intern(Op::TypeSampler, nullptr);
    for (Inst* type : reversed(layers)) {
      Parts& parts = *types_.find(type);
      if (type->op == Op::TypeSampledImage) parts = {type->arg(0), sampler_type_};
      if (parts.image) continue;
      const Parts inner = *types_.find(type->arg(0));
      parts = {wrap_like(type, inner.image), wrap_like(type, inner.sampler)};
    }
    return *types_.find(combined);
  }

  Inst* wrap_like(const Inst* type, Inst* inner) {
    return is_array(type) ? array_like(module_, type, inner)
                          : module_.pointer_type(StorageClass::UniformConstant, inner);
  }

  /// Copies of a local, in no list.
  Parts double_up(Inst* inst) {
    const Parts types = types_for(inst->type);
    const Parts parts = {module_.clone(inst), module_.clone(inst)};
    parts.image->type = types.image;
    parts.sampler->type = types.sampler;
    rename_copy(module_, parts.image, "_image");
    rename_copy(module_, parts.sampler, "_sampler");
    return parts_.set(inst, parts);
  }

  void split_parameters(Function& function) {
    std::vector<Inst*> signature = {function.inst->type};
    bool changed = false;
    for (Inst* parameter : function.parameters) {
      if (!is_combined(parameter->type)) {
        signature.push_back(parameter->type);
        continue;
      }
      const Parts parts = double_up(parameter);
      for (Inst* part : {parts.image, parts.sampler}) {
        function.parameters.insert(parameter, part);
        signature.push_back(part->type);
      }
      function.parameters.remove(parameter);
      changed = true;
    }
    if (!changed) return;
    if (signature.size() > 1 + kMaxParameters || function.inst->arg_count == 0) {
      context_.refuse("cannot split the combined image samplers of ",
                      context_.describe(function.inst), ": it would have too many parameters");
      return;
    }
    function.inst->set_arg(0, module_.intern(Op::TypeFunction, nullptr, Insts(signature)));
    has_new_signatures_ = true;
  }

  void rewrite(Inst* inst) {
    if (inst->op == Op::FunctionCall) return split_arguments(inst);
    const Parts* found = parts_.find(inst->arg(0));
    const bool passes_on = inst->is(kChain) || inst->op == Op::Load || inst->op == Op::CopyObject ||
                           inst->op == Op::CompositeExtract;
    if (found && passes_on && is_combined(inst->type)) {
      const Parts source = *found;
      const Parts parts = double_up(inst);
      inst->block->insert(inst, parts.image)->set_arg(0, source.image);
      inst->block->insert(inst, parts.sampler)->set_arg(0, source.sampler);
      erase(inst);
    } else if (found && inst->op == Op::Image) {
      if (found->image->block) found->image->set(inst->flags & kNonUniform);
      replace(inst, found->image);
    } else if (const grammar::Outline* info = grammar::outline(inst->op);
               info && info->op_class == grammar::OpClass::Image) {
      for (Inst*& arg : inst->args()) {
        const Parts* parts = parts_.find(arg);
        if (!parts) continue;
        Inst* both =
            module_.insert(inst, Op::SampledImage, arg->type, {parts->image, parts->sampler});
        both->set(arg->flags & (kNonUniform | kRelaxedPrecision));
        arg = both;
      }
    }
  }

  void split_arguments(Inst* call) {
    std::vector<Inst*> args = {call->arg(0)};
    for (Inst* arg : call->args().subspan(1)) {
      if (const Parts* parts = parts_.find(arg)) {
        args.insert(args.end(), {parts->image, parts->sampler});
      } else if (arg->op == Op::SampledImage && arg->arg(0)->type == arg->type->arg(0)) {
        args.insert(args.end(), {arg->arg(0), arg->arg(1)});
      } else {
        if (is_combined(arg->type)) refuse(arg, call);
        args.push_back(arg);
      }
    }
    if (args.size() > call->arg_count && args.size() <= kMaxArgs)
      module_.set_args(call, Insts(args));
  }

  /// A consumer that has no combined image samplers may not take their types either.
  void remove_unused_types() {
    const uint32_t used = module_.new_mark();
    const auto may_go = [&](const Inst* inst) {
      return is_combined(inst) ||
             (inst->op == Op::TypeFunction &&
              any_of(inst->args(), [&](Inst* arg) { return is_combined(arg); }));
    };
    const auto use_operands = [&](const Inst* inst) {
      inst->type->mark = used;
      for (Inst* arg : inst->each_arg()) arg->mark = used;
    };
    for_each_inst(module_, [&](const Inst* inst) {
      if (!may_go(inst)) use_operands(inst);
    });
    for (const Inst* inst = module_.globals.last; inst; inst = inst->prev) {
      if (inst->mark == used) use_operands(inst);
    }
    remove_from(module_.globals,
                [&](const Inst* inst) { return may_go(inst) && inst->mark != used; });
    module_.reintern();
  }

  Context& context_;
  Module& module_;
  InstMap<Parts> types_{module_, context_.scratch};  // each combined one; its parts once needed
  InstMap<Parts> parts_{module_, context_.scratch};
  Inst* sampler_type_ = nullptr;
  bool has_new_signatures_ = false;
};

}  // namespace

bool split_image_samplers(Context& context) {
  return context.is_fully_known("split combined image samplers") && SamplerSplitter(context).run();
}

}  // namespace spry::opt
