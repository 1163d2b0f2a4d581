// A hint to the operating system about large allocations.
#pragma once

#include <cstddef>

namespace spry {

/// Asks for 2 MB pages, as far as they fit into this memory. With small ones, a large module spends
/// a third of its time in page faults and address translation. It does nothing except on Linux.
void prefer_large_pages(void* memory, size_t bytes);

}  // namespace spry
