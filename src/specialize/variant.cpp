#include "specialize/variant.hpp"

#include <algorithm>

#include "ir/types.hpp"

namespace spry::specialize {
namespace {

/// Aggregate constants may have this many members in all, and this many for each word of the input.
constexpr uint64_t kBaseMembers = 1 << 18;
constexpr uint64_t kMembersPerWord = 4;

uint32_t result_offset(const Node& node) { return node.type ? 2 : 1; }

}  // namespace

bool same_declaration(const Node& a, const Node& b) {
  const uint32_t rest = result_offset(a) + 1;
  return a.words[0] == b.words[0] && a.type == b.type &&
         std::equal(a.words + rest, a.words + a.length(), b.words + rest);
}

uint64_t hash_declaration(const Node& node) {
  return hash_words(binary::Words(node.words, node.length()).subspan(result_offset(node) + 1),
                    uint64_t{node.type} << 32 | node.words[0]);
}

void Variant::begin(const Form& form) {
  form_ = &form;
  nodes_ = form.nodes.data();
  if (epoch_ > UINT32_MAX - 2 * kEpochStep) {
    epoch_ = 0;
    slots_.clear();
  }
  epoch_ += kEpochStep;
  slot_count_ = uint32_t(form.nodes.size());
  if (slots_.size() < slot_count_) slots_.resize(slot_count_);
  // Room for as many as ever, within what a run of this size should spend on clearing.
  index_.reset(std::max(index_.size() + 1, std::min<size_t>(entries_.capacity(), slot_count_)));
  arena_.reset();
  id_bound_ = form.header.bound;
  budget_ = kBaseMembers + kMembersPerWord * form.words.size();
  declarations_.clear();
  entries_.clear();
}

uint32_t* Variant::allocate_words(size_t count) {
  return static_cast<uint32_t*>(arena_.allocate(4 * std::max(count, kShortWords)));
}

/// In no table yet. `id` is zero if it has no result.
Node& Variant::make(Op op, const Node* type, uint32_t id, Nodes args, ir::Span<uint32_t> literals) {
  const size_t length = 1 + (type != nullptr) + (id != 0) + args.size() + literals.size();
  uint32_t* words = allocate_words(length);
  auto* refs = static_cast<Ref*>(arena_.allocate(sizeof(Ref) * args.size()));
  Node& node = *arena_.make<Node>();
  node = {.words = words, .refs = refs, .id = id, .type = type ? type->index : 0, .op = op};
  node.ref_count = uint16_t(args.size());

  uint32_t at = 0;
  words[at++] = binary::first_word(op, length);
  if (type) words[at++] = type->id;
  if (id) words[at++] = id;
  for (const Node* arg : args) {
    *refs++ = {arg->index, at};
    words[at++] = arg->id;
  }
  std::copy(literals.begin(), literals.end(), words + at);
  return node;
}

/// With words of its own, in which the operands are as they are now.
Node& Variant::copy(const Node& node) {
  uint32_t* words = allocate_words(node.length());
  std::copy_n(node.words, node.length(), words);
  for (const Ref ref : node.operands()) {
    if (ref.node) words[ref.offset] = now(ref.node).id;
  }
  Node& result = *arena_.make<Node>() = node;
  result.words = words;
  return result;
}

void Variant::add_slot(Node& node) {
  node.index = slot_count_++;
  if (slots_.size() < slot_count_) slots_.emplace_back();
  replace(node, node);
}

void Variant::declare(Node& node) {
  add_slot(node);
  node.link = position_;
  declarations_.push_back(&node);
}

void Variant::rewrite(const Node& node, Op op, Nodes args, ir::Span<uint32_t> literals) {
  Node& made = make(op, &type(node), node.id, args, literals);
  made.index = node.index;
  made.notes = node.notes;
  made.flags = node.flags;
  replace(node, made);
}

const Node& Variant::statement(Op op, Nodes args, ir::Span<uint32_t> literals) {
  Node& node = make(op, nullptr, 0, args, literals);
  node.set(Node::kRoot);
  add_slot(node);
  return node;
}

const Node& Variant::find_or_add(const Node& form, const Node& node) {
  const uint64_t hash = hash_declaration(form);
  const auto is_scalar = [&](uint32_t index) { return same_declaration(nodes_[index], form); };
  if (const uint32_t index = form_->scalars.find(hash, is_scalar)) return nodes_[index];
  const uint32_t row = index_.intern(hash, uint32_t(entries_.size() + 1), [&](uint32_t other) {
    return same_declaration(*entries_[other - 1].form, form);
  });
  if (row > entries_.size()) entries_.push_back({&form, &node});
  return *entries_[row - 1].node;
}

const Node& Variant::intern(Op op, const Node* type, Nodes args, ir::Span<uint32_t> literals) {
  // A run whose ids pass the limit fails, so this one need only not be zero.
  Node& made = make(op, type, uint32_t(std::min<uint64_t>(id_bound_, UINT32_MAX)), args, literals);
  const Node& found = find_or_add(made, made);
  if (&found != &made) return found;
  ++id_bound_;
  if (type) made.set(Node::kConstant);
  declare(made);
  return made;
}

const Node& Variant::intern_type(const Node& type) { return find_or_add(copy(type), type); }

void Variant::become(const Node& node, const Node& constant) {
  Node* heir = nullptr;
  if (node.has(Node::kKeepsId)) {
    declare(*(heir = &copy(constant)));
  } else if (!node.has(Node::kDecorated) && !declarations_.empty() &&
             declarations_.back() == &constant && constant.link == position_) {
    heir = declarations_.back();  // it is new, so nothing names it yet
    --id_bound_;
  }
  if (heir) {
    // The words of a node that this run has made are its own.
    const_cast<uint32_t*>(heir->words)[result_offset(*heir)] = heir->id = node.id;
    heir->notes = node.notes;
  }
  replace(node, heir ? *heir : constant);
}

bool Variant::shape_of(const Node& type, ir::Constant& shape) const {
  const bool is_vector = type.op == Op::TypeVector;
  const Node& scalar = is_vector ? arg(type, 0) : type;
  if (is_vector && type.words[3] - 1 >= ir::kMaxLanes) return false;
  shape.lanes = uint8_t(is_vector ? type.words[3] : 1);
  if (scalar.op == Op::TypeBool) return shape.type = {ir::ScalarType::Bool, 1}, true;
  if (scalar.op != Op::TypeInt && scalar.op != Op::TypeFloat) return false;
  shape.type = ir::ScalarType::of(scalar.op, scalar.words[2], scalar.length() != 3);
  return scalar.words[2] - 1 < 64;
}

std::optional<uint64_t> Variant::scalar_bits(const Node& value) const {
  if (!value.has(Node::kConstant)) return std::nullopt;
  const Node& of = type(value);
  if (of.op == Op::TypeBool) return value.op == Op::ConstantTrue;
  if ((of.op != Op::TypeInt && of.op != Op::TypeFloat) || of.words[2] > 64) return std::nullopt;
  return (value.word(3) | uint64_t{value.word(4)} << 32) & ir::all_ones(of.words[2]);
}

const Node& Variant::scalar(const Node& type, uint64_t bits) {
  if (type.op == Op::TypeBool)
    return intern(bits ? Op::ConstantTrue : Op::ConstantFalse, &type, {});
  const uint32_t width = type.word(2);
  bits &= ir::all_ones(width);
  if (type.op == Op::TypeInt && type.words[3]) bits = uint64_t(ir::sign_extend(bits, width));
  const uint32_t words[] = {uint32_t(bits), uint32_t(bits >> 32)};
  return intern(Op::Constant, &type, {}, binary::Words(words, width > 32 ? 2 : 1));
}

uint64_t Variant::member_count(const Node& type) const {
  switch (type.op) {
    case Op::TypeVector:
    case Op::TypeMatrix: return type.words[3];
    case Op::TypeStruct: return type.ref_count;
    case Op::TypeVectorIdEXT:
    case Op::TypeArray: return scalar_bits(arg(type, 1)).value_or(0);
    default: return 0;
  }
}

std::span<const Node*> Variant::members(uint64_t count) {
  if (count > ir::kMaxArgs || count > budget_) return {};
  budget_ -= count;
  return scratch(count);
}

}  // namespace spry::specialize
