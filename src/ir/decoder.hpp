// The reader's first step: one instruction's words to an Inst. Only reader.cpp includes this; it is
// a header so that the two inline into one loop.
#pragma once

#include <optional>

#include "binary/operands.hpp"
#include "ir/debug.hpp"
#include "ir/io.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {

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
  Insts all() const { return slots_; }

 private:
  size_t dense_size_;  // zero if the ids are hashed
  std::span<Inst*> slots_;
};

class Decoder {
  using Words = binary::Words;
  using ExtSet = grammar::ExtSet;
  using OperandKind = grammar::OperandKind;

 public:
  Decoder(Module& module, size_t words, Arena& scratch)
      : module_(module),
        ids_(scratch, module.header.bound, words),
        unknown_words_(scratch),
        late_types_(scratch),
        is_id_(static_cast<bool*>(
            scratch.allocate(std::min<size_t>(words, binary::kMaxInstructionWords)))) {}

  /// `words` is one instruction, at word `at` of the module. Null if it is malformed; see `error`.
  [[gnu::always_inline]] Inst* decode(Words words, size_t at) {
    at_ = at;
    const Op op = binary::opcode_of(words[0]);
    Layout layout;
    Inst* inst =
        fits_outline(op, words, layout) ? build(op, words, layout) : decode_by_grammar(op, words);
    return bad_id_ ? fail_on_id(op) : inst;
  }

  const Error& error() const { return error_; }
  /// If the last instruction was a name or a decoration, its target, which is not among its
  /// arguments.
  Inst* target() const { return target_; }

  /// Call at the end of the module. Checks that each id is defined, and each result type a type.
  Result<void> finish() {
    pin_what_unknown_words_name();
    if (undefined_ > 0) return first_undefined();
    for (const Inst* inst : late_types_) {
      if (!inst->type->is(kType))
        return error_at(inst,
                        concat("has the result type %", inst->type->id, ", which is not a type"));
    }
    return {};
  }

  void pin_all() const {
    for (Inst* inst : ids_.all()) {
      if (inst) inst->set(kPinned);
    }
  }

 private:
  static constexpr bool is_annotation(Op op) {
    switch (op) {
      case Op::Name:
      case Op::MemberName:
      case Op::Decorate:
      case Op::MemberDecorate:
      case Op::DecorateId:
      case Op::DecorateString:
      case Op::MemberDecorateString:
      case Op::MemberDecorateIdEXT: return true;
      default: return false;
    }
  }

  static bool marks_volatile(OperandKind kind, uint32_t mask) {
    return (kind == OperandKind::MemoryAccess && (mask & uint32_t(MemoryAccess::Volatile))) ||
           (kind == OperandKind::ImageOperands && (mask & uint32_t(ImageOperands::VolatileTexel)));
  }

  static uint16_t ext_inst_traits(ExtSet set, const Inst* inst) {
    if (grammar::is_debug_info(set)) return kDebug;
    if (set != ExtSet::OpenCl && set != ExtSet::AmdTrinaryMinMax) return 0;
    const Insts args = inst->args();
    return std::any_of(args.begin(), args.end(), [](Inst* arg) { return is_pointer(arg->type); })
               ? 0
               : kPure;
  }

  template <class... Parts>
  [[gnu::cold]] std::nullptr_t fail(const Parts&... parts) {
    error_ = Error{concat(parts...), at_};
    return nullptr;
  }

  [[gnu::cold]] Inst* fail_on_id(Op op) {
    return fail(grammar::name(op), " has the id ", *bad_id_,
                ", but ids lie above 0 and below the bound ", module_.header.bound);
  }

  /// The instruction of an id, which is blank until its definition is read.
  Inst* mention(uint32_t id) {
    Inst* known = ids_.find_quickly(id);
    return known ? known : mention_first(id);
  }

  Inst* mention_first(uint32_t id) {
    if (id == 0 || id >= module_.header.bound) {
      bad_id_ = id;
      return module_.none();
    }
    Inst*& inst = ids_[id];
    if (!inst) {
      inst = module_.allocate();
      inst->id = id;
      inst->slot = uint32_t(at_);
      ++undefined_;
    }
    return inst;
  }

