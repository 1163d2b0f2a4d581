// The runtime specializer: prepare a module once, then make variants of it. See
// docs/specializer.md.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spry/optimizer.hpp"
#include "spry/result.hpp"

namespace spry {

namespace specialize {
struct Form;
}

/// New values are only ever added at the end.
enum class SpecKind : uint8_t { Bool, Signed, Unsigned, Float, BFloat, FloatE4M3, FloatE5M2 };

/// A specialization constant of a module.
struct SpecConstant {
  uint32_t id = 0;   // its SpecId
  std::string name;  // empty if it has none
  SpecKind kind = SpecKind::Bool;
  uint32_t width = 0;         // in bits; 32 for a bool, as in VkBool32
  uint64_t default_bits = 0;  // zero-extended

  /// "bool", "u32", "i8", "f16", "bf16" and so on.
  std::string type_name() const;
  /// As `PreparedModule::read_value` takes it.
  std::string default_text() const;
};

struct KnownRange;
struct SpecValue;

/// A module, ready for any number of runs. It is immutable, so threads may share it; so do copies.
class PreparedModule {
 public:
  /// Does not validate, and is safe on any words. They need not outlive the call.
  static Result<PreparedModule> prepare(std::span<const uint32_t> words);

  /// Sorted by id. Several may have the same id.
  std::span<const SpecConstant> constants() const;

  /// What `--set` takes: "ID=VALUE" or "NAME=VALUE", with a value of the constant's type.
  Result<SpecValue> read_value(std::string_view setting) const;
  /// What `--known` takes, such as "push+8=1,0.5": one value for each member, in its type.
  Result<KnownRange> read_known(std::string_view setting) const;

 private:
  friend class Specializer;
  explicit PreparedModule(std::shared_ptr<const specialize::Form> form) : form_(std::move(form)) {}
  std::shared_ptr<const specialize::Form> form_;
};

/// A typed value for a SpecId, such as `{3, true}` or `{4, 0.5f}`. A run converts it to the
/// constant's type, and fails if it does not fit.
struct SpecValue {
  enum class Type : uint8_t { Bits, Signed, Unsigned, Double };

  template <std::integral T>
  SpecValue(uint32_t spec_id, T value)
      : id(spec_id),
        type(std::is_signed_v<T> ? Type::Signed : Type::Unsigned),
        bits(static_cast<uint64_t>(value)) {}
  SpecValue(uint32_t spec_id, double value)
      : id(spec_id), type(Type::Double), bits(std::bit_cast<uint64_t>(value)) {}

  /// The constant's own encoding, zero-extended.
  static SpecValue from_bits(uint32_t spec_id, uint64_t encoding) {
    SpecValue value(spec_id, encoding);
    value.type = Type::Bits;
    return value;
  }

  uint32_t id;
  Type type;
  uint64_t bits;
};

/// Laid out as VkSpecializationMapEntry.
struct SpecMapEntry {
  uint32_t id;
  uint32_t offset;
  size_t size;
};

/// Laid out as VkSpecializationInfo, so std::bit_cast makes one from the other.
struct SpecInfo {
  uint32_t entry_count = 0;
  const SpecMapEntry* entries = nullptr;
  size_t data_size = 0;
  const void* data = nullptr;
};

/// A promise that part of a uniform buffer, or of the push constants, holds these bytes.
struct KnownBytes {
  static constexpr uint32_t kPushConstants = UINT32_MAX;

  uint32_t set = kPushConstants;
  uint32_t binding = 0;
  uint32_t offset = 0;
  std::span<const std::byte> bytes = {};
};

/// The same with bytes of its own. It must outlive the KnownBytes that are made from it.
struct KnownRange {
  uint32_t set = KnownBytes::kPushConstants;
  uint32_t binding = 0;
  uint32_t offset = 0;
  std::vector<std::byte> bytes = {};

  operator KnownBytes() const& { return {set, binding, offset, bytes}; }
};

/// What one variant is made from. Ids and places that the module lacks are ignored. Of two values
/// for one id the later counts, and `values` come after `info`.
struct Specialization {
  std::span<const SpecValue> values = {};
  SpecInfo info = {};
  std::span<const KnownBytes> known = {};
};

enum class SpecializeLevel : uint8_t {
  Prune,  // fold, and remove what dies
  Full,   // then run the optimizer
};

struct SpecializerOptions {
  SpecializeLevel level = SpecializeLevel::Full;
  /// Constants without a value stay specializable, and do not take their defaults.
  bool keep_unset = false;
  /// Leaves out names, lines, sources and other debug information.
  bool strip_debug = false;
  /// For the full level. Its `preserve_` switches and `max_id_bound` hold at both.
  OptimizerOptions optimizer = {};
};

/// Keeps its memory between runs, so reuse it; one for each thread, for any number of modules.
class Specializer {
 public:
  explicit Specializer(SpecializerOptions options = {});
  Specializer(Specializer&&) noexcept;
  Specializer& operator=(Specializer&&) noexcept;
  ~Specializer();

  /// Replaces the contents of `out`, which a failure leaves empty. A warm run into a reused `out`
  /// allocates nothing. The result has the input's version and byte order.
  Result<void> run(const PreparedModule& module, const Specialization& given,
                   std::vector<uint32_t>& out);
  Result<std::vector<uint32_t>> run(const PreparedModule& module, const Specialization& given = {});

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spry
