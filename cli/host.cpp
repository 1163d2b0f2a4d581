#include "host.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

namespace spry::cli {

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

#ifdef _WIN32
void use_binary_streams() {
  for (std::FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
}

std::FILE* create_new(const std::string& path) {
  const int file =
      _open(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return file < 0 ? nullptr : _fdopen(file, "wb");
}
#else
void use_binary_streams() {}

std::FILE* create_new(const std::string& path) { return std::fopen(path.c_str(), "wbx"); }
#endif

}  // namespace spry::cli
