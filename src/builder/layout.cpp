#include "builder/layout.hpp"

#include "binary/words.hpp"
#include "grammar/sections.hpp"

namespace spry {

std::vector<uint32_t> string_operand(std::string_view text) {
  std::vector<uint32_t> words;
  binary::append_string(words, text);
  return words;
}

namespace builder {
namespace {

bool is_constant(const grammar::InstructionInfo& info) {
  return info.name.starts_with("OpConstant");
}

/// Most debug information describes things, and belongs among the globals.
bool is_global_debug_info(grammar::ExtSet set, uint32_t number) {
  using enum grammar::ShaderDebugInfoOp;
  const auto op = grammar::ShaderDebugInfoOp(number);
  return grammar::is_debug_info(set) && op != DebugScope && op != DebugNoScope &&
         op != DebugDeclare && op != DebugValue && op != DebugLine && op != DebugNoLine &&
         op != DebugFunctionDefinition;
}

}  // namespace

Section section_of(const grammar::InstructionInfo& info, Operands operands, grammar::ExtSet set) {
  using enum Op;
  switch (Op(info.number)) {
    case Undef:
    case GraphConstantARM: return Section::Globals;
    case Variable:
    case UntypedVariableKHR:
      return StorageClass(operands[0]) == StorageClass::Function ? Section::Functions
                                                                 : Section::Globals;
    case ExtInst:
    case ExtInstWithForwardRefsKHR:
      return is_global_debug_info(set, operands[1]) ? Section::Globals : Section::Functions;
    default: break;
  }
  // Up to the globals, the builder's sections are the grammar's.
  static_assert(Section(grammar::Section::Declarations) == Section::Globals);
  const grammar::Section fixed = grammar::section_of(info);
  if (fixed != grammar::Section::Functions) return Section(fixed);
  return info.op_class == grammar::OpClass::Graph ? Section::Graphs : Section::Functions;
}

bool is_interned(const grammar::InstructionInfo& info) {
  const auto op = Op(info.number);
  return grammar::is_type(info) || (info.has_result && is_constant(info)) || op == Op::Undef ||
         op == Op::Capability || op == Op::Extension || op == Op::ExtInstImport || op == Op::String;
}

Op decorating_op(Decoration kind, bool on_member) {
  return grammar::decorating_op(grammar::find(OperandKind::Decoration, uint32_t(kind)), on_member);
}

const char* fault_in_result_type(const grammar::InstructionInfo& info, bool given, bool is_type) {
  if (!info.has_type) return given ? "the instruction has no result type" : nullptr;
  return is_type ? nullptr : "the result type is not a type";
}

}  // namespace builder
}  // namespace spry
