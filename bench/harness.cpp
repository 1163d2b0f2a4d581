#include "harness.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <limits>
#include <stdexcept>

#include "cli/parser.hpp"
#include "support/system.hpp"

namespace spry::bench {
namespace {

namespace fs = std::filesystem;

/// A peer that takes this long is timed once: the noise is small beside it.
constexpr double kLongRunSeconds = 1;

std::vector<cli::Command>& subjects() {
  static std::vector<cli::Command> all;
  return all;
}

char last_loaded[512];

void name_the_module(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_loaded, std::strlen(last_loaded));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Set find_set(const std::string& argument, uint64_t every) {
  const fs::path path = fs::canonical(argument);
  if (!fs::is_directory(path)) {
    return {path.parent_path().filename(), path.parent_path(), {path.filename()}};
  }
  Set set = {path.filename(), path};
  const std::vector<std::string> files = test::list_files(path, ".spv");
  if (files.empty()) throw std::runtime_error(argument + " has no .spv files");
  for (size_t i = 0; i < files.size(); i += std::max<uint64_t>(every, 1)) {
    set.names.push_back(fs::path(files[i]).lexically_relative(path));
  }
  return set;
}

/// What a child sends, ahead of its words or its message.
struct Reply {
  double seconds;
  bool succeeded;
};

[[noreturn]] void run_as_child(const Settings& settings, const Job& job, int pipe) noexcept {
  const rlimit seconds = {settings.peer_seconds, settings.peer_seconds + 1};
  const rlimit bytes = {settings.peer_megabytes << 20, settings.peer_megabytes << 20};
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CPU, &seconds);
  setrlimit(RLIMIT_AS, &bytes);
  setrlimit(RLIMIT_CORE, &no_core);
  if (!settings.verbose) close(STDERR_FILENO);
  const auto [output, time] = timed(job);
  const Reply reply = {time, output.has_value()};
  std::FILE* stream = fdopen(pipe, "wb");
  std::fwrite(&reply, sizeof reply, 1, stream);
  if (!output) std::fputs(output.error().message.c_str(), stream);
  if (output && !output->empty()) std::fwrite(output->data(), 4, output->size(), stream);
  _exit(std::fclose(stream) != 0);
}

Error cause_of_death(int status) {
  if (!WIFSIGNALED(status)) return {"it gave no answer"};
  if (WTERMSIG(status) == SIGXCPU) return {"out of time"};
  return {WTERMSIG(status) == SIGABRT ? "out of memory, or aborted" : strsignal(WTERMSIG(status))};
}

double median(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return (numbers[numbers.size() / 2] + numbers[(numbers.size() - 1) / 2]) / 2;
}

Times sum(const std::vector<Times>& times) {
  Times total;
  for (const Times& one : times) total = {total.spry + one.spry, total.peer + one.peer};
  return total;
}

double median_ratio(const std::vector<Times>& times) {
  std::vector<double> ratios(times.size());
  std::transform(times.begin(), times.end(), ratios.begin(), std::mem_fn(&Times::ratio));
  return median(std::move(ratios));
}

}  // namespace

Registration::Registration(cli::Command (*subject)()) { subjects().push_back(subject()); }

std::vector<cli::Option> Settings::options() {
  return {
      {"FOLDER", "", "A set of .spv files, or one such file", &folders, true},
      {"--runs", "N", "Keep the best of N times (default 3)", &runs},
      {"--every", "N", "Take every Nth module", &every},
      {"--peer-seconds", "N", "The peer's time for one module (default 60)", &peer_seconds},
      {"--peer-megabytes", "N", "The peer's memory (default 4000)", &peer_megabytes},
      {"--csv", "FILE", "Append the speeds to FILE, for tools/plot", &csv},
      {"-v,--verbose", "", "Print a line for each module", &verbose},
  };
}

Module Set::load(const std::string& name) const {
  const std::string path = folder + "/" + name;
  std::snprintf(last_loaded, sizeof last_loaded, "stopped on %s\n", path.c_str());
  return {name, test::read_words(path)};
}

