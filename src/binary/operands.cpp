#include "binary/operands.hpp"

#include "support/strings.hpp"

namespace spry::binary {

std::string describe(DecodeStatus status, Words instruction) {
  const Op op = opcode_of(instruction[0]);
  const std::string_view name = grammar::name(op);
  const std::string_view kind = grammar::info(status.kind).name;
  switch (status.fault) {
    case DecodeStatus::None: break;
    case DecodeStatus::Missing: return concat(name, " is missing an operand of kind ", kind);
    case DecodeStatus::Surplus:
      return concat(name, " has surplus operands: it should end after ", status.offset,
                    " words, but has ", instruction.size());
    case DecodeStatus::UnterminatedString: return concat(name, " has a string that does not end");
    case DecodeStatus::UnknownOpcode: return concat("unknown opcode ", uint32_t(op));
    case DecodeStatus::UnknownExtInst:
      return concat(name, " names the unknown extended instruction ", instruction[status.offset]);
    case DecodeStatus::UnknownEnumerant:
      return concat(name, " has the unknown ", kind, " ", instruction[status.offset]);
  }
  return {};
}

}  // namespace spry::binary
