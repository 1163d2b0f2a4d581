// A handle is a pointer into a resource, or an image or the like. Each access is traced back from
// its handle to the variables and parameters that it may come from. Functions are summarized
// callees first, so a call passes on only what its callee does with each argument. A handle that is
// stored or returned, or that an unknown instruction may name, counts as read and written.
#include "reflect/uses.hpp"

#include <algorithm>

#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"

namespace spry::reflection {
namespace {

using namespace ir;

constexpr uint8_t kAnyAccess = kReads | kWrites;
/// A summary up to this size is copied into its callers', so that many entry points need not each
/// walk a call tree that they share.
constexpr size_t kMaxCopiedUses = 64;

/// What an instruction that gives no handle does through its operand `i`.
uint8_t access_through(const Inst* inst, size_t i) {
  using enum Op;
  if (inst->op >= ImageQueryFormat && inst->op <= ImageQuerySamples) return 0;
  switch (inst->op) {
    case ArrayLength:
    case UntypedArrayLengthKHR:
    case TensorQuerySizeARM:
    case PtrEqual:
    case PtrNotEqual:
    case PtrDiff: return 0;
    case Store: return i == 0 ? kWrites : kAnyAccess;
    case CopyMemory:
    case CopyMemorySized: return i == 0 ? kWrites : kReads;
    case AtomicStore:
    case AtomicFlagClear:
    case ImageWrite:
    case TensorWriteARM:
    case CooperativeMatrixStoreKHR:
    case CooperativeMatrixStoreNV:
    case CooperativeMatrixStoreTensorNV:
    case CooperativeVectorStoreNV: return kWrites;
    case Load:
    case AtomicLoad:
    case ImageRead:
    case ImageSparseRead:
    case TensorReadARM:
    case CooperativeMatrixLoadKHR:
    case CooperativeMatrixLoadNV:
    case CooperativeMatrixLoadTensorNV:
    case CooperativeVectorLoadNV:
    case CooperativeVectorMatrixMulNV:
    case CooperativeVectorMatrixMulAddNV: return kReads;
    default: break;
  }
  const bool is_split = inst->op == glsl(GlslOp::Modf) || inst->op == glsl(GlslOp::Frexp);
  return is_split ? kWrites : kAnyAccess;
}

/// Whether a handle that the instruction gives stands for those that it takes.
bool forwards(const Inst* inst) { return inst->op != Op::FunctionCall && !is_variable(inst); }

}  // namespace

Uses::Uses(Context& context)
    : context_(context),
      handle_mark_(context.module.new_mark()),
      summaries_(context.scratch.array<Summary>(context.module.functions.size())),
      accesses_(context.module, context.scratch),
      found_(context.scratch),
      work_(context.scratch),
      pinned_(context.scratch) {
  mark_handle_types();
  for (Inst* inst : context.module.facts.has_unknown ? context.module.globals : InstList()) {
    if (inst->has(kPinned) && is_variable(inst) && is_handle(inst)) pinned_.push_back(inst);
  }
  if (summaries_.size() == 1) {  // spares most optimized modules a sweep
    summarize(*context.module.functions[0]);
    return;
  }
  const analysis::CallGraph graph(context.module, context.scratch);
  for (const Function* function : graph.bottom_up) summarize(*function);
}

void Uses::mark_handle_types() {
  const auto is_marked = [&](const Inst* type) { return type->mark == handle_mark_; };
  for (Inst* type : context_.module.globals) {
    if (!type->is(kType)) continue;
    bool marks = is_image(type) || type->op == Op::TypeAccelerationStructureKHR ||
                 type->op == Op::TypeTensorARM;
    if (is_pointer(type)) {
      using enum StorageClass;
      const auto storage = StorageClass(type->literal(0));
      marks = storage == Private ? is_marked(type->arg(0))
                                 : storage != Function && storage != Input && storage != Output &&
                                       storage != PhysicalStorageBuffer;
    } else if (is_aggregate(type)) {
      marks = std::any_of(type->args().begin(), type->args().end(), is_marked);
    }
    if (marks) type->mark = handle_mark_;
  }
}

void Uses::summarize(const Function& function) {
  found_.clear();
  for (Inst* inst : function.frozen_body) visit(inst);
  for (const Block* block : function.blocks) {
    for (Inst* inst : block->insts) visit(inst);
  }
  const std::span<Use> kept = context_.scratch.array<Use>(found_.size());
  std::copy(found_.begin(), found_.end(), kept.begin());
  summaries_[function.index] = {kept, true};
}

void Uses::visit(Inst* inst) {
  if (inst->is(kDebug)) return;
  if (inst->has(kPinned) && is_handle(inst)) demand(inst, kAnyAccess);
  if (inst->op == Op::FunctionCall) return visit_call(inst);
  for (size_t i = 0; i < inst->arg_count; ++i) {
    Inst* arg = inst->operands[i];
    if (arg->op == Op::Function) {
      add(arg, 0);
    } else if (is_handle(arg)) {
      demand(arg, is_handle(inst) && forwards(inst) ? 0 : access_through(inst, i));
    }
  }
}

void Uses::visit_call(const Inst* call) {
  const Function* callee = function_of(call->arg(0));
  const Summary summary = callee ? summaries_[callee->index] : Summary();
  if (summary.is_done && summary.uses.size() <= kMaxCopiedUses) {
    for (const Use& use : summary.uses) add(use.target, use.access);
  } else if (callee) {
    add(callee->inst, 0);
  }
  const Inst* parameter =
      summary.is_done && callee->has_body() ? callee->parameters.first : nullptr;
  for (size_t i = 1; i < call->arg_count; ++i) {
    const uint8_t* access = parameter ? accesses_.find(parameter) : nullptr;
    if (is_handle(call->arg(i)))
      demand(call->arg(i), !parameter ? kAnyAccess : access ? *access : 0);
    if (parameter) parameter = parameter->next;
  }
}

/// A local handle gains each kind of access once, so all calls together take linear time.
void Uses::demand(Inst* value, uint8_t access) {
  for (work_.push_back(value); !work_.empty();) {
    Inst* handle = work_.pop_back();
    if (!handle->block) {
      if (!is_variable(handle)) continue;
      add(handle, access);
      if (is_variable(handle->arg(0))) add(handle->arg(0), kAnyAccess);  // its initializer
      continue;
    }
    const uint8_t* before = accesses_.find(handle);
    const uint8_t had = before ? *before : 0;
    if ((had | access) == had) continue;
    accesses_.set(handle, had | access);
    if (!forwards(handle)) continue;
    for (Inst* source : handle->each_arg()) {
      if (is_handle(source)) work_.push_back(source);
    }
  }
}

void Uses::add(Inst* target, uint8_t access) {
  if (target->mark >= found_.size() || found_[target->mark].target != target) {
    target->mark = found_.size();
    found_.push_back({target, 0});
  }
  found_[target->mark].access |= access;
}

std::span<const Uses::Use> Uses::of_entry_point(const Inst* entry_point) {
  found_.clear();
  for (Inst* named : entry_point->each_arg()) {
    if (named->op == Op::Function || (is_variable(named) && is_handle(named))) add(named, 0);
  }
  context_.spend(pinned_.size());
  for (Inst* variable : pinned_) add(variable, kAnyAccess);
  for (size_t i = 0; i < found_.size(); ++i) {
    const Function* function = function_of(found_[i].target);
    if (!function) continue;
    const std::span<const Use> uses = summaries_[function->index].uses;
    if (!context_.spend(uses.size())) break;
    for (const Use& use : uses) add(use.target, use.access);
  }
  return {found_.data(), found_.size()};
}

}  // namespace spry::reflection
