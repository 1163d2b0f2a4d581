// A module decoded for running, under one specialization.
//
// SPIR-V has no recursion, so every result has a fixed place in an invocation's row of cells, and
// every variable a fixed place in memory. Decoding checks no types. Safety comes from the handlers
// instead: they reach cells and bytes only through accessors that check bounds.
#pragma once

#include "interp/decode/decorations.hpp"
#include "interp/decode/slice.hpp"
#include "interp/interpreter.hpp"

namespace spry::interp {

inline constexpr uint32_t kMaxValueCells = 1 << 16;
inline constexpr uint32_t kMaxTypeDepth = 64;  // bounds every recursion over a type
/// For the cells, or the bytes of variables, of all the invocations that are alive at once.
inline constexpr uint64_t kMaxState = 1 << 23;
/// No offset from a logical pointer reaches this.
inline constexpr uint64_t kUnbounded = uint64_t{1} << 32;

/// Each output without a Location has a key of its own, with `second` from this on.
inline constexpr uint32_t kFirstUnplacedIndex = 3;

/// MatrixStride and RowMajor decorate a struct's member, so they travel with pointers into it.
/// Drivers find them by following a physical pointer back through access chains and OpCopyObject,
/// so on any other way it loses them.
struct MatrixLayout {
  uint32_t packed = 0;  // twice the stride, plus one if row-major; zero for the natural layout

  uint32_t stride() const { return packed >> 1; }
  bool row_major() const { return packed & 1; }
};

struct Member {
  uint32_t type;
  uint32_t first_cell;
  uint64_t offset;
  MatrixLayout matrix_layout;
};

struct Type {
  /// Pointers and handles are scalars. A cooperative matrix is the vector that one invocation
  /// holds of it.
  enum class Kind : uint8_t { Unsupported, Void, Scalar, Vector, Matrix, Array, Struct };

  Kind kind = Kind::Unsupported;
  Format format = Format::None;  // of all its scalars, unless it is a struct
  uint8_t depth = 0;
  bool is_block = false;
  bool is_block_array = false;  // as a resource, each element is a buffer of its own
  bool overlaps = false;        // its decorations put two scalars on the same byte
  uint32_t natural = 0;         // an array or a struct without its layout decorations, or zero
  uint32_t element = 0;         // or the pointee, a sampled image's image, or an image's texel
  uint32_t length = 0;          // elements or members; zero for a runtime array
  uint32_t first_member = 0;
  uint32_t rows = 0, columns = 0;  // of a cooperative matrix
  uint32_t cells = 0;              // stops counting above kMaxValueCells
  uint32_t alignment = 1;
  uint64_t size = 0;    // in bytes; stops counting at kUnbounded
  uint64_t extent = 0;  // the size without the padding at its end
  uint64_t stride = 0;  // between elements; of a pointer, its ArrayStride if it has one
  const binary::Instruction* inst = nullptr;

  uint64_t stride_in(MatrixLayout layout) const {
    if (kind == Kind::Vector && layout.row_major()) return layout.stride();
    if (kind != Kind::Matrix || !layout.packed) return stride;
    return layout.row_major() ? info(format).bytes : layout.stride();
  }
};

/// What an id stands for.
struct Slot {
  uint32_t at = 0;         // a value's first cell
  uint32_t size = 0;       // in cells
  uint32_t type = 0;       // a value's type, or the type that the id names
  uint32_t block = kNone;  // of a label; the first of a function
  Format format = Format::None;
  bool supported = false;
};

class Execution;
class Components;
using Handler = void (*)(Execution&);
/// Makes one component of a result from the same component of each operand.
using Rule = Cell (*)(Components&);

/// Who must have arrived before an instruction runs.
enum class Waits : uint8_t { Never, Subgroup, Workgroup };

/// One instruction that does something.
struct Step {
  Handler handler = nullptr;
  Rule rule = nullptr;
  Op op = Op::Nop;  // for an OpSpecConstantOp, its operation
  Waits waits = Waits::Never;
  uint32_t cost = 1;
  Slot result;
  uint32_t first_arg = 0;  // its id operands, without result type, result and instruction set
  uint32_t arg_count = 0;
  binary::Words operands;  // the words from its first such operand on, literals included
  const binary::Instruction* inst = nullptr;
  const Decorated* decorated = nullptr;
};

struct Block {
  uint32_t first_step = 0;
  uint32_t phi_count = 0;
  uint32_t merge = kNone;
  uint32_t continue_target = kNone;  // only a loop header has one
  uint32_t terminator = kNone;       // a step
  /// In this order every construct is contiguous, and only back edges go backward.
  uint32_t order = 0;
  // Of a function's first block: its parameters, in `Program::args`.
  uint32_t first_parameter = 0;
  uint32_t parameter_count = 0;

