#include "support/module_facts.hpp"

#include <algorithm>
#include <numeric>

namespace spry::test {
namespace {

constexpr binary::Instruction kNothing = {};

bool is_debug_instruction(const binary::Instruction& inst) {
  return inst.op == Op::Line ||
         (grammar::is_ext_inst(inst.op) &&
          (grammar::is_non_semantic(inst.ext_set) || grammar::is_debug_info(inst.ext_set)));
}

/// Sets of nodes that are only ever joined.
class Partition {
 public:
  explicit Partition(size_t size) : leaders_(size) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }
  uint32_t find(uint32_t node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }
  void join(uint32_t a, uint32_t b) { leaders_[find(a)] = find(b); }

 private:
  std::vector<uint32_t> leaders_;
};

}  // namespace

ModuleFacts::ModuleFacts(const binary::ParsedModule& module) : module_(module) {
  read_instructions();
  read_decorations();
  read_blocks();
  find_constructs();
  find_unconditional_blocks();
  find_flows();
}

const ModuleFacts::Inst& ModuleFacts::def(uint32_t id) const {
  const Inst* found = module_.def(id);
  return found ? *found : kNothing;
}

std::span<const ModuleFacts::Inst* const> ModuleFacts::args(const Inst& inst) const {
  if (!inst.size) return {};
  return {args_.data() + first_arg_[index(inst)], args_.data() + first_arg_[index(inst) + 1]};
}

const ModuleFacts::Inst& ModuleFacts::arg(const Inst& inst, size_t i) const {
  return i < args(inst).size() ? *args(inst)[i] : kNothing;
}

void ModuleFacts::read_instructions() {
  for (const Inst& inst : instructions()) roots_.push_back(&inst);
  holds_image_.resize(roots_.size());
  first_arg_.push_back(0);
  for (const Inst& inst : instructions()) {
    for (const binary::Operand operand : module_.operands(inst)) {
      if (!grammar::is_id(operand.kind) || operand.kind <= grammar::OperandKind::IdResult) continue;
      const Inst& named = def(inst.word(operand.offset));
      if (named.result && !is_debug_instruction(inst)) args_.push_back(&named);
    }
    first_arg_.push_back(args_.size());

    using enum Op;
    const Op op = inst.op;
    if (op == TypeImage || op == TypeSampler || op == TypeSampledImage)
      holds_image_[index(inst)] = true;
    if (op == TypeArray || op == TypeRuntimeArray || op == TypeStruct) {
      for (const Inst* part : args(inst))
        holds_image_[index(inst)] = holds_image(inst) || holds_image(*part);
    }
    if (const std::optional<Chain> access = chain(inst)) {
      roots_[index(inst)] = &root(*access->base);
    } else if (op == CopyObject || op == SampledImage || op == Image || op == ImageTexelPointer ||
               (op == Load && holds_image(type_of(inst)))) {
      roots_[index(inst)] = &root(arg(inst, 0));
    }
  }
}

void ModuleFacts::read_decorations() {
  for (const Inst& inst : instructions()) {
    if (inst.op == Op::Decorate)
      decorations_[inst.word(1)][{Decoration(inst.word(2)), kNone}] = inst.word(3);
    if (inst.op == Op::MemberDecorate)
      decorations_[inst.word(1)][{Decoration(inst.word(3)), inst.word(2)}] = inst.word(4);
  }
  for (const Inst& inst : instructions()) {
    const bool on_members = inst.op == Op::GroupMemberDecorate;
    if (!on_members && inst.op != Op::GroupDecorate) continue;
    for (size_t i = 2; i < inst.size; i += on_members ? 2 : 1) {
      for (const auto& [key, value] : decorations_[inst.word(1)])
        decorations_[inst.word(i)][{key.first, on_members ? inst.word(i + 1) : kNone}] = value;
    }
  }
}

std::optional<uint32_t> ModuleFacts::decoration(uint32_t id, Decoration kind,
                                                uint32_t member) const {
  const auto all = decorations_.find(id);
  if (all == decorations_.end()) return {};
  const auto found = all->second.find({kind, member});
  return found == all->second.end() ? std::nullopt : std::optional(found->second);
}

bool ModuleFacts::has_anywhere(const Inst& variable, Decoration kind) const {
  if (decoration(variable.result, kind)) return true;
  const auto all = decorations_.find(without_arrays(pointee(variable)).result);
  if (all == decorations_.end()) return false;
  const auto first = all->second.lower_bound({kind, 0});
  return first != all->second.end() && first->first.first == kind;
}

const ModuleFacts::Inst& ModuleFacts::pointee(const Inst& pointer) const {
  if (pointer.op == Op::UntypedVariableKHR) return def(pointer.word(4));
  return type_of(pointer).op == Op::TypePointer ? def(type_of(pointer).word(3)) : kNothing;
}

const ModuleFacts::Inst& ModuleFacts::without_arrays(const Inst& type) const {
  const Inst* element = &type;
  while (element->op == Op::TypeArray || element->op == Op::TypeRuntimeArray)
    element = &def(element->word(2));
  return *element;
}

