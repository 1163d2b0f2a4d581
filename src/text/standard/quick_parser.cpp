// A short cut for the lines of standard assembly that disassemblers print: one instruction, with
// single spaces and no comment. It makes no tokens and reports nothing. Any other line, and any
// line with a mistake, is left to the full parser, which would make the same words from these.
#include "text/standard/parser.hpp"

namespace spry::text {
namespace {

using grammar::OperandKind;
using grammar::OperandSpec;
using grammar::Quantifier;

/// The name that starts at `at`, after `prefix` other characters.
[[gnu::always_inline]] inline std::string_view name_at(const char* at, size_t prefix) {
  return {at, prefix + count_name_letters(at + prefix)};
}

/// Whether nothing but a space or a line end follows the name, which is then a whole token.
bool stands_alone(std::string_view name) {
  const char next = name.data()[name.size()];
  return next == ' ' || next == '\n' || next == '\r';
}

class QuickParser {
 public:
  QuickParser(ParseJob& job, Code& code) : symbols_(job.symbols), names_(job.names), code_(code) {}

  const char* run(const char* at, bool note_id_positions) {
    for (Head head = head_at(at); head.opcode;) {
      const char* end = instruction(head);
      if (!end) break;
      end += count_spaces(end, '\r');
      // If the next line is not an instruction, it may be more of this one.
      const Head next = head_at(end);
      if ((!next.opcode && *end != 0) || !commit(head, note_id_positions)) break;
      head = next;
      at = end;
    }
    flush();
    return at;
  }

 private:
  static constexpr size_t kMaxWords = 48;
  static constexpr size_t kBatchWords = 512;

  struct Head {
    std::string_view result;
    const char* opcode = nullptr;  // null if this is not the start of an instruction
  };

  static Head head_at(const char* at) {
    Head head;
    if (*at == '%') {
      head.result = name_at(at, 1);
      at += head.result.size();
      if (head.result.size() == 1 || std::memcmp(at, " = ", 3) != 0) return {};
      at += 3;
    }
    if (starts_opcode(at)) head.opcode = at;
    return head;
  }

  void add_id(uint32_t symbol) {
    ids_ |= uint64_t(1) << size_;
    words_[size_++] = symbol;
  }

  // These functions give the end of what they read, or null.

  [[gnu::always_inline]] const char* id(const char* at) {
    const std::string_view name = name_at(at, 1);
    if (*at != '%' || name.size() == 1 || !stands_alone(name)) return nullptr;
    add_id(symbols_.intern(name));
    return at + name.size();
  }

  const char* instruction(const Head& head) {
    const std::string_view name = name_at(head.opcode, 0);
    info_ = names_.opcode(name);
    if (!info_ || info_->has_result == head.result.empty() || !stands_alone(name)) return nullptr;
    const char* at = head.opcode + name.size();
    size_ = 1;
    ids_ = 0;
    if (info_->has_type && !(*at == ' ' && (at = id(at + 1)))) return nullptr;
    if (info_->has_result) add_id(symbols_.intern(head.result));
    rest_ = info_->operands.subspan(size_ - 1);

    while (*at == ' ') {
      if (rest_.empty() || size_ >= kMaxWords) return nullptr;
      const OperandKind kind = rest_[0].kind;
      rest_ = rest_.subspan(rest_[0].quantifier != Quantifier::Any);
      at = grammar::is_id(kind) ? id(at + 1) : literal(kind, at + 1);
      if (!at) return nullptr;
    }
    const bool complete = rest_.empty() || rest_[0].quantifier != Quantifier::One;
    return complete && (*at == '\n' || *at == '\r') ? at : nullptr;
  }

  const char* literal(OperandKind kind, const char* at) {
    switch (kind) {
      case OperandKind::LiteralInteger: return number(at, kU32);
      case OperandKind::LiteralString: return string(at);
      case OperandKind::LiteralContextDependentNumber:
        return number(at, number_type(symbols_.declaration(words_[1])));
      case OperandKind::LiteralExtInstInteger: return extended_instruction(at);
      case OperandKind::PairIdRefIdRef: at = id(at); return at && *at == ' ' ? id(at + 1) : nullptr;
      default: break;
    }
    const std::string_view name = name_at(at, 0);
    const grammar::Enumerant* found = names_.enumerant(kind, name);
    if (!found || (!found->parameters.empty() && !rest_.empty())) return nullptr;
    if (!found->parameters.empty()) rest_ = found->parameters;
    words_[size_++] = found->value;
    return at + name.size();
  }

  const char* number(const char* at, NumberType type) {
    const char* end = at;
    while (*end > ' ') ++end;
    const auto bits = type ? parse_number({at, end}, type, Dialect::Standard) : std::nullopt;
    if (!bits) return nullptr;
    words_[size_] = uint32_t(*bits);
    words_[size_ + 1] = uint32_t(*bits >> 32);
    size_ += type.words();
    return end;
  }

  const char* string(const char* at) {
    const size_t size = count_plain_letters(at + 1);
    if (*at != '"' || size == kBlock || at[1 + size] != '"') return nullptr;
    auto* bytes = reinterpret_cast<char*>(&words_[size_]);
    std::memcpy(bytes, at + 1, kBlock);
    std::memset(bytes + size, 0, 4);
    size_ += size / 4 + 1;
    return at + size + 2;
  }

  const char* extended_instruction(const char* at) {
    const std::string_view name = name_at(at, 0);
    const grammar::ExtSet set = symbols_[words_[size_ - 1]].ext_set;
    const grammar::InstructionInfo* found = names_.extended(set, name);
    if (!found) return nullptr;
    words_[size_++] = found->number;
    rest_ = found->operands;
    return at + name.size();
  }

  bool commit(const Head& head, bool note_id_positions) {
    words_[0] = binary::first_word(Op(info_->number), size_);
    if (info_->has_result) {
      Symbol& result = symbols_[words_[1 + info_->has_type]];
      if (result.definition) return false;
      result.definition = head.result.data();
      if (info_->has_type) result.type = words_[1];
      symbols_.note_number_type_or_import({words_, size_});
    }
    for (uint64_t rest = note_id_positions ? ids_ : 0; rest; rest &= rest - 1) {
      code_.id_positions.push_back(code_.size() +
                                   uint32_t(words_ - batch_ + std::countr_zero(rest)));
    }
    words_ += size_;
    if (words_ >= batch_ + kBatchWords) flush();
    return true;
  }

  void flush() {
    code_.words.insert(code_.words.end(), batch_, words_);
    words_ = batch_;
  }

  Symbols& symbols_;
  NameCache& names_;
  Code& code_;
  // After a full batch there is room for an instruction, whose last operand may be a block.
  uint32_t batch_[kBatchWords + kMaxWords + kBlock];

  // The instruction that is being read.
  const grammar::InstructionInfo* info_ = nullptr;
  std::span<const OperandSpec> rest_;
  size_t size_ = 0;
  uint64_t ids_ = 0;  // a bit for each word that is one
  uint32_t* words_ = batch_;
};

}  // namespace

const char* parse_quickly(ParseJob& job, const char* at, Code& code, bool note_id_positions) {
  return QuickParser(job, code).run(at, note_id_positions);
}

}  // namespace spry::text
