#include "ir/module.hpp"

#include <utility>

#include "grammar/grammar.hpp"
#include "ir/types.hpp"

namespace spry::ir {
namespace {

/// Where the literals go in the instructions that passes make; after the arguments for most.
uint16_t literal_position(Op op, size_t args) {
  switch (op) {
    case Op::Variable:
    case Op::TypePointer:
    case Op::Function:
    case Op::SpecConstantOp:
    case Op::Decorate:
    case Op::DecorateId: return 0;
    case Op::ExtInst: return 1;
    default: return uint16_t(args);
  }
}

/// Aggregates and pointers may be declared twice and then differ, so the first is only a default.
bool is_internable(const Inst* inst) {
  switch (inst->op) {
    case Op::TypeVoid:
    case Op::TypeBool:
    case Op::TypeInt:
    case Op::TypeFloat:
    case Op::TypeVector:
    case Op::TypeMatrix: return true;  // there can be no second, undecorated one
    case Op::TypePointer:
    case Op::Undef: return !inst->has(kDecorationFlags);
    default: return inst->is(kConstant) && !inst->has(kDecorationFlags);
  }
}

}  // namespace

Inst* Inst::follow_replacements() {
  Inst* last = replacement;
  while (last->replacement) last = last->replacement;
  for (Inst* step = this; step != last;) step = std::exchange(step->replacement, last);
  return last;
}

Module::Module(Arena& memory, size_t size_hint)
    : arena(memory),
      functions(memory),
      locations(memory),
      interned_(memory, std::min<size_t>(size_hint / 16, 1024)) {
  none_.type = &none_;
  locations.push_back({});
}

Inst* Module::make(Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals) {
  Inst* inst = rewrite(allocate(), op, args, literals);
  if (type) {
    inst->type = type;
    inst->set(kHasResult);
  } else if (const grammar::Outline* info = grammar::outline(op); info && info->first_operand > 1) {
    inst->set(kHasResult);
    if (info->is_type) inst->traits |= kType;
  }
  return inst;
}

Inst* Module::rewrite(Inst* inst, Op op, Span<Inst*> args, Span<uint32_t> literals) {
  assert(args.size() <= UINT16_MAX && literals.size() <= UINT16_MAX);
  inst->set_op(op);
  inst->clear(kInterleaved);
  // Fresh room, since the new operands may be a view of the old.
  allocate_operands(inst, args.size(), literals.size());
  inst->args_before_literals = literal_position(op, args.size());
  for (size_t i = 0; i < args.size(); ++i) inst->operands[i] = args[i];
  for (size_t i = 0; i < literals.size(); ++i) inst->literals()[i] = literals[i];
  return inst;
}

void Module::set_args(Inst* inst, Span<Inst*> args) {
  const size_t words = size_t{inst->literal_count} << inst->has(kInterleaved);
  const auto* old = reinterpret_cast<const uint32_t*>(inst->operands);
  allocate_operands(inst, args.size(), inst->literal_count);
  auto* fresh = reinterpret_cast<uint32_t*>(inst->operands);
  for (size_t i = 1; i <= words; ++i) *(fresh - i) = *(old - i);
  for (size_t i = 0; i < args.size(); ++i) inst->operands[i] = args[i];
}

Inst* Module::clone(const Inst* inst) {
  Inst* copy = allocate();
  *copy = *inst;
  copy->id = 0;
  copy->mark = 0;
  copy->clear(kPinned);
  set_args(copy, inst->args());
  return copy;
}

Inst* Module::insert(Inst* position, Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals) {
  Inst* inst = make(op, type, args, literals);
  inst->location = position->location;
  return position->block->insert(position, inst);
}

Function& Module::add_function(Inst* definition) {
  auto* function = new (arena.allocate(sizeof(Function))) Function(arena);
  function->inst = definition;
  function->index = functions.size();
  definition->block = arena.make<Block>();
  definition->block->function = function;
  return *functions.push_back(function);
}

Block* Module::add_block(Function& function, Inst* label) {
  // Blocks lie together, apart from their instructions, for the sweeps that need only them.
  if (spare_blocks_.empty()) {
    const size_t count = std::min<size_t>(8 + inst_count_ / 16, 1024);
    spare_blocks_ = {arena.uninitialized<Block>(count), count};
  }
  auto* block = new (spare_blocks_.data()) Block;
  spare_blocks_ = spare_blocks_.subspan(1);
  if (!label) {
    label = allocate();
    label->set_op(Op::Label);
    label->set(kHasResult);
  }
  block->label = label;
  label->block = block;
  return function.adopt(block);
}

Inst* Module::add_variable(Function& function, Inst* type, unsigned flags) {
  Inst* variable = make(Op::Variable, pointer_type(StorageClass::Function, type), {},
                        {uint32_t(StorageClass::Function)});
  variable->set(flags);
  return function.entry()->insert(function.entry()->insts.first, variable);
}

Inst* Module::intern(Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals, unsigned flags) {
  if (std::exchange(interned_stale_, false)) {
    interned_ = InstSet(arena, 64);
    for (Inst* global : globals) intern(global);
  }
  Inst*& found = interned_.lookup({op, type ? type : none(), args, literals}, flags);
  if (!found) {
    globals.push_back(found = make(op, type, args, literals));
    found->set(flags);
    facts.negative_constants |= is_negative(found);
  }
  return found->resolved();
}

Inst* Module::intern(Inst* global) {
  facts.negative_constants |= is_negative(global);
  if (!is_internable(global)) return global;
  Inst*& found = interned_.lookup(Key::of(global), global->flags & kDontCare);
  if (!found) found = global;
  return found;
}

Inst* Module::filler(Inst* type) {
  return intern(has_null(type) ? Op::ConstantNull : Op::Undef, type, {}, {}, kDontCare);
}

void Module::reintern() { interned_stale_ = true; }

const Inst* find_decoration(const Inst* target, Decoration kind) {
  if (!target->has(kDecorated)) return nullptr;
  for (const Inst* note = target->annotations; note; note = note->next) {
    const bool on_target = note->op == Op::Decorate || note->op == Op::DecorateId;
    if (on_target && note->literal(0) == uint32_t(kind)) return note;
  }
  return nullptr;
}

Inst* make_with_text(Module& module, Op op, std::string_view text) {
  std::vector<uint32_t> words;
  binary::append_string(words, text.substr(0, kMaxArgs));
  return module.make(op, nullptr, {}, Literals(words));
}

bool declares(const Module& module, Capability capability) {
  return any_of(module.preamble, [&](const Inst* inst) {
    return inst->op == Op::Capability && Capability(inst->literal(0)) == capability;
  });
}

}  // namespace spry::ir
