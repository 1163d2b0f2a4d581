// Takes each extract past all the inserts that do not touch what it selects. The emitter's rule
// walks back only so far, which on a long chain would take a round for each stretch.
//
// The inserts form trees, each a child of the composite that it changes. A walk of a tree keeps,
// for each place, the latest insert there and the latest one somewhere inside it.
#include <unordered_map>
#include <utility>

#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// A path's hash. If two collide, an extract only stops early.
using Place = uint64_t;
Place member_of(Place place, uint32_t index) { return (place + index + 1) * 0x9e3779b97f4a7c15; }
Place inside(Place place) { return ~place; }

class ChainWalker {
 public:
  explicit ChainWalker(Context& context) : context_(context) {}

  bool run(const Function& function) {
    Vec<Inst*> roots(context_.scratch);
    for (Inst* inst : function.insts()) {
      if (!is_link(inst) && inst->op != Op::CompositeExtract) continue;
      Inst* base = inst->arg(is_link(inst));
      if (is_link(base)) {
        Vec<Inst*>* users = users_.find(base);
        (users ? *users : users_.set(base, Vec<Inst*>(context_.scratch))).push_back(inst);
      } else if (is_link(inst)) {
        roots.push_back(inst);
      }
    }
    for (Inst* root : roots) walk(root);
    return changed_;
  }

 private:
  struct Change {
    Inst* insert;
    Place place;
    uint32_t earlier;  // the number of the change before it there
  };

  static bool is_link(const Inst* inst) {
    return inst->op == Op::CompositeInsert && !inst->has(kDecorated) && inst->literal_count;
  }

  void walk(Inst* root) {
    Vec<std::pair<Inst*, uint32_t>> stack(context_.scratch);  // with how many changes precede it
    for (stack.push_back({root, 0}); !stack.empty();) {
      const auto [inst, count] = stack.pop_back();
      while (changes_.size() > count) {
        const Change undone = changes_.pop_back();
        latest_[undone.place] = undone.earlier;
      }
      if (!is_link(inst)) {
        shorten(inst, root->arg(1));
        continue;
      }
      Place place = 0;
      for (const uint32_t index : inst->literals()) {
        note(inst, inside(place));
        place = member_of(place, index);
      }
      note(inst, place);
      if (const Vec<Inst*>* users = users_.find(inst)) {
        for (Inst* user : *users) stack.push_back({user, changes_.size()});
      }
    }
  }

  /// Changes are numbered from one.
  void note(Inst* insert, Place place) {
    changes_.push_back({insert, place, std::exchange(latest_[place], changes_.size() + 1)});
  }

  void shorten(Inst* extract, Inst* original) {
    Place place = 0;
    uint32_t last = 0;
    for (const uint32_t index : extract->literals())
      last = std::max(last, latest_[place = member_of(place, index)]);
    last = std::max(last, latest_[inside(place)]);
    Inst* source = last ? changes_[last - 1].insert : original;
    if (source == extract->arg(0) || !context_.fuel.spend()) return;
    extract->set_arg(0, source);
    changed_ = true;
  }

  Context& context_;
  InstMap<Vec<Inst*>> users_{context_.module, context_.scratch};
  Vec<Change> changes_{context_.scratch};  // on the way from the root
  std::unordered_map<Place, uint32_t> latest_;
  bool changed_ = false;
};

}  // namespace

bool skip_inserts(Context& context, Function& function) {
  return std::exchange(function.has_long_inserts, false) && ChainWalker(context).run(function);
}

}  // namespace spry::opt
