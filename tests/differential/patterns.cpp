// Which patterns there are, and how they are divided into batches.
#include "differential/patterns.hpp"

#include <map>

#include "generator/random.hpp"

namespace spry::differential {
namespace {

constexpr uint32_t kBatchPatterns = 300;
constexpr uint32_t kEveryValue = 256;
constexpr uint32_t kEdges = 18;
constexpr uint32_t kMainEdges = 7;
/// The share of the nested shapes that a quick suite tries on each type. There are 16 integer types
/// and 6 float types, counting vectors.
constexpr uint32_t kQuickIntegerStride = 8;
constexpr uint32_t kQuickFloatStride = 3;

/// Those of `letters` that are operands in the shape.
std::string leaves(const std::string& shape, std::string_view letters) {
  const std::string padded = shape + ' ';
  std::string found;
  for (const char letter : letters) {
    if (padded.find(std::string{' ', letter, ' '}) != std::string::npos) found += letter;
  }
  return found;
}

/// How many values each of the three constants takes: one if the shape lacks it.
std::array<uint32_t, 3> ranges(const std::string& shape, uint32_t values) {
  std::array<uint32_t, 3> counts = {1, 1, 1};
  for (const char letter : leaves(shape, "tu")) counts[letter - 't'] = 2;
  for (const char letter : leaves(shape, "cde")) counts[letter - 'c'] = values;
  return counts;
}

}  // namespace

FoldingSuite::FoldingSuite(bool exhaustive, bool moderate)
    : exhaustive_(exhaustive), moderate_(moderate) {
  generator::Random random(0);
  for (const Number number : kNumbers) {
    if (moderate && number.kind != 'f') continue;
    for (const uint32_t lanes : {1u, 2u}) {
      Shapes shapes = shapes_for(number, lanes);
      if (!exhaustive) {
        const uint32_t stride = number.kind == 'f' ? kQuickFloatStride : kQuickIntegerStride;
        std::erase_if(shapes.nested, [&](const std::string&) { return random.below(stride) != 0; });
      }
      plan(number, lanes, shapes.single, false);
      plan(number, lanes, shapes.nested, true);
    }
  }
}

/// How many values each constant of a shape takes. With one, it is drawn at random.
uint32_t FoldingSuite::values_for(Number number, const std::string& shape, bool nested) const {
  const size_t constants = leaves(shape, "cde").size();
  if (!exhaustive_) return nested ? 1 : constants == 1 ? kEdges : constants == 2 ? kMainEdges : 3;
  if (nested) return constants == 1 ? kEdges : constants == 2 ? kMainEdges : 4;
  if (constants + leaves(shape, "xypqtu").size() > 2) return constants == 3 ? kMainEdges : kEdges;
  return number.width == 8 ? kEveryValue : kEdges + (number.kind == 'f' ? kMainEdges : 0);
}

void FoldingSuite::plan(Number number, uint32_t lanes, const std::vector<std::string>& shapes,
                        bool nested) {
  // By variables and their values: the plan that is being filled, and its patterns so far.
  std::map<std::pair<std::string, uint32_t>, std::pair<size_t, uint32_t>> open;
  for (const std::string& shape : shapes) {
    const std::string variables = leaves(shape, "xypq");
    const bool two = variables.starts_with("xy");
    const bool only_two = !nested && leaves(shape, "xypqcdetu") == "xy";
    const uint32_t values =
        exhaustive_ ? (two && !only_two ? kEdges : kEveryValue) : (two ? kMainEdges : kEdges);
    auto& [index, patterns] = open[{variables, values}];
    if (patterns == 0 || patterns >= kBatchPatterns) {
      index = plans_.size();
      patterns = 0;
      plans_.push_back({{number, lanes, variables, values, moderate_, {}}, nested});
    }
    plans_[index].batch.patterns.push_back({shape});
    const auto [c, d, e] = ranges(shape, values_for(number, shape, nested));
    patterns += c * d * e;
  }
}

Batch FoldingSuite::batch(size_t index) const {
  const auto& [planned, nested] = plans_[index];
  generator::Random random(index);
  Batch batch = planned;
  batch.patterns.clear();
  for (const Pattern& pattern : planned.patterns) {
    const uint32_t values = values_for(batch.number, pattern.shape, nested);
    const auto [c, d, e] = ranges(pattern.shape, values);
    for (uint32_t i = 0; i < c * d * e; ++i) {
      std::array<uint32_t, 3> constants = {i % c, i / c % d, i / c / d};
      if (values == 1) {
        for (uint32_t& constant : constants) constant = random.below(random.between(3, kEdges));
      }
      batch.patterns.push_back({pattern.shape, constants, random.chance(20)});
    }
  }
  return batch;
}

}  // namespace spry::differential