  binary::OperandContext context_of(Op op, Words words) {
    binary::OperandContext context;
    if (op == Op::Switch && words.size() > 1) {
      const Inst* type = mention(words[1])->type;
      if (type->op == Op::TypeInt && type->literal(0) > 32) {
        context.case_words = (type->literal(0) - 1) / 32 + 1;
      }
    } else if (grammar::is_ext_inst(op) && words.size() > 3) {
      const Inst* import = mention(words[3]);
      if (import->op != Op::ExtInstImport) return context;
      if (import != last_import_) last_set_ = ext_set_of(last_import_ = import);
      context.ext_set = last_set_;
    }
    return context;
  }

  /// Where an instruction's operands lie. Those outside the run of literals are ids.
  struct Layout {
    uint32_t first_operand = 1;
    uint32_t literals_begin = 0;
    uint32_t literals_end = 0;
    uint32_t literal_count = 0;  // less than the run's length if ids are mixed in
  };

  static bool is_plain(OperandKind kind, uint32_t value) {
    return value < 64 && (grammar::small_enumerants(kind).plain >> value & 1) &&
           !marks_volatile(kind, value);
  }

  static bool takes_one_word(uint32_t decoration, uint32_t word) {
    if (Decoration(decoration) == Decoration::BuiltIn) return is_plain(OperandKind::BuiltIn, word);
    return decoration < 64 &&
           (grammar::small_enumerants(OperandKind::Decoration).with_number >> decoration & 1);
  }

  /// Most instructions fit their opcode's outline, which spares them the grammar.
  [[gnu::always_inline]] static bool fits_outline(Op op, Words words, Layout& layout) {
    using grammar::Outline;
    if (!grammar::outline(op)) return false;
    const Outline& outline = *grammar::outline(op);
    const auto size = uint32_t(words.size());
    if (outline.length == 0 || size < outline.length) return false;
    uint32_t end = uint32_t{outline.literals_at} + outline.literals;
    if (outline.enumerant != OperandKind::LiteralInteger &&
        !is_plain(outline.enumerant, words[end - 1])) {
      layout = {outline.first_operand, outline.literals_at, size, size - outline.literals_at};
      return outline.enumerant == OperandKind::Decoration && size == end + 1 &&
             takes_one_word(words[end - 1], words[end]);
    }
    if (outline.tail == Outline::None && size != outline.length) return false;
    if (outline.tail == Outline::String &&
        binary::string_words(words.subspan(end - 1)) != size - end + 1)
      return false;
    if (outline.tail >= Outline::Literals) end = size;
    layout = {outline.first_operand, outline.literals_at, end, end - outline.literals_at};
    return true;
  }

  Inst* decode_by_grammar(Op op, Words words) {
    const binary::OperandContext context = context_of(op, words);
    Layout layout;
    bool is_volatile = false;
    const auto add_literals = [&](uint32_t offset, uint32_t size) {
      if (!layout.literal_count) layout.literals_begin = offset;
      layout.literals_end = offset + size;
      layout.literal_count += size;
    };
    const binary::DecodeStatus status =
        binary::decode_operands(words, context, [&](binary::Operand operand) {
          const bool is_id = grammar::is_id(operand.kind);
          std::fill_n(is_id_ + operand.offset, operand.size, is_id);
          layout.first_operand +=
              operand.kind == OperandKind::IdResultType || operand.kind == OperandKind::IdResult;
          if (is_id) return;
          add_literals(operand.offset, operand.size);
          is_volatile |= marks_volatile(operand.kind, words[operand.offset]);
        });
    if (!status.ok() && !status.unknown()) return fail(binary::describe(status, words));
    if (status.unknown()) {
      // The words from the fault on are kept as literals; an unknown opcode's first is one of them.
      if (status.offset == 0) layout.first_operand = 0, op = kUnknownOp;
      add_literals(status.offset, uint32_t(words.size()) - status.offset);
      std::fill(is_id_ + status.offset, is_id_ + words.size(), false);
    }
    if (!layout.literal_count) layout.literals_begin = layout.literals_end = uint32_t(words.size());

    const bool is_extended = context.ext_set == ExtSet::Glsl && status.ok() && op == Op::ExtInst;
    Inst* inst = is_extended ? build_glsl(words) : build(op, words, layout);
    if (!inst) return nullptr;
    if (grammar::is_ext_inst(inst->op)) inst->traits = ext_inst_traits(context.ext_set, inst);
    if (is_volatile || status.unknown()) inst->traits &= kTerminator;
    if (status.unknown()) {
      unknown_words_.push_back(words.subspan(status.offset + 1));
      (target_ ? target_ : inst)->set(kPinned);
      module_.facts.has_unknown = true;
    }
    return inst;
  }

