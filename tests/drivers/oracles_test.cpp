// The oracles that other suites trust must themselves be able to say no.
#include <gtest/gtest.h>

#include "support/lavapipe.hpp"
#include "support/peer.hpp"

namespace spry::test {
namespace {

std::vector<uint32_t> compile_probe() {
  auto module = peer::compile(read_text(source_path("tests/drivers/probe.comp")));
  EXPECT_TRUE(module) << module.error().message;
  return module ? *module : std::vector<uint32_t>();
}

TEST(Peer, AcceptsGoodModulesAndRefusesBadOnes) {
  SPRY_REQUIRE_TOOL("spirv-val");
  std::vector<uint32_t> module = compile_probe();
  EXPECT_TRUE(peer::validate(module, "vulkan1.2"));
  EXPECT_FALSE(peer::validate(module, "vulkan1.0"));
  EXPECT_LT(peer::optimize(module, {"--strip-debug"})->size(), module.size());

  const std::string text = *peer::disassemble(module, {"--raw-id", "--no-header"});
  const auto again = peer::assemble(text, "vulkan1.2", {"--preserve-numeric-ids"});
  EXPECT_EQ(*peer::disassemble(*again, {"--raw-id", "--no-header"}), text);

  module.pop_back();
  EXPECT_FALSE(peer::validate(module));
  EXPECT_FALSE(peer::assemble("OpNonsense"));
  EXPECT_FALSE(peer::compile("nonsense"));
}

TEST(Lavapipe, PassesEveryKindOfInput) {
  SPRY_REQUIRE_LAVAPIPE();
  using Kind = lavapipe::Buffer::Kind;
  const auto contents = lavapipe::run(
      compile_probe(), {.buffers = {{.binding = 3, .words = std::vector<uint32_t>(7)},
                                    {.binding = 0, .words = {11}, .set = 2, .kind = Kind::Uniform},
                                    {.words = {22}, .kind = Kind::Unbound, .address_at = 2}},
                        .push_constants = {33},
                        .specialization = {{0, 1}, {1, 44}, {2, uint64_t{55} << 32}},
                        .groups = {2, 3, 1}});
  ASSERT_TRUE(contents) << contents.error().message;
  EXPECT_EQ(*contents, (lavapipe::Contents{{6, 11, 22, 33, 1, 44, 55}, {11}, {22}}));
}

}  // namespace
}  // namespace spry::test
