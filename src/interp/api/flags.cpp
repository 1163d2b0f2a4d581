// The options of a run and of a comparison, as flags.
#include "interp/api/convert.hpp"
#include "options/values.hpp"

namespace spry {
namespace {

using interp::Format;
using interp::read_scalar;
using interp::split_off;
using options::wrong;

Result<void> set_workgroups(RunOptions& options, std::string_view text) {
  std::optional<std::string_view> rest = text;
  for (uint32_t& count : options.workgroups.emplace()) {
    text = rest.value_or("1");
    rest = split_off(text, ',');
    const Result<uint64_t> number = read_scalar(Format::U32, "the number of workgroups", text);
    if (!number) return number.error();
    count = static_cast<uint32_t>(*number);
  }
  if (rest) return wrong("workgroups have at most three dimensions");
  return {};
}

Result<void> add_constant(RunOptions& options, std::string_view setting) {
  const size_t equals = setting.rfind('=');
  if (equals == setting.npos || equals == 0)
    return wrong('"', setting, "\" is not of the form ID=VALUE");
  const std::string_view key = setting.substr(0, equals);
  const std::optional<uint64_t> id = interp::parse_scalar(Format::U32, key);
  options.specialization.push_back({.id = static_cast<uint32_t>(id.value_or(0)),
                                    .value = std::string(setting.substr(equals + 1)),
                                    .name = std::string(id ? "" : key)});
  return {};
}

Result<void> add_data(RunOptions& options, std::string_view setting) {
  std::string_view place = setting;
  std::string_view type = split_off(place, '=').value_or("");
  std::optional<std::string_view> values = split_off(type, ':');
  if (!values) return wrong('"', setting, "\" is not of the form PLACE[+OFFSET]=TYPE:VALUES");
  const std::optional<Format> format = interp::parse_format(type);
  if (!format) {
    return wrong('"', type,
                 "\" is no type; they are bool, u8 to u64, i8 to i64, f16 to f64, bf16, address");
  }
  const auto offset = read_scalar(Format::U64, "an offset", split_off(place, '+').value_or("0"));
  if (!offset) return offset.error();
  RunData data = {std::string(place), *offset, {}};
  while (values) {
    std::string_view value = *values;
    values = split_off(value, ',');
    const Result<uint64_t> bits = read_scalar(*format, place, value);
    if (!bits) return bits.error();
    data.values.push_back({interp::type_of(*format), *bits});
  }
  options.data.push_back(std::move(data));
  return {};
}

Result<void> add_size(RunOptions& options, std::string_view setting) {
  const auto bytes = split_off(setting, '=');
  if (!bytes) return wrong('"', setting, "\" is not of the form PLACE=BYTES");
  const Result<interp::Key> key = interp::read_place(setting);
  const Result<uint64_t> size = key ? read_scalar(Format::U32, "a size", *bytes) : key.error();
  if (!size) return size.error();
  options.sizes[to_string(*key)] = static_cast<uint32_t>(*size);
  return {};
}

}  // namespace

std::vector<Flag> flags_of(RunOptions& options) {
  const auto reader = [&options](Result<void> (*read)(RunOptions&, std::string_view)) {
    return Flag::Reader([&options, read](std::string_view text) { return read(options, text); });
  };
  const Flag::Action allow_absent = [&options] {
    for (RunConstant& constant : options.specialization) constant.may_be_absent = true;
  };
  return {
      {"--entry", "NAME", "The entry point", &options.entry_point},
      {"--entry-point", "NAME", "The same, as the optimizer spells it", &options.entry_point},
      {"--model", "MODEL", "The entry point's execution model, such as Fragment", &options.model},
      {"--data", "PLACE=TYPE:VALUES", "Give values, such as binding.0.1+16=f32:1,0.5",
       reader(add_data)},
      {"--size", "PLACE=BYTES", "Give a buffer's size (default: as much as is used)",
       reader(add_size)},
      {"--set", "ID=VALUE", "Give a specialization constant's value, by SpecId or by name",
       reader(add_constant)},
      {"--ignore-absent-ids", "", "Let the module lack the constants that are set before this",
       allow_absent},
      {"--seed", "N", "Decides every value that is not given (default: 0)", &options.seed},
      {"--workgroups", "X[,Y[,Z]]",
       "How many workgroups or patches to run (default: 1, which verify varies)",
       reader(set_workgroups)},
      {"--invocations", "N", "How many to run of a stage without workgroups", &options.invocations},
      {"--subgroup-size", "N", "4, 8, 16, 32 or 64", &options.subgroup_size},
      {"--step-limit", "N", "When to stop a run (default: 4000000)", &options.step_limit},
      {"--zero-unset", "", "Read unset variables and OpUndef as zero", &options.zero_unset},
      {"--reversed", "", "Run workgroups and invocations from the last to the first",
       &options.reversed},
      {"--find-races", "", "Also report data races", &options.find_races},
  };
}

std::vector<Flag> flags_of(VerifyOptions& options) {
  std::vector<Flag> flags = {
      {"--strict-float", "", "Compare floats bit for bit, and try NaNs and infinities too",
       &options.strict_float},
      {"--runs", "N", "How many runs to compare for each entry point", &options.runs},
      {"--default-specialization", "", "Do not vary the specialization constants",
       &options.default_specialization},
      {"--min-coverage", "PERCENT",
       "Say \"cannot decide\" unless this much of BEFORE's blocks is reached",
       &options.min_coverage},
  };
  for (Flag& flag : flags_of(options.inputs)) flags.push_back(std::move(flag));
  return flags;
}

std::string RunOptions::to_flags() const {
  std::string text = concat("--seed ", seed, " --invocations ", invocations, " --subgroup-size ",
                            subgroup_size, " --step-limit ", step_limit);
  if (!entry_point.empty()) append(text, " --entry \"", entry_point, '"');
  if (!model.empty()) append(text, " --model ", model);
  if (workgroups)
    append(text, " --workgroups ", (*workgroups)[0], ',', (*workgroups)[1], ',', (*workgroups)[2]);
  if (zero_unset) text += " --zero-unset";
  if (reversed) text += " --reversed";
  if (find_races) text += " --find-races";
  for (const RunConstant& constant : specialization) {
    const std::string key =
        constant.name.empty() ? concat(constant.id) : concat('"', constant.name, '"');
    append(text, " --set ", key, '=', constant.value,
           constant.may_be_absent ? " --ignore-absent-ids" : "");
  }
  for (const auto& [place, size] : sizes) append(text, " --size ", place, '=', size);
  for (const RunData& each : data) {
    if (!each.values.empty()) append(text, " --data ", interp::to_string(each));
  }
  return text;
}

}  // namespace spry
