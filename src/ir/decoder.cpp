#include "ir/decoder.hpp"

#include "ir/debug.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

using binary::Words;
using grammar::ExtSet;

constexpr size_t kExtInstOperands = 5;  // the word at which they begin

uint16_t ext_inst_traits(ExtSet set, const Inst* inst) {
  if (grammar::is_debug_info(set)) return kDebug;
  if (set != ExtSet::OpenCl && set != ExtSet::AmdTrinaryMinMax) return 0;
  return any_of(inst->args(), [](Inst* arg) { return is_pointer(arg->type); }) ? 0 : kPure;
}

}  // namespace

Decoder::Decoder(Module& module, Words words, Arena& scratch)
    : module_(module),
      words_(words),
      ids_(scratch, module.header.bound, words.size()),
      unknown_words_(scratch),
      late_types_(scratch),
      is_id_(scratch.uninitialized<bool>(
          std::min<size_t>(words.size(), binary::kMaxInstructionWords))) {
  [[maybe_unused]] const uint32_t first_mark = module.new_mark();
  assert(first_mark == kNotGlobal);
}

void Decoder::fail(Error error) {
  if (!error_ || error.word_offset < error_->word_offset) error_ = std::move(error);
}

Inst* Decoder::mention_first(Words words, size_t i) {
  const uint32_t id = words[i];
  if (id == 0 || id >= module_.header.bound) [[unlikely]] {
    fail({concat(grammar::name(binary::opcode_of(words[0])), " has the id ", id,
                 ", but ids lie above 0 and below the bound ", module_.header.bound),
          offset_of(words), ErrorCode::Malformed});
    return module_.allocate();
  }
  Inst*& inst = ids_[id];
  if (!inst) {
    inst = module_.allocate();
    inst->id = id;
    inst->mark = kNotGlobal;
    word_offset(inst) = offset_of(words);
    ++undefined_;
  }
  return inst;
}

Inst* Decoder::define_mentioned(Words words, size_t i) {
  Inst* inst = mention(words, i);
  if (inst->op == Op::Nop) {
    --undefined_;
    inst->mark = 0;
    return inst;
  }
  fail({concat("%", inst->id, " is defined twice; the first definition is at word ",
               word_offset(inst)),
        offset_of(words), ErrorCode::Malformed});
  return module_.allocate();
}

ExtSet Decoder::ext_set_in(Words words) {
  const Inst* import = words.size() > 3 ? mention(words, 3) : module_.none();
  if (import->op != Op::ExtInstImport) return ExtSet::Unknown;
  if (import != last_import_) last_set_ = ext_set_of(last_import_ = import);
  return last_set_;
}

binary::OperandContext Decoder::context_of(Op op, Words words) {
  if (grammar::is_ext_inst(op)) return {.ext_set = ext_set_in(words)};
  const Inst* type =
      op == Op::Switch && words.size() > 1 ? mention(words, 1)->type : module_.none();
  if (type->op != Op::TypeInt || type->literal(0) <= 32) return {};
  return {.case_words = (type->literal(0) - 1) / 32 + 1};
}

Inst* Decoder::decode(Op op, Words words) {
  const Outline* outline = grammar::outline(op);
  if (!outline || !fits(*outline, words)) return decode_irregular(op, words);
  Inst* inst = define(op, words, outline->first_operand);
  if (!outline->literals && outline->tail <= Outline::Ids)
    return with_args(inst, words, outline->first_operand);
  const size_t end =
      outline->tail > Outline::Ids ? words.size() : outline->literals_at + outline->literals;
  return with_operands(inst, words, outline->first_operand, outline->literals_at, end);
}

/// A few instructions are too common for the grammar, though they have no outline.
Inst* Decoder::decode_irregular(Op op, Words words) {
  const size_t size = words.size();
  if (op == Op::Phi && size >= 3 && size % 2 == 1) return with_args(define(op, words, 3), words, 3);
  if (op == Op::ExtInst && size >= kExtInstOperands && ext_set_in(words) == ExtSet::Glsl) {
    const grammar::InstructionInfo* info = grammar::find(ExtSet::Glsl, words[4]);
    if (info && info->operands.size() == size - kExtInstOperands) {
      module_.glsl_import = mention(words, 3);
      return with_args(define(glsl(GlslOp(words[4])), words, 3), words, kExtInstOperands);
    }
  }
  if (op == Op::EntryPoint && size > 3 && is_plain(OperandKind::ExecutionModel, words[1])) {
    if (const size_t name = binary::string_words(words.subspan(3))) {
      for (size_t i = 1; i < size; ++i) is_id_[i] = i == 2 || i >= 3 + name;
      return with_mixed_operands(define(op, words, 1), words, 1, 1 + name);
    }
  }
  if (!ends_with_two_literals(op, words)) return decode_by_grammar(op, words, nullptr);
  const size_t first = op == Op::Load ? 3 : 1;
  return with_operands(define(op, words, first), words, first, size - 2, size);
}

