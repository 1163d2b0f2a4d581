// The search. Each step moves a window over its sites, and rounds of all steps repeat until one
// changes nothing. A candidate must be smaller than the best module, or as large with facts that
// no best module has had, so the search ends.
#include "spry/reducer.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "reduce/candidates.hpp"
#include "reduce/defined.hpp"
#include "reduce/failures.hpp"
#include "support/strings.hpp"

namespace spry::reduce {
namespace {

using Candidate = std::vector<uint32_t>;

/// Which sites to try next. It starts with all, finds by bisection the first that has to stay, and
/// steps over that one. It then guesses that the next such site is as far off as that one was.
struct Window {
  size_t kept = 0;  // the sites that it has passed
  size_t size = SIZE_MAX;
  size_t suspects = 0;  // if not zero, the next so many sites cannot all go
  size_t removed = 0;   // since the last site that stayed

  void fail() {
    *this = size > 1 ? Window{kept, size / 2, size, removed}
                     : Window{kept + 1, std::max<size_t>(removed, 1)};
  }
  void succeed() {
    removed += size;
    suspects -= std::min(suspects, size);
    size = suspects ? std::max<size_t>(suspects / 2, 1) : 4 * size;
  }
};

class Search {
 public:
  Search(std::span<const uint32_t> input, const BatchTest& test, const ReducerOptions& options)
      : test_(test),
        options_(options),
        validator_(options.rules),
        best_(input.begin(), input.end()) {}

  Result<Candidate> run() {
    if (Result<void> started = start(); !started) return started.error();
    do {
      has_improved_ = false;
      for (const Phase& phase : all_phases()) {
        if (phase.at_once) run_at_once(phase.steps);
        for (const Step& step : phase.steps) {
          if (applies(step)) run_step(step);
        }
      }
    } while (has_improved_ && status_);
    if (!status_) return status_.error();
    return std::move(best_);
  }

 private:
  struct Trial {
    Candidate words;
    Change change;
    Window window;
  };

  Result<void> start() {
    if (Result<void> usable = validator_.usable(); !usable) return usable;
    if (Result<void> loaded = maker_.load(best_); !loaded) return loaded;
    const std::vector<Finding> findings = examine({&best_, 1});
    if (!status_) return status_;
    original_ = findings[0];
    if (!original_.objection.empty())
      return make_error(ErrorCode::Argument,
                        "the input is not interesting: " + original_.objection);
    if (!report({"the input"}, true)) return status_;
    keep_valid_ = bool(validator_.run(best_));
    failures_.rebase(best_);
    outcomes_.insert(failures_.change_to(best_).outcome);
    verdicts_[hash_of(best_)] = true;
    const Result<void> recorded = options_.keep_defined ? defined_.record(best_) : Result<void>();
    if (!recorded)
      return Error{"cannot keep the module defined: " + recorded.error().to_string(),
                   {},
                   recorded.error().code};
    return {};
  }

  /// Code is rewritten in the IR if it can be, and otherwise in the words.
  bool applies(const Step& step) {
    return step.rewrite ? survives_round_trip() : step.part != Part::Code || !survives_round_trip();
  }

  /// A test that depends on unreachable code, say, would refuse every rewrite of the IR.
  bool survives_round_trip() {
    const Trial trial = {maker_.round_trip()};
    if (survives_round_trip_) return !trial.words.empty();
    survives_round_trip_ =
        is_fit(trial.words) && test({&trial, 1}) && verdicts_.at(hash_of(trial.words));
    return survives_round_trip_;
  }

  /// Makes all the steps' rewrites that leave a fit module, and spends one test on the lot.
  void run_at_once(std::span<const Step> steps) {
    CandidateMaker maker;
    Candidate words = best_;
    for (const Step& step : steps) {
      for (Window window; maker.load(words) && report(step, false);) {
        Chunk chunk(window.kept, window.size);
        Candidate next = maker.apply(step, chunk);
        if ((window.size = chunk.taken()) == 0) break;
        if (next.size() < words.size() && is_fit(next)) {
          words = std::move(next);
          window.succeed();
        } else {
          window.fail();
        }
      }
    }
    std::vector<Trial> trials;
    offer(std::move(words), {}, trials);
    take_first(steps[0], trials);
  }

  void run_step(const Step& step) {
    for (Window window; status_;) {
      std::vector<Trial> trials = next_trials(step, window);
      if (trials.empty()) return;
      if (const Trial* taken = take_first(step, trials)) (window = taken->window).succeed();
    }
  }

