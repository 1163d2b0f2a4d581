#include "validate/rules/entry_points.hpp"

#include <tuple>
#include <utility>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

constexpr uint32_t kMaxCopiedShortcut = 32;

Range modes_of(const Module& m, uint32_t function) {
  if (usually(m.modes.size() <= 1)) return {0, !m.modes.empty() && m.modes[0]->word(1) == function};
  const auto from = [&](uint64_t id) {
    return uint32_t(std::partition_point(m.modes.begin(), m.modes.end(),
                                         [&](const Node* mode) { return mode->word(1) < id; }) -
                    m.modes.begin());
  };
  return {from(function), from(uint64_t{function} + 1)};
}

uint32_t traits_of(const Module& m, const EntryPoint& entry) {
  using enum ExecutionMode;
  uint32_t traits = entry.stage | kLacksInterlock;
  if (entry.stage & kWorkgroupStages) traits |= kLacksDerivativeGroup;
  if (usually(!(entry.mode_filter & kSharedModeBits))) return traits;
  if (m.has_mode(entry, DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR))
    traits &= ~kLacksDerivativeGroup;
  if (m.has_mode(entry, PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT,
                 SampleInterlockOrderedEXT, SampleInterlockUnorderedEXT,
                 ShadingRateInterlockOrderedEXT, ShadingRateInterlockUnorderedEXT)) {
    traits &= ~kLacksInterlock;
  }
  if (m.has_mode(entry, FPFastMathDefault)) traits |= kHasFastMathDefault;
  if (m.has_mode(entry, MaximallyReconvergesKHR)) traits |= kReconverges;
  return traits;
}

[[gnu::noinline]] bool check_interpolation(Module& m, const EntryPoint& entry,
                                           const Node& variable) {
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
      return m.fail(variable, StrictIf{entry.stage > kFragment}, Vuid{"PerVertexKHR-06777"},
                    "PerVertexKHR is for Fragment inputs");
    }
    if (!data.is_array()) return m.fail(variable, Vuid{"Input-06778"}, "this must be an array");
  }
  if (entry.stage != kFragment || !input) return true;
  const bool needs_flat =
      data.is(kInt, kScalarOrVector) || (data.is(kFloat, kScalarOrVector) && data.width == 64);
  return !needs_flat || own.has(Flat) ||
         m.fail(variable, StrictIf{data.is(kFloat, kVector)}, Vuid{"Flat-04744"},
                "an integer or 64-bit Fragment input must be Flat");
}

bool may_interpolate_wrongly(const Module& m, const EntryPoint& entry, const Node& variable) {
  using enum Decoration;
  const Type& data = m.data_type(variable);
  const bool decorated =
      m.decorations_of(variable).has(Flat, NoPerspective, Sample, Centroid, PerVertexKHR);
  return decorated |
         ((entry.stage == kFragment) & (((data.kind & kInt) != 0) | (data.width == 64)));
}

bool check_stage_variable(Module& m, const EntryPoint& entry, const Node& variable) {
  const Type& data = m.data_type(variable);
  if (m.decorations_of(*data.innermost, 0).has(Decoration::BuiltIn) &&
      !m.decorations_of(*data.innermost).has(Decoration::Block)) {
    return m.fail(variable, StrictIf{data.is_array()}, Vuid{"Location-04919"}, *data.innermost,
                  " holds built-ins, so it must be decorated Block");
  }
  const bool output = variable.result_type().storage == Output;
  if (rarely(entry.stage == kMeshExt) && output && !data.is_array())
    return m.fail(variable, StrictIf{m.decorations_of(variable).has(Decoration::BuiltIn)},
                  "a MeshEXT output must be an array");
  return !m.decorations_of(variable).has(Decoration::PerPrimitiveEXT) ||
         entry.stage != (output ? kFragment : kMeshExt) ||
         m.fail(variable, "PerPrimitiveEXT is for mesh outputs and Fragment inputs");
}

