// Folds specialization constants and composites, for the optimizer and the specializer alike.
// An undefined number counts as zero. What has no defined value, such as a division by zero, stays
// for the driver.
#pragma once

#include <algorithm>
#include <cmath>

#include "fold/evaluate.hpp"
#include "ir/module.hpp"
#include "ir/types.hpp"

namespace spry::ir {

/// Folds one instruction. Each function gives its value, or null if it does not fold.
///
/// The two tools keep modules differently, so a `Store` answers for its `Value`s, which have an
/// `op`:
///
///     type(value), arg(value, i)  what stands for those now, which `exists` unless it is missing
///     is_constant(value)          an undef is one
///     member_count(type), shape_of(type, constant), scalar_bits(value)
///     scalar(type, bits), intern(op, type, args)   make constants
///     scratch(count), members(count)                  scratch; the second is empty past a budget
template <class Store>
class ConstantFolder {
 public:
  using Value = typename Store::Value;
  using Values = Span<Value*>;

  /// The operands of `inst` are `arg_count` arguments from `first_arg` on, and then `literals`.
  ConstantFolder(Store& store, Value& inst, size_t first_arg, size_t arg_count, Literals literals,
                 FloatFolding floats)
      : store_(store),
        inst_(inst),
        type_(store.type(inst)),
        first_arg_(first_arg),
        arg_count_(arg_count),
        literals_(literals),
        floats_(floats) {}

  /// `op` is its opcode, or that of an OpSpecConstantOp's operation.
  Value* fold(Op op) {
    if (!store_.exists(type_)) return nullptr;
    switch (op) {
      case Op::SpecConstantComposite: return composite(Op::ConstantComposite);
      case Op::SpecConstantCompositeReplicateEXT:
      case Op::CompositeConstructReplicateEXT: return composite(Op::ConstantCompositeReplicateEXT);
      case Op::CompositeConstruct: return construct();
      case Op::CompositeExtract: return extract();
      case Op::CompositeInsert: return insert();
      case Op::VectorShuffle: return shuffle();
      case Op::VectorExtractDynamic: return extract_dynamic();
      case Op::CopyObject: return all_constant() ? existing(arg(0)) : nullptr;
      case Op::Select: return select();
      case Op::LogicalAnd:
      case Op::LogicalOr: return short_circuit(op);
      default: return arithmetic(op);
    }
  }

  bool all_constant() const {
    for (size_t i = 0; i < arg_count_; ++i) {
      if (!store_.is_constant(arg(i))) return false;
    }
    return true;
  }

 private:
  Value& arg(size_t i) const { return store_.arg(inst_, first_arg_ + i); }

  Value* member(Value& whole, uint64_t index) {
    switch (whole.op) {
      case Op::ConstantComposite:
      case Op::SpecConstantComposite: return existing(store_.arg(whole, index));
      case Op::ConstantCompositeReplicateEXT:
      case Op::SpecConstantCompositeReplicateEXT: return existing(store_.arg(whole, 0));
      case Op::ConstantNull:
      case Op::Undef: break;
      default: return nullptr;
    }
    Value& of = store_.type(whole);
    Value& part = store_.arg(of, of.op == Op::TypeStruct ? index : 0);
    if (!store_.exists(part)) return nullptr;
    Constant shape;
    if (part.op != Op::TypeVector && store_.shape_of(part, shape)) return &store_.scalar(part, 0);
    return &store_.intern(whole.op, &part, {});
  }

  Value* existing(Value& value) const { return store_.exists(value) ? &value : nullptr; }

  Value* constant_of(Value& type, Values members, Op op = Op::ConstantComposite) {
    for (Value* part : members) {
      if (!part || !store_.is_constant(*part)) return nullptr;
    }
    return store_.exists(type) ? &store_.intern(op, &type, members) : nullptr;
  }

  Value* composite(Op op) {
    if (!all_constant()) return nullptr;
    const std::span<Value*> members = store_.scratch(arg_count_);
    for (size_t i = 0; i < arg_count_; ++i) members[i] = &arg(i);
    return constant_of(type_, Values(members), op);
  }

  Value* construct() {
    if (type_.op != Op::TypeVector) {
      const bool is_plain = type_.op != Op::TypeVectorIdEXT && store_.member_count(type_) > 0;
      return is_plain ? composite(Op::ConstantComposite) : nullptr;
    }
    if (!all_constant()) return nullptr;
    Value* lanes[kMaxLanes];
    size_t count = 0;
    for (size_t i = 0; i < arg_count_; ++i) {
      const uint64_t spread = store_.member_count(store_.type(arg(i)));
      if (spread == 0 && store_.type(arg(i)).op == Op::TypeVectorIdEXT) return nullptr;
      if (std::max<uint64_t>(spread, 1) > kMaxLanes - count) return nullptr;
      if (spread == 0) lanes[count++] = &arg(i);
      for (uint64_t lane = 0; lane < spread; ++lane) lanes[count++] = member(arg(i), lane);
    }
    return constant_of(type_, Values(lanes, count));
  }

