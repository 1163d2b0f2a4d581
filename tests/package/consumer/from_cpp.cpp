// Optimizes the assembly on standard input and prints the result.
#include <cstdio>

// Xlib's macros must neither break the header nor be lost to it.
#define Bool int
#define None 0L
#include <spry/spry.hpp>
static_assert(Bool(None) == 0);

static int fail(const spry::Error& error) {
  std::fprintf(stderr, "%s\n", error.to_string().c_str());
  return 1;
}

int main() {
  std::string source;
  for (int letter; (letter = std::getchar()) != EOF;) source += static_cast<char>(letter);

  const auto module = spry::assemble(source);
  if (!module) return fail(module.error());
  spry::Optimizer optimizer({.passes = {spry::Pass::OptimizeSize}});
  const auto optimized = optimizer.run(*module);
  if (!optimized) return fail(optimized.error());
  if (const auto valid = spry::validate(*optimized); !valid) return fail(valid.error());
  std::fputs(spry::disassemble(*optimized)->c_str(), stdout);
}
