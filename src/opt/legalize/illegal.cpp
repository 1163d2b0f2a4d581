// Finds what legalization has left illegal, and says why in terms of the shader's resources.
#include <set>

#include "analysis/pointers.hpp"
#include "opt/legalize/resources.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr size_t kMaxNamed = 4;

bool is_descriptor(const Inst* type) {
  return is_image(type) || type->op == Op::TypeAccelerationStructureKHR;
}

bool is_mismatched_call(const Inst* call) {
  const Function* callee = function_of(call->arg(0));
  size_t i = 1;
  for (const Inst* parameter : callee ? callee->parameters : InstList()) {
    const Inst* argument = call->arg(i++);
    if (argument->type != parameter->type) return true;
    // Only a whole variable may be passed, and no buffer.
    if (!is_pointer(argument->type) || is_plain_data(argument->type)) continue;
    if (storage_of(argument) == StorageClass::Uniform) return true;
    if (argument->is(kDerives) && storage_of(argument) != StorageClass::UniformConstant &&
        storage_of(argument) != StorageClass::StorageBuffer)
      return true;
  }
  return false;
}

/// The global variables that `value` may come from, as "'a' (%1) or 'b' (%2)".
std::string name_sources(Context& context, Inst* value) {
  const uint32_t seen = context.module.new_mark();
  Vec<Inst*> work(context.scratch);
  std::string names;
  size_t count = 0;
  work.push_back(value);
  for (size_t i = 0; i < work.size() && count < kMaxNamed; ++i) {
    if (is_variable(work[i]) && (!work[i]->block || work[i]->id))
      append(names, count++ ? " or " : "", context.describe(work[i]));
    for (Inst* arg : work[i]->args()) {
      if (arg->mark == seen || is_plain_data(arg->type) || arg->op == Op::Function) continue;
      work.push_back(arg)->mark = seen;
    }
  }
  return count ? names : "a resource";
}

std::string name_of(const Context& context, const Inst* variable) {
  return variable->id ? context.describe(variable) : "a local variable";
}

std::string why_in_memory(Context& context, const Inst* variable) {
  if (!is_variable(variable)) return "is reached through a pointer";
  if (!variable->block) return "is not private to one entry point";
  std::string why = "is used by more than loads and stores";
  for_each_in_blocks(context.module, [&](Inst* inst) {
    if (!inst->is(kChain) || analysis::root_of(inst) != variable) return;
    for (const Inst* index : inst->args().subspan(1)) {
      if (!index->is(kConstant)) why = "is indexed by a value that is not known at compile time";
    }
  });
  return why;
}

}  // namespace

bool is_resource(const Module& module, const Inst* type) {
  if (is_descriptor(type)) return !declares(module, Capability::BindlessTextureNV);
  if (!is_pointer(type) || is_plain_data(type) || !module.facts.shader) return false;
  const auto storage = StorageClass(type->literal(0));
  if (storage != StorageClass::StorageBuffer && storage != StorageClass::Workgroup) return true;
  return !declares(module, Capability::VariablePointers) &&
         (storage == StorageClass::Workgroup ||
          !declares(module, Capability::VariablePointersStorageBuffer));
}

bool holds_query(const Inst* type) {
  if (!type->has(kHoldsOpaque)) return is_query(type);
  // Each level is looked at once, however many members share a type.
  std::set<const Inst*> seen = {type};
  std::vector<const Inst*> work = {type};
  while (!work.empty() && !is_query(work.back())) {
    const Inst* whole = work.back();
    work.pop_back();
    if (!is_aggregate(whole)) continue;
    for (const Inst* part : whole->args()) {
      if (seen.insert(part).second) work.push_back(part);
    }
  }
  return !work.empty();
}

Vec<Inst*> find_illegal(Context& context) {
  Module& module = context.module;
  const uint32_t holds_resource = module.new_mark();
  const auto holds = [&](const Inst* type) { return type->mark == holds_resource; };
  for (Inst* type : module.globals) {
    if (is_resource(module, type) || is_query(type) ||
        ((is_aggregate(type) || is_array(type)) && any_of(type->args(), holds)))
      type->mark = holds_resource;
  }
  // Vulkan has no such struct, even if only its other members are used.
  const auto is_in_struct = [&](const Inst* value) {
    const bool is_own = is_pointer(value->type) && is_own_memory(storage_of(value));
    const Inst* type = is_own ? pointee_of(value) : value->type;
    return holds(type) && without_arrays(type)->op == Op::TypeStruct;
  };
  const auto is_illegal = [&](const Inst* inst) {
    switch (inst->op) {
      case Op::Phi:
      case Op::Select: return holds(inst->type);
      case Op::Store: return holds(inst->arg(1)->type);
      case Op::Load: return holds(inst->type) && is_own_memory(storage_of(inst->arg(0)));
      case Op::FunctionCall:
        return holds(inst->type) || is_mismatched_call(inst) ||
               any_of(inst->args().subspan(1), is_in_struct);
      case Op::ImageTexelPointer:
        return !is_pointer(inst->arg(0)->type) ||
               (module.facts.shader && is_own_memory(storage_of(inst->arg(0))));
      default:
        if (is_interpolation(inst)) return !is_input_pointer(inst->arg(0));
        return inst->is(kChain) && is_in_struct(inst->arg(0));
    }
  };
  Vec<Inst*> illegal(context.scratch);
  for_each_in_blocks(module, [&](Inst* inst) {
    if (is_illegal(inst)) illegal.push_back(inst);
  });
  return illegal;
}

std::string explain_illegal(Context& context, Inst* inst) {
  switch (inst->op) {
    case Op::Phi:
    case Op::Select:
      return concat("which resource is used, ", name_sources(context, inst),
                    ", depends on a value that is not known at compile time");
    case Op::Load:
    case Op::Store: {
      const Inst* variable = analysis::root_of(inst->arg(0));
      if (holds_query((inst->op == Op::Store ? inst->arg(1) : inst)->type))
        return concat("a ray query or hit object is copied to or from ",
                      name_of(context, variable));
      return concat(inst->op == Op::Store ? name_sources(context, inst->arg(1)) : "a resource",
                    " is kept in ", name_of(context, variable), ", which ",
                    why_in_memory(context, variable));
    }
    case Op::FunctionCall:
      return concat(name_sources(context, inst), " is passed to or from ",
                    context.describe(inst->arg(0)), ", which cannot be inlined; see the remarks");
    case Op::ImageTexelPointer:
      return concat("an atomic works on a copy of ", name_sources(context, inst->arg(0)));
    case Op::AccessChain:
    case Op::InBoundsAccessChain: {
      const Inst* variable = analysis::root_of(inst);
      return concat(holds_query(pointee_of(variable)) ? "a ray query or hit object" : "a resource",
                    " is a member of ", name_of(context, variable), ", which ",
                    why_in_memory(context, variable));
    }
    default:
      return concat("what ", context.describe(inst), " interpolates is not one of the inputs");
  }
}

}  // namespace spry::opt
