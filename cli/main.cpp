#include <climits>
#include <cstdlib>
#include <memory>
#include <new>

#include "commands.hpp"
#include "host.hpp"
#include "signals.hpp"

// A large module's time goes into page faults, so the command tunes its process as no library may.
#if defined(__GLIBC__) && !defined(SPRY_SANITIZE)
#include <malloc.h>
#include <sys/mman.h>

void* operator new(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (!memory) throw std::bad_alloc();
  constexpr size_t kLargePage = size_t{2} << 20;
  if (void* pages = memory; std::align(kLargePage, kLargePage, pages, bytes))
    madvise(pages, bytes / kLargePage * kLargePage, MADV_HUGEPAGE);
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

/// What one phase frees, the next then takes without asking the system again.
static void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}
#else
static void keep_freed_memory() {}
#endif

int main(int argc, char** argv) {
  keep_freed_memory();
  spry::cli::use_binary_streams();
  spry::cli::handle_signals();
  return spry::cli::run_command_line(argc, argv);
}
