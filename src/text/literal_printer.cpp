#include "text/literal_printer.hpp"

namespace spry::text {
namespace {

using binary::Instruction;
using grammar::OperandKind;

/// The type of a constant's value or of a switch's cases. An assembler knows it only if it is
/// declared first.
NumberType context_type(const binary::ParsedModule& module, const Instruction& inst) {
  const Instruction* value = inst.op == Op::Switch ? module.def(inst.word(1)) : &inst;
  const Instruction* type = value && value <= &inst ? module.def(value->type) : nullptr;
  const NumberType number = type && type < &inst ? number_type(type->words()) : NumberType{};
  return inst.op == Op::Switch && number.kind == NumberType::Float ? NumberType{} : number;
}

}  // namespace

size_t visible_length(std::string_view line) {
  size_t length = 0;
  bool in_escape = false;
  for (const char letter : line) {
    in_escape |= letter == '\x1b';
    length += !in_escape;
    in_escape &= letter != 'm';
  }
  return length;
}

bool LiteralPrinter::operand(const Instruction& inst, binary::Operand operand) const {
  const binary::Words words = inst.words().subspan(operand.offset, operand.size);
  switch (operand.kind) {
    case OperandKind::LiteralInteger:
      paint(&Palette::number);
      out.put_decimal(words[0]);
      paint(&Palette::plain);
      break;
    case OperandKind::LiteralFloat: number(words[0], kF32); break;
    case OperandKind::LiteralContextDependentNumber: {
      const NumberType type = context_type(module, inst);
      const std::optional<uint64_t> bits = read_number(words, type);
      if (!bits) return false;
      number(*bits, type);
      break;
    }
    case OperandKind::LiteralString:
      if (!is_padded_with_zeros(words)) return false;
      string(binary::read_string(words));
      break;
    case OperandKind::LiteralExtInstInteger:
      paint(&Palette::number);
      extended_instruction(inst.ext_set, words[0]);
      break;
    case OperandKind::LiteralSpecConstantOpInteger:
      paint(&Palette::number);
      out.put(grammar::name(Op(words[0])).substr(2));
      break;
    default: enumerant(operand.kind, words[0]);
  }
  paint(&Palette::plain);
  return true;
}

void LiteralPrinter::number(uint64_t bits, NumberType type) const {
  paint(&Palette::number);
  out.advance(print_number(out.room(kMaxNumberLength), bits, type, dialect));
  paint(&Palette::plain);
}

void LiteralPrinter::string(std::string_view text) const {
  out.put('"');
  paint(&Palette::string);
  out.put_escaped(text);
  paint(&Palette::plain);
  out.put('"');
}

void LiteralPrinter::extended_instruction(grammar::ExtSet set, uint32_t number) const {
  // spirv-as knows these two sets only by number.
  const bool nameless = dialect == Dialect::Standard &&
                        (set == grammar::ExtSet::DebugPrintf || set == grammar::ExtSet::DebugBreak);
  const grammar::InstructionInfo* info = nameless ? nullptr : grammar::find(set, number);
  return info ? out.put(info->name) : out.put_decimal(number);
}

void LiteralPrinter::enumerant(OperandKind kind, uint32_t value) const {
  if (grammar::info(kind).category != grammar::Category::BitEnum) {
    return out.put(grammar::find(kind, value)->name);
  }
  if (value == 0) {
    const grammar::Enumerant* none = grammar::find(kind, value);
    return out.put(none ? none->name : "None");
  }
  for (uint32_t rest = value; rest; rest &= rest - 1) {
    if (rest != value) out.put('|');
    out.put(grammar::name(kind, rest & (0 - rest)));
  }
}

}  // namespace spry::text
