// A full disk, a closed pipe or a signal never leaves a damaged output, nor loses an input.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <map>

#include "spry/enums.generated.hpp"
#include "spry/optimizer.hpp"
#include "spry/text.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Line = std::vector<std::string>;

/// The program that is started next has no privileges, even as root, so permissions apply to it.
void drop_privileges() {
  if (geteuid() == 0 && prctl(PR_SET_SECUREBITS, SECBIT_NOROOT) != 0) _exit(126);
}

class Outputs : public testing::Test {
 protected:
  Outputs() {
    write_words(in_, module_);
    write_text(in_ + "asm", *disassemble(module_));
    write_words(root_ + "folder/a.spv", module_);
    write_words(root_ + "folder/deep/b.spv", module_);
    write_text(root_ + "old", "an earlier result");
  }

  /// Starts spry in `root_`. `prepare` runs in the child.
  pid_t start(
      Line line, const std::function<void()>& prepare = [] {}) const {
    line.insert(line.begin(), build_path("spry"));
    std::vector<char*> argv;
    for (std::string& word : line) argv.push_back(word.data());
    argv.push_back(nullptr);
    if (const pid_t child = fork()) return child;
    dup2(open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
    prepare();
    if (chdir(root_.c_str()) == 0) execv(argv[0], argv.data());
    _exit(127);
  }

  static int status_of(pid_t child) {
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> files;
    for (const std::string& path : list_files(root_, "")) files[path] = read_text(path);
    return files;
  }

  void expect_only_an_error(const Line& line, const std::function<void()>& prepare) const {
    const auto before = contents();
    EXPECT_EQ(status_of(start(line, prepare)), 1) << testing::PrintToString(line);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, ": cannot write", read_text(log_));
    EXPECT_TRUE(contents() == before) << testing::PrintToString(line);
  }

  TemporaryFolder folder_;
  const std::string log_ = folder_ / "log";
  const std::string root_ = folder_ / "root/";
  const std::string in_ = root_ + "in.spv";
  const std::vector<uint32_t> module_ =
      *assemble(read_text(source_path("examples/shaders/prefix_sum.spvasm")));
};

TEST_F(Outputs, AFullDiskLeavesEveryFileAsItWas) {
  const auto little_room = [] {
    const rlimit bytes = {500, 500};
    setrlimit(RLIMIT_FSIZE, &bytes);
  };
  for (const char* command : {"opt", "specialize", "dis"}) {
    for (const char* output : {"new", "old", "in.spv"})
      expect_only_an_error({command, "in.spv", "-o", output}, little_room);
  }
  expect_only_an_error({"as", "in.spvasm", "-o", "old"}, little_room);
  expect_only_an_error({"reduce", "in.spv", "-o", "in.spv", "--", "true"}, little_room);
  expect_only_an_error({"opt", "folder", "-o", "folder", "-j", "2"}, little_room);
  expect_only_an_error({"opt", "folder", "-o", "mirror", "-j", "2"}, little_room);
  expect_only_an_error({"opt", "in.spv", "-o", "/dev/full"}, [] {});
}

TEST_F(Outputs, AClosedPipeOrAFullStandardOutputIsAnError) {
  const auto closed_pipe = [] {
    int ends[2];
    if (pipe(ends) != 0) _exit(127);
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
  };
  const Line lines[] = {{"opt", "in.spv", "-o", "-"},
                        {"opt", "in.spv", "-o", "/dev/null", "--json"},
                        {"specialize", "in.spv", "--list"},
                        {"val", "in.spv", "--json"},
                        {"as", "in.spvasm", "-o", "-"},
                        {"dis", "in.spv"},
                        {"run", "in.spv"},
                        {"verify", "in.spv", "in.spv", "--runs", "1"},
                        {"opt", "--help"}};
  for (const Line& line : lines) expect_only_an_error(line, closed_pipe);
  expect_only_an_error(lines[0], [] { dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO); });
}

TEST_F(Outputs, AFileIsReplacedAndNeverOverwritten) {
  namespace fs = std::filesystem;
  fs::create_hard_link(in_, root_ + "same");
  fs::create_symlink("in.spv", root_ + "link");
  fs::permissions(in_, fs::perms(0640));
  ASSERT_EQ(status_of(start({"opt", "link", "-o", "link"})), 0);
  EXPECT_EQ(read_words(root_ + "same"), module_);
  EXPECT_EQ(read_words(in_), *Optimizer().run(module_));
  EXPECT_EQ(fs::status(in_).permissions(), fs::perms(0640));

  const auto appending = [&] { dup2(open((root_ + "old").c_str(), O_WRONLY | O_APPEND), 1); };
  ASSERT_EQ(status_of(start({"dis", "in.spv", "-o", "/dev/stdout"}, appending)), 0);
  EXPECT_TRUE(read_text(root_ + "old").starts_with("an earlier result; SPIR-V"));
}

TEST_F(Outputs, AReadOnlyFileIsRefused) {
  std::filesystem::permissions(root_ + "old", std::filesystem::perms(0444));
  expect_only_an_error({"opt", "in.spv", "-o", "old"}, [] {});
  std::filesystem::permissions(root_ + "old", std::filesystem::perms(0464));
  expect_only_an_error({"opt", "in.spv", "-o", "old"}, drop_privileges);
}

