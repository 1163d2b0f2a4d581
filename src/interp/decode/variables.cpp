// Where each variable lives, and what the entry point says about its invocations.
#include <algorithm>

#include "interp/decode/decoder.hpp"

namespace spry::interp {
namespace {

using Home = Region::Home;
using Kind = Type::Kind;

constexpr uint64_t kLocationBytes = 16;
constexpr uint64_t kComponentBytes = 4;
constexpr size_t kMaxPorts = 1 << 18;
/// Locations of patch variables are apart from the others, and from either Index.
constexpr uint32_t kPatchIndex = 2;

/// Whether the stage has an array of such a variable, with an element for each vertex.
bool is_per_vertex(ExecutionModel model, bool is_input, const Decorated& decorated) {
  switch (model) {
    case ExecutionModel::TessellationControl: return !decorated.has(Decoration::Patch);
    case ExecutionModel::TessellationEvaluation:
      return is_input && !decorated.has(Decoration::Patch);
    case ExecutionModel::Geometry: return is_input;
    case ExecutionModel::MeshNV:
    case ExecutionModel::MeshEXT: return !is_input;
    default: return decorated.has(Decoration::PerVertexKHR);
  }
}

}  // namespace

/// The next free place in the interface, during a walk over a variable's type.
struct Decoder::Place {
  bool is_input;
  uint32_t vertex = 0;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t index = 0;
  uint32_t built_in = kNone;
  const Decorated* member = nullptr;

