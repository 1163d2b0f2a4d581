// Vulkan's "Location and Component Assignment", down to each scalar.
#include "pipeline/interface.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/pointers.hpp"
#include "ir/side_tables.hpp"
#include "support/strings.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;

constexpr int kMaxDepth = 16;
/// Four geometry streams may each use every slot.
constexpr size_t kMaxTotalScalars = size_t{4} * kMaxScalars;

uint8_t qualifier_of(Decoration kind) {
  switch (kind) {
    case Decoration::Patch: return kPatch;
    case Decoration::PerPrimitiveEXT: return kPerPrimitive;
    case Decoration::PerVertexKHR: return kPerVertex;
    case Decoration::Flat: return kFlat;
    case Decoration::RelaxedPrecision: return kRelaxed;
    // glslang gives XfbBuffer and XfbStride to outputs that are not captured too.
    case Decoration::Offset: return kCaptured;
    case Decoration::BuiltIn: return kBuiltIn;
    case Decoration::PerViewNV:
    case Decoration::PerTaskNV:
    case Decoration::LinkageAttributes: return kUnmodelled;
    default: return 0;
  }
}

/// Those that a block has on its members, where another variable has them itself.
uint8_t outer_qualifiers(const Inst* variable) {
  return decorations_of(variable).qualifiers |
         decorations_of(without_arrays(pointee_of(variable)), 0).qualifiers;
}

bool is_arrayed(ExecutionModel model, const Inst* variable, uint8_t qualifiers) {
  using enum ExecutionModel;
  const bool is_input = storage_of(variable) == StorageClass::Input;
  if (model == TessellationControl || (model == TessellationEvaluation && is_input))
    return !(qualifiers & kPatch);
  if (model == Fragment) return qualifiers & kPerVertex;
  return is_input ? model == Geometry : is_mesh(model);
}

/// Lists the scalars of one variable. Each function gives null, or else why it cannot.
class Layout {
 public:
  explicit Layout(Variable& variable) : variable_(variable) {}

  const char* add(Inst* type, const Decorations& own, int depth = 0) {
    if (own.location) next_ = own.location;
    if (own.qualifiers & (kUnmodelled | kBuiltIn)) return "has a decoration that is not modelled";
    if (depth > kMaxDepth) return "is nested too deeply";
    if (is_scalar(scalar_of(type))) return add_leaf(type, own);
    if (type->op == Op::TypeArray && !type->arg(1)->is(kConstant))
      return "has a length that can be specialized";
    const uint32_t count = member_count(type);
    if (count == 0 || type->op == Op::TypeVector) return "has a type that takes no locations";
    for (uint32_t i = 0; i < count; ++i) {
      Decorations inner = {.component = own.component};
      if (type->op == Op::TypeStruct) inner = decorations_of(type, i);
      if (inner.location && depth > 0) return "has a Location on a nested member";
      inner.qualifiers |= own.qualifiers;
      if (const char* fault = add(member_type(type, i), inner, depth + 1)) return fault;
    }
    return nullptr;
  }

 private:
  const char* add_leaf(Inst* type, const Decorations& own) {
    if (!next_) return "has no Location";
    const uint32_t lanes = lanes_of(type);
    const uint32_t step = width_of(type) == 64 ? 2 : 1;
    if (lanes > 4 || own.component > 3) return "does not fit in its location";
    const uint32_t locations = (own.component + lanes * step + 3) / 4;
    if (*next_ > kMaxLocations - locations || variable_.scalars.size() + lanes > kMaxScalars)
      return "lies beyond the locations that devices have";
    const uint32_t first = slot_at(*next_, own.component, own.qualifiers & kPatch);
    for (uint32_t lane = 0; lane < lanes; ++lane)
      variable_.scalars.push_back({type, first + lane * step, uint8_t(lane), own.qualifiers});
    *next_ += locations;
    return nullptr;
  }

  Variable& variable_;
  std::optional<uint32_t> next_;  // location
};

/// Gives null, or else why it cannot.
const char* add_variable(Interface& interface, Inst* inst) {
  if (inst->op != Op::Variable || inst->type->op != Op::TypePointer) return "has no type";
  Inst* type = pointee_of(inst);
  const uint8_t outer = outer_qualifiers(inst);
  if (outer & kBuiltIn) return nullptr;
  const bool arrayed = is_arrayed(interface.model(), inst, outer);
  if (arrayed && !is_array(type)) return "has no element for each vertex";
  interface.variables.push_back({inst, arrayed ? type->arg(0) : type, arrayed});
  Variable& variable = interface.variables.back();
  return Layout(variable).add(variable.type, decorations_of(inst));
}

