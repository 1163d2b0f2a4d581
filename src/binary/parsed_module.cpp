#include "binary/parsed_module.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::binary {

using grammar::OperandKind;

Result<void> ParsedModule::parse(Words words) {
  instructions_.clear();
  operand_count_ = 0;
  dense_defs_.clear();
  sparse_defs_.clear();
  const Result<Header> header = read_header(words, swapped_);
  if (!header) return header.error();
  start(words, *header);

  for (size_t at = kHeaderWords; at < words.size();) {
    const uint32_t length = length_of(words[at]);
    if (length == 0 || length > words.size() - at) return bad_length(words, at);
    if (!parse_simple_instruction(words.subspan(at, length))) {
      if (Result<void> parsed = parse_instruction(words.subspan(at, length)); !parsed)
        return parsed;
    }
    at += length;
  }
  return {};
}

void ParsedModule::start(Words words, const Header& header) {
  header_ = header;
  words_ = words;
  dense_defs_.resize(std::min<size_t>(header_.bound, words.size()));
  instructions_.reserve(words.size() / 4);
  if (operands_.size() < words.size()) operands_.resize(words.size());
}

/// A short cut for most instructions: those that have no fault and need no context. For any other
/// it changes nothing and gives false.
[[gnu::always_inline]] inline bool ParsedModule::parse_simple_instruction(Words words) {
  const grammar::InstructionInfo* info = grammar::find(opcode_of(words[0]));
  if (!info || Op(info->number) == Op::ExtInstImport) return false;
  const grammar::OperandSpec* spec = info->operands.data();
  const grammar::OperandSpec* last = spec + info->operands.size();
  Operand* const first = operands_.data() + operand_count_;
  Operand* out = first;
  const uint32_t bound = header_.bound;
  for (size_t at = 1, size = 1; at < words.size(); at += size) {
    if (spec == last) return false;
    const OperandKind kind = spec->kind;
    spec += spec->quantifier != grammar::Quantifier::Any;
    size = 1;
    if (grammar::is_id(kind)) {
      if (words[at] == 0 || words[at] >= bound) return false;
    } else if (kind == OperandKind::LiteralString) {
      size = string_words(words.subspan(at));
      if (size == 0) return false;
    } else if (kind == OperandKind::LiteralContextDependentNumber) {
      size = words.size() - at;
    } else if (kind != OperandKind::LiteralInteger) {
      const grammar::Enumerant* enumerant = grammar::find(kind, words[at]);
      if (!enumerant || (!enumerant->parameters.empty() && spec != last)) return false;
      if (!enumerant->parameters.empty()) {
        spec = enumerant->parameters.data();
        last = spec + enumerant->parameters.size();
      }
    }
    *out++ = {kind, uint16_t(at), uint16_t(size)};
  }
  if (spec != last && spec->quantifier == grammar::Quantifier::One) return false;

  const uint32_t result = info->has_result ? words[1 + info->has_type] : 0;
  if (result) {
    if (result >= dense_defs_.size() || dense_defs_[result]) return false;
    dense_defs_[result] = uint32_t(instructions_.size() + 1);
  }
  instructions_.emplace_back() = {words.data(),
                                  Op(info->number),
                                  info->has_type ? words[1] : 0,
                                  result,
                                  operand_count_,
                                  uint16_t(words.size()),
                                  uint16_t(out - first),
                                  grammar::ExtSet::Unknown};
  operand_count_ += uint32_t(out - first);
  return true;
}

Result<void> ParsedModule::parse_instruction(Words words) {
  const OperandContext context = context_of(words);
  Instruction inst = {words.data(),   opcode_of(words[0]),    0, 0,
                      operand_count_, uint16_t(words.size()), 0, context.ext_set};
  const uint32_t* bad_id = nullptr;
  const DecodeStatus status = decode_operands(words, context, [&](Operand operand) {
    operands_[inst.first_operand + inst.operand_count++] = operand;
    if (!grammar::is_id(operand.kind)) return;
    const uint32_t& id = words[operand.offset];
    if (id == 0 || id >= header_.bound) bad_id = &id;
    if (operand.kind == OperandKind::IdResultType) inst.type = id;
    if (operand.kind == OperandKind::IdResult) inst.result = id;
  });
  if (bad_id) {
    return Error{concat(grammar::name(inst.op), " has the id ", *bad_id,
                        ", but ids lie above 0 and below the bound ", header_.bound),
                 offset(inst), ErrorCode::Malformed};
  }
  if (!status.ok()) return Error{describe(status, words), offset(inst), status.code()};
  if (inst.op == Op::ExtInstImport) inst.ext_set = grammar::ext_set(read_string(words.subspan(2)));

  if (inst.result) {
    uint32_t& position =
        inst.result < dense_defs_.size() ? dense_defs_[inst.result] : sparse_defs_[inst.result];
    if (position) {
      return Error{concat("%", inst.result, " is defined twice; the first definition is at word ",
                          offset(instructions_[position - 1])),
                   offset(inst), ErrorCode::Malformed};
    }
    position = uint32_t(instructions_.size() + 1);
  }
  operand_count_ += inst.operand_count;
  instructions_.push_back(inst);
  return {};
}

OperandContext ParsedModule::context_of(Words words) const {
  OperandContext context;
  const Op op = opcode_of(words[0]);
  if (op == Op::Switch && words.size() > 1) {
    const Instruction* selector = def(words[1]);
    const Instruction* type = selector ? def(selector->type) : nullptr;
    if (type && type->op == Op::TypeInt && type->word(2) > 32) {
      context.case_words = (type->word(2) - 1) / 32 + 1;
    }
  } else if (grammar::is_ext_inst(op) && words.size() > 3) {
    const Instruction* import = def(words[3]);
    if (import && import->op == Op::ExtInstImport) context.ext_set = import->ext_set;
  }
  return context;
}

uint32_t ParsedModule::sparse_def(uint32_t id) const {
  const auto found = sparse_defs_.find(id);
  return found == sparse_defs_.end() ? 0 : found->second;
}

}  // namespace spry::binary
