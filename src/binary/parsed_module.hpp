// A read-only index over a module's words as they are, duplicates and all: each instruction's
// operands, and each id's definition. It serves the tools that must see a module exactly.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "binary/operands.hpp"
#include "binary/words.hpp"

namespace spry::binary {

struct Instruction {
  const uint32_t* data;
  Op op;
  uint32_t type;    // zero if it has none
  uint32_t result;  // zero if it has none
  uint32_t first_operand;
  uint16_t size;
  uint16_t operand_count;
  grammar::ExtSet ext_set;  // of an OpExtInst or an OpExtInstImport

  Words words() const { return {data, size}; }
  /// Word `i`, counting the opcode's as 0. Zero past the end, which is never an id.
  uint32_t word(size_t i) const { return i < size ? data[i] : 0; }
};

struct Damage {
  Error error;               // it has an offset
  size_t skipped_words = 0;  // from there on, which are in no instruction

  bool unknown() const { return error.code == ErrorCode::Unknown; }
};

class ParsedModule {
 public:
  /// Establishes that every instruction fits the grammar, that every id is between zero and the
  /// bound, and that none is defined twice. It does not check that a used id is defined. After a
  /// failure, the instructions before the fault are there. `words` must outlive the object's use;
  /// its memory is kept for the next call.
  Result<void> parse(Words words);

  /// Like `parse`, but goes on past faults and lists them in order. It fails only if there is no
  /// header. The instructions fit the grammar, but their ids may be anything.
  Result<void> salvage(Words words, std::vector<Damage>& damage);

  const Header& header() const { return header_; }
  Words words() const { return words_; }
  std::span<const Instruction> instructions() const { return instructions_; }

  std::span<const Operand> operands(const Instruction& inst) const {
    return {operands_.data() + inst.first_operand, inst.operand_count};
  }
  size_t offset(const Instruction& inst) const { return size_t(inst.data - words_.data()); }
  /// The position in `instructions()`. Index side tables by this and not by id: memory then follows
  /// the module's size and not its claimed bound.
  uint32_t index(const Instruction& inst) const { return uint32_t(&inst - instructions_.data()); }

  /// One more than the index of the instruction that defines `id`; zero if none does.
  uint32_t position(uint32_t id) const {
    return id < dense_defs_.size() ? dense_defs_[id] : sparse_def(id);
  }
  /// Null if nothing defines `id`.
  const Instruction* def(uint32_t id) const {
    const uint32_t found = position(id);
    return found ? &instructions_[found - 1] : nullptr;
  }

 private:
  void start(Words words, const Header& header);
  bool parse_simple_instruction(Words words);
  Result<void> parse_instruction(Words words);
  size_t salvage_instruction(size_t at, std::vector<Damage>& damage);
  OperandContext context_of(Words words) const;
  uint32_t sparse_def(uint32_t id) const;

  Header header_;
  Words words_;
  std::vector<uint32_t> swapped_;
  std::vector<Instruction> instructions_;
  std::vector<Operand> operands_;  // has room for one in each word
  uint32_t operand_count_ = 0;
  // One more than the definition's index. Ids beyond the module's length in words go in the map.
  std::vector<uint32_t> dense_defs_;
  std::unordered_map<uint32_t, uint32_t> sparse_defs_;
};

}  // namespace spry::binary
