#include "edit/state.hpp"

#include <utility>

#include "support/strings.hpp"

namespace spry::edit::detail {
namespace {

bool may_intern(const ir::Inst* inst) {
  const grammar::InstructionInfo* info = grammar::find(inst->op);
  return info && builder::is_interned(*info) && !inst->has(ir::kDecorationFlags);
}

}  // namespace

Handle::operator bool() const { return State::inst_of(*this) != nullptr; }

bool Handle::operator==(const Handle& other) const {
  return State::inst_of(*this) == State::inst_of(other);
}

std::vector<Operand> State::operands(std::span<const Item> items) {
  std::vector<Operand> out;
  for (const Item& item : items)
    out.push_back(item.definition ? Operand(handle(item.definition)) : Operand(item.word));
  return out;
}

void State::collect(const ir::InstList& insts, std::vector<Inst>& out) {
  for (ir::Inst* inst : insts) {
    if (!is_erased(inst)) out.push_back(handle(inst));
  }
}

std::nullptr_t State::fail(std::string_view call, std::string_view reason) {
  if (!error) error = make_error(ErrorCode::Argument, call, ": ", reason);
  return nullptr;
}

ir::Inst* State::require(std::string_view call, const Handle& handle) {
  ir::Inst* inst = inst_of(handle);
  if (!inst) return fail(call, "a handle is empty, erased, or from before a load or an optimize");
  return of(handle) == this ? inst : fail(call, "a handle belongs to another module");
}

bool State::require(std::string_view call, Op op, OperandList operands, Items& items) {
  for (const Operand& operand : operands) {
    items.push_back(operand.literal ? Item{nullptr, *operand.literal}
                                    : Item{require(call, operand.definition)});
    if (!operand.literal && !items.back().definition) return false;
  }
  const std::string fault = fault_in_items(op, items);
  if (!fault.empty()) fail(call, fault);
  return fault.empty();
}

ir::Inst* State::make(std::string_view call, Op op, const Inst& type, OperandList operands) {
  Items items;
  if (!require(call, op, operands, items) || (type && !require(call, type))) return nullptr;
  const bool is_type = type && inst_of(type)->is(ir::kType);
  if (const char* fault = builder::fault_in_result_type(*grammar::find(op), bool(type), is_type))
    return fail(call, concat(grammar::name(op), ": ", fault));
  ir::Inst* inst = module().allocate();
  if (type) inst->type = inst_of(type);
  assign(module(), inst, op, items);
  return inst;
}

std::array<ir::InstList*, 8> State::sections() const {
  ir::Module& m = module();
  return {&m.preamble,  &m.entry_points,        &m.execution_modes, &m.sources,
          &m.processes, &m.unknown_annotations, &m.globals,         &m.trailer};
}

std::vector<ir::Inst*> State::all() const {
  std::vector<ir::Inst*> insts;
  const auto add = [&](ir::Inst* inst) {
    if (inst && !is_erased(inst)) insts.push_back(inst);
  };
  const auto add_list = [&](const ir::InstList& list) {
    for (ir::Inst* inst : list) add(inst);
  };
  for (const ir::InstList* section : sections()) add_list(*section);
  for (const ir::Function* function : module().functions) {
    add(function->inst);
    add_list(function->parameters);
    add_list(function->frozen_body);
    for (const ir::Block* block : function->blocks) {
      add(block->label);
      add_list(block->insts);
      add(block->merge);
    }
  }
  // Lines and scopes count while something is at them.
  for (size_t i = 0, end = insts.size(), last = 0; i < end; ++i) {
    if (std::exchange(last, insts[i]->location) == insts[i]->location) continue;
    const auto [line, debug_line, scope] = module().locations[last];
    for (ir::Inst* inst : {line, debug_line, scope}) add(inst);
  }
  return insts;
}

const std::vector<ir::Inst*>& State::users_of(ir::Inst* value) {
  if (!loaded->users) {
    loaded->users.emplace();
    for (ir::Inst* inst : all()) changed(inst);
  }
  std::vector<ir::Inst*>& users = (*loaded->users)[value];
  const uint32_t seen = module().new_mark();
  std::erase_if(users, [&](ir::Inst* user) {
    if (is_erased(user) || std::exchange(user->mark, seen) == seen) return true;
    bool uses = false;
    for_each_use(user, [&](const ir::Inst* used) { uses |= used == value; });
    return !uses;
  });
  return users;
}

void State::changed(ir::Inst* inst) {
  if (loaded->interned) intern(inst);
  if (loaded->users)
    for_each_use(inst, [&](ir::Inst* used) { (*loaded->users)[used].push_back(inst); });
}

ir::Inst* State::intern(ir::Inst* inst) {
  if (!may_intern(inst)) return inst;
  if (!loaded->interned) {
    loaded->interned.emplace(loaded->arena, 64);
    for (const ir::InstList* section : sections()) {
      for (ir::Inst* global : *section) intern(global);
    }
  }
  // A member that has changed since it went in just matches no more.
  ir::Inst*& found = loaded->interned->lookup(ir::Key::of(inst));
  return found ? found : found = inst;
}

}  // namespace spry::edit::detail
