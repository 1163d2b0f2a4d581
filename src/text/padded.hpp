// Scans, compares and hashes text with SIMD. Tokens are short and their lengths are hard to
// predict, so a loop over their letters costs more in wrong branches than in work.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace spry::text {

/// The functions here read this many bytes from where they start, however short the text is.
/// Text that allows it is called padded.
inline constexpr size_t kBlock = 32;

namespace detail {

// A test is written once, with operators that suit one byte and a vector of them alike.
inline int within(signed char c, char first, char last) { return c >= first && c <= last; }
inline uint32_t to_bits(bool lane) { return lane; }

#ifdef __GNUC__
// Each operator of these lanes gives all ones where it holds.
using Lanes [[gnu::vector_size(16)]] = signed char;

/// Moves the range to the bottom of the signed numbers, where one comparison tests it.
inline Lanes within(Lanes c, char first, char last) {
  using Unsigned [[gnu::vector_size(16)]] = unsigned char;
  return Lanes(Unsigned(c) + uint8_t(0x80 - first)) < int8_t(last - first - 0x7f);
}

/// One bit for each lane.
inline uint32_t to_bits(Lanes lanes) {
#ifdef __SSE2__
  return uint32_t(_mm_movemask_epi8(__m128i(lanes)));
#else
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(lanes);
  const auto gather = [](uint64_t half) {
    return (half & 0x8040201008040201) * 0x0101010101010101 >> 56;
  };
  return uint32_t(gather(halves[0]) | gather(halves[1]) << 8);
#endif
}
#else
using Lanes = signed char;
#endif

template <class L>
inline L load_lanes(const char* at) {
  L lanes;
  std::memcpy(&lanes, at, sizeof lanes);
  return lanes;
}

/// How many bytes pass the test before the first that fails it, up to a block.
template <class L, class Test>
[[gnu::always_inline]] inline size_t count_passing(Test test) {
  if constexpr (2 * sizeof(L) == kBlock) {
    return size_t(std::countr_one(uint64_t(to_bits(test(0)) | to_bits(test(16)) << 16)));
  } else {
    size_t count = 0;
    while (count < kBlock && test(count)) ++count;
    return count;
  }
}

}  // namespace detail

/// Letters, digits and underscores, however many. Something else follows them.
template <class L = detail::Lanes>
[[gnu::always_inline]] inline size_t count_name_letters(const char* at) {
  for (size_t count = 0;; count += sizeof(L)) {
    const L c = detail::load_lanes<L>(at + count);
    const uint32_t others = ~detail::to_bits(detail::within(c, '0', '9') |
                                             detail::within(L(c | 0x20), 'a', 'z') | (c == '_'));
    if (others & ((1u << sizeof(L)) - 1)) return count + size_t(std::countr_zero(others));
  }
}

/// Spaces, newlines and the character `other`.
template <class L = detail::Lanes>
[[gnu::always_inline]] inline size_t count_spaces(const char* at, signed char other) {
  return detail::count_passing<L>([=](size_t offset) {
    const L c = detail::load_lanes<L>(at + offset);
    return (c == ' ') | (c == '\n') | (c == other);
  });
}

/// Printable ASCII other than quotes and backslashes.
template <class L = detail::Lanes>
inline size_t count_plain_letters(const char* at) {
  return detail::count_passing<L>([at](size_t offset) {
    const L c = detail::load_lanes<L>(at + offset);
    return (c > ' ' - 1) & (c != '"') & (c != '\\');
  });
}

template <class L = detail::Lanes>
inline bool equal_padded(std::string_view a, std::string_view b) {
  const size_t same = detail::count_passing<L>([&](size_t offset) {
    return detail::load_lanes<L>(a.data() + offset) == detail::load_lanes<L>(b.data() + offset);
  });
  return a.size() == b.size() && (same >= a.size() || (same == kBlock && a == b));
}

/// The first eight bytes, with zeros for those that the text lacks. It is not empty.
inline uint64_t first_bytes(std::string_view text) {
  uint64_t bytes;
  std::memcpy(&bytes, text.data(), 8);
  return bytes & ~uint64_t(0) >> (64 - 8 * std::min<size_t>(text.size(), 8));
}

/// With std::hash in its place, assembling takes 5 to 8% longer.
inline uint64_t hash_padded(std::string_view text) {
  static constexpr auto kWindow = [] {
    std::array<char, 2 * kBlock> bytes{};
    std::fill_n(bytes.begin(), kBlock, char(-1));
    return bytes;
  }();
  const auto block = [](const char* at, size_t size) {
    const auto part = [&](size_t offset, uint64_t factor) {
      uint64_t bytes, mask;
      std::memcpy(&bytes, at + offset, 8);
      std::memcpy(&mask, kWindow.data() + kBlock - size + offset, 8);
      return (bytes & mask) * factor;
    };
    return part(0, 0x9e3779b97f4a7c15) + std::rotl(part(8, 0xc2b2ae3d27d4eb4f), 16) +
           std::rotl(part(16, 0xd6e8feb86659fd93), 32) +
           std::rotl(part(24, 0xa0761d6478bd642f), 48);
  };
  uint64_t hash = 0;
  for (; text.size() > kBlock; text.remove_prefix(kBlock)) {
    hash = std::rotl(hash * 0xff51afd7ed558ccd, 29) + block(text.data(), kBlock);
  }
  return std::rotl(hash * 0xff51afd7ed558ccd, 29) + block(text.data(), text.size());
}

}  // namespace spry::text
