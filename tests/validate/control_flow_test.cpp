// The rules of structured control flow have too many corners to list. So these tests take random
// walks among small graphs, from valid one to valid one, and ask spirv-val about every step.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

enum Header { kPlain, kSelection, kLoop };

struct Block {
  size_t name;
  Header header = kPlain;
  size_t merge = 0, continue_target = 0;
  std::vector<size_t> targets;  // none for a return, and three or more for a switch
};

std::string print(const std::vector<Block>& blocks) {
  std::string out =
      "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
      "%void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool %int = OpTypeInt 32 0\n"
      "%c = OpUndef %bool %i = OpUndef %int %f = OpFunction %void None %fn\n";
  for (const Block& block : blocks) {
    append(out, "%b", block.name, " = OpLabel ");
    if (block.header == kSelection) append(out, "OpSelectionMerge %b", block.merge, " None ");
    if (block.header == kLoop)
      append(out, "OpLoopMerge %b", block.merge, " %b", block.continue_target, " None ");
    constexpr const char* kBranches[] = {"OpReturn", "OpBranch", "OpBranchConditional %c",
                                         "OpSwitch %i"};
    out += kBranches[std::min<size_t>(block.targets.size(), 3)];
    for (size_t i = 0; i < block.targets.size(); ++i) {
      append(out, i && block.targets.size() > 2 ? concat(" ", i) : "", " %b", block.targets[i]);
    }
    out += "\n";
  }
  return out + "OpFunctionEnd\n";
}

/// spirv-val lets the first block be a continue target, which the loop's header cannot dominate.
bool names_first_block(const std::vector<Block>& blocks) {
  return std::any_of(blocks.begin(), blocks.end(), [first = blocks[0].name](const Block& block) {
    return (block.header != kPlain && block.merge == first) ||
           (block.header == kLoop && block.continue_target == first);
  });
}

class Walk {
 public:
  explicit Walk(uint32_t seed) : random_(seed) {
    blocks_ = {{0, kPlain, 0, 0, {1}}, {1}};
    for (size_t i = 0; i <= seed % 4; ++i) grow();
  }

  /// A neighbour of the current graph.
  std::vector<Block> step() {
    std::vector<Block> next = blocks_;
    Block& block = next[below(next.size())];
    const size_t other = below(next.size());
    switch (below(8)) {
      case 0: block.header = Header(below(3)); [[fallthrough]];
      case 1: (below(2) ? block.merge : block.continue_target) = other; break;
      case 2: std::swap(block, next[other]); break;
      case 3: block.targets.resize(below(5), other); break;
      case 4: block.targets.push_back(other); break;
      default:
        if (!block.targets.empty()) block.targets[below(block.targets.size())] = other;
    }
    return next;
  }

  void move_to(std::vector<Block> blocks) { blocks_ = std::move(blocks); }

 private:
  size_t below(size_t bound) { return random_() % bound; }

  /// Puts a selection, a loop or a switch on the edge out of a plain block.
  void grow() {
    size_t at = 0;
    do {
      at = below(blocks_.size());
    } while (blocks_[at].header != kPlain || blocks_[at].targets.size() != 1);
    const size_t head = blocks_.size(), a = head + 1, b = head + 2, merge = head + 3;
    const size_t after = std::exchange(blocks_[at].targets[0], head);
    const size_t sort = below(3);
    std::vector<Block> made = {{head, kSelection, merge, 0, {a, b}},
                               {a, kPlain, 0, 0, {merge}},
                               {b, kPlain, 0, 0, {merge}},
                               {merge, kPlain, 0, 0, {after}}};
    if (sort == 1) made[0].targets = {merge, a, b};
    if (sort == 2) {
      made[0] = {head, kLoop, merge, b, {a, merge}};
      made[1].targets = {b};
      made[2].targets = {head};
    }
    blocks_.insert(blocks_.begin() + ptrdiff_t(at) + 1, made.begin(), made.end());
  }

  std::mt19937 random_;
  std::vector<Block> blocks_;
};

TEST(ControlFlow, RandomGraphsGetThePeersVerdict) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const char* wanted = std::getenv("SPRY_WALKS");
  const int walks = wanted ? std::atoi(wanted) : 40;
  Validator validator({Environment("spv1.5")});
  int valid = 0, invalid = 0, wrong = 0;
  for (int seed = 0; seed < walks; ++seed) {
    Walk walk(seed);
    for (int i = 0; i < 200; ++i) {
      std::vector<Block> next = walk.step();
      if (names_first_block(next)) continue;
      const std::string text = print(next);
      const auto words = assemble(text, {Environment("spv1.5")});
      ASSERT_TRUE(words) << text;
      const Result<void> expected = peer::validate(*words, "spv1.5");
      const Validation verdict = validator.run(*words);
      if (bool(verdict) != bool(expected)) {
        ADD_FAILURE() << text << (expected ? verdict.to_string() : expected.error().message);
        ASSERT_LT(++wrong, 8);
        continue;
      }
      ++(expected ? valid : invalid);
      if (expected) walk.move_to(std::move(next));
    }
  }
  EXPECT_GT(valid, walks * 20);
  EXPECT_GT(invalid, walks * 20);
}

}  // namespace
}  // namespace spry::test
