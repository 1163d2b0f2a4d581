// Sharing work among threads.
#pragma once

#include <future>
#include <vector>

namespace spry::cli {

/// Calls `work(i)` for each i below `count`, at least one, all at once. The caller takes the first,
/// and then those for which the system has no thread. An exception comes to the caller.
template <class Work>
void on_threads(size_t count, const Work& work) {
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < count; ++i)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, i));
  work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace spry::cli
