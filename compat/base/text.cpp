// The assembler and the disassembler.
#include "spry/text.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "handles.hpp"

using namespace spry::compat;

namespace {

/// spry counts from 1, and a column in characters.
spv_position_t place_in(std::string_view text, const spry::TextError& error) {
  size_t start = 0;
  for (size_t line = 1; line < error.line; ++line) {
    start = std::min(text.find_first_of("\r\n", start), text.size());
    start += text.substr(start).starts_with("\r\n") ? 2 : start < text.size();
  }
  size_t at = start;
  for (size_t column = 1; column < error.column && at < text.size();) {
    ++at;
    column += at == text.size() || (text[at] & 0xc0) != 0x80;
  }
  return {error.line - 1, at - start, at};
}

}  // namespace

void spvBinaryDestroy(spv_binary binary) {
  if (binary) delete[] binary->code;
  delete binary;
}

void spvTextDestroy(spv_text text) {
  if (text) delete[] text->str;
  delete text;
}

spv_result_t spvTextToBinary(const spv_const_context context, const char* text, const size_t length,
                             spv_binary* binary, spv_diagnostic* diagnostic) {
  return spvTextToBinaryWithOptions(context, text, length, SPV_TEXT_TO_BINARY_OPTION_NONE, binary,
                                    diagnostic);
}

spv_result_t spvTextToBinaryWithOptions(const spv_const_context context, const char* text,
                                        const size_t length, const uint32_t options,
                                        spv_binary* binary, spv_diagnostic* diagnostic) {
  if (!context) return SPV_ERROR_INVALID_POINTER;
  const Reporter reporter(*context, diagnostic);
  if (!text) return reporter.fail(SPV_ERROR_INVALID_TEXT, "the text is null");
  if (!binary) return SPV_ERROR_INVALID_POINTER;
  // Callers often count the null character of a literal.
  std::string_view source(text, length);
  source = source.substr(0, source.find('\0'));
  spry::Assembler assembler(
      {.environment = context->environment,
       .preserve_numeric_ids = (options & SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS) != 0});
  const spry::Result<std::vector<uint32_t>> words = assembler.run(source);
  if (!words) {
    const spry::TextError& first = assembler.errors().front();
    return reporter.fail(SPV_ERROR_INVALID_TEXT, first.message, place_in(source, first));
  }
  *binary = new_binary(*words);
  return SPV_SUCCESS;
}

spv_result_t spvBinaryToText(const spv_const_context context, const uint32_t* words,
                             const size_t word_count, const uint32_t options, spv_text* text,
                             spv_diagnostic* diagnostic) {
  if (!context) return SPV_ERROR_INVALID_POINTER;
  const Reporter reporter(*context, diagnostic);
  const auto has = [&](uint32_t option) { return (options & option) != 0; };
  // No environment is given: callers count on any context to print any version.
  const Words module = words_at(words, word_count);
  const spry::Result<std::string> listing = spry::disassemble(
      module, {.color = has(SPV_BINARY_TO_TEXT_OPTION_COLOR),
               .raw_ids = !has(SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES),
               .header = !has(SPV_BINARY_TO_TEXT_OPTION_NO_HEADER),
               .indent = has(SPV_BINARY_TO_TEXT_OPTION_INDENT),
               .nested_indent = has(SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT),
               .reorder_blocks = has(SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS),
               .comments = has(SPV_BINARY_TO_TEXT_OPTION_COMMENT),
               .offsets = has(SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET),
               .allow_unknown = has(SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES)});
  if (!listing) return reporter.fail(listing.error(), module);
  if (has(SPV_BINARY_TO_TEXT_OPTION_PRINT)) {
    std::fwrite(listing->data(), 1, listing->size(), stdout);
    return SPV_SUCCESS;
  }
  if (!text) return SPV_ERROR_INVALID_POINTER;
  char* const copy = new char[listing->size() + 1];
  std::memcpy(copy, listing->c_str(), listing->size() + 1);
  *text = new spv_text_t{copy, listing->size()};
  return SPV_SUCCESS;
}
