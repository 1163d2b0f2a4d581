// Decorations: their targets, repeats, and pairs that exclude each other.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum Decoration;
constexpr uint32_t kWhole = Applied::kWhole;

enum Target : uint32_t {
  kMember = 1,
  kVariable = 2,
  kParameter = 4,  // of a pointer type, or another declaration of a memory object
  kStructure = 8,
  kStrided = 16,  // an array or pointer type
  kScalarSpecConstant = 32,
  kConstant = 64,
  kFunction = 128,
  kOther = 256,
  kAnyId = ~kMember,
  kObject = kVariable | kParameter,
};

constexpr uint32_t targets_of(Decoration decoration) {
  switch (decoration) {
    case SpecId: return kScalarSpecConstant;
    case Block:
    case BufferBlock:
    case GLSLShared:
    case GLSLPacked:
    case CPacked: return kStructure;
    case ArrayStride:
    case ArrayStrideIdEXT: return kStrided;
    case RowMajor:
    case ColMajor:
    case MatrixStride:
    case OffsetIdEXT: return kMember;
    case BuiltIn: return kVariable | kConstant | kMember;
    case NoPerspective:
    case Flat:
    case Patch:
    case Centroid:
    case Sample:
    case Restrict:
    case Volatile:
    case Coherent:
    case NonWritable:
    case NonReadable:
    case XfbBuffer:
    case XfbStride:
    case Component:
    case Stream: return kObject | kMember;
    case Aliased:
    case RestrictPointer:
    case AliasedPointer: return kObject;
    case Invariant:
    case Location: return kVariable | kMember;
    case Constant:
    case Index:
    case Binding:
    case DescriptorSet:
    case InputAttachmentIndex: return kVariable;
    case LinkageAttributes: return kVariable | kFunction;
    case Uniform:
    case UniformId:
    case SaturatedConversion:
    case FuncParamAttr:
    case FPRoundingMode:
    case FPFastMathMode:
    case NoContraction:
    case Alignment:
    case MaxByteOffset:
    case AlignmentId:
    case MaxByteOffsetId:
    case NoSignedWrap:
    case NoUnsignedWrap:
    case NonUniform:
    case CounterBuffer: return kAnyId;
    default: return kAnyId | kMember;
  }
}

Target target_of(const Node& n) {
  if (n.is_variable()) return kVariable;
  if (n.role == Role::Function) return kFunction;
  if (n.role == Role::Type) {
    const Type& type = *n.summary;
    return type.is_struct() ? kStructure : type.is_array() || type.is_pointer() ? kStrided : kOther;
  }
  if (is_any(n.op, Op::FunctionParameter, Op::RawAccessChainNV, Op::BufferPointerEXT)) {
    return n.result_type().is_pointer() ? kParameter : kOther;
  }
  if (is_any(n.op, Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse,
             Op::SpecConstantDataKHR, Op::SpecConstantStringAMDX)) {
    return kScalarSpecConstant;
  }
  return n.is_constant() ? kConstant : kOther;
}

std::string describe(uint32_t targets) {
  constexpr const char* kNames[] = {"a structure's member",
                                    "a variable",
                                    "a pointer parameter",
                                    "a structure type",
                                    "an array or pointer type",
                                    "a scalar specialization constant",
                                    "a constant",
                                    "a function"};
  if (targets == kAnyId) return "an id, and not on a member";
  std::string out;
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (targets >> i & 1) out.append(out.empty() ? "" : " or ").append(kNames[i]);
  }
  return out;
}

constexpr std::pair<Decoration, Decoration> kExclusive[] = {{Block, BufferBlock},
                                                            {Restrict, Aliased},
                                                            {RowMajor, ColMajor},
                                                            {RestrictPointer, AliasedPointer},
                                                            {FPFastMathMode, NoContraction},
                                                            {Offset, OffsetIdEXT},
                                                            {ArrayStride, ArrayStrideIdEXT}};

class Indexer {
 public:
  explicit Indexer(Module& module) : m(module) {}

