// A non-semantic instruction that names a later one needs OpExtInstWithForwardRefsKHR and its
// extension, and no other may have that opcode. DXC leaves the choice to the optimizer.
#include "ir/debug.hpp"
#include "ir/declare.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {

using namespace ir;

bool fix_forward_references(Context& context) {
  constexpr std::string_view kExtension = "SPV_KHR_relaxed_extended_instruction";
  Module& module = context.module;
  const uint32_t seen = module.new_mark();
  // The writer moves a new instruction ahead of its user.
  const auto is_later = [&](const Inst* arg) {
    return grammar::is_ext_inst(arg->op) && arg->id && arg->mark != seen;
  };
  bool changed = false;
  bool needs_extension = false;
  for (Inst* inst : module.globals) {
    if (grammar::is_ext_inst(inst->op) && grammar::is_non_semantic(ext_set_of(inst->arg(0)))) {
      const bool looks_ahead = any_of(inst->args(), is_later);
      const Op op = looks_ahead ? Op::ExtInstWithForwardRefsKHR : Op::ExtInst;
      changed |= inst->op != op;
      inst->op = op;
      needs_extension |= looks_ahead;
    }
    inst->mark = seen;
  }
  return (needs_extension && declare_extension(module, kExtension)) || changed;
}

}  // namespace spry::opt
