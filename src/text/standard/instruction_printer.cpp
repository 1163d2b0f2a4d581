#include "text/standard/instruction_printer.hpp"

#include "support/strings.hpp"
#include "text/literal_printer.hpp"
#include "text/standard/friendly_names.hpp"

namespace spry::text {

InstructionPrinter::InstructionPrinter(const binary::ParsedModule& module) : module_(module) {}
InstructionPrinter::~InstructionPrinter() = default;

std::string InstructionPrinter::print(const binary::Instruction& inst) {
  Writer out;
  print_instruction({module_, out, Dialect::Standard, false}, names(), inst);
  return std::string(out.view());
}

std::string InstructionPrinter::name(uint32_t id) { return concat('%', names()[id]); }

FriendlyNames& InstructionPrinter::names() {
  if (!names_) {
    names_ = std::make_unique<FriendlyNames>();
    names_->assign(module_, false);
  }
  return *names_;
}

void print_operands(const LiteralPrinter& printer, FriendlyNames& names,
                    const binary::Instruction& inst, size_t first) {
  Writer& out = printer.out;
  const bool plain = !printer.color;
  const uint32_t* const words = inst.data;
  // After an immediate, an assembler no longer knows what kind each operand is.
  bool immediates = false;
  for (const binary::Operand operand : printer.module.operands(inst).subspan(first)) {
    if (operand.kind == grammar::OperandKind::IdResult) continue;
    if (grammar::is_id(operand.kind) && plain) {
      out.put_padded(" %", names[words[operand.offset]]);
      continue;
    }
    out.put(' ');
    if (grammar::is_id(operand.kind)) {
      printer.paint(&Palette::id);
      out.put('%');
      out.put_padded(names[words[operand.offset]]);
      printer.paint(&Palette::plain);
    } else if (immediates || !printer.operand(inst, operand)) {
      immediates = true;
      for (uint32_t i = 0; i < operand.size; ++i) {
        out.put(concat(i ? " !" : "!", hex(words[operand.offset + i], 8)));
      }
    }
  }
}

void print_instruction(const LiteralPrinter& printer, FriendlyNames& names,
                       const binary::Instruction& inst) {
  if (grammar::find(inst.op)->has_result) {
    printer.out.put('%');
    printer.out.put_padded(names[inst.result]);
    printer.out.put(" = ");
  }
  printer.out.put(grammar::name(inst.op));
  print_operands(printer, names, inst);
}

}  // namespace spry::text