bool ModuleFacts::points_into(const Inst& value,
                              std::initializer_list<StorageClass> classes) const {
  const Inst& type = type_of(value);
  return (type.op == Op::TypePointer || type.op == Op::TypeUntypedPointerKHR) &&
         std::count(classes.begin(), classes.end(), StorageClass(type.word(2))) != 0;
}

std::optional<ModuleFacts::Chain> ModuleFacts::chain(const Inst& inst) const {
  size_t base = 0, first_index = 0;
  switch (inst.op) {
    case Op::AccessChain:
    case Op::InBoundsAccessChain: base = 3, first_index = 4; break;
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain: base = 3, first_index = 5; break;
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR: base = 4, first_index = 5; break;
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR: base = 4, first_index = 6; break;
    default: return {};
  }
  Chain result = {&def(inst.word(base)), {}, &def(inst.word(3))};
  if (base == 3) result.target = &pointee(*result.base);
  for (size_t i = first_index; i < inst.size; ++i) {
    const Step step = {result.target, &def(inst.word(i))};
    result.steps.push_back(step);
    result.target =
        &def(step.type->word(2 + (step.type->op == Op::TypeStruct ? step.index->word(3) : 0)));
  }
  return result;
}

void ModuleFacts::read_blocks() {
  blocks_.emplace_back();
  const Inst* function = nullptr;
  bool in_block = false;
  for (const Inst& inst : instructions()) {
    if (inst.op == Op::Function) function = &inst;
    if (inst.op == Op::Label) {
      blocks_.push_back({.function = function, .terminator = &kNothing});
      in_block = true;
    }
    blocks_of_.push_back(in_block ? block_count() - 1 : kNone);
    if (inst.op == Op::SelectionMerge || inst.op == Op::LoopMerge) blocks_.back().merge = &inst;
    if (grammar::is_terminator(inst.op)) {
      blocks_.back().terminator = &inst;
      in_block = false;
    }
  }
  add_edges(structure_, true);
  order_.assign(structure_.postorder().rbegin() + 1, structure_.postorder().rend());
}

void ModuleFacts::add_edges(Graph& graph, bool with_merges) const {
  graph.clear();
  for (uint32_t number = 1; number < block_count(); ++number) {
    if (blocks_[number].function != blocks_[number - 1].function) graph.add_edge(number);
  }
  graph.end_vertex();
  for (const Block& each : std::span(blocks_).subspan(1)) {
    for (const Inst* branch : {with_merges ? each.merge : nullptr, each.terminator}) {
      for (const Inst* target : args(branch ? *branch : kNothing)) {
        if (target->op == Op::Label) graph.add_edge(block(*target));
      }
    }
    graph.end_vertex();
  }
  graph.analyze();
}

bool ModuleFacts::inside(uint32_t header, uint32_t block) const {
  return dominates(header, block) && !dominates(this->block(arg(*blocks_[header].merge, 0)), block);
}

void ModuleFacts::find_constructs() {
  for (const uint32_t number : order_) {
    Block& each = blocks_[number];
    // A merge block's immediate dominator is its header.
    const uint32_t above = structure_.immediate_dominator(number);
    each.parent = blocks_[above].merge && inside(above, number) ? above : blocks_[above].parent;
    if (each.parent != kNone) each.loop = blocks_[each.parent].loop;
    if (each.merge && each.merge->op == Op::LoopMerge) each.loop = number;
  }
}

void ModuleFacts::find_unconditional_blocks() {
  Graph paths;
  add_edges(paths, false);
  for (uint32_t& number : blocks_of_) {
    if (number != kNone && !paths.reachable(number)) number = kNone;
  }

  // The nearest block that dominates all returns of each function.
  std::map<const Inst*, uint32_t> last_common;
  for (const uint32_t number : order_) {
    const Op op = blocks_[number].terminator->op;
    if (!paths.reachable(number) || (op != Op::Return && op != Op::ReturnValue)) continue;
    uint32_t& common = last_common.try_emplace(blocks_[number].function, number).first->second;
    while (!paths.dominates(common, number)) common = paths.immediate_dominator(common);
  }
  for (auto [function, number] : last_common) {
    for (; number != 0; number = paths.immediate_dominator(number))
      blocks_[number].on_every_path = true;
  }

  std::vector<bool> is_entry_point(instructions().size());
  std::map<const Inst*, std::vector<const Inst*>> callees;
  std::vector<const Inst*> conditional;  // the functions that some call may not reach
  for (const Inst& inst : instructions()) {
    if (inst.op == Op::EntryPoint) is_entry_point[index(arg(inst, 0))] = true;
    if (inst.op != Op::FunctionCall || block(inst) == kNone) continue;
    const Block& site = blocks_[block(inst)];
    callees[site.function].push_back(&arg(inst, 0));
    if (!site.on_every_path || site.loop != kNone) conditional.push_back(&arg(inst, 0));
  }
  std::vector<bool> is_conditional(instructions().size());
  for (size_t i = 0; i < conditional.size(); ++i) {
    if (is_conditional[index(*conditional[i])]) continue;
    is_conditional[index(*conditional[i])] = true;
    const std::vector<const Inst*>& more = callees[conditional[i]];
    conditional.insert(conditional.end(), more.begin(), more.end());
  }
  for (Block& each : std::span(blocks_).subspan(1)) {
    each.in_entry_point = is_entry_point[index(*each.function)] ||
                          decoration(each.function->result, Decoration::LinkageAttributes);
    each.unconditional =
        each.on_every_path && each.loop == kNone && !is_conditional[index(*each.function)];
  }
}

