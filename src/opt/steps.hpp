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
bool propagate_differences(Context& context, ir::Function& function);
bool remove_dead_code(Context& context, ir::Function& function);
/// Needs the use counts that `remove_dead_code` and `count_uses` leave.
bool combine_last_uses(Context& context, ir::Function& function);
bool flatten_constructs(Context& context, ir::Function& function);
bool thread_branches(Context& context, ir::Function& function);
bool merge_blocks(Context& context, ir::Function& function);
bool form_selects(Context& context, ir::Function& function);
bool shorten_branches(Context& context, ir::Function& function);
bool unroll_loops(Context& context, ir::Function& function);
bool hoist_invariants(Context& context, ir::Function& function);
bool sink(Context& context, ir::Function& function);
bool vectorize(Context& context, ir::Function& function);
bool reload_images(Context& context, ir::Function& function);
bool legalize_indices(Context& context, ir::Function& function);

// -O never runs these: they change what a host or a tool sees of a module, or only keep a promise
// of spirv-opt's command line. One that cannot apply ends the run with an error.
bool strip_debug(Context& context);
bool strip_non_semantic(Context& context);
bool compact_ids(Context& context);
bool canonicalize_ids(Context& context);
bool remove_duplicates(Context& context);
bool trim_capabilities(Context& context);
bool trim_interfaces(Context& context);
bool select_entry_point(Context& context);
bool set_spec_defaults(Context& context);
bool freeze_spec_constants(Context& context);
bool fold_spec_constants(Context& context);
/// Refuses an array that those two have left without elements, and no later pass has removed.
void check_array_lengths(Context& context);
bool split_descriptors(Context& context);
bool merge_returns(Context& context);
bool wrap_kills(Context& context);
bool fix_forward_references(Context& context);
bool combine_chains(Context& context, ir::Function& function);
bool reduce_load_size(Context& context, ir::Function& function);

bool replace_invalid_opcodes(Context& context);
bool mark_volatile_built_ins(Context& context);
bool copy_call_arguments(Context& context);
bool allow_inlining(Context& context);
bool upgrade_memory_model(Context& context);
bool relax_floats(Context& context);
bool halve_relaxed_floats(Context& context);
bool clamp_indices(Context& context);
bool multiply_by_shifting(Context& context, ir::Function& function);

bool branch_on_descriptor_indices(Context& context);
bool combine_image_samplers(Context& context);
bool split_image_samplers(Context& context);
bool resolve_binding_conflicts(Context& context);
bool move_descriptor_set(Context& context);

// These are in src/pipeline, with the analysis of a stage's interface.
bool find_live_inputs(Context& context);
bool remove_dead_output_stores(Context& context);
bool shorten_interface(Context& context);
bool split_interface_variables(Context& context);

bool legalize_hlsl(Context& context);
bool fix_storage_classes(Context& context);
bool flatten_resource_arrays(Context& context);
bool fix_interpolants(Context& context);
bool fold_image_offsets(Context& context);
bool merge_interlocks(Context& context);
/// The passes that make phis of resources, or may show that one has only one source.
inline constexpr PassSet kDecidingPhis = {Pass::RewriteToSsa, Pass::PropagateConditionalConstants,
                                          Pass::Simplify, Pass::RemoveDeadBranches,
                                          Pass::UnrollMarked};
bool remove_resource_phis(Context& context);

/// Makes equal undecorated constants one, and likewise the types that SPIR-V allows only once.
bool merge_equal_constants(Context& context);
/// Turns a member of a loaded array or struct of descriptors into a load of that member.
bool narrow_descriptor_loads(Context& context);
void count_uses(const ir::Function& function);

/// Repeats the enabled steps on one function while they expose work for each other.
bool optimize_function(Context& context, ir::Function& function);
bool optimize_functions(Context& context);

}  // namespace spry::opt
