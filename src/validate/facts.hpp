// What the validator knows about instructions, types, functions and entry points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "binary/parsed_module.hpp"

namespace spry::validation {

template <class T, class... Choices>
constexpr bool is_any(T value, Choices... choices) {
  return ((value == choices) || ...);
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
  if (model <= ExecutionModel::Kernel) return 1u << number;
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
  BuiltIn built_in = {};
  LinkageType linkage = {};

  /// The core decorations have their number as their bit; these follow. No rule asks for others.
  static constexpr Decoration kExtended[] = {
      Decoration::PerPrimitiveEXT,  Decoration::PerVertexKHR,     Decoration::PerTaskNV,
      Decoration::PerViewNV,        Decoration::RestrictPointer,  Decoration::AliasedPointer,
      Decoration::OffsetIdEXT,      Decoration::ArrayStrideIdEXT, Decoration::PassthroughNV,
      Decoration::ExplicitInterpAMD};
  static constexpr uint64_t bit(Decoration decoration) {
    if (uint32_t(decoration) < 48) return uint64_t{1} << uint32_t(decoration);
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
    return (present & (bit(decorations) | ...)) != 0;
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
    return (kind & kinds) && (form & forms);
  }
  bool is32(uint32_t kinds, uint32_t forms = kScalar) const {
    return is(kinds, forms) && width == 32;
  }
  bool is_pointer() const { return is_any(op, Op::TypePointer, Op::TypeUntypedPointerKHR); }
  bool is_array() const { return is_any(op, Op::TypeArray, Op::TypeRuntimeArray); }
  bool is_struct() const { return op == Op::TypeStruct; }
  /// Whether it has `wanted` parts, or a number that only specialization decides.
  bool may_count(uint32_t wanted) const { return count == wanted || count == 0 || wanted == 0; }
};

/// What an instruction's result is.
enum class Role : uint8_t { Value, Type, Label, Function, NonSemantic, Other };

struct Node : binary::Instruction {
  constexpr Node() : binary::Instruction() {}
  Node(const binary::Instruction& inst, const grammar::InstructionInfo& about, Role its_role)
      : binary::Instruction(inst), info(&about), role(its_role) {}

  /// A value's type, a function's return type, or the type that the instruction declares.
  const Type* summary = &kNoType;
  const grammar::InstructionInfo* info = nullptr;
  uint32_t function = 0;     // in Module::functions; zero outside of any
  uint32_t block = 0;        // in Module::blocks; zero outside of any
  uint32_t decorations = 0;  // in Module::decorations
  Role role = Role::Other;
  // The sweep notes these as it goes.
  mutable bool watched = false;  // some rule restricts or records the uses of this value
  mutable bool broken = false;   // it, or a type that it names, has an error
  mutable bool forward_pointer = false;
  mutable bool into_matrix = false;     // it points to a column or a component of a matrix
  mutable const Node* base = &kNoNode;  // where the chains and copies behind a pointer begin

  const Type& result_type() const { return *summary; }
  bool is_variable() const { return is_any(op, Op::Variable, Op::UntypedVariableKHR); }
  bool is_constant() const {
    return role == Role::Value && (info->op_class == grammar::OpClass::ConstantCreation ||
                                   op == Op::ConstantFunctionPointerINTEL);
  }
  bool is_undefined() const { return is_any(op, Op::Undef, Op::PoisonKHR); }
  bool is_spec_constant() const { return is_constant() && info->name.starts_with("OpSpec"); }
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
  const Node* function;
  ExecutionModel model;
  uint32_t stage;
  binary::Words interface;
  Range modes;  // in Module::modes
};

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
