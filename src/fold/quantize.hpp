// OpQuantizeToF16 may round either way, so `evaluate` leaves it unless it is exact. An
// OpSpecConstantOp should not stay for that, and is rounded to nearest.
#pragma once

#include <cmath>

#include "fold/evaluate.hpp"

namespace spry::ir {

/// In place, on 32-bit floats.
inline void quantize_to_nearest(Constant& constant) {
  for (uint64_t& bits : std::span(constant.bits, constant.lanes)) {
    const double value = float_value(bits, 32);
    if (std::isnan(value)) continue;
    bits = std::abs(value) < 0x1p-14 ? bits & sign_bit(32)
                                     : float_bits(float_value(float_bits(value, 16), 16), 32);
  }
}

}  // namespace spry::ir
