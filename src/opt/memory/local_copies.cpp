// Copy propagation for two more kinds of array that is set once and then indexed at run time: a
// copy of another local variable, which inlining makes of a parameter, and the array of structs
// that DXC builds from a stage's arrays of inputs.
#include "analysis/pointers.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

constexpr size_t kMaxSourcesSearched = 64;
constexpr size_t kMaxSourceAccesses = 256;
constexpr size_t kMaxInputs = 32;

std::span<const Access> loads_of(const Local& copy) {
  return std::span<const Access>(copy.accesses).subspan(1);
}

/// The index of the last block that may run between `load` and a read of the copy.
uint32_t end_of_reads(const Inst* load, const Local& copy) {
  uint32_t end = load->block->index;
  for (const Access& read : loads_of(copy)) {
    Block* block = read.inst->block;
    if (block->index <= end) continue;
    end = block->index;
    for (const Block* loop = block->own_loop(); loop && loop->index > load->block->index;
         loop = loop->loop)
      end = loop->merge_block()->index - 1;
  }
  return end;
}

bool keeps_its_value(const Local& source, const Inst* load, uint32_t end) {
  bool is_past_load = false;
  for (const Access& access : source.accesses) {
    is_past_load |= access.inst == load;
    const Block* block = access.inst->block;
    const bool is_later = block == load->block ? is_past_load : block->index > load->block->index;
    if (access.is_store() && is_later && block->index <= end) return false;
  }
  return is_past_load;
}

bool read_from_local(Context& context, const Local& copy, std::span<Local* const> locals) {
  const Inst* store = copy.accesses[0].inst;
  const Inst* load = store->arg(1);
  if (load->block != store->block || !load->block->function->structured) return false;
  const Inst* variable = analysis::root_of(load->arg(0));
  const auto found = std::find_if(locals.begin(), locals.end(),
                                  [&](const Local* local) { return local->variable == variable; });
  if (found == locals.end() || *found == &copy || (*found)->accesses.size() > kMaxSourceAccesses ||
      !keeps_its_value(**found, load, end_of_reads(load, copy)) || !context.fuel.spend())
    return false;
  for (const Access& read : loads_of(copy)) {
    context.module.rewrite(read.inst, Op::Load,
                           {make_chain(context.module, read.inst, load->arg(0), read.path)});
  }
  (*found)->escapes = true;  // its list of loads is no longer complete
  return true;
}

/// The array of inputs whose elements are this member of each struct in `array`, or null.
Inst* input_behind(const Module& module, const Inst* array, uint32_t member) {
  const Inst* load = array->arg(0)->arg(member)->arg(0);
  if (load->op != Op::Load || load->arg(0)->op != Op::Variable ||
      storage_of(load->arg(0)) != StorageClass::Input || load->type->op != Op::TypeArray ||
      !analysis::is_plain_access(module, load))
    return nullptr;
  for (uint32_t i = 0; i < array->arg_count; ++i) {
    const Inst* part = array->arg(i)->arg(member);
    if (array->arg(i)->op != Op::CompositeConstruct || part->op != Op::CompositeExtract ||
        part->arg(0) != load || part->literal_count != 1 || part->literal(0) != i)
      return nullptr;
  }
  return load->arg(0);
}

bool read_from_inputs(Context& context, const Local& copy) {
  const Inst* array = copy.accesses[0].inst->arg(1);
  const Inst* element = array->type->arg(0);
  if (array->type->op != Op::TypeArray || element->op != Op::TypeStruct ||
      array->arg_count > kMaxInputs)
    return false;
  Vec<Inst*> inputs(context.scratch);
  for (const Access& read : loads_of(copy)) {
    const std::optional<uint32_t> member =
        read.path.size() < 2 ? std::nullopt : member_index(element, read.path[1]->resolved());
    if (!member || !inputs.push_back(input_behind(context.module, array, *member))) return false;
  }
  if (!context.fuel.spend()) return false;
  Vec<Inst*> path(context.scratch);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Access& read = loads_of(copy)[i];
    path.clear();
    path.push_back(read.path[0]);
    path.append(read.path.subspan(2));
    context.module.rewrite(read.inst, Op::Load,
                           {make_chain(context.module, read.inst, inputs[i], Insts(path))});
  }
  return true;
}

}  // namespace

bool propagate_local_copies(Context& context, std::span<Local* const> locals) {
  bool changed = false;
  for (Local* copy : locals) {
    if (copy->escapes || copy->accesses.empty() || !is_plain_data(copy->type()) ||
        !is_set_first(*copy) ||
        any_of(loads_of(*copy), [](const Access& read) { return read.inst->op != Op::Load; }))
      continue;
    Inst* store = copy->accesses[0].inst;
    const Op op = store->arg(1)->op;
    const auto sources = locals.first(std::min(locals.size(), kMaxSourcesSearched));
    if (op == Op::Load ? read_from_local(context, *copy, sources)
                       : op == Op::CompositeConstruct && read_from_inputs(context, *copy)) {
      erase(store);
      copy->erase_variable();
      copy->escapes = changed = true;
    }
  }
  return changed;
}

}  // namespace spry::opt
