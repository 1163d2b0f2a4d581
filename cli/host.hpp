// What the command needs of files and streams, and the standard library does not give.
#pragma once

#include <cstdio>
#include <string>

namespace spry::cli {

/// Windows would translate the line ends, and so damage a module in a pipe.
void use_binary_streams();

bool is_terminal(std::FILE* stream);

/// Opens a file for writing, or gives null with EEXIST if it is there. That is fopen's mode "x",
/// which MinGW's C library lacks.
std::FILE* create_new(const std::string& path);

}  // namespace spry::cli
