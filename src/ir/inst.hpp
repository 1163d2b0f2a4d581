// The optimizer's IR: instructions, blocks and functions, all in their module's arena.
//
// There are no use lists. Replacing a value leaves a forwarding pointer, which `arg` follows, so
// replacing all uses takes constant time.
//
// Unvalidated input must not crash a pass. So no accessor gives null or reads out of range: what
// is not there is the module's "none" instruction, an OpNop whose type and arguments are itself.
#pragma once

#include <cstdint>
#include <span>

#include "ir/traits.hpp"
#include "support/arena.hpp"
#include "support/prefetch.hpp"

namespace spry::ir {

struct Block;
struct Function;
struct Inst;

using Insts = std::span<Inst* const>;
using Literals = std::span<const uint32_t>;

/// A summary of decorations, and other facts about one instruction.
enum Flag : uint32_t {
  // On values these three decorations exist only as flags; the writer makes them again.
  kRelaxedPrecision = 1 << 0,
  kNoContraction = 1 << 1,
  kNonUniform = 1 << 2,
  kDecorated = 1 << 3,  // has some other decoration, in `annotations`
  // On a type these two also hold if they do for anything inside it.
  kVolatile = 1 << 4,
  kCoherent = 1 << 5,
  kBlock = 1 << 6,
  kBufferBlock = 1 << 7,
  kPinned = 1 << 8,     // an unknown instruction may name it: it stays, and keeps its id
  kTemporary = 1 << 9,  // a variable that a pass made for promotion to remove
  kHasResult = 1 << 10,
  kInterleaved = 1 << 11,  // its literals are not in one run; see `literal_positions`
  kWaiting = 1 << 12,      // a global that the writer holds back until its operands are out
  // A type that holds 8- or 16-bit numbers which the module may only load, store and convert.
  kStorageOnly = 1 << 13,
  kHoldsOpaque = 1 << 14,  // an aggregate type with a part that is not plain data
  kLacksNull = 1 << 15,    // an aggregate type with a part that has no OpConstantNull
  /// A zero or an OpUndef that a pass put where nothing reads it, so rules may take it for any
  /// value. Any other OpUndef may be read, and shaders count on drivers to give zero: no rule
  /// assumes a value for it.
  kDontCare = 1 << 16,

  kDecorationFlags = kRelaxedPrecision | kNoContraction | kNonUniform | kDecorated,
  kIdentityFlags = kDecorationFlags | kDontCare,  // values that differ in these are not equal
};

inline constexpr std::pair<Flag, Decoration> kFlagDecorations[] = {
    {kRelaxedPrecision, Decoration::RelaxedPrecision},
    {kNoContraction, Decoration::NoContraction},
    {kNonUniform, Decoration::NonUniform}};

/// The flag that stands in for a decoration on a value, or zero.
constexpr unsigned flag_in_place_of(Decoration kind) {
  for (const auto& [flag, decoration] : kFlagDecorations) {
    if (decoration == kind) return flag;
  }
  return 0;
}

/// An instruction, and the type, value or label that it defines. Its <id> operands are `args`, and
/// all others are `literals`, each in their order: OpSwitch has the selector and the labels in one
/// and the case values in the other.
struct Inst {
  Op op : 16 = Op::Nop;
  uint16_t traits = 0;
  uint32_t flags = 0;

  Inst* replacement = nullptr;
  uint32_t mark = 0;  // for the running pass; see Module::new_mark

 private:
  friend class Slots;
  mutable uint32_t slot_ = 0;  // see side_tables.hpp

 public:
  Block* block = nullptr;  // null outside functions; a label's is the block that it names
  Inst* type = nullptr;
  Inst** operands = nullptr;  // the arguments; the literals lie just before them
  uint16_t arg_count = 0;
  uint16_t literal_count = 0;
  uint16_t args_before_literals = 0;
  uint16_t uses = 0;  // as last counted by dead-code removal; saturates
  Inst* prev = nullptr;
  Inst* next = nullptr;
  /// Its names and decorations, without their target, linked by `next`. Copies share the list.
  Inst* annotations = nullptr;
  uint32_t id = 0;        // in the input; zero for a new one
  uint32_t location = 0;  // its line and scope: an index into Module::locations

  bool is(unsigned all_traits) const { return (traits & all_traits) == all_traits; }
  bool has(unsigned any_flag) const { return (flags & any_flag) != 0; }
  void set(unsigned flag) { flags |= flag; }
  void clear(unsigned flag) { flags &= ~flag; }

