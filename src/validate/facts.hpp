// What the validator knows about instructions, types, functions and entry points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "binary/words.hpp"
#include "validate/tables.hpp"

namespace spry::validation {

template <class T, class... Choices>
constexpr bool is_any(T value, Choices... choices) {
  return (int{value == choices} | ...) != 0;  // with no branch for each
}

template <class Mask>
constexpr bool has_bit(uint32_t word, Mask bits) {
  return (word & uint32_t(bits)) != 0;
}

/// The kind of a numerical or Boolean type's components, as a bit. Few instructions take floats
/// with an encoding, so those are kinds of their own.
enum Kind : uint8_t {
  kBool = 1,
  kSigned = 2,
  kUnsigned = 4,
  kFloat = 8,
  kBFloat = 16,
  kFloat8 = 32,
  kInt = kSigned | kUnsigned,
  kAnyFloat = kFloat | kBFloat | kFloat8,
  kNumber = kInt | kAnyFloat,
  kAnyKind = kNumber | kBool,
};

/// How a numerical or Boolean type arranges its components, as a bit.
enum Form : uint8_t {
  kScalar = 1,
  kVector = 2,
  kMatrix = 4,
  kCooperativeMatrix = 8,
  kScalarOrVector = kScalar | kVector,
};

/// What a type is or contains, not looking through pointers.
enum Holds : uint32_t {
  kHoldsInt8 = 1 << 0,
  kHoldsInt16 = 1 << 1,
  kHoldsFloat16 = 1 << 2,
  kHoldsEncodedFloat = 1 << 3,
  kHoldsBool = 1 << 4,
  kHoldsOpaque = 1 << 5,
  kHoldsDescriptor = 1 << 6,  // an image, a sampler, an acceleration structure or a tensor
  kHoldsRuntimeArray = 1 << 7,
  kHoldsLogicalPointer = 1 << 8,
  kHoldsPhysicalPointer = 1 << 9,
  kHoldsCooperativeMatrix = 1 << 10,
  kHoldsLongVector = 1 << 11,
  kHoldsMatrix = 1 << 12,
  kHoldsBlock = 1 << 13,
  kHoldsNoNull = 1 << 14,  // something that has no null value
  kHoldsLayout = 1 << 15,  // an Offset, an ArrayStride or a MatrixStride
  kHoldsInvariant = 1 << 16,
  kHoldsLocation = 1 << 17,    // on a member
  kHoldsSpecArray = 1 << 18,   // whose length is a specialization constant
  kHoldsSpecVector = 1 << 19,  // likewise
  kHoldsSampledImage = 1 << 20,
  kHoldsCooperativeVector = 1 << 21,
};

/// Execution models as bits, and then what else an instruction may hold against an entry point.
enum Stage : uint32_t {
  kVertex = 1 << 0,
  kTessControl = 1 << 1,
  kTessEvaluation = 1 << 2,
  kGeometry = 1 << 3,
  kFragment = 1 << 4,
  kCompute = 1 << 5,
  kKernel = 1 << 6,
  kTaskNv = 1 << 7,
  kMeshNv = 1 << 8,
  kRayGeneration = 1 << 9,
  kIntersection = 1 << 10,
  kAnyHit = 1 << 11,
  kClosestHit = 1 << 12,
  kMiss = 1 << 13,
  kCallable = 1 << 14,
  kTaskExt = 1 << 15,
  kMeshExt = 1 << 16,
  kAllStages = (1 << 17) - 1,
  kLacksDerivativeGroup = 1 << 17,
  kLacksInterlock = 1 << 18,
  kHasFastMathDefault = 1 << 19,
  kReconverges = 1 << 20,

  kTessellation = kTessControl | kTessEvaluation,
  kMesh = kMeshNv | kMeshExt,
  kTask = kTaskNv | kTaskExt,
  kWorkgroupStages = kCompute | kMesh | kTask,
  kHitStages = kIntersection | kAnyHit | kClosestHit,
  kTracingStages = kRayGeneration | kClosestHit | kMiss,
  kRayStages = kHitStages | kTracingStages | kCallable,
};

constexpr uint32_t stage_of(ExecutionModel model) {
  const auto number = uint32_t(model);
  if (usually(model <= ExecutionModel::Kernel)) return 1u << number;
  if (model <= ExecutionModel::MeshNV)
    return kTaskNv << (number - uint32_t(ExecutionModel::TaskNV));
  if (model <= ExecutionModel::CallableKHR) {
    return kRayGeneration << (number - uint32_t(ExecutionModel::RayGenerationKHR));
  }
  return model == ExecutionModel::TaskEXT ? kTaskExt : kMeshExt;
}

/// The decorations of one id or one member of a structure.
struct Decorations {
  uint64_t present = 0;
  uint32_t offset = 0;
  uint32_t array_stride = 0;
  uint32_t matrix_stride = 0;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t index = 0;
  uint32_t stream = 0;
  uint32_t xfb_buffer = 0;
  uint32_t xfb_stride = 0;
  uint32_t other = 0;  // takes the operands that no rule asks for
  BuiltIn built_in = {};
  LinkageType linkage = {};

