// Static use: the global variables that each entry point's call tree names, and whether it reads or
// writes what they hold.
#pragma once

#include "ir/side_tables.hpp"
#include "reflect/context.hpp"

namespace spry::reflection {

inline constexpr uint8_t kReads = 1;
inline constexpr uint8_t kWrites = 2;

class Uses {
 public:
  struct Use {
    ir::Inst* target;  // a global variable, or a function with uses of its own
    uint8_t access;
  };

  explicit Uses(Context& context);

  /// Each target once, apart from inputs and outputs. It lasts until the next call.
  std::span<const Use> of_entry_point(const ir::Inst* entry_point);

 private:
  struct Summary {
    std::span<const Use> uses;
    bool is_done = false;
  };

  void mark_handle_types();
  bool is_handle(const ir::Inst* value) const { return value->type->mark == handle_mark_; }
  void summarize(const ir::Function& function);
  void visit(ir::Inst* inst);
  void visit_call(const ir::Inst* call);
  void demand(ir::Inst* value, uint8_t access);
  void add(ir::Inst* target, uint8_t access);

  Context& context_;
  uint32_t handle_mark_;
  std::span<Summary> summaries_;   // by function
  ir::InstMap<uint8_t> accesses_;  // made through each local handle
  Vec<Use> found_;                 // a target's mark is its place here
  Vec<ir::Inst*> work_;
  Vec<ir::Inst*> pinned_;  // the variables that an unknown instruction may name
};

}  // namespace spry::reflection
