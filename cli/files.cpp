#include "files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <system_error>

#include "host.hpp"
#include "signals.hpp"
#include "strings.hpp"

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

std::error_code read_all(std::FILE* file, std::string& bytes) try {
  const size_t expected = size_of(file);
  size_t size = 0;
  while (size == bytes.size()) {
    bytes.resize(std::max(2 * size, expected + 1));
    size += std::fread(bytes.data() + size, 1, bytes.size() - size, file);
  }
  bytes.resize(size);
  return std::ferror(file) ? last_error() : std::error_code();
} catch (const std::bad_alloc&) {
  bytes = std::string();
  return std::make_error_code(std::errc::not_enough_memory);
}

/// Where a chain of symbolic links ends, whether or not a file is there. The chain is no cycle.
fs::path follow_links(fs::path path) {
  for (std::error_code is_no_link;;) {
    const fs::path next = fs::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    path = path.parent_path() / next;
  }
}

/// Renaming over a file asks only its folder, and the superuser may open any file.
std::error_code check_writable(const fs::path& file, fs::file_status status) {
  using enum fs::perms;
  if ((status.permissions() & (owner_write | group_write | others_write)) == none)
    return std::make_error_code(std::errc::permission_denied);
  return write_all(std::fopen(file.string().c_str(), "ab"), {});
}

/// Writes a new file beside `target`, and names it in `temporary`. A failure leaves none.
std::error_code write_beside(const fs::path& target, fs::file_status old, std::string_view bytes,
                             fs::path& temporary) {
  constexpr size_t kLongName = 128;  // a suffix might not fit
  const bool is_long = target.filename().native().size() > kLongName;
  const std::string stem = (is_long ? target.parent_path() / "spry" : target).string();
  std::FILE* file = nullptr;
  for (unsigned attempt = 0; !file; ++attempt) {
    temporary = concat(stem, ".tmp", attempt);
    file = create_new(temporary.string());
    if (!file && errno != EEXIST) return last_error();
  }
  std::error_code error, ignored;
  // Where a file system has no permissions, there are none to lose.
  if (fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
  error = write_all(file, bytes);
  if (error) fs::remove(temporary, ignored);
  return error;
}

std::error_code replace(const fs::path& target, fs::file_status old, std::string_view bytes) {
  fs::path temporary;
  std::error_code error = write_beside(target, old, bytes, temporary), ignored;
  if (error) return error;
  fs::rename(temporary, target, error);
  if (error) fs::remove(temporary, ignored);
  return error;
}

/// A file that is written, and has yet to take its place.
struct Pending {
  fs::path target;
  fs::path temporary;
};

std::error_code prepare(const NewFile& file, Pending& pending) {
  std::error_code error;
  const fs::file_status old = fs::status(file.path, error);
  if (!fs::status_known(old)) return error;
  if (fs::is_other(old)) return std::make_error_code(std::errc::not_supported);
  pending.target = follow_links(file.path);
  error = fs::exists(old) ? check_writable(pending.target, old) : std::error_code();
  return error ? error : write_beside(pending.target, old, file.bytes, pending.temporary);
}

/// Writes into the file itself. It keeps its space until the end, so a failure can be undone.
std::error_code overwrite(const fs::path& target, std::string_view bytes) {
  const std::string name = target.string();
  const Result<std::string> old = read_file(name);
  if (!old) return write_all(std::fopen(name.c_str(), "wb"), bytes);
  const std::error_code error = write_all(std::fopen(name.c_str(), "r+b"), bytes);
  if (error) write_all(std::fopen(name.c_str(), "r+b"), *old);
  std::error_code resizing;
  fs::resize_file(target, error ? old->size() : bytes.size(), resizing);
  return error ? error : resizing;
}

std::error_code write_regular(const fs::path& target, fs::file_status old, std::string_view bytes) {
  const Uninterrupted until_whole;
  if (!fs::exists(old)) return replace(target, old, bytes);
  if (const std::error_code refusal = check_writable(target, old)) return refusal;
  const std::error_code error = replace(target, old, bytes);
  // The folder is read-only or sticky, or the file is a mount point.
  using enum std::errc;
  const bool is_fixed = error == permission_denied || error == operation_not_permitted ||
                        error == read_only_file_system || error == device_or_resource_busy;
  return is_fixed ? overwrite(target, bytes) : error;
}

}  // namespace

Result<std::string> read_file(const std::string& path) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (!file) return file_error(path, "read", last_error());
  if (file != stdin) std::setvbuf(file, nullptr, _IONBF, 0);
  std::string bytes;
  const std::error_code error = read_all(file, bytes);
  if (file != stdin) std::fclose(file);
  if (error) return file_error(path, "read", error);
  return bytes;
}

Result<void> write_file(const std::string& path, std::string_view bytes) {
  std::error_code error;
  if (path == "-" || path == "/dev/stdout") {  // which may be a link to a file that is appended to
    error = write_all(stdout, bytes);
  } else if (const fs::file_status old = fs::status(path, error); fs::is_other(old)) {
    error = write_all(std::fopen(path.c_str(), "wb"), bytes);  // a device or a pipe
  } else if (fs::status_known(old)) {
    error = write_regular(follow_links(path), old, bytes);
  }
  if (error) return file_error(path == "-" ? "<stdout>" : path, "write", error);
  return {};
}

bool terminal_wants_color() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return is_terminal(stdout) && !(refusal && *refusal) && terminal &&
         std::string_view(terminal) != "dumb";
}

Result<void> write_files(std::span<const NewFile> files) {
  const Uninterrupted until_whole;
  std::vector<Pending> ready;
  const auto give_up = [&](size_t first_left, const NewFile& file, std::error_code error) {
    std::error_code ignored;
    for (size_t i = first_left; i < ready.size(); ++i) fs::remove(ready[i].temporary, ignored);
    return file_error(file.path, "write", error);
  };
  for (const NewFile& file : files) {
    Pending pending;
    if (const std::error_code error = prepare(file, pending)) return give_up(0, file, error);
    ready.push_back(std::move(pending));
  }
  for (size_t i = 0; i < ready.size(); ++i) {
    std::error_code error;
    fs::rename(ready[i].temporary, ready[i].target, error);
    if (error) return give_up(i, files[i], error);
  }
  return {};
}

bool has_extension(std::string_view path, std::string_view extension) {
  const auto same = [](char wanted, unsigned char found) { return wanted == std::tolower(found); };
  return path.size() >= extension.size() &&
         std::equal(extension.rbegin(), extension.rend(), path.rbegin(), same);
}

std::string located(const std::string& path, const Error& error) {
  return concat(path == "-" ? "<stdin>" : path, ": ", error.to_string());
}

}  // namespace spry::cli
