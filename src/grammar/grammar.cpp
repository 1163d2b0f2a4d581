#include "grammar/grammar.hpp"

#include <algorithm>
#include <iterator>

namespace spry::grammar {
namespace {

#include "grammar/tables.generated.inc"

constexpr ExtSetInfo kCore = {"", kCoreInstructions, kCoreInstructionsNames};
constexpr ExtSetInfo kNoSet = {};

template <class Row>
const Row* find_name(std::span<const Row> rows, std::span<const NameIndex> names,
                     std::string_view name) {
  const auto at = std::partition_point(names.begin(), names.end(),
                                       [&](const NameIndex& entry) { return entry.name < name; });
  return at != names.end() && at->name == name ? &rows[at->row] : nullptr;
}

template <class Row>
const Row* find_number(std::span<const Row> rows, uint32_t Row::*key, uint32_t number) {
  // Most tables begin as a dense run.
  if (number < rows.size() && rows[number].*key == number) return &rows[number];
  const auto at = std::partition_point(rows.begin(), rows.end(),
                                       [&](const Row& row) { return row.*key < number; });
  return at != rows.end() && (*at).*key == number ? &*at : nullptr;
}

}  // namespace

namespace detail {
constinit const InstructionInfo* const core_instructions = kCoreInstructions;
constinit const KindInfo* const kinds = kKinds;
constinit const std::array<uint16_t, kOpcodeBound> opcode_rows = [] {
  std::array<uint16_t, kOpcodeBound> rows{};
  uint16_t row = 0;
  for (const InstructionInfo& info : kCoreInstructions) rows[info.number] = ++row;
  return rows;
}();
}  // namespace detail

const InstructionInfo* find(std::string_view opcode_name) {
  return find_name(kCore.instructions, kCore.names, opcode_name);
}

const InstructionInfo* find(ExtSet set, uint32_t number) {
  return find_number(info(set).instructions, &InstructionInfo::number, number);
}

const InstructionInfo* find(ExtSet set, std::string_view name) {
  return find_name(info(set).instructions, info(set).names, name);
}

const Enumerant* find(OperandKind kind, uint32_t value) {
  return find_number(info(kind).enumerants, &Enumerant::value, value);
}

const Enumerant* find(OperandKind kind, std::string_view name) {
  return find_name(info(kind).enumerants, info(kind).names, name);
}

const ExtSetInfo& info(ExtSet set) {
  const auto row = static_cast<size_t>(set);
  return row < std::size(kExtSets) ? kExtSets[row] : kNoSet;
}

const ExtSetInfo& core() { return kCore; }

ExtSet ext_set(std::string_view import_name) {
  for (const ExtSetInfo& set : kExtSets) {
    if (set.import_name.ends_with('.') ? import_name.starts_with(set.import_name)
                                       : import_name == set.import_name) {
      return static_cast<ExtSet>(&set - kExtSets);
    }
  }
  return import_name.starts_with("NonSemantic.") ? ExtSet::UnknownNonSemantic : ExtSet::Unknown;
}

std::string_view name(Op op) {
  const InstructionInfo* found = find(op);
  return found ? found->name : "OpUnknown";
}

std::string_view name(OperandKind kind, uint32_t value) {
  const Enumerant* found = find(kind, value);
  return found ? found->name : "unknown";
}

}  // namespace spry::grammar
