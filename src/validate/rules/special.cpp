// What the signatures leave open about ray tracing, mesh shading, pipes and
// other instructions outside of the large families.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum StorageClass;

bool check_pipe(Module& m, const Node& n, size_t word, AccessQualifier wanted) {
  if (is_any(n.op, Op::ReadPipe, Op::WritePipe) && m.type_of(n, 4).storage != Generic)
    return m.fail(n, "the packet must be in Generic");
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

bool check_special(Module& m, const Node& n) {
  using enum Op;
  const Type& result = n.result_type();
  switch (n.op) {
    case Undef:
      if (result.op == TypeVoid) return m.fail(n, "the result must not be void");
      if (result.contains(kHoldsDescriptor) && !result.is_array() && !result.is_struct() &&
          m.vulkan && !m.options.lenient && !m.options.before_hlsl_legalization) {
        m.warn(n, "an image, a sampler or another descriptor should not be undefined",
               Vuid{"OpUndef-12464"});
      }
      return !result.contains(m.storage_only) ||
             m.fail(n, "an undefined ", result, " needs the capability Int8, Int16 or Float16");
    case BeginInvocationInterlockEXT:
    case EndInvocationInterlockEXT:
      m.forbid(n, kLacksInterlock, "this instruction needs an interlock execution mode");
      return true;
    case ReadClockKHR: return check_clock(m, n);
    case FDot2MixAcc32VALVE:
    case FDot2MixAcc16VALVE: return check_arithmetic(m, n);
    case TraceRayKHR: return check_payload(m, n, 11);
    case ExecuteCallableKHR:
      return check_shared_data(m, n, 2, CallableDataKHR, IncomingCallableDataKHR);
    case RayQueryGetIntersectionObjectToWorldKHR:
    case RayQueryGetIntersectionWorldToObjectKHR:
      return result.element->count == 3 || m.fail(n, "the result's columns must have 3 components");
    case ConvertUToAccelerationStructureKHR:
      return m.type_of(n, 3).width * m.type_of(n, 3).count == 64 ||
             m.fail(n, "the address must have 64 bits");
    case SetMeshOutputsEXT: m.mesh_counts.push_back(&n); return true;
    case GraphConstantARM:
    case GraphEntryPointARM:
    case GraphARM:
    case GraphInputARM:
    case GraphSetOutputARM:
    case GraphEndARM: return !n.function || m.fail_hard(n, n.op, " belongs outside of functions");
    case EmitMeshTasksEXT:
      return n.size < 5 ||
             check_shared_data(m, n, 4, TaskPayloadWorkgroupEXT, TaskPayloadWorkgroupEXT);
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
    case SamplerImageAddressingModeNV:
      return is_any(n.word(1), 32u, 64u) || m.fail(n, "the width must be 32 or 64");
    case ColorAttachmentReadEXT: return check_image(m, n);
    default: return check_cooperative(m, n);
  }
}

}  // namespace spry::validation
