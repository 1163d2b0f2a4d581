// What the rules of support/rules.hpp ask about a module: its decorations, types, blocks, and the
// ways in which one value reaches another. None of it comes from the optimizer's analyses.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "binary/parsed_module.hpp"
#include "support/graph.hpp"

namespace spry::test {

class ModuleFacts {
 public:
  using Inst = binary::Instruction;
  using Predicate = std::function<bool(const Inst&)>;
  static constexpr uint32_t kNone = Graph::kNone;

  /// The module must outlive the object.
  explicit ModuleFacts(const binary::ParsedModule& module);

  std::span<const Inst> instructions() const { return module_.instructions(); }
  size_t offset(const Inst& inst) const { return module_.offset(inst); }
  uint32_t index(const Inst& inst) const { return module_.index(inst); }
  /// An OpNop if nothing defines `id`.
  const Inst& def(uint32_t id) const;
  /// What the id operands name, in order. Debug information has none.
  std::span<const Inst* const> args(const Inst& inst) const;
  /// An OpNop past the last.
  const Inst& arg(const Inst& inst, size_t i) const;

  /// Its first parameter, or zero if it has none.
  std::optional<uint32_t> decoration(uint32_t id, Decoration kind, uint32_t member = kNone) const;
  /// Whether a variable has it, or a member of its struct, which may be in arrays.
  bool has_anywhere(const Inst& variable, Decoration kind) const;

  const Inst& type_of(const Inst& value) const { return def(value.type); }
  const Inst& pointee(const Inst& pointer) const;
  const Inst& without_arrays(const Inst& type) const;
  bool points_into(const Inst& value, std::initializer_list<StorageClass> classes) const;
  /// Whether a type is or contains an image or a sampler.
  bool holds_image(const Inst& type) const { return type.result && holds_image_[index(type)]; }
  /// The variable or parameter from which a pointer or an image comes; otherwise the value itself.
  const Inst& root(const Inst& value) const { return value.result ? *roots_[index(value)] : value; }

  /// One index of an access chain, and the type that it is applied to.
  struct Step {
    const Inst* type;
    const Inst* index;
  };
  struct Chain {
    const Inst* base;
    std::vector<Step> steps;
    const Inst* target;  // the type that it ends at
  };
  std::optional<Chain> chain(const Inst& inst) const;

  /// Blocks are numbered across the module. kNone outside a function's reachable blocks.
  uint32_t block(const Inst& inst) const { return inst.size ? blocks_of_[index(inst)] : kNone; }
  struct Block {
    const Inst* function = nullptr;
    const Inst* merge = nullptr;  // the instruction, in a header
    const Inst* terminator = nullptr;
    uint32_t parent = kNone;      // the header of the innermost construct around it
    uint32_t loop = kNone;        // the header of the innermost loop, which may be itself
    bool on_every_path = false;   // from its function's start to a return
    bool in_entry_point = false;  // or in an exported function
    bool unconditional = false;   // whoever runs its function returns by way of it, once
  };
  const Block& block_at(uint32_t number) const { return blocks_[number]; }
  /// Each comes after those that dominate it.
  std::span<const uint32_t> block_order() const { return order_; }
  uint32_t block_count() const { return uint32_t(blocks_.size()); }
  bool dominates(uint32_t a, uint32_t b) const { return structure_.dominates(a, b); }
  bool inside(uint32_t header, uint32_t block) const;

  /// A certain flow is by operands alone. A possible one also goes through memory and calls, and
  /// from a select's condition: it has every flow that optimizing can make certain.
  enum class Flow { Certain, Possible };
  /// By `index`: the sources, and all that they reach by way of instructions that `passes` accepts.
  std::vector<bool> spread(Flow flow, const Predicate& is_source,
                           const Predicate& passes = nullptr) const;
  /// Carries each instruction's label, if it is not kNone, along the flow. Different ones that meet
  /// give kMixed.
  static constexpr uint32_t kMixed = kNone - 1;
  void spread_labels(Flow flow, std::vector<uint32_t>& labels,
                     const Predicate& passes = nullptr) const;

 private:
  void read_instructions();
  void read_decorations();
  void read_blocks();
  void add_edges(Graph& graph, bool with_merges) const;
  void find_constructs();
  void find_unconditional_blocks();
  void find_flows();

  const binary::ParsedModule& module_;
  std::vector<const Inst*> args_;
  std::vector<size_t> first_arg_;
  std::vector<const Inst*> roots_;
  std::vector<bool> holds_image_;
  // By id, then by decoration and member.
  std::map<uint32_t, std::map<std::pair<Decoration, uint32_t>, uint32_t>> decorations_;

  std::vector<uint32_t> blocks_of_;
  std::vector<Block> blocks_;  // the first stands for the module, and leads to every function
  std::vector<uint32_t> order_;
  Graph structure_;  // a header also leads to its merge block and continue target

  // A node is an instruction's index, or past those, memory that several pointers may share.
  struct Edge {
    uint32_t to;
    Flow flow;
  };
  std::vector<std::vector<Edge>> flows_;
};

}  // namespace spry::test
