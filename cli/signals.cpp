#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace spry::cli {
namespace {

std::atomic<int> interruption;
std::atomic<int> holders;

void end_if_interrupted() {
  if (!interruption) return;
  std::signal(interruption, SIG_DFL);
  std::raise(interruption);
}

[[maybe_unused]] void interrupt(int signal) {
  interruption = signal;
  if (holders == 0) end_if_interrupted();
}

}  // namespace

void handle_signals() {
#ifndef _WIN32
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
#endif
}

Uninterrupted::Uninterrupted() {
  if (holders++ == 0) end_if_interrupted();  // another thread is about to
}

Uninterrupted::~Uninterrupted() {
  if (--holders == 0) end_if_interrupted();
}

Result<void> check_interruption() { return interruption ? Error{"interrupted"} : Result<void>(); }

}  // namespace spry::cli
