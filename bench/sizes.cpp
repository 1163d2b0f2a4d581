#include "sizes.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "binary/parsed_module.hpp"

namespace spry::bench {
namespace {

constexpr std::pair<const char*, size_t Size::*> kColumns[] = {
    {"bytes", &Size::bytes},
    {"bare bytes", &Size::bare_bytes},
    {"instructions", &Size::instructions},
    {"calls", &Size::calls},
    {"marked loops", &Size::marked_loops},
};

constexpr Op kDebugOps[] = {
    Op::SourceContinued, Op::Source, Op::SourceExtension, Op::Name,           Op::MemberName,
    Op::String,          Op::Line,   Op::NoLine,          Op::ModuleProcessed};

bool is_debug(const binary::Instruction& inst) {
  return std::find(std::begin(kDebugOps), std::end(kDebugOps), inst.op) != std::end(kDebugOps) ||
         grammar::is_debug_info(inst.ext_set);
}

}  // namespace

Size Size::of(peer::Words words) {
  Size size = {words.size_bytes(), words.size_bytes()};
  binary::ParsedModule module;
  if (!module.parse(words)) return size;
  for (const binary::Instruction& inst : module.instructions()) {
    if (is_debug(inst)) size.bare_bytes -= inst.words().size_bytes();
    size.instructions += size.instructions != 0 || inst.op == Op::Function;
    size.calls += inst.op == Op::FunctionCall;
    size.marked_loops += inst.op == Op::LoopMerge && (inst.word(3) & uint32_t(LoopControl::Unroll));
  }
  return size;
}

void SizeTable::add(const Module& input, peer::Words spry, peer::Words peer) {
  rows_.push_back({input.name, Size::of(input.words), Size::of(spry), Size::of(peer)});
}

void SizeTable::report(size_t worst) const {
  if (rows_.empty()) return;
  std::printf("  %4zu modules %10s %10s %10s %10s %16s\n", rows_.size(), "input", "spry", "peer",
              "spry/peer", "over 5% larger");
  for (const auto& [title, column] : kColumns) {
    size_t input = 0, spry = 0, peer = 0, larger = 0;
    for (const Row& row : rows_) {
      input += row.input.*column;
      spry += row.spry.*column;
      peer += row.peer.*column;
      larger += row.spry.*column * 100 > row.peer.*column * 105;
    }
    std::printf("  %-12s %10zu %10zu %10zu %10.3f %7zu (%5.1f%%)\n", title, input, spry, peer,
                spry == peer ? 1 : double(spry) / double(peer), larger,
                100 * double(larger) / double(rows_.size()));
  }
  for (const auto& [title, column] : kColumns) print_worst(title, column, worst);
}

void SizeTable::print_worst(const char* title, size_t Size::*column, size_t count) const {
  std::vector<const Row*> larger;
  for (const Row& row : rows_) {
    if (row.spry.*column > row.peer.*column) larger.push_back(&row);
  }
  std::stable_sort(larger.begin(), larger.end(), [&](const Row* a, const Row* b) {
    return a->spry.*column - a->peer.*column > b->spry.*column - b->peer.*column;
  });
  larger.resize(std::min(count, larger.size()));
  if (!larger.empty()) std::printf("  most %s over the peer:\n", title);
  for (const Row* row : larger) {
    std::printf("  %23zu %10zu %10zu  %s\n", row->input.*column, row->spry.*column,
                row->peer.*column, row->name.c_str());
  }
}

}  // namespace spry::bench
