// The builder's state. It writes words straight into one buffer for each section.
//
// `emit` is the one checked way in. `code` and `declare` are short cuts past it, for an opcode and
// for a declaration that it has seen already.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "binary/words.hpp"
#include "builder/layout.hpp"
#include "builder/numbers.hpp"
#include "spry/builder.hpp"
#include "support/arena.hpp"
#include "support/hash_index.hpp"
#include "support/strings.hpp"

namespace spry::builder {

class Folder;

struct Buffer : Vec<uint32_t> {
  using Vec::Vec;

  void add(Operands words) { std::copy(words.begin(), words.end(), extend(words.size())); }
  void insert(size_t at, Operands words);
  Operands view() const { return {data(), size()}; }
};

/// The ids of the declarations that are made only once. A lookup allocates nothing.
class Interner {
 public:
  struct Key {
    Op op;
    Id type;
    Operands operands;
  };

  Interner(Arena& arena, HashIndex& index) : words_(arena), index_(index) {
    index.reset(std::max<size_t>(index.size() + 1, 256));
  }

  /// Null if it is not there. The id is zero for an instruction with no result.
  [[gnu::always_inline]] const Id* find(const Key& key) const {
    const uint32_t at = index_.find(hash_of(key), [&](uint32_t other) {
      const uint32_t* words = &words_[other];
      bool equal = words[0] == uint32_t(key.op) && words[1] == key.type.value &&
                   words[2] == key.operands.size();
      for (size_t i = 0; equal && i < key.operands.size(); ++i)
        equal = words[3 + i] == key.operands[i];
      return equal;
    });
    return at ? reinterpret_cast<const Id*>(&words_[at - 1]) : nullptr;
  }

  /// `key` is not there yet.
  void add(const Key& key, Id id) {
    index_.intern(hash_of(key), words_.size() + 1, [](uint32_t) { return false; });
    words_.add({id, key.op, key.type, uint32_t(key.operands.size())});
    words_.add(key.operands);
  }

 private:
  static uint64_t hash_of(const Key& key) {
    return hash_words(key.operands, uint64_t{key.type.value} << 32 | uint32_t(key.op) << 16);
  }

  Buffer words_;  // for each: the id, the opcode, the type, the number of operands, and those
  HashIndex& index_;
};

/// What is known about an id.
struct Definition {
  enum Flag : uint8_t {
    kType = 1 << 0,
    kInterned = 1 << 1,
    kVariant = 1 << 2,  // see NumberType
    /// Is, or may become, a global variable or a function, and is not in `uses` of this function.
    kWatched = 1 << 3,
    kVisited = 1 << 4,  // by the walk from an entry point
  };

  Id type;
  /// A scalar type's width, a variable's storage class, an import's set, or a
  /// function's index.
  uint32_t detail = 0;
  uint16_t opcode = 0;  // OpNop while the id is only reserved
  uint16_t flags = 0;

  Op op() const { return Op(opcode); }
  bool is_variable() const { return op() == Op::Variable || op() == Op::UntypedVariableKHR; }
  NumberType as_number_type() const { return {op(), detail, (flags & kVariant) != 0}; }
};

/// An if, a loop or a switch that has begun and not ended.
struct Construct {
  enum Kind : uint8_t { If, Loop, Switch, Conditional };

  Kind kind;
  bool in_second_part = false;  // the else or the continue construct
  uint32_t branch_at = 0;       // where the header's branch is, or will be, in `body`
  Id merge;
  Id header;
  Id continue_target;
  Id selector;
  Id default_label;
  Id case_label;            // the latest
  uint32_t first_case = 0;  // in `cases`
};

struct Case {
  Literal value;
  Id label;
};

/// What the words after an instruction's leading ids are.
enum class Tail : uint8_t { Ids, Literals };

inline Operands words_of(Ids ids) {
  return {reinterpret_cast<const uint32_t*>(ids.data()), ids.size()};
}

class Core {
 public:
  Core(Arena& memory, HashIndex& index, const BuilderOptions& settings);

  Id emit(Op op, Id type, Operands operands, Id reserved = {});
  Id emit_joined(Op op, Id type, Operands head, Operands tail);
  Id code(Op op, Id type, Operands ids, Operands tail = {}, Tail kind = Tail::Ids);
  // The commonest lengths, which have no loops.
  Id code1(Op op, Id type, Id operand);
  Id code2(Op op, Id type, Id first, Id second);
  /// Inlined, so that a lookup of a known length has no loops.
  [[gnu::always_inline]] Id declare(Op op, Id type, Operands operands) {
    const Id* found = interned_.find({op, type, operands});
    return found ? *found : emit(op, type, operands);
  }
  [[gnu::always_inline]] Id declare(Op op, Operands operands, TypeDecorations decorations,
                                    Id reserved) {
    if (!decorations.empty()) return declare_decorated(op, operands, decorations, reserved);
    return reserved ? emit(op, {}, operands, reserved) : declare(op, {}, operands);
  }

