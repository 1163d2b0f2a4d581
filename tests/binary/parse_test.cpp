#include <gtest/gtest.h>

#include "binary/parsed_module.hpp"

namespace spry::binary {
namespace {

using Module = std::vector<uint32_t>;

Module module_of(std::initializer_list<std::pair<Op, Module>> instructions, uint32_t bound = 100) {
  Module words = {kMagic, 0x10300, 0, bound, 0};
  for (const auto& [op, operands] : instructions) {
    words.push_back(first_word(op, operands.size() + 1));
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

/// The last instruction's words as letters: 'i' for an id and 'l' for anything else.
std::string shape_of_last(const Module& words) {
  ParsedModule module;
  if (const Result<void> parsed = module.parse(words); !parsed) return parsed.error().to_string();
  std::string shape;
  for (const Operand operand : module.operands(module.instructions().back())) {
    shape.append(operand.size, grammar::is_id(operand.kind) ? 'i' : 'l');
  }
  return shape;
}

TEST(Parse, TellsIdsFromLiterals) {
  EXPECT_EQ(shape_of_last(module_of({{Op::VectorShuffle, {1, 2, 3, 4, 0, 1}}})), "iiiill");
  EXPECT_EQ(shape_of_last(module_of({{Op::Store, {1, 2, 0x2a, 4, 5}}})), "iilli");
  EXPECT_EQ(shape_of_last(module_of({{Op::SpecConstantOp, {1, 2, 81, 3, 3}}})), "iilil");
  EXPECT_EQ(shape_of_last(module_of(
                {{Op::TypeInt, {1, 64, 0}}, {Op::Undef, {1, 2}}, {Op::Switch, {2, 3, 7, 7, 4}}})),
            "iilli");
}

TEST(Parse, SaysWhereAndWhy) {
  EXPECT_EQ(shape_of_last(module_of({{Op::IAdd, {1, 2, 3}}})),
            "word 5: OpIAdd is missing an operand of kind IdRef");
  EXPECT_EQ(shape_of_last(module_of({{Op::TypeVoid, {1, 2}}})),
            "word 5: OpTypeVoid has surplus operands: it should end after 2 words, but has 3");
  EXPECT_EQ(shape_of_last(module_of({{Op::TypeVoid, {1}}, {Op::TypeBool, {1}}})),
            "word 7: %1 is defined twice; the first definition is at word 5");
  EXPECT_EQ(shape_of_last({kMagic, 0x10000}), "word 2: truncated: the header needs 5 words");
}

TEST(Parse, ReadsTheOtherByteOrder) {
  Module words = module_of({{Op::TypeInt, {1, 32, 0}}});
  swap_bytes(words);
  EXPECT_EQ(shape_of_last(words), "ill");
}

TEST(Parse, FindsSparseIds) {
  const Module words = module_of({{Op::TypeVoid, {4'000'000'000}}}, 4'000'000'001);
  ParsedModule module;
  ASSERT_TRUE(module.parse(words));
  EXPECT_EQ(module.def(4'000'000'000)->op, Op::TypeVoid);
  EXPECT_EQ(module.def(3'000'000'000), nullptr);
}

}  // namespace
}  // namespace spry::binary
