// The module under validation: the facts that rules read, and the way that they report.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/validator.hpp"
#include "validate/facts.hpp"

namespace spry::validation {

/// A Vulkan rule's identifier. "None-04633" is short for one of the StandaloneSpirv rules.
struct Vuid {
  const char* text = nullptr;
};

/// A set of Stage bits, to be named in a message.
struct Stages {
  uint32_t bits;
};

/// One piece of a message. It is cheap to make, and becomes text only if the error is kept.
struct Part {
  enum class Tag : uint8_t { Text, Number, Id, Enumerant, Stages, Vuid };
  Tag tag = Tag::Text;
  grammar::OperandKind kind = {};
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
  Part(Stages stages) : tag(Tag::Stages), number(stages.bits) {}
  Part(grammar::OperandKind of, uint32_t value) : tag(Tag::Enumerant), kind(of), number(value) {}
  Part(Op op) : Part(grammar::name(op)) {}
  Part(BuiltIn value) : Part(grammar::OperandKind::BuiltIn, uint32_t(value)) {}
  Part(Capability value) : Part(grammar::OperandKind::Capability, uint32_t(value)) {}
  Part(Decoration value) : Part(grammar::OperandKind::Decoration, uint32_t(value)) {}
  Part(ExecutionMode value) : Part(grammar::OperandKind::ExecutionMode, uint32_t(value)) {}
  Part(StorageClass value) : Part(grammar::OperandKind::StorageClass, uint32_t(value)) {}
};

/// An error, before it has names and a source line. Ids in the message are written "%12".
struct Finding {
  const Node* node;
  std::string message;
  std::string vuid;
};

/// What is reset for each run.
struct Summary {
  std::bitset<8192> capabilities;
  /// For each kind of operand, a bit for each value below 64 that was found to be available.
  std::array<uint64_t, size_t(grammar::OperandKind::IdResultType)> available = {};
  uint32_t version = 0;
  AddressingModel addressing = {};
  MemoryModel memory_model = {};
  /// The kHolds bits of the narrow types that may be stored but not computed with.
  uint32_t storage_only = 0;
  uint32_t local_variables = 0;  // of the current function
  Range annotations;             // in `nodes`
  /// False once an id or a type is wrong. Rules about the whole module then have nothing to go on.
  bool sound = true;
  bool truncated = false;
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
  std::vector<Node> nodes;
  std::vector<Type> types;  // in the order of their declarations
  std::vector<BasicBlock> blocks;
  std::vector<FunctionInfo> functions;
  std::vector<Decorations> decorations;

  binary::ParsedModule parsed;
  std::vector<std::string_view> extensions;  // sorted
  std::vector<Applied> applied;
  std::vector<EntryPoint> entry_points;
  std::vector<const Node*> modes;      // sorted by entry point
  std::vector<const Node*> variables;  // the global ones
  /// Types that instructions lay over memory through an untyped or a physical pointer.
  std::vector<std::pair<const Type*, StorageClass>> laid_out;
  std::vector<const Node*> variable_pointers;
  std::vector<const Node*> references;
  std::vector<Crossing> crossings;  // of the current function
  std::vector<Restriction> restrictions;
  std::vector<Finding> findings;

  std::span<const Node> instructions() const { return std::span(nodes).subspan(1); }
  uint32_t index(const Node& node) const { return uint32_t(&node - nodes.data()); }
  uint32_t index(const Type& type) const { return type ? uint32_t(&type - types.data()) : 0; }

  const Node& def(uint32_t id) const { return nodes[parsed.position(id)]; }
  /// The definition of the id in a word of `node`.
  const Node& def(const Node& node, size_t word) const { return def(node.word(word)); }
  /// The type that a word of `node` names.
  const Type& type(const Node& node, size_t word) const {
    const Node& found = def(node, word);
    return found.role == Role::Type ? *found.summary : kNoType;
  }
  /// The type of the value that a word of `node` names.
  const Type& type_of(const Node& node, size_t word) const {
    const Node& found = def(node, word);
    return found.role == Role::Value ? *found.summary : kNoType;
  }
  const Type& member(const Type& structure, uint32_t i) const {
    return type(*structure.node, size_t{2} + i);
  }
  /// What a variable holds; an untyped one may not say.
  const Type& data_type(const Node& variable) const {
    return variable.op == Op::Variable ? *variable.summary->element : type(variable, 4);
  }
  /// The value of an integer constant that cannot be specialized. A signed one is sign-extended.
  std::optional<uint64_t> integer(const Node& constant) const;
  std::optional<uint64_t> integer(const Node& node, size_t word) const {
    return integer(def(node, word));
  }

  const Decorations& decorations_of(const Node& node) const {
    return decorations[node.decorations];
  }
  const Decorations& decorations_of(const Type& type) const { return decorations_of(*type.node); }
  const Decorations& decorations_of(const Type& structure, uint32_t member) const {
    return decorations[structure.first_member ? structure.first_member + member : 0];
  }

  /// Whether a type is a block, or an array of blocks.
  bool is_block(const Type& type) const {
    return decorations_of(*type.innermost).has(Decoration::Block, Decoration::BufferBlock);
  }

  /// Whether any of them is declared.
  template <class... Each>
  bool has(Each... wanted) const {
    return (capabilities[size_t(wanted)] || ...);
  }
  bool has_extension(std::string_view name) const;
  /// The instruction that gives the entry point this mode, or null.
  const Node* mode(const EntryPoint& entry, ExecutionMode wanted) const;

  /// Reports that `node` breaks a rule, unless it has an error already. Always false.
  template <class... Parts>
  bool fail(const Node& node, const Parts&... parts) {
    report(node, {Part(parts)...});
    return false;
  }
  /// The same for an error that leaves the module unsound.
  template <class... Parts>
  bool fail_hard(const Node& node, const Parts&... parts) {
    sound = false;
    return fail(node, parts...);
  }

  /// Notes that the function of `node` must not be reached from these kinds of entry point.
  void forbid(const Node& node, uint32_t stages, const char* what, Vuid vuid = {});
  void only_in(const Node& node, uint32_t stages, const char* what, Vuid vuid = {}) {
    forbid(node, kAllStages & ~stages, what, vuid);
  }

 private:
  [[gnu::cold]] void report(const Node& node, std::initializer_list<Part> parts);
};

template <class T>
std::span<const T> slice(const std::vector<T>& all, Range range) {
  return {all.data() + range.begin, range.size()};
}

}  // namespace spry::validation
