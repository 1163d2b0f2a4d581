// OpSpecConstantOp and the instructions in functions fold by the same rules. Whatever has no
// defined value, such as a division by zero, stays for the driver.
#include "specialize/fold.hpp"

#include <algorithm>

#include "fold/quantize.hpp"
#include "ir/types.hpp"

namespace spry::specialize {
namespace {

/// Each function gives the value of `node_`, or null if it does not fold.
class Folder {
 public:
  Folder(Variant& variant, const Node& node)
      : variant_(variant),
        node_(node),
        type_(variant.type(node)),
        first_arg_(ir::is_glsl(node.op)),
        arg_count_(node.ref_count - first_arg_) {}

  const Node* fold(Op op) {
    if (!type_.index) return nullptr;
    switch (op) {
      case Op::SpecConstantComposite: return composite(Op::ConstantComposite);
      case Op::SpecConstantCompositeReplicateEXT:
      case Op::CompositeConstructReplicateEXT: return composite(Op::ConstantCompositeReplicateEXT);
      case Op::CompositeConstruct: return construct();
      case Op::CompositeExtract: return extract();
      case Op::CompositeInsert: return insert();
      case Op::VectorShuffle: return shuffle();
      case Op::VectorExtractDynamic: return extract_dynamic();
      case Op::CopyObject: return arg(0).has(Node::kConstant) ? &arg(0) : nullptr;
      case Op::Select: return select();
      case Op::LogicalAnd:
      case Op::LogicalOr: return short_circuit(op);
      default: return arithmetic(op);
    }
  }

 private:
  const Node& arg(size_t i) const { return variant_.arg(node_, first_arg_ + i); }

  bool all_constant() const {
    for (size_t i = 0; i < arg_count_; ++i) {
      if (!arg(i).has(Node::kConstant)) return false;
    }
    return true;
  }

  const Node* member(const Node& whole, uint64_t index) {
    switch (whole.op) {
      case Op::ConstantComposite:
      case Op::SpecConstantComposite: return existing(variant_.arg(whole, index));
      case Op::ConstantCompositeReplicateEXT:
      case Op::SpecConstantCompositeReplicateEXT: return existing(variant_.arg(whole, 0));
      case Op::ConstantNull:
      case Op::Undef: break;
      default: return nullptr;
    }
    const Node& of = variant_.type(whole);
    const Node& part = variant_.arg(of, of.op == Op::TypeStruct ? index : 0);
    if (!part.index) return nullptr;
    ir::Constant shape;
    if (part.op != Op::TypeVector && variant_.shape_of(part, shape))
      return &variant_.scalar(part, 0);
    return &variant_.intern(whole.op, &part, {});
  }

  static const Node* existing(const Node& node) { return node.index ? &node : nullptr; }

  const Node* constant_of(const Node& type, Nodes members, Op op = Op::ConstantComposite) {
    for (const Node* part : members) {
      if (!part || !part->has(Node::kConstant)) return nullptr;
    }
    return type.index ? &variant_.intern(op, &type, members) : nullptr;
  }

  const Node* composite(Op op) {
    if (!all_constant()) return nullptr;
    const std::span<const Node*> members = variant_.list(arg_count_);
    for (size_t i = 0; i < arg_count_; ++i) members[i] = &arg(i);
    return constant_of(type_, Nodes(members), op);
  }

  const Node* construct() {
    if (type_.op != Op::TypeVector) {
      const bool is_plain = type_.op != Op::TypeVectorIdEXT && variant_.member_count(type_) > 0;
      return is_plain ? composite(Op::ConstantComposite) : nullptr;
    }
    if (!all_constant()) return gather();
    const Node* lanes[ir::kMaxLanes];
    size_t count = 0;
    for (size_t i = 0; i < arg_count_; ++i) {
      const uint64_t spread = variant_.member_count(variant_.type(arg(i)));
      if (spread == 0 && variant_.type(arg(i)).op == Op::TypeVectorIdEXT) return nullptr;
      if (std::max<uint64_t>(spread, 1) > ir::kMaxLanes - count) return nullptr;
      if (spread == 0) lanes[count++] = &arg(i);
      for (uint64_t lane = 0; lane < spread; ++lane) lanes[count++] = member(arg(i), lane);
    }
    return constant_of(type_, Nodes(lanes, count));
  }

  /// A construct of extracts is a shuffle, if they come from at most two vectors.
  const Node* gather() {
    const Node* sources[2] = {};
    uint32_t lanes[ir::kMaxLanes];
    if (arg_count_ > ir::kMaxLanes) return nullptr;
    bool is_identity = true;
    for (size_t i = 0; i < arg_count_; ++i) {
      const Node& part = arg(i);
      if (part.op != Op::CompositeExtract || part.length() != 5) return nullptr;
      const Node& source = variant_.arg(part, 0);
      if (variant_.type(source).op != Op::TypeVector) return nullptr;
      const bool is_second = sources[0] && sources[0] != &source;
      if (sources[is_second] && sources[is_second] != &source) return nullptr;
      sources[is_second] = &source;
      lanes[i] = part.words[4] + (is_second ? variant_.type(*sources[0]).words[3] : 0);
      is_identity &= lanes[i] == i;
    }
    if (is_identity && &variant_.type(*sources[0]) == &type_) return sources[0];
    variant_.rewrite(node_, Op::VectorShuffle, {sources[0], sources[sources[1] != nullptr]},
                     binary::Words(lanes, arg_count_));
    return nullptr;
  }

