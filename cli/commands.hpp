// Every command, in the order of the help.
#pragma once

#include "command.hpp"

namespace spry::cli {

std::vector<Command> all_commands();

Command opt_command();
Command specialize_command();
Command val_command();
Command as_command();
Command dis_command();
Command run_command();
Command verify_command();
Command reduce_command();

}  // namespace spry::cli
