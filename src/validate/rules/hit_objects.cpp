// Hit objects and thread reordering: SPV_NV_ and SPV_EXT_shader_invocation_reorder.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

constexpr Pattern kHit = of_type(TypeHitObjectEXT).pointer();
constexpr Pattern kHitNv = of_type(TypeHitObjectNV).pointer();
constexpr Pattern kScene = of_type(TypeAccelerationStructureKHR);
constexpr Pattern kQuery = of_type(TypeRayQueryKHR).pointer();
constexpr Pattern kTransform = {kFloat, kMatrix, 32, 4};

// A ray is `kVec3, kF32, kVec3, kF32`, and with motion a time follows it. Payloads and attributes
// are `kAny` here.
// clang-format off
constexpr Signature kRows[] = {
    {{HitObjectIsEmptyEXT, HitObjectIsHitEXT, HitObjectIsMissEXT}, kBoolean, {kHit}},
    {{HitObjectIsEmptyNV, HitObjectIsHitNV, HitObjectIsMissNV, HitObjectIsSphereHitNV,
      HitObjectIsLSSHitNV}, kBoolean, {kHitNv}},
    {{HitObjectGetHitKindEXT, HitObjectGetPrimitiveIndexEXT, HitObjectGetGeometryIndexEXT,
      HitObjectGetInstanceIdEXT, HitObjectGetInstanceCustomIndexEXT, HitObjectGetRayFlagsEXT,
      HitObjectGetShaderBindingTableRecordIndexEXT}, kI32, {kHit}},
    {{HitObjectGetHitKindNV, HitObjectGetPrimitiveIndexNV, HitObjectGetGeometryIndexNV,
      HitObjectGetInstanceIdNV, HitObjectGetInstanceCustomIndexNV, HitObjectGetClusterIdNV,
      HitObjectGetShaderBindingTableRecordIndexNV}, kI32, {kHitNv}},
    {{HitObjectGetCurrentTimeEXT, HitObjectGetRayTMaxEXT, HitObjectGetRayTMinEXT}, kF32, {kHit}},
    {{HitObjectGetCurrentTimeNV, HitObjectGetRayTMaxNV, HitObjectGetRayTMinNV,
      HitObjectGetSphereRadiusNV}, kF32, {kHitNv}},
    {{HitObjectGetObjectRayOriginEXT, HitObjectGetObjectRayDirectionEXT,
      HitObjectGetWorldRayOriginEXT, HitObjectGetWorldRayDirectionEXT}, kVec3, {kHit}},
    {{HitObjectGetObjectRayOriginNV, HitObjectGetObjectRayDirectionNV, HitObjectGetWorldRayOriginNV,
      HitObjectGetWorldRayDirectionNV, HitObjectGetSpherePositionNV}, kVec3, {kHitNv}},
    {{HitObjectGetObjectToWorldEXT, HitObjectGetWorldToObjectEXT}, kTransform, {kHit}},
    {{HitObjectGetObjectToWorldNV, HitObjectGetWorldToObjectNV}, kTransform, {kHitNv}},
    {{HitObjectGetShaderRecordBufferHandleEXT}, kI32.vector(2), {kHit}},
    {{HitObjectGetShaderRecordBufferHandleNV}, kI32.vector(2), {kHitNv}},
    {{HitObjectGetIntersectionTriangleVertexPositionsEXT}, kVec3.array(3), {kHit}},
    {{HitObjectGetLSSPositionsNV}, kVec3.array(2), {kHitNv}},
    {{HitObjectGetLSSRadiiNV}, kF32.array(2), {kHitNv}},

    {{HitObjectRecordEmptyEXT, HitObjectExecuteShaderEXT, HitObjectGetAttributesEXT}, kAny, {kHit}},
    {{HitObjectRecordEmptyNV, HitObjectExecuteShaderNV, HitObjectGetAttributesNV}, kAny, {kHitNv}},
    {{HitObjectSetShaderBindingTableRecordIndexEXT}, kAny, {kHit, kI32}},
    {{HitObjectRecordFromQueryEXT}, kAny, {kHit, kQuery, kI32, kAny, kU32}},
    {{HitObjectRecordMissEXT, HitObjectRecordMissMotionEXT}, kAny,
     {kHit, kI32, kU32, kVec3, kF32, kVec3, kF32, kF32}},
    {{HitObjectRecordMissNV, HitObjectRecordMissMotionNV}, kAny,
     {kHitNv, kU32, kVec3, kF32, kVec3, kF32, kF32}},
    {{HitObjectRecordHitNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kU32, kI32, kI32, kVec3, kF32, kVec3, kF32}},
    {{HitObjectRecordHitMotionNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kU32, kI32, kI32, kVec3, kF32, kVec3, kF32, kF32}},
    {{HitObjectRecordHitWithIndexNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kU32, kU32, kVec3, kF32, kVec3, kF32}},
    {{HitObjectRecordHitWithIndexMotionNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kU32, kU32, kVec3, kF32, kVec3, kF32, kF32}},
    {{HitObjectTraceRayEXT}, kAny,
     {kHit, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32}},
    {{HitObjectTraceRayNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32}},
    {{HitObjectTraceRayMotionEXT}, kAny,
     {kHit, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32, kF32}},
    {{HitObjectTraceRayMotionNV}, kAny,
     {kHitNv, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32, kF32}},

    {{ReorderThreadWithHintEXT, ReorderThreadWithHintNV}, kAny, {kI32, kI32}, kRayGeneration},
    {{ReorderThreadWithHitObjectEXT}, kAny, {kHit, kI32, kI32}, kRayGeneration},
    {{ReorderThreadWithHitObjectNV}, kAny, {kHitNv, kI32, kI32}, kRayGeneration},
    {{HitObjectReorderExecuteShaderEXT}, kAny, {kHit, kAny, kI32, kI32}, kRayGeneration},
    {{HitObjectTraceReorderExecuteEXT}, kAny,
     {kHit, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32, kAny, kI32, kI32},
     kRayGeneration},
    {{HitObjectTraceMotionReorderExecuteEXT}, kAny,
     {kHit, kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32, kF32, kAny, kI32, kI32},
     kRayGeneration},
};
// clang-format on

