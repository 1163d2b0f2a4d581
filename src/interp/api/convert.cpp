#include "interp/api/convert.hpp"

#include <algorithm>

#include "grammar/grammar.hpp"
#include "options/values.hpp"
#include "spry/specializer.hpp"

namespace spry::interp {
namespace {

using options::wrong;

std::string_view model_name(const EntryPoint& entry) {
  return grammar::name(grammar::OperandKind::ExecutionModel, uint32_t(entry.model));
}

Result<void> choose_entry_point(const RunOptions& options, const Interpreter& interpreter,
                                Inputs& inputs) {
  if (options.entry_point.empty() && options.model.empty()) return {};
  const std::vector<EntryPoint> all = interpreter.entry_points();
  const Result<size_t> found = binary::find_entry_point(all, options.entry_point, options.model);
  if (!found) return found.error();
  inputs.entry_point = all[*found];
  return {};
}

/// The interpreter keeps no names, so the specializer looks them up.
Result<std::vector<RunConstant>> resolve_names(std::vector<RunConstant> given,
                                               std::span<const uint32_t> words) {
  const auto is_named = [](const RunConstant& constant) { return !constant.name.empty(); };
  if (std::none_of(given.begin(), given.end(), is_named)) return given;
  const Result<PreparedModule> module = PreparedModule::prepare(words);
  if (!module) return module.error();
  const auto all = module->constants();
  std::erase_if(given, [&](const RunConstant& constant) {
    return is_named(constant) && constant.may_be_absent &&
           std::none_of(all.begin(), all.end(),
                        [&](const auto& one) { return one.name == constant.name; });
  });
  for (RunConstant& constant : given) {
    if (!is_named(constant)) continue;
    const Result<SpecValue> found = module->read_value(concat(constant.name, '=', constant.value));
    if (!found) return found.error();
    constant.id = found->id;
  }
  return given;
}

Result<void> specialize(const RunOptions& options, std::span<const uint32_t> words,
                        Interpreter& interpreter, Inputs& inputs) {
  if (options.specialization.empty()) return {};
  const Result<std::vector<RunConstant>> given = resolve_names(options.specialization, words);
  if (!given) return given.error();
  const std::vector<SpecConstant> constants = interpreter.spec_constants();
  for (const auto& [id, value, may_be_absent, name] : *given) {
    const auto constant = std::find_if(constants.begin(), constants.end(),
                                       [id = id](const SpecConstant& one) { return one.id == id; });
    if (constant == constants.end()) {
      if (may_be_absent) continue;
      return wrong("no specialization constant has SpecId ", id);
    }
    const Result<uint64_t> bits = read_scalar(constant->format, concat("SpecId ", id), value);
    if (!bits) return bits.error();
    inputs.specialization[id] = *bits;
  }
  return {};
}

Result<void> fill_memory(const RunOptions& options, Memory& memory) {
  for (const RunData& data : options.data) {
    const Result<Key> key = read_place(data.place);
    if (!key) return key.error();
    uint64_t offset = data.offset;
    for (const RunValue& value : data.values) {
      if (value.type != data.values[0].type) return wrong(data.place, ": the types differ");
      const Format format = format_of(value.type);
      const Cell cell = known(value.bits & mask_of(format));
      memory[*key].write(offset, format,
                         undefined_if(value.state == RunValue::State::Undefined, cell));
      offset += info(format).bytes;
    }
  }
  for (const auto& [place, size] : options.sizes) {
    const Result<Key> key = read_place(place);
    if (!key) return key.error();
    memory[*key].size = size;
  }
  return {};
}

RunValue to_value(Scalar scalar) {
  using State = RunValue::State;
  const auto [format, cell] = scalar;
  // An event's operand may be the one cell of an empty struct, or a handle.
  const bool is_data = format >= Format::Bool && format <= Format::Address;
  const State state = cell.flags & kAnyNan ? State::AnyNan : State::Exact;
  return {type_of(is_data ? format : Format::Address), cell.bits,
          cell.defined() ? state : State::Undefined};
}

/// The scalars of `memory` that have all of `flags`.
std::vector<RunData> to_data(const Memory& memory, uint8_t flags) {
  constexpr size_t kLongest = 16;
  std::vector<RunData> all;
  for (const auto& [key, buffer] : memory) {
    std::optional<uint64_t> end;
    for (const auto& [offset, scalar] : buffer.entries()) {
      if ((scalar.cell.flags & flags) != flags) continue;
      const RunValue value = to_value(scalar);
      if (offset != end || value.type != all.back().values[0].type ||
          all.back().values.size() == kLongest) {
        all.push_back({to_string(key), offset, {}});
      }
      all.back().values.push_back(value);
      end = offset + info(scalar.format).bytes;
    }
  }
  return all;
}

}  // namespace

Result<uint64_t> read_scalar(Format format, std::string_view what, std::string_view text) {
  if (const std::optional<uint64_t> bits = parse_scalar(format, text)) return *bits;
  return wrong(what, ": \"", text, "\" is no value of type ", info(format).name);
}

Result<Key> read_place(std::string_view place) {
  if (const std::optional<Key> key = parse_key(place)) return *key;
  return wrong('"', place,
               "\" is no place; some that are: binding.0.1, push, in.2[3], in.FragCoord");
}

Result<Inputs> load_with(Interpreter& interpreter, std::span<const uint32_t> words,
                         const RunOptions& options) {
  if (const Result<void> loaded = interpreter.load(words); !loaded) return loaded.error();
  Inputs inputs;
  inputs.seed = options.seed;
  inputs.zero_unset = options.zero_unset;
  inputs.reversed = options.reversed;
  inputs.finds_races = options.find_races;
  inputs.workgroups = options.workgroups.value_or(inputs.workgroups);
  inputs.invocations = options.invocations;
  inputs.subgroup_size = options.subgroup_size;
  inputs.step_limit = options.step_limit;
  if (!inputs.has_valid_subgroup_size()) return wrong(kBadSubgroupSize);
  if (std::count(inputs.workgroups.begin(), inputs.workgroups.end(), 0u))
    return wrong("the number of workgroups must be at least 1");
  Result<void> done = choose_entry_point(options, interpreter, inputs);
  if (done) done = specialize(options, words, interpreter, inputs);
  if (done) done = fill_memory(options, inputs.memory);
  if (!done) return done.error();
  return inputs;
}

RunOptions to_options(const Inputs& inputs, std::span<const SpecConstant> constants) {
  RunOptions options;
  if (inputs.entry_point) {
    options.entry_point = inputs.entry_point->name;
    options.model = model_name(*inputs.entry_point);
  }
  options.data = to_data(inputs.memory, 0);
  for (const auto& [key, buffer] : inputs.memory) {
    if (buffer.size) options.sizes[to_string(key)] = uint32_t(std::min(*buffer.size, low_bits(32)));
  }
  Specialization left = inputs.specialization;
  for (const SpecConstant& constant : constants) {
    const auto given = left.extract(constant.id);
    if (!given) continue;
    options.specialization.push_back(
        {constant.id, to_string({constant.format, known(given.mapped())}), true});
  }
  options.seed = inputs.seed;
  options.zero_unset = inputs.zero_unset;
  options.reversed = inputs.reversed;
  options.find_races = inputs.finds_races;
  options.workgroups = inputs.workgroups;
  options.invocations = inputs.invocations;
  options.subgroup_size = inputs.subgroup_size;
  options.step_limit = inputs.step_limit;
  return options;
}

RunResult to_result(const Outcome& outcome, const Interpreter& interpreter) {
  RunResult result;
  result.status = outcome.status;
  result.reason = interpreter.explain(outcome);
  result.written = to_data(outcome.memory, kWritten);
  result.instructions = outcome.instructions;
  for (const Event& event : outcome.events) {
    result.events.push_back({event.invocation, grammar::name(event.op), {}});
    for (const Scalar operand : event.operands)
      result.events.back().operands.push_back(to_value(operand));
  }
  for (const auto& race : outcome.races.value_or(Races())) result.races.push_back(to_string(race));
  return result;
}

std::string to_string(const RunData& data) {
  std::string text = concat(data.place, data.offset ? concat('+', data.offset) : "", '=',
                            data.values[0].type_name(), ':');
  for (const RunValue& value : data.values) append(text, value.to_string(), ',');
  text.pop_back();
  return text;
}

}  // namespace spry::interp