cli::ExitStatus for_each_set(const Settings& settings,
                             const std::function<bool(const Set&)>& measure) {
  bool passed = true;
  for (const std::string& folder : settings.folders) {
    passed &= measure(find_set(folder, settings.every));
    std::fflush(stdout);
  }
  return passed ? cli::kSuccess : cli::kFailure;
}

double thread_seconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

Timed timed(const Job& job) {
  const double start = thread_seconds();
  Output output = job();
  // glibc puts off the work of freeing small blocks until a large one is asked for. Asking here
  // makes each side pay for its own, and not for the other's.
  void* volatile large = std::malloc(4096);
  std::free(large);
  return {std::move(output), thread_seconds() - start};
}

Timed best_of(uint64_t runs, const Job& job) {
  Timed best = timed(job);
  for (uint64_t turn = 1; turn < runs; ++turn)
    best.seconds = std::min(best.seconds, timed(job).seconds);
  return best;
}

Timed capped(const Settings& settings, const Job& job) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) throw std::runtime_error("cannot start a process for the peer");
  if (child == 0) run_as_child(settings, job, ends[1]);
  close(ends[1]);
  std::string bytes;
  char chunk[1 << 16];
  for (ssize_t size; (size = read(ends[0], chunk, sizeof chunk)) > 0;) bytes.append(chunk, size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0 || bytes.size() < sizeof(Reply)) return {cause_of_death(status)};

  Reply reply;
  std::memcpy(&reply, bytes.data(), sizeof reply);
  bytes.erase(0, sizeof reply);
  if (!reply.succeeded) return {Error{bytes}, reply.seconds};
  std::vector<uint32_t> words(bytes.size() / 4);
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(words.data()));
  return {std::move(words), reply.seconds};
}

Timed kept(const std::string& path, const std::function<Timed()>& measure) {
  if (path.empty()) return measure();
  const std::string failure = path + ".failed", time = path + ".seconds";
  if (fs::exists(failure)) return {Error{test::read_text(failure)}};
  if (fs::exists(time)) return {test::read_words(path), std::stod(test::read_text(time))};
  Timed result = measure();
  if (!result.output) return test::write_text(failure, result.output.error().message), result;
  test::write_words(path, *result.output);
  test::write_text(time, std::to_string(result.seconds));
  return result;
}

void Faults::add(const std::string& name, const Error& error) {
  const std::string text = error.to_string();
  lines_.push_back(name + ": " + text.substr(0, text.find('\n')));
}

void Faults::print(const char* title) const {
  if (!empty()) std::printf("  %s: %zu\n", title, lines_.size());
  for (const std::string& line : lines_) std::printf("    %s\n", line.c_str());
}

void report_speed(const Settings& settings, const Set& set, const std::string& tool,
                  const std::string& method, const std::vector<Times>& times) {
  const Times total = sum(times);
  const double middle = median_ratio(times);
  std::printf("  %s: spry %.2f ms, peer %.2f ms; times faster: %.1f in total, median %.1f\n",
              method.c_str(), 1e3 * total.spry, 1e3 * total.peer, total.ratio(), middle);
  if (settings.csv.empty()) return;
  const bool is_new = !fs::exists(settings.csv) || fs::is_empty(settings.csv);
  std::ofstream file(settings.csv, std::ios::app);
  if (is_new) file << "tool,set,method,modules,spry_seconds,peer_seconds,total,median\n";
  file << std::quoted(tool, '"', '"') << ',' << std::quoted(set.name, '"', '"') << ',' << method
       << ',' << times.size() << ',' << total.spry << ',' << total.peer << ',' << total.ratio()
       << ',' << middle << '\n';
  if (!file.flush()) throw std::runtime_error("cannot write " + settings.csv);
}

