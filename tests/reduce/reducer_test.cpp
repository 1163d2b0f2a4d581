#include "spry/reducer.hpp"

#include <gtest/gtest.h>

#include <set>

#include "interp/interpreter.hpp"
#include "reduce/candidates.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using binary::Words;
using Candidate = std::vector<uint32_t>;
using Predicate = std::function<bool(Words)>;

std::string everything_text() { return read_text(source_path("tests/reduce/everything.spvasm")); }
Candidate everything() { return *assemble(everything_text()); }

Candidate with_change(const std::string& from, const std::string& to) {
  std::string text = everything_text();
  return *assemble(text.replace(text.find(from), from.size(), to));
}

size_t count(Words words, Op op) {
  binary::ParsedModule module;
  std::vector<binary::Damage> damage;
  EXPECT_TRUE(module.salvage(words, damage));
  size_t found = 0;
  for (const binary::Instruction& inst : module.instructions()) found += inst.op == op;
  return found;
}

Predicate has(Op op) {
  return [op](Words words) { return count(words, op) > 0; };
}

/// Also checks that nothing is tested twice, and that the best module only ever shrinks.
Candidate reduced(const Candidate& input, const Predicate& predicate, ReducerOptions options = {}) {
  std::set<Candidate> tested;
  Candidate best = input;
  const BatchTest test = [&](std::span<const Candidate> batch) {
    EXPECT_LE(batch.size(), options.jobs);
    std::vector<Finding> verdicts;
    for (const Candidate& candidate : batch) {
      EXPECT_TRUE(tested.insert(candidate).second);
      verdicts.push_back({predicate(candidate) ? "" : "no"});
    }
    return verdicts;
  };
  options.on_progress = [&](const ReducerProgress& progress) {
    EXPECT_LE(progress.best.size(), best.size());
    if (progress.improved) best.assign(progress.best.begin(), progress.best.end());
    return Result<void>();
  };
  const Result<Candidate> result = reduce_module(input, test, options);
  EXPECT_TRUE(result && *result == best);
  EXPECT_TRUE(predicate(best));
  return best;
}

TEST(Steps, EachRemovesItsOwnKindAndLeavesAValidModule) {
  const std::pair<std::string_view, Op> kinds[] = {{"entry points", Op::ExecutionMode},
                                                   {"debug information", Op::Line},
                                                   {"functions", Op::Function},
                                                   {"calls", Op::FunctionCall},
                                                   {"constructs", Op::SelectionMerge},
                                                   {"instructions", Op::UDiv},
                                                   {"loops", Op::LoopMerge},
                                                   {"branches", Op::UDiv},
                                                   {"branches", Op::FunctionCall},
                                                   {"cases", Op::IMul},
                                                   {"blocks", Op::Phi},
                                                   {"inlining", Op::FunctionCall},
                                                   {"variables", Op::Variable},
                                                   {"globals", Op::TypeInt},
                                                   {"members", Op::MemberDecorate},
                                                   {"operands", Op::IMul},
                                                   {"constants", Op::Constant},
                                                   {"decorations", Op::Decorate}};
  const Candidate input = everything();
  std::vector<reduce::Step> steps;
  for (const reduce::Phase& phase : reduce::all_phases())
    steps.insert(steps.end(), phase.steps.begin(), phase.steps.end());
  reduce::CandidateMaker maker;
  ASSERT_TRUE(maker.load(input));
  for (const auto& [name, op] : kinds) {
    bool removed = false;
    for (const reduce::Step& step : steps) {
      for (size_t site = 0; step.name == name; ++site) {
        reduce::Chunk chunk(site, 1);
        const Candidate words = maker.apply(step, chunk);
        if (chunk.taken() == 0) break;
        removed |= validate(words) && count(words, op) < count(input, op);
      }
    }
    EXPECT_TRUE(removed) << name;
  }
}

TEST(Reducer, LeavesLittleButWhatTheTestNeeds) {
  for (const Op op : {Op::UDiv, Op::BitReverse, Op::IMul}) {
    const Candidate result = reduced(everything(), has(op));
    for (const Op single : {Op::Function, Op::Label, Op::Capability, Op::EntryPoint, op})
      EXPECT_EQ(count(result, single), 1u) << *disassemble(result);
    EXPECT_LE(result.size(), 48u) << *disassemble(result);
  }
}

