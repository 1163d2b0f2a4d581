// The rules about any use of an id: it is defined, early enough, and of a sort that fits there.
// The commonest uses are settled here, by the bits of the definition's `use_flags`.
#pragma once

#include <bit>

#include "validate/module.hpp"

namespace spry::validation {

/// All of the rules about the id in one word. `use_flags` are those that sent it here.
bool check_use(Module& m, const Node& n, size_t word, uint32_t use_flags = ~0u);
/// The operands of an instruction that is not plain, and whether it is enabled.
bool check_decoded_operands(Module& m, const Node& n);
[[gnu::cold]] bool fail_result_type(Module& m, const Node& n);
[[gnu::cold]] void check_carried_descriptor(Module& m, const Node& n, const Node& def);

/// `def` is in the function of `n`, but not in its block.
inline void note_crossing(Module& m, const Node& n, const Node& def) {
  if (def.result_type().contains(kHoldsDescriptor)) check_carried_descriptor(m, n, def);
  // The first block dominates all, and a phi's operands are used in its predecessors.
  if (def.block > m.functions[n.function].blocks.begin && n.op != Op::Phi) {
    m.crossings.push_back({&n, &def});
  }
}

/// Every id is looked at even after an error, since the graphs rely on them.
[[gnu::always_inline]] inline bool check_plain_operands(Module& m, const Node& n,
                                                        const OpcodeRow& row) {
  bool ok = true;
  for (uint32_t rest = n.ids; rest; rest &= rest - 1) {
    const auto word = uint32_t(std::countr_zero(rest));
    const Node& def = m.def(n.data[word]);
    const uint32_t suspect = row.suspect[row.odd_words >> word & 1];
    if (rarely(def.use_flags & suspect)) {
      ok &= check_use(m, n, word, def.use_flags & suspect);
    } else if (rarely((def.function != 0) & (def.block != n.block) & (suspect != kUndefined))) {
      if (rarely(def.function != n.function)) {
        ok &= check_use(m, n, word);
      } else if (def.role != Role::Label) {
        note_crossing(m, n, def);
      }
    }
  }
  return ok;
}

/// Notes what the uses of a result of this type will have to check.
inline bool check_result_type(Module& m, const Node& n) {
  const Type& type = n.result_type();
  if (type.node->use_flags & kNoDataType) return fail_result_type(m, n);
  n.use_flags |= type.use_flags;
  n.base = &n;
  if (m.decorations_of(n).has(Decoration::FPRoundingMode)) n.use_flags |= kRestricted;
  return true;
}

/// Ids are defined, early enough and of the right sort; what is used is enabled.
[[gnu::always_inline]] inline bool check_operands(Module& m, const Node& n, const OpcodeRow& row) {
  const uint8_t settled = n.role == Role::Value ? kNoValue : 0;
  if (n.has_type && !check_result_type(m, n)) return false;
  const bool ok = usually(n.plain) ? check_plain_operands(m, n, row) : check_decoded_operands(m, n);
  // Only now, since it must not use its own result.
  n.use_flags &= ~settled;
  return ok;
}

}  // namespace spry::validation
