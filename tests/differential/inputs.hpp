// A program's inputs in the forms that the interpreter and the driver take.
#pragma once

#include "generator/generator.hpp"
#include "interp/interpreter.hpp"
#include "support/lavapipe.hpp"

namespace spry::differential {

interp::Inputs for_interpreter(const generator::Inputs& given, uint64_t step_limit);
/// It has a buffer for each resource, in their order.
test::lavapipe::Dispatch for_driver(const generator::Inputs& given);

/// The words of each resource after a run of the interpreter, as the driver would give them.
test::lavapipe::Contents contents_after(const generator::Inputs& given,
                                        const interp::Memory& memory);

}  // namespace spry::differential
