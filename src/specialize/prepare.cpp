// Preparing. The IR's reader checks the module, local variables become values, and the writer puts
// it in one shape: blocks in structured order, phis in the order of their predecessors, no
// decoration groups and no duplicate constants. Those words become nodes, and what the IR knows
// about each is copied to its node.
#include <algorithm>

#include "analysis/calls.hpp"
#include "analysis/cfg.hpp"
#include "analysis/load.hpp"
#include "analysis/pointers.hpp"
#include "analysis/roots.hpp"
#include "analysis/switches.hpp"
#include "fold/emitter.hpp"
#include "ir/debug.hpp"
#include "ir/io.hpp"
#include "opt/pass_manager.hpp"
#include "specialize/constants.hpp"
#include "specialize/nodes.hpp"
#include "support/strings.hpp"

namespace spry::specialize {
namespace {

using ir::Block;
using ir::Inst;

/// When a value may turn out to be a constant.
enum class When : uint8_t { Always, Specialized, Known, Never };

bool is_scalar_constant(const Inst* inst) {
  return inst->is(ir::kConstant) && ir::is_scalar(inst->type);
}

/// Whether it is a variable that only the module can read, and only by its name.
bool is_unobserved(const Inst* root) {
  if (root->op != Op::Variable || ((root->flags | ir::pointee_of(root)->flags) & ir::kVolatile) ||
      ir::find_decoration(root, Decoration::LinkageAttributes))
    return false;
  // Workgroup blocks are views of the same memory.
  const StorageClass storage = ir::storage_of(root);
  return root->block || storage == StorageClass::Private ||
         (storage == StorageClass::Workgroup && !ir::pointee_of(root)->has(ir::kBlock));
}

std::optional<uint32_t> decoration_value(const Inst* target, Decoration kind) {
  const Inst* decoration = ir::find_decoration(target, kind);
  return decoration ? std::optional(decoration->literal(1)) : std::nullopt;
}

class Flattener {
 public:
  Flattener(Form& form, ir::Module& module) : form_(form), module_(module), index_(form) {}

  Result<void> run(const Inst* debug_info_none) {
    if (Result<void> built = index_.build(module_.facts.has_unknown); !built) return built;
    when_.assign(form_.nodes.size(), When::Never);
    make_tables();

    for (const Inst* inst : module_.globals) {
      if (Node* node = node_of(inst)) describe_global(*node, inst);
    }
    list_roots();
    list_constants();
    list_array_limits();
    if (debug_info_none) form_.debug_info_none = index_of(debug_info_none);
    hash_scalars();
    std::sort(form_.folds.begin(), form_.folds.end());
    for (const ir::Function* function : module_.functions) {
      if (Result<void> described = describe_function(*function); !described) return described;
    }
    return {};
  }

 private:
  /// Growing step by step would take much of a small module's time.
  void make_tables() {
    constexpr size_t kUsualRows = 32;
    size_t blocks = 1;
    for (const ir::Function* function : module_.functions) blocks += function->blocks.size();
    form_.blocks.reserve(blocks);
    form_.edges.reserve(2 * blocks);
    form_.members.reserve(kUsualRows);
    form_.roots.reserve(kUsualRows);
    form_.folds.reserve(kUsualRows);
    form_.members.emplace_back();
    form_.buffers.emplace_back();
    form_.blocks.emplace_back();
  }

  uint32_t index_of(const Inst* inst) const {
    return inst->has(ir::kHasResult) ? index_.node_of(ir::written_id(inst)) : 0;
  }
  Node* node_of(const Inst* inst) const {
    const uint32_t index = index_of(inst);
    return index ? &form_.nodes[index] : nullptr;
  }

  When latest(std::span<const Ref> refs) const {
    When when = When::Always;
    for (const Ref ref : refs) when = std::max(when, when_[ref.node]);
    return when;
  }
  When earliest(std::span<const Ref> refs) const {
    When when = When::Never;
    for (const Ref ref : refs) when = std::min(when, when_[ref.node]);
    return when;
  }

