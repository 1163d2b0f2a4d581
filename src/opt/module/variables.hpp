// What the passes share that replace global variables by others, or bind them elsewhere.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "opt/context.hpp"

namespace spry::opt {

/// The universal limit on global variables.
inline constexpr uint32_t kMaxVariables = 65535;

/// The number that a decoration such as Binding has, if `variable` has that decoration.
std::optional<uint32_t> parameter_of(const ir::Inst* variable, Decoration kind);
/// Changes that number.
void set_parameter(ir::Inst* variable, Decoration kind, uint32_t value);

/// Gives a clone its own list of decorations, and adds `suffix` to its name.
void rename_copy(ir::Module& module, ir::Inst* copy, std::string_view suffix);

/// An array type as long as `array`, whose elements are a part of that one's.
ir::Inst* array_like(ir::Module& module, const ir::Inst* array, ir::Inst* element);

/// A new global variable that holds a `type`, and is named and decorated after `whole`.
ir::Inst* add_part(ir::Module& module, const ir::Inst* whole, ir::Inst* type,
                   std::string_view suffix);

using Replacements = std::map<const ir::Inst*, std::vector<ir::Inst*>>;

/// Removes global variables that no code names any more. Entry points list their parts instead.
void replace_variables(Context& context, const Replacements& parts);

/// Erases the `candidates`, which are in blocks and in order, that only debug information or erased
/// candidates use. That debug information goes too.
void erase_unused(ir::Module& module, ir::Insts candidates);

}  // namespace spry::opt