  /// The core decorations have their number as their bit; these follow. No rule asks for others.
  static constexpr Decoration kExtended[] = {Decoration::PerPrimitiveEXT,
                                             Decoration::PerVertexKHR,
                                             Decoration::PerTaskNV,
                                             Decoration::PerViewNV,
                                             Decoration::RestrictPointer,
                                             Decoration::AliasedPointer,
                                             Decoration::OffsetIdEXT,
                                             Decoration::ArrayStrideIdEXT,
                                             Decoration::PassthroughNV,
                                             Decoration::ExplicitInterpAMD,
                                             Decoration::WeightTextureQCOM,
                                             Decoration::BlockMatchTextureQCOM,
                                             Decoration::BlockMatchSamplerQCOM,
                                             Decoration::ViewportRelativeNV};
  static constexpr uint64_t bit(Decoration decoration) {
    if (usually(uint32_t(decoration) < 48)) return uint64_t{1} << uint32_t(decoration);
    uint64_t next = uint64_t{1} << 48;
    for (const Decoration extended : kExtended) {
      if (extended == decoration) return next;
      next <<= 1;
    }
    return 0;
  }

  /// Whether any of them is present.
  template <class... Each>
  bool has(Each... decorations) const {
    return rarely((present & (bit(decorations) | ...)) != 0);
  }
  bool imported() const {
    return has(Decoration::LinkageAttributes) && linkage == LinkageType::Import;
  }
};

struct Node;
struct Type;
/// Stand-ins for what is missing, so that a rule need not ask before it looks.
extern const Node kNoNode;
extern const Type kNoType;

/// A type's summary, made once from the summaries of its parts: no rule walks a type.
struct Type {
  const Node* node = &kNoNode;
  /// A vector's component, a matrix's column, an array's element, a pointer's pointee, an image's
  /// sampled type, a sampled image's image, or a function's return type.
  const Type* element = &kNoType;
  const Type* scalar = &kNoType;     // of a type that has a `form`
  const Type* innermost = &kNoType;  // the type itself, without any arrays around it
  Op op = Op::Nop;
  uint8_t kind = 0;
  uint8_t form = 0;
  uint8_t largest_scalar = 0;  // in bytes
  uint8_t use_flags = 0;       // about the uses of its values
  uint32_t width = 0;          // of `scalar`, in bits
  uint32_t count = 0;          // of components, columns, elements or members; zero if unknown
  uint32_t holds = 0;
  uint32_t depth = 0;          // of nested structures
  uint32_t locations = 0;      // that it takes in an interface
  uint32_t first_member = 0;   // in Module::decorations; zero if no member is decorated
  uint32_t logical_class = 0;  // the same for types that logically match; see `logically_match`
  StorageClass storage = StorageClass(~0u);

  bool operator==(const Type& other) const { return this == &other; }
  explicit operator bool() const { return op != Op::Nop; }

  bool is(uint32_t kinds, uint32_t forms = kScalar) const {
    return ((kind & kinds) != 0) & ((form & forms) != 0);
  }
  bool is32(uint32_t kinds, uint32_t forms = kScalar) const {
    return is(kinds, forms) && width == 32;
  }
  /// Whether it has any of these `Holds` bits.
  bool contains(uint32_t bits) const { return rarely((holds & bits) != 0); }
  bool is_pointer() const { return is_any(op, Op::TypePointer, Op::TypeUntypedPointerKHR); }
  bool is_array() const { return is_any(op, Op::TypeArray, Op::TypeRuntimeArray); }
  bool is_struct() const { return op == Op::TypeStruct; }
  /// Whether it has `wanted` parts, or a number that only specialization decides.
  bool may_count(uint32_t wanted) const { return count == wanted || count == 0 || wanted == 0; }
};

/// An instruction.
struct Node {
  constexpr Node() = default;
  Node(const uint32_t* first, const OpcodeRow& row)
      : data(first),
        op(binary::opcode_of(*first)),
        size(uint16_t(binary::length_of(*first))),
        role(row.role),
        has_type(row.result_at == 2),
        use_flags(kNoValue | kNoDataType | kNoFunctionType | kNoLabel) {}

