// Constant propagation from one stage's outputs to the next one's inputs, scalar by scalar. A slot
// is constant if every store gives it the same bits. Shaders count on an unwritten output being
// zero, so any other constant must also be written for every vertex that the stage hands on.
#include <algorithm>
#include <cmath>

#include "analysis/pointers.hpp"
#include "fold/emitter.hpp"
#include "ir/side_tables.hpp"
#include "ir/walk.hpp"
#include "pipeline/steps.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;
using Bits = std::optional<uint64_t>;

/// Through the instructions that put a stored value together.
constexpr int kMaxSteps = 32;
/// Of a store and a place where a vertex is handed on.
constexpr size_t kMaxPairs = 1 << 20;

bool is_built_in(const Inst* note, BuiltIn which) {
  const size_t at = is_on_member(note);
  return !is_name(note) && Decoration(note->literal(at)) == Decoration::BuiltIn &&
         BuiltIn(note->literal(at + 1)) == which;
}

/// Whether `variable` is that built-in, or a block that has it.
bool holds(const Inst* variable, BuiltIn which) {
  if (variable->op != Op::Variable) return false;
  for (const Inst* target : {variable, without_arrays(pointee_of(variable))}) {
    for (const Inst* note = target->annotations; note; note = note->next) {
      if (is_built_in(note, which)) return true;
    }
  }
  return false;
}

/// An instruction by which a vertex must have its outputs.
struct Handover {
  const Inst* inst;
  const Inst* vertex = nullptr;  // in a mesh
};

/// A mesh's vertex counts once it has a position.
void add_mesh_handovers(Inst* inst, std::vector<Handover>& handovers) {
  if (inst->is(kChain) || inst->is(kDebug) || inst->op == Op::Load) return;
  for (Inst* pointer : inst->each_arg()) {
    if (!is_pointer(pointer->type) || storage_of(pointer) != StorageClass::Output) continue;
    const Inst* root = analysis::root_of(pointer);
    if (root->op == Op::Variable && !holds(root, BuiltIn::Position)) continue;
    const bool is_direct = pointer->is(kChain) && pointer->arg(0) == root && !root->block;
    handovers.push_back({inst, is_direct ? pointer->arg(1) : nullptr});
  }
}

std::vector<Handover> handovers_of(const Interface& outputs) {
  const Function* entry = function_of(outputs.entry_point->arg(0));
  std::vector<Handover> handovers;
  for_each_in_blocks(outputs.module, [&](Inst* inst) {
    if (is_mesh(outputs.model())) return add_mesh_handovers(inst, handovers);
    const bool hands_over = outputs.model() == ExecutionModel::Geometry
                                ? inst->op == Op::EmitVertex || inst->op == Op::EmitStreamVertex
                                : inst->op == Op::Return && inst->block->function == entry;
    if (hands_over) handovers.push_back({inst});
  });
  return handovers;
}

