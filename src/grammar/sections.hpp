// The sections of a module's logical layout, and the opcodes that belong in each.
#pragma once

#include "grammar/grammar.hpp"

namespace spry::grammar {

/// In the order that a module has them.
enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  AddressingMode,
  EntryPoints,
  ExecutionModes,
  Sources,
  Names,
  Processes,
  Annotations,
  Declarations,
  Functions,
  Graphs,  // `section_of` counts them with the functions
};
inline constexpr size_t kSectionCount = size_t(Section::Graphs) + 1;

/// `Functions` for all that a function may hold. Some of that, such as OpVariable and OpLine, may
/// stand among the declarations too.
constexpr Section section_of(const InstructionInfo& info) {
  switch (Op(info.number)) {
    case Op::Capability:
    case Op::ConditionalCapabilityINTEL: return Section::Capabilities;
    case Op::Extension:
    case Op::ConditionalExtensionINTEL: return Section::Extensions;
    case Op::ExtInstImport: return Section::Imports;
    case Op::MemoryModel: return Section::MemoryModel;
    case Op::SamplerImageAddressingModeNV: return Section::AddressingMode;
    case Op::EntryPoint:
    case Op::ConditionalEntryPointINTEL: return Section::EntryPoints;
    case Op::ExecutionMode:
    case Op::ExecutionModeId: return Section::ExecutionModes;
    case Op::String:
    case Op::Source:
    case Op::SourceContinued:
    case Op::SourceExtension: return Section::Sources;
    case Op::Name:
    case Op::MemberName: return Section::Names;
    case Op::ModuleProcessed: return Section::Processes;
    // The grammar's classes leave these out.
    case Op::ConstantPipeStorage:
    case Op::ConstantStringAMDX:
    case Op::SpecConstantStringAMDX:
    case Op::ConstantFunctionPointerINTEL:
    case Op::AsmTargetINTEL:
    case Op::AsmINTEL:
    case Op::AliasDomainDeclINTEL:
    case Op::AliasScopeDeclINTEL:
    case Op::AliasScopeListDeclINTEL: return Section::Declarations;
    default: break;
  }
  if (info.op_class == OpClass::Annotation) return Section::Annotations;
  const bool declares = is_type(info) || info.op_class == OpClass::TypeDeclaration ||
                        info.op_class == OpClass::ConstantCreation;
  return declares ? Section::Declarations : Section::Functions;
}

/// The member of the OpDecorate family that carries a decoration, which is null if it is unknown.
constexpr Op decorating_op(const Enumerant* decoration, bool on_member) {
  if (decoration && !decoration->parameters.empty()) {
    const OperandKind first = decoration->parameters[0].kind;
    if (is_id(first)) return on_member ? Op::MemberDecorateIdEXT : Op::DecorateId;
    if (first == OperandKind::LiteralString && decoration->parameters.back().kind == first)
      return on_member ? Op::MemberDecorateString : Op::DecorateString;
  }
  return on_member ? Op::MemberDecorate : Op::Decorate;
}

}  // namespace spry::grammar
