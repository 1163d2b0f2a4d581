// What a shader shares with the world. It is named by what survives optimization (a binding, a
// location or a built-in, and a byte offset) and never by an id or a member's index.
#pragma once

#include <compare>
#include <map>
#include <span>
#include <vector>

#include "interp/scalar.hpp"

namespace spry::interp {

enum class Space : uint8_t {
  Binding,        // first: set; second: binding; element: index in an array of descriptors
  PushConstant,   //
  ShaderRecord,   //
  Device,         // all that physical pointers reach; the offset is the address
  Heap,           // first: 0 for resources, 1 for samplers; element: the descriptor's offset
  Argument,       // first: the position of a kernel's parameter
  Input,          // first: location; second: Index, or 2 for Patch; element: invocation
  InputBuiltIn,   // first: the built-in; element: invocation
  Output,         // as Input; those without a Location count up in `second`, from 3
  OutputBuiltIn,  // as InputBuiltIn
  Payload,        // first: storage class; element: invocation
  Reply,          // what a stage operation gave back; first: its event; element: invocation
};

struct Key {
  Space space = Space::Binding;
  uint32_t first = 0;
  uint32_t second = 0;
  uint32_t element = 0;

  auto operator<=>(const Key&) const = default;
  uint64_t hash() const {
    return mix(uint64_t(space) << 32 | first, uint64_t(second) << 32 | element);
  }
  bool is_output() const { return space == Space::Output || space == Space::OutputBuiltIn; }
};

constexpr Key binding(uint32_t set, uint32_t number) { return {Space::Binding, set, number}; }

/// Such as "binding.0.1", "push", "in.2[3]" or "out.Position".
std::string to_string(const Key& key);
std::optional<Key> parse_key(std::string_view text);
/// Takes what follows the first `separator` off `text`.
std::optional<std::string_view> split_off(std::string_view& text, char separator);

// A byte has a scalar's flags and these.
inline constexpr uint8_t kAbsent = 16;   // nothing has given it a value yet
inline constexpr uint8_t kWritten = 32;  // the shader stored it

struct alignas(4) Byte {
  uint8_t value = 0;
  uint8_t flags = kUndefined | kAbsent;
  Format starts = Format::None;  // the scalar that was stored from here on
  Slack slack = {};

  bool operator==(const Byte& other) const {
    return value == other.value && flags == other.flags && starts == other.starts;
  }
};

/// The result's flags are those of all its bytes together.
inline Cell gather(const Byte* bytes, Format format) {
  uint64_t bits = 0;
  uint8_t flags = 0;
  for (unsigned i = 0; i < info(format).bytes; ++i) {
    bits |= uint64_t{bytes[i].value} << 8 * i;
    flags |= bytes[i].flags;
  }
  Cell cell = reinterpreted(format, bits, flags);
  if (is_float(format)) cell.slack = bytes[0].slack;
  return cell;
}

inline void scatter(Byte* bytes, Format format, Cell cell) {
  for (unsigned i = 0; i < info(format).bytes; ++i) {
    bytes[i] = {static_cast<uint8_t>(cell.bits >> 8 * i), cell.flags, i ? Format::None : format,
                cell.slack};
  }
}

/// Sparse bytes: only what is given or touched takes room.
class Buffer {
 public:
  struct Entry {
    uint64_t offset;
    Scalar scalar;
  };

  Buffer() = default;
  /// Exactly these words: an access beyond them is undefined behaviour.
  explicit Buffer(std::span<const uint32_t> words);

  /// In bytes. With none, the buffer is as long as the shader needs.
  std::optional<uint64_t> size;

  Cell read(uint64_t offset, Format format) const;
  void write(uint64_t offset, Format format, Cell cell);
  /// Writes only the bytes that are absent.
  void fill(uint64_t offset, Format format, Cell cell);

  /// All that is not absent, in order, each as it was stored.
  std::vector<Entry> entries() const;
  /// The first `size` bytes. Nothing, if there is no size or if a byte is undefined or absent.
  std::optional<std::vector<uint32_t>> words() const;
  /// A bound on the offsets of the bytes that are not absent.
  uint64_t extent() const;
  /// Makes the extent at least that of `other`, with absent bytes.
  void extend_as(const Buffer& other);
  size_t page_count() const { return pages_.size(); }

  bool operator==(const Buffer&) const = default;

 private:
  static constexpr uint64_t kPageBytes = 64;
  using Page = std::array<Byte, kPageBytes>;
  using Bytes = std::array<Byte, 8>;

  Bytes copy_out(uint64_t offset, unsigned count) const;
  void copy_in(uint64_t offset, unsigned count, const Bytes& bytes);

  std::map<uint64_t, Page> pages_;
};

using Memory = std::map<Key, Buffer>;

/// Gives `memory` what it lacks of `more`.
void merge(Memory& memory, const Memory& more);

}  // namespace spry::interp
