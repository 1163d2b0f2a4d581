// Runs an entry point on the CPU. docs/verify.md describes the model. Safe on any words.
//
//   Inputs inputs;
//   inputs.memory[binding(0, 0)] = Buffer(words);  // what is not given is generated
//   Outcome outcome = run(module, inputs);
//   if (outcome.status == Status::Finished) use(outcome.memory[binding(0, 0)].words());
#pragma once

#include <memory>

#include "binary/entry_points.hpp"
#include "interp/memory.hpp"
#include "spry/verify.hpp"

namespace spry::interp {

/// How the values that are not given are drawn.
enum class Style : uint8_t {
  Small,      // integers below 4, floats between 0 and 1
  Edges,      // limits, powers of two and their neighbours, among small values
  Wide,       // any integer, floats of many magnitudes
  Constants,  // the module's own constants and their neighbours
  Signed,     // small values of either sign
  Coherent,   // integers from 1 to 4, and nearly the same inputs in every invocation
  Ones,       // every integer is 1
  Zeros,      // every integer is 0, and floats are often equal
  Sizes,      // powers of two from 32 to 256
};
inline constexpr uint32_t kStyleCount = 9;

/// The bits of specialization constants, by SpecId.
using Specialization = std::map<uint32_t, uint64_t>;

using binary::EntryPoint;

struct Inputs {
  std::optional<EntryPoint> entry_point;  // the first, if none is named
  Memory memory;
  Specialization specialization;  // the others keep their defaults

  uint64_t seed = 0;
  Style style = Style::Small;
  /// Whether Edges and Wide also draw NaNs, infinities, denormals and extreme magnitudes.
  bool extreme_floats = false;
  /// Whether OpUndef, and an invocation's variables and outputs before they are written, read as
  /// zero. Pointers, handles and Workgroup memory stay undefined.
  bool zero_unset = false;

  std::array<uint32_t, 3> workgroups = {1, 1, 1};
  uint32_t invocations = 4;  // of a stage that has no workgroups; four fragments are a quad
  uint32_t subgroup_size = 32;
  /// Of all invocations together. An instruction on a large aggregate takes several steps.
  uint64_t step_limit = 4'000'000;
  /// Whether workgroups, subgroups and invocations take their turns from the last to the first.
  bool reversed = false;
  bool finds_races = false;
  /// Whether a run that reaches the step limit goes on a little, to learn if it ever ends.
  bool proves_endless = false;
  /// A runtime array that has no given size has from this many elements to twice as many.
  /// Zero gives one element to an array that starts its buffer, since no buffer is empty.
  uint32_t array_length = 64;

  bool has_valid_subgroup_size() const {
    return std::has_single_bit(subgroup_size) && subgroup_size >= 4 && subgroup_size <= 64;
  }
};
inline constexpr const char* kBadSubgroupSize = "the subgroup size must be 4, 8, 16, 32 or 64";

using Status = RunStatus;

/// A stage operation, such as OpEmitVertex or OpTraceRayKHR. OpKill stands for every discard.
struct Event {
  uint32_t invocation;
  Op op;
  std::vector<Scalar> operands;  // a payload's contents stand for its pointer
};

/// Between two accesses, from the least to the most severe.
enum class Race : uint8_t {
  No,
  Unfenced,  // a barrier lies between them, but its semantics leave out their storage class
  InSubgroup,
  BetweenSubgroups,
  BetweenWorkgroups,
};
struct RacePlace {
  std::optional<Key> key;  // none for Workgroup memory, whose offsets optimizers change
  uint64_t offset = 0;
  uint8_t kinds = 0;  // in Workgroup memory, of the two accesses: 1 read, 2 write, 4 atomic

  bool operator==(const RacePlace&) const = default;
  bool operator<(const RacePlace& other) const {  // libc++ 14 has no <=> for std::optional
    if (key != other.key) return key < other.key;
    return offset != other.offset ? offset < other.offset : kinds < other.kinds;
  }
};
/// The worst of each place.
using Races = std::map<RacePlace, Race>;
std::string to_string(const Races::value_type& race);

struct Outcome {
  Status status = Status::Finished;
  Error error;  // why it did not finish, and at which instruction

  Memory memory;              // buffers and outputs as the run left them
  Memory generated;           // the inputs that it drew; given back, they repeat the run
  std::vector<Event> events;  // by invocation, then in order

  uint64_t instructions = 0;  // executed; labels, merges and debug information do not count
  uint64_t steps = 0;
  std::vector<bool> blocks;  // which ones ran, of the program's
  std::array<uint32_t, 3> workgroup_size = {};
  /// Nothing, unless the inputs ask for them and every access could be followed.
  std::optional<Races> races;
  /// The flags of the values that branches and addresses depended on.
  uint8_t steered_by = 0;
  /// Whether its undefined behaviour came of an undefined value, which `zero_unset` might define.
  bool ended_on_undefined = false;
  bool never_ends = false;  // it reached the step limit, and would reach any
};

struct Read {
  Key key;
  uint64_t offset = 0;
  Scalar value;
};

/// Of two numbers, or of a switch's selector with one case, as a run first met it.
struct Comparison {
  Format format;
  std::array<uint64_t, 2> operands;
  std::array<uint32_t, 2> constant_cells;  // in the program; kNone for an operand that is computed
  size_t reads_before = 0;
  uint8_t results = 0;  // of the whole run: a bit for each of false and true
};

/// What a run read and compared, as far as there is room.
struct Trace {
  std::vector<Read> reads;
  std::map<uint64_t, Comparison> comparisons;  // by position in the module, and component or case
};

struct Program;
struct Type;

struct SpecConstant {
  uint32_t id;  // its SpecId
  Format format;
  uint32_t cell;  // in the program
  bool is_workgroup_width = false;
};

/// Keeps its memory between modules, and its decoded form between runs. One for each thread.
class Interpreter {
 public:
  Interpreter();
  ~Interpreter();

  /// `words` must stay until the next call. After a failure, every run is Invalid.
  Result<void> load(std::span<const uint32_t> words);
  std::vector<EntryPoint> entry_points() const;
  bool has(const EntryPoint& entry_point) const;
  std::vector<SpecConstant> spec_constants();

  /// What `run` would run, until the next call; null if it cannot. With `all_globals`, it also has
  /// the variables and constants that only other entry points use.
  const Program* decode(const Inputs& inputs, bool all_globals = false);
  /// The one that was decoded last.
  const Program& program() const;

  Outcome run(const Inputs& inputs, Trace* trace = nullptr);
  /// Why a run of this module did not finish, with the instruction's text.
  std::string explain(const Outcome& outcome) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Outcome run(std::span<const uint32_t> words, const Inputs& inputs);

}  // namespace spry::interp
