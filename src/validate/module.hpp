// The module under validation: the facts that rules read, and the way that they report.
#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "binary/operands.hpp"
#include "spry/validator.hpp"
#include "validate/facts.hpp"
#include "validate/pod_vector.hpp"

namespace spry::validation {

/// A Vulkan rule's identifier. "None-04633" is short for one of the StandaloneSpirv rules.
struct Vuid {
  const char* text = nullptr;
};

/// Makes an error a strict one in the cases that spirv-val accepts. See Module::strict.
struct StrictIf {
  bool condition;
};

/// "member 1 (normal) of %Vertex"
struct Member {
  const Type& structure;
  uint32_t index;
};

/// A set of Stage bits, to be named in a message.
struct Stages {
  uint32_t bits;
};

/// One piece of a message. It is cheap to make, and becomes text only if the error is kept.
struct Part {
  enum class Tag : uint8_t { Text, Number, Id, Enumerant, Stages, Member, Vuid, Strict, Code };
  Tag tag = Tag::Text;
  OperandKind kind = {};
  const char* text = nullptr;
  uint64_t number = 0;  // or the length of the text

  Part(std::string_view view) : text(view.data()), number(view.size()) {}
  Part(const char* string) : Part(std::string_view(string)) {}
  Part(const std::string& string) : Part(std::string_view(string)) {}
  template <std::integral T>
  Part(T value) : tag(Tag::Number), number(uint64_t(value)) {}
  Part(const Node& node) : tag(Tag::Id), number(node.result) {}
  Part(const Type& type) : Part(*type.node) {}
  Part(Vuid vuid) : tag(Tag::Vuid), text(vuid.text) {}
  Part(StrictIf strict) : tag(Tag::Strict), number(strict.condition) {}
  Part(ErrorCode code) : tag(Tag::Code), number(uint64_t(code)) {}
  Part(Member member)
      : tag(Tag::Member), number(uint64_t{member.index} << 32 | member.structure.node->result) {}
  Part(Stages stages) : tag(Tag::Stages), number(stages.bits) {}
  Part(OperandKind of, uint32_t value) : tag(Tag::Enumerant), kind(of), number(value) {}
  Part(Op op) : Part(grammar::name(op)) {}
  Part(BuiltIn value) : Part(OperandKind::BuiltIn, uint32_t(value)) {}
  Part(Capability value) : Part(OperandKind::Capability, uint32_t(value)) {}
  Part(Decoration value) : Part(OperandKind::Decoration, uint32_t(value)) {}
  Part(ExecutionMode value) : Part(OperandKind::ExecutionMode, uint32_t(value)) {}
  Part(StorageClass value) : Part(OperandKind::StorageClass, uint32_t(value)) {}
};

enum class Severity : uint8_t {
  Error,
  Strict,  // an error that spirv-val does not report
  Warning,
};

/// An error, before it has names and a source line. Ids in the message are written "%12".
struct Finding {
  const Node* node;
  Severity severity;
  std::string message = {};
  std::string vuid = {};
  ErrorCode code = ErrorCode::Invalid;
};

/// A type that an instruction lays over memory, through an untyped or a physical pointer.
struct LaidOut {
  const Type* type;
  StorageClass storage;
  bool strict = false;  // spirv-val does not look at it
};

/// What is reset for each run.
struct Summary {
  uint32_t version = 0;
  uint32_t bound = 0;
  uint32_t dense_ids = 0;  // the size of `definitions`
  /// The Needs that this module does not meet.
  Needs unmet = ~Needs{0};
  AddressingModel addressing = {};
  MemoryModel memory_model = {};
  /// The kHolds bits of the narrow types that may be stored but not computed with.
  uint32_t storage_only = 0;
  uint32_t local_variables = 0;  // of the current function
  uint64_t shared_steps = 0;
  Range annotations;      // in `nodes`
  bool was_read = false;  // the sections are in order, and the rules have run
  /// False once an id or a type is wrong. Rules about the whole module then have nothing to go on.
  bool sound = true;
  bool has_workgroup_blocks = false;
  bool has_debug_source = false;           // with its text
  const Node* workgroup_matrix = nullptr;  // the first cooperative matrix type of that scope
  bool has_logical_classes = false;
  bool truncated = false;
  /// Each Severity has its own allowance, so that a lesser finding never crowds out a greater.
  uint32_t reported[3] = {};
};

class Module : public Summary {
 public:
  explicit Module(ValidatorOptions given);
  /// Forgets the last module and keeps its memory.
  void reset();

