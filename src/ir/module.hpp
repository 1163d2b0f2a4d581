// A module: its sections, and the making of instructions, types and constants.
#pragma once

#include <initializer_list>

#include "binary/words.hpp"
#include "ir/inst.hpp"
#include "ir/inst_set.hpp"

namespace spry::ir {

class SideTable;

/// A span that also takes a braced list, for the length of a call.
template <class T>
struct Span : std::span<const T> {
  using std::span<const T>::span;
  Span(std::span<const T> items) : std::span<const T>(items) {}
  Span(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
};

/// Where an instruction came from. The three are in no list: the writer repeats them as needed.
struct Location {
  Inst* line = nullptr;        // OpLine
  Inst* debug_line = nullptr;  // DebugLine
  Inst* scope = nullptr;       // DebugScope
};

/// What the reader noticed that passes ask about.
struct Facts {
  bool shader = false;              // declares the Shader capability, or one that implies it
  bool invariant = false;           // something is decorated Invariant
  bool id_decorations = false;      // a decoration names an id
  bool float_controls = false;      // an execution mode constrains floating point
  bool odd_rounding = false;        // an execution mode asks for rounding that the host lacks
  bool has_unknown = false;         // holds something that the grammar lacks; ids are then kept
  bool negative_constants = false;  // there may be a negative integer constant
  bool opaque_results = false;      // a function returns an image or the like
  bool images = false;              // there is an image or a sampler type
  bool derivatives = false;         // its functions may run where derivatives are taken
  bool ray_tracing = false;         // a shader may call other shaders
  uint16_t memory_flags = 0;        // kVolatile and kCoherent, if anything has them
};

class Module {
 public:
  /// Everything in the module lives in `memory`. `size_hint` is its length in words.
  explicit Module(Arena& memory, size_t size_hint = 0);
  Module(const Module&) = delete;

  Arena& arena;
  binary::Header header;
  Facts facts;
  /// Whether the writer uses each Inst::id. Otherwise it numbers them afresh.
  bool keeps_ids = false;

  InstList preamble;  // capabilities, extensions, imports and the memory model
  InstList entry_points;
  InstList execution_modes;
  InstList sources;              // OpString, OpSource and the like
  InstList processes;            // OpModuleProcessed
  InstList unknown_annotations;  // instructions that the grammar lacks, from among the decorations
  InstList globals;              // types, constants and variables; the writer orders them by use
  Vec<Function*> functions;
  InstList trailer;  // whatever lies between and after the functions
  Vec<Location> locations;
  Inst* glsl_import = nullptr;
  Inst* debug_import = nullptr;  // the first debug information set

  /// The absent type or operand.
  Inst* none() { return &none_; }
  uint32_t inst_count() const { return inst_count_; }
  bool at_least(uint32_t minor_version) const {
    return header.version >= (0x10000 | minor_version << 8);
  }

  /// A value for Inst::mark that no instruction has yet.
  uint32_t new_mark() { return ++last_mark_; }

  /// A blank instruction that is in no list.
  Inst* allocate() {
    ++inst_count_;
    Inst* inst = arena.make<Inst>();
    inst->type = none();
    return inst;
  }
  /// Gives `inst` room for operands, which are not initialized.
  void allocate_operands(Inst* inst, size_t args, size_t literals) {
    const size_t before = ((literals << inst->has(kInterleaved)) + 1) & ~size_t{1};
    auto* words = static_cast<uint32_t*>(arena.allocate(4 * before + sizeof(void*) * args));
    inst->operands = reinterpret_cast<Inst**>(words + before);
    inst->arg_count = uint16_t(args);
    inst->literal_count = uint16_t(literals);
  }

  /// A new instruction, in no list yet. `type` is null if it has none.
  Inst* make(Op op, Inst* type, Span<Inst*> args = {}, Span<uint32_t> literals = {});
  /// Turns `inst` into another instruction, with the same type, decorations and place.
  Inst* rewrite(Inst* inst, Op op, Span<Inst*> args, Span<uint32_t> literals = {});
  /// Changes the arguments and nothing else.
  void set_args(Inst* inst, Span<Inst*> args);
  /// A copy with the same operands, decorations and location, in no list.
  Inst* clone(const Inst* inst);
  /// Makes an instruction just before `position`, at the same source location.
  Inst* insert(Inst* position, Op op, Inst* type, Span<Inst*> args, Span<uint32_t> literals = {});

