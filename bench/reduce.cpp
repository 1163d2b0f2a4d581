// spry's reducer beside spirv-reduce: the size of the result, and how many tests it took. Each
// module gives one task, and the kinds of predicate take turns.
#include <algorithm>
#include <cstdio>

#include "binary/parsed_module.hpp"
#include "harness.hpp"
#include "peer_reduce.hpp"
#include "spry/optimizer.hpp"
#include "spry/reducer.hpp"
#include "support/strings.hpp"

namespace spry::bench {
namespace {

using binary::Instruction;
using binary::ParsedModule;
using Predicate = std::function<bool(binary::Words)>;

struct ReduceSettings : Settings {
  uint64_t min_bytes = 2000;
  uint64_t max_bytes = 12000;
};

struct Task {
  std::string description;
  Predicate is_interesting;
};

/// The instructions in functions that do some work.
std::vector<Instruction> work_of(const ParsedModule& module) {
  std::vector<Instruction> work;
  bool in_code = false;
  for (const Instruction& inst : module.instructions()) {
    in_code |= inst.op == Op::Function;
    const grammar::OpClass kind = grammar::find(inst.op)->op_class;
    if (in_code && kind != grammar::OpClass::Function && kind != grammar::OpClass::Debug &&
        inst.op != Op::Label && inst.op != Op::Variable && inst.op != Op::Return)
      work.push_back(inst);
  }
  return work;
}

size_t count_op(binary::Words words, Op op) {
  size_t count = 0;
  for (size_t at = binary::kHeaderWords; at < words.size(); at += binary::length_of(words[at]))
    count += binary::opcode_of(words[at]) == op;
  return count;
}

/// Two thirds of the way through the code.
Op late_op(binary::Words words) {
  ParsedModule module;
  const std::vector<Instruction> work =
      module.parse(words) ? work_of(module) : std::vector<Instruction>();
  return work.empty() ? Op::Return : work[work.size() * 2 / 3].op;
}

/// The opcodes in the code, rarest first.
std::vector<Op> by_rarity(binary::Words words) {
  ParsedModule module;
  std::vector<std::pair<size_t, Op>> counts = {{SIZE_MAX, Op::FunctionEnd}};
  for (const Instruction& inst : module.parse(words) ? work_of(module) : std::vector<Instruction>())
    counts.emplace_back(count_op(words, inst.op), inst.op);
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  std::vector<Op> ops;
  for (const auto& [count, op] : counts) ops.push_back(op);
  return ops;
}

/// Each opcode that has an operand from another instruction in a function, with that one's opcode.
std::vector<std::pair<Op, Op>> flows_of(binary::Words words) {
  ParsedModule module;
  std::vector<std::pair<Op, Op>> flows;
  const std::vector<Instruction> work =
      module.parse(words) ? work_of(module) : std::vector<Instruction>();
  for (const Instruction& inst : work) {
    for (const binary::Operand& operand : module.operands(inst)) {
      const bool is_use = operand.kind == grammar::OperandKind::IdRef;
      const Instruction* used = is_use ? module.def(inst.word(operand.offset)) : nullptr;
      if (used && used->type && used->data >= work[0].data) flows.emplace_back(used->op, inst.op);
    }
  }
  return flows;
}

Task has_rarest(binary::Words input) {
  const Op op = by_rarity(input)[0];
  return {concat("has ", grammar::name(op)),
          [=](binary::Words words) { return count_op(words, op) > 0; }};
}

Task has_three_rarest(binary::Words input) {
  std::vector<Op> ops = by_rarity(input);
  ops.resize(std::min<size_t>(ops.size(), 3));
  return {"has its three rarest opcodes", [=](binary::Words words) {
            return std::all_of(ops.begin(), ops.end(), [&](Op op) { return count_op(words, op); });
          }};
}

Task has_several(binary::Words input) {
  const Op op = late_op(input);
  const size_t wanted = std::min<size_t>(count_op(input, op), 4);
  return {concat("has ", wanted, " of ", grammar::name(op)),
          [=](binary::Words words) { return count_op(words, op) >= wanted; }};
}

Task has_flow(binary::Words input) {
  const std::vector<std::pair<Op, Op>> all = flows_of(input);
  if (all.empty()) return has_rarest(input);
  const std::pair<Op, Op> flow = all[all.size() / 2];
  return {concat(grammar::name(flow.first), " feeds ", grammar::name(flow.second)),
          [=](binary::Words words) {
            const std::vector<std::pair<Op, Op>> flows = flows_of(words);
            return std::find(flows.begin(), flows.end(), flow) != flows.end();
          }};
}

/// Like a fault in a driver's back end: the instruction must stay live, with inputs that vary.
Task survives_optimization(binary::Words input) {
  const Output optimized = Optimizer().run(input);
  if (!optimized) return has_rarest(input);
  const Op op = by_rarity(*optimized)[0];
  return {concat("has ", grammar::name(op), " after -O"), [=](binary::Words words) {
            const Output output = Optimizer().run(words);
            return output && count_op(*output, op) > 0;
          }};
}

constexpr Task (*kTaskKinds[])(binary::Words) = {has_rarest, has_three_rarest, has_several,
                                                 has_flow, survives_optimization};

struct Score {
  size_t bytes = 0;
  size_t tests = 0;
};

/// Counts the test of the input too, as the peer does.
Result<Score> score_spry(const Module& module, const Task& task) {
  size_t tests = 0;
  Result<void> all_valid;
  const Output reduced = reduce_module(module.words, [&](std::span<const uint32_t> words) {
    ++tests;
    if (all_valid) all_valid = peer::validate(words);
    return task.is_interesting(words);
  });
  if (!reduced) return reduced.error();
  if (!all_valid) return Error{"spirv-val refuses a candidate: " + all_valid.error().message};
  if (!task.is_interesting(*reduced)) return Error{"the result is not interesting"};
  return Score{4 * reduced->size(), tests};
}

Result<Score> score_peer(const Settings& settings, const Module& module, const Task& task) {
  // The child process sends back its score as two words.
  const Timed run = capped(settings, [&]() -> Output {
    uint32_t tests = 0;
    const Output reduced = peer_reduce(module.words, [&](binary::Words words) {
      ++tests;
      return task.is_interesting(words);
    });
    if (!reduced) return reduced;
    return std::vector<uint32_t>{uint32_t(4 * reduced->size()), tests};
  });
  if (!run.output) return run.output.error();
  return Score{(*run.output)[0], (*run.output)[1]};
}

bool compare_reducers(const ReduceSettings& settings, const Set& set) {
  Score ours, theirs;
  size_t turn = 0, tasks = 0, no_larger = 0;
  Faults faults, peer_failures;
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    const size_t bytes = 4 * module.words.size();
    if (bytes < settings.min_bytes || bytes > settings.max_bytes || !peer::validate(module.words))
      continue;
    const Task task = kTaskKinds[turn++ % std::size(kTaskKinds)](module.words);
    const Result<Score> our = score_spry(module, task);
    const Result<Score> their = score_peer(settings, module, task);
    if (!our) faults.add(name, our.error());
    if (!their) peer_failures.add(name, their.error());
    if (!our || !their) continue;
    ++tasks;
    no_larger += our->bytes <= their->bytes;
    ours = {ours.bytes + our->bytes, ours.tests + our->tests};
    theirs = {theirs.bytes + their->bytes, theirs.tests + their->tests};
    if (!settings.verbose) continue;
    std::printf("%6zu -> %4zu bytes (peer %4zu), %4zu tests (peer %5zu): %s: %s\n", bytes,
                our->bytes, their->bytes, our->tests, their->tests, name.c_str(),
                task.description.c_str());
  }
  std::printf("%s: no larger on %zu of %zu tasks; %zu bytes (peer %zu), %zu tests (peer %zu)\n",
              set.name.c_str(), no_larger, tasks, ours.bytes, theirs.bytes, ours.tests,
              theirs.tests);
  peer_failures.print("left out, as the peer fails");
  faults.print("FAULTS");
  return faults.empty();
}

cli::Command reduce_subject() {
  auto settings = std::make_shared<ReduceSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back({"--min-bytes", "N", "Skip smaller modules (2000)", &settings->min_bytes});
  options.push_back({"--max-bytes", "N", "Skip larger modules (12000)", &settings->max_bytes});
  return {"reduce",
          "spry's reducer beside spirv-reduce",
          {"spry_bench reduce --every 20 corpus/piglit"},
          options,
          [settings] {
            return for_each_set(*settings,
                                [&](const Set& set) { return compare_reducers(*settings, set); });
          }};
}

const Registration reduce_registration(reduce_subject);

}  // namespace
}  // namespace spry::bench
