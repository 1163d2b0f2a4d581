// The state of a run: its invocations (machine.cpp) and its memory (access.cpp).
//
// Invocations take turns, each running alone until it ends or reaches an instruction that involves
// others. Unlike lockstep, this order of memory accesses does not change when an optimizer
// rearranges control flow, so even a shader with a data race compares equal to its optimized form.
#pragma once

#include "interp/machine/execution.hpp"
#include "interp/machine/races.hpp"

namespace spry::interp {

inline constexpr uint32_t kMaxSubgroupSize = 64;

/// A call or a loop that an invocation is inside.
struct Frame {
  uint32_t block;      // the calling block, or the loop's header
  uint32_t call;       // a step; kNone for a loop
  uint64_t iteration;  // of a loop
};

struct Invocation {
  uint32_t number = 0;       // in the whole run
  uint32_t local_index = 0;  // in its workgroup
  uint32_t position = 0;     // in the row of its workgroup's subgroups
  uint32_t block = 0;
  uint32_t next = 0;  // a step
  std::vector<Frame> frames;
  bool done = false;
  bool helper = false;  // it was demoted
  uint32_t emitted_vertices = 0;
  uint32_t event_count = 0;
  Cell* cells = nullptr;
  Byte* bytes = nullptr;
};

class Machine {
 public:
  /// `inputs` has a valid subgroup size, and `program` was decoded for them.
  Outcome run(const Program& program, const Inputs& inputs, Trace* trace);

  const Inputs& inputs() const { return *inputs_; }

  // Control.
  void enter(Invocation& invocation, uint32_t block);
  /// Evaluates the phis of the block just entered from `predecessor`.
  void take_phis(const Execution& e, uint32_t predecessor);
  void record_event(const Execution& e, Op op, std::vector<Scalar> operands);
  /// `part` is a component, or a switch's case.
  void trace_comparison(const Execution& e, uint64_t part, std::array<uint64_t, 2> operands,
                        bool result);
  void pass_memory_barrier(uint64_t semantics) { race_finder_.memory_barrier(semantics); }
  void pass_subgroup_barrier(const Execution& e);

  // The tangle: the invocations of a subgroup that have arrived together at a step that waits.
  uint32_t lane_of(const Invocation& invocation) const {
    return invocation.position % inputs_->subgroup_size;
  }
  uint64_t tangle() const { return tangle_; }
  /// An operand as another lane has it; empty, and so poison, if that lane is not there.
  View peer_arg(const Execution& e, uint64_t lane, size_t index) const;
  /// The change of an operand's component across the quad, along x (axis 0) or y (axis 1).
  Real derivative(const Execution& e, size_t index, uint32_t component, uint32_t axis,
                  bool coarse) const;

  // Memory. A pointer is a view of one cell; `offset` counts from where it points.
  Cell read(const Execution& e, const View& pointer, uint64_t offset, Format format);
  void write(const Execution& e, const View& pointer, uint64_t offset, Format format, Cell cell);
  /// Calls `take(index, cell)` for each cell of the value that `pointer` points to.
  template <class Take>
  void load(const Execution& e, const View& pointer, const Type& type, Take take) {
    uint32_t index = 0;
    if (!can_access(e, type)) return;
    e.program.for_each_scalar(
        laid_out(pointer, type), {pointer[0].matrix_layout}, 0,
        [&](uint64_t at, Format format) { take(index++, read(e, pointer, at, format)); });
  }
  void store(const Execution& e, const View& pointer, const Type& type, const View& value);
  bool ignores_layout(const View& pointer) const {
    return pointer.format == Format::Pointer && region(pointer[0].bits >> 32).ignores_layout;
  }
  /// The form that `type` has where `pointer` points.
  const Type& laid_out(const View& pointer, const Type& type) const {
    return type.natural && ignores_layout(pointer) ? program_->natural(type) : type;
  }
  /// Makes a function's variable unset again.
  void clear(const Execution& e, Cell pointer);
  /// Forgets what the invocation has written to its outputs since its last vertex.
  void discard_outputs(const Execution& e);

  /// Reads an input, and draws it if it has no value yet.
  Cell fetch(const Execution& e, const Key& key, uint64_t offset, Format format);
  /// The size of a resource. If nobody gave one, it is fixed now, at `wanted` or more.
  uint64_t size_of(const Key& key, uint64_t wanted, uint64_t stride);
  /// The null region, for a number that is none.
  const Region& region(uint64_t number) const {
    return regions_[number < regions_.size() ? number : 0];
  }
  /// The number of a resource's region, which is also its handle.
  uint32_t region_of(const Execution& e, const Key& key);

 private:
  Result<void> allocate();
  void run_workgroup();
  /// Whose turn is the one with this number.
  uint32_t in_turn(uint64_t turn, uint64_t count) const {
    return static_cast<uint32_t>(inputs_->reversed ? count - 1 - turn : turn);
  }
  uint32_t local_index_at(uint32_t position) const;
  void start(Invocation& invocation, uint32_t turn);
  void pass_kernel_arguments(const Execution& e);
  void resume(Invocation& invocation);
  void execute(Invocation& invocation);
  void run_subgroup(std::span<Invocation> subgroup);
  bool pass_barrier();
  void stop_at_limit(Invocation& invocation);
  bool never_ends(Invocation& invocation);
  bool finish_iteration(Invocation& invocation, size_t depth, uint64_t step_limit);
  Execution execution(Invocation& invocation, const Step& step) {
    return {*program_, step, invocation.cells, outcome_, this, &invocation};
  }
  bool running() const { return outcome_.status == Status::Finished; }
  std::strong_ordering compare_progress(const Invocation& a, const Invocation& b) const;

  Byte unset_byte() const { return program_->zero_unset ? Byte{0, kAbsent} : Byte(); }

  struct Target;
  static bool can_access(const Execution& e, const Type& type);
  Target resolve(const Execution& e, const View& pointer, uint64_t offset, Format format);
  Target resolve_port(const Execution& e, const Port& port) const;
  void find_race(const Execution& e, const Target& target, bool writes);
  std::optional<uint64_t> built_in(const Invocation& invocation, BuiltIn which,
                                   uint64_t component) const;

  const Program* program_ = nullptr;
  const Inputs* inputs_ = nullptr;
  Outcome outcome_;
  Trace* trace_ = nullptr;
  RaceFinder race_finder_;
  bool finds_races_ = false;  // at this moment
  uint8_t shared_mark_ = 0;   // flags for what is written outside an invocation's own variables

  uint32_t workgroup_ = 0;
  uint32_t invocations_per_workgroup_ = 0;
  std::vector<Invocation> invocations_;  // just one, used again and again, if no step waits
  std::span<Invocation> subgroup_;
  uint64_t tangle_ = 0;

  std::vector<Cell> cells_;
  std::vector<Cell> phi_values_;
  std::vector<Byte> invocation_bytes_;
  std::vector<Byte> workgroup_bytes_;
  std::vector<Region> regions_;
  std::map<Key, uint32_t> region_numbers_;
};

}  // namespace spry::interp
