#include "files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "signals.hpp"
#include "support/strings.hpp"

namespace spry::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

Error file_error(const std::string& path, std::string_view action, std::error_code code) {
  return Error{located(path, Error{concat("cannot ", action, ": ", code.message())})};
}

/// A guess, unless it is a regular file.
size_t size_of(std::FILE* file) {
  struct stat status;
  const bool is_known = fstat(fileno(file), &status) == 0 && (status.st_mode & S_IFMT) == S_IFREG;
  return is_known ? size_t(status.st_size) : 16384;
}

/// Writes and closes `file`, which may have failed to open.
std::error_code write_all(std::FILE* file, std::string_view bytes) {
  if (!file) return last_error();
  if (file != stdout) std::setvbuf(file, nullptr, _IONBF, 0);
  std::error_code error;
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file) != 1) error = last_error();
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) error = last_error();
  return error;
}

/// Writes a new file beside `target`, then renames it over the old one.
std::error_code replace(fs::path target, fs::file_status old, std::string_view bytes) {
  std::error_code error;
  if (fs::exists(old) && fs::is_symlink(target, error)) target = fs::canonical(target, error);
  if (error) return error;

  const Uninterrupted until_renamed;
  std::string temporary;
  std::FILE* file = nullptr;
  for (unsigned attempt = 0; !file; ++attempt) {
    temporary = concat(target.string(), ".tmp", attempt);
    file = std::fopen(temporary.c_str(), "wbx");
    if (!file && errno != EEXIST) return last_error();
  }
  // Where a file system has no permissions, there are none to lose.
  if (fs::exists(old)) fs::permissions(temporary, old.permissions(), error);
  error = write_all(file, bytes);
  if (!error) fs::rename(temporary, target, error);
  if (error) std::remove(temporary.c_str());
  return error;
}

}  // namespace

Result<std::string> read_file(const std::string& path) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (!file) return file_error(path, "read", last_error());
  if (file != stdin) std::setvbuf(file, nullptr, _IONBF, 0);
  const size_t expected = size_of(file);
  std::string bytes;
  size_t size = 0;
  while (size == bytes.size()) {
    bytes.resize(std::max(2 * size, expected + 1));
    size += std::fread(bytes.data() + size, 1, bytes.size() - size, file);
  }
  const std::error_code error = std::ferror(file) ? last_error() : std::error_code();
  if (file != stdin) std::fclose(file);
  if (error) return file_error(path, "read", error);
  bytes.resize(size);
  return bytes;
}

Result<void> write_file(const std::string& path, std::string_view bytes) {
  std::error_code error;
  if (path == "-" || path == "/dev/stdout") {  // which may be a link to a file that is appended to
    error = write_all(stdout, bytes);
  } else if (const fs::file_status old = fs::status(path, error); fs::is_other(old)) {
    error = write_all(std::fopen(path.c_str(), "wb"), bytes);  // a device or a pipe
  } else {
    error = replace(path, old, bytes);
  }
  if (error) return file_error(path == "-" ? "<stdout>" : path, "write", error);
  return {};
}

std::string located(const std::string& path, const Error& error) {
  return concat(path == "-" ? "<stdin>" : path, ": ", error.to_string());
}

}  // namespace spry::cli