  uint32_t label = 0;         // its index in the module
  bool is_reachable = false;  // by branches and calls, whatever their conditions
  bool has_effect = false;    // on what a run shows
};

/// Where a scalar of an Input or Output variable is to the world.
struct Port {
  uint64_t offset;  // in the variable
  Key key;          // without the invocation
  uint64_t address;
  uint64_t vertex_stride;  // what each OpEmitVertex adds to the address
  Format format;
  const Decorated* member;  // of the block that it is in, if any
};

/// What a logical pointer points into.
struct Region {
  enum class Home : uint8_t {
    Null,
    Unsupported,
    Invocation,         // at `base` in the invocation's bytes
    Workgroup,          // at `base` in the workgroup's bytes
    Interface,          // behind ports; `base` is the first and `size` their number
    Resource,           // the buffer named by `key`
    InvocationPayload,  // the same, with the invocation as the key's element
    WorkgroupPayload,   // the same, with the workgroup
  };
  Home home = Home::Null;
  uint64_t base = 0;
  uint64_t size = 0;
  Key key;
  /// Drivers heed layout decorations only in memory that has an explicit layout.
  bool ignores_layout = false;
  bool overlaps = false;  // as its type does
};

struct Variable {
  StorageClass storage;
  uint32_t location;
  uint32_t type;  // of its contents
  uint32_t region;
  Slot initializer;
  const Decorated* decorated;
};

/// An execution mode, with constants for its ids, and widths for its types.
struct Mode {
  ExecutionMode mode;
  std::vector<uint32_t> operands;
};

struct Program {
  /// Of the inputs, only the specialization, `zero_unset` and the numbers of invocations and lanes
  /// count.
  Result<void> decode(const binary::ParsedModule& module, const Decorations& decorations,
                      const binary::Instruction& entry_point, const Slice& slice,
                      const Inputs& inputs);

  std::span<const Slot> args_of(const Step& step) const {
    return {args.data() + step.first_arg, step.arg_count};
  }
  const Member& member(const Type& type, uint64_t index) const {
    return members[type.first_member + index];
  }

  const Type& natural(const Type& type) const { return type.natural ? types[type.natural] : type; }
  FloatMode float_mode(Format format) const { return float_modes[static_cast<size_t>(format)]; }
  /// What a scalar is that nothing has set.
  Cell unset(Format format) const {
    return zero_unset && format < Format::Address ? known(0) : Cell();
  }

  /// Calls `visit(offset, format)` for each cell of a value in turn. The type must be one that a
  /// value can have: supported, and of at most kMaxValueCells.
  template <class Visit>
  void for_each_scalar(const Type& type, MatrixLayout layout, uint64_t offset,
                       Visit&& visit) const {
    if (type.kind == Type::Kind::Scalar) return visit(offset, type.format);
    for (uint32_t i = 0; i < type.length; ++i) {
      if (type.kind == Type::Kind::Struct) {
        const Member& field = member(type, i);
        for_each_scalar(types[field.type], field.matrix_layout, offset + field.offset, visit);
      } else {
        for_each_scalar(types[type.element], layout, offset + i * type.stride_in(layout), visit);
      }
    }
  }

  binary::Words words;
  const Decorations* decorations = nullptr;
  std::vector<Type> types;  // the first is unsupported
  std::vector<Member> members;
  std::vector<Slot> slots;           // by instruction
  std::vector<uint32_t> used_slots;  // the others are empty
  std::vector<Cell> constants;       // the start of every invocation's cells
  uint64_t cell_count = 0;

  std::vector<Step> steps;
  std::vector<Slot> args;
  std::vector<Block> blocks;
  bool waits = false;  // some step does

  std::vector<Region> regions;  // the first is null
  std::vector<Variable> globals;
  std::vector<Port> ports;
  uint64_t invocation_bytes = 0;
  uint64_t workgroup_bytes = 0;

  ExecutionModel model = ExecutionModel::GLCompute;
  uint32_t entry_block = kNone;
  /// Tessellation control has them too: a patch is a workgroup.
  bool has_workgroups = false;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::array<FloatMode, kFormats.size()> float_modes;
  bool arithmetic_poison = false;  // the execution mode
  bool zero_unset = false;
  bool derivative_quads = false;  // DerivativeGroupQuadsKHR
  bool captures_outputs = false;  // Xfb
  /// Whether some physical pointer's layout puts two scalars on the same byte.
  bool physical_overlaps = false;
  std::vector<Mode> modes;  // but for the local size

  std::vector<SpecConstant> spec_constants;
  std::vector<Scalar> spec_constants_without_id;
  std::vector<Scalar> literals;  // the values of OpConstant, for Style::Constants
};

}  // namespace spry::interp
