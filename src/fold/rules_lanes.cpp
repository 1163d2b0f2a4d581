// Shuffles, and the constructs and inserts that make vectors. Each lane of the result is traced to
// where it came from; then the shortest form that gathers those lanes is chosen.
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

constexpr uint32_t kUndefinedLane = UINT32_MAX;
constexpr int kDeep = 8;

/// A lane is known as a scalar, as a lane of a vector, as both, or, if it is not read, as neither.
struct Lane {
  Inst* scalar;
  Inst* vector;
  uint32_t index;

  bool is_spare() const { return !scalar && !vector; }
  bool is_constant() const { return scalar && scalar->is(kConstant); }
};

/// Moves `lane` one instruction further back; false if it cannot.
bool step_back(Module& module, Lane& lane) {
  Inst* vector = lane.vector;
  const auto reach = [&](Inst* value, uint32_t index) {
    if (is_vector(value->type)) {
      lane.vector = value;
      lane.index = index;
    } else if (value->has(kDontCare)) {
      lane = {};
    } else {
      const bool extracted = value->op == Op::CompositeExtract && is_vector(value->arg(0)->type);
      lane = {value, extracted ? value->arg(0) : nullptr, value->literal(0)};
    }
    return true;
  };
  if (vector->has(kDecorated)) return false;
  if (vector->has(kDontCare)) return lane = {}, true;
  uint32_t index = lane.index;
  switch (vector->op) {
    case Op::CompositeInsert: return reach(vector->arg(vector->literal(0) != index), index);
    case Op::VectorShuffle:
      if ((index = vector->literal(index)) == kUndefinedLane) return false;
      [[fallthrough]];
    case Op::CompositeConstruct:
      for (Inst* part : vector->each_arg()) {
        if (is_long_vector(part->type)) break;
        if (index < lanes_of(part->type)) return reach(part, index);
        index -= lanes_of(part->type);
      }
      return false;
    default: {
      Inst* member = vector->is(kConstant) || vector->op == Op::Undef
                         ? constant_member(module, vector, index)
                         : nullptr;
      return member && !is_vector(member->type) && reach(member, 0);
    }
  }
}

class Gather {
 public:
  Gather(Emitter& emitter, Inst* inst, int steps)
      : e(emitter), inst_(inst), count_(lanes_of(inst->type)) {
    for (uint32_t i = 0; i < count_; ++i) {
      Lane& lane = lanes_[i] = {nullptr, inst, i};
      for (int step = 0; step < steps && lane.vector && step_back(e.module, lane);) ++step;
      // At the least, a lane that is known to be spare or constant is seen as such.
      if (lane.vector && !lane.vector->block) step_back(e.module, lane);
      traced_ &= lane.vector != inst && (!lane.vector || lane.index < lanes_of(lane.vector->type));
      spare_ += lane.is_spare();
      constants_ += lane.is_constant();
    }
  }

  /// Whether some form can gather the lanes. `result` is then what a rule gives.
  bool choose(Inst*& result) {
    result = nullptr;
    if (!traced_) return true;
    if (spare_ == count_) return result = e.module.filler(inst_->type), true;
    if (spare_ + constants_ == count_) return result = constant_vector(lanes_, count_), true;
    if (Inst* same = source_in_place(0)) return result = same, true;

    Inst* parts[kMaxLanes];
    uint32_t extracts = 0;
    const uint32_t part_count = construct_parts(parts, extracts);
    const bool keep_construct =
        part_count && !extracts && (constants_ || inst_->op == Op::CompositeConstruct) &&
        !(inst_->op == Op::CompositeConstruct && has_extracts() && !constants_);
    if (!keep_construct && as_shuffle(result)) return true;
    if (extracts > 1 && as_insert(result)) return true;
    if (!part_count) return false;
    result = e.become(Op::CompositeConstruct, Insts(parts, part_count));
    return true;
  }

 private:
  bool has_extracts() const {
    return std::any_of(lanes_, lanes_ + count_,
                       [](const Lane& lane) { return lane.scalar && lane.vector; });
  }

  /// A spare lane repeats another.
  Inst* constant_vector(const Lane* lanes, uint32_t count) {
    Inst* filler =
        std::find_if(lanes, lanes + count, [](const Lane& lane) { return lane.scalar; })->scalar;
    Inst* members[kMaxLanes];
    for (uint32_t i = 0; i < count; ++i) members[i] = lanes[i].scalar ? lanes[i].scalar : filler;
    Inst* type = count == count_ ? inst_->type : e.module.vector_type(inst_->type->arg(0), count);
    return e.module.intern(Op::ConstantComposite, type, Insts(members, count));
  }

