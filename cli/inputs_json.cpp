// A JSON file says what flags say, so reading turns it into the flags' text.
#include <nlohmann/json.hpp>

#include "inputs.hpp"
#include "spry/input.hpp"

namespace spry::cli {
namespace {

using Json = nlohmann::json;

/// Of a file of inputs. One that states none is of version 1.
constexpr int kInputsVersion = 1;

/// A scalar, or a flat array of them with commas between.
std::optional<std::string> flag_text(const Json& json) {
  if (json.is_object() || json.empty()) return std::nullopt;
  std::string text;
  for (const Json& item : json) {  // a scalar is a range of itself
    if (item.is_structured()) return std::nullopt;
    text += (item.is_string() ? item.get<std::string>() : item.dump()) + ',';
  }
  text.pop_back();
  return text;
}

/// From {"KEY": VALUE} to FLAG=KEY=VALUE, and from {"KEY": {"TYPE": VALUES}} to
/// FLAG=KEY=TYPE:VALUES.
bool read_settings(const std::string& flag, const Json& json, Arguments& flags) {
  if (!json.is_object()) return false;
  for (const auto& [key, value] : json.items()) {
    const bool typed = value.is_object() && value.size() == 1;
    const std::optional<std::string> text = flag_text(typed ? value.front() : value);
    if (!text) return false;
    flags.push_back(flag + '=' + key + '=' + (typed ? value.begin().key() + ':' : "") + *text);
  }
  return true;
}

bool read_single(const std::string& flag, const Json& json, Arguments& flags) {
  const std::optional<std::string> text = flag_text(json);
  if (text && !text->empty()) flags.push_back(flag + '=' + *text);
  return text.has_value();
}

bool read_switch(const std::string& flag, const Json& json, Arguments& flags) {
  if (json == true) flags.push_back(flag);
  return json.is_boolean();
}

struct Field {
  const char* name;
  const char* flag;
  bool (*read)(const std::string& flag, const Json& json, Arguments& flags);
};

constexpr Field kFields[] = {
    {"entry", "--entry", read_single},
    {"model", "--model", read_single},
    {"seed", "--seed", read_single},
    {"workgroups", "--workgroups", read_single},
    {"invocations", "--invocations", read_single},
    {"subgroup_size", "--subgroup-size", read_single},
    {"step_limit", "--step-limit", read_single},
    {"zero_unset", "--zero-unset", read_switch},
    {"reversed", "--reversed", read_switch},
    {"find_races", "--find-races", read_switch},
    {"specialization", "--set", read_settings},
    {"sizes", "--size", read_settings},
    {"data", "--data", read_settings},
};

Result<void> read_field(const std::string& name, const Json& value, Arguments& flags) {
  std::string names = "version";
  for (const Field& field : kFields) {
    names += std::string(", ") + field.name;
    if (field.name != name) continue;
    if (field.read(field.flag, value, flags)) return {};
    return Error{'"' + name + "\" has the wrong form"};
  }
  return Error{'"' + name + "\" is no field; they are " + names};
}

// Writing is by hand, to keep each list of numbers on one line.

std::string quote(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string field(std::string_view name, const std::string& json) {
  return quote(name) + ": " + json;
}
std::string field(std::string_view name, uint64_t number) {
  return field(name, std::to_string(number));
}

std::string scalar_json(const std::string& text) {
  if (text == "-0") return "-0.0";  // a reader would take it for an integer
  return Json::accept(text) ? text : quote(text);
}

std::string join(const std::vector<std::string>& items, const std::string& separator = ", ") {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : separator) + item;
  return text;
}

std::string list_json(const std::vector<RunValue>& values) {
  std::vector<std::string> items;
  for (const RunValue& value : values) items.push_back(scalar_json(value.to_string()));
  return '[' + join(items) + ']';
}

/// Adds a field with one item on each line, unless there are none.
void add_group(std::vector<std::string>& fields, std::string_view name, std::string_view brackets,
               const std::vector<std::string>& items) {
  if (items.empty()) return;
  fields.push_back(
      field(name, brackets[0] + ("\n    " + join(items, ",\n    ")) + "\n  " + brackets[1]));
}

std::vector<std::string> data_json(const std::vector<RunData>& data) {
  std::vector<std::string> items;
  for (const auto& [place, offset, values] : data) {
    items.push_back(field(offset ? place + '+' + std::to_string(offset) : place,
                          '{' + field(values[0].type_name(), list_json(values)) + '}'));
  }
  return items;
}

std::string document(const std::vector<std::string>& fields) {
  return "{\n  " + join(fields, ",\n  ") + "\n}\n";
}

}  // namespace

Result<Arguments> parse_json(std::string_view bytes) {
  Json json;
  try {
    std::string storage;
    json = Json::parse(to_utf8(bytes, storage));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.NAME] MESSAGE"
    return Error{std::string(what.substr(what.find(' ') + 1))};
  }
  if (!json.is_object()) return Error{"the inputs must be a JSON object"};
  const std::string version = std::to_string(kInputsVersion);
  if (json.contains("version") && flag_text(json["version"]) != version)
    return Error{"this spry reads only inputs whose \"version\" is " + version};
  json.erase("version");
  Arguments flags;
  for (const auto& [name, value] : json.items()) {
    if (const Result<void> read = read_field(name, value, flags); !read) return read.error();
  }
  flags.emplace_back("--ignore-absent-ids");  // a file may serve several modules
  return flags;
}

