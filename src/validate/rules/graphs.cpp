// Dataflow graphs: SPV_ARM_graph. They stand after the functions, and have no blocks.
#include <map>
#include <set>

#include "binary/words.hpp"
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using enum Op;

/// A graph type lists its inputs and then its outputs, from this word on.
constexpr size_t kFirstPort = 3;

/// The parts of the section, in the order that a graph has them.
enum Phase { kBetween, kInputs, kBody, kOutputs, kNowhere };

Phase phase_after(Op op) {
  switch (op) {
    case Nop:
    case GraphEntryPointARM:
    case GraphEndARM: return kBetween;
    case GraphARM:
    case GraphInputARM: return kInputs;
    case ExtInst:
    case ExtInstWithForwardRefsKHR:
    case CompositeExtract: return kBody;
    case GraphSetOutputARM: return kOutputs;
    default: return kNowhere;
  }
}

class GraphChecker {
 public:
  explicit GraphChecker(Module& module) : m(module) {}

  void run() {
    for (const Node& n : m.instructions()) {
      if (n.function) continue;
      switch (n.op) {
        case TypeGraphARM: check_type(n); break;
        case GraphConstantARM: check_constant(n); break;
        case GraphEntryPointARM: check_entry_point(n); break;
        case GraphARM: begin(n); break;
        case GraphInputARM: check_port(n, 3, n.result_type()); break;
        case GraphSetOutputARM: check_port(n, 2, m.type_of(n, 1)); break;
        case GraphEndARM: graph_ = nullptr; break;
        default: break;
      }
      if (graph_) check_locality(n);
    }
    if (names_.empty()) m.fail(kNoNode, "the capability GraphARM needs an OpGraphEntryPointARM");
  }

 private:
  using Elements = std::set<std::optional<uint64_t>>;  // nothing stands for the whole

  bool check_type(const Node& n) {
    if (n.size - kFirstPort <= n.word(2)) {
      return m.fail(n, "a graph needs a type for each input, and at least one output");
    }
    for (size_t word = kFirstPort; word < n.size; ++word) {
      const Type& port = m.type(n, word);
      if ((port.is_array() ? port.element->op : port.op) == TypeTensorARM) continue;
      return m.fail(n, m.def(n, word), " must be a tensor type, or an array of tensors");
    }
    return true;
  }

  bool check_constant(const Node& n) {
    return expect_result(m, n, patterns::of_type(TypeTensorARM)) &&
           (constants_.insert(n.word(3)).second ||
            m.fail(n, "another graph constant has the id ", n.word(3)));
  }

  bool check_entry_point(const Node& n) {
    const bool is_new = names_.insert(binary::read_string(n.words().subspan(2))).second;
    const Node& graph = m.def(n, 1);
    if (graph.op != GraphARM) return m.fail(n, graph, " must be an OpGraphARM");
    const Node& type = *graph.result_type().node;
    if (type.op != TypeGraphARM) return false;  // the graph has the error
    const size_t first = 2 + binary::string_words(n.words().subspan(2));
    if (n.size - first != type.size - kFirstPort) {
      return m.fail(n, "the interface needs ", type.size - kFirstPort,
                    " variables, one for each input and output");
    }
    for (size_t i = 0; first + i < n.size; ++i) {
      const Node& variable = m.def(n, first + i);
      const Type& port = m.type(type, kFirstPort + i);
      if (variable.op != Variable ||
          variable.result_type().storage != StorageClass::UniformConstant) {
        return m.fail(n, variable, " must be a variable in UniformConstant");
      }
      if (m.data_type(variable) != port) return m.fail(n, variable, " must hold a ", port);
    }
    return is_new || m.strict(n, "another graph entry point has this name");
  }

  void begin(const Node& n) {
    if (!first_graph_) first_graph_ = &n;
    graph_ = &n;
    ports_.clear();
    expect_result(m, n, patterns::of_type(TypeGraphARM));
  }