  void run() {
    const auto annotations = slice(m.nodes, m.annotations);
    for (const Node& n : annotations) {
      if (is_any(n.op, Op::Decorate, Op::DecorateId, Op::DecorateString)) {
        apply(n, m.def(n, 1), kWhole, n, 2);
      } else if (is_any(n.op, Op::MemberDecorate, Op::MemberDecorateString,
                        Op::MemberDecorateIdEXT)) {
        apply(n, m.def(n, 1), n.word(2), n, 3);
      } else if (n.op != Op::DecorationGroup) {
        has_groups_ = true;
      }
    }
    if (!has_groups_) return;
    collect_groups();
    for (const Node& n : annotations) {
      if (is_any(n.op, Op::GroupDecorate, Op::GroupMemberDecorate)) expand(n);
    }
  }

 private:
  /// Keeps one decoration of each kind for each group, which bounds the cost of expanding it.
  void collect_groups() {
    const auto key = [](const Applied& a) { return std::pair(a.target, a.decoration); };
    for (const Applied& applied : m.applied) {
      if (applied.target->op == Op::DecorationGroup) grouped_.push_back(applied);
    }
    std::stable_sort(grouped_.begin(), grouped_.end(),
                     [&](const Applied& a, const Applied& b) { return key(a) < key(b); });
    grouped_.erase(
        std::unique(grouped_.begin(), grouped_.end(),
                    [&](const Applied& a, const Applied& b) { return key(a) == key(b); }),
        grouped_.end());
  }

  bool expand(const Node& n) {
    const Node* group = &m.def(n, 1);
    if (group->op != Op::DecorationGroup) return m.fail(n, *group, " must be a decoration group");
    const auto first = std::partition_point(grouped_.begin(), grouped_.end(),
                                            [&](const Applied& a) { return a.target < group; });
    const bool members = n.op == Op::GroupMemberDecorate;
    for (size_t word = 2; word < n.size; word += members ? 2 : 1) {
      const Node& target = m.def(n, word);
      if (target.op == Op::DecorationGroup) return m.fail(n, "a group cannot decorate a group");
      if (members && !check_member(n, target, n.word(word + 1))) return false;
      for (auto each = first; each != grouped_.end() && each->target == group; ++each) {
        apply(n, target, members ? n.word(word + 1) : kWhole, *each->source, 2);
      }
    }
    return true;
  }

  bool check_member(const Node& n, const Node& target, uint32_t member) {
    if (target.op != Op::TypeStruct) return m.fail(n, target, " must be a structure type");
    return member < target.size - 2u || m.fail(n, target, " has no member ", member);
  }

  Decorations& record_for(const Node& target, uint32_t member) {
    uint32_t& first = member == kWhole ? m.nodes[m.index(target)].decorations
                                       : m.types[m.index(*target.summary)].first_member;
    if (!first) {
      first = uint32_t(m.decorations.size());
      m.decorations.resize(m.decorations.size() + (member == kWhole ? 1 : target.size - 2u));
    }
    return m.decorations[first + (member == kWhole ? 0 : member)];
  }

  /// The decoration and its operands are those of `source`, from `word` on.
  void apply(const Node& n, const Node& target, uint32_t member, const Node& source, size_t word) {
    if (!target.result) return;  // the sweep reports it
    if ((member != kWhole || word == 3) && !check_member(n, target, member)) return;
    const auto decoration = Decoration(source.word(word));
    const uint32_t value = source.word(word + 1);
    m.applied.push_back({&n, &target, member, decoration, value});
    const uint64_t bit = Decorations::bit(decoration);
    if (!bit) return;
    Decorations& record = record_for(target, member);
    if ((record.present & bit) && decoration != FuncParamAttr) m.applied.back().repeated = true;
    record.present |= bit;
    switch (decoration) {
      case Offset: record.offset = value; break;
      case ArrayStride: record.array_stride = value; break;
      case MatrixStride: record.matrix_stride = value; break;
      case Location: record.location = value; break;
      case Component: record.component = value; break;
      case Index: record.index = value; break;
      case Stream: record.stream = value; break;
      case BuiltIn: record.built_in = spry::BuiltIn(value); break;
      case LinkageAttributes: record.linkage = LinkageType(source.word(source.size - 1u)); break;
      default: break;
    }
  }

  Module& m;
  bool has_groups_ = false;
  std::vector<Applied> grouped_;
};

