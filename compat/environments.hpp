// spv_target_env, by the names that spry::Environment takes.
#pragma once

#include <iterator>
#include <string_view>

#include "spirv-tools/libspirv.h"
#include "spry/environment.hpp"

namespace spry::compat {

struct TargetEnv {
  std::string_view name;
  const char* description;
};

/// In the order of the enum.
inline constexpr TargetEnv kTargetEnvs[] = {
    {"spv1.0", "SPIR-V 1.0"},
    {"vulkan1.0", "SPIR-V 1.0 (under Vulkan 1.0 semantics)"},
    {"spv1.1", "SPIR-V 1.1"},
    {"opencl2.1", "SPIR-V 1.0 (under OpenCL 2.1 Full Profile semantics)"},
    {"opencl2.2", "SPIR-V 1.2 (under OpenCL 2.2 Full Profile semantics)"},
    {"opengl4.0", "SPIR-V 1.0 (under OpenGL 4.0 semantics)"},
    {"opengl4.1", "SPIR-V 1.0 (under OpenGL 4.1 semantics)"},
    {"opengl4.2", "SPIR-V 1.0 (under OpenGL 4.2 semantics)"},
    {"opengl4.3", "SPIR-V 1.0 (under OpenGL 4.3 semantics)"},
    {"opengl4.5", "SPIR-V 1.0 (under OpenGL 4.5 semantics)"},
    {"spv1.2", "SPIR-V 1.2"},
    {"opencl1.2", "SPIR-V 1.0 (under OpenCL 1.2 Full Profile semantics)"},
    {"opencl1.2embedded", "SPIR-V 1.0 (under OpenCL 1.2 Embedded Profile semantics)"},
    {"opencl2.0", "SPIR-V 1.0 (under OpenCL 2.0 Full Profile semantics)"},
    {"opencl2.0embedded", "SPIR-V 1.0 (under OpenCL 2.0 Embedded Profile semantics)"},
    {"opencl2.1embedded", "SPIR-V 1.0 (under OpenCL 2.1 Embedded Profile semantics)"},
    {"opencl2.2embedded", "SPIR-V 1.2 (under OpenCL 2.2 Embedded Profile semantics)"},
    {"spv1.3", "SPIR-V 1.3"},
    {"vulkan1.1", "SPIR-V 1.3 (under Vulkan 1.1 semantics)"},
    {"", ""},  // SPV_ENV_WEBGPU_0 is withdrawn
    {"spv1.4", "SPIR-V 1.4"},
    {"vulkan1.1spv1.4", "SPIR-V 1.4 (under Vulkan 1.1 semantics)"},
    {"spv1.5", "SPIR-V 1.5"},
    {"vulkan1.2", "SPIR-V 1.5 (under Vulkan 1.2 semantics)"},
    {"spv1.6", "SPIR-V 1.6"},
    {"vulkan1.3", "SPIR-V 1.6 (under Vulkan 1.3 semantics)"},
    {"vulkan1.4", "SPIR-V 1.6 (under Vulkan 1.4 semantics)"},
};
static_assert(std::size(kTargetEnvs) == SPV_ENV_MAX);

inline TargetEnv target_env(spv_target_env env) {
  return kTargetEnvs[size_t(env) < std::size(kTargetEnvs) ? env : SPV_ENV_WEBGPU_0];
}

/// It is not usable if `env` is unknown.
inline Environment environment_of(spv_target_env env) { return Environment(target_env(env).name); }

}  // namespace spry::compat
