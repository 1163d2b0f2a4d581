// Decorations: their targets, repeats, and pairs that exclude each other.
#include <array>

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
    case UTFEncodedKHR:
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
    case PerPrimitiveEXT:
    case PerVertexKHR:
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
  if (usually(n.op == Op::Variable) || n.is_variable()) return kVariable;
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

[[gnu::cold]] std::string describe(uint32_t targets) {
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

constexpr std::pair<Decoration, uint32_t Decorations::*> kFields[] = {
    {Offset, &Decorations::offset},
    {ArrayStride, &Decorations::array_stride},
    {MatrixStride, &Decorations::matrix_stride},
    {Location, &Decorations::location},
    {Component, &Decorations::component},
    {Index, &Decorations::index},
    {Stream, &Decorations::stream},
    {XfbBuffer, &Decorations::xfb_buffer},
    {XfbStride, &Decorations::xfb_stride}};

/// What the tables above say of one decoration.
struct Row {
  uint32_t targets = 0;
  uint64_t excludes = 0;  // as in Decorations::present
  uint32_t Decorations::*field = &Decorations::other;
};

[[gnu::noinline]] constexpr Row row_of(Decoration decoration) {
  Row row = {targets_of(decoration)};
  for (const auto& [first, second] : kExclusive) {
    if (decoration == second) row.excludes = Decorations::bit(first);
  }
  for (const auto& [kept, field] : kFields) {
    if (decoration == kept) row.field = field;
  }
  return row;
}

constexpr auto kCoreRows = [] {
  std::array<Row, 48> rows;
  for (uint32_t number = 0; number < rows.size(); ++number)
    rows[number] = row_of(Decoration(number));
  return rows;
}();

[[gnu::cold]] bool fail_exclusion(Module& m, const Applied& a) {
  const auto* pair = std::find_if(std::begin(kExclusive), std::end(kExclusive),
                                  [&](const auto& each) { return each.second == a.decoration; });
  return m.fail(*a.source, pair->first, " and ", pair->second, " exclude each other");
}

class Indexer {
 public:
  explicit Indexer(Module& module) : m(module) {}

  void run() {
    bool has_groups = false;
    for (const Node& n : slice(m.nodes, m.annotations)) {
      const bool whole = is_any(n.op, Op::Decorate, Op::DecorateId, Op::DecorateString);
      const bool of_member =
          is_any(n.op, Op::MemberDecorate, Op::MemberDecorateString, Op::MemberDecorateIdEXT);
      if (usually(whole | of_member)) {
        apply(n, m.def(n, 1), whole ? kWhole : n.data[2], n, whole ? 2 : 3);
      } else {
        has_groups |= n.op != Op::DecorationGroup;
      }
    }
    if (has_groups) expand_groups();
  }

 private:
  [[gnu::cold]] void expand_groups() {
    collect_groups();
    for (const Node& n : slice(m.nodes, m.annotations)) {
      if (is_any(n.op, Op::GroupDecorate, Op::GroupMemberDecorate)) expand(n);
    }
  }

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
    uint32_t& first = member == kWhole
                          ? m.nodes[m.index(target)].decorations
                          : m.types[size_t(target.summary - m.types.data())].first_member;
    if (!first) {
      first = uint32_t(m.decorations.size());
      for (uint32_t left = member == kWhole ? 1 : target.size - 2u; left; --left)
        m.decorations.emplace_back();
    }
    return m.decorations[first + (member == kWhole ? 0 : member)];
  }

  /// The decoration and its operands are those of `source`, from `word` on.
  void apply(const Node& n, const Node& target, uint32_t member, const Node& source, size_t word) {
    if (rarely(!target.result)) return;  // the sweep reports it
    if (((member != kWhole) | (word == 3)) && !check_member(n, target, member)) return;
    const auto decoration = Decoration(source.word(word));
    const uint32_t value = source.word(word + 1);
    m.applied.push_back({&n, &target, member, decoration, value});
    const uint64_t bit = Decorations::bit(decoration);
    if (rarely(!bit)) return;
    Decorations& record = record_for(target, member);
    m.applied.back().repeated = ((record.present & bit) != 0) & (decoration != FuncParamAttr);
    record.present |= bit;
    const auto number = uint32_t(decoration);
    record.*(usually(number < kCoreRows.size()) ? kCoreRows[number].field : &Decorations::other) =
        value;
    if (decoration == BuiltIn) {
      record.built_in = spry::BuiltIn(value);
      m.built_ins.push_back(uint32_t(m.applied.size() - 1));
    }
    if (rarely(decoration == LinkageAttributes))
      record.linkage = LinkageType(source.word(source.size - 1u));
  }

  Module& m;
  std::vector<Applied> grouped_;
};