  const uint32_t* data = nullptr;
  /// A value's type, a function's return type, or the type that the instruction declares.
  const Type* summary = &kNoType;
  mutable const Node* base = &kNoNode;  // where the chains and copies behind a pointer begin
  Op op = Op::Nop;
  uint32_t result = 0;         // zero if it has none
  uint32_t ids = 0;            // bit i if word i is an IdRef, other than the set of an OpExtInst
  uint32_t function = 0;       // in Module::functions; zero outside of any
  uint32_t block = 0;          // in Module::blocks; zero outside of any
  uint32_t decorations = 0;    // in Module::decorations
  uint32_t first_operand = 0;  // in Module::decoded
  uint16_t operand_count = 0;  // zero if it is plain
  uint16_t size = 0;
  Role role = Role::Other;
  bool has_type = false;
  bool plain = true;  // in the sense of tables.hpp. Then `ids` has all of its id operands.
  grammar::ExtSet ext_set = grammar::ExtSet::Unknown;  // of an OpExtInst or an OpExtInstImport
  // The sweep notes these as it goes.
  mutable uint8_t use_flags = kAllUseFlags;
  mutable bool broken = false;  // it, or a type that it names, has an error
  mutable bool forward_pointer = false;
  mutable bool into_matrix : 1 = false;  // it points to a column or a component of a matrix
  mutable bool row_major : 1 = false;    // it points to or into a physical RowMajor member

  binary::Words words() const { return {data, size}; }
  /// Word `i`, counting the opcode's as 0. Zero past the end, which is never an id.
  uint32_t word(size_t i) const {
    if (usually(i < size)) return data[i];
    return 0;
  }
  OpClass op_class() const { return row_of(op).op_class; }
  const Type& result_type() const { return *summary; }
  bool is_variable() const { return is_any(op, Op::Variable, Op::UntypedVariableKHR); }
  bool is_constant() const {
    return role == Role::Value && (usually(op_class() == OpClass::ConstantCreation) ||
                                   is_any(op, Op::ConstantPipeStorage,
                                          Op::ConstantFunctionPointerINTEL, Op::GraphConstantARM));
  }
  bool is_undefined() const { return is_any(op, Op::Undef, Op::PoisonKHR); }
  bool is_spec_constant() const {
    return !is_any(op, Op::Constant, Op::ConstantComposite) && is_constant() &&
           grammar::name(op).starts_with("OpSpec");
  }
};

/// A range of positions in one of the module's arrays.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t size() const { return end - begin; }
};

struct BasicBlock {
  const Node* label = &kNoNode;
  const Node* terminator = &kNoNode;
  const Node* merge = nullptr;  // its OpSelectionMerge or OpLoopMerge
};

struct FunctionInfo {
  const Node* node = &kNoNode;
  Range blocks;
  Range references;  // the functions and global variables that it names
  Range restrictions;
  uint32_t forbidden = 0;  // the Stage bits that its restrictions rule out
  // For the walks from entry points.
  uint32_t traits = 0;  // the Stage bits of those that have reached it
  Range shortcut;       // like `references`, but with those of callees in place of them
  bool is_entry_point = false;
  bool is_called = false;
};

/// A use of a value in another block than its definition's.
struct Crossing {
  const Node* use;
  const Node* definition;
};

/// An instruction that must not be reached from an entry point with any of the `forbidden` bits.
struct Restriction {
  const Node* node;
  uint32_t forbidden;
  const char* what;
  const char* vuid;
};

struct EntryPoint {
  const Node* node;
  ExecutionModel model;
  uint32_t stage;
  uint32_t function_id;
  binary::Words interface;
  const Node* function = &kNoNode;
  Range modes;               // in Module::modes
  uint64_t mode_filter = 0;  // the `filter_bit` of each
};

/// Each core mode has a bit of its own. The others share these, which can only show their absence.
inline constexpr uint64_t kSharedModeBits = ~uint64_t{0} << 40;
constexpr uint64_t filter_bit(ExecutionMode mode) {
  const auto number = uint32_t(mode);
  return uint64_t{1} << (usually(number < 40) ? number : 40 + number % 24);
}

/// One decoration on one target, after groups are expanded.
struct Applied {
  static constexpr uint32_t kWhole = ~0u;
  const Node* source;
  const Node* target;
  uint32_t member;
  Decoration decoration;
  uint32_t value;  // its first operand
  bool repeated = false;
};

}  // namespace spry::validation
