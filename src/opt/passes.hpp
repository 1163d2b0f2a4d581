// Every step of the optimizer. Each is one file, whose first comment gives the algorithm, and each
// tells whether it changed anything. A step on a function is given a valid CFG.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

bool inline_calls(Context& context);
bool remove_dead_functions(Context& context);
bool localize_globals(Context& context);
bool remove_dead_members(Context& context);
bool remove_dead_globals(Context& context);

bool optimize_locals(Context& context, ir::Function& function);
bool simplify(Context& context, ir::Function& function);
bool skip_inserts(Context& context, ir::Function& function);
bool propagate_loop_constants(Context& context, ir::Function& function);
bool remove_dead_code(Context& context, ir::Function& function);
/// Needs the use counts that `remove_dead_code` and `count_uses` leave.
bool shrink(Context& context, ir::Function& function);
bool flatten_constructs(Context& context, ir::Function& function);
bool merge_blocks(Context& context, ir::Function& function);
bool form_selects(Context& context, ir::Function& function);
bool shorten_branches(Context& context, ir::Function& function);
bool unroll_loops(Context& context, ir::Function& function);
bool sink(Context& context, ir::Function& function);
bool reload_images(Context& context, ir::Function& function);
bool legalize_indices(Context& context, ir::Function& function);

void count_uses(const ir::Function& function);

/// Repeats the enabled steps on one function while they expose work for each other.
bool optimize_function(Context& context, ir::Function& function);

}  // namespace spry::opt
