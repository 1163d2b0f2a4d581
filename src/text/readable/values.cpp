#include "text/readable/values.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::text {
namespace {

using binary::opcode_of;
using grammar::OperandKind;

constexpr int kMaxNesting = 32;
/// A short literal must not make a long constant.
constexpr uint32_t kMaxSplat = 16;

constexpr std::string_view kTypeWords[] = {"void", "bool", "s8",  "s16", "s32", "s64",  "u8", "u16",
                                           "u32",  "u64",  "f16", "f32", "f64", "bf16", "ptr"};

bool is_boolean(const Token& token) { return token.is("true") || token.is("false"); }

/// The text of the type that starts with `first`, if a quick look can tell; otherwise nothing.
std::string_view extent_of_type(const Token& first) {
  if (first.kind == Token::Word && first.text != "ptr") return first.text;
  const char* at = first.kind == Token::Word ? first.end() : first.begin();
  if (*at != '<') return {};
  for (int depth = 0; *at >= ' ' && *at != '"' && *at != ';' && at - first.begin() < 80; ++at) {
    depth += (*at == '<') - (*at == '>');
    if (depth == 0) return {first.begin(), at + 1};
  }
  return {};
}

/// Whether this word of a declaration in place is an id.
bool is_id_at(Op op, size_t offset) {
  switch (op) {
    case Op::TypeVector:
    case Op::Constant: return offset <= 2;
    case Op::TypePointer: return offset != 2;
    case Op::TypeInt:
    case Op::TypeFloat: return offset == 1;
    default: return true;
  }
}

}  // namespace

void ValueParser::make_names() {
  module_.id_names.clear();
  for (uint32_t i = 1; i < symbols_.size(); ++i) {
    const std::string_view spelling = symbols_[i].spelling;
    if (!spelling.empty() && !is_numeric(spelling)) name(i, spelling);
  }
}

/// Makes the OpName that a spelling stands for.
bool ValueParser::name(uint32_t symbol, std::string_view spelling) {
  const bool has_quotes = spelling.starts_with("%\"");
  const size_t end = has_quotes ? spelling.rfind('"') + 1 : spelling.find('#');
  std::string_view text = spelling.substr(0, end).substr(1);
  const std::string_view suffix = spelling.substr(text.size() + 1);
  if (!(suffix.empty() || (suffix[0] == '#' && is_numeric(suffix))) ||
      !(has_quotes || is_identifier(text))) {
    return fail(spelling,
                concat(in_quotes(spelling), " is not a number or an identifier; any other ",
                       "name goes in quotes, as in %\"a name\""));
  }
  if (has_quotes) text = lexer_.unquote(text);
  const size_t size = 3 + text.size() / 4;
  if (size > binary::kMaxInstructionWords || text.find('\0') != text.npos) {
    return fail(spelling, "this name is too long for an OpName, or holds a zero byte");
  }
  Code& names = module_.id_names;
  note_origin(names, spelling.data());
  names.words.push_back(binary::first_word(Op::Name, size));
  names.add_id(symbol);
  binary::append_string(names.words, text);
  return true;
}

bool ValueParser::id_in_place(OperandKind kind) {
  uint32_t id = 0;
  Literal literal = {};
  if (kind == OperandKind::IdResultType) {
    id = type();
  } else if (is_boolean(token())) {
    id = scalar_constant(take(), declare(Op::TypeBool, {0}));
  } else if (starts_literal()) {
    if (!read_literal(literal)) return false;
    pending_.push_back({literal, draft_.code->size(), kind});
    draft_.code->add_id(0);
    return true;
  } else if (token().kind == Token::Word || token().is('<') || token().is('[')) {
    id = type();
    const std::string_view gap(lexer_.previous_end(), token().begin());
    const bool has_value = id && starts_literal() && gap.find_first_of(",;\r\n") == gap.npos;
    if (has_value) id = read_literal(literal) ? constant(literal, id) : 0;
  } else {
    return expected(concat("an id, a type or a constant for ", draft_.name));
  }
  draft_.code->add_id(id);
  return id != 0;
}

uint32_t ValueParser::declare(Op op, std::initializer_list<uint32_t> operands) {
  uint32_t words[5] = {uint32_t(op)};
  std::copy(operands.begin(), operands.end(), words + 1);
  return declare(std::span(words, operands.size() + 1));
}

