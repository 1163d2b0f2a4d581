// From the GLSL450 memory model to Vulkan's. There each access says what Coherent and Volatile said
// of its memory, and what went without saying for Workgroup memory and a patch's outputs.
//
// The two decorations first flow, as flags, from their targets to every pointer and image that may
// come from one: through chains, phis, variables and calls. Marking an access too many is harmless.
#include "analysis/pointers.hpp"
#include "analysis/stages.hpp"
#include "grammar/grammar.hpp"
#include "ir/declare.hpp"
#include "ir/walk.hpp"
#include "opt/memory/access_flags.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr uint32_t kQualifiers = kCoherent | kVolatile;

uint32_t qualifier_in(const Inst* note) {
  const auto kind = is_name(note) ? Decoration() : Decoration(note->literal(is_on_member(note)));
  if (kind == Decoration::Coherent) return kCoherent;
  return kind == Decoration::Volatile ? uint32_t{kVolatile} : 0;
}

/// A pointer, an image, or an aggregate that may hold one.
bool refers(const Inst* type) {
  return is_pointer(type) || is_image(type) || type->has(kLacksNull);
}

class QualifierFlow {
 public:
  explicit QualifierFlow(Context& context)
      : module_(context.module),
        scratch_(context.scratch),
        edges_(module_, scratch_),
        members_(module_, scratch_) {}

  void run() {
    for_each_in_blocks(module_, [&](Inst* inst) { add_edges(inst); });
    Vec<Inst*> work(scratch_);
    for (const auto& row : edges_.rows()) work.push_back(row.key);
    while (!work.empty()) {
      const Inst* source = work.pop_back();
      const Edge* const* first = edges_.find(source);
      for (const Edge* edge = first ? *first : nullptr; edge; edge = edge->next) {
        const uint32_t news = source->flags & ~edge->target->flags & kQualifiers;
        if (news) work.push_back(edge->target)->set(news);
      }
    }
  }

 private:
  struct Edge {
    Inst* target;
    const Edge* next;
  };

  void add_edge(Inst* source, Inst* target) {
    if (!refers(source->type)) return;
    const Edge* const* first = edges_.find(source);
    Edge* edge = scratch_.make<Edge>();
    *edge = {target, first ? *first : nullptr};
    edges_.set(source, edge);
  }

  void add_edges(Inst* inst) {
    if (inst->op == Op::Store || inst->op == Op::CopyMemory) {
      if (!is_plain_copy(inst)) add_edge(inst->arg(1), analysis::root_of(inst->arg(0)));
    } else if (inst->op == Op::ReturnValue) {
      add_edge(inst->arg(0), inst->block->function->inst);
    } else if (const Function* callee = function_of(inst->arg(0)); callee && !inst->is(kDebug)) {
      size_t place = 0;
      for (Inst* parameter : callee->parameters) add_edge(inst->arg(++place), parameter);
      add_edge(callee->inst, inst);
    } else if (refers(inst->type)) {
      for (Inst* arg : inst->each_arg()) add_edge(arg, inst);
      if (inst->is(kDerives)) inst->set(qualifiers_on_path(inst));
    }
  }

  static bool is_plain_copy(const Inst* inst) {
    return inst->op == Op::CopyMemory && has_null(pointee_of(inst->arg(1)));
  }

  /// Those of the members that a chain selects.
  uint32_t qualifiers_on_path(const Inst* chain) {
    Inst* type = chain->is(kBaseSecond) ? chain->arg(0) : pointee_of(chain->arg(0));
    if (!chain->is(kChain)) return type->flags & kQualifiers;
    uint32_t qualifiers = 0;
    for (size_t i = 1; i < chain->arg_count && type->has(kQualifiers); ++i) {
      const uint32_t member = member_index(type, chain->arg(i)).value_or(0);
      if (type->op == Op::TypeStruct) qualifiers |= qualifiers_of_members(type)[member];
      type = member_type(type, member);
    }
    return qualifiers;
  }

  const uint32_t* qualifiers_of_members(Inst* type) {
    if (uint32_t** known = members_.find(type)) return *known;
    const std::span<uint32_t> members = scratch_.array<uint32_t>(type->arg_count + 1u);
    for (const Inst* note = type->annotations; note; note = note->next) {
      if (is_on_member(note) && note->literal(0) < members.size())
        members[note->literal(0)] |= qualifier_in(note);
    }
    return members_.set(type, members.data());
  }

  Module& module_;
  Arena& scratch_;
  InstMap<const Edge*> edges_;
  InstMap<uint32_t*> members_;
};

class Upgrader {
 public:
  explicit Upgrader(Context& context) : context_(context), module_(context.module) {}

