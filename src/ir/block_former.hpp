// The reader's handling of functions: cuts their instructions into blocks as they are decoded, and
// turns lines and scopes into locations.
#pragma once

#include "ir/decoder.hpp"

namespace spry::ir {

/// Whether a function may be understood shows only at the end of the module, where an unknown
/// instruction may still name its locals. So faults wait for `finish`, which may also undo the
/// blocks.
class BlockFormer {
 public:
  BlockFormer(Module& module, Arena& scratch, size_t words);

  void begin(Function& function);
  /// Takes any instruction between OpFunction and OpFunctionEnd.
  void add(Inst* inst);
  /// The same, for one that computes, loads or stores.
  [[gnu::always_inline]] void add_plain(Inst* inst) {
    if (!is_ready_) [[unlikely]]
      return add(inst);
    *all_end_++ = inst;
    append(inst);
  }
  void end();

  /// Gives the instructions whose operands are not all near.
  Result<Insts> finish();

 private:
  struct Body {
    Function* function;
    Insts insts;
    const Inst* faulty = nullptr;
    const char* fault = nullptr;
  };

  /// A global has no mark. A value has its block's, and anything else an older one.
  [[gnu::always_inline]] void append(Inst* inst, bool near = true) {
    inst->mark = kNotGlobal;
    for (const Inst* arg : std::span(inst->operands, inst->arg_count))
      near &= arg->mark - 1 >= block_mark_ - 1;
    inst->mark = block_mark_;
    *far_end_ = inst;
    far_end_ += !near;
    inst->location = location_index_;
    open_->insert(nullptr, inst);
  }

  void place(Inst* inst);
  void add_to_block(Inst* inst);
  bool follow_location(Inst* inst);
  void fail(const Inst* inst, const char* reason);

  Module& module_;
  Vec<Body> bodies_;
  Vec<Inst*> valueless_;  // what stands for nothing: an OpUndef, or a note outside the blocks
  Inst** const all_;      // the instructions of all bodies
  Inst** all_end_;
  Inst** const far_;
  Inst** far_end_;

  Block* open_ = nullptr;  // the block that has no terminator yet
  uint32_t block_mark_ = 0;
  bool is_ready_ = false;  // a plain instruction needs only `append`
  InstList about_parameters_;
  Location location_;
  uint32_t location_index_ = 0;
  bool has_new_location_ = false;
};

}  // namespace spry::ir
