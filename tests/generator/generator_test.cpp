// That generated modules have defined behaviour is checked by each differential run.
#include "generator/generator.hpp"

#include <gtest/gtest.h>

#include <set>

#include "binary/parsed_module.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::generator {
namespace {

TEST(Generator, ModulesAreValidForVulkan) {
  SPRY_REQUIRE_TOOL("spirv-val");
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Program program = generate(seed, {.portable = seed % 2 == 0});
    const Result<void> valid = test::peer::validate(program.words, "vulkan1.3");
    EXPECT_TRUE(valid) << "seed " << seed << ": " << valid.error().message;
  }
}

// Compilers differ in the order in which they evaluate arguments, and CI builds with two. After a
// deliberate change to the generator, put in the new digest.
TEST(Generator, ASeedNamesTheSameModuleUnderEveryCompiler) {
  uint32_t digest = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    for (const uint32_t word : generate(seed).words) digest = digest * 1000003 + word;
  }
  EXPECT_EQ(digest, 737996177u);
}

TEST(Generator, ModulesGrowWithTheSize) {
  const auto total_words = [](uint32_t size) {
    size_t total = 0;
    for (uint64_t seed = 0; seed < 10; ++seed) total += generate(seed, {size}).words.size();
    return total;
  };
  EXPECT_GT(total_words(2000), 3 * total_words(200));
}

TEST(Generator, ReachesEveryVersionAndTheRareInstructions) {
  std::set<Op> ops;
  std::set<uint32_t> versions;
  binary::ParsedModule module;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const Program program = generate(seed);
    ASSERT_TRUE(module.parse(program.words));
    versions.insert(module.header().version);
    for (const binary::Instruction& inst : module.instructions()) ops.insert(inst.op);
  }
  EXPECT_EQ(versions.size(), 7);
  for (const Op op : {Op::Switch,
                      Op::Unreachable,
                      Op::Phi,
                      Op::ReturnValue,
                      Op::CopyMemory,
                      Op::CopyLogical,
                      Op::Undef,
                      Op::SpecConstantOp,
                      Op::GroupDecorate,
                      Op::Line,
                      Op::ControlBarrier,
                      Op::AtomicIAdd,
                      Op::GroupNonUniformIAdd,
                      Op::Transpose,
                      Op::SMulExtended,
                      Op::VectorShuffle,
                      Op::VectorInsertDynamic,
                      Op::ImageSampleImplicitLod,
                      Op::ImageSampleExplicitLod,
                      Op::ImageFetch,
                      Op::ImageRead,
                      Op::ImageWrite,
                      Op::SampledImage,
                      Op::Image,
                      Op::DPdx,
                      Op::Kill,
                      Op::TerminateInvocation,
                      Op::DemoteToHelperInvocation}) {
    EXPECT_TRUE(ops.contains(op)) << grammar::name(op);
  }
}

}  // namespace
}  // namespace spry::generator
