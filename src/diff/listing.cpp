#include "diff/listing.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/strings.hpp"
#include "text/literal_printer.hpp"
#include "text/printers.hpp"
#include "text/standard/instruction_printer.hpp"

namespace spry::diffing {
namespace {

using binary::Instruction;
using binary::ParsedModule;
using grammar::Section;

void append_words(std::vector<uint32_t>& words, const Instruction& inst) {
  words.insert(words.end(), inst.data, inst.data + inst.size);
}

std::vector<uint32_t> header_of(const ParsedModule& module) {
  return {module.words().begin(), module.words().begin() + binary::kHeaderWords};
}

/// What standard assembly makes its names from, out of both modules. `after` has the larger bound.
std::vector<uint32_t> sources_of_names(const ParsedModule& before, const ParsedModule& after) {
  std::vector<uint32_t> words = header_of(after);
  for (const ParsedModule* module : {&before, &after}) {
    for (const Instruction& inst : module->instructions()) {
      if (inst.op == Op::Name || inst.op == Op::Decorate) append_words(words, inst);
    }
  }
  for (const ParsedModule* module : {&before, &after}) {
    for (const Instruction& inst : module->instructions()) {
      const bool declares = grammar::section_of(*grammar::find(inst.op)) == Section::Declarations;
      if (declares && inst.result && (module == &before || !before.def(inst.result)))
        append_words(words, inst);
    }
  }
  return words;
}

ModuleText standard_text(const ParsedModule& module, text::FriendlyNames& names) {
  constexpr size_t kOpcodeColumn = 15;
  const binary::Header& header = module.header();
  const std::vector<Place> places = find_places(module);
  ModuleText listing;
  text::Writer out;
  out.put(
      concat("; Version: ", header.version >> 16 & 0xff, '.', header.version >> 8 & 0xff, '\n'));
  if (header.schema) out.put(concat("; Schema: ", header.schema, '\n'));
  listing.statements.push_back({out.size(), {}, 0});
  for (const Instruction& inst : module.instructions()) {
    const size_t lead = inst.result ? names[inst.result].size() + 4 : 0;
    out.put_spaces(kOpcodeColumn - std::min(kOpcodeColumn, lead));
    text::print_instruction({module, out, text::Dialect::Standard, false}, names, inst);
    out.put('\n');
    listing.statements.push_back({out.size(), places[module.index(inst)], inst.result});
  }
  listing.text = out.view();
  return listing;
}

/// An id that the modules name differently is left out, and so goes by its number in both.
text::Namesakes number_namesakes(const ParsedModule& before, const ParsedModule& after) {
  std::unordered_map<uint32_t, std::string_view> names[2];
  std::vector<uint32_t> named;
  for (const int side : {0, 1}) {
    for (const Instruction& inst : (side ? after : before).instructions()) {
      if (inst.op != Op::Name) continue;
      names[side].emplace(inst.word(1), binary::read_string(inst.words().subspan(2)));
      named.push_back(inst.word(1));
    }
  }
  text::Namesakes namesakes;
  std::unordered_map<std::string_view, uint32_t> counts;
  for (const uint32_t id : named) {
    const bool in_before = names[0].count(id), in_after = names[1].count(id);
    const bool shared = before.def(id) && after.def(id);
    if (shared && !(in_before && in_after && names[0][id] == names[1][id])) continue;
    if (!namesakes.count(id)) namesakes[id] = ++counts[names[in_before ? 0 : 1][id]];
  }
  return namesakes;
}

/// Decorations share their target's line, where their order would show.
std::vector<uint32_t> with_sorted_annotations(const ParsedModule& module) {
  const std::vector<Place> places = find_places(module);
  std::vector<const Instruction*> order;
  for (const Instruction& inst : module.instructions()) order.push_back(&inst);
  const auto sortable = [&](const Instruction* inst) {
    const Place& place = places[module.index(*inst)];
    return place.section == Section::Annotations && place.order == Place::Free;
  };
  const auto first = std::find_if(order.begin(), order.end(), sortable);
  std::sort(
      first, std::find_if_not(first, order.end(), sortable), [](const auto* x, const auto* y) {
        return std::lexicographical_compare(x->data, x->data + x->size, y->data, y->data + y->size);
      });
  std::vector<uint32_t> words = header_of(module);
  for (const Instruction* inst : order) append_words(words, *inst);
  return words;
}

ModuleText readable_text(const ParsedModule& unsorted, const text::Namesakes& namesakes) {
  const std::vector<uint32_t> words = with_sorted_annotations(unsorted);
  ParsedModule module;
  (void)module.parse(words);  // the same instructions parsed before
  text::Writer out;
  const std::vector<size_t> ends = text::print_readable_statements(module, namesakes, out);
  if (ends.empty()) return {};
  const std::vector<Place> places = find_places(module);
  ModuleText listing = {std::string(out.view()), {{ends[0], {}, 0}}};
  for (size_t i = 0; i < places.size(); ++i) {
    if (ends[i + 1])
      listing.statements.push_back({ends[i + 1], places[i], module.instructions()[i].result});
  }
  return listing;
}

}  // namespace

Listings list_standard(const ParsedModule& before, const ParsedModule& after, bool raw_ids) {
  const std::vector<uint32_t> words = sources_of_names(before, after);
  ParsedModule both;
  (void)both.parse(words);  // each instruction parsed before, and no id is defined twice
  text::FriendlyNames names;
  names.assign(both, raw_ids);
  return {standard_text(before, names), standard_text(after, names)};
}

Listings list_readable(const ParsedModule& before, const ParsedModule& after, bool raw_ids) {
  const text::Namesakes namesakes = raw_ids ? text::Namesakes() : number_namesakes(before, after);
  Listings listings = {readable_text(before, namesakes), readable_text(after, namesakes)};
  if (listings[0].text.empty() || listings[1].text.empty()) return {};
  return listings;
}

}  // namespace spry::diffing
