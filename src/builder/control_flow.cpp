// Structured control flow. Blocks are written in order, and a header's branch is patched or put in
// when its targets are known.
#include <utility>

#include "builder/core.hpp"
#include "ir/traits.hpp"

namespace spry {

using builder::Call;
using builder::Construct;
using builder::Core;

namespace {

/// The most instructions on one side of a conditional that are worth running in vain.
constexpr int kMaxSpeculated = 6;

bool require(Core& core, bool holds, std::string_view otherwise) {
  if (!holds) core.fail({}, otherwise);
  return !core.error;
}

bool require_block(Core& core) {
  return require(core, core.in_block, "no block is open; call op_label first");
}

Op type_op(const Core& core, Id value) { return core.definition(core.definition(value).type).op(); }

bool require_condition(Core& core, Id condition) {
  return require_block(core) &&
         require(core, type_op(core, condition) == Op::TypeBool, "the condition is not a boolean");
}

/// Null, after a misuse, unless the innermost construct is of this kind.
Construct* innermost(Core& core, Construct::Kind kind) {
  constexpr std::string_view kFaults[] = {"the innermost open construct is not an if",
                                          "the innermost open construct is not a loop",
                                          "the innermost open construct is not a switch"};
  const bool fits = !core.constructs.empty() && core.constructs.back().kind == kind;
  return require(core, fits, kFaults[kind]) ? &core.constructs.back() : nullptr;
}

/// The construct that a break or a continue leaves. It never crosses a loop.
const Construct* exit_target(Core& core, Construct::Kind kind) {
  if (!require_block(core)) return nullptr;
  for (const Construct& construct : reversed(core.constructs)) {
    if (construct.kind == kind && !construct.in_second_part) return &construct;
    if (construct.kind == Construct::Loop) break;
  }
  core.fail({}, kind == Construct::Loop ? "it is not in the body of a loop"
                                        : "it is not in a switch, or a loop is in between");
  return nullptr;
}

/// Ends the open block, if there is one, with a branch to `target`, and begins `label`.
void go_on(Core& core, Id target, Id label) {
  if (core.in_block) core.put(Op::Branch, {target});
  core.put_label(label);
}

void end_construct(Core& core) {
  const Id merge = core.constructs.pop_back().merge;
  go_on(core, merge, merge);
}

void put_selection_merge(Core& core, Id merge, SelectionControl control) {
  if (control == SelectionControl::None) return core.put(Op::SelectionMerge, {merge, control});
  core.emit(Op::SelectionMerge, {}, {merge, control});
}

/// Cases with nothing between them share a block.
Id begin_case_block(Core& core, Construct& construct) {
  const bool is_empty = core.in_block && core.label_at == core.body.size() - 1 &&
                        core.body.back() == construct.case_label.value;
  if (!is_empty) {
    construct.case_label = core.new_id();
    go_on(core, construct.case_label, construct.case_label);
  }
  return construct.case_label;
}

bool may_speculate(const Core& core, Operands inst) {
  const Op op = binary::opcode_of(inst[0]);
  if (op == Op::Load) {
    const builder::Definition& pointer = core.definition(Id(inst[3]));
    const auto storage = StorageClass(pointer.detail);
    return inst.size() == 4 && pointer.is_variable() &&
           (storage == StorageClass::Function || storage == StorageClass::Private);
  }
  const bool is_glsl = op == Op::ExtInst && grammar::ExtSet(core.definition(Id(inst[3])).detail) ==
                                                grammar::ExtSet::Glsl;
  return ir::traits_of(is_glsl ? ir::glsl(GlslOp(inst[4])) : op) & ir::kCheap;
}

/// One side of a conditional, in `body`.
struct Arm {
  uint32_t label_at;
  uint32_t last_label_at;
  uint32_t end;
  Id value;

