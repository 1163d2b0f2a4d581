// Options as the command's flags in one string. Unlike a struct, that can gain options without
// changing the binary interface.
#pragma once

#include <string_view>

#include "spry/optimizer.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry::capi {

Result<void> parse_flags(std::string_view text, OptimizerOptions& options);
Result<void> parse_flags(std::string_view text, SpecializerOptions& options);
Result<void> parse_flags(std::string_view text, ValidatorOptions& options);
Result<void> parse_flags(std::string_view text, AssemblerOptions& options);
Result<void> parse_flags(std::string_view text, DisassemblerOptions& options);

}  // namespace spry::capi
