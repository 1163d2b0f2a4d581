// Splits any instruction's words into operands, by the grammar. The readers that need speed take
// the commonest layouts from `grammar::outline` or from a loop of their own, and come here for the
// rest.
#pragma once

#include <cstdint>
#include <string>

#include "binary/words.hpp"
#include "grammar/grammar.hpp"

namespace spry::binary {

struct Operand {
  grammar::OperandKind kind;  // never a pair: its two halves come as two operands
  uint16_t offset;            // in words, from the instruction's first
  uint16_t size;
};

/// The two things about an instruction's layout that only the rest of the module can tell.
struct OperandContext {
  /// The words in each case value of an OpSwitch.
  uint32_t case_words = 1;
  /// The set that an OpExtInst names.
  grammar::ExtSet ext_set = grammar::ExtSet::Unknown;
};

struct DecodeStatus {
  enum Fault : uint8_t {
    None,
    Missing,
    Surplus,
    UnterminatedString,
    // With these three the module may just be newer than the grammar.
    UnknownOpcode,
    UnknownExtInst,
    UnknownEnumerant,
  };
  Fault fault = None;
  grammar::OperandKind kind = {};  // of the operand at fault
  uint32_t offset = 0;             // of the word at fault; the operands before it were visited

  bool ok() const { return fault == None; }
  bool unknown() const { return fault >= UnknownOpcode; }
  ErrorCode code() const { return unknown() ? ErrorCode::Unknown : ErrorCode::Malformed; }
};

/// Says what a status other than `ok` means for this instruction.
std::string describe(DecodeStatus status, Words instruction);

namespace detail {

template <class Visit>
class OperandDecoder {
  using Kind = grammar::OperandKind;
  using Specs = std::span<const grammar::OperandSpec>;

 public:
  OperandDecoder(Words words, OperandContext context, Visit& visit)
      : words_(words),
        size_(static_cast<uint32_t>(words.size())),
        context_(context),
        visit_(visit) {}

  DecodeStatus run() {
    const grammar::InstructionInfo* info = grammar::find(opcode_of(words_[0]));
    if (!info) return {DecodeStatus::UnknownOpcode, Kind::LiteralInteger, 0};
    if (operands(info->operands) && at_ < size_) fail(DecodeStatus::Surplus, Kind::LiteralInteger);
    return status_;
  }

 private:
  bool fail(DecodeStatus::Fault fault, Kind kind) {
    status_ = {fault, kind, at_};
    return false;
  }

  bool take(Kind kind, uint32_t size = 1) {
    if (size > size_ - at_) return fail(DecodeStatus::Missing, kind);
    visit_(Operand{kind, static_cast<uint16_t>(at_), static_cast<uint16_t>(size)});
    at_ += size;
    return true;
  }

  // Recursion is bounded by the grammar: an enumerant's parameters, or a nested instruction.
  bool operands(Specs specs) {
    for (const grammar::OperandSpec spec : specs) {
      if (at_ == size_) {
        return spec.quantifier != grammar::Quantifier::One ||
               fail(DecodeStatus::Missing, spec.kind);
      }
      do {
        if (!(grammar::is_id(spec.kind) ? take(spec.kind) : other(spec.kind))) return false;
      } while (spec.quantifier == grammar::Quantifier::Any && at_ < size_);
    }
    return true;
  }

  bool other(Kind kind) {
    switch (kind) {
      case Kind::LiteralInteger:
      case Kind::LiteralFloat: return take(kind);
      case Kind::LiteralString: {
        const uint32_t size = string_words(words_.subspan(at_));
        return size ? take(kind, size) : fail(DecodeStatus::UnterminatedString, kind);
      }
      case Kind::LiteralContextDependentNumber: return take(kind, size_ - at_);
      case Kind::LiteralExtInstInteger: return extended_instruction();
      case Kind::LiteralSpecConstantOpInteger: return spec_constant_operation();
      case Kind::PairLiteralIntegerIdRef:
        return take(Kind::LiteralContextDependentNumber, context_.case_words) && take(Kind::IdRef);
      case Kind::PairIdRefLiteralInteger: return take(Kind::IdRef) && take(Kind::LiteralInteger);
      case Kind::PairIdRefIdRef: return take(Kind::IdRef) && take(Kind::IdRef);
      default:
        return grammar::info(kind).category == grammar::Category::BitEnum ? mask(kind)
                                                                          : value(kind);
    }
  }

  bool value(Kind kind) {
    const grammar::Enumerant* enumerant = grammar::find(kind, words_[at_]);
    if (!enumerant) return fail(DecodeStatus::UnknownEnumerant, kind);
    return take(kind) && (enumerant->parameters.empty() || operands(enumerant->parameters));
  }

  bool mask(Kind kind) {
    const uint32_t bits = words_[at_];
    for (uint32_t rest = bits; rest; rest &= rest - 1) {
      if (!grammar::find(kind, rest & (0 - rest)))
        return fail(DecodeStatus::UnknownEnumerant, kind);
    }
    take(kind);
    for (uint32_t rest = bits; rest; rest &= rest - 1) {
      if (!operands(grammar::find(kind, rest & (0 - rest))->parameters)) return false;
    }
    return true;
  }

  bool extended_instruction() {
    const grammar::InstructionInfo* info = grammar::find(context_.ext_set, words_[at_]);
    // All operands of a non-semantic instruction are ids, whatever its set and version.
    const bool non_semantic = grammar::is_non_semantic(context_.ext_set);
    if (!info && !non_semantic)
      return fail(DecodeStatus::UnknownExtInst, Kind::LiteralExtInstInteger);
    take(Kind::LiteralExtInstInteger);
    if (info && !operands(info->operands)) return false;
    return non_semantic || at_ == size_ || fail(DecodeStatus::Surplus, Kind::IdRef);
  }

  bool spec_constant_operation() {
    const grammar::InstructionInfo* info = grammar::find(static_cast<Op>(words_[at_]));
    if (!info || !info->has_type || info->number == uint32_t(Op::SpecConstantOp)) {
      return fail(DecodeStatus::UnknownEnumerant, Kind::LiteralSpecConstantOpInteger);
    }
    return take(Kind::LiteralSpecConstantOpInteger) && operands(info->operands.subspan(2));
  }

  Words words_;
  uint32_t size_;
  uint32_t at_ = 1;
  OperandContext context_;
  Visit& visit_;
  DecodeStatus status_;
};

}  // namespace detail

/// Calls `visit(Operand)` for each operand in order, the result type and the result included.
/// `instruction` is exactly one instruction, with its first word. The value of an OpConstant is one
/// operand that takes all remaining words; the caller checks that against the type.
template <class Visit>
DecodeStatus decode_operands(Words instruction, OperandContext context, Visit&& visit) {
  return detail::OperandDecoder<Visit>(instruction, context, visit).run();
}

}  // namespace spry::binary