/// A hint and its number of bits may follow `word`.
bool check_hint(Module& m, const Node& n, size_t word) {
  return n.size != word + 2 || m.fail(n, "a hint needs its number of bits");
}

bool check_operands(Module& m, const Node& n) {
  if (!check_signature(m, n, kRows)) return false;
  m.only_in(n, kTracingStages, "this instruction");
  const size_t last = n.size - 1u;
  const auto attributes = [&](size_t word, StorageClass storage) {
    return check_shared_data(m, n, word, storage, storage);
  };
  switch (n.op) {
    case HitObjectTraceRayEXT:
    case HitObjectTraceRayNV:
    case HitObjectTraceRayMotionEXT:
    case HitObjectTraceRayMotionNV:
    case HitObjectExecuteShaderEXT:
    case HitObjectExecuteShaderNV: return check_payload(m, n, last);
    case HitObjectReorderExecuteShaderEXT: return check_payload(m, n, 2) && check_hint(m, n, 2);
    case HitObjectTraceReorderExecuteEXT: return check_payload(m, n, 12) && check_hint(m, n, 12);
    case HitObjectTraceMotionReorderExecuteEXT:
      return check_payload(m, n, 13) && check_hint(m, n, 13);
    case ReorderThreadWithHitObjectEXT:
    case ReorderThreadWithHitObjectNV: return check_hint(m, n, 1);
    case HitObjectGetAttributesEXT: return attributes(2, StorageClass::HitObjectAttributeEXT);
    case HitObjectRecordFromQueryEXT: return attributes(4, StorageClass::HitObjectAttributeEXT);
    case HitObjectGetAttributesNV:
    case HitObjectRecordHitNV:
    case HitObjectRecordHitMotionNV:
    case HitObjectRecordHitWithIndexNV:
    case HitObjectRecordHitWithIndexMotionNV:
      return attributes(last, StorageClass::HitObjectAttributeNV);
    default:
      return n.result_type().form != kMatrix || n.result_type().element->count == 3 ||
             m.fail(n, "the result's columns must have 3 components");
  }
}

}  // namespace

bool check_hit_object(Module& m, const Node& n) {
  if (is_any(n.op, HitObjectRecordHitMotionNV, HitObjectRecordMissMotionNV,
             HitObjectRecordHitWithIndexMotionNV)) {
    return m.strictly([&] { check_operands(m, n); });
  }
  return check_operands(m, n);
}

}  // namespace spry::validation
