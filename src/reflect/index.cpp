#include "reflect/index.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace spry::reflection {

Index::Index(Words all, uint32_t bound, Arena& scratch)
    : words(all),
      preamble(scratch),
      entry_points(scratch),
      unknown(scratch),
      types(scratch),
      variables(scratch),
      spec_constants(scratch),
      composites(scratch),
      scratch_(scratch),
      bound_(bound),
      dense_(scratch.array<Def>(std::min<size_t>(bound, all.size()))) {
  Vec<const uint32_t*> annotations(scratch);
  annotations.reserve(64);
  types.reserve(64);
  bool has_memory_model = false;
  bool needs_entry_point = true;
  Words rest = words.subspan(binary::kHeaderWords);
  while (!rest.empty() && binary::opcode_of(rest[0]) != Op::Function) {
    const Instruction inst = next(rest);
    switch (inst.op) {
      case Op::Capability:
        needs_entry_point &= Capability(inst.word(1)) != Capability::Linkage &&
                             Capability(inst.word(1)) != Capability::GraphARM;
        [[fallthrough]];
      case Op::Extension: preamble.push_back(inst); break;
      case Op::MemoryModel: has_memory_model = true; break;
      case Op::EntryPoint: entry_points.push_back(inst); [[fallthrough]];
      case Op::ConditionalEntryPointINTEL: needs_entry_point = false; break;
      case Op::ExecutionMode:
      case Op::ExecutionModeId:
      case Op::Name:
      case Op::MemberName:
      case Op::Decorate:
      case Op::DecorateId:
      case Op::MemberDecorate:
      case Op::MemberDecorateIdEXT:
      case Op::GroupDecorate:
      case Op::GroupMemberDecorate: annotations.push_back(inst.data); break;
      default: declare(inst);
    }
  }
  functions = rest;
  for (const uint32_t* at : reversed(annotations)) annotate(Instruction(at));
  if (has_memory_model && !needs_entry_point) return;
  fail({concat("truncated or malformed: there is no ",
               has_memory_model ? "OpEntryPoint, and no Linkage capability" : "OpMemoryModel"),
        words.size(), ErrorCode::Malformed});
}

void Index::declare(const Instruction& inst) {
  if (!grammar::find(inst.op)) {
    unknown.push_back(inst);
    return;
  }
  const grammar::Outline& outline = *grammar::outline(inst.op);
  if (outline.first_operand == 1) return;
  Def& def = define(inst, outline.first_operand - 1);
  if (outline.is_type) {
    types.push_back(&def)->is_type = true;
  } else if (is_global_variable(def)) {
    variables.push_back(&def);
  } else if (inst.op >= Op::SpecConstantTrue && inst.op <= Op::SpecConstant) {
    spec_constants.push_back(&def);
  } else if (inst.op == Op::ExtInstImport) {
    def.row = 1 + uint32_t(grammar::ext_set(binary::read_string(inst.from(2))));
  } else if (inst.op != Op::Constant && outline.op_class == grammar::OpClass::ConstantCreation) {
    composites.push_back(&def);
  }
}

void Index::annotate(const Instruction& inst) {
  const auto add = [&](size_t i, std::optional<uint32_t> member) {
    Annotation*& first = (*this)[inst.word(i)].annotations;
    first = new (scratch_.uninitialized<Annotation>(1)) Annotation{inst.data, first, member};
  };
  if (inst.op == Op::GroupDecorate) {
    for (size_t i = 2; i < inst.size; ++i) add(i, std::nullopt);
  } else if (inst.op == Op::GroupMemberDecorate) {
    for (size_t i = 2; i < inst.size; i += 2) add(i, inst.word(i + 1));
  } else {
    add(1, std::nullopt);
  }
}

Def& Index::sparse(uint32_t id) { return id < bound_ ? sparse_[id] : beyond_bound_; }

/// An unknown instruction may be the definition that is missing.
Def& Index::bad_type(const Instruction& user, size_t i) {
  const Def& named = (*this)[user.word(i)];
  if (named.data || unknown.empty()) {
    fail(user, concat("uses %", user.word(i),
                      !named.data     ? ", which is never defined"
                      : named.is_type ? " before its definition"
                                      : ", which is not a type"));
  }
  return none_;
}

Def& Index::bad_result(const Instruction& inst, uint32_t id) {
  fail(inst, id && id < bound_
                 ? concat("defines %", id, " a second time")
                 : concat("has the id ", id, ", but ids lie above 0 and below the bound ", bound_));
  return *scratch_.make<Def>();
}

void Index::fail(Error fault) {
  if (!error) error = std::move(fault);
}

void Index::fail(const Instruction& inst, std::string_view reason) {
  fail({concat(grammar::name(inst.op), " ", reason), size_t(inst.data - words.data()),
        ErrorCode::Malformed});
}

}  // namespace spry::reflection
