#include "host.hpp"

#include <new>
#include <utility>

#define SPRY_IMPORT(name) extern "C" __attribute__((import_module("host"), import_name(#name)))

SPRY_IMPORT(record) void host_record(const char* kind, size_t size);
SPRY_IMPORT(key) void host_key(const char* key, size_t size);
SPRY_IMPORT(boolean) void host_boolean(bool value);
SPRY_IMPORT(number) void host_number(double value);
SPRY_IMPORT(text) void host_text(const char* text, size_t size);
SPRY_IMPORT(bytes) void host_bytes(const void* bytes, size_t size);
/// Throws. Nothing here unwinds, so the host then drops the instance.
SPRY_IMPORT(outOfMemory) void host_out_of_memory();

namespace spry::js {
namespace {

Arguments added;
[[maybe_unused]] const std::new_handler no_handler = std::set_new_handler(host_out_of_memory);

}  // namespace

// Each gives the room for the host to fill.
SPRY_EXPORT(addFlag) char* add_flag(size_t size) {
  return added.flags.emplace_back(size, '\0').data();
}

SPRY_EXPORT(addName) char* add_name(size_t size) {
  return added.inputs.back().name.assign(size, '\0').data();
}

SPRY_EXPORT(addInput) char* add_input(size_t size, bool is_text) {
  return added.inputs.emplace_back(Input{std::string(size, '\0'), is_text}).bytes.data();
}

Arguments take_arguments() { return std::exchange(added, {}); }

Record::Record(std::string_view kind) { host_record(kind.data(), kind.size()); }

Record& Record::boolean(std::string_view key, bool value) {
  host_key(key.data(), key.size());
  host_boolean(value);
  return *this;
}

Record& Record::number(std::string_view key, uint64_t value) {
  host_key(key.data(), key.size());
  host_number(double(value));
  return *this;
}

Record& Record::text(std::string_view key, std::string_view value) {
  host_key(key.data(), key.size());
  host_text(value.data(), value.size());
  return *this;
}

Record& Record::words(std::string_view key, std::span<const uint32_t> value) {
  host_key(key.data(), key.size());
  host_bytes(value.data(), value.size_bytes());
  return *this;
}

}  // namespace spry::js
