// A handle is a pointer into a resource, or an image or the like. Each access is traced back from
// its handle to the variables and parameters that it may come from. Functions are summarized
// callees first, so a call passes on only what its callee does with each argument. A handle that is
// stored or returned, or that an unknown instruction may name, counts as read and written.
#include "reflect/uses.hpp"

#include <algorithm>
#include <utility>

#include "binary/operands.hpp"
#include "support/strings.hpp"

namespace spry::reflection {
namespace {

constexpr uint8_t kAnyAccess = kReads | kWrites;
/// A summary up to this size is copied into its callers', so that many entry points need not each
/// walk a call tree that they share.
constexpr size_t kMaxCopiedUses = 64;

/// What an instruction that gives no handle does through its word `i`.
uint8_t access_through(Index& index, const Instruction& inst, size_t i) {
  using enum Op;
  if (inst.op >= ImageQueryFormat && inst.op <= ImageQuerySamples) return 0;
  switch (inst.op) {
    case ArrayLength:
    case UntypedArrayLengthKHR:
    case TensorQuerySizeARM:
    case PtrEqual:
    case PtrNotEqual:
    case PtrDiff: return 0;
    case Store: return i == 1 ? kWrites : kAnyAccess;
    case CopyMemory:
    case CopyMemorySized: return i == 1 ? kWrites : kReads;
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
  const bool is_split =
      inst.op == ExtInst && index[inst.word(3)].row == 1 + uint32_t(ExtSet::Glsl) &&
      (GlslOp(inst.word(4)) == GlslOp::Modf || GlslOp(inst.word(4)) == GlslOp::Frexp);
  return is_split ? kWrites : kAnyAccess;
}

/// Whether a handle that the instruction gives stands for those that it takes.
bool forwards(Op op) {
  return op != Op::FunctionCall && op != Op::Variable && op != Op::UntypedVariableKHR;
}

}  // namespace

Uses::Uses(Context& context)
    : context_(context),
      index_(context.index),
      functions_(context.scratch),
      kept_(context.scratch),
      parameters_(context.scratch),
      found_(context.scratch),
      work_(context.scratch),
      pinned_(context.scratch) {
  mark_globals();
  kept_.reserve(64);
  for (Words rest = index_.functions; !rest.empty();) {
    const Instruction inst = index_.next(rest);
    if (inst.op == Op::Function) scan_function(inst, rest);
  }
  for (const Instruction& inst : index_.unknown) {
    for (const uint32_t word : inst.from(1)) {
      Def& named = index_[word];
      if (named.role == Def::Handle && !named.is_local) pinned_.push_back(&named);
    }
  }
}

void Uses::mark_globals() {
  const auto is_marked = [&](uint32_t id) { return index_[id].role == Def::HandleType; };
  for (Def* type : index_.types) {
    bool marks = (type->op >= Op::TypeImage && type->op <= Op::TypeSampledImage) ||
                 type->op == Op::TypeAccelerationStructureKHR || type->op == Op::TypeTensorARM;
    if (is_pointer(*type)) {
      using enum StorageClass;
      const auto storage = StorageClass(type->word(2));
      marks = storage == Private ? is_marked(type->word(3))
                                 : storage != Function && storage != Input && storage != Output &&
                                       storage != PhysicalStorageBuffer;
    } else if (type->op == Op::TypeStruct || type->op == Op::TypeArray) {
      for (const uint32_t part : type->from(2)) marks |= is_marked(part);
    }
    if (marks) type->role = Def::HandleType;
  }
  for (Def* variable : index_.variables) {
    if (is_marked(variable->word(1))) variable->role = Def::Handle;
  }
}

/// Only a phi names a handle before its definition, and a phi of handles has their type. Only a
/// call, and the instructions from OpEnqueueKernel on, name a function.
inline bool Uses::may_matter(const Instruction& inst) {
  if (inst.op >= Op::SNegate && inst.op <= Op::LogicalNot) return false;
  if (inst.op >= Op::EnqueueKernel || inst.op == Op::FunctionCall) return true;
  for (size_t i = 1; i < inst.size; ++i) {
    if (index_[inst.data[i]].role != Def::Other) return true;
  }
  return false;
}

void Uses::scan_function(const Instruction& definition, Words& words) {
  Def& def = index_.define(definition, 2);
  def.role = Def::Function;
  def.row = functions_.size() + 1;
  Function& function = functions_.push_back(
      {.begin = kept_.size(), .next = kept_.size(), .first_parameter = parameters_.size()});
  for (Words rest = std::exchange(words, {}); !rest.empty();) {
    const Instruction inst = index_.next(rest);
    if (inst.op == Op::FunctionEnd) {
      function.end = kept_.size();
      function.parameter_count = parameters_.size() - function.first_parameter;
      words = rest;
      return;
    }
    if (inst.op == Op::Label) {
      function.has_body = true;
    } else if (inst.op == Op::Function) {
      index_.fail(inst, "cannot be inside a function");
    } else if (inst.op == Op::FunctionParameter || may_matter(inst)) {
      const grammar::Outline* outline = grammar::outline(inst.op);
      Def* result = &index_.none();
      if (outline && outline->first_operand == 3 && index_[inst.word(1)].role == Def::HandleType) {
        result = &index_.define(inst, 2);
        result->role = Def::Handle;
        result->is_local = true;
      }
      if (inst.op == Op::FunctionParameter) parameters_.push_back(result);
      kept_.push_back(inst.data);
    }
  }
  index_.fail({"truncated: the last function has no OpFunctionEnd", index_.words.size(),
               ErrorCode::Malformed});
}

Uses::Function* Uses::function_in(const Instruction& user, size_t i) {
  const Def& named = index_[user.word(i)];
  if (named.role == Def::Function) return &functions_[named.row - 1];
  index_.fail(user, concat("uses %", user.word(i), ", which is not a function"));
  return nullptr;
}

/// Calls `visit(def, word, is_known)` for each operand that is an id, or that may be one.
template <class Visit>
void Uses::each_operand(const Instruction& inst, Visit visit) {
  const grammar::Outline* outline = grammar::outline(inst.op);
  if (outline && outline->length && !outline->literals &&
      (outline->length == inst.size || outline->tail == grammar::Outline::Ids)) {
    for (size_t i = outline->first_operand; i < inst.size; ++i)
      visit(index_[inst.data[i]], i, true);
    return;
  }
  // The cases of a switch would take its selector's type to decode, and it takes no handle.
  if (inst.op == Op::Switch) return;
  binary::OperandContext context;
  if (const Def& set = index_[inst.word(3)];
      grammar::is_ext_inst(inst.op) && set.op == Op::ExtInstImport)
    context.ext_set = ExtSet(set.row - 1);
  if (grammar::is_debug_info(context.ext_set)) return;
  const binary::DecodeStatus status =
      binary::decode_operands(inst.from(0), context, [&](binary::Operand operand) {
        if (operand.kind == OperandKind::IdRef)
          visit(index_[inst.data[operand.offset]], operand.offset, true);
      });
  if (status.unknown()) {
    for (size_t i = status.offset + 1; i < inst.size; ++i) visit(index_[inst.data[i]], i, false);
  } else if (!status.ok() && !index_.error) {
    index_.fail({binary::describe(status, inst.from(0)), size_t(inst.data - index_.words.data()),
                 status.code()});
  }
}

void Uses::summarize_calls(Function* root) {
  Vec<Function*> stack(context_.scratch);
  const auto enter = [&](Function* function) {
    if (function && !std::exchange(function->is_entered, true)) stack.push_back(function);
  };
  for (enter(root); !stack.empty();) {
    Function& function = *stack.back();
    if (function.next < function.end) {
      const Instruction inst(kept_[function.next++]);
      if (inst.op == Op::FunctionCall) enter(function_in(inst, 3));
      continue;
    }
    found_.clear();
    for (uint32_t i = function.begin; i < function.end; ++i) visit(Instruction(kept_[i]));
    const std::span<Use> uses = context_.scratch.array<Use>(found_.size());
    std::copy(found_.begin(), found_.end(), uses.begin());
    function.uses = uses;
    function.is_done = true;
    stack.pop_back();
    // These are the functions that are named in other ways than by a call.
    for (const Use& use : uses) {
      if (use.target->role == Def::Function) enter(&functions_[use.target->row - 1]);
    }
  }
}

void Uses::visit(const Instruction& inst) {
  if (inst.op == Op::FunctionCall) return visit_call(inst);
  const Def& result = index_[inst.word(2)];
  const bool passes_on = result.data == inst.data && forwards(inst.op);
  each_operand(inst, [&](Def& operand, size_t word, bool is_known) {
    if (operand.role == Def::Function) {
      add(operand, 0);
    } else if (operand.role == Def::Handle) {
      demand(operand, !is_known ? kAnyAccess : passes_on ? 0 : access_through(index_, inst, word));
    }
  });
}

void Uses::visit_call(const Instruction& call) {
  const Function* callee = function_in(call, 3);
  if (!callee) return;
  if (callee->is_done && callee->uses.size() <= kMaxCopiedUses) {
    for (const Use& use : callee->uses) add(*use.target, use.access);
  } else {
    add(index_[call.word(3)], 0);
  }
  const uint32_t known = callee->is_done && callee->has_body ? callee->parameter_count : 0;
  const Words arguments = call.from(4);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Def& argument = index_[arguments[i]];
    if (argument.role == Def::Handle)
      demand(argument, i < known ? parameters_[callee->first_parameter + i]->access : kAnyAccess);
  }
}

/// A local handle gains each kind of access once, so all calls together take linear time.
void Uses::demand(Def& value, uint8_t access) {
  if (value.is_local && (value.access | access) == value.access) return;
  for (work_.push_back(&value); !work_.empty();) {
    Def& handle = *work_.pop_back();
    if (!handle.is_local) {
      add(handle, access);
      if (Def& initializer = index_[handle.word(4)]; is_global_variable(initializer))
        add(initializer, kAnyAccess);
      continue;
    }
    if ((handle.access | access) == handle.access) continue;
    handle.access |= access;
    if (!forwards(handle.op)) continue;
    each_operand(handle, [&](Def& source, size_t, bool) {
      if (source.role == Def::Handle) work_.push_back(&source);
    });
  }
}

void Uses::add(Def& target, uint8_t access) {
  if (target.mark >= found_.size() || found_[target.mark].target != &target) {
    target.mark = found_.size();
    found_.push_back({&target, 0});
  }
  found_[target.mark].access |= access;
}

std::span<const Uses::Use> Uses::of_entry_point(const Instruction& entry_point) {
  Function* root = function_in(entry_point, 2);
  if (!root || !context_.spend(pinned_.size())) return {};
  summarize_calls(root);
  found_.clear();
  add(index_[entry_point.word(2)], 0);
  for (const uint32_t id : interface_of(entry_point)) {
    if (Def& named = index_[id]; named.role == Def::Handle && !named.is_local) add(named, 0);
  }
  for (Def* variable : pinned_) add(*variable, kAnyAccess);
  for (size_t i = 0; i < found_.size(); ++i) {
    if (found_[i].target->role != Def::Function) continue;
    const std::span<const Use> uses = functions_[found_[i].target->row - 1].uses;
    if (!context_.spend(uses.size())) break;
    for (const Use& use : uses) add(*use.target, use.access);
  }
  return {found_.data(), found_.size()};
}

}  // namespace spry::reflection
