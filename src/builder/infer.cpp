#include "builder/infer.hpp"

namespace spry::builder {
namespace {

using grammar::Availability;
using grammar::implies;

template <Capability... kAnyOf>
constexpr Capability kCapabilities[] = {kAnyOf...};
template <Capability... kAnyOf>
constexpr Availability kNeeds = {kCapabilities<kAnyOf...>, {}, 0, grammar::kNoVersion};

/// What the specification asks for and the grammar does not say. A module that declares only the
/// storage of narrow numbers is taken at its word.
struct WidthNeed {
  Op op;
  uint32_t width;
  const Availability& needs;
};
constexpr WidthNeed kWidthNeeds[] = {
    {Op::TypeInt, 8,
     kNeeds<Capability::Int8, Capability::StorageBuffer8BitAccess,
            Capability::StoragePushConstant8>},
    {Op::TypeInt, 16,
     kNeeds<Capability::Int16, Capability::StorageBuffer16BitAccess,
            Capability::StoragePushConstant16, Capability::StorageInputOutput16>},
    {Op::TypeInt, 64, kNeeds<Capability::Int64>},
    {Op::TypeFloat, 16,
     kNeeds<Capability::Float16, Capability::Float16Buffer, Capability::StorageBuffer16BitAccess,
            Capability::StoragePushConstant16, Capability::StorageInputOutput16>},
    {Op::TypeFloat, 64, kNeeds<Capability::Float64>},
    // The grammar lets any of these three do.
    {Op::AtomicFAddEXT, 16, kNeeds<Capability::AtomicFloat16AddEXT>},
    {Op::AtomicFAddEXT, 32, kNeeds<Capability::AtomicFloat32AddEXT>},
    {Op::AtomicFAddEXT, 64, kNeeds<Capability::AtomicFloat64AddEXT>},
    {Op::AtomicFMinEXT, 16, kNeeds<Capability::AtomicFloat16MinMaxEXT>},
    {Op::AtomicFMinEXT, 32, kNeeds<Capability::AtomicFloat32MinMaxEXT>},
    {Op::AtomicFMinEXT, 64, kNeeds<Capability::AtomicFloat64MinMaxEXT>},
};

constexpr std::string_view kNonSemanticInfo[] = {"SPV_KHR_non_semantic_info"};
constexpr Availability kNonSemanticImport = {{}, kNonSemanticInfo, 0x10600, grammar::kNoVersion};

void need_width(Core& core, Op op, uint32_t width) {
  for (const WidthNeed& row : kWidthNeeds) {
    if (row.op == op && row.width == width) core.need(row.needs);
  }
}

const grammar::Enumerant& enumerant_of(Capability capability) {
  return *grammar::find(grammar::OperandKind::Capability, uint32_t(capability));
}

template <class Visit>
void for_each_instruction(Operands words, Visit visit) {
  for (size_t at = 0; at < words.size(); at += binary::length_of(words[at])) {
    visit(Operands(words.subspan(at, binary::length_of(words[at]))));
  }
}

bool has_any(Core& core, std::span<const Capability> choices) {
  bool met = false;
  for_each_instruction(core.section(Section::Capabilities).view(), [&](Operands inst) {
    for (const Capability wanted : choices) met = met || implies(Capability(inst.back()), wanted);
  });
  return met;
}

void declare_capability(Core& core, std::span<const Capability> choices) {
  if (has_any(core, choices)) return;
  const bool is_kernel = has_any(core, kCapabilities<Capability::Kernel>);
  const auto portable = std::find_if(choices.begin(), choices.end(), [&](Capability capability) {
    return (is_kernel || !implies(capability, Capability::Kernel)) &&
           !enumerant_of(capability).name.ends_with("NV");
  });
  core.emit(Op::Capability, {}, {portable == choices.end() ? choices[0] : *portable});
}

void declare_extension(Core& core, const Availability& needs) {
  const auto choices = needs.extensions;
  bool met = choices.empty() || needs.first_version <= core.options.version;
  for_each_instruction(core.section(Section::Extensions).view(), [&](Operands inst) {
    const std::string_view name = binary::read_string(inst.subspan(1));
    met = met || contains(choices, name);
  });
  if (met) return;
  const auto portable = std::find_if(choices.begin(), choices.end(), [](std::string_view name) {
    return name.starts_with("SPV_KHR");
  });
  core.emit(Op::Extension, {}, core.join({}, portable == choices.end() ? choices[0] : *portable));
}

/// Appends the variables that `entry` reaches and `listed` lacks.
void add_interface(Core& core, Id entry, Operands listed, std::vector<uint32_t>& out) {
  const Arena::Scope scope(core.arena);
  Vec<Id> found(core.arena);
  const auto visit = [&](Id id) {
    uint16_t& flags = core.definitions[id.value].flags;
    if (!(flags & Definition::kVisited)) found.push_back(id);
    flags |= Definition::kVisited;
  };
  for (const uint32_t id : listed) visit(Id(id));
  const uint32_t first_new = found.size();
  visit(entry);
  for (uint32_t i = first_new; i < found.size(); ++i) {
    const Definition& used = core.definition(found[i]);
    if (used.op() == Op::Function) {
      for (uint32_t use = core.use_starts[used.detail]; use < core.use_starts[used.detail + 1];
           ++use)
        visit(core.uses[use]);
    } else if (used.is_variable()) {
      const auto storage = StorageClass(used.detail);
      if (storage == StorageClass::Input || storage == StorageClass::Output ||
          (core.options.version >= 0x10400 && storage != StorageClass::Function)) {
        out.push_back(found[i].value);
      }
    }
  }
  for (const Id id : found) core.definitions[id.value].flags &= ~Definition::kVisited;
}

}  // namespace

void note_needs(Core& core, const grammar::InstructionInfo& info, Id type, Operands operands) {
  const auto op = Op(info.number);
  core.need(info.availability);
  if (op == Op::TypeInt || (op == Op::TypeFloat && operands.size() == 1)) {
    need_width(core, op, operands[0]);
  } else if (op == Op::TypeVector && operands[1] > 4) {
    using enum Capability;
    core.need(operands[1] == 8 || operands[1] == 16
                  ? kNeeds<Vector16, LongVectorEXT, VectorAnyINTEL>
                  : kNeeds<LongVectorEXT, VectorAnyINTEL>);
  } else if (needs_depend_on_type(info)) {
    const Definition& value =
        core.definition(op == Op::AtomicStore ? core.definition(Id(operands[3])).type : type);
    need_width(core, op == Op::AtomicFMaxEXT ? Op::AtomicFMinEXT : op, value.detail);
    if (value.op() == Op::TypeInt && value.detail == 64)
      core.need(kNeeds<Capability::Int64Atomics>);
  } else if (grammar::is_ext_inst(op)) {
    const auto set = grammar::ExtSet(core.definition(Id(operands[0])).detail);
    if (const auto* extended = grammar::find(set, operands[1])) core.need(extended->availability);
  } else if (op == Op::ExtInstImport) {
    if (binary::read_string(operands).starts_with("NonSemantic.")) core.need(kNonSemanticImport);
  }
}

void declare_needs(Core& core) {
  // Where there is no choice first, since that may settle the others.
  for (const Availability* needs : core.needs) {
    if (needs->capabilities.size() == 1) declare_capability(core, needs->capabilities);
  }
  for (const Availability* needs : core.needs) {
    if (needs->capabilities.size() > 1) declare_capability(core, needs->capabilities);
  }
  for_each_instruction(core.section(Section::Capabilities).view(), [&](Operands inst) {
    declare_extension(core, enumerant_of(Capability(inst.back())).availability);
  });
  for (const Availability* needs : core.needs) declare_extension(core, *needs);
}

void write_entry_points(Core& core, std::vector<uint32_t>& out) {
  for_each_instruction(core.section(Section::EntryPoints).view(), [&](Operands inst) {
    const Op op = binary::opcode_of(inst[0]);
    const size_t start = out.size();
    const size_t name = op == Op::EntryPoint ? 3 : 4;
    out.insert(out.end(), inst.begin(), inst.end());
    const Id function(inst[name - 1]);
    if (core.definition(function).op() != Op::Function)
      core.fail(op, concat("%", function.value, " is not a function"));
    if (!core.options.infer_interfaces) return;
    add_interface(core, function, inst.subspan(name + binary::string_words(inst.subspan(name))),
                  out);
    if (out.size() - start > binary::kMaxInstructionWords)
      core.fail(op, "the interface would have more than 65,535 words");
    out[start] = binary::first_word(op, out.size() - start);
  });
}

}  // namespace spry::builder
