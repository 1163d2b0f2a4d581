// Adds one input to the program: gives its ids new numbers, cuts it into parts, and flattens its
// decoration groups.
#include <utility>

#include "link/program.hpp"

namespace spry::linker {
namespace {

using binary::Instruction;

/// Groups may multiply a module's words by this much.
constexpr size_t kMaxGroupGrowth = 64;

bool is_continuation(const Instruction& inst) {
  if (inst.op == Op::ExtInst && inst.ext_set == grammar::ExtSet::ShaderDebugInfo)
    return inst.word(4) == uint32_t(grammar::ShaderDebugInfoOp::DebugSourceContinued);
  return inst.op == Op::SourceContinued || inst.op == Op::TypeStructContinuedINTEL ||
         inst.op == Op::ConstantCompositeContinuedINTEL ||
         inst.op == Op::SpecConstantCompositeContinuedINTEL;
}

class Gatherer {
 public:
  Gatherer(Program& program, const binary::ParsedModule& module)
      : program_(program), module_(module), insts_(module.instructions()) {}

  Result<void> run() {
    if (Result<void> copied = copy_words(); !copied) return copied;
    const auto first_part = uint32_t(program_.parts.size());
    for (size_t i = 0; i < insts_.size();) {
      const Result<size_t> next = add_part(i);
      if (!next) return next.error();
      i = *next;
    }
    const auto end_part = uint32_t(program_.parts.size());
    for (uint32_t part = end_part; part-- > first_part;) attach(part);
    for (uint32_t part = first_part; part < end_part; ++part) {
      if (Result<void> flat = flatten_group(part); !flat) return flat;
    }
    if (!has_memory_model_)
      return malformed("truncated or malformed: there is no OpMemoryModel", module_.words().size());
    if (has_open_line_) {  // it must not reach into the next input
      program_.push(binary::first_word(Op::NoLine, 1));
      add_last_words(Op::NoLine, Section::Declarations, 1);
    }
    return {};
  }

 private:
  static Error malformed(std::string message, size_t offset) {
    return {std::move(message), offset, ErrorCode::Malformed};
  }
  uint32_t place_of(const Instruction& inst) const {
    return uint32_t(base_ + module_.offset(inst));
  }

  Result<void> copy_words() {
    new_ids_.assign(insts_.size() + 1, 0);  // by ParsedModule::position
    auto next_id = uint32_t(program_.ids.size());
    for (size_t i = 0; i < insts_.size(); ++i) new_ids_[i + 1] = insts_[i].result ? next_id++ : 0;
    program_.ids.resize(next_id);
    program_.words.insert(program_.words.end(), module_.words().begin(), module_.words().end());
    program_.is_id.resize(program_.words.size());
    for (const Instruction& inst : insts_) {
      for (const binary::Operand operand : module_.operands(inst)) {
        if (!grammar::is_id(operand.kind)) continue;
        const uint32_t id = inst.data[operand.offset];
        const uint32_t at = place_of(inst) + operand.offset;
        program_.is_id[at] = true;
        if (!(program_.words[at] = new_ids_[module_.position(id)]))
          return malformed(concat("%", id, " is used here, but never defined"),
                           module_.offset(inst));
      }
    }
    return {};
  }

