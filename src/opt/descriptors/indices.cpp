// Replaces computed indices into arrays of descriptors by switches. A handle is a pointer or an
// opaque value that comes from such an index. Each instruction that consumes a handle becomes a
// switch with a case for each element, which computes the handles again from a constant index. A
// copy that still consumes another array's handle is treated likewise in its turn.
#include <algorithm>

#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/control/branches.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// The universal limit.
constexpr uint32_t kMaxCases = 16383;
/// Of a handle, from its chain.
constexpr uint32_t kMaxDepth = 32;

class IndexBrancher {
 public:
  explicit IndexBrancher(Context& context) : context_(context), module_(context.module) {}

  bool run() {
    for_each_in_blocks(module_, [&](Inst* inst) { classify(inst); });
    for_each_in_blocks(module_, [&](const Inst* inst) {
      if (inst->op == Op::Phi && source_of(inst))
        refuse(*source_of(inst), "a phi takes an element");
    });
    // Going backwards, each split of a block moves only what the one before has left in it.
    while (!consumers_.empty() && !context_.failure) {
      Inst* consumer = consumers_.back();
      consumers_.pop_back();
      branch_around(consumer);
    }
    if (context_.failure || handles_.rows().empty()) return changed_;
    std::vector<Inst*> handles;
    for (const auto& row : handles_.rows()) handles.push_back(row.key);
    erase_unused(module_, handles);
    for (Function* function : module_.functions) {
      if (function->has_body()) context_.normalize_cfg(*function);
    }
    return true;
  }

 private:
  struct Handle {
    Inst* chain;  // one of those with a computed index that it comes from
    uint32_t depth;
  };

  void refuse(const Handle& handle, std::string_view why) {
    context_.refuse("cannot branch on the index into ", context_.describe(handle.chain->arg(0)),
                    ": ", why);
  }

  static bool has_computed_index(const Inst* chain) {
    const Inst* variable = chain->arg(0);
    if (!chain->is(kChain) || chain->arg_count < 2 || chain->arg(1)->is(kConstant) ||
        variable->op != Op::Variable || !is_array(pointee_of(variable)) ||
        !find_decoration(variable, Decoration::DescriptorSet) ||
        !find_decoration(variable, Decoration::Binding))
      return false;
    // OpenGL also binds loose uniforms.
    return storage_of(variable) != StorageClass::UniformConstant ||
           !is_plain_data(pointee_of(variable));
  }

  static uint32_t array_length(const Inst* chain) {
    return member_count(pointee_of(chain->arg(0)));
  }

  void add_chain(Inst* chain) {
    if (array_length(chain) > 1) {
      handles_.set(chain, {chain, 0});
    } else if (array_length(chain) == 1) {
      chain->set_arg(1, module_.uint_constant(0));
      changed_ = true;
    } else {
      context_.remark(chain, "the index stays: the array's length is not known");
    }
  }

  /// The deepest handle among its operands, or null.
  const Handle* source_of(const Inst* inst) const {
    const Handle* deepest = nullptr;
    for (const Inst* arg : inst->each_arg()) {
      const Handle* handle = handles_.find(arg);
      if (handle && (!deepest || handle->depth > deepest->depth)) deepest = handle;
    }
    return deepest;
  }

  static bool gives_handle(const Inst* inst) {
    if (inst->op == Op::Load && storage_of(inst->arg(0)) != StorageClass::UniformConstant)
      return false;
    return inst->is(kRemovable) && (is_pointer(inst->type) || is_opaque(inst->type));
  }

  void classify(Inst* inst) {
    if (inst->is(kDebug) || inst->op == Op::Phi) return;
    const Handle* source = source_of(inst);
    if (!source && has_computed_index(inst)) add_chain(inst);
    if (!source) return;
    if (!gives_handle(inst)) return consumers_.push_back(inst);
    if (source->depth == kMaxDepth) refuse(*source, "an element is passed on too often");
    handles_.set(inst, {source->chain, source->depth + 1});
  }

