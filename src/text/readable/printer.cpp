// Prints the readable IL, by a plan that has already decided what goes where.
#include <algorithm>

#include "support/strings.hpp"
#include "text/literal_printer.hpp"
#include "text/printers.hpp"

namespace spry::text {
namespace {

using binary::Instruction;
using binary::Operand;
using grammar::OperandKind;

constexpr size_t kLineWidth = 100;

void print_header(const binary::ParsedModule& module, Writer& out) {
  const uint32_t version = module.header().version;
  out.put(concat("spil ", kReadableVersion, ", spirv ", version >> 16 & 0xff, '.',
                 version >> 8 & 0xff));
}

class ReadablePrinter {
 public:
  ReadablePrinter(const binary::ParsedModule& module, const ReadablePlan& plan, Writer& out,
                  bool color)
      : module_(module), plan_(plan), out_(out), literals_{module, out, Dialect::Readable, color} {}

  /// Fails if some literal has no exact spelling. Notes where each instruction's line ends.
  bool run(std::span<size_t> ends = {}) {
    const std::span<const Instruction> all = module_.instructions();
    for (size_t i = 0; i < all.size(); ++i) {
      const Instruction& inst = all[i];
      if (plan_[inst].hidden) continue;
      separate(inst);
      if (inst.op == Op::Function) function_ = &inst;
      if (plan_[inst].is_define) {
        i += define(inst);
      } else if (inst.op == Op::FunctionEnd && plan_[*function_].is_define) {
        out_.put('}');
      } else if (inst.op == Op::Label && plan_[inst].annotation == ReadablePlan::kNone) {
        result(inst);
        out_.put(':');
      } else {
        instruction(inst);
      }
      if (inst.op == Op::FunctionEnd) function_ = nullptr;
      out_.put('\n');
      if (!ends.empty()) ends[module_.index(inst)] = out_.size();
    }
    return exact_;
  }

 private:
  /// A blank line comes before the opening instructions, the declarations and each function.
  void separate(const Instruction& inst) {
    const int paragraph = plan_[inst].section < Section::Declarations ? 1 : 2;
    if (paragraph > paragraph_ || inst.op == Op::Function) out_.put('\n');
    paragraph_ = paragraph;
  }

  void instruction(const Instruction& inst) {
    const size_t start = out_.size();
    if (function_ && inst.op != Op::Function && inst.op != Op::FunctionEnd) out_.put("  ");
    if (inst.result) {
      result(inst);
      out_.put(" = ");
    }
    out_.put(grammar::name(inst.op));
    if (inst.type) {
      out_.put(' ');
      spelling(*module_.def(inst.type));
    }
    if (inst.op == Op::TypeStruct) return structure(inst, start);
    if (inst.result) decorations(inst);
    const size_t first = (inst.type != 0) + (inst.result != 0);
    if (first == inst.operand_count) return;
    out_.put(' ');
    operands(inst, first);
  }

  /// Gives the number of parameters.
  size_t define(const Instruction& function) {
    const auto typed = [&](const Instruction& inst) {
      spelling(*module_.def(inst.type));
      decorations(inst);
      out_.put(' ');
      result(inst);
    };
    out_.put("define ");
    typed(function);
    out_.put('(');
    size_t count = 0;
    for (const Instruction* next = &function + 1; next->op == Op::FunctionParameter; ++next) {
      if (count++) out_.put(", ");
      typed(*next);
    }
    out_.put(") ");
    if (function.word(3)) {
      literals_.enumerant(OperandKind::FunctionControl, function.word(3));
      out_.put(' ');
    }
    out_.put('{');
    return count;
  }

  /// Gathers the annotations that go beside `target`, in the module's order.
  void gather(const Instruction& target) {
    beside_.clear();
    for (uint32_t at = plan_[target].annotation; at != ReadablePlan::kNone;
         at = plan_[*beside_.back()].annotation) {
      beside_.push_back(&module_.instructions()[at]);
    }
    std::reverse(beside_.begin(), beside_.end());
  }

  void decorations(const Instruction& target) {
    if (plan_[target].annotation == ReadablePlan::kNone) return;
    gather(target);
    for (const Instruction* annotation : beside_) decoration(*annotation, 1);
  }

  /// `index` is that of the operand that names the decoration.
  void decoration(const Instruction& annotation, size_t index) {
    const auto& info = *grammar::find(OperandKind::Decoration, annotation.word(index + 1));
    out_.put(' ');
    out_.put(info.name);
    if (info.parameters.empty()) return;
    out_.put('(');
    operands(annotation, index + 1);
    out_.put(')');
  }

  /// Zero for an annotation of the struct itself, and otherwise one more than the member's index.
  static uint32_t position(const Instruction* annotation) {
    return decorated_ids(annotation->words()).empty() ? annotation->word(2) + 1 : 0;
  }

