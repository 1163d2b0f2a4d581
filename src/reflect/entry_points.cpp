#include "reflect/entry_points.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "reflect/vulkan.hpp"
#include "support/strings.hpp"

namespace spry::reflection {
namespace {

using EntryPoint = Reflection::EntryPoint;
using Variable = Reflection::Variable;

/// What an input, an output or a mode costs of the steps, for the memory that it takes.
constexpr uint64_t kRecordSteps = 32;

bool is_mesh(ExecutionModel model) {
  return model == ExecutionModel::MeshEXT || model == ExecutionModel::MeshNV;
}

bool has_workgroups(ExecutionModel model) {
  using enum ExecutionModel;
  return model == GLCompute || model == Kernel || model == TaskEXT || model == TaskNV ||
         is_mesh(model);
}

/// Whether an array in the interface has an element for each vertex or primitive.
bool is_arrayed(ExecutionModel model, const Global& global, const Notes& first_member) {
  using enum ExecutionModel;
  const auto built_in = BuiltIn(global.notes.built_in.value_or(UINT32_MAX));
  if (global.notes.patch || first_member.patch || built_in == BuiltIn::TessLevelInner ||
      built_in == BuiltIn::TessLevelOuter)
    return false;
  if (global.storage == StorageClass::Output) return model == TessellationControl || is_mesh(model);
  return model == TessellationControl || model == TessellationEvaluation || model == Geometry ||
         global.notes.per_vertex || first_member.per_vertex;
}

void sort_by_location(std::vector<Variable>& variables) {
  const auto before = [](const Variable& a, const Variable& b) {
    return std::tuple(!a.location, a.location, a.index, a.component) <
           std::tuple(!b.location, b.location, b.index, b.component);
  };
  if (!std::is_sorted(variables.begin(), variables.end(), before))
    std::stable_sort(variables.begin(), variables.end(), before);
}

class EntryPoints {
 public:
  EntryPoints(Context& context, Values& values, Types& types, Uses& uses,
              std::span<const Global> globals)
      : context_(context),
        index_(context.index),
        values_(values),
        types_(types),
        uses_(uses),
        globals_(globals),
        listed_by_(context.scratch.array<const uint32_t*>(globals.size())),
        shared_(context.scratch) {
    for (const Def* constant : index_.composites) {
      if (constant->annotations &&
          read_notes(context, *constant).built_in == uint32_t(BuiltIn::WorkgroupSize))
        workgroup_size_ = constant->word(2);
    }
  }

  void describe(const Instruction& inst, EntryPoint& entry) {
    entry.model = ExecutionModel(inst.word(1));
    entry.name = binary::read_string(inst.from(3));
    entry.stage = stage_of(entry.model);
    if (entry.model == ExecutionModel::TaskEXT) require(context_, Need::TaskStage);
    if (entry.model == ExecutionModel::MeshEXT) require(context_, Need::MeshStage);
    for (const Annotation* note = index_[inst.word(2)].annotations; note && context_.spend(1);
         note = note->next) {
      const Instruction mode(note->data);
      if (mode.op == Op::ExecutionMode || mode.op == Op::ExecutionModeId) add_mode(mode, entry);
    }
    // The built-in constant takes precedence over the modes.
    if (workgroup_size_ && has_workgroups(entry.model)) {
      entry.local_size = std::array<Size, 3>();
      for (uint32_t i = 0; i < 3; ++i)
        (*entry.local_size)[i] = narrowed(values_.length_of(workgroup_size_, i));
    }
    add_interface(inst, entry);
    add_uses(inst, entry);
  }

 private:
  const Global* global_of(const Def& def) const {
    return is_global_variable(def) ? &globals_[def.row - 1] : nullptr;
  }

  void add_mode(const Instruction& inst, EntryPoint& entry) {
    if (!context_.spend(kRecordSteps + inst.size)) return;
    Reflection::Mode& mode = entry.modes.emplace_back();
    mode.mode = ExecutionMode(inst.word(2));
    const Words operands = inst.from(3);
    mode.operands.assign(operands.begin(), operands.end());
    if (inst.op == Op::ExecutionModeId) {
      for (uint32_t& id : mode.operands)
        id = index_[id].is_type ? index_[id].word(2) : uint32_t(values_.value_of(id).bits);
    }

    const bool by_id = mode.mode == ExecutionMode::LocalSizeId;
    if (!by_id && mode.mode != ExecutionMode::LocalSize) return;
    if (by_id && entry.stage) require(context_, Need::LocalSizeId);
    entry.local_size = std::array<Size, 3>();
    for (uint32_t i = 0; i < 3; ++i) {
      (*entry.local_size)[i] =
          by_id ? narrowed(values_.length_of(inst.word(3 + i))) : Size{inst.word(3 + i)};
    }
  }

  void add_interface(const Instruction& inst, EntryPoint& entry) {
    Vec<const Global*> inputs(context_.scratch);
    Vec<const Global*> outputs(context_.scratch);
    for (const uint32_t id : interface_of(inst)) {
      const Global* global = global_of(index_[id]);
      const StorageClass storage = global ? global->storage : StorageClass::Private;
      if (storage != StorageClass::Input && storage != StorageClass::Output) continue;
      // Before SPIR-V 1.4 a variable may be listed twice.
      if (std::exchange(listed_by_[global->def->row - 1], inst.data) != inst.data)
        (storage == StorageClass::Input ? inputs : outputs).push_back(global);
    }
    for (const auto& [globals, list] :
         {std::pair(&inputs, &entry.inputs), std::pair(&outputs, &entry.outputs)}) {
      list->reserve(globals->size());
      for (const Global* global : *globals) add_variable(entry.model, *global, *list);
      sort_by_location(*list);
    }
  }

