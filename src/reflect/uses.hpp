// Static use: the global variables that each entry point's call tree names, and whether it reads or
// writes what they hold.
#pragma once

#include "reflect/context.hpp"

namespace spry::reflection {

inline constexpr uint8_t kReads = 1;
inline constexpr uint8_t kWrites = 2;

class Uses {
 public:
  struct Use {
    Def* target;  // a global variable, or a function with uses of its own
    uint8_t access;
  };

  /// Adds the functions and their handles to the index.
  explicit Uses(Context& context);

  /// Each target once, apart from inputs and outputs. It lasts until the next call.
  std::span<const Use> of_entry_point(const Instruction& entry_point);

 private:
  struct Function {
    uint32_t begin = 0;  // in `kept_`
    uint32_t end = 0;
    uint32_t next = 0;             // where the search for callees goes on
    uint32_t first_parameter = 0;  // in `parameters_`
    uint32_t parameter_count = 0;
    bool has_body = false;
    bool is_entered = false;
    bool is_done = false;
    std::span<const Use> uses = {};
  };

  void mark_globals();
  void scan_function(const Instruction& definition, Words& words);
  bool may_matter(const Instruction& inst);
  Function* function_in(const Instruction& user, size_t i);
  template <class Visit>
  void each_operand(const Instruction& inst, Visit visit);
  void summarize_calls(Function* root);
  void visit(const Instruction& inst);
  void visit_call(const Instruction& call);
  void demand(Def& value, uint8_t access);
  void add(Def& target, uint8_t access);

  Context& context_;
  Index& index_;
  Vec<Function> functions_;
  Vec<const uint32_t*> kept_;  // the instructions that may name a handle or a function
  Vec<const Def*> parameters_;
  Vec<Use> found_;  // a target's mark is its place here
  Vec<Def*> work_;
  Vec<Def*> pinned_;  // the variables that an unknown instruction before the functions may name
};

}  // namespace spry::reflection
