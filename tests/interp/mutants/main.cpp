// spry_verify_mutants: how many of the small changes that matter `verify` catches.
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "cli/parser.hpp"
#include "interp/mutants/oracle.hpp"
#include "spry/spry.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"
#include "validate/mutation.hpp"

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;

constexpr uint64_t kMutantsPerShader = 5;
constexpr uint64_t kInputSets = 2;
constexpr const char* kEnvironment = "vulkan1.3";
constexpr double kTarget = 0.98;

struct Settings {
  std::vector<std::string> folders;
  std::string examples;
  uint64_t count = 2000, seed = 1;
};

struct Tally {
  uint64_t changed = 0, caught = 0, undecided = 0;
};

/// In memory that outlasts a process which the driver ends.
struct Progress {
  uint64_t shader = 0, mutant = 0;  // the next
  bool in_driver = false, has_original = false;
  uint64_t shaders = 0, mutants = 0, driver_failures = 0;
  Tally interface, results;
};

/// The mutator seldom meets an execution mode, and adds none.
Module with_new_mode(const binary::ParsedModule& module, std::mt19937_64& random) {
  const auto modes = grammar::info(grammar::OperandKind::ExecutionMode).enumerants;
  const grammar::Enumerant& mode = modes[random() % modes.size()];
  Module words(module.words().begin(), module.words().end());
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op != Op::EntryPoint) continue;
    Module added = {binary::first_word(Op::ExecutionMode, 3 + mode.parameters.size()), inst.word(2),
                    mode.value};
    added.resize(3 + mode.parameters.size(), 32);
    words.insert(words.begin() + ptrdiff_t(module.offset(inst) + inst.size), added.begin(),
                 added.end());
    break;
  }
  return words;
}

class Trial {
 public:
  Trial(const Settings& settings, Progress& progress) : settings_(settings), progress_(progress) {}

  void run(const std::vector<std::string>& paths) {
    for (; progress_.mutants < settings_.count && progress_.shader < paths.size();
         ++progress_.shader) {
      progress_.has_original = false;
      path_ = paths[progress_.shader];
      progress_.has_original = load();
      progress_.shaders += progress_.has_original && progress_.mutant == 0;
      while (progress_.has_original && progress_.mutant < kMutantsPerShader &&
             progress_.mutants < settings_.count) {
        std::mt19937_64 random(settings_.seed << 40 | progress_.shader << 8 | progress_.mutant++);
        judge(next_mutant(random));
      }
      progress_.mutant = 0;
    }
  }

 private:
  bool is_valid(const Module& words) {
    return validator_.run(words) && peer::validate(words, kEnvironment);
  }

  std::optional<lavapipe::Contents> run_driver(const Harness& harness) {
    const itimerval limit = {{}, {10, 0}}, none = {};
    progress_.in_driver = true;
    setitimer(ITIMER_PROF, &limit, nullptr);
    Result<lavapipe::Contents> contents = lavapipe::run(harness.words, harness.dispatch);
    setitimer(ITIMER_PROF, &none, nullptr);
    progress_.in_driver = false;
    return contents ? std::optional(std::move(*contents)) : std::nullopt;
  }

  /// Without names, whose changes would use up mutants and never matter.
  bool load() {
    const Module file = read_words(path_);
    if (!module_.parse(file)) return false;
    original_.assign(file.begin(), file.begin() + binary::kHeaderWords);
    for (const binary::Instruction& inst : module_.instructions()) {
      if (grammar::find(inst.op)->op_class != grammar::OpClass::Debug)
        original_.insert(original_.end(), inst.data, inst.data + inst.size);
    }
    if (!is_valid(original_) || !module_.parse(original_)) return false;
    expected_.clear();
    for (uint64_t i = 0; i < kInputSets; ++i) {
      const std::optional<Harness> harness = make_harness(module_, input_seed(i));
      if (!harness || !is_valid(harness->words)) return false;
      const std::optional<lavapipe::Contents> contents = run_driver(*harness);
      if (!contents) return false;
      expected_.push_back(*contents);
    }
    return true;
  }

  uint64_t input_seed(uint64_t set) const { return settings_.seed * kInputSets + set; }

  Module next_mutant(std::mt19937_64& random) {
    while (true) {
      Module words = random() % 25 ? mutate(module_, random) : with_new_mode(module_, random);
      if (is_valid(words)) return words;
    }
  }

