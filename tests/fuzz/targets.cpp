#include "fuzz/targets.hpp"

#include <algorithm>
#include <utility>

#include "binary/parsed_module.hpp"
#include "interp/verify.hpp"
#include "spry/linker.hpp"
#include "spry/optimizer.hpp"
#include "spry/pipeline.hpp"
#include "spry/reflection.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "support/diff_checks.hpp"
#include "support/rules.hpp"
#include "support/text_checks.hpp"

namespace spry::fuzz {
namespace {

using Words = std::span<const uint32_t>;
using Module = Result<std::vector<uint32_t>>;

/// Deals out the options word.
class Choices {
 public:
  explicit Choices(Words words) : rest_(words.size() > kOptionsWord ? words[kOptionsWord] : 0) {}

  uint32_t below(uint32_t bound) { return std::exchange(rest_, rest_ / bound) % bound; }
  bool flag() { return below(2) != 0; }

 private:
  uint32_t rest_;
};

/// Any words print in every form, and an undamaged module survives both forms that assemble.
Result<void> read(Words words) {
  // They are kept between runs, as a user's would be.
  static Disassembler disassemblers[] = {
      Disassembler({.color = true,
                    .nested_indent = true,
                    .reorder_blocks = true,
                    .comments = true,
                    .offsets = true}),
      Disassembler({.form = TextForm::Readable}),
      Disassembler({.form = TextForm::Graph}),
  };
  for (Disassembler& disassembler : disassemblers) {
    for (const Error& fault : disassembler.salvage(words).faults) {
      if (!fault.word_offset || *fault.word_offset > words.size())
        return Error{"a fault has no place: " + fault.message};
    }
  }
  return test::survives_text(words);
}

/// Any text gives words or located errors, and words that come from text survive printing.
Result<void> assemble_with(Assembler& assembler, std::string_view text) {
  const Module words = assembler.run(text);
  if (words.has_value() != assembler.errors().empty()) return Error{"the errors do not agree"};
  return words ? test::survives_text(*words) : Result<void>();
}

Result<void> assemble_standard(std::string_view text) {
  static Assembler assemblers[] = {Assembler(), Assembler({.preserve_numeric_ids = true})};
  return assemble_with(assemblers[text.size() % 2], text);
}

Result<void> assemble_readable(std::string_view text) {
  static Assembler assembler;
  // Without a header the text would go to the other parser.
  if (text.starts_with("spil")) return assemble_with(assembler, text);
  return assemble_with(assembler, std::string("spil 1, spirv 1.6\n").append(text));
}

/// Any words get a verdict, and the same one when the validator is used again.
Result<void> validate_twice(Words words) {
  constexpr const char* kEnvironments[] = {"vulkan1.3", "spv1.6", "opencl2.2", "webgpu"};
  Choices choose(words);
  Validator validator({.environment = Environment(kEnvironments[choose.below(4)]),
                       .scalar_block_layout = choose.flag(),
                       .relax_struct_store = choose.flag(),
                       .before_hlsl_legalization = choose.flag()});
  const std::string first = validator.run(words).to_string();
  if (validator.run(words).to_string() != first) return Error{"the second verdict differs"};
  return {};
}

/// A module never differs from itself.
Result<void> interpret(Words words) {
  Choices choose(words);
  const interp::Report report =
      interp::verify(words, words,
                     {.strict_float = choose.flag(),
                      .runs = 2,
                      .given = {.seed = choose.below(256), .step_limit = 2000}});
  if (report.verdict == interp::Verdict::Different) return Error{report.reason};
  return {};
}

/// Any one pass, alone or before -O.
Module run_optimizer(Words words) {
  Choices choose(words);
  OptimizerOptions options = {
      .passes = {all_passes()[choose.below(256) % all_passes().size()].pass}};
  if (choose.flag()) options.passes.push_back(Pass::Optimize);
  options.strict_float = choose.flag();
  options.preserve_bindings = options.preserve_interface = choose.flag();
  options.fast_math = choose.flag();
  // The rules want every output to stay.
  options.preserve_interface |= options.passes[0] == Pass::RemoveDeadOutputs;
  options.on_live_inputs = [](const LiveInputs&) {};
  options.next_stage = LiveInputs{{choose.below(4)}, {}};
  options.combined_bindings = {{{0, choose.below(4)}}};
  options.set_moves = {{0, 7}};
  return Optimizer(options).run(words);
}

/// The module's own bytes stand for known memory.
Module run_specializer(Words words) {
  const Result<PreparedModule> module = PreparedModule::prepare(words);
  if (!module) return module.error();
  Choices choose(words);
  Specializer specializer(
      {.level = choose.below(4) == 3 ? SpecializeLevel::Full : SpecializeLevel::Prune,
       .keep_unset = choose.flag(),
       .strip_debug = choose.flag()});
  const KnownBytes known[] = {{.bytes = std::as_bytes(words)}, {0, 0, 0, std::as_bytes(words)}};
  const size_t known_count = choose.below(4) % 3;
  std::vector<SpecValue> values;
  for (const SpecConstant& constant : module->constants()) {
    const uint32_t choice = choose.below(4);
    const uint32_t value = constant.kind == SpecKind::Bool ? choice / 2 : choice - 1;
    if (choice) values.emplace_back(constant.id, value);
  }
  return specializer.run(*module, {.values = values, .known = {known, known_count}});
}

/// There is no validation in front of it, so an error is as good as a result.
Result<void> optimize_anything(Words words) {
  (void)run_optimizer(words);
  return {};
}

/// Known bytes and chosen values may make an array empty or an index wrong, so the output need not
/// be valid.
Result<void> specialize_by_the_rules(Words words) {
  static Validator validator;
  const Module output = run_specializer(words);
  if (!output || !validator.run(words) || !validator.run(*output)) return {};
  return test::check_rules(words, *output);
}

/// Whether an error is part of what a pass or a limit is there for.
bool was_asked_for(const Error& error) {
  constexpr std::string_view kReasons[] = {
      "the id bound ",
      "ids, which is over the limit",
      "cannot legalize: ",
      "cannot fix the access ",
      "cannot clamp the indices",
      "cannot upgrade the memory model: ",
      "cannot split the descriptor ",
      "cannot split variables: ",
      "cannot split the combined image sampler",
      "cannot make a combined image sampler ",
      "cannot branch on the index ",
      "cannot find the live inputs",
      "cannot remove the dead output stores",
      "its binding would not fit",
      "cannot flatten the array of resources ",
      "the specialization constants give the array ",
  };
  return std::any_of(std::begin(kReasons), std::end(kReasons), [&](std::string_view reason) {
    return error.message.find(reason) != std::string::npos;
  });
}

/// Valid input gives output, which is valid and keeps the rules that the validator does not check.
Result<void> optimize_valid(Words words) {
  static Validator validator;
  if (!validator.run(words)) return {};
  const Module output = run_optimizer(words);
  if (!output) {
    if (was_asked_for(output.error())) return {};
    return Error{"valid input is refused: " + output.error().to_string()};
  }
  if (const Validation validation = validator.run(*output); !validation)
    return Error{"the output is invalid: " + validation.to_string()};
  return test::check_rules(words, *output);
}

/// A valid module gives an error or a valid one, alone or with a copy.
Result<void> link_with_itself(Words words) {
  static Validator validator;
  Choices choose(words);
  const LinkInput inputs[] = {{words}, {words}};
  const Module output =
      link(std::span(inputs, 1 + choose.flag()), {.create_library = choose.flag(),
                                                  .allow_partial_linkage = true,
                                                  .allow_pointer_mismatch = true});
  if (!output || !validator.run(words)) return {};
  const Validation validation = validator.run(*output);
  return validation ? Result<void>() : Error{"the output is invalid: " + validation.to_string()};
}

/// The second module is the first with one word changed, or else what a pass makes of it.
Result<void> diff_applies(Words words) {
  Choices choose(words);
  std::vector<uint32_t> other(words.begin(), words.end());
  if (choose.flag() && !other.empty()) {
    const uint32_t at = choose.below(uint32_t(other.size()));
    other[at] = other[choose.below(uint32_t(other.size()))];
  } else if (Module output = run_optimizer(words)) {
    other = std::move(*output);
  }
  const Result<void> forwards = test::check_diff(words, other);
  return forwards ? test::check_diff(other, words) : forwards;
}

/// Any words give an error or a report that prints, and a valid module is not refused.
Result<void> reflect_anything(Words words) {
  static Reflector reflector;
  const SpecValue values[] = {{0, Choices(words).below(2)}};
  const Result<Reflection> module = reflector.run(words, {.values = values});
  if (!module) {
    const ErrorCode code = module.error().code;
    if (code == ErrorCode::Argument || code == ErrorCode::Limit || !validate(words)) return {};
    return Error{"valid input is refused: " + module.error().to_string()};
  }
  PipelineLayout layout;
  for (const Reflection::EntryPoint& entry : module->entry_points) (void)layout.add(*module, entry);
  if (module->to_json() != reflect(words, {.values = values})->to_json())
    return Error{"the second report differs"};
  return {};
}

/// The module's entry points are the stages. If it is valid, so are the results, and they match.
Result<void> optimize_stages(Words words) {
  constexpr size_t kMaxStages = 5;
  static Validator validator({.environment = Environment("vulkan1.3")});
  binary::ParsedModule module;
  (void)module.parse(words);
  std::vector<PipelineStage> stages;
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op == Op::EntryPoint && stages.size() < kMaxStages)
      stages.push_back({words, std::string(binary::read_string(inst.words().subspan(3)))});
  }
  if (stages.empty()) stages.push_back({words});
  Choices choose(words);
  const PipelineOptions options = {
      .optimizer = {.passes = {choose.flag() ? Pass::OptimizeSize : Pass::Optimize},
                    .strict_float = choose.flag(),
                    .preserve_interface = choose.flag(),
                    .fuel = choose.flag() ? choose.below(16) : UINT64_MAX}};
  const auto outputs = optimize_pipeline(stages, options);
  if (!outputs || !validator.run(words)) return {};
  for (size_t i = 0; i < stages.size(); ++i) {
    stages[i] = {(*outputs)[i]};
    if (const Validation validation = validator.run(stages[i].words); !validation)
      return Error{"an output is invalid: " + validation.to_string()};
  }
  const auto again = optimize_pipeline(stages);
  return again ? Result<void>() : Error{"the outputs are refused: " + again.error().to_string()};
}

constexpr Target kTargets[] = {
    {"reader", read},
    {"standard", nullptr, assemble_standard},
    {"readable", nullptr, assemble_readable},
    {"validate", validate_twice},
    {"interpret", interpret},
    {"diff", diff_applies},
    {"optimize", optimize_anything},
    {"specialize", specialize_by_the_rules},
    {"reflect", reflect_anything},
    {"optimize-valid", optimize_valid},
    {"pipeline", optimize_stages},
    {"link", link_with_itself},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target* find_target(std::string_view name) {
  for (const Target& target : kTargets) {
    if (target.name == name) return &target;
  }
  return nullptr;
}

}  // namespace spry::fuzz
