// The module's global variables: descriptors, push constants and shader records.
#pragma once

#include "reflect/types.hpp"

namespace spry::reflection {

struct Global {
  static constexpr uint32_t kUnlisted = UINT32_MAX;

  Def* def;
  StorageClass storage;
  Def* type;  // of what it holds
  Notes notes;
  /// In the list for its storage class: the push constants, the shader records or the bindings.
  uint32_t index = kUnlisted;
  uint8_t allowed = 0;  // the accesses that its type and decorations leave possible
};

/// Fills in those three lists, apart from their uses. A variable's row is its place in the result.
std::span<Global> list_globals(Context& context, Types& types);

}  // namespace spry::reflection
