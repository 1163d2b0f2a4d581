// Target environments: the client API that a module is meant for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "spry/result.hpp"

namespace spry {

class Environment {
 public:
  enum class Api : uint8_t { Unknown, Universal, Vulkan, OpenGl, OpenCl, OpenClEmbedded, WebGpu };

  /// Plain SPIR-V of the newest version, with no client API's rules.
  Environment() = default;
  /// By its command-line name, such as "vulkan1.2" or "spv1.6". An unknown name makes an
  /// environment that is not usable, and so is everything that is made with it.
  explicit Environment(std::string_view name);

  /// Succeeds if the name was known; the error lists the names that are.
  Result<void> usable() const;

  /// Succeeds unless `version`, a header's word, is too new for it.
  Result<void> takes(uint32_t version) const;

  const std::string& name() const { return name_; }
  Api api() const { return api_; }
  /// The client API's version times ten: 12 for Vulkan 1.2.
  uint32_t api_version() const { return api_version_; }
  /// The newest SPIR-V that it takes, as a header's version word.
  uint32_t spirv_version() const { return spirv_version_; }

  bool operator==(const Environment&) const = default;

 private:
  std::string name_ = "spv1.6";
  Api api_ = Api::Universal;
  uint32_t api_version_ = 0;
  uint32_t spirv_version_ = 0x10600;
};

}  // namespace spry
