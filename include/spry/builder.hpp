// Makes a module from nothing. docs/builder.md is the manual.
#pragma once

#include <memory>
#include <optional>

#include "spry/operands.hpp"
#include "spry/result.hpp"

namespace spry {

struct BuilderOptions {
  /// The SPIR-V version, as a header's version word.
  uint32_t version = 0x10300;
  /// The header's generator word.
  uint32_t generator = 0;
  /// Adds the capabilities and extensions that the instructions need.
  bool infer_capabilities = true;
  /// Adds to each entry point's interface the global variables that it uses.
  bool infer_interfaces = true;
  /// An operation on constants gives a constant, and no instruction.
  bool fold = false;
};

/// A decoration that is part of a type's identity.
struct TypeDecoration {
  Enum<Decoration> kind;
  Operands parameters = {};
  std::optional<uint32_t> member = std::nullopt;
};
using TypeDecorations = ListOf<TypeDecoration>;

/// Each instruction goes to its own section, so they may be made in any order. The first misuse is
/// kept for `finish` to report, and what calls give after it means nothing. One for each thread.
class Builder {
 public:
  explicit Builder(BuilderOptions options = {});
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;
  ~Builder();

  /// The module, or the first misuse. The words last until the next `finish` or `reset`.
  Result<std::span<const uint32_t>> finish();
  /// Begins another module, in the same memory.
  void reset();

  /// Reserves an id, for use before its definition. One instruction must take it as `reserved`.
  Id new_id();
  /// Any instruction. `type` is no id if it has none; `operands` are those after the result. With
  /// a reserved id, an instruction is neither interned nor folded.
  Id emit(Enum<Op> op, Id type, Operands operands = {}, Id reserved = {});

  /// A constant of a scalar type. An integer must fit; a float is rounded to nearest.
  Id constant(Id type, Number value);
  Id boolean(bool value);
  /// An instruction of GLSL.std.450.
  Id glsl(Enum<GlslOp> op, Id type, Ids operands);

  /// No id if `value` has no type, or is not defined yet.
  Id type_of(Id value) const;
  /// The label of the open block; no id after a terminator.
  Id current_block();

  // Structured control flow. A part that ends with a terminator of its own gets no other.

  void begin_if(Id condition, Enum<SelectionControl> control = SelectionControl::None);
  void begin_else();
  void end_if();

  void begin_loop(Enum<LoopControl> control = LoopControl::None, Operands parameters = {});
  void break_unless(Id condition);
  void break_loop();
  void continue_loop();
  /// Ends the body, and begins what runs between iterations.
  void begin_continue();
  /// With a condition, the loop repeats only if that is true.
  void end_loop(Id condition = {});

  /// As in C, a case falls through unless it breaks.
  void begin_switch(Id selector, Enum<SelectionControl> control = SelectionControl::None);
  void begin_case(Number value);
  void begin_default();
  void break_switch();
  void end_switch();

  /// `condition ? if_true() : if_false()`, where each side emits its code and gives an Id. It is an
  /// OpSelect if the type allows one and both sides are cheap and harmless; else a branch and a
  /// phi.
  template <class IfTrue, class IfFalse>
  Id conditional(Id condition, IfTrue if_true, IfFalse if_false) {
    return choose(condition, {call<IfTrue>, &if_true}, {call<IfFalse>, &if_false});
  }

  // A method for each opcode: OpIAdd is `Id op_i_add(Id type, Id operand_1, Id operand_2)`.
#include "spry/builder_methods.generated.inc"

 private:
  struct Side {
    Id (*emit)(void* callable);
    void* callable;
  };
  template <class Callable>
  static Id call(void* callable) {
    return (*static_cast<Callable*>(callable))();
  }
  Id choose(Id condition, Side if_true, Side if_false);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spry
