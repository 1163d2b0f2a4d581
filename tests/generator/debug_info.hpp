// Writes NonSemantic.Shader.DebugInfo.100 for a source that does not exist.
#pragma once

#include "generator/builder.hpp"

namespace spry::generator {

class DebugInfo {
 public:
  explicit DebugInfo(Builder& module);

  /// Starts the code of a function, and gives its scope.
  Id function(List& code, Id function);
  /// A new scope inside another.
  Id block(Id parent);
  /// Says where the code that follows comes from. Either may be zero, for nowhere.
  void locate(List& code, Id scope, uint32_t line);

  void global(Id variable);
  /// A new variable of the source, which lives at `id` if that is a pointer, or else has its value.
  /// Only a variable or a parameter can be declared; anything else gets a DebugValue.
  void local(List& code, Id scope, Id id, bool declares);

 private:
  enum class Code : uint32_t;

  Id declare(Code code, const List& operands);
  void emit(List& code, Code what, const List& operands);
  Id type(TypeRef type);
  Id new_type(TypeRef type);
  Id name(Id id);
  Id number(uint32_t value) { return module_.number(value); }

  Builder& module_;
  TypeRef void_;
  Id set_, source_, unit_, expression_;
  std::map<Id, Id> types_;
  uint32_t blocks_ = 0;
};

}  // namespace spry::generator
