// Folds the declarations, marks what the roots need, and copies that out. A function is looked at
// when it is first found to be live, so every step costs in proportion to what survives.
#include "specialize/prune.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/strings.hpp"

namespace spry::specialize {
namespace {

/// The output grows by this much more than it must, as far as that needs no allocation.
constexpr size_t kGrowthWords = 256;

/// Its interface does not keep variables alive; Form::roots has those that must stay.
bool is_entry_point(const Node& node) {
  return node.op == Op::EntryPoint && !node.has(Node::kUnknown);
}

}  // namespace

Result<void> Pruner::run(const Form& form, Values values, std::span<const KnownBytes> known,
                         std::vector<uint32_t>& out) {
  form_ = &form;
  known_ = known;
  left_out_ = options_.strip_debug ? Node::kDebug : 0;
  declared_.assign(form.declarations / 64 + 1, 0);
  if (first_waiter_.size() < form.nodes.size()) first_waiter_.resize(form.nodes.size());
  waiters_.resize(1);
  descriptions_.clear();
  functions_.clear();
  runs_.clear();

  variant_.begin(form);
  fold_declarations(variant_, values);

  const OptimizerOptions& keep = options_.optimizer;
  live_ = variant_.slot(0).mark = variant_.epoch() + kLive;
  work_end_ = work_.data();
  make_room_for_work();
  mark_roots(form.roots);
  if (keep.preserve_interface) mark_roots(form.interface);
  if (keep.preserve_bindings) mark_roots(form.bindings);
  if (keep.preserve_spec_constants) mark_unset_constants();
  propagate_all();
  forget_the_dead();

  if (Result<void> checked = check_array_lengths(); !checked) return checked;
  if (Result<void> checked = check_array_limits(); !checked) return checked;
  if (variant_.id_bound() > keep.max_id_bound) {
    return make_error(ErrorCode::Limit, "the result needs ", variant_.id_bound(),
                      " ids, which is over the limit of ", keep.max_id_bound);
  }

  out_ = &out;
  at_ = out.data();
  end_ = at_ + out.size();
  append(form.words.data(), binary::kHeaderWords)[3] = uint32_t(variant_.id_bound());
  write_declarations();
  std::sort(functions_.begin(), functions_.end(),
            [](const LiveFunction& a, const LiveFunction& b) { return a.index < b.index; });
  for (const LiveFunction& function : functions_) {
    for (uint32_t i = function.first_run; i < function.end_run; ++i) write_live(runs_[i]);
  }
  write_live(Run(form.nodes).subspan(form.trailer));
  out.resize(size_t(at_ - out.data()));
  return {};
}

/// A node is pushed once. Call this when some have been made.
void Pruner::make_room_for_work() {
  if (work_.size() >= variant_.node_count()) return;
  const ptrdiff_t waiting = work_end_ - work_.data();
  work_.resize(2 * size_t{variant_.node_count()});
  work_end_ = work_.data() + waiting;
}

[[gnu::always_inline]] inline void Pruner::mark(const Node& node) {
  uint32_t& state = variant_.slot(node.index).mark;
  if (state >= live_) return;
  if (state == live_ - kLive + kAwaited) [[unlikely]]
    woken_.push_back(node.index);
  state = uint32_t(live_);
  *work_end_++ = &node;
}

/// Marks an operand, and gives whether it has been replaced.
[[gnu::always_inline]] inline bool Pruner::use(uint32_t index) {
  if (is_live(index)) return false;  // what has been replaced is never marked
  const Node& node = variant_.now(index);
  mark(node);
  return node.index != index;
}

void Pruner::mark_roots(std::span<const uint32_t> roots) {
  for (const uint32_t index : roots) {
    if (!form_->nodes[index].has(left_out_)) use(index);
  }
}

void Pruner::mark_unset_constants() {
  for (const uint32_t index : form_->folds) {
    const Node& node = variant_.now(index);
    if (node.op >= Op::SpecConstantTrue && node.op <= Op::SpecConstant) mark(node);
  }
}

inline void Pruner::list_declaration(const Node& node) {
  declared_[node.index / 64] |= uint64_t{1} << node.index % 64;
}

inline void Pruner::mark_notes(const Node& node) {
  const unsigned unwanted = left_out_ | (node.has(Node::kConstant) ? Node::kSpecId : 0);
  for (uint32_t at = node.notes; at; at = form_->nodes[at].link) {
    const Node& note = form_->nodes[at];
    if (note.has(unwanted)) continue;
    if (note.ref_count) {
      mark(note);
    } else {
      list_declaration(note);
    }
  }
}

[[gnu::always_inline]] inline void Pruner::propagate(const Node& node) {
  if (node.index < form_->declarations) list_declaration(node);
  if (node.notes) mark_notes(node);
  if (is_entry_point(node)) return;
  if (node.has(Node::kDescribes)) [[unlikely]]
    return describe(node);
  if (node.op == Op::Function) enter(node.link);

  bool patched = use(node.type);
  for (const Ref ref : node.operands()) patched |= use(ref.node);
  if (patched) variant_.slot(node.index).mark = variant_.epoch() + kPatched;

  while (!woken_.empty()) {
    const uint32_t first = first_waiter_[woken_.back()];
    woken_.pop_back();
    for (uint32_t at = first; at; at = waiters_[at].next) mark(*waiters_[at].node);
  }
}

void Pruner::propagate_all() {
  while (work_end_ != work_.data()) propagate(**--work_end_);
}

/// Marks the operands of debug information, but for the variables and functions.
void Pruner::describe(const Node& node) {
  use(node.type);
  for (const Ref ref : node.operands()) {
    if (!is_variable_or_function(form_->nodes[ref.node])) use(ref.node);
  }
  variant_.slot(node.index).mark = variant_.epoch() + kPatched;
  descriptions_.push_back(&node);
}

void Pruner::forget_the_dead() {
  for (const Node* description : descriptions_) {
    for (const Ref ref : description->operands()) {
      const Node& named = form_->nodes[ref.node];
      if (!is_variable_or_function(named) || is_live(ref.node)) continue;
      variant_.replace(named, form_->nodes[form_->debug_info_none]);
      use(form_->debug_info_none);
    }
  }
  propagate_all();
}

void Pruner::enter(uint32_t function) {
  const auto first_run = uint32_t(runs_.size());
  flow_.run(form_->functions[function], known_, runs_);
  make_room_for_work();
  functions_.push_back({function, first_run, uint32_t(runs_.size())});
  for (const Run run : std::span(runs_).subspan(first_run)) {
    for (const Node& node : run) {
      if (!node.has(Node::kRoot | Node::kWaits) || node.has(left_out_)) continue;
      if (node.has(Node::kRoot)) {
        mark(node);
      } else {
        wait(node);
      }
    }
  }
}

void Pruner::wait(const Node& node) {
  const uint32_t awaited = variant_.now(node.link).index;
  // Debug information may keep a constant alive, but no code.
  if (is_live(awaited) || awaited >= form_->trailer ||
      (awaited < form_->declarations && !is_variable_or_function(form_->nodes[awaited])))
    return mark(node);
  uint32_t& state = variant_.slot(awaited).mark;
  const bool is_first = state != variant_.epoch() + kAwaited;
  waiters_.push_back({&node, is_first ? 0 : first_waiter_[awaited]});
  first_waiter_[awaited] = uint32_t(waiters_.size() - 1);
  state = variant_.epoch() + kAwaited;
}

Result<void> Pruner::check_array_lengths() {
  for (const uint32_t index : form_->sized_arrays) {
    if (!is_live(index)) continue;
    const Node& length = variant_.arg(form_->nodes[index], 1);
    const Node& type = variant_.type(length);
    const std::optional<uint64_t> bits = variant_.scalar_bits(length);
    if (!bits || type.op != Op::TypeInt) continue;
    const int64_t value = ir::sign_extend(*bits, type.words[2]);
    if (value == 0 || (type.words[3] && value < 0))
      return make_error(ErrorCode::Argument,
                        "these values give an array that is in use the length ", value);
  }
  return {};
}

Result<void> Pruner::check_array_limits() {
  for (const FlatLimit& flat : form_->array_limits) {
    if (!is_live(flat.type)) continue;
    uint64_t lengths[analysis::ArrayLimit::kMaxArrays] = {};
    for (size_t i = 0; i < flat.lengths.size(); ++i)
      lengths[i] = variant_.scalar_bits(variant_.now(flat.lengths[i])).value_or(0);
    if (Result<void> fits = flat.limit.check(lengths); !fits) return fits;
  }
  return {};
}

void Pruner::grow_output(size_t count) {
  const auto written = size_t(at_ - out_->data());
  out_->resize(std::clamp(out_->capacity(), written + count, written + count + kGrowthWords));
  at_ = out_->data() + written;
  end_ = out_->data() + out_->size();
}

/// Gives where the words went.
[[gnu::always_inline]] inline uint32_t* Pruner::append(const uint32_t* words, size_t count) {
  if (count + kShortWords > size_t(end_ - at_)) [[unlikely]]
    grow_output(count + kShortWords);
  uint32_t* at = std::exchange(at_, at_ + count);
  std::memcpy(at, words, 4 * kShortWords);
  if (count > kShortWords) std::memcpy(at, words, 4 * count);
  return at;
}

[[gnu::always_inline]] inline void Pruner::write(const Node& node) {
  uint32_t* words = append(node.words, node.length());
  if (variant_.slot(node.index).mark != live_ - kLive + kPatched) return;
  if (node.type) words[1] = variant_.type(node).id;
  for (const Ref ref : node.operands()) {
    if (!is_live(ref.node)) words[ref.offset] = variant_.now(ref.node).id;
  }
}

void Pruner::write_entry_point(const Node& node) {
  uint32_t* words = append(node.words, node.length());
  size_t length = node.length() - (node.ref_count - 1u);
  for (const Ref ref : node.operands().subspan(1)) {
    if (is_live(ref.node)) words[length++] = node.words[ref.offset];
  }
  words[0] = binary::first_word(Op::EntryPoint, length);
  at_ -= node.length() - length;
}

void Pruner::write_declarations() {
  const std::span<Node* const> made = variant_.declarations();
  size_t next = 0;
  uint32_t next_place = 0;
  const auto write_made_before = [&](uint32_t index) {
    for (; next < made.size() && made[next]->link <= index; ++next) {
      if (is_live(made[next]->index)) write(*made[next]);
    }
    next_place = next < made.size() ? made[next]->link : UINT32_MAX;
  };
  for (size_t i = 0; i < declared_.size(); ++i) {
    for (uint64_t bits = declared_[i]; bits; bits &= bits - 1) {
      const Node& node = form_->nodes[64 * i + size_t(std::countr_zero(bits))];
      if (node.index >= next_place) write_made_before(node.index);
      if (is_entry_point(node)) {
        write_entry_point(node);
      } else {
        write(node);
      }
    }
  }
  write_made_before(form_->declarations);
}

void Pruner::write_live(Run run) {
  for (const Node& node : run) {
    if (is_live(node.index)) write(variant_.now(node.index));
  }
}

}  // namespace spry::specialize
