// What lies behind the handles of the editable IR.
//
// Edits need not keep the facts that passes rely on, so no pass ever sees this IR: it is written,
// and read again by the reader, which checks it. An erased instruction becomes an OpNop and stays
// in its list until then, which makes erasing safe anywhere.
#pragma once

#include <unordered_map>

#include "builder/layout.hpp"
#include "edit/operands.hpp"
#include "ir/io.hpp"
#include "spry/edit.hpp"

namespace spry::edit::detail {

inline bool is_erased(const ir::Inst* inst) { return inst->op == Op::Nop; }

builder::Section section_of(const ir::Module& module, const ir::Inst* inst);

struct State {
  /// Everything that a `load` makes anew.
  struct Loaded {
    explicit Loaded(size_t words) : module(arena, words) {}

    Arena arena;
    ir::Module module;
    // These three are made when first asked for. `users` may list too much, but never too little.
    std::optional<std::unordered_map<const ir::Inst*, std::vector<ir::Inst*>>> users;
    std::optional<std::unordered_map<uint32_t, ir::Inst*>> definitions;
    std::optional<ir::InstSet> interned;
  };

  std::unique_ptr<Loaded> loaded = std::make_unique<Loaded>(0);
  uint64_t generation = 1;
  std::optional<Error> error;

  ir::Module& module() const { return loaded->module; }

  /// Null for an empty handle.
  static ir::Inst* inst_of(const Handle& handle) {
    auto* inst = static_cast<ir::Inst*>(handle.inst_);
    return inst && handle.generation_ == handle.state_->generation && !is_erased(inst) ? inst
                                                                                       : nullptr;
  }
  /// Null only for a handle that no module gave.
  static State* of(const Handle& handle) { return handle.state_; }

  /// A block goes by its label, and a function by its OpFunction. `inst` may be null.
  template <class Kind = Inst>
  Kind handle(ir::Inst* inst) {
    Kind made;
    made.state_ = this;
    if (inst && !is_erased(inst)) {
      made.inst_ = inst;
      made.generation_ = generation;
    }
    return made;
  }
  /// What `step(ir::Inst*)` leads to. An empty answer keeps its module, to report a misuse to.
  template <class Kind = Inst, class Step>
  static Kind related(const Handle& from, Step step) {
    if (!of(from)) return {};
    return of(from)->handle<Kind>(from ? step(inst_of(from)) : nullptr);
  }
  std::vector<Operand> operands(std::span<const Item> items);
  void collect(const ir::InstList& insts, std::vector<Inst>& out);

  /// Keeps the first misuse.
  std::nullptr_t fail(std::string_view call, std::string_view reason);
  /// Null, after a misuse, if the handle is empty or another module's.
  ir::Inst* require(std::string_view call, const Handle& handle);
  /// Appends the operands to `items`, and checks that together they fit the opcode.
  bool require(std::string_view call, Op op, OperandList operands, Items& items);
  /// A new instruction in no list; null after a misuse.
  ir::Inst* make(std::string_view call, Op op, const Inst& type, OperandList operands);
  /// Makes one before `position`, or at the block's end if that is null.
  Inst insert(std::string_view call, ir::Block* block, ir::Inst* position, Op op, const Inst& type,
              OperandList operands);

  /// The lists outside functions, in order.
  std::array<ir::InstList*, 8> sections() const;
  /// Every instruction that is not erased, apart from names and decorations.
  std::vector<ir::Inst*> all() const;
  /// Calls `visit(ir::Inst*&)` on the type and each id that the instruction or its decorations
  /// name.
  template <class Visit>
  void for_each_use(ir::Inst* user, Visit visit) const {
    if (user->type != module().none()) visit(user->type);
    if (ir::Inst* set = module().glsl_import; ir::is_glsl(user->op)) visit(set);
    for (ir::Inst*& arg : user->args()) visit(arg);
    for (ir::Inst* note = user->annotations; note; note = note->next) {
      for (ir::Inst*& arg : note->args()) visit(arg);
    }
  }
  const std::vector<ir::Inst*>& users_of(ir::Inst* value);
  /// Call after making or changing an instruction.
  void changed(ir::Inst* inst);
  /// The first undecorated global that is equal to `inst`, which may be itself.
  ir::Inst* intern(ir::Inst* inst);
};

/// The instruction that an edit is about; null after a misuse.
inline ir::Inst* subject(std::string_view call, const Handle& handle) {
  return State::of(handle) ? State::of(handle)->require(call, handle) : nullptr;
}

}  // namespace spry::edit::detail
