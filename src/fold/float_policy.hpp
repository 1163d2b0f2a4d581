// Which floating-point rewrites the module and the user allow.
#pragma once

#include "fold/evaluate.hpp"
#include "ir/module.hpp"

namespace spry::ir {

/// What a floating-point rewrite may assume or change. Exact rewrites need no licence.
enum Licence : uint8_t {
  kNoSignedZeros = 1 << 0,
  kFinite = 1 << 1,  // no operand or result is a NaN or an infinity
  kReassociate = 1 << 2,
  kReciprocal = 1 << 3,
  kApproximate = 1 << 4,  // a result may differ within the precision that the client API asks for
  kAnyLicence = 0x1f,
};

/// Nothing is licensed unless the user or the module asks for it.
struct FloatPolicy {
  uint8_t by_default[3] = {};  // for 16, 32 and 64 bits, where no decoration says otherwise
  uint8_t at_most = 0;
  bool host_rounding = true;

  /// `strict` overrides both `fast_math` and the module.
  static FloatPolicy of(Module& module, bool fast_math, bool strict);

  /// For an instruction for which `is_understood` holds.
  uint8_t licences(const Inst* inst) const;
  FloatFolding folding(const Inst* inst) const;
};

/// Whether constants show that `value` may be computed from a NaN or an infinity. The author then
/// means it, whatever the licence.
bool involves_non_finite(const Inst* value);

}  // namespace spry::ir
