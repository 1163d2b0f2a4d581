#include "builder/layout.hpp"

#include "binary/words.hpp"

namespace spry {

std::vector<uint32_t> string_operand(std::string_view text) {
  std::vector<uint32_t> words;
  binary::append_string(words, text);
  return words;
}

namespace builder {
namespace {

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
    case GraphConstantARM: return Section::Declarations;
    case Variable:
    case UntypedVariableKHR:
      return StorageClass(operands[0]) == StorageClass::Function ? Section::Functions
                                                                 : Section::Declarations;
    case ExtInst:
    case ExtInstWithForwardRefsKHR:
      return is_global_debug_info(set, operands[1]) ? Section::Declarations : Section::Functions;
    default: break;
  }
  const Section fixed = grammar::section_of(info);
  const bool is_graph = fixed == Section::Functions && info.op_class == grammar::OpClass::Graph;
  return is_graph ? Section::Graphs : fixed;
}

bool is_interned(const grammar::InstructionInfo& info) {
  const auto op = Op(info.number);
  return grammar::is_type(info) || (info.has_result && info.name.starts_with("OpConstant")) ||
         op == Op::Undef || op == Op::Capability || op == Op::Extension ||
         op == Op::ExtInstImport || op == Op::String;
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
