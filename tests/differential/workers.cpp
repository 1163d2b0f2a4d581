#include "differential/workers.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <utility>

#include "support/strings.hpp"

namespace spry::differential {
namespace {

/// So that one runaway case does not take the machine's memory. Sanitizers map far more than this.
constexpr rlim_t kMaxWorkerBytes = rlim_t{2} << 30;

[[noreturn]] void die(const char* call) {
  std::perror(call);
  std::exit(1);
}

Progress* shared_progress(uint64_t first) {
  void* memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) die("mmap");
  return new (memory) Progress{first};
}

pid_t start_worker(const Work& work, Progress& progress) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) die("fork");
  if (child > 0) return child;
  const rlimit memory = {kMaxWorkerBytes, kMaxWorkerBytes};
  if (!SPRY_SANITIZED) setrlimit(RLIMIT_DATA, &memory);
  for (; progress.current < work.first + work.count; progress.current += work.jobs * work.stride) {
    const itimerval limit = {{}, {work.seconds, 0}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    work.run(progress);
    std::fflush(stdout);
  }
  _exit(0);
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return concat("crashed: exit status ", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGPROF) return "hung: out of time";
  return concat("crashed: ", strsignal(WTERMSIG(status)));
}

}  // namespace

void Progress::set_activity(std::string_view name) {
  activity[name.copy(activity, sizeof activity - 1)] = '\0';
}

Progress run_in_workers(const Work& work) {
  std::map<pid_t, Progress*> workers;
  for (uint32_t job = 0; job < work.jobs; ++job) {
    Progress* progress = shared_progress(work.first + job * work.stride);
    workers[start_worker(work, *progress)] = progress;
  }
  Progress total;
  while (!workers.empty()) {
    int status = 0;
    const pid_t ended = wait(&status);
    if (ended < 0) die("wait");
    Progress* progress = workers.extract(ended).mapped();
    if (progress->current < work.first + work.count) {
      work.on_crash(*progress, describe_end(status));
      ++(std::exchange(progress->excused, false) ? progress->excused_crashes : progress->failures);
      progress->current += work.jobs * work.stride;
      workers[start_worker(work, *progress)] = progress;
    } else {
      total.failures += progress->failures;
      total.outputs += progress->outputs;
      total.skipped += progress->skipped;
      total.excused_crashes += progress->excused_crashes;
    }
  }
  return total;
}

}  // namespace spry::differential