[[gnu::cold]] bool check_opcode(Module& m, const Applied& a) {
  const Node& n = *a.source;
  if (is_any(n.op, Op::GroupDecorate, Op::GroupMemberDecorate)) return true;
  const size_t first = a.member == kWhole ? 2 : 3;
  const bool takes_ids = m.is_id(n, first + 1);
  if (takes_ids != is_any(n.op, Op::DecorateId, Op::MemberDecorateIdEXT)) {
    return m.fail(n, StrictIf{a.decoration == OffsetIdEXT},
                  "OpDecorateId is for the decorations whose operands are ids, which need it");
  }
  if (is_any(n.op, Op::DecorateString, Op::MemberDecorateString) &&
      (n.operand_count <= first || m.operands(n)[first].kind != OperandKind::LiteralString)) {
    m.strict(n, n.op, " is for the decorations whose operands are strings");
  }
  if (n.op == Op::DecorateId && a.target->op == Op::DecorationGroup)
    return m.fail(n, "OpDecorateId cannot decorate a group");
  for (size_t word = first + 1; takes_ids && word < n.size; ++word) {
    const Node& operand = m.def(n, word);
    if (is_any(a.decoration, ArrayStrideIdEXT, OffsetIdEXT) &&
        (!operand.is_constant() || !operand.result_type().is(kInt))) {
      return m.fail(n, operand, " must be an integer constant");
    }
    if (&operand >= a.target && !is_any(a.decoration, AliasScopeINTEL, NoAliasINTEL)) {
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

[[gnu::cold]] bool check_component(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Type& whole = *a.target->summary;
  if (a.member == kWhole && !is_any(whole.storage, StorageClass::Input, StorageClass::Output)) {
    return m.fail(n, StrictIf{!a.target->is_variable()},
                  "Component is for Input and Output variables");
  }
  if (!m.vulkan) return true;
  const Type& data = a.member == kWhole ? *whole.element : m.member(whole, a.member);
  const Type& type = *data.innermost;
  if (!type.is(kNumber, kScalarOrVector) || data.contains(kHoldsRuntimeArray)) {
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

[[gnu::cold]] bool check_fast_math(Module& m, const Applied& a) {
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
      if (m.is_shader())
        return target.op == Op::FConvert ||
               m.fail(n, "in a shader, FPRoundingMode is for OpFConvert");
      return is_any(target.op, Op::ConvertFToU, Op::ConvertFToS, Op::ConvertSToF, Op::ConvertUToF,
                    Op::FConvert) ||
             m.fail(n, "FPRoundingMode is for a conversion to or from floats");
    default: return true;
  }
}

/// The commonest decorations, in the places where no further rule has anything to say.
bool is_routine(const Applied& a, const Decorations& all, StorageClass storage) {
  using enum StorageClass;
  const bool is_free = is_any(a.decoration, Block, Offset, ArrayStride, MatrixStride, RowMajor,
                              ColMajor, Decoration::BuiltIn);
  const bool in_interface = is_any(storage, Input, Output);
  const bool is_resource = is_any(storage, UniformConstant, StorageClass::Uniform, StorageBuffer);
  const bool is_built_in = all.has(Decoration::BuiltIn);
  const bool binds = is_any(a.decoration, Binding, DescriptorSet);
  return is_free | (binds & is_resource) |
         ((a.decoration == Location) & in_interface & !is_built_in);
}

bool check_applied(Module& m, const Applied& a) {
  const Node& n = *a.source;
  const Node& target = *a.target;
  // With its target as its only id, a plain OpDecorate or OpMemberDecorate is the right opcode.
  if (!(n.plain & (n.ids == 2) & is_any(n.op, Op::Decorate, Op::MemberDecorate)) &&
      !check_opcode(m, a)) {
    return false;
  }
  if (a.repeated) return m.fail(n, target, " has ", a.decoration, " more than once");
  if (rarely(target.op == Op::DecorationGroup)) return true;
  const bool whole = a.member == kWhole;
  const Target sort = whole ? target_of(target) : kMember;
  const auto number = uint32_t(a.decoration);
  const Row row = usually(number < kCoreRows.size()) ? kCoreRows[number] : row_of(a.decoration);
  if (rarely(!(row.targets & sort))) {
    const bool grouped = is_any(n.op, Op::GroupDecorate, Op::GroupMemberDecorate);
    const bool strict =
        (grouped && !is_any(a.decoration, Block, BufferBlock)) ||
        (whole && is_any(a.decoration, LinkageAttributes, OffsetIdEXT, UTFEncodedKHR));
    return m.fail(n, StrictIf{strict}, a.decoration, " goes on ", describe(row.targets));
  }
  const Decorations& all =
      whole ? m.decorations_of(target) : m.decorations_of(*target.summary, a.member);
  if (all.present & row.excludes) return fail_exclusion(m, a);
  if (usually(is_routine(a, all, target.result_type().storage))) return true;
  if (m.vulkan && (sort & kObject) && !check_vulkan_storage(m, a, target.result_type().storage)) {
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
