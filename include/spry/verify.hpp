// Running a module on the CPU, and comparing what two modules do. docs/verify.md describes the
// model. These functions do not validate, are safe on any words, and may be called by several
// threads at once.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/options.hpp"
#include "spry/result.hpp"

namespace spry {

struct OptimizerOptions;

/// A scalar that a run is given, or has produced.
struct RunValue {
  /// New values are only ever added at the end.
  enum class Type : uint8_t {
    Boolean,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
    Address,
  };
  enum class State : uint8_t {
    Exact,
    AnyNan,  // a NaN whose sign and payload are unspecified
    Undefined,
  };

  Type type = Type::U32;
  uint64_t bits = 0;  // zero-extended
  State state = State::Exact;

  /// "bool", "u32", "bf16" and so on.
  std::string_view type_name() const;
  /// Such as "-3", "0.5", "true", "nan" or "undefined".
  std::string to_string() const;
};

/// Scalars of one type that follow each other in memory.
struct RunData {
  std::string place;    // such as "binding.0.1", "push", "in.2[3]" or "out.Position"
  uint64_t offset = 0;  // in bytes
  std::vector<RunValue> values;
};

/// A value for the specialization constants that have this SpecId.
struct RunConstant {
  uint32_t id = 0;
  std::string value;           // "-3", "1.5", "true", or the bits as in "0x3f800000"
  bool may_be_absent = false;  // from the module
  std::string name = {};       // if it is not empty, the constant of this name gives the SpecId
};

/// The inputs of a run. What they leave open is drawn from the seed.
struct RunOptions {
  /// The first entry point that fits both is run. Either may be empty.
  std::string entry_point;
  std::string model;  // such as "Fragment"

  std::vector<RunData> data;                // the later counts
  std::map<std::string, uint32_t> sizes;    // of buffers, in bytes, by place
  std::vector<RunConstant> specialization;  // the later counts
  uint64_t seed = 0;

  /// Or patches. Without it a run has one, and `verify` varies the number.
  std::optional<std::array<uint32_t, 3>> workgroups;
  uint32_t invocations = 4;  // of a stage that has no workgroups
  uint32_t subgroup_size = 32;
  uint64_t step_limit = 4'000'000;
  /// Reads unset variables and OpUndef as zero.
  bool zero_unset = false;
  /// Gives workgroups and invocations their turns from the last to the first.
  bool reversed = false;
  /// Fills RunResult::races. `verify` always looks for them.
  bool find_races = false;

  /// The flags that give these options.
  std::string to_flags() const;
};

/// New values are only ever added at the end.
enum class RunStatus : uint8_t { Finished, UndefinedBehaviour, StepLimit, Unsupported, Invalid };

/// A stage operation. OpKill stands for every discard.
struct RunEvent {
  uint32_t invocation = 0;
  std::string_view opcode;  // such as "OpEmitVertex"
  std::vector<RunValue> operands;
};

struct RunResult {
  RunStatus status = RunStatus::Finished;
  std::string reason;              // why it did not finish, and at which instruction
  std::vector<RunData> written;    // each short enough for a line or two
  std::vector<RunEvent> events;    // by invocation, then in order
  uint64_t instructions = 0;       // executed; labels, merges and debug information do not count
  std::vector<std::string> races;  // a sentence for each place that has a data race

  /// What was written, in the form that --data takes, and then the events and the races.
  std::string to_string() const;
};

/// Fails if the words are no module, or, with ErrorCode::Argument, if the options do not fit it.
Result<void> check_run_options(std::span<const uint32_t> words, const RunOptions& options);

/// Fails as `check_run_options` does. A run that does not finish is a result.
Result<RunResult> run_module(std::span<const uint32_t> words, const RunOptions& options = {});

struct VerifyOptions {
  /// What every run starts from. If they name no entry point, all of BEFORE's are compared.
  RunOptions inputs;
  /// How many runs to compare, for each entry point.
  uint32_t runs = 18;
  /// Compares floats bit for bit, and tries NaNs and infinities too.
  bool strict_float = false;
  /// Keeps the defaults of the specialization constants that `inputs` leave open.
  bool default_specialization = false;
  /// Unless the runs reach this percentage of BEFORE's blocks, the verdict is not Same.
  uint32_t min_coverage = 0;
};

enum class Verdict : uint8_t { Same, Different, Undecided };

struct BlockCoverage {
  uint32_t covered = 0;
  uint32_t blocks = 0;
};

struct Verification {
  Verdict verdict = Verdict::Undecided;
  /// The first difference, or why there is no verdict. Empty for Same.
  std::string reason;
  /// Whole lines that give the verdict, and what it rests on.
  std::string report;

  /// With these, `run_module` shows the difference. One in the interfaces needs none.
  std::optional<RunOptions> inputs;
  /// Whether a licensed rewrite of float arithmetic could explain the difference.
  bool licensed = false;

  uint32_t runs = 0;    // compared
  uint64_t values = 0;  // and events, in those runs
  BlockCoverage before, after;
  BlockCoverage side_effects;  // BEFORE's blocks that have some
};

/// Runs both modules on the same inputs. Fails as `check_run_options` does.
Result<Verification> verify(std::span<const uint32_t> before, std::span<const uint32_t> after,
                            const VerifyOptions& options = {});

/// The same for an optimizer's result, allowing for just what its options and the module let
/// change.
Result<Verification> verify_optimization(std::span<const uint32_t> before,
                                         std::span<const uint32_t> after,
                                         const OptimizerOptions& options);

/// The flags of `spry run` and of `spry verify`.
std::vector<Flag> flags_of(RunOptions& options);
std::vector<Flag> flags_of(VerifyOptions& options);

}  // namespace spry
