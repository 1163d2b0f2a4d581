// The editable IR: a module that a program can walk and change. docs/editing.md is the manual.
//
// Inst, Block and Function are handles, to be copied freely. They must not outlive their Module.
// A handle may be empty: it then converts to false, and every question to it has an empty answer.
// It becomes empty when what it names is erased, and when its module is loaded or optimized.
//
// Lists are snapshots, so the module may be changed while one is walked. An edit that is a misuse
// is not made; the first is kept for `write` and `optimize` to report.
#pragma once

#include <memory>
#include <optional>

#include "spry/operands.hpp"
#include "spry/optimizer.hpp"

namespace spry::edit {

class Block;
class Function;
class Inst;
struct Annotation;
struct Operand;
using OperandList = ListOf<Operand>;

namespace detail {

struct State;

class Handle {
 public:
  explicit operator bool() const;
  bool operator==(const Handle& other) const;

 private:
  friend State;
  State* state_ = nullptr;
  void* inst_ = nullptr;
  uint64_t generation_ = 0;
};

}  // namespace detail

/// An instruction, and the type, value or label that it defines.
class Inst : public detail::Handle {
 public:
  /// OpNop if the handle is empty.
  Op op() const;
  /// Whether it is this instruction of GLSL.std.450.
  bool is(GlslOp op) const;
  /// Its result id in the module that was loaded; zero if it is new or has none.
  uint32_t id() const;
  Inst type() const;
  Block block() const;

  // The operands are those after the result, in SPIR-V's order. Each word of a literal is one.

  size_t operand_count() const;
  std::vector<Operand> operands() const;
  /// The definition of operand `index`; empty if that is a literal.
  Inst operand(size_t index) const;
  std::optional<uint32_t> literal(size_t index) const;

  /// The instructions that have it as an operand, as their type, or in a decoration's parameters.
  std::vector<Inst> users() const;

  // The value of a scalar constant, or of a vector of equal ones; no specialization constant's.

  /// For an integer or a boolean.
  std::optional<uint64_t> as_unsigned() const;
  std::optional<int64_t> as_signed() const;
  std::optional<double> as_float() const;

  std::string_view name() const;
  std::vector<Annotation> decorations() const;
  /// Whether it has the decoration itself, and not on a member.
  bool has(Enum<Decoration> kind) const;

  void set_name(std::string_view name) const;
  void decorate(Enum<Decoration> kind, OperandList parameters = {},
                std::optional<uint32_t> member = std::nullopt) const;
  void undecorate(Enum<Decoration> kind, std::optional<uint32_t> member = std::nullopt) const;

  /// A new instruction at the same source line. `type` is empty if it has none.
  Inst insert_before(Enum<Op> op, Inst type, OperandList operands) const;
  void set_operand(size_t index, Operand operand) const;
  /// Turns it into another instruction, with the same result, type, decorations and users.
  void replace(Enum<Op> op, OperandList operands) const;
  /// Makes its users, apart from `value` itself, use `value`.
  void replace_all_uses(Inst value) const;
  /// Erasing an OpLabel erases its block, and an OpFunction its function. What is erased must have
  /// no users by the time that the module is written.
  void erase() const;
};

/// An id operand, as the instruction that defines it, or one word of any other.
struct Operand {
  Operand(Inst defined_by) : definition(defined_by) {}
  template <WordSized T>
  Operand(T word) : literal(static_cast<uint32_t>(word)) {}

  Inst definition;
  std::optional<uint32_t> literal;
};

struct Annotation {
  Decoration kind;
  std::vector<Operand> parameters;
  std::optional<uint32_t> member;
};

class Block : public detail::Handle {
 public:
  Inst label() const;
  Function function() const;
  /// All that follows the label, with the merge instruction and the terminator.
  std::vector<Inst> instructions() const;
  Inst terminator() const;

  Inst append(Enum<Op> op, Inst type, OperandList operands) const;
};

class Function : public detail::Handle {
 public:
  /// The OpFunction.
  Inst definition() const;
  std::vector<Inst> parameters() const;
  std::vector<Block> blocks() const;

  /// An empty block after `after`, or at the end.
  Block add_block(Block after = {}) const;
};

class Module {
 public:
  Module();
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;
  ~Module();

  /// Takes the place of what it held. It does not validate, and is safe on any words.
  Result<void> load(std::span<const uint32_t> words);
  /// In the host's byte order, with ids numbered afresh.
  Result<std::vector<uint32_t>> write();
  /// Runs spry's passes. After a failure the module is as it was.
  Result<void> optimize(OptimizerOptions options = {});

  /// All that is outside functions, apart from names and decorations.
  std::vector<Inst> globals() const;
  std::vector<Function> functions() const;
  /// By its id in the module that was loaded.
  Inst definition(uint32_t id) const;

  /// An instruction outside functions. An equal, undecorated type, constant, capability, extension,
  /// import or string is given again.
  Inst declare(Enum<Op> op, Inst type, OperandList operands = {});
  /// A scalar, or a vector with the value in each component.
  Inst constant(Inst type, Number value);
  /// The import of an extended instruction set, such as "GLSL.std.450".
  Inst instruction_set(std::string_view name);
  /// A function of this OpTypeFunction, with its parameters and no blocks.
  Function add_function(Inst type, Enum<FunctionControl> control = FunctionControl::None);

 private:
  std::unique_ptr<detail::State> state_;
};

}  // namespace spry::edit
