#include "support/arena.hpp"

#include <algorithm>

#include "support/pages.hpp"

// Under the fuzzer each allocation has a chunk of its own, so that AddressSanitizer sees its ends.
#ifdef __has_feature
#if __has_feature(coverage_sanitizer)
#define SPRY_EXACT_CHUNKS
#endif
#endif

namespace spry {

void Arena::next_chunk(size_t bytes) {
  if (used_ == chunks_.size()) chunks_.push_back({});
  Chunk& chunk = chunks_[used_];
#ifdef SPRY_EXACT_CHUNKS
  chunk = {std::unique_ptr<std::byte[]>(new std::byte[bytes]), bytes};
#endif
  if (chunk.size < bytes) {
    chunk.size = std::max(bytes, size_t{64 * 1024} << std::min<size_t>(used_, 8));
    chunk.bytes.reset(new std::byte[chunk.size]);
    prefer_large_pages(chunk.bytes.get(), chunk.size);
  }
  ++used_;
  at_ = chunk.bytes.get();
  end_ = at_ + chunk.size;
}

}  // namespace spry
