// Loads of each member of a composite become one load, where the first of them was. Stores become
// one store, where the last was. The same bytes are read and written, so no race is new. A group of
// accesses stays open until it is complete, or something that it may not move past comes.
#include "opt/memory/locals.hpp"
#include "opt/vectors/vectorizer.hpp"

namespace spry::opt {
namespace {

using namespace ir;
using analysis::Region;

/// The type of the composite of which the access takes one member, if it may be accessed whole.
Inst* parent_type(const Inst* access) {
  const Inst* chain = access->arg(0);
  if (!chain->is(kChain) || chain->arg_count < 2 || access->literal_count) return nullptr;
  Inst* type = type_at(pointee_of(chain->arg(0)), chain->args().subspan(1, chain->arg_count - 2u));
  if (type->has(kBlock | kBufferBlock) || member_count(type) - 2 > kMaxLanes - 2 ||
      ((chain->flags | access->flags) & kSpecialFlags) || !is_plain_data(type))
    return nullptr;
  if (type->op == Op::TypeStruct) return access->op == Op::Load ? type : nullptr;
  // Drivers and cross-compilers take a stage's arrays apart, by vertex or by built-in.
  const StorageClass storage = storage_of(chain);
  if (is_array(type) && (storage == StorageClass::Input || storage == StorageClass::Output))
    return nullptr;
  return is_scalar(type->arg(0)) ? type : nullptr;
}

bool are_siblings(const Inst* a, const Inst* b) {
  return a->arg_count == b->arg_count &&
         same_items(a->args().first(a->arg_count - 1u), b->args().first(a->arg_count - 1u));
}

}  // namespace

void MemberAccesses::add(Inst* access) {
  Inst* pointer = access->arg(0);
  Inst* type = parent_type(access);
  if (!type && count_ == 0) return;
  const Region region = analysis::region_of(pointer);
  if (region == Region::Other || !analysis::is_plain_access(editor_.module, access))
    return interrupt();
  close_overlapping(access, region);
  const std::optional<uint32_t> index =
      type ? member_index(type, pointer->args().back()) : std::nullopt;
  if (!index) return;

  Group* group = std::find_if(groups_, groups_ + count_,
                              [&](const Group& open) { return takes(open, access); });
  if (group == groups_ + count_) {
    if (count_ == kMaxGroups) close(groups_);
    group = &groups_[count_++];
    group->first = access;
    group->type = type;
    group->region = region;
    group->missing = (1u << member_count(type)) - 1;
  }
  group->members[*index] = access;
  group->missing &= ~(1u << *index);
  if (group->missing) return;
  if (access->op == Op::Load) {
    join_loads(*group);
  } else {
    join_stores(*group, access);
  }
  close(group);
}

bool MemberAccesses::takes(const Group& group, const Inst* access) {
  const Inst* chain = access->arg(0);
  if (access->op != group.first->op || !parent_type(access) ||
      !are_siblings(chain, group.first->arg(0)))
    return false;
  const std::optional<uint32_t> index = member_index(group.type, chain->args().back());
  return index && (group.missing >> *index & 1);
}

void MemberAccesses::close(Group* group) {
  std::copy(group + 1, groups_ + count_, group);
  --count_;
}

void MemberAccesses::close_overlapping(const Inst* access, Region region) {
  for (size_t i = count_; i-- > 0;) {
    const Group& group = groups_[i];
    if (group.region != region || (access->op == Op::Load && group.first->op == Op::Load)) continue;
    Inst* chain = group.first->arg(0);
    if (analysis::may_alias(chain, access->arg(0), region, chain->arg_count - 2u) &&
        !takes(group, access))
      close(&groups_[i]);
  }
}

Inst* MemberAccesses::whole_pointer(const Group& group, Inst* position) {
  const Inst* chain = group.first->arg(0);
  if (chain->arg_count == 2) return chain->arg(0);
  return editor_.insert(position, Op::AccessChain,
                        editor_.module.pointer_type(storage_of(chain), group.type),
                        Insts(chain->args().first(chain->arg_count - 1u)));
}

void MemberAccesses::join_loads(const Group& group) {
  const Insts loads(group.members, member_count(group.type));
  editor_.count();
  // The extracts of a vector may yet become a shuffle, so for that a draw is enough.
  size_t freed = is_vector(group.type);
  bool is_relaxed = !is_aggregate(group.type);
  for (const Inst* load : loads) {
    freed += load->arg(0)->uses == 1;
    is_relaxed &= load->has(kRelaxedPrecision);
  }
  if (freed <= 1u + (group.first->arg(0)->arg_count > 2) || !editor_.begin()) return;
  Inst* whole =
      editor_.insert(group.first, Op::Load, group.type, {whole_pointer(group, group.first)}, {},
                     is_relaxed ? unsigned(kRelaxedPrecision) : 0);
  for (uint32_t i = 0; i < loads.size(); ++i)
    editor_.rewrite(loads[i], Op::CompositeExtract, {whole}, {i});
}

void MemberAccesses::join_stores(const Group& group, Inst* last) {
  const Insts stores(group.members, member_count(group.type));
  Inst* values[kMaxLanes];
  editor_.count();
  size_t freed = stores.size();
  for (size_t i = 0; i < stores.size(); ++i) {
    values[i] = stores[i]->arg(1);
    freed += stores[i]->arg(0)->uses == 1;
    // A rounding mode binds a conversion to its store.
    if (values[i]->has(kDecorated)) return;
    if (values[i]->type != group.type->arg(0) || may_spoil(values[i])) return;
  }
  if (freed <= 2u + (group.first->arg(0)->arg_count > 2) || !editor_.begin()) return;
  Inst* whole = gather(editor_, last, group.type, {values, stores.size()});
  const bool is_new = whole->block && whole->uses == 0;
  editor_.insert(last, Op::Store, nullptr, {whole_pointer(group, last), whole});
  for (Inst* store : stores) editor_.erase(store);
  if (is_new && whole->op == Op::CompositeConstruct) join_lanes(editor_, whole);
}

}  // namespace spry::opt
