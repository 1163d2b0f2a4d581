// Scalar replacement of inputs and outputs. An array or a matrix becomes a variable for each of its
// leaves, which are what is neither, at the location that the leaf had. An array over vertices goes
// to each of those. One sweep finds the variables that must stay whole, and another rewrites.
#include "ir/walk.hpp"
#include "opt/memory/locals.hpp"
#include "opt/module/variables.hpp"
#include "opt/steps.hpp"
#include "pipeline/interface.hpp"

namespace spry::pipeline {
namespace {

using namespace ir;

constexpr int kMaxDepth = 16;

bool is_leaf(const Inst* type) { return type->op != Op::TypeArray && type->op != Op::TypeMatrix; }

/// How many locations the type takes. More than kMaxLocations if that is not known.
uint32_t location_count(Inst* type, int depth = 0) {
  constexpr uint32_t kTooMany = kMaxLocations + 1;
  if (is_scalar(scalar_of(type))) return width_of(type) == 64 && lanes_of(type) > 2 ? 2 : 1;
  if (depth == kMaxDepth || member_count(type) == 0) return kTooMany;
  uint64_t count = 0;
  if (type->op != Op::TypeStruct) {
    count = uint64_t{member_count(type)} * location_count(type->arg(0), depth + 1);
  } else {
    for (uint32_t i = 0; i < type->arg_count && count < kTooMany; ++i) {
      const bool is_placed = decorations_of(type, i).location.has_value();
      count += is_placed ? kTooMany : location_count(type->arg(i), depth + 1);
    }
  }
  return uint32_t(std::min<uint64_t>(count, kTooMany));
}

uint32_t leaf_count(const Inst* type) {
  return is_leaf(type) ? 1 : member_count(type) * leaf_count(type->arg(0));
}

/// Each block of an array goes to a buffer of its own, counted on from the variable's.
bool has_captured_blocks(const Inst* type) {
  const Inst* block = without_arrays(type);
  for (const Inst* note = block->annotations; note; note = note->next) {
    if (block->has(kBlock) && captures_member(note)) return true;
  }
  return false;
}

class InterfaceSplitter {
 public:
  explicit InterfaceSplitter(opt::Context& context) : context_(context), module_(context.module) {}

  bool run() {
    for (const StorageClass storage : {StorageClass::Input, StorageClass::Output}) {
      for (const Port& port : ports_of(module_, storage, context_.scratch)) consider(port);
    }
    if (wholes_.empty()) return false;
    for_each_in_blocks(module_, [&](Inst* inst) { follow(inst); });
    for_each_in_blocks(module_, [&](const Inst* inst) { check(inst); });

    for (const Whole& whole : wholes_) {
      if (!whole.obstacle) {
        add_leaves(whole.port, whole.port.type, "");
      } else {
        context_.remark(whole.port.variable, "not split: ", whole.obstacle);
      }
    }
    for_each_in_blocks(module_, [&](Inst* inst) { rewrite(inst); });
    opt::replace_variables(context_, leaves_);
    return !leaves_.empty();
  }

 private:
  struct Whole {
    Port port;
    const char* obstacle = nullptr;
  };
  /// Where a pointer has got to in a whole, as far as down to a leaf.
  struct Position {
    uint32_t whole;
    Inst* type;  // for one vertex
    bool has_all_vertices;
    Inst* vertex = nullptr;
    uint32_t first_leaf = 0;
    uint32_t args_used = 0;  // of the chain that gives the pointer

    bool is_at_leaf() const { return !has_all_vertices && is_leaf(type); }
  };

  void consider(const Port& port) {
    const Decorations own = decorations_of(port.variable);
    if (!own.location || is_leaf(port.type)) return;
    const char* obstacle = nullptr;
    if (location_count(port.type) > kMaxLocations) obstacle = "its locations are not known";
    if (own.qualifiers & kUnmodelled) obstacle = "it has a decoration that is not modelled";
    if ((own.qualifiers & kCaptured) || has_captured_blocks(port.type))
      obstacle = "transform feedback captures it";
    if (port.variable->arg_count) obstacle = "it has an initializer";
    if (!obstacle)
      positions_.set(port.variable, {uint32_t(wholes_.size()), port.type, port.is_arrayed});
    wholes_.push_back({port, obstacle});
  }

  Position member(Position at, uint32_t index) const {
    at.type = at.type->arg(0);
    at.first_leaf += index * leaf_count(at.type);
    return at;
  }
  static Position vertex(Position at, Inst* index) {
    at.has_all_vertices = false;
    at.vertex = index;
    return at;
  }

  /// Null for a pointer that has reached a leaf, and for any other value.
  const Position* above_leaves(const Inst* pointer) const {
    const Position* at = positions_.find(pointer);
    return at && !at->is_at_leaf() ? at : nullptr;
  }

