#include "support/system.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace spry::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) {
  return SPRY_SOURCE_DIR "/" + std::string(relative);
}

std::string build_path(std::string_view relative) {
  return SPRY_BINARY_DIR "/" + std::string(relative);
}

std::string tool_path(std::string_view name) {
  const std::string path = SPRY_TOOLS_DIR "/bin/" + std::string(name);
  return fs::exists(path) ? path : "";
}

bool in_ci() { return std::getenv("CI") != nullptr; }

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<uint32_t> read_words(const std::string& path) {
  const std::string bytes = read_text(path);
  std::vector<uint32_t> words(bytes.size() / 4);
  std::copy_n(bytes.data(), words.size() * 4, reinterpret_cast<char*>(words.data()));
  return words;
}

void write_text(const std::string& path, std::string_view text) {
  fs::create_directories(fs::absolute(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

void write_words(const std::string& path, std::span<const uint32_t> words) {
  write_text(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

std::vector<std::string> list_files(const std::string& folder, std::string_view suffix) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(suffix)) {
      paths.push_back(entry.path().string());
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "spry-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::runtime_error("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Outcome run_program(const std::vector<std::string>& arguments, std::string_view input) {
  const TemporaryFolder folder;
  const std::string streams[] = {folder / "in", folder / "out", folder / "err"};
  write_text(streams[0], input);
  std::vector<char*> argv;
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot start " + arguments[0]);
  if (child == 0) {
    for (int fd = 0; fd < 3; ++fd) {
      dup2(open(streams[fd].c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), fd);
    }
    const rlimit seconds = {120, 120};
    setrlimit(RLIMIT_CPU, &seconds);
    execvp(argv[0], argv.data());
    _exit(127);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_text(streams[1]),
          read_text(streams[2])};
}

Outcome run_spry(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), build_path("spry"));
  return run_program(arguments, input);
}

}  // namespace spry::test
