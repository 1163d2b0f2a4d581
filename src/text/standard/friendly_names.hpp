// The names that standard assembly gives to ids. They are those of spirv-dis, which existing tests
// match against.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/parsed_module.hpp"
#include "support/hash_index.hpp"
#include "text/writer.hpp"

namespace spry::text {

class FriendlyNames {
 public:
  /// With `raw`, every name is the id's number.
  void assign(const binary::ParsedModule& module, bool raw);

  /// Without the percent sign. The view is padded, and lasts until the next call.
  std::string_view operator[](uint32_t id) {
    return id < dense_.size() && dense_[id].size ? view(dense_[id]) : rare_name(id);
  }

 private:
  struct Name {
    uint64_t offset : 48 = 0;
    uint64_t size : 16 = 0;
  };
  struct Taken {
    Name name;
    uint32_t next_suffix = 0;  // for the next id that wants this name
  };

  std::string_view view(Name name) const { return text_.view(name.offset, name.size); }
  std::string_view rare_name(uint32_t id);
  Name& slot(uint32_t id) { return id < dense_.size() ? dense_[id] : sparse_[id]; }
  Name text_from(size_t start) const { return {start, text_.size() - start}; }
  void name_by_number(uint32_t id);
  void name_built_in(uint32_t id, BuiltIn built_in);
  bool suggest(const binary::Instruction& inst);
  void suggest_scalar(const binary::Instruction& inst);
  void suggest_name_of(uint32_t id);
  void adopt_suggestion(uint32_t id);
  Taken* claim(size_t start);

  const binary::ParsedModule* module_ = nullptr;
  Writer text_;
  Writer suggestion_;
  std::vector<Name> dense_;  // by id, up to the module's length in words
  std::unordered_map<uint32_t, Name> sparse_;
  std::vector<Taken> taken_;
  HashIndex taken_index_;
  bool numbers_may_clash_ = false;
};

}  // namespace spry::text
