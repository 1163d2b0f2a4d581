// Vulkan's built-in variables: their types, storage classes, stages and modes.
#include <array>

#include "support/strings.hpp"
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum BuiltIn;

constexpr uint8_t kAnyLength = 255;

struct Shape {
  uint8_t kinds;
  uint8_t components;  // 1 for a scalar
  uint8_t elements;    // zero if it is not an array
  uint8_t columns;     // zero if it is not a matrix
  const char* name;
};

constexpr Shape kBoolean = {kBool, 1, 0, 0, "a Boolean"};
constexpr Shape kAnyInt = {kInt, 1, 0, 0, "an integer"};
constexpr Shape kInt1 = {kInt, 1, 0, 0, "a 32-bit integer"};
constexpr Shape kInt2 = {kInt, 2, 0, 0, "a vector of two 32-bit integers"};
constexpr Shape kInt3 = {kInt, 3, 0, 0, "a vector of three 32-bit integers"};
constexpr Shape kInt4 = {kInt, 4, 0, 0, "a vector of four 32-bit integers"};
constexpr Shape kFloat1 = {kFloat, 1, 0, 0, "a 32-bit float"};
constexpr Shape kFloat2 = {kFloat, 2, 0, 0, "a vector of two 32-bit floats"};
constexpr Shape kFloat3 = {kFloat, 3, 0, 0, "a vector of three 32-bit floats"};
constexpr Shape kFloat4 = {kFloat, 4, 0, 0, "a vector of four 32-bit floats"};
constexpr Shape kInts = {kInt, 1, kAnyLength, 0, "an array of 32-bit integers"};
constexpr Shape kPairs = {kInt, 2, kAnyLength, 0, "an array of vectors of two 32-bit integers"};
constexpr Shape kTriples = {kInt, 3, kAnyLength, 0, "an array of vectors of three 32-bit integers"};
constexpr Shape kFloats = {kFloat, 1, kAnyLength, 0, "an array of 32-bit floats"};
constexpr Shape kTwoFloats = {kFloat, 1, 2, 0, "an array of two 32-bit floats"};
constexpr Shape kFourFloats = {kFloat, 1, 4, 0, "an array of four 32-bit floats"};
constexpr Shape kTwoPoints = {kFloat, 3, 2, 0, "an array of two vectors of three 32-bit floats"};
constexpr Shape kTriangle = {kFloat, 3, 3, 0, "an array of three vectors of three 32-bit floats"};
constexpr Shape kTransform = {kFloat, 3, 0, 4, "a matrix of four columns of three 32-bit floats"};

/// Whether an interface may hold an array of the built-in, and then for what.
enum Repeat : uint8_t { kOnce, kPerVertex, kPerPrimitive };

struct Usage {
  BuiltIn built_in;
  const Shape& shape;
  uint32_t inputs;   // the stages that read it
  uint32_t outputs;  // the stages that write it
  // The numbers of the rules about its stages, its storage class and its type.
  uint16_t stage_vuid, storage_vuid, type_vuid;
  Repeat repeat = kOnce;
};

constexpr uint32_t kMiddle = kTessellation | kGeometry;
constexpr uint32_t kVertexWriters = kVertex | kMiddle | kMesh;
constexpr uint32_t kLastWriters = kVertexWriters & ~kTessControl;
constexpr uint32_t kTraversal = kHitStages | kMiss;
constexpr uint32_t kHits = kAnyHit | kClosestHit;

/// Most built-ins are inputs whose three rules are numbered in a row.
constexpr Usage input(BuiltIn built_in, const Shape& shape, uint32_t stages, int vuid) {
  const int skip = stages != kAllStages;
  return {
      built_in, shape, stages, 0, uint16_t(vuid), uint16_t(vuid + skip), uint16_t(vuid + skip + 1)};
}