  void add_variable(ExecutionModel model, const Global& global, std::vector<Variable>& list) {
    const Shape& inner = types_[*types_[*global.type].innermost];
    static constexpr Notes kNoNotes;
    const Notes& first_member = inner.members.empty() ? kNoNotes : inner.members[0];
    const bool arrayed = is_array(*global.type) && is_arrayed(model, global, first_member);
    Def& type = arrayed ? types_.part_of(*global.type) : *global.type;
    const auto add = [&](Def& of, const Notes& notes, std::string name, Notes::Number location) {
      const Shape& shape = types_[of];
      Variable& variable = list.emplace_back();
      variable.name = std::move(name);
      variable.type = types_.index_of(of);
      if (notes.built_in) variable.built_in = BuiltIn(*notes.built_in);
      variable.location = location;
      variable.component = notes.component.value_or(0);
      variable.index = notes.index.value_or(0);
      if (location) variable.locations = narrowed(shape.locations);
      if (location) variable.format = format_of(index_, *shape.innermost);
      variable.arrayed = arrayed;
      if (location && inner.notes.block) variable.block = types_.index_of(*inner.innermost);
      variable.patch = notes.patch || global.notes.patch || first_member.patch;
      return context_.spend(kRecordSteps + variable.name.size());
    };

    Notes::Number location = global.notes.location;
    const bool has_members =
        type.op == Op::TypeStruct && (inner.notes.block || first_member.built_in);
    if (!context_.spend(0)) return;
    if (!has_members) {
      add(type, global.notes, std::string(global.notes.name),
          location ? location : first_member.location);
      return;
    }
    for (uint32_t i = 0; i < inner.members.size(); ++i) {
      const Notes& member = inner.members[i];
      const std::string_view dot = global.notes.name.empty() || member.name.empty() ? "" : ".";
      if (member.location) location = member.location;
      if (!add(types_.part_of(type, i), member, concat(global.notes.name, dot, member.name),
               member.built_in ? std::nullopt : location))
        return;
      if (location) *location += uint32_t(list.back().locations.value);
    }
  }

  void add_uses(const Instruction& inst, EntryPoint& entry) {
    shared_.clear();
    for (const auto& [target, access] : uses_.of_entry_point(inst)) {
      const Global* found = global_of(*target);
      if (!found) continue;
      const Global& global = *found;
      if (global.storage == StorageClass::Workgroup) shared_.push_back(&global);
      if (global.index == Global::kUnlisted) continue;
      if (global.storage == StorageClass::PushConstant) {
        use_push_constants(context_.out.push_constants[global.index], entry);
      } else if (global.storage == StorageClass::ShaderRecordBufferKHR) {
        context_.out.shader_records[global.index].stages |= entry.stage;
      } else {
        use_binding(global, access & global.allowed, entry);
      }
    }
    std::sort(entry.bindings.begin(), entry.bindings.end(),
              [](const auto& a, const auto& b) { return a.index < b.index; });
    entry.workgroup_bytes = workgroup_bytes();
  }

  void use_binding(const Global& global, uint8_t access, EntryPoint& entry) {
    const Reflection::Access made = {(access & kReads) != 0, (access & kWrites) != 0};
    entry.bindings.push_back({global.index, made});
    Reflection::Binding& binding = context_.out.bindings[global.index];
    binding.used = true;
    binding.stages |= entry.stage;
    binding.access.read |= made.read;
    binding.access.written |= made.written;
    // Vulkan goes by the decoration, and not by what the code does.
    if ((global.allowed & kWrites) && entry.model <= ExecutionModel::Fragment)
      require(context_,
              entry.model == ExecutionModel::Fragment ? Need::FragmentStores : Need::VertexStores);
  }

  static void use_push_constants(Reflection::Block& block, EntryPoint& entry) {
    block.stages |= entry.stage;
    const Reflection::PushConstantRange range = {entry.stage, block.offset,
                                                 uint32_t(block.size.value)};
    entry.push_constants = entry.push_constants ? covering(*entry.push_constants, range) : range;
  }

  /// Blocks all begin at the same address. Other variables follow each other, in the order of their
  /// ids.
  Size workgroup_bytes() {
    std::sort(shared_.begin(), shared_.end(),
              [](const Global* a, const Global* b) { return a->def->word(2) < b->def->word(2); });
    Size blocks;
    Size others;
    for (const Global* global : shared_) {
      const Shape& shape = types_[*global->type];
      if (shape.notes.block) {
        blocks = larger(blocks, shape.size);
      } else {
        others = plus(aligned(others, shape.alignment), shape.size);
      }
      if (global->def->size > (global->def->op == Op::Variable ? 4 : 5))
        require(context_, Need::ZeroedWorkgroup);
    }
    return plus(blocks, others);
  }

  Context& context_;
  Index& index_;
  Values& values_;
  Types& types_;
  Uses& uses_;
  std::span<const Global> globals_;
  std::span<const uint32_t*> listed_by_;  // for each global, the last entry point to list it
  Vec<const Global*> shared_;             // the workgroup variables of the entry point at hand
  uint32_t workgroup_size_ = 0;           // the id of that built-in constant
};

}  // namespace

void list_entry_points(Context& context, Values& values, Types& types, Uses& uses,
                       std::span<const Global> globals) {
  EntryPoints entry_points(context, values, types, uses, globals);
  for (const Instruction& inst : context.index.entry_points) {
    if (context.spend(0)) entry_points.describe(inst, context.out.entry_points.emplace_back());
  }
}

}  // namespace spry::reflection
