// Known memory as text, as in --known: from numbers to the bytes that the module's types give them.
#include <algorithm>
#include <set>

#include "interp/memory.hpp"
#include "options/values.hpp"
#include "specialize/members.hpp"
#include "support/ranges.hpp"
#include "text/numbers.hpp"

namespace spry {
namespace {

using options::wrong;
using specialize::BufferName;
using specialize::Form;
using specialize::Member;
using specialize::Node;
using Bytes = std::vector<std::byte>;

constexpr text::Dialect kDialect = text::Dialect::Readable;

std::vector<std::string_view> split(std::string_view list, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end; (end = list.find(separator)) != list.npos; list.remove_prefix(end + 1))
    parts.push_back(list.substr(0, end));
  parts.push_back(list);
  return parts;
}

/// "push+8" or "binding.0.2".
std::optional<KnownRange> parse_place(std::string_view place) {
  const std::vector<std::string_view> parts = split(place, '+');
  const std::optional<interp::Key> key = interp::parse_key(parts[0]);
  const std::optional<uint64_t> offset =
      parts.size() == 1 ? 0 : text::parse_number(parts[1], text::kU32, kDialect);
  if (parts.size() > 2 || !key || key->element || !offset) return std::nullopt;
  if (key->space == interp::Space::PushConstant) return KnownRange{.offset = uint32_t(*offset)};
  if (key->space != interp::Space::Binding || key->first == KnownBytes::kPushConstants)
    return std::nullopt;
  return KnownRange{key->first, key->second, uint32_t(*offset)};
}

std::string place_name(BufferName buffer) {
  if (buffer.set == KnownBytes::kPushConstants) return "push";
  return concat("binding.", buffer.set, '.', buffer.binding);
}

/// Each entry point may have a variable of its own for one place.
Result<std::vector<const Node*>> variables_at(const Form& module, BufferName buffer) {
  std::vector<const Node*> variables;
  std::set<std::string> others;
  for (const Node& node : std::span(module.nodes).first(module.declarations)) {
    if (node.op != Op::Variable || !node.link) continue;
    const std::string name = place_name(module.buffers[node.link]);
    if (name == place_name(buffer)) variables.push_back(&node);
    others.insert(name);
  }
  if (!variables.empty()) return variables;
  std::string message = concat("there is no block of constants at ", place_name(buffer), "; ");
  if (others.empty()) return wrong(message + "the module has none");
  message += "the choices are";
  for (const std::string& name : others) append(message, ' ', name, ',');
  message.pop_back();
  return wrong(message);
}

Result<Bytes> encode(std::string_view value, const Member& member) {
  text::NumberType type = text::number_type({member.type->words, member.type->length()});
  if (!type) type = {text::NumberType::Unsigned, 64};  // a pointer
  // A buffer holds a bool as an integer.
  if (type.kind != text::NumberType::Float && (value == "true" || value == "false"))
    value = value == "true" ? "1" : "0";
  const std::optional<uint64_t> bits = options::read_scalar(value, type);
  if (!bits) {
    return wrong("at offset ", member.start, ", '", value, "' ",
                 text::why_not_a_number(value, type, kDialect));
  }
  Bytes bytes;
  for (unsigned i = 0; i < std::min(member.bytes, 8u); ++i)
    bytes.push_back(std::byte(*bits >> 8 * i));
  return bytes;
}

/// The bytes of a value at this offset. In padding that is a zero, up to the next word or member.
Result<Bytes> encode_at(const Form& module, std::span<const Node* const> variables, uint64_t offset,
                        std::string_view value, bool may_pad) {
  const auto is_in_member = [&] {
    return any_of(variables, [&](const Node* each) { return member_at(module, *each, offset); });
  };
  if (!is_in_member()) {
    if (!may_pad) return wrong("there is no member at offset ", offset);
    if (text::parse_number(value, text::kF32, kDialect) != 0) {
      return wrong("there is no member at offset ", offset, " for '", value,
                   "'; padding takes a 0 for each 4 bytes");
    }
    Bytes padding(1);
    while (++offset % 4 != 0 && !is_in_member()) padding.emplace_back();
    return padding;
  }
  Bytes agreed;
  for (const Node* variable : variables) {
    const std::optional<Member> member = member_at(module, *variable, offset);
    if (!member) continue;
    if (member->start != offset)
      return wrong("offset ", offset, " is inside the number at offset ", member->start);
    Result<Bytes> bytes = encode(value, *member);
    if (!bytes) return bytes;
    if (!agreed.empty() && agreed != *bytes)
      return wrong("two blocks have different types at offset ", offset);
    agreed = std::move(*bytes);
  }
  return agreed;
}

}  // namespace

Result<KnownRange> PreparedModule::read_known(std::string_view setting) const {
  const std::vector<std::string_view> sides = split(setting, '=');
  std::optional<KnownRange> range = parse_place(sides[0]);
  if (!range || sides.size() != 2) {
    return wrong(
        "expected push or binding.SET.BINDING, perhaps +OFFSET, then = and values, as in "
        "push+8=1,0.5");
  }
  const Result<std::vector<const Node*>> variables =
      variables_at(*form_, {range->set, range->binding});
  if (!variables) return variables.error();
  Bytes& all = range->bytes;
  for (const std::string_view value : split(sides[1], ',')) {
    const Result<Bytes> bytes =
        encode_at(*form_, *variables, uint64_t{range->offset} + all.size(), value, !all.empty());
    if (!bytes) return bytes.error();
    all.insert(all.end(), bytes->begin(), bytes->end());
  }
  return std::move(*range);
}

}  // namespace spry