  /// A function without a body, for an OpFunction.
  Function& add_function(Inst* definition);
  /// An empty block at the end of the function's list.
  Block* add_block(Function& function, Inst* label = nullptr);
  /// A new Function variable that holds a `type`.
  Inst* add_variable(Function& function, Inst* type, unsigned flags = 0);

  /// The one undecorated global of this form, made if need be. `flags` may be kDontCare.
  Inst* intern(Op op, Inst* type, Span<Inst*> args = {}, Span<uint32_t> literals = {},
               unsigned flags = 0);
  /// Offers an existing global to `intern`, and gives the first equal one.
  Inst* intern(Inst* global);
  /// Forgets the interned globals, after some were removed or changed.
  void reintern();

  Inst* bool_type() { return intern(Op::TypeBool, nullptr); }
  Inst* uint_type() { return intern(Op::TypeInt, nullptr, {}, {32, 0}); }
  Inst* vector_type(Inst* scalar, uint32_t lanes) {
    return intern(Op::TypeVector, nullptr, {scalar}, {lanes});
  }
  Inst* pointer_type(StorageClass storage, Inst* pointee) {
    return intern(Op::TypePointer, nullptr, {pointee}, {uint32_t(storage)});
  }
  Inst* undef(Inst* type) { return intern(Op::Undef, type); }
  /// For a path on which the value is never read.
  Inst* unread(Inst* type) { return intern(Op::Undef, type, {}, {}, kDontCare); }
  /// For a part of a value that is never read. It is a zero, since a driver may let an undefined
  /// lane spoil the others.
  Inst* filler(Inst* type);
  Inst* boolean(bool value) {
    return intern(value ? Op::ConstantTrue : Op::ConstantFalse, bool_type());
  }
  Inst* uint_constant(uint32_t value) { return intern(Op::Constant, uint_type(), {}, {value}); }

 private:
  friend class SideTable;
  friend class Slots;

  Inst none_;
  InstSet interned_;
  std::span<Block> spare_blocks_;
  bool interned_stale_ = false;
  uint32_t inst_count_ = 0;
  uint32_t last_mark_ = 0;
  SideTable* side_tables_ = nullptr;  // the newest that exists
  bool lent_slots_ = false;
};

/// The most arguments that a pass may give an instruction, which leaves room for the other words.
inline constexpr size_t kMaxArgs = binary::kMaxInstructionWords - 8;

/// The function that an OpFunction begins. It is kept behind a block that is in no list, which
/// also holds the parameters. Null for any other instruction, and once the function is removed.
inline Function* function_of(const Inst* inst) {
  return inst->op == Op::Function ? inst->block->function : nullptr;
}

// About an entry of Inst::annotations.
inline bool is_name(const Inst* note) { return note->op == Op::Name || note->op == Op::MemberName; }
/// If so, its first literal is the member's index.
inline bool is_on_member(const Inst* note) {
  return note->op == Op::MemberName || note->op == Op::MemberDecorate ||
         note->op == Op::MemberDecorateString || note->op == Op::MemberDecorateIdEXT;
}

/// The first decoration of this kind on `target` itself, or null.
const Inst* find_decoration(const Inst* target, Decoration kind);

/// Whether `variable` is one that the host binds to descriptors.
inline bool is_bound(const Inst* variable) {
  return find_decoration(variable, Decoration::Binding) ||
         find_decoration(variable, Decoration::DescriptorSet);
}

/// The string operand of an OpExtension or an OpName.
inline std::string_view text_of(const Inst* inst) { return binary::read_string(inst->literals()); }
/// The first OpName of `target`, or null.
inline const Inst* find_name(const Inst* target) {
  const Inst* note = target->annotations;
  while (note && note->op != Op::Name) note = note->next;
  return note;
}
/// A new OpExtension or OpName, in no list.
Inst* make_with_text(Module& module, Op op, std::string_view text);

bool declares(const Module& module, Capability capability);

}  // namespace spry::ir