constexpr Usage kRules[] = {
    {Position, kFloat4, kMiddle, kVertexWriters, 4318, 4320, 4321, kPerVertex},
    {PointSize, kFloat1, kMiddle, kVertexWriters, 4314, 4316, 4317, kPerVertex},
    {ClipDistance, kFloats, kMiddle | kFragment, kVertexWriters, 4187, 4190, 4191, kPerVertex},
    {CullDistance, kFloats, kMiddle | kFragment, kVertexWriters, 4196, 4199, 4200, kPerVertex},
    {PrimitiveId, kInt1, kMiddle | kFragment | kHitStages, kGeometry | kMesh, 4330, 4334, 4337,
     kPerPrimitive},
    {Layer, kInt1, kFragment, kLastWriters, 4272, 4274, 4276, kPerPrimitive},
    {ViewportIndex, kInt1, kFragment, kLastWriters, 4404, 4406, 4408, kPerPrimitive},
    {PrimitiveShadingRateKHR, kInt1, 0, kVertex | kGeometry | kMesh, 4484, 4485, 4486,
     kPerPrimitive},
    {CullPrimitiveEXT, kBoolean, 0, kMeshExt, 7034, 7035, 7036, kPerPrimitive},
    {TessLevelOuter, kFourFloats, kTessEvaluation, kTessControl, 4390, 4391, 4393},
    {TessLevelInner, kTwoFloats, kTessEvaluation, kTessControl, 4394, 4395, 4397},
    {SampleMask, kInts, kFragment, kFragment, 4357, 4358, 4359},
    {FragDepth, kFloat1, 0, kFragment, 4213, 4214, 4215},
    {FragStencilRefEXT, kAnyInt, 0, kFragment, 4223, 4224, 4225},
    {PrimitivePointIndicesEXT, kInts, 0, kMeshExt, 7041, 7043, 7044},
    {PrimitiveLineIndicesEXT, kPairs, 0, kMeshExt, 7047, 7049, 7050},
    {PrimitiveTriangleIndicesEXT, kTriples, 0, kMeshExt, 7053, 7055, 7056},
    input(VertexIndex, kInt1, kVertex, 4398),
    input(InstanceIndex, kInt1, kVertex, 4263),
    input(BaseVertex, kInt1, kVertex, 4184),
    input(BaseInstance, kInt1, kVertex, 4181),
    input(DrawIndex, kInt1, kVertex | kMesh | kTask, 4207),
    input(ViewIndex, kInt1, kAllStages & ~kCompute, 4401),
    input(DeviceIndex, kInt1, kAllStages, 4205),
    input(InvocationId, kInt1, kTessControl | kGeometry, 4257),
    input(PatchVertices, kInt1, kTessellation, 4308),
    input(TessCoord, kFloat3, kTessEvaluation, 4387),
    input(FragCoord, kFloat4, kFragment, 4210),
    input(PointCoord, kFloat2, kFragment, 4311),
    input(FrontFacing, kBoolean, kFragment, 4229),
    input(HelperInvocation, kBoolean, kFragment, 4239),
    input(FullyCoveredEXT, kBoolean, kFragment, 4232),
    input(SampleId, kInt1, kFragment, 4354),
    input(SamplePosition, kFloat2, kFragment, 4360),
    input(ShadingRateKHR, kInt1, kFragment, 4490),
    input(FragSizeEXT, kInt2, kFragment, 4220),
    input(FragInvocationCountEXT, kInt1, kFragment, 4217),
    input(BaryCoordKHR, kFloat3, kFragment, 4154),
    input(BaryCoordNoPerspKHR, kFloat3, kFragment, 4160),
    input(GlobalInvocationId, kInt3, kWorkgroupStages, 4236),
    input(LocalInvocationId, kInt3, kWorkgroupStages, 4281),
    input(LocalInvocationIndex, kInt1, kWorkgroupStages, 4284),
    input(NumWorkgroups, kInt3, kWorkgroupStages, 4296),
    input(WorkgroupId, kInt3, kWorkgroupStages, 4422),
    input(WorkgroupSize, kInt3, kWorkgroupStages, 4425),
    input(NumSubgroups, kInt1, kWorkgroupStages, 4293),
    input(SubgroupId, kInt1, kWorkgroupStages, 4367),
    input(SubgroupSize, kInt1, kAllStages, 4382),
    input(SubgroupLocalInvocationId, kInt1, kAllStages, 4380),
    input(SubgroupEqMask, kInt4, kAllStages, 4370),
    input(SubgroupGeMask, kInt4, kAllStages, 4372),
    input(SubgroupGtMask, kInt4, kAllStages, 4374),
    input(SubgroupLeMask, kInt4, kAllStages, 4376),
    input(SubgroupLtMask, kInt4, kAllStages, 4378),
    input(LaunchIdKHR, kInt3, kRayStages, 4266),
    input(LaunchSizeKHR, kInt3, kRayStages, 4269),
    input(WorldRayOriginKHR, kFloat3, kTraversal, 4431),
    input(WorldRayDirectionKHR, kFloat3, kTraversal, 4428),
    input(RayTminKHR, kFloat1, kTraversal, 4351),
    input(RayTmaxKHR, kFloat1, kTraversal, 4348),
    input(IncomingRayFlagsKHR, kInt1, kTraversal, 4248),
    input(CullMaskKHR, kInt1, kTraversal, 6735),
    input(CurrentRayTimeNV, kFloat1, kTraversal, 4942),
    input(ObjectRayOriginKHR, kFloat3, kHitStages, 4302),
    input(ObjectRayDirectionKHR, kFloat3, kHitStages, 4299),
    input(ObjectToWorldKHR, kTransform, kHitStages, 4305),
    input(WorldToObjectKHR, kTransform, kHitStages, 4434),
    input(InstanceId, kInt1, kHitStages, 4254),
    input(InstanceCustomIndexKHR, kInt1, kHitStages, 4251),
    input(RayGeometryIndexKHR, kInt1, kHitStages, 4345),
    input(HitKindKHR, kInt1, kHits, 4242),
    input(HitTNV, kFloat1, kHits, 4245),
    input(HitTriangleVertexPositionsKHR, kTriangle, kHits, 8747),
    input(HitIsSphereNV, kBoolean, kHits, 10513),
    input(HitIsLSSNV, kBoolean, kHits, 10516),
    input(HitSpherePositionNV, kFloat3, kHits, 10519),
    input(HitSphereRadiusNV, kFloat1, kHits, 10522),
    input(HitLSSPositionsNV, kTwoPoints, kHits, 10525),
    input(HitLSSRadiiNV, kTwoFloats, kHits, 10528),
    input(SMCountNV, kInt1, kAllStages, 4363),
    input(SMIDNV, kInt1, kAllStages, 4365),
    input(WarpsPerSMNV, kInt1, kAllStages, 4418),
    input(WarpIDNV, kInt1, kAllStages, 4420),
    input(CoreCountARM, kInt1, kAllStages, 7595),
    input(CoreMaxIDARM, kInt1, kAllStages, 7597),
    input(CoreIDARM, kInt1, kAllStages, 7599),
    input(WarpMaxIDARM, kInt1, kAllStages, 7601),
    input(WarpIDARM, kInt1, kAllStages, 7603),
    input(TileOffsetQCOM, kInt2, kFragment | kCompute, 10626),
    input(TileDimensionQCOM, kInt3, kFragment | kCompute, 10629),
    input(TileApronSizeQCOM, kInt2, kFragment | kCompute, 10632),
};
static_assert(std::size(kRules) <= BuiltInSet().inputs.size());

