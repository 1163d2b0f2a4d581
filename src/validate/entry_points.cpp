#include "validate/entry_points.hpp"

#include <utility>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

uint32_t traits_of(const Module& m, const EntryPoint& entry) {
  using enum ExecutionMode;
  const auto lacks = [&](auto... modes) { return (!m.mode(entry, modes) && ...); };
  uint32_t traits = entry.stage;
  if ((entry.stage & kWorkgroupStages) &&
      lacks(DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR)) {
    traits |= kLacksDerivativeGroup;
  }
  if (lacks(PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
            SampleInterlockUnorderedEXT, ShadingRateInterlockOrderedEXT,
            ShadingRateInterlockUnorderedEXT)) {
    traits |= kLacksInterlock;
  }
  return lacks(FPFastMathDefault) ? traits : traits | kHasFastMathDefault;
}

bool check_interpolation(Module& m, const EntryPoint& entry, const Node& variable) {
  using enum Decoration;
  const bool input = variable.result_type().storage == Input;
  const Decorations& own = m.decorations_of(variable);
  if (own.has(Flat, NoPerspective, Sample, Centroid) &&
      entry.stage == (input ? kVertex : kFragment)) {
    return m.fail(variable, Vuid{input ? "Flat-06202" : "Flat-06201"}, "a ", Stages{entry.stage},
                  input ? " input" : " output", " has no interpolation decoration");
  }
  const Type& data = m.data_type(variable);
  if (own.has(PerVertexKHR)) {
    if (entry.stage != kFragment) {
      return m.fail(variable, Vuid{"PerVertexKHR-06777"}, "PerVertexKHR is for Fragment inputs");
    }
    if (!data.is_array()) return m.fail(variable, Vuid{"Input-06778"}, "this must be an array");
  }
  const bool needs_flat =
      data.is(kInt, kScalarOrVector) || (data.is(kFloat, kScalarOrVector) && data.width == 64);
  return entry.stage != kFragment || !input || !needs_flat || own.has(Flat) ||
         m.fail(variable, Vuid{"Flat-04744"}, "an integer or 64-bit Fragment input must be Flat");
}

bool check_stage_variable(Module& m, const EntryPoint& entry, const Node& variable) {
  const Type& data = m.data_type(variable);
  if (m.decorations_of(*data.innermost, 0).has(Decoration::BuiltIn) &&
      !m.decorations_of(*data.innermost).has(Decoration::Block)) {
    return m.fail(variable, Vuid{"Location-04919"}, *data.innermost,
                  " holds built-ins, so it must be decorated Block");
  }
  const bool output = variable.result_type().storage == Output;
  if (entry.stage == kMeshExt && output && !data.is_array())
    return m.fail(variable, "a MeshEXT output must be an array");
  return !m.decorations_of(variable).has(Decoration::PerPrimitiveEXT) ||
         entry.stage != (output ? kFragment : kMeshExt) ||
         m.fail(variable, "PerPrimitiveEXT is for mesh outputs and Fragment inputs");
}

/// With explicit layout, Workgroup blocks overlay each other.
void check_workgroup_blocks(Module& m, const EntryPoint& entry,
                            std::span<const Node* const> interface) {
  uint32_t plain = 0, blocks = 0, aliased = 0;
  for (const Node* variable : interface) {
    if (variable->op != Op::Variable || variable->result_type().storage != Workgroup) continue;
    const bool block = m.decorations_of(m.data_type(*variable)).has(Decoration::Block);
    ++(block ? blocks : plain);
    aliased += block && m.decorations_of(*variable).has(Decoration::Aliased);
  }
  if (blocks && plain) m.fail(*entry.node, "either all Workgroup variables are blocks or none is");
  if (blocks > 1 && aliased != blocks)
    m.fail(*entry.node, "several Workgroup blocks must be Aliased");
  if (blocks && m.version >= 0x10400 && !m.has(Capability::WorkgroupMemoryExplicitLayoutKHR)) {
    m.fail(*entry.node, "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR");
  }
}

}  // namespace

void EntryPointChecker::collect() {
  const auto key = [](const Node* mode) {
    return std::tuple(mode->word(1), mode->word(2), mode->word(3), mode);
  };
  std::sort(m.modes.begin(), m.modes.end(),
            [&](const Node* a, const Node* b) { return key(a) < key(b); });
  for (EntryPoint& entry : m.entry_points) {
    const auto from = [&](uint64_t id) {
      return uint32_t(std::partition_point(m.modes.begin(), m.modes.end(),
                                           [&](const Node* mode) { return mode->word(1) < id; }) -
                      m.modes.begin());
    };
    entry.modes = {from(entry.function->result), from(uint64_t{entry.function->result} + 1)};
    if (entry.function->role == Role::Function)
      m.functions[entry.function->function].is_entry_point = true;
  }
}

void EntryPointChecker::check_names() {
  names_.clear();
  uint32_t stages = 0;
  for (const EntryPoint& entry : m.entry_points) {
    stages |= entry.stage;
    if (entry.node->op != Op::EntryPoint) continue;
    names_.push_back(
        {entry.model, {binary::read_string(entry.node->words().subspan(3)), entry.node}});
  }
  std::sort(names_.begin(), names_.end());
  for (size_t i = 1; i < names_.size(); ++i) {
    if (names_[i].first != names_[i - 1].first ||
        names_[i].second.first != names_[i - 1].second.first)
      continue;
    m.fail(*names_[i].second.second, "another entry point has this name and execution model");
  }
  if (m.vulkan && (stages & (kMeshNv | kTaskNv)) && (stages & (kMeshExt | kTaskExt))) {
    m.fail(kNoNode, Vuid{"MeshEXT-07102"}, "the NV and EXT mesh stages cannot share a module");
  }
}

