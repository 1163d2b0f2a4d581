// Arithmetic that rounds each operation to a float type, and knows whether it ever had to.
#pragma once

#include <cmath>

#include "fold/evaluate.hpp"

namespace spry::ir {

struct Real {
  double value;
  unsigned width;
  bool is_exact = true;

  /// `result`, rounded to this one's type.
  Real with(double result, bool was_exact = true) const {
    const double rounded = float_value(float_bits(result, width), width);
    return {rounded, width, was_exact && rounded == result};
  }

  Real operator-() const { return {-value, width, is_exact}; }
  Real operator+(Real b) const {
    const double sum = value + b.value;
    return with(sum, is_exact && b.is_exact && sum - value == b.value && sum - b.value == value);
  }
  Real operator-(Real b) const { return *this + -b; }
  Real operator*(Real b) const {
    const double product = value * b.value;
    return with(product, is_exact && b.is_exact && is_product(value, b.value, product));
  }
  Real operator/(Real b) const {
    const double quotient = value / b.value;
    return with(quotient, is_exact && b.is_exact && is_product(quotient, b.value, value));
  }
  Real root() const {
    const double result = std::sqrt(value);
    return with(result, is_exact && is_product(result, result, value));
  }

 private:
  static bool is_product(double a, double b, double product) {
    // The error of a tiny product is too small to show.
    return std::fma(a, b, -product) == 0 && (a == 0 || b == 0 || std::abs(product) > 0x1p-900);
  }
};

}  // namespace spry::ir