  Inst* none() const { return type->type; }
  /// What stands for it now.
  Inst* resolved() { return replacement ? follow_replacements() : this; }

  Inst* arg(size_t i) const {
    if (i >= arg_count) return none();
    Inst*& operand = operands[i];
    if (operand->replacement) operand = operand->follow_replacements();
    return operand;
  }
  std::span<Inst*> args() const {
    for (Inst*& operand : std::span(operands, arg_count)) {
      if (operand->replacement) operand = operand->follow_replacements();
    }
    return {operands, arg_count};
  }
  /// For range-for: quicker than `args`, as it makes one pass.
  struct ArgRange {
    Inst** at;
    Inst** last;

    Inst* operator*() const {
      return (*at)->replacement ? *at = (*at)->follow_replacements() : *at;
    }
    void operator++() { ++at; }
    bool operator!=(std::nullptr_t) const { return at != last; }
    ArgRange begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
  };
  ArgRange each_arg() const { return {operands, operands + arg_count}; }
  /// Visits each argument, some twice and in no order. It has no branch on whether there are one or
  /// two, which a sweep would often mispredict.
  [[gnu::always_inline]] void touch_args(auto visit) const {
    if (arg_count == 0) return;
    visit(*ArgRange{operands});
    visit(*ArgRange{operands + arg_count - 1});
    for (size_t i = 2; i < arg_count; ++i) visit(*ArgRange{operands + i - 1});
  }
  void set_arg(size_t i, Inst* value) const {
    assert(i < arg_count);
    operands[i] = value;
  }

  std::span<uint32_t> literals() const {
    return {reinterpret_cast<uint32_t*>(operands) - literal_count, literal_count};
  }
  uint32_t literal(size_t i) const { return i < literal_count ? literals()[i] : 0; }
  /// With kInterleaved: for each literal, how many arguments come before it.
  std::span<uint32_t> literal_positions() const {
    return {literals().data() - literal_count, literal_count};
  }

  void set_op(Op new_op) {
    op = new_op;
    traits = traits_of(new_op);
  }

 private:
  Inst* follow_replacements();
};

/// A doubly linked list. While iterating, the current instruction may be removed or moved, and
/// instructions inserted next to it are not visited.
struct InstList {
  Inst* first = nullptr;
  Inst* last = nullptr;

  /// Before `position`, or at the end if that is null.
  void insert(Inst* position, Inst* inst) {
    inst->next = position;
    inst->prev = position ? position->prev : last;
    (inst->prev ? inst->prev->next : first) = inst;
    (position ? position->prev : last) = inst;
  }
  void push_back(Inst* inst) { insert(nullptr, inst); }
  void remove(Inst* inst) {
    (inst->prev ? inst->prev->next : first) = inst->next;
    (inst->next ? inst->next->prev : last) = inst->prev;
  }

  template <bool kPhisOnly>
  struct Iterator {
    Inst* current;
    Inst* following;

    explicit Iterator(Inst* inst) : current(inst), following(inst ? inst->next : nullptr) {}
    Inst* operator*() const { return current; }
    void operator++() {
      prefetch_after(current);
      *this = Iterator(following);
    }
    bool operator!=(std::nullptr_t) const {
      return current && (!kPhisOnly || current->op == Op::Phi);
    }
    Iterator begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
  };
  Iterator<false> begin() const {
    prefetch_after(this);  // the blocks to come
    return Iterator<false>(first);
  }
  std::nullptr_t end() const { return nullptr; }
};

/// Whether one of its arguments has the `mark`.
[[gnu::always_inline]] inline bool names_any(const Inst* inst, uint32_t mark) {
  bool any = false;
  inst->touch_args([&](const Inst* arg) { any |= arg->mark == mark; });
  return any;
}

inline bool is_variable(const Inst* inst) {
  return inst->op == Op::Variable || inst->op == Op::UntypedVariableKHR;
}

/// The first instruction from `inst` on that is no variable.
inline Inst* skip_variables(Inst* inst) {
  while (is_variable(inst)) inst = inst->next;
  return inst;
}

struct Block {
  Inst* label = nullptr;
  InstList insts;         // phis first, and the terminator last
  Inst* merge = nullptr;  // OpSelectionMerge or OpLoopMerge, which is not in the list
  Function* function = nullptr;

