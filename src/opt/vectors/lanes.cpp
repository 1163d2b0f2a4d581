// Superword-level parallelism (SLP), from the constructs up: (a + c, b + d) = (a, b) + (c, d),
// where that takes fewer instructions. Each lane is computed as it was, and no other lane is.
#include "opt/vectors/vectorizer.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr size_t kMaxJoined = 4;  // more lanes need a capability
constexpr size_t kMaxOperands = 3;
constexpr int kMaxDepth = 4;

/// Whether vectors of this type take any lanewise operation.
bool is_ordinary_scalar(const Inst* type) {
  return is_scalar(type) && !type->has(kStorageOnly) &&
         (type->op != Op::TypeFloat || type->literal_count == 1);
}

bool has_vector_form(const Inst* inst) {
  // Drivers make worse code of a select of vectors than of its lanes.
  if (inst->op == Op::Select) return false;
  // The offset and the count of a bit field are scalars in either form.
  if (inst->op >= Op::BitFieldInsert && inst->op <= Op::BitFieldUExtract) return false;
  return inst->is(kLanewise) || inst->op == Op::Bitcast || inst->op == Op::ConvertFToS ||
         inst->op == Op::ConvertFToU;
}

/// For an extract: the indices of what directly holds its result.
Literals holder_path(const Inst* extract) {
  return Literals(extract->literals()).first(extract->literal_count - 1u);
}

/// The type of the vector of which this is a lane, or null.
Inst* source_type(const Inst* lane) {
  if (lane->op != Op::CompositeExtract || lane->has(kSpecialFlags) || !lane->literal_count)
    return nullptr;
  Inst* type = lane->arg(0)->type;
  for (const uint32_t index : holder_path(lane)) type = member_type(type, index);
  return is_vector(type) ? type : nullptr;
}

bool share_source(const Inst* a, const Inst* b) {
  return source_type(a) && source_type(b) && a->arg(0) == b->arg(0) &&
         same_items(holder_path(a), holder_path(b));
}

/// One of the lanes that are not constants, if those all come from one vector; or null.
const Inst* shuffled_lane(Insts lanes) {
  const Inst* found = nullptr;
  for (const Inst* lane : lanes) {
    if (lane->is(kConstant)) continue;
    if (!share_source(found ? found : lane, lane)) return nullptr;
    found = lane;
  }
  return found;
}

/// Whether they are all the lanes of that vector, in order.
bool is_whole_source(Insts lanes) {
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i]->is(kConstant) || lanes[i]->literals().back() != i) return false;
  }
  return lanes.size() == lanes_of(source_type(lanes[0]));
}

bool all_equal(Insts lanes) {
  return all_of(lanes, [&](const Inst* lane) { return lane == lanes[0]; });
}

/// One operand of each of the lanes.
struct Operands {
  Inst* items[kMaxJoined];
  size_t count;

  Operands(Insts lanes, size_t index) : count(lanes.size()) {
    for (size_t i = 0; i < count; ++i) items[i] = lanes[i]->arg(index);
  }
  Insts get() const { return {items, count}; }
};

class Gatherer {
 public:
  enum Form : uint8_t { kConstants, kShuffle, kOperation, kConstruct };
  struct Plan {
    Form form;
    int growth;  // instructions made, less those freed
  };

  Gatherer(CountingEditor& editor, Inst* position) : editor_(editor), position_(position) {}

  Plan plan(Insts lanes, int depth = kMaxDepth) const {
    if (all_of(lanes, [](const Inst* lane) { return lane->is(kConstant); })) return {kConstants, 0};
    if (lanes.size() > kMaxJoined) return {kConstruct, 1};
    if (const Inst* sample = shuffled_lane(lanes)) {
      int growth = !is_whole_source(lanes) + (sample->literal_count > 1);
      for (const Inst* lane : lanes) growth -= !lane->is(kConstant) && lane->uses == 1;
      return growth <= 1 ? Plan{kShuffle, growth} : Plan{kConstruct, 1};
    }
    if (depth == 0 || !are_alike(lanes)) return {kConstruct, 1};
    int growth = 1 - int(lanes.size());
    const std::optional<size_t> factor = common_factor(lanes);
    for (size_t i = 0; i < lanes[0]->arg_count; ++i) {
      if (i != factor && !repeats_operand(lanes, i))
        growth += plan(Operands(lanes, i).get(), depth - 1).growth;
    }
    return growth < 1 ? Plan{kOperation, growth} : Plan{kConstruct, 1};
  }

  /// `type` may be null for a vector. Its constants may lose bits only if their `user` is relaxed.
  Inst* build(Insts lanes, const Inst* user, Inst* type = nullptr, int depth = kMaxDepth) {
    if (!type) type = editor_.module.vector_type(lanes[0]->type, uint32_t(lanes.size()));
    const bool is_relaxed = all_of(lanes, [&](const Inst* lane) {
      return (lane->is(kConstant) ? user : lane)->has(kRelaxedPrecision);
    });
    const unsigned precision = is_relaxed && is_vector(type) ? unsigned(kRelaxedPrecision) : 0;
    Form form = plan(lanes, depth).form;
    if (form != kConstants && !is_vector(type)) form = kConstruct;
    switch (form) {
      case kConstants: return editor_.module.intern(Op::ConstantComposite, type, lanes);
      case kOperation: return build_operation(lanes, type, depth);
      case kShuffle: return build_shuffle(lanes, type, precision);
      default: return editor_.insert(position_, Op::CompositeConstruct, type, lanes, {}, precision);
    }
  }