/// `seen` has a bit for each of these storage classes that has had its variable.
[[gnu::noinline]] void check_single(Module& m, const EntryPoint& entry, StorageClass storage,
                                    uint32_t& seen) {
  if (storage == PushConstant && m.has(Capability::PushConstantBanksNV)) return;
  const std::pair<StorageClass, const char*> singles[] = {
      {PushConstant, m.version >= 0x10400 ? "OpVariable-06673" : "OpEntryPoint-06674"},
      {IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"},
      {HitAttributeKHR, "HitAttributeKHR-04702"},
      {IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"}};
  for (uint32_t i = 0; i < std::size(singles); ++i) {
    if (singles[i].first != storage || !(std::exchange(seen, seen | 1u << i) >> i & 1)) continue;
    m.fail(*entry.node, Vuid{singles[i].second}, "an entry point has at most one variable in ",
           storage);
  }
}

[[gnu::cold]] void check_viewports(Module& m, const EntryPoint& entry,
                                   std::span<const Node* const> interface) {
  bool index = false, mask = false;
  const Node* relative = nullptr;
  for (const Node* variable : interface) {
    const Decorations& own = m.decorations_of(*variable);
    const BuiltIn built_in = own.has(Decoration::BuiltIn) ? own.built_in : BuiltIn::Position;
    index |= built_in == BuiltIn::ViewportIndex;
    mask |= built_in == BuiltIn::ViewportMaskNV;
    if (!own.has(Decoration::ViewportRelativeNV)) continue;
    relative = variable;
    if (built_in == BuiltIn::Layer && (entry.stage & (kVertex | kTessEvaluation | kGeometry)))
      continue;
    m.strict(*variable, Vuid{"ViewportRelativeNV-04672"},
             "ViewportRelativeNV is for Layer, in Vertex, TessellationEvaluation or Geometry");
  }
  if (relative && !index && !mask)
    m.strict(*relative, Vuid{"ViewportRelativeNV-04673"},
             "ViewportRelativeNV needs ViewportIndex or ViewportMaskNV");
  if (index && mask)
    m.strict(*entry.node, Vuid{"ViewportMaskNV-04674"},
             "ViewportIndex and ViewportMaskNV exclude each other");
}

/// With explicit layout, Workgroup blocks overlay each other.
[[gnu::cold]] void check_workgroup_blocks(Module& m, const EntryPoint& entry,
                                          std::span<const Node* const> interface) {
  uint32_t plain = 0, blocks = 0, aliased = 0;
  for (const Node* variable : interface) {
    if (variable->result_type().storage != Workgroup) continue;
    const bool block = m.decorations_of(m.data_type(*variable)).has(Decoration::Block);
    if (variable->op != Op::Variable && m.has(Capability::WorkgroupMemoryExplicitLayoutKHR))
      continue;
    ++(block ? blocks : plain);
    aliased += block && m.decorations_of(*variable).has(Decoration::Aliased);
  }
  if (!blocks) return;
  if (plain) m.fail(*entry.node, "either all Workgroup variables are blocks or none is");
  if (blocks > 1 && aliased != blocks)
    m.fail(*entry.node, "several Workgroup blocks must be Aliased");
  if (m.version >= 0x10400 && !m.has(Capability::WorkgroupMemoryExplicitLayoutKHR)) {
    m.fail(*entry.node, "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR");
  }
}

}  // namespace

/// Gives how many of the entry points, from the first, have modes that can be looked at.
size_t EntryPointChecker::collect() {
  const auto key = [](const Node* mode) {
    return std::tuple(mode->word(1), mode->word(2), mode->word(3), mode);
  };
  sort_few(m.modes, [&](const Node* a, const Node* b) { return key(a) < key(b); });
  size_t affordable = 0;
  for (EntryPoint& entry : m.entry_points) {
    entry.function = &m.def(entry.function_id);
    entry.modes = modes_of(m, entry.function_id);
    if (entry.function->role == Role::Function)
      m.functions[entry.function->function].is_entry_point = true;
    if (!m.spend(entry.modes.size())) continue;
    ++affordable;
    for (const Node* mode : slice(m.modes, entry.modes)) {
      entry.mode_filter |= filter_bit(ExecutionMode(mode->word(2)));
    }
  }
  return affordable;
}

void EntryPointChecker::check_names() {
  names_.clear();
  uint32_t stages = 0;
  for (const EntryPoint& entry : m.entry_points) {
    stages |= entry.stage;
    if (entry.node->op != Op::EntryPoint) continue;
    const std::string_view name = binary::read_string(entry.node->words().subspan(3));
    names_.push_back({entry.model, name, entry.node});
  }
  std::sort(names_.begin(), names_.end());
  for (size_t i = 1; i < names_.size(); ++i) {
    if (names_[i].model != names_[i - 1].model || names_[i].text != names_[i - 1].text) continue;
    m.fail(*names_[i].node, "another entry point has this name and execution model");
  }
  if ((stages & (kMeshNv | kTaskNv)) && (stages & (kMeshExt | kTaskExt))) {
    m.fail(kNoNode, Vuid{"MeshEXT-07102"}, "the NV and EXT mesh stages cannot share a module");
  }
}

void EntryPointChecker::check() {
  if (rarely(m.entry_points.empty()) && !m.has(Capability::Linkage, Capability::GraphARM)) {
    m.fail(kNoNode, "a module needs an OpEntryPoint, or the capability Linkage");
  }
  const size_t affordable = collect();
  if (m.entry_points.size() > 1) check_names();
  while (rarely(m.entry_points.size() > affordable)) m.entry_points.pop_back();
  check_modes(m);
  marks_.assign(m.nodes.size(), {});
  number_ = 0;
  for (const EntryPoint& entry : m.entry_points) {
    if (rarely(!check_function(entry))) continue;
    ++number_;
    traits_ = traits_of(m, entry);
    check_interface(entry);
    walk_calls(entry);
    if (rarely(!m.spend(0))) continue;
    if (rarely(m.has_workgroup_blocks)) check_workgroup_blocks(m, entry, variables_);
    if (usually(m.vulkan)) check_vulkan_interface(entry);
  }
}

bool EntryPointChecker::check_function(const EntryPoint& entry) {
  const Node& n = *entry.node;
  const Node& function = *entry.function;
  if (function.role != Role::Function) return m.fail(n, function, " must be a function");
  if (function.result_type().op != Op::TypeVoid ||
      (rarely(m.type(function, 4).count) && entry.stage != kKernel)) {
    return m.fail(n, Vuid{"None-04633"}, "an entry point returns void and has no parameters");
  }
  if (m.functions[function.function].is_called) return m.fail(n, "an entry point cannot be called");
  return !m.decorations_of(function).has(Decoration::LinkageAttributes) ||
         m.fail(n, "an entry point has no LinkageAttributes");
}

void EntryPointChecker::check_interface(const EntryPoint& entry) {
  const Node& n = *entry.node;
  variables_.clear();
  uint32_t payloads = 0, blocks[2] = {};  // of built-ins: inputs and outputs
  for (const uint32_t id : entry.interface) {
    const Node& variable = m.def(id);
    const StorageClass storage = variable.result_type().storage;
    if (const bool is_variable = variable.is_variable(); !is_variable | (variable.function != 0)) {
      m.fail(n, variable, " is in the interface, so it must be a global variable");
    } else if (rarely(m.version < 0x10400) && !is_any(storage, Input, Output)) {
      m.fail(n, "before SPIR-V 1.4, the interface has only Input and Output variables: not ",
             variable);
    } else if (usually(std::exchange(marks(variable).listed, number_) != number_)) {
      variables_.push_back(&variable);
      payloads += storage == TaskPayloadWorkgroupEXT;
      if (!is_any(storage, Input, Output)) continue;
      check_stage_variable(m, entry, variable);
      blocks[storage == Output] +=
          m.decorations_of(m.data_type(variable), 0).has(Decoration::BuiltIn);
    } else if (m.version >= 0x10400) {
      m.fail(n, variable, " is in the interface twice");
    }
  }
  if (blocks[0] > 1 || blocks[1] > 1)
    m.fail(n, "an entry point has at most one input and one output block of built-ins");
  if (payloads > 1) m.fail(n, "an entry point has at most one task payload");
}

void EntryPointChecker::check_restrictions(const EntryPoint& entry, const FunctionInfo& function) {
  if (traits_ & ~function.traits & kReconverges) control_flow_.check_reconvergence(function);
  if (usually(!(function.forbidden & traits_))) return;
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

/// A function is walked in full only by an entry point that brings it a new trait. The others
/// only need its variables, and take its shortcut while there are steps left.
void EntryPointChecker::enter(const EntryPoint& entry, FunctionInfo& function) {
  // A function is listed while it is on the stack.
  marks(*function.node).listed = marks(*function.node).reached = number_;
  const bool is_first = function.traits == 0;
  Range rest = m.spend(0) ? function.shortcut : Range{};
  if (usually(traits_ & ~function.traits)) {
    check_restrictions(entry, function);
    function.traits |= traits_;
    rest = function.references;
  }
  m.shared_steps += rest.size();
  calls_.push_back({&function, rest, is_first});
}

/// Callees with few variables and functions to name are left out, and those are named instead.
void EntryPointChecker::make_shortcut(FunctionInfo& function) {
  const auto begin = uint32_t(m.references.size());
  const auto add = [&](const Node* named) {
    if (std::exchange(marks(*named).shortcut, function.node->function) != function.node->function) {
      m.references.push_back(named);
    }
  };
  for (uint32_t i = function.references.begin; i < function.references.end; ++i) {
    const Node* named = m.references[i];
    const bool is_done = named->role == Role::Function && marks(*named).listed != number_;
    const Range inner = m.functions[named->function].shortcut;
    if (!is_done || inner.size() > kMaxCopiedShortcut) {
      add(named);
      continue;
    }
    for (uint32_t k = inner.begin; k < inner.end; ++k) add(m.references[k]);
  }
  function.shortcut = {begin, uint32_t(m.references.size())};
}

void EntryPointChecker::walk_calls(const EntryPoint& entry) {
  enter(entry, m.functions[entry.function->function]);
  while (!calls_.empty()) {
    Call& call = calls_.back();
    if (call.rest.size() == 0) {
      if (rarely(m.entry_points.size() > 1) && call.is_first) make_shortcut(*call.function);
      marks(*call.function->node).listed = 0;
      calls_.pop_back();
      continue;
    }
    const Node& named = *m.references[call.rest.begin++];
    Marks& seen = marks(named);
    if (rarely(named.role == Role::Function)) {
      if (seen.reached != number_) {
        enter(entry, m.functions[named.function]);
      } else if (seen.listed == number_ && m.vulkan) {
        m.fail(named, Vuid{"None-04634"}, "the function is recursive");
      }
    } else if (std::exchange(seen.reached, number_) != number_ && rarely(seen.listed != number_)) {
      variables_.push_back(&named);
      if (m.version >= 0x10400 || is_any(named.result_type().storage, Input, Output)) {
        m.fail(*entry.node, "the entry point uses ", named, ", so its interface must list it");
      }
    }
  }
}

void EntryPointChecker::check_vulkan_interface(const EntryPoint& entry) {
  uint32_t singles = 0;
  locations_.begin();
  BuiltInSet built_ins;
  for (const Node* variable : variables_) {
    const StorageClass storage = variable->result_type().storage;
    if (is_any(storage, Input, Output)) {
      const Type& data = *m.data_type(*variable).innermost;
      if (!m.spend(data.count * data.is_struct())) return;
      if (rarely(may_interpolate_wrongly(m, entry, *variable)))
        check_interpolation(m, entry, *variable);
      if (!m.built_ins.empty())
        check_built_in_uses(m, entry, *variable, marks(*variable).reached == number_, built_ins);
      if (usually(marks(*variable).listed == number_)) locations_.add_variable(entry, *variable);
    } else if (rarely((storage == PushConstant) | (storage > StorageBuffer))) {
      check_single(m, entry, storage, singles);
      if (storage == TileImageEXT) locations_.add_tile_image(*variable);
    } else if (rarely(variable->op != Op::Variable) && storage == Workgroup &&
               !(entry.stage & kWorkgroupStages) && marks(*variable).reached == number_) {
      m.strict(*variable, Vuid{"None-04645"}, "a Workgroup variable is for ",
               Stages{kWorkgroupStages}, ", but the ", Stages{entry.stage}, " entry point ",
               *entry.function, " reaches it");
    }
  }
  locations_.finish();
  if (m.has(Capability::ShaderViewportMaskNV)) check_viewports(m, entry, variables_);
}

}  // namespace spry::validation