/// The position of each core built-in's rule; the size of the table if it has none.
constexpr auto kCorePositions = [] {
  std::array<uint8_t, 44> positions;
  positions.fill(uint8_t(std::size(kRules)));
  for (size_t i = 0; i < std::size(kRules); ++i) {
    if (size_t(kRules[i].built_in) < positions.size())
      positions[size_t(kRules[i].built_in)] = uint8_t(i);
  }
  return positions;
}();

const Usage* find_rule(BuiltIn built_in) {
  const Usage* found =
      usually(size_t(built_in) < kCorePositions.size())
          ? kRules + kCorePositions[size_t(built_in)]
          : std::find_if(std::begin(kRules), std::end(kRules),
                         [&](const Usage& rule) { return rule.built_in == built_in; });
  return found == std::end(kRules) ? nullptr : found;
}

template <class... Parts>
[[gnu::cold]] bool fail(Module& m, const Node& n, BuiltIn built_in, uint32_t number,
                        const Parts&... parts) {
  const std::string_view name = grammar::name(OperandKind::BuiltIn, uint32_t(built_in));
  const std::string vuid = concat("VUID-", name, "-", name, number < 10000 ? "-0" : "-", number);
  const StrictIf strict = {is_any(built_in, TileOffsetQCOM, TileDimensionQCOM, TileApronSizeQCOM)};
  return m.fail(n, strict, Vuid{vuid.c_str()}, built_in, parts...);
}

bool has_shape(const Type* type, const Shape& shape) {
  if (shape.elements) {
    if (type->op != Op::TypeArray ||
        (shape.elements != kAnyLength && !type->may_count(shape.elements))) {
      return false;
    }
    type = type->element;
  }
  if (rarely(shape.columns)) {
    if (type->form != kMatrix || type->count != shape.columns) return false;
    type = type->element;
  }
  return type->is(shape.kinds, kScalarOrVector) && type->count == shape.components &&
         (type->width == 32 || &shape == &kBoolean || &shape == &kAnyInt);
}

bool has_type(const Type& type, const Usage& rule, bool member) {
  return usually(has_shape(&type, rule.shape)) ||
         (rule.repeat != kOnce && !member && type.is_array() &&
          has_shape(type.element, rule.shape));
}

