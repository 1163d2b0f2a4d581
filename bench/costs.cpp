#include "costs.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>

namespace spry::bench {
namespace {

using radv::Cost;
using Row = CostTable::Row;

/// With this many more instructions, and more latency, a pipeline counts as worse.
constexpr double kWorse = 1.02;

struct Column {
  const char* title;
  double Cost::*field;
  double scale = 1;
};

constexpr Column kColumns[] = {{"creating, ms", &Cost::seconds, 1e3},
                               {"instructions", &Cost::instructions},
                               {"latency", &Cost::latency},
                               {"registers", &Cost::registers},
                               {"spills", &Cost::spills},
                               {"scratch bytes", &Cost::scratch_bytes}};

double time_ratio(const Row& row) {
  return (row.costs[kSpry].seconds + row.spry_seconds) / row.costs[kOriginal].seconds;
}

bool is_worse(const Row& row, Side side) {
  return row.costs[side].instructions > kWorse * row.costs[kOriginal].instructions &&
         row.costs[side].latency > row.costs[kOriginal].latency;
}

bool spills_more(const Row& row, Side side) {
  return row.costs[side].spills > row.costs[kOriginal].spills ||
         row.costs[side].scratch_bytes > row.costs[kOriginal].scratch_bytes;
}

/// Lists the rows with the highest scores, of those above zero.
void list_worst(const char* title, std::vector<Row> rows, size_t limit,
                const std::function<double(const Row&)>& score) {
  std::erase_if(rows, [&](const Row& row) { return score(row) <= 0; });
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Row& a, const Row& b) { return score(a) > score(b); });
  std::printf("  %s: %zu\n", title, rows.size());
  for (size_t i = 0; i < std::min(limit, rows.size()); ++i) rows[i].print();
}

}  // namespace

void CostTable::Row::print() const {
  const auto& [original, peer, spry] = costs;
  std::printf("    %s\n     ", name.c_str());
  for (const Column& column : kColumns) {
    const auto [title, field, scale] = column;
    if (original.*field + peer.*field + spry.*field == 0) continue;
    std::printf(" %s %.0f / %.0f / %.0f;", title, scale * (original.*field), scale * (peer.*field),
                scale * (spry.*field));
  }
  std::printf(" time %.2f\n", time_ratio(*this));
}

void CostTable::report(bool has_peer, size_t worst) const {
  Row total;
  for (const Row& row : rows_) {
    total.spry_seconds += row.spry_seconds;
    for (const Side side : {kOriginal, kPeer, kSpry}) {
      for (const Column& column : kColumns)
        total.costs[side].*column.field += row.costs[side].*column.field;
    }
  }
  std::printf("  %zu pipelines\n  %-14s%12s%12s%12s%16s%12s\n", rows_.size(), "", "original",
              "peer", "spry", "over original", "over peer");
  for (const Column& column : kColumns) {
    const auto value = [&](Side side) { return column.scale * (total.costs[side].*column.field); };
    const auto over = [&](Side side) { return value(side) > 0 ? value(kSpry) / value(side) : 0; };
    std::printf("  %-14s%12.0f%12.0f%12.0f%16.4f%12.4f\n", column.title, value(kOriginal),
                value(kPeer), value(kSpry), over(kOriginal), over(kPeer));
  }
  std::printf("  with spry's own %.1f ms, creating takes %.3f of the original's time\n",
              1e3 * total.spry_seconds, time_ratio(total));
  if (has_peer) {
    const auto count = [&](bool (*test)(const Row&, Side)) {
      return std::count_if(rows_.begin(), rows_.end(),
                           [&](const Row& row) { return test(row, kPeer); });
    };
    std::printf("  the peer makes %td worse, and %td spill more\n", count(is_worse),
                count(spills_more));
  }

  const auto excess = [](const Row& row, Side side) {
    return row.costs[kSpry].instructions - row.costs[side].instructions;
  };
  std::printf("  below, each figure is original / peer / spry\n");
  list_worst("worse: over 2% more instructions than the original, and more latency", rows_, worst,
             [&](const Row& row) { return is_worse(row, kSpry) * excess(row, kOriginal); });
  list_worst("more spills or scratch memory than the original", rows_, worst,
             [](const Row& row) { return double(spills_more(row, kSpry)); });
  list_worst("over 1.1 times the original's time", rows_, worst,
             [](const Row& row) { return time_ratio(row) - 1.1; });
  if (!has_peer) return;
  list_worst("more instructions than the peer", rows_, worst,
             [&](const Row& row) { return excess(row, kPeer); });
}

}  // namespace spry::bench
