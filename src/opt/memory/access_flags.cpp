#include "opt/memory/access_flags.hpp"

#include <algorithm>
#include <vector>

namespace spry::opt {
namespace {

using namespace ir;

/// How many arguments come before the mask.
size_t fixed_args(const Inst* access) {
  return access->literal_count ? access->args_before_literals : access->arg_count;
}

/// The scope becomes the argument at `place`. The mask and its literal parameters are the first
/// `own_literals`; any others begin a second mask, which comes after the scope.
void add_to_mask(Module& module, Inst* access, uint32_t bits, Inst* scope, size_t place,
                 size_t own_literals) {
  const size_t fixed = fixed_args(access);
  const Insts old_args = access->args();
  const Literals old_literals = access->literals();
  std::vector<Inst*> args(old_args.begin(), old_args.end());
  if (scope) args.insert(args.begin() + ptrdiff_t(std::min(place, args.size())), scope);
  bits |= access->literal(0);

  const bool interleaves = scope && old_literals.size() > own_literals;
  if (interleaves) access->set(kInterleaved);
  module.allocate_operands(access, args.size(), std::max<size_t>(old_literals.size(), 1));
  access->args_before_literals = uint16_t(fixed);
  std::copy(args.begin(), args.end(), access->operands);
  std::copy(old_literals.begin(), old_literals.end(), access->literals().begin());
  access->literals()[0] = bits;
  for (size_t i = 0; interleaves && i < old_literals.size(); ++i)
    access->literal_positions()[i] = uint32_t(fixed + (i >= own_literals));
}

}  // namespace

// A volatile access loses its traits, as it does when it is read.

void add_memory_access(Module& module, Inst* access, MemoryAccess bits, Inst* scope) {
  const bool is_aligned = access->literal(0) & uint32_t(MemoryAccess::Aligned);
  add_to_mask(module, access, uint32_t(bits), scope, fixed_args(access), 1 + is_aligned);
  if (uint32_t(bits) & uint32_t(MemoryAccess::Volatile)) access->traits = 0;
}

void add_image_operands(Module& module, Inst* access, ImageOperands bits, Inst* scope) {
  add_to_mask(module, access, uint32_t(bits), scope, access->arg_count, 1);
  if (uint32_t(bits) & uint32_t(ImageOperands::VolatileTexel)) access->traits = 0;
}

}  // namespace spry::opt
