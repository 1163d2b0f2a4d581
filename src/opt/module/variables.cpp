#include "opt/module/variables.hpp"

#include "ir/debug.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"

namespace spry::opt {

using namespace ir;

std::optional<uint32_t> parameter_of(const Inst* variable, Decoration kind) {
  const Inst* note = find_decoration(variable, kind);
  return note ? std::optional(note->literal(1)) : std::nullopt;
}

void set_parameter(Inst* variable, Decoration kind, uint32_t value) {
  for (const Inst* note = variable->annotations; note; note = note->next) {
    if (note->op == Op::Decorate && note->literal_count > 1 && Decoration(note->literal(0)) == kind)
      note->literals()[1] = value;
  }
}

void rename_copy(Module& module, Inst* copy, std::string_view suffix) {
  // A new note links to the rest of the shared list, until that is copied too.
  for (Inst** link = &copy->annotations; *link; link = &(*link)->next) {
    const Inst* note = *link;
    *link = note->op == Op::Name ? make_with_text(module, Op::Name, concat(text_of(note), suffix))
                                 : module.clone(note);
    (*link)->next = note->next;
  }
}

Inst* array_like(Module& module, const Inst* array, Inst* element) {
  Inst* type = array->op == Op::TypeArray
                   ? module.intern(Op::TypeArray, nullptr, {element, array->arg(1)})
                   : module.intern(Op::TypeRuntimeArray, nullptr, {element});
  type->set(array->flags & (kVolatile | kCoherent | kStorageOnly | kHoldsOpaque | kLacksNull));
  return type;
}

Inst* add_part(Module& module, const Inst* whole, Inst* type, std::string_view suffix) {
  Inst* variable = module.clone(whole);
  variable->type = module.pointer_type(storage_of(whole), type);
  rename_copy(module, variable, suffix);
  module.globals.push_back(variable);
  return variable;
}

void replace_variables(Context& context, const Replacements& parts) {
  Module& module = context.module;
  for (Inst* entry_point : module.entry_points) {
    std::vector<Inst*> args;
    for (Inst* arg : entry_point->args()) {
      const auto found = parts.find(arg);
      if (found == parts.end()) {
        args.push_back(arg);
      } else {
        args.insert(args.end(), found->second.begin(), found->second.end());
      }
    }
    if (args.size() > kMaxArgs) {
      context.refuse("cannot split variables: an entry point would list too many");
    } else {
      module.set_args(entry_point, Insts(args));
    }
  }
  const auto goes = [&](const Inst* inst) { return parts.count(inst) != 0; };
  for (Inst* inst : module.globals) {
    // A buffer may name its counter.
    remove_annotations(inst, [&](const Inst* note) { return goes(note->arg(0)); });
  }
  for (Inst* inst : module.globals) {
    if (!goes(inst)) continue;
    module.globals.remove(inst);
    forget_in_debug_info(module, inst);
  }
}

void erase_unused(Module& module, Insts candidates) {
  const uint32_t unused = module.new_mark();
  const auto use_operands = [](const Inst* inst) {
    for (Inst* arg : inst->each_arg()) arg->mark = 0;
  };
  for (Inst* inst : candidates) inst->mark = unused;
  std::vector<const Inst*> users;
  for_each_in_blocks(module, [&](const Inst* inst) {
    if (inst->mark != unused && !inst->is(kDebug)) users.push_back(inst);
  });
  for (const Inst* inst : users) use_operands(inst);
  for (const Inst* inst : reversed(candidates)) {
    if (inst->mark != unused) use_operands(inst);
  }
  const auto is_unused = [&](const Inst* inst) { return inst->mark == unused; };
  for_each_in_blocks(module, [&](Inst* inst) {
    if (is_unused(inst) || (inst->is(kDebug) && any_of(inst->args(), is_unused))) erase(inst);
  });
}

}  // namespace spry::opt
