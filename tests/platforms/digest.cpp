// Prints a hash of all that the library makes of each module, for `compare` beside this file.
// Standard input has the modules' paths, one on a line.
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <spry/spry.hpp>
#include <string>
#include <thread>
#include <vector>

namespace {

using Words = std::vector<uint32_t>;

template <class Sequence>
std::string hash(const Sequence& items) {
  uint64_t value = 0xcbf29ce484222325;  // FNV-1a
  for (const std::byte byte : std::as_bytes(std::span(items))) {
    value = (value ^ uint64_t(byte)) * 0x100000001b3;
  }
  return std::to_string(value);
}

template <class Sequence>
std::string hash(const spry::Result<Sequence>& result) {
  return result ? hash(*result) : "refused " + hash(result.error().to_string());
}

spry::Result<Words> load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  if (!path.ends_with(".spv")) return spry::assemble(bytes, {.preserve_numeric_ids = true});
  Words words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), 4 * words.size());
  return words;
}

std::string variant(const spry::PreparedModule& module, spry::SpecializeLevel level) {
  std::vector<spry::SpecValue> values;
  for (const spry::SpecConstant& constant : module.constants()) {
    if (constant.kind == spry::SpecKind::Bool) values.emplace_back(constant.id, constant.id % 2);
  }
  return hash(spry::Specializer({.level = level}).run(module, {.values = values}));
}

bool digest(const std::string& path) {
  const auto print = [&](const char* what, const std::string& value) {
    std::printf("%s: %s %s\n", path.c_str(), what, value.c_str());
  };
  const spry::Result<Words> words = load(path);
  const spry::Result<spry::PreparedModule> prepared =
      words ? spry::PreparedModule::prepare(*words) : words.error();
  if (!words || words->empty()) return false;
  print("input", hash(words));

  // For ThreadSanitizer, this thread shares the prepared module, and whatever the library might
  // keep for itself, with the main one.
  std::string full;
  std::thread other([&] {
    if (prepared) full = variant(*prepared, spry::SpecializeLevel::Full);
  });
  if (prepared) print("prune", variant(*prepared, spry::SpecializeLevel::Prune));
  print("val", hash(spry::validate(*words).to_string()));
  print("-O", hash(spry::Optimizer().run(*words)));
  print("-Os", hash(spry::Optimizer({.passes = {spry::Pass::OptimizeSize}}).run(*words)));
  print("--fast-math", hash(spry::Optimizer({.fast_math = true}).run(*words)));
  for (const spry::TextForm form : {spry::TextForm::Standard, spry::TextForm::Readable}) {
    const spry::Result<std::string> text = spry::disassemble(*words, {.form = form});
    print("dis", hash(text));
    if (text) print("as", hash(spry::assemble(*text)));
  }
  other.join();
  print("specialize", full);
  return true;
}

}  // namespace

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    if (digest(path)) continue;
    std::fprintf(stderr, "cannot read a module from %s\n", path.c_str());
    return 1;
  }
}
