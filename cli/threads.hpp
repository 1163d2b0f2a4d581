// Sharing work among threads.
#pragma once

#include <thread>
#include <vector>

namespace spry::cli {

/// Calls `work(i)` for each i below `count`, at least one, all at once. The caller takes the first.
template <class Work>
void on_threads(size_t count, const Work& work) {
  std::vector<std::thread> threads;
  for (size_t i = 1; i < count; ++i) threads.emplace_back(work, i);
  work(0);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace spry::cli
