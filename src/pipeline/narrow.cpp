// Gives an output vector, and the input that matches it, a type with only the lanes that are read.
// Both keep their Location and Component, so they take a part of the slots that they had.
#include <algorithm>
#include <bit>

#include "pipeline/steps.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;
using opt::Members;

/// One variable of an interface, and the lanes that it is to keep.
class Narrower {
 public:
  Narrower(const Interface& interface, const Variable& variable, Members kept)
      : interface_(interface), module_(interface.module), variable_(variable), kept_(kept) {}

  bool is_possible() const {
    if (variable_.escapes || variable_.is_captured() || variable_.inst->arg_count ||
        !has_null(variable_.type) || kept_ >> lanes_of(variable_.type))
      return false;
    const auto fits = [&](const Access& access) {
      const Place& place = access.place;
      if (!is_own(access)) return true;
      // FPRoundingMode is for a conversion that goes straight to its store.
      if (access.inst->op == Op::Store && access.inst->arg(1)->has(kDecorated)) return false;
      return !place.has_all_vertices && place.starts.count() == 1 &&
             (is_vector(place.type) || (kept_ >> lane_of(place) & 1));
    };
    return std::all_of(interface_.reads.begin(), interface_.reads.end(), fits) &&
           std::all_of(interface_.stores.begin(), interface_.stores.end(), fits);
  }

  void run() {
    Inst* scalar = variable_.type->arg(0);
    const auto lanes = uint32_t(std::popcount(kept_));
    type_ = lanes == 1 ? scalar : module_.vector_type(scalar, lanes);
    if (type_ == variable_.type) return;
    Inst* inst = variable_.inst;
    Inst* whole = variable_.is_arrayed
                      ? module_.intern(Op::TypeArray, nullptr, {type_, pointee_of(inst)->arg(1)})
                      : type_;
    inst->type = module_.pointer_type(storage_of(inst), whole);
    for (const Access& read : interface_.reads) {
      if (is_own(read)) narrow_read(read);
    }
    for (const Access& store : interface_.stores) {
      if (is_own(store)) narrow_store(store);
    }
    for (const Access& pointer : interface_.pointers) {
      if (is_own(pointer)) replace(pointer.inst, inst);  // only debug information still names it
    }
  }

 private:
  bool is_own(const Access& access) const {
    return &interface_.variables[access.place.variable] == &variable_;
  }
  uint32_t lane_of(const Place& place) const {
    uint32_t lane = 0;
    place.for_each_start(variable_, [&](uint32_t start) { lane = start; });
    return lane;
  }
  /// A lane that goes gets the first, which nothing then uses.
  uint32_t new_lane(uint32_t old) const {
    return kept_ >> old & 1 ? uint32_t(std::popcount(kept_ & ((1u << old) - 1))) : 0;
  }

  void repoint(const Access& access) {
    const Place& place = access.place;
    std::vector<Inst*> args = {variable_.inst};
    if (place.vertex) args.push_back(place.vertex);
    if (!is_vector(place.type) && is_vector(type_))
      args.push_back(module_.uint_constant(new_lane(lane_of(place))));
    Inst* type = module_.pointer_type(storage_of(variable_.inst),
                                      is_vector(place.type) ? type_ : place.type);
    access.inst->set_arg(0, args.size() == 1
                                ? args[0]
                                : module_.insert(access.inst, Op::AccessChain, type, Insts(args)));
  }

  void narrow_read(const Access& read) {
    repoint(read);
    if (!is_vector(read.place.type)) return;
    Inst* narrow = read.inst->block->insert(read.inst, module_.clone(read.inst));
    narrow->type = type_;
    std::vector<uint32_t> lanes;
    for (uint32_t i = 0; i < lanes_of(variable_.type); ++i) lanes.push_back(new_lane(i));
    if (is_vector(type_)) {
      module_.rewrite(read.inst, Op::VectorShuffle, {narrow, narrow}, Literals(lanes));
    } else {
      const std::vector<Inst*> copies(lanes.size(), narrow);
      module_.rewrite(read.inst, Op::CompositeConstruct, Insts(copies));
    }
  }

  void narrow_store(const Access& store) {
    repoint(store);
    if (!is_vector(store.place.type)) return;
    std::vector<uint32_t> lanes;
    for (uint32_t i = 0; i < lanes_of(variable_.type); ++i) {
      if (kept_ >> i & 1) lanes.push_back(i);
    }
    Inst* value = store.inst->arg(1);
    store.inst->set_arg(1, is_vector(type_) ? module_.insert(store.inst, Op::VectorShuffle, type_,
                                                             {value, value}, Literals(lanes))
                                            : module_.insert(store.inst, Op::CompositeExtract,
                                                             type_, {value}, Literals(lanes)));
  }

  const Interface& interface_;
  Module& module_;
  const Variable& variable_;
  const Members kept_;
  Inst* type_ = nullptr;  // the new one
};

/// The variable that takes any of these slots, if there is just one and it is a vector.
const Variable* only_vector(const Interface& interface, const SlotSet& slots) {
  const Variable* found = nullptr;
  for (const Variable& variable : interface.variables) {
    if ((variable.slots() & slots).none()) continue;
    if (found || !is_vector(variable.type)) return nullptr;
    found = &variable;
  }
  return found;
}

}  // namespace

bool narrow_vectors(const Interface& outputs, const Interface& inputs) {
  const SlotSet needed = slots_read(outputs) | slots_read(inputs);
  bool changed = false;
  for (const Variable& output : outputs.variables) {
    const SlotSet slots = output.slots();
    if ((slots & needed).none() || (slots & ~needed).none()) continue;
    const Variable* input = only_vector(inputs, slots);
    if (!input || only_vector(outputs, slots | input->slots()) != &output) continue;
    Members kept = 0;
    for (const Scalar& scalar : output.scalars) kept |= Members{needed[scalar.slot]} << scalar.lane;
    Narrower writer(outputs, output, kept);
    Narrower reader(inputs, *input, kept);
    if (!writer.is_possible() || !reader.is_possible()) continue;
    writer.run();
    reader.run();
    changed = true;
  }
  return changed;
}

}  // namespace spry::pipeline
