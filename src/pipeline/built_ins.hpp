// The built-in outputs that a stage need not write.
#pragma once

#include "spry/enums.generated.hpp"

namespace spry::pipeline {

/// Before the last stage that makes vertices, only the next stage can read these.
inline constexpr BuiltIn kOptionalBuiltIns[] = {BuiltIn::PointSize, BuiltIn::ClipDistance,
                                                BuiltIn::CullDistance};

}  // namespace spry::pipeline
