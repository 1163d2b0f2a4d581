#include "executed.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace spry::bench {

void ExecutionTable::add(const Module& input, peer::Words spry, peer::Words peer) {
  if (inputs_ == 0) return;
  // A module that does not load finishes no run.
  (void)input_.load(input.words);
  (void)spry_.load(spry);
  (void)peer_.load(peer);
  Row row = {input.name};
  for (const interp::EntryPoint& entry_point : input_.entry_points()) {
    for (uint64_t i = 0; i < inputs_; ++i)
      run({.entry_point = entry_point, .seed = i, .style = interp::Style(i % interp::kStyleCount)},
          row);
  }
  if (row.input != 0) rows_.push_back(std::move(row));
}

void ExecutionTable::run(interp::Inputs inputs, Row& row) {
  ++tried_;
  const interp::Outcome before = input_.run(inputs);
  if (before.status != interp::Status::Finished) return;
  merge(inputs.memory, before.generated);
  inputs.step_limit *= 2;  // so that a run near the limit is counted, not dropped
  const interp::Outcome theirs = peer_.run(inputs);
  if (theirs.status != interp::Status::Finished) return;
  const interp::Outcome ours = spry_.run(inputs);
  if (ours.status != interp::Status::Finished)
    return unfinished_.add(row.name, {spry_.explain(ours)});
  ++finished_;
  row.input += before.instructions;
  row.spry += ours.instructions;
  row.peer += theirs.instructions;
}

bool ExecutionTable::report(size_t worst) const {
  if (inputs_ == 0) return true;
  const auto print = [](const char* title, const Row& row) {
    std::printf("  %-12s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10.3f  %s\n", title, row.input,
                row.spry, row.peer, row.spry == row.peer ? 1 : double(row.spry) / double(row.peer),
                row.name.c_str());
  };
  Row total = {std::to_string(finished_) + " of " + std::to_string(tried_) + " runs finish, in " +
               std::to_string(rows_.size()) + " modules"};
  std::vector<Row> slower;
  for (const Row& row : rows_) {
    total.input += row.input;
    total.spry += row.spry;
    total.peer += row.peer;
    if (row.spry > row.peer) slower.push_back(row);
  }
  print("executed", total);
  std::stable_sort(slower.begin(), slower.end(),
                   [](const Row& a, const Row& b) { return a.spry - a.peer > b.spry - b.peer; });
  if (!slower.empty())
    std::printf("  modules that execute more than the peer's: %zu\n", slower.size());
  for (size_t i = 0; i < std::min(worst, slower.size()); ++i) print("", slower[i]);
  unfinished_.print("SPRY'S OUTPUT DOES NOT FINISH");
  return total.spry <= total.peer && unfinished_.empty();
}

}  // namespace spry::bench
