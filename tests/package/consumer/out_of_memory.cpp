// Fails each of the C interface's allocations in turn, on the assembly on standard input. Each time
// the call must say so, and the context must then work again.
#include <spry/spry.h>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

static long allocations_left = -1;

void* operator new(std::size_t size) {
  void* memory = allocations_left == 0 ? nullptr : std::malloc(size + 1);
  if (!memory) throw std::bad_alloc();
  if (allocations_left > 0) --allocations_left;
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

static spry_status run_all(spry_context* context, const std::string& source, spry_text& text) {
  spry_words module;
  spry_status status = spry_assemble(context, "", {source.data(), source.size()}, &module);
  if (!status) status = spry_validate(context, "", module);
  if (!status) status = spry_optimize(context, "-Os", module, &module);
  spry_prepared* prepared = nullptr;
  if (!status) status = spry_prepare(context, module, &prepared);
  if (!status) status = spry_specialize(context, "--level prune", prepared, nullptr, &module);
  spry_prepared_destroy(prepared);
  return status ? status : spry_disassemble(context, "", module, &text);
}

int main() {
  std::string source, expected;
  for (int letter; (letter = std::getchar()) != EOF;) source += static_cast<char>(letter);
  for (long allowed = 0;; ++allowed) {
    spry_context* context = spry_context_create();
    spry_text text = {};
    allocations_left = allowed;
    const spry_status starved = run_all(context, source, text);
    allocations_left = -1;
    const spry_status fed = run_all(context, source, text);
    if (allowed == 0 && !fed) expected = text.data;
    if (fed || expected != text.data || (starved ? starved != SPRY_OUT_OF_MEMORY : allowed == 0)) {
      std::fprintf(stderr, "after %ld allocations: status %d, then %d\n", allowed, starved, fed);
      return 1;
    }
    spry_context_destroy(context);
    if (!starved) return 0;
  }
}
