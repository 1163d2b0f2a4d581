// The calling convention with src/engine.ts. The host adds a call's arguments one at a time, calls
// a function, and is given its answer as records with named fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#define SPRY_EXPORT(name) extern "C" __attribute__((export_name(#name)))

namespace spry::js {

/// A module as the caller gave it.
struct Input {
  std::string bytes;
  bool is_text = false;
  std::string name = {};  // for messages
};

struct Arguments {
  std::vector<std::string> flags;
  std::vector<Input> inputs;
};

/// Those that the host added since the last call.
Arguments take_arguments();

/// Begins a record of the answer. The host copies each field at once. It remembers a kind or a key
/// by its address, so those must be literals.
class Record {
 public:
  explicit Record(std::string_view kind);

  Record& boolean(std::string_view key, bool value);
  Record& number(std::string_view key, uint64_t value);
  Record& text(std::string_view key, std::string_view value);
  Record& words(std::string_view key, std::span<const uint32_t> value);
};

}  // namespace spry::js
