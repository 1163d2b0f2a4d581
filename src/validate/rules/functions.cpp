// Functions, calls, and the operands of the instructions that steer control.
#include <bit>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

const Type& signature_of(const Module& m, const Node& function) { return m.type(function, 4); }

bool check_pointer_argument(Module& m, const Node& n, const Node& argument) {
  using enum StorageClass;
  const StorageClass storage = argument.result_type().storage;
  if (storage == PhysicalStorageBuffer) return true;
  const bool varies = storage == StorageBuffer
                          ? m.has(Capability::VariablePointersStorageBuffer)
                          : storage == Workgroup && m.has(Capability::VariablePointers);
  if (!varies && !is_any(storage, UniformConstant, Function, Private, Workgroup, AtomicCounter,
                         TileImageEXT, TileAttachmentQCOM)) {
    return m.fail(n, "a pointer into ", storage, " cannot be an argument",
                  storage == StorageBuffer ? " without a VariablePointers capability" : "");
  }
  return varies || storage == UniformConstant || argument.is_variable() ||
         argument.op == Op::FunctionParameter ||
         m.fail(n, "the pointer ", argument, " must be a variable or a parameter");
}

[[gnu::noinline]] bool check_call(Module& m, const Node& n) {
  const Node& callee = m.def(n, 3);
  if (callee.role != Role::Function) return m.fail(n, callee, " must be a function");
  m.functions[callee.function].is_called = true;
  const Type& type = signature_of(m, callee);
  if (type.op != Op::TypeFunction) return true;  // the function's own error
  if (n.result_type() != callee.result_type()) {
    return m.fail(n, "the result type must be ", callee.result_type(), ", which ", callee,
                  " returns");
  }
  if (n.size - 4u != type.count) return m.fail(n, callee, " takes ", type.count, " arguments");
  const bool logical =
      is_any(m.addressing, AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64) &&
      !m.options.relax_logical_pointer;
  for (size_t i = 0; i < type.count; ++i) {
    const Type& given = m.type_of(n, 4 + i);
    const Type& wanted = m.type(*type.node, 3 + i);
    if (given != wanted &&
        !(m.options.before_hlsl_legalization && given.is_pointer() && wanted.is_pointer() &&
          is_any(m.decorations_of(wanted).array_stride, 0u, m.decorations_of(given).array_stride) &&
          logically_match(m, *given.element, *wanted.element))) {
      return m.fail(n, "argument ", i, " must have type ", wanted, ", not ", given);
    }
    if (logical && given.is_pointer() && !check_pointer_argument(m, n, m.def(n, 4 + i)))
      return false;
  }
  return true;
}

[[gnu::noinline]] bool check_phi(Module& m, const Node& n) {
  const Type& result = n.result_type();
  if (result.op == Op::TypeVoid) return m.fail(n, "the result must not be void");
  if (is_any(result.op, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage) &&
      !m.options.before_hlsl_legalization && !m.has(Capability::BindlessTextureNV)) {
    return m.fail(n, "images and samplers cannot go through OpPhi");
  }
  for (size_t word = 3; word < n.size; word += 2) {
    if (m.type_of(n, word) == result) continue;
    return m.fail(n, m.def(n, word), " must have the result type, not ", m.type_of(n, word));
  }
  return true;
}

[[gnu::noinline]] bool check_loop_merge(Module& m, const Node& n) {
  using enum LoopControl;
  if (m.def(n, 1).block == n.block) return m.fail(n, "a loop header cannot be its own merge block");
  if (n.word(1) == n.word(2)) return m.fail(n, "the merge block and continue target must differ");
  const uint32_t control = n.word(3);
  if (has_bit(control, DontUnroll) && has_bit(control, Unroll | PeelCount | PartialCount)) {
    return m.fail(n, "DontUnroll excludes Unroll, PeelCount and PartialCount");
  }
  const auto earlier = uint32_t(DependencyLength | MinIterations | MaxIterations);
  return !has_bit(control, IterationMultiple) || n.word(4u + std::popcount(control & earlier)) ||
         m.fail(n, "IterationMultiple must be greater than zero");
}

}  // namespace

bool check_function(Module& m, const Node& n) {
  const Type& type = signature_of(m, n);
  if (type.op != Op::TypeFunction) return m.fail(n, m.def(n, 4), " must be a function type");
  if (*type.element != n.result_type()) {
    return m.fail(n, "the result type must be the function type's, ", *type.element);
  }
  uint32_t count = 0;
  for (const Node* next = &n + 1; rarely(!is_any(next->op, Op::Label, Op::FunctionEnd)); ++next) {
    if (next->op != Op::FunctionParameter) continue;
    const Type& wanted = m.type(*type.node, size_t{3} + count++);
    if (wanted && next->result_type() != wanted) {
      return m.fail(*next, "the function's type gives this parameter the type ", wanted);
    }
  }
  if (count != type.count) {
    m.fail(n, StrictIf{count < type.count}, "the function has ", count,
           " parameters, but its type has ", type.count);
  }
  const bool defined = m.functions[n.function].blocks.size() != 0;
  return defined != m.decorations_of(n).imported() ||
         m.fail(n, "a function has either a body or Import linkage");
}

bool check_return(Module& m, const Node& n) {
  const Type& wanted = m.functions[n.function].node->result_type();
  if (usually(n.op == Op::Return)) {
    return wanted.op == Op::TypeVoid || m.fail(n, "the function must return a ", wanted);
  }
  if (wanted.op == Op::TypeVoid) return m.fail(n, "the function returns no value");
  if (m.type_of(n, 1) != wanted) {
    return m.fail(n, "the function returns a ", wanted, ", not a ", m.type_of(n, 1));
  }
  return !wanted.is_pointer() || m.addressing != AddressingModel::Logical ||
         m.has(Capability::VariablePointersStorageBuffer) || m.options.relax_logical_pointer ||
         m.fail(n, "returning a logical pointer needs a VariablePointers capability");
}

bool check_flow(Module& m, const Node& n) {
  switch (n.op) {
    case Op::FunctionCall: return check_call(m, n);
    case Op::Phi: return check_phi(m, n);
    case Op::CooperativeMatrixPerElementOpNV: return check_cooperative(m, n);
    case Op::LoopMerge: return check_loop_merge(m, n);
    case Op::BranchConditional:
      if (!is_any(n.size, 4, 6)) return m.fail(n, "there are either two branch weights or none");
      return n.word(2) != n.word(3) || m.version < 0x10600 ||
             m.fail(n, "from SPIR-V 1.6, the two labels must differ");
    case Op::Switch:
      return n.operand_count / 2u - 1 <= m.options.limits.switch_branches ||
             m.fail(n, ErrorCode::Limit, "a switch has at most ", m.options.limits.switch_branches,
                    " cases");
    case Op::LifetimeStart:
    case Op::LifetimeStop:
      if (n.word(2) && !m.has(Capability::Addresses))
        return m.fail(n, "a size needs the capability Addresses");
      return m.type_of(n, 1).storage == StorageClass::Function ||
             m.fail(n, "the pointer must be into Function");
    case Op::AbortKHR:
      return logically_match(m, m.type(n, 1), m.type_of(n, 2)) ||
             m.fail(n, "the message must logically match the message type");
    default: return true;
  }
}

}  // namespace spry::validation
