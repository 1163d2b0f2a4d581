#include "opt/context.hpp"

#include "ir/types.hpp"

namespace spry::opt {

using namespace ir;

std::string Context::describe(const Inst* subject) const {
  const Inst* name = find_name(subject);
  std::string text = subject->id ? concat("%", subject->id) : "(a copy)";
  if (name && subject->id) text = concat("(", text, ")");
  if (name) text = concat("'", text_of(name), "' ", text);
  const Inst* located = subject->op == Op::Label ? subject->block->terminator() : subject;
  const Location& location = module.locations[located->location];
  if (location.line) {
    append(text, " at ", text_of(location.line->arg(0)), ":", location.line->literal(0));
  } else if (location.debug_line) {
    append(text, " at line ", scalar_bits(location.debug_line->arg(2)).value_or(0));
  }
  return text;
}

}  // namespace spry::opt
