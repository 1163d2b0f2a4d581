// libFuzzer's entry points: spry_fuzzer --target=NAME [-FLAG=VALUE]... [FOLDER | FILE]...
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "fuzz/mutator.hpp"
#include "fuzz/targets.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace spry::fuzz {
namespace {

const Target* chosen = nullptr;

std::vector<uint32_t> to_words(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / 4);
  std::copy_n(data, 4 * words.size(), reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

size_t to_bytes(const std::vector<uint32_t>& words, uint8_t* data, size_t max_size) {
  const size_t size = std::min(4 * words.size(), max_size);
  std::copy_n(reinterpret_cast<const uint8_t*>(words.data()), size, data);
  return size;
}

/// A random line of `text`, or a random token.
std::string_view any_piece(std::string_view text, const char* separators, std::mt19937_64& random) {
  const size_t at = random() % (text.size() + 1);
  const size_t start = at == 0 ? 0 : text.find_last_of(separators, at - 1) + 1;
  return text.substr(start, text.find_first_of(separators, at) - start);
}

/// Puts a line or a token of `donor` in the place of one of `text`, or before it.
size_t splice_texts(std::string_view text, std::string_view donor, uint8_t* out, size_t max_size,
                    std::mt19937_64& random) {
  const char* separators = random() % 2 ? "\n" : " \n,()<>";
  const std::string_view old = any_piece(text, separators, random);
  const auto at = size_t(old.data() - text.data());
  std::string result = std::string(text.substr(0, at)).append(any_piece(donor, separators, random));
  if (random() % 4 == 0) result.append(1, separators[0]).append(old);
  result.append(text.substr(at + old.size()));
  return result.copy(reinterpret_cast<char*>(out), max_size);
}

std::string_view to_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char** const* arguments) {
  constexpr std::string_view kFlag = "--target=";
  for (const std::string_view argument : std::span(*arguments, size_t(*count))) {
    if (argument.starts_with(kFlag)) chosen = find_target(argument.substr(kFlag.size()));
  }
  if (chosen) return 0;
  std::string usage = "spry_fuzzer needs --target=NAME, with NAME one of:";
  for (const Target& target : targets()) usage.append(" ").append(target.name);
  std::fprintf(stderr, "%s\n", usage.c_str());
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Result<void> kept = chosen->on_words ? chosen->on_words(to_words(data, size))
                                             : chosen->on_text(to_text(data, size));
  if (kept) return 0;
  std::fprintf(stderr, "broken promise: %s\n", kept.error().to_string().c_str());
  std::abort();
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::mt19937_64 random(seed);
  if (chosen->on_text && random() % 2)
    return splice_texts(to_text(data, size), to_text(data, size), data, max_size, random);
  if (chosen->on_words && random() % 8) {
    std::vector<uint32_t> words = to_words(data, size);
    if (mutate_module(words, random)) return to_bytes(words, data, max_size);
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t max_size,
                                            unsigned seed) {
  std::mt19937_64 random(seed);
  if (chosen->on_text)
    return splice_texts(to_text(data, size), to_text(donor, donor_size), out, max_size, random);
  std::vector<uint32_t> words = to_words(data, size);
  if (!splice_modules(words, to_words(donor, donor_size), random)) return 0;
  return to_bytes(words, out, max_size);
}

}  // namespace spry::fuzz