  const Node* extract() {
    const Node* value = &arg(0);
    for (const uint32_t index : node_.literals()) {
      if (value) value = member(*value, index);
    }
    return value;
  }

  const Node* extract_dynamic() {
    const std::optional<uint64_t> index = variant_.scalar_bits(arg(1));
    if (!index || *index >= variant_.member_count(variant_.type(arg(0)))) return nullptr;
    return member(arg(0), *index);
  }

  const Node* insert() {
    // In a function a run of inserts into a large array would make a copy of it for each.
    if (!all_constant() || (node_.op != Op::SpecConstantOp && type_.op != Op::TypeVector))
      return nullptr;
    const binary::Words path = node_.literals();
    const std::span<const Node*> wholes = variant_.list(path.size());
    for (size_t i = 0; i < path.size(); ++i) {
      wholes[i] = i == 0 ? &arg(1) : member(*wholes[i - 1], path[i - 1]);
      if (!wholes[i]) return nullptr;
    }
    const Node* value = &arg(0);
    for (size_t i = path.size(); value && i-- > 0;) {
      const Node& type = variant_.type(*wholes[i]);
      const std::span<const Node*> members = variant_.members(variant_.member_count(type));
      if (path[i] >= members.size()) return nullptr;
      for (size_t k = 0; k < members.size(); ++k)
        members[k] = k == path[i] ? value : member(*wholes[i], k);
      value = constant_of(type, Nodes(members));
    }
    return value;
  }

  const Node* shuffle() {
    const binary::Words picks = node_.literals();
    const uint64_t first = variant_.member_count(variant_.type(arg(0)));
    ir::Constant shape;
    const Node& component = variant_.arg(type_, 0);
    if (!all_constant() || first == 0 || !variant_.shape_of(component, shape)) return nullptr;
    const std::span<const Node*> lanes = variant_.list(picks.size());
    for (size_t i = 0; i < picks.size(); ++i) {
      lanes[i] = picks[i] == UINT32_MAX ? &variant_.scalar(component, 0)  // undefined
                 : picks[i] < first     ? member(arg(0), picks[i])
                                        : member(arg(1), picks[i] - first);
    }
    return constant_of(type_, Nodes(lanes));
  }

  const Node* select() {
    const std::optional<uint64_t> condition = variant_.scalar_bits(arg(0));
    return condition ? existing(arg(*condition ? 1 : 2)) : arithmetic(Op::Select);
  }

  const Node* short_circuit(Op op) {
    for (size_t i = 0; i < 2; ++i) {
      const std::optional<uint64_t> bits = variant_.scalar_bits(arg(i));
      if (!bits) continue;
      // An undef counts as false here, so it cannot be the result: there it might be true.
      const bool decides = (*bits != 0) == (op == Op::LogicalOr);
      return decides ? &variant_.scalar(variant_.type(arg(i)), *bits) : existing(arg(1 - i));
    }
    return arithmetic(op);
  }

  bool read(const Node& value, ir::Constant& constant) {
    const Node& type = variant_.type(value);
    if (!variant_.shape_of(type, constant)) return false;
    if (value.op == Op::Constant && type.op != Op::TypeVector) {
      constant.bits[0] = default_bits(value) & ir::all_ones(constant.type.width);
      return true;
    }
    for (unsigned i = 0; i < constant.lanes; ++i) {
      const Node* lane = type.op == Op::TypeVector ? member(value, i) : &value;
      const std::optional<uint64_t> bits = lane ? variant_.scalar_bits(*lane) : std::nullopt;
      if (!bits) return false;
      constant.bits[i] = *bits;
    }
    return true;
  }

  const Node* arithmetic(Op op) {
    if (!all_constant() || arg_count_ > 4 || !node_.literals().empty()) return nullptr;
    ir::Constant args[4];
    ir::Constant result;
    for (size_t i = 0; i < arg_count_; ++i) {
      if (!read(arg(i), args[i])) return nullptr;
    }
    if (!variant_.shape_of(type_, result)) return nullptr;
    if (op == Op::QuantizeToF16 && node_.op == Op::SpecConstantOp &&
        args[0].lanes == result.lanes) {
      ir::quantize_to_nearest(result = args[0]);
    } else if (!ir::evaluate(op, {args, arg_count_}, variant_.form().floats, result)) {
      return nullptr;
    }
    if (type_.op != Op::TypeVector) return &variant_.scalar(type_, result.bits[0]);
    const Node* lanes[ir::kMaxLanes];
    for (unsigned i = 0; i < result.lanes; ++i)
      lanes[i] = &variant_.scalar(variant_.arg(type_, 0), result.bits[i]);
    return constant_of(type_, Nodes(lanes, result.lanes));
  }

  Variant& variant_;
  const Node& node_;
  const Node& type_;
  size_t first_arg_;
  size_t arg_count_;
};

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
      args = variant.list(chain.ref_count);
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
      node.op <= Op::SpecConstant
          ? fold_scalar(variant, node, values)
          : Folder(variant, node).fold(node.op == Op::SpecConstantOp ? Op(node.words[3]) : node.op);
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
  const Node* value = node.op == Op::Load ? load_known(variant, variant.arg(node, 0), known)
                                          : Folder(variant, node).fold(node.op);
  if (value) substitute(variant, node, *value);
}

}  // namespace spry::specialize
