// Numbers ids, and orders declarations, by content. Like code then has like bytes in every module,
// which a compressor finds when many shaders share a pack.
//
// An id is a hash, or the next free number after it. A declaration's hash covers all that it is
// made of. A local's covers its opcode, type, literals and global operands, and no other local: a
// change then renumbers only the instructions that look the same, and not all that follow from it.
#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "grammar/grammar.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Globals and locals each get at least so many ids. More would hardly compress better, and drivers
/// allocate by the bound.
constexpr uint32_t kLeastIds = 1024;

uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

/// A range of ids. Each taken one points onwards to a free one, with path halving.
class IdRange {
 public:
  IdRange(uint32_t first, uint32_t size) : first_(first), onwards_(size) {
    std::iota(onwards_.begin(), onwards_.end(), 0);
  }

  uint32_t end() const { return first_ + uint32_t(onwards_.size()); }
  /// One must be free.
  uint32_t take(uint64_t hash) {
    auto at = uint32_t(hash % onwards_.size());
    while (onwards_[at] != at) at = onwards_[at] = onwards_[onwards_[at]];
    onwards_[at] = uint32_t((at + 1) % onwards_.size());
    return first_ + at;
  }

 private:
  uint32_t first_;
  std::vector<uint32_t> onwards_;
};

class Canonicalizer {
 public:
  explicit Canonicalizer(Context& context)
      : context_(context), module_(context.module), contents_(module_, context.scratch) {}

  void run() {
    std::vector<Inst*> globals, locals;
    for_each_inst(module_, [&](Inst* inst) {
      if (!inst->block) contents_.set(inst, content_of(inst));
    });
    order_declarations();
    for_each_inst(module_, [&](Inst* inst) {
      // The writer puts a new extended instruction before its users, and knows it by its lack of an
      // id.
      const bool is_new = !inst->block && grammar::is_ext_inst(inst->op) && !inst->id;
      if (inst->has(kHasResult) && !is_new) (inst->block ? locals : globals).push_back(inst);
    });
    const size_t global_count = globals.size() + 1;  // with zero
    const bool has_room =
        round_up(global_count) + round_up(locals.size()) <= context_.options.max_id_bound / 2;
    const auto room_for = [&](size_t count) {
      return uint32_t(has_room ? round_up(count) : count);
    };
    IdRange global_ids(1, room_for(global_count) - 1);
    IdRange local_ids(global_ids.end(), room_for(locals.size()));
    for (Inst* inst : globals) inst->id = global_ids.take(contents_.find(inst)->hash);
    for (Inst* inst : locals) inst->id = local_ids.take(content_of(inst).hash);
    module_.header.bound = local_ids.end();
    module_.keeps_ids = true;
  }

 private:
  struct Content {
    uint64_t hash = 0;
    uint32_t height = 0;  // above all the earlier declarations that it uses
  };

  /// Modules of about one size must get the same range.
  static size_t round_up(size_t count) { return std::max<size_t>(std::bit_ceil(count), kLeastIds); }

  Content content_of(const Inst* inst) const {
    Content content = {uint64_t(inst->op)};
    const auto hash_of = [&](const Inst* used) {
      const Content* known = contents_.find(used);
      if (known) content.height = std::max(content.height, known->height + 1);
      return known ? known->hash : 0;
    };
    const auto add_operands = [&](uint64_t hash, const Inst* user) {
      for (const Inst* arg : user->each_arg()) hash = mix(hash, hash_of(arg));
      for (const uint32_t literal : user->literals()) hash = mix(hash, literal);
      return hash;
    };
    // A variable is known by where it is bound, so that it keeps its id when its block changes.
    const uint64_t type = hash_of(inst->type);
    const bool is_bound = inst->op == Op::Variable && !inst->block && inst->has(kDecorated);
    content.hash = add_operands(mix(content.hash, is_bound ? 0 : type), inst);
    for (const Inst* note = inst->annotations; note; note = note->next) {
      if (!is_name(note)) content.hash += add_operands(0, note);
    }
    return content;
  }

  /// Forward pointers come first. Extended instructions come last, in the order that they had,
  /// which may mean something.
  void order_declarations() {
    std::vector<Inst*> order;
    for (Inst* inst : module_.globals) {
      // Such as one that continues the declaration before it.
      if (!inst->has(kHasResult) && inst->op != Op::TypeForwardPointer) return;
      order.push_back(inst);
    }
    using Key = std::tuple<uint32_t, Op, uint64_t>;
    const auto key = [&](const Inst* inst) {
      if (inst->op == Op::TypeForwardPointer) return Key(0, inst->op, 0);
      if (grammar::is_ext_inst(inst->op)) return Key(UINT32_MAX, Op::ExtInst, 0);
      const Content& content = *contents_.find(inst);
      return Key(1 + content.height, inst->op, content.hash);
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](const Inst* a, const Inst* b) { return key(a) < key(b); });
    module_.globals = {};
    for (Inst* inst : order) module_.globals.push_back(inst);
  }

  Context& context_;
  Module& module_;
  InstMap<Content> contents_;  // of what is outside functions
};

}  // namespace

bool canonicalize_ids(Context& context) {
  if (!context.is_fully_known("renumber ids")) return false;
  Canonicalizer(context).run();
  return true;
}

}  // namespace spry::opt
