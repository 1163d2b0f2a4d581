// A small language for the operand and result types of regular instructions.
#pragma once

#include <array>

#include "validate/module.hpp"

namespace spry::validation {

/// What one operand, or the result, must be. The default is any value.
struct Pattern {
  /// How its type must agree with that of the `anchor`.
  enum Tie : uint8_t {
    kSameType = 1,
    kSameCount = 2,  // and for a cooperative matrix, the same shape
    kSameWidth = 4,
    kOtherWidth = 8,
    kSameComponent = 16,
  };

  uint8_t kinds = 0;
  uint8_t forms = 0;
  uint8_t widths = 0;  // any of 8, 16, 32 and 64
  uint8_t count = 0;   // of a vector's components or a matrix's columns
  uint8_t ties = 0;
  uint8_t anchor = 0;       // zero for the result; otherwise counts the id operands from 1
  uint8_t elements = 0;     // if not zero, it is an array of this many of the above
  bool is_pointer = false;  // to the above
  bool is_constant = false;
  Op op = Op::Nop;  // the opcode of its type

  constexpr Pattern with(uint8_t Pattern::*field, uint32_t value) const {
    Pattern copy = *this;
    copy.*field = uint8_t(value);
    return copy;
  }
  constexpr Pattern bits(uint32_t any_of) const { return with(&Pattern::widths, any_of); }
  constexpr Pattern vector(uint32_t size = 0) const {
    return with(&Pattern::forms, kVector).with(&Pattern::count, size);
  }
  constexpr Pattern or_cooperative() const {
    return with(&Pattern::forms, forms | kCooperativeMatrix);
  }
  constexpr Pattern array(uint32_t size) const { return with(&Pattern::elements, size); }
  constexpr Pattern tied(uint32_t how, uint32_t to = 0) const {
    return with(&Pattern::ties, how).with(&Pattern::anchor, to);
  }
  constexpr Pattern pointer() const {
    Pattern copy = *this;
    copy.is_pointer = true;
    return copy;
  }
  constexpr Pattern constant() const {
    Pattern copy = *this;
    copy.is_constant = true;
    return copy;
  }
};

/// The vocabulary of the tables. A plural name allows a scalar or a vector.
namespace patterns {

inline constexpr uint32_t kCount = Pattern::kSameCount;
inline constexpr uint32_t kWidth = Pattern::kSameWidth;
inline constexpr uint32_t kComponent = Pattern::kSameComponent;

constexpr Pattern scalar(uint8_t kinds) { return {kinds, kScalar}; }
constexpr Pattern several(uint8_t kinds) { return {kinds, kScalarOrVector}; }
constexpr Pattern of_type(Op op) { return {.op = op}; }
constexpr Pattern same_as(uint32_t operand) { return Pattern{}.tied(Pattern::kSameType, operand); }

inline constexpr Pattern kAny = {};
inline constexpr Pattern kSame = same_as(0);
inline constexpr Pattern kPointer = kAny.pointer();
inline constexpr Pattern kVoid = of_type(Op::TypeVoid);
inline constexpr Pattern kBoolean = scalar(kBool), kBools = several(kBool);
inline constexpr Pattern kInteger = scalar(kInt), kInts = several(kInt);
inline constexpr Pattern kUint = scalar(kUnsigned), kUints = several(kUnsigned);
inline constexpr Pattern kReal = scalar(kFloat), kFloats = several(kFloat);
inline constexpr Pattern kNumbers = several(kNumber), kValues = several(kAnyKind);
inline constexpr Pattern kI32 = kInteger.bits(32), kU32 = kUint.bits(32), kF32 = kReal.bits(32);
inline constexpr Pattern kVec3 = kF32.vector(3);

}  // namespace patterns

/// One row of a table: some opcodes, their result, and their id operands in order. Scopes and
/// memory semantics have rules of their own and are not counted. Operands beyond the list are free.
struct Signature {
  static constexpr size_t kMaxOperands = 15;
  struct Opcode {
    template <class Enum>
    constexpr Opcode(Enum op) : number(uint32_t(op)) {}
    uint32_t number;
  };

  std::initializer_list<Opcode> opcodes;
  Pattern result;
  std::initializer_list<Pattern> operands;
  uint32_t stages = kAllStages;
};

/// Finds the row of an opcode in one step.
template <size_t Bound>
class SignatureIndex {
 public:
  constexpr explicit SignatureIndex(std::span<const Signature> rows) : rows_(rows.data()) {
    uint8_t position = 0;
    for (const Signature& row : rows) {
      ++position;
      for (const Signature::Opcode opcode : row.opcodes) positions_[opcode.number] = position;
    }
  }
  const Signature* find(uint32_t opcode) const {
    return opcode < Bound && positions_[opcode] ? &rows_[positions_[opcode] - 1] : nullptr;
  }

 private:
  const Signature* rows_;
  std::array<uint8_t, Bound> positions_ = {};
};

bool matches(const Module& m, const Pattern& pattern, const Type* type, const Type& anchor);

extern const SignatureIndex<grammar::kOpcodeBound> kCoreSignatures;
/// Also the rules about any result that is a pointer.
bool check_operation(Module& m, const Node& n);
bool check_signature(Module& m, const Node& n, const Signature& signature);
/// For the short table of one extension. An opcode need not have a row.
const Signature* find_signature(std::span<const Signature> rows, Op op);
bool check_signature(Module& m, const Node& n, std::span<const Signature> rows);

/// Checks one operand that no table describes. Ties are to the result type.
bool expect(Module& m, const Node& n, size_t word, Pattern pattern, const char* name);
bool expect_result(Module& m, const Node& n, Pattern pattern);

}  // namespace spry::validation
