// Rules for extracts, inserts, constructs, copies and access chains.
#include "fold/rules.hpp"

namespace spry::ir {
namespace {

constexpr size_t kMaxPath = 16;     // indices that a rule will handle
constexpr size_t kMaxMembers = 16;  // of a composite that a rule will copy to change one
constexpr int kMaxSteps = 64;       // inserts that an extract looks past

/// Indices into a composite. It grows at the front, as an extract looks through its operand.
class Path {
 public:
  bool prepend(Literals indices) {
    if (indices.size() > start_) return false;
    start_ -= indices.size();
    std::copy(indices.begin(), indices.end(), indices_ + start_);
    return true;
  }
  void drop(size_t count) { start_ += count; }
  uint32_t& front() { return indices_[start_]; }
  Literals get() const { return Literals(indices_).subspan(start_); }

 private:
  uint32_t indices_[kMaxPath];
  size_t start_ = kMaxPath;
};

/// The operand of a construct that holds what `path` selects; `path` is made relative to it.
Inst* enter_construct(Inst* construct, Path& path) {
  if (!is_vector(construct->type)) {
    // A cooperative matrix is made from one scalar, and its length is not known.
    if (path.front() >= construct->arg_count ||
        member_count(construct->type) != construct->arg_count)
      return nullptr;
    Inst* member = construct->arg(path.front());
    path.drop(1);
    return member;
  }
  uint32_t lane = path.front();
  for (Inst* part : construct->each_arg()) {
    if (is_long_vector(part->type)) break;
    if (lane < lanes_of(part->type)) {
      path.front() = lane;
      path.drop(!is_vector(part->type));
      return part;
    }
    lane -= lanes_of(part->type);
  }
  return nullptr;
}

Inst* enter_insert(Inst* insert, Path& path) {
  const Literals wanted = path.get();
  const Literals written = insert->literals();
  const size_t common = std::min(wanted.size(), written.size());
  if (!std::equal(wanted.begin(), wanted.begin() + ptrdiff_t(common), written.begin()))
    return insert->arg(1);
  if (written.size() > wanted.size()) return nullptr;
  path.drop(common);
  return insert->arg(0);
}

/// One step towards the instruction that made what `path` selects in `from`; null at the end.
Inst* look_through(Emitter& e, Inst* from, Path& path, Inst* type) {
  // A decoration on a constant, such as WorkgroupSize, does not change its value.
  if (from->has(kDecorated) && !from->is(kConstant)) return nullptr;
  switch (from->op) {
    case Op::CompositeConstruct: return enter_construct(from, path);
    case Op::CompositeInsert: return enter_insert(from, path);
    case Op::CompositeExtract: return path.prepend(from->literals()) ? from->arg(0) : nullptr;
    case Op::CopyLogical: return is_aggregate(type) ? nullptr : from->arg(0);
    case Op::VectorShuffle: {
      const uint32_t lane = from->literal(path.front());
      const uint32_t first_lanes = lanes_of(from->arg(0)->type);
      if (lane == UINT32_MAX) return e.module.undef(from->type);
      if (!is_vector(from->arg(0)->type)) return nullptr;
      path.front() = lane < first_lanes ? lane : lane - first_lanes;
      return from->arg(lane >= first_lanes);
    }
    default: {
      Inst* member = from->block ? nullptr : constant_member(e.module, from, path.front());
      if (member) path.drop(1);
      return member;
    }
  }
}

Inst* extract(Emitter& e, Inst* inst) {
  Inst* from = inst->arg(0);
  Path path;
  if (!path.prepend(inst->literals())) return nullptr;
  for (int step = 0; step < kMaxSteps && !path.get().empty(); ++step) {
    Inst* next = look_through(e, from, path, inst->type);
    if (!next) break;
    from = next;
    if (step + 1 == kMaxSteps) inst->block->function->has_long_inserts = true;
  }
  if (path.get().empty()) return from;
  return from == inst->arg(0) ? nullptr : e.become(Op::CompositeExtract, {from}, path.get());
}

bool extracts_from(const Inst* value, const Inst* composite, Literals path) {
  return value->op == Op::CompositeExtract && value->arg(0) == composite &&
         same_items(value->literals(), path);
}

/// An insert into a small construct, constant or undef is a construct.
Inst* insert_into_known(Emitter& e, Inst* inst) {
  Inst* base = inst->arg(1);
  const uint32_t count = member_count(inst->type);
  const uint32_t index = inst->literal(0);
  if (count > kMaxMembers || index >= count || base->has(kDecorated)) return nullptr;
  const bool constructed = base->op == Op::CompositeConstruct && base->arg_count == count;
  if (!constructed && !base->is(kConstant) && base->op != Op::Undef) return nullptr;
  Inst* members[kMaxMembers];
  for (uint32_t i = 0; i < count; ++i) {
    members[i] = constructed ? base->arg(i) : constant_member(e.module, base, i);
    if (!members[i]) return nullptr;
  }
  members[index] = inst->literal_count == 1 ? inst->arg(0)
                                            : e.emit(Op::CompositeInsert, members[index]->type,
                                                     {inst->arg(0), members[index]},
                                                     Literals(inst->literals()).subspan(1));
  return e.become(Op::CompositeConstruct, Insts(members, count));
}

Inst* insert(Emitter& e, Inst* inst) {
  Inst* value = inst->arg(0);
  Inst* base = inst->arg(1);
  const Literals path = inst->literals();
  if (path.empty()) return value;
  if (value->has(kDontCare) || extracts_from(value, base, path)) return base;
  // The later of two inserts at one place wins.
  if (e.is(base, Op::CompositeInsert) && base->literal_count >= path.size() &&
      std::equal(path.begin(), path.end(), base->literals().begin())) {
    return e.become(Op::CompositeInsert, {value, base->arg(1)}, path);
  }
  return is_vector(inst->type) ? combine_lanes(e, inst) : insert_into_known(e, inst);
}

/// Whether two types differ at most in the decorations of their arrays and structs.
bool logically_match(const Inst* a, const Inst* b, int depth) {
  if (a == b) return true;
  if (depth == 0 || a->op != b->op || !is_aggregate(a) || member_count(a) != member_count(b))
    return false;
  if (a->op == Op::TypeArray)
    return a->arg(1) == b->arg(1) && logically_match(a->arg(0), b->arg(0), depth - 1);
  for (uint32_t i = 0; i < a->arg_count; ++i) {
    if (!logically_match(a->arg(i), b->arg(i), a->arg_count > kMaxMembers ? 0 : depth - 1))
      return false;
  }
  return true;
}

/// (x.0, x.1, x.2) = x, for any composite but a vector.
Inst* reassemble(Emitter& e, Inst* inst) {
  const auto uncopied = [&](size_t i) {
    return inst->arg(i)->op == Op::CopyLogical ? inst->arg(i)->arg(0) : inst->arg(i);
  };
  const Inst* first = uncopied(0);
  if (first->op != Op::CompositeExtract || first->literal_count - 1u >= kMaxPath) return nullptr;
  uint32_t indices[kMaxPath];
  const size_t depth = first->literal_count - 1u;
  std::copy_n(first->literals().begin(), depth, indices);
  for (indices[depth] = 0; indices[depth] < inst->arg_count; ++indices[depth]) {
    if (!extracts_from(uncopied(indices[depth]), first->arg(0), Literals(indices, depth + 1)))
      return nullptr;
  }
  Inst* type = first->arg(0)->type;
  for (size_t i = 0; i < depth; ++i) type = member_type(type, indices[i]);
  if (member_count(type) != inst->arg_count) return nullptr;
  if (type != inst->type && !(e.module.at_least(4) && logically_match(type, inst->type, 4)))
    return nullptr;
  Inst* whole = depth
                    ? e.emit(Op::CompositeExtract, type, {first->arg(0)}, Literals(indices, depth))
                    : first->arg(0);
  return type == inst->type ? whole : e.become(Op::CopyLogical, {whole});
}

Inst* copy_logical(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  if (a->op != Op::CopyLogical) return nullptr;
  return a->arg(0)->type == inst->type ? a->arg(0) : e.become(Op::CopyLogical, {a->arg(0)});
}

Inst* access_chain(Emitter& e, Inst* inst) {
  Inst* base = inst->arg(0);
  if (inst->arg_count == 1) return base;
  if (!base->is(kChain) || base->has(kDecorated) || base->arg_count + inst->arg_count > kMaxPath)
    return nullptr;
  Inst* args[kMaxPath];
  Inst** end = std::copy_n(base->args().begin(), base->arg_count, args);
  end = std::copy_n(inst->args().begin() + 1, inst->arg_count - 1, end);
  Inst* merged = e.become(base->op == inst->op ? inst->op : Op::AccessChain, Insts(args, end));
  if (merged) merged->set(base->flags & kNonUniform);
  return merged;
}

/// Makes a constant of operands that are each a constant.
Inst* fold_construct(Emitter& e, Inst* inst) {
  const Insts args = inst->args();
  if (all_of(args, [](const Inst* arg) { return arg->has(kDontCare); }))
    return e.module.filler(inst->type);
  if (!all_of(args, [](const Inst* arg) { return arg->is(kConstant); })) return nullptr;
  if (is_vector(inst->type)) return combine_lanes(e, inst);
  const bool is_cooperative = inst->type->op == Op::TypeCooperativeMatrixKHR;
  if (!is_cooperative && member_count(inst->type) != inst->arg_count) return nullptr;
  return e.module.intern(Op::ConstantComposite, inst->type, args);
}

}  // namespace

Inst* fold_composite(Emitter& e, Inst* inst) {
  if (inst->type->has(kStorageOnly)) return nullptr;
  const bool second_is_known = inst->arg(1)->is(kConstant) || inst->arg(1)->op == Op::Undef;
  switch (inst->op) {
    case Op::CompositeConstruct: return fold_construct(e, inst);
    case Op::CompositeExtract: return extract(e, inst);
    case Op::CopyObject: return inst->arg(0);
    case Op::CompositeInsert:
    case Op::VectorShuffle:
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic: return second_is_known ? combine_composite(e, inst) : nullptr;
    default: return nullptr;
  }
}

Inst* combine_composite(Emitter& e, Inst* inst) {
  Inst* a = inst->arg(0);
  switch (inst->op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return access_chain(e, inst);
    case Op::CompositeExtract: return extract(e, inst);
    case Op::CompositeInsert: return insert(e, inst);
    case Op::CompositeConstruct:
      return is_vector(inst->type) ? combine_lanes(e, inst) : reassemble(e, inst);
    case Op::VectorShuffle: return combine_lanes(e, inst);
    case Op::CopyObject: return a;
    case Op::CopyLogical: return copy_logical(e, inst);
    case Op::Transpose: return a->op == Op::Transpose ? a->arg(0) : nullptr;
    case Op::Image: return a->op == Op::SampledImage ? a->arg(0) : nullptr;
    case Op::VectorExtractDynamic: {
      const std::optional<uint32_t> lane = member_index(a->type, inst->arg(1));
      return lane ? e.become(Op::CompositeExtract, {a}, {*lane}) : splatted_scalar(a);
    }
    case Op::VectorInsertDynamic: {
      const std::optional<uint32_t> lane = member_index(a->type, inst->arg(2));
      return lane ? e.become(Op::CompositeInsert, {inst->arg(1), a}, {*lane}) : nullptr;
    }
    default: return nullptr;
  }
}

}  // namespace spry::ir
