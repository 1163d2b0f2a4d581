// Joining text, characters and integers into messages.
#pragma once

#include <string>
#include <type_traits>

namespace spry::cli {

template <class... Parts>
void append(std::string& out, const Parts&... parts) {
  const auto add = [&out]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      out += std::to_string(part);
    } else {
      out += part;
    }
  };
  (add(parts), ...);
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  cli::append(out, parts...);
  return out;
}

}  // namespace spry::cli
