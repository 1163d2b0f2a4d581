// What every subject of spry_bench shares: its command line, its modules, and the race between spry
// and a peer. A subject is one file:
//
//   cli::Command val_subject() {
//     auto settings = std::make_shared<Settings>();
//     return {"val", "spry's validator beside spirv-val", {}, settings->options(), [settings] {
//       return for_each_set(*settings, [&](const Set& set) {
//         Race race(*settings);
//         for (const std::string& name : set.names) {
//           const Module module = set.load(name);
//           race.run(module, [&] { return verdict(validate(module.words)); },
//                    [&] { return verdict(peer::validate(module.words)); });
//         }
//         return race.report(set, "val");
//       });
//     }};
//   }
//   const Registration registration(val_subject);
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "spry/result.hpp"
#include "support/peer.hpp"

namespace spry::bench {

namespace peer = test::peer;

struct Registration {
  explicit Registration(cli::Command (*subject)());
};

struct Settings {
  std::vector<std::string> folders;
  uint64_t runs = 3;
  uint64_t every = 1;
  uint64_t peer_seconds = 60;
  uint64_t peer_megabytes = 4000;
  bool verbose = false;
  std::string csv;

  std::vector<cli::Option> options();
};

struct Module {
  std::string name;
  std::vector<uint32_t> words;
};

/// The .spv files below one folder, or a single file.
struct Set {
  std::string name;
  std::string folder;
  std::vector<std::string> names;  // relative to the folder

  Module load(const std::string& name) const;
};

/// Fails if `measure` gives false for any set.
cli::ExitStatus for_each_set(const Settings& settings,
                             const std::function<bool(const Set&)>& measure);

/// The work that is timed. Its words may be left empty if the subject does not look at them.
using Output = Result<std::vector<uint32_t>>;
using Job = std::function<Output()>;

template <class T>
Output verdict(const Result<T>& result) {
  return result ? Output(std::vector<uint32_t>()) : Output(result.error());
}

/// The processor time that this thread has used, which other work on the machine disturbs least.
double thread_seconds();

struct Timed {
  Output output = Error{"it has not run"};
  double seconds = 0;
};

Timed timed(const Job& job);
/// The first run's output, with the best time of so many.
Timed best_of(uint64_t runs, const Job& job);

/// Runs a job in a child process, so that a crash, or passing the settings' cap on time or memory,
/// is only an error.
Timed capped(const Settings& settings, const Job& job);

/// What `measure` gives, or gave when it was last asked with this path. An empty path keeps
/// nothing.
Timed kept(const std::string& path, const std::function<Timed()>& measure);

/// Modules that something is wrong with, and what.
class Faults {
 public:
  void add(const std::string& name, const Error& error);
  bool empty() const { return lines_.empty(); }
  void print(const char* title) const;

 private:
  std::vector<std::string> lines_;
};

/// The seconds that the two sides took on one module.
struct Times {
  double spry = 0;
  double peer = 0;
  double ratio() const { return peer / spry; }
};

/// Prints how many times faster spry is, in total and in the median, and adds that to the
/// settings' CSV file. `method` says how the times were taken; there is at least one.
void report_speed(const Settings& settings, const Set& set, const std::string& tool,
                  const std::string& method, const std::vector<Times>& times);

/// Times two jobs on each module and keeps each one's best time. A module on which either fails is
/// listed and left out of the figures.
class Race {
 public:
  explicit Race(const Settings& settings) : settings_(settings) {}

  struct Outputs {
    Output spry;
    Output peer;
  };
  /// The two take turns, so each starts with caches that the other has filled.
  Outputs run(const Module& module, const Job& spry, const Job& peer);

  using Side = std::function<Output(peer::Words)>;
  /// Times the modules that have run again, as a build step would: each side goes through all of
  /// them before the next does. `floor`, if given, is the least that spry could do to a module.
  void run_passes(const Set& set, const Side& spry, const Side& peer, const Side& floor = {});

  /// False if spry failed where the peer did not.
  bool report(const Set& set, const std::string& tool) const;

 private:
  struct Lap {
    std::string name;
    size_t bytes;
    Times by_turns;
  };
  void report_floor() const;

  const Settings& settings_;
  std::vector<Lap> laps_;
  // For each lap, once they are measured:
  std::vector<Times> in_passes_;
  std::vector<double> floors_;
  Faults spry_failures_;
  Faults peer_failures_;
};

}  // namespace spry::bench
