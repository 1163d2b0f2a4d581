#include "support/pages.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace spry {

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kPage = size_t{2} << 20;
  // If the system refuses, the pages stay small.
  if (std::align(kPage, kPage, memory, bytes))
    madvise(memory, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

}  // namespace spry
