// Options as the command's flags in one string. Unlike a struct, that can gain options without
// changing the binary interface.
#pragma once

#include <string_view>

#include "spry/optimizer.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry::capi {

Result<void> parse_flags(std::string_view flags, OptimizerOptions& options);
Result<void> parse_flags(std::string_view flags, SpecializerOptions& options);
Result<void> parse_flags(std::string_view flags, ValidatorOptions& options);
Result<void> parse_flags(std::string_view flags, AssemblerOptions& options);
Result<void> parse_flags(std::string_view flags, DisassemblerOptions& options);

}  // namespace spry::capi