void EntryPointChecker::check() {
  if (m.entry_points.empty() && !m.has(Capability::Linkage, Capability::GraphARM)) {
    m.fail(kNoNode, "a module needs an OpEntryPoint, or the capability Linkage");
  }
  collect();
  check_names();
  check_modes(m);
  marks_.assign(m.nodes.size(), {});
  number_ = 0;
  for (const EntryPoint& entry : m.entry_points) {
    if (!check_function(entry)) continue;
    ++number_;
    traits_ = traits_of(m, entry);
    check_interface(entry);
    walk_calls(entry);
    check_workgroup_blocks(m, entry, variables_);
    if (m.vulkan) check_vulkan_interface(entry);
  }
}

bool EntryPointChecker::check_function(const EntryPoint& entry) {
  const Node& n = *entry.node;
  const Node& function = *entry.function;
  if (function.role != Role::Function) return m.fail(n, function, " must be a function");
  if (function.result_type().op != Op::TypeVoid ||
      (entry.stage != kKernel && m.type(function, 4).count)) {
    return m.fail(n, Vuid{"None-04633"}, "an entry point returns void and has no parameters");
  }
  if (m.functions[function.function].is_called) return m.fail(n, "an entry point cannot be called");
  return !m.decorations_of(function).has(Decoration::LinkageAttributes) ||
         m.fail(n, "an entry point has no LinkageAttributes");
}

void EntryPointChecker::check_interface(const EntryPoint& entry) {
  const Node& n = *entry.node;
  variables_.clear();
  uint32_t payloads = 0;
  for (const uint32_t id : entry.interface) {
    const Node& variable = m.def(id);
    const StorageClass storage = variable.result_type().storage;
    if (!variable.is_variable() || variable.function) {
      m.fail(n, variable, " is in the interface, so it must be a global variable");
    } else if (m.version < 0x10400 && !is_any(storage, Input, Output)) {
      m.fail(n, "before SPIR-V 1.4, the interface has only Input and Output variables: not ",
             variable);
    } else if (std::exchange(marks(variable).listed, number_) != number_) {
      variables_.push_back(&variable);
      payloads += storage == TaskPayloadWorkgroupEXT;
      if (is_any(storage, Input, Output)) check_stage_variable(m, entry, variable);
    } else if (m.version >= 0x10400) {
      m.fail(n, variable, " is in the interface twice");
    }
  }
  listed_ = variables_.size();
  if (payloads > 1) m.fail(n, "an entry point has at most one task payload");
}

void EntryPointChecker::visit(const EntryPoint& entry, const FunctionInfo& function) {
  marks(*function.node) = {number_, number_};  // a function is listed while it is on the stack
  calls_.emplace_back(&function, function.references.begin);
  if (m.mode(entry, ExecutionMode::MaximallyReconvergesKHR))
    control_flow_.check_reconvergence(function);
  for (const Restriction& rule : slice(m.restrictions, function.restrictions)) {
    if (rule.forbidden & entry.stage) {
      m.fail(*rule.node, Vuid{rule.vuid}, rule.what, " is for ",
             Stages{kAllStages & ~rule.forbidden}, ", but the ", Stages{entry.stage},
             " entry point ", *entry.function, " reaches it");
    } else if (rule.forbidden & traits_) {
      m.fail(*rule.node, rule.what, "; see the entry point ", *entry.function);
    }
  }
}

void EntryPointChecker::walk_calls(const EntryPoint& entry) {
  visit(entry, m.functions[entry.function->function]);
  while (!calls_.empty()) {
    auto& [caller, next] = calls_.back();
    if (next == caller->references.end) {
      marks(*caller->node).listed = 0;
      calls_.pop_back();
      continue;
    }
    const Node& named = *m.references[next++];
    Marks& seen = marks(named);
    if (named.role == Role::Function) {
      if (seen.reached != number_) {
        visit(entry, m.functions[named.function]);
      } else if (seen.listed == number_ && m.vulkan) {
        m.fail(named, Vuid{"None-04634"}, "the function is recursive");
      }
    } else if (std::exchange(seen.reached, number_) != number_ && seen.listed != number_) {
      variables_.push_back(&named);
      if (m.version >= 0x10400 || is_any(named.result_type().storage, Input, Output)) {
        m.fail(*entry.node, "the entry point uses ", named, ", so its interface must list it");
      }
    }
  }
}

void EntryPointChecker::check_vulkan_interface(const EntryPoint& entry) {
  struct Single {
    StorageClass storage;
    const char* vuid;
    bool seen = false;
  };
  Single singles[] = {
      {PushConstant, m.version >= 0x10400 ? "OpVariable-06673" : "OpEntryPoint-06674"},
      {IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"},
      {HitAttributeKHR, "HitAttributeKHR-04702"},
      {IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"}};
  BuiltInSet built_ins;
  for (const Node* variable : variables_) {
    const StorageClass storage = variable->result_type().storage;

    if (is_any(storage, Input, Output)) {
      check_interpolation(m, entry, *variable);
      check_built_ins(m, entry, *variable, marks(*variable).reached == number_, built_ins);

    } else if (storage != PushConstant || !m.has(Capability::PushConstantBanksNV)) {
      for (Single& single : singles) {
        if (single.storage != storage || !std::exchange(single.seen, true)) continue;
        m.fail(*entry.node, Vuid{single.vuid}, "an entry point has at most one variable in ",
               storage);
      }
    }
  }
  locations_.check(entry, std::span(variables_).first(listed_));
}

}  // namespace spry::validation