  void run() {
    const std::span<uint32_t> in_patch =
        analysis::inherit_from_entry_points(module_, context_.scratch, [](const Inst* entry_point) {
          return analysis::model_of(entry_point) == ExecutionModel::TessellationControl;
        });
    for_each_in_blocks(module_, [&](Inst* inst) {
      if (inst->op == Op::ControlBarrier && in_patch[inst->block->function->index])
        order_outputs(inst);
      upgrade(inst);
    });
    for_each_inst(module_, [](Inst* inst) {
      remove_annotations(inst, [](const Inst* note) { return qualifier_in(note) != 0; });
      if (inst->block) inst->clear(kQualifiers);
    });
  }

 private:
  enum Direction { kRead, kWrite };

  void upgrade(Inst* inst) {
    switch (inst->op) {
      case Op::Load:
      case Op::CooperativeMatrixLoadKHR:
      case Op::CooperativeMatrixLoadNV:
      case Op::CooperativeMatrixLoadTensorNV:
      case Op::CooperativeVectorLoadNV: return upgrade_access(inst, kRead);
      case Op::Store:
      case Op::CooperativeMatrixStoreKHR:
      case Op::CooperativeMatrixStoreNV:
      case Op::CooperativeMatrixStoreTensorNV:
      case Op::CooperativeVectorStoreNV: return upgrade_access(inst, kWrite);
      case Op::ImageRead:
      case Op::ImageSparseRead: return upgrade_texel(inst, kRead);
      case Op::ImageWrite: return upgrade_texel(inst, kWrite);
      case Op::CopyMemory:
      case Op::CopyMemorySized: return upgrade_copy(inst);
      default: break;
    }
    if (inst->op == glsl(GlslOp::Modf) || inst->op == glsl(GlslOp::Frexp))
      return upgrade_second_result(inst);
    const grammar::Outline* outline = grammar::outline(inst->op);
    if (outline && (outline->op_class == grammar::OpClass::Atomic ||
                    outline->op_class == grammar::OpClass::Barrier))
      upgrade_synchronization(inst);
  }

  static uint32_t qualifiers_of(const Inst* pointer) {
    using enum StorageClass;
    // Where a pointer or an image is kept, the flags are about what that refers to.
    const Inst* pointee = pointee_of(pointer);
    if (is_own_memory(storage_of(pointer)) && refers(pointee)) return 0;
    const uint32_t inside = is_pointer(pointee) ? 0 : pointee->flags;
    const uint32_t declared = (pointer->flags | inside) & kQualifiers;
    switch (storage_of(pointer)) {
      case Workgroup: return declared | kCoherent;
      case Uniform:
      case StorageBuffer:
      case PhysicalStorageBuffer: return declared;
      case UniformConstant: return 0;  // they are about the image's texels
      default: return declared & kVolatile;
    }
  }

  Inst* constant(auto value) { return module_.uint_constant(uint32_t(value)); }

  void refuse(const Inst* inst) {
    context_.refuse("cannot upgrade the memory model: in ", context_.describe(inst->block->label),
                    ", ", grammar::name(inst->op), " has no form that is coherent or volatile");
  }

  void upgrade_access(Inst* access, Direction direction) {
    using enum MemoryAccess;
    const uint32_t qualifiers = qualifiers_of(access->arg(0));
    if (!qualifiers) return;
    const bool is_matrix =
        access->op == Op::CooperativeMatrixLoadKHR || access->op == Op::CooperativeMatrixStoreKHR;
    // Without its stride, it has no place for a mask.
    if (access->has(kInterleaved) || (is_matrix && access->arg_count < 3 + (direction == kWrite)))
      return refuse(access);
    if (qualifiers & kVolatile) add_memory_access(module_, access, Volatile);
    // DXC passes on the operands that a shader spells out.
    if (!(qualifiers & kCoherent) ||
        access->literal(0) & uint32_t(MakePointerVisible | MakePointerAvailable))
      return;
    const bool is_shared = storage_of(access->arg(0)) == StorageClass::Workgroup;
    add_memory_access(
        module_, access,
        NonPrivatePointer | (direction == kRead ? MakePointerVisible : MakePointerAvailable),
        constant(is_shared ? Scope::Workgroup : Scope::QueueFamily));
  }

  void upgrade_texel(Inst* access, Direction direction) {
    using enum ImageOperands;
    const Inst* image = access->arg(0);
    if (image->has(kVolatile)) add_image_operands(module_, access, VolatileTexel);
    if (!image->has(kCoherent) ||
        access->literal(0) & uint32_t(MakeTexelVisible | MakeTexelAvailable))
      return;
    add_image_operands(
        module_, access,
        NonPrivateTexel | (direction == kRead ? MakeTexelVisible : MakeTexelAvailable),
        constant(Scope::QueueFamily));
  }

