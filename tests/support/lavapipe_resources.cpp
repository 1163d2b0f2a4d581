#include "support/lavapipe_resources.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace spry::test::lavapipe {
namespace {

using Kind = Buffer::Kind;

constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

std::optional<VkDescriptorType> descriptor_type(Kind kind) {
  switch (kind) {
    case Kind::Storage: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case Kind::Uniform: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Kind::StorageImage: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case Kind::Texture: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case Kind::Sampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case Kind::TextureAndSampler: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    default: return std::nullopt;
  }
}

/// Zero if it is no image.
VkImageUsageFlags image_usage(Kind kind) {
  switch (kind) {
    case Kind::StorageImage: return VK_IMAGE_USAGE_STORAGE_BIT;
    case Kind::Texture:
    case Kind::TextureAndSampler: return VK_IMAGE_USAGE_SAMPLED_BIT;
    case Kind::StageOutput: return VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    default: return 0;
  }
}

VkBufferImageCopy all_texels(uint32_t side) {
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {side, side, 1}};
}

/// Whatever comes next, on the device or on the host, sees all that was written.
void wait_for_writes(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_MEMORY_WRITE_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

Resources::Resources(Objects& objects, const Dispatch& dispatch)
    : objects_(objects), push_constants_(dispatch.push_constants) {
  for (const Buffer& given : dispatch.buffers) {
    Resource& resource = resources_.emplace_back(Resource{&given});
    add_buffer(resource);
    if (image_usage(given.kind)) add_image(resource);
    if (given.kind == Kind::Sampler || given.kind == Kind::TextureAndSampler) add_sampler(resource);
  }
  std::vector<Set> sets;
  for (const Resource& resource : resources_) {
    const Buffer& given = *resource.given;
    if (!descriptor_type(given.kind)) continue;
    sets.resize(std::max(count(sets), given.set + 1));
    sets[given.set][given.binding].push_back(&resource);
  }
  for (const Set& set : sets) describe(set);
  const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, 4 * count(push_constants_)};
  layout_ = objects_.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = count(set_layouts_),
                           .pSetLayouts = set_layouts_.data(),
                           .pushConstantRangeCount = range.size != 0,
                           .pPushConstantRanges = &range});
}

const Resources::Resource& Resources::find(Kind kind) const {
  for (const Resource& resource : resources_) {
    if (resource.given->kind == kind) return resource;
  }
  throw std::runtime_error("a vertex or fragment shader needs a StageInput and a StageOutput");
}

void Resources::add_buffer(Resource& resource) {
  const Buffer& given = *resource.given;
  VkDevice device = objects_.device;
  resource.buffer = objects_.make(
      vkCreateBuffer, vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
       .size = 4 * std::max<size_t>(given.words.size(), 1),
       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, resource.buffer, &needs);
  VkDeviceMemory memory = objects_.allocate(
      needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, resource.buffer, memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  resource.mapped = static_cast<uint32_t*>(mapped);
  std::ranges::copy(given.words, resource.mapped);

  if (!given.address_at) return;
  const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          resource.buffer};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(device, &info);
  push_constants_.resize(std::max(count(push_constants_), *given.address_at + 2));
  std::memcpy(&push_constants_[*given.address_at], &address, sizeof address);
}

void Resources::add_image(Resource& resource) {
  const VkImageUsageFlags usage = image_usage(resource.given->kind);
  const VkFormat format =
      usage == VK_IMAGE_USAGE_SAMPLED_BIT ? VK_FORMAT_R32G32B32A32_SFLOAT : kWordsFormat;
  resource.side = static_cast<uint32_t>(std::sqrt(count(resource.given->words) / 4.0));
  resource.image = objects_.make(
      vkCreateImage, vkDestroyImage,
      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
       .imageType = VK_IMAGE_TYPE_2D,
       .format = format,
       .extent = {resource.side, resource.side, 1},
       .mipLevels = 1,
       .arrayLayers = 1,
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(objects_.device, resource.image, &needs);
  check(vkBindImageMemory(objects_.device, resource.image, objects_.allocate(needs, 0), 0),
        "vkBindImageMemory");
  resource.view = objects_.make(vkCreateImageView, vkDestroyImageView,
                                {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                 .image = resource.image,
                                 .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                 .format = format,
                                 .subresourceRange = kWholeImage});
}

void Resources::add_sampler(Resource& resource) {
  const auto mode = VkSamplerAddressMode(resource.given->words.at(0) % 3);
  resource.sampler = objects_.make(
      vkCreateSampler, vkDestroySampler,
      {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .addressModeU = mode, .addressModeV = mode});
}

void Resources::describe(const Set& set) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const auto& [binding, members] : set) {
    const VkDescriptorType type = *descriptor_type(members[0]->given->kind);
    bindings.push_back({binding, type, count(members), VK_SHADER_STAGE_ALL});
    sizes.push_back({type, count(members)});
  }
  set_layouts_.push_back(
      objects_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                     .bindingCount = count(bindings),
                     .pBindings = bindings.data()}));
  VkDescriptorPool pool = objects_.make(
      vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, count(sizes), sizes.data()});
  const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                            pool, 1, &set_layouts_.back()};
  check(vkAllocateDescriptorSets(objects_.device, &info, &sets_.emplace_back()),
        "vkAllocateDescriptorSets");
  for (const VkDescriptorSetLayoutBinding& binding : bindings) {
    // The descriptor's type says which of the two lists counts.
    std::vector<VkDescriptorBufferInfo> buffers;
    std::vector<VkDescriptorImageInfo> images;
    for (const Resource* member : set.at(binding.binding)) {
      buffers.push_back({member->buffer, 0, VK_WHOLE_SIZE});
      images.push_back({member->sampler, member->view, VK_IMAGE_LAYOUT_GENERAL});
    }
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = sets_.back(),
                                        .dstBinding = binding.binding,
                                        .descriptorCount = binding.descriptorCount,
                                        .descriptorType = binding.descriptorType,
                                        .pImageInfo = images.data(),
                                        .pBufferInfo = buffers.data()};
    vkUpdateDescriptorSets(objects_.device, 1, &write, 0, nullptr);
  }
}

void Resources::record_start(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  for (const Resource& resource : resources_) {
    if (!resource.image) continue;
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = resource.image,
                                          .subresourceRange = kWholeImage};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    const VkBufferImageCopy texels = all_texels(resource.side);
    vkCmdCopyBufferToImage(commands, resource.buffer, resource.image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &texels);
  }
  wait_for_writes(commands);
  if (!sets_.empty()) {
    vkCmdBindDescriptorSets(commands, point, layout_, 0, count(sets_), sets_.data(), 0, nullptr);
  }
  if (!push_constants_.empty()) {
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_ALL, 0, 4 * count(push_constants_),
                       push_constants_.data());
  }
}

void Resources::record_end(VkCommandBuffer commands) const {
  wait_for_writes(commands);
  for (const Resource& resource : resources_) {
    if (!resource.image) continue;
    const VkBufferImageCopy texels = all_texels(resource.side);
    vkCmdCopyImageToBuffer(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, resource.buffer, 1,
                           &texels);
  }
  wait_for_writes(commands);
}

Contents Resources::contents() const {
  Contents contents;
  for (const Resource& resource : resources_) {
    contents.emplace_back(resource.mapped, resource.mapped + resource.given->words.size());
  }
  return contents;
}

}  // namespace spry::test::lavapipe
