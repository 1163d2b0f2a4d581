// The steps that -O never runs, because they change what a host or a tool sees of a module, or only
// keep a promise of spirv-opt's command line. Each tells whether it changed anything; one that
// cannot apply ends the run with an error.
#pragma once

#include "opt/context.hpp"

namespace spry::opt {

bool strip_debug(Context& context);
bool strip_non_semantic(Context& context);
bool compact_ids(Context& context);
bool remove_duplicates(Context& context);
bool trim_capabilities(Context& context);
bool trim_interfaces(Context& context);
bool set_spec_defaults(Context& context);
bool freeze_spec_constants(Context& context);
bool fold_spec_constants(Context& context);
/// Refuses an array that those two have left without elements, and no later pass has removed.
void check_array_lengths(Context& context);
bool split_descriptors(Context& context);
bool merge_returns(Context& context);
bool wrap_kills(Context& context);
bool fix_forward_references(Context& context);

bool legalize_hlsl(Context& context);
bool fix_storage_classes(Context& context);
bool flatten_resource_arrays(Context& context);
bool fix_interpolants(Context& context);
bool fold_image_offsets(Context& context);
bool merge_interlocks(Context& context);

}  // namespace spry::opt
