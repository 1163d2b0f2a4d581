#include "table.hpp"

#include <algorithm>

#include "strings.hpp"

namespace spry::cli {

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' ' || letter == 0x7f; },
      '?');
  return text;
}

std::string Table::to_string(std::string_view indent) const {
  constexpr size_t kMaxWidth = 64;  // a longer cell moves the rest of its own row only
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(row[i].size(), kMaxWidth));
  }
  std::string out;
  for (const Row& row : rows) {
    size_t count = row.size();
    while (count > 0 && row[count - 1].empty()) --count;
    out += indent;
    for (size_t i = 0; i < count; ++i) {
      std::string cell = row[i].empty() ? "-" : printable(row[i]);
      if (i + 1 < count) cell.resize(std::max(widths[i], cell.size()) + 2, ' ');
      out += cell;
    }
    out += '\n';
  }
  return out;
}

Table table_of(std::span<const SpecConstant> constants) {
  Table table({"id  ", "name", "type  ", "default"});
  for (const SpecConstant& constant : constants)
    table.add({concat(constant.id), constant.name, constant.type_name(), constant.default_text()});
  return table;
}

}  // namespace spry::cli