Race::Outputs Race::run(const Module& module, const Job& spry, const Job& peer) {
  Timed theirs = capped(settings_, peer);
  Timed ours = timed(spry);
  if (!ours.output && theirs.output) spry_failures_.add(module.name, ours.output.error());
  if (!theirs.output) peer_failures_.add(module.name, theirs.output.error());
  for (uint64_t turn = 0; ours.output && turn < settings_.runs; ++turn) {
    if (theirs.output && theirs.seconds < kLongRunSeconds) {
      theirs.seconds = std::min(theirs.seconds, timed(peer).seconds);
    }
    ours.seconds = std::min(ours.seconds, timed(spry).seconds);
  }
  const Lap lap = {module.name, 4 * module.words.size(), {ours.seconds, theirs.seconds}};
  const bool counts = ours.output && theirs.output;
  if (counts) laps_.push_back(lap);
  if (settings_.verbose && ours.output) {
    std::printf("%s: %zu bytes, spry %.3f ms", lap.name.c_str(), lap.bytes, 1e3 * ours.seconds);
    if (counts)
      std::printf(", peer %.3f ms, %.1f times", 1e3 * theirs.seconds, lap.by_turns.ratio());
    std::printf("\n");
  }
  return {std::move(ours.output), std::move(theirs.output)};
}

void Race::run_passes(const Set& set, const Side& spry, const Side& peer, const Side& floor) {
  constexpr double kUntimed = std::numeric_limits<double>::infinity();
  std::vector<Module> modules;
  for (const Lap& lap : laps_) {
    modules.push_back(set.load(lap.name));
    const bool is_long = lap.by_turns.peer >= kLongRunSeconds;
    in_passes_.push_back({kUntimed, is_long ? lap.by_turns.peer : kUntimed});
    if (floor) floors_.push_back(kUntimed);
  }
  const auto improve = [&](double& best, const Side& side, size_t i) {
    best = std::min(best, timed([&] { return side(modules[i].words); }).seconds);
  };
  for (uint64_t turn = 0; turn < std::max<uint64_t>(settings_.runs, 1); ++turn) {
    for (size_t i = 0; i < laps_.size(); ++i) {
      if (laps_[i].by_turns.peer < kLongRunSeconds) improve(in_passes_[i].peer, peer, i);
    }
    for (size_t i = 0; i < laps_.size(); ++i) improve(in_passes_[i].spry, spry, i);
    for (size_t i = 0; i < floors_.size(); ++i) improve(floors_[i], floor, i);
  }
}

void Race::report_floor() const {
  std::vector<Times> under_spry, under_peer;
  for (size_t i = 0; i < floors_.size(); ++i) {
    under_spry.push_back({floors_[i], in_passes_[i].spry});
    under_peer.push_back({floors_[i], in_passes_[i].peer});
  }
  std::printf(
      "  floor, in passes: %.2f ms; spry takes %.2f times as long in total, median %.2f; "
      "the peer %.1f, median %.1f\n",
      1e3 * sum(under_spry).spry, sum(under_spry).ratio(), median_ratio(under_spry),
      sum(under_peer).ratio(), median_ratio(under_peer));
}

bool Race::report(const Set& set, const std::string& tool) const {
  size_t bytes = 0;
  std::vector<Times> by_turns;
  const Lap* least = nullptr;
  for (const Lap& lap : laps_) {
    bytes += lap.bytes;
    by_turns.push_back(lap.by_turns);
    if (!least || lap.by_turns.ratio() < least->by_turns.ratio()) least = &lap;
  }
  std::printf("%s %s: %zu modules, %zu bytes\n", set.name.c_str(), tool.c_str(), laps_.size(),
              bytes);
  if (least) {
    report_speed(settings_, set, tool, "by turns", by_turns);
    std::printf("    spry %.1f MB/s; least %.1f times (%s)\n",
                1e-6 * double(bytes) / sum(by_turns).spry, least->by_turns.ratio(),
                least->name.c_str());
  }
  if (!in_passes_.empty()) report_speed(settings_, set, tool, "in passes", in_passes_);
  if (!floors_.empty()) report_floor();
  peer_failures_.print("left out because the peer fails");
  spry_failures_.print("SPRY FAILS");
  return spry_failures_.empty() && !laps_.empty();
}

}  // namespace spry::bench

int main(int argc, char** argv) {
  using namespace spry;
  for (int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGTERM, SIGINT}) {
    std::signal(signal, bench::name_the_module);
  }
  try {
    const cli::Program program = {"spry_bench", "spry beside its peers", bench::subjects()};
    return cli::parse_and_run(program, argc, argv);
  } catch (const std::exception& error) {
    return cli::fail(error.what());
  }
}
