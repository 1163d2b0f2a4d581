#include "grammar/grammar.hpp"

#include <algorithm>
#include <iterator>

#include "support/ranges.hpp"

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
  // Decorations and built-ins have a gap or two early on, and then run densely again.
  for (size_t row = number - 1; row < rows.size() && row + 2 >= number; --row) {
    if (rows[row].*key == number) return &rows[row];
  }
  const auto at = std::partition_point(rows.begin(), rows.end(),
                                       [&](const Row& row) { return row.*key < number; });
  return at != rows.end() && (*at).*key == number ? &*at : nullptr;
}

/// Samples the name, which is quicker than reading all of it and spreads opcodes well enough.
constexpr uint32_t hash_opcode_name(std::string_view name) {
  const size_t size = name.size();
  const auto at = [&](size_t i) { return uint32_t(uint8_t(name[i])); };
  const uint32_t sample = at(2) | at(size / 2) << 8 | at(size * 3 / 4) << 16 | at(size - 1) << 24;
  return (sample + uint32_t(size) * 0x1003f) * 0x9e3779b1 >> 20;
}

/// An open hash table of the opcodes' names: one more than the index in `kCore.names`. With a
/// binary search in its place, a new assembler spends 50,000 more instructions on its first shader.
constexpr std::array<uint16_t, 4096> kOpcodeNameSlots = [] {
  std::array<uint16_t, 4096> slots{};
  for (size_t i = 0; i < kCore.names.size(); ++i) {
    size_t at = hash_opcode_name(kCore.names[i].name);
    while (slots[at]) at = (at + 1) % slots.size();
    slots[at] = uint16_t(i + 1);
  }
  return slots;
}();

constexpr Outline outline_of(const InstructionInfo& info) {
  Outline outline;
  outline.first_operand = uint8_t(1 + info.has_type + info.has_result);
  uint8_t length = 1;
  for (const OperandSpec spec : info.operands) {
    const bool is_enumerant = kKinds[size_t(spec.kind)].category >= Category::ValueEnum;
    const bool is_literal = is_enumerant || spec.kind == OperandKind::LiteralInteger;
    const bool is_last = &info.operands.back() == &info.operands[length - 1u];
    if (spec.quantifier == Quantifier::One && (is_id(spec.kind) || is_literal)) {
      if (is_literal) {
        if (!outline.literals) outline.literals_at = length;
        if (outline.literals_at + outline.literals != length ||
            outline.enumerant != OperandKind::LiteralInteger) {
          return {};
        }
        ++outline.literals;
        outline.enumerant = spec.kind;
      }
      ++length;
      continue;
    }
    if (!outline.literals) outline.literals_at = length;
    const bool run_goes_on = is_last && outline.literals_at + outline.literals == length;
    if (spec.quantifier == Quantifier::Any && spec.kind == OperandKind::IdRef) {
      outline.tail = Outline::Ids;
    } else if (spec.quantifier == Quantifier::Any && spec.kind == OperandKind::LiteralInteger &&
               run_goes_on) {
      outline.tail = Outline::Literals;
    } else if (spec.quantifier == Quantifier::One) {
      const bool is_number = spec.kind == OperandKind::LiteralContextDependentNumber;
      if (!run_goes_on || (!is_number && spec.kind != OperandKind::LiteralString)) return {};
      outline.tail = is_number ? Outline::Literals : Outline::String;
      ++outline.literals;
      ++length;
    }
    break;
  }
  if (!outline.literals && outline.tail != Outline::Literals)
    outline.literals_at = outline.first_operand;
  outline.length = length;
  outline.is_value_of_ids =
      outline.first_operand == 3 && !outline.literals && outline.tail <= Outline::Ids;
  return outline;
}

constexpr auto kSmallEnumerants = [] {
  std::array<SmallEnumerants, std::size(kKinds)> all{};
  for (size_t kind = 0; kind < all.size(); ++kind) {
    for (const Enumerant& enumerant : kKinds[kind].enumerants) {
      const uint64_t bit = enumerant.value < 64 ? uint64_t{1} << enumerant.value : 0;
      const std::span<const OperandSpec> parameters = enumerant.parameters;
      if (parameters.empty()) all[kind].plain |= bit;
      if (parameters.size() == 1 && parameters[0].kind == OperandKind::LiteralInteger)
        all[kind].with_number |= bit;
    }
  }
  return all;
}();

}  // namespace

namespace detail {
constinit const SmallEnumerants* const small_enumerants = kSmallEnumerants.data();
constinit const std::array<Outline, kOpcodeBound> outlines = [] {
  std::array<Outline, kOpcodeBound> all{};
  for (const InstructionInfo& info : kCoreInstructions) {
    all[info.number] = outline_of(info);
    all[info.number].first_operand = uint8_t(1 + info.has_type + info.has_result);
    all[info.number].op_class = info.op_class;
    all[info.number].is_type = is_type(info);
  }
  return all;
}();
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
  if (opcode_name.size() < 3) return nullptr;
  for (size_t at = hash_opcode_name(opcode_name); kOpcodeNameSlots[at];
       at = (at + 1) % kOpcodeNameSlots.size()) {
    const NameIndex& entry = kCore.names[kOpcodeNameSlots[at] - 1];
    if (entry.name == opcode_name) return &kCore.instructions[entry.row];
  }
  return nullptr;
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

// The grammar bounds this recursion.
bool implies(Capability declared, Capability wanted) {
  if (declared == wanted) return true;
  const Enumerant* found = find(OperandKind::Capability, uint32_t(declared));
  return found && any_of(found->availability.capabilities,
                         [&](Capability next) { return implies(next, wanted); });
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