  /// Before SPIR-V 1.4 one mask is for both pointers, so a copy becomes a load and a store.
  void upgrade_copy(Inst* copy) {
    Inst* target = copy->arg(0);
    Inst* source = copy->arg(1);
    if (!qualifiers_of(target) && !qualifiers_of(source)) return;
    Inst* type = pointee_of(source->type->op == Op::TypePointer ? source : target);
    if (copy->arg_count != 2 || !type->is(kType)) return refuse(copy);
    const Literals masks = copy->literals();
    const size_t first_size =
        std::min<size_t>(masks.size(), copy->literal(0) & uint32_t(MemoryAccess::Aligned) ? 2 : 1);
    const Literals for_target = masks.first(first_size);
    const Literals for_source = masks.size() > first_size ? masks.subspan(first_size) : for_target;
    Inst* load = module_.insert(copy, Op::Load, type, {source}, for_source);
    if (load->literal(0) & uint32_t(MemoryAccess::Volatile)) load->traits = 0;
    upgrade_access(load, kRead);
    upgrade_access(module_.rewrite(copy, Op::Store, {target, load}, for_target), kWrite);
  }

  /// These store through a pointer without a mask, so they get a local variable to store in.
  void upgrade_second_result(Inst* inst) {
    Inst* target = inst->arg(1);
    if (!qualifiers_of(target)) return;
    Inst* type = pointee_of(target);
    Inst* local = module_.add_variable(*inst->block->function, type);
    inst->set_arg(1, local);
    Inst* position = inst->next;
    Inst* value = module_.insert(position, Op::Load, type, {local});
    Inst* store = module_.insert(position, Op::Store, nullptr, {target, value});
    if (storage_of(target) == StorageClass::PhysicalStorageBuffer) {
      module_.rewrite(store, Op::Store, {target, value},
                      {uint32_t(MemoryAccess::Aligned), width_of(type) / 8});
    }
    upgrade_access(store, kWrite);
  }

  /// The memory scope comes just before the first semantics.
  void upgrade_synchronization(Inst* inst) {
    const grammar::InstructionInfo& info = *grammar::find(inst->op);
    const auto operands = info.operands.subspan(size_t{info.has_type} + info.has_result);
    bool is_first = true;
    for (size_t place = 1; place < operands.size() && place < inst->arg_count; ++place) {
      if (operands[place].kind != OperandKind::IdMemorySemantics) continue;
      // What GLSL450 calls the device is one queue family, and needs no further feature.
      if (is_first && scalar_bits(inst->arg(place - 1)) == uint32_t(Scope::Device))
        inst->set_arg(place - 1, constant(Scope::QueueFamily));
      if (const std::optional<uint64_t> old = scalar_bits(inst->arg(place))) {
        const uint32_t semantics = upgraded_semantics(inst, uint32_t(*old), is_first);
        if (semantics != *old) inst->set_arg(place, constant(semantics));
      }
      is_first = false;
    }
  }

  static uint32_t upgraded_semantics(const Inst* inst, uint32_t semantics, bool is_first) {
    using enum MemorySemantics;
    const Inst* pointer = inst->arg(0);
    if (is_pointer(pointer->type) && pointer->has(kVolatile)) semantics |= uint32_t(Volatile);
    if (!(semantics & uint32_t(SequentiallyConsistent))) return semantics;
    const MemorySemantics order = inst->op == Op::AtomicStore               ? Release
                                  : inst->op == Op::AtomicLoad || !is_first ? Acquire
                                                                            : AcquireRelease;
    return (semantics & ~uint32_t(SequentiallyConsistent)) | uint32_t(order);
  }

  /// In tessellation control, GLSL450 orders the outputs at each barrier, whatever its semantics.
  void order_outputs(Inst* barrier) {
    using enum MemorySemantics;
    const std::optional<uint64_t> old = scalar_bits(barrier->arg(2));
    if (!old) return;
    const uint32_t orders = uint32_t(Acquire | Release | SequentiallyConsistent);
    barrier->set_arg(2, constant((*old & ~orders) | uint32_t(AcquireRelease | OutputMemory)));
    if (scalar_bits(barrier->arg(1)) == uint32_t(Scope::Invocation))
      barrier->set_arg(1, barrier->arg(0));
  }

  Context& context_;
  Module& module_;
};

}  // namespace

bool upgrade_memory_model(Context& context) {
  Module& module = context.module;
  Inst* model = memory_model_of(module);
  if (MemoryModel(model->literal(1)) != MemoryModel::GLSL450) return false;
  if (!context.is_fully_known("upgrade the memory model")) return false;
  if (!module.at_least(3)) {
    return context.refuse(
        "cannot upgrade the memory model: Vulkan's needs SPIR-V 1.3, and this is ",
        version_name(module.header.version));
  }
  model->literals()[1] = uint32_t(MemoryModel::Vulkan);
  declare_capability(module, Capability::VulkanMemoryModel);
  if (!module.at_least(5)) declare_extension(module, "SPV_KHR_vulkan_memory_model");
  if (module.facts.memory_flags) QualifierFlow(context).run();
  Upgrader(context).run();
  return true;
}

}  // namespace spry::opt