bool check_opcode(Module& m, const Applied& a) {
  const Node& n = *a.source;
  if (is_any(n.op, Op::GroupDecorate, Op::GroupMemberDecorate)) return true;
  const size_t first = a.member == kWhole ? 2 : 3;
  const bool takes_ids =
      n.operand_count > first && grammar::is_id(m.parsed.operands(n)[first].kind);
  if (takes_ids != is_any(n.op, Op::DecorateId, Op::MemberDecorateIdEXT)) {
    return m.fail(n, "OpDecorateId is for the decorations whose operands are ids, which need it");
  }
  if (is_any(n.op, Op::DecorateString, Op::MemberDecorateString) &&
      (n.operand_count == first ||
       m.parsed.operands(n)[first].kind != grammar::OperandKind::LiteralString)) {
    return m.fail(n, n.op, " is for the decorations whose operands are strings");
  }
  for (size_t word = first + 1; takes_ids && word < n.size; ++word) {
    const Node& operand = m.def(n, word);
    if (is_any(a.decoration, ArrayStrideIdEXT, OffsetIdEXT) &&
        (!operand.is_constant() || !operand.result_type().is(kInt))) {
      return m.fail(n, operand, " must be an integer constant");
    }
    if (&operand >= a.target && a.target->op != Op::DecorationGroup) {
      return m.fail(n, operand, " must be defined before the target");
    }
  }
  return true;
}

/// Where Vulkan allows a decoration of a variable or parameter.
bool check_vulkan_storage(Module& m, const Applied& a, StorageClass storage) {
  using enum StorageClass;
  const auto require = [&](bool allowed, const char* vuid) {
    return allowed ||
           m.fail(*a.source, Vuid{vuid}, a.decoration, " is not for a variable in ", storage);
  };
  switch (a.decoration) {
    case Location:
    case Component:
      if (m.decorations_of(*a.target).has(Decoration::BuiltIn)) {
        return m.fail(*a.source, Vuid{"Location-04915"}, "a built-in has no ", a.decoration);
      }
      return require(
          is_any(storage, Input, Output, RayPayloadKHR, IncomingRayPayloadKHR, HitAttributeKHR,
                 CallableDataKHR, IncomingCallableDataKHR, ShaderRecordBufferKHR,
                 HitObjectAttributeNV, HitObjectAttributeEXT, TileImageEXT),
          "Location-06672");
    case Index: return require(storage == Output, nullptr);
    case Binding:
    case DescriptorSet:
      return require(is_any(storage, StorageBuffer, Uniform, UniformConstant, TileAttachmentQCOM),
                     "DescriptorSet-06491");
    case InputAttachmentIndex:
      return require(storage == UniformConstant, "InputAttachmentIndex-06678");
    case Flat:
    case NoPerspective:
    case Centroid:
    case Sample: return require(is_any(storage, Input, Output), "Flat-04670");
    case PerVertexKHR: return require(storage == Input, "PerVertexKHR-06777");
    default: return true;
  }
}

bool check_component(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Type& whole = *a.target->summary;
  if (a.member == kWhole && !is_any(whole.storage, StorageClass::Input, StorageClass::Output)) {
    return m.fail(n, "Component is for Input and Output variables");
  }
  if (!m.vulkan) return true;
  const Type& data = a.member == kWhole ? *whole.element : m.member(whole, a.member);
  const Type& type = *data.innermost;
  if (!type.is(kNumber, kScalarOrVector) || (data.holds & kHoldsRuntimeArray)) {
    return m.fail(n, Vuid{"Component-10583"}, "Component is for scalars, vectors and their arrays");
  }
  if (a.value > 3) return m.fail(n, Vuid{"Component-04920"}, "the component is at most 3");
  const bool wide = type.width == 64;
  if (wide && (type.count > 2 || a.value % 2)) {
    return m.fail(n, Vuid{type.count > 2 ? "Component-07703" : "Component-04923"},
                  "64-bit data with a Component has one or two components, and begins at 0 or 2");
  }
  return a.value + uint64_t{type.count} * (wide ? 2 : 1) <= 4 ||
         m.fail(n, Vuid{wide ? "Component-04922" : "Component-04921"}, type,
                " does not fit in a location from component ", a.value, " on");
}

