// The two modules share no ids, and code may have been inlined, copied or removed. So the input
// gets the benefit of the doubt: a rule of code is broken if the output certainly breaks it, where
// the input cannot possibly have. Breaches are told apart by the descriptor that they concern, if
// any.
#include "support/rules.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "support/module_facts.hpp"
#include "support/strings.hpp"

namespace spry::test {
namespace {

using Inst = ModuleFacts::Inst;
using Flow = ModuleFacts::Flow;
using grammar::OpClass;
constexpr uint32_t kNoBlock = ModuleFacts::kNone;

template <class T>
bool is_among(T value, std::initializer_list<T> values) {
  return std::count(values.begin(), values.end(), value) != 0;
}

OpClass class_of(const Inst& inst) { return grammar::find(inst.op)->op_class; }

bool is_variable(const Inst& inst) {
  return inst.op == Op::Variable || inst.op == Op::UntypedVariableKHR;
}

bool is_initialized(const Inst& variable) {
  return variable.size > (variable.op == Op::Variable ? 4 : 5);
}

bool is_local(const ModuleFacts& module, const Inst& pointer) {
  return module.points_into(pointer, {StorageClass::Function, StorageClass::Private});
}

/// The instructions in reachable blocks.
std::vector<const Inst*> code_of(const ModuleFacts& module) {
  std::vector<const Inst*> code;
  for (const Inst& inst : module.instructions()) {
    if (module.block(inst) != kNoBlock) code.push_back(&inst);
  }
  return code;
}

/// An input whose value differs between the invocations of a group.
bool is_varying_input(const ModuleFacts& module, const Inst& inst) {
  if (!is_variable(inst) || !module.points_into(inst, {StorageClass::Input})) return false;
  const std::optional<uint32_t> built_in = module.decoration(inst.result, Decoration::BuiltIn);
  using enum BuiltIn;
  return !built_in || !is_among(BuiltIn(*built_in),
                                {NumWorkgroups, WorkgroupId, WorkgroupSize, SubgroupSize,
                                 NumSubgroups, DrawIndex, BaseVertex, BaseInstance, DeviceIndex});
}

std::vector<bool> varying_values(const ModuleFacts& module, Flow flow) {
  return module.spread(
      flow,
      [&](const Inst& inst) {
        return is_varying_input(module, inst) ||
               (inst.type && module.decoration(inst.result, Decoration::NonUniform));
      },
      [&](const Inst& inst) {
        return flow == Flow::Possible ||
               !is_among(class_of(inst), {OpClass::NonUniform, OpClass::Group});
      });
}

// Rules of code. Each lists the breaches that are certain, or those that are possible.

struct Breach {
  const Inst* at;
  const Inst* resource = nullptr;  // a pointer into the descriptor, or its image
};
using Breaches = std::vector<Breach>;

Breaches merged_physical_pointers(const ModuleFacts& module, Flow flow) {
  enum : uint8_t { kMatrices = 1, kRowMajor = 2, kQualified = 4 };
  std::vector<uint8_t> carried(module.instructions().size());
  Breaches breaches;
  const std::vector<const Inst*> code = code_of(module);
  for (const Inst* inst : code) {
    if (!module.points_into(*inst, {StorageClass::PhysicalStorageBuffer})) continue;
    uint8_t& bits = carried[module.index(*inst)];
    if (inst->op == Op::CopyObject) bits = carried[module.index(module.arg(*inst, 0))];
    const auto chain = module.chain(*inst);
    if (!chain) continue;
    bits = carried[module.index(*chain->base)];
    for (const ModuleFacts::Step step : chain->steps) {
      const auto has = [&](Decoration kind) {
        return module.decoration(step.type->result, kind, step.index->word(3)).has_value();
      };
      if (has(Decoration::MatrixStride)) bits |= kMatrices;
      if (has(Decoration::RowMajor)) bits |= kRowMajor;
      if (has(Decoration::Coherent) || has(Decoration::Volatile)) bits |= kQualified;
    }
    // The address says all about a scalar, and about a column whose elements are adjacent.
    const Op target = module.without_arrays(*chain->target).op;
    if (target != Op::TypeMatrix && !(target == Op::TypeVector && bits & kRowMajor))
      bits &= kQualified;
  }
  for (const Inst* inst : code) {
    const bool merges = is_among(inst->op, {Op::Phi, Op::Select}) ||
                        (inst->op == Op::Store &&
                         (flow == Flow::Possible || is_local(module, module.arg(*inst, 0))));
    const bool passes_on =
        is_among(inst->op, {Op::FunctionCall, Op::ReturnValue, Op::Bitcast, Op::ConvertPtrToU,
                            Op::CompositeConstruct, Op::CompositeInsert});
    if (!merges && !(passes_on && flow == Flow::Possible)) continue;
    for (const Inst* operand : module.args(*inst).subspan(inst->op == Op::Store)) {
      if (carried[module.index(*operand)]) breaches.push_back({inst});
    }
  }
  return breaches;
}

Breaches images_from_other_blocks(const ModuleFacts& module, Flow flow) {
  Breaches breaches;
  for (const Inst* inst : code_of(module)) {
    for (const Inst* operand : module.args(*inst)) {
      const Inst& type = module.type_of(*operand);
      if (!module.holds_image(type) || operand->op == Op::Undef) continue;
      if (flow == Flow::Certain && module.block(*operand) == kNoBlock) continue;
      if (module.block(*operand) != module.block(*inst)) breaches.push_back({inst, operand});
    }
  }
  return breaches;
}

/// The indices by which an access chain chooses among descriptors, or among local copies of them.
std::vector<const Inst*> descriptor_indices(const ModuleFacts& module, const Inst& inst) {
  std::vector<const Inst*> indices;
  const auto chain = module.chain(inst);
  if (!chain) return indices;
  const bool is_buffer =
      module.points_into(inst, {StorageClass::Uniform, StorageClass::StorageBuffer});
  for (const ModuleFacts::Step step : chain->steps) {
    const Inst& element = module.without_arrays(*step.type);
    const bool is_block = module.decoration(element.result, Decoration::Block) ||
                          module.decoration(element.result, Decoration::BufferBlock);
    if (&element != step.type && (module.holds_image(element) || (is_buffer && is_block)))
      indices.push_back(step.index);
  }
  return indices;
}

/// Whether a pointer into a descriptor, or an image, can go on through this instruction.
bool hands_on_resources(const ModuleFacts& module, const Inst& inst) {
  const auto is_resource = [&](const Inst& value) {
    const Inst& type = module.type_of(value);
    return module.holds_image(type) ||
           (is_among(type.op, {Op::TypePointer, Op::TypeUntypedPointerKHR}) &&
            !module.points_into(value, {StorageClass::PhysicalStorageBuffer}));
  };
  return is_resource(inst.op == Op::Store ? module.arg(inst, 1) : inst);
}

/// The operands through which an instruction reads or writes a buffer or an image.
std::span<const Inst* const> accessed_by(const ModuleFacts& module, const Inst& inst) {
  if (hands_on_resources(module, inst) || module.args(inst).empty()) return {};
  if (inst.op == Op::CopyMemory) return module.args(inst).first(2);
  const bool accesses = is_among(inst.op, {Op::Load, Op::Store, Op::ArrayLength}) ||
                        is_among(class_of(inst), {OpClass::Atomic, OpClass::Image});
  return module.args(inst).first(accesses);
}

Breaches accesses_outside_waterfalls(const ModuleFacts& module, Flow flow) {
  std::vector<uint32_t> loops(module.instructions().size(), kNoBlock);
  const std::vector<const Inst*> code = code_of(module);
  for (const Inst* inst : code) {
    if (!is_among(inst->op, {Op::GroupNonUniformBroadcastFirst, Op::GroupNonUniformBroadcast,
                             Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR}))
      continue;
    const ModuleFacts::Block& block = module.block_at(module.block(*inst));
    const bool may_be_inlined = flow == Flow::Possible && !block.in_entry_point;
    loops[module.index(*inst)] =
        block.loop == kNoBlock && may_be_inlined ? ModuleFacts::kMixed : block.loop;
  }
  module.spread_labels(flow, loops);

  std::vector<uint32_t> resources(module.instructions().size(), kNoBlock);
  for (const Inst* inst : code) {
    uint32_t& label = resources[module.index(*inst)];
    for (const Inst* index : descriptor_indices(module, *inst)) {
      const uint32_t loop = loops[module.index(*index)];
      if (loop != kNoBlock) label = label == kNoBlock ? loop : ModuleFacts::kMixed;
    }
  }
  module.spread_labels(flow, resources,
                       [&](const Inst& inst) { return hands_on_resources(module, inst); });

  Breaches breaches;
  for (const Inst* inst : code) {
    for (const Inst* operand : accessed_by(module, *inst)) {
      const uint32_t loop = resources[module.index(*operand)];
      if (loop == kNoBlock) continue;
      if (loop == ModuleFacts::kMixed ? flow == Flow::Possible
                                      : !module.inside(loop, module.block(*inst)))
        breaches.push_back({inst, operand});
    }
  }
  return breaches;
}

Breaches varying_push_constant_indices(const ModuleFacts& module, Flow flow) {
  const std::vector<bool> varies = varying_values(module, flow);
  Breaches breaches;
  for (const Inst* inst : code_of(module)) {
    const auto chain = module.chain(*inst);
    if (!chain || !module.points_into(*inst, {StorageClass::PushConstant})) continue;
    for (const ModuleFacts::Step step : chain->steps) {
      if (step.type->op == Op::TypeArray && varies[module.index(*step.index)])
        breaches.push_back({inst});
    }
  }
  return breaches;
}

/// The accesses that lack NonUniform, to descriptors that one of some indices has chosen.
Breaches undecorated_accesses(const ModuleFacts& module, Flow flow,
                              const ModuleFacts::Predicate& needs_it) {
  const std::vector<bool> chosen = module.spread(
      flow,
      [&](const Inst& inst) {
        const std::vector<const Inst*> indices = descriptor_indices(module, inst);
        return std::any_of(indices.begin(), indices.end(), [&](const Inst* index) {
          return class_of(*index) != OpClass::ConstantCreation && index->op != Op::Undef &&
                 needs_it(*index);
        });
      },
      [&](const Inst& inst) { return hands_on_resources(module, inst); });
  Breaches breaches;
  for (const Inst* inst : code_of(module)) {
    for (const Inst* operand : accessed_by(module, *inst)) {
      if (chosen[module.index(*operand)] &&
          !module.decoration(operand->result, Decoration::NonUniform))
        breaches.push_back({inst, operand});
    }
  }
  return breaches;
}

Breaches undecorated_varying_accesses(const ModuleFacts& module, Flow flow) {
  const std::vector<bool> varies = varying_values(module, flow);
  return undecorated_accesses(module, flow,
                              [&](const Inst& index) { return varies[module.index(index)]; });
}

/// Where the input decorates every access with a dynamic index, nothing need show that it varies.
Breaches undecorated_dynamic_accesses(const ModuleFacts& module, Flow flow) {
  return undecorated_accesses(module, flow, [](const Inst&) { return true; });
}

/// The operand of which an instruction takes derivatives, or null.
const Inst* differentiated_by(const ModuleFacts& module, const Inst& inst) {
  if (class_of(inst) == OpClass::Derivative) return &module.arg(inst, 0);
  const bool samples =
      inst.op == Op::ImageQueryLod || grammar::name(inst.op).ends_with("ImplicitLod");
  return samples ? &module.arg(inst, 1) : nullptr;
}

Breaches divergent_derivative_operands(const ModuleFacts& module, Flow flow) {
  const std::vector<bool> varies = varying_values(module, Flow::Certain);
  std::vector<bool> diverged(module.block_count());
  for (const uint32_t number : module.block_order()) {
    const uint32_t parent = module.block_at(number).parent;
    if (parent == kNoBlock) continue;
    const ModuleFacts::Block& header = module.block_at(parent);
    diverged[number] =
        diverged[parent] || (header.merge->op == Op::SelectionMerge &&
                             varies[module.index(module.arg(*header.terminator, 0))]);
  }
  const std::vector<bool> partial = module.spread(flow, [&](const Inst& inst) {
    const uint32_t number = module.block(inst);
    if (number == kNoBlock) return false;
    const ModuleFacts::Block& block = module.block_at(number);
    if (flow == Flow::Possible) {
      // Reading a variable computes nothing: it gives what was stored.
      const bool reads_local = is_local(module, inst.op == Op::Load ? module.arg(inst, 0) : inst);
      return !block.unconditional && !reads_local;
    }
    const bool computes =
        is_among(class_of(inst), {OpClass::Arithmetic, OpClass::Bit, OpClass::Conversion,
                                  OpClass::Extension, OpClass::Image}) ||
        (inst.op == Op::Load && module.points_into(module.arg(inst, 0), {StorageClass::Input}));
    return computes && diverged[number] && !block.on_every_path;
  });
  Breaches breaches;
  for (const Inst* inst : code_of(module)) {
    const Inst* operand = differentiated_by(module, *inst);
    if (operand && partial[module.index(*operand)])
      breaches.push_back({inst, &module.arg(*inst, 0)});
  }
  return breaches;
}

constexpr uint32_t kUndefinedLane = 0xffffffff;

/// OpUndef, a shuffle's undefined lane, and each use of a variable that may come before its first
/// whole store.
Breaches undefined_values(const ModuleFacts& module) {
  Breaches found;
  std::vector<uint32_t> set_in(module.instructions().size(), kNoBlock);
  for (const Inst& inst : module.instructions()) {
    const binary::Words words = inst.words();
    if (inst.op == Op::Undef ||
        (inst.op == Op::VectorShuffle && std::count(words.begin(), words.end(), kUndefinedLane)))
      found.push_back({&inst});
    const uint32_t block = module.block(inst);
    if (block == kNoBlock) continue;
    for (const Inst* operand : module.args(inst)) {
      if (!is_variable(*operand) || is_initialized(*operand) || !is_local(module, *operand))
        continue;
      uint32_t& first = set_in[module.index(*operand)];
      if (inst.op == Op::Store && operand == &module.arg(inst, 0)) {
        if (first == kNoBlock) first = block;
      } else if (first == kNoBlock || !module.dominates(first, block)) {
        found.push_back({&inst});
      }
    }
  }
  return found;
}

/// A wholly undefined operand is not one: it stands for a path on which nothing reads the phi.
Breaches undefined_lanes_in_loops(const ModuleFacts& module, Flow flow) {
  if (flow == Flow::Possible) return undefined_values(module);
  std::vector<uint64_t> undefined(module.instructions().size());  // a bit for each lane
  const auto lanes_of = [&](const Inst& value) {
    const Inst& type = module.type_of(value);
    return type.op == Op::TypeVector ? type.word(3) : 1;
  };
  const auto lane = [](uint32_t number) { return number < 64 ? uint64_t(1) << number : 0; };
  const auto bits_of = [&](const Inst& value) { return undefined[module.index(value)]; };
  const auto is_partial = [&](const Inst* value) {
    return bits_of(*value) != 0 && bits_of(*value) != lane(lanes_of(*value)) - 1;
  };
  for (const Inst& inst : module.instructions()) {
    uint64_t& bits = undefined[module.index(inst)];
    if (inst.op == Op::Undef) bits = lane(lanes_of(inst)) - 1;
    if (lanes_of(inst) == 1) continue;
    if (inst.op == Op::CompositeConstruct || inst.op == Op::ConstantComposite) {
      uint32_t at = 0;
      for (const Inst* part : module.args(inst)) {
        bits |= bits_of(*part) * lane(at);
        at += lanes_of(*part);
      }
    } else if (inst.op == Op::CompositeInsert) {
      const uint64_t inserted = lane(inst.word(5));
      bits = (bits_of(module.arg(inst, 1)) & ~inserted) | bits_of(module.arg(inst, 0)) * inserted;
    } else if (inst.op == Op::VectorShuffle) {
      const Inst& first = module.arg(inst, 0);
      const uint64_t both = bits_of(first) | bits_of(module.arg(inst, 1)) * lane(lanes_of(first));
      for (uint32_t i = 5; i < inst.size; ++i) {
        if (inst.word(i) == kUndefinedLane || both & lane(inst.word(i))) bits |= lane(i - 5);
      }
    } else if (inst.op == Op::Phi || inst.op == Op::CopyObject || inst.op == Op::Select) {
      for (const Inst* operand : module.args(inst)) {
        if (is_partial(operand)) bits |= bits_of(*operand);
      }
    }
  }
  Breaches breaches;
  for (const Inst* inst : code_of(module)) {
    const auto operands = module.args(*inst);
    if (inst->op == Op::Phi && module.block_at(module.block(*inst)).loop == module.block(*inst) &&
        std::any_of(operands.begin(), operands.end(), is_partial))
      breaches.push_back({inst});
  }
  return breaches;
}

struct CodeRule {
  Breaches (*find)(const ModuleFacts&, Flow);
  std::string_view complaint;
};

constexpr CodeRule kCodeRules[] = {
    {merged_physical_pointers,
     "takes a physical pointer whose matrix layout, coherence or volatility is in its chain"},
    {images_from_other_blocks, "uses an image or a sampler from another block"},
    {accesses_outside_waterfalls,
     "accesses a descriptor outside the loop that broadcasts its index"},
    {varying_push_constant_indices, "indexes push constants by a value that varies by invocation"},
    {undecorated_varying_accesses, "has a varying descriptor, and its operand is not NonUniform"},
    {undecorated_dynamic_accesses, "has lost the NonUniform of its operand"},
    {divergent_derivative_operands, "takes derivatives of what a divergent branch computes"},
    {undefined_lanes_in_loops, "carries an undefined lane around a loop"},
};

/// Empty if it is not known.
std::string descriptor_of(const ModuleFacts& module, const Inst* resource) {
  const uint32_t id = resource ? module.root(*resource).result : 0;
  const std::optional<uint32_t> binding = module.decoration(id, Decoration::Binding);
  if (!binding) return "";
  return concat(module.decoration(id, Decoration::DescriptorSet).value_or(0), '.', *binding);
}

std::multiset<std::string> descriptors_of(const ModuleFacts& module) {
  std::multiset<std::string> all;
  for (const Inst& inst : module.instructions()) {
    if (is_variable(inst) && module.decoration(inst.result, Decoration::Binding))
      all.insert(descriptor_of(module, &inst));
  }
  return all;
}

Result<void> check_code(const ModuleFacts& before, const ModuleFacts& after) {
  const std::multiset<std::string> had = descriptors_of(before), has = descriptors_of(after);
  const bool were_split = !std::includes(had.begin(), had.end(), has.begin(), has.end());
  for (const CodeRule& rule : kCodeRules) {
    const Breaches breaches = rule.find(after, Flow::Certain);
    if (breaches.empty()) continue;
    std::set<std::string> excused;
    for (const Breach breach : rule.find(before, Flow::Possible))
      excused.insert(descriptor_of(before, breach.resource));
    for (const Breach breach : breaches) {
      const std::string descriptor = were_split ? "" : descriptor_of(after, breach.resource);
      if (descriptor.empty() ? !excused.empty() : excused.count(descriptor) || excused.count(""))
        continue;
      return Error{concat(grammar::name(breach.at->op), ' ', rule.complaint),
                   after.offset(*breach.at)};
    }
  }
  return {};
}

// What must stay. Each function names what the input certainly has, or the output possibly.

using Things = std::set<std::string>;

std::string place_of(const ModuleFacts& module, const Inst& variable) {
  const uint32_t block = module.without_arrays(module.pointee(variable)).result;
  std::string place;
  using enum Decoration;
  for (const Decoration kind : {Location, Component, Index, BuiltIn}) {
    std::optional<uint32_t> value = module.decoration(variable.result, kind);
    if (!value) value = module.decoration(block, kind, 0);
    if (value)
      append(place, ' ', grammar::name(grammar::OperandKind::Decoration, uint32_t(kind)), ' ',
             *value);
  }
  return place;
}

void add_interfaces(const ModuleFacts& module, Flow flow, Things& things) {
  for (const Inst& entry_point : module.instructions()) {
    if (entry_point.op != Op::EntryPoint) continue;
    const std::string owner =
        concat(" of ", grammar::name(grammar::OperandKind::ExecutionModel, entry_point.word(1)),
               " \"", binary::read_string(entry_point.words().subspan(3)), '"');
    size_t blocks = 0, initialized = 0;
    for (const Inst* variable : module.args(entry_point).subspan(1)) {
      const std::string place = place_of(module, *variable) + owner;
      if (module.points_into(*variable, {StorageClass::Output}))
        things.insert("the output" + place);
      if (module.points_into(*variable, {StorageClass::Input})) {
        if (module.has_anywhere(*variable, Decoration::PassthroughNV))
          things.insert("the passthrough input" + place);
        if (module.has_anywhere(*variable, Decoration::Sample))
          things.insert("the sample input" + place);
      }
      if (module.points_into(*variable, {StorageClass::Workgroup}) &&
          module.decoration(module.pointee(*variable).result, Decoration::Block)) {
        ++blocks;
        initialized += is_initialized(*variable);
      }
    }
    // With no other block left, nothing sees the memory that it would have set.
    if (initialized || (flow == Flow::Possible && !blocks))
      things.insert("the initialized Workgroup block" + owner);
  }
}

void add_imported_stores(const ModuleFacts& module, Flow flow, Things& things) {
  std::map<const Inst*, std::string> imported;
  for (const Inst& inst : module.instructions()) {
    if (inst.op == Op::Decorate && Decoration(inst.word(2)) == Decoration::LinkageAttributes &&
        LinkageType(inst.words().back()) == LinkageType::Import && is_variable(module.arg(inst, 0)))
      imported[&module.arg(inst, 0)] = binary::read_string(inst.words().subspan(3));
  }
  if (imported.empty()) return;
  // Storing what is undefined, or what is already there, need not be done.
  const std::vector<bool> may_be_idle = module.spread(Flow::Possible, [&](const Inst& inst) {
    return inst.op == Op::Undef ||
           (inst.op == Op::Load && (is_local(module, module.arg(inst, 0)) ||
                                    imported.count(&module.root(module.arg(inst, 0)))));
  });
  for (const Inst* inst : code_of(module)) {
    const ModuleFacts::Block& block = module.block_at(module.block(*inst));
    const bool counts = flow == Flow::Possible
                            ? inst->op != Op::Load && !module.chain(*inst)
                            : inst->op == Op::Store && block.in_entry_point &&
                                  block.on_every_path && !may_be_idle[module.index(*inst)];
    if (!counts) continue;
    for (const Inst* operand : module.args(*inst)) {
      const auto found = imported.find(&module.root(*operand));
      if (found != imported.end()) things.insert("the store to the import " + found->second);
      if (flow == Flow::Certain) break;
    }
  }
}

bool reads_shared_memory(const ModuleFacts& module, const Inst& inst) {
  using enum StorageClass;
  return (inst.op == Op::Load || inst.op == Op::AtomicLoad) &&
         module.points_into(module.arg(inst, 0), {Uniform, StorageBuffer, PhysicalStorageBuffer,
                                                  Workgroup, CrossWorkgroup});
}

/// Whether a condition asks if a word that others may write has some value.
bool polls(const ModuleFacts& module, const Inst& condition, uint32_t loop) {
  const Inst& test = condition.op == Op::LogicalNot ? module.arg(condition, 0) : condition;
  const Inst& read = module.arg(test, 0);
  if (!is_among(test.op, {Op::IEqual, Op::INotEqual}) || module.arg(test, 1).op != Op::Constant ||
      !reads_shared_memory(module, read) || !module.inside(loop, module.block(read)))
    return false;
  const Inst& variable = module.root(module.arg(read, 0));
  constexpr auto kFresh =
      uint32_t(MemoryAccess::Volatile) | uint32_t(MemoryAccess::MakePointerVisible);
  return read.op == Op::AtomicLoad || read.word(4) & kFresh ||
         module.points_into(variable, {StorageClass::Workgroup}) ||
         module.has_anywhere(variable, Decoration::Coherent) ||
         module.has_anywhere(variable, Decoration::Volatile);
}

/// A wait is a loop of an entry point that is always reached, and in which every branch polls.
void add_waits(const ModuleFacts& module, Flow flow, Things& things) {
  std::set<uint32_t> polling, repeating, others;
  for (const Inst* inst : code_of(module)) {
    const ModuleFacts::Block& block = module.block_at(module.block(*inst));
    if (block.loop == kNoBlock) continue;
    if (flow == Flow::Possible) {
      if (reads_shared_memory(module, *inst)) things.insert("the loop that waits on memory");
    } else if (inst->op == Op::BranchConditional) {
      (polls(module, module.arg(*inst, 0), block.loop) ? polling : others).insert(block.loop);
    } else if (is_among(inst->op, {Op::Store, Op::CopyMemory, Op::FunctionCall, Op::Switch})) {
      others.insert(block.loop);
    }
    for (const Inst* target : module.args(*inst)) {
      if (inst == block.terminator && target->op == Op::Label &&
          module.block(*target) == block.loop)
        repeating.insert(block.loop);
    }
  }
  for (const uint32_t loop : polling) {
    const ModuleFacts::Block& header = module.block_at(loop);
    if (repeating.count(loop) && !others.count(loop) && header.in_entry_point &&
        header.on_every_path)
      things.insert("the loop that waits on memory");
  }
}

Things things_of(const ModuleFacts& module, Flow flow) {
  Things things;
  add_interfaces(module, flow, things);
  add_imported_stores(module, flow, things);
  add_waits(module, flow, things);
  return things;
}

}  // namespace

Result<void> check_rules(std::span<const uint32_t> before, std::span<const uint32_t> after,
                         Outputs outputs) {
  binary::ParsedModule parsed_before, parsed_after;
  if (!parsed_before.parse(before)) return {};
  if (Result<void> parsed = parsed_after.parse(after); !parsed) return parsed;
  const ModuleFacts input(parsed_before), output(parsed_after);
  const Things kept = things_of(output, Flow::Possible);
  for (const std::string& thing : things_of(input, Flow::Certain)) {
    if (outputs == Outputs::MayGo && thing.starts_with("the output Location")) continue;
    if (!kept.count(thing)) return Error{thing + " is gone"};
  }
  return check_code(input, output);
}

}  // namespace spry::test