  ValidatorOptions options;
  const bool vulkan;  // or WebGPU, which narrows it
  const bool opencl;
  const uint32_t vulkan_version;  // times ten

  // Position zero of these five stands for "none".
  PodVector<Node> nodes;
  PodVector<Type> types;  // in the order of their declarations
  PodVector<BasicBlock> blocks;
  PodVector<FunctionInfo> functions;
  PodVector<Decorations> decorations;

  // By id. Ids beyond the module's length in words go in the map, so that memory follows the
  // module's size and not its claimed bound.
  PodVector<const Node*> definitions;
  std::unordered_map<uint32_t, const Node*> sparse_definitions;
  std::bitset<8192> capabilities;
  PodVector<binary::Operand> decoded;
  PodVector<std::string_view> extensions;  // sorted
  PodVector<const Type*> type_table;       // open addressing, at most half full
  PodVector<Applied> applied;
  PodVector<uint32_t> built_ins;  // in `applied`
  PodVector<EntryPoint> entry_points;
  PodVector<const Node*> modes;  // sorted by entry point
  PodVector<const Node*>
      buffers;  // the variables in Uniform, StorageBuffer, PushConstant or Workgroup
  PodVector<const Node*> variables;  // the global ones
  PodVector<LaidOut> laid_out;
  PodVector<const Node*> variable_pointers;
  PodVector<const Node*> mesh_counts;  // each OpSetMeshOutputsEXT
  PodVector<const Node*> references;
  PodVector<Crossing> crossings;  // of the current function
  PodVector<Restriction> restrictions;
  std::vector<Finding> findings;

  std::span<const Node> instructions() const { return std::span(nodes).subspan(1); }
  uint32_t index(const Node& node) const { return uint32_t(&node - nodes.data()); }
  uint32_t index(const Type& type) const { return type ? uint32_t(&type - types.data()) : 0; }

  /// Empty for a plain instruction. One with a scope, an OpSwitch and debug information never are.
  std::span<const binary::Operand> operands(const Node& node) const {
    return {decoded.data() + node.first_operand, node.operand_count};
  }
  /// Whether the operand that begins at `word` is an id. Those before it must take a word each.
  bool is_id(const Node& node, size_t word) const {
    if (usually(node.plain)) return node.ids >> word & 1;
    return word <= node.operand_count && grammar::is_id(operands(node)[word - 1].kind);
  }

  const Node& def(uint32_t id) const { return id < dense_ids ? *definitions[id] : sparse_def(id); }
  /// The definition of the id in a word of `node`.
  const Node& def(const Node& node, size_t word) const { return def(node.word(word)); }
  const Type& type_with_id(uint32_t id) const {
    const Node& found = def(id);
    if (usually(found.role == Role::Type)) return *found.summary;
    return kNoType;
  }
  /// The type that a word of `node` names.
  const Type& type(const Node& node, size_t word) const { return type_with_id(node.word(word)); }
  /// The type of the value that a word of `node` names.
  const Type& type_of(const Node& node, size_t word) const {
    const Node& found = def(node, word);
    if (usually(found.role == Role::Value)) return *found.summary;
    return kNoType;
  }
  const Type& member(const Type& structure, uint32_t i) const {
    return type(*structure.node, size_t{2} + i);
  }
  /// What a variable holds; an untyped one may not say.
  const Type& data_type(const Node& variable) const {
    if (usually(variable.op == Op::Variable)) return *variable.summary->element;
    return type(variable, 4);
  }
  /// The value of an integer constant that cannot be specialized. A signed one is sign-extended.
  std::optional<uint64_t> integer(const Node& constant) const {
    const Type& type = constant.result_type();
    if (rarely(!is_any(constant.op, Op::Constant, Op::ConstantNull)) || rarely(!type.is(kInt)))
      return std::nullopt;
    if (rarely(type.width > 32)) return constant.word(3) | uint64_t{constant.word(4)} << 32;
    const uint32_t bits = constant.word(3);
    return type.kind == kSigned ? uint64_t(int32_t(bits)) : bits;
  }
  std::optional<uint64_t> integer(const Node& node, size_t word) const {
    return integer(def(node, word));
  }

