// Callers make a new Optimizer for each module, while spry's tools are quick because they keep
// their memory. So a call borrows its tools from a pool that the process shares.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace spry::compat {

/// It takes no lock, so a consumer may call the library, and a program may fork. It is emptied at
/// exit or when the library is unloaded, and after that it keeps nothing.
template <class Tools>
class Pool {
 public:
  static std::unique_ptr<Tools> take() {
    for (std::atomic<Tools*>& slot : slots_) {
      if (!slot.load(std::memory_order_relaxed)) continue;
      if (Tools* tools = slot.exchange(nullptr)) return std::unique_ptr<Tools>(tools);
    }
    return std::make_unique<Tools>();
  }

  /// `words` is the size of the module that they worked on.
  static void give_back(std::unique_ptr<Tools> tools, size_t words = 0) {
    if (words > kMaxWords || is_closed_) return;
    static const Closer closer;
    Tools* const kept = tools.release();
    for (std::atomic<Tools*>& slot : slots_) {
      if (Tools* none = nullptr; slot.compare_exchange_strong(none, kept)) return;
    }
    delete kept;
  }

 private:
  /// The memory for a larger module is too much to hold on to.
  static constexpr size_t kMaxWords = size_t{1} << 18;

  struct Closer {
    ~Closer() {
      is_closed_ = true;
      for (std::atomic<Tools*>& slot : slots_) delete slot.exchange(nullptr);
    }
  };

  // These have no destructors, so a call from another static object's destructor is safe.
  static inline std::atomic<Tools*> slots_[64] = {};
  static inline std::atomic<bool> is_closed_ = false;
};

}  // namespace spry::compat