  void describe_global(Node& node, const Inst* inst) {
    if (inst->has(ir::kPinned) || ir::find_decoration(inst, Decoration::BuiltIn))
      node.set(Node::kKeepsId);
    const analysis::Root root = analysis::root_kind(inst);
    if (root == analysis::Root::Always) form_.roots.push_back(node.index);
    if (root == analysis::Root::Binding) form_.bindings.push_back(node.index);

    if (inst->is(ir::kConstant) || inst->op == Op::Undef) {
      node.set(Node::kConstant);
      when_[node.index] = When::Always;
    } else if (inst->is(ir::kType)) {
      describe_type(node, inst);
    } else if (inst->op == Op::Variable) {
      describe_variable(node, inst);
    } else if (inst->is(ir::kDebug)) {
      for (const Ref ref : node.operands()) {
        if (is_variable_or_function(form_.nodes[ref.node])) node.set(Node::kDescribes);
      }
    } else if ((inst->op >= Op::SpecConstantTrue && inst->op <= Op::SpecConstantOp) ||
               inst->op == Op::SpecConstantCompositeReplicateEXT) {
      if (inst->next && inst->next->op == Op::SpecConstantCompositeContinuedINTEL) return;
      when_[node.index] = When::Specialized;
      form_.folds.push_back(node.index);
      if (inst->op <= Op::SpecConstant) add_constant(node, inst);
    }
  }

  void describe_type(Node& node, const Inst* type) {
    if (type->op == Op::TypeStruct) return describe_members(node, type);
    if (ir::is_array(type)) {
      node.link = decoration_value(type, Decoration::ArrayStride).value_or(0);
      if (type->op == Op::TypeArray && !type->arg(1)->is(ir::kConstant))
        form_.sized_arrays.push_back(node.index);
      return;
    }
    if (ir::is_pointer(type)) return;
    // Any other type must be unique, and may lose that if it is made of constants.
    for (const Ref ref : node.operands()) {
      if (form_.nodes[ref.node].type || form_.nodes[ref.node].has(Node::kFolds))
        node.set(Node::kFolds);
    }
    if (node.has(Node::kFolds)) form_.folds.push_back(node.index);
  }

  void describe_members(Node& node, const Inst* type) {
    node.link = uint32_t(form_.members.size());
    form_.members.resize(form_.members.size() + node.ref_count);
    for (const Inst* note = type->annotations; note; note = note->next) {
      if (note->op != Op::MemberDecorate || note->literal(0) >= node.ref_count) continue;
      MemberLayout& member = form_.members[node.link + note->literal(0)];
      const auto kind = Decoration(note->literal(1));
      if (kind == Decoration::Offset) member.offset = note->literal(2);
      if (kind == Decoration::MatrixStride) member.matrix_stride = note->literal(2);
      if (kind == Decoration::RowMajor) member.row_major = true;
    }
  }

  void describe_variable(Node& node, const Inst* variable) {
    if (!ir::pointee_of(variable)->has(ir::kBlock)) return;
    const std::optional<uint32_t> set = decoration_value(variable, Decoration::DescriptorSet);
    const std::optional<uint32_t> binding = decoration_value(variable, Decoration::Binding);
    if (ir::storage_of(variable) == StorageClass::PushConstant) {
      form_.buffers.emplace_back();
    } else if (ir::storage_of(variable) == StorageClass::Uniform && set && binding) {
      form_.buffers.push_back({*set, *binding});
    } else {
      return;
    }
    node.link = uint32_t(form_.buffers.size() - 1);
    when_[node.index] = When::Known;
  }

  void add_constant(const Node& node, const Inst* inst) {
    if (std::optional<SpecConstant> constant = spec_constant_of(inst))
      constants_.emplace_back(std::move(*constant), node.index);
  }

