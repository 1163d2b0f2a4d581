// The user-defined inputs or outputs of an entry point: the locations and components that they
// take, and the instructions that access them. Built-ins are no part of it.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "opt/dead/members.hpp"
#include "spry/result.hpp"

namespace spry::pipeline {

/// At least twice what devices have.
inline constexpr uint32_t kMaxLocations = 128;
inline constexpr uint32_t kMaxScalars = 4 * kMaxLocations;

/// A slot is a component of a location. Patch variables have locations of their own.
constexpr uint32_t slot_at(uint32_t location, uint32_t component, bool is_patch = false) {
  return (is_patch ? kMaxScalars : 0) + 4 * location + component;
}
constexpr uint32_t location_of(uint32_t slot) { return slot % kMaxScalars / 4; }

inline constexpr uint32_t kSlotCount = 2 * kMaxScalars;
using SlotSet = std::bitset<kSlotCount>;

/// Decorations of a variable, or of the members around a scalar.
enum Qualifier : uint8_t {
  kPatch = 1 << 0,
  kPerPrimitive = 1 << 1,
  kFlat = 1 << 2,
  kRelaxed = 1 << 3,
  kCaptured = 1 << 4,  // by transform feedback
  kBuiltIn = 1 << 5,
  kPerVertex = 1 << 6,
  kUnmodelled = 1 << 7,
};

struct Decorations {
  std::optional<uint32_t> location;
  uint32_t component = 0;
  uint8_t qualifiers = 0;
  std::optional<BuiltIn> built_in;
};

/// Those of `target` itself, or of one member.
Decorations decorations_of(const ir::Inst* target, std::optional<uint32_t> member = {});

/// Whether a note on a block says that transform feedback captures one of its members.
inline bool captures_member(const ir::Inst* note) {
  return note->op == Op::MemberDecorate && Decoration(note->literal(1)) == Decoration::Offset;
}

/// Whether it gives a pointer into what its first argument points to.
inline bool derives(const ir::Inst* inst) {
  return inst->is(ir::kChain) || inst->op == Op::CopyObject;
}

/// Any input or output, built-ins too, without its locations.
struct Port {
  ir::Inst* variable;
  ir::Inst* type;  // for one vertex
  bool is_arrayed;
  ExecutionModel model;
};

/// Those that entry points list, apart from any that two kinds of stage share.
std::vector<Port> ports_of(ir::Module& module, StorageClass storage, Arena& scratch);

struct Scalar {
  ir::Inst* leaf;  // its type, or that of the vector that it is in
  uint32_t slot;   // the first of two, if it has 64 bits
  uint8_t lane;
  uint8_t qualifiers;
};

struct Variable {
  ir::Inst* inst;
  ir::Inst* type;   // for one vertex
  bool is_arrayed;  // it has an element for each vertex, or for each primitive of a mesh
  std::vector<Scalar> scalars = {};  // of `type`, depth first
  /// A pointer into it has some other use than the accesses below, which may read or write it all.
  bool escapes = false;

  bool is_captured() const;
  SlotSet slots() const;
};

/// The part of a variable that a pointer points to, or that a value was read from.
struct Place {
  uint32_t variable;
  ir::Inst* type;  // for one vertex
  /// Where it begins among the variable's scalars. A dynamic index gives several.
  std::bitset<kMaxScalars> starts;
  bool has_all_vertices;
  ir::Inst* vertex = nullptr;  // the pointer's index into an arrayed variable

  template <class Visit>
  void for_each_start(const Variable& whole, Visit visit) const {
    for (uint32_t start = 0; start < whole.scalars.size(); ++start) {
      if (starts[start]) visit(start);
    }
  }
};

struct Access {
  ir::Inst* inst;
  Place place;
  /// Of a read: its lanes that are used. What is no vector is used whole, unless this is zero.
  opt::Members used = 0;

  bool uses(uint32_t scalar) const {
    return ir::is_vector(inst->type) ? (used >> scalar & 1) != 0 : used != 0;
  }
};

/// It holds until the module changes.
struct Interface {
  ir::Module& module;
  ir::Inst* entry_point;
  std::vector<Variable> variables = {};
  std::vector<Access> pointers = {};
  /// Loads, interpolations, and extracts from the aggregates and matrices that those give.
  std::vector<Access> reads = {};
  std::vector<Access> stores = {};

  ExecutionModel model() const { return ExecutionModel(entry_point->literal(0)); }
};

inline bool is_mesh(ExecutionModel model) {
  return model == ExecutionModel::MeshEXT || model == ExecutionModel::MeshNV;
}

/// `storage` is Input or Output. Fails, and says why, if the locations or their uses cannot be
/// known. It looks at every function, so other entry points only make it more cautious.
Result<Interface> find_interface(ir::Module& module, ir::Inst* entry_point, StorageClass storage,
                                 Arena& scratch);

/// The second half of that: fills in the accesses, given the variables.
void find_accesses(Interface& interface, Arena& scratch);

/// The slots whose values the stage may use. Of outputs, those are the ones that an invocation
/// reads back, or that transform feedback captures.
SlotSet slots_read(const Interface& interface);

/// For a type within `Variable::type`.
uint32_t scalar_count(const ir::Inst* type);

/// Its name in quotes, or else its id.
std::string name_of(const ir::Inst* variable);

}  // namespace spry::pipeline