  /// Annotated members get a line each, unless they all fit on the first.
  void structure(const Instruction& type, size_t line_start) {
    gather(type);
    // A module has its names before its decorations, and they stay so.
    std::sort(beside_.begin(), beside_.end(), [&](const Instruction* a, const Instruction* b) {
      return std::pair(position(a), a) < std::pair(position(b), b);
    });
    const bool may_be_tall = type.size > 3 && !beside_.empty() && position(beside_.back()) != 0;
    const size_t start = out_.size();
    if (!may_be_tall || type.size < 8) {
      members(type, false);
      if (!may_be_tall || visible_length(out_.view(line_start)) <= kLineWidth) return;
      out_.truncate(start);
    }
    members(type, true);
  }

  void members(const Instruction& type, bool tall) {
    auto next = beside_.begin();
    for (uint32_t at = 0; at + 1 < type.size; ++at) {
      if (at > 1) out_.put(',');
      if (at > 0) {
        out_.put(tall ? "\n  " : " ");
        spelling(*module_.def(type.word(at + 1)));
      }
      for (; next != beside_.end() && position(*next) == at; ++next) {
        if ((*next)->op == Op::MemberName) {
          out_.put(' ');
          operands(**next, 2);
        } else {
          decoration(**next, at == 0 ? 1 : 2);
        }
      }
    }
  }

  void operands(const Instruction& inst, size_t first) {
    const std::span<const Operand> all = module_.operands(inst);
    for (size_t i = first; i < all.size(); ++i) {
      if (i > first) out_.put(", ");
      if (!grammar::is_id(all[i].kind)) {
        exact_ &= literals_.operand(inst, all[i]);
        continue;
      }
      const Instruction& def = *module_.def(inst.data[all[i].offset]);
      if (def.type && plan_[def].hidden && !type_is_implied(inst, all[i], def)) {
        spelling(*module_.def(def.type));
        out_.put(' ');
      }
      spelling(def);
    }
  }

  bool type_is_implied(const Instruction& user, Operand operand, const Instruction& constant) {
    if (constant.op == Op::ConstantTrue || constant.op == Op::ConstantFalse) return true;
    const LiteralType implied =
        literal_type(plan_, {user.words(), operand.offset, operand.kind, user.ext_set,
                             function_ ? function_->type : 0});
    if (implied.source == LiteralType::None) return false;
    if (implied.source == LiteralType::Context) return implied.type == constant.type;
    return number_type(plan_.declaration(constant.type)) ==
           (implied.source == LiteralType::DefaultSigned ? kS32 : kU32);
  }

  void result(const Instruction& inst) {
    literals_.paint(&Palette::result);
    out_.put_padded(plan_.spelling(inst));
    literals_.paint(&Palette::plain);
  }

  void spelling(const Instruction& def) {
    if (literals_.color) {
      out_.put(!plan_[def].hidden ? kColors.id : def.type ? kColors.number : kColors.string);
    }
    out_.put_padded(plan_.spelling(def));
    literals_.paint(&Palette::plain);
  }

  const binary::ParsedModule& module_;
  const ReadablePlan& plan_;
  Writer& out_;
  const LiteralPrinter literals_;

  const Instruction* function_ = nullptr;
  std::vector<const Instruction*> beside_;
  int paragraph_ = 0;
  bool exact_ = true;
};

}  // namespace

std::vector<size_t> print_readable_statements(const binary::ParsedModule& module,
                                              const Namesakes& namesakes, Writer& out) {
  ReadablePlan plan;
  if (!plan.make(module, false, &namesakes).empty()) return {};
  print_header(module, out);
  out.put('\n');
  std::vector<size_t> ends(1 + module.instructions().size());
  ends[0] = out.size();
  if (!ReadablePrinter(module, plan, out, false).run(std::span(ends).subspan(1))) return {};
  return ends;
}

void print_readable(const PrintJob& job) {
  print_header(job.module, job.out);
  const size_t header_end = job.out.size();
  std::string_view obstacle = job.damage.empty() ? job.plan.make(job.module, job.options.raw_ids)
                                                 : "some of it is damaged or unknown";
  if (obstacle.empty()) {
    job.out.put('\n');
    if (ReadablePrinter(job.module, job.plan, job.out, job.options.color).run()) return;
    job.out.truncate(header_end);
    obstacle = "a number does not match its type";
  }
  job.out.put(concat(", verbatim bound ", std::max(job.module.header().bound, 1u),
                     "\n; This module is in standard assembly because ", obstacle, ".\n"));
  const DisassemblerOptions options = {.color = job.options.color,
                                       .raw_ids = true,
                                       .header = false,
                                       .allow_unknown = job.options.allow_unknown};
  print_standard({job.module, job.damage, options, job.names, job.plan, job.out});
}

}  // namespace spry::text
