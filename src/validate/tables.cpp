#include "validate/tables.hpp"

#include <algorithm>

#include "validate/enumerants.hpp"
#include "validate/rules.hpp"

namespace spry::grammar {
namespace {

// Only constant expressions read this copy, so it takes no room in the program.
#include "grammar/tables.generated.inc"

}  // namespace
}  // namespace spry::grammar

namespace spry::validation {
namespace {

using grammar::Category;
using grammar::InstructionInfo;
using grammar::OperandSpec;
using grammar::Quantifier;

constexpr Needs versions_without(const grammar::Availability& needs) {
  Needs missing = 0;
  for (uint32_t minor = 0; minor < 7; ++minor) {
    const uint32_t version = 0x10000 | minor << 8;
    if (version < needs.first_version || version > needs.last_version) missing |= 1u << minor;
  }
  return missing;
}

/// Any one capability is enough, so it takes the commonest.
constexpr Needs needs_of(const grammar::Availability& needs) {
  Needs any = 0;
  for (const Capability capability : needs.capabilities) any |= validation::needs_of(capability);
  if (any != kNever) any &= ~kNever;
  return versions_without(needs) | (any & (0 - any));
}

constexpr bool is_enumerant(OperandKind kind) {
  return grammar::kKinds[size_t(kind)].category >= Category::ValueEnum;
}

/// Describes the operands, up to the first that a row cannot.
constexpr void add_layout(OpcodeRow& row, std::span<const OperandSpec> operands) {
  using enum OperandKind;
  uint32_t at = 1, specials = 0;
  for (const auto [kind, quantifier] : operands) {
    if (quantifier != Quantifier::One) row.sizes |= 1u << at;
    const bool repeats = quantifier == Quantifier::Any || kind == LiteralContextDependentNumber;
    if (is_enumerant(kind) || is_any(kind, LiteralString, LiteralExtInstInteger)) {
      if (repeats || specials == 2) return;
      row.specials[specials++] = {uint8_t(at), kind};
    } else if (is_any(kind, IdRef, PairIdRefIdRef)) {
      row.ids |= (repeats ? ~0u : 1u) << at;
    } else if (!is_any(kind, IdResultType, IdResult, LiteralInteger,
                       LiteralContextDependentNumber)) {
      return;
    }
    if (repeats) {
      row.sizes |= kind == PairIdRefIdRef ? 0x55555555u << at : ~1u << at;
      return;
    }
    ++at;
    if (kind == LiteralExtInstInteger) break;
  }
  row.sizes |= 1u << at;
}

constexpr Role role_of(const InstructionInfo& info) {
  if (Op(info.number) == Op::Function) return Role::Function;
  if (Op(info.number) == Op::Label) return Role::Label;
  return info.has_type ? Role::Value : grammar::is_type(info) ? Role::Type : Role::Other;
}

bool check_nothing(Module&, const Node&) { return true; }

/// Opcodes that have no signature, and whose rule sees to a result that is a pointer.
constexpr std::pair<Op, Rule> kOwnRules[] = {
    {Op::Extension, check_extension},
    {Op::ExtInstImport, check_import},
    {Op::MemoryModel, check_memory_model},
    {Op::Source, check_source},
    {Op::Line, check_source},
    {Op::SourceContinued, check_source_continued},
    {Op::MemberName, check_member_name},
    {Op::TypeForwardPointer, check_forward_pointer},
    {Op::Constant, check_number},
    {Op::Variable, check_variable},
    {Op::Load, check_load},
    {Op::Store, check_store},
    {Op::AccessChain, check_chain},
    {Op::Function, check_function},
    {Op::Return, check_return},
    {Op::ReturnValue, check_return},
    {Op::Label, check_nothing},
    {Op::Branch, check_nothing},
    {Op::SelectionMerge, check_nothing},
    {Op::FunctionEnd, check_nothing},
};

/// Extensions that have no class of their own in the grammar, by how their opcodes' names begin.
constexpr std::pair<std::string_view, Rule> kExtensionRules[] = {
    {"OpHitObject", check_hit_object},
    {"OpReorderThread", check_hit_object},
    {"OpCooperativeVector", check_cooperative_vector},
    {"OpBitCastArrayQCOM", check_matrix_conversion},
    {"OpExtractSubArrayQCOM", check_matrix_conversion},
    {"OpCompositeConstructCoopMatQCOM", check_matrix_conversion},
    {"OpCompositeExtractCoopMatQCOM", check_matrix_conversion},
};

/// The rest go by their class, and to `check_special` if that has no row.
constexpr std::pair<OpClass, Rule> kFamilyRules[] = {
    {OpClass::Annotation, check_nothing},    {OpClass::Debug, check_nothing},
    {OpClass::ModeSetting, check_nothing},   {OpClass::TypeDeclaration, check_type},
    {OpClass::Arithmetic, check_arithmetic}, {OpClass::Atomic, check_atomic},
    {OpClass::Barrier, check_barrier},       {OpClass::Bit, check_arithmetic},
    {OpClass::Composite, check_composite},   {OpClass::ConstantCreation, check_constant},
    {OpClass::ControlFlow, check_flow},      {OpClass::Conversion, check_conversion},
    {OpClass::Derivative, check_derivative}, {OpClass::Extension, check_extended},
    {OpClass::Function, check_flow},         {OpClass::Group, check_group},
    {OpClass::Image, check_image},           {OpClass::Memory, check_memory},
    {OpClass::NonUniform, check_group},      {OpClass::RelationalAndLogical, check_arithmetic},
    {OpClass::Tensor, check_tensor},
};

/// A position here takes less room than a pointer, and no relocation when the program starts.
constexpr auto kAllRules = [] {
  std::array<Rule, 1 + std::size(kOwnRules) + std::size(kFamilyRules) + std::size(kExtensionRules)>
      all = {check_special};
  size_t next = 1;
  for (const auto& row : kOwnRules) all[next++] = row.second;
  for (const auto& row : kFamilyRules) all[next++] = row.second;
  for (const auto& row : kExtensionRules) all[next++] = row.second;
  return all;
}();

constexpr void add_rule(OpcodeRow& row, Op op, std::string_view name) {
  uint8_t position = 0;
  for (const auto& own : kOwnRules) {
    ++position;
    if (own.first != op) continue;
    row.rule = position;
    return;
  }
  // The grammar has some types in other classes, and in this one something that is no type.
  OpClass family = row.op_class == OpClass::TypeDeclaration ? OpClass::Exclude : row.op_class;
  if (row.role == Role::Type) family = OpClass::TypeDeclaration;
  if (op == Op::ConstantFunctionPointerINTEL) family = OpClass::ConstantCreation;
  for (const auto& each : kFamilyRules) {
    ++position;
    if (each.first == family) row.rule = position;
  }
  for (const auto& each : kExtensionRules) {
    ++position;
    if (name.starts_with(each.first)) row.rule = position;
  }
  row.is_operation = row.role != Role::Type && row.section >= Section::Declarations;
}

/// Says which uses are surely right. Any other goes to `check_use`.
constexpr void add_uses(OpcodeRow& row, Op op) {
  constexpr uint8_t kAsAddress = kNoValue | kUnreferenced | kRestricted;
  row.suspect[0] = kAsAddress | kIsPointer;
  if (is_any(op, Op::Load, Op::Store, Op::AccessChain)) row.suspect[0] = kAsAddress;
  if (row.role == Role::Type) row.suspect[0] = kNoDataType;
  if (op == Op::Function) row.suspect[0] = kNoFunctionType;
  if (is_any(row.op_class, OpClass::Debug, OpClass::Annotation, OpClass::ModeSetting)) {
    row.suspect[0] = annotates(op) || op == Op::ExecutionMode ? kUndefined : kAllUseFlags;
  }
  row.odd_words = label_words(op);
  row.suspect[1] = kNoLabel;
  if (op == Op::TypeArray) {
    row.odd_words = 1 << 3;
    row.suspect[1] = kAsAddress | kIsPointer;
  }
}

constexpr uint8_t run_of(Op op, Section section) {
  if (section == Section::Names) return kRunOfNames;
  if (section == Section::Annotations) return kRunOfAnnotations;
  if (section == Section::Declarations) return kRunOfDeclarations;
  if (op == Op::Variable) return kRunOfVariables;
  if (op == Op::Phi) return kRunOfPhis;
  return op >= Op::ImageTexelPointer && op < Op::Phi ? kRunOfOperations : 0;
}

constexpr OpcodeRow make_row(const InstructionInfo& info) {
  const auto op = Op(info.number);
  OpcodeRow row = {.needs = needs_of(info.availability),
                   .result_at = uint8_t(info.has_type + info.has_result),
                   .role = role_of(info),
                   .section = grammar::section_of(info),
                   .op_class = info.op_class};
  row.run = run_of(op, row.section);
  add_layout(row, info.operands);
  add_uses(row, op);
  add_rule(row, op, info.name);
  // The decoder has looked at a plain OpExtInst's set. Rules read the operands of an OpSwitch.
  if (op == Op::ExtInst) row.ids = 0;
  if (op == Op::Switch) row.needs = kNever;
  return row;
}

constexpr EnumerantRow make_row(Needs needs, uint32_t value,
                                std::span<const OperandSpec> parameters) {
  EnumerantRow row = {needs, uint16_t(value), uint8_t(parameters.size())};
  if (!parameters.empty()) row.parameter_kind = parameters[0].kind;
  for (const OperandSpec spec : parameters) {
    const bool takes_a_word = is_any(spec.kind, OperandKind::IdRef, OperandKind::LiteralInteger) ||
                              (is_enumerant(spec.kind) && parameters.size() == 1);
    if (!takes_a_word || spec.kind != row.parameter_kind || spec.quantifier != Quantifier::One) {
      return {};
    }
  }
  return row;
}

constexpr Needs needs_of(OperandKind kind, const grammar::Enumerant& enumerant) {
  if (kind == OperandKind::Capability && vulkan_lacks(Capability(enumerant.value))) return kNever;
  const grammar::Availability& needs = enumerant.availability;
  const Needs own =
      needs_no_capability(kind, enumerant.value) ? versions_without(needs) : needs_of(needs);
  return is_narrowed(kind) ? own | kNarrowed : own;
}

}  // namespace

namespace detail {

constinit const Rule* const rules = kAllRules.data();

constinit const decltype(opcode_table) opcode_table = [] {
  std::array<OpcodeRow, opcode_table.size()> all = {};
  uint32_t row = kDenseOpcodes;
  for (const InstructionInfo& info : grammar::kCoreInstructions) {
    ++row;
    all[info.number < kDenseOpcodes ? info.number : row] = make_row(info);
  }
  return all;
}();

constinit const decltype(enumerant_table) enumerant_table = [] {
  std::array<EnumerantRow, kEnumerantSlots> all = {};
  const auto offer = [&](OperandKind kind, uint32_t value, EnumerantRow row) {
    EnumerantRow& slot = all[slot_of(kind, value)];
    if (value <= 0xffff && !(row.needs & kNever) && (slot.needs == kNever || value < slot.value)) {
      slot = row;
    }
  };
  for (uint32_t number = 0; number < uint32_t(OperandKind::IdResultType); ++number) {
    const auto kind = OperandKind(number);
    for (const grammar::Enumerant& each : grammar::kKinds[number].enumerants) {
      offer(kind, each.value, make_row(needs_of(kind, each), each.value, each.parameters));
    }
  }
  for (const InstructionInfo& info : grammar::kGlslSet) {
    offer(OperandKind::LiteralExtInstInteger, info.number, make_row(0, info.number, info.operands));
  }
  return all;
}();

}  // namespace detail
}  // namespace spry::validation