uint32_t ValueParser::declare(std::span<uint32_t> words) {
  const Op op = opcode_of(words[0]);
  words[0] = binary::first_word(op, words.size());
  Declarations& known = module_.in_place;
  const auto fresh = uint32_t(known.items.size() + 1);
  const uint32_t found = module_.in_place_index.intern(
      hash_declaration(words), fresh,
      [&](uint32_t other) { return same_declaration(known.words(other - 1), words); });
  if (found != fresh) return known.items[found - 1].result;

  const uint32_t result = words[in_place_result(op)] = symbols_.add_unnamed();
  if (in_place_result(op) == 1) {
    symbols_.declare(result, words);
  } else {
    symbols_[result].type = words[1];
  }
  note_origin(known.code, lexer_.previous_end());
  known.items.push_back({known.code.size(), uint32_t(known.code.id_positions.size()), result, op});
  for (size_t i = 0; i < words.size(); ++i) {
    if (i > 0 && is_id_at(op, i)) known.code.id_positions.push_back(known.code.size());
    known.code.words.push_back(words[i]);
  }
  return result;
}

// A text repeats a few types many times, so each spelling is parsed once.
uint32_t ValueParser::type() {
  const std::string_view spelling = extent_of_type(token());
  if (spelling.empty()) return parse_type(0);
  const auto fresh = uint32_t(spelled_.size() + 1);
  const uint32_t found = spelled_index_.intern(hash_padded(spelling), fresh, [&](uint32_t other) {
    return equal_padded(spelled_[other - 1].spelling, spelling);
  });
  if (found == fresh) spelled_.push_back({spelling, 0});
  uint32_t& symbol = spelled_[found - 1].symbol;
  if (symbol == 0) return symbol = parse_type(0);
  lexer_.jump(spelling.data() + spelling.size());
  return symbol;
}

uint32_t ValueParser::parse_type(int depth) {
  if (token().kind == Token::Id) return symbol(take());
  if (depth > kMaxNesting) {
    return fail(token().text, "this type nests too deeply; give a part of it a line of its own");
  }
  if (accept('<')) {
    uint64_t count = 0;
    if (!number(kU32, count) || !expect('x')) return 0;
    // The linker makes it a matrix if its element turns out to be a vector.
    const uint32_t element = element_type(depth, '>');
    return element ? declare(Op::TypeVector, {0, element, uint32_t(count)}) : 0;
  }
  if (accept('[')) return array_type(depth);
  if (!token().is("ptr")) return scalar_type();
  lexer_.advance();
  const grammar::Enumerant* storage = expect('<') ? enumerant(OperandKind::StorageClass) : nullptr;
  const uint32_t pointee = storage ? element_type(depth, '>') : 0;
  return pointee ? declare(Op::TypePointer, {0, storage->value, pointee}) : 0;
}

uint32_t ValueParser::element_type(int depth, char closer) {
  const uint32_t element = parse_type(depth + 1);
  return element && expect(closer) ? element : 0;
}

uint32_t ValueParser::array_type(int depth) {
  const bool sized = !accept('?');
  uint32_t length = 0;
  if (sized && token().kind == Token::Id) {
    length = symbol(take());
  } else if (sized) {
    const uint32_t length_type = token().kind == Token::Word ? scalar_type() : integer_type(kU32);
    if (!length_type) return 0;
    if (token().kind != Token::Number) return expected("an array's length");
    length = scalar_constant(take(), length_type);
  }
  const uint32_t element = (length || !sized) && expect('x') ? element_type(depth, ']') : 0;
  if (!element) return 0;
  return sized ? declare(Op::TypeArray, {0, element, length})
               : declare(Op::TypeRuntimeArray, {0, element});
}

uint32_t ValueParser::integer_type(NumberType type) {
  return declare(Op::TypeInt, {0, type.width, type.kind == NumberType::Signed});
}

uint32_t ValueParser::scalar_type() {
  if (token().kind != Token::Word) return expected("a type");
  const std::string_view word = take().text;
  if (word[0] == 's' || word[0] == 'u') {
    const uint64_t width = parse_number(word.substr(1), kU32, dialect_).value_or(0);
    if (width >= 1 && width <= 64 && word[1] != '0' && is_numeric(word)) {
      return integer_type(
          {word[0] == 's' ? NumberType::Signed : NumberType::Unsigned, uint8_t(width)});
    }
  }
  for (const FloatFormat& format : kFloatFormats) {
    if (word != format.readable_name) continue;
    return format.encoding ? declare(Op::TypeFloat, {0, format.width, uint32_t(*format.encoding)})
                           : declare(Op::TypeFloat, {0, format.width});
  }
  if (word == "void") return declare(Op::TypeVoid, {0});
  if (word == "bool") return declare(Op::TypeBool, {0});
  std::string hint = suggestion(word, kTypeWords);
  if (word[0] == 'i' && is_numeric(word)) {
    hint = concat("; an integer is s", word.substr(1), " or u", word.substr(1));
  }
  return fail(word, concat("unknown type ", in_quotes(word),
                           hint.empty() ? "; an id starts with a percent sign" : hint));
}

