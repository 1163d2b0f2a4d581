// Turns the parts of a readable module into words. Declarations keep the text's order, except that
// each is preceded by those that it uses. One that is written in place merges with an equal one.
#include "text/readable/module.hpp"

namespace spry::text {
namespace {

class Linker {
 public:
  Linker(ParseJob& job, ReadableModule& module)
      : job_(job),
        module_(module),
        written_count_(uint32_t(module.written.items.size())),
        states_(written_count_ + module.in_place.items.size(), New),
        links_(job.symbols.size()) {
    for (uint32_t symbol = 0; symbol < links_.size(); ++symbol) {
      links_[symbol].leader = links_[symbol].owner = symbol;
    }
    for (uint32_t node = 0; node < states_.size(); ++node) {
      if (item(node).result) links_[item(node).result].node = node;
      if (item(node).op != Op::TypeForwardPointer) continue;
      uint32_t& first = links_[words(node)[1]].forward_declaration;
      first = std::min(first, node);
    }
    index_.reset(states_.size());
  }

  uint32_t run(Code& out) {
    order();
    const uint32_t bound = number();
    const auto append = [&](Code& code) {
      job_.symbols.renumber(code);
      for (const auto& [start, at] : code.origins) out.origins.push_back({out.size() + start, at});
      out.words.insert(out.words.end(), code.words.begin(), code.words.end());
    };
    job_.symbols.renumber(module_.written.code);
    job_.symbols.renumber(module_.in_place.code);
    for (size_t i = 0; i < kSectionCount; ++i) {
      if (Section(i) == Section::Names) {
        append(module_.id_names);
        append(module_.member_names);
      } else if (Section(i) == Section::Annotations) {
        append(module_.decorations);
      } else if (Section(i) == Section::Declarations) {
        for (const uint32_t node : order_) {
          if (job_.notes_origins)
            out.origins.push_back({out.size(), home(node).code.origin_of(item(node).start)});
          out.words.insert(out.words.end(), words(node).begin(), words(node).end());
        }
      }
      append(module_.sections[i]);
    }
    return bound;
  }

 private:
  // A node is a declaration: first the written ones, then those in place.
  static constexpr uint32_t kNoNode = UINT32_MAX;
  enum State : uint8_t { New, Open, Done };

  struct Link {
    uint32_t node = kNoNode;
    uint32_t forward_declaration = kNoNode;
    uint32_t leader = 0;  // the symbol of the declaration that is kept in place of this one
    uint32_t owner = 0;   // of a leader: the symbol whose number it gets
  };

  struct Visit {
    uint32_t node;
    uint32_t next_id;
  };

  bool is_in_place(uint32_t node) const { return node >= written_count_; }
  Declarations& home(uint32_t node) const {
    return is_in_place(node) ? module_.in_place : module_.written;
  }
  uint32_t index(uint32_t node) const { return is_in_place(node) ? node - written_count_ : node; }
  const Declarations::Item& item(uint32_t node) const { return home(node).items[index(node)]; }
  binary::Words words(uint32_t node) const { return home(node).words(index(node)); }

  void order() {
    // An id that a decoration takes must be defined before the decoration's target.
    for (const Code* code :
         {&module_.decorations, &module_.sections[size_t(Section::Annotations)]}) {
      for (const uint32_t at : code->id_positions) {
        const uint32_t node = links_[code->words[at]].node;
        if (node != kNoNode && is_in_place(node)) visit(node);
      }
    }
    // The last OpLine may be that of the first function.
    uint32_t tail = written_count_;
    while (tail > 0 && item(tail - 1).op == Op::Line) --tail;
    for (uint32_t node = 0; node < tail; ++node) visit(node);
    for (uint32_t node = written_count_; node < states_.size(); ++node) visit(node);
    for (uint32_t node = tail; node < written_count_; ++node) visit(node);
  }

  void visit(uint32_t root) {
    open(root);
    while (!stack_.empty()) {
      const uint32_t node = stack_.back().node;
      const std::span<const uint32_t> ids = home(node).id_positions(index(node));
      if (stack_.back().next_id < ids.size()) {
        open(dependency(node, home(node).code.words[ids[stack_.back().next_id++]]));
      } else {
        stack_.pop_back();
        states_[node] = Done;
        if (!merge(node)) order_.push_back(node);
      }
    }
  }

  void open(uint32_t node) {
    if (node == kNoNode || states_[node] != New) return;
    states_[node] = Open;
    stack_.push_back({node, 0});
  }

  /// What must come before `user` for it to use `symbol`.
  uint32_t dependency(uint32_t user, uint32_t symbol) const {
    const Link& link = links_[symbol];
    const Op op = item(user).op;
    if (link.node == kNoNode || states_[link.node] != New) return kNoNode;
    if (op == Op::TypeForwardPointer && !is_in_place(link.node)) return kNoNode;
    // Debug information may refer forwards, in cycles.
    if (grammar::is_ext_inst(op) && grammar::is_ext_inst(item(link.node).op)) return kNoNode;
    if (link.forward_declaration != kNoNode && grammar::is_type(*grammar::find(op))) {
      return link.forward_declaration;
    }
    return link.node;
  }

  /// Gives true if an earlier declaration stands for this one.
  bool merge(uint32_t node) {
    const uint32_t result = item(node).result;
    if (!has_in_place_form(item(node).op)) return false;
    std::vector<uint32_t>& code = home(node).code.words;
    for (const uint32_t at : home(node).id_positions(index(node)))
      code[at] = links_[code[at]].leader;
    if (is_in_place(node) && item(node).op == Op::TypeVector) {
      // Only now is it certain what the element is.
      const uint32_t element = links_[words(node)[2]].node;
      if (element != kNoNode && binary::opcode_of(words(element)[0]) == Op::TypeVector) {
        code[item(node).start] = binary::first_word(Op::TypeMatrix, 4);
      }
    }
    if (job_.symbols[result].decorated) return false;

    const uint32_t first = index_.intern(hash_declaration(words(node)), node + 1,
                                         [&](uint32_t other) {
                                           return same_declaration(words(other - 1), words(node));
                                         }) -
                           1;
    if (first == node) return false;
    const uint32_t leader = item(first).result;
    if (!is_in_place(node)) {
      // Two written declarations stay two.
      if (!is_in_place(first) || links_[leader].owner != leader) return false;
      links_[leader].owner = result;
    }
    links_[result].leader = leader;
    return true;
  }

  uint32_t number() {
    const auto owner = [&](uint32_t symbol) { return links_[links_[symbol].leader].owner; };
    std::vector<bool> merged(links_.size());
    for (uint32_t symbol = 0; symbol < links_.size(); ++symbol)
      merged[symbol] = owner(symbol) != symbol;
    Symbols& symbols = job_.symbols;
    const uint32_t bound = symbols.assign_numbers(Dialect::Readable, job_.diagnostics, merged);
    for (uint32_t symbol = 0; symbol < links_.size(); ++symbol) {
      symbols[symbol].number = symbols[owner(symbol)].number;
    }
    return bound;
  }

  ParseJob& job_;
  ReadableModule& module_;
  const uint32_t written_count_;
  std::vector<State> states_;
  std::vector<Link> links_;  // by symbol
  std::vector<Visit> stack_;
  std::vector<uint32_t> order_;
  HashIndex index_;
};

}  // namespace

uint32_t link_readable(ParseJob& job, ReadableModule& module, Code& out) {
  return Linker(job, module).run(out);
}

}  // namespace spry::text
