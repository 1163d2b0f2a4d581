// The Vulkan device behind lavapipe.hpp, and the objects that a run makes on it.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <set>
#include <vector>

#include "spry/enums.generated.hpp"

namespace spry::test::lavapipe {

/// Throws std::runtime_error, as all failures inside the runner do.
void check(VkResult result, const char* call);

template <class T>
uint32_t count(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

struct Device {
  VkDevice handle = nullptr;
  VkQueue queue = nullptr;
  VkPhysicalDeviceMemoryProperties memory = {};
  /// The capabilities whose features it does not have.
  std::set<Capability> lacks;
};

/// Opens it on the first call, with all its features for shaders on.
const Device& the_device();

/// Destroys what it made, in reverse order.
class Objects {
 public:
  explicit Objects(const Device& owner) : device(owner.handle), memory_(owner.memory) {}
  Objects(const Objects&) = delete;
  ~Objects() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  }

  template <class Handle>
  Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    cleanups_.emplace_back([this, destroy, handle] { destroy(device, handle, nullptr); });
    return handle;
  }

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = nullptr;
    check(create(device, &info, nullptr, &handle), "making a Vulkan object");
    return own(handle, destroy);
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted);

  VkDevice device;

 private:
  const VkPhysicalDeviceMemoryProperties& memory_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace spry::test::lavapipe
