// An index over a module's words: each id's definition, names and decorations. Reflection looks at
// few instructions, so nothing is decoded until it is asked for, and no access leaves the words.
#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "binary/words.hpp"
#include "grammar/grammar.hpp"
#include "support/arena.hpp"

namespace spry::reflection {

using binary::Words;

/// One instruction, whose length is known to fit the module.
struct Instruction {
  const uint32_t* data = nullptr;
  Op op = Op::Nop;
  uint16_t size = 0;

  Instruction() = default;
  explicit Instruction(const uint32_t* at)
      : data(at), op(binary::opcode_of(*at)), size(uint16_t(binary::length_of(*at))) {}

  /// Word `i`, counting the opcode's as 0. Zero past the end, which is never an id.
  uint32_t word(size_t i) const { return i < size ? data[i] : 0; }
  Words from(size_t i) const { return i < size ? Words(data + i, size - i) : Words(); }
};

/// A name, a decoration, an execution mode, or the use of a decoration group.
struct Annotation {
  const uint32_t* data;
  Annotation* next;
  std::optional<uint32_t> member;  // that a group is applied to
};

/// What is known of an id. The instruction is empty if none defines it.
struct Def : Instruction {
  enum Role : uint8_t { Other, HandleType, Handle, Function };  // see uses.cpp

  Role role = Other;
  uint8_t access = 0;  // made through a local handle
  bool is_type = false;
  bool is_local = false;
  uint32_t mark = 0;
  uint32_t row = 0;                   // from 1, in the table of the step that deals with its kind
  Annotation* annotations = nullptr;  // in the module's order
};

inline bool is_array(const Def& type) {
  return type.op == Op::TypeArray || type.op == Op::TypeRuntimeArray;
}
inline bool is_pointer(const Def& type) {
  return type.op == Op::TypePointer || type.op == Op::TypeUntypedPointerKHR;
}
inline bool is_global_variable(const Def& def) {
  return (def.op == Op::Variable || def.op == Op::UntypedVariableKHR) && !def.is_local;
}

/// The variables that an OpEntryPoint lists.
inline Words interface_of(const Instruction& entry_point) {
  return entry_point.from(3 + binary::string_words(entry_point.from(3)));
}

/// After a fault it goes on with empty stand-ins, so that callers need look at `error` only once.
class Index {
 public:
  /// Reads up to the first function. `words` are in the host's byte order.
  Index(Words words, uint32_t bound, Arena& scratch);

  /// Takes any number.
  Def& operator[](uint32_t id) { return id < dense_.size() ? dense_[id] : sparse(id); }
  /// The type in word `i`. Unless it is a pointer it comes before `user`, so types have no cycles.
  Def& type_in(const Instruction& user, size_t i) {
    Def& type = (*this)[user.word(i)];
    const bool is_sound = type.is_type && (type.data < user.data || is_pointer(type));
    return is_sound ? type : bad_type(user, i);
  }
  Def& none() { return none_; }

  /// Takes the first instruction off `rest`, which is not empty.
  Instruction next(Words& rest) {
    const Instruction inst(rest.data());
    if (size_t{inst.size} - 1 >= rest.size()) [[unlikely]] {
      fail(binary::bad_length(words, words.size() - rest.size()));
      rest = {};
      return {};
    }
    rest = rest.subspan(inst.size);
    return inst;
  }
  /// Makes `inst` the definition of the id in its word `i`.
  Def& define(const Instruction& inst, size_t i) {
    const uint32_t id = inst.word(i);
    Def* def = id && id < bound_ ? &(*this)[id] : nullptr;
    if (!def || def->data) [[unlikely]]
      def = &bad_result(inst, id);
    static_cast<Instruction&>(*def) = inst;
    return *def;
  }

  /// These keep the first error.
  [[gnu::cold]] void fail(Error fault);
  [[gnu::cold]] void fail(const Instruction& inst, std::string_view reason);

  const Words words;
  Words functions;            // from the first one on
  Vec<Instruction> preamble;  // capabilities and extensions
  Vec<Instruction> entry_points;
  Vec<Instruction> unknown;  // what the grammar lacks, before the functions
  Vec<Def*> types;
  Vec<Def*> variables;
  Vec<Def*> spec_constants;  // the scalars that are not computed
  Vec<Def*> composites;      // and the other constants that may be vectors
  std::optional<Error> error;

 private:
  void declare(const Instruction& inst);
  void annotate(const Instruction& inst);
  Def& sparse(uint32_t id);
  [[gnu::cold]] Def& bad_type(const Instruction& user, size_t i);
  [[gnu::cold]] Def& bad_result(const Instruction& inst, uint32_t id);

  Arena& scratch_;
  uint32_t bound_;
  // The size of these follows the module's length, and not its claimed bound.
  std::span<Def> dense_;
  std::map<uint32_t, Def> sparse_;
  Def beyond_bound_;
  Def none_;
};

}  // namespace spry::reflection