bool ValueParser::starts_literal() const {
  return token().kind == Token::Number || token().is('(') || is_boolean(token()) ||
         token().is("null") || token().is("undef");
}

bool ValueParser::read_literal(Literal& literal) {
  const char* start = token().begin();
  literal.first_part = parts_.size();
  literal.is_list = accept('(');
  do {
    if (literal.is_list && token().kind != Token::Number && !is_boolean(token())) {
      return expected("a number, true or false");
    }
    parts_.push_back(take());
  } while (literal.is_list && !token().ends_operands());
  if (literal.is_list && !expect(')')) return false;
  literal.part_count = parts_.size() - literal.first_part;
  literal.text = {start, lexer_.previous_end()};
  return true;
}

bool ValueParser::resolve_literals(size_t first) {
  bool ok = true;
  for (const Pending& pending : std::span(pending_).subspan(first)) {
    const binary::Words words = draft_.words();
    const bool extended = grammar::is_ext_inst(Op(words[0])) && pending.position > draft_.start + 3;
    const LiteralType implied = literal_type(
        *this, {words, pending.position - draft_.start, pending.kind,
                extended ? symbols_[words[3]].ext_set : grammar::ExtSet::Unknown, return_type_});
    uint32_t type = implied.type;
    if (implied.source == LiteralType::DefaultSigned) type = integer_type(kS32);
    if (implied.source == LiteralType::DefaultUnsigned) type = integer_type(kU32);
    const std::string_view text = pending.literal.text;
    if (type == 0 || draft_.immediates) {
      lacked_definition_ = true;
      const std::string example = pending.literal.is_list
                                      ? concat('<', pending.literal.part_count, " x f32> ", text)
                                      : concat(text.find('.') != text.npos ? "f32 " : "u32 ", text);
      ok = fail(text,
                concat("nothing gives this literal a type; write one, as in ", in_quotes(example)));
      break;
    }
    draft_.code->words[pending.position] = constant(pending.literal, type);
    ok &= draft_.code->words[pending.position] != 0;
  }
  pending_.resize(first);
  return ok;
}

uint32_t ValueParser::constant(const Literal& literal, uint32_t type) {
  const Token& first = parts_[literal.first_part];
  if (first.is("null")) return declare(Op::ConstantNull, {type, 0});
  if (first.is("undef")) return declare(Op::Undef, {type, 0});

  const binary::Words vector = declaration(type);
  if (vector.empty() || opcode_of(vector[0]) != Op::TypeVector) {
    if (!literal.is_list) return scalar_constant(first, type);
    lacked_definition_ = true;
    return fail(literal.text, "a list is a vector, but the type here is not");
  }
  const uint32_t element = vector[2];
  const uint32_t count = vector[3];
  if (literal.is_list ? literal.part_count != count : count > kMaxSplat) {
    return fail(literal.text, concat("the vector here needs a list of ", count, " components"));
  }
  if (count + 3 > binary::kMaxInstructionWords) return fail(literal.text, "this list is too long");
  composite_ = {uint32_t(Op::ConstantComposite), type, 0};
  for (uint32_t i = 0; i < count; ++i) {
    composite_.push_back(scalar_constant((&first)[literal.is_list ? i : 0], element));
    if (composite_.back() == 0) return 0;
  }
  return declare(composite_);
}

uint32_t ValueParser::scalar_constant(const Token& literal, uint32_t type) {
  const binary::Words declared = declaration(type);
  if (is_boolean(literal) && !declared.empty() && opcode_of(declared[0]) == Op::TypeBool) {
    return declare(literal.is("true") ? Op::ConstantTrue : Op::ConstantFalse, {type, 0});
  }
  const NumberType number = number_type(declared);
  if (!number) {
    lacked_definition_ = true;
    return fail(literal.text, concat(in_quotes(literal.text), " is not a value of the type here"));
  }
  uint64_t bits = 0;
  if (!parse(literal, number, bits)) return 0;
  return number.words() == 1
             ? declare(Op::Constant, {type, 0, uint32_t(bits)})
             : declare(Op::Constant, {type, 0, uint32_t(bits), uint32_t(bits >> 32)});
}

}  // namespace spry::text