  /// The vector of the result's type that has all but `exceptions` of the lanes in place, or null.
  Inst* source_in_place(uint32_t exceptions) const {
    Inst* source = nullptr;
    for (uint32_t i = 0; i < count_; ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_spare()) continue;
      const bool in_place = lane.vector && lane.index == i && lane.vector->type == inst_->type;
      if (in_place && (!source || source == lane.vector)) {
        source = lane.vector;
      } else if (exceptions-- == 0 || !lane.scalar) {
        return nullptr;
      }
    }
    return source;
  }

  bool as_insert(Inst*& result) {
    Inst* source = source_in_place(1);
    for (uint32_t i = 0; source && i < count_; ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_spare() || (lane.vector == source && lane.index == i)) continue;
      result = e.become(Op::CompositeInsert, {lane.scalar, source}, {i});
      return true;
    }
    return false;
  }

  /// The operands of a construct, with whole vectors where they fit; none if a lane has no scalar.
  uint32_t construct_parts(Inst** parts, uint32_t& extracts) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < count_;) {
      const Lane& lane = lanes_[i];
      const uint32_t size = lane.vector ? lanes_of(lane.vector->type) : 0;
      uint32_t run = 0;
      while (run < size && i + run < count_ && lanes_[i + run].vector == lane.vector &&
             lanes_[i + run].index == run)
        ++run;
      if (size > 0 && run == size) {
        parts[count++] = lane.vector;
        i += size;
        continue;
      }
      if (lane.vector && !lane.scalar) return 0;
      extracts += lane.vector != nullptr;
      parts[count++] = lane.scalar ? lane.scalar : e.module.filler(inst_->type->arg(0));
      ++i;
    }
    return count;
  }

  /// The canonical shuffle has its first source first, and names a lone source twice. Constant
  /// lanes together count as one source.
  bool as_shuffle(Inst*& result) {
    Inst* sources[2] = {};
    for (const Lane& lane : std::span(lanes_, count_)) {
      if (lane.is_spare() || lane.is_constant() ||
          (lane.vector && (lane.vector == sources[0] || lane.vector == sources[1])))
        continue;
      if (!lane.vector || sources[1] || (sources[0] && constants_)) return false;
      sources[sources[0] != nullptr] = lane.vector;
    }
    // A shuffle that has a constant operand keeps it.
    const bool keeps = inst_->op == Op::VectorShuffle &&
                       (inst_->arg(0) == sources[0] || inst_->arg(1) == sources[0]);
    if (constants_ && keeps && (inst_->arg(0)->is(kConstant) || inst_->arg(1)->is(kConstant)))
      return true;
    if (constants_ > 4 ||
        (constants_ == 1 && inst_->op == Op::CompositeInsert && inst_->arg(1) == sources[0]))
      return constants_ == 1;

    const uint32_t second = lanes_of(sources[0]->type);
    uint32_t indices[kMaxLanes];
    Lane constants[4] = {};
    uint32_t used = 0;
    for (uint32_t i = 0; i < count_; ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_constant()) constants[used++] = lane;
      indices[i] = lane.is_spare()             ? std::min(i, second - 1)
                   : lane.is_constant()        ? second + used - 1
                   : lane.vector == sources[0] ? lane.index
                                               : second + lane.index;
    }
    if (used > 0) sources[1] = constant_vector(constants, std::max(used, 2u));
    result = e.become(Op::VectorShuffle, {sources[0], sources[sources[1] != nullptr]},
                      Literals(indices, count_));
    return true;
  }

  Emitter& e;
  Inst* inst_;
  uint32_t count_;
  Lane lanes_[kMaxLanes];
  uint32_t spare_ = 0;
  uint32_t constants_ = 0;
  bool traced_ = true;
};

/// Whether tracing stops at `part`, an operand of a construct or a shuffle.
bool is_origin(const Inst* part) {
  if (part->op == Op::CompositeExtract) return !is_vector(part->arg(0)->type);
  return part->op != Op::CompositeInsert && part->op != Op::VectorShuffle &&
         part->op != Op::CompositeConstruct && part->block;
}

/// The commonest forms that are as short as can be: a swizzle, and a construct from separate parts.
bool is_final(const Inst* inst) {
  const Inst* first = inst->arg(0);
  if (inst->op == Op::CompositeInsert || inst->arg_count < 2 || !is_origin(first)) return false;
  if (inst->op == Op::VectorShuffle) {
    return first == inst->arg(1) && first->type != inst->type &&
           all_of(inst->literals(), [&](uint32_t lane) { return lane < lanes_of(first->type); });
  }
  return all_of(inst->each_arg(), [](const Inst* part) {
    return is_origin(part) || (part->op == Op::Constant && !part->has(kDontCare));
  });
}

}  // namespace

Inst* splatted_scalar(const Inst* value) {
  if (value->op != Op::CompositeConstruct || !is_vector(value->type) ||
      !is_scalar(value->arg(0)->type))
    return nullptr;
  Inst* first = value->arg(0);
  return all_of(value->each_arg(), [&](Inst* arg) { return arg == first; }) ? first : nullptr;
}

Inst* combine_lanes(Emitter& e, Inst* inst) {
  if (!is_vector(inst->type) || inst->type->has(kStorageOnly) || is_final(inst)) return nullptr;
  // Tracing further may find more sources than one instruction can take.
  Inst* result = nullptr;
  if (!Gather(e, inst, kDeep).choose(result)) Gather(e, inst, 1).choose(result);
  return result;
}

}  // namespace spry::ir
