// The oracles that other suites trust must themselves be able to say no.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "binary/words.hpp"
#include "support/lavapipe.hpp"
#include "support/peer.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;
using Kind = lavapipe::Buffer::Kind;

Words compile(const std::string& name, const peer::Flags& flags = {}) {
  auto module = peer::compile(read_text(source_path("tests/drivers/" + name)),
                              name.substr(name.find('.') + 1), flags);
  EXPECT_TRUE(module) << module.error().message;
  return module ? *module : std::vector<uint32_t>();
}

TEST(Peer, AcceptsGoodModulesAndRefusesBadOnes) {
  SPRY_REQUIRE_TOOL("spirv-val");
  std::vector<uint32_t> module = compile("probe.comp");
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
  const auto contents =
      lavapipe::run(compile("probe.comp"),
                    {.buffers = {{.binding = 3, .words = std::vector<uint32_t>(7)},
                                 {.binding = 0, .words = {11}, .set = 2, .kind = Kind::Uniform},
                                 {.words = {22}, .kind = Kind::Unbound, .address_at = 2}},
                     .push_constants = {33},
                     .specialization = {{0, 1}, {1, 44}, {2, uint64_t{55} << 32}},
                     .groups = {2, 3, 1}});
  ASSERT_TRUE(contents) << contents.error().message;
  EXPECT_EQ(*contents, (lavapipe::Contents{{6, 11, 22, 33, 1, 44, 55}, {11}, {22}}));
}

/// Texels that have the value in their first channel.
Words texture(std::initializer_list<float> values) {
  Words words;
  for (const float value : values)
    words.insert(words.end(), {std::bit_cast<uint32_t>(value), 0, 0, 0});
  return words;
}

Words counting() {
  Words words(16);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

TEST(Lavapipe, RunsAFragmentShaderWithImages) {
  SPRY_REQUIRE_LAVAPIPE();
  const auto contents = lavapipe::run(compile("images.frag"),
                                      {.buffers = {{0, Words(16, 99), 0, Kind::StageOutput},
                                                   {3, {1, 2, 3, 4}, 0, Kind::StorageImage},
                                                   {0, texture({5}), 0, Kind::TextureAndSampler},
                                                   {0, texture({6}), 0, Kind::TextureAndSampler},
                                                   {1, texture({7, 8, 8, 8}), 0, Kind::Texture},
                                                   {2, {0}, 0, Kind::Sampler},
                                                   {0, counting(), 0, Kind::StageInput}}});
  ASSERT_TRUE(contents) << contents.error().message;
  EXPECT_EQ((*contents)[0], (Words{5, 7, 3, 11, 6, 7, 3, 13, 5, 7, 3, 31, 99, 99, 99, 99}));
  EXPECT_EQ((*contents)[1], (Words{4, 3, 2, 1}));
}

TEST(Lavapipe, RunsAVertexShader) {
  SPRY_REQUIRE_LAVAPIPE();
  const auto contents = lavapipe::run(
      compile("points.vert"),
      {.buffers = {{0, Words(16), 0, Kind::StageOutput}, {0, counting(), 0, Kind::StageInput}}});
  ASSERT_TRUE(contents) << contents.error().message;
  EXPECT_EQ((*contents)[0], (Words{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}));
}

TEST(Lavapipe, ShowsALostWorkgroupInitializer) {
  SPRY_REQUIRE_LAVAPIPE();
  if (std::getenv("SPRY_VULKAN_DRIVER")) GTEST_SKIP() << "a GPU's memory may be clean";
  for (const int size : {16, 512}) {
    const auto zeros_read = [&](const std::string& initializer) {
      const Words module = compile(
          "workgroup.comp", {"-DWORDS=" + std::to_string(size), "-DINITIALIZER=" + initializer});
      const auto contents = lavapipe::run(module, {.buffers = {{.words = Words(1 + size)}}});
      return contents ? std::ranges::count((*contents)[0], 0u) - 1 : -1;
    };
    EXPECT_EQ(zeros_read("={}"), size);
    EXPECT_EQ(zeros_read(""), 0) << "of " << size;
  }
}

TEST(Lavapipe, RefusesAModuleThatNeedsAMissingFeature) {
  SPRY_REQUIRE_LAVAPIPE();
  if (std::getenv("SPRY_VULKAN_DRIVER")) GTEST_SKIP() << "it may have the feature";
  Words module = compile("probe.comp");
  EXPECT_FALSE(lavapipe::missing_capability(module));
  module.insert(module.begin() + binary::kHeaderWords,
                {binary::first_word(Op::Capability, 2), uint32_t(Capability::BFloat16TypeKHR)});
  EXPECT_EQ(lavapipe::missing_capability(module), Capability::BFloat16TypeKHR);
  EXPECT_FALSE(lavapipe::run(module, {}));
}

}  // namespace
}  // namespace spry::test
