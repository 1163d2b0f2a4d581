// Vulkan has no arrays of arrays of resources. Such a variable becomes one array in row-major
// order, and each chain into it computes the one index.
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

bool is_nested(const Inst* type) { return is_array(type) && is_array(type->arg(0)); }

class ArrayFlattener {
 public:
  explicit ArrayFlattener(Context& context)
      : context_(context), module_(context.module), rows_(context.module, context.scratch) {}

  bool run() {
    for (Inst* inst : module_.globals) {
      if (inst->op == Op::Variable && is_nested(pointee_of(inst)) && is_bound(inst) &&
          storage_of(inst) != StorageClass::AtomicCounter &&
          (storage_of(inst) != StorageClass::UniformConstant || !is_plain_data(pointee_of(inst))))
        rows_.set(inst, {inst, nullptr});
    }
    const size_t variables = rows_.rows().size();
    if (variables == 0 || !context_.is_fully_known("flatten arrays of resources")) return false;
    narrow_descriptor_loads(context_);
    for_each_in_blocks(module_, [&](Inst* inst) { visit(inst); });
    for (size_t i = 0; i < variables; ++i) retype(rows_.rows()[i].key);
    return true;
  }

 private:
  /// A pointer to an array inside `variable`, or to all of it.
  struct Row {
    Inst* variable;
    Inst* index;  // among the arrays of its level; null for the whole
  };

  void refuse_to_flatten(const Inst* variable, std::string_view why) {
    context_.refuse("cannot flatten the array of resources ", context_.describe(variable), ": ",
                    why);
  }

  void visit(Inst* inst) {
    const bool derives = inst->is(kChain) || inst->op == Op::CopyObject;
    if (derives && rows_.find(inst->arg(0))) return flatten_chain(inst, *rows_.find(inst->arg(0)));
    for (const Inst* arg : inst->args()) {
      const Row* row = rows_.find(arg);
      if (row && inst->is(kDebug)) return erase(inst);
      if (row) refuse_to_flatten(row->variable, "it, or a row of it, is used as a whole");
    }
  }

  void flatten_chain(Inst* chain, Row row) {
    const Inst* type = pointee_of(chain->arg(0));
    size_t next = 1;
    for (; next < chain->arg_count && is_array(type); ++next, type = type->arg(0)) {
      Inst* index = chain->arg(next);
      if (width_of(index->type) != 32) refuse_to_flatten(row.variable, "an index is not 32 bits");
      if (row.index) {
        Inst* length = module_.uint_constant(member_count(type));
        index = compute(chain, Op::IAdd, compute(chain, Op::IMul, row.index, length), index);
      }
      row.index = index;
    }
    if (is_array(type) || !row.index) {
      rows_.set(chain, row);
      return erase(chain);
    }
    const std::span<Inst*> args = context_.scratch.array<Inst*>(chain->arg_count - next + 2);
    std::copy(chain->operands + next, chain->operands + chain->arg_count, args.begin() + 2);
    args[0] = row.variable;
    args[1] = row.index;
    module_.set_args(chain, Insts(args));
    chain->set(row.index->flags & kNonUniform);
  }

  Inst* compute(Inst* position, Op op, Inst* a, Inst* b) {
    const auto x = scalar_bits(a);
    const auto y = scalar_bits(b);
    if (x && y) return module_.uint_constant(uint32_t(op == Op::IAdd ? *x + *y : *x * *y));
    Inst* result = module_.insert(position, op, module_.uint_type(), {a, b});
    result->set((a->flags | b->flags) & kNonUniform);
    return result;
  }

  void retype(Inst* variable) {
    const bool is_sized = pointee_of(variable)->op == Op::TypeArray;
    Inst* element = is_sized ? pointee_of(variable) : pointee_of(variable)->arg(0);
    uint64_t length = 1;
    for (; is_array(element); element = element->arg(0)) {
      length *= member_count(element);
      if (length == 0 || length > UINT32_MAX)
        return refuse_to_flatten(variable, "its length is not known, or is too large");
    }
    Inst* array = is_sized ? module_.intern(Op::TypeArray, nullptr,
                                            {element, module_.uint_constant(uint32_t(length))})
                           : module_.intern(Op::TypeRuntimeArray, nullptr, {element});
    array->set(pointee_of(variable)->flags & (kVolatile | kCoherent | kHoldsOpaque | kLacksNull));
    variable->type = module_.pointer_type(storage_of(variable), array);
  }

  Context& context_;
  Module& module_;
  InstMap<Row> rows_;  // the variables first
};

}  // namespace

bool flatten_resource_arrays(Context& context) { return ArrayFlattener(context).run(); }

}  // namespace spry::opt