bool check_access_limit(Module& m, const Applied& a) {
  using enum StorageClass;
  const Type& pointer = a.target->result_type();
  const Type& data = *pointer.element->innermost;
  const bool buffer = is_any(pointer.storage, Uniform, StorageBuffer) && m.is_block(data);
  if (a.target->op == Op::BufferPointerEXT && a.decoration == NonWritable &&
      pointer.storage == Uniform) {
    return m.fail(*a.source, "a uniform buffer cannot be decorated NonWritable");
  }
  const bool image = data.op == Op::TypeImage && data.node->word(7) != 1;
  const bool local = a.decoration == NonWritable && m.version >= 0x10400 &&
                     a.target->is_variable() && is_any(pointer.storage, Function, Private);
  return buffer || image || local || !data || data.op == Op::TypeTensorARM ||
         a.target->op == Op::RawAccessChainNV ||
         m.fail(*a.source, a.decoration, " is for a storage image or a buffer",
                a.decoration == NonWritable ? ", or from SPIR-V 1.4 a Private or Function variable"
                                            : "");
}

bool check_fast_math(Module& m, const Applied& a) {
  using enum spry::FPFastMathMode;
  const auto both = uint32_t(AllowContract | AllowReassoc);
  return !has_bit(a.value, AllowTransform) || (a.value & both) == both ||
         m.fail(*a.source, "AllowTransform needs AllowContract and AllowReassoc");
}

bool check_meaning(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Node& target = *a.target;
  switch (a.decoration) {
    case GLSLShared:
    case GLSLPacked:
      return !m.vulkan || m.fail(n, Vuid{"GLSLShared-04669"}, "Vulkan has no ", a.decoration);
    case Coherent:
    case Volatile:
      return m.memory_model != MemoryModel::Vulkan ||
             m.fail(n, "the Vulkan memory model has operands in place of ", a.decoration);
    case Component: return check_component(m, a);
    case NonReadable:
    case NonWritable: return a.member != kWhole || check_access_limit(m, a);
    case ArrayStrideIdEXT:
      if (m.integer(m.def(a.value)) == 0u) return m.fail(n, "the stride must not be zero");
      return (target.summary->holds & kHoldsDescriptor) ||
             m.fail(n, "ArrayStrideIdEXT is for an array that holds descriptors");
    case RelaxedPrecision:
      return target.role != Role::Type || a.member != kWhole ||
             m.fail(n, "RelaxedPrecision is not for a type");
    case Uniform:
    case UniformId:
      if (target.role != Role::Value || target.result_type().op == Op::TypeVoid) {
        return m.fail(n, a.decoration, " is for an object");
      }
      return n.op != Op::DecorateId || check_execution_scope(m, n, 3);
    case NoSignedWrap:
    case NoUnsignedWrap:
      return is_any(target.op, Op::IAdd, Op::ISub, Op::IMul, Op::ShiftLeftLogical, Op::SNegate,
                    Op::ExtInst) ||
             m.fail(n, a.decoration, " is not for ", target.op);
    case FPFastMathMode: return check_fast_math(m, a);
    case FPRoundingMode:
      if (m.vulkan && a.value > uint32_t(spry::FPRoundingMode::RTZ)) {
        return m.fail(n, Vuid{"FPRoundingMode-04675"}, "the rounding mode must be RTE or RTZ");
      }
      return target.op == Op::FConvert || !m.has(Capability::Shader) ||
             m.fail(n, "in a shader, FPRoundingMode is for OpFConvert");
    default: return true;
  }
}

bool check_applied(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Node& target = *a.target;
  if (!check_opcode(m, a)) return false;
  if (target.op == Op::DecorationGroup) return true;
  const bool whole = a.member == kWhole;
  if (!(targets_of(a.decoration) & (whole ? target_of(target) : kMember))) {
    return m.fail(n, a.decoration, " goes on ", describe(targets_of(a.decoration)));
  }
  if (a.repeated) return m.fail(n, target, " has ", a.decoration, " more than once");
  const Decorations& all =
      whole ? m.decorations_of(target) : m.decorations_of(*target.summary, a.member);
  for (const auto& [first, second] : kExclusive) {
    if (a.decoration != second || !all.has(first)) continue;
    return m.fail(n, first, " and ", second, " exclude each other");
  }
  if (m.vulkan && whole && (target_of(target) & kObject) &&
      !check_vulkan_storage(m, a, target.result_type().storage)) {
    return false;
  }
  return check_meaning(m, a);
}

}  // namespace

void index_decorations(Module& m) { Indexer(m).run(); }

void check_decorations(Module& m) {
  for (const Applied& applied : m.applied) check_applied(m, applied);
}

}  // namespace spry::validation
