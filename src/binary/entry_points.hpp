// How every tool names an entry point: "main", or "main:Fragment" where stages share a name.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spry/enums.generated.hpp"
#include "spry/result.hpp"

namespace spry::binary {

struct EntryPoint {
  std::string name;
  ExecutionModel model = ExecutionModel::GLCompute;

  bool operator==(const EntryPoint&) const = default;
};

/// The place of the first entry point that `wanted` names, and that has the `model`. Either may be
/// empty. An error lists the choices.
Result<size_t> find_entry_point(std::span<const EntryPoint> all, std::string_view wanted,
                                std::string_view model = {});

/// Likewise, but it is an error if `wanted` names several.
Result<size_t> find_only_entry_point(std::span<const EntryPoint> all, std::string_view wanted);

}  // namespace spry::binary