bool check_declaration(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Node& target = *a.target;
  const auto built_in = BuiltIn(a.value);
  const bool member = a.member != Applied::kWhole;
  if (rarely(target.is_constant() != (built_in == WorkgroupSize)) &&
      (target.is_constant() || m.is_shader())) {
    return fail(m, n, WorkgroupSize, 4426, StrictIf{member},
                " is the one built-in that is a constant");
  }
  if (rarely(built_in == WorkgroupSize) && target.op == Op::ConstantComposite &&
      (m.integer(target, 3) == 0u || m.integer(target, 4) == 0u || m.integer(target, 5) == 0u)) {
    return m.fail(n, "a workgroup's size must not be zero");
  }
  if (rarely(!m.vulkan)) return true;
  if (rarely(is_any(built_in, VertexId, SecondaryPositionNV, SecondaryViewportMaskNV)))
    return m.fail(n, StrictIf{built_in != VertexId}, Vuid{"BuiltIn-04668"}, "Vulkan has no ",
                  built_in);
  if (rarely(is_any(built_in, ResourceHeapEXT, SamplerHeapEXT))) {
    return (target.is_variable() &&
            target.result_type().storage == StorageClass::UniformConstant) ||
           fail(m, n, built_in, built_in == SamplerHeapEXT ? 11239 : 11241, StrictIf{!member},
                " must be a variable in UniformConstant");
  }
  const Usage* rule = find_rule(built_in);
  if (rarely(!rule)) return true;
  if (member &&
      rarely(is_any(built_in, NumSubgroups, SubgroupId, SubgroupSize, SubgroupLocalInvocationId) ||
             (built_in >= SubgroupEqMask && built_in <= SubgroupLtMask)))
    return m.fail(n, built_in, " must be a variable of its own");
  if (rarely(is_any(built_in, TessLevelInner, TessLevelOuter)) && !member &&
      !m.decorations_of(target).has(Decoration::Patch)) {
    return m.fail(n, Vuid{"TessLevelInner-10880"}, built_in, " must also be decorated Patch");
  }
  const Type& type = member                 ? m.member(*target.summary, a.member)
                     : target.is_variable() ? m.data_type(target)
                                            : target.result_type();
  // spirv-val looks at some only where they are used, as `check_stage` does too.
  const bool strict = rule->repeat == kPerVertex ||
                      (rule->repeat == kPerPrimitive && m.has(Capability::MeshShadingEXT));
  return has_type(type, *rule, member) || fail(m, n, built_in, rule->type_vuid, StrictIf{strict},
                                               " must be ", rule->shape.name, ", not ", type);
}

/// Calls `visit` with the rule, decorations and type of each built-in that a variable is or holds.
template <class Visit>
void for_each_built_in(const Module& m, const Node& variable, Visit visit) {
  const auto offer = [&](const Decorations& own, const Type& type) {
    if (!own.has(Decoration::BuiltIn)) return false;
    if (const Usage* rule = find_rule(own.built_in)) visit(*rule, own, type);
    return true;
  };
  if (offer(m.decorations_of(variable), m.data_type(variable))) return;
  const Type& block = *m.data_type(variable).innermost;
  for (uint32_t i = 0; block.first_member && i < block.count; ++i) {
    if (!offer(m.decorations_of(block, i), m.member(block, i))) return;
  }
}

[[gnu::cold]] void check_mesh_output(Module& m, const EntryPoint& entry, const Node& variable,
                                     const Usage& rule, const Decorations& own, bool used) {
  const StrictIf strict = {!used};
  constexpr ExecutionMode kTopologies[] = {ExecutionMode::OutputPoints,
                                           ExecutionMode::OutputLinesEXT,
                                           ExecutionMode::OutputTrianglesEXT};
  const bool indices =
      rule.built_in >= PrimitivePointIndicesEXT && rule.built_in <= PrimitiveTriangleIndicesEXT;
  if (indices && !m.mode(entry, kTopologies[rule.shape.components - 1])) {
    fail(m, variable, rule.built_in, rule.stage_vuid + 1u, strict, " needs the mode ",
         kTopologies[rule.shape.components - 1]);
  }
  if (rule.repeat == kPerPrimitive && !own.has(Decoration::PerPrimitiveEXT) &&
      !m.decorations_of(variable).has(Decoration::PerPrimitiveEXT)) {
    m.fail(variable, strict, StrictIf{&own != &m.decorations_of(variable)}, "in MeshEXT, ",
           rule.built_in, " must also be decorated PerPrimitiveEXT");
  }
  const Node* primitives = m.mode(entry, ExecutionMode::OutputPrimitivesEXT);
  const Type& array = m.data_type(variable);
  if ((indices || rule.repeat == kPerPrimitive) && primitives &&
      !(array.is_array() && array.may_count(primitives->word(3)))) {
    m.fail(variable, strict, rule.built_in, " must be in an array of OutputPrimitivesEXT, or ",
           primitives->word(3), ", elements");
  }
}