/// What the stores of one stage leave in each slot.
class Written {
 public:
  Written(const Interface& outputs, Arena& scratch) : outputs_(outputs) {
    for (uint32_t i = 0; i < outputs.variables.size(); ++i) {
      const Variable& variable = outputs.variables[i];
      if (variable.escapes) varies_ |= variable.slots();
      if (variable.inst->arg_count)
        add({i, variable.type, 1, variable.is_arrayed}, variable.inst->arg(0));
      for (const Scalar& scalar : variable.scalars) {
        if (scalar.qualifiers & kRelaxed) relaxed_.set(scalar.slot);
      }
    }
    for (const Access& store : outputs.stores) add(store.place, store.inst->arg(1));
    if (!any()) return;
    const SlotSet always = always_written(scratch);
    for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
      if (bits_[slot] != 0 && !always[slot]) varies_.set(slot);
    }
  }

  bool any() const { return (written_ & ~varies_).any(); }
  Bits constant(uint32_t slot) const {
    return written_[slot] && !varies_[slot] ? Bits(bits_[slot]) : Bits();
  }
  bool is_relaxed(uint32_t slot) const { return relaxed_[slot]; }

 private:
  void add(const Place& place, const Inst* value) {
    const Variable& variable = outputs_.variables[place.variable];
    const bool is_readable = !place.has_all_vertices && value->type == place.type;
    for (uint32_t i = 0, size = scalar_count(place.type); i < size; ++i) {
      const Bits bits = is_readable ? constant_scalar(value, i) : Bits();
      const uint64_t stored = bits.value_or(0);
      place.for_each_start(variable, [&](uint32_t start) {
        const uint32_t slot = variable.scalars[start + i].slot;
        if (!bits || (written_[slot] && stored != bits_[slot])) varies_.set(slot);
        written_.set(slot);
        bits_[slot] = stored;
      });
    }
  }

  /// The slots that the store certainly writes. Primitives of a mesh are not followed.
  SlotSet certain_slots(const Place& place) const {
    const Variable& variable = outputs_.variables[place.variable];
    SlotSet slots;
    if (place.starts.count() != 1 || place.has_all_vertices) return slots;
    // A control shader's vertices are all written if each invocation writes its own.
    if (outputs_.model() == ExecutionModel::TessellationControl && place.vertex &&
        (place.vertex->op != Op::Load || !holds(place.vertex->arg(0), BuiltIn::InvocationId)))
      return slots;
    place.for_each_start(variable, [&](uint32_t start) {
      for (const Scalar& scalar :
           std::span(variable.scalars).subspan(start, scalar_count(place.type)))
        slots.set(scalar.slot, !(scalar.qualifiers & kPerPrimitive));
    });
    return slots;
  }

  SlotSet always_written(Arena& scratch) const {
    Module& module = outputs_.module;
    const Arena::Scope scope(scratch);
    const std::vector<Handover> handovers = handovers_of(outputs_);
    if (handovers.empty() || handovers.size() * outputs_.stores.size() > kMaxPairs) return {};
    InstMap<uint32_t> order(module, scratch);
    for_each_in_blocks(module, [&](Inst* inst) { order.set(inst, uint32_t(order.rows().size())); });
    const bool mesh = is_mesh(outputs_.model());
    const auto serves = [&](const Access& store, const Handover& handover) {
      const Block* from = store.inst->block;
      const Block* to = handover.inst->block;
      if (from->function != to->function || (mesh && store.place.vertex != handover.vertex))
        return false;
      if (from != to) return from->dominates(to);
      return mesh || *order.find(store.inst) < *order.find(handover.inst);
    };

    std::vector<SlotSet> served(handovers.size());
    for (const Access& store : outputs_.stores) {
      const SlotSet slots = certain_slots(store.place);
      for (size_t i = 0; i < handovers.size(); ++i) {
        if (serves(store, handovers[i])) served[i] |= slots;
      }
    }
    SlotSet always = served[0];
    for (const SlotSet& slots : served) always &= slots;
    return always;
  }

  const Interface& outputs_;
  std::vector<uint64_t> bits_ = std::vector<uint64_t>(kSlotCount);
  SlotSet written_, varies_, relaxed_;
};

/// Whether 16 bits hold it, as RelaxedPrecision may leave no more.
bool fits_relaxed(const Inst* type, uint64_t bits) {
  if (type->op != Op::TypeFloat) return bits < 0x8000;
  if (type->literal(0) != 32) return false;
  const double size = std::abs(float_value(bits, 32));
  return bits == 0 || ((bits & 0x1fff) == 0 && size >= 0x1p-14 && size < 0x1p14);
}

/// A weighted sum can turn an infinity into a NaN, flush a denormal, or lose the sign of a zero.
bool survives_interpolation(const Inst* type, uint64_t bits) {
  const uint32_t width = type->literal(0);
  if (type->op != Op::TypeFloat || type->literal_count != 1 || (width != 16 && width != 32))
    return false;
  const uint64_t exponent_mask = width == 16 ? 0x7c00 : 0x7f800000;
  const uint64_t exponent = bits & exponent_mask;
  return bits == 0 || (exponent != 0 && exponent != exponent_mask);
}

class Mover {
 public:
  Mover(const Written& written, const Interface& inputs, bool exact)
      : written_(written), inputs_(inputs), module_(inputs.module), exact_(exact) {}

