// Reading flags against a table.
#include <algorithm>
#include <charconv>
#include <limits>

#include "options/values.hpp"
#include "spry/input.hpp"
#include "spry/options.hpp"

namespace spry {
namespace {

template <class T>
Result<void> set_number(std::string_view name, std::string_view digits, T& number) {
  constexpr T kMax = std::numeric_limits<T>::max();
  const std::optional<uint64_t> value = options::read_count(digits);
  if (!value || *value > kMax)
    return options::wrong(name, " takes a number from 0 to ", kMax, ", not '", digits, "'");
  number = static_cast<T>(*value);
  return {};
}

}  // namespace

std::string_view options::next_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(word.size());
  return word;
}

std::optional<uint64_t> options::read_count(std::string_view digits) {
  const bool is_hex = digits.starts_with("0x");
  const char* const end = digits.data() + digits.size();
  uint64_t count = 0;
  const auto read = std::from_chars(digits.data() + (is_hex ? 2 : 0), end, count, is_hex ? 16 : 10);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return count;
}

Result<void> Flag::set(std::string_view value) const {
  if (value.empty() && !value_name.empty())
    return options::wrong(name, " needs a value: ", value_name);
  if (const auto* read = std::get_if<Reader>(&target)) return (*read)(value);
  if (const auto* number = std::get_if<uint32_t*>(&target))
    return set_number(name, value, **number);
  if (const auto* number = std::get_if<uint64_t*>(&target))
    return set_number(name, value, **number);

  if (const auto* text = std::get_if<std::string*>(&target)) {
    **text = value;
  } else if (const auto* list = std::get_if<std::vector<std::string>*>(&target)) {
    (*list)->emplace_back(value);
  } else if (!value.empty()) {
    return options::wrong(name, " takes no value");
  } else if (const auto* act = std::get_if<Action>(&target)) {
    (*act)();
  } else {
    **std::get_if<bool*>(&target) = true;
  }
  return {};
}

Result<std::vector<std::string>> split_flags(std::string_view text) {
  std::string storage;
  const std::string_view utf8 = to_utf8(text, storage);
  std::vector<std::string> words = {""};
  bool quoted = false;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const char letter = utf8[i];
    if (letter == '#' && !quoted && words.back().empty()) {
      i = std::min(utf8.find_first_of("\r\n", i), utf8.size());
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || options::kSpace.find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  if (quoted) return options::wrong("a quotation mark is not closed");
  std::erase(words, "");
  return words;
}

Result<void> apply_flags(std::span<const std::string> arguments, std::span<const Flag> flags) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    const std::string_view name = argument.substr(0, argument.find('='));
    const auto flag = std::find_if(flags.begin(), flags.end(),
                                   [&](const Flag& known) { return known.name == name; });
    if (flag == flags.end()) {
      std::vector<std::string_view> names;
      for (const Flag& known : flags) names.push_back(known.name);
      return unknown_name("flag", name, names);
    }
    std::string_view value;
    if (name != argument) {
      value = argument.substr(name.size() + 1);
      if (value.empty()) return options::wrong("nothing follows ", argument);
    } else if (!flag->value_name.empty() && i + 1 < arguments.size()) {
      value = arguments[++i];
    }
    for (const Flag& each : std::span(flag, flags.end())) {
      if (each.name != name) continue;
      if (Result<void> set = each.set(value); !set) return set;
    }
  }
  return {};
}

Result<void> apply_flags(std::string_view text, std::span<const Flag> flags) {
  const Result<std::vector<std::string>> arguments = split_flags(text);
  return arguments ? apply_flags(*arguments, flags) : arguments.error();
}

Error unknown_name(std::string_view what, std::string_view name,
                   std::span<const std::string_view> choices) {
  constexpr size_t kFew = 20;
  Error error = options::wrong("unknown ", what, " '", name, "'");
  if (const std::string_view nearest = nearest_spelling(name, choices); !nearest.empty()) {
    append(error.message, "; did you mean ", nearest, '?');
  } else if (choices.size() <= kFew) {
    for (size_t i = 0; i < choices.size(); ++i)
      append(error.message, i == 0 ? "; the choices are " : ", ", choices[i]);
  }
  return error;
}

}  // namespace spry
