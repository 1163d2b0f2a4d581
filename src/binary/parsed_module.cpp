#include "binary/parsed_module.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::binary {

using grammar::OperandKind;

Result<void> ParsedModule::parse(Words words) {
  instructions_.clear();
  operands_.clear();
  dense_defs_.clear();
  sparse_defs_.clear();
  const Result<Header> header = read_header(words, swapped_);
  if (!header) return header.error();
  start(words, *header);

  for (size_t at = kHeaderWords; at < words.size();) {
    const uint32_t length = length_of(words[at]);
    if (length == 0 || length > words.size() - at) return bad_length(words, at);
    if (Result<void> parsed = parse_instruction(words.subspan(at, length)); !parsed) {
      return Error{parsed.error().message, at};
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
  operands_.reserve(words.size());
}

Result<void> ParsedModule::parse_instruction(Words words) {
  const OperandContext context = context_of(words);
  Instruction inst = {words.data(),
                      opcode_of(words[0]),
                      0,
                      0,
                      uint32_t(operands_.size()),
                      uint16_t(words.size()),
                      0,
                      context.ext_set};
  const uint32_t* bad_id = nullptr;
  const DecodeStatus status = decode_operands(words, context, [&](Operand operand) {
    operands_.push_back(operand);
    if (!grammar::is_id(operand.kind)) return;
    const uint32_t& id = words[operand.offset];
    if (id == 0 || id >= header_.bound) bad_id = &id;
    if (operand.kind == OperandKind::IdResultType) inst.type = id;
    if (operand.kind == OperandKind::IdResult) inst.result = id;
  });
  if (bad_id) {
    return Error{concat(grammar::name(inst.op), " has the id ", *bad_id,
                        ", but ids lie above 0 and below the bound ", header_.bound)};
  }
  if (!status.ok()) return Error{describe(status, words)};
  inst.operand_count = uint16_t(operands_.size() - inst.first_operand);
  if (inst.op == Op::ExtInstImport) inst.ext_set = grammar::ext_set(read_string(words.subspan(2)));

  if (inst.result) {
    uint32_t& position =
        inst.result < dense_defs_.size() ? dense_defs_[inst.result] : sparse_defs_[inst.result];
    if (position) {
      return Error{concat("%", inst.result, " is defined twice; the first definition is at word ",
                          offset(instructions_[position - 1]))};
    }
    position = uint32_t(instructions_.size() + 1);
  }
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