  void list_constants() {
    std::sort(constants_.begin(), constants_.end(), [](const auto& a, const auto& b) {
      return std::pair(a.first.id, a.second) < std::pair(b.first.id, b.second);
    });
    for (auto& [constant, node] : constants_) {
      form_.constants.push_back(std::move(constant));
      form_.nodes[node].link = uint32_t(form_.constants.size());
    }
  }

  void list_array_limits() {
    for (analysis::LimitedType& found : analysis::find_array_limits(module_)) {
      FlatLimit flat = {index_of(found.type), {}, std::move(found.limit)};
      for (const Inst* length : found.lengths) flat.lengths.push_back(index_of(length));
      form_.array_limits.push_back(std::move(flat));
    }
  }

  void list_roots() {
    for (const Node& node : std::span(form_.nodes).first(form_.declarations).subspan(1)) {
      if (!node.id && !node.has(Node::kWaits)) form_.roots.push_back(node.index);
    }
    for (const Node& node : std::span(form_.nodes).subspan(form_.trailer))
      form_.roots.push_back(node.index);
    for (const Inst* entry_point : module_.entry_points) {
      for (const Inst* arg : entry_point->args()) {
        const bool stays = !ir::is_variable(arg) || analysis::stays_in_interface(arg);
        (stays ? form_.roots : form_.interface).push_back(index_of(arg));
      }
    }
    for (const ir::InstList* list : {&module_.preamble, &module_.sources}) {
      for (const Inst* inst : *list) {
        if (inst->has(ir::kPinned)) form_.roots.push_back(index_of(inst));
      }
    }
    for (const ir::Function* function : module_.functions) {
      if (!function->frozen_body.first && !function->inst->has(ir::kPinned) &&
          !analysis::is_exported(function->inst))
        continue;
      uint32_t index = form_.functions[function->index + 1].begin;
      while (form_.nodes[index].op != Op::Function) ++index;
      form_.roots.push_back(index);
    }
  }

  void hash_scalars() {
    form_.scalars.reset(form_.declarations / 4);
    for (const Inst* inst : module_.globals) {
      const Node* node =
          is_scalar_constant(inst) || inst->op == Op::TypeInt ? node_of(inst) : nullptr;
      if (!node || node->has(Node::kDecorated)) continue;
      form_.scalars.intern(hash_declaration(*node), node->index, [&](uint32_t other) {
        return same_declaration(form_.nodes[other], *node);
      });
    }
  }

  Result<void> describe_function(const ir::Function& function) {
    FlatFunction& flat = form_.functions[function.index + 1];
    for (uint32_t i = flat.begin; i < flat.end; ++i) form_.nodes[i].set(Node::kRoot);
    if (!function.has_body()) return {};
    flat.entry = first_block_ = uint32_t(form_.blocks.size());
    flat.structured = function.structured;
    for (const Block* block : function.blocks) {
      FlatBlock& described = form_.blocks.emplace_back();
      if (Result<void> found = describe_insts(described, block, flat.end); !found) return found;
      describe_edges(described, block);
      describe_structure(described, block);
    }
    return {};
  }

  /// Walks a block's instructions beside its nodes, among which there are lines and scopes too.
  Result<void> describe_insts(FlatBlock& flat, const Block* block, uint32_t end) {
    uint32_t at = flat.label = index_of(block->label);
    flat.phi_end = at + 1;
    for (Inst* inst : block->insts) {
      if (inst->has(ir::kHasResult)) {
        at = index_of(inst);
      } else {
        for (++at; at < end && form_.nodes[at].op != inst->op;) ++at;
      }
      if (at <= flat.label || at >= end || form_.nodes[at].has(Node::kUnknown) ||
          form_.nodes[at].ref_count != inst->arg_count + ir::is_glsl(inst->op)) {
        return make_error(ErrorCode::Unsupported, "the operands of an ", grammar::name(inst->op),
                          " depend on the order of the blocks");
      }
      Node& node = form_.nodes[at];
      node.op = inst->op;
      describe_liveness(node, inst);
      describe_folding(node, inst);
      flat.flags |= node.flags;
      if (inst->op == Op::Phi) flat.phi_end = at + 1;
    }
    flat.terminator = at;
    flat.tail = block->merge ? at - 1 : at;
    return {};
  }

