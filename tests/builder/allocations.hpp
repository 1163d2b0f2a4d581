#pragma once

#include <cstddef>

namespace spry::test {

/// How often this thread has called operator new.
size_t allocations();

}  // namespace spry::test
