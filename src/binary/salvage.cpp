// Reading what can be read of a damaged module.
#include "binary/parsed_module.hpp"

namespace spry::binary {
namespace {

/// Whether a few instructions with known opcodes follow one another from `at`. Ids and small
/// literals have a word count of zero, and text has one that is too large, so they rarely pass.
bool is_instruction_boundary(Words words, size_t at) {
  for (int i = 0; i < 3 && at != words.size(); ++i) {
    const uint32_t length = length_of(words[at]);
    if (length == 0 || length > words.size() - at || !grammar::find(opcode_of(words[at]))) {
      return false;
    }
    at += length;
  }
  return true;
}

size_t next_boundary(Words words, size_t at) {
  do {
    ++at;
  } while (!is_instruction_boundary(words, at));
  return at;
}

}  // namespace

Result<void> ParsedModule::salvage(Words words, std::vector<Damage>& damage) {
  damage.clear();
  Result<void> parsed = parse(words);
  if (parsed) return {};
  size_t at = parsed.error().word_offset.value_or(0);
  if (words.size() < kHeaderWords || at == 0) return parsed;
  if (at < kHeaderWords) {
    damage.push_back({parsed.error()});
    const bool swapped = words[0] != kMagic;
    if (swapped) words = swapped_;
    start(words, {words[1], words[2], words[3], words[4], swapped});
    at = kHeaderWords;
  }
  while (at < words_.size()) at = salvage_instruction(at, damage);
  return {};
}

/// Gives the offset to go on from.
size_t ParsedModule::salvage_instruction(size_t at, std::vector<Damage>& damage) {
  const uint32_t length = length_of(words_[at]);
  if (length == 0 || length > words_.size() - at) {
    const size_t next = next_boundary(words_, at);
    damage.push_back({bad_length(words_, at), next - at});
    return next;
  }
  const Words words = words_.subspan(at, length);
  const Result<void> parsed = parse_instruction(words);
  if (parsed) return at + length;

  const OperandContext context = context_of(words);
  const DecodeStatus status = decode_operands(words, context, [](Operand) {});
  if (!status.ok()) {
    damage.push_back({Error{describe(status, words), at, status.code()}, length});
    return at + length;
  }
  // Only its ids are wrong, so it can still be shown. It defines nothing.
  damage.push_back({parsed.error()});
  Instruction inst = {words.data(),   opcode_of(words[0]), 0, 0,
                      operand_count_, uint16_t(length),    0, context.ext_set};
  decode_operands(words, context, [&](Operand operand) {
    operands_[operand_count_++] = operand;
    ++inst.operand_count;
    if (operand.kind == grammar::OperandKind::IdResultType) inst.type = words[operand.offset];
    if (operand.kind == grammar::OperandKind::IdResult) inst.result = words[operand.offset];
  });
  instructions_.push_back(inst);
  return at + length;
}

}  // namespace spry::binary
