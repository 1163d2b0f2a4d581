// A prepared module: its words, and flat tables that answer every question a run asks of them.
// Index zero of each table stands for "none".
#pragma once

#include <memory>
#include <vector>

#include "analysis/array_limits.hpp"
#include "binary/words.hpp"
#include "fold/evaluate.hpp"
#include "spry/specializer.hpp"
#include "support/hash_index.hpp"

namespace spry::specialize {

/// So many words can be read from the start of any node, which makes copying most of them one step.
inline constexpr size_t kShortWords = 8;

/// An <id> operand: the node that defines it, and its place in its user's words.
struct Ref {
  uint32_t node;
  uint32_t offset;
};

/// One instruction.
struct Node {
  enum Flag : uint16_t {
    kRoot = 1 << 0,          // live if its block is
    kWaits = 1 << 1,         // live if its block and the node `link` are
    kFolds = 1 << 2,         // may fold
    kFoldsIfKnown = 1 << 3,  // may fold if the host declares memory as known
    kConstant = 1 << 4,      // a constant or an undef
    kKeepsId = 1 << 5,       // something that is no use of its value names it
    kDecorated = 1 << 6,
    kDebug = 1 << 7,
    kSpecId = 1 << 8,      // that decoration
    kUnknown = 1 << 9,     // the grammar lacks it; `refs` are all the words that may be ids
    kDescribes = 1 << 10,  // debug information that names a variable or a function
  };

  const uint32_t* words = nullptr;
  const Ref* refs = nullptr;  // without the result type, and without the target of a note
  uint32_t index = 0;
  uint32_t id = 0;
  uint32_t type = 0;
  uint32_t notes = 0;  // the first of its names, decorations and forward declarations
  /// Of a note, the next. Of a function, a specialization constant, a buffer variable or a struct,
  /// its row in the form's table of those. Of an array, its stride.
  uint32_t link = 0;
  Op op = Op::Nop;  // ir::glsl(...) for those, whose set is still the first of `refs`
  uint16_t ref_count = 0;
  uint16_t flags = 0;

  bool has(unsigned any_flag) const { return (flags & any_flag) != 0; }
  void set(unsigned flag) { flags = uint16_t(flags | flag); }
  uint32_t length() const { return binary::length_of(words[0]); }
  uint32_t word(size_t i) const { return i < length() ? words[i] : 0; }
  std::span<const Ref> operands() const { return {refs, ref_count}; }
  /// The words after its last <id> operand.
  binary::Words literals() const {
    return binary::Words(words, length()).subspan(ref_count ? refs[ref_count - 1].offset + 1 : 1);
  }
};

struct Edge {
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  uint32_t target = 0;
  uint32_t entry = kNoEntry;  // in the target's phis
};

struct Case {
  uint64_t value;
  uint32_t edge;
};

/// Blocks are in the order that analysis::normalize_cfg gives, and name each other by index.
struct FlatBlock {
  // Nodes, in order. Without a merge instruction `tail` is the terminator.
  uint32_t label = 0;
  uint32_t phi_end = 0;
  uint32_t tail = 0;
  uint32_t terminator = 0;

  uint32_t first_edge = 0;  // in the order of the terminator's labels
  uint32_t edge_count = 0;
  uint32_t first_case = 0;  // sorted by value
  uint32_t case_count = 0;
  uint32_t pred_count = 0;

  uint32_t merge = 0;
  uint32_t continue_target = 0;
  uint32_t construct = 0;
  uint32_t merge_of = 0;
  uint32_t case_of = 0;  // the header of the switch in which it begins a case
  /// Where it must branch if it is cut off but still named.
  uint32_t stub_target = 0;
  uint16_t flags = 0;  // of all its nodes
  bool is_continue_target = false;
  bool keeps_cases = false;  // its switch must not fold
  /// Whether an edge to it may be found after it has been visited.
  bool has_late_edges = false;
};

struct FlatFunction {
  uint32_t begin = 0;  // nodes
  uint32_t end = 0;
  uint32_t entry = 0;  // none for a declaration and for a frozen function
  bool structured = false;
};

struct MemberLayout {
  static constexpr uint32_t kNoOffset = UINT32_MAX;

  uint32_t offset = kNoOffset;
  uint32_t matrix_stride = 0;
  bool row_major = false;
};

struct BufferName {
  uint32_t set = KnownBytes::kPushConstants;
  uint32_t binding = 0;
};

/// An analysis::LimitedType, by nodes.
struct FlatLimit {
  uint32_t type;
  std::vector<uint32_t> lengths;
  analysis::ArrayLimit limit;
};

struct Form {
  binary::Header header;
  ir::FloatFolding floats = ir::FloatFolding::Exact;
  std::vector<uint32_t> words;  // and kShortWords of padding
  std::unique_ptr<Ref[]> refs;
  std::vector<Node> nodes;       // in the order of the words
  uint32_t declarations = 0;     // how many nodes come before the functions
  uint32_t trailer = 0;          // the first node after them
  uint32_t debug_info_none = 0;  // which comes before all other debug information

  std::vector<FlatFunction> functions;
  std::vector<FlatBlock> blocks;
  std::vector<Edge> edges;
  std::vector<Case> cases;

  std::vector<SpecConstant> constants;  // a node's link is one more than its row here
  std::vector<uint32_t> folds;          // the declarations that may fold, in order
  std::vector<uint32_t> sized_arrays;   // the array types whose length may
  std::vector<FlatLimit> array_limits;
  /// The scalar constants and integer types. Those that exist as constants come before all of
  /// `folds`.
  HashIndex scalars;
  std::vector<MemberLayout> members;
  std::vector<BufferName> buffers;

  // What is live with no use: always, and on request.
  std::vector<uint32_t> roots;
  std::vector<uint32_t> interface;
  std::vector<uint32_t> bindings;
};

/// Of OpSpecConstantTrue, OpSpecConstantFalse, OpSpecConstant or OpConstant; not cut to its width.
inline uint64_t default_bits(const Node& node) {
  return node.op == Op::SpecConstantTrue ? 1 : node.word(3) | uint64_t{node.word(4)} << 32;
}

/// Whether debug information that names it must not keep it alive.
inline bool is_variable_or_function(const Node& node) {
  return node.op == Op::Variable || node.op == Op::UntypedVariableKHR || node.op == Op::Function;
}

// These compare and hash declarations, apart from their result ids.
bool same_declaration(const Node& a, const Node& b);
uint64_t hash_declaration(const Node& node);

/// Fills an empty form.
Result<void> prepare(Form& form, binary::Words words);

}  // namespace spry::specialize
