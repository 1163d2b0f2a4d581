// Which parts of its inputs or outputs a stage accesses. A forward sweep follows each variable
// through access chains, loads and extracts. A backward sweep then finds the lanes that are used.
#include "analysis/pointers.hpp"
#include "ir/side_tables.hpp"
#include "ir/walk.hpp"
#include "pipeline/interface.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;
using opt::kAllMembers;
using opt::Members;

bool is_interpolation(const Inst* inst) {
  return inst->op == glsl(GlslOp::InterpolateAtCentroid) ||
         inst->op == glsl(GlslOp::InterpolateAtSample) ||
         inst->op == glsl(GlslOp::InterpolateAtOffset);
}

/// Goes down to a member, or to any member if the index is not known. False if there is none.
bool descend(Place& place, std::optional<uint32_t> index) {
  if (place.has_all_vertices) return place.has_all_vertices = false, true;
  const uint32_t count = member_count(place.type);
  if (index ? *index >= count : count == 0 || place.type->op == Op::TypeStruct) return false;
  Inst* member = member_type(place.type, index.value_or(0));
  if (place.type->op == Op::TypeStruct) {
    for (uint32_t i = 0; i < *index; ++i) place.starts <<= scalar_count(place.type->arg(i));
  } else if (const size_t size = scalar_count(member); index) {
    place.starts <<= *index * size;
  } else {
    const std::bitset<kMaxScalars> first = place.starts;
    for (uint32_t i = 1; i < count; ++i) place.starts |= first << i * size;
  }
  place.type = member;
  return true;
}

class Tracker {
 public:
  Tracker(Interface& interface, Arena& scratch)
      : interface_(interface),
        module_(interface.module),
        pointers_(module_, scratch),
        composites_(module_, scratch) {}

  void run() {
    for (uint32_t i = 0; i < interface_.variables.size(); ++i) {
      const Variable& variable = interface_.variables[i];
      pointers_.set(variable.inst, {i, variable.type, 1, variable.is_arrayed});
    }
    std::vector<const Inst*> phis;  // which may name a pointer that comes later
    for_each_in_blocks(module_, [&](Inst* inst) {
      if (inst->op == Op::Phi) return phis.push_back(inst);
      if (inst->op == Op::CompositeExtract) track_extract(inst);
      const Place* place = pointers_.find(inst->arg(0));
      escape(inst, place && track(inst, *place));
    });
    for (const Inst* phi : phis) escape(phi, 0);
    for (const InstList* list : {&module_.globals, &module_.trailer}) {
      for (const Inst* inst : *list) escape(inst, 0);
    }
  }

 private:
  void escape(const Inst* inst, size_t first_arg) {
    for (size_t i = first_arg; i < inst->arg_count && !inst->is(kDebug); ++i) {
      if (const Place* place = pointers_.find(inst->arg(i)))
        interface_.variables[place->variable].escapes = true;
    }
  }

  bool has_type_of(const Inst* value, const Place& place) const {
    const Inst* whole = pointee_of(interface_.variables[place.variable].inst);
    return value->type == (place.has_all_vertices ? whole : place.type);
  }

  /// Whether it is known what `inst` does with its first argument, which points to `place`.
  bool track(Inst* inst, Place place) {
    if (derives(inst)) {
      for (Inst* index : inst->args().subspan(1)) {
        if (place.has_all_vertices) place.vertex = index;
        if (!descend(place, member_index(place.type, index))) return false;
      }
      interface_.pointers.push_back({inst, pointers_.set(inst, place)});
      return true;
    }
    const bool is_store = inst->op == Op::Store;
    const bool is_known = is_store || inst->op == Op::Load
                              ? analysis::is_plain_access(module_, inst)
                              : is_interpolation(inst);
    if (!is_known || !has_type_of(is_store ? inst->arg(1) : inst, place)) return false;
    if (is_store) {
      interface_.stores.push_back({inst, place});
    } else {
      add_read(inst, place);
    }
    return true;
  }

  void track_extract(Inst* extract) {
    const Place* whole = composites_.find(extract->arg(0));
    if (!whole) return;
    Place place = *whole;
    for (const uint32_t index : extract->literals()) {
      if (!descend(place, index)) return;
    }
    if (has_type_of(extract, place)) add_read(extract, place);
  }

  void add_read(Inst* inst, const Place& place) {
    interface_.reads.push_back({inst, place});
    if (!is_scalar(scalar_of(inst->type))) composites_.set(inst, place);
  }

  Interface& interface_;
  Module& module_;
  InstMap<Place> pointers_;
  InstMap<Place> composites_;
};

void find_used_lanes(Interface& interface, Arena& scratch) {
  Module& module = interface.module;
  const uint32_t is_read = module.new_mark();
  for (const Access& read : interface.reads) read.inst->mark = is_read;
  InstMap<Members> used(module, scratch);
  const auto used_of = [&](const Inst* value) {
    const Members* found = used.find(value);
    return found ? *found : 0;
  };
  const auto use_operands = [&](const Inst* inst) {
    // The sweep comes too early to a phi in a loop, so those need all their lanes.
    const Members wanted = is_vector(inst->type) && inst->op != Op::Phi ? used_of(inst) : 0;
    opt::for_each_need(inst, wanted ? wanted : kAllMembers, [&](size_t i, Members members) {
      Inst* arg = inst->arg(i);
      if (arg->mark == is_read || is_vector(arg->type)) used.set(arg, used_of(arg) | members);
    });
  };
  for (const Function* function : module.functions) {
    for (const Block* block : function->blocks) {
      for (const Inst* phi : block->phis()) use_operands(phi);
    }
    for (const Block* block : reversed(function->blocks)) {
      for (const Inst* inst = block->insts.last; inst; inst = inst->prev) {
        const bool is_own_read = inst->mark == is_read && inst->op == Op::CompositeExtract;
        if (!inst->is(kDebug) && !is_own_read) use_operands(inst);
      }
    }
  }
  for (Access& read : interface.reads) read.used = used_of(read.inst);
}

}  // namespace

void find_accesses(Interface& interface, Arena& scratch) {
  if (interface.variables.empty()) return;
  const Arena::Scope scope(scratch);
  Tracker(interface, scratch).run();
  if (!interface.reads.empty()) find_used_lanes(interface, scratch);
}

SlotSet slots_read(const Interface& interface) {
  SlotSet slots;
  for (const Variable& variable : interface.variables) {
    if (variable.escapes || variable.is_captured()) slots |= variable.slots();
  }
  for (const Access& read : interface.reads) {
    const Variable& variable = interface.variables[read.place.variable];
    const uint32_t size = scalar_count(read.place.type);
    read.place.for_each_start(variable, [&](uint32_t start) {
      for (uint32_t i = 0; i < size; ++i) {
        if (read.uses(i)) slots.set(variable.scalars[start + i].slot);
      }
    });
  }
  return slots;
}

}  // namespace spry::pipeline
