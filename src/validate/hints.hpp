// A small module is over before the processor has learnt any branch, and until then it guesses that
// none is taken. These have the compiler lay the usual case out in a straight line.
#pragma once

namespace spry::validation {

#ifdef __GNUC__
[[gnu::always_inline]] constexpr bool rarely(bool condition) {
  return __builtin_expect(condition, false);
}
[[gnu::always_inline]] constexpr bool usually(bool condition) {
  return __builtin_expect(condition, true);
}
#else
constexpr bool rarely(bool condition) { return condition; }
constexpr bool usually(bool condition) { return condition; }
#endif

}  // namespace spry::validation
