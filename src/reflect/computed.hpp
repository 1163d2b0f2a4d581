// The values of OpSpecConstantOp, by the optimizer's constant folder. That takes the IR, so the
// types and constants are read into it when a length or a mode turns out to be computed.
#pragma once

#include <map>

#include "fold/constant_store.hpp"
#include "reflect/sizes.hpp"

namespace spry::reflection {

class Computed {
 public:
  /// `values` gives those of the constants that are not computed.
  Computed(Context& context, const Values& values);

  /// Of the operation with this id, or of one component of it.
  Value value_of(uint32_t id, std::optional<uint32_t> component);

 private:
  void fold(ir::Inst* inst);

  std::optional<ir::Module> module_;
  uint64_t members_left_;
  std::optional<ir::ConstantStore> store_;
  std::map<uint32_t, ir::Inst*> operations_;
  /// What a host can change, with its SpecId if it is just that constant.
  std::map<const ir::Inst*, std::optional<uint32_t>> specializable_;
};

}  // namespace spry::reflection
