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
  ir::Inst* innermost = nullptr;
  Size count = {1};
  bool runtime_sized = false;
  // Whether all of a struct's members are so.
  bool non_readable = false;
  bool non_writable = false;

  uint32_t index = Reflection::kNoType;
};

class Types {
 public:
  Types(Context& context, const Values& values);

  Shape& operator[](ir::Inst* type);

  /// Where the type will be in the table.
  uint32_t index_of(ir::Inst* type);
  /// Makes the table, of the types that were asked for and all that they lead to.
  void finish();

 private:
  void measure_sequence(ir::Inst* type, Shape& shape);
  void measure_struct(ir::Inst* type, Shape& shape);
  Size member_size(ir::Inst* type, const Notes& notes);
  template <class Visit>
  void place_members(ir::Inst* type, std::span<const Notes> members, Visit visit);
  Reflection::Type describe(ir::Inst* type);

  Context& context_;
  const Values& values_;
  ir::InstMap<Shape*> shapes_;
  Vec<ir::Inst*> listed_;
};

}  // namespace spry::reflection
