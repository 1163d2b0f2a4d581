// The ways to shrink a module. A step walks the module and asks `Chunk::take` at each site where it
// could make its rewrite. The walk's order is such that a rewrite leaves the sites before it in
// place, and most rewrites remove their own site. A step may give an invalid module: the validator
// drops it.
#pragma once

#include <vector>

#include "binary/parsed_module.hpp"
#include "opt/context.hpp"

namespace spry::reduce {

/// The run of sites that one candidate rewrites.
class Chunk {
 public:
  Chunk(size_t skip, size_t size) : skip_(skip), size_(size) {}

  bool take() {
    if (skip_ > 0) return --skip_, false;
    return taken_ < size_ && (++taken_, true);
  }
  size_t taken() const { return taken_; }

 private:
  size_t skip_;
  size_t size_;
  size_t taken_ = 0;
};

// On the words as they are (words.cpp). These keep order and unreachable code, and work on
// modules that the optimizer's reader refuses.

enum class Part : uint8_t {
  EntryPoint,
  Debug,
  Function,
  Code,    // an instruction or a block in a function
  Global,  // a type, a constant or a variable
  Decoration,
  Mode,  // a capability, an extension, an import or an execution mode
  Fixed,
};

/// Drops unused instructions of one kind, with what annotates them. Used code becomes OpUndef.
std::vector<uint32_t> drop(const binary::ParsedModule& module, Part part, Chunk& chunk);

// On one function of the optimizer's IR, with a valid CFG.

// values.cpp
void remove_instructions(opt::Context& context, ir::Function& function, Chunk& chunk);
void remove_calls(opt::Context& context, ir::Function& function, Chunk& chunk);
/// Unlike zero, an undef is not folded away by the compiler under test.
void use_undefs(opt::Context& context, ir::Function& function, Chunk& chunk);
void bypass_instructions(opt::Context& context, ir::Function& function, Chunk& chunk);
void use_constants(opt::Context& context, ir::Function& function, Chunk& chunk);
void use_dominating_values(opt::Context& context, ir::Function& function, Chunk& chunk);
/// Gives constants to the uses that their definitions no longer dominate.
void repair_uses(ir::Module& module, const ir::Function& function);

// control.cpp
void remove_constructs(opt::Context& context, ir::Function& function, Chunk& chunk);
void take_first_sides(opt::Context& context, ir::Function& function, Chunk& chunk);
void take_last_sides(opt::Context& context, ir::Function& function, Chunk& chunk);
void remove_cases(opt::Context& context, ir::Function& function, Chunk& chunk);
void loops_to_selections(opt::Context& context, ir::Function& function, Chunk& chunk);
void join_blocks(opt::Context& context, ir::Function& function, Chunk& chunk);

// On the IR's globals (values.cpp).

void null_constants(opt::Context& context, Chunk& chunk);

}  // namespace spry::reduce
