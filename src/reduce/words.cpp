// Drops instructions from the words themselves. The walk goes backwards and counts uses down, so a
// chunk takes with it whatever of the same kind only it has used.
#include "reduce/steps.hpp"

namespace spry::reduce {
namespace {

using binary::Instruction;
using grammar::OpClass;

constexpr uint16_t kUndefWords = 3;

OpClass class_of(Op op) {
  return grammar::find(op) ? grammar::find(op)->op_class : OpClass::Exclude;
}

bool is_execution_mode(Op op) { return op == Op::ExecutionMode || op == Op::ExecutionModeId; }

/// Whether the id at word `at` is only described or listed there, which does not keep it.
bool is_mention(const Instruction& inst, size_t at) {
  if (inst.op == Op::EntryPoint) return at > 2;
  return at == 1 && !inst.result &&
         (class_of(inst.op) == OpClass::Annotation || is_execution_mode(inst.op) ||
          inst.op == Op::Name || inst.op == Op::MemberName || inst.op == Op::TypeForwardPointer);
}

Part part_of(const Instruction& inst, bool in_function) {
  if (inst.op == Op::EntryPoint) return Part::EntryPoint;
  if (inst.op == Op::Function) return Part::Function;
  if (inst.op == Op::Label) return Part::Code;
  if (inst.op == Op::MemoryModel || inst.op == Op::FunctionEnd ||
      inst.op == Op::FunctionParameter || grammar::is_terminator(inst.op))
    return Part::Fixed;
  if (grammar::is_ext_inst(inst.op)) {
    if (grammar::is_debug_info(inst.ext_set)) return Part::Debug;
    return in_function ? Part::Code : Part::Global;
  }
  switch (class_of(inst.op)) {
    case OpClass::Debug: return Part::Debug;
    case OpClass::Annotation: return Part::Decoration;
    case OpClass::ModeSetting:
    case OpClass::Extension: return Part::Mode;
    default: return in_function ? Part::Code : Part::Global;
  }
}

class Dropper {
 public:
  explicit Dropper(const binary::ParsedModule& module)
      : module_(module), insts_(module.instructions()), rows_(insts_.size()) {
    bool in_function = false;
    for (size_t i = 0; i < insts_.size(); ++i) {
      const Op op = insts_[i].op;
      in_function = op == Op::Function || (in_function && op != Op::FunctionEnd);
      rows_[i].part = part_of(insts_[i], in_function);
      // A function's first block is used by being first.
      if (op == Op::Label && i > 0 && class_of(insts_[i - 1].op) == OpClass::Function)
        rows_[i].part = Part::Fixed;
      count_uses(i, 1);
    }
  }

  void choose(Part part, Chunk& chunk) {
    for (size_t i = insts_.size(); i-- > 0;) {
      Row& row = rows_[i];
      if (row.part != part) continue;
      if (row.uses == 0) {
        if (chunk.take()) drop_with_contents(i);
      } else if (part == Part::Code && can_be_undef(insts_[i]) && chunk.take()) {
        set_fate(i, Fate::Undef);
      }
    }
  }

  std::vector<uint32_t> write() const {
    const binary::Words words = module_.words();
    std::vector<uint32_t> out;
    const uint32_t* at = words.data();
    for (size_t i = 0; i < insts_.size(); ++i) {
      const Instruction& inst = insts_[i];
      out.insert(out.end(), at, inst.data);  // the header, or words that are in no instruction
      at = inst.data + inst.size;
      if (rows_[i].fate == Fate::Kept) write_kept(inst, out);
      if (rows_[i].fate == Fate::Undef)
        out.insert(out.end(), {binary::first_word(Op::Undef, kUndefWords), inst.type, inst.result});
    }
    out.insert(out.end(), at, words.data() + words.size());
    return out;
  }

 private:
  enum class Fate : uint8_t { Kept, Dropped, Undef };
  struct Row {
    int64_t uses = 0;
    Part part = Part::Fixed;
    Fate fate = Fate::Kept;
    bool lost_entry_point = false;  // of a function
  };

  bool can_be_undef(const Instruction& inst) const {
    const Instruction* type = module_.def(inst.type);
    return type && type->op != Op::TypePointer && type->op != Op::TypeUntypedPointerKHR &&
           inst.size > kUndefWords;
  }

  void count_uses(size_t i, int change) {
    const Instruction& inst = insts_[i];
    for (const binary::Operand& operand : module_.operands(inst)) {
      if (!grammar::is_id(operand.kind) || is_mention(inst, operand.offset)) continue;
      const uint32_t position = module_.position(inst.word(operand.offset));
      if (position && position != i + 1) rows_[position - 1].uses += change;
    }
  }

  void set_fate(size_t i, Fate fate) {
    if (rows_[i].fate == Fate::Kept) count_uses(i, -1);
    rows_[i].fate = fate;
  }

  void drop_with_contents(size_t i) {
    const Op first = insts_[i].op;
    if (const uint32_t function = first == Op::EntryPoint ? module_.position(insts_[i].word(2)) : 0)
      rows_[function - 1].lost_entry_point = true;
    const auto goes_on = [&](Op op) {
      return first == Op::Function ? op != Op::FunctionEnd
                                   : first == Op::Label && !grammar::is_terminator(op);
    };
    set_fate(i, Fate::Dropped);
    while (goes_on(insts_[i].op) && ++i < insts_.size()) set_fate(i, Fate::Dropped);
  }

  bool mentions_dropped(const Instruction& inst, const binary::Operand& operand) const {
    if (!grammar::is_id(operand.kind) || !is_mention(inst, operand.offset)) return false;
    const uint32_t position = module_.position(inst.word(operand.offset));
    if (!position) return false;
    const Row& target = rows_[position - 1];
    // A function that is still used is another entry point too, and keeps its modes.
    return target.fate == Fate::Dropped ||
           (is_execution_mode(inst.op) && target.lost_entry_point && target.uses == 0);
  }

  void write_kept(const Instruction& inst, std::vector<uint32_t>& out) const {
    const size_t start = out.size();
    out.push_back(0);
    for (const binary::Operand& operand : module_.operands(inst)) {
      const uint32_t* words = inst.data + operand.offset;
      if (!mentions_dropped(inst, operand)) {
        out.insert(out.end(), words, words + operand.size);
      } else if (inst.op != Op::EntryPoint) {
        return out.resize(start);
      }
    }
    out[start] = binary::first_word(inst.op, out.size() - start);
  }

  const binary::ParsedModule& module_;
  std::span<const Instruction> insts_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<uint32_t> drop(const binary::ParsedModule& module, Part part, Chunk& chunk) {
  Dropper dropper(module);
  dropper.choose(part, chunk);
  return dropper.write();
}

}  // namespace spry::reduce
