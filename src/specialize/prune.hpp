// One run at the prune level.
#pragma once

#include "specialize/flow.hpp"
#include "specialize/fold.hpp"

namespace spry::specialize {

/// Keeps its memory between runs.
class Pruner {
 public:
  explicit Pruner(const SpecializerOptions& options) : options_(options) {}

  /// Writes in the host's byte order.
  Result<void> run(const Form& form, Values values, std::span<const KnownBytes> known,
                   std::vector<uint32_t>& out);

 private:
  /// What Slot::mark may hold above the epoch.
  enum Mark : uint32_t {
    kAwaited,  // not live yet, and other nodes wait for it
    kLive,
    kPatched,  // live, and some operand has been replaced
  };
  struct Waiter {
    const Node* node;
    uint32_t next;
  };
  struct LiveFunction {
    uint32_t index;
    uint32_t first_run;
    uint32_t end_run;
  };

  bool is_live(uint32_t index) { return variant_.slot(index).mark >= live_; }
  void make_room_for_work();
  void mark(const Node& node);
  bool use(uint32_t index);
  void mark_roots(std::span<const uint32_t> roots);
  void mark_unset_constants();
  void mark_notes(const Node& node);
  void propagate(const Node& node);
  void propagate_all();
  void describe(const Node& node);
  void forget_the_dead();
  void enter(uint32_t function);
  void wait(const Node& node);
  void list_declaration(const Node& node);
  Result<void> check_array_lengths();
  Result<void> check_array_limits();

  void write_declarations();
  void write_entry_point(const Node& node);
  void write_live(Run run);
  void write(const Node& node);
  uint32_t* append(const uint32_t* words, size_t count);
  void grow_output(size_t count);

  const SpecializerOptions& options_;
  Variant variant_;
  Flow flow_{variant_};
  const Form* form_ = nullptr;
  std::span<const KnownBytes> known_;
  unsigned left_out_ = 0;  // the flags of what is not wanted

  size_t live_ = 0;                // the epoch's kLive, in a type that no store to a mark can alias
  std::vector<const Node*> work_;  // a stack, with room for every node
  const Node** work_end_ = nullptr;
  std::vector<uint32_t> woken_;         // live nodes whose waiters are not marked yet
  std::vector<uint32_t> first_waiter_;  // by node; counts if that is awaited
  std::vector<Waiter> waiters_;
  std::vector<const Node*> descriptions_;  // the live nodes with kDescribes
  std::vector<uint64_t> declared_;         // a bit for each live declaration
  std::vector<LiveFunction> functions_;
  std::vector<Run> runs_;

  std::vector<uint32_t>* out_ = nullptr;
  // What is still free of it; it is longer than the output while it is being filled.
  uint32_t* at_ = nullptr;
  uint32_t* end_ = nullptr;
};

}  // namespace spry::specialize