  /// The instruction, without operands. `first_operand` tells if it has a type and a result.
  [[gnu::always_inline]] Inst* define(Op op, Words words, uint32_t first_operand) {
    Inst* inst = first_operand > 1 ? mention(words[first_operand - 1]) : module_.allocate();
    if (bad_id_) return nullptr;
    if (inst->op != Op::Nop) {
      return fail("%", inst->id, " is defined twice; the first definition is at word ", inst->slot);
    }
    inst->set_op(op);
    inst->slot = uint32_t(at_);
    if (first_operand > 1) {
      inst->set(kHasResult);
      --undefined_;
    }
    if (first_operand > 2) {
      inst->type = mention(words[1]);
      if (!inst->type->is(kType)) late_types_.push_back(inst);
    }
    return inst;
  }

  [[gnu::always_inline]] Inst* build(Op op, Words words, const Layout& layout) {
    Inst* inst = define(op, words, layout.first_operand);
    if (!inst) return nullptr;
    uint32_t at = layout.first_operand;
    target_ = at == 1 && is_annotation(op) ? mention(words[at++]) : nullptr;
    if (layout.literal_count == 0) return with_args(inst, words.subspan(at));
    const uint32_t begin = std::max(layout.literals_begin, at);
    const bool is_mixed = layout.literals_end - layout.literals_begin != layout.literal_count;
    if (is_mixed && op != Op::Switch) inst->set(kInterleaved);
    module_.allocate_operands(inst, words.size() - at - layout.literal_count, layout.literal_count);
    inst->args_before_literals = uint16_t(begin - at);

    Inst** arg = inst->operands;
    uint32_t* literal = inst->literals().data();
    for (; at < begin; ++at) *arg++ = mention(words[at]);
    if (is_mixed) {
      for (; at < layout.literals_end; ++at) {
        if (is_id_[at]) {
          *arg++ = mention(words[at]);
          continue;
        }
        if (op != Op::Switch) *(literal - layout.literal_count) = uint32_t(arg - inst->operands);
        *literal++ = words[at];
      }
    } else {
      for (const uint32_t end = at + layout.literal_count; at < end; ++at) *literal++ = words[at];
    }
    for (; at < words.size(); ++at) *arg++ = mention(words[at]);
    return inst;
  }

  [[gnu::always_inline]] Inst* with_args(Inst* inst, Words ids) {
    module_.allocate_operands(inst, ids.size(), 0);
    Inst** arg = inst->operands;
    for (const uint32_t id : ids) *arg++ = mention(id);
    return inst;
  }

  Inst* build_glsl(Words words) {
    Inst* inst = define(glsl(GlslOp(words[4])), words, 3);
    module_.glsl_import = mention(words[3]);
    target_ = nullptr;
    return inst ? with_args(inst, words.subspan(5)) : nullptr;
  }

  /// Any word of an unknown instruction may use an id, or be the definition that is missing.
  void pin_what_unknown_words_name() {
    for (const Words words : unknown_words_) {
      for (const uint32_t word : words) {
        Inst* named = word > 0 && word < module_.header.bound ? ids_[word] : nullptr;
        if (!named) continue;
        named->set(kPinned);
        if (named->op != Op::Nop) continue;
        named->op = kUnknownOp;
        named->traits = kType;
        named->slot = 0;
        module_.globals.push_back(named);
        --undefined_;
      }
    }
  }

  Error first_undefined() const {
    const Inst* first = nullptr;
    for (const Inst* inst : ids_.all()) {
      if (inst && inst->op == Op::Nop && (!first || inst->slot < first->slot)) first = inst;
    }
    return Error{concat("%", first->id, " is used here, but never defined"), first->slot};
  }

  Module& module_;
  IdTable ids_;
  Vec<Words> unknown_words_;
  Vec<Inst*> late_types_;  // instructions whose result type was no type yet when they were read
  size_t undefined_ = 0;
  std::optional<uint32_t> bad_id_;
  Error error_;
  const Inst* last_import_ = nullptr;
  ExtSet last_set_ = ExtSet::Unknown;

  // Of the instruction at hand.
  size_t at_ = 0;
  Inst* target_ = nullptr;
  bool* is_id_;  // for each word, if the grammar decoded it
};

}  // namespace spry::ir