  // The rest is filled in by analysis::normalize_cfg.
  std::span<Block*> preds;  // distinct, in order; unreachable ones too
  Block* idom = nullptr;
  /// The header of the innermost construct around it. A header is not around itself.
  Block* construct = nullptr;
  /// The header of the innermost loop around it, likewise.
  Block* loop = nullptr;
  Block* merge_of = nullptr;     // the header that names it as merge block
  Block* continue_of = nullptr;  // the header that names it as continue target
  uint32_t index = 0;            // in Function::blocks
  uint32_t depth = 0;            // how many constructs are around it
  // Its subtree is [dom_begin, dom_end) in a preorder walk of the dominator tree.
  uint32_t dom_begin = 0;
  uint32_t dom_end = 0;
  bool reachable = false;
  bool in_continue = false;  // inside a continue construct, at any depth
  Block* few_preds[2] = {};  // where `preds` lie while they fit

  Inst* terminator() const { return insts.last; }
  InstList::Iterator<true> phis() const {
    prefetch_after(this);
    prefetch_after(insts.first);
    return InstList::Iterator<true>(insts.first);
  }
  Inst* first_non_phi() const {
    Inst* inst = insts.first;
    while (inst->op == Op::Phi) inst = inst->next;
    return inst;
  }

  /// The labels that it branches to; one may be there more than once.
  std::span<Inst*> targets() const {
    const Inst* branch = terminator();
    if (branch->op == Op::Branch) return branch->args();
    if (branch->op != Op::BranchConditional && branch->op != Op::Switch) return {};
    return branch->args().subspan(1);
  }

  bool is_loop_header() const { return merge && merge->op == Op::LoopMerge; }
  Block* merge_block() const { return merge->arg(0)->block; }
  Block* continue_target() const { return merge->arg(1)->block; }
  /// The innermost loop that its instructions run in: itself, if it is a loop header.
  Block* own_loop() { return is_loop_header() ? this : loop; }

  bool dominates(const Block* other) const {
    return dom_begin <= other->dom_begin && other->dom_begin < dom_end;
  }

  /// Before `position`, or at the end if that is null.
  Inst* insert(Inst* position, Inst* inst) {
    inst->block = this;
    insts.insert(position, inst);
    return inst;
  }
};

struct Function {
  explicit Function(Arena& arena) : blocks(arena) {}

  Inst* inst = nullptr;  // the OpFunction
  InstList parameters;
  Vec<Block*> blocks;  // the entry first; empty for a declaration and for a frozen function
  /// A function that holds something unknown is frozen: its body is this plain list, and no pass
  /// touches it.
  InstList frozen_body;
  uint32_t index = 0;  // in Module::functions

  // Filled in by analysis::normalize_cfg. A pass that changes an edge calls `invalidate_cfg`.
  bool cfg_valid = false;
  bool has_loops = false;
  uint32_t depth = 0;  // of its deepest block
  /// Every cycle and every divergence has a merge instruction, as shaders must.
  bool structured = false;

  /// An extract gave up on a chain of inserts; opt::skip_inserts takes it from there.
  bool has_long_inserts = false;

  /// For range-for over the instructions of all blocks. What InstList allows is allowed here too.
  struct InstRange {
    Block** block;
    Block** last;
    InstList::Iterator<false> at{nullptr};
    Inst* operator*() const { return *at; }
    void operator++() { ++at; }
    bool operator!=(std::nullptr_t) {
      while (!at.current && block != last) at = (*block++)->insts.begin();
      return at.current != nullptr;
    }
    InstRange begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
  };
  InstRange insts() const { return {blocks.begin(), blocks.end()}; }

  Block* entry() const { return blocks[0]; }
  bool has_body() const { return !blocks.empty(); }
  void invalidate_cfg() { cfg_valid = false; }

  /// Adds a block at the end of the list; analysis::normalize_cfg puts it in order.
  Block* adopt(Block* block) {
    block->function = this;
    block->index = blocks.size();
    invalidate_cfg();
    return blocks.push_back(block);
  }
};

/// Takes an instruction out of its block.
inline void erase(Inst* inst) { inst->block->insts.remove(inst); }

/// Makes every use of `inst`, which is in a block, a use of `value`, and erases `inst`.
inline void replace(Inst* inst, Inst* value) {
  assert(value->resolved() != inst);
  inst->replacement = value;
  erase(inst);
}

inline void move_before(Inst* position, Inst* inst) {
  erase(inst);
  position->block->insert(position, inst);
}

}  // namespace spry::ir
