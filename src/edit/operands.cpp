#include "edit/operands.hpp"

#include "binary/operands.hpp"
#include "ir/debug.hpp"
#include "support/strings.hpp"

namespace spry::edit {
namespace {

/// The operands are the selector, the default, and then a value and a label for each case.
Item switch_item(const ir::Inst* inst, size_t index) {
  if (index < 2) return {inst->arg(index)};
  const size_t case_words = inst->literal_count / (inst->arg_count - size_t{2});
  const size_t number = (index - 2) / (case_words + 1);
  const size_t word = (index - 2) % (case_words + 1);
  return word == case_words ? Item{inst->arg(2 + number)}
                            : Item{nullptr, inst->literal(number * case_words + word)};
}

/// How many operands come before literal `i`.
size_t place_of_literal(const ir::Inst* inst, size_t i) {
  return i +
         (inst->has(ir::kInterleaved) ? inst->literal_positions()[i] : inst->args_before_literals);
}

}  // namespace

Op opcode_of(const ir::Inst* inst) {
  if (inst->op == ir::kUnknownOp && inst->literal_count) return binary::opcode_of(inst->literal(0));
  return ir::is_glsl(inst->op) ? Op::ExtInst : inst->op;
}

size_t item_count(const ir::Inst* inst) {
  if (inst->op == ir::kUnknownOp) return std::max<size_t>(inst->literal_count, 1) - 1;
  return size_t{inst->arg_count} + inst->literal_count + (ir::is_glsl(inst->op) ? 2 : 0);
}

Item item_at(const ir::Module& module, const ir::Inst* inst, size_t index) {
  if (inst->op == ir::kUnknownOp) return {nullptr, inst->literal(index + 1)};
  if (inst->op == Op::Switch) return switch_item(inst, index);
  if (ir::is_glsl(inst->op)) {
    if (index == 1) return {nullptr, uint32_t(ir::glsl_op(inst->op))};
    return {index == 0 ? module.glsl_import : inst->arg(index - 2)};
  }
  const std::span<uint32_t> literals = inst->literals();
  const auto next = std::partition_point(literals.begin(), literals.end(), [&](uint32_t& literal) {
    return place_of_literal(inst, size_t(&literal - literals.data())) < index;
  });
  const auto before = size_t(next - literals.begin());
  if (next != literals.end() && place_of_literal(inst, before) == index) return {nullptr, *next};
  return {inst->arg(index - before)};
}

Items items_of(const ir::Module& module, const ir::Inst* inst) {
  Items items(item_count(inst));
  for (size_t i = 0; i < items.size(); ++i) items[i] = item_at(module, inst, i);
  return items;
}

std::string fault_in_items(Op op, std::span<const Item> items) {
  const grammar::InstructionInfo* info = grammar::find(op);
  if (!info) return concat("the grammar has no opcode ", uint32_t(op));
  const size_t head = size_t{1} + info->has_type + info->has_result;
  if (head + items.size() > binary::kMaxInstructionWords)
    return "the instruction would have more than 65,535 words";
  std::vector<uint32_t> words(head, binary::first_word(op, head + items.size()));
  for (const Item& item : items) words.push_back(item.word);

  binary::OperandContext context;
  const ir::Inst* first = items.empty() ? nullptr : items[0].definition;
  if (first && op == Op::Switch && first->type->literal(0) > 32) context.case_words = 2;
  if (first && grammar::is_ext_inst(op)) {
    if (first->op != Op::ExtInstImport) return "the set is not an OpExtInstImport";
    context.ext_set = ir::ext_set_of(first);
  }
  std::string fault;
  const binary::DecodeStatus status =
      binary::decode_operands(words, context, [&](binary::Operand operand) {
        const bool wants_id = grammar::is_id(operand.kind);
        for (size_t i = operand.offset; i >= head && i < operand.offset + operand.size; ++i) {
          const ir::Inst* given = items[i - head].definition;
          if (!fault.empty() || (wants_id ? given && given->has(ir::kHasResult) : !given)) continue;
          fault = concat("operand ", i - head, " of ", info->name, " must be ",
                         wants_id ? "an instruction with a result" : "a literal");
        }
      });
  return fault.empty() ? binary::describe(status, words) : fault;
}

void assign(ir::Module& module, ir::Inst* inst, Op op, std::span<const Item> items) {
  const auto args = size_t(
      std::count_if(items.begin(), items.end(), [](const Item& item) { return item.definition; }));
  const grammar::InstructionInfo& info = *grammar::find(op);
  inst->set_op(op);
  if (grammar::is_type(info)) inst->traits |= ir::kType;
  if (info.has_result) inst->set(ir::kHasResult);
  // The general layout; the writer knows that of OpSwitch.
  if (op != Op::Switch) inst->set(ir::kInterleaved);
  module.allocate_operands(inst, args, items.size() - args);
  uint32_t arg = 0;
  uint32_t literal = 0;
  for (const Item& item : items) {
    if (item.definition) {
      inst->set_arg(arg++, item.definition);
    } else {
      if (inst->has(ir::kInterleaved)) inst->literal_positions()[literal] = arg;
      inst->literals()[literal++] = item.word;
    }
  }
}

}  // namespace spry::edit
