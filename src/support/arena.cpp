#include "support/arena.hpp"

#include <algorithm>

#ifdef __linux__
#include <sys/mman.h>
#endif

// Under the fuzzer each allocation has a chunk of its own, so that AddressSanitizer sees its ends.
#ifdef __has_feature
#if __has_feature(coverage_sanitizer)
#define SPRY_EXACT_CHUNKS
#endif
#endif

namespace spry {

void Arena::reset() {
  used_ = 0;
  at_ = end_ = nullptr;
  // Otherwise every Scope would give the first chunk back, and ask for it again.
  if (!chunks_.empty()) next_chunk(0);
}

void Arena::next_chunk(size_t bytes) {
  if (used_ == chunks_.size()) chunks_.push_back({});
  Chunk& chunk = chunks_[used_];
#ifdef SPRY_EXACT_CHUNKS
  chunk = {std::unique_ptr<std::byte[]>(new std::byte[bytes]), bytes};
#endif
  if (chunk.size < bytes) {
    chunk.size = std::max(bytes, size_t{64 * 1024} << std::min<size_t>(used_, 8));
    chunk.bytes.reset(new std::byte[chunk.size]);
#ifdef MADV_HUGEPAGE
    // With small pages, a large module spends a third of its time in page faults and address
    // translation. If the system refuses, they stay small.
    constexpr size_t kPage = size_t{2} << 20;
    size_t size = chunk.size;
    if (void* first = chunk.bytes.get(); std::align(kPage, kPage, first, size))
      madvise(first, size / kPage * kPage, MADV_HUGEPAGE);
#endif
  }
  ++used_;
  at_ = chunk.bytes.get();
  end_ = at_ + chunk.size;
}

}  // namespace spry