  Value* extract() {
    Value* value = &arg(0);
    for (const uint32_t index : literals_) {
      if (value) value = member(*value, index);
    }
    return value;
  }

  Value* extract_dynamic() {
    const std::optional<uint64_t> index = store_.scalar_bits(arg(1));
    if (!index || *index >= store_.member_count(store_.type(arg(0)))) return nullptr;
    return member(arg(0), *index);
  }

  Value* insert() {
    // In a function a run of inserts into a large array would make a copy of it for each.
    if (!all_constant() || (inst_.op != Op::SpecConstantOp && type_.op != Op::TypeVector))
      return nullptr;
    const Literals path = literals_;
    const std::span<Value*> wholes = store_.scratch(path.size());
    for (size_t i = 0; i < path.size(); ++i) {
      wholes[i] = i == 0 ? &arg(1) : member(*wholes[i - 1], path[i - 1]);
      if (!wholes[i]) return nullptr;
    }
    Value* value = &arg(0);
    for (size_t i = path.size(); value && i-- > 0;) {
      Value& type = store_.type(*wholes[i]);
      const std::span<Value*> members = store_.members(store_.member_count(type));
      if (path[i] >= members.size()) return nullptr;
      for (size_t k = 0; k < members.size(); ++k)
        members[k] = k == path[i] ? value : member(*wholes[i], k);
      value = constant_of(type, Values(members));
    }
    return value;
  }

  Value* shuffle() {
    const Literals picks = literals_;
    const uint64_t first = store_.member_count(store_.type(arg(0)));
    Constant shape;
    Value& component = store_.arg(type_, 0);
    if (!all_constant() || first == 0 || !store_.shape_of(component, shape)) return nullptr;
    const std::span<Value*> lanes = store_.scratch(picks.size());
    for (size_t i = 0; i < picks.size(); ++i) {
      lanes[i] = picks[i] == UINT32_MAX ? &store_.scalar(component, 0)  // undefined
                 : picks[i] < first     ? member(arg(0), picks[i])
                                        : member(arg(1), picks[i] - first);
    }
    return constant_of(type_, Values(lanes));
  }

  Value* select() {
    const std::optional<uint64_t> condition = store_.scalar_bits(arg(0));
    return condition ? existing(arg(*condition ? 1 : 2)) : arithmetic(Op::Select);
  }

  Value* short_circuit(Op op) {
    for (size_t i = 0; i < 2; ++i) {
      const std::optional<uint64_t> bits = store_.scalar_bits(arg(i));
      if (!bits) continue;
      // An undef counts as false here, so it cannot be the result: there it might be true.
      const bool decides = (*bits != 0) == (op == Op::LogicalOr);
      return decides ? &store_.scalar(store_.type(arg(i)), *bits) : existing(arg(1 - i));
    }
    return arithmetic(op);
  }

  bool read(Value& value, Constant& constant) {
    Value& type = store_.type(value);
    if (!store_.shape_of(type, constant)) return false;
    for (unsigned i = 0; i < constant.lanes; ++i) {
      Value* lane = type.op == Op::TypeVector ? member(value, i) : &value;
      const std::optional<uint64_t> bits = lane ? store_.scalar_bits(*lane) : std::nullopt;
      if (!bits) return false;
      constant.bits[i] = *bits;
    }
    return true;
  }

  Value* arithmetic(Op op) {
    if (!all_constant() || arg_count_ > 4 || !literals_.empty()) return nullptr;
    Constant args[4];
    Constant result;
    for (size_t i = 0; i < arg_count_; ++i) {
      if (!read(arg(i), args[i])) return nullptr;
    }
    if (!store_.shape_of(type_, result)) return nullptr;
    if (op == Op::QuantizeToF16 && inst_.op == Op::SpecConstantOp &&
        args[0].lanes == result.lanes) {
      quantize_to_nearest(result = args[0]);
    } else if (!evaluate(op, {args, arg_count_}, floats_, result)) {
      return nullptr;
    }
    if (type_.op != Op::TypeVector) return &store_.scalar(type_, result.bits[0]);
    Value* lanes[kMaxLanes];
    for (unsigned i = 0; i < result.lanes; ++i)
      lanes[i] = &store_.scalar(store_.arg(type_, 0), result.bits[i]);
    return constant_of(type_, Values(lanes, result.lanes));
  }

  /// OpQuantizeToF16 may round either way, so `evaluate` leaves it unless it is exact. An
  /// OpSpecConstantOp should not stay for that, and is rounded to nearest.
  static void quantize_to_nearest(Constant& constant) {
    for (uint64_t& bits : std::span(constant.bits, constant.lanes)) {
      const double value = float_value(bits, 32);
      if (std::isnan(value)) continue;
      bits = std::abs(value) < 0x1p-14 ? bits & sign_bit(32)
                                       : float_bits(float_value(float_bits(value, 16), 16), 32);
    }
  }

  Store& store_;
  Value& inst_;
  Value& type_;
  size_t first_arg_;
  size_t arg_count_;
  Literals literals_;
  FloatFolding floats_;
};

}  // namespace spry::ir
