// spry_describe FOLDER: writes the manual page and the completion scripts, while spry is built.
#include <utility>

#include "../commands.hpp"
#include "../files.hpp"
#include "describe.hpp"

namespace spry::cli {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1) {
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::string escaped(std::string_view text, std::string_view special, std::string_view escape) {
  std::string result;
  for (char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += escape;
    result += letter;
  }
  return result;
}

}  // namespace spry::cli

int main(int argc, char** argv) {
  using namespace spry::cli;
  if (argc != 2) return fail("usage: spry_describe FOLDER", kUsage);
  const Program program = spry_program();
  const std::pair<const char*, std::string> files[] = {{"/spry.1", manual_page(program)},
                                                       {"/spry.bash", bash_completion(program)},
                                                       {"/_spry", zsh_completion(program)},
                                                       {"/spry.fish", fish_completion(program)}};
  for (const auto& [name, text] : files) {
    const auto written = write_file(std::string(argv[1]) + name, text);
    if (!written) return fail(written.error().message);
  }
  return kSuccess;
}
