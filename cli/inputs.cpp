#include "inputs.hpp"

#include <algorithm>

#include "files.hpp"
#include "grammar/grammar.hpp"
#include "modules.hpp"
#include "support/strings.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

using interp::Format;

/// What precedes and what follows the first `separator`.
std::pair<std::string_view, std::optional<std::string_view>> split(std::string_view text,
                                                                   char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// Applies settings to inputs, and keeps the first complaint.
class Reader {
 public:
  Reader(interp::Inputs& inputs, interp::Interpreter& interpreter)
      : inputs_(inputs), interpreter_(interpreter) {}

  /// A file may serve several modules, so it may set constants that this one lacks.
  Result<void> apply(const InputArguments& arguments, bool is_file) {
    choose_entry_point(arguments.entry, arguments.model);
    set_number(inputs_.seed, "the seed", arguments.seed);
    set_number(inputs_.invocations, "the number of invocations", arguments.invocations);
    set_number(inputs_.subgroup_size, "the subgroup size", arguments.subgroup_size);
    if (!inputs_.has_valid_subgroup_size()) complain(interp::kBadSubgroupSize);
    set_number(inputs_.step_limit, "the step limit", arguments.step_limit);
    inputs_.zero_unset |= arguments.zero_unset;
    if (!arguments.workgroups.empty()) set_workgroups(arguments.workgroups);
    for (const std::string& setting : arguments.specialization) specialize(setting, is_file);
    for (const std::string& setting : arguments.data) set_data(setting);
    for (const std::string& setting : arguments.sizes) set_size(setting);
    return result_;
  }

 private:
  template <class... Parts>
  void complain(const Parts&... parts) {
    if (result_) result_ = Error{concat(parts...)};
  }

  uint64_t scalar(Format format, std::string_view what, std::string_view text) {
    const std::optional<uint64_t> bits = interp::parse_scalar(format, text);
    if (!bits) complain(what, ": \"", text, "\" is no value of type ", info(format).name);
    return bits.value_or(0);
  }

  template <class T>
  void set_number(T& number, std::string_view what, std::string_view text) {
    if (text.empty()) return;
    number = static_cast<T>(scalar(sizeof(T) == 8 ? Format::U64 : Format::U32, what, text));
  }

  void choose_entry_point(std::string_view name, std::string_view model) {
    if (name.empty() && model.empty()) return;
    std::string choices;
    for (const interp::EntryPoint& entry : interpreter_.entry_points()) {
      const std::string_view its_model =
          grammar::name(grammar::OperandKind::ExecutionModel, uint32_t(entry.model));
      if ((name.empty() || name == entry.name) && (model.empty() || model == its_model)) {
        inputs_.entry_point = entry;
        return;
      }
      append(choices, choices.empty() ? "" : ", ", entry.name, " (", its_model, ')');
    }
    complain("no such entry point; the module has ", choices.empty() ? "none" : choices);
  }

  void set_workgroups(std::string_view text) {
    std::optional<std::string_view> rest = text;
    for (uint32_t& count : inputs_.workgroups) {
      const auto [first, others] = split(rest.value_or("1"), ',');
      count = static_cast<uint32_t>(scalar(Format::U32, "the number of workgroups", first));
      if (count == 0) complain("the number of workgroups must be at least 1");
      rest = others;
    }
    if (rest) complain("workgroups have at most three dimensions");
  }

  void specialize(std::string_view setting, bool may_be_absent) {
    const auto [id_text, value] = split(setting, '=');
    if (!value) return complain('"', setting, "\" is not of the form ID=VALUE");
    const auto id = static_cast<uint32_t>(scalar(Format::U32, "a SpecId", id_text));
    for (const interp::SpecConstant& constant : interpreter_.spec_constants()) {
      if (constant.id != id) continue;
      inputs_.specialization[id] = scalar(constant.format, concat("SpecId ", id), *value);
      return;
    }
    if (!may_be_absent) complain("no specialization constant has SpecId ", id);
  }

  interp::Buffer& buffer(std::string_view place) {
    const std::optional<interp::Key> key = interp::parse_key(place);
    if (!key) {
      complain('"', place,
               "\" is no place; some that are: binding.0.1, push, in.2[3], in.FragCoord");
    }
    return inputs_.memory[key.value_or(interp::Key())];
  }

  void set_data(std::string_view setting) {
    const auto [where, what] = split(setting, '=');
    const auto [place, offset_text] = split(where, '+');
    auto [type, values] = split(what.value_or(""), ':');
    if (!values) return complain('"', setting, "\" is not of the form PLACE[+OFFSET]=TYPE:VALUES");
    const std::optional<Format> format = interp::parse_format(type);
    if (!format) {
      return complain(
          '"', type,
          "\" is no type; they are bool, u8 to u64, i8 to i64, f16 to f64, bf16, address");
    }
    interp::Buffer& target = buffer(place);
    uint64_t offset = scalar(Format::U64, "an offset", offset_text.value_or("0"));
    for (; values; offset += info(*format).bytes) {
      const auto [value, rest] = split(*values, ',');
      target.write(offset, *format, interp::known(scalar(*format, place, value)));
      values = rest;
    }
  }

  void set_size(std::string_view setting) {
    const auto [place, bytes] = split(setting, '=');
    if (!bytes) return complain('"', setting, "\" is not of the form PLACE=BYTES");
    buffer(place).size = scalar(Format::U32, "a size", *bytes);
  }

  interp::Inputs& inputs_;
  interp::Interpreter& interpreter_;
  Result<void> result_;
};

}  // namespace

