#include "variants.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "support/system.hpp"

namespace spry::bench {

std::string Variant::title() const {
  std::string text = module;
  for (const std::string& setting : settings) text += " " + setting;
  return text;
}

std::vector<SpecValue> Variant::values_for(const PreparedModule& prepared) const {
  const std::span<const SpecConstant> constants = prepared.constants();
  std::vector<SpecValue> values;
  for (const std::string& setting : settings) {
    const auto is_meant = [&](const SpecConstant& constant) {
      return setting.starts_with(std::to_string(constant.id) + "=");
    };
    if (std::none_of(constants.begin(), constants.end(), is_meant)) continue;
    const Result<SpecValue> value = prepared.read_value(setting);
    if (!value) throw std::runtime_error(module + ": " + value.error().message);
    values.push_back(*value);
  }
  return values;
}

std::vector<Variant> read_variants(const Settings& settings, const std::string& path) {
  std::vector<Variant> variants;
  std::istringstream lines(test::read_text(path));
  uint64_t seen = 0;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Variant variant;
    if (!(words >> variant.module) || variant.module.starts_with('#')) continue;
    for (std::string word; words >> word;) variant.settings.push_back(word);
    if (seen++ % std::max<uint64_t>(settings.every, 1) == 0) variants.push_back(variant);
  }
  if (variants.empty()) throw std::runtime_error(path + " names no module");
  return variants;
}

peer::Flags freezing_flags(const PreparedModule& prepared, const std::vector<SpecValue>& values) {
  std::string defaults;
  const std::span<const SpecConstant> constants = prepared.constants();
  for (const SpecValue& value : values) {
    SpecConstant constant = *std::find_if(constants.begin(), constants.end(),
                                          [&](const auto& one) { return one.id == value.id; });
    constant.default_bits = value.bits;
    defaults += " " + std::to_string(constant.id) + ":" + constant.default_text();
  }
  peer::Flags flags = {"--freeze-spec-const", "--fold-spec-const-op-composite"};
  if (!defaults.empty()) flags.insert(flags.begin(), "--set-spec-const-default-value=" + defaults);
  return flags;
}

}  // namespace spry::bench
