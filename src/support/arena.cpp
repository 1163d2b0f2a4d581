#include "support/arena.hpp"

#include <algorithm>

namespace spry {

void Arena::next_chunk(size_t bytes) {
  if (used_ == chunks_.size()) chunks_.push_back({});
  Chunk& chunk = chunks_[used_];
  if (chunk.size < bytes) {
    chunk.size = std::max(bytes, size_t{64 * 1024} << std::min<size_t>(used_, 8));
    chunk.bytes.reset(new std::byte[chunk.size]);
  }
  ++used_;
  at_ = chunk.bytes.get();
  end_ = at_ + chunk.size;
}

}  // namespace spry
