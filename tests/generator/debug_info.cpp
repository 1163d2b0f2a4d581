#include "generator/debug_info.hpp"

#include "support/strings.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kLanguageGlsl = 2;
constexpr uint32_t kFlagPublic = 3, kFlagLocal = 4, kFlagDefinition = 8;
constexpr uint32_t kBoolean = 2, kReal = 3, kSigned = 4, kUnsigned = 6;
constexpr uint32_t kStructure = 1;

}  // namespace

enum class DebugInfo::Code : uint32_t {
  CompilationUnit = 1,
  TypeBasic = 2,
  TypeArray = 5,
  TypeVector = 6,
  TypeFunction = 8,
  TypeComposite = 10,
  TypeMember = 11,
  GlobalVariable = 18,
  Function = 20,
  LexicalBlock = 21,
  Scope = 23,
  NoScope = 24,
  LocalVariable = 26,
  Declare = 28,
  Value = 29,
  Expression = 31,
  Source = 35,
  FunctionDefinition = 101,
  Line = 103,
  NoLine = 104,
  TypeMatrix = 108,
};

DebugInfo::DebugInfo(Builder& module)
    : module_(module),
      void_(module.void_type()),
      set_(module.debug_info()),
      source_(declare(Code::Source, {module.string("generated.glsl")})),
      unit_(declare(Code::CompilationUnit, {number(1), number(4), source_, number(kLanguageGlsl)})),
      expression_(declare(Code::Expression, {})) {}

Id DebugInfo::declare(Code code, const List& operands) {
  List all = operands;
  all.insert(all.begin(), {set_, word(code)});
  return module_.global(Op::ExtInst, void_, all);
}

void DebugInfo::emit(List& code, Code what, const List& operands) {
  List all = operands;
  all.insert(all.begin(), {set_, word(what)});
  module_.emit(code, Op::ExtInst, void_, all);
}

Id DebugInfo::name(Id id) { return module_.string(concat("n", id)); }

Id DebugInfo::type(TypeRef type) {
  Id& known = types_[type->id];
  if (!known) known = new_type(type);
  return known;
}

Id DebugInfo::new_type(TypeRef of) {
  const Id zero = number(0);
  const auto basic = [&](uint32_t encoding) {
    return declare(Code::TypeBasic, {name(of->id), number(of->width), number(encoding), zero});
  };
  switch (of->kind) {
    case Type::Bool: return basic(kBoolean);
    case Type::Int: return basic(of->is_signed ? kSigned : kUnsigned);
    case Type::Float: return basic(kReal);
    case Type::Vector: return declare(Code::TypeVector, {type(of->element), number(of->count)});
    case Type::Matrix:
      return declare(Code::TypeMatrix, {type(of->element), number(of->count),
                                        module_.constant(module_.boolean(), 1)});
    case Type::Array: return declare(Code::TypeArray, {type(of->element), number(of->count)});
    default: break;
  }
  // Handles and pointers are structures with no members.
  const Id own = name(of->id), flags = number(kFlagPublic);
  List operands = {own, number(kStructure), source_, zero, zero, unit_, own, zero, flags};
  for (TypeRef member : of->members) {
    operands.push_back(
        declare(Code::TypeMember, {own, type(member), source_, zero, zero, zero, zero, flags}));
  }
  return declare(Code::TypeComposite, operands);
}

Id DebugInfo::function(List& code, Id function) {
  const Id own = name(function), line = number(1), flags = number(kFlagPublic);
  const Id signature = declare(Code::TypeFunction, {flags, void_->id});
  const Id scope =
      declare(Code::Function, {own, signature, source_, line, number(0), unit_, own, flags, line});
  locate(code, scope, 1);
  emit(code, Code::FunctionDefinition, {scope, function});
  return scope;
}

Id DebugInfo::block(Id parent) {
  return declare(Code::LexicalBlock, {source_, number(++blocks_), number(0), parent});
}

void DebugInfo::locate(List& code, Id scope, uint32_t line) {
  emit(code, scope ? Code::Scope : Code::NoScope, scope ? List{scope} : List{});
  if (!line) return emit(code, Code::NoLine, {});
  emit(code, Code::Line, {source_, number(line), number(line), number(0), number(0)});
}

void DebugInfo::global(Id variable) {
  declare(Code::GlobalVariable,
          {name(variable), type(module_.type_of(variable)->element), source_, number(1), number(0),
           unit_, name(variable), variable, number(kFlagDefinition)});
}

void DebugInfo::local(List& code, Id scope, Id id, bool declares) {
  TypeRef own = module_.type_of(id);
  const bool is_pointer = own->kind == Type::Pointer;
  const Id variable =
      declare(Code::LocalVariable, {name(id), type(is_pointer ? own->element : own), source_,
                                    number(1), number(0), scope, number(kFlagLocal)});
  emit(code, Code::Scope, {scope});
  emit(code, declares ? Code::Declare : Code::Value, {variable, id, expression_});
}

}  // namespace spry::generator
