// Versions, environments, contexts and diagnostics.
#include <cstdio>
#include <cstring>

#include "environments.hpp"
#include "handles.hpp"

using namespace spry::compat;

const char* spvSoftwareVersionString() { return "v" SPIRV_TOOLS_VERSION "-spry-" SPRY_VERSION; }

const char* spvSoftwareVersionDetailsString() {
  return "spry " SPRY_VERSION ", in place of SPIRV-Tools v" SPIRV_TOOLS_VERSION;
}

const char* spvTargetEnvDescription(spv_target_env env) { return target_env(env).description; }

bool spvParseTargetEnv(const char* text, spv_target_env* env) {
  size_t found = SPV_ENV_UNIVERSAL_1_0;
  size_t longest = 0;
  for (size_t i = 0; text && i < std::size(kTargetEnvs); ++i) {
    const std::string_view name = kTargetEnvs[i].name;
    if (name.size() <= longest || !std::string_view(text).starts_with(name)) continue;
    found = i;
    longest = name.size();
  }
  if (env) *env = spv_target_env(found);
  return longest > 0;
}

bool spvParseVulkanEnv(uint32_t vulkan_version, uint32_t spirv_version, spv_target_env* env) {
  // The enum has Vulkan's from the oldest to the newest.
  for (int i = 0; i < SPV_ENV_MAX; ++i) {
    const spry::Environment known = environment_of(spv_target_env(i));
    const uint32_t version = known.api_version() / 10 << 22 | known.api_version() % 10 << 12;
    if (known.api() == spry::Environment::Api::Vulkan && version >= vulkan_version &&
        known.spirv_version() >= spirv_version) {
      *env = spv_target_env(i);
      return true;
    }
  }
  return false;
}

spv_context spvContextCreate(spv_target_env env) {
  return target_env(env).name.empty() ? nullptr : new spv_context_t{environment_of(env)};
}

void spvContextDestroy(spv_context context) { delete context; }

spv_diagnostic spvDiagnosticCreate(const spv_position position, const char* message) {
  const size_t size = std::strlen(message) + 1;
  auto* diagnostic = new spv_diagnostic_t{*position, new char[size], false};
  std::memcpy(diagnostic->error, message, size);
  return diagnostic;
}

void spvDiagnosticDestroy(spv_diagnostic diagnostic) {
  if (diagnostic) delete[] diagnostic->error;
  delete diagnostic;
}

spv_result_t spvDiagnosticPrint(const spv_diagnostic diagnostic) {
  if (!diagnostic) return SPV_ERROR_INVALID_DIAGNOSTIC;
  const spv_position_t& at = diagnostic->position;
  std::string place;
  if (diagnostic->isTextSource) {
    place = std::to_string(at.line + 1) + ": " + std::to_string(at.column + 1) + ": ";
  } else if (at.index) {
    place = std::to_string(at.index) + ": ";
  }
  std::fprintf(stderr, "error: %s%s\n", place.c_str(), diagnostic->error);
  return SPV_SUCCESS;
}
