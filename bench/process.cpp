// The whole command: on one file beside an empty program, and on a folder with one thread and two.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <future>
#include <stdexcept>

#include "harness.hpp"
#include "support/system.hpp"

namespace spry::bench {
namespace {

struct ProcessCost {
  double elapsed;  // in milliseconds
  double processor;
  double faults;
};

ProcessCost run_to_end(std::vector<std::string> arguments) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = -1;
  rusage usage = {};
  if (posix_spawn(&child, argv[0], &files, nullptr, argv.data(), environ) == 0)
    wait4(child, &status, 0, &usage);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&files);
  if (status != 0) {
    std::string line;
    for (const std::string& argument : arguments) line += argument + " ";
    throw std::runtime_error(line + "failed");
  }
  const auto ms = [](timeval used) {
    return 1e3 * double(used.tv_sec) + 1e-3 * double(used.tv_usec);
  };
  return {time.count(), ms(usage.ru_utime) + ms(usage.ru_stime), double(usage.ru_minflt)};
}

/// The runs of one command line.
class Runs {
 public:
  void add(std::vector<std::string> arguments) {
    costs_.push_back(run_to_end(std::move(arguments)));
  }

  double median(double ProcessCost::*part = &ProcessCost::elapsed) const {
    std::vector<double> values;
    for (const ProcessCost& cost : costs_) values.push_back(cost.*part);
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  }

  void print(const char* title) const {
    std::printf("  %-14s %9.3f ms elapsed, %9.3f ms of processor time, %6.0f page faults\n", title,
                median(), median(&ProcessCost::processor), median(&ProcessCost::faults));
  }

 private:
  std::vector<ProcessCost> costs_;
};

/// With validation, under the rules by which tools/corpus admits a module.
std::vector<std::string> opt_line(const std::string& input, const std::string& output) {
  return {test::build_path("spry"), "opt", input, "-o", output, "--scalar-block-layout"};
}

void time_one_file(const std::string& file, uint64_t count) {
  const test::TemporaryFolder folder;
  Runs empty, fresh, replacing;
  for (uint64_t i = 0; i < 100 * count; ++i) {
    empty.add({test::build_path("spry_empty")});
    fresh.add(opt_line(file, folder / "out.spv"));
    replacing.add(opt_line(file, folder / "out.spv"));
    std::filesystem::remove(folder / "out.spv");
  }
  std::printf("%s: %.2f times an empty program, or %.2f if it replaces an output\n", file.c_str(),
              fresh.median() / empty.median(), replacing.median() / empty.median());
  empty.print("empty");
  fresh.print("new output");
  replacing.print("replacing");
}

/// Two processes that share nothing show what the machine allows: its processors may be two
/// threads of one core.
void time_folder(const std::string& input, uint64_t count) {
  const test::TemporaryFolder folder;
  std::atomic<int> outputs = 0;
  const auto add = [&](Runs& runs, const char* threads) {
    std::vector<std::string> line = opt_line(input, folder / std::to_string(outputs++));
    line.emplace_back(threads);
    runs.add(line);
  };
  Runs one, two, paired, partner;
  for (uint64_t i = 0; i < count; ++i) {
    add(one, "-j1");
    add(two, "-j2");
    std::future<void> other = std::async(std::launch::async, [&] { add(partner, "-j1"); });
    add(paired, "-j1");
    other.get();
  }
  std::printf(
      "%s: %.2f times faster on two threads; two processes at once do %.2f times the work\n",
      input.c_str(), one.median() / two.median(),
      one.median() / paired.median() + one.median() / partner.median());
  one.print("one thread");
  two.print("two threads");
  paired.print("one of a pair");
}

cli::Command process_subject() {
  const auto settings = std::make_shared<Settings>();
  settings->runs = 7;
  return {"process",
          "The whole of `spry opt`: a file beside an empty program, a folder on two threads",
          {"spry_bench process small.spv corpus/piglit"},
          {{"IN", "", "A module, or a folder of valid ones", &settings->folders, true},
           {"--runs", "N", "Take the median of N runs, or 100 N for a file (default 7)",
            &settings->runs}},
          [settings] {
            const uint64_t count = std::max<uint64_t>(settings->runs, 1);
            for (const std::string& input : settings->folders)
              (std::filesystem::is_directory(input) ? time_folder : time_one_file)(input, count);
            return cli::kSuccess;
          }};
}

const Registration process_registration(process_subject);

}  // namespace
}  // namespace spry::bench
