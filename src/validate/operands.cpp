#include "validate/operands.hpp"

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

/// Whether the instruction only says something about its operands, whatever they are.
bool describes(const Node& n) {
  return is_any(n.op_class(), OpClass::Debug, OpClass::Annotation, OpClass::ModeSetting) ||
         n.role == Role::NonSemantic || grammar::is_debug_info(n.ext_set) ||
         is_any(n.op, Op::ConditionalEntryPointINTEL, Op::ConditionalCapabilityINTEL,
                Op::ConditionalExtensionINTEL);
}

bool takes_type(const Node& n, size_t word) {
  switch (n.op == Op::SpecConstantOp ? Op(n.word(3)) : n.op) {
    case Op::Function:
    case Op::UntypedVariableKHR: return word == 4;
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR:
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR:
    case Op::UntypedArrayLengthKHR:
    case Op::UntypedImageTexelPointerEXT:
    case Op::UntypedVariableLengthArrayINTEL:
    case Op::CooperativeMatrixLengthKHR:
    case Op::CooperativeMatrixLengthNV:
    case Op::ConstantSizeOfEXT:
    case Op::IsNodePayloadValidAMDX:
    case Op::SizeOf: return word == (n.op == Op::SpecConstantOp ? 4 : 3);
    case Op::AbortKHR: return word == 1;
    case Op::AsmINTEL:
    case Op::TypeForwardPointer:
    case Op::TypeStructContinuedINTEL: return true;
    default: return n.role == Role::Type;
  }
}

bool takes_label(const Node& n, size_t word) {
  return label_words(n.op) >> (word < 32 ? word : 30 + word % 2) & 1;
}

bool takes_function(const Node& n, size_t word) {
  if (n.op == Op::FunctionCall) return word == 3;
  return n.op_class() == OpClass::DeviceSideEnqueue ||
         is_any(n.op, Op::CooperativeMatrixPerElementOpNV, Op::CooperativeMatrixReduceNV,
                Op::CooperativeMatrixLoadTensorNV, Op::ConstantFunctionPointerINTEL,
                Op::TaskSequenceCreateALTERA);
}

bool may_refer_forward(const Node& n, size_t word, const Node& def) {
  if (grammar::is_ext_inst(n.op)) {
    if (word < 5) return false;
    if (n.op == Op::ExtInstWithForwardRefsKHR) return n.role == Role::NonSemantic;
    if (!grammar::is_debug_info(n.ext_set) || n.role == Role::NonSemantic) return false;
    // In the older debug sets, a function names its code and a composite its members.
    using enum grammar::OpenClDebugInfoOp;
    const auto op = grammar::OpenClDebugInfoOp(n.word(4));
    return (op == DebugFunction && word == 14) || (op == DebugTypeComposite && word >= 13);
  }
  if (def.role == Role::Label || def.role == Role::Function) return true;
  if (n.role == Role::Type) return def.forward_pointer;
  switch (n.op) {
    case Op::Phi:
    case Op::TypeForwardPointer: return true;
    case Op::GroupDecorate:
    case Op::GroupMemberDecorate: return word > 1;
    case Op::Line:
    case Op::Source: return false;
    default: return describes(n) || n.op == Op::GraphEntryPointARM;
  }
}

/// Narrow types that only a storage capability allows may be moved and converted, no more.
bool may_use_storage_only(Op op) {
  return is_any(op, Op::Store, Op::CopyObject, Op::FConvert, Op::UConvert, Op::SConvert);
}

void note_first_use(Module& m, const Node& n, const Node& variable) {
  variable.use_flags &= ~kUnreferenced;
  m.references.push_back(&variable);
  const StorageClass storage = variable.result_type().storage;
  // An untyped Workgroup variable has a strict rule, which each entry point checks.
  if (variable.op == Op::Variable || storage != StorageClass::Workgroup)
    restrict_to_stages(m, n, storage);
}

bool check_watched_use(Module& m, const Node& n, const Node& def) {
  const Type& type = def.result_type();
  if ((def.use_flags & kUnreferenced) && def.is_variable() && n.function) note_first_use(m, n, def);
  if (describes(n)) return true;
  if (def.op == Op::SampledImage) {
    if (is_any(n.op, Op::Phi, Op::Select, Op::ReturnValue, Op::FunctionCall, Op::CompositeConstruct,
               Op::CompositeInsert)) {
      return m.options.before_hlsl_legalization ||
             m.fail(n, n.op, " cannot take an OpSampledImage");
    }
    if (def.block != n.block) {
      return m.fail(n, "the OpSampledImage ", def, " must be in the same block as its users");
    }
  }
  if (type.is_pointer()) return check_pointer_use(m, n, def);
  if (type.contains(m.storage_only) && !may_use_storage_only(n.op)) {
    return m.fail(n, def, " has an 8- or 16-bit type that may only be stored, copied or converted;",
                  " more needs the capability Int8, Int16 or Float16");
  }
  if (def.is_constant() && m.vulkan && m.decorations_of(def).has(Decoration::BuiltIn)) {
    m.only_in(n, kWorkgroupStages, "WorkgroupSize", Vuid{"VUID-WorkgroupSize-WorkgroupSize-04425"});
  }
  if (m.decorations_of(def).has(Decoration::FPRoundingMode) && m.is_shader() &&
      n.op != Op::FConvert) {
    using enum StorageClass;
    const Type& pointer = m.type_of(n, 1);
    if (n.op != Op::Store || !pointer.element->is(kAnyFloat, kScalarOrVector) ||
        pointer.element->width != 16 ||
        !is_any(pointer.storage, StorageBuffer, PhysicalStorageBuffer, Uniform, PushConstant, Input,
                Output)) {
      return m.fail(n, def, " has an FPRoundingMode, so it may only be stored as 16-bit floats in",
                    " a buffer or an interface");
    }
  }
  return true;
}

