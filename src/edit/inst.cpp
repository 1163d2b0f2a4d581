// Questions about an instruction, and changes to it.
#include "edit/state.hpp"
#include "fold/constants.hpp"
#include "ir/debug.hpp"
#include "support/strings.hpp"

namespace spry::edit {

using detail::State;
using detail::subject;

namespace {

std::optional<Item> item_of(const Inst& handle, size_t index) {
  if (index >= handle.operand_count()) return std::nullopt;
  return item_at(State::of(handle)->module(), State::inst_of(handle), index);
}

/// A constant of this kind of number, if it has the same bits in each lane.
std::optional<ir::Constant> splat_of(const Inst& handle, ir::ScalarType::Kind kind) {
  const ir::Inst* inst = State::inst_of(handle);
  ir::Constant constant;
  if (!inst || inst->type->op == Op::TypeMatrix || !ir::read_constant(inst, constant) ||
      constant.type.kind != kind || constant.lanes == 0 ||
      !constant.is_splat_of(constant.bits[0])) {
    return std::nullopt;
  }
  return constant;
}

/// Opcodes that the IR keeps in places of their own, so that none can turn into another.
bool has_own_place(Op op) {
  return op == Op::Label || op == Op::Function || op == Op::FunctionParameter ||
         op == Op::FunctionEnd || op == Op::Line || op == Op::NoLine || op == Op::Nop;
}

bool is_merge(Op op) { return op == Op::SelectionMerge || op == Op::LoopMerge; }

builder::Section section_of(Op op, std::span<const Item> items) {
  const bool extended = grammar::is_ext_inst(op);
  const uint32_t words[] = {items.empty() ? 0 : items[0].word, extended ? items[1].word : 0};
  return builder::section_of(
      *grammar::find(op), words,
      extended ? ir::ext_set_of(items[0].definition) : grammar::ExtSet::Unknown);
}

}  // namespace

builder::Section detail::section_of(const ir::Module& module, const ir::Inst* inst) {
  return inst->op == ir::kUnknownOp ? builder::Section::Capabilities
                                    : edit::section_of(opcode_of(inst), items_of(module, inst));
}

Inst State::insert(std::string_view call, ir::Block* block, ir::Inst* position, Op op,
                   const Inst& type, OperandList operands) {
  ir::Inst* inst = make(call, op, type, operands);
  if (!inst) return handle(nullptr);
  if (has_own_place(op) || section_of(module(), inst) != builder::Section::Functions)
    return handle(fail(call, concat(grammar::name(op), " cannot be put in a block")));
  if (const ir::Inst* neighbour = position ? position : block->insts.last)
    inst->location = neighbour->location;
  if (!is_merge(op)) {
    block->insert(position, inst);
  } else if (block->merge && !is_erased(block->merge)) {
    return handle(fail(call, "the block has a merge instruction already"));
  } else {
    inst->block = block;
    block->merge = inst;
  }
  changed(inst);
  return handle(inst);
}

Op Inst::op() const { return *this ? opcode_of(State::inst_of(*this)) : Op::Nop; }

bool Inst::is(GlslOp glsl_op) const {
  return op() == Op::ExtInst && literal(1) == uint32_t(glsl_op) && operand(0) &&
         ir::ext_set_of(State::inst_of(operand(0))) == grammar::ExtSet::Glsl;
}

uint32_t Inst::id() const { return *this ? State::inst_of(*this)->id : 0; }

Inst Inst::type() const {
  return State::related(*this, [](ir::Inst* inst) { return inst->type; });
}

Block Inst::block() const {
  return State::related<Block>(
      *this, [](ir::Inst* inst) { return inst->block ? inst->block->label : nullptr; });
}

size_t Inst::operand_count() const { return *this ? item_count(State::inst_of(*this)) : 0; }

std::vector<Operand> Inst::operands() const {
  if (!*this) return {};
  State& state = *State::of(*this);
  return state.operands(items_of(state.module(), State::inst_of(*this)));
}

Inst Inst::operand(size_t index) const {
  return State::related(
      *this, [&](ir::Inst*) { return item_of(*this, index).value_or(Item()).definition; });
}

std::optional<uint32_t> Inst::literal(size_t index) const {
  const std::optional<Item> item = item_of(*this, index);
  return item && !item->definition ? std::optional(item->word) : std::nullopt;
}

std::vector<Inst> Inst::users() const {
  std::vector<Inst> out;
  if (!*this) return out;
  State& state = *State::of(*this);
  for (ir::Inst* user : state.users_of(State::inst_of(*this))) out.push_back(state.handle(user));
  return out;
}

std::optional<uint64_t> Inst::as_unsigned() const {
  auto splat = splat_of(*this, ir::ScalarType::Int);
  if (!splat) splat = splat_of(*this, ir::ScalarType::Bool);
  return splat ? std::optional(splat->bits[0]) : std::nullopt;
}

std::optional<int64_t> Inst::as_signed() const {
  const auto splat = splat_of(*this, ir::ScalarType::Int);
  return splat ? std::optional(ir::sign_extend(splat->bits[0], splat->type.width)) : std::nullopt;
}

std::optional<double> Inst::as_float() const {
  const auto splat = splat_of(*this, ir::ScalarType::Float);
  return splat ? std::optional(ir::float_value(splat->bits[0], splat->type.width)) : std::nullopt;
}

Inst Inst::insert_before(Enum<Op> new_op, Inst new_type, OperandList new_operands) const {
  ir::Inst* position = subject("insert_before", *this);
  if (!position) return *this;
  State& state = *State::of(*this);
  ir::Block* home = position->block;
  if (home && position == home->merge) position = State::inst_of(block().terminator());
  if (!block() || !position || position->op == Op::Label) {
    return state.handle(state.fail("insert_before", "the position is not inside a block"));
  }
  return state.insert("insert_before", home, position, new_op.value, new_type, new_operands);
}

namespace {

void rewrite(std::string_view call, const Inst& handle, Op op, OperandList operands) {
  ir::Inst* inst = subject(call, handle);
  Items items;
  if (!inst || !State::of(handle)->require(call, op, operands, items)) return;
  State& state = *State::of(handle);
  const Op old_op = opcode_of(inst);
  const grammar::InstructionInfo& info = *grammar::find(op);
  const bool same_kind =
      inst->op != ir::kUnknownOp && info.has_result == inst->has(ir::kHasResult) &&
      info.has_type == (inst->type != state.module().none()) && is_merge(op) == is_merge(old_op) &&
      (op == old_op || (!has_own_place(op) && !has_own_place(old_op))) &&
      section_of(op, items) == detail::section_of(state.module(), inst);
  if (!same_kind) {
    state.fail(call, concat(info.name, " cannot take the place of ", grammar::name(old_op)));
    return;
  }
  assign(state.module(), inst, op, items);
  state.changed(inst);
}

}  // namespace

void Inst::replace(Enum<Op> new_op, OperandList new_operands) const {
  rewrite("replace", *this, new_op.value, new_operands);
}

void Inst::set_operand(size_t index, Operand value) const {
  if (!subject("set_operand", *this)) return;
  std::vector<Operand> list = operands();
  if (index >= list.size()) {
    State::of(*this)->fail("set_operand", concat(grammar::name(op()), " has no operand ", index));
    return;
  }
  list[index] = value;
  rewrite("set_operand", *this, op(), list);
}

void Inst::replace_all_uses(Inst value) const {
  constexpr std::string_view kCall = "replace_all_uses";
  ir::Inst* old = subject(kCall, *this);
  ir::Inst* fresh = old ? State::of(*this)->require(kCall, value) : nullptr;
  if (!fresh || fresh == old) return;
  State& state = *State::of(*this);
  const auto differ_in = [&](Op kind) { return (old->op == kind) != (fresh->op == kind); };
  if (!fresh->has(ir::kHasResult) || fresh->type != old->type || differ_in(Op::Label) ||
      differ_in(Op::ExtInstImport) || fresh->is(ir::kType) != old->is(ir::kType)) {
    state.fail(kCall, "the two are not results of one type and kind");
    return;
  }
  for (ir::Inst* user : state.users_of(old)) {
    if (user == fresh) continue;
    state.for_each_use(user, [&](ir::Inst*& used) { used = used == old ? fresh : used; });
    (*state.loaded->users)[fresh].push_back(user);
    if (state.loaded->interned) state.intern(user);
  }
  if (state.module().glsl_import == old) state.module().glsl_import = fresh;
}

void Inst::erase() const {
  ir::Inst* inst = subject("erase", *this);
  if (!inst) return;
  if (inst->has(ir::kPinned)) {
    State::of(*this)->fail("erase", "something that the grammar lacks may name the instruction");
    return;
  }
  const auto erase_list = [](const ir::InstList& list) {
    for (ir::Inst* member : list) member->set_op(Op::Nop);
  };
  const auto erase_block = [&](const ir::Block* erased) {
    erase_list(erased->insts);
    if (erased->merge) erased->merge->set_op(Op::Nop);
    erased->label->set_op(Op::Nop);
  };
  if (const ir::Function* function = ir::function_of(inst)) {
    erase_list(function->parameters);
    erase_list(function->frozen_body);
    for (const ir::Block* member : function->blocks) erase_block(member);
  } else if (inst->block && inst->block->label == inst) {
    erase_block(inst->block);
  }
  inst->set_op(Op::Nop);
}

}  // namespace spry::edit
