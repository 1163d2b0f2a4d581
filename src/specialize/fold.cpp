#include "specialize/fold.hpp"

#include "fold/constant_folder.hpp"

namespace spry::specialize {
namespace {

/// A construct of extracts is a shuffle, if they come from at most two vectors.
const Node* gather(Variant& variant, const Node& node) {
  const Node* sources[2] = {};
  uint32_t lanes[ir::kMaxLanes];
  if (node.ref_count > ir::kMaxLanes) return nullptr;
  bool is_identity = true;
  for (size_t i = 0; i < node.ref_count; ++i) {
    const Node& part = variant.arg(node, i);
    if (part.op != Op::CompositeExtract || part.length() != 5) return nullptr;
    const Node& source = variant.arg(part, 0);
    if (variant.type(source).op != Op::TypeVector) return nullptr;
    const bool is_second = sources[0] && sources[0] != &source;
    if (sources[is_second] && sources[is_second] != &source) return nullptr;
    sources[is_second] = &source;
    lanes[i] = part.words[4] + (is_second ? variant.type(*sources[0]).words[3] : 0);
    is_identity &= lanes[i] == i;
  }
  if (is_identity && &variant.type(*sources[0]) == &variant.type(node)) return sources[0];
  variant.rewrite(node, Op::VectorShuffle, {sources[0], sources[sources[1] != nullptr]},
                  binary::Words(lanes, node.ref_count));
  return nullptr;
}

/// Null if it does not fold.
const Node* fold(Variant& variant, const Node& node) {
  const size_t first_arg = ir::is_glsl(node.op);
  ir::ConstantFolder folder(variant, node, first_arg, node.ref_count - first_arg, node.literals(),
                            variant.form().floats);
  if (node.op == Op::CompositeConstruct && variant.type(node).op == Op::TypeVector &&
      !folder.all_constant())
    return gather(variant, node);
  return folder.fold(node.op == Op::SpecConstantOp ? Op(node.words[3]) : node.op);
}

/// A constant index must not be negative, even in an access that never runs. The same bits in an
/// unsigned type are just as far out of bounds, and valid.
void legalize_indices(Variant& variant, const Node& chain) {
  const uint16_t traits = ir::traits_of(chain.op);
  const bool has_element = !(traits & ir::kChain) && chain.op != Op::UntypedAccessChainKHR &&
                           chain.op != Op::UntypedInBoundsAccessChainKHR;
  if (chain.op == Op::RawAccessChainNV) return;
  std::span<const Node*> args;
  for (size_t i = 1 + bool(traits & ir::kBaseSecond) + has_element; i < chain.ref_count; ++i) {
    const std::optional<uint64_t> bits = variant.scalar_bits(variant.arg(chain, i));
    if (!bits) continue;
    const Node& type = variant.type(variant.arg(chain, i));
    if (type.op != Op::TypeInt || !type.words[3] || !(*bits & ir::sign_bit(type.words[2])))
      continue;
    if (args.empty()) {
      args = variant.scratch(chain.ref_count);
      for (size_t k = 0; k < args.size(); ++k) args[k] = &variant.arg(chain, k);
    }
    args[i] = &variant.scalar(variant.intern(Op::TypeInt, nullptr, {}, {type.words[2], 0}), *bits);
  }
  if (!args.empty()) variant.rewrite(chain, chain.op, Nodes(args));
}

const Node* fold_scalar(Variant& variant, const Node& node, Values values) {
  const Node& type = variant.type(node);
  const std::optional<uint64_t> bits = node.link ? values[node.link - 1] : default_bits(node);
  ir::Constant shape;
  if (!bits || type.op == Op::TypeVector || !variant.shape_of(type, shape)) return nullptr;
  return &variant.scalar(type, *bits);
}

void fold_declaration(Variant& variant, const Node& node, Values values) {
  if (node.has(Node::kFolds)) {
    const Node& first = variant.intern_type(node);
    if (&first != &node && !node.has(Node::kKeepsId)) variant.replace(node, first);
    return;
  }
  const Node* value =
      node.op <= Op::SpecConstant ? fold_scalar(variant, node, values) : fold(variant, node);
  if (!value) return;
  if (value->has(Node::kConstant)) {
    variant.become(node, *value);
  } else {
    substitute(variant, node, *value);
  }
}

}  // namespace

void substitute(Variant& variant, const Node& node, const Node& value) {
  if (value.index != node.index && (!node.has(Node::kKeepsId) || value.has(Node::kConstant)))
    variant.replace(node, value);
}

void fold_declarations(Variant& variant, Values values) {
  const Form& form = variant.form();
  for (const uint32_t index : form.folds) {
    variant.declare_before(index);
    fold_declaration(variant, form.nodes[index], values);
  }
  variant.declare_before(form.declarations);
}

void fold_instruction(Variant& variant, const Node& node, std::span<const KnownBytes> known) {
  if (ir::traits_of(node.op) & ir::kDerives) return legalize_indices(variant, node);
  const Node* value =
      node.op == Op::Load ? load_known(variant, variant.arg(node, 0), known) : fold(variant, node);
  if (value) substitute(variant, node, *value);
}

}  // namespace spry::specialize