  void describe_liveness(Node& node, Inst* inst) {
    if (inst->op == Op::Store && !(inst->literal(0) & uint32_t(MemoryAccess::Volatile))) {
      const Inst* root = analysis::root_of(inst->arg(0));
      if (is_unobserved(root)) node.link = index_of(root);
    } else if (ir::is_debug(inst, ir::DebugOp::DebugDeclare) ||
               ir::is_debug(inst, ir::DebugOp::DebugValue)) {
      // It can wait for only one value, so a computed index would keep code alive.
      for (size_t i = ir::kDebugExpression + 1; i < inst->arg_count; ++i) {
        if (inst->arg(i)->block) return void(node.flags &= uint16_t(~Node::kRoot));
      }
      node.link = index_of(inst->arg(ir::kDebugValue));
    }
    if (node.link) node.set(Node::kWaits);
    if (node.link || analysis::is_removable(module_, inst)) node.flags &= uint16_t(~Node::kRoot);
  }

  /// Decides when an instruction is worth a look in a run, and when it may give a constant.
  void describe_folding(Node& node, const Inst* inst) {
    if (node.has(Node::kRoot) || !inst->has(ir::kHasResult) || inst->is(ir::kConvergent)) return;
    const std::span<const Ref> args = node.operands().subspan(ir::is_glsl(inst->op));
    if (args.empty()) return;
    if (inst->has(ir::kNonUniform)) node.set(Node::kKeepsId);
    When looks = When::Never;
    When& gives = when_[node.index];
    if (inst->op == Op::Phi) {
      looks = When::Always;
      gives = std::max(earliest(args), When::Specialized);
    } else if (inst->is(ir::kDerives)) {
      for (const Ref index : args.subspan(1)) {
        if (when_[index.node] != When::Always) looks = std::min(looks, when_[index.node]);
      }
      if (inst->is(ir::kChain)) gives = std::max(latest(args), When::Known);
    } else if (!ir::is_understood(inst) || inst->type->has(ir::kStorageOnly)) {
      return;
    } else if (inst->op == Op::Load) {
      looks = gives = std::max(when_[args[0].node], When::Known);
    } else if (inst->op == Op::Select) {
      looks = when_[args[0].node];
      gives = std::max({looks, earliest(args.subspan(1)), When::Specialized});
    } else if (inst->is(ir::kPure)) {
      const bool needs_one = inst->op == Op::LogicalAnd || inst->op == Op::LogicalOr;
      looks = gives = std::max(needs_one ? earliest(args) : latest(args), When::Specialized);
      if (may_be_shuffle(inst)) looks = When::Always;
    }
    if (looks != When::Never) node.set(looks == When::Known ? Node::kFoldsIfKnown : Node::kFolds);
  }

  static bool may_be_shuffle(const Inst* inst) {
    if (inst->op != Op::CompositeConstruct || !ir::is_vector(inst->type)) return false;
    return all_of(inst->args(), [](const Inst* arg) {
      return arg->op == Op::CompositeExtract || arg->op == Op::Phi || arg->op == Op::Select;
    });
  }

  uint32_t index_of(const Block* block) const { return block ? first_block_ + block->index : 0; }

