// Dead varyings, one stage at a time: the passes with which a front end links stages itself. It
// shortens the inputs of a stage and lists the live ones. In the stage before, it then removes the
// other stores, and shortens the outputs.
#include <algorithm>
#include <set>

#include "analysis/pointers.hpp"
#include "analysis/roots.hpp"
#include "grammar/grammar.hpp"
#include "ir/walk.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"
#include "pipeline/built_ins.hpp"
#include "pipeline/steps.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;
using opt::Context;

/// A use of a pointer into a port.
struct Use {
  uint32_t port;
  /// The outermost member or element, if the first chain selects one by a constant.
  std::optional<uint32_t> member;
  Inst* user = nullptr;
};

std::vector<Use> uses_of(Context& context, std::span<const Port> ports) {
  InstMap<Use> pointers(context.module, context.scratch);
  for (uint32_t i = 0; i < ports.size(); ++i) pointers.set(ports[i].variable, {i});
  for_each_in_blocks(context.module, [&](Inst* inst) {
    const Use* base = derives(inst) ? pointers.find(inst->arg(0)) : nullptr;
    if (!base) return;
    const Port& port = ports[base->port];
    const Inst* index = inst->arg(1 + port.is_arrayed);
    pointers.set(inst, inst->arg(0) == port.variable
                           ? Use{base->port, member_index(port.type, index)}
                           : *base);
  });
  std::vector<Use> uses;
  for_each_in_blocks(context.module, [&](Inst* inst) {
    for (size_t i = 0; i < inst->arg_count && !inst->is(kDebug); ++i) {
      const Use* use = pointers.find(i == 0 && derives(inst) ? inst : inst->arg(i));
      if (use) uses.push_back({use->port, use->member, inst});
    }
  });
  return uses;
}

bool is_optional(std::optional<BuiltIn> built_in) {
  return built_in && contains(kOptionalBuiltIns, *built_in);
}

/// The stage of all entry points. Refuses a module of any but these `stages`, or of several.
std::optional<ExecutionModel> only_stage(Context& context, std::string_view action,
                                         std::initializer_list<ExecutionModel> stages) {
  const Inst* first = context.module.entry_points.first;
  const auto differs = [&](const Inst* other) {
    return other->op != Op::EntryPoint || other->literal(0) != first->literal(0);
  };
  if (!first || any_of(context.module.entry_points, differs)) {
    context.refuse("cannot ", action, ": the module must have entry points of just one stage");
  } else if (const auto model = ExecutionModel(first->literal(0)); contains(stages, model)) {
    return model;
  } else {
    context.refuse("cannot ", action, " of a ",
                   grammar::name(grammar::OperandKind::ExecutionModel, uint32_t(model)), " stage");
  }
  return {};
}

/// What code names counts, even if it uses none of that. Its declaration stays as long as that
/// code does, and must keep its match in the stage before.
SlotSet slots_named(const Interface& inputs) {
  SlotSet slots;
  for (const Variable& variable : inputs.variables) {
    if (variable.escapes || analysis::stays_in_interface(variable.inst)) slots |= variable.slots();
  }
  for (const auto* accesses : {&inputs.pointers, &inputs.reads}) {
    for (const auto& [inst, place, used] : *accesses) {
      const Variable& variable = inputs.variables[place.variable];
      if (inst->arg(0) != variable.inst) continue;
      const uint32_t size = scalar_count(place.type);
      place.for_each_start(variable, [&](uint32_t start) {
        for (uint32_t i = 0; i < size; ++i) slots.set(variable.scalars[start + i].slot);
      });
    }
  }
  return slots;
}

std::set<uint32_t> live_locations(Context& context) {
  SlotSet slots;
  for (Inst* entry_point : context.module.entry_points) {
    const Result<Interface> inputs =
        find_interface(context.module, entry_point, StorageClass::Input, context.scratch);
    slots |= inputs ? slots_named(*inputs) : SlotSet().set();
    if (!inputs)
      context.remark(entry_point->arg(0), "all locations are live: ", inputs.error().message);
  }
  std::set<uint32_t> locations;
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    if (slots[slot]) locations.insert(location_of(slot));
  }
  return locations;
}

/// Those that are declared. Before a fragment stage, the rasterizer reads them all.
std::set<uint32_t> live_built_ins(Context& context, ExecutionModel model) {
  std::set<uint32_t> live;
  const auto add = [&](std::optional<BuiltIn> built_in) {
    if (is_optional(built_in)) live.insert(uint32_t(*built_in));
  };
  for (const BuiltIn built_in : kOptionalBuiltIns) {
    if (model == ExecutionModel::Fragment || context.module.facts.has_unknown) add(built_in);
  }
  for (const Port& port : ports_of(context.module, StorageClass::Input, context.scratch)) {
    add(decorations_of(port.variable).built_in);
    for (const Inst* note = port.type->annotations; note; note = note->next) {
      if (note->op == Op::MemberDecorate && Decoration(note->literal(1)) == Decoration::BuiltIn)
        add(BuiltIn(note->literal(2)));
    }
  }
  return live;
}