 private:
  /// Whether one instruction at the position could stand for them all.
  bool are_alike(Insts lanes) const {
    const Inst* first = lanes[0];
    if (!has_vector_form(first) || first->has(kSpecialFlags) || first->arg_count > kMaxOperands ||
        !is_ordinary_scalar(first->type))
      return false;
    return all_of(lanes, [&](const Inst* lane) {
      if (lane->op != first->op || lane->uses != 1 || lane->block != position_->block ||
          lane->type != first->type || lane->arg_count != first->arg_count ||
          ((lane->flags ^ first->flags) & kDecorationFlags))
        return false;
      for (size_t i = 0; i < first->arg_count; ++i) {
        const Inst* type = lane->arg(i)->type;
        if (type != first->arg(i)->type || !is_ordinary_scalar(type) || may_spoil(lane->arg(i)))
          return false;
      }
      return true;
    });
  }

  /// The operand that is one scalar in each of these products, which then needs no vector.
  static std::optional<size_t> common_factor(Insts lanes) {
    for (size_t i = 0; i < 2 && lanes[0]->op == Op::FMul && lanes[0]->arg_count == 2; ++i) {
      if (all_equal(Operands(lanes, i).get())) return i;
    }
    return std::nullopt;
  }

  static bool repeats_operand(Insts lanes, size_t i) {
    return i > 0 && !common_factor(lanes) &&
           all_of(lanes, [&](const Inst* lane) { return lane->arg(i) == lane->arg(i - 1); });
  }

  Inst* build_shuffle(Insts lanes, Inst* type, unsigned flags) {
    const Inst* sample = shuffled_lane(lanes);
    Inst* source = sample->arg(0);
    if (sample->literal_count > 1) {
      source = editor_.insert(position_, Op::CompositeExtract, source_type(sample), {source},
                              holder_path(sample), flags);
    }
    if (is_whole_source(lanes)) return source;
    uint32_t indices[kMaxJoined];
    Inst* constants[kMaxJoined];
    uint32_t count = 0;
    for (size_t i = 0; i < lanes.size(); ++i) {
      const bool is_constant = lanes[i]->is(kConstant);
      indices[i] = is_constant ? lanes_of(source->type) + count : lanes[i]->literals().back();
      if (is_constant) constants[count++] = lanes[i];
    }
    if (count == 1) constants[count++] = constants[0];
    return editor_.insert(position_, Op::VectorShuffle, type,
                          {source, count ? build({constants, count}, position_) : source},
                          Literals(indices, lanes.size()), flags);
  }

  Inst* build_operation(Insts lanes, Inst* type, int depth) {
    const Inst* first = lanes[0];
    const unsigned flags = first->flags & kPrecisionFlags;
    const auto operand = [&](size_t i) {
      return build(Operands(lanes, i).get(), first, nullptr, depth - 1);
    };
    if (const std::optional<size_t> factor = common_factor(lanes)) {
      return editor_.insert(position_, Op::VectorTimesScalar, type,
                            {operand(1 - *factor), first->arg(*factor)}, {}, flags);
    }
    Inst* args[kMaxOperands];
    for (size_t i = 0; i < first->arg_count; ++i)
      args[i] = repeats_operand(lanes, i) ? args[i - 1] : operand(i);
    return editor_.insert(position_, first->op, type, Insts(args, first->arg_count), {}, flags);
  }

  CountingEditor& editor_;
  Inst* position_;
};

/// How many operands from the first on might be joined, going by their opcodes.
size_t run_length(Insts parts) {
  const Inst* first = parts[0];
  const bool is_extract = first->op == Op::CompositeExtract;
  if (!is_scalar(first->type) || (!is_extract && !has_vector_form(first))) return 1;
  size_t count = 1;
  while (count < parts.size() && parts[count]->op == first->op && parts[count] != first &&
         parts[count]->type == first->type && (!is_extract || share_source(first, parts[count])))
    ++count;
  // A shuffle takes constants for nothing.
  const auto is_free = [&](const Inst* part) {
    return part->is(kConstant) && part->type == first->type;
  };
  return is_extract && count > 1 && all_of(parts.subspan(count), is_free) ? parts.size() : count;
}

bool has_twins(Insts parts) {
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i]->op == parts[i - 1]->op && parts[i] != parts[i - 1] && parts[i]->block)
      return true;
  }
  return false;
}

}  // namespace

Inst* gather(CountingEditor& editor, Inst* position, Inst* type, Insts members) {
  return Gatherer(editor, position).build(members, position, type);
}

void join_lanes(CountingEditor& editor, Inst* construct) {
  const Insts args = construct->args();
  if (!is_vector(construct->type) || args.size() > kMaxJoined || !has_twins(args) ||
      construct->has(kSpecialFlags) || construct->type->has(kStorageOnly))
    return;
  Gatherer gatherer(editor, construct);
  Inst* parts[kMaxJoined];
  size_t count = 0;
  for (size_t i = 0; i < args.size();) {
    const Insts run = args.subspan(i, run_length(args.subspan(i)));
    const bool is_all = run.size() == lanes_of(construct->type);
    if (run.size() > 1) editor.count();
    if (run.size() > 1 && gatherer.plan(run).growth < int(is_all) && editor.begin()) {
      if (is_all) return editor.replace(construct, gatherer.build(run, construct, construct->type));
      parts[count++] = gatherer.build(run, construct);
    } else {
      count = size_t(std::copy(run.begin(), run.end(), parts + count) - parts);
    }
    i += run.size();
  }
  if (count < args.size()) editor.rewrite(construct, Op::CompositeConstruct, Insts(parts, count));
}

}  // namespace spry::opt