bool check_stage(Module& m, const EntryPoint& entry, const Node& variable, const Usage& rule,
                 const Decorations& own, const Type& type) {
  const StorageClass storage = variable.result_type().storage;
  const BuiltIn built_in = rule.built_in;
  if (!((rule.inputs | rule.outputs) & entry.stage)) {
    return fail(m, variable, built_in, rule.stage_vuid, " is for ",
                Stages{rule.inputs | rule.outputs}, ", but the ", Stages{entry.stage},
                " entry point ", *entry.function, " uses it");
  }
  if (!((storage == StorageClass::Input ? rule.inputs : rule.outputs) & entry.stage)) {
    return fail(m, variable, built_in, rule.storage_vuid, " cannot be an ", storage, " of ",
                Stages{entry.stage});
  }
  const bool is_single =
      (entry.stage & (kVertex | kFragment)) || &own != &m.decorations_of(variable);
  if (!has_type(type, rule, is_single)) {
    fail(m, variable, built_in, rule.type_vuid,
         StrictIf{rule.repeat == kPerPrimitive && has_type(type, rule, false)}, " must be ",
         rule.shape.name, " in ", Stages{entry.stage});
  }
  if (rarely(entry.stage & kRayStages) && is_volatile(built_in, entry.stage) &&
      !m.has(Capability::VulkanMemoryModel) && !own.has(Decoration::Volatile) &&
      !m.decorations_of(variable).has(Decoration::Volatile)) {
    m.strict(variable, Vuid{"VulkanMemoryModel-04678"}, "in ", Stages{entry.stage}, ", ", built_in,
             " must be decorated Volatile");
  }
  if (rarely(built_in == PrimitiveId) && entry.stage == kFragment &&
      !m.has(Capability::Geometry, Capability::Tessellation, Capability::MeshShadingEXT,
             Capability::MeshShadingNV)) {
    return m.fail(variable, Vuid{"VUID-PrimitiveId-Fragment-04333"},
                  "in Fragment, PrimitiveId needs a geometry, tessellation or mesh capability");
  }
  if (rarely(built_in == FragDepth) && !m.mode(entry, ExecutionMode::DepthReplacing)) {
    return fail(m, variable, built_in, 4216, " needs the mode DepthReplacing");
  }
  if (rarely(is_any(built_in, Layer, ViewportIndex)) &&
      (entry.stage & (kVertex | kTessEvaluation)) &&
      !m.has(Capability::ShaderViewportIndexLayerEXT,
             built_in == Layer ? Capability::ShaderLayer : Capability::ShaderViewportIndex)) {
    return fail(m, variable, built_in, rule.stage_vuid + 1u, " needs a further capability in ",
                Stages{entry.stage});
  }
  return true;
}

}  // namespace

void check_built_ins(Module& m) {
  for (const uint32_t position : m.built_ins) {
    const Applied& applied = m.applied[position];
    if (applied.target->op != Op::DecorationGroup) check_declaration(m, applied);
  }
  if (rarely(!m.vulkan)) return;
  for (const Node* variable : m.variables) {
    const StorageClass storage = variable->result_type().storage;
    for_each_built_in(m, *variable, [&](const Usage& rule, const Decorations&, const Type&) {
      if (storage == StorageClass::Input ? rule.inputs
                                         : storage == StorageClass::Output && rule.outputs)
        return;
      fail(m, *variable, rule.built_in, rule.storage_vuid, " cannot be in ", storage);
    });
  }
}

void check_built_in_uses(Module& m, const EntryPoint& entry, const Node& variable, bool used,
                         BuiltInSet& seen) {
  const bool is_input = variable.result_type().storage == StorageClass::Input;
  for_each_built_in(m, variable, [&](const Usage& rule, const Decorations& own, const Type& type) {
    auto listed = (is_input ? seen.inputs : seen.outputs)[size_t(&rule - kRules)];
    if (listed) {
      m.fail(variable,
             StrictIf{m.data_type(variable).is_array() &&
                      m.data_type(variable).innermost->is_struct()},
             Vuid{is_input ? "OpEntryPoint-09658" : "OpEntryPoint-09659"}, "the entry point ",
             *entry.function, " has ", rule.built_in, " twice");
    }
    listed = true;
    if (used) check_stage(m, entry, variable, rule, own, type);
    if (entry.stage == kMeshExt && !is_input)
      check_mesh_output(m, entry, variable, rule, own, used);
  });
}

}  // namespace spry::validation
