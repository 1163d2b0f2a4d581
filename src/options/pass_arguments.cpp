// The flags of passes, and the arguments that some of them take.
#include <algorithm>

#include "grammar/grammar.hpp"
#include "options/values.hpp"
#include "pipeline/built_ins.hpp"
#include "support/decimal.hpp"

namespace spry {
namespace {

using options::next_word;
using options::wrong;

std::string_view name_of(BuiltIn built_in) {
  return grammar::name(grammar::OperandKind::BuiltIn, uint32_t(built_in));
}

std::optional<uint32_t> read_word(std::string_view digits) {
  const std::optional<uint64_t> count = options::read_count(digits);
  return count && *count <= UINT32_MAX ? std::optional(uint32_t(*count)) : std::nullopt;
}

/// "1:2"
template <class Pair>
std::optional<Pair> read_pair(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {};
  const std::optional<uint32_t> first = read_word(text.substr(0, colon));
  const std::optional<uint32_t> second = read_word(text.substr(colon + 1));
  if (!first || !second) return {};
  return Pair{*first, *second};
}

// Each of these reads a value into the options. Its error goes after the flag's name.

Result<void> read_next_stage(std::string_view list, OptimizerOptions& options) {
  if (options.next_stage) return wrong("can be given only once");
  LiveInputs live;
  if (list == "none") list = {};
  for (std::string_view word; !(word = next_word(list, ", \t\r\n")).empty();) {
    const auto& known = pipeline::kOptionalBuiltIns;
    const BuiltIn* built_in = std::find_if(std::begin(known), std::end(known),
                                           [&](BuiltIn each) { return name_of(each) == word; });
    if (const std::optional<uint32_t> location = read_word(word)) {
      live.locations.push_back(*location);
    } else if (built_in != std::end(known)) {
      live.built_ins.push_back(uint32_t(*built_in));
    } else {
      return wrong("takes locations, PointSize, ClipDistance and CullDistance, or else none; not '",
                   word, "'");
    }
  }
  options.next_stage = std::move(live);
  return {};
}

Result<void> read_combined_bindings(std::string_view list, OptimizerOptions& options) {
  std::vector<SetAndBinding> bindings;
  for (std::string_view word; !(word = next_word(list)).empty();) {
    const std::optional<SetAndBinding> pair = read_pair<SetAndBinding>(word);
    if (!pair) return wrong("takes SET:BINDING, not '", word, "'");
    bindings.push_back(*pair);
  }
  options.combined_bindings.push_back(std::move(bindings));
  return {};
}

Result<void> read_set_move(std::string_view text, OptimizerOptions& options) {
  const std::optional<SetMove> move = read_pair<SetMove>(text);
  if (!move) return wrong("takes FROM:TO, not '", text, "'");
  options.set_moves.push_back(*move);
  return {};
}

/// Gives `settings` an entry for each `pass` so far, and one for the next.
template <class T>
void add_setting(std::vector<T>& settings, T setting, T usual, Pass pass,
                 std::span<const Pass> passes) {
  settings.resize(size_t(std::count(passes.begin(), passes.end(), pass)), usual);
  settings.push_back(setting);
}

Result<void> read_split_limit(std::string_view text, OptimizerOptions& options) {
  const std::optional<uint32_t> limit = text.empty() ? 0 : read_word(text);
  if (!limit) return wrong("takes a number of members, not '", text, "'");
  add_setting(options.split_limits, *limit, 0u, Pass::ReplaceScalars, options.passes);
  return {};
}

Result<void> read_load_threshold(std::string_view text, OptimizerOptions& options) {
  constexpr double kUsual = OptimizerOptions::kDefaultLoadThreshold;
  const std::optional<double> share = text.empty() ? kUsual : read_decimal<double>(text);
  if (!share) return wrong("takes a share such as 0.5, not '", text, "'");
  add_setting(options.load_thresholds, *share, kUsual, Pass::ReduceLoadSize, options.passes);
  return {};
}

struct Argument {
  Pass pass;
  std::string_view name;  // empty if the value may be left out
  Result<void> (*read)(std::string_view value, OptimizerOptions& options);
};

constexpr Argument kArguments[] = {
    {Pass::RemoveDeadOutputStores, "LIST", read_next_stage},
    {Pass::CombineImageSamplers, "LIST", read_combined_bindings},
    {Pass::MoveDescriptorSet, "FROM:TO", read_set_move},
    {Pass::ReplaceScalars, "", read_split_limit},
    {Pass::ReduceLoadSize, "", read_load_threshold},
};

}  // namespace

std::string to_string(const LiveInputs& live) {
  std::string text;
  for (const uint32_t location : live.locations) append(text, ',', location);
  for (const uint32_t built_in : live.built_ins) append(text, ',', name_of(BuiltIn(built_in)));
  return text.empty() ? "none" : text.substr(1);
}

Flag options::flag_of(const PassInfo& info, OptimizerOptions& options) {
  for (const Argument& argument : kArguments) {
    if (argument.pass != info.pass) continue;
    return {info.flag, argument.name, info.summary, [&](std::string_view value) -> Result<void> {
              const Result<void> read = argument.read(value, options);
              if (!read) return wrong(info.flag, ' ', read.error().message);
              options.passes.push_back(info.pass);
              return {};
            }};
  }
  if (info.pass != Pass::ShortenVertexInputs)
    return {info.flag, "", info.summary, [&] { options.passes.push_back(info.pass); }};
  return {info.flag, "", info.summary, [&](std::string_view value) -> Result<void> {
            if (!value.empty() && value != "all")
              return wrong(info.flag, " takes no value but 'all', not '", value, "'");
            options.passes.push_back(value.empty() ? info.pass : Pass::ShortenInputs);
            return {};
          }};
}

}  // namespace spry