// Local pointers that may be equal share a node of memory. All other memory is one node.
void ModuleFacts::find_flows() {
  const auto count = uint32_t(instructions().size());
  const auto is_local = [&](const Inst& value) {
    return points_into(value, {StorageClass::Function, StorageClass::Private});
  };
  const uint32_t escaped = count, shared = count + 1;
  Partition cells(count + 2);
  flows_.resize(2 * size_t(count) + 2);
  const auto connect = [&](const Inst& from, const Inst& to, Flow flow) {
    flows_[index(from)].push_back({index(to), flow});
    if (is_local(from)) {
      if (is_local(to)) cells.join(index(from), index(to));
    } else if (is_local(to) && (to.op == Op::Load || to.op == Op::CompositeExtract)) {
      cells.join(index(to), escaped);
    }
  };

  for (const Inst& inst : instructions()) {
    if (block(inst) == kNone) continue;
    const auto operands = args(inst);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Inst& operand = *operands[i];
      if (!operand.type) continue;
      const bool is_indirect = inst.op == Op::FunctionCall || (inst.op == Op::Select && i == 0);
      connect(operand, inst, is_indirect ? Flow::Possible : Flow::Certain);
      if ((inst.op == Op::Store && i == 1) || inst.op == Op::CompositeConstruct ||
          inst.op == Op::CompositeInsert) {
        if (is_local(operand)) cells.join(index(operand), escaped);
      }
    }
    if (inst.op == Op::Load && is_local(inst)) cells.join(index(inst), escaped);
    if (inst.op == Op::ReturnValue)
      connect(arg(inst, 0), *blocks_[block(inst)].function, Flow::Possible);
    if (inst.op != Op::FunctionCall) continue;
    size_t passed = 0;
    for (const Inst& each : instructions().subspan(index(arg(inst, 0)))) {
      if (each.op == Op::Label || each.op == Op::FunctionEnd) break;
      if (each.op == Op::FunctionParameter) connect(arg(inst, ++passed), each, Flow::Possible);
    }
  }

  const auto memory = [&](const Inst& pointer) {
    return count + (is_local(pointer) ? cells.find(index(pointer)) : shared);
  };
  for (const Inst& inst : instructions()) {
    if (block(inst) == kNone) continue;
    const bool is_copy = inst.op == Op::CopyMemory || inst.op == Op::CopyMemorySized;
    if (inst.op == Op::Load || is_copy) {
      const Inst& source = arg(inst, is_copy);
      if (!points_into(source, {StorageClass::Input, StorageClass::UniformConstant,
                                StorageClass::PushConstant}))
        flows_[memory(source)].push_back({index(inst), Flow::Possible});
    }
    if (inst.op == Op::Store || is_copy)
      flows_[index(inst)].push_back({memory(arg(inst, 0)), Flow::Possible});
    for (const Inst* operand : grammar::is_ext_inst(inst.op) ? args(inst) : args(kNothing)) {
      if (is_local(*operand)) flows_[index(inst)].push_back({memory(*operand), Flow::Possible});
    }
  }
}

void ModuleFacts::spread_labels(Flow flow, std::vector<uint32_t>& labels,
                                const Predicate& passes) const {
  labels.resize(flows_.size(), kNone);
  std::vector<uint32_t> changed;
  for (uint32_t node = 0; node < labels.size(); ++node) {
    if (labels[node] != kNone) changed.push_back(node);
  }
  while (!changed.empty()) {
    const uint32_t from = changed.back();
    changed.pop_back();
    for (const Edge edge : flows_[from]) {
      uint32_t& label = labels[edge.to];
      if (edge.flow > flow || label == labels[from] || label == kMixed) continue;
      if (passes && edge.to < instructions().size() && !passes(instructions()[edge.to])) continue;
      label = label == kNone ? labels[from] : kMixed;
      changed.push_back(edge.to);
    }
  }
}

std::vector<bool> ModuleFacts::spread(Flow flow, const Predicate& is_source,
                                      const Predicate& passes) const {
  std::vector<uint32_t> labels;
  for (const Inst& inst : instructions()) labels.push_back(is_source(inst) ? 0 : kNone);
  spread_labels(flow, labels, passes);
  std::vector<bool> reached(instructions().size());
  for (size_t i = 0; i < reached.size(); ++i) reached[i] = labels[i] != kNone;
  return reached;
}

}  // namespace spry::test
