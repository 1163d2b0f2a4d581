// A module as text: standard SPIR-V assembly, and the readable IL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/environment.hpp"
#include "spry/result.hpp"

namespace spry {

struct AssemblerOptions {
  /// Gives standard assembly its SPIR-V version. Without it the version comes from a leading
  /// "; Version: 1.N" comment, or is the newest. The readable IL states its own version, which must
  /// not be newer than the environment's.
  std::optional<Environment> environment;
  /// `%12` becomes the id 12, and named ids fill the gaps. The readable IL always works this way.
  bool preserve_numeric_ids = false;
};

/// One mistake in a text. Lines and columns count from 1, and a column is a character.
struct TextError {
  size_t line = 0;
  size_t column = 0;
  std::string message;
};

/// Reads either text form, in UTF-8 or UTF-16. Keeps its memory between runs; one for each thread.
class Assembler {
 public:
  explicit Assembler(AssemblerOptions options = {});
  Assembler(Assembler&&) noexcept;
  Assembler& operator=(Assembler&&) noexcept;
  ~Assembler();

  /// Fails if the options are wrong; so does every run.
  Result<void> usable() const;

  /// A failure's message lists the mistakes, each with `file_name`, its place and its line of text.
  Result<std::vector<uint32_t>> run(std::string_view text, std::string_view file_name = "<text>");

  /// The mistakes that the last run found, in the order of the text.
  std::span<const TextError> errors() const;

  /// The line of the last run's text that gave this word of its module, as for an error of the
  /// validator. Zero for the header, and after a failure. The first call reads the text again.
  size_t line_of(size_t word_offset);

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class TextForm : uint8_t {
  Standard,
  Readable,
  Graph,  // the control-flow graph, for Graphviz; it cannot be assembled
};

struct DisassemblerOptions {
  /// A module that is too new for it is a fault.
  Environment environment;
  TextForm form = TextForm::Standard;
  bool color = false;    // with a terminal's escape codes; not for a graph
  bool raw_ids = false;  // numbers in place of names

  // The layout of standard assembly.
  bool header = true;
  bool indent = true;
  bool nested_indent = false;   // show the nesting of structured control flow
  bool reorder_blocks = false;  // list blocks in structured order
  bool comments = false;        // section titles, and decorations beside their targets
  bool offsets = false;         // each instruction's offset in bytes

  /// An opcode or enumerant that spry does not know is printed as OpUnknown either way. With this
  /// it is not a fault.
  bool allow_unknown = false;
};

/// As much of a module as could be read, and what is wrong with the rest.
struct Listing {
  std::string text;  // empty if the input is not SPIR-V at all
  std::vector<Error> faults;
};

/// Keeps its memory between runs; one for each thread.
class Disassembler {
 public:
  explicit Disassembler(DisassemblerOptions options = {});
  Disassembler(Disassembler&&) noexcept;
  Disassembler& operator=(Disassembler&&) noexcept;
  ~Disassembler();

  /// Fails if the options are wrong; so does every run.
  Result<void> usable() const;

  /// Fails with the first fault of a damaged module. The module need not be valid.
  Result<std::string> run(std::span<const uint32_t> words);

  /// Goes on past damage, and marks it in the text with comments.
  Listing salvage(std::span<const uint32_t> words);

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Result<std::vector<uint32_t>> assemble(std::string_view text, AssemblerOptions options = {});
Result<std::string> disassemble(std::span<const uint32_t> words, DisassemblerOptions options = {});

}  // namespace spry
