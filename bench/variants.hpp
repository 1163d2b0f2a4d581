// Modules with the values that a program gives their specialization constants.
#pragma once

#include <string>
#include <vector>

#include "harness.hpp"
#include "spry/specializer.hpp"

namespace spry::bench {

struct Variant {
  std::string module;                 // its name in the set
  std::vector<std::string> settings;  // each "ID=VALUE"

  /// The module and the settings, as on its line.
  std::string title() const;
  /// Leaves out the ids that the module lacks, as Vulkan does. Throws if a value does not fit.
  std::vector<SpecValue> values_for(const PreparedModule& prepared) const;
};

/// Each line of the file is a module's name and its settings, or a comment that begins with '#'.
/// Takes every Nth, as the settings say.
std::vector<Variant> read_variants(const Settings& settings, const std::string& path);

/// What has spirv-opt give the constants these values, and fold them. The module has each id.
peer::Flags freezing_flags(const PreparedModule& prepared, const std::vector<SpecValue>& values);

}  // namespace spry::bench
