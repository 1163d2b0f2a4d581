// spvtools::Link, over spry::link.
#include "spirv-tools/linker.hpp"

#include "handles.hpp"
#include "spry/linker.hpp"

namespace spvtools {

spv_result_t Link(const Context& context, const uint32_t* const* modules, const size_t* sizes,
                  size_t count, std::vector<uint32_t>* linked, const LinkerOptions& options) {
  if (!spry::compat::has_own_handles()) return SPV_ERROR_INTERNAL;
  if (!context.CContext() || !linked) return SPV_ERROR_INVALID_POINTER;
  const auto fail = [&](spv_result_t code, const std::string& message) {
    linked->clear();
    return spry::compat::Reporter(*context.CContext()).fail(code, message);
  };
  if (!options.GetFnVarTargetsCsv().empty() || !options.GetFnVarArchitecturesCsv().empty()) {
    return fail(SPV_ERROR_FNVAR,
                "SetFnVarTargetsCsv and SetFnVarArchitecturesCsv are not supported: spry does not "
                "make function variants");
  }
  const std::vector<std::string> names = options.GetInFiles();
  std::vector<spry::LinkInput> inputs;
  for (size_t i = 0; i < count; ++i) {
    inputs.push_back({spry::compat::words_at(modules[i], sizes[i])});
    if (names.size() == count) inputs.back().name = names[i];
  }
  // No environment is given: SPIRV-Tools links any version under any context.
  spry::Result<std::vector<uint32_t>> result =
      spry::link(inputs, {.create_library = options.GetCreateLibrary(),
                          .allow_partial_linkage = options.GetAllowPartialLinkage(),
                          .allow_pointer_mismatch = options.GetAllowPtrTypeMismatch(),
                          .use_highest_version = options.GetUseHighestVersion()});
  if (!result) return fail(SPV_ERROR_INVALID_BINARY, result.error().to_string());
  *linked = std::move(*result);
  return SPV_SUCCESS;
}

spv_result_t Link(const Context& context, const std::vector<std::vector<uint32_t>>& modules,
                  std::vector<uint32_t>* linked, const LinkerOptions& options) {
  std::vector<const uint32_t*> starts;
  std::vector<size_t> sizes;
  for (const std::vector<uint32_t>& module : modules) {
    starts.push_back(module.data());
    sizes.push_back(module.size());
  }
  return Link(context, starts.data(), sizes.data(), modules.size(), linked, options);
}

}  // namespace spvtools
