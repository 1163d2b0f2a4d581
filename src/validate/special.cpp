// What the signatures leave open about ray tracing, mesh shading, cooperative matrices, pipes and
// other instructions outside of the large families.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

bool check_shared_data(Module& m, const Node& n, size_t word, StorageClass own,
                       StorageClass other) {
  const Node& data = m.def(n, word);
  return (data.is_variable() && is_any(data.result_type().storage, own, other)) ||
         m.fail(n, data, " must be a variable in ", own, own == other ? "" : " or ",
                own == other ? Part("") : Part(other));
}

bool check_payload(Module& m, const Node& n, size_t word) {
  return check_shared_data(m, n, word, RayPayloadKHR, IncomingRayPayloadKHR);
}

/// A hint and its number of bits may follow `word`.
bool check_hint(Module& m, const Node& n, size_t word) {
  return n.size != word + 2 || m.fail(n, "a hint needs its number of bits");
}

bool check_matrix_access(Module& m, const Node& n) {
  const bool load = n.type != 0;
  const Type& pointer = m.type_of(n, load ? 3 : 1);
  const bool khr = is_any(n.op, Op::CooperativeMatrixLoadKHR, Op::CooperativeMatrixStoreKHR);
  if ((m.vulkan || !khr) &&
      !is_any(pointer.storage, Workgroup, StorageBuffer, PhysicalStorageBuffer)) {
    return m.fail(n, Vuid{"Pointer-08973"},
                  "the pointer must be into Workgroup, StorageBuffer or PhysicalStorageBuffer");
  }
  if (*pointer.element && !pointer.element->is(kNumber, kScalarOrVector)) {
    return m.fail(n, "the pointer must point to a numerical scalar or vector");
  }
  const size_t layout = load ? 4 : 3;
  if (khr && n.size <= layout + 1 && m.integer(n, layout).value_or(2) < 2) {
    return m.fail(n, "the layouts RowMajor and ColumnMajor need a stride");
  }
  return check_memory_operands(m, n, layout + 2, pointer, load ? kRead : kWrite);
}

bool check_multiply_add(Module& m, const Node& n) {
  enum Word { kScope = 3, kRows, kColumns, kUse };
  const Node &a = *m.type_of(n, 3).node, &b = *m.type_of(n, 4).node, &c = *m.type_of(n, 5).node;
  const Node& d = *n.result_type().node;
  const auto agree = [&](const Node& x, Word of_x, const Node& y, Word of_y) {
    return !m.integer(x, of_x) || !m.integer(y, of_y) || m.integer(x, of_x) == m.integer(y, of_y);
  };
  for (const Node* matrix : {&a, &b, &c, &d}) {
    const uint64_t use = matrix == &a ? 0 : matrix == &b ? 1 : 2;
    if (m.integer(*matrix, kUse).value_or(use) != use) {
      return m.fail(n, *matrix, " must have the use ",
                    Part(grammar::OperandKind::CooperativeMatrixUse, uint32_t(use)));
    }
    if (!agree(*matrix, kScope, a, kScope)) return m.fail(n, "the matrices' scopes must agree");
  }
  return (agree(a, kColumns, b, kRows) && agree(a, kRows, c, kRows) && agree(a, kRows, d, kRows) &&
          agree(b, kColumns, c, kColumns) && agree(b, kColumns, d, kColumns)) ||
         m.fail(n, "A must be M by K, B must be K by N, and C and the result M by N");
}

bool check_tensor_layout(Module& m, const Node& n) {
  if (!expect(m, n, 2, patterns::kI32.constant(), "the number of dimensions")) return false;
  const uint64_t dimensions = m.integer(n, 2).value_or(1);
  return (dimensions >= 1 && dimensions <= 5) || m.fail(n, "a tensor has 1 to 5 dimensions");
}

bool check_pipe(Module& m, const Node& n, size_t word, AccessQualifier wanted) {
  return AccessQualifier(m.type_of(n, word).node->word(2)) == wanted ||
         m.fail(n, "the pipe must be ",
                wanted == AccessQualifier::ReadOnly ? "ReadOnly" : "WriteOnly");
}

bool check_clock(Module& m, const Node& n) {
  if (!check_scope(m, n, 3)) return false;
  const auto scope = Scope(m.integer(n, 3).value_or(uint32_t(Scope::Device)));
  if (!is_any(scope, Scope::Subgroup, Scope::Device) &&
      (m.vulkan || (m.opencl && scope != Scope::Workgroup))) {
    return m.fail(n, Vuid{"OpReadClockKHR-04652"}, "the scope must be Subgroup or Device");
  }
  return n.result_type().width * n.result_type().count == 64 ||
         m.fail(n, "the result must be a 64-bit integer or a vector of two 32-bit ones");
}

}  // namespace

