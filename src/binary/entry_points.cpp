#include "binary/entry_points.hpp"

#include "grammar/grammar.hpp"
#include "support/strings.hpp"

namespace spry::binary {
namespace {

std::string_view model_of(const EntryPoint& entry) {
  return grammar::name(OperandKind::ExecutionModel, uint32_t(entry.model));
}

std::string full_name_of(const EntryPoint& entry) {
  return concat(entry.name, ':', model_of(entry));
}

Error with_choices(std::string message, std::span<const EntryPoint> all) {
  for (const EntryPoint& entry : all)
    append(message, &entry == all.data() ? "; the choices are " : ", ", full_name_of(entry));
  return make_error(ErrorCode::Argument, message);
}

}  // namespace

Result<size_t> find_entry_point(std::span<const EntryPoint> all, std::string_view wanted,
                                std::string_view model) {
  for (size_t i = 0; i < all.size(); ++i) {
    if ((wanted.empty() || wanted == all[i].name || wanted == full_name_of(all[i])) &&
        (model.empty() || model == model_of(all[i])))
      return i;
  }
  std::string message = "no entry point";
  if (!wanted.empty()) append(message, " is named '", wanted, model.empty() ? "'" : "' and");
  if (!model.empty()) append(message, " has the model '", model, '\'');
  return with_choices(message, all);
}

Result<size_t> find_only_entry_point(std::span<const EntryPoint> all, std::string_view wanted) {
  Result<size_t> first = find_entry_point(all, wanted);
  if (!first || !find_entry_point(all.subspan(*first + 1), wanted)) return first;
  return with_choices(concat("several entry points are named '", wanted, '\''), all);
}

}  // namespace spry::binary
