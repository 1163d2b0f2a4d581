// An image or a sampler must be loaded in the block that uses it. Inlining, promotion and sinking
// part the two, so this last step loads it again there, and removes the loads that nothing uses
// now.

#include "opt/memory/locals.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Of an image taken from a combination of copies of loads.
constexpr int kMaxDepth = 8;

class Reloader {
 public:
  Reloader(Context& context, Function& function)
      : module_(context.module), function_(function), copies_(context.module, context.scratch) {}

  bool run() {
    for (const Block* block : function_.blocks) {
      for (Inst* inst : block->insts) {
        if (inst->op == Op::Phi || inst->is(kDebug)) continue;
        for (Inst*& arg : inst->args()) {
          if (is_image(arg->type) && arg->block != block && can_repeat(arg, block, 0))
            arg = repeat(arg, inst);
        }
      }
    }
    if (copies_.rows().empty()) return false;
    remove_unused();
    return true;
  }

 private:
  static bool can_repeat(const Inst* value, const Block* block, int depth) {
    if (!value->block || !value->is(kRemovable) || depth == kMaxDepth) return false;
    if (value->op != Op::Load) {
      const bool passes_on = value->op == Op::CopyObject || value->op == Op::Image;
      return value->op == Op::SampledImage ||
             (passes_on && can_repeat(value->arg(0), block, depth + 1));
    }
    // An index that is uniform on each trip of a loop need not be so after it.
    const Inst* pointer = value->arg(0);
    const Block* loop = pointer->block ? value->block->own_loop() : nullptr;
    return storage_of(pointer) == StorageClass::UniformConstant &&
           (!loop || analysis::loop_contains(loop, block) || is_fixed(pointer->args()));
  }

  Inst* repeat(Inst* value, Inst* position, int depth = 0) {
    if (Inst** copy = copies_.find(value); copy && (*copy)->block == position->block) return *copy;
    Inst* copy = module_.clone(value);
    copy->location = position->location;
    for (Inst*& arg : copy->args()) {
      if (is_image(arg->type) && can_repeat(arg, position->block, depth + 1))
        arg = repeat(arg, position, depth + 1);
    }
    return copies_.set(value, position->block->insert(position, copy));
  }

  void remove_unused() {
    count_uses(function_);
    const auto is_unused = [&](const Inst* inst) { return copies_.find(inst) && inst->uses == 0; };
    for (const Block* block : reversed(function_.blocks)) {
      for (Inst* inst = block->terminator(); inst; inst = inst->prev) {
        if (!is_unused(inst)) continue;
        erase(inst);
        for (Inst* arg : inst->each_arg()) arg->uses -= arg->uses != UINT16_MAX;
      }
    }
    for (Inst* note : function_.insts()) {
      if (note->is(kDebug) && any_of(note->args(), is_unused)) erase(note);
    }
  }

  Module& module_;
  Function& function_;
  InstMap<Inst*> copies_;  // the latest of each
};

}  // namespace

bool reload_images(Context& context, Function& function) {
  const Facts& facts = context.module.facts;
  return facts.images && facts.shader && function.blocks.size() > 1 &&
         Reloader(context, function).run();
}

}  // namespace spry::opt
