// The control-flow graph in Graphviz's language: a cluster for each function, and one inside it
// for each selection, loop and continue construct.
#include "support/strings.hpp"
#include "text/block_nesting.hpp"
#include "text/literal_printer.hpp"
#include "text/printers.hpp"
#include "text/standard/instruction_printer.hpp"

namespace spry::text {
namespace {

using binary::Instruction;
using Block = BlockNesting::Block;

constexpr size_t kMaxIndent = 40;

class GraphPrinter {
 public:
  explicit GraphPrinter(const PrintJob& job) : job_(job), out_(job.out) {}

  void run() {
    job_.names.assign(job_.module, job_.options.raw_ids);
    for (const binary::Damage& damage : job_.damage) {
      out_.put(concat("// error: ", damage.error.to_string(), '\n'));
    }
    out_.put("digraph module {\n  node [shape=box, fontname=\"monospace\"];\n");
    uint32_t function_id = 0;
    for (Instructions rest = job_.module.instructions(); !rest.empty();) {
      size_t used = 1;
      if (rest[0].op == Op::Function) function_id = rest[0].result;
      if (rest[0].op == Op::Label) {
        const BlockNesting nesting(job_.module, rest);
        function(function_id, nesting);
        used = nesting.instructions().size();
      }
      rest = rest.subspan(used);
    }
    out_.put("}\n");
  }

 private:
  struct Cluster {
    uint32_t first_block;
    uint32_t last_block;  // the block that follows it, if that is known
  };

  void function(uint32_t id, const BlockNesting& nesting) {
    open(concat("function %", job_.names[id]), "black", {BlockNesting::kNone, BlockNesting::kNone});
    for (const uint32_t index : nesting.structured_order()) {
      const Block& block = nesting.blocks()[index];
      while (open_.size() > 1 &&
             (open_.back().first_block != block.parent || open_.back().last_block == index)) {
        close();
      }
      if (block.starts_continue_construct)
        open("continue", "darkgreen", {index, BlockNesting::kNone});
      if (block.merge != BlockNesting::kNone) {
        const bool loop = block.instructions.last(2)[0].op == Op::LoopMerge;
        open(loop ? "loop" : "selection", loop ? "blue" : "gray40", {index, block.merge});
      }
      node(block);
    }
    while (open_.size() > 1) close();
    for (const Block& block : nesting.blocks()) edges(nesting, block);
    close();
  }

  void open(std::string_view label, std::string_view color, Cluster cluster) {
    statement(concat("subgraph cluster_", clusters_++, " {"));
    open_.push_back(cluster);
    statement(concat("label=\"", label, "\"; labeljust=l; color=", color, ";"));
  }

  void close() {
    open_.pop_back();
    statement("}");
  }

  void node(const Block& block) {
    Writer& text = scratch_;
    std::string label = concat('%', job_.names[block.instructions[0].result], ":\\l");
    for (const Instruction& inst : block.instructions.subspan(1)) {
      text.truncate(0);
      print_instruction({job_.module, text, Dialect::Standard, false}, job_.names, inst);
      label += "  ";
      for (const char letter : text.view()) {
        if (letter == '"' || letter == '\\') label += '\\';
        label += letter;
      }
      label += "\\l";
    }
    statement(concat(node_name(block), " [label=\"", label, "\"];"));
  }

  void edges(const BlockNesting& nesting, const Block& block) {
    const auto edge = [&](uint32_t to, std::string_view attributes) {
      if (to == BlockNesting::kNone) return;
      statement(concat(node_name(block), " -> ", node_name(nesting.blocks()[to]), attributes, ";"));
    };
    const Instruction& last = block.instructions.back();
    const std::vector<binary::Operand> targets = nesting.targets(block);
    for (size_t i = 0; i < targets.size(); ++i) {
      const std::string label = edge_label(last, i);
      edge(nesting.find(last.word(targets[i].offset)),
           label.empty() ? "" : concat(" [label=\"", label, "\"]"));
    }
    edge(block.merge, " [style=dashed]");
    edge(block.continue_target, " [style=dotted]");
  }

  std::string edge_label(const Instruction& branch, size_t target) {
    if (branch.op == Op::Branch) return {};
    if (branch.op == Op::BranchConditional) return target == 0 ? "true" : "false";
    if (target == 0) return "default";
    scratch_.truncate(0);
    const LiteralPrinter printer = {job_.module, scratch_, Dialect::Standard, false};
    printer.operand(branch, job_.module.operands(branch)[2 * target]);
    return std::string(scratch_.view());
  }

  static std::string node_name(const Block& block) {
    return concat('b', block.instructions[0].result);
  }

  void statement(std::string_view text) {
    out_.put_spaces(std::min(2 + 2 * open_.size(), kMaxIndent));
    out_.put(text);
    out_.put('\n');
  }

  const PrintJob& job_;
  Writer& out_;
  Writer scratch_;
  std::vector<Cluster> open_;
  size_t clusters_ = 0;
};

}  // namespace

void print_graph(const PrintJob& job) { GraphPrinter(job).run(); }

}  // namespace spry::text