Error unsupported(std::string why) { return {std::move(why), {}, ErrorCode::Unsupported}; }

}  // namespace

Decorations decorations_of(const Inst* target, std::optional<uint32_t> member) {
  Decorations found = {.qualifiers = uint8_t(target->has(kRelaxedPrecision) ? kRelaxed : 0)};
  for (const Inst* note = target->annotations; note; note = note->next) {
    const size_t at = is_on_member(note);
    if (is_name(note) || (at ? member != note->literal(0) : member.has_value())) continue;
    const auto kind = Decoration(note->literal(at));
    if (kind == Decoration::Location) found.location = note->literal(at + 1);
    if (kind == Decoration::Component) found.component = note->literal(at + 1);
    if (kind == Decoration::BuiltIn) found.built_in = BuiltIn(note->literal(at + 1));
    found.qualifiers |= qualifier_of(kind);
  }
  return found;
}

std::vector<Port> ports_of(Module& module, StorageClass storage, Arena& scratch) {
  const Arena::Scope scope(scratch);
  InstMap<std::optional<ExecutionModel>> models(module, scratch);
  for (const Inst* entry_point : module.entry_points) {
    const auto model = ExecutionModel(entry_point->literal(0));
    for (Inst* inst : entry_point->each_arg()) {
      if (inst->op != Op::Variable || inst->block || inst->type->op != Op::TypePointer ||
          storage_of(inst) != storage)
        continue;
      const auto* earlier = models.find(inst);
      models.set(inst, earlier && *earlier != model ? std::nullopt : std::optional(model));
    }
  }
  std::vector<Port> ports;
  for (const auto& [inst, model] : models.rows()) {
    if (!model) continue;
    Inst* type = pointee_of(inst);
    const bool arrayed = is_array(type) && is_arrayed(*model, inst, outer_qualifiers(inst));
    ports.push_back({inst, arrayed ? type->arg(0) : type, arrayed, *model});
  }
  return ports;
}

bool Variable::is_captured() const {
  return std::any_of(scalars.begin(), scalars.end(),
                     [](const Scalar& scalar) { return scalar.qualifiers & kCaptured; });
}

SlotSet Variable::slots() const {
  SlotSet all;
  for (const Scalar& scalar : scalars) all.set(scalar.slot);
  return all;
}

uint32_t scalar_count(const Inst* type) {
  if (is_scalar(type)) return 1;
  if (type->op != Op::TypeStruct) return member_count(type) * scalar_count(type->arg(0));
  uint32_t sum = 0;
  for (const Inst* member : type->each_arg()) sum += scalar_count(member);
  return sum;
}

std::string name_of(const Inst* variable) {
  for (const Inst* target : {variable, without_arrays(pointee_of(variable))}) {
    for (const Inst* note = target->annotations; note; note = note->next) {
      if (note->op == Op::Name && !text_of(note).empty()) return concat("'", text_of(note), "'");
    }
  }
  return concat("%", variable->id);
}

Result<Interface> find_interface(Module& module, Inst* entry_point, StorageClass storage,
                                 Arena& scratch) {
  if (module.facts.has_unknown)
    return unsupported("the module holds something that the grammar lacks");
  Interface interface = {module, entry_point};
  if (interface.model() == ExecutionModel::Geometry &&
      declares(module, Capability::GeometryShaderPassthroughNV))
    return unsupported("it is a passthrough geometry shader");

  const uint32_t listed = module.new_mark();  // before SPIR-V 1.4 a variable may be there twice
  size_t scalars = 0;
  for (Inst* inst : entry_point->each_arg()) {
    if (!is_variable(inst) || inst->block || storage_of(inst) != storage ||
        std::exchange(inst->mark, listed) == listed)
      continue;
    const size_t index = interface.variables.size();
    if (const char* fault = add_variable(interface, inst))
      return unsupported(concat(name_of(inst), " ", fault));
    if (index < interface.variables.size()) scalars += interface.variables[index].scalars.size();
    if (scalars > kMaxTotalScalars) return unsupported("its variables overlap");
  }
  find_accesses(interface, scratch);
  return interface;
}

}  // namespace spry::pipeline