  Operands code(const Core& core) const { return {&core.body[label_at] + 1, end - label_at - 1}; }
};

bool is_cheap(const Core& core, const Arm& arm) {
  if (core.body[arm.label_at] != 0) return false;  // something names its block
  int count = 0;
  for (Operands rest = arm.code(core); !rest.empty();) {
    const Operands inst = rest.first(binary::length_of(rest[0]));
    rest = rest.subspan(inst.size());
    const Op op = binary::opcode_of(inst[0]);
    if (op == Op::Line || op == Op::NoLine) continue;
    if (++count > kMaxSpeculated || !may_speculate(core, inst)) return false;
  }
  return true;
}

bool may_select(Op type, uint32_t version) {
  if (type == Op::TypeBool || type == Op::TypeInt || type == Op::TypeFloat) return true;
  return version >= 0x10400 && (type == Op::TypeVector || type == Op::TypeMatrix ||
                                type == Op::TypeArray || type == Op::TypeStruct);
}

/// Gives an id to a block that may have none yet.
Id label_of(Core& core, uint32_t label_at) {
  const uint32_t open = std::exchange(core.label_at, label_at);
  const Id label = core.current_block();
  core.label_at = open;
  return label;
}

}  // namespace

void Builder::begin_if(Id condition, Enum<SelectionControl> control) {
  Core& core = *state_->core;
  const Call call(core, "begin_if");
  if (!require_condition(core, condition)) return;
  const Id then = core.new_id();
  const Id merge = core.new_id();
  put_selection_merge(core, merge, control.value);
  core.constructs.push_back({.kind = Construct::If, .branch_at = core.body.size(), .merge = merge});
  core.put(Op::BranchConditional, {condition, then, merge});
  core.put_label(then);
}

void Builder::begin_else() {
  Core& core = *state_->core;
  const Call call(core, "begin_else");
  Construct* construct = innermost(core, Construct::If);
  if (!construct || !require(core, !construct->in_second_part, "the if has an else already"))
    return;
  construct->in_second_part = true;
  const Id label = core.new_id();
  core.body[construct->branch_at + 3] = label.value;
  go_on(core, construct->merge, label);
}

void Builder::end_if() {
  Core& core = *state_->core;
  const Call call(core, "end_if");
  if (innermost(core, Construct::If)) end_construct(core);
}

void Builder::begin_loop(Enum<LoopControl> control, Operands parameters) {
  Core& core = *state_->core;
  const Call call(core, "begin_loop");
  if (!require_block(core)) return;
  const Id header = core.new_id();
  const Id body = core.new_id();
  const Id continue_target = core.new_id();
  const Id merge = core.new_id();
  core.constructs.push_back({.kind = Construct::Loop,
                             .merge = merge,
                             .header = header,
                             .continue_target = continue_target});
  go_on(core, header, header);
  op_loop_merge(merge, continue_target, control, parameters);
  go_on(core, body, body);
}

void Builder::break_unless(Id condition) {
  Core& core = *state_->core;
  const Call call(core, "break_unless");
  const Construct* loop = exit_target(core, Construct::Loop);
  if (!loop || !require_condition(core, condition)) return;
  const Id next = core.new_id();
  core.put(Op::BranchConditional, {condition, next, loop->merge});
  core.put_label(next);
}

void Builder::break_loop() {
  Core& core = *state_->core;
  const Call call(core, "break_loop");
  if (const Construct* loop = exit_target(core, Construct::Loop))
    core.put(Op::Branch, {loop->merge});
}

void Builder::continue_loop() {
  Core& core = *state_->core;
  const Call call(core, "continue_loop");
  if (const Construct* loop = exit_target(core, Construct::Loop))
    core.put(Op::Branch, {loop->continue_target});
}

void Builder::begin_continue() {
  Core& core = *state_->core;
  const Call call(core, "begin_continue");
  Construct* loop = innermost(core, Construct::Loop);
  if (!loop || !require(core, !loop->in_second_part, "the loop's body has ended already")) return;
  loop->in_second_part = true;
  go_on(core, loop->continue_target, loop->continue_target);
}

void Builder::end_loop(Id condition) {
  Core& core = *state_->core;
  const Call call(core, "end_loop");
  const Construct* loop = innermost(core, Construct::Loop);
  if (!loop) return;
  if (!loop->in_second_part) go_on(core, loop->continue_target, loop->continue_target);
  if (!require(core, core.in_block, "the continue construct has ended with a terminator")) return;
  if (!condition) {
    core.put(Op::Branch, {loop->header});
  } else if (require_condition(core, condition)) {
    core.put(Op::BranchConditional, {condition, loop->header, loop->merge});
  }
  end_construct(core);
}

void Builder::begin_switch(Id selector, Enum<SelectionControl> control) {
  Core& core = *state_->core;
  const Call call(core, "begin_switch");
  if (!require_block(core) ||
      !require(core, type_op(core, selector) == Op::TypeInt, "the selector is not an integer")) {
    return;
  }
  const Id merge = core.new_id();
  put_selection_merge(core, merge, control.value);
  core.in_block = false;
  core.constructs.push_back({.kind = Construct::Switch,
                             .branch_at = core.body.size(),
                             .merge = merge,
                             .selector = selector,
                             .default_label = merge,
                             .first_case = core.cases.size()});
}

void Builder::begin_case(Number value) {
  Core& core = *state_->core;
  const Call call(core, "begin_case");
  Construct* construct = innermost(core, Construct::Switch);
  if (!construct) return;
  const builder::Literal literal =
      builder::encode(value, core.definition(type_of(construct->selector)).as_number_type());
  if (require(core, literal.op == Op::Constant, "the value does not fit the selector's type"))
    core.cases.push_back({literal, begin_case_block(core, *construct)});
}

void Builder::begin_default() {
  Core& core = *state_->core;
  const Call call(core, "begin_default");
  Construct* construct = innermost(core, Construct::Switch);
  if (construct && require(core, construct->default_label == construct->merge,
                           "the switch has a default already")) {
    construct->default_label = begin_case_block(core, *construct);
  }
}

void Builder::break_switch() {
  Core& core = *state_->core;
  const Call call(core, "break_switch");
  if (const Construct* construct = exit_target(core, Construct::Switch))
    core.put(Op::Branch, {construct->merge});
}

void Builder::end_switch() {
  Core& core = *state_->core;
  const Call call(core, "end_switch");
  const Construct* construct = innermost(core, Construct::Switch);
  if (!construct) return;
  const std::span<builder::Case> cases = std::span(core.cases).subspan(construct->first_case);
  builder::Buffer branch(core.arena);
  branch.add({0, construct->selector, construct->default_label});
  for (const auto& [value, label] : cases) {
    branch.add(value.operands());
    branch.add({label});
  }
  require(core, branch.size() <= binary::kMaxInstructionWords, "there are too many cases");
  branch[0] = binary::first_word(Op::Switch, branch.size());
  core.body.insert(construct->branch_at, branch.view());

  const auto bits = [](const builder::Case& c) { return std::bit_cast<uint64_t>(c.value.words); };
  std::sort(cases.begin(), cases.end(), [&](auto& a, auto& b) { return bits(a) < bits(b); });
  for (size_t i = 1; i < cases.size(); ++i)
    require(core, bits(cases[i - 1]) != bits(cases[i]), "two cases have the same value");
  core.cases.truncate(construct->first_case);
  end_construct(core);
}

// Both sides are written as blocks whose labels have no ids yet. If they turn out cheap, the
// scaffolding is taken out again, and has used up no ids.
Id Builder::choose(Id condition, Side if_true, Side if_false) {
  Core& core = *state_->core;
  const auto holds = [&](bool fact, std::string_view otherwise) {
    const Call call(core, "conditional");
    return require(core, fact, otherwise);
  };
  if (!holds(core.in_block, "no block is open; call op_label first") ||
      !holds(type_op(core, condition) == Op::TypeBool, "the condition is not a boolean")) {
    return {};
  }
  const Op known = core.folder ? core.definition(condition).op() : Op::Nop;
  if (known == Op::ConstantTrue) return if_true.emit(if_true.callable);
  if (known == Op::ConstantFalse) return if_false.emit(if_false.callable);

  const uint32_t start = core.body.size();
  const uint32_t header_label_at = core.label_at;
  core.put(Op::SelectionMerge, {0, SelectionControl::None});
  core.put(Op::BranchConditional, {condition, 0, 0});
  // It keeps the sides from ending a construct around them.
  core.constructs.push_back({.kind = Construct::Conditional});
  Arm arms[2];
  for (Arm& arm : arms) {
    const Side side = &arm == arms ? if_true : if_false;
    core.put_label({});
    arm.label_at = core.label_at;
    arm.value = side.emit(side.callable);
    if (!holds(core.in_block && core.constructs.back().kind == Construct::Conditional,
               "a side ends with a terminator, or inside a construct")) {
      return {};
    }
    arm.last_label_at = core.label_at;
    arm.end = core.body.size();
    core.put(Op::Branch, {0});
  }
  core.constructs.pop_back();
  core.in_block = true;
  const Id type = type_of(arms[0].value);
  if (!holds(type && type == type_of(arms[1].value) && core.definition(type).op() != Op::TypeVoid,
             "the sides do not give values of one type")) {
    return {};
  }

  if (may_select(core.definition(type).op(), core.options.version) && is_cheap(core, arms[0]) &&
      is_cheap(core, arms[1])) {
    uint32_t* at = &core.body[start];
    for (const Arm& arm : arms) at = std::copy(arm.code(core).begin(), arm.code(core).end(), at);
    core.body.truncate(size_t(at - core.body.data()));
    core.label_at = header_label_at;
    return op_select(type, condition, arms[0].value, arms[1].value);
  }
  core.body[start + 5] = label_of(core, arms[0].label_at).value;
  core.body[start + 6] = label_of(core, arms[1].label_at).value;
  const Id merge = core.new_id();
  core.body[start + 1] = core.body[arms[0].end + 1] = core.body[arms[1].end + 1] = merge.value;
  core.put_label(merge);
  return op_phi(type, {arms[0].value, Id(core.body[arms[0].last_label_at]), arms[1].value,
                       Id(core.body[arms[1].last_label_at])});
}

}  // namespace spry