TEST_F(Outputs, AWritableFileInAReadOnlyFolderIsWritten) {
  namespace fs = std::filesystem;
  fs::permissions(root_, fs::perms(0555));
  expect_only_an_error({"opt", "in.spv", "-o", "new"}, drop_privileges);
  for (const char* output : {"old", "in.spv"}) {
    expect_only_an_error({"opt", "in.spv", "-o", output}, [] {
      const rlimit bytes = {500, 500};
      setrlimit(RLIMIT_FSIZE, &bytes);
      drop_privileges();
    });
    EXPECT_EQ(status_of(start({"opt", "in.spv", "-o", output}, drop_privileges)), 0);
    EXPECT_EQ(read_words(root_ + output), *Optimizer().run(module_));
  }
  fs::permissions(root_, fs::perms(0755));
}

TEST_F(Outputs, ADanglingLinkIsFollowedAndANameMayBeLong) {
  namespace fs = std::filesystem;
  const std::string longest(255, 'n');
  fs::create_symlink("folder/link", root_ + "link");
  fs::create_symlink("deep/" + longest, root_ + "folder/link");
  for (int run = 0; run < 2; ++run) ASSERT_EQ(status_of(start({"opt", "in.spv", "-o", "link"})), 0);
  EXPECT_EQ(read_words(root_ + "folder/deep/" + longest), *Optimizer().run(module_));
  EXPECT_TRUE(fs::is_symlink(root_ + "link") && fs::is_symlink(root_ + "folder/link"));

  fs::create_symlink("cycle", root_ + "cycle");
  EXPECT_EQ(status_of(start({"opt", "in.spv", "-o", "cycle"})), 1);
  EXPECT_TRUE(fs::is_symlink(root_ + "cycle"));
}

TEST_F(Outputs, RunningOutOfMemoryNamesTheFileAndAFolderRunGoesOn) {
  if (SPRY_SANITIZED) GTEST_SKIP() << "the sanitizers need a large address space";
  const auto little_memory = [] {
    const rlimit bytes = {48 << 20, 48 << 20};
    setrlimit(RLIMIT_AS, &bytes);
  };
  // One module can be read, but not worked on. The other cannot even be read.
  std::vector<uint32_t> large = module_;
  const uint32_t no_line = 1 << 16 | uint32_t(Op::NoLine);
  large.insert(large.end() - 2, 4 << 20, no_line);
  write_words(root_ + "folder/0.spv", large);
  write_text(root_ + "folder/1.spv", "");
  std::filesystem::resize_file(root_ + "folder/1.spv", 1 << 30);

  const std::string in = "folder/0.spv";
  const Line lines[] = {{"opt", "folder", "-o", "mirror"},
                        {"val", "folder"},
                        {"specialize", in, "-o", "new"},
                        {"dis", in, "-o", "new"},
                        {"run", in},
                        {"verify", in, in},
                        {"reduce", in, "-o", "new", "--", "true"}};
  for (const Line& line : lines) {
    EXPECT_EQ(status_of(start(line, little_memory)), 1) << line[0];
    EXPECT_PRED_FORMAT2(testing::IsSubstring, in + ": out of memory", read_text(log_));
    if (line[1] != "folder") continue;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "folder/1.spv: cannot read", read_text(log_));
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "a.spv", read_text(log_));
  }
  EXPECT_EQ(list_files(root_ + "mirror", "").size(), 2U);
  EXPECT_FALSE(std::filesystem::exists(root_ + "new"));
  // There is no room for so many threads either.
  EXPECT_EQ(status_of(start({"opt", "folder", "-o", "mirror", "-j", "64"}, little_memory)), 1);
}

TEST_F(Outputs, ASignalInMidWriteLeavesWholeModules) {
  const std::vector<uint32_t> result = *Optimizer({.passes = {Pass::StripDebug}}).run(module_);
  const std::string many = root_ + "many/";
  const auto is_writing = [&] {
    for (const auto& entry : std::filesystem::directory_iterator(many)) {
      if (entry.path().extension() != ".spv") return true;
    }
    return false;
  };
  constexpr size_t kFiles = 40;
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    for (size_t i = 0; i < kFiles; ++i) write_words(many + std::to_string(i) + ".spv", module_);
    // The run is stopped when a temporary file shows, and is caught if that is still there.
    bool caught = false;
    for (int attempt = 0; attempt < 200 && !caught; ++attempt) {
      const pid_t child = start({"opt", "many", "-o", "many", "-j", "2", "--strip-debug"});
      ASSERT_GT(child, 0);
      int status = 0;
      while (!caught && waitpid(child, &status, WNOHANG) == 0) {
        usleep(200);
        if (!is_writing()) continue;
        kill(child, SIGSTOP);
        if (waitpid(child, &status, WUNTRACED) != child || !WIFSTOPPED(status)) break;
        caught = is_writing();
        if (caught) kill(child, signal);
        kill(child, SIGCONT);
      }
      if (caught) {
        EXPECT_EQ(status_of(child), 128 + signal);
      }
    }
    ASSERT_TRUE(caught);
    EXPECT_EQ(is_writing(), signal == SIGKILL);
    const std::vector<std::string> files = list_files(many, ".spv");
    EXPECT_EQ(files.size(), kFiles);
    for (const std::string& file : files) {
      const std::vector<uint32_t> words = read_words(file);
      EXPECT_TRUE(words == module_ || words == result) << file;
    }
  }
}

TEST_F(Outputs, NoResultOfAFolderRunReplacesAnotherInput) {
  for (int run = 0; run < 2; ++run)
    ASSERT_EQ(status_of(start({"opt", "folder", "-o", "./folder/out/"})), 0);
  EXPECT_EQ(list_files(root_ + "folder", "").size(), 4U);

  write_words(root_ + "folder/folder/a.spv", module_);
  const auto before = contents();
  EXPECT_EQ(status_of(start({"opt", "folder/", "-o", "."})), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "among the inputs", read_text(log_));
  EXPECT_TRUE(contents() == before);
}

}  // namespace
}  // namespace spry::test