  /// The parts as one list, which lasts until the next `join`. Absent ones are left out.
  template <class... Parts>
  Operands join(Operands head, Parts... parts) {
    joined_.clear();
    (add_part(head), ..., add_part(parts));
    return joined_.view();
  }

  Id new_id() {
    ++undefined;
    *definitions.extend(1) = {.flags = Definition::kWatched};
    return Id(definitions.size() - 1);
  }
  /// A blank one for an id that is not this builder's.
  const Definition& definition(Id id) const {
    return definitions[id.value < definitions.size() ? id.value : 0];
  }

  /// Adds to `body` with no checks.
  void put(Op op, std::initializer_list<Word> operands) {
    uint32_t* at = body.extend(1 + operands.size());
    *at++ = binary::first_word(op, 1 + operands.size());
    for (const Word word : operands) *at++ = word.value;
    in_block = !grammar::is_terminator(op);
  }
  /// Begins a block. A label that is no id stays open until `current_block` asks for it.
  void put_label(Id label) {
    put(Op::Label, {label});
    label_at = body.size() - 1;
    if (!label) return;
    definitions[label.value] = {.opcode = uint16_t(Op::Label)};
    --undefined;
  }
  Id current_block();

  /// Keeps the first misuse, under the name of `call` or else of the opcode's method. Gives no id.
  Id fail(Op op, std::string_view reason);
  /// Notes something that the module needs a capability or an extension for.
  void need(const grammar::Availability& availability);

  Buffer& section(Section which) { return sections_[size_t(which)]; }

  Arena& arena;
  const BuilderOptions options;
  std::optional<Error> error;
  const char* call = nullptr;  // the helper that is running
  Vec<Definition> definitions;
  size_t undefined = 0;
  Id glsl_import;
  Folder* folder = nullptr;
  Vec<const grammar::Availability*> needs;

  /// The finished definitions follow their section, which holds the declarations. They lie apart,
  /// since one buffer for them would be copied as it grew.
  Vec<Operands> functions;
  /// The watched ids that each function names: function i has [use_starts[i], use_starts[i + 1]).
  Vec<Id> uses;
  Vec<uint32_t> use_starts;

  // The function that is being built.
  Id function;
  Buffer body;
  bool in_block = false;
  uint32_t label_at = 0;  // of the last block's label, in `body`
  Vec<Construct> constructs;
  Vec<Case> cases;

 private:
  Id declare_decorated(Op op, Operands operands, TypeDecorations decorations, Id reserved);
  bool has_short_cut(Op op, Id type) const;
  bool is_plain(uint32_t id) const;
  template <class... Each>
  Id code_of(Op op, Id type, Each... ids);
  template <class... Each>
  [[gnu::noinline]] Id code_of_list(Op op, Id type, Each... ids);
  [[gnu::always_inline]] inline Id write_code(Op op, Id type, Operands ids, Operands tail);
  void watch(Op op, uint32_t id);
  Id fail_on_id(Op op, uint32_t id);

  bool check(const grammar::InstructionInfo& info, Id type, Operands operands, Id reserved);
  bool may_decorate(Op op, Operands operands);
  Buffer* place(const grammar::InstructionInfo& info, Operands operands);
  Buffer* place_in_function(Op op);
  Id define(const grammar::InstructionInfo& info, Id type, Operands operands, Id reserved);
  void after_code(const grammar::InstructionInfo& info, Id result);
  void end_function();

  void add_part(Operands words);
  void add_part(Id optional);
  void add_part(std::string_view text);

  Interner interned_;
  std::span<Buffer> sections_;
  Buffer locals_;
  uint32_t locals_at_ = 0;  // in `body`; zero before the first block
  bool in_graph_ = false;
  /// For each opcode that `code` may write itself, the words before its operands; else zero.
  std::array<uint8_t, grammar::kOpcodeBound> short_cuts_ = {};

  Buffer joined_;
  // The instruction that `check` saw last.
  Buffer encoded_, ids_, literals_;
  grammar::ExtSet ext_set_ = grammar::ExtSet::Unknown;
};

/// Makes the misuses during its lifetime those of a helper.
class Call {
 public:
  Call(Core& core, const char* name) : core_(core) { core.call = name; }
  Call(const Call&) = delete;
  ~Call() { core_.call = nullptr; }

 private:
  Core& core_;
};

}  // namespace spry::builder

namespace spry {

struct Builder::State {
  Arena arena;
  HashIndex index;
  std::optional<builder::Core> core;
  std::vector<uint32_t> module;
};

}  // namespace spry
