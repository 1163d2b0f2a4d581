// Finding the modules in a folder.
#pragma once

#include <string>
#include <vector>

#include "spry/result.hpp"

namespace spry::cli {

bool is_folder(const std::string& path);

/// The .spv files below `folder`, relative to it and sorted. To find none is an error. A link
/// to a folder is not followed, and gets a warning.
Result<std::vector<std::string>> list_modules(const std::string& folder, size_t threads = 1);

/// What an argument stands for: itself, or the modules below it if it is a folder.
Result<std::vector<std::string>> paths_of(const std::string& input);

/// The way from the folder `outer` down to `inner`, such as "a/b/". Empty unless it is inside.
std::string path_below(const std::string& inner, const std::string& outer);

}  // namespace spry::cli