  void follow(Inst* chain) {
    if (!derives(chain) || !above_leaves(chain->arg(0))) return;
    Position at = *above_leaves(chain->arg(0));
    for (at.args_used = 1; at.args_used < chain->arg_count && !at.is_at_leaf(); ++at.args_used) {
      Inst* index = chain->arg(at.args_used);
      if (at.has_all_vertices) {
        at = vertex(at, index);
        continue;
      }
      const std::optional<uint32_t> constant = member_index(at.type, index);
      if (!constant) wholes_[at.whole].obstacle = "an index is no constant, or is out of bounds";
      at = member(at, constant.value_or(0));
    }
    positions_.set(chain, at);
  }

  void check(const Inst* inst) {
    for (size_t i = 0; i < inst->arg_count && !inst->is(kDebug); ++i) {
      const Position* at = above_leaves(inst->arg(i));
      if (!at || (i == 0 && derives(inst))) continue;
      const Inst* type = type_at(*at);
      const bool is_access = i == 0 && (inst->op == Op::Load || inst->op == Op::Store);
      const uint64_t vertices = at->has_all_vertices ? member_count(type) : 1;
      if (!is_access || type->has(kStorageOnly) || vertices == 0 || vertices > kMaxArgs ||
          !context_.afford(vertices * leaf_count(at->type)))
        wholes_[at->whole].obstacle = "it is used as a whole";
    }
  }

  void add_leaves(const Port& port, Inst* type, const std::string& suffix) {
    if (!is_leaf(type)) {
      for (uint32_t i = 0; i < member_count(type); ++i)
        add_leaves(port, type->arg(0), concat(suffix, '[', i, ']'));
      return;
    }
    std::vector<Inst*>& leaves = leaves_[port.variable];
    const uint32_t location =
        *decorations_of(port.variable).location + uint32_t(leaves.size()) * location_count(type);
    if (port.is_arrayed) type = opt::array_like(module_, pointee_of(port.variable), type);
    leaves.push_back(opt::add_part(module_, port.variable, type, suffix));
    opt::set_parameter(leaves.back(), Decoration::Location, location);
  }

  bool is_split(const Position* at) const { return at && !wholes_[at->whole].obstacle; }

  void rewrite(Inst* inst) {
    const auto goes = [&](const Inst* arg) { return is_split(above_leaves(arg)); };
    if (inst->is(kDebug) && any_of(inst->args(), goes)) return erase(inst);
    if (!goes(inst->arg(0))) return;
    if (inst->op == Op::Load) return replace(inst, load(inst, *positions_.find(inst->arg(0))));
    if (inst->op == Op::Store) {
      store(inst, *positions_.find(inst->arg(0)), inst->arg(1));
      return erase(inst);
    }
    const Position at = *positions_.find(inst);
    if (!at.is_at_leaf()) return erase(inst);
    std::vector<Inst*> args = {leaf(at)};
    if (at.vertex) args.push_back(at.vertex);
    args.insert(args.end(), inst->args().begin() + at.args_used, inst->args().end());
    if (args.size() == 1 && inst->type == args[0]->type) return replace(inst, args[0]);
    module_.set_args(inst, Insts(args));
  }

  Inst* leaf(const Position& at) { return leaves_[wholes_[at.whole].port.variable][at.first_leaf]; }

  Inst* type_at(const Position& at) const {
    return at.has_all_vertices ? pointee_of(wholes_[at.whole].port.variable) : at.type;
  }
  Position part(const Position& at, uint32_t index) {
    return at.has_all_vertices ? vertex(at, module_.uint_constant(index)) : member(at, index);
  }

  /// A copy of a load or a store, which touches one leaf.
  Inst* access_leaf(Inst* access, const Position& at) {
    Inst* copy = module_.clone(access);
    copy->set_arg(0, opt::make_chain(module_, access, leaf(at), {&at.vertex, at.vertex ? 1u : 0u}));
    return access->block->insert(access, copy);
  }

  Inst* load(Inst* original, const Position& at) {
    if (at.is_at_leaf()) {
      Inst* value = access_leaf(original, at);
      value->type = at.type;
      return value;
    }
    std::vector<Inst*> parts;
    for (uint32_t i = 0; i < member_count(type_at(at)); ++i)
      parts.push_back(load(original, part(at, i)));
    Inst* value = module_.insert(original, Op::CompositeConstruct, type_at(at), Insts(parts));
    value->set(original->flags & (kRelaxedPrecision | kNonUniform));
    return value;
  }

  void store(Inst* original, const Position& at, Inst* value) {
    if (at.is_at_leaf()) return access_leaf(original, at)->set_arg(1, value);
    for (uint32_t i = 0; i < member_count(type_at(at)); ++i) {
      const Position inner = part(at, i);
      store(original, inner,
            module_.insert(original, Op::CompositeExtract, type_at(inner), {value}, {i}));
    }
  }

  opt::Context& context_;
  Module& module_;
  std::vector<Whole> wholes_;
  InstMap<Position> positions_{module_, context_.scratch};
  opt::Replacements leaves_;
};

}  // namespace
}  // namespace spry::pipeline

bool spry::opt::split_interface_variables(Context& context) {
  return context.is_fully_known("split inputs and outputs") &&
         pipeline::InterfaceSplitter(context).run();
}
