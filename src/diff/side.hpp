// One of the two modules while their ids are matched, and hashes of its instructions in which id
// numbers play no part. An id is known by the index of the instruction that defines it.
#pragma once

#include <vector>

#include "binary/parsed_module.hpp"
#include "diff/align.hpp"
#include "diff/places.hpp"
#include "support/hash_index.hpp"

namespace spry::diffing {

struct Side {
  /// What other instructions say of an id. Each is zero if they say nothing.
  struct Marks {
    uint64_t name = 0;
    uint64_t member_names = 0;
    uint64_t decorations = 0;
    uint64_t host_name = 0;  // how the host knows it: a binding, a location, an entry point's name
    uint64_t branches = 0;   // the opcodes that use a label
    bool forward_declared = false;
  };
  enum Detail : uint8_t { Bare, Decorated, Named };

  /// Without `use_names`, OpName and OpMemberName are ignored.
  Side(const binary::ParsedModule& parsed, bool first, bool use_names);

  const binary::Instruction& operator[](uint32_t at) const { return module.instructions()[at]; }
  /// kUnpaired if nothing defines it.
  uint32_t def(uint32_t id) const { return module.position(id) - 1; }
  bool is_matched(uint32_t at) const { return partner[at] != kUnpaired; }
  bool is_local(uint32_t at) const {
    return places[at].function && places[at].function != (*this)[at].result;
  }
  /// Of a matched id, and the same on both sides.
  uint64_t identity(uint32_t at) const { return hash_step(1, is_first ? at : partner[at]); }

  /// Covers the opcode, the literals, and `of_id(index)` for each id that it uses.
  template <class OfId>
  uint64_t hash(uint32_t at, OfId&& of_id) const {
    const binary::Instruction& inst = (*this)[at];
    uint64_t sum = hash_step(0, inst.data[0]);
    for (const binary::Operand operand : module.operands(inst)) {
      if (!grammar::is_id(operand.kind)) {
        sum = hash_words(inst.words().subspan(operand.offset, operand.size), sum);
      } else if (operand.kind != grammar::OperandKind::IdResult) {
        const uint32_t used = def(inst.word(operand.offset));
        sum = hash_step(sum, used == kUnpaired ? 0 : of_id(used));
      }
    }
    return sum;
  }

  /// Sets `content` for each global. It covers all that the global is made of, down to matched ids.
  void hash_globals(Detail detail);
  /// How an instruction that uses this global sees it.
  uint64_t look(uint32_t at) const { return is_matched(at) ? identity(at) : content[at]; }

  const binary::ParsedModule& module;
  const bool is_first;
  const std::vector<Place> places;
  std::vector<uint32_t> globals;  // in order; functions are among them
  /// The instructions whose order is fixed: first those before all functions, then each function's.
  std::vector<std::vector<uint32_t>> sequences;

  // For each instruction.
  std::vector<uint32_t> sequence_of;
  std::vector<Marks> marks;
  std::vector<uint64_t> content;
  std::vector<uint32_t> partner;
};

}  // namespace spry::diffing