  void describe_edges(FlatBlock& flat, const Block* block) {
    flat.pred_count = uint32_t(block->preds.size());
    flat.first_edge = uint32_t(form_.edges.size());
    flat.edge_count = uint32_t(block->targets().size());
    for (const Inst* label : block->targets()) {
      form_.edges.push_back(
          {index_of(label->block), uint32_t(analysis::pred_index(label->block, block))});
    }
    const Inst* branch = block->terminator();
    if (branch->op != Op::Switch || flat.edge_count < 2) return;

    // Folding gives each such switch a selection inside, which must not nest too deeply.
    flat.keeps_cases = 2 * block->function->depth > analysis::kMaxNesting &&
                       analysis::has_conditional_fall_through(block);
    flat.first_case = uint32_t(form_.cases.size());
    flat.case_count = flat.edge_count - 1;
    const size_t words = branch->literal_count / flat.case_count;
    const uint64_t mask = ir::all_ones(branch->arg(0)->type->literal(0));
    for (uint32_t i = 0; i < flat.case_count; ++i) {
      const uint64_t high = words > 1 ? branch->literal(i * words + 1) : 0;
      form_.cases.push_back({(high << 32 | branch->literal(i * words)) & mask, i + 1});
    }
    std::sort(form_.cases.begin() + flat.first_case, form_.cases.end(), [](Case a, Case b) {
      return std::pair(a.value, a.edge) < std::pair(b.value, b.edge);
    });
  }

  void describe_structure(FlatBlock& flat, const Block* block) const {
    const ir::Function& function = *block->function;
    if (block->merge) flat.merge = index_of(block->merge_block());
    if (block->is_loop_header()) flat.continue_target = index_of(block->continue_target());
    flat.merge_of = index_of(block->merge_of);
    flat.is_continue_target = block->continue_of && block->continue_of != block;
    flat.has_late_edges = function.structured ? block->is_loop_header() : function.has_loops;
    if (!function.structured) return;

    const Block* around = block->construct;
    flat.construct = index_of(around);
    if (around && around->terminator()->op == Op::Switch && !block->preds.empty() &&
        block->preds[0] == around)
      flat.case_of = flat.construct;
    if (flat.is_continue_target) {
      flat.stub_target = index_of(block->continue_of);
    } else if (block->in_continue && around) {
      // Every path through a continue construct must end at the back edge.
      const bool is_last =
          around->is_loop_header() && block->index >= around->continue_target()->index;
      flat.stub_target = index_of(is_last ? around : around->merge_block());
    }
  }

  Form& form_;
  ir::Module& module_;
  NodeIndex index_;
  std::vector<When> when_;                                    // by node
  std::vector<std::pair<SpecConstant, uint32_t>> constants_;  // with their nodes
  uint32_t first_block_ = 0;                                  // of the function at hand
};

/// A specialization constant may become any of these, so they must come before all its users.
void hoist_scalar_constants(ir::Module& module) {
  Inst* first_other = nullptr;
  for (Inst* inst : module.globals) {
    if (!is_scalar_constant(inst)) {
      if (!first_other) first_other = inst;
    } else if (first_other) {
      module.globals.remove(inst);
      module.globals.insert(first_other, inst);
    }
  }
}

/// What debug information will name in place of what dies; null if the module has none.
const Inst* hoist_debug_info_none(ir::Module& module) {
  if (!module.debug_import) return nullptr;
  Inst* none = ir::debug_info_none(module);
  module.globals.remove(none);
  module.globals.insert(module.globals.first, none);
  return none;
}

}  // namespace

Result<void> prepare(Form& form, binary::Words words) {
  Arena memory;
  Arena scratch;
  ir::Module module(memory, words.size());
  if (Result<void> loaded = analysis::load_module(module, words, scratch); !loaded) return loaded;
  // A run follows values, not variables.
  const OptimizerOptions promote = {.passes = {Pass::PromoteVariables}};
  if (Result<void> ran = opt::run_passes(module, scratch, promote); !ran) return ran;
  const Inst* debug_info_none = hoist_debug_info_none(module);
  hoist_scalar_constants(module);

  ir::Writer writer;
  const Result<binary::Words> written = writer.write(module, scratch);
  if (!written) return written.error();
  form.words.reserve(written->size() + kShortWords);
  form.words.assign(written->begin(), written->end());
  form.words.resize(written->size() + kShortWords);
  form.header = module.header;
  form.header.bound = form.words[3];
  if (module.facts.odd_rounding) form.floats = ir::FloatFolding::None;
  const ir::Slots written_ids(module);
  return Flattener(form, module).run(debug_info_none);
}

}  // namespace spry::specialize
