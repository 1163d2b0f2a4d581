// The shape of a function's control flow, for display. Any instructions will do: a branch to
// something that is not one of the function's blocks is ignored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "binary/parsed_module.hpp"

namespace spry::text {

using Instructions = std::span<const binary::Instruction>;

class BlockNesting {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Block {
    Instructions instructions;  // from its label on
    uint32_t merge = kNone;
    uint32_t continue_target = kNone;
    /// The header of the innermost construct around the block, or its continue target if that is a
    /// continue construct. A block's own constructs do not count.
    uint32_t parent = kNone;
    uint32_t level = kNone;  // of indentation
    bool starts_continue_construct = false;
    bool reached = false;
  };

  /// `rest` starts at a label. Takes the blocks up to the end of the function.
  BlockNesting(const binary::ParsedModule& module, Instructions rest);

  Instructions instructions() const { return instructions_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  /// Each construct is contiguous and is followed by its merge block. Unreachable blocks are last.
  const std::vector<uint32_t>& structured_order() const { return order_; }

  /// The operands of the block's terminator that name its successors.
  std::vector<binary::Operand> targets(const Block& block) const;
  /// The block with this label, or kNone.
  uint32_t find(uint32_t label) const;

 private:
  void walk();
  std::vector<uint32_t> enter(uint32_t index);

  const binary::ParsedModule& module_;
  Instructions instructions_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> order_;
};

}  // namespace spry::text