bool remove_location_stores(Context& context, std::span<const uint32_t> locations) {
  SlotSet wanted;
  for (uint32_t slot = 0; slot < kSlotCount; ++slot)
    wanted[slot] = contains(locations, location_of(slot));
  bool changed = false;
  for (Inst* entry_point : context.module.entry_points) {
    const Result<Interface> outputs =
        find_interface(context.module, entry_point, StorageClass::Output, context.scratch);
    if (outputs) {
      changed |= remove_stores(*outputs, wanted);
    } else {
      context.remark(entry_point->arg(0), "all stores stay: ", outputs.error().message);
    }
  }
  return changed;
}

bool remove_built_in_stores(Context& context, std::span<const uint32_t> live) {
  const std::vector<Port> ports = ports_of(context.module, StorageClass::Output, context.scratch);
  std::vector<Use> stores;
  std::set<std::pair<uint32_t, std::optional<uint32_t>>> read;
  for (Use use : uses_of(context, ports)) {
    if (ports[use.port].type->op != Op::TypeStruct) use.member = {};
    if (use.user->op == Op::Store && !is_pointer(use.user->arg(1)->type) &&
        analysis::is_plain_access(context.module, use.user)) {
      stores.push_back(use);
    } else if (!derives(use.user)) {
      read.emplace(use.port, use.member);
    }
  }
  bool changed = false;
  for (const auto& [port, member, store] : stores) {
    const Decorations whole = decorations_of(ports[port].variable);
    const Decorations own = member ? decorations_of(ports[port].type, member) : whole;
    if (!is_optional(own.built_in) || contains(live, uint32_t(*own.built_in)) ||
        ((own.qualifiers | whole.qualifiers) & kCaptured) || read.count({port, member}) ||
        read.count({port, std::nullopt}))
      continue;
    erase(store);
    changed = true;
  }
  return changed;
}

/// Between two stages an array stays, since only one of them may index it by a variable.
bool may_shorten(const Port& port) {
  using enum ExecutionModel;
  const bool is_input = storage_of(port.variable) == StorageClass::Input;
  const uint8_t qualifiers = decorations_of(port.variable).qualifiers;
  if (port.model > Fragment || port.variable->arg_count || member_count(port.type) == 0 ||
      (qualifiers & (kBuiltIn | kCaptured | kUnmodelled)) ||
      (is_input && analysis::stays_in_interface(port.variable)))
    return false;
  return port.type->op == Op::TypeStruct ||
         (port.type->op == Op::TypeArray && port.model == (is_input ? Vertex : Fragment));
}

/// Gives a port's array or struct only its first members, and those that are captured.
bool shorten(Module& module, const Port& port, uint32_t length) {
  for (const Inst* note = port.type->annotations; note; note = note->next) {
    if (captures_member(note)) length = std::max(length, note->literal(0) + 1);
  }
  if (length >= member_count(port.type)) return false;
  Inst* type = module.clone(port.type);
  opt::rename_copy(module, type, "");
  if (type->op == Op::TypeArray) {
    type->set_arg(1, module.uint_constant(length));
  } else {
    type->arg_count = uint16_t(length);
    remove_annotations(
        type, [&](const Inst* note) { return is_on_member(note) && note->literal(0) >= length; });
  }
  module.globals.push_back(type);
  if (port.is_arrayed) type = opt::array_like(module, pointee_of(port.variable), type);
  port.variable->type = module.pointer_type(storage_of(port.variable), type);
  return true;
}

}  // namespace
}  // namespace spry::pipeline

namespace spry::opt {

using namespace pipeline;

bool find_live_inputs(Context& context) {
  if (!context.options.on_live_inputs || !context.module.facts.shader) return false;
  using enum ExecutionModel;
  const auto model = only_stage(context, "find the live inputs",
                                {TessellationControl, TessellationEvaluation, Geometry, Fragment});
  if (!model) return false;
  const std::set<uint32_t> locations = live_locations(context);
  const std::set<uint32_t> built_ins = live_built_ins(context, *model);
  context.options.on_live_inputs(
      {{locations.begin(), locations.end()}, {built_ins.begin(), built_ins.end()}});
  return false;
}

bool remove_dead_output_stores(Context& context) {
  constexpr std::string_view kAction = "remove the dead output stores";
  const std::optional<LiveInputs>& live = context.options.next_stage;
  using enum ExecutionModel;
  if (!live || !context.module.facts.shader || !context.is_fully_known(kAction) ||
      !only_stage(context, kAction,
                  {Vertex, TessellationControl, TessellationEvaluation, Geometry}))
    return false;
  const bool changed = remove_location_stores(context, live->locations);
  return remove_built_in_stores(context, live->built_ins) || changed;
}

bool shorten_interface(Context& context) {
  if (!context.is_fully_known("shorten inputs or outputs")) return false;
  std::vector<Port> ports = ports_of(
      context.module, context.on(Pass::ShortenOutputs) ? StorageClass::Output : StorageClass::Input,
      context.scratch);
  std::erase_if(ports, [&](const Port& port) {
    return !may_shorten(port) ||
           (context.on(Pass::ShortenVertexInputs) && port.model != ExecutionModel::Vertex);
  });
  std::vector<uint32_t> lengths(ports.size(), 1);
  for (const Use& use : uses_of(context, ports))
    lengths[use.port] = std::max(lengths[use.port], use.member ? *use.member + 1 : UINT32_MAX);
  bool changed = false;
  for (size_t i = 0; i < ports.size(); ++i)
    changed |= shorten(context.module, ports[i], lengths[i]);
  return changed;
}

}  // namespace spry::opt
