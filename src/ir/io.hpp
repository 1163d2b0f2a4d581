// From words to the IR and back.
#pragma once

#include "ir/side_tables.hpp"
#include "spry/result.hpp"
#include "support/output_buffer.hpp"

namespace spry::ir {

/// Fills an empty module from `words`, in either byte order.
///
/// It checks what passes need in order to be safe, which is much less than validity:
///  - every instruction fits the grammar, or is marked as unknown;
///  - every id is defined exactly once, and a result type is a type;
///  - globals use only earlier globals, apart from forward pointers, so types have no cycles;
///  - what follows a function is checked like a global, and is no type, constant or variable;
///  - no vector is empty, and matrices have at most kMaxLanes columns;
///  - what a non-semantic instruction names but cannot use, such as a label, is `lost_operand`;
///  - functions are made of blocks, with phis first and one terminator last;
///  - branches and merge instructions name blocks of their own function.
/// analysis::load_module adds the checks that need a CFG. For those it gives, in `scratch`, the
/// phis, the calls, and what uses more than globals and the earlier values of its own block.
Result<Insts> read_module(Module& module, binary::Words words, Arena& scratch,
                          uint32_t max_id_bound = UINT32_MAX);

/// Where an instruction lay in the input. It holds after reading, until the slots are used again.
inline uint32_t& word_offset(const Inst* inst) { return Slots::of(inst); }
/// Likewise after writing: its id in the output.
inline uint32_t& written_id(const Inst* inst) { return Slots::of(inst); }

/// Whether the mode asks for rounding that the host lacks.
constexpr bool is_odd_rounding(ExecutionMode mode) {
  using enum ExecutionMode;
  return mode == RoundingModeRTZ || mode == DenormFlushToZero || mode == RoundingModeRTPINTEL ||
         mode == RoundingModeRTNINTEL || mode == FloatingPointModeALTINTEL;
}

/// An error at an instruction that has just been read: "OpIAdd %5 " and the reason.
[[gnu::cold]] Error error_at(const Inst* inst, std::string_view reason,
                             ErrorCode code = ErrorCode::Invalid);

/// Keeps its buffers between uses.
class Writer {
 public:
  /// Writes in the host's byte order. Ids are numbered afresh unless the module `keeps_ids` or
  /// holds something unknown. The result lasts until the next call.
  Result<binary::Words> write(Module& module, Arena& scratch);

 private:
  OutputBuffer<uint32_t> head_, names_, decorations_, body_;
};

}  // namespace spry::ir
