// spry's implementation of the linker's interface of SPIRV-Tools 2026.2.
#ifndef INCLUDE_SPIRV_TOOLS_LINKER_HPP_
#define INCLUDE_SPIRV_TOOLS_LINKER_HPP_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "libspirv.hpp"

namespace spvtools {

/// Each switch is a flag of `spry link`. Programs have the members' order compiled in.
class LinkerOptions {
 public:
  bool GetCreateLibrary() const { return library_; }
  void SetCreateLibrary(bool on) { library_ = on; }

  /// Has no effect: ids are always checked.
  bool GetVerifyIds() const { return verify_; }
  void SetVerifyIds(bool on) { verify_ = on; }

  bool GetAllowPartialLinkage() const { return partial_; }
  void SetAllowPartialLinkage(bool on) { partial_ = on; }

  bool GetUseHighestVersion() const { return highest_; }
  void SetUseHighestVersion(bool on) { highest_ = on; }

  bool GetAllowPtrTypeMismatch() const { return mismatch_; }
  void SetAllowPtrTypeMismatch(bool on) { mismatch_ = on; }

  /// Function variants are refused.
  std::string GetFnVarTargetsCsv() const { return targets_; }
  void SetFnVarTargetsCsv(std::string table) { targets_ = std::move(table); }
  std::string GetFnVarArchitecturesCsv() const { return architectures_; }
  void SetFnVarArchitecturesCsv(std::string table) { architectures_ = std::move(table); }
  bool GetHasFnVarCapabilities() const { return capabilities_; }
  void SetHasFnVarCapabilities(bool on) { capabilities_ = on; }

  /// The inputs' names, for messages.
  std::vector<std::string> GetInFiles() const { return names_; }
  void SetInFiles(std::vector<std::string> names) { names_ = std::move(names); }

 private:
  bool library_ = false;
  bool verify_ = false;
  bool partial_ = false;
  bool highest_ = false;
  bool mismatch_ = false;
  std::string targets_;
  std::string architectures_;
  bool capabilities_ = false;
  std::vector<std::string> names_;
};

/// It does not validate. A failure is told to the context's consumer, and leaves `linked` empty.
spv_result_t Link(const Context& context, const std::vector<std::vector<uint32_t>>& modules,
                  std::vector<uint32_t>* linked, const LinkerOptions& options = LinkerOptions());
spv_result_t Link(const Context& context, const uint32_t* const* modules, const size_t* sizes,
                  size_t count, std::vector<uint32_t>* linked,
                  const LinkerOptions& options = LinkerOptions());

}  // namespace spvtools

#endif
