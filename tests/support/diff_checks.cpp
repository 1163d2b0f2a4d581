#include "support/diff_checks.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "binary/parsed_module.hpp"
#include "spry/diff.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry::test {
namespace {

/// Ids are numbered as they first appear. The generator and the bound are left out.
std::vector<uint32_t> numbered_in_order(binary::Words words) {
  binary::ParsedModule module;
  if (!module.parse(words)) return {};
  std::vector<uint32_t> out(module.words().begin(), module.words().end());
  std::map<uint32_t, uint32_t> numbers;
  for (const binary::Instruction& inst : module.instructions()) {
    for (const binary::Operand operand : module.operands(inst)) {
      uint32_t& word = out[module.offset(inst) + operand.offset];
      if (grammar::is_id(operand.kind))
        word = numbers.emplace(word, uint32_t(numbers.size() + 1)).first->second;
    }
  }
  out[2] = 0;
  out[3] = uint32_t(numbers.size() + 1);
  return out;
}

std::string without_lines(const std::string& diff_text, char sign) {
  std::string text;
  std::istringstream lines(diff_text);
  for (std::string line; std::getline(lines, line);) {
    if (line[0] != sign) text += line.substr(1) + '\n';
  }
  return text;
}

/// The lines in no order. With `whole_functions`, those of a function stay together.
std::vector<std::string> sorted_parts(const std::string& text, bool whole_functions) {
  std::vector<std::string> parts;
  std::istringstream lines(text);
  bool in_function = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(';')) continue;
    if (!in_function) parts.emplace_back();
    parts.back() += line + '\n';
    in_function |= whole_functions && line.find(" = OpFunction ") != line.npos;
    in_function &= !line.ends_with(" OpFunctionEnd");
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

}  // namespace

Result<void> check_diff(binary::Words before, binary::Words after) {
  const auto found = diff(before, after, {.raw_ids = true, .whole = true});
  if (!found) return found.error().word_offset ? Result<void>() : Error{"an error has no place"};
  std::vector<uint32_t> wanted = numbered_in_order(after);
  if (!diff(after, wanted)->empty()) return Error{"renumbering is a difference"};
  if (diff(before, wanted, {.raw_ids = true, .whole = true})->text != found->text)
    return Error{"the diff depends on the numbering"};
  for (const bool readable : {false, true}) {
    if (diff(before, after, {.readable = readable})->empty() != found->empty())
      return Error{"the forms disagree on whether there is a difference"};
  }
  if (found->empty()) return {};

  const auto applied = assemble(without_lines(found->text, '-'), {.preserve_numeric_ids = true});
  wanted[4] = 0;  // an assembler ignores the schema
  if (!applied || numbered_in_order(*applied) != wanted)
    return Error{"the new lines are not the second module:\n" + found->text};

  const bool valid = validate(before) && validate(after);
  if (sorted_parts(without_lines(found->text, '+'), valid) !=
      sorted_parts(*disassemble(before, {.raw_ids = true}), valid))
    return Error{"the old lines are not the first module:\n" + found->text};
  return {};
}

}  // namespace spry::test
