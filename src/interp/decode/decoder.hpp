// Builds a Program. The work is in types.cpp, variables.cpp and code.cpp.
#pragma once

#include "interp/decode/program.hpp"

namespace spry::interp {

class Decoder {
 public:
  using Instruction = binary::Instruction;
  using Code = std::span<const Instruction* const>;

  Decoder(Program& program, const binary::ParsedModule& module, const Decorations& decorations,
          const Instruction& entry_point, const Slice& slice, const Inputs& inputs)
      : program_(program),
        module_(module),
        decorations_(decorations),
        entry_point_(entry_point),
        slice_(slice),
        inputs_(inputs) {}

  Result<void> decode();

 private:
  /// An unsupported slot, if nothing has defined `id` so far.
  Slot slot(uint32_t id) const {
    const Instruction* def = module_.def(id);
    return def ? program_.slots[module_.index(*def)] : Slot();
  }
  Slot& slot(const Instruction& inst) { return program_.slots[module_.index(inst)]; }
  /// The index of the type that `id` names.
  uint32_t type_index(uint32_t id) const { return slot(id).size ? 0 : slot(id).type; }
  /// A component of a constant; zero if it has no defined value.
  uint32_t constant(uint32_t id, uint32_t component = 0) const;

  // Types and constants.
  void add_type(const Instruction& inst);
  Type make_type(const Instruction& inst);
  Type make_sequence(Type::Kind kind, uint32_t element, uint32_t length) const;
  Type make_array(const Instruction& inst) const;
  Type make_struct(const Instruction& inst);
  void add_natural_form(Type& type);
  Type make_cooperative_matrix(const Instruction& inst) const;
  Slot& add_value(const Instruction& inst);
  void add_constant(const Instruction& inst);
  Cell literal_value(const Instruction& inst, const Slot& value);

  // Variables and the entry point.
  struct Place;
  void read_entry_point();
  void read_arithmetic_mode(const Instruction& inst);
  Result<void> read_execution_modes();
  void add_mode(const Instruction& inst);
  void mark_workgroup_width(uint32_t id);
  void add_variable(const Instruction& inst);
  Region global_region(const Instruction& inst, const Variable& variable);
  Region local_region(Region::Home home, const Type& type);
  Region interface_region(const Instruction& inst, const Variable& variable);
  bool is_placed(const Decorated& variable, const Type& type) const;
  void add_ports(const Type& type, uint64_t offset, Place& place);
  void place_aliased_blocks();

  // Functions.
  void add_function_results(Code code);
  Result<void> add_steps(Code code);
  Step make_step(const Instruction& inst);
  void order_blocks();
  void mark_reachable_blocks();
  bool has_effect(const Step& step) const;

  Program& program_;
  const binary::ParsedModule& module_;
  const Decorations& decorations_;
  const Instruction& entry_point_;
  const Slice& slice_;
  const Inputs& inputs_;
  std::vector<uint32_t> interface_;       // the entry point's, sorted
  std::vector<uint32_t> aliased_blocks_;  // regions
  uint32_t outputs_without_location_ = 0;
  const Instruction* workgroup_size_constant_ = nullptr;
};

}  // namespace spry::interp
