// A WorkgroupSize built-in overrides the local size of every entry point in its module, and so it
// would after linking. If the inputs' sizes differ, a constant one loses its decoration, and goes
// into its own input's LocalSize modes.
#include <algorithm>

#include "link/program.hpp"

namespace spry::linker {
namespace {

/// What an input says about the size.
struct Sizing {
  Part* built_in = nullptr;  // the decoration
  uint32_t size = 0;         // its target
  std::vector<const Part*> modes;
  size_t entry_points = 0;  // that have workgroups
};

bool has_workgroups(ExecutionModel model) {
  using enum ExecutionModel;
  return model == GLCompute || model == Kernel || model == TaskNV || model == MeshNV ||
         model == TaskEXT || model == MeshEXT;
}

std::vector<Sizing> find_sizings(Program& program) {
  std::vector<Sizing> sizings(program.names.size());
  for (Part& part : program.parts) {
    Sizing& sizing = sizings[part.input];
    if (part.op == Op::EntryPoint) {
      sizing.entry_points += has_workgroups(ExecutionModel(program.word(part, 1)));
    } else if (part.section == Section::ExecutionModes) {
      const auto mode = ExecutionMode(program.word(part, 2));
      if (mode == ExecutionMode::LocalSize || mode == ExecutionMode::LocalSizeId)
        sizing.modes.push_back(&part);
    } else if (part.op == Op::Decorate &&
               Decoration(program.word(part, 2)) == Decoration::BuiltIn &&
               BuiltIn(program.word(part, 3)) == BuiltIn::WorkgroupSize &&
               !is_variable(program.operand(part, 1))) {
      sizing.built_in = &part;
      sizing.size = program.word(part, 1);
    }
  }
  return sizings;
}

/// Whether the modes cannot say what the built-in does.
bool needs_built_in(const Program& program, const Sizing& sizing) {
  if (!sizing.built_in) return false;
  const Part& size = program.def(sizing.size);
  bool is_constant = size.op == Op::ConstantComposite;
  for (uint32_t axis = 0; axis < 3; ++axis)
    is_constant &= program.operand(size, 3 + axis).op == Op::Constant;
  return !is_constant || sizing.modes.size() < sizing.entry_points;
}

void move_into_modes(Program& program, const Sizing& sizing) {
  sizing.built_in->is_dropped = true;
  for (const Part* mode : sizing.modes) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Part& extent = program.operand(program.def(sizing.size), 3 + axis);
      const uint32_t at = mode->begin + 3 + axis;
      program.words[at] = program.is_id[at] ? extent.id : program.word(extent, 3);
    }
  }
}

}  // namespace

Result<void> confine_workgroup_sizes(Program& program) {
  std::vector<Sizing> sizings = find_sizings(program);
  std::erase_if(sizings, [](const Sizing& it) { return !it.built_in && it.modes.empty(); });
  if (std::all_of(sizings.begin(), sizings.end(),
                  [&](const Sizing& it) { return it.size == sizings[0].size; }))
    return {};

  const auto kept = std::find_if(sizings.begin(), sizings.end(),
                                 [&](const Sizing& it) { return needs_built_in(program, it); });
  for (const Sizing& sizing : sizings) {
    if (kept != sizings.end()) {
      if (sizing.size == kept->size) continue;
      if (!sizing.modes.empty() || needs_built_in(program, sizing)) {
        return cannot_link("the WorkgroupSize built-in of ", program.origin(*kept->built_in),
                           " would also set the local size in ",
                           program.origin(sizing.built_in ? *sizing.built_in : *sizing.modes[0]),
                           "; compile for SPIR-V 1.6, which uses LocalSizeId instead");
      }
    }
    if (sizing.built_in) move_into_modes(program, sizing);
  }
  return {};
}

}  // namespace spry::linker