std::string to_json(const RunOptions& inputs) {
  std::vector<std::string> fields = {field("version", kInputsVersion)};
  fields.push_back(
      join({field("entry", quote(inputs.entry_point)), field("model", quote(inputs.model))}));
  fields.push_back(join({field("seed", inputs.seed), field("step_limit", inputs.step_limit)}));
  std::vector<std::string> counts, values, sizes;
  for (const uint32_t count : inputs.workgroups.value_or(std::array{1u, 1u, 1u}))
    counts.push_back(std::to_string(count));
  fields.push_back(
      join({field("workgroups", '[' + join(counts) + ']'), field("invocations", inputs.invocations),
            field("subgroup_size", inputs.subgroup_size)}));
  if (inputs.zero_unset) fields.push_back(field("zero_unset", "true"));
  if (inputs.reversed) fields.push_back(field("reversed", "true"));
  if (inputs.find_races) fields.push_back(field("find_races", "true"));
  for (const RunConstant& constant : inputs.specialization)
    values.push_back(field(std::to_string(constant.id), scalar_json(constant.value)));
  for (const auto& [place, size] : inputs.sizes) sizes.push_back(field(place, size));
  add_group(fields, "specialization", "{}", values);
  add_group(fields, "sizes", "{}", sizes);
  add_group(fields, "data", "{}", data_json(inputs.data));
  return document(fields);
}

std::string to_json(const RunResult& result) {
  constexpr std::array kStatuses = {"finished", "undefined", "step-limit", "unsupported",
                                    "invalid"};
  std::vector<std::string> fields = {
      field("status", quote(kStatuses[static_cast<size_t>(result.status)])),
      field("instructions", result.instructions)};
  if (!result.reason.empty()) fields.push_back(field("reason", quote(result.reason)));
  std::vector<std::string> events;
  for (const RunEvent& event : result.events) {
    events.push_back('{' +
                     join({field("invocation", event.invocation), field("op", quote(event.opcode)),
                           field("operands", list_json(event.operands))}) +
                     '}');
  }
  add_group(fields, "data", "{}", data_json(result.written));
  add_group(fields, "events", "[]", events);
  std::vector<std::string> races;
  for (const std::string& race : result.races) races.push_back(quote(race));
  add_group(fields, "races", "[]", races);
  return document(fields);
}

}  // namespace spry::cli