  static bool has_value(const Inst* inst) {
    return inst->has(kHasResult) && inst->type->op != Op::TypeVoid;
  }

  void branch_around(Inst* consumer) {
    const Handle source = *source_of(consumer);
    const uint32_t length = array_length(source.chain);
    if (consumer->is(kTerminator) || (has_value(consumer) && !is_plain_data(consumer->type)))
      return refuse(source, "what an element gives cannot go through a phi");
    if (length > kMaxCases || !context_.afford(uint64_t{length} * (source.depth + 4)) ||
        consumer->block->depth + 2 > analysis::kMaxNesting)
      return refuse(source, "the switch would be too large");

    if (consumer->block->is_loop_header()) move_out_of_loop_header(module_, consumer->block);
    Block* header = consumer->block;
    Block* merge = split_before(module_, consumer);
    Inst* index = source.chain->arg(1);
    std::vector<Inst*> targets = {index, merge->label};
    std::vector<uint32_t> values;
    std::vector<Inst*> results;
    // Indices are signed, so one of 8 bits reaches only so far.
    const uint32_t cases = width_of(index->type) == 8 ? std::min(length, 128u) : length;
    for (uint32_t i = 0; i < cases; ++i) {
      Block* block = module_.add_block(*header->function);
      block->depth = header->depth + 1;
      std::map<const Inst*, Inst*> copies;
      results.insert(results.end(), {copy(consumer, source.chain, i, block, copies), block->label});
      end_with(module_, block, Op::Branch, {merge->label});
      targets.push_back(block->label);
      values.push_back(i);
      if (width_of(index->type) > 32) values.push_back(0);
    }
    header->merge = module_.make(Op::SelectionMerge, nullptr, {merge->label}, {0});
    module_.rewrite(header->terminator(), Op::Switch, Insts(targets), Literals(values));
    if (!has_value(consumer)) return erase(consumer);

    // An index that is out of bounds reads zero, and writes nothing.
    Inst* zero = has_null(consumer->type) ? module_.intern(Op::ConstantNull, consumer->type)
                                          : module_.undef(consumer->type);
    results.insert(results.end(), {zero, header->label});
    Inst* phi = module_.insert(consumer, Op::Phi, consumer->type, Insts(results));
    phi->set(consumer->flags & (kRelaxedPrecision | kNonUniform));
    replace(consumer, phi);
  }

  /// Appends `inst` and the handles that it needs to `block`, with `element` for the chain's index.
  Inst* copy(Inst* inst, const Inst* chain, uint32_t element, Block* block,
             std::map<const Inst*, Inst*>& copies) {
    if (copies.count(inst)) return copies[inst];
    Inst* made = module_.clone(inst);
    for (Inst*& arg : made->args()) {
      if (handles_.find(arg)) arg = copy(arg, chain, element, block, copies);
    }
    // An image and its sampler often share an index, and then share the switch.
    if (inst->is(kChain) && handles_.find(inst) && handles_.find(inst)->chain == inst &&
        inst->arg(1) == chain->arg(1) && array_length(inst) == array_length(chain))
      made->set_arg(1, module_.uint_constant(element));
    block->insert(nullptr, made);
    classify(made);
    if (handles_.find(inst) && !handles_.find(made) && is_uniform(made)) made->clear(kNonUniform);
    return copies[inst] = made;
  }

  /// Whether a handle is made only of globals, or of handles that are not NonUniform.
  static bool is_uniform(const Inst* handle) {
    return all_of(handle->args(), [](const Inst* arg) {
      return !arg->block || (!is_plain_data(arg->type) && !arg->has(kNonUniform) &&
                             arg->op != Op::FunctionParameter);
    });
  }

  Context& context_;
  Module& module_;
  InstMap<Handle> handles_{module_, context_.scratch};  // each after those that it uses
  std::vector<Inst*> consumers_;
  bool changed_ = false;
};

}  // namespace

bool branch_on_descriptor_indices(Context& context) {
  return context.is_fully_known("branch on the indices of descriptors") &&
         IndexBrancher(context).run();
}

}  // namespace spry::opt
