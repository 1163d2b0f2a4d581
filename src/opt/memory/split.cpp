// Scalar replacement of aggregates (SROA). Splits a struct or array variable into one for each
// member that is accessed. A partial access passes to its member with a shorter path. A whole load
// becomes a construct of loads, and a whole store becomes stores of extracts.
#include "ir/debug.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// The work may be this many times the accesses, plus a constant. That keeps it linear.
constexpr uint64_t kWorkPerAccess = 16;
constexpr uint64_t kFreeWork = 512;
constexpr uint32_t kMaxIdleMembers = 16;
constexpr uint8_t kMaxIdleSplits = 2;

/// Whether splitting is possible, and of use. Sets `idle` if no access is partial.
bool should_split(Context& context, const Local& local, bool& idle) {
  const uint32_t members = is_aggregate(local.type()) ? member_count(local.type()) : 0;
  if (members == 0 || members > kMaxArgs || local.accesses.empty()) return false;
  const uint32_t limit =
      context.on(Pass::ReplaceScalars) ? context.setting(context.options.split_limits, 0u) : 0;
  if (limit != 0 && members > limit) return false;
  if (local.initializer() && !constant_member(context.module, local.initializer(), 0)) return false;
  uint64_t whole = 0;
  uint64_t stores = local.initializer() != nullptr;
  uint64_t partial_stores = 0;
  bool constant_paths = true;
  for (const Access& access : local.accesses) {
    whole += access.path.empty();
    stores += access.is_store();
    if (access.path.empty()) continue;
    partial_stores += access.is_store();
    if (!member_index(local.type(), access.path[0]->resolved())) return false;
    for (Inst* index : access.path) constant_paths &= index->resolved()->is(kConstant);
  }
  if (traces_resources(context) && !is_plain_data(local.type()) &&
      !local.type()->has(kStorageOnly)) {
    return context.afford(members * whole);  // it holds resources
  }
  // A variable that is set once, whole, is better off as one value, or as a copy of its source.
  if (stores <= 1 && partial_stores == 0 && context.on(Pass::PromoteVariables) && constant_paths &&
      is_plain_data(local.type())) {
    return false;
  }
  idle = whole == local.accesses.size();
  if (idle && (members > kMaxIdleMembers || local.idle_splits >= kMaxIdleSplits)) return false;
  if (members * std::max<uint64_t>(whole, 1) <= kWorkPerAccess * local.accesses.size() + kFreeWork)
    return true;
  context.remark(local.variable, "not split: it has ", members, " members and is copied whole ",
                 whole, " times");
  return false;
}

class Splitter {
 public:
  Splitter(Context& context, const Local& local, Vec<Local*>& work, bool idle)
      : module_(context.module),
        scratch_(context.scratch),
        local_(local),
        work_(work),
        members_(scratch_.array<Local*>(member_count(local.type()))),
        idle_(idle) {}

  void run() {
    for (const Access& access : local_.accesses) {
      if (!access.path.empty()) {
        // The access may have said how aligned the variable is.
        if (!access.is_in_place()) {
          access.inst->literal_count = 0;
          access.inst->arg_count = 1 + access.is_store();
        }
        member(*member_index(local_.type(), access.path[0]->resolved()))
            .accesses.push_back({access.inst, access.path.subspan(1)});
      } else if (access.is_store()) {
        split_store(access.inst);
      } else {
        split_load(access.inst);
      }
    }
    local_.erase_variable();
  }

 private:
  Local& member(uint32_t index) {
    if (members_[index]) return *members_[index];
    Inst* type = module_.pointer_type(StorageClass::Function, member_type(local_.type(), index));
    Inst* variable = module_.make(Op::Variable, type, {}, {uint32_t(StorageClass::Function)});
    variable->set(local_.variable->flags & (kRelaxedPrecision | kTemporary));
    variable->location = local_.variable->location;
    Inst* initial =
        local_.initializer() ? constant_member(module_, local_.initializer(), index) : nullptr;
    if (initial && initial->op != Op::Undef) module_.set_args(variable, {initial});
    Local* part = new (scratch_.allocate(sizeof(Local))) Local(variable, scratch_);
    part->is_member = true;
    part->idle_splits = idle_ ? local_.idle_splits + 1 : 0;
    if (!local_.declares.empty())
      part->declares.push_back(declare_part(local_.declares[0], variable, index));
    return *(members_[index] = work_.push_back(part));
  }

  Inst* declare_part(Inst* declare, Inst* variable, uint32_t index) {
    Vec<Inst*> args(scratch_);
    args.append(Insts(declare->args()));
    args[kDebugValue] = variable;
    args.push_back(module_.uint_constant(index));
    Inst* part = declare->block->insert(declare, module_.clone(declare));
    module_.set_args(part, Insts(args));
    return part;
  }

  void split_load(Inst* load) {
    const std::span<Inst*> values = scratch_.array<Inst*>(members_.size());
    for (uint32_t i = 0; i < members_.size(); ++i) {
      Local& part = member(i);
      values[i] = module_.insert(load, Op::Load, part.type(), {part.variable});
      part.accesses.push_back({values[i], {}});
    }
    module_.rewrite(load, Op::CompositeConstruct, Insts(values));
  }

  void split_store(Inst* store) {
    for (uint32_t i = 0; i < members_.size(); ++i) {
      Local& part = member(i);
      Inst* whole = store->arg(1);
      Inst* value = whole->op == Op::Undef ? constant_member(module_, whole, i) : nullptr;
      if (!value) value = module_.insert(store, Op::CompositeExtract, part.type(), {whole}, {i});
      part.accesses.push_back(
          {module_.insert(store, Op::Store, nullptr, {part.variable, value}), {}});
    }
    erase(store);
  }

  Module& module_;
  Arena& scratch_;
  const Local& local_;
  Vec<Local*>& work_;
  std::span<Local*> members_;
  bool idle_;
};

}  // namespace

bool split_local(Context& context, const Local& local, Vec<Local*>& work) {
  bool idle = false;
  if (!should_split(context, local, idle) || !context.fuel.spend()) return false;
  Splitter(context, local, work, idle).run();
  return true;
}

}  // namespace spry::opt
