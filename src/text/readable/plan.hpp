// Decides how a module is written in the readable IL: which declarations go in place, which names
// and decorations go beside their targets, and how each id is spelled.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/parsed_module.hpp"
#include "support/hash_index.hpp"
#include "text/readable/rules.hpp"
#include "text/writer.hpp"

namespace spry::text {

/// The ids that go by their names, each with its rank among those of that name, from 1.
using Namesakes = std::unordered_map<uint32_t, uint32_t>;

class ReadablePlan final : public Definitions {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// What is known of one instruction.
  struct Entry {
    size_t spelling = 0;  // in `text_`; of a constant in place, without its type
    uint32_t spelling_size = 0;
    uint32_t name = kNone;        // the OpName that its spelling stands for
    uint32_t annotation = kNone;  // the last that goes beside it; of an annotation, the one before
    Section section = {};
    uint8_t depth = 0;  // of its spelling in place
    bool used : 1 = false;
    bool named : 1 = false;
    bool decorated : 1 = false;
    bool duplicated : 1 = false;
    bool forward_declared : 1 = false;
    bool needs_id : 1 = false;  // some use cannot take a spelling in place
    bool is_define : 1 = false;
    bool hidden : 1 = false;  // it has no line of its own
  };

  /// Gives the reason if the parser would not rebuild this module from the IL's short forms.
  /// Without `namesakes`, it ranks them in the module's order.
  std::string_view make(const binary::ParsedModule& module, bool raw_ids,
                        const Namesakes* namesakes = nullptr);

  const Entry& operator[](const binary::Instruction& inst) const {
    return entries_[module_->index(inst)];
  }
  /// It is padded.
  std::string_view spelling(const binary::Instruction& def) const {
    return text_.view((*this)[def].spelling, (*this)[def].spelling_size);
  }

  /// A constant in place may be a literal with no type, so it lends none to others.
  uint32_t type_of(uint32_t id) const override;
  binary::Words declaration(uint32_t id) const override;

 private:
  using Instruction = binary::Instruction;

  Entry& entry(const Instruction& inst) { return entries_[module_->index(inst)]; }
  Entry& entry_of(uint32_t id) { return entry(*module_->def(id)); }

  std::string_view place_in_sections();
  std::string_view note_uses(const Instruction& inst);
  void fold_name(const Instruction& inst);
  void fold_annotation(const Instruction& inst);
  void find_duplicates();
  void plan_function(const Instruction& function);
  void spell(const Instruction& inst);
  void spell_id(const Instruction& inst);
  bool spell_type(const Instruction& inst);
  bool spell_constant(const Instruction& inst);
  void put_spelling_of(uint32_t id);

  const binary::ParsedModule* module_ = nullptr;
  const Namesakes* given_namesakes_ = nullptr;
  std::vector<Entry> entries_;
  Writer text_;
  Writer draft_;
  HashIndex index_;
  std::vector<uint32_t> namesakes_;
};

}  // namespace spry::text
