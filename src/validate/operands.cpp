// The rules about any use of an id: it is defined, early enough, and of a sort that fits there.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using grammar::OpClass;
using grammar::OperandKind;

/// Whether the instruction only says something about its operands, whatever they are.
bool describes(const Node& n) {
  return is_any(n.info->op_class, OpClass::Debug, OpClass::Annotation, OpClass::ModeSetting) ||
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
  switch (n.op) {
    case Op::Branch:
    case Op::SelectionMerge:
    case Op::LoopMerge: return true;
    case Op::BranchConditional:
    case Op::Switch: return word > 1;
    case Op::Phi: return word % 2 == 0;
    default: return false;
  }
}

bool takes_function(const Node& n, size_t word) {
  if (n.op == Op::FunctionCall) return word == 3;
  return n.info->op_class == OpClass::DeviceSideEnqueue ||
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
    return (op == DebugFunction && word >= 13) || (op == DebugTypeComposite && word >= 12);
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
    default: return describes(n) || n.info->op_class == OpClass::Graph;
  }
}

/// Narrow types that only a storage capability allows may be moved and converted, no more.
bool may_use_storage_only(Op op) {
  return is_any(op, Op::Store, Op::CopyObject, Op::FConvert, Op::UConvert, Op::SConvert);
}

bool check_watched_use(Module& m, const Node& n, const Node& def) {
  const Type& type = def.result_type();
  const bool accesses = is_any(n.op, Op::Load, Op::Store, Op::AccessChain);
  if (!accesses && describes(n)) return true;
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
  if (type.is_pointer()) {
    if (def.is_variable() && !def.function && n.function) {
      m.references.push_back(&def);
      restrict_to_stages(m, n, type.storage);
    }
    return accesses || check_pointer_use(m, n, def);
  }
  if ((type.holds & m.storage_only) && !may_use_storage_only(n.op)) {
    return m.fail(n, def, " has an 8- or 16-bit type that may only be stored, copied or converted;",
                  " more needs the capability Int8, Int16 or Float16");
  }
  if (def.is_constant() && m.vulkan && m.decorations_of(def).has(Decoration::BuiltIn)) {
    m.only_in(n, kWorkgroupStages, "WorkgroupSize", Vuid{"VUID-WorkgroupSize-WorkgroupSize-04425"});
  }
  if (m.decorations_of(def).has(Decoration::FPRoundingMode) && m.has(Capability::Shader) &&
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

inline bool check_value_use(Module& m, const Node& n, const Node& def) {
  if (def.function && def.block != n.block && n.function) {
    if (def.function != n.function) {
      return m.fail_hard(n, def, " is defined in another function");
    }
    // The first block dominates all, and a phi's operands are used in its predecessors.
    if (def.block > m.functions[n.function].blocks.begin && n.op != Op::Phi) {
      m.crossings.push_back({&n, &def});
    }
  }
  // A phi may come before the sweep has looked at its operand.
  return !(def.watched || n.op == Op::Phi) || check_watched_use(m, n, def);
}

/// Any use but that of a value that is defined earlier.
[[gnu::noinline]] bool check_other_use(Module& m, const Node& n, size_t word, const Node& def) {
  if (!def.result) return m.fail_hard(n, "%", n.word(word), " is not defined");
  if (&def >= &n && !may_refer_forward(n, word, def)) {
    return m.fail_hard(n, def, " is used before its definition");
  }
  if (def.role == Role::Value) return check_value_use(m, n, def);
  if (def.role == Role::Type && def.broken) {
    n.broken = true;
    return false;
  }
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

bool check_labels(Module& m, const Node& n) {
  for (const binary::Operand operand : m.parsed.operands(n)) {
    if (operand.kind != OperandKind::IdRef || !takes_label(n, operand.offset)) continue;
    const Node& def = m.def(n, operand.offset);
    if (def.role != Role::Label) return m.fail_hard(n, def, " must be a label");
  }
  return true;
}

bool check_result_type(Module& m, const Node& n) {
  const Type& type = n.result_type();
  if (!type) {
    const Node& def = m.def(n.type);
    if (!def.result) return m.fail_hard(n, "%", n.type, " is not defined");
    return m.fail_hard(
        n, "the result type ", def,
        def.role == Role::Type ? " is used before its definition" : " is not a type");
  }
  if (type.op == Op::TypeFunction)
    return m.fail_hard(n, "the result type must not be a function type");
  if (type.node->broken) {
    n.broken = true;
    return false;
  }
  n.watched = type.is_pointer() || (type.holds & m.storage_only) || n.op == Op::SampledImage;
  if (!n.decorations) return true;
  const Decorations& own = m.decorations_of(n);
  n.watched |= own.has(Decoration::FPRoundingMode, Decoration::BuiltIn);
  if (own.has(Decoration::NoContraction)) {
    m.forbid(n, kHasFastMathDefault, "NoContraction does not go with the mode FPFastMathDefault");
  }
  return true;
}

}  // namespace

bool check_operands(Module& m, const Node& n) {
  if (n.type && !check_result_type(m, n)) return false;
  const size_t results = size_t{n.type != 0} + size_t{n.result != 0};
  const bool annotates =
      is_any(n.op, Op::Name, Op::MemberName, Op::Decorate, Op::MemberDecorate, Op::EntryPoint);
  bool ok = true;  // every id is looked at even after an error, since the graphs rely on them
  for (const binary::Operand operand : m.parsed.operands(n).subspan(results)) {
    const uint32_t word = n.data[operand.offset];
    if (grammar::is_id(operand.kind)) {
      const Node& def = m.def(word);
      const bool plain = def.role == Role::Value && &def < &n;
      if (plain && !def.watched && (def.block == n.block || !def.function)) continue;
      if (annotates && def.result) continue;
      ok &= plain ? check_value_use(m, n, def) : check_other_use(m, n, operand.offset, def);
    } else if (size_t(operand.kind) < m.available.size()) {
      if (word < 64 && (m.available[size_t(operand.kind)] >> word & 1)) continue;
      ok = ok && check_available(m, n, operand.kind, word);
    }
  }
  if (n.info->op_class == OpClass::ControlFlow) ok &= check_labels(m, n);
  const grammar::Availability& needs = n.info->availability;
  return ok && ((needs.capabilities.empty() && needs.first_version == 0x10000 &&
                 needs.last_version == grammar::kNoVersion) ||
                check_available(m, n));
}

}  // namespace spry::validation
