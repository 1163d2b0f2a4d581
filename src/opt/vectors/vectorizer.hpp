// What the rewrites of `vectorize` share. They run after the rounds, so they keep the use counts
// exact and erase what they free, and no other step needs to run again.
#pragma once

#include "analysis/pointers.hpp"
#include "opt/context.hpp"

namespace spry::opt {

/// The flags that say how a number is computed.
inline constexpr unsigned kPrecisionFlags = ir::kRelaxedPrecision | ir::kNoContraction;
/// An instruction with one of these is left as it is.
inline constexpr unsigned kSpecialFlags = ir::kNonUniform | ir::kDecorated;

/// A driver may let an undefined lane spoil the others, so such a scalar joins no new vector.
inline bool may_spoil(const ir::Inst* scalar) { return scalar->op == Op::Undef; }

class CountingEditor {
 public:
  CountingEditor(Context& of, ir::Function& function)
      : context(of), module(of.module), function_(function), freed_(of.scratch) {}

  Context& context;
  ir::Module& module;

  /// Makes Inst::uses exact. Most functions have nothing to rewrite, and never ask.
  void count();
  /// Whether a rewrite may begin.
  bool begin() { return context.fuel.spend() && (count(), changed_ = true); }
  /// Call at the end. Gives whether anything changed.
  bool finish();

  ir::Inst* insert(ir::Inst* position, Op op, ir::Inst* type, ir::Span<ir::Inst*> args,
                   ir::Span<uint32_t> literals = {}, unsigned flags = 0);
  void rewrite(ir::Inst* inst, Op op, ir::Span<ir::Inst*> args, ir::Span<uint32_t> literals = {});
  void replace(ir::Inst* inst, ir::Inst* value);
  /// Its result, if it has one, must be unused.
  void erase(ir::Inst* inst);

 private:
  void release(ir::Insts values);

  ir::Function& function_;
  Vec<ir::Inst*> freed_;
  uint32_t erased_ = 0;  // a mark, once the uses are counted
  bool changed_ = false;
};

/// Before `position`, makes a composite of `members` in the fewest instructions.
ir::Inst* gather(CountingEditor& editor, ir::Inst* position, ir::Inst* type, ir::Insts members);
/// For a construct of a vector: computes neighbouring lanes together.
void join_lanes(CountingEditor& editor, ir::Inst* construct);

/// Products with a part of a matrix.
class MatrixParts {
 public:
  explicit MatrixParts(CountingEditor& editor) : editor_(editor) {}

  /// For an OpMatrixTimesVector.
  void keep_rows(ir::Inst* product);
  /// For a shuffle of an OpVectorTimesMatrix.
  void drop_columns(ir::Inst* shuffle);

 private:
  ir::Inst* first_columns(ir::Inst* matrix, uint32_t count);

  CountingEditor& editor_;
  ir::Inst* first_of_two_ = nullptr;  // products with one matrix
  // What `first_columns` last took and gave.
  ir::Inst* cut_ = nullptr;
  ir::Inst* narrowed_ = nullptr;
};

/// Joins the loads, or the stores, of all of a composite's members within a block.
class MemberAccesses {
 public:
  explicit MemberAccesses(CountingEditor& editor) : editor_(editor) {}

  /// Takes a load or a store.
  void visit(ir::Inst* access) {
    if (count_ > 0 || is_member(access->arg(0))) add(access);
  }
  /// At the end of a block, and at anything else that may touch memory.
  void interrupt() { count_ = 0; }

 private:
  static constexpr size_t kMaxGroups = 4;

  struct Group {
    ir::Inst* first;
    ir::Inst* type;
    analysis::Region region;
    uint32_t missing;  // a bit for each member
    ir::Inst* members[ir::kMaxLanes];
  };

  /// Reflection tells which members of a block are used by their chains, so those do not count.
  static bool is_member(const ir::Inst* pointer) {
    return pointer->is(ir::kChain) &&
           (pointer->arg_count > 2 || !ir::pointee_of(pointer->arg(0))->has(ir::kBlock));
  }
  void add(ir::Inst* access);
  /// Whether the access is to a member that the group still lacks.
  static bool takes(const Group& group, const ir::Inst* access);
  void close(Group* group);
  void close_overlapping(const ir::Inst* access, analysis::Region region);
  ir::Inst* whole_pointer(const Group& group, ir::Inst* position);
  void join_loads(const Group& group);
  void join_stores(const Group& group, ir::Inst* last);

  CountingEditor& editor_;
  Group groups_[kMaxGroups];
  size_t count_ = 0;
};

}  // namespace spry::opt
