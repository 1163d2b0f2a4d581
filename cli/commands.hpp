// The commands of `spry`.
#pragma once

#include "command.hpp"

namespace spry::cli {

/// With all commands or, to start sooner, with only the one that is `wanted`, if it exists.
Program spry_program(std::string_view wanted = {});

Command opt_command();
Command specialize_command();
Command val_command();
Command as_command();
Command dis_command();
Command run_command();
Command verify_command();
Command reduce_command();

}  // namespace spry::cli
