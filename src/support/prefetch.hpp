// Hints to the processor. A large module does not fit in its caches, and a sweep would otherwise
// wait for memory at every step.
#pragma once

#include <cstdint>

namespace spry {

/// Asks for the 128 bytes, about an instruction or a block, that begin `offset` from `object`.
/// They need not exist. GCC would drop a call of this if it were not inlined.
[[gnu::always_inline]] inline void prefetch([[maybe_unused]] const void* object,
                                            [[maybe_unused]] intptr_t offset = 0) {
#ifdef __GNUC__
  const uintptr_t address = reinterpret_cast<uintptr_t>(object) + uintptr_t(offset);
  // NOLINTBEGIN(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address));
  __builtin_prefetch(reinterpret_cast<const void*>(address + 64));
  // NOLINTEND(performance-no-int-to-ptr)
#endif
}

// Things lie in an arena mostly in the order of the code, so these ask for what a sweep that is at
// `object` will meet in a while.
[[gnu::always_inline]] inline void prefetch_after(const void* object) { prefetch(object, 8192); }
[[gnu::always_inline]] inline void prefetch_before(const void* object) { prefetch(object, -8192); }

}  // namespace spry