  /// The candidates that come next if each one fails, as most do.
  std::vector<Trial> next_trials(const Step& step, Window& window) {
    std::vector<Trial> trials;
    for (; trials.size() < std::max<size_t>(options_.jobs, 1) && report(step, false);
         window.fail()) {
      Chunk chunk(window.kept, window.size);
      Candidate words = maker_.apply(step, chunk);
      if (chunk.taken() == 0) break;
      const bool is_whole = std::exchange(window.size, chunk.taken()) == SIZE_MAX;
      if (is_whole && window.size > 1 && step.starts_halved) continue;
      offer(std::move(words), window, trials);
    }
    return trials;
  }

  /// Adds a candidate to `trials` if it is worth a test.
  void offer(Candidate words, Window window, std::vector<Trial>& trials) {
    if (words.size() > best_.size()) return;
    Change change = failures_.change_to(words);
    if (words.size() == best_.size() && outcomes_.contains(change.outcome)) return;
    if (!failures_.foresee(change) && is_fit(words))
      trials.push_back({std::move(words), std::move(change), window});
  }

  bool is_fit(const Candidate& words) {
    return !words.empty() && (!keep_valid_ || validator_.run(words)) &&
           (!options_.keep_defined || defined_.accepts(words));
  }

  /// Makes the first interesting trial the best module. It learns from just those before that one,
  /// so all goes on as if they had been tested one at a time.
  const Trial* take_first(const Step& step, std::span<const Trial> trials) {
    if (!test(trials)) return nullptr;
    for (const Trial& trial : trials) {
      if (failures_.foresee(trial.change)) continue;
      if (!verdicts_.at(hash_of(trial.words))) {
        failures_.add(trial.change);
        continue;
      }
      best_ = trial.words;
      has_improved_ = true;
      outcomes_.insert(trial.change.outcome);
      failures_.rebase(best_);
      status_ = maker_.load(best_);
      report(step, true);
      return &trial;
    }
    return nullptr;
  }

  /// Gives each trial a verdict, unless the search has to stop.
  bool test(std::span<const Trial> trials) {
    std::vector<Candidate> batch;
    for (const Trial& trial : trials) {
      if (verdicts_.try_emplace(hash_of(trial.words)).second) batch.push_back(trial.words);
    }
    if (batch.empty() || !status_) return bool(status_);
    const std::vector<Finding> findings = examine(batch);
    for (size_t i = 0; i < findings.size(); ++i) {
      const auto& [objection, signature, licensed] = findings[i];
      verdicts_[hash_of(batch[i])] = objection.empty() && signature == original_.signature &&
                                     (!licensed || original_.licensed);
    }
    return bool(status_);
  }

  /// A finding for each module, or none if the search has to stop.
  std::vector<Finding> examine(std::span<const Candidate> batch) {
    Result<std::vector<Finding>> findings = test_(batch);
    if (findings && findings->size() == batch.size()) {
      tests_ += batch.size();
      return std::move(*findings);
    }
    status_ =
        findings ? make_error(ErrorCode::Argument, "the test must give one finding for each module")
                 : stopped(findings.error());
    return {};
  }

  static Error stopped(Error error) {
    error.code = ErrorCode::Stopped;
    return error;
  }

  /// Whether the search goes on.
  bool report(const Step& step, bool improved) {
    if (!status_ || !options_.on_progress) return bool(status_);
    const Result<void> answer = options_.on_progress({step.name, best_, improved, tests_});
    if (!answer) status_ = stopped(answer.error());
    return bool(status_);
  }

  const BatchTest& test_;
  const ReducerOptions& options_;
  Validator validator_;
  DefinedCheck defined_;
  CandidateMaker maker_;
  Failures failures_;
  Candidate best_;
  Finding original_;
  Result<void> status_;  // after an error, nothing more is tried
  bool keep_valid_ = false;
  bool survives_round_trip_ = false;
  bool has_improved_ = false;  // in this round
  uint64_t tests_ = 0;
  std::unordered_map<uint64_t, bool> verdicts_;  // by the hash of the words
  std::unordered_set<uint64_t> outcomes_;        // of each module that has been the best
};

}  // namespace
}  // namespace spry::reduce

spry::Result<std::vector<uint32_t>> spry::reduce_module(std::span<const uint32_t> input,
                                                        const BatchTest& test,
                                                        const ReducerOptions& options) {
  return reduce::Search(input, test, options).run();
}