  /// Nothing, if the driver cannot run it.
  std::optional<bool> computes_otherwise(const binary::ParsedModule& mutant) {
    for (uint64_t i = 0; i < kInputSets; ++i) {
      const std::optional<Harness> harness = make_harness(mutant, input_seed(i));
      const auto contents = harness ? run_driver(*harness) : std::nullopt;
      if (!contents) return std::nullopt;
      if (harness->differ(*contents, expected_[i])) return true;
    }
    return false;
  }

  void judge(const Module& words) {
    binary::ParsedModule mutant;
    (void)mutant.parse(words);  // it is valid
    const bool in_interface = describe_interface(mutant) != describe_interface(module_);
    const std::optional<bool> matters = in_interface ? true : computes_otherwise(mutant);
    ++(matters ? progress_.mutants : progress_.driver_failures);
    if (matters != true) return;

    Tally& tally = in_interface ? progress_.interface : progress_.results;
    const Verification verification = *verify(original_, words);
    ++tally.changed;
    tally.caught += verification.verdict == Verdict::Different;
    tally.undecided += verification.verdict == Verdict::Undecided;
    if (verification.verdict == Verdict::Different) return;
    std::printf("missed %s, a change of the %s of %s\n", concat(progress_.mutants).c_str(),
                in_interface ? "interface" : "results", path_.c_str());
    std::fflush(stdout);
    if (settings_.examples.empty()) return;
    write_words(concat(settings_.examples, '/', progress_.mutants, ".before.spv"), original_);
    write_words(concat(settings_.examples, '/', progress_.mutants, ".after.spv"), words);
  }

  const Settings& settings_;
  Progress& progress_;
  Validator validator_{{.environment = Environment(kEnvironment)}};
  std::string path_;
  Module original_;
  binary::ParsedModule module_;
  std::vector<lavapipe::Contents> expected_;
};

cli::ExitStatus report(const Progress& progress) {
  std::string text =
      concat(progress.mutants, " mutants of ", progress.shaders,
             " shaders; left out, as the driver failed: ", progress.driver_failures, '\n');
  const Tally& a = progress.interface;
  const Tally& b = progress.results;
  const Tally all = {a.changed + b.changed, a.caught + b.caught, a.undecided + b.undecided};
  for (const auto& [what, tally] :
       {std::pair{"the interface", a}, {"the results", b}, {"either", all}}) {
    append(text, tally.changed, " change ", what, ": ", tally.caught, " different, ",
           tally.undecided, " undecided, ", tally.changed - tally.caught - tally.undecided,
           " same\n");
  }
  std::fputs(text.c_str(), stdout);
  const bool meets_target = all.changed && double(all.caught) >= kTarget * double(all.changed);
  return meets_target ? cli::kSuccess : cli::kFailure;
}

/// A mutant may crash or hang the driver, so a child does the work, and another goes on after it.
cli::ExitStatus measure(const Settings& settings) {
  std::vector<std::string> paths;
  for (const std::string& folder : settings.folders) {
    for (std::string& path : list_files(folder, ".spv")) paths.push_back(std::move(path));
  }
  std::mt19937_64 random(settings.seed);
  for (size_t i = paths.size(); i > 1; --i) std::swap(paths[i - 1], paths[random() % i]);

  void* shared =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return cli::fail("there is no shared memory");
  Progress& progress = *new (shared) Progress;
  while (true) {
    const pid_t child = fork();
    if (child == 0) {
      Trial(settings, progress).run(paths);
      _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
      return cli::fail("cannot start a process");
    if (status == 0) return report(progress);
    if (!progress.in_driver)
      return cli::fail("a crash outside the driver, on " + paths[progress.shader]);
    progress.in_driver = false;
    progress.driver_failures += progress.has_original;
    if (progress.has_original) continue;
    ++progress.shader;
    progress.mutant = 0;
  }
}

}  // namespace
}  // namespace spry::test

int main(int argc, char** argv) {
  using namespace spry;
  test::Settings settings;
  const cli::Command measure = {
      "measure",
      "Count the mutants that verify catches, of those that change results or the interface",
      {"spry_verify_mutants measure corpus/piglit --count 2000 --seed 2"},
      {{"FOLDER", "", "Folders of .spv files", &settings.folders, true},
       {"--count", "N", "Valid mutants in all", &settings.count},
       {"--seed", "N", "Chooses the shaders, the mutants and the driver's inputs", &settings.seed},
       {"--examples", "FOLDER", "Gets the modules of each miss", &settings.examples}},
      [&] { return test::measure(settings); }};
  return cli::parse_and_run({"spry_verify_mutants", "verify beside a driver", {measure}}, argc,
                            argv);
}
