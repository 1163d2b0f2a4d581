#pragma once

#include "commands.hpp"

namespace spry::cli {

inline Program spry_program() { return {"spry", "a SPIR-V optimizer and toolkit", all_commands()}; }

}  // namespace spry::cli
