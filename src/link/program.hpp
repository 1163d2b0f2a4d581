// The inputs' words in one buffer, with their ids made distinct, and an index over them. Linking
// says which parts stand for which; no id is rewritten until the result is written.
#pragma once

#include <string>
#include <vector>

#include "binary/parsed_module.hpp"
#include "grammar/sections.hpp"
#include "spry/linker.hpp"
#include "support/strings.hpp"

namespace spry::linker {

using binary::Words;
using grammar::Section;

/// What stays or goes as one: a function, or an instruction with those that continue it.
struct Part {
  Op op;  // of its first instruction that is no OpLine
  Section section;
  bool is_dropped = false;
  uint32_t input = 0;
  uint32_t begin = 0;  // in Program::words
  uint32_t end = 0;
  uint32_t id = 0;         // its first result, or zero; its others follow in order
  uint32_t next_note = 0;  // for a name or a decoration: the next part that has the same target
};

struct Id {
  uint32_t part = 0;
  uint32_t first_note = 0;
  uint32_t same_as = 0;  // the id that stands for it, if another does
};

struct Program {
  const LinkerOptions& options;
  std::vector<std::string> names;  // of the inputs
  uint32_t version = 0;
  std::vector<uint32_t> words;
  std::vector<uint8_t> is_id;  // by word
  // Entry zero of each stands for "none".
  std::vector<Part> parts = {{Op::Nop, Section::Functions, true}};
  std::vector<Id> ids = {{}};

  uint32_t resolve(uint32_t id) const {
    while (ids[id].same_as) id = ids[id].same_as;
    return id;
  }
  const Part& def(uint32_t id) const { return parts[ids[resolve(id)].part]; }
  const std::string& origin(const Part& part) const { return names[part.input]; }

  Words words_of(const Part& part) const {
    return Words(words).subspan(part.begin, part.end - part.begin);
  }
  /// Word `i` of its main instruction, resolved if it is an id. Zero past the end.
  uint32_t word(const Part& part, uint32_t i) const {
    uint32_t at = part.begin;
    while (at < part.end && binary::opcode_of(words[at]) != part.op)
      at += binary::length_of(words[at]);
    if (at == part.end || i >= binary::length_of(words[at])) return 0;
    return is_id[at + i] ? resolve(words[at + i]) : words[at + i];
  }
  /// The part that an operand names; none if it is no id.
  const Part& operand(const Part& part, uint32_t i) const {
    const uint32_t id = word(part, i);
    return id < ids.size() ? def(id) : parts[0];
  }
  /// The part that gives `id` this decoration, or null.
  const Part* decoration(uint32_t id, Decoration kind) const {
    for (uint32_t note = ids[id].first_note; note; note = parts[note].next_note) {
      if (parts[note].op == Op::Decorate && word(parts[note], 2) == uint32_t(kind))
        return &parts[note];
    }
    return nullptr;
  }

  void push(uint32_t word, bool word_is_id = false) {
    words.push_back(word);
    is_id.push_back(word_is_id);
  }
  void push_copy(uint32_t begin, uint32_t end) {
    for (uint32_t at = begin; at < end; ++at) push(words[at], is_id[at]);
  }
  /// Drops a part, with its names and decorations. `other` stands for its result.
  void replace(Part& part, uint32_t other) {
    part.is_dropped = true;
    if (part.id) ids[part.id].same_as = other;
  }
};

inline bool is_variable(const Part& part) {
  return part.op == Op::Variable || part.op == Op::UntypedVariableKHR;
}

inline bool is_pointer(const Part& part) {
  return part.op == Op::TypePointer || part.op == Op::TypeUntypedPointerKHR;
}

template <class... Pieces>
Error cannot_link(const Pieces&... pieces) {
  return {concat(pieces...), {}, ErrorCode::Unsupported};
}

// The steps, in their order.
Result<void> gather(Program& program, const binary::ParsedModule& module);
void merge_duplicates(Program& program);
Result<void> resolve_symbols(Program& program);
Result<void> join_entry_points(Program& program);
Result<void> confine_workgroup_sizes(Program& program);
Result<std::vector<uint32_t>> write(const Program& program);

}  // namespace spry::linker
