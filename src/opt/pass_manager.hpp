// Runs recipes and single passes on a module.
#pragma once

#include "ir/io.hpp"
#include "opt/context.hpp"

namespace spry::opt {

/// Fails if `options.on_step` does, or a pass cannot apply. The module is from
/// analysis::load_module. `following` are the options that it will go through next.
Result<void> run_passes(ir::Module& module, Arena& scratch, const OptimizerOptions& options,
                        std::span<const OptimizerOptions> following = {});

/// What comes before and after that: each also applies the limits of `options`.
Result<void> read_input(ir::Module& module, binary::Words words, Arena& scratch,
                        const OptimizerOptions& options);
/// In the input's byte order. A failure leaves `out` as it was.
Result<void> write_output(ir::Module& module, ir::Writer& writer, Arena& scratch,
                          const OptimizerOptions& options, std::vector<uint32_t>& out);

}  // namespace spry::opt
