// Writes a shader straight to words. It shares no code with the optimizer, and folds
// nothing.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "spry/enums.generated.hpp"

namespace spry::generator {

using Id = uint32_t;
using List = std::vector<uint32_t>;

template <class Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

struct Type;
using TypeRef = const Type*;

struct Type {
  /// A handle is an image, a sampler or both.
  enum Kind : uint8_t { Void, Bool, Int, Float, Vector, Matrix, Array, Struct, Pointer, Handle };

  Kind kind = Void;
  uint32_t width = 0;  // of a number, or of those in a vector
  bool is_signed = false;
  uint32_t count = 0;  // of parts; the least possible if `spec_length` is set
  TypeRef element = nullptr;
  std::vector<TypeRef> members;
  StorageClass storage = StorageClass::Function;
  Id spec_length = 0;
  /// The type that this one matches logically, if it is a second declaration; otherwise itself.
  TypeRef original = nullptr;
  Id id = 0;

  TypeRef part(uint32_t index) const { return kind == Struct ? members[index] : element; }
  TypeRef scalar() const { return kind == Vector ? element : this; }
  uint32_t lanes() const { return kind == Vector ? count : 1; }
  bool is_aggregate() const { return kind == Array || kind == Struct; }
  /// Whether it is a scalar or a vector of that kind.
  bool holds(Kind scalar_kind) const { return scalar()->kind == scalar_kind; }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - width); }
  uint64_t sign_bit() const { return uint64_t{1} << (width - 1); }
  int64_t sign_extend(uint64_t bits) const {
    return static_cast<int64_t>(((bits & mask()) ^ sign_bit()) - sign_bit());
  }
};

/// The encoding of zero or a normal number, rounded toward zero.
uint64_t float_bits(uint32_t width, double value);
/// Encodings at which arithmetic on a scalar type tends to go wrong, the most telling first.
std::vector<uint64_t> edge_values(TypeRef scalar);

void append(List& code, Op op, const List& operands);
List with_string(List operands, std::string_view text);

class Builder {
 public:
  /// For SPIR-V 1.`minor_version`.
  explicit Builder(uint32_t minor_version);
  Builder(const Builder&) = delete;

  uint32_t minor_version() const { return minor_version_; }
  Id fresh_id(TypeRef type = nullptr);
  TypeRef type_of(Id id) const { return types_by_id_[id]; }
  Id glsl() const { return glsl_; }
  void require(Capability capability);
  /// Imports NonSemantic.Shader.DebugInfo.100 on the first call.
  Id debug_info();
  Id string(std::string_view text);

  TypeRef void_type();
  TypeRef boolean();
  TypeRef integer(uint32_t width = 32, bool is_signed = false);
  TypeRef floating(uint32_t width);
  /// One lane gives the scalar itself.
  TypeRef vector(TypeRef scalar, uint32_t lanes);
  TypeRef matrix(TypeRef column, uint32_t columns);
  TypeRef pointer(StorageClass storage, TypeRef pointee);
  /// Remembers the pointee, which the module does not declare.
  TypeRef untyped_pointer(StorageClass storage, TypeRef pointee);
  TypeRef handle(Op op, const List& operands);
  Id function_type(TypeRef result, const std::vector<TypeRef>& parameters);
  // Each call of these declares a new type. An array with a count of zero is a runtime array.
  TypeRef array(TypeRef element, uint32_t count, TypeRef original = nullptr, Id spec_length = 0);
  TypeRef structure(const std::vector<TypeRef>& members, TypeRef original = nullptr);
  TypeRef strided_array(TypeRef element, uint32_t count, uint32_t stride);

  /// A scalar, or a vector with that value in every lane.
  Id constant(TypeRef type, uint64_t bits);
  Id real(TypeRef type, double value) { return constant(type, float_bits(type->width, value)); }
  Id number(uint32_t value) { return constant(integer(), value); }
  static List literal(TypeRef scalar, uint64_t bits);
  /// A new instruction outside the functions.
  Id global(Op op, TypeRef type, const List& operands = {});
  /// Like `global`, but reuses an equal one.
  Id interned(Op op, TypeRef type, const List& operands = {});
  Id variable(StorageClass storage, TypeRef type, Id initializer = 0);
  /// A struct that holds one runtime array.
  TypeRef block_of(TypeRef element, uint32_t stride, Decoration kind = Decoration::Block);
  /// A buffer that holds one runtime array, or with a `count` an array of such buffers.
  Id storage_buffer(uint32_t binding, TypeRef element, uint32_t stride, bool buffer_block = false,
                    uint32_t count = 0);
  /// Declares a variable in descriptor set 0.
  Id bind(uint32_t binding, StorageClass storage, TypeRef type);

  void decorate(Id target, Decoration decoration, const List& operands = {});
  void decorate_member(TypeRef type, uint32_t member, Decoration decoration,
                       const List& operands = {});

  /// Appends an instruction that has a result.
  Id emit(List& code, Op op, TypeRef type, const List& operands);
  List finish(Id main, uint32_t invocations,
              ExecutionModel stage = ExecutionModel::GLCompute) const;

  // Sections that callers append to.
  List names, annotations, functions;
  /// Whether they hold an OpTerminateInvocation, which has an extension but no capability.
  bool terminates = false;

 private:
  TypeRef declare(Type type, Op op, const List& operands);
  bool has(Capability capability) const;

  uint32_t minor_version_;
  std::vector<TypeRef> types_by_id_{nullptr};
  Id glsl_, debug_info_ = 0;
  List capabilities_, strings_, globals_, interface_;
  std::deque<Type> types_;
  std::map<List, Id> interned_;
};

}  // namespace spry::generator
