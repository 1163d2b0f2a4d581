// Reads the statements of the readable IL, each into its section.
//
// What a statement means can depend on a definition further on, such as the type of a callee's
// parameter. If the first reading meets such a case, a second one follows, which knows them all.
#include "support/strings.hpp"
#include "text/readable/values.hpp"

namespace spry::text {
namespace {

using grammar::InstructionInfo;
using grammar::OperandKind;

constexpr uint32_t kWhole = UINT32_MAX;  // in place of a member's index

class ReadableParser final : ValueParser {
 public:
  ReadableParser(ParseJob& job, ReadableModule& module) : ValueParser(job, module) {}

  /// Gives false if another reading may fare better.
  bool run() {
    for (Code& section : module_.sections) section.clear();
    module_.member_names.clear();
    module_.decorations.clear();
    module_.written.code.clear();
    module_.written.items.clear();
    while (token().kind != Token::End) {
      const char* start = token().begin();
      pending_.clear();
      parts_.clear();
      targets_.clear();
      if (!statement()) recover(start);
    }
    if (!open_define_.empty()) fail(open_define_, "this function has no closing brace");
    make_names();
    report_undefined();
    return !lacked_definition_;
  }

 private:
  void report_undefined() {
    if (lost_definitions_) return;
    std::vector<std::string_view> defined;
    std::vector<std::string_view> undefined;
    for (uint32_t i = 1; i < symbols_.size(); ++i) {
      const Symbol& symbol = symbols_[i];
      if (!symbol.spelling.empty() && !symbol.definition && !symbol.maybe_defined) {
        undefined.push_back(symbol.spelling);
      }
    }
    for (uint32_t i = 1; i < symbols_.size() && !undefined.empty(); ++i) {
      if (symbols_[i].definition) defined.push_back(symbols_[i].spelling);
    }
    for (const std::string_view name : undefined) {
      const bool wants_hint = !diagnostics_.full() && !is_numeric(name);
      fail(name,
           concat(in_quotes(name), " is not defined", wants_hint ? suggestion(name, defined) : ""));
    }
  }

  bool statement() {
    if (starts_raw_instruction()) {
      const bool declares = tracker_.current() == Section::Declarations;
      return raw_instruction(declares ? start_declaration() : section(Section::Functions));
    }
    switch (token().kind) {
      case Token::Result:
      case Token::Opcode: return instruction();
      case Token::Label: return label();
      case Token::Define: return define_function();
      case Token::CloseBrace: return close_function();
      default: return unexpected();
    }
  }

  Code& section(Section which) { return module_.sections[size_t(which)]; }

  Code& start_declaration() {
    Declarations& list = module_.written;
    list.items.push_back({list.code.size(), uint32_t(list.code.id_positions.size()), 0, Op::Nop});
    return list.code;
  }

  void begin(const InstructionInfo& info) {
    const Section place = tracker_.place(info);
    Code& code = place == Section::Declarations ? start_declaration() : section(place);
    OperandParser::begin(code, Op(info.number), info.name);
  }

  /// Notes what the draft's words say about other ids.
  bool complete(const Token& place, const InstructionInfo& info) {
    if (!resolve_literals(0) || !finish(place, &info)) return false;
    const binary::Words words = draft_.words();
    const Op op = Op(info.number);
    if (draft_.code == &module_.written.code) {
      module_.written.items.back().result = draft_.result;
      if (!draft_.immediates) module_.written.items.back().op = op;
    }
    if (draft_.immediates) return true;
    if (op == Op::Function) {
      return_type_ = words[1];
      symbols_.declare(draft_.result, words);
    }
    for (const uint32_t target : decorated_ids(words)) symbols_[target].decorated = true;
    return true;
  }

  bool instruction() {
    const Token result = token().kind == Token::Result ? take() : Token{};
    const Token place = token();
    const InstructionInfo* info = opcode(result);
    if (info) begin(*info);
    if (!info || !head(*info, result)) {
      if (result.kind == Token::Result) symbols_[symbol(result)].maybe_defined = true;
      return false;
    }
    if (info->has_result) {
      if (!decorations(info, kWhole)) return false;
      attach(draft_.result);
    }
    const Specs rest = info->operands.subspan(info->has_type + info->has_result);
    return (Op(info->number) == Op::TypeStruct ? members() : operands(rest)) &&
           complete(place, *info);
  }

  bool label() {
    const Token name = take();
    const InstructionInfo& info = *grammar::find(Op::Label);
    begin(info);
    return head(info, name) && complete(name, info);
  }

  bool members() {
    for (uint32_t member = 0; !token().ends_operands(); ++member) {
      if (token().kind == Token::Immediate) return raw_operands();
      if (!id_operand(OperandKind::IdResultType)) return false;
      while (token().kind == Token::String) {
        if (!member_name(member)) return false;
      }
      if (!decorations(nullptr, member)) return false;
      attach(draft_.result);
    }
    return true;
  }

  bool member_name(uint32_t member) {
    const Draft outer = draft_;
    const Token place = token();
    OperandParser::begin(module_.member_names, Op::MemberName, "OpMemberName");
    draft_.code->add_id(outer.result);
    emit(member);
    const bool ok = string() && finish(place);
    draft_ = outer;
    return ok;
  }

