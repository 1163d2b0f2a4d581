// A JSON file says what flags say, so reading turns it into the flags' text.
#include <nlohmann/json.hpp>

#include "grammar/grammar.hpp"
#include "inputs.hpp"
#include "spry/input.hpp"
#include "support/strings.hpp"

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
    append(text, item.is_string() ? item.get<std::string>() : item.dump(), ',');
  }
  text.pop_back();
  return text;
}

/// From {"KEY": VALUE} to KEY=VALUE, and from {"KEY": {"TYPE": VALUES}} to KEY=TYPE:VALUES.
bool read_settings(const Json& json, std::vector<std::string>& settings) {
  if (!json.is_object()) return false;
  for (const auto& [key, value] : json.items()) {
    const bool typed = value.is_object() && value.size() == 1;
    const std::optional<std::string> text = flag_text(typed ? value.front() : value);
    if (!text) return false;
    settings.push_back(concat(key, '=', typed ? value.begin().key() + ':' : "", *text));
  }
  return true;
}

struct Field {
  std::string_view name;
  std::string InputArguments::*single = nullptr;
  std::vector<std::string> InputArguments::*settings = nullptr;
  bool InputArguments::*flag = nullptr;
};

constexpr std::array<Field, 11> kFields = {{
    {"entry", &InputArguments::entry},
    {"model", &InputArguments::model},
    {"seed", &InputArguments::seed},
    {"workgroups", &InputArguments::workgroups},
    {"invocations", &InputArguments::invocations},
    {"subgroup_size", &InputArguments::subgroup_size},
    {"step_limit", &InputArguments::step_limit},
    {"zero_unset", nullptr, nullptr, &InputArguments::zero_unset},
    {"specialization", nullptr, &InputArguments::specialization},
    {"sizes", nullptr, &InputArguments::sizes},
    {"data", nullptr, &InputArguments::data},
}};

Result<void> read_field(const std::string& name, const Json& value, InputArguments& arguments) {
  std::string names = "version";
  for (const Field& field : kFields) {
    append(names, ", ", field.name);
    if (field.name != name) continue;
    if (field.settings && read_settings(value, arguments.*field.settings)) return {};
    if (field.flag && value.is_boolean()) {
      arguments.*field.flag = value.get<bool>();
      return {};
    }
    const std::optional<std::string> text = flag_text(value);
    if (!field.single || !text) return Error{concat('"', name, "\" has the wrong form")};
    arguments.*field.single = *text;
    return {};
  }
  return Error{concat('"', name, "\" is no field; they are ", names)};
}

// Writing is by hand, to keep each list of numbers on one line.

std::string quote(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string scalar_json(interp::Scalar scalar) {
  const std::string text = to_string(scalar);
  if (text == "-0") return "-0.0";  // a reader would take it for an integer
  return Json::accept(text) ? text : quote(text);
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) append(text, text.empty() ? "" : separator, item);
  return text;
}

/// Adds a field with one item on each line, unless there are none.
void add_group(std::vector<std::string>& fields, std::string_view name, std::string_view brackets,
               const std::vector<std::string>& items) {
  if (items.empty()) return;
  fields.push_back(concat(quote(name), ": ", brackets[0], "\n    ", join(items, ",\n    "), "\n  ",
                          brackets[1]));
}

std::vector<std::string> data_json(const interp::Memory& memory, uint8_t flags) {
  std::vector<std::string> items;
  for (const auto& [place, format, cells] : stretches(memory, flags)) {
    std::vector<std::string> values;
    for (const interp::Cell cell : cells) values.push_back(scalar_json({format, cell}));
    items.push_back(
        concat(quote(place), ": {", quote(info(format).name), ": [", join(values, ", "), "]}"));
  }
  return items;
}

std::string document(const std::vector<std::string>& fields) {
  return concat("{\n  ", join(fields, ",\n  "), "\n}\n");
}

}  // namespace

Result<InputArguments> parse_json(std::string_view bytes) {
  Json json;
  try {
    std::string storage;
    json = Json::parse(to_utf8(bytes, storage));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.NAME] MESSAGE"
    return Error{std::string(what.substr(what.find(' ') + 1))};
  }
  if (!json.is_object()) return Error{"the inputs must be a JSON object"};
  if (json.contains("version") && flag_text(json["version"]) != concat(kInputsVersion))
    return Error{concat("this spry reads only inputs whose \"version\" is ", kInputsVersion)};
  json.erase("version");
  InputArguments arguments;
  for (const auto& [name, value] : json.items()) {
    if (const Result<void> read = read_field(name, value, arguments); !read) return read.error();
  }
  return arguments;
}

std::string to_json(const interp::Inputs& inputs, std::span<const interp::SpecConstant> constants) {
  std::vector<std::string> fields = {concat("\"version\": ", kInputsVersion)};
  if (const auto& entry = inputs.entry_point) {
    const auto model = grammar::name(grammar::OperandKind::ExecutionModel, uint32_t(entry->model));
    fields.push_back(concat("\"entry\": ", quote(entry->name), ", \"model\": ", quote(model)));
  }
  const auto [x, y, z] = inputs.workgroups;
  fields.push_back(concat("\"seed\": ", inputs.seed, ", \"step_limit\": ", inputs.step_limit));
  fields.push_back(concat("\"workgroups\": [", x, ", ", y, ", ", z, "], \"invocations\": ",
                          inputs.invocations, ", \"subgroup_size\": ", inputs.subgroup_size));
  if (inputs.zero_unset) fields.emplace_back("\"zero_unset\": true");
  std::vector<std::string> values, sizes;
  for (const auto& [id, format, is_workgroup_width] : constants) {
    const auto given = inputs.specialization.find(id);
    if (given == inputs.specialization.end()) continue;
    values.push_back(concat('"', id, "\": ", scalar_json({format, interp::known(given->second)})));
  }
  for (const auto& [key, buffer] : inputs.memory) {
    if (buffer.size) sizes.push_back(concat(quote(to_string(key)), ": ", *buffer.size));
  }
  add_group(fields, "specialization", "{}", values);
  add_group(fields, "sizes", "{}", sizes);
  add_group(fields, "data", "{}", data_json(inputs.memory, 0));
  return document(fields);
}

std::string to_json(const interp::Outcome& outcome, std::string_view explanation) {
  constexpr std::array kStatuses = {"finished", "undefined", "step-limit", "unsupported",
                                    "invalid"};
  std::vector<std::string> fields = {
      concat("\"status\": ", quote(kStatuses[static_cast<size_t>(outcome.status)])),
      concat("\"instructions\": ", outcome.instructions)};
  if (!explanation.empty()) fields.push_back(concat("\"reason\": ", quote(explanation)));
  std::vector<std::string> events;
  for (const interp::Event& event : outcome.events) {
    std::vector<std::string> operands;
    for (const interp::Scalar operand : event.operands) operands.push_back(scalar_json(operand));
    events.push_back(concat("{\"invocation\": ", event.invocation,
                            ", \"op\": ", quote(grammar::name(event.op)), ", \"operands\": [",
                            join(operands, ", "), "]}"));
  }
  add_group(fields, "data", "{}", data_json(outcome.memory, interp::kWritten));
  add_group(fields, "events", "[]", events);
  return document(fields);
}

}  // namespace spry::cli
