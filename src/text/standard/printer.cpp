// Lays out standard assembly, character for character as spirv-dis does.
#include <string>
#include <unordered_map>
#include <utility>

#include "support/strings.hpp"
#include "text/block_nesting.hpp"
#include "text/literal_printer.hpp"
#include "text/printers.hpp"
#include "text/standard/generators.hpp"
#include "text/standard/instruction_printer.hpp"

namespace spry::text {
namespace {

using binary::Instruction;

constexpr size_t kOpcodeColumn = 15;
constexpr size_t kFirstCommentColumn = 50;
constexpr size_t kLastSharedCommentColumn = 256;
/// Two levels for each of the 1,023 constructs that may nest; it keeps the text's size linear.
constexpr uint32_t kMaxLevel = 2046;
constexpr size_t kImmediatesOnALine = 6;

class StandardPrinter {
 public:
  explicit StandardPrinter(const PrintJob& job)
      : module_(job.module),
        damage_(job.damage),
        options_(job.options),
        names_(job.names),
        out_(job.out),
        literals_{job.module, job.out, Dialect::Standard, job.options.color},
        indent_(job.options.indent ? kOpcodeColumn : 0) {}

  void run() {
    names_.assign(module_, options_.raw_ids);
    if (options_.header) header();
    mark_damage(0, binary::kHeaderWords);
    const bool by_block = options_.nested_indent || options_.reorder_blocks;
    for (Instructions rest = module_.instructions(); !rest.empty();) {
      if (by_block && rest[0].op == Op::Label) {
        rest = rest.subspan(blocks(BlockNesting(module_, rest)));
      } else {
        if (options_.comments) title(rest[0]);
        line(rest[0], 0);
        rest = rest.subspan(1);
      }
    }
    mark_damage(end_of_previous(module_.instructions().size()), module_.words().size());
  }

 private:
  void header() {
    const binary::Header& header = module_.header();
    const uint32_t tool = header.generator >> 16;
    const auto field = [&](std::string_view before, uint32_t number) {
      out_.put(before);
      out_.put_decimal(number);
    };
    field("; SPIR-V\n; Version: ", header.version >> 16 & 0xff);
    field(".", header.version >> 8 & 0xff);
    out_.put("\n; Generator: ");
    if (tool < std::size(kGenerators)) {
      out_.put(kGenerators[tool]);
    } else {
      out_.put(concat("Unknown(", tool, ")"));
    }
    field("; ", header.generator & 0xffff);
    field("\n; Bound: ", header.bound);
    field("\n; Schema: ", header.schema);
    out_.put('\n');
  }

  /// Gives the number of instructions that it printed.
  size_t blocks(const BlockNesting& nesting) {
    if (options_.comments) {
      for (const Instruction& inst : nesting.instructions()) title(inst);
    }
    for (size_t i = 0; i < nesting.blocks().size(); ++i) {
      const BlockNesting::Block& block =
          nesting.blocks()[options_.reorder_blocks ? nesting.structured_order()[i] : i];
      if (options_.nested_indent) out_.put('\n');
      for (const Instruction& inst : block.instructions) {
        const size_t level = std::min(block.level, kMaxLevel) + (inst.op != Op::Label);
        line(inst, options_.nested_indent ? 2 * level : 0);
      }
    }
    return nesting.instructions().size();
  }

  void title(const Instruction& inst) {
    const auto put = [&](std::string_view text) {
      out_.put('\n');
      out_.put_spaces(indent_);
      out_.put(concat("; ", text, '\n'));
    };
    const auto put_once = [&](bool& done, std::string_view text) {
      if (!std::exchange(done, true)) put(text);
    };
    const grammar::InstructionInfo& info = *grammar::find(inst.op);
    if (inst.op == Op::Function) {
      if (options_.nested_indent) out_.put('\n');
      put(concat("Function ", names_[inst.result]));
    } else if (info.op_class == grammar::OpClass::Annotation && !info.has_result) {
      put_once(titled_annotations_, "Annotations");
    } else if (info.op_class == grammar::OpClass::Debug) {
      put_once(titled_debug_, "Debug Information");
    } else if (grammar::is_type(info)) {
      put_once(titled_types_, "Types, variables and constants");
    }
  }

