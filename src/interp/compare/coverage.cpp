#include "interp/compare/coverage.hpp"

#include "interp/decode/program.hpp"

namespace spry::interp {

bool Coverage::add(const Program& program, const std::vector<bool>& reached) {
  states_.resize(program.slots.size());
  const uint32_t covered = all.covered;
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    const Block& block = program.blocks[i];
    State& state = states_[block.label];
    if (!block.is_reachable) continue;
    if (state == State::Unknown) {
      state = State::Counted;
      ++all.blocks;
      with_effects.blocks += block.has_effect;
    }
    if (state == State::Counted && i < reached.size() && reached[i]) {
      state = State::Reached;
      ++all.covered;
      with_effects.covered += block.has_effect;
    }
  }
  return all.covered != covered;
}

uint32_t Coverage::unreached(const Program& program, bool only_effects) const {
  uint32_t count = 0;
  for (const Block& block : program.blocks) {
    count += block.is_reachable && (block.has_effect || !only_effects) &&
             (block.label >= states_.size() || states_[block.label] != State::Reached);
  }
  return count;
}

}  // namespace spry::interp
