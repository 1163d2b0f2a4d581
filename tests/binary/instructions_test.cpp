#include "spry/instructions.hpp"

#include <gtest/gtest.h>

#include "binary/words.hpp"
#include "spry/text.hpp"
#include "support/strings.hpp"

namespace spry::test {
namespace {

std::vector<uint32_t> sample() {
  return *assemble(R"(
    %1 = OpExtInstImport "GLSL.std.450"
    %2 = OpTypeInt 64 1
    %3 = OpTypeFloat 16 BFloat16KHR
    %4 = OpConstant %2 0x100000002
    %5 = OpConstant %3 1
    %6 = OpExtInst %3 %1 Sqrt %5
    OpStore %4 %5 Aligned 8
    OpSwitch %4 %7 3 %7)",
                   {.preserve_numeric_ids = true});
}

/// A line for each instruction that is visited, and one for the error.
std::string decoded(std::span<const uint32_t> words, size_t last = SIZE_MAX) {
  std::string out;
  const Result<void> done = decode_instructions(words, [&](const DecodedInstruction& inst) {
    append(out, inst.offset, ' ', opcode_name(inst.op), ' ', inst.type, ' ', inst.result, ':');
    for (const DecodedOperand& operand : inst.operands) {
      if (operand.is_id()) continue;
      const uint64_t value = inst.value(operand);
      append(out, ' ', operand.offset, '+', operand.size, '=');
      if (operand.kind == OperandKind::LiteralString) {
        append(out, inst.string(operand));
      } else if (operand.kind == OperandKind::LiteralExtInstInteger) {
        append(out, opcode_name(inst.ext_set, uint32_t(value)));
      } else if (operand.number_kind == NumberKind::None) {
        append(out, kind_name(operand.kind), '.', enumerant_name(operand.kind, uint32_t(value)));
      } else {
        append(out, hex(value), "-usf"[int(operand.number_kind)], operand.number_width,
               operand.encoding == FPEncoding::BFloat16KHR ? "b" : "");
      }
    }
    out += '\n';
    return inst.offset < last;
  });
  return done ? out : concat(out, int(done.error().code), " at ", *done.error().word_offset);
}

TEST(Instructions, HaveTypedOperandsInEitherByteOrder) {
  std::vector<uint32_t> words = sample();
  for (const bool swapped : {false, true}) {
    EXPECT_EQ(decoded(words), R"(5 OpExtInstImport 0 1: 2+4=GLSL.std.450
11 OpTypeInt 0 2: 2+1=0x40u32 3+1=0x1u32
15 OpTypeFloat 0 3: 2+1=0x10u32 3+1=FPEncoding.BFloat16KHR
19 OpConstant 2 4: 3+2=0x100000002s64
24 OpConstant 3 5: 3+1=0x3f80f16b
28 OpExtInst 3 6: 4+1=Sqrt
34 OpStore 0 0: 3+1=MemoryAccess.Aligned 4+1=0x8u32
39 OpSwitch 0 0: 3+2=0x3s64
)");
    const ModuleHeader header = *decode_header(words);
    EXPECT_EQ(std::tuple(header.version, header.bound, header.swapped),
              std::tuple(0x10600U, 8U, swapped));
    binary::swap_bytes(words);
  }
}

TEST(Instructions, ComeUpToAFaultOrAStop) {
  std::vector<uint32_t> words = sample();
  const std::string first = "5 OpExtInstImport 0 1: 2+4=GLSL.std.450\n";
  EXPECT_EQ(decoded(words, 5), concat(first, int(ErrorCode::Stopped), " at 5"));
  words.resize(13);
  EXPECT_EQ(decoded(words), concat(first, int(ErrorCode::Malformed), " at 11"));
  words[11] = 0x2fff0;
  EXPECT_EQ(decoded(words), concat(first, int(ErrorCode::Unknown), " at 11"));
  EXPECT_EQ(decoded({}), concat(int(ErrorCode::Malformed), " at 0"));
}

}  // namespace
}  // namespace spry::test
