// Vulkan's assignment of locations and components to inputs and outputs.
#include <tuple>
#include <utility>

#include "validate/rules/entry_points.hpp"

namespace spry::validation {

using enum Decoration;

namespace {

/// Whether the variable has an outer array with an element for each vertex.
bool is_arrayed(const Module& m, const EntryPoint& entry, const Node& variable) {
  const Decorations& own = m.decorations_of(variable);
  const Decorations& member = m.decorations_of(*m.data_type(variable).innermost, 0);
  const bool patch = own.has(Patch) || member.has(Patch);
  if (variable.result_type().storage == StorageClass::Output) {
    return (entry.stage == kTessControl && !patch) || entry.stage == kMeshExt;
  }
  return ((entry.stage & kTessellation) && !patch) || entry.stage == kGeometry ||
         (entry.stage == kFragment && own.has(PerVertexKHR));
}

}  // namespace

void LocationChecker::add(const Node& variable, const Type& type, const Decorations& place) {
  const Decorations& own = m.decorations_of(variable);
  const bool output = variable.result_type().storage == StorageClass::Output;
  const uint32_t space = output | (own.has(Patch) || place.has(Patch)) << 1 |
                         (own.index != 0) << 2 |
                         (stage_ == kGeometry ? own.stream | place.stream : 0) << 3;
  const uint64_t begin = place.location;
  const uint64_t end = begin + type.locations;
  const uint64_t bits = ((uint64_t{1} << end % 32) - (uint64_t{1} << begin % 32)) << 32 * output;
  may_overlap_ |= (space > 1) | (end >= 32) | (end == begin) | ((taken_ & bits) != 0);
  taken_ |= bits;
  if (rarely(end > uint64_t{1} << 32))
    m.strict(variable, "the locations from ", begin, " on do not fit in 32 bits");
  if (place.has(Component) && type.is_array() && type.element->is_array()) {
    m.strict(variable, Vuid{output ? "Execution-10585" : "Execution-10584"},
             "an array of arrays has no Component");
  }
  constexpr uint64_t kInterpolation = Decorations::bit(Flat) | Decorations::bit(NoPerspective) |
                                      Decorations::bit(Sample) | Decorations::bit(Centroid) |
                                      Decorations::bit(PerVertexKHR);
  const uint64_t how =
      stage_ == kFragment && !output ? (own.present | place.present) & kInterpolation : 0;
  const Type& leaf = *type.innermost;
  const uint32_t size =
      leaf.form & kScalarOrVector ? std::min(leaf.count, 4u) * (leaf.width == 64 ? 2 : 1) : 4;
  if (rarely(size == 6) && leaf == type) {
    runs_.push_back({space, begin, begin + 1, 0xf, &variable, how});
    runs_.push_back({space, begin + 1, begin + 2, 0x3, &variable, how});
    return;
  }
  runs_.push_back({space, begin, end, ((1u << size) - 1) << place.component % 4, &variable, how});
}

void LocationChecker::add_tile_image(const Node& variable) {
  const Decorations& own = m.decorations_of(variable);
  const uint64_t end = uint64_t{own.location} + std::max(m.data_type(variable).count, 1u);
  if (own.has(Location)) runs_.push_back({kTileImages, own.location, end, 1, &variable});
  may_overlap_ = true;
}

bool LocationChecker::add_variable(const EntryPoint& entry, const Node& variable) {
  stage_ = entry.stage;
  const StrictIf strict = {stage_ == kMeshExt};
  if (rarely(stage_ > kFragment) && !strict.condition) return true;
  const Decorations& own = m.decorations_of(variable);
  const Type* type = &m.data_type(variable);
  if (own.has(BuiltIn) || m.decorations_of(*type->innermost, 0).has(BuiltIn)) return true;
  if (type->contains(kHoldsPhysicalPointer)) {
    return m.fail(variable, strict, Vuid{"Input-09557"},
                  "an input or output cannot hold a physical pointer");
  }
  if (rarely(type->is_array()) && is_arrayed(m, entry, variable)) type = type->element;
  if (type->contains(kHoldsOpaque | kHoldsDescriptor | kHoldsLogicalPointer | kHoldsBool) ||
      rarely(type->innermost->op == Op::TypeVoid)) {
    return m.fail(variable, strict, *type, " cannot be assigned a location");
  }
  const bool located = own.has(Location);
  if (own.has(Index) && entry.stage != kFragment) {
    return m.fail(variable, strict, "Index is for Fragment outputs");
  }
  if (rarely(!located) && !m.decorations_of(*type).has(Decoration::Block)) {
    return m.fail(variable, strict, Vuid{type->is_struct() ? "Location-04917" : "Location-04916"},
                  "an input or output needs a Location");
  }
  if (usually(located)) add(variable, *type, own);
  for (uint32_t i = 0; rarely(type->is_struct()) && i < type->count; ++i) {
    const Decorations& member = m.decorations_of(*type, i);
    if (located == member.has(Location)) {
      return m.fail(variable, strict, Vuid{located ? "Location-04918" : "Location-04919"},
                    "either the variable or each of its members has a Location: see member ", i);
    }
    if (m.member(*type, i).contains(kHoldsLocation)) {
      return m.fail(variable, strict, Vuid{"Location-04918"}, "the members of ", Member{*type, i},
                    " cannot have a Location");
    }
    if (!located) add(variable, m.member(*type, i), member);
  }
  return true;
}

void LocationChecker::find_overlaps() {
  std::sort(runs_.begin(), runs_.end(), [](const Run& a, const Run& b) {
    return std::tie(a.space, a.begin, a.variable) < std::tie(b.space, b.begin, b.variable);
  });
  const Run* latest[4] = {};  // for each component, the last run to take it
  for (const Run& run : runs_) {
    for (uint32_t component = 0; component < 4; ++component) {
      if (!(run.components >> component & 1)) continue;
      const Run* other = std::exchange(latest[component], &run);
      if (!other || other->space != run.space || other->end <= run.begin) continue;
      const bool tile = run.space == kTileImages;
      m.fail(*run.variable, StrictIf{tile || stage_ == kMeshExt},
             Vuid{tile            ? "TileImageEXT-08723"
                  : run.space & 1 ? "OpEntryPoint-08722"
                                  : "OpEntryPoint-08721"},
             "location ", run.begin, ", component ", component, " is also taken by ",
             *other->variable);
    }
    for (const Run* other : latest) {
      if (!other || other->space != run.space || other->end <= run.begin ||
          other->interpolation == run.interpolation)
        continue;
      m.strict(*run.variable, Vuid{"Input-10604"}, "this shares location ", run.begin, " with ",
               *other->variable, ", so both must be interpolated alike");
    }
  }
}

}  // namespace spry::validation
