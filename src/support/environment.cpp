#include "spry/environment.hpp"

#include "support/strings.hpp"

namespace spry {
namespace {

using Api = Environment::Api;

struct Known {
  std::string_view name;
  Api api;
  uint32_t api_version;
  uint32_t spirv_minor;
};

constexpr Known kKnown[] = {
    {"spv1.0", Api::Universal, 0, 0},  {"spv1.1", Api::Universal, 0, 1},
    {"spv1.2", Api::Universal, 0, 2},  {"spv1.3", Api::Universal, 0, 3},
    {"spv1.4", Api::Universal, 0, 4},  {"spv1.5", Api::Universal, 0, 5},
    {"spv1.6", Api::Universal, 0, 6},  {"vulkan1.0", Api::Vulkan, 10, 0},
    {"vulkan1.1", Api::Vulkan, 11, 3}, {"vulkan1.1spv1.4", Api::Vulkan, 11, 4},
    {"vulkan1.2", Api::Vulkan, 12, 5}, {"vulkan1.3", Api::Vulkan, 13, 6},
    {"vulkan1.4", Api::Vulkan, 14, 6}, {"opengl4.0", Api::OpenGl, 40, 0},
    {"opengl4.1", Api::OpenGl, 41, 0}, {"opengl4.2", Api::OpenGl, 42, 0},
    {"opengl4.3", Api::OpenGl, 43, 0}, {"opengl4.5", Api::OpenGl, 45, 0},
    {"opencl1.2", Api::OpenCl, 12, 0}, {"opencl1.2embedded", Api::OpenClEmbedded, 12, 0},
    {"opencl2.0", Api::OpenCl, 20, 0}, {"opencl2.0embedded", Api::OpenClEmbedded, 20, 0},
    {"opencl2.1", Api::OpenCl, 21, 0}, {"opencl2.1embedded", Api::OpenClEmbedded, 21, 0},
    {"opencl2.2", Api::OpenCl, 22, 2}, {"opencl2.2embedded", Api::OpenClEmbedded, 22, 2},
    {"webgpu", Api::WebGpu, 0, 3},
};

}  // namespace

Environment::Environment(std::string_view name) : name_(name), api_(Api::Unknown) {
  for (const Known& known : kKnown) {
    if (known.name != name) continue;
    api_ = known.api;
    api_version_ = known.api_version;
    spirv_version_ = 0x10000 | known.spirv_minor << 8;
  }
}

Result<void> Environment::usable() const {
  if (api_ != Api::Unknown) return {};
  std::string message = concat("unknown target environment '", name_, "'; the choices are");
  for (const Known& known : kKnown) append(message, " ", known.name);
  return make_error(ErrorCode::Argument, message);
}

Result<void> Environment::takes(uint32_t version) const {
  if (version <= spirv_version_) return {};
  return Error{concat("the module is ", version_name(version), ", but ", name_, " takes at most 1.",
                      spirv_version_ >> 8 & 0xff),
               1};
}

}  // namespace spry