void add_input_options(std::vector<Option>& options, InputArguments& arguments) {
  const std::vector<Option> more = {
      {"--input", "FILE", "Read inputs from a JSON file; flags override it", &arguments.file},
      {"--entry", "NAME", "The entry point", &arguments.entry},
      {"--data", "PLACE=TYPE:VALUES", "Give values, such as binding.0.1+16=f32:1,0.5",
       &arguments.data},
      {"--size", "PLACE=BYTES", "Give a buffer's size (default: as much as is used)",
       &arguments.sizes},
      {"--set", "ID=VALUE", "Give a specialization constant's value", &arguments.specialization},
      {"--seed", "N", "Decides every value that is not given (default: 0)", &arguments.seed},
      {"--workgroups", "X[,Y[,Z]]", "How many workgroups or patches to run (default: 1)",
       &arguments.workgroups},
      {"--invocations", "N", "How many to run of a stage without workgroups (default: 4)",
       &arguments.invocations},
      {"--subgroup-size", "N", "4, 8, 16, 32 or 64 (default: 32)", &arguments.subgroup_size},
      {"--step-limit", "N",
       concat("When to stop a run (default: ", interp::Inputs().step_limit, ')'),
       &arguments.step_limit},
      {"--zero-unset", "", "Read unset variables and OpUndef as zero", &arguments.zero_unset},
      {"--skip-validation", "", "Do not validate first", &arguments.skip_validation},
  };
  options.insert(options.end(), more.begin(), more.end());
}

Result<std::vector<uint32_t>> load_runnable(const std::string& path,
                                            const InputArguments& arguments,
                                            interp::Interpreter& interpreter) {
  Result<std::vector<uint32_t>> words = load_module(path, Environment());
  if (!words) return words;
  if (!arguments.skip_validation) {
    // The interpreter needs neither an API's layout rules nor a legalized module.
    Validator validator({.skip_block_layout = true, .before_hlsl_legalization = true});
    if (const Result<void> valid = check_module(validator, path, *words); !valid)
      return valid.error();
  }
  if (const Result<void> loaded = interpreter.load(*words); !loaded) {
    return Error{located(path, loaded.error())};
  }
  return words;
}

Result<interp::Inputs, InputError> read_inputs(const InputArguments& arguments,
                                               interp::Interpreter& interpreter) {
  interp::Inputs inputs;
  Reader reader(inputs, interpreter);
  if (!arguments.file.empty()) {
    const Result<std::string> text = read_file(arguments.file);
    if (!text) return InputError{text.error().message, kFailure};
    const Result<InputArguments> settings = parse_json(*text);
    const Result<void> applied = settings ? reader.apply(*settings, true) : settings.error();
    if (!applied) return InputError{located(arguments.file, applied.error()), kFailure};
  }
  if (const Result<void> applied = reader.apply(arguments, false); !applied) {
    return InputError{applied.error().message, kUsage};
  }
  return inputs;
}

std::vector<Stretch> stretches(const interp::Memory& memory, uint8_t flags) {
  constexpr size_t kLongest = 16;  // so that one fits on a line or two
  std::vector<Stretch> all;
  for (const auto& [key, buffer] : memory) {
    std::optional<uint64_t> end;
    for (const auto& [offset, scalar] : buffer.entries()) {
      if ((scalar.cell.flags & flags) != flags) continue;
      if (offset != end || scalar.format != all.back().format ||
          all.back().cells.size() == kLongest) {
        all.push_back({to_string(key) + (offset ? concat('+', offset) : ""), scalar.format});
      }
      all.back().cells.push_back(scalar.cell);
      end = offset + info(scalar.format).bytes;
    }
  }
  return all;
}

}  // namespace spry::cli
