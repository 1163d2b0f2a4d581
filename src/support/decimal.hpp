// Reads decimal floats. std::from_chars would, but libc++ has it only from version 20.
#pragma once

#include <optional>
#include <string_view>

namespace spry {

/// The float or double nearest to a text such as "12", ".5" or "1.5e-3", which has no sign. Beyond
/// the type's range that is infinity or zero. The locale plays no part.
template <class Float>
std::optional<Float> read_decimal(std::string_view text);

}  // namespace spry
