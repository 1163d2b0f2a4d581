#include "opt/module/spec_operations.hpp"

#include <algorithm>
#include <vector>

#include "fold/constants.hpp"
#include "fold/quantize.hpp"
#include "grammar/grammar.hpp"
#include "ir/types.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// A member of a constant. A number in an undefined composite is zero, as in the specializer.
Inst* member_of(Module& module, Inst* whole, uint32_t index) {
  Inst* part = constant_member(module, whole, index);
  const bool is_zero = part && whole->op == Op::Undef && is_scalar(part->type);
  return is_zero ? make_splat(module, part->type, 0) : part;
}

/// Null if a member is.
Inst* composite_of(Module& module, Inst* type, std::span<Inst* const> members) {
  if (members.empty() || std::count(members.begin(), members.end(), nullptr)) return nullptr;
  return module.intern(Op::ConstantComposite, type, Insts(members.data(), members.size()));
}

Inst* extracted(Module& module, Inst* value, Literals path) {
  for (const uint32_t index : path) {
    if (value) value = member_of(module, value, index);
  }
  return value;
}

Inst* inserted(Context& context, Inst* value, Inst* outermost, Literals path) {
  std::vector<Inst*> wholes = {outermost};
  for (const uint32_t index : path) {
    wholes.push_back(member_of(context.module, wholes.back(), index));
    if (!wholes.back()) return nullptr;
  }
  for (size_t i = path.size(); value && i-- > 0;) {
    const uint32_t count = member_count(wholes[i]->type);
    if (count > kMaxArgs || !context.afford(count)) return nullptr;
    std::vector<Inst*> members;
    for (uint32_t k = 0; k < count; ++k)
      members.push_back(k == path[i] ? value : member_of(context.module, wholes[i], k));
    value = composite_of(context.module, wholes[i]->type, members);
  }
  return value;
}

Inst* shuffled(Module& module, const Inst* constant, Literals picks) {
  const uint32_t first = member_count(constant->arg(0)->type);
  Inst* component = constant->type->arg(0);
  if (first == 0 || !is_scalar(component)) return nullptr;
  std::vector<Inst*> lanes;
  for (const uint32_t pick : picks) {
    lanes.push_back(pick == UINT32_MAX ? make_splat(module, component, 0)
                    : pick < first     ? member_of(module, constant->arg(0), pick)
                                       : member_of(module, constant->arg(1), pick - first));
  }
  return composite_of(module, constant->type, lanes);
}

/// Reads a constant in which what is undefined counts as zero.
bool read_operand(const Inst* value, Constant& constant) {
  if (read_constant(value, constant)) return true;
  if (!set_shape(constant, value->type) || constant.columns > 1) return false;
  for (unsigned i = 0; i < constant.lanes; ++i) {
    const Inst* lane = value->op == Op::ConstantComposite ? value->arg(i) : value;
    if (lane->op != Op::Undef && !scalar_bits(lane)) return false;
    constant.bits[i] = scalar_bits(lane).value_or(0);
  }
  return true;
}

Inst* computed(Context& context, const Inst* constant, Op op) {
  Constant args[3];
  Constant result;
  if (constant->arg_count > std::size(args) || !set_shape(result, constant->type)) return nullptr;
  for (size_t i = 0; i < constant->arg_count; ++i) {
    if (!read_operand(constant->arg(i), args[i])) return nullptr;
  }
  if (op == Op::QuantizeToF16 && constant->arg(0)->type == constant->type) {
    quantize_to_nearest(result = args[0]);
  } else if (!evaluate(op, {args, constant->arg_count}, context.floats.folding(constant), result)) {
    return nullptr;
  }
  return make_constant(context.module, constant->type, result);
}

}  // namespace

Inst* folded_operation(Context& context, const Inst* constant) {
  const auto op = Op(constant->literal(0));
  if (!grammar::find(op) || !(traits_of(op) & kRepeatable)) return nullptr;
  const Literals literals = Literals(constant->literals()).subspan(1);
  Inst* first = constant->arg(0);
  if (op == Op::CompositeExtract) return extracted(context.module, first, literals);
  if (op == Op::CompositeInsert) return inserted(context, first, constant->arg(1), literals);
  if (op == Op::VectorShuffle) return shuffled(context.module, constant, literals);
  if (op == Op::Select && is_scalar(first->type))
    return constant->arg(scalar_bits(first).value_or(0) ? 1 : 2);
  return computed(context, constant, op);
}

}  // namespace spry::opt