TEST(Reducer, GivesOnlyValidCandidatesAndTheSameResultInParallel) {
  SPRY_REQUIRE_TOOL("spirv-val");
  ReducerOptions options;
  options.rules.environment = Environment("vulkan1.3");
  for (const std::string& path : list_files(source_path("examples/shaders"), ".spvasm")) {
    const Candidate input = *assemble(read_text(path));
    // An arbitrary function of the words, so that the search takes odd turns.
    const auto predicate = [&](Words words) {
      const Result<void> valid = peer::validate(words, "vulkan1.3");
      EXPECT_TRUE(valid) << path << ": " << valid.error().message;
      return count(words, Op::Store) > 0 && (words.size() % 5 != 0 || words.size() == input.size());
    };
    options.jobs = 1;
    const Candidate alone = reduced(input, predicate, options);
    EXPECT_LT(alone.size(), input.size() / 4);
    options.jobs = 3;
    EXPECT_EQ(reduced(input, predicate, options), alone) << path;
  }
}

TEST(Reducer, KeepsUnreachableCodeThatMatters) {
  const Candidate input = with_change("OpUnreachable", "%odd = OpNot %uint %one\nOpUnreachable");
  const Candidate result = reduced(input, has(Op::Not));
  EXPECT_TRUE(validate(result));
  EXPECT_EQ(count(result, Op::UDiv) + count(result, Op::Store), 0u);
}

TEST(Reducer, ShrinksInvalidModules) {
  const std::pair<const char*, const char*> faults[] = {
      {"OpIMul %uint %passed %three", "OpIMul %bool %passed %three"},
      {"OpIMul %uint %passed %three", "OpIMul %uint %passed %quotient"},
      {"OpIMul %uint %passed %three", "OpIMul %uint %passed %missing"}};
  for (const auto& [from, to] : faults) {
    const Candidate input = with_change(from, to);
    const Candidate result =
        reduced(input, [](Words words) { return count(words, Op::IMul) && !validate(words); });
    EXPECT_LT(result.size(), input.size() / 2) << to;
  }
}

TEST(Reducer, KeepsTheByteOrder) {
  Candidate input = everything();
  binary::swap_bytes(input);
  Candidate result = reduced(input, has(Op::UDiv));
  binary::swap_bytes(result);
  EXPECT_EQ(result, reduced(everything(), has(Op::UDiv)));
}

TEST(Reducer, KeepDefinedRejectsUndefinedBehaviourAndEndlessLoops) {
  const auto statuses = [](Op op, bool keep_defined) {
    std::set<interp::Status> seen;
    const auto predicate = [&](Words words) {
      seen.insert(interp::run(words, {.style = interp::Style::Sizes, .step_limit = 9999}).status);
      return count(words, op) > 0 && count(words, Op::Store) > 0;
    };
    reduced(everything(), predicate, {.keep_defined = keep_defined});
    return seen;
  };
  EXPECT_TRUE(statuses(Op::UDiv, false).contains(interp::Status::UndefinedBehaviour));
  EXPECT_EQ(statuses(Op::UDiv, true), std::set{interp::Status::Finished});
  EXPECT_TRUE(statuses(Op::LoopMerge, false).contains(interp::Status::StepLimit));
  EXPECT_EQ(statuses(Op::LoopMerge, true), std::set{interp::Status::Finished});
}

TEST(Reducer, CandidatesMustShowTheInputsOwnFault) {
  // Everything is interesting, but in another way once the division has gone.
  for (const Finding& other : {Finding{.signature = 6}, Finding{.licensed = true}}) {
    const BatchTest test = [&](std::span<const Candidate> batch) {
      return std::vector{count(batch[0], Op::UDiv) ? Finding() : other};
    };
    EXPECT_EQ(*reduce_module(everything(), test), *reduce_module(everything(), has(Op::UDiv)));
  }
}

TEST(Reducer, SaysWhyItFailed) {
  const Candidate input = everything();
  EXPECT_EQ(reduce_module(input, has(Op::Kill)).error().code, ErrorCode::Argument);
  EXPECT_EQ(reduce_module(Words(input).subspan(1), has(Op::UDiv)).error().code,
            ErrorCode::Malformed);
  const BatchTest silent = [](std::span<const Candidate>) { return std::vector<Finding>(); };
  EXPECT_EQ(reduce_module(input, silent).error().code, ErrorCode::Argument);
  const BatchTest broken = [](std::span<const Candidate>) { return Error{"no disk"}; };
  EXPECT_EQ(reduce_module(input, broken).error().code, ErrorCode::Stopped);
  const auto tire = [](const ReducerProgress& progress) -> Result<void> {
    return progress.tests < 3 ? Result<void>() : Error{"enough"};
  };
  const Error stopped = reduce_module(input, has(Op::UDiv), {.on_progress = tire}).error();
  EXPECT_EQ(stopped.code, ErrorCode::Stopped);
  EXPECT_EQ(stopped.message, "enough");
}

}  // namespace
}  // namespace spry::test
