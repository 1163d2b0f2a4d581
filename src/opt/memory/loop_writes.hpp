// What each loop may write. It is worked out on demand, as few loads ever ask.
#pragma once

#include "analysis/pointers.hpp"
#include "opt/context.hpp"

namespace spry::opt {

class LoopWrites {
 public:
  explicit LoopWrites(Context& context) : context_(context) {}

  /// Whether what `pointer` points to may change while the loop runs.
  bool may_change(const ir::Block* header, ir::Inst* pointer, analysis::Region region);

 private:
  static constexpr size_t kMaxStores = 16;

  struct Summary {
    const ir::Inst* stores[kMaxStores];
    size_t store_count = 0;
    bool is_complete = false;  // they are all that it does
  };

  void summarize(const ir::Block* header, Summary& summary) const;
  bool holds_wait(const ir::Block* header);

  Context& context_;
  std::span<Summary*> summaries_;  // by the header's index
  /// By block: how many headers of waiting loops come before it.
  std::span<uint32_t> waits_before_;
};

}  // namespace spry::opt
