#include "folders.hpp"

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <new>
#include <system_error>

#include "command.hpp"
#include "files.hpp"
#include "threads.hpp"

namespace spry::cli {
namespace {

namespace fs = std::filesystem;

/// Paths are relative to the root, and a folder's ends in a separator.
struct Contents {
  std::vector<std::string> modules;
  std::vector<std::string> folders;
  std::vector<std::string> links;  // to folders
  std::vector<std::string> errors;

  void add(const Contents& other) {
    modules.insert(modules.end(), other.modules.begin(), other.modules.end());
    folders.insert(folders.end(), other.folders.begin(), other.folders.end());
    links.insert(links.end(), other.links.begin(), other.links.end());
    errors.insert(errors.end(), other.errors.begin(), other.errors.end());
  }
};

Contents read_folder(const fs::path& root, const std::string& folder) {
  Contents contents;
  const fs::path path = root / folder;
  const size_t prefix = path.string().size() - folder.size();
  std::error_code error, reported_on_reading;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string name = entry->path().string().substr(prefix);
    if (!entry->is_directory(reported_on_reading)) {
      if (has_extension(name, ".spv")) contents.modules.push_back(std::move(name));
    } else if (entry->is_symlink(reported_on_reading)) {
      contents.links.push_back(entry->path().string());
    } else {
      contents.folders.push_back(name + char(fs::path::preferred_separator));
    }
  }
  if (error)
    contents.errors.push_back(located(path.string(), Error{"cannot list: " + error.message()}));
  return contents;
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Result<std::vector<std::string>> list_modules(const std::string& folder, size_t threads) {
  const fs::path root = fs::path(folder) / "";
  Contents all;  // whose folders are yet to be read
  all.folders.emplace_back();
  size_t readers = 0;
  bool is_out_of_memory = false;
  std::mutex mutex;
  std::condition_variable changed;
  on_threads(threads, [&](size_t) {
    for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [&] { return !all.folders.empty() || readers == 0; });
      if (all.folders.empty()) return;
      const std::string next = std::move(all.folders.back());
      all.folders.pop_back();
      ++readers;
      lock.unlock();
      try {
        const Contents found = read_folder(root, next);
        lock.lock();
        all.add(found);
      } catch (const std::bad_alloc&) {  // the others wait for this reader
        if (!lock) lock.lock();
        is_out_of_memory = true;
      }
      --readers;
      changed.notify_all();
    }
  });
  if (is_out_of_memory) return Error{located(folder, Error{"out of memory"})};
  if (!all.errors.empty()) return Error{*std::min_element(all.errors.begin(), all.errors.end())};
  std::sort(all.links.begin(), all.links.end());
  for (const std::string& link : all.links)
    warn(located(link, Error{"skipped: a link to a folder"}));
  if (all.modules.empty()) return Error{located(folder, Error{"the folder has no .spv files"})};
  std::sort(all.modules.begin(), all.modules.end());
  return std::move(all.modules);
}

std::string path_below(const std::string& inner, const std::string& outer) {
  std::error_code error;
  const fs::path steps =
      fs::relative(fs::absolute(inner, error), fs::absolute(outer, error), error);
  if (steps.empty() || *steps.begin() == "." || *steps.begin() == "..") return {};
  return (steps / "").string();
}

}  // namespace spry::cli
