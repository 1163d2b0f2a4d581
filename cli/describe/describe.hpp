// The manual page and the shells' completion scripts, made from the commands' own descriptions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../command.hpp"

namespace spry::cli {

std::string manual_page(const Program& program);
std::string bash_completion(const Program& program);
std::string zsh_completion(const Program& program);
std::string fish_completion(const Program& program);

std::vector<std::string> split(std::string_view text, char separator);

/// `text` with `escape` in front of each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special, std::string_view escape);

}  // namespace spry::cli
