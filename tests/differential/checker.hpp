// Optimizes a program in several ways, and checks that each result is valid and behaves the same.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/generator.hpp"
#include "interp/verify.hpp"
#include "spry/optimizer.hpp"
#include "spry/validator.hpp"

namespace spry::differential {

using Module = std::vector<uint32_t>;

/// Oracles beyond spry's own validator and interpreter.
struct Oracles {
  bool spirv_val = false;
  bool lavapipe = false;  // only for portable programs
};

struct Failure {
  /// The flags of the passes, or "input" if the fault shows before any optimization.
  std::string configuration;
  std::string reason;
  Module output;
};

/// What `Checker::on_start` is told before the driver sees a module that spry has not touched.
inline constexpr std::string_view kInputOnDriver = "input on the driver";

class Checker {
 public:
  /// Each pass runs alone on the program. With fast math, the floats in buffers are compared
  /// within the verifier's tolerance.
  explicit Checker(const std::vector<Pass>& passes, bool fast_math = false);

  /// Also runs these passes, one after another, in place of any earlier sequence.
  void set_sequence(const std::vector<Pass>& passes);

  std::vector<Failure> check(const generator::Program& program, Oracles oracles);
  /// After `check`, runs the input and the sound outputs of -O and -Os. The driver takes far longer
  /// than all the rest, so it sees no others.
  std::vector<Failure> check_on_lavapipe();

  // The steps of `check`. The program must stay while its outputs are judged.
  Result<void> record(const generator::Program& program, Oracles oracles);
  Result<void> judge(const Module& output);
  /// After `record` with that oracle. Passes if the device lacks a feature that the input needs.
  Result<void> compare_on_lavapipe(const Module& module);

  /// Is told each configuration before it runs, so that a crash can be traced.
  std::function<void(std::string_view)> on_start = [](std::string_view) {};
  /// How many distinct outputs have been checked.
  uint64_t outputs = 0;

 private:
  void add_configuration(const std::vector<Pass>& passes);
  Result<void> validate(const Module& module);
  Result<void> run_input_on_lavapipe();

  std::vector<std::pair<std::string, Optimizer>> optimizers_;
  size_t lone_passes_;
  bool fast_math_;
  Validator validator_;
  interp::Interpreter interpreter_;
  interp::Verifier verifier_;
  // Of the program that is being checked:
  const generator::Program* program_ = nullptr;
  Oracles oracles_;
  std::vector<std::vector<uint32_t>> expected_;  // the resources after its last run
  std::vector<std::pair<std::string, Module>> recipes_;
};

}  // namespace spry::differential
