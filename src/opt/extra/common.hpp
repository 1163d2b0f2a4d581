// What the steps of extra/passes.hpp share.
#pragma once

#include <algorithm>

#include "ir/types.hpp"
#include "opt/extra/passes.hpp"

namespace spry::opt {

/// Ends the run with an error. Gives false, for a step that has changed nothing.
template <class... Parts>
bool refuse(Context& context, const Parts&... parts) {
  if (!context.failure) context.failure = Error{concat(parts...)};
  return false;
}

/// Refuses a module with an unknown instruction, which may use or need anything.
inline bool is_fully_known(Context& context, std::string_view action) {
  return !context.module.facts.has_unknown ||
         refuse(context, "cannot ", action, ": the module holds something that the grammar lacks");
}

/// Visits the instructions in blocks, definitions before their uses. The one at hand may be erased.
template <class Visit>
void for_each_in_blocks(const ir::Module& module, Visit visit) {
  for (const ir::Function* function : module.functions) {
    for (const ir::Block* block : function->blocks) {
      for (ir::Inst* inst : block->insts) visit(inst);
    }
  }
}

/// Visits every instruction that may have a type, a name or a decoration.
void for_each_inst(const ir::Module& module, const std::function<void(ir::Inst*)>& visit);

// These tell whether they removed anything.
using InstTest = std::function<bool(const ir::Inst*)>;
bool remove_from(ir::InstList& list, const InstTest& goes);
bool remove_annotations(ir::Inst* target, const InstTest& goes);
bool remove_args(ir::Inst* inst, const InstTest& goes);

/// The string operand of an OpExtension or an OpName.
inline std::string_view text_of(const ir::Inst* inst) {
  return binary::read_string(inst->literals());
}
/// A new OpExtension or OpName, in no list.
ir::Inst* make_with_text(ir::Module& module, Op op, std::string_view text);

bool declares(const ir::Module& module, Capability capability);

inline bool is_array(const ir::Inst* type) {
  return type->op == Op::TypeArray || type->op == Op::TypeRuntimeArray;
}

/// Whether `variable` is one that the host binds to descriptors.
inline bool is_bound(const ir::Inst* variable) {
  return ir::find_decoration(variable, Decoration::Binding) ||
         ir::find_decoration(variable, Decoration::DescriptorSet);
}

/// Makes equal undecorated constants one, and likewise the types that SPIR-V allows only once.
bool merge_equal_constants(Context& context);

/// Turns a member of a loaded array or struct of descriptors into a load of that member.
bool narrow_descriptor_loads(Context& context);

}  // namespace spry::opt
