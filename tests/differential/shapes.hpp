// The small expressions that a folding rule might match, in prefix notation: "IAdd IMul x c d" is
// x * c + d. An operation is a core or a GLSL.std.450 instruction; a conversion names its result
// type, as in "SConvert:i16".
//
//   x y     variables          c d e   constants
//   p q     boolean variables  t u     boolean constants
//   z       an OpUndef; the result is then undefined too, so only its validity is checked
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spry::differential {

struct Number {
  char kind;  // 'u', 'i' or 'f'
  uint32_t width;

  std::string name() const { return kind + std::to_string(width); }
};

inline constexpr Number kNumbers[] = {{'u', 8},  {'i', 8},  {'u', 16}, {'i', 16},
                                      {'u', 32}, {'i', 32}, {'u', 64}, {'i', 64},
                                      {'f', 16}, {'f', 32}, {'f', 64}};

struct Shapes {
  std::vector<std::string> single;  // of one operation
  std::vector<std::string> nested;
};

/// All that are valid when the variables are of this type.
Shapes shapes_for(Number number, uint32_t lanes);

}  // namespace spry::differential
