// What a module tells a driver and an application, beside what it computes: its resources and their
// layouts, its specialization constants, and each entry point's inputs, outputs and modes.
#pragma once

#include "interp/interpreter.hpp"

namespace spry::interp {

class Interface {
 public:
  /// The resources, and the specialization constants that are not `given`.
  static Interface of_module(const Program& program, const Specialization& given);
  static Interface of_entry_point(const Program& program);

  /// The first thing that `after` says otherwise. It may leave out variables, members and
  /// constants, and tighten how memory is accessed.
  std::optional<std::string> first_difference(const Interface& after) const;

 private:
  using Qualifiers = std::vector<std::pair<Decoration, uint32_t>>;

  struct Item {
    std::string type;
    Qualifiers qualifiers;
    bool must_stay = false;

    bool allows(const Item& after, bool qualifies_accesses) const;
    std::string to_string() const;
  };

  void add_members(const Program& program, const Type& type, uint32_t matrix_layout,
                   const std::string& place, Item item);

  std::multimap<std::string, Item> items_;  // by place; variables may share one
  uint64_t visits_ = 0;                     // of types
  bool qualifies_accesses_ = false;  // in place of variables, as the Vulkan memory model does
};

}  // namespace spry::interp