  /// Gives the index of the instruction after the part.
  Result<size_t> add_part(size_t first) {
    const auto is_at = [&](size_t i, Op op) { return i < insts_.size() && insts_[i].op == op; };
    const size_t main = first + (is_at(first, Op::Line) && is_at(first + 1, Op::Function));
    const Op op = insts_[main].op;
    size_t end = main + 1;
    if (op == Op::Function || op == Op::GraphARM) {
      const Op last = op == Op::Function ? Op::FunctionEnd : Op::GraphEndARM;
      while (end < insts_.size() && !is_at(end, last)) ++end;
      if (end++ == insts_.size())
        return malformed(concat("truncated: there is no ", grammar::name(last)),
                         module_.offset(insts_[main]));
    }
    while (end < insts_.size() && is_continuation(insts_[end])) ++end;

    is_past_declarations_ |=
        op == Op::Function || op == Op::GraphARM || op == Op::GraphEntryPointARM;
    Section section = grammar::section_of(*grammar::find(op));
    if (section == Section::Functions && !is_past_declarations_) section = Section::Declarations;
    has_memory_model_ |= op == Op::MemoryModel;
    if (section == Section::Declarations && (op == Op::Line || op == Op::NoLine))
      has_open_line_ = op == Op::Line;
    for (size_t i = main; i < end; ++i) {
      if (new_ids_[i + 1]) program_.ids[new_ids_[i + 1]].part = uint32_t(program_.parts.size());
    }
    program_.parts.push_back({.op = op,
                              .section = section,
                              .is_dropped = op == Op::DecorationGroup,
                              .input = input_,
                              .begin = place_of(insts_[first]),
                              .end = place_of(insts_[end - 1]) + insts_[end - 1].size,
                              .id = new_ids_[main + 1]});
    return end;
  }

  uint32_t add_last_words(Op op, Section section, size_t count) {
    const auto end = uint32_t(program_.words.size());
    program_.parts.push_back({.op = op,
                              .section = section,
                              .input = input_,
                              .begin = uint32_t(end - count),
                              .end = end});
    return uint32_t(program_.parts.size() - 1);
  }

  static bool uses_group(const Part& part) {
    return part.op == Op::GroupDecorate || part.op == Op::GroupMemberDecorate;
  }

  void attach(uint32_t index) {
    Part& note = program_.parts[index];
    if (note.section != Section::Names && note.section != Section::Annotations) return;
    if (note.is_dropped || uses_group(note)) return;
    note.next_note = std::exchange(program_.ids[program_.words[note.begin + 1]].first_note, index);
  }

  Result<void> flatten_group(uint32_t index) {
    const Part use = program_.parts[index];
    if (!uses_group(use)) return {};
    program_.parts[index].is_dropped = true;
    const bool on_member = use.op == Op::GroupMemberDecorate;
    const uint32_t first_note = program_.ids[program_.word(use, 1)].first_note;
    const uint32_t use_end = use.begin + binary::length_of(program_.words[use.begin]);
    for (uint32_t at = use.begin + 2; at < use_end; at += 1 + on_member) {
      for (uint32_t next = first_note; next; next = program_.parts[next].next_note) {
        const Part note = program_.parts[next];
        const size_t length = binary::length_of(program_.words[note.begin]) + on_member;
        if (program_.words.size() - base_ > kMaxGroupGrowth * module_.words().size() ||
            length > binary::kMaxInstructionWords)
          return Error{"its decoration groups are too large", use.begin - base_, ErrorCode::Limit};
        const Op op = !on_member                  ? note.op
                      : note.op == Op::Decorate   ? Op::MemberDecorate
                      : note.op == Op::DecorateId ? Op::MemberDecorateIdEXT
                                                  : Op::MemberDecorateString;
        program_.push(binary::first_word(op, length));
        program_.push_copy(at, at + 1 + on_member);
        program_.push_copy(note.begin + 2, uint32_t(note.begin + length - on_member));
        if (note.section == Section::Annotations) attach(add_last_words(op, note.section, length));
      }
    }
    return {};
  }

  Program& program_;
  const binary::ParsedModule& module_;
  std::span<const Instruction> insts_;
  const size_t base_ = program_.words.size();
  const uint32_t input_ = uint32_t(program_.names.size() - 1);
  std::vector<uint32_t> new_ids_;
  bool is_past_declarations_ = false;
  bool has_memory_model_ = false;
  bool has_open_line_ = false;
};

}  // namespace

Result<void> gather(Program& program, const binary::ParsedModule& module) {
  return Gatherer(program, module).run();
}

}  // namespace spry::linker
