// The reader's first step: one instruction's words to an Inst. The common layouts are decoded here,
// so that they inline into the reader's loops. The rest goes by the grammar, in decoder.cpp.
#pragma once

#include <optional>

#include "binary/operands.hpp"
#include "ir/io.hpp"

namespace spry::ir {

/// The module's first mark. While reading, it is on what is not, or not yet, defined as a global.
inline constexpr uint32_t kNotGlobal = 1;

/// The instruction of each id. Its size follows the module's length, not the claimed bound.
class IdTable {
 public:
  IdTable(Arena& scratch, uint32_t bound, size_t words)
      : dense_size_(bound <= 4 * words ? bound : 0),
        slots_(scratch.array<Inst*>(dense_size_ ? bound : std::bit_ceil(2 * words))) {}

  /// `id` is below the bound.
  Inst*& operator[](uint32_t id) const {
    if (dense_size_) return slots_[id];
    for (size_t i = id * 0x9e3779b97f4a7c15 >> 32;; ++i) {
      Inst*& slot = slots_[i & (slots_.size() - 1)];
      if (!slot || slot->id == id) return slot;
    }
  }
  /// May miss, but takes any number.
  Inst* find_quickly(uint32_t id) const { return id < dense_size_ ? slots_[id] : nullptr; }
  /// Whether it is quick to see that `id` is legal and has no instruction. `set` then gives it one.
  bool is_free(uint32_t id) const { return id < dense_size_ && !slots_[id] && id != 0; }
  Inst* set(uint32_t id, Inst* inst) const {
    inst->id = id;
    return slots_[id] = inst;
  }
  Insts all() const { return slots_; }

 private:
  size_t dense_size_;  // zero if the ids are hashed
  std::span<Inst*> slots_;
};

/// After a fault it goes on with stand-ins, so that callers need look only once, at `finish`.
class Decoder {
  using Words = binary::Words;
  using Outline = grammar::Outline;
  using OperandKind = grammar::OperandKind;

 public:
  Decoder(Module& module, Words words, Arena& scratch);

  /// `words` is one instruction of the module, and no annotation. It is an OpNop if it is
  /// malformed.
  Inst* decode(Op op, Words words);

  // These two give null for all but the commonest instructions in their plainest forms. There one
  // jump leads to straight code, where `decode` has several branches to mispredict.

  /// A type, a constant or a variable.
  [[gnu::always_inline]] Inst* decode_common_global(Op op, Words words) {
    if (words.size() != 4) return nullptr;
    words = words.first(4);
    switch (op) {
      case Op::Variable:
        if (!is_plain(OperandKind::StorageClass, words[3])) return nullptr;
        [[fallthrough]];
      case Op::Constant: return value(op, words, 3);
      case Op::TypePointer:
        if (!is_plain(OperandKind::StorageClass, words[2])) return nullptr;
        return as_type(with_operands(define(op, words, 2), words, 2, 2, 3));
      case Op::TypeVector: return as_type(with_operands(define(op, words, 2), words, 2, 3, 4));
      default: return nullptr;
    }
  }

  /// An instruction that computes, loads or stores.
  [[gnu::always_inline]] Inst* decode_common_code(Op op, Words words) {
    const size_t size = words.size();
    switch (op) {
      case Op::Load: return size == 4 ? value(op, words.first(4), 4) : nullptr;
      case Op::Store:
        return size == 3 ? with_operands(define(op, words, 1), words, 1, 3, 3) : nullptr;
      case Op::CompositeExtract: return size == 5 ? value(op, words.first(5), 4) : nullptr;
      case Op::VectorShuffle: return size > 5 ? value(op, words, 5) : nullptr;
      case Op::Variable:
        if (size != 4 || StorageClass(words[3]) != StorageClass::Function) return nullptr;
        return value(op, words.first(4), 3);
      default: break;
    }
    const Outline* outline = grammar::outline(op);
    if (!outline || !outline->is_value_of_ids || !(traits_of(op) & kRepeatable)) return nullptr;
    return has_length(*outline, size) ? with_args(define(op, words, 3), words, 3) : nullptr;
  }

  /// A name or a decoration. Its first operand is the `target`, and is not among its arguments.
  [[gnu::always_inline]] Inst* decode_annotation(Op op, Words words, Inst*& target) {
    target = words.size() > 1 ? mention(words, 1) : module_.none();
    if (!is_literal_annotation(op, words)) return decode_by_grammar(op, words, target);
    return with_operands(define(op, words, 1), words, 2, 2, words.size());
  }

  /// Keeps the error that lies first.
  [[gnu::cold]] void fail(Error error);

  /// Call at the end of the module. Checks that each id is defined, and each result type a type.
  Result<void> finish();
  const std::optional<Error>& error() const { return error_; }

  void pin_all() const;

 private:
  static bool marks_volatile(OperandKind kind, uint32_t mask) {
    return (kind == OperandKind::MemoryAccess && (mask & uint32_t(MemoryAccess::Volatile))) ||
           (kind == OperandKind::ImageOperands && (mask & uint32_t(ImageOperands::VolatileTexel)));
  }

  static bool is_plain(OperandKind kind, uint32_t value) {
    return value < 64 && (grammar::small_enumerants(kind).plain >> value & 1) &&
           !marks_volatile(kind, value);
  }

