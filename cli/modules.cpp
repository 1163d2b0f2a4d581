#include "modules.hpp"

#include "files.hpp"
#include "spry/input.hpp"
#include "spry/instructions.hpp"
#include "strings.hpp"

namespace spry::cli {

bool is_binary(const std::string& path, std::string_view bytes) {
  std::string storage;
  const InputForm form = classify_input(to_utf8(bytes, storage));
  return form == InputForm::Binary ||
         (form == InputForm::OtherText && (bytes.empty() || has_extension(path, ".spv")));
}

Result<std::vector<uint32_t>> read_text(const std::string& path, std::string_view bytes,
                                        AssemblerOptions options) {
  const std::string name = path == "-" ? "<stdin>" : path;
  std::string storage;
  const std::string_view utf8 = to_utf8(bytes, storage);
  Result<std::vector<uint32_t>> words = classify_input(utf8) == InputForm::HexArray
                                            ? read_hex_array(utf8, name)
                                            : Assembler(std::move(options)).run(utf8, name);
  if (!words)
    return Error{located(path, Error{concat("cannot read the text\n", words.error().message)})};
  if (words->size() <= ModuleHeader::kWords)
    return Error{located(path, Error{"the text has no instructions"})};
  return words;
}

Result<std::vector<uint32_t>> load_text(const std::string& path, std::string_view bytes,
                                        const Environment& environment) {
  AssemblerOptions options = {.preserve_numeric_ids = true};
  std::string storage;
  if (!stated_version(to_utf8(bytes, storage))) options.environment = environment;
  return read_text(path, bytes, options);
}

Result<std::vector<uint32_t>> load_module(const std::string& path, const Environment& environment) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes) return bytes.error();
  if (bytes->empty()) return Error{located(path, Error{"the file is empty", 0})};
  if (!is_binary(path, *bytes)) return load_text(path, *bytes, environment);
  Result<std::vector<uint32_t>> words = read_binary(*bytes);
  if (!words) return Error{located(path, words.error())};
  return words;
}

std::optional<TextForm> form_of_name(std::string_view path) {
  if (has_extension(path, ".spvasm")) return TextForm::Standard;
  if (has_extension(path, ".spil")) return TextForm::Readable;
  return {};
}

Result<std::string> encode_module(const std::string& path, std::span<const uint32_t> words) {
  const std::optional<TextForm> form = form_of_name(path);
  if (!form) return std::string(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  Result<std::string> text = disassemble(words, {.form = *form});
  // An unknown instruction is printed as numbers, so the ids that it uses must keep theirs.
  if (!text) text = disassemble(words, {.form = *form, .raw_ids = true, .allow_unknown = true});
  if (!text) return Error{located(path, text.error())};
  return text;
}

Result<void> save_module(const std::string& path, std::span<const uint32_t> words) {
  if (!form_of_name(path))  // a large binary is not worth copying
    return write_file(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  const Result<std::string> text = encode_module(path, words);
  return text ? write_file(path, *text) : text.error();
}

}  // namespace spry::cli
