#include "interp/compare/steering.hpp"

#include <algorithm>
#include <cmath>

#include "interp/decode/program.hpp"

namespace spry::interp {
namespace {

constexpr uint8_t kBothResults = 3;
constexpr uint8_t kRunsPerComparison = 2;
/// How many reads before a comparison are searched for its operand, and how many are tried.
constexpr size_t kReadsSearched = 256;
constexpr size_t kReadsTried = 2;
/// Larger floats would overflow in what follows, and show nothing.
constexpr double kLargestFloat = 1e6;

/// What `from` should become for a comparison with `to` to turn: `to`, or a value beyond it.
std::vector<uint64_t> goals(Format format, uint64_t from, uint64_t to) {
  if (is_float(format)) {
    const double start = decode_float(format, from), goal = decode_float(format, to);
    if (!(std::fabs(goal) <= kLargestFloat)) return {};
    const double step = std::max(std::fabs(goal) / 4, 0.125);
    const uint64_t above = encode_float(format, goal + step);
    const uint64_t below = encode_float(format, goal - step);
    return start == goal ? std::vector{above, below}
                         : std::vector{start < goal ? above : below, to};
  }
  if (from == to) return {to + 1, to - 1};
  return {to, sign_extend(to - from, info(format).bits) > 0 ? to + 1 : to - 1};
}

/// The input, moved by as much as the operand should move.
uint64_t shifted(Scalar input, Format format, uint64_t from, uint64_t to) {
  if (!is_float(format)) return input.cell.bits + (to - from);
  return encode_float(input.format, decode_float(input.format, input.cell.bits) +
                                        decode_float(format, to) - decode_float(format, from));
}

}  // namespace

void Steer::apply(Inputs& inputs) const {
  const auto [format, cell] = input.value;
  if (spec_id) {
    inputs.specialization[*spec_id] = cell.bits & mask_of(format);
  } else {
    inputs.memory[input.key].write(input.offset, format, known(cell.bits & mask_of(format)));
  }
}

bool Steering::note_results(const Trace& trace) {
  bool is_new = false;
  for (const auto& [id, comparison] : trace.comparisons) {
    uint8_t& results = known_[id].results;
    is_new |= (comparison.results & ~results) != 0;
    results |= comparison.results;
  }
  return is_new;
}

void Steering::add_run(size_t run, const Trace& trace, const Program& program) {
  for (const auto& [id, comparison] : trace.comparisons) {
    Known& known = known_[id];
    if ((known.runs && known.results == kBothResults) || known.runs == kRunsPerComparison) continue;
    ++known.runs;
    for (size_t side = 0; side < 2; ++side)
      add_steers({run, id, {}, {}}, trace, comparison, side, program);
  }
}

bool Steering::is_given(const Read& input) const {
  const auto buffer = given_.memory.find(input.key);
  return buffer != given_.memory.end() &&
         !(buffer->second.read(input.offset, input.value.format).flags & kAbsent);
}

void Steering::add_steers(Steer steer, const Trace& trace, const Comparison& comparison,
                          size_t side, const Program& program) {
  const Format format = comparison.format;
  const uint64_t from = comparison.operands[side];
  const std::vector<uint64_t> values = goals(format, from, comparison.operands[1 - side]);
  const auto add = [&](std::deque<Steer>& steers, uint64_t bits) {
    steer.input.value.cell = known(bits);
    steers.push_back(steer);
  };
  if (comparison.constant_cells[side] != kNone) {
    for (const SpecConstant& constant : program.spec_constants) {
      if (!may_specialize_ || constant.is_workgroup_width ||
          constant.cell != comparison.constant_cells[side] ||
          given_.specialization.contains(constant.id))
        continue;
      steer.spec_id = constant.id;
      steer.input.value.format = format;
      for (const uint64_t value : values) add(likely_, value);
    }
    return;
  }
  size_t matches = 0, guesses = 0;
  const size_t end = comparison.reads_before;
  for (size_t i = end; i > end - std::min(end, kReadsSearched) && matches < kReadsTried; --i) {
    steer.input = trace.reads[i - 1];
    const Scalar input = steer.input.value;
    const bool is_alike = is_float(format) ? is_float(input.format) : is_integer(input.format);
    if (!is_alike || is_given(steer.input)) continue;
    if (input.cell.bits == from && info(input.format).bits == info(format).bits) {
      ++matches;
      for (const uint64_t value : values) add(likely_, value);
    } else if (!matches && guesses++ < kReadsTried && !values.empty()) {
      add(guesses_, shifted(input, format, from, values[0]));
    }
  }
}

std::optional<Steer> Steering::next() {
  for (std::deque<Steer>* steers : {&likely_, &guesses_}) {
    while (!steers->empty()) {
      const Steer steer = steers->front();
      steers->pop_front();
      if (known_[steer.comparison].results != kBothResults) return steer;
      // It reaches nothing new, but shows whether AFTER still follows the constant. That can wait.
      if (steer.spec_id && steers == &guesses_) return steer;
      if (steer.spec_id) guesses_.push_back(steer);
    }
  }
  return std::nullopt;
}

}  // namespace spry::interp
