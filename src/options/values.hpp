// What the readers of flags' values share.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/result.hpp"
#include "spry/specializer.hpp"
#include "support/strings.hpp"
#include "text/numbers.hpp"

namespace spry::options {

inline constexpr std::string_view kSpace = " \t\n\v\f\r";

template <class... Parts>
Error wrong(const Parts&... why) {
  return make_error(ErrorCode::Argument, why...);
}

/// Takes the next word off `rest`; empty at the end.
std::string_view next_word(std::string_view& rest, std::string_view separators = kSpace);

/// The flag that adds a pass to `options`, along with its argument if it takes one.
Flag flag_of(const PassInfo& info, OptimizerOptions& options);

/// Decimal, or hexadecimal after "0x".
std::optional<uint64_t> read_count(std::string_view digits);

/// The bits of a number as in the readable IL, or of "inf" or "nan", perhaps after a minus sign.
std::optional<uint64_t> read_scalar(std::string_view value, text::NumberType type);

/// "ID=VALUE" or "NAME=VALUE", for one of `constants`.
Result<SpecValue> read_setting(std::span<const SpecConstant> constants, std::string_view setting);

}  // namespace spry::options
