#include "folders.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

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

Result<std::vector<std::string>> list_modules(const std::string& folder, size_t threads) try {
  const fs::path root = fs::path(folder) / "";
  Contents all = {.folders = {""}};  // whose folders are yet to be read
  while (!all.folders.empty()) {
    const std::vector<std::string> level = std::exchange(all.folders, {});
    std::vector<Contents> found(level.size());
    std::atomic<size_t> next = 0;
    on_threads(std::min(threads, level.size()), [&](size_t) {
      for (size_t i; (i = next++) < level.size();) found[i] = read_folder(root, level[i]);
    });
    for (const Contents& contents : found) all.add(contents);
  }
  if (!all.errors.empty()) return Error{*std::min_element(all.errors.begin(), all.errors.end())};
  std::sort(all.links.begin(), all.links.end());
  for (const std::string& link : all.links)
    warn(located(link, Error{"skipped: a link to a folder"}));
  if (all.modules.empty()) return Error{located(folder, Error{"the folder has no .spv files"})};
  std::sort(all.modules.begin(), all.modules.end());
  return std::move(all.modules);
} catch (const std::bad_alloc&) {
  return Error{located(folder, Error{"out of memory"})};
}

Result<std::vector<std::string>> paths_of(const std::string& input) {
  if (!is_folder(input)) return std::vector{input};
  Result<std::vector<std::string>> paths = list_modules(input);
  for (size_t i = 0; paths && i < paths->size(); ++i)
    (*paths)[i].insert(0, input.ends_with('/') ? input : input + '/');
  return paths;
}

std::string path_below(const std::string& inner, const std::string& outer) {
  std::error_code error;
  const fs::path steps =
      fs::relative(fs::absolute(inner, error), fs::absolute(outer, error), error);
  if (steps.empty() || *steps.begin() == "." || *steps.begin() == "..") return {};
  return (steps / "").string();
}

}  // namespace spry::cli