  void check_locality(const Node& n) {
    for (size_t word = 1; word < n.size; ++word) {
      if (!m.is_id(n, word)) continue;
      const Node& used = m.def(n, word);
      if (used.role == Role::Value && n.role != Role::NonSemantic &&
          (used.function || (&used > first_graph_ && &used < graph_))) {
        m.strict(n, used, " is defined in a function, or in another graph");
      }
    }
  }

  /// The index of an input or output is in `word`, and the index of an element may follow it.
  bool check_port(const Node& n, size_t word, const Type& given) {
    const bool input = n.op == GraphInputARM, has_element = n.size > word + 1;
    const char* what = input ? "input" : "output";
    if (!expect(m, n, word, patterns::kI32, "the index") ||
        (has_element && !expect(m, n, word + 1, patterns::kI32, "the element's index"))) {
      return false;
    }
    const std::optional<uint64_t> index = m.integer(n, word), element = m.integer(n, word + 1);
    const Node& type = *graph_->result_type().node;
    if (index && type.op == TypeGraphARM && !type.broken) {
      const uint64_t inputs = type.word(2),
                     count = input ? inputs : type.size - kFirstPort - inputs;
      if (*index >= count) return m.fail(n, "the graph has no ", what, " ", m.def(n, word));
      const size_t port = kFirstPort + size_t(input ? *index : inputs + *index);
      const Type& whole = m.type(type, port);
      if (has_element && !whole.is_array()) return m.fail(n, "this ", what, " is not an array");
      if (element && whole.count && *element >= whole.count) {
        return m.fail(n, "this ", what, " has only ", whole.count, " elements");
      }
      const Type& wanted = has_element ? *whole.element : whole;
      if (given != wanted) return m.fail(n, "this ", what, " has type ", wanted, ", not ", given);
      if ((!has_element || element) && !check_is_new(n, ports_[port], element)) return false;
    }
    if (n.size > word + 2) return m.strict(n, "there is at most one index of an element");
    return !m.vulkan ||
           (m.def(n, word).is_constant() && (!has_element || m.def(n, word + 1).is_constant())) ||
           m.strict(n, Vuid{input ? "OpGraphInputARM-09931" : "OpGraphSetOutputARM-09932"},
                    "the indices must be constants");
  }

  /// A port is named once as a whole, or once for each element.
  bool check_is_new(const Node& n, Elements& named, std::optional<uint64_t> element) {
    const char* what = n.op == GraphInputARM ? "input" : "output";
    if (named.contains(std::nullopt) || !named.insert(element).second) {
      return m.fail(n, "the graph names this ", what, " twice");
    }
    return element || named.size() == 1 ||
           m.strict(n, "the graph names a part of this ", what, " twice");
  }

  Module& m;
  const Node* first_graph_ = nullptr;
  const Node* graph_ = nullptr;
  std::set<uint32_t> constants_;
  std::set<std::string_view> names_;
  std::map<size_t, Elements> ports_;  // of the current graph
};

}  // namespace

bool check_graph_order(Module& m, const Node& n, Op previous) {
  const Phase from = phase_after(previous), to = phase_after(n.op);
  if (to == kNowhere || n.op == Nop) return m.fail(n, n.op, " cannot stand in or after a graph");
  if (is_any(n.op, GraphARM, GraphEntryPointARM)) {
    return from == kBetween || m.fail(n, "a graph must end with OpGraphEndARM before ", n.op);
  }
  if (from == kBetween) return m.fail(n, n.op, " must be in a graph");
  if (n.op == GraphEndARM) return from == kOutputs || m.fail(n, "a graph must set an output");
  return from <= to || m.fail(n, "a graph has its inputs first, and its outputs last");
}

bool check_graphs_end(Module& m, Op last) {
  return phase_after(last) == kBetween || m.fail(kNoNode, "the last graph has no OpGraphEndARM");
}

void check_graphs(Module& m) { GraphChecker(m).run(); }

}  // namespace spry::validation