bool check_special(Module& m, const Node& n) {
  using enum Op;
  const Type& result = n.result_type();
  switch (n.op) {
    case Undef:
      if (result.op == TypeVoid) return m.fail(n, "the result must not be void");
      return !(result.holds & m.storage_only) ||
             m.fail(n, "an undefined ", result, " needs the capability Int8, Int16 or Float16");
    case BeginInvocationInterlockEXT:
    case EndInvocationInterlockEXT:
      m.forbid(n, kLacksInterlock, "this instruction needs an interlock execution mode");
      return true;
    case ReadClockKHR: return check_clock(m, n);
    case TraceRayKHR: return check_payload(m, n, 11);
    case HitObjectTraceRayEXT:
    case HitObjectTraceRayMotionEXT:
    case HitObjectExecuteShaderEXT: return check_payload(m, n, n.size - 1u);
    case HitObjectReorderExecuteShaderEXT: return check_payload(m, n, 2) && check_hint(m, n, 2);
    case HitObjectTraceReorderExecuteEXT: return check_payload(m, n, 12) && check_hint(m, n, 12);
    case HitObjectTraceMotionReorderExecuteEXT:
      return check_payload(m, n, 13) && check_hint(m, n, 13);
    case ReorderThreadWithHitObjectEXT:
    case ReorderThreadWithHitObjectNV: return check_hint(m, n, 1);
    case HitObjectGetAttributesEXT:
    case HitObjectRecordFromQueryEXT:
      return check_shared_data(m, n, n.size - 1u, HitObjectAttributeEXT, HitObjectAttributeEXT);
    case ExecuteCallableKHR:
      return check_shared_data(m, n, 2, CallableDataKHR, IncomingCallableDataKHR);
    case RayQueryGetIntersectionObjectToWorldKHR:
    case RayQueryGetIntersectionWorldToObjectKHR:
    case HitObjectGetObjectToWorldEXT:
    case HitObjectGetWorldToObjectEXT:
      return result.element->count == 3 || m.fail(n, "the result's columns must have 3 components");
    case ConvertUToAccelerationStructureKHR:
      return m.type_of(n, 3).width * m.type_of(n, 3).count == 64 ||
             m.fail(n, "the address must have 64 bits");
    case EmitMeshTasksEXT:
      return n.size < 5 ||
             check_shared_data(m, n, 4, TaskPayloadWorkgroupEXT, TaskPayloadWorkgroupEXT);
    case CooperativeMatrixLoadKHR:
    case CooperativeMatrixStoreKHR:
    case CooperativeMatrixLoadNV:
    case CooperativeMatrixStoreNV: return check_matrix_access(m, n);
    case CooperativeMatrixMulAddKHR:
    case CooperativeMatrixMulAddNV: return check_multiply_add(m, n);
    case CooperativeMatrixLengthKHR:
    case CooperativeMatrixLengthNV:
      return m.type(n, 3).form == kCooperativeMatrix ||
             m.fail(n, m.def(n, 3), " must be a cooperative matrix type");
    case TypeTensorLayoutNV:
    case TypeTensorViewNV: return check_tensor_layout(m, n);
    case ReadPipe:
    case ReservedReadPipe:
    case ReserveReadPipePackets: return check_pipe(m, n, 3, AccessQualifier::ReadOnly);
    case WritePipe:
    case ReservedWritePipe:
    case ReserveWritePipePackets: return check_pipe(m, n, 3, AccessQualifier::WriteOnly);
    case CommitReadPipe: return check_pipe(m, n, 1, AccessQualifier::ReadOnly);
    case CommitWritePipe: return check_pipe(m, n, 1, AccessQualifier::WriteOnly);
    case GroupReserveReadPipePackets: return check_pipe(m, n, 4, AccessQualifier::ReadOnly);
    case GroupReserveWritePipePackets: return check_pipe(m, n, 4, AccessQualifier::WriteOnly);
    case GroupCommitReadPipe: return check_pipe(m, n, 2, AccessQualifier::ReadOnly);
    case GroupCommitWritePipe: return check_pipe(m, n, 2, AccessQualifier::WriteOnly);
    default: return true;
  }
}

}  // namespace spry::validation
