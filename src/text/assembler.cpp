// The public interface: picks the parser by the text's form, and writes the header.
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "text/input/input.hpp"
#include "text/readable/header.hpp"
#include "text/readable/module.hpp"
#include "text/standard/parser.hpp"

namespace spry {
namespace {

/// Why a file of this form cannot be assembled; empty if it may be.
std::string_view refusal(InputForm form) {
  switch (form) {
    case InputForm::Binary: return "this is a binary file, not assembly";
    case InputForm::HexArray: return "this is a module in hexadecimal, not assembly";
    case InputForm::Glsl:
      return "this looks like GLSL, not SPIR-V; compile it first, with glslang or glslc";
    case InputForm::Hlsl:
      return "this looks like HLSL or Slang, not SPIR-V; compile it first, with dxc -spirv or "
             "slangc";
    default: return {};
  }
}

}  // namespace

struct Assembler::State {
  AssemblerOptions options;
  std::string converted;
  std::string padded;
  text::ParseJob job;
  text::Code code;
  text::ReadableModule readable;
  std::vector<TextError> errors;

  void load(std::string_view bytes) {
    const std::string_view utf8 = to_utf8(bytes, converted);
    padded.reserve(utf8.size() + text::Lexer::kPadding);
    padded.assign(utf8).append(text::Lexer::kPadding, '\0');
    job.source = {padded.data(), utf8.size()};
  }

  void parse(bool notes_origins) {
    job.notes_origins = notes_origins;
    job.diagnostics.start(job.source);
    job.symbols.reset(job.source.size() / 48);
    job.lexer.start(job.source);
    code.clear();
    code.words = {binary::kMagic, 0, 0, 0, 0};
    if (const std::string_view why = refusal(classify_input(job.source)); !why.empty()) {
      job.diagnostics.add(job.source.substr(0, 0), std::string(why));
    } else if (job.lexer.token().is("spil")) {
      parse_readable();
    } else {
      parse_standard();
    }
  }

  void parse_standard() {
    const uint32_t version = options.environment
                                 ? options.environment->spirv_version()
                                 : stated_version(job.source).value_or(binary::kNewestVersion);
    const text::StandardSyntax syntax = {
        options.preserve_numeric_ids,
        options.preserve_numeric_ids ? text::stated_bound(job.source).value_or(0) : 0};
    const uint32_t bound = text::parse_standard(job, syntax, code);
    code.words[1] = version;
    code.words[3] = bound;
  }

  void parse_readable() {
    const std::optional<text::ReadableHeader> header = text::parse_header(job, options.environment);
    if (!header) return;
    uint32_t bound = 0;
    if (header->verbatim_bound) {
      bound = std::max(*header->verbatim_bound, text::parse_standard(job, {true}, code));
    } else {
      text::parse_readable(job, readable);
      if (job.diagnostics.empty()) bound = text::link_readable(job, readable, code);
    }
    code.words[1] = header->version;
    code.words[3] = bound;
  }
};

Assembler::Assembler(AssemblerOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
}
Assembler::Assembler(Assembler&&) noexcept = default;
Assembler& Assembler::operator=(Assembler&&) noexcept = default;
Assembler::~Assembler() = default;

void Assembler::release_memory() { *this = Assembler(state_->options); }

Result<void> Assembler::usable() const {
  return state_->options.environment ? state_->options.environment->usable() : Result<void>();
}

Result<std::vector<uint32_t>> Assembler::run(std::string_view text, std::string_view file_name) {
  State& state = *state_;
  state.errors.clear();
  if (const Result<void> ready = usable(); !ready) return ready.error();
  state.load(text);
  state.parse(false);
  text::Diagnostics& diagnostics = state.job.diagnostics;
  if (!diagnostics.empty()) return diagnostics.report(file_name, state.errors);
  return state.code.words;
}

std::span<const TextError> Assembler::errors() const { return state_->errors; }

size_t Assembler::line_of(size_t word_offset) {
  State& state = *state_;
  if (state.code.words.empty() || !state.errors.empty()) return 0;
  if (!state.job.notes_origins) state.parse(true);
  const char* at = state.code.origin_of(word_offset);
  return at ? state.job.diagnostics.line_of(at) : 0;
}

Result<std::vector<uint32_t>> assemble(std::string_view text, AssemblerOptions options) {
  return Assembler(std::move(options)).run(text);
}

}  // namespace spry
