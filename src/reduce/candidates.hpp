// Makes candidates: the table of steps, and their application to one module.
#pragma once

#include "ir/io.hpp"
#include "reduce/steps.hpp"

namespace spry::reduce {

struct Step {
  std::string_view name;
  /// Null for a step on the words, which drops `part`.
  void (*rewrite)(opt::Context& context, Chunk& chunk) = nullptr;
  Part part = Part::Fixed;
  /// The test nearly always needs one of its sites, so all at once are not worth trying.
  bool starts_halved = false;
};

struct Phase {
  std::span<const Step> steps;
  /// Its rewrites seldom matter to a test, so they are first tried all together.
  bool at_once;
};

/// In the order in which to try them: what removes most for one test comes first.
std::span<const Phase> all_phases();

class CandidateMaker {
 public:
  /// Fails only if the words have no header. They must stay until the next call.
  Result<void> load(binary::Words words);

  /// The loaded module with a chunk of rewrites, in its own byte order. Empty if there is none.
  std::vector<uint32_t> apply(const Step& step, Chunk& chunk);

  /// The loaded module as it comes back from the IR unchanged: in structured order, without
  /// unreachable code or repeated constants. Empty if the reader refuses it.
  std::vector<uint32_t> round_trip();

 private:
  std::vector<uint32_t> through_ir(const Step& step, Chunk& chunk);

  binary::ParsedModule parsed_;
  Arena memory_;
  Arena scratch_;
  ir::Writer writer_;
};

}  // namespace spry::reduce
