// spvBinaryParse, over spry::decode_instructions.
#include <optional>
#include <vector>

#include "base/operand_types.hpp"
#include "handles.hpp"

using namespace spry;
using namespace spry::compat;

namespace {

spv_number_kind_t number_kind_of(NumberKind kind) {
  switch (kind) {
    case NumberKind::Unsigned: return SPV_NUMBER_UNSIGNED_INT;
    case NumberKind::Signed: return SPV_NUMBER_SIGNED_INT;
    case NumberKind::Float: return SPV_NUMBER_FLOATING;
    default: return SPV_NUMBER_NONE;
  }
}

spv_fp_encoding_t encoding_of(std::optional<FPEncoding> encoding) {
  if (encoding == FPEncoding::BFloat16KHR) return SPV_FP_ENCODING_BFLOAT16;
  if (encoding == FPEncoding::Float8E4M3EXT) return SPV_FP_ENCODING_FLOAT8_E4M3;
  if (encoding == FPEncoding::Float8E5M2EXT) return SPV_FP_ENCODING_FLOAT8_E5M2;
  return SPV_FP_ENCODING_UNKNOWN;
}

spv_parsed_operand_t parsed(const DecodedOperand& operand) {
  spv_parsed_operand_t result = {operand.offset, operand.size, operand_type_of(operand.kind)};
  // To SPIRV-Tools, an opcode is no number.
  if (operand.kind == OperandKind::LiteralExtInstInteger ||
      operand.kind == OperandKind::LiteralSpecConstantOpInteger)
    return result;
  result.number_kind = number_kind_of(operand.number_kind);
  result.number_bit_width = operand.number_width;
  result.fp_encoding = encoding_of(operand.encoding);
  return result;
}

/// What the decoder lets through, and callers count on never seeing. Null if there is nothing.
const char* fault_of(const DecodedInstruction& inst) {
  if (inst.op == Op::ExtInstImport && inst.ext_set == ExtSet::Unknown)
    return "names an unknown set of instructions";
  for (const DecodedOperand& operand : inst.operands) {
    if (operand.kind != OperandKind::LiteralContextDependentNumber) continue;
    if (operand.number_kind == NumberKind::None ||
        (inst.op == Op::Switch && operand.number_kind == NumberKind::Float))
      return "has a literal number, but no type that takes one";
    if (operand.size != (uint64_t{operand.number_width} + 31) / 32)
      return "has a literal number whose words do not fit its type";
  }
  return nullptr;
}

}  // namespace

const char* spvOpcodeString(const uint32_t opcode) {
  const std::string_view name = opcode_name(Op(opcode));
  return opcode > UINT16_MAX || name == "OpUnknown" ? "unknown" : name.substr(2).data();
}

spv_result_t spvBinaryParse(const spv_const_context context, void* user_data, const uint32_t* words,
                            const size_t word_count, spv_parsed_header_fn_t on_header,
                            spv_parsed_instruction_fn_t on_instruction,
                            spv_diagnostic* diagnostic) {
  if (!context) return SPV_ERROR_INVALID_POINTER;
  const Reporter reporter(*context, diagnostic);
  const Words module = words_at(words, word_count);
  const Result<ModuleHeader> header = decode_header(module);
  if (!header) return reporter.fail(header.error(), module);
  spv_result_t status = SPV_SUCCESS;
  if (on_header) {
    status = on_header(user_data, header->swapped ? SPV_ENDIANNESS_BIG : SPV_ENDIANNESS_LITTLE,
                       kMagic, header->version, header->generator, header->bound, header->schema);
  }
  if (status != SPV_SUCCESS) return status;

  // The bound is the validator's business: a tool may parse a module in order to work it out.
  constexpr size_t kBoundWord = 3;
  std::vector<uint32_t> unbounded(module.begin(), module.end());
  unbounded[kBoundWord] = UINT32_MAX;
  std::vector<spv_parsed_operand_t> operands;
  const Result<void> done = decode_instructions(unbounded, [&](const DecodedInstruction& inst) {
    if (const char* fault = fault_of(inst)) {
      status =
          reporter.fail({std::string(opcode_name(inst.op)) + ' ' + fault, inst.offset}, module);
    } else if (on_instruction) {
      operands.clear();
      for (const DecodedOperand& operand : inst.operands) operands.push_back(parsed(operand));
      const spv_parsed_instruction_t shown = {
          header->swapped ? inst.words.data() : words + inst.offset,
          uint16_t(inst.words.size()),
          uint16_t(inst.op),
          inst.op == Op::ExtInstImport ? SPV_EXT_INST_TYPE_NONE : ext_inst_type_of(inst.ext_set),
          inst.type,
          inst.result,
          operands.data(),
          uint16_t(operands.size())};
      status = on_instruction(user_data, &shown);
    }
    return status == SPV_SUCCESS;
  });
  return done || status != SPV_SUCCESS ? status : reporter.fail(done.error(), module);
}
