// The layout of each type, and the table of those that a host sees.
#pragma once

#include "reflect/notes.hpp"
#include "reflect/sizes.hpp"

namespace spry::reflection {

struct Shape {
  Notes notes;
  std::span<Notes> members;
  Size length;  // of a vector, a matrix or an array
  Size stride;  // between its parts
  Size size;
  Size locations = {1};
  uint32_t alignment = 1;  // by std430
  // Of arrays of arrays; any other type is its own only element.
  Def* innermost = nullptr;
  Size count = {1};
  bool runtime_sized = false;
  // Whether all of a struct's members are so.
  bool non_readable = false;
  bool non_writable = false;

  uint32_t index = Reflection::kNoType;
};

class Types {
 public:
  Types(Context& context, Values& values);

  /// `type` is from Index::type_in.
  Shape& operator[](Def& type) {
    return type.row ? *shapes_[type.row - 1] : measure_with_parts(type);
  }
  /// A component, a column, an element or a member.
  Def& part_of(const Def& type, size_t i = 0) { return context_.index.type_in(type, 2 + i); }

  /// Where the type will be in the table.
  uint32_t index_of(Def& type);
  /// Makes the table, of the types that were asked for and all that they lead to.
  void finish();

 private:
  Shape& measure_with_parts(Def& type);
  void measure(Def& type);
  void measure_sequence(Def& type, Shape& shape);
  void measure_struct(Def& type, Shape& shape);
  Size member_size(Def& type, const Notes& notes);
  template <class Visit>
  void place_members(Def& type, std::span<const Notes> members, Visit visit);
  Reflection::Type describe(Def& type);

  Context& context_;
  Values& values_;
  Vec<Shape*> shapes_;
  Vec<Def*> unmeasured_;
  Vec<Def*> listed_;
};

}  // namespace spry::reflection
