// Compares what a driver makes of three forms of each pipeline.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "radv.hpp"

namespace spry::bench {

enum Side { kOriginal, kPeer, kSpry, kSides };

class CostTable {
 public:
  struct Row {
    std::string name;
    std::array<radv::Cost, kSides> costs;
    double spry_seconds = 0;  // to make its form

    void print() const;
  };

  void add(Row row) { rows_.push_back(std::move(row)); }
  bool empty() const { return rows_.empty(); }
  /// The totals, and the `worst` pipelines by each measure.
  void report(bool has_peer, size_t worst) const;

 private:
  std::vector<Row> rows_;
};

}  // namespace spry::bench
