// Values that leave an array too little room, in the specializer and in the optimizer.
#include <gtest/gtest.h>

#include "spry/spry.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

/// `types` declare %Block, and may use %Row, of `slots` floats, and %Twice, of twice as many.
std::vector<uint32_t> buffer_of(const std::string& types) {
  const Result<std::vector<uint32_t>> words =
      assemble(read_text(source_path("tests/specialize/prelude.spil")) + R"(
%slots = OpSpecConstant u32 SpecId(4) 1
%twice = OpSpecConstantOp u32 IAdd %slots, %slots
%Row = OpTypeArray ArrayStride(4) f32, %slots
%Twice = OpTypeArray ArrayStride(4) f32, %twice
)" + types + R"(
%block = OpVariable ptr<StorageBuffer, %Block> DescriptorSet(0) Binding(0) StorageBuffer
define void %main() {
%entry:
  %first = OpAccessChain ptr<StorageBuffer, u32> %block, 0
  OpStore %first, 1
  OpReturn
})");
  EXPECT_TRUE(words) << words.error().message;
  return words ? *words : std::vector<uint32_t>();
}

/// The error, on which all the ways to set the constant must agree.
std::string error_for(const std::vector<uint32_t>& words, uint32_t slots) {
  const auto message = [](const auto& result) { return result ? "" : result.error().message; };
  const Result<PreparedModule> module = PreparedModule::prepare(words);
  if (!module) return "not prepared";
  const SpecValue values[] = {{4, slots}};
  std::string error = message(Specializer().run(*module, {.values = values}));
  EXPECT_EQ(message(Optimizer({.passes = {}, .spec_defaults = {{4, concat(slots)}}}).run(words)),
            error);
  std::string text = *disassemble(words);
  const std::string_view old = "OpSpecConstant %uint 1";
  text.replace(text.find(old) + old.size() - 1, 1, concat(slots));
  EXPECT_EQ(message(Optimizer({.passes = {Pass::FreezeSpecConstants}}).run(*assemble(text))),
            error);
  return error;
}

TEST(Arrays, MustNotOverlapWhatFollows) {
  const std::string block = "%Block = OpTypeStruct Block u32 Offset(0), ";
  const std::string tail = "%Tail = OpTypeStruct u32 Offset(0), %Row Offset(4)\n";
  const struct {
    std::string types;
    uint32_t most;
    const char* next;
  } cases[] = {
      {block + "%Row Offset(4), f32 Offset(16)", 3, "member"},
      {block + "f32 Offset(16), %Row Offset(4)", 3, "member"},
      {block + "%Twice Offset(4), f32 Offset(24)", 2, "member"},
      {tail + block + "%Tail Offset(4), f32 Offset(28)", 5, "member"},
      {"%Grid = OpTypeArray ArrayStride(16) %Row, 2\n" + block + "%Grid Offset(4)", 4, "element"},
      {tail + "%All = OpTypeRuntimeArray ArrayStride(12) %Tail\n" + block + "%All Offset(4)", 2,
       "element"},
      // The last row of the square has less room than the others.
      {"%Square = OpTypeArray ArrayStride(16) %Row, %slots\n" + block +
           "%Square Offset(4), f32 Offset(44)",
       2, "member"},
  };
  for (const auto& [types, most, next] : cases) {
    SCOPED_TRACE(types);
    const std::vector<uint32_t> words = buffer_of(types);
    EXPECT_EQ(error_for(words, most), "");
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        concat("from constant 4 (slots), makes an array overlap the next ", next),
                        error_for(words, most + 1));
  }
  EXPECT_EQ(error_for(buffer_of(block + "%Row Offset(4)"), 1000000), "");
}

}  // namespace
}  // namespace spry::test
