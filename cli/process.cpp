#include "process.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "signals.hpp"
#include "strings.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ;
#endif

namespace spry::cli {

std::string Ending::describe() const {
  if (how == TimedOut) return "ran out of time";
  return concat(how == Exited ? "exited with status " : "was ended by signal ", number);
}

Result<std::vector<std::string>> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    const char next = i + 1 < command.size() ? command[i + 1] : '\0';
    if (!quote && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote ? letter == quote : letter == '\'' || letter == '"') {
      quote = quote ? '\0' : letter;
    } else if (letter == '\\' && next &&
               (!quote || (quote == '"' && (next == '"' || next == '\\' || next == '$')))) {
      words.back() += command[++i];
    } else {
      words.back() += letter;
    }
  }
  if (quote) return Error{concat("the quote ", quote, " is not closed")};
  if (words.empty()) return Error{"the command is empty"};
  return words;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

#ifdef _WIN32

constexpr const char* kNeedsPosix = "running tests needs a POSIX system; on Windows, use WSL";

int Ending::crash() const { return 0; }
Result<Ending> run_process(std::vector<std::string>, const std::string&, double) {
  return Error{kNeedsPosix};
}
Result<void> ScratchFolder::create() { return Error{kNeedsPosix}; }

#else

namespace {

bool is_plain_path(std::string_view path) {
  return path.starts_with('/') && std::all_of(path.begin(), path.end(), [](unsigned char letter) {
           return std::isalnum(letter) || std::strchr("/._-+", letter);
         });
}

/// Starts the program as the leader of a new process group. Gives zero or an errno.
int spawn(std::vector<std::string>& arguments, const std::string& log, pid_t& child) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  sigset_t restored;
  sigemptyset(&restored);
  for (const int ignored : {SIGPIPE, SIGXFSZ}) sigaddset(&restored, ignored);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&child, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

/// False if the time ran out or an interruption came. The child is not reaped, so that no other
/// process can take its group's number.
bool wait_for_end(pid_t child, double seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (check_interruption()) {
    siginfo_t info = {};
    if (waitid(P_PID, id_t(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
      return true;
    const double elapsed = std::chrono::duration<double>(Clock::now() - start).count();
    if (seconds > 0 && elapsed > seconds) break;
    usleep(useconds_t(1e6 * std::clamp(elapsed / 16, 1e-4, 2e-2)));
  }
  return false;
}

}  // namespace

int Ending::crash() const {
  const int signal = how == Signalled ? number : number - 128;
  for (const int fault : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
    if (signal == fault) return signal;
  }
  return 0;
}

Result<Ending> run_process(std::vector<std::string> arguments, const std::string& log,
                           double seconds) {
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, children would leave no status
  pid_t child = 0;
  int error = spawn(arguments, log, child);
  if (error == ENOEXEC) {  // a script with no "#!" line, which a shell would run
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
    error = spawn(arguments, log, child);
  }
  if (error) {
    return Error{
        concat("cannot start '", arguments[0], "': ", std::generic_category().message(error))};
  }
  const bool ended = wait_for_end(child, seconds);
  kill(-child, SIGKILL);
  kill(child, SIGKILL);  // it may have left its group
  int status = 0;
  if (waitpid(child, &status, 0) != child) return Error{"lost track of a child process"};
  if (Result<void> calm = check_interruption(); !calm) return calm.error();
  if (!ended) return Ending{Ending::TimedOut};
  if (WIFSIGNALED(status)) return Ending{Ending::Signalled, WTERMSIG(status)};
  return Ending{Ending::Exited, WEXITSTATUS(status)};
}

Result<void> ScratchFolder::create() {
  const char* root = std::getenv("TMPDIR");
  std::string pattern = concat(root && is_plain_path(root) ? root : "/tmp", "/spry-XXXXXX");
  if (!mkdtemp(pattern.data())) {
    return Error{concat("cannot make ", pattern, ": ", std::generic_category().message(errno))};
  }
  path_ = pattern;
  return {};
}

#endif

}  // namespace spry::cli