  bool move_into(const Access& read) {
    Inst* type = read.place.type;
    if (read.place.has_all_vertices || !has_null(type)) return false;
    const std::vector<Bits> scalars = scalars_of(read.place);
    bool gains = false;
    bool is_whole = true;
    for (uint32_t i = 0; i < scalars.size(); ++i) {
      gains |= read.uses(i) && scalars[i];
      is_whole &= !read.uses(i) || scalars[i];
    }
    if (!gains || (!is_whole && !is_vector(type))) return false;
    std::span<const Bits> rest = scalars;
    Inst* constant = take_constant(type, rest);
    if (is_whole) return substitute(module_, read.inst, constant), true;

    std::vector<uint32_t> lanes;
    for (uint32_t i = 0; i < scalars.size(); ++i)
      lanes.push_back(scalars[i] ? lanes_of(type) + i : i);
    Inst* copy = read.inst->block->insert(read.inst, module_.clone(read.inst));
    module_.rewrite(read.inst, Op::VectorShuffle, {copy, constant}, Literals(lanes));
    return true;
  }

 private:
  Bits arriving(const Scalar& input) const {
    const Bits bits = written_.constant(input.slot);
    if (!bits) return {};
    const Inst* type = scalar_of(input.leaf);
    const bool is_relaxed = (input.qualifiers & kRelaxed) || written_.is_relaxed(input.slot);
    if (is_relaxed && !fits_relaxed(type, *bits)) return {};
    const bool is_interpolated = inputs_.model() == ExecutionModel::Fragment &&
                                 !(input.qualifiers & (kFlat | kPerPrimitive));
    return !is_interpolated || (!exact_ && survives_interpolation(type, *bits)) ? bits : Bits();
  }

  /// Each is known if it is the same wherever a dynamic index leads.
  std::vector<Bits> scalars_of(const Place& place) const {
    const Variable& variable = inputs_.variables[place.variable];
    std::vector<Bits> scalars;
    const uint32_t size = scalar_count(place.type);
    place.for_each_start(variable, [&](uint32_t start) {
      for (uint32_t i = 0; i < size; ++i) {
        const Bits bits = arriving(variable.scalars[start + i]);
        if (scalars.size() < size) scalars.push_back(bits);
        if (scalars[i] != bits) scalars[i].reset();
      }
    });
    return scalars;
  }

  Inst* take_constant(Inst* type, std::span<const Bits>& scalars) {
    if (is_scalar(type)) {
      const uint64_t bits = scalars[0].value_or(0);
      scalars = scalars.subspan(1);
      return make_scalar(module_, type, bits);
    }
    std::vector<Inst*> members;
    for (uint32_t i = 0; i < member_count(type); ++i)
      members.push_back(take_constant(member_type(type, i), scalars));
    return module_.intern(Op::ConstantComposite, type, Insts(members));
  }

  const Written& written_;
  const Interface& inputs_;
  Module& module_;
  const bool exact_;
};

}  // namespace

Bits constant_scalar(const Inst* value, uint32_t at) {
  for (int step = 0; step < kMaxSteps; ++step) {
    const Inst* type = value->type;
    if (is_scalar(type)) return scalar_bits(value);
    const Inst* part = nullptr;
    switch (value->op) {
      case Op::ConstantNull: return 0;
      case Op::ConstantComposite:
      case Op::SpecConstantComposite:
      case Op::CompositeConstruct:
        for (uint32_t i = 0; i < value->arg_count && !part; ++i) {
          const Inst* member = value->arg(i)->type;
          if (!is_vector(type) && member != member_type(type, i)) return {};
          const uint32_t size = is_vector(type) ? lanes_of(member) : scalar_count(member);
          if (at < size) part = value->arg(i);
          if (!part) at -= size;
        }
        break;
      case Op::VectorShuffle: {
        const uint32_t first = lanes_of(value->arg(0)->type);
        at = value->literal(at);
        part = value->arg(at >= first);
        if (at >= first) at -= first;
        if (at >= lanes_of(part->type) || !is_vector(type)) return {};
        break;
      }
      case Op::CompositeInsert:
        if (is_vector(type)) part = value->arg(value->literal(0) != at);
        break;
      default: break;
    }
    if (!part || (is_vector(type) && scalar_of(part->type) != type->arg(0))) return {};
    value = part;
  }
  return {};
}

bool move_constants(const Interface& outputs, const Interface& inputs, bool exact, Arena& scratch) {
  const Written written(outputs, scratch);
  if (!written.any()) return false;
  Mover mover(written, inputs, exact);
  bool changed = false;
  for (const Access& read : inputs.reads) changed |= mover.move_into(read);
  return changed;
}

}  // namespace spry::pipeline