  static bool has_length(const Outline& outline, size_t size) {
    const size_t most_extra = outline.tail == Outline::None ? 0 : binary::kMaxInstructionWords;
    return size - outline.length <= most_extra;
  }

  /// Most instructions fit their opcode's outline, which spares them the grammar.
  [[gnu::always_inline]] static bool fits(const Outline& outline, Words words) {
    if (outline.length == 0 || !has_length(outline, words.size())) return false;
    if (!outline.literals) return true;
    const size_t last = outline.literals_at + outline.literals - 1;
    if (outline.enumerant != OperandKind::LiteralInteger &&
        !is_plain(outline.enumerant, words[last]))
      return false;
    return outline.tail != Outline::String || is_string(words.subspan(last));
  }

  static bool is_string(Words words) { return binary::string_words(words) == words.size(); }

  /// Whether it is a well-formed name, or one of the commonest decorations.
  [[gnu::always_inline]] static bool is_literal_annotation(Op op, Words words) {
    const size_t at = 2 + (op == Op::MemberName || op == Op::MemberDecorate);
    if (words.size() <= at) return false;
    if (op == Op::Name || op == Op::MemberName) return is_string(words.subspan(at));
    if (op != Op::Decorate && op != Op::MemberDecorate) return false;
    const uint32_t kind = words[at];
    if (words.size() != at + 2)
      return words.size() == at + 1 && is_plain(OperandKind::Decoration, kind);
    if (Decoration(kind) == Decoration::BuiltIn)
      return is_plain(OperandKind::BuiltIn, words[at + 1]);
    return kind < 64 &&
           (grammar::small_enumerants(OperandKind::Decoration).with_number >> kind & 1);
  }

  uint32_t offset_of(Words words) const { return uint32_t(words.data() - words_.data()); }

  /// The instruction of the id in word `i`, which is blank until its definition is read.
  Inst* mention(Words words, size_t i) {
    Inst* known = ids_.find_quickly(words[i]);
    return known ? known : mention_first(words, i);
  }
  Inst* mention_first(Words words, size_t i);
  /// The blank instruction for a result id that `find_quickly` does not show to be new.
  Inst* define_mentioned(Words words, size_t i);

  /// The instruction, without operands. `first_operand` tells if it has a type and a result.
  [[gnu::always_inline]] Inst* define(Op op, Words words, size_t first_operand) {
    Inst* inst = nullptr;
    if (first_operand == 1) {
      inst = module_.allocate();
    } else {
      const uint32_t id = words[first_operand - 1];
      inst = ids_.is_free(id) ? ids_.set(id, module_.allocate())
                              : define_mentioned(words, first_operand - 1);
      inst->set(kHasResult);
    }
    inst->set_op(op);
    word_offset(inst) = offset_of(words);
    if (first_operand > 2) {
      inst->type = mention(words, 1);
      if (!inst->type->is(kType)) [[unlikely]]
        late_types_.push_back(inst);
    }
    return inst;
  }

  /// Gives it the words from `first` on, which are all ids.
  [[gnu::always_inline]] Inst* with_args(Inst* inst, Words words, size_t first) {
    Inst** arg = inst->operands = module_.arena.uninitialized<Inst*>(words.size() - first);
    inst->arg_count = uint16_t(words.size() - first);
    for (size_t i = first; i < words.size(); ++i) *arg++ = mention(words, i);
    return inst;
  }

  /// Likewise, where the words from `begin` to `end` are literals.
  [[gnu::always_inline]] Inst* with_operands(Inst* inst, Words words, size_t first, size_t begin,
                                             size_t end) {
    module_.allocate_operands(inst, words.size() - first - (end - begin), end - begin);
    inst->args_before_literals = uint16_t(begin - first);
    Inst** arg = inst->operands;
    binary::copy_words(words.subspan(begin, end - begin), inst->literals().data());
    for (size_t i = first; i < begin; ++i) *arg++ = mention(words, i);
    for (size_t i = end; i < words.size(); ++i) *arg++ = mention(words, i);
    return inst;
  }

  /// One with a type and a result, then ids, then literals from the word `literals` on.
  [[gnu::always_inline]] Inst* value(Op op, Words words, size_t literals) {
    return with_operands(define(op, words, 3), words, 3, literals, words.size());
  }
  static Inst* as_type(Inst* inst) { return inst->traits |= kType, inst; }

  Inst* decode_irregular(Op op, Words words);
  static bool ends_with_two_literals(Op op, Words words);
  /// `target` is null unless it is an annotation.
  Inst* decode_by_grammar(Op op, Words words, Inst* target);
  Inst* with_mixed_operands(Inst* inst, Words words, size_t first, size_t literal_count);
  grammar::ExtSet ext_set_in(Words words);
  binary::OperandContext context_of(Op op, Words words);
  void pin_what_unknown_words_name();
  Error first_undefined() const;

  Module& module_;
  Words words_;
  IdTable ids_;
  Vec<Words> unknown_words_;
  Vec<Inst*> late_types_;  // instructions whose result type was no type yet when they were read
  size_t undefined_ = 0;
  std::optional<Error> error_;
  const Inst* last_import_ = nullptr;
  grammar::ExtSet last_set_ = grammar::ExtSet::Unknown;
  bool* is_id_;  // for each word of the instruction that the grammar decoded last
};

}  // namespace spry::ir
