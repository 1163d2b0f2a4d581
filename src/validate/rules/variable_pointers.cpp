// What a variable pointer, which is a logical pointer that is chosen at run time, may point to.
#include <algorithm>
#include <utility>
#include <vector>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

constexpr const char* kToMatrix =
    "a variable pointer must not point to a matrix, or to what holds one";
constexpr const char* kIntoMatrix = "a variable pointer must not point into a matrix";

/// The ways that pointers take, as pairs of positions in Module::nodes. A variable stands for the
/// pointers that it holds, and a function for those that it returns.
std::vector<std::pair<uint32_t, uint32_t>> find_flows(const Module& m) {
  std::vector<std::pair<uint32_t, uint32_t>> flows;
  const auto flow = [&](const Node& from, const Node& to) {
    if (from.result && to.result) flows.emplace_back(m.index(from), m.index(to));
  };
  std::vector<uint32_t> parameters, first_parameter(m.functions.size());
  for (const Node& n : m.instructions()) {
    if (n.op == Op::Function) first_parameter[n.function] = uint32_t(parameters.size());
    if (n.op == Op::FunctionParameter) parameters.push_back(m.index(n));
  }
  for (const Node& n : m.instructions()) {
    if (n.op == Op::Store && m.type_of(n, 2).is_pointer()) flow(m.def(n, 2), *m.def(n, 1).base);
    if (n.op == Op::ReturnValue) flow(m.def(n, 1), *m.functions[n.function].node);
    for (size_t word = 4; n.op == Op::FunctionCall && word < n.size; ++word) {
      const size_t at = first_parameter[m.def(n, 3).function] + word - 4;
      if (at < parameters.size()) flow(m.def(n, word), m.nodes[parameters[at]]);
    }
    if (n.role != Role::Value || !n.result_type().is_pointer()) continue;
    if (n.op == Op::Load) flow(*m.def(n, 3).base, n);
    if (is_any(n.op, Op::FunctionCall, Op::CopyObject) || is_access_chain(n.op))
      flow(m.def(n, m.def(n, 3).role == Role::Type ? 4 : 3), n);
  }
  std::sort(flows.begin(), flows.end());
  return flows;
}

/// The sweep marks the access chains that go into a matrix. This marks all that they flow to.
void spread_into_matrix(const Module& m) {
  std::vector<uint32_t> open;
  for (const Node& n : m.instructions()) {
    if (n.into_matrix && is_logical(m, n.result_type())) open.push_back(m.index(n));
  }
  if (open.empty()) return;
  const auto flows = find_flows(m);
  while (!open.empty()) {
    const uint32_t from = open.back();
    open.pop_back();
    auto flow = std::lower_bound(flows.begin(), flows.end(), std::pair(from, 0u));
    for (; flow != flows.end() && flow->first == from; ++flow) {
      if (m.nodes[flow->second].into_matrix) continue;
      m.nodes[flow->second].into_matrix = true;
      open.push_back(flow->second);
    }
  }
}

bool check_pointee(Module& m, const Node& n, const Type& pointee) {
  if (pointee.contains(kHoldsMatrix)) return m.fail(n, kToMatrix);
  return !pointee.is_array() || !m.is_block(pointee) ||
         m.fail(n, "a variable pointer must not point to an array of blocks");
}

bool check_variable_pointer(Module& m, const Node& n) {
  if (!check_pointee(m, n, *n.result_type().element)) return false;
  if (is_any(n.op, Op::Load, Op::FunctionCall)) return !n.into_matrix || m.fail(n, kIntoMatrix);
  const Node* structure = nullptr;
  for (size_t word = 3; word < n.size; word += n.op == Op::Phi ? 2 : 1) {
    const Node& source = m.def(n, word);
    if (source.into_matrix) return m.fail(n, kIntoMatrix);
    if (source.op == Op::UntypedVariableKHR && m.is_block(m.data_type(source)) &&
        m.data_type(source).is_array()) {
      return check_pointee(m, n, m.data_type(source));
    }
    if (!source.base->is_variable() || m.has(Capability::VariablePointers)) continue;
    if (structure && structure != source.base) {
      return m.fail(n, "choosing between two buffers needs the capability VariablePointers");
    }
    structure = source.base;
  }
  return true;
}

/// An untyped pointer has no pointee, so each access shows what it points to.
void check_untyped_accesses(Module& m) {
  for (const Node& n : m.instructions()) {
    if (!is_any(n.op, Op::Load, Op::Store)) continue;
    const Node& base = *m.def(n, n.has_type ? 3 : 1).base;
    const Type& data = n.has_type ? n.result_type() : m.type_of(n, 2);
    if (data.contains(kHoldsMatrix) &&
        std::binary_search(m.variable_pointers.begin(), m.variable_pointers.end(), &base) &&
        base.result_type().op == Op::TypeUntypedPointerKHR) {
      m.fail(n, kToMatrix);
    }
  }
}

}  // namespace

void check_variable_pointers(Module& m) {
  spread_into_matrix(m);
  for (const Node* pointer : m.variable_pointers) check_variable_pointer(m, *pointer);
  if (m.has(Capability::UntypedPointersKHR)) check_untyped_accesses(m);
}

}  // namespace spry::validation