bool check_value_use(Module& m, const Node& n, const Node& def) {
  if (def.function && n.function && def.block != n.block) {
    if (def.function != n.function) return m.fail_hard(n, def, " is defined in another function");
    note_crossing(m, n, def);
  }
  // A phi may come before the sweep has looked at its operand.
  const bool watched = (def.use_flags & (kIsPointer | kRestricted)) || n.op == Op::Phi;
  return !watched || check_watched_use(m, n, def);
}

[[gnu::noinline]] bool check_any_use(Module& m, const Node& n, size_t word, const Node& def) {
  if (!def.result) return m.fail_hard(n, "%", n.word(word), " is not defined");
  if (&def >= &n && !may_refer_forward(n, word, def)) {
    return m.fail_hard(n, def, " is used before its definition");
  }
  if (def.role != Role::Label && takes_label(n, word)) {
    return m.fail_hard(n, def, " must be a label");
  }
  if (def.summary->node->broken && def.role != Role::Function) {  // one error is enough for a type
    n.broken = true;
    return false;
  }
  if (def.role == Role::Value) return check_value_use(m, n, def);
  if (describes(n)) {
    return !n.function || !def.function || def.role == Role::Function || check_value_use(m, n, def);
  }
  switch (def.role) {
    case Role::Type:
      if (def.op == Op::TypeFunction && !is_any(n.op, Op::Function, Op::AsmINTEL) &&
          !m.has(Capability::FunctionPointersINTEL)) {
        return m.fail_hard(n, def, " is a function type, which only OpFunction may use");
      }
      return takes_type(n, word) || m.fail_hard(n, def, " is a type, where a value is expected");
    case Role::Label:
      if (!takes_label(n, word))
        return m.fail_hard(n, def, " is a label, which cannot be used here");
      return def.function == n.function || m.fail_hard(n, def, " is a block of another function");
    case Role::Function:
      if (n.function) m.references.push_back(&def);
      return takes_function(n, word) ||
             m.fail_hard(n, def, " is a function, which cannot be used here");
    case Role::NonSemantic:
      return m.fail_hard(n, def, " is non-semantic, so only non-semantic instructions may use it");
    default:
      if (def.op == Op::ExtInstImport && grammar::is_ext_inst(n.op) && word == 3) return true;
      return !is_any(def.op, Op::String, Op::ExtInstImport, Op::DecorationGroup) ||
             m.fail_hard(n, def, " is an ", def.op, ", where a value is expected");
  }
}

}  // namespace

bool check_use(Module& m, const Node& n, size_t word, uint32_t use_flags) {
  const Node& def = m.def(n.data[word]);
  if (rarely((use_flags != kUnreferenced) | !n.function)) return check_any_use(m, n, word, def);
  note_first_use(m, n, def);
  return true;
}

bool check_decoded_operands(Module& m, const Node& n) {
  bool ok = true;
  for (const binary::Operand operand : m.operands(n).subspan(row_of(n.op).result_at)) {
    const uint32_t word = n.data[operand.offset];
    if (grammar::is_id(operand.kind)) {
      const Node& def = m.def(word);
      if (!annotates(n.op) || !def.result) ok &= check_any_use(m, n, operand.offset, def);
    } else if (operand.kind < OperandKind::IdResultType) {
      ok = ok && check_available(m, n, operand.kind, word);
    }
  }
  return ok && check_available(m, n);
}

bool fail_result_type(Module& m, const Node& n) {
  const Node& def = m.def(n, 1);
  if (!def.result) {
    m.fail_hard(n, "%", n.word(1), " is not defined");
  } else if (!n.result_type()) {
    m.fail_hard(n, "the result type ", def,
                def.role == Role::Type ? " is used before its definition" : " is not a type");
  } else if (def.op == Op::TypeFunction) {
    m.fail_hard(n, "the result type must not be a function type");
  }
  n.broken = true;
  return false;
}

void check_carried_descriptor(Module& m, const Node& n, const Node& def) {
  if (def.op != Op::Load || describes(n) || m.options.before_hlsl_legalization ||
      m.has(Capability::BindlessTextureNV) || !m.is_shader() ||
      !is_any(def.result_type().op, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage)) {
    return;
  }
  m.warn(n, "an image or sampler should be loaded in the block that uses it, but ", def, " is not");
}

}  // namespace spry::validation
