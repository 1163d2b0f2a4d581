#include "text/operand_parser.hpp"

#include "support/strings.hpp"

namespace spry::text {
namespace {

using grammar::OperandKind;
using grammar::Quantifier;

constexpr grammar::OperandSpec kAnyIds[] = {{OperandKind::IdRef, Quantifier::Any}};

std::string describe(OperandKind kind) {
  switch (kind) {
    case OperandKind::IdResultType: return "a result type";
    case OperandKind::LiteralString: return "a string";
    case OperandKind::LiteralExtInstInteger: return "an extended instruction";
    case OperandKind::LiteralSpecConstantOpInteger: return "an operation";
    default: break;
  }
  const grammar::KindInfo& info = grammar::info(kind);
  if (info.category == grammar::Category::Id) return "an id";
  if (info.category == grammar::Category::Literal) return "a number";
  return concat(std::string_view("AEIO").find(info.name[0]) < 4 ? "an " : "a ", info.name);
}

}  // namespace

std::string spelling_hint(std::string_view word, std::span<const grammar::NameIndex> names,
                          size_t prefix) {
  std::vector<std::string_view> all;
  for (const grammar::NameIndex& entry : names) all.push_back(entry.name.substr(prefix));
  return suggestion(word, all);
}

bool OperandParser::fail(std::string_view place, std::string message) {
  diagnostics_.add(place, std::move(message));
  return false;
}

bool OperandParser::starts_line() const {
  return std::string_view(lexer_.previous_end(), token().begin()).find_first_of("\r\n") !=
         std::string_view::npos;
}

bool OperandParser::expect(char mark) {
  if (token().text != std::string_view(&mark, 1)) return expected(in_quotes({&mark, 1}));
  lexer_.advance();
  return true;
}

bool OperandParser::expected(std::string_view what) {
  const std::string_view found = token().text;
  if (token().kind == Token::OpenString) return fail(found, "this string has no closing quote");
  if (token().kind == Token::End || (token().starts_statement() && starts_line())) {
    return fail({lexer_.previous_end(), 0}, concat("expected ", what, " before the line ends"));
  }
  std::string message = concat("expected ", what, ", found ", in_quotes(found));
  if (found == "\u201c" || found == "\u201d") {
    message += "; a string needs straight quotes";
  } else if (found == "\u2212" || found == "\u2013") {
    message += "; a minus sign must be the ASCII one";
  } else if (found == "\x1b") {
    message += "; this is a terminal's colour code, so print the text again with --no-color";
  } else if (token().kind == Token::Stray) {
    append(message, " (the byte ", hex(uint8_t(found[0]), 2), ")");
  } else if (found.starts_with("//") || found.starts_with('#')) {
    message += "; a comment starts with a semicolon";
  } else if (dialect_ == Dialect::Standard &&
             (token().is(',') || token().is('<') || token().kind == Token::Define ||
              token().kind == Token::Label)) {
    message += "; if this is the readable IL, it must start with a line like 'spil 1, spirv 1.3'";
  }
  return fail(found, message);
}

bool OperandParser::unexpected() {
  const bool first_on_line = starts_line() || draft_.name.empty();
  if (first_on_line && token().kind == Token::Word && !diagnostics_.full()) {
    const std::string hint = spelling_hint(token().text, grammar::core().names);
    if (!hint.empty()) {
      return fail(token().text, concat("unknown opcode ", in_quotes(token().text), hint));
    }
  }
  if (first_on_line || token().starts_statement()) {
    return expected(token().kind == Token::Id ? "an instruction, or '=' after this id"
                                              : "an instruction");
  }
  return expected(concat("no more operands for ", draft_.name));
}

void OperandParser::recover(const char* failed) {
  if (token().begin() == failed) lexer_.advance();
  while (!token().starts_statement()) lexer_.advance();
}

bool OperandParser::missing(OperandKind kind) {
  return expected(concat(describe(kind), " for ", draft_.name));
}

bool OperandParser::unknown_name(std::string_view what, std::span<const grammar::NameIndex> names,
                                 size_t prefix) {
  const std::string_view word = take().text;
  if (diagnostics_.full()) return fail(word, {});
  std::string hint = spelling_hint(word, names, prefix);
  if (hint.empty() && names.size() <= 12) {
    for (const auto& entry : names) append(hint, hint.empty() ? "; use " : ", ", entry.name);
  }
  return fail(word, concat("unknown ", what, " ", in_quotes(word), hint));
}

const grammar::InstructionInfo* OperandParser::opcode(const Token& result) {
  const bool named = result.kind == Token::Result;
  const grammar::InstructionInfo* info = names_.opcode(token().text);
  if (info && info->has_result == named) {
    lexer_.advance();
    return info;
  }
  if (info && named) {
    fail(result.text, concat(take().text, " has no result"));
  } else if (info) {
    fail(take().text, concat(info->name, " needs a result, as in '%name = ", info->name, "'"));
  } else if (token().text == "OpUnknown") {
    fail(result.text, concat(take().text, " takes its result as an operand"));
  } else if (token().kind == Token::Opcode || token().kind == Token::Word) {
    unknown_name("opcode", grammar::core().names);
  } else {
    expected("an opcode");
  }
  return nullptr;
}

bool OperandParser::head(const grammar::InstructionInfo& info, const Token& result) {
  const bool raw_type = info.has_type && token().kind == Token::Immediate;
  if (info.has_type && !(raw_type ? immediate() : id_operand(OperandKind::IdResultType))) {
    return false;
  }
  if (!info.has_result) return true;
  draft_.result = symbol(result);
  if (!define(draft_.result, result)) return false;
  if (info.has_type && !raw_type) symbols_[draft_.result].type = draft_.code->words.back();
  draft_.code->add_id(draft_.result);
  return !raw_type || raw_operands();
}

bool OperandParser::define(uint32_t symbol, const Token& result) {
  const char*& definition = symbols_[symbol].definition;
  if (definition && definition != result.begin()) {
    const size_t line = diagnostics_.full() ? 0 : diagnostics_.line_of(definition);
    return fail(result.text, concat(in_quotes(result.text), " is already defined, on line ", line));
  }
  definition = result.begin();
  return true;
}

// Recursion is bounded by the grammar: an enumerant's parameters, or a nested instruction.
bool OperandParser::operands(Specs specs) {
  for (const grammar::OperandSpec spec : specs) {
    do {
      // Most operands are ids; after an immediate, none is left.
      if (grammar::is_id(spec.kind) && token().kind == Token::Id) {
        id_operand(spec.kind);
        continue;
      }
      if (draft_.immediates) return true;
      if (spec.quantifier != Quantifier::One && token().ends_operands()) return true;
      if (!operand(spec.kind)) return false;
    } while (spec.quantifier == Quantifier::Any);
  }
  return true;
}

bool OperandParser::operand(OperandKind kind) {
  if (draft_.immediates) return true;
  if (token().kind == Token::Immediate) return raw_operands();
  return grammar::is_id(kind) ? id_operand(kind) : literal(kind);
}

bool OperandParser::literal(OperandKind kind) {
  switch (kind) {
    case OperandKind::LiteralInteger: return emit_number(kU32);
    case OperandKind::LiteralFloat: return emit_number(kF32);
    case OperandKind::LiteralString: return string();
    case OperandKind::LiteralContextDependentNumber: {
      const uint32_t first = draft_.words()[1];
      return typed_number(Op(draft_.words()[0]) == Op::Switch ? symbols_[first].type : first);
    }
    case OperandKind::LiteralExtInstInteger: return extended_instruction();
    case OperandKind::LiteralSpecConstantOpInteger: return spec_constant_operation();
    case OperandKind::PairLiteralIntegerIdRef:
      return operand(OperandKind::LiteralContextDependentNumber) && operand(OperandKind::IdRef);
    case OperandKind::PairIdRefLiteralInteger:
      return operand(OperandKind::IdRef) && operand(OperandKind::LiteralInteger);
    case OperandKind::PairIdRefIdRef:
      return operand(OperandKind::IdRef) && operand(OperandKind::IdRef);
    default: break;
  }
  if (grammar::info(kind).category == grammar::Category::ValueEnum) {
    const grammar::Enumerant* found = enumerant(kind);
    if (found) emit(found->value);
    return found && operands(found->parameters);
  }
  uint32_t bits = 0;
  if (!mask(kind, bits)) return false;
  emit(bits);
  for (; bits; bits &= bits - 1) {
    if (!operands(grammar::find(kind, bits & (0 - bits))->parameters)) return false;
  }
  return true;
}

const grammar::Enumerant* OperandParser::enumerant(OperandKind kind) {
  const grammar::Enumerant* found = names_.enumerant(kind, token().text);
  if (found) {
    lexer_.advance();
  } else if (token().kind == Token::Word || token().kind == Token::Number) {
    unknown_name(grammar::info(kind).name, grammar::info(kind).names);
  } else {
    missing(kind);
  }
  return found;
}

bool OperandParser::mask(OperandKind kind, uint32_t& bits) {
  do {
    if (token().is("None")) {  // a few masks have no name for zero
      lexer_.advance();
    } else if (const grammar::Enumerant* found = enumerant(kind)) {
      bits |= found->value;
    } else {
      return false;
    }
  } while (accept('|'));
  return true;
}

bool OperandParser::string() {
  if (token().kind != Token::String) return missing(OperandKind::LiteralString);
  std::string_view text = token().text.substr(1, token().text.size() - 2);
  if (!token().plain) {
    text = lexer_.unquote(token().text);
    if (text.find('\0') != text.npos) return fail(token().text, "a string cannot hold a zero byte");
  }
  binary::append_string(draft_.code->words, text);
  lexer_.advance();
  return true;
}

bool OperandParser::parse(const Token& literal, NumberType type, uint64_t& bits) {
  const std::optional<uint64_t> parsed = parse_number(literal.text, type, dialect_);
  bits = parsed.value_or(0);
  return parsed || fail(literal.text, concat(in_quotes(literal.text), " ",
                                             why_not_a_number(literal.text, type, dialect_)));
}

bool OperandParser::number(NumberType type, uint64_t& bits) {
  if (token().kind != Token::Number && token().kind != Token::Word) {
    return expected(describe(type));
  }
  return parse(take(), type, bits);
}

bool OperandParser::emit_number(NumberType type) {
  uint64_t bits = 0;
  if (!number(type, bits)) return false;
  emit(uint32_t(bits));
  if (type.words() > 1) emit(uint32_t(bits >> 32));
  return true;
}

bool OperandParser::typed_number(uint32_t type) {
  const NumberType known = number_type(symbols_.declaration(type));
  const bool is_case = Op(draft_.words()[0]) == Op::Switch;
  if (known && !(is_case && known.kind == NumberType::Float)) return emit_number(known);
  if (token().ends_operands()) return missing(OperandKind::LiteralContextDependentNumber);
  lacked_definition_ = true;
  return fail(token().text,
              concat(is_case ? "a case needs a selector that is an integer of at most 64 bits"
                             : "a number needs an integer or float type of at most 64 bits",
                     dialect_ == Dialect::Standard ? ", defined earlier" : ""));
}

bool OperandParser::extended_instruction() {
  if (token().kind != Token::Word && token().kind != Token::Number) {
    return missing(OperandKind::LiteralExtInstInteger);
  }
  const Symbol import = symbols_[draft_.words().back()];
  if (!import.is_import) {
    lacked_definition_ = true;
    return fail(token().text,
                concat("the set ", in_quotes(import.spelling), " is not the result of ",
                       dialect_ == Dialect::Standard ? "an earlier" : "an", " OpExtInstImport"));
  }
  const grammar::ExtSet set = import.ext_set;
  const grammar::InstructionInfo* info = grammar::find(set, token().text);
  if (info) {
    emit(info->number);
    lexer_.advance();
  } else if (token().kind == Token::Word) {
    if (grammar::info(set).names.empty()) {
      return fail(token().text, "this set's instructions are not known by name; give the number");
    }
    return unknown_name("extended instruction", grammar::info(set).names);
  } else if (!emit_number(kU32)) {
    return false;
  }
  if (!info) return grammar::is_non_semantic(set) ? operands(kAnyIds) : raw_operands();
  draft_.name = info->name;
  if (!operands(info->operands)) return false;
  // All that is left of OpExtInst's own operands is any number of ids.
  return grammar::is_non_semantic(set) || token().ends_operands() ||
         token().kind == Token::Immediate || unexpected();
}

bool OperandParser::spec_constant_operation() {
  if (token().kind == Token::Opcode) {
    const std::string_view word = take().text;
    return fail(word,
                concat("an operation has no 'Op' in front: write ", in_quotes(word.substr(2))));
  }
  if (token().kind != Token::Word) return missing(OperandKind::LiteralSpecConstantOpInteger);
  const grammar::InstructionInfo* info = grammar::find(concat("Op", token().text));
  if (!info) return unknown_name("operation", grammar::core().names, 2);
  if (!info->has_type || Op(info->number) == Op::SpecConstantOp) {
    return fail(token().text,
                concat(info->name, " cannot be a specialization constant's operation"));
  }
  emit(info->number);
  lexer_.advance();
  return operands(info->operands.subspan(2));
}

bool OperandParser::immediate() {
  uint64_t bits = 0;
  if (!parse({Token::Number, false, take().text.substr(1)}, kU32, bits)) return false;
  emit(uint32_t(bits));
  has_raw_words_ = true;
  return true;
}

bool OperandParser::raw_operands() {
  draft_.immediates = has_raw_words_ = true;
  while (!token().ends_operands()) {
    const std::string_view text = token().text;
    bool ok = false;
    switch (token().kind) {
      case Token::Immediate: ok = immediate(); break;
      case Token::Id:
        ok = id_operand(OperandKind::IdRef);
        symbols_[draft_.words().back()].maybe_defined = true;
        break;
      case Token::String: ok = string(); break;
      case Token::Number:
        ok = emit_number(text.find('.') != text.npos ? kF32 : text[0] == '-' ? kS32 : kU32);
        break;
      default: expected("an id, a number or a string where operands are not checked");
    }
    if (!ok) return false;
  }
  return true;
}

bool OperandParser::raw_instruction(Code& code) {
  note_origin(code, token().begin());
  draft_ = {&code, code.size(), "OpUnknown"};
  if (token().kind == Token::Immediate) return raw_operands();
  constexpr NumberType kU16 = {NumberType::Unsigned, 16};
  const Token name = take();
  uint64_t op = 0;
  uint64_t count = 0;
  if (!(expect('(') && number(kU16, op) && (dialect_ == Dialect::Readable || expect(',')) &&
        number(kU16, count) && expect(')'))) {
    return false;
  }
  emit(binary::first_word(Op(op), count));
  if (!raw_operands()) return false;
  return draft_.words().size() == count ||
         fail(name.text, concat("the word count is ", count, ", but the instruction has ",
                                draft_.words().size(), " words"));
}

bool OperandParser::finish(const Token& place, const grammar::InstructionInfo* info) {
  const binary::Words words = draft_.words();
  if (words.size() > binary::kMaxInstructionWords) {
    return fail(place.text, concat("this instruction has ", words.size(), " words; the limit is ",
                                   binary::kMaxInstructionWords));
  }
  const Op op = Op(words[0]);
  draft_.code->words[draft_.start] = binary::first_word(op, words.size());
  if (!info || !info->has_result || info->has_type) return true;
  symbols_.note_number_type_or_import(words);
  if (dialect_ == Dialect::Readable && !draft_.immediates && grammar::is_type(*info)) {
    symbols_.declare(words[1], words);
  }
  return true;
}

}  // namespace spry::text
