// Gives resources other sets and bindings.
//
// Conflicts are resolved in one sweep over the variables in order of binding, where a sampler comes
// after what shares its binding. Each takes the least binding, from its own on, that lies above
// those taken so far in every entry point that uses it.
#include <algorithm>
#include <tuple>

#include "analysis/calls.hpp"
#include "ir/types.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

struct Resource {
  Inst* variable;
  uint32_t set;
  uint32_t binding;
  std::vector<uint32_t> entry_points = {};  // that use it

  auto order() const {
    return std::tuple(binding, without_arrays(pointee_of(variable))->op == Op::TypeSampler);
  }
};

std::vector<Resource> resources_of(Context& context) {
  std::vector<Resource> resources;
  for (Inst* inst : context.module.globals) {
    const std::optional<uint32_t> set = parameter_of(inst, Decoration::DescriptorSet);
    const std::optional<uint32_t> binding = parameter_of(inst, Decoration::Binding);
    if (is_variable(inst) && set && binding) resources.push_back({inst, *set, *binding});
  }
  uint32_t number = 0;
  for (const Inst* entry_point : context.module.entry_points) {
    const uint32_t reached = context.module.new_mark();
    const bool has_condition = entry_point->op != Op::EntryPoint;
    analysis::mark_reached(entry_point->arg(has_condition), reached, context.scratch);
    for (Resource& resource : resources) {
      if (resource.variable->mark == reached) resource.entry_points.push_back(number);
    }
    ++number;
  }
  return resources;
}

}  // namespace

bool resolve_binding_conflicts(Context& context) {
  if (!context.is_fully_known("resolve conflicts of bindings")) return false;
  std::vector<Resource> resources = resources_of(context);
  std::stable_sort(resources.begin(), resources.end(),
                   [](const Resource& a, const Resource& b) { return a.order() < b.order(); });
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> first_free;  // by entry point and set
  bool changed = false;
  for (const Resource& resource : resources) {
    uint64_t binding = resource.binding;
    for (const uint32_t user : resource.entry_points)
      binding = std::max(binding, first_free[{user, resource.set}]);
    if (binding > UINT32_MAX) {
      return context.refuse("cannot move ", context.describe(resource.variable),
                            ": its binding would not fit in 32 bits");
    }
    for (const uint32_t user : resource.entry_points)
      first_free[{user, resource.set}] = binding + 1;
    set_parameter(resource.variable, Decoration::Binding, uint32_t(binding));
    changed |= binding != resource.binding;
  }
  return changed;
}

bool move_descriptor_set(Context& context) {
  if (context.repetition >= context.options.set_moves.size()) return false;
  const SetMove move = context.options.set_moves[context.repetition];
  bool changed = false;
  for (Inst* inst : context.module.globals) {
    if (parameter_of(inst, Decoration::DescriptorSet) != move.from) continue;
    set_parameter(inst, Decoration::DescriptorSet, move.to);
    changed = true;
  }
  return changed;
}

}  // namespace spry::opt
