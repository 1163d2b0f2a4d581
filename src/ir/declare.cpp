#include "ir/declare.hpp"

#include "ir/debug.hpp"

namespace spry::ir {
namespace {

/// Where the imports begin, and so where an extension or an import may go.
Inst* end_of_extensions(const Module& module) {
  Inst* inst = module.preamble.first;
  while (inst && inst->op != Op::ExtInstImport && inst->op != Op::MemoryModel) inst = inst->next;
  return inst;
}

}  // namespace

void declare_capability(Module& module, Capability capability) {
  if (declares(module, capability)) return;
  Inst* position = module.preamble.first;
  while (position && position->op == Op::Capability) position = position->next;
  module.preamble.insert(position,
                         module.make(Op::Capability, nullptr, {}, {uint32_t(capability)}));
}

bool declare_extension(Module& module, std::string_view name) {
  for (const Inst* inst : module.preamble) {
    if (inst->op == Op::Extension && text_of(inst) == name) return false;
  }
  module.preamble.insert(end_of_extensions(module), make_with_text(module, Op::Extension, name));
  return true;
}

void declare_glsl(Module& module) {
  for (Inst* inst : module.preamble) {
    if (inst->op != Op::ExtInstImport || ext_set_of(inst) != ExtSet::Glsl) continue;
    module.glsl_import = inst;
    return;
  }
  module.glsl_import = make_with_text(module, Op::ExtInstImport, "GLSL.std.450");
  module.preamble.insert(end_of_extensions(module), module.glsl_import);
}

Inst* memory_model_of(Module& module) {
  for (Inst* inst : module.preamble) {
    if (inst->op == Op::MemoryModel) return inst;
  }
  return module.none();
}

}  // namespace spry::ir