  const Decorations& decorations_of(const Node& node) const {
    return decorations[node.decorations];
  }
  const Decorations& decorations_of(const Type& type) const { return decorations_of(*type.node); }
  const Decorations& decorations_of(const Type& structure, uint32_t member) const {
    return decorations[structure.first_member + member * (structure.first_member != 0)];
  }

  /// Whether a type is a block, or an array of blocks.
  bool is_block(const Type& type) const {
    return decorations_of(*type.innermost).has(Decoration::Block, Decoration::BufferBlock);
  }

  /// Whether any of them is declared.
  template <class... Each>
  bool has(Each... wanted) const {
    return rarely((int{capabilities[size_t(wanted)]} | ...) != 0);
  }
  bool is_shader() const { return usually(capabilities[size_t(Capability::Shader)]); }
  bool has_extension(std::string_view name) const;
  /// The instruction that gives the entry point this mode, or null.
  const Node* mode(const EntryPoint& entry, ExecutionMode wanted) const {
    if (rarely(entry.mode_filter & filter_bit(wanted))) return find_mode(entry, wanted);
    return nullptr;
  }
  /// Whether the entry point has any of them.
  template <class... Each>
  bool has_mode(const EntryPoint& entry, Each... wanted) const {
    if (rarely(entry.mode_filter & (filter_bit(wanted) | ...))) {
      return (find_mode(entry, wanted) || ...);
    }
    return false;
  }

  /// Reports that `node` breaks a rule, unless it has an error already. Always false.
  template <class... Parts>
  [[gnu::always_inline]] bool fail(const Node& node, const Parts&... parts) {
    report(Severity::Error, node, {Part(parts)...});
    return false;
  }
  /// The same for an error that leaves the module unsound.
  template <class... Parts>
  [[gnu::always_inline]] bool fail_hard(const Node& node, const Parts&... parts) {
    sound = false;
    return fail(node, parts...);
  }
  /// Reports a broken rule that spirv-val does not check. Always true: the caller must go on, since
  /// a lenient run lets the module pass unless something else is wrong.
  template <class... Parts>
  [[gnu::always_inline]] bool strict(const Node& node, const Parts&... parts) {
    report(Severity::Strict, node, {Part(parts)...});
    return true;
  }
  /// Runs `rule`, with each `fail` in it counted as a `strict`. Always true.
  template <class Check>
  bool strictly(Check rule) {
    const Severity outer = std::exchange(of_failures_, Severity::Strict);
    rule();
    of_failures_ = outer;
    return true;
  }
  /// Like `strict`, for a rule that front ends break, which is never an error. A module gets one
  /// warning for each `rule`, at the first place.
  template <class... Parts>
  [[gnu::always_inline]] bool warn(const Node& node, const char* rule, const Parts&... parts) {
    report(Severity::Warning, node, {rule, Part(parts)...});
    return true;
  }

  /// Entry points may share functions, variables and modes, and then each looks at them again.
  /// This counts such steps, and gives whether the module's size allows that many.
  bool spend(uint32_t steps) {
    shared_steps += steps;
    return shared_steps <= kFreeSteps + kStepsPerInstruction * nodes.size();
  }

  /// Notes that the function of `node` must not be reached from these kinds of entry point.
  void forbid(const Node& node, uint32_t stages, const char* what, Vuid vuid = {});
  void only_in(const Node& node, uint32_t stages, const char* what, Vuid vuid = {}) {
    forbid(node, kAllStages & ~stages, what, vuid);
  }

 private:
  static constexpr uint64_t kFreeSteps = 1 << 26;
  static constexpr uint64_t kStepsPerInstruction = 64;

  Severity of_failures_ = Severity::Error;
  /// The nodes that have a strict error, and the rules that have given a warning.
  std::set<const void*> remarked_;

  [[gnu::cold, gnu::pure]] const Node& sparse_def(uint32_t id) const;
  const Node* find_mode(const EntryPoint& entry, ExecutionMode wanted) const;
  [[gnu::cold]] void report(Severity severity, const Node& node, std::initializer_list<Part> parts);
};

/// For lists that mostly have one element or none.
template <class T, class Less = std::less<>>
void sort_few(PodVector<T>& all, Less less = {}) {
  if (rarely(all.size() > 1)) std::sort(all.begin(), all.end(), less);
}

template <class T>
std::span<const T> slice(const PodVector<T>& all, Range range) {
  return {all.data() + range.begin, range.size()};
}

}  // namespace spry::validation
