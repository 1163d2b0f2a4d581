// Proves that a loop never ends, by widening. Whatever an iteration changes is marked kVarying, and
// the mark spreads to all that is computed from it. Once an iteration changes nothing that is not
// marked, and no branch or address has depended on a mark, every later iteration is the same.
#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

constexpr int kMaxIterations = 12;

/// Marks what differs from `before`, or was marked there. True if that is something new.
template <class T, class Same>
bool widen(const std::vector<T>& before, T* now, Same same) {
  bool grew = false;
  for (size_t i = 0; i < before.size(); ++i) {
    const bool was_marked = before[i].flags & kVarying;
    const bool changed = before[i].flags != now[i].flags || !same(before[i], now[i]);
    if (was_marked || changed) now[i].flags |= kVarying;
    grew |= changed && !was_marked;
  }
  return grew;
}

}  // namespace

/// False if the invocation leaves the loop, or meets something that cannot be followed alone.
bool Machine::finish_iteration(Invocation& invocation, size_t depth, uint64_t step_limit) {
  const Frame loop = invocation.frames[depth];
  while (running() && !invocation.done && outcome_.steps < step_limit &&
         depth < invocation.frames.size() && invocation.frames[depth].block == loop.block) {
    if (invocation.frames[depth].iteration != loop.iteration) return true;
    const Step& step = program_->steps[invocation.next++];
    Execution e = execution(invocation, step);
    outcome_.steps += step.cost;
    if (step.waits == Waits::Never) {
      step.handler(e);
    } else if (step.result.size) {
      e.fill({0, kVarying});
    } else {
      return false;
    }
  }
  return false;
}

/// It leaves the run's state spoiled.
bool Machine::never_ends(Invocation& invocation) {
  const std::vector<Frame>& frames = invocation.frames;
  const auto longest =
      std::max_element(frames.begin(), frames.end(),
                       [](const Frame& a, const Frame& b) { return a.iteration < b.iteration; });
  if (longest == frames.end() || longest->iteration == 0) return false;
  const auto depth = static_cast<size_t>(longest - frames.begin());
  const uint64_t step_limit = outcome_.steps + outcome_.steps / 2 + 1000;
  const uint32_t events = invocation.event_count;
  if (!finish_iteration(invocation, depth, step_limit)) return false;
  shared_mark_ = kVarying;
  // The first of two quiet iterations may still have read shared memory before it was marked.
  for (int i = 0, quiet = 0; i < kMaxIterations; ++i) {
    const std::vector<Cell> cells(invocation.cells, invocation.cells + program_->cell_count);
    const std::vector<Byte> bytes(invocation.bytes, invocation.bytes + program_->invocation_bytes);
    if (!finish_iteration(invocation, depth, step_limit)) return false;
    if ((outcome_.steered_by & kVarying) || invocation.event_count != events) return false;
    const bool cells_grew =
        widen(cells, invocation.cells, [](Cell a, Cell b) { return a.bits == b.bits; });
    const bool bytes_grew =
        widen(bytes, invocation.bytes, [](Byte a, Byte b) { return a.value == b.value; });
    quiet = cells_grew || bytes_grew ? 0 : quiet + 1;
    if (quiet == 2) return true;
  }
  return false;
}

}  // namespace spry::interp
