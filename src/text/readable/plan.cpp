#include "text/readable/plan.hpp"

#include "text/literal_printer.hpp"

namespace spry::text {
namespace {

using binary::Instruction;
using grammar::OperandKind;

// Each use repeats a spelling, so these limits keep the text's size linear.
constexpr uint8_t kMaxDepth = 6;
constexpr size_t kMaxSpelling = 1024;

/// Whether the parser reads only a type at this operand.
bool takes_only_types(const Instruction& inst, binary::Operand operand) {
  if (operand.kind == OperandKind::IdResultType) return true;
  if (inst.op == Op::TypeArray) return operand.offset == 2;
  return inst.op >= Op::TypeVector && inst.op <= Op::TypeFunction;
}

/// Whether this use stops `def` from being written in place.
bool needs_id(const Instruction& user, Section section, binary::Operand operand,
              const Instruction& def) {
  if (def.op == Op::TypeFunction) return user.op != Op::Function || operand.offset != 4;
  if (section == Section::Names) return true;
  if (section == Section::Annotations) {
    const bool takes_ids = user.op == Op::DecorateId || user.op == Op::MemberDecorateIdEXT;
    return !takes_ids || operand.offset == 1 || def.op != Op::Constant;
  }
  // No declaration may come between an instruction and its continuation.
  const bool continues =
      user.op >= Op::TypeStructContinuedINTEL && user.op <= Op::SpecConstantCompositeContinuedINTEL;
  return continues || user.op == Op::TypeForwardPointer ||
         (def.type != 0 && takes_only_types(user, operand));
}

}  // namespace

uint32_t ReadablePlan::type_of(uint32_t id) const {
  const Instruction* def = module_->def(id);
  return def && !(*this)[*def].hidden ? def->type : 0;
}

binary::Words ReadablePlan::declaration(uint32_t id) const {
  const Instruction* def = module_->def(id);
  return def ? def->words() : binary::Words();
}

std::string_view ReadablePlan::make(const binary::ParsedModule& module, bool raw_ids,
                                    const Namesakes* namesakes) {
  module_ = &module;
  given_namesakes_ = namesakes;
  entries_.assign(module.instructions().size(), Entry{});
  if (const std::string_view reason = place_in_sections(); !reason.empty()) return reason;
  for (const Instruction& inst : module.instructions()) {
    if (const std::string_view reason = note_uses(inst); !reason.empty()) return reason;
    if (inst.op == Op::Name && !raw_ids) fold_name(inst);
    if (inst.op == Op::MemberName || entry(inst).section == Section::Annotations) {
      fold_annotation(inst);
    }
  }
  find_duplicates();
  for (const Instruction& inst : module.instructions()) {
    if (inst.op == Op::Function) plan_function(inst);
  }
  text_.truncate(0);
  index_.reset(64);
  namesakes_.assign(entries_.size(), 0);
  for (const Instruction& inst : module.instructions()) {
    if (inst.result) spell(inst);
  }
  return {};
}

std::string_view ReadablePlan::place_in_sections() {
  constexpr std::string_view kDisordered = "its instructions are not in the order of a module";
  SectionTracker tracker;
  Section last = {};
  Op closer = Op::Nop;  // of the function or graph that is open
  for (const Instruction& inst : module_->instructions()) {
    if (inst.op == Op::Function || inst.op == Op::GraphARM) {
      if (tracker.in_function()) return kDisordered;
      closer = inst.op == Op::Function ? Op::FunctionEnd : Op::GraphEndARM;
    } else if (inst.op == Op::FunctionEnd || inst.op == Op::GraphEndARM) {
      if (!tracker.in_function() || inst.op != closer) return kDisordered;
    }
    const Section section = tracker.place(*grammar::find(inst.op));
    if (section < last) return kDisordered;
    entry(inst).section = last = section;
  }
  return tracker.in_function() ? kDisordered : "";
}

std::string_view ReadablePlan::note_uses(const Instruction& inst) {
  const Section section = entry(inst).section;
  for (const binary::Operand operand : module_->operands(inst)) {
    if (operand.kind == OperandKind::LiteralString &&
        !is_padded_with_zeros(inst.words().subspan(operand.offset, operand.size))) {
      return "a string goes on after its end";
    }
    if (!grammar::is_id(operand.kind) || operand.kind == OperandKind::IdResult) continue;
    const Instruction* def = module_->def(inst.data[operand.offset]);
    if (!def) return "it uses an id that it does not define";
    Entry& used = entry(*def);
    if (used.section != Section::Declarations) continue;
    used.used = true;
    used.needs_id |= needs_id(inst, section, operand, *def);
    used.forward_declared |= inst.op == Op::TypeForwardPointer;
    if (section != Section::Declarations || def < &inst || inst.op == Op::TypeForwardPointer) {
      continue;
    }
    const bool allowed = (grammar::is_ext_inst(inst.op) && grammar::is_ext_inst(def->op)) ||
                         (used.forward_declared && grammar::is_type(*grammar::find(inst.op)));
    if (!allowed) return "a declaration uses a later one";
  }
  return {};
}

void ReadablePlan::fold_name(const Instruction& inst) {
  Entry& target = entry_of(inst.word(1));
  const bool wanted = !given_namesakes_ || given_namesakes_->count(inst.word(1));
  if (wanted && !target.named && inst.size * 4u <= kMaxSpelling) {
    target.name = module_->index(inst);
    entry(inst).hidden = true;
  }
  target.named = true;
}

void ReadablePlan::fold_annotation(const Instruction& inst) {
  for (const uint32_t id : decorated_ids(inst.words())) entry_of(id).decorated = true;
  if (inst.op >= Op::DecorationGroup && inst.op <= Op::GroupMemberDecorate) return;
  const Instruction& target = *module_->def(inst.word(1));
  const bool of_member = decorated_ids(inst.words()).empty();
  if (of_member && (target.op != Op::TypeStruct || inst.word(2) >= target.size - 2u)) return;
  if (inst.op != Op::MemberName) {
    const auto& decoration = *grammar::find(OperandKind::Decoration, inst.word(of_member ? 3 : 2));
    if (inst.op != grammar::decorating_op(&decoration, of_member)) return;
    if (!of_member && is_first_operand(*grammar::find(target.op), decoration.name)) return;
  }
  entry(inst).hidden = true;
  entry(inst).annotation = entry(target).annotation;
  entry(target).annotation = module_->index(inst);
}

/// The parser would not know which of two equal declarations a spelling in place stands for.
void ReadablePlan::find_duplicates() {
  const std::span<const Instruction> all = module_->instructions();
  index_.reset(64);
  for (const Instruction& inst : all) {
    if (entry(inst).section == Section::Functions) break;
    if (!has_in_place_form(inst.op) || entry(inst).decorated) continue;
    const uint32_t self = module_->index(inst) + 1;
    const uint32_t first = index_.intern(hash_declaration(inst.words()), self, [&](uint32_t other) {
      return same_declaration(all[other - 1].words(), inst.words());
    });
    if (first != self) entries_[first - 1].duplicated = entry(inst).duplicated = true;
  }
}

void ReadablePlan::plan_function(const Instruction& function) {
  const Instruction& type = *module_->def(function.word(4));
  bool matches = type.op == Op::TypeFunction && type.word(2) == function.type &&
                 !entry(type).duplicated && !entry(type).decorated;
  const Instruction* next = &function + 1;  // there is at least an OpFunctionEnd
  for (size_t i = 3; matches && i < type.size; ++i, ++next) {
    matches = next->op == Op::FunctionParameter && next->type == type.word(i);
  }
  entry(function).is_define = matches && next->op != Op::FunctionParameter;
  entry(type).needs_id |= !entry(function).is_define;
}

void ReadablePlan::spell(const Instruction& inst) {
  Entry& self = entry(inst);
  self.spelling = text_.size();
  if (self.used && !self.needs_id && !self.duplicated && has_in_place_form(inst.op)) {
    draft_.truncate(0);
    self.hidden = (inst.type ? spell_constant(inst) : spell_type(inst)) &&
                  self.depth <= kMaxDepth && draft_.size() <= kMaxSpelling;
  }
  if (self.hidden) {
    text_.put_padded(draft_.view());
  } else {
    self.depth = 0;
    spell_id(inst);
  }
  self.spelling_size = uint32_t(text_.size() - self.spelling);
}

void ReadablePlan::spell_id(const Instruction& inst) {
  const std::span<const Instruction> all = module_->instructions();
  const auto name_of = [&](uint32_t index) {
    return binary::read_string(all[index].words().subspan(2));
  };
  const uint32_t naming = entry(inst).name;
  text_.put('%');
  if (naming == kNone) return text_.put_decimal(inst.result);

  const std::string_view name = name_of(naming);
  if (is_identifier(name)) {
    text_.put(name);
  } else {
    text_.put('"');
    text_.put_escaped(name);
    text_.put('"');
  }
  const uint32_t first = index_.intern(hash_padded(text_.view(entry(inst).spelling)), naming + 1,
                                       [&](uint32_t other) { return name_of(other - 1) == name; });
  const uint32_t rank =
      given_namesakes_ ? given_namesakes_->find(inst.result)->second : ++namesakes_[first - 1];
  if (rank == 1) return;
  text_.put('#');
  text_.put_decimal(rank);
}

void ReadablePlan::put_spelling_of(uint32_t id) { draft_.put_padded(spelling(*module_->def(id))); }

bool ReadablePlan::spell_type(const Instruction& inst) {
  if (inst.op == Op::TypeFunction) return true;  // `define` implies it
  if (inst.op == Op::TypeVoid || inst.op == Op::TypeBool) {
    draft_.put(inst.op == Op::TypeVoid ? "void" : "bool");
    return true;
  }
  if (inst.op == Op::TypeInt) {
    draft_.put(inst.word(3) ? 's' : 'u');
    draft_.put_decimal(inst.word(2));
    return number_type(inst.words()) && inst.word(3) <= 1;
  }
  if (inst.op == Op::TypeFloat) {
    const FloatFormat* format = float_format(inst.words());
    if (format) draft_.put(format->readable_name);
    return format != nullptr;
  }

  const Instruction& element = *module_->def(inst.word(inst.op == Op::TypePointer ? 3 : 2));
  if (&element >= &inst) return false;  // a forward pointer, which is not yet spelled
  entry(inst).depth = entry(element).depth + 1;
  if (inst.op == Op::TypePointer) {
    draft_.put("ptr<");
    draft_.put(grammar::name(OperandKind::StorageClass, inst.word(2)));
    draft_.put(", ");
  } else if (inst.op == Op::TypeRuntimeArray) {
    draft_.put("[? x ");
  } else if (inst.op == Op::TypeArray) {
    const Instruction& length = *module_->def(inst.word(3));
    if (&length >= &inst || (entry(length).hidden && length.op != Op::Constant)) return false;
    draft_.put('[');
    if (entry(length).hidden && number_type(declaration(length.type)) != kU32) {
      put_spelling_of(length.type);
      draft_.put(' ');
    }
    put_spelling_of(length.result);
    draft_.put(" x ");
  } else {
    if ((inst.op == Op::TypeMatrix) != (element.op == Op::TypeVector)) return false;
    draft_.put('<');
    draft_.put_decimal(inst.word(3));
    draft_.put(" x ");
  }
  put_spelling_of(element.result);
  draft_.put(inst.op == Op::TypeArray || inst.op == Op::TypeRuntimeArray ? ']' : '>');
  return true;
}

bool ReadablePlan::spell_constant(const Instruction& inst) {
  const Instruction& type = *module_->def(inst.type);
  if (!entry(type).hidden) return false;
  if (inst.op == Op::ConstantNull || inst.op == Op::Undef) {
    draft_.put(inst.op == Op::Undef ? "undef" : "null");
    return true;
  }
  if (inst.op == Op::ConstantTrue || inst.op == Op::ConstantFalse) {
    draft_.put(inst.op == Op::ConstantTrue ? "true" : "false");
    return type.op == Op::TypeBool;
  }
  if (inst.op == Op::Constant) {
    const NumberType number = number_type(type.words());
    const std::optional<uint64_t> bits = read_number(inst.words().subspan(3), number);
    if (!bits) return false;
    draft_.advance(print_number(draft_.room(kMaxNumberLength), *bits, number, Dialect::Readable));
    return true;
  }

  if (type.op != Op::TypeVector || inst.size == 3 || inst.size - 3u != type.word(3)) return false;
  for (size_t i = 3; i < inst.size; ++i) {
    const Instruction& part = *module_->def(inst.word(i));
    const bool scalar = part.op >= Op::ConstantTrue && part.op <= Op::Constant;
    if (!scalar || !entry(part).hidden || part.type != type.word(2)) return false;
    draft_.put(i == 3 ? "(" : ", ");
    put_spelling_of(part.result);
  }
  draft_.put(')');
  return true;
}

}  // namespace spry::text
