// Blocks, functions and the module.
#include "analysis/load.hpp"
#include "builder/numbers.hpp"
#include "edit/state.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "support/strings.hpp"

namespace spry::edit {

using builder::Section;
using detail::is_erased;
using detail::State;
using detail::subject;

namespace {

/// Whether the optimizer would take the words.
Result<void> check(std::span<const uint32_t> words) {
  State::Loaded loaded(words.size());
  Arena scratch;
  return analysis::load_module(loaded.module, words, scratch);
}

Result<void> check_nothing_uses_the_erased(const State& state) {
  for (ir::Inst* user : state.all()) {
    const ir::Inst* erased = nullptr;
    state.for_each_use(user,
                       [&](const ir::Inst* used) { erased = is_erased(used) ? used : erased; });
    if (!erased) continue;
    return make_error(ErrorCode::Argument,
                      "erase: ", erased->id ? concat("%", erased->id) : "a new instruction",
                      " was erased, but an ", grammar::name(opcode_of(user)), " still uses it");
  }
  return {};
}

void sweep(ir::InstList& list) { remove_from(list, is_erased); }

void sweep(ir::Inst*& inst) {
  if (inst && is_erased(inst)) inst = nullptr;
}

/// Takes what was erased out of the module's lists.
void sweep(const State& state) {
  ir::Module& module = state.module();
  for (ir::InstList* section : state.sections()) sweep(*section);
  for (auto& [line, debug_line, scope] : module.locations)
    sweep(line), sweep(debug_line), sweep(scope);
  module.functions.erase_if([](const ir::Function* function) { return is_erased(function->inst); });
  for (ir::Function* function : module.functions) {
    sweep(function->parameters);
    function->blocks.erase_if([](const ir::Block* block) { return is_erased(block->label); });
    for (ir::Block* block : function->blocks) sweep(block->insts), sweep(block->merge);
  }
  // Declarations come before definitions.
  std::stable_partition(
      module.functions.begin(), module.functions.end(),
      [](ir::Function* function) { return !function->has_body() && !function->frozen_body.first; });
}

/// Null for a section that `declare` does not add to.
ir::InstList* list_of(ir::Module& module, Section section) {
  switch (section) {
    case Section::EntryPoints: return &module.entry_points;
    case Section::ExecutionModes: return &module.execution_modes;
    case Section::Sources: return &module.sources;
    case Section::Processes: return &module.processes;
    case Section::Declarations: return &module.globals;
    default: return section < Section::EntryPoints ? &module.preamble : nullptr;
  }
}

Inst declare_as(std::string_view call, State& state, Op op, const Inst& type,
                OperandList operands) {
  ir::Module& module = state.module();
  ir::Inst* inst = state.make(call, op, type, operands);
  if (!inst) return state.handle(nullptr);
  const Section section =
      grammar::is_ext_inst(op) ? Section::Declarations : detail::section_of(module, inst);
  ir::InstList* list = list_of(module, section);
  if (!list)
    return state.handle(state.fail(call, concat(grammar::name(op), " is not a declaration")));
  if (ir::Inst* equal = state.intern(inst); equal != inst) return state.handle(equal);

  // The preamble holds several sections.
  ir::Inst* position = list == &module.preamble ? list->first : nullptr;
  while (position && (is_erased(position) || detail::section_of(module, position) <= section))
    position = position->next;
  list->insert(position, inst);
  state.changed(inst);
  return state.handle(inst);
}

}  // namespace

Inst Block::label() const {
  return State::related(*this, [](ir::Inst* inst) { return inst; });
}

Function Block::function() const {
  return State::related<Function>(*this,
                                  [](ir::Inst* inst) { return inst->block->function->inst; });
}

std::vector<Inst> Block::instructions() const {
  std::vector<Inst> out;
  if (!*this) return out;
  const ir::Block* block = State::inst_of(*this)->block;
  State::of(*this)->collect(block->insts, out);
  if (const Inst merge = State::of(*this)->handle(block->merge))
    out.insert(out.end() - (terminator() ? 1 : 0), merge);
  return out;
}

Inst Block::terminator() const {
  return State::related(*this, [](ir::Inst* inst) {
    ir::Inst* last = inst->block->insts.last;
    while (last && is_erased(last)) last = last->prev;
    return last && last->is(ir::kTerminator) ? last : nullptr;
  });
}

Inst Block::append(Enum<Op> op, Inst type, OperandList operands) const {
  const ir::Inst* inst = subject("append", *this);
  if (!inst) return label();
  State& state = *State::of(*this);
  if (terminator()) return state.handle(state.fail("append", "the block has a terminator already"));
  return state.insert("append", inst->block, nullptr, op.value, type, operands);
}

Inst Function::definition() const {
  return State::related(*this, [](ir::Inst* inst) { return inst; });
}

std::vector<Inst> Function::parameters() const {
  std::vector<Inst> out;
  if (*this) State::of(*this)->collect(ir::function_of(State::inst_of(*this))->parameters, out);
  return out;
}

std::vector<Block> Function::blocks() const {
  std::vector<Block> out;
  if (!*this) return out;
  for (const ir::Block* block : ir::function_of(State::inst_of(*this))->blocks) {
    if (!is_erased(block->label)) out.push_back(State::of(*this)->handle<Block>(block->label));
  }
  return out;
}

Block Function::add_block(Block after) const {
  const ir::Inst* inst = subject("add_block", *this);
  if (!inst) return definition().block();
  State& state = *State::of(*this);
  ir::Function& function = *ir::function_of(inst);
  if (function.frozen_body.first)
    return state.handle<Block>(
        state.fail("add_block", "the function holds something that the grammar lacks"));
  if (State::of(after) && after.function() != *this)
    return state.handle<Block>(state.fail("add_block", "the block before is not in this function"));
  ir::Block* block = state.module().add_block(function);
  for (ir::Block** at = &function.blocks.back(); after && at[-1]->label != State::inst_of(after);
       --at)
    std::swap(at[-1], at[0]);
  return state.handle<Block>(block->label);
}

Module::Module() : state_(std::make_unique<State>()) {
  state_->fail("write", "no module is loaded");
}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Result<void> Module::load(std::span<const uint32_t> words) {
  auto loaded = std::make_unique<State::Loaded>(words.size());
  Arena scratch;
  if (const auto read = ir::read_module(loaded->module, words, scratch); !read) return read.error();
  state_->loaded = std::move(loaded);
  state_->error.reset();
  ++state_->generation;
  return {};
}

Result<std::vector<uint32_t>> Module::write() {
  if (state_->error) return *state_->error;
  if (Result<void> whole = check_nothing_uses_the_erased(*state_); !whole) return whole.error();
  sweep(*state_);
  Arena scratch;
  ir::Writer writer;
  const Result<binary::Words> words = writer.write(state_->module(), scratch);
  if (!words) return words.error();
  if (Result<void> checked = check(*words); !checked)
    return Error{concat("the module would be malformed: ", checked.error().message)};
  return std::vector(words->begin(), words->end());
}

Result<void> Module::optimize(OptimizerOptions options) {
  Result<std::vector<uint32_t>> words = write();
  if (words) words = Optimizer(std::move(options)).run(*words);
  return words ? load(*words) : words.error();
}

std::vector<Inst> Module::globals() const {
  std::vector<Inst> out;
  for (const ir::InstList* section : state_->sections()) state_->collect(*section, out);
  return out;
}

std::vector<Function> Module::functions() const {
  std::vector<Function> out;
  for (const ir::Function* function : state_->module().functions) {
    if (!is_erased(function->inst)) out.push_back(state_->handle<Function>(function->inst));
  }
  return out;
}

Inst Module::definition(uint32_t id) const {
  auto& definitions = state_->loaded->definitions;
  if (!definitions) {
    definitions.emplace();
    for (ir::Inst* inst : state_->all()) {
      if (inst->id) definitions->emplace(inst->id, inst);
    }
  }
  const auto found = definitions->find(id);
  return state_->handle(found == definitions->end() ? nullptr : found->second);
}

Inst Module::declare(Enum<Op> op, Inst type, OperandList operands) {
  return declare_as("declare", *state_, op.value, type, operands);
}

Inst Module::constant(Inst type, Number value) {
  ir::Inst* whole = state_->require("constant", type);
  if (!whole) return state_->handle(nullptr);
  ir::Inst* scalar = ir::scalar_of(whole);
  const bool variant =
      scalar->op == Op::TypeInt ? scalar->literal(1) != 0 : scalar->literal_count > 1;
  const builder::Literal literal =
      builder::encode(value, {scalar->op, scalar->literal(0), variant});
  if (literal.op == Op::Nop || ir::lanes_of(whole) > ir::kMaxLanes)
    return state_->handle(state_->fail("constant", builder::kDoesNotFit));
  const Inst lane = declare_as("constant", *state_, literal.op, state_->handle(scalar),
                               std::vector<Operand>(literal.words, literal.words + literal.size));
  if (scalar == whole) return lane;
  return declare(Op::ConstantComposite, type, std::vector<Operand>(ir::lanes_of(whole), lane));
}

Inst Module::instruction_set(std::string_view name) {
  const std::vector<uint32_t> words = string_operand(name);
  return declare_as("instruction_set", *state_, Op::ExtInstImport, {},
                    std::vector<Operand>(words.begin(), words.end()));
}

Function Module::add_function(Inst type, Enum<FunctionControl> control) {
  if (type.op() != Op::TypeFunction)
    return state_->handle<Function>(
        state_->fail("add_function", "the type is not an OpTypeFunction"));
  ir::Inst* inst =
      state_->make("add_function", Op::Function, type.operand(0), {control.value, type});
  if (!inst) return state_->handle<Function>(nullptr);
  ir::Module& module = state_->module();
  ir::Function& function = module.add_function(inst);
  state_->changed(inst);
  for (ir::Inst* parameter_type : State::inst_of(type)->args().subspan(1)) {
    ir::Inst* parameter = module.make(Op::FunctionParameter, parameter_type);
    parameter->block = inst->block;
    function.parameters.push_back(parameter);
    state_->changed(parameter);
  }
  return state_->handle<Function>(inst);
}

}  // namespace spry::edit
