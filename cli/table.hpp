// Text in aligned columns.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/specializer.hpp"

namespace spry::cli {

/// With '?' for each control character, so that a module's names cannot steer a terminal.
std::string printable(std::string text);

struct Table {
  using Row = std::vector<std::string>;

  Table() = default;
  explicit Table(Row titles) { add(std::move(titles)); }

  void add(Row row) { rows.push_back(std::move(row)); }
  /// An empty cell is shown as "-", unless it ends its row.
  std::string to_string(std::string_view indent = {}) const;

  std::vector<Row> rows;
};

Table table_of(std::span<const SpecConstant> constants);

}  // namespace spry::cli
