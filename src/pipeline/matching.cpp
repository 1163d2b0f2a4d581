// Vulkan's "Interface Matching", vector by vector. Like drivers, it does not mind how the vectors
// are grouped into blocks, arrays and matrices, nor whether an integer is signed.
#include <algorithm>

#include "pipeline/steps.hpp"
#include "support/strings.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;

bool is_same_number(const Inst* a, const Inst* b) {
  if (a->op != b->op || a->literal(0) != b->literal(0)) return false;
  return a->op != Op::TypeFloat ||
         (a->literal_count == b->literal_count && a->literal(1) == b->literal(1));
}

/// With maintenance4, an output vector may be the longer one.
bool matches(const Scalar& output, const Scalar& input) {
  return output.slot == input.slot && output.lane == 0 &&
         !((output.qualifiers ^ input.qualifiers) & kPerPrimitive) &&
         is_same_number(scalar_of(output.leaf), scalar_of(input.leaf)) &&
         is_vector(output.leaf) == is_vector(input.leaf) &&
         lanes_of(output.leaf) >= lanes_of(input.leaf);
}

/// "<3 x f32> at location 2", about the vector that the scalar is in.
std::string describe(const Scalar& scalar) {
  const Inst* number = scalar_of(scalar.leaf);
  const uint32_t first = scalar.slot - scalar.lane * (number->literal(0) == 64 ? 2 : 1);
  std::string text = scalar.qualifiers & kPatch          ? "per-patch "
                     : scalar.qualifiers & kPerPrimitive ? "per-primitive "
                                                         : "";
  const char kind = number->op == Op::TypeFloat ? 'f' : number->literal(1) ? 'i' : 'u';
  const std::string type = concat(kind, number->literal(0));
  text += is_vector(scalar.leaf) ? concat("<", lanes_of(scalar.leaf), " x ", type, ">") : type;
  append(text, " at location ", location_of(first));
  if (first % 4) append(text, ", component ", first % 4);
  return text;
}

/// What the stage before has in the place of `input`.
std::string describe_rival(const Interface& outputs, const Scalar& input) {
  const std::string stage = concat("the ", stage_name(outputs.model()), " stage");
  for (const uint32_t slot : {input.slot, (input.slot + kMaxScalars) % kSlotCount}) {
    for (const Variable& variable : outputs.variables) {
      for (const Scalar& output : variable.scalars) {
        if (output.slot == slot)
          return concat(stage, "'s output ", name_of(variable.inst), " has ", describe(output));
      }
    }
  }
  return stage + " has no output there";
}

bool has_match(const Interface& outputs, const Scalar& input) {
  return std::any_of(outputs.variables.begin(), outputs.variables.end(), [&](const Variable& each) {
    return std::any_of(each.scalars.begin(), each.scalars.end(),
                       [&](const Scalar& output) { return matches(output, input); });
  });
}

}  // namespace

std::string_view stage_name(ExecutionModel model) {
  switch (model) {
    case ExecutionModel::Vertex: return "vertex";
    case ExecutionModel::TessellationControl: return "tessellation control";
    case ExecutionModel::TessellationEvaluation: return "tessellation evaluation";
    case ExecutionModel::Geometry: return "geometry";
    case ExecutionModel::TaskNV:
    case ExecutionModel::TaskEXT: return "task";
    case ExecutionModel::MeshNV:
    case ExecutionModel::MeshEXT: return "mesh";
    case ExecutionModel::Fragment: return "fragment";
    default: return {};
  }
}

Result<void> check_match(const Interface& outputs, const Interface& inputs) {
  for (const Variable& variable : inputs.variables) {
    for (const Scalar& input : variable.scalars) {
      if (input.lane != 0 || has_match(outputs, input)) continue;
      return Error{concat("the ", stage_name(inputs.model()), " stage's input ",
                          name_of(variable.inst), " has ", describe(input), ", but ",
                          describe_rival(outputs, input))};
    }
  }
  return {};
}

}  // namespace spry::pipeline
