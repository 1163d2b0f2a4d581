// The public view of a ParsedModule.
#include "spry/instructions.hpp"

#include "binary/parsed_module.hpp"

namespace spry {
namespace {

DecodedOperand with_number_type(const binary::ParsedModule& module, const binary::Instruction& inst,
                                binary::Operand operand) {
  DecodedOperand typed = {operand.kind, operand.offset, operand.size};
  if (operand.kind == OperandKind::LiteralContextDependentNumber) {
    const binary::Instruction* value = inst.op == Op::Switch ? module.def(inst.word(1)) : &inst;
    const binary::Instruction* type = value ? module.def(value->type) : nullptr;
    if (!type || (type->op != Op::TypeInt && type->op != Op::TypeFloat)) return typed;
    typed.number_kind = type->op == Op::TypeFloat ? NumberKind::Float
                        : type->word(3)           ? NumberKind::Signed
                                                  : NumberKind::Unsigned;
    typed.number_width = type->word(2);
    if (type->op == Op::TypeFloat && type->size > 3) typed.encoding = FPEncoding(type->word(3));
  } else if (operand.kind >= OperandKind::LiteralInteger &&
             operand.kind <= OperandKind::LiteralSpecConstantOpInteger &&
             operand.kind != OperandKind::LiteralString) {
    typed.number_kind =
        operand.kind == OperandKind::LiteralFloat ? NumberKind::Float : NumberKind::Unsigned;
    typed.number_width = 32;
  }
  return typed;
}

}  // namespace

uint64_t DecodedInstruction::value(const DecodedOperand& operand) const {
  return words[operand.offset] | (operand.size > 1 ? uint64_t{words[operand.offset + 1]} << 32 : 0);
}

std::string_view DecodedInstruction::string(const DecodedOperand& operand) const {
  return binary::read_string(words.subspan(operand.offset, operand.size));
}

Result<ModuleHeader> decode_header(std::span<const uint32_t> words) {
  std::vector<uint32_t> swapped;
  if (words.size() > ModuleHeader::kWords) words = words.first(ModuleHeader::kWords);
  return binary::read_header(words, swapped);
}

Result<void> decode_instructions(std::span<const uint32_t> words,
                                 const std::function<bool(const DecodedInstruction&)>& visit) {
  binary::ParsedModule module;
  Result<void> parsed = module.parse(words);
  std::vector<DecodedOperand> operands;
  for (const binary::Instruction& inst : module.instructions()) {
    operands.clear();
    for (const binary::Operand operand : module.operands(inst))
      operands.push_back(with_number_type(module, inst, operand));
    const size_t offset = module.offset(inst);
    if (!visit({inst.words(), offset, inst.op, inst.type, inst.result, inst.ext_set, operands}))
      return Error{"the caller stopped the walk", offset, ErrorCode::Stopped};
  }
  return parsed;
}

std::string_view opcode_name(Op op) { return grammar::name(op); }

std::string_view opcode_name(ExtSet set, uint32_t number) {
  const grammar::InstructionInfo* info = grammar::find(set, number);
  return info ? info->name : "unknown";
}

std::string_view kind_name(OperandKind kind) { return grammar::info(kind).name; }

std::string_view enumerant_name(OperandKind kind, uint32_t value) {
  return grammar::name(kind, value);
}

}  // namespace spry
