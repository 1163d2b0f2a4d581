// Names and decorations. The IR keeps them without their target operand, and three as flags only.
#include <utility>

#include "edit/state.hpp"

namespace spry::edit {

using detail::State;
using detail::subject;

namespace {

constexpr std::pair<ir::Flag, Decoration> kFlagDecorations[] = {
    {ir::kRelaxedPrecision, Decoration::RelaxedPrecision},
    {ir::kNoContraction, Decoration::NoContraction},
    {ir::kNonUniform, Decoration::NonUniform}};

unsigned flag_of(Decoration kind, std::optional<uint32_t> member) {
  for (const auto& [flag, decoration] : kFlagDecorations) {
    if (decoration == kind && !member) return flag;
  }
  return 0;
}

bool is_decoration(const ir::Inst* note) {
  return note->op != Op::Name && note->op != Op::MemberName;
}

std::optional<uint32_t> member_of(const ir::Inst* note) {
  const bool on_member = note->op == Op::MemberDecorate || note->op == Op::MemberDecorateString ||
                         note->op == Op::MemberDecorateIdEXT;
  return on_member ? std::optional(note->literal(0)) : std::nullopt;
}

Decoration kind_of(const ir::Inst* note) {
  return Decoration(note->literal(member_of(note) ? 1 : 0));
}

template <class Predicate>
void remove_notes(ir::Inst* target, Predicate unwanted) {
  target->clear(ir::kDecorated);
  for (ir::Inst** link = &target->annotations; *link;) {
    if (unwanted(*link)) {
      *link = (*link)->next;
    } else {
      if (is_decoration(*link)) target->set(ir::kDecorated);
      link = &(*link)->next;
    }
  }
}

/// `items` begin with the target.
void add_note(State& state, Op op, std::span<const Item> items) {
  ir::Inst* target = items[0].definition;
  ir::Inst* note = state.module().allocate();
  assign(state.module(), note, op, items.subspan(1));
  note->next = std::exchange(target->annotations, note);
  if (is_decoration(note)) target->set(ir::kDecorated);
  if (note->arg_count) state.changed(target);
}

}  // namespace

std::string_view Inst::name() const {
  for (const ir::Inst* note = *this ? State::inst_of(*this)->annotations : nullptr; note;
       note = note->next) {
    if (note->op == Op::Name) return binary::read_string(note->literals());
  }
  return {};
}

void Inst::set_name(std::string_view new_name) const {
  ir::Inst* target = subject("set_name", *this);
  if (!target) return;
  Items items = {{target}};
  for (const uint32_t word : string_operand(new_name)) items.push_back({nullptr, word});
  if (!State::of(*this)->require("set_name", Op::Name, {}, items)) return;
  remove_notes(target, [](const ir::Inst* note) { return note->op == Op::Name; });
  add_note(*State::of(*this), Op::Name, items);
}

std::vector<Annotation> Inst::decorations() const {
  std::vector<Annotation> out;
  const ir::Inst* inst = State::inst_of(*this);
  if (!inst) return out;
  State& state = *State::of(*this);
  for (const auto& [flag, kind] : kFlagDecorations) {
    if (inst->has(flag)) out.push_back({kind});
  }
  for (const ir::Inst* note = inst->annotations; note; note = note->next) {
    if (!is_decoration(note)) continue;
    const Items items = items_of(state.module(), note);
    out.push_back({kind_of(note), state.operands(std::span(items).subspan(member_of(note) ? 2 : 1)),
                   member_of(note)});
  }
  return out;
}

bool Inst::has(Enum<Decoration> kind) const {
  const std::vector<Annotation> all = decorations();
  return std::any_of(all.begin(), all.end(), [&](const Annotation& annotation) {
    return annotation.kind == kind.value && !annotation.member;
  });
}

void Inst::decorate(Enum<Decoration> kind, OperandList parameters,
                    std::optional<uint32_t> member) const {
  ir::Inst* target = subject("decorate", *this);
  if (!target) return;
  const Op decorating = builder::decorating_op(kind.value, member.has_value());
  Items items = {{target}};
  if (member) items.push_back({nullptr, *member});
  items.push_back({nullptr, uint32_t(kind.value)});
  if (!State::of(*this)->require("decorate", decorating, parameters, items)) return;
  if (const unsigned flag = flag_of(kind.value, member)) return target->set(flag);
  add_note(*State::of(*this), decorating, items);
}

void Inst::undecorate(Enum<Decoration> kind, std::optional<uint32_t> member) const {
  ir::Inst* target = subject("undecorate", *this);
  if (!target) return;
  target->clear(flag_of(kind.value, member));
  remove_notes(target, [&](const ir::Inst* note) {
    return is_decoration(note) && kind_of(note) == kind.value && member_of(note) == member;
  });
  State::of(*this)->changed(target);
}

}  // namespace spry::edit