  /// Reads decorations whose target `attach` will give. `owner` is the instruction whose operands
  /// follow them, if any do.
  bool decorations(const InstructionInfo* owner, uint32_t member) {
    while (token().kind == Token::Word && token().text[0] >= 'A' && token().text[0] <= 'Z') {
      if (owner && !is_decoration(*owner, token().text)) break;
      const Draft outer = draft_;
      const bool ok = decoration(member);
      draft_ = outer;
      if (!ok) return false;
    }
    return true;
  }

  bool is_decoration(const InstructionInfo& owner, std::string_view word) const {
    const size_t first = owner.has_type + owner.has_result;
    if (first == owner.operands.size() || grammar::is_id(owner.operands[first].kind)) return true;
    if (names_.enumerant(owner.operands[first].kind, word)) return false;
    if (names_.enumerant(OperandKind::Decoration, word)) return !is_first_operand(owner, word);
    if (is_first_operand(owner, word)) return false;
    // It is a mistake either way; the message should be about what was more likely meant.
    return !diagnostics_.full() && word != "None" &&
           spelling_hint(word, grammar::info(owner.operands[first].kind).names).empty() &&
           !spelling_hint(word, grammar::info(OperandKind::Decoration).names).empty();
  }

  bool decoration(uint32_t member) {
    const Token place = token();
    const grammar::Enumerant* found = enumerant(OperandKind::Decoration);
    if (!found) return false;
    OperandParser::begin(module_.decorations, grammar::decorating_op(found, member != kWhole),
                         found->name);
    targets_.push_back(draft_.code->size());
    draft_.code->add_id(0);
    if (member != kWhole) emit(member);
    emit(found->value);
    const size_t first_literal = pending_.size();
    if (!found->parameters.empty() &&
        !(expect('(') && operands(found->parameters) && expect(')'))) {
      return false;
    }
    return resolve_literals(first_literal) && finish(place);
  }

  void attach(uint32_t target) {
    for (const uint32_t at : targets_) module_.decorations.words[at] = target;
    symbols_[target].decorated |= !targets_.empty();
    targets_.clear();
  }

  struct Typed {
    uint32_t type = 0;
    uint32_t id = 0;
  };

  /// "f32 RelaxedPrecision %x".
  bool typed_name(Typed& typed) {
    typed.type = type();
    if (!typed.type || !decorations(nullptr, kWhole)) return false;
    if (token().kind != Token::Id) return expected("an id after the type");
    const Token name = take();
    typed.id = symbol(name);
    symbols_[typed.id].type = typed.type;
    attach(typed.id);
    define(typed.id, name);  // a second definition does not stop the line from being read
    return true;
  }

  bool signature(std::vector<Typed>& all, uint32_t& control) {
    if (!typed_name(all.emplace_back()) || !expect('(')) return false;
    while (!token().ends_operands()) {
      if (!typed_name(all.emplace_back())) return false;
    }
    return expect(')') &&
           (token().kind != Token::Word || mask(OperandKind::FunctionControl, control)) &&
           expect('{');
  }

  bool define_function() {
    const Token place = take();
    if (tracker_.in_function()) fail(place.text, "the function before this one has not ended");
    open_define_ = place.text;
    const InstructionInfo& info = *grammar::find(Op::Function);
    begin(info);
    std::vector<Typed> all;  // the function, and then its parameters
    uint32_t control = 0;
    if (!signature(all, control)) {
      lost_definitions_ = true;
      return false;
    }
    std::vector<uint32_t> type = {uint32_t(Op::TypeFunction), 0};
    for (const Typed& typed : all) type.push_back(typed.type);
    if (type.size() > binary::kMaxInstructionWords) return fail(place.text, "too many parameters");

    Code& code = *draft_.code;
    code.add_id(all[0].type);
    code.add_id(draft_.result = all[0].id);
    emit(control);
    code.add_id(declare(type));
    complete(place, info);
    for (const Typed& parameter : std::span(all).subspan(1)) {
      emit(binary::first_word(Op::FunctionParameter, 3));
      code.add_id(parameter.type);
      code.add_id(parameter.id);
    }
    return true;
  }

  bool close_function() {
    const Token place = take();
    const bool is_open = !open_define_.empty() && tracker_.in_function();
    open_define_ = {};
    if (!is_open) return fail(place.text, "this brace closes no function");
    begin(*grammar::find(Op::FunctionEnd));
    return finish(place);
  }

  SectionTracker tracker_;
  std::string_view open_define_;
  std::vector<uint32_t> targets_;  // in the decorations' code, of those that await a target
  bool lost_definitions_ = false;  // a mistake hid some, so an undefined id proves nothing
};

}  // namespace

void parse_readable(ParseJob& job, ReadableModule& module) {
  job.lexer.ignore_commas();
  const char* start = job.lexer.previous_end();
  module.in_place.code.clear();
  module.in_place.items.clear();
  module.in_place_index.reset(32);
  if (ReadableParser(job, module).run()) return;
  job.lexer.jump(start);
  job.diagnostics.start(job.source);
  ReadableParser(job, module).run();
}

}  // namespace spry::text
