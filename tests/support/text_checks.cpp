#include "support/text_checks.hpp"

#include <algorithm>
#include <vector>

#include "binary/parsed_module.hpp"
#include "spry/text.hpp"
#include "support/hash_index.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"

namespace spry::test {
namespace {

using binary::Instruction;
using binary::Words;
using Module = Result<std::vector<uint32_t>>;

Result<void> same_text(std::string_view what, const Result<std::string>& got,
                       const Result<std::string>& wanted) {
  if (!got || !wanted) return Error{concat(what, ": ", (got ? wanted : got).error().to_string())};
  if (*got == *wanted) return {};
  const auto at = size_t(
      std::mismatch(got->begin(), got->end(), wanted->begin(), wanted->end()).first - got->begin());
  const size_t start = at == 0 ? 0 : got->rfind('\n', at - 1) + 1;
  const auto line = [&](const std::string& text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  return Error{concat(what, ": got '", line(*got), "' for '", line(*wanted), "'")};
}

Result<void> same_words(std::string_view what, const Module& got, Words wanted) {
  if (!got) return Error{concat(what, ": ", got.error().to_string())};
  const auto at = std::mismatch(got->begin() + binary::kHeaderWords, got->end(),
                                wanted.begin() + binary::kHeaderWords, wanted.end());
  if (at.first == got->end() && at.second == wanted.end()) return {};
  return Error{concat(what, ": the words differ"), size_t(at.first - got->begin())};
}

/// A summary of a module in which id numbers play no part. Each id is coloured by its definition
/// and its annotations, and the colours are refined until they reflect the ids nearby too.
class Fingerprint {
 public:
  explicit Fingerprint(const binary::ParsedModule& module)
      : module_(module), colors_(module.instructions().size()) {
    // Positions tell apart the ids that keep their order: all but types and constants.
    uint64_t position = 0;
    for (const Instruction& inst : module.instructions()) {
      if (!may_move(inst)) colors_[module.index(inst)] = ++position;
    }
    for (int round = 0; round < 10; ++round) refine();
  }

  std::vector<uint64_t> sorted() {
    std::sort(colors_.begin(), colors_.end());
    return colors_;
  }

 private:
  static bool annotates(const Instruction& inst) {
    return inst.op == Op::Name || inst.op == Op::MemberName ||
           grammar::find(inst.op)->op_class == grammar::OpClass::Annotation;
  }

  static bool may_move(const Instruction& inst) {
    const grammar::OpClass op_class = grammar::find(inst.op)->op_class;
    return annotates(inst) || inst.op == Op::Undef ||
           op_class == grammar::OpClass::TypeDeclaration ||
           op_class == grammar::OpClass::ConstantCreation;
  }

  void refine() {
    std::vector<uint64_t> next(colors_.size());
    for (const Instruction& inst : module_.instructions()) {
      uint64_t color = hash_step(colors_[module_.index(inst)], inst.data[0]);
      for (const binary::Operand operand : module_.operands(inst)) {
        const Words words = inst.words().subspan(operand.offset, operand.size);
        const Instruction* def = grammar::is_id(operand.kind) ? module_.def(words[0]) : nullptr;
        color = def ? hash_step(color, colors_[module_.index(*def)]) : hash_words(words, color);
      }
      next[module_.index(inst)] += color;
      const Instruction* target = annotates(inst) ? module_.def(inst.word(1)) : nullptr;
      if (target) next[module_.index(*target)] += color;
    }
    colors_ = std::move(next);
  }

  const binary::ParsedModule& module_;
  std::vector<uint64_t> colors_;
};

}  // namespace

Result<void> prints_as_peer(Words words) {
  const struct {
    peer::Flags flags;
    DisassemblerOptions options;
  } cases[] = {
      {{}, {}},
      {{"--raw-id", "--no-indent", "--no-header", "--offsets"},
       {.raw_ids = true, .header = false, .indent = false, .offsets = true}},
      {{"--nested-indent", "--comment"}, {.nested_indent = true, .comments = true}},
      {{"--reorder-blocks", "--comment", "--offsets", "--color"},
       {.color = true, .reorder_blocks = true, .comments = true, .offsets = true}},
  };
  for (const auto& [flags, options] : cases) {
    std::string what = "spirv-dis";
    for (const std::string& flag : flags) append(what, ' ', flag);
    const auto same = same_text(what, disassemble(words, options), peer::disassemble(words, flags));
    if (!same) return same;
  }
  return {};
}

Result<void> assembles_as_peer(Words words) {
  const Result<std::string> ours = disassemble(words, {.raw_ids = true});
  const Result<std::string> theirs = peer::disassemble(words, {"--raw-id"});
  const Result<std::string> named = peer::disassemble(words);
  if (!ours || !theirs || !named) return Error{"it does not disassemble"};

  const Module by_peer =
      peer::assemble(*ours, peer::kDefaultEnvironment, {"--preserve-numeric-ids"});
  if (auto same = same_words("spirv-as on spry's text", by_peer, words); !same) return same;
  const Module by_spry = assemble(*theirs, {.preserve_numeric_ids = true});
  if (auto same = same_words("spry on the text of spirv-dis", by_spry, words); !same) return same;
  const Module numbered = peer::assemble(*named);
  if (!numbered) return numbered.error();
  return same_words("numbering named ids", assemble(*named), *numbered);
}

Result<void> survives_standard(Words words) {
  const Result<std::string> text = disassemble(words, {.raw_ids = true, .allow_unknown = true});
  if (!text) return text.error();
  return same_words("standard assembly", assemble(*text, {.preserve_numeric_ids = true}), words);
}

Result<void> survives_readable(Words words) {
  const DisassemblerOptions options = {.form = TextForm::Readable, .allow_unknown = true};
  const Result<std::string> text = disassemble(words, options);
  if (!text) return text.error();
  const Module again = assemble(*text);
  if (!again) return again.error();
  if (auto same = same_text("printing again", disassemble(*again, options), text); !same) {
    return same;
  }
  if (same_words("", again, words)) return {};
  return same_module(words, *again);
}

Result<void> survives_text(Words words) {
  if (!disassemble(words, {.allow_unknown = true}) || words[0] != binary::kMagic) return {};
  if (Result<void> kept = survives_standard(words); !kept) return kept;
  return survives_readable(words);
}

Result<void> same_module(Words a, Words b) {
  binary::ParsedModule first;
  binary::ParsedModule second;
  if (auto parsed = first.parse(a); !parsed) return parsed;
  if (auto parsed = second.parse(b); !parsed) return parsed;
  if (first.header().version != second.header().version) return Error{"the versions differ"};
  if (Fingerprint(first).sorted() != Fingerprint(second).sorted()) {
    return Error{"the modules differ"};
  }
  return {};
}

}  // namespace spry::test