bool Decoder::ends_with_two_literals(Op op, Words words) {
  const size_t size = words.size();
  switch (op) {
    case Op::Load: return size == 6 && MemoryAccess(words[4]) == MemoryAccess::Aligned;
    case Op::Store: return size == 5 && MemoryAccess(words[3]) == MemoryAccess::Aligned;
    case Op::Source: return size == 3 && is_plain(OperandKind::SourceLanguage, words[1]);
    case Op::MemoryModel:
      return size == 3 && is_plain(OperandKind::AddressingModel, words[1]) &&
             is_plain(OperandKind::MemoryModel, words[2]);
    default: return false;
  }
}

Inst* Decoder::decode_by_grammar(Op op, Words words, Inst* target) {
  const binary::OperandContext context = context_of(op, words);
  size_t first_operand = 1;
  size_t literals_begin = words.size();
  size_t literals_end = words.size();
  size_t literal_count = 0;
  bool is_volatile = false;
  bool sees_writes = false;  // a texel that another invocation may have written
  const auto add_literals = [&](size_t offset, size_t size) {
    if (!literal_count) literals_begin = offset;
    literals_end = offset + size;
    literal_count += size;
    for (size_t i = offset; i < literals_end; ++i) is_id_[i] = false;
  };
  const binary::DecodeStatus status =
      binary::decode_operands(words, context, [&](binary::Operand operand) {
        is_id_[operand.offset] = true;
        first_operand +=
            operand.kind == OperandKind::IdResultType || operand.kind == OperandKind::IdResult;
        if (grammar::is_id(operand.kind)) return;
        add_literals(operand.offset, operand.size);
        is_volatile |= marks_volatile(operand.kind, words[operand.offset]);
        sees_writes |= operand.kind == OperandKind::ImageOperands &&
                       (words[operand.offset] & uint32_t(ImageOperands::NonPrivateTexel));
      });
  if (!status.ok() && !status.unknown()) {
    fail({binary::describe(status, words), offset_of(words), status.code()});
    return module_.allocate();
  }
  // The words from the fault on are kept as literals; an unknown opcode's first is one of them.
  if (status.unknown()) add_literals(status.offset, words.size() - status.offset);
  const bool has_unknown_opcode = status.fault == binary::DecodeStatus::UnknownOpcode;

  Inst* inst = define(has_unknown_opcode ? kUnknownOp : op, words, first_operand);
  const size_t first = has_unknown_opcode ? 0 : first_operand + (target != nullptr);
  if (literals_end - literals_begin == literal_count) {
    with_operands(inst, words, first, literals_begin, literals_end);
  } else {
    with_mixed_operands(inst, words, first, literal_count)->args_before_literals =
        uint16_t(literals_begin - first);
  }
  if (grammar::is_ext_inst(op)) inst->traits = ext_inst_traits(context.ext_set, inst);
  if (sees_writes) inst->traits &= ~kRepeatable;
  if (is_volatile || status.unknown()) inst->traits &= kTerminator | kAdjoins;
  if (status.unknown()) {
    unknown_words_.push_back(words.subspan(status.offset + 1));
    (target ? target : inst)->set(kPinned);
    module_.facts.has_unknown = true;
  }
  return inst;
}

Inst* Decoder::with_mixed_operands(Inst* inst, Words words, size_t first, size_t literal_count) {
  if (inst->op != Op::Switch) inst->set(kInterleaved);
  module_.allocate_operands(inst, words.size() - first - literal_count, literal_count);
  uint32_t args = 0;
  size_t literals = 0;
  for (size_t i = first; i < words.size(); ++i) {
    if (is_id_[i]) {
      inst->operands[args++] = mention(words, i);
      continue;
    }
    if (inst->has(kInterleaved)) inst->literal_positions()[literals] = args;
    inst->literals()[literals++] = words[i];
  }
  return inst;
}

Result<void> Decoder::finish() {
  if (error_) return *error_;
  pin_what_unknown_words_name();
  if (undefined_ > 0) return first_undefined();
  for (const Inst* inst : late_types_) {
    if (!inst->type->is(kType))
      return error_at(inst,
                      concat("has the result type %", inst->type->id, ", which is not a type"));
  }
  return {};
}

void Decoder::pin_all() const {
  for (Inst* inst : ids_.all()) {
    if (inst) inst->set(kPinned);
  }
}

/// Any word of an unknown instruction may use an id, or be the definition that is missing.
void Decoder::pin_what_unknown_words_name() {
  for (const Words words : unknown_words_) {
    for (const uint32_t word : words) {
      Inst* named = word > 0 && word < module_.header.bound ? ids_[word] : nullptr;
      if (!named) continue;
      named->set(kPinned);
      if (named->op != Op::Nop) continue;
      named->op = kUnknownOp;
      named->traits = kType;
      word_offset(named) = 0;
      module_.globals.push_back(named);
      --undefined_;
    }
  }
}

Error Decoder::first_undefined() const {
  const Inst* first = nullptr;
  for (const Inst* inst : ids_.all()) {
    if (inst && inst->op == Op::Nop && (!first || word_offset(inst) < word_offset(first)))
      first = inst;
  }
  return Error{concat("%", first->id, " is used here, but never defined"), word_offset(first)};
}

}  // namespace spry::ir
