// The buffers, images and descriptors of one run.
#pragma once

#include "support/lavapipe.hpp"
#include "support/lavapipe_device.hpp"

namespace spry::test::lavapipe {

inline constexpr VkFormat kWordsFormat = VK_FORMAT_R32G32B32A32_UINT;

class Resources {
 public:
  /// The words of an image travel through a buffer too.
  struct Resource {
    const Buffer* given = nullptr;
    VkBuffer buffer = nullptr;
    uint32_t* mapped = nullptr;
    VkImage image = nullptr;
    VkImageView view = nullptr;
    uint32_t side = 0;
    VkSampler sampler = nullptr;
  };

  Resources(Objects& objects, const Dispatch& dispatch);

  VkPipelineLayout layout() const { return layout_; }
  /// The first of that kind, which the dispatch must have.
  const Resource& find(Buffer::Kind kind) const;

  /// Fills the images, and binds everything.
  void record_start(VkCommandBuffer commands, VkPipelineBindPoint point) const;
  /// Brings the images back.
  void record_end(VkCommandBuffer commands) const;
  Contents contents() const;

 private:
  using Set = std::map<uint32_t, std::vector<const Resource*>>;

  void add_buffer(Resource& resource);
  void add_image(Resource& resource);
  void add_sampler(Resource& resource);
  void describe(const Set& set);

  Objects& objects_;
  std::vector<uint32_t> push_constants_;
  std::vector<Resource> resources_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  std::vector<VkDescriptorSet> sets_;
  VkPipelineLayout layout_ = nullptr;
};

}  // namespace spry::test::lavapipe
