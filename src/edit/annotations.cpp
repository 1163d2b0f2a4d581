// Names and decorations. The IR keeps them without their target operand, and three as flags only.
#include <utility>

#include "edit/state.hpp"
#include "ir/walk.hpp"

namespace spry::edit {

using detail::State;
using detail::subject;

namespace {

unsigned flag_of(Decoration kind, std::optional<uint32_t> member) {
  return member ? 0 : ir::flag_in_place_of(kind);
}

std::optional<uint32_t> member_of(const ir::Inst* note) {
  return is_on_member(note) ? std::optional(note->literal(0)) : std::nullopt;
}

Decoration kind_of(const ir::Inst* note) { return Decoration(note->literal(is_on_member(note))); }

/// `items` begin with the target.
void add_note(State& state, Op op, std::span<const Item> items) {
  ir::Inst* target = items[0].definition;
  ir::Inst* note = state.module().allocate();
  assign(state.module(), note, op, items.subspan(1));
  note->next = std::exchange(target->annotations, note);
  if (!is_name(note)) target->set(ir::kDecorated);
  if (note->arg_count) state.changed(target);
}

}  // namespace

std::string_view Inst::name() const {
  const ir::Inst* note = *this ? find_name(State::inst_of(*this)) : nullptr;
  return note ? text_of(note) : std::string_view();
}

void Inst::set_name(std::string_view new_name) const {
  ir::Inst* target = subject("set_name", *this);
  if (!target) return;
  Items items = {{target}};
  for (const uint32_t word : string_operand(new_name)) items.push_back({nullptr, word});
  if (!State::of(*this)->require("set_name", Op::Name, {}, items)) return;
  remove_annotations(target, [](const ir::Inst* note) { return note->op == Op::Name; });
  add_note(*State::of(*this), Op::Name, items);
}

std::vector<Annotation> Inst::decorations() const {
  std::vector<Annotation> out;
  const ir::Inst* inst = State::inst_of(*this);
  if (!inst) return out;
  State& state = *State::of(*this);
  for (const auto& [flag, kind] : ir::kFlagDecorations) {
    if (inst->has(flag)) out.push_back({kind});
  }
  for (const ir::Inst* note = inst->annotations; note; note = note->next) {
    if (is_name(note)) continue;
    const Items items = items_of(state.module(), note);
    out.push_back({kind_of(note), state.operands(std::span(items).subspan(member_of(note) ? 2 : 1)),
                   member_of(note)});
  }
  return out;
}

bool Inst::has(Enum<Decoration> kind) const {
  return any_of(decorations(), [&](const Annotation& annotation) {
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
  remove_annotations(target, [&](const ir::Inst* note) {
    return !is_name(note) && kind_of(note) == kind.value && member_of(note) == member;
  });
  State::of(*this)->changed(target);
}

}  // namespace spry::edit