  void follow(const Decorated& decorated) {
    location = decorated.get(Decoration::Location, location);
    component = decorated.get(Decoration::Component, 0);
    index =
        decorated.has(Decoration::Patch) ? kPatchIndex : decorated.get(Decoration::Index, index);
    built_in = decorated.get(Decoration::BuiltIn);
  }
};

void Decoder::read_entry_point() {
  program_.model = ExecutionModel(entry_point_.word(1));
  constexpr std::array kWithWorkgroups = {
      ExecutionModel::GLCompute, ExecutionModel::Kernel, ExecutionModel::TessellationControl,
      ExecutionModel::TaskNV,    ExecutionModel::MeshNV, ExecutionModel::TaskEXT,
      ExecutionModel::MeshEXT};
  program_.has_workgroups =
      std::count(kWithWorkgroups.begin(), kWithWorkgroups.end(), program_.model) != 0;
  const binary::Words rest = entry_point_.words().subspan(3);
  interface_.assign(rest.begin() + binary::string_words(rest), rest.end());
  std::sort(interface_.begin(), interface_.end());
}

/// These bear on constants too, so they are read before the rest.
void Decoder::read_arithmetic_mode(const Instruction& inst) {
  const auto mode = ExecutionMode(inst.word(2));
  program_.arithmetic_poison |= mode == ExecutionMode::ArithmeticPoisonKHR;
  for (const Format format : {Format::F16, Format::F32, Format::F64}) {
    if (info(format).bits != inst.word(3)) continue;
    FloatMode& float_mode = program_.float_modes[static_cast<size_t>(format)];
    float_mode.flushes |= mode == ExecutionMode::DenormFlushToZero;
    float_mode.truncates |= mode == ExecutionMode::RoundingModeRTZ;
  }
}

Result<void> Decoder::read_execution_modes() {
  auto& size = program_.workgroup_size;
  size = {program_.has_workgroups ? 1 : inputs_.invocations, 1, 1};
  for (const Instruction* each : slice_) {
    const Instruction& inst = *each;
    if (inst.op == Op::Function) break;
    if (inst.op != Op::ExecutionMode && inst.op != Op::ExecutionModeId) continue;
    add_mode(inst);
    switch (ExecutionMode(inst.word(2))) {
      case ExecutionMode::LocalSize: size = {inst.word(3), inst.word(4), inst.word(5)}; break;
      case ExecutionMode::LocalSizeId:
        size = {constant(inst.word(3)), constant(inst.word(4)), constant(inst.word(5))};
        mark_workgroup_width(inst.word(3));
        break;
      case ExecutionMode::OutputVertices:
        if (program_.model == ExecutionModel::TessellationControl) size[0] = inst.word(3);
        break;
      case ExecutionMode::DerivativeGroupQuadsKHR: program_.derivative_quads = true; break;
      case ExecutionMode::Xfb: program_.captures_outputs = true; break;
      case ExecutionMode::RoundingModeRTPINTEL:
      case ExecutionMode::RoundingModeRTNINTEL:
        return Error{"the interpreter lacks this execution mode", module_.offset(inst),
                     ErrorCode::Unsupported};
      default: break;
    }
  }
  if (workgroup_size_constant_ && program_.has_workgroups &&
      program_.model != ExecutionModel::TessellationControl) {
    for (uint32_t i = 0; i < 3; ++i) size[i] = constant(workgroup_size_constant_->result, i);
    mark_workgroup_width(workgroup_size_constant_->word(3));
  }
  return {};
}

void Decoder::add_mode(const Instruction& inst) {
  const auto mode = ExecutionMode(inst.word(2));
  if (mode == ExecutionMode::LocalSize || mode == ExecutionMode::LocalSizeId) return;
  std::vector<uint32_t>& operands = program_.modes.emplace_back(Mode{mode, {}}).operands;
  for (uint32_t word : inst.words().subspan(3)) {
    if (inst.op == Op::ExecutionModeId)
      word = type_index(word) ? info(program_.types[type_index(word)].format).bits : constant(word);
    operands.push_back(word);
  }
}

void Decoder::mark_workgroup_width(uint32_t id) {
  const Instruction* def = module_.def(id);
  if (!def || !decorations_.of(*def).has(Decoration::SpecId)) return;
  for (SpecConstant& constant : program_.spec_constants) {
    constant.is_workgroup_width |= constant.id == decorations_.of(*def).get(Decoration::SpecId);
  }
}

/// Its pointer is a constant, for a function's variable too.
void Decoder::add_variable(const Instruction& inst) {
  const bool untyped = inst.op == Op::UntypedVariableKHR;
  Slot& pointer = add_value(inst);
  const Variable variable = {
      StorageClass(inst.word(3)),
      decorations_.of(inst).get(Decoration::Location),
      untyped ? type_index(inst.word(4)) : program_.types[pointer.type].element,
      static_cast<uint32_t>(program_.regions.size()),
      slot(inst.word(untyped ? 5 : 4)),
      &decorations_.of(inst)};
  const bool is_local = variable.storage == StorageClass::Function;
  Region region = is_local ? local_region(Home::Invocation, program_.types[variable.type])
                           : global_region(inst, variable);
  if (inst.word(untyped ? 5 : 4) && !variable.initializer.supported) region = {Home::Unsupported};
  region.overlaps = !region.ignores_layout && program_.types[variable.type].overlaps;
  program_.regions.push_back(region);
  if (!is_local && region.home != Home::Unsupported) program_.globals.push_back(variable);
  program_.constants.resize(program_.cell_count);
  if (pointer.size) program_.constants[pointer.at] = known(uint64_t{variable.region} << 32);
}

Region Decoder::global_region(const Instruction& inst, const Variable& variable) {
  const Decorated& decorated = decorations_.of(inst);
  const Type& type = program_.types[variable.type];
  const Key payload = {Space::Payload, uint32_t(variable.storage)};
  switch (variable.storage) {
    case StorageClass::Private:
    case StorageClass::RayPayloadKHR:
    case StorageClass::CallableDataKHR: return local_region(Home::Invocation, type);
    case StorageClass::Workgroup:
      if (!type.is_block) return local_region(Home::Workgroup, type);
      aliased_blocks_.push_back(variable.region);
      return {Home::Workgroup, 0, type.size};
    case StorageClass::Input:
    case StorageClass::Output: return interface_region(inst, variable);
    case StorageClass::HitAttributeKHR:
      // An intersection shader makes the attributes, and hands them on when it reports a hit.
      if (program_.model == ExecutionModel::IntersectionKHR) {
        return local_region(Home::Invocation, type);
      }
      [[fallthrough]];
    case StorageClass::IncomingRayPayloadKHR:
    case StorageClass::IncomingCallableDataKHR:
      return {Home::InvocationPayload, 0, 0, payload, true};
    case StorageClass::TaskPayloadWorkgroupEXT:
      return {Home::WorkgroupPayload, 0, 0, payload, true};
    case StorageClass::PushConstant: return {Home::Resource, 0, 0, {Space::PushConstant}};
    case StorageClass::ShaderRecordBufferKHR: return {Home::Resource, 0, 0, {Space::ShaderRecord}};
    default: break;
  }
  if (decorated.has(Decoration::Binding) && variable.storage != StorageClass::AtomicCounter) {
    const uint32_t set = decorated.get(Decoration::DescriptorSet, 0);
    return {Home::Resource, 0, 0, binding(set, decorated.get(Decoration::Binding))};
  }
  const auto built_in = BuiltIn(decorated.get(Decoration::BuiltIn));
  if (built_in == BuiltIn::ResourceHeapEXT || built_in == BuiltIn::SamplerHeapEXT) {
    return {Home::Resource, 0, 0, {Space::Heap, built_in == BuiltIn::SamplerHeapEXT}};
  }
  const bool is_table = variable.storage == StorageClass::UniformConstant &&
                        variable.initializer.supported && !decorated.has(Decoration::Location);
  return is_table ? local_region(Home::Workgroup, type) : Region{Home::Unsupported};
}

Region Decoder::local_region(Home home, const Type& type) {
  uint64_t& used = home == Home::Invocation ? program_.invocation_bytes : program_.workgroup_bytes;
  const uint64_t size = program_.natural(type).size;
  if (type.kind == Kind::Unsupported || used + size > kMaxState) return {Home::Unsupported};
  used += size;
  return {.home = home, .base = used - size, .size = size, .ignores_layout = true};
}

/// Workgroup variables that are blocks all start at the same byte.
void Decoder::place_aliased_blocks() {
  const uint64_t base = program_.workgroup_bytes;
  for (const uint32_t index : aliased_blocks_) {
    Region& region = program_.regions[index];
    region.base = base;
    program_.workgroup_bytes = std::max(program_.workgroup_bytes, base + region.size);
  }
}

Region Decoder::interface_region(const Instruction& inst, const Variable& variable) {
  const Type& type = program_.natural(program_.types[variable.type]);
  const size_t first = program_.ports.size();
  if (!std::binary_search(interface_.begin(), interface_.end(), inst.result) ||
      type.kind == Kind::Unsupported || type.cells > kMaxValueCells || first > kMaxPorts) {
    return {Home::Unsupported};
  }
  const Decorated& decorated = decorations_.of(inst);
  Place start = {variable.storage == StorageClass::Input};
  start.follow(decorated);
  if (!start.is_input && !is_placed(decorated, type)) {
    start.index = kFirstUnplacedIndex + outputs_without_location_++;
  }
  if (type.kind == Kind::Array && start.built_in == kNone &&
      is_per_vertex(program_.model, start.is_input, decorated)) {
    for (; start.vertex < type.length; ++start.vertex) {
      Place place = start;
      add_ports(program_.types[type.element], start.vertex * type.stride, place);
    }
  } else {
    add_ports(type, 0, start);
  }
  return {.home = Home::Interface,
          .base = first,
          .size = program_.ports.size() - first,
          .ignores_layout = true};
}

/// Whether an interface variable, or else the first member of its block, says where it is.
bool Decoder::is_placed(const Decorated& variable, const Type& type) const {
  const auto places = [](const Decorated& decorated) {
    return decorated.has(Decoration::Location) || decorated.has(Decoration::BuiltIn);
  };
  const Type* block = &type;
  while (block->kind == Kind::Array) block = &program_.types[block->element];
  return places(variable) ||
         (block->kind == Kind::Struct && places(decorations_.of(*block->inst, 0)));
}

void Decoder::add_ports(const Type& type, uint64_t offset, Place& place) {
  if (place.built_in != kNone) {
    const Key key = {place.is_input ? Space::InputBuiltIn : Space::OutputBuiltIn, place.built_in};
    program_.for_each_scalar(type, {}, 0, [&](uint64_t at, Format format) {
      program_.ports.push_back(
          {offset + at, key, place.vertex * type.size + at, type.size, format, place.member});
    });
  } else if (type.kind == Kind::Struct) {
    const bool is_outermost = !place.member;
    for (uint32_t i = 0; i < type.length; ++i) {
      const Member& member = program_.member(type, i);
      if (is_outermost) place.member = &decorations_.of(*type.inst, i);
      place.follow(decorations_.of(*type.inst, i));
      add_ports(program_.types[member.type], offset + member.offset, place);
    }
    place.built_in = kNone;
    if (is_outermost) place.member = nullptr;
  } else if (type.kind == Kind::Array || type.kind == Kind::Matrix) {
    for (uint32_t i = 0; i < type.length; ++i) {
      add_ports(program_.types[type.element], offset + i * type.stride, place);
    }
  } else {
    // A 64-bit scalar takes two components, and a long vector goes on in the next location.
    uint64_t used = place.component % 4 * kComponentBytes;
    program_.for_each_scalar(type, {}, offset, [&](uint64_t at, Format format) {
      const auto location = static_cast<uint32_t>(place.location + used / kLocationBytes);
      const Key key = {place.is_input ? Space::Input : Space::Output, location, place.index};
      const uint64_t address = place.vertex * kLocationBytes + used % kLocationBytes;
      program_.ports.push_back({at, key, address, kLocationBytes, format, place.member});
      used += std::max<uint64_t>(info(format).bytes, kComponentBytes);
    });
    place.location += static_cast<uint32_t>((used + kLocationBytes - 1) / kLocationBytes);
  }
}

}  // namespace spry::interp
