// Checks type declarations and makes their summaries.
#pragma once

#include "validate/module.hpp"

namespace spry::validation {

class TypeChecker {
 public:
  explicit TypeChecker(Module& module) : m(module) {}

  /// Before the sweep.
  void begin();
  /// `n` declares a type, or is an OpTypeForwardPointer.
  bool check(const Node& n);

 private:
  /// The first type that was entered with the same key as `type`, which may be `type` itself.
  template <class Key>
  const Type& intern(const Type& type, Key key);

  Module& m;
  std::vector<const Type*> table_;  // open addressing, at most half full
};

}  // namespace spry::validation
