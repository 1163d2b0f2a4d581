// The comments that disassemblers put before standard assembly.
#include <algorithm>
#include <charconv>

#include "binary/words.hpp"
#include "text/input/input.hpp"

namespace spry {
namespace {

/// The number after `label` and `prefix` in one of the comments that open `text`.
std::optional<uint32_t> header_field(std::string_view text, std::string_view label,
                                     std::string_view prefix) {
  for (text::skip_spaces(text); text.starts_with(';'); text::skip_spaces(text)) {
    const auto end =
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
    std::string_view line(text.begin() + 1, end);
    text.remove_prefix(line.size() + 1);
    const auto take = [&](std::string_view start) {
      text::skip_spaces(line);
      const bool found = line.starts_with(start);
      if (found) line.remove_prefix(start.size());
      return found;
    };
    uint32_t number = 0;
    if (take(label) && take(prefix) &&
        std::from_chars(line.data(), line.data() + line.size(), number).ec == std::errc()) {
      return number;
    }
  }
  return {};
}

}  // namespace

std::optional<uint32_t> stated_version(std::string_view utf8) {
  const std::optional<uint32_t> minor = header_field(utf8, "Version:", "1.");
  if (!minor || *minor > (binary::kNewestVersion >> 8 & 0xff)) return {};
  return 0x10000 | *minor << 8;
}

std::optional<uint32_t> text::stated_bound(std::string_view utf8) {
  return header_field(utf8, "Bound:", "");
}

}  // namespace spry
