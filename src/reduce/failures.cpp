#include "reduce/failures.hpp"

#include <algorithm>
#include <iterator>

#include "interp/scalar.hpp"
#include "support/ranges.hpp"

namespace spry::reduce {
namespace {

using interp::mix;

/// What stands for a value that is gone: zero, or the undef of a type that has no zero. Neither it
/// nor a use of it is a fact.
bool is_stand_in(const binary::ParsedModule& module, uint32_t id) {
  const binary::Instruction* inst = module.def(id);
  const binary::Instruction* type = inst ? module.def(inst->type) : nullptr;
  const bool is_opaque = type && type->op >= Op::TypeImage && type->op <= Op::TypeSampledImage;
  return type && inst->op == (is_opaque ? Op::Undef : Op::ConstantNull);
}

Facts without(const Facts& all, const Facts& some) {
  Facts rest;
  std::set_difference(all.begin(), all.end(), some.begin(), some.end(), std::back_inserter(rest));
  return rest;
}

bool has(const Facts& facts, Fact fact) {
  return std::binary_search(facts.begin(), facts.end(), fact);
}

uint64_t hash_all(const Facts& facts) {
  uint64_t hash = 0;
  for (const Fact& fact : facts)
    hash = mix(mix(mix(hash, uint32_t(fact.op)), fact.id), fact.operand);
  return hash;
}

}  // namespace

uint64_t hash_of(binary::Words words) {
  uint64_t hash = words.size();
  for (const uint32_t word : words) hash = mix(hash, word);
  return hash;
}

Facts Failures::facts_of(binary::Words words) {
  Facts facts;
  std::vector<binary::Damage> damage;
  if (!parsed_.salvage(words, damage)) return facts;
  for (const binary::Instruction& inst : parsed_.instructions()) {
    if (inst.op == Op::Undef || is_stand_in(parsed_, inst.result)) continue;
    // Debug lines and scopes get new ids whenever they are written.
    const bool has_own_id = inst.result && !grammar::is_debug_info(inst.ext_set);
    const uint32_t first = is_stand_in(parsed_, inst.word(1)) ? 0 : inst.word(1);
    const uint32_t id = has_own_id ? inst.result : first;
    facts.push_back({inst.op, id, 0});
    for (const binary::Operand& operand : parsed_.operands(inst)) {
      const binary::Words value = inst.words().subspan(operand.offset, operand.size);
      const bool is_id = grammar::is_id(operand.kind);
      if (is_id && (value[0] == inst.result || is_stand_in(parsed_, value[0]))) continue;
      // An undef's id depends on when it was made.
      const bool is_undef =
          is_id && parsed_.def(value[0]) && parsed_.def(value[0])->op == Op::Undef;
      facts.push_back({inst.op, id, mix(is_id, is_undef ? 0 : hash_of(value))});
    }
  }
  std::sort(facts.begin(), facts.end());
  return facts;
}

void Failures::rebase(binary::Words best) {
  Facts facts = facts_of(best);
  const Facts gone = without(best_, facts);
  const Facts gained = without(facts, best_);
  best_ = std::move(facts);
  // A failure is forgotten if a use that it changed has gone, since that may have been its reason;
  // and if an instruction that it removed may live on under another first operand.
  const auto is_renamed = [&](const Fact& fact) {
    const auto next = std::lower_bound(gained.begin(), gained.end(), Fact{fact.op});
    return fact.operand == 0 && next != gained.end() && next->op == fact.op;
  };
  std::erase_if(failed_, [&](const Change& failure) {
    return any_of(failure.lost, [&](const Fact& fact) {
      return has(gone, fact) && (!has(failure.lost, fact.instruction()) || is_renamed(fact));
    });
  });
  for (Change& failure : failed_) failure.lost = without(failure.lost, gone);
  std::erase_if(failed_, [](const Change& failure) { return failure.lost.empty(); });
}

Change Failures::change_to(binary::Words candidate) {
  const Facts facts = facts_of(candidate);
  return {without(best_, facts), hash_all(without(facts, best_)), hash_all(facts)};
}

void Failures::add(const Change& change) {
  if (!change.lost.empty()) failed_.push_back(change);
}

bool Failures::foresee(const Change& change) const {
  return any_of(failed_, [&](const Change& failure) {
    return failure.gained == change.gained &&
           std::includes(change.lost.begin(), change.lost.end(), failure.lost.begin(),
                         failure.lost.end());
  });
}

}  // namespace spry::reduce
