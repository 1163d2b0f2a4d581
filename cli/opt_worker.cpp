#include "opt_worker.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <new>

#include "command.hpp"
#include "files.hpp"
#include "inputs.hpp"
#include "modules.hpp"
#include "spry/instructions.hpp"
#include "strings.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

constexpr size_t kLargeModuleWords = size_t{1} << 18;

/// `words` are a module that the optimizer has read or written.
ModuleSize measure(std::span<const uint32_t> words, bool by_opcode) {
  ModuleSize size = {.bytes = words.size_bytes()};
  const Result<ModuleHeader> header = decode_header(words);
  if (!header) return size;
  // Only opcodes are wanted, and decode_instructions stops at one that the grammar lacks.
  for (size_t at = ModuleHeader::kWords; at < words.size();) {
    uint32_t word = words[at];
    if (header->swapped) word = std::rotr(word & 0x00ff00ff, 8) | std::rotl(word & 0xff00ff00, 8);
    at += word >> 16;
    const auto op = static_cast<Op>(word & 0xffff);
    size.instructions += size.instructions > 0 || op == Op::Function;
    if (by_opcode) ++size.opcodes[op];
  }
  return size;
}

void print_module(std::string_view title, std::span<const uint32_t> words) {
  const Listing listing = Disassembler({.allow_unknown = true}).salvage(words);
  std::fputs(concat("; ", title, "\n", listing.text, "\n").c_str(), stderr);
}

}  // namespace

OptWorker::OptWorker(const OptSettings& settings)
    : settings_(settings), validator_(settings.rules), optimizer_(observed_options()) {}

OptimizerOptions OptWorker::observed_options() {
  OptimizerOptions options = settings_.optimizer;
  options.on_warning = [this](std::string_view warning) {
    warn(concat(outcome_.path, ": ", warning));
  };
  if (settings_.remarks) {
    options.on_remark = [this](std::string_view remark) {
      std::fputs(concat(outcome_.path, ": remark: ", remark, "\n").c_str(), stderr);
    };
  }
  if (settings_.time_report)
    options.on_time = [this](std::string_view step, double seconds) { add_time(step, seconds); };
  if (settings_.verify_each || settings_.print_all) {
    options.on_step = [this](std::string_view step, std::span<const uint32_t> words) {
      if (settings_.print_all) print_module(concat("IR after the step '", step, "'"), words);
      return settings_.verify_each ? check_module(*validator_, "the module", words)
                                   : Result<void>();
    };
  }
  return options;
}

OptOutcome OptWorker::optimize(const std::string& input, const std::string& output) {
  const auto start = std::chrono::steady_clock::now();
  outcome_ = {.path = input};
  if (const Result<void> done = transform(output); !done) {
    outcome_.failed = true;
    outcome_.error = done.error().message;
  }
  outcome_.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return std::move(outcome_);
}

Result<void> OptWorker::transform(const std::string& output) try {
  const std::string& input = outcome_.path;
  const Result<std::vector<uint32_t>> words = load_checked(
      input, settings_.rules.environment, settings_.skip_validation ? nullptr : &*validator_);
  if (!words) return words.error();
  // Its tables are several times the module's size, and would add to the optimizer's.
  if (words->size() > kLargeModuleWords) validator_->release_memory();
  if (settings_.print_all) print_module("IR before the first step", *words);
  const Result<std::vector<uint32_t>> optimized = optimizer_->run(*words);
  if (settings_.time_report) report_times();
  if (!optimized) return Error{located(input, optimized.error())};

  // With nothing to do, even the ids stay.
  const OptimizerOptions& asked = settings_.optimizer;
  const bool is_idle =
      asked.passes.empty() && asked.spec_defaults.empty() && asked.entry_point.empty();
  const std::span<const uint32_t> result = is_idle ? *words : *optimized;
  if (settings_.print_all) print_module("IR after the last step", result);
  if (Result<void> legal = check_legality(result); !legal) return legal;
  if (Result<void> same = check_behaviour(*words, result); !same) return same;
  outcome_.before = measure(*words, settings_.stats);
  outcome_.after = measure(result, settings_.stats);
  if (!settings_.is_spirv_opt) return save_module(output, result);
  return write_file(output, {reinterpret_cast<const char*>(result.data()), result.size_bytes()});
} catch (const std::bad_alloc&) {
  // One of them stopped half way, and the next file needs their memory.
  optimizer_.reset();
  validator_.emplace(settings_.rules);
  optimizer_.emplace(observed_options());
  times_.clear();
  return Error{located(outcome_.path, Error{"out of memory"})};
}

/// Legalization refuses what it knows that it has not resolved. The validator knows the rest.
Result<void> OptWorker::check_legality(std::span<const uint32_t> result) const {
  const std::vector<Pass>& passes = settings_.optimizer.passes;
  if (settings_.skip_validation || !std::count(passes.begin(), passes.end(), Pass::LegalizeHlsl))
    return {};
  ValidatorOptions rules = settings_.rules;
  rules.before_hlsl_legalization = false;
  Validator validator(rules);
  const Result<void> legal = check_module(validator, "the result", result);
  if (legal) return {};
  return Error{concat(outcome_.path, ": cannot legalize: ", legal.error().message)};
}

/// What the interpreter cannot decide is said, but is no failure.
Result<void> OptWorker::check_behaviour(std::span<const uint32_t> before,
                                        std::span<const uint32_t> after) {
  if (!settings_.verify) return {};
  const Result<Verification> verification = verify_optimization(before, after, settings_.optimizer);
  std::string report = verification ? full_report(*verification) : verification.error().to_string();
  if (report.ends_with('\n')) report.pop_back();
  const Verdict verdict = verification ? verification->verdict : Verdict::Undecided;
  if (verdict == Verdict::Different)
    return Error{outcome_.path + ": the result behaves differently\n" + report};
  if (verdict == Verdict::Undecided)
    std::fputs((outcome_.path + ": not verified: " + report + '\n').c_str(), stderr);
  return {};
}

void OptWorker::add_time(std::string_view step, double seconds) {
  auto row = std::find_if(times_.begin(), times_.end(),
                          [&](const Time& time) { return time.step == step; });
  if (row == times_.end()) row = times_.insert(row, {step, 0, 0});
  row->seconds += seconds;
  ++row->runs;
}

void OptWorker::report_times() {
  std::string report = concat(outcome_.path, ":\n  step              runs          ms\n");
  for (const Time& time : times_) {
    char line[80];
    std::snprintf(line, sizeof line, "  %-16s %5u %11.3f\n", std::string(time.step).c_str(),
                  time.runs, time.seconds * 1e3);
    report += line;
  }
  std::fputs(report.c_str(), stderr);
  times_.clear();
}

}  // namespace spry::cli
