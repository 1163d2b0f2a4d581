#include "capi/flags.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <limits>
#include <vector>

#include "capi/validator_flags.hpp"
#include "support/strings.hpp"

namespace spry::capi {
namespace {

using Take = std::function<Result<void>(std::string_view value)>;

struct Flag {
  std::string_view name;
  std::string_view value_name;  // empty if it takes no value
  Take take;
};

template <class T>
Flag sets(std::string_view name, T& option, T value) {
  return {name, {}, [&option, value](std::string_view) { return option = value, Result<void>(); }};
}

Flag sets(std::string_view name, bool& option) { return sets(name, option, true); }

template <class T>
bool read_number(std::string_view digits, T& number) {
  const int base = digits.starts_with("0x") ? 16 : 10;
  const char* const end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data() + (base == 16 ? 2 : 0), end, number, base);
  return read.ec == std::errc() && read.ptr == end;
}

template <class T>
Flag number(std::string_view name, T& option) {
  return {name, "N", [name, &option](std::string_view value) -> Result<void> {
            if (read_number(value, option)) return {};
            return Error{concat(name, " takes a number up to ", std::numeric_limits<T>::max(),
                                ", not '", value, "'")};
          }};
}

/// `environment` may be optional.
template <class Target>
Flag target_env(Target& environment) {
  return {"--target-env", "ENV", [&environment](std::string_view name) {
            environment = Environment(name);
            return Environment(name).usable();
          }};
}

Flag spec_default(std::vector<SpecDefault>& defaults) {
  static constexpr const char* kName = "--set-spec-const-default-value";
  return {kName, "ID:VALUE", [&defaults](std::string_view pair) -> Result<void> {
            const size_t colon = std::min(pair.find(':'), pair.size());
            uint32_t id = 0;
            if (colon + 1 >= pair.size() || !read_number(pair.substr(0, colon), id))
              return Error{concat(kName, " takes ID:VALUE, not '", pair, "'")};
            defaults.push_back({id, std::string(pair.substr(colon + 1))});
            return {};
          }};
}

Flag level(SpecializeLevel& option) {
  return {"--level", "prune|full", [&option](std::string_view name) -> Result<void> {
            option = name == "prune" ? SpecializeLevel::Prune : SpecializeLevel::Full;
            if (name == "prune" || name == "full") return {};
            return Error{concat("unknown level '", name, "'; the choices are prune and full")};
          }};
}

/// Takes the next word off `rest`; empty at the end.
std::string_view next_word(std::string_view& rest) {
  constexpr std::string_view kSeparators = " \t\r\n";
  rest.remove_prefix(std::min(rest.find_first_not_of(kSeparators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(kSeparators));
  rest.remove_prefix(word.size());
  return word;
}

Error unknown_flag(std::string_view name, const std::vector<Flag>& flags) {
  std::string message = concat("unknown flag '", name, "'; the flags are");
  for (const Flag& flag : flags)
    append(message, ' ', flag.name, flag.value_name.empty() ? "" : " ", flag.value_name, ',');
  message.pop_back();
  return {message};
}

Result<void> parse(std::string_view text, const std::vector<Flag>& flags) {
  for (std::string_view word = next_word(text); !word.empty(); word = next_word(text)) {
    const std::string_view name = word.substr(0, word.find('='));
    const auto flag = std::find_if(flags.begin(), flags.end(),
                                   [&](const Flag& known) { return known.name == name; });
    if (flag == flags.end()) return unknown_flag(name, flags);
    std::string_view value;
    if (name != word) {
      if (flag->value_name.empty()) return Error{concat(name, " takes no value")};
      value = word.substr(name.size() + 1);
    } else if (!flag->value_name.empty()) {
      value = next_word(text);
    }
    if (Result<void> taken = flag->take(value); !taken) return taken;
  }
  return {};
}

std::vector<Flag> optimizer_flags(OptimizerOptions& options) {
  return {
      target_env(options.environment),
      sets("--fast-math", options.fast_math),
      sets("--strict-float", options.strict_float),
      sets("--no-unroll", options.unroll, false),
      sets("--preserve-bindings", options.preserve_bindings),
      sets("--preserve-interface", options.preserve_interface),
      sets("--preserve-spec-constants", options.preserve_spec_constants),
      number("--max-id-bound", options.max_id_bound),
      number("--fuel", options.fuel),
  };
}

}  // namespace

Result<void> parse_flags(std::string_view text, OptimizerOptions& options) {
  std::vector<Flag> flags = optimizer_flags(options);
  flags.push_back(spec_default(options.spec_defaults));
  std::vector<Pass> passes;
  for (const PassInfo& info : all_passes()) {
    flags.push_back({info.flag, {}, [&passes, pass = info.pass](std::string_view) {
                       return passes.push_back(pass), Result<void>();
                     }});
  }
  Result<void> parsed = parse(text, flags);
  if (!passes.empty() || !options.spec_defaults.empty()) options.passes = passes;
  return parsed;
}

Result<void> parse_flags(std::string_view text, SpecializerOptions& options) {
  std::vector<Flag> flags = optimizer_flags(options.optimizer);
  flags.insert(flags.end(), {level(options.level), sets("--keep-unset", options.keep_unset),
                             sets("--strip-debug", options.strip_debug)});
  return parse(text, flags);
}

Result<void> parse_flags(std::string_view text, ValidatorOptions& options) {
  std::vector<Flag> flags = {target_env(options.environment),
                             number("--max-errors", options.max_errors)};
  for (const auto& each : kValidatorSwitches) flags.push_back(sets(each.name, options.*each.field));
  for (const auto& each : kValidatorLimits)
    flags.push_back(number(each.name, options.limits.*each.field));
  return parse(text, flags);
}

Result<void> parse_flags(std::string_view text, AssemblerOptions& options) {
  return parse(text, {target_env(options.environment),
                      sets("--preserve-numeric-ids", options.preserve_numeric_ids)});
}

Result<void> parse_flags(std::string_view text, DisassemblerOptions& options) {
  return parse(text, {
                         target_env(options.environment),
                         sets("--cfg", options.form, TextForm::Graph),
                         sets("--readable", options.form, TextForm::Readable),
                         sets("--raw-id", options.raw_ids),
                         sets("--no-header", options.header, false),
                         sets("--no-indent", options.indent, false),
                         sets("--nested-indent", options.nested_indent),
                         sets("--reorder-blocks", options.reorder_blocks),
                         sets("--comment", options.comments),
                         sets("--offsets", options.offsets),
                         sets("--color", options.color),
                         sets("--handle-unknown-opcodes", options.allow_unknown),
                     });
}

}  // namespace spry::capi