  void line(const Instruction& inst, size_t nesting) {
    if (!damage_.empty()) {
      mark_damage(end_of_previous(module_.index(inst)), module_.offset(inst) + 1);
    }
    const size_t start = out_.size();
    const grammar::InstructionInfo& info = *grammar::find(inst.op);
    if (info.has_result) {
      result(names_[inst.result]);
    } else {
      out_.put_spaces(indent_);
    }
    if (nesting) out_.put_spaces(nesting);
    out_.put(info.name);
    print_operands(literals_, names_, inst);
    if (options_.comments || options_.offsets) comment(inst, start);
    out_.put('\n');
  }

  /// Ends at the opcode's column, if the name is short enough.
  void result(std::string_view name) {
    literals_.paint(&Palette::result);
    out_.put_spaces(indent_ - std::min(indent_, name.size() + 4));
    out_.put_padded("%", name);
    literals_.paint(&Palette::plain);
    out_.put(" = ");
  }

  void comment(const Instruction& inst, size_t line_start) {
    std::string text;
    const auto add = [](std::string& list, std::string_view item) {
      append(list, list.empty() ? "" : ", ", item);
    };
    if (options_.offsets) {
      const Palette palette = options_.color ? kColors : Palette{};
      text = concat(palette.remark, hex(4 * module_.offset(inst), 8), palette.plain);
    }
    if (options_.comments && inst.op == Op::Decorate) {
      const size_t end = out_.size();
      print_operands(literals_, names_, inst, 1);
      add(decorations_[inst.word(1)], out_.view(end + 1));
      out_.truncate(end);
    } else if (options_.comments && inst.op == Op::Name) {
      add(text, concat("id %", inst.word(1)));
    } else if (const auto found = decorations_.extract(inst.result)) {
      add(text, found.mapped());
    }
    if (text.empty()) {
      comment_column_ = 0;
      return;
    }
    // Comments on consecutive lines stay aligned.
    const size_t length = visible_length(out_.view(line_start));
    const size_t column =
        (std::max({length + 2, comment_column_, kFirstCommentColumn}) + 3) / 4 * 4;
    comment_column_ = std::min(column, kLastSharedCommentColumn);
    out_.put_spaces(column - length);
    out_.put("; ");
    out_.put(text);
  }

  size_t end_of_previous(size_t index) const {
    if (index == 0) return binary::kHeaderWords;
    const Instruction& previous = module_.instructions()[index - 1];
    return module_.offset(previous) + previous.size;
  }

  /// Prints the damage that starts between the two offsets.
  void mark_damage(size_t from, size_t to) {
    auto at = std::partition_point(damage_.begin(), damage_.end(), [&](const auto& damage) {
      return *damage.error.word_offset < from;
    });
    for (; at != damage_.end() && *at->error.word_offset < to; ++at) {
      const bool allowed = at->unknown() && options_.allow_unknown;
      if (!allowed) out_.put(concat("; error: ", at->error.to_string(), '\n'));
      if (at->skipped_words == 0) continue;
      raw_words(module_.words().subspan(*at->error.word_offset, at->skipped_words));
      if (allowed) out_.put("  ; note: ID bound may be incorrect after reassembly");
      out_.put('\n');
      comment_column_ = 0;
    }
  }

  void raw_words(binary::Words words) {
    if (binary::length_of(words[0]) == words.size()) {
      out_.put_spaces(indent_);
      out_.put(concat("OpUnknown(", words[0] & 0xffff, ", ", words.size(), ")"));
      for (const uint32_t word : words.subspan(1)) out_.put(concat(' ', word));
      return;
    }
    for (size_t i = 0; i < words.size(); ++i) {
      const bool starts_line = i % kImmediatesOnALine == 0;
      if (starts_line && i != 0) out_.put('\n');
      out_.put_spaces(starts_line ? indent_ : 1);
      out_.put(concat('!', hex(words[i], 8)));
    }
  }

  const binary::ParsedModule& module_;
  const std::span<const binary::Damage> damage_;
  const DisassemblerOptions& options_;
  FriendlyNames& names_;
  Writer& out_;
  const LiteralPrinter literals_;
  const size_t indent_;

  std::unordered_map<uint32_t, std::string> decorations_;
  size_t comment_column_ = 0;
  bool titled_annotations_ = false;
  bool titled_debug_ = false;
  bool titled_types_ = false;
};

}  // namespace

void print_standard(const PrintJob& job) { StandardPrinter(job).run(); }

}  // namespace spry::text
