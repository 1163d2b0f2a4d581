// Writes the IR as words, in one walk. Ids are numbered as they are first mentioned; names and
// decorations go to buffers of their own when their target is written.

#include "ir/debug.hpp"
#include "ir/io.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

using Section = OutputBuffer<uint32_t>;

bool same_operands(const Inst* a, const Inst* b) {
  return a == b || (a && b && Key::of(a).matches(b));
}

class ModuleWriter {
 public:
  ModuleWriter(Module& module, Arena& scratch, Section& names, Section& decorations, bool keeps_ids)
      : module_(module),
        names_(names),
        decorations_(decorations),
        pending_(scratch),
        ids_(module),
        numbered_(module.new_mark()),
        written_(module.new_mark()),
        keeps_ids_(keeps_ids),
        next_id_(keeps_ids ? module.header.bound : 1) {
    module.none()->mark = written_;
    written_id(module.none()) = 0;
  }

  uint64_t bound() const { return next_id_; }
  /// An instruction that has outgrown its word count, if there is one.
  const Inst* too_long() const { return too_long_; }

  void write_list(Section& out, const InstList& list) {
    for (Inst* inst : list) write(out, inst);
  }

  void write_globals(Section& out) {
    for (Inst* global : module_.globals) {
      if (global->mark == written_) continue;
      if (has_written_operands(global)) {
        write_global(out, global);
        continue;
      }
      // A pass may have made a global use one that comes later, or a new one.
      for (pending_.push_back(global); !pending_.empty();) {
        Inst* inst = pending_.back();
        if (inst->mark != written_ && push_missing_operands(inst)) continue;
        if (pending_.pop_back()->mark != written_) write_global(out, inst);
      }
    }
  }

  void write_function(Section& out, const Function& function) {
    move_to_line(out, function.inst);
    write(out, function.inst);
    for (Inst* parameter : function.parameters) write(out, parameter);
    write_list(out, function.frozen_body);
    for (const Block* block : function.blocks) write_block(out, block);
    *out.extend(1) = binary::first_word(Op::FunctionEnd, 1);
    if (!function.has_body() && current_.line) write(out, module_.make(Op::NoLine, nullptr));
    current_ = {};
  }

 private:
  uint32_t id(Inst* inst) {
    if (inst->mark < numbered_) {
      inst->mark = numbered_;
      written_id(inst) = keeps_ids_ && inst->id ? inst->id : uint32_t(next_id_++);
    }
    return written_id(inst);
  }

  bool has_written_operands(const Inst* global) const {
    bool all = global->type->mark == written_;
    global->touch_args([&](const Inst* arg) { all &= arg->mark == written_; });
    return all;
  }

  void write_global(Section& out, Inst* inst) {
    if (inst->location || (inst->op == Op::Variable && current_.line)) move_to_line(out, inst);
    write(out, inst);
    inst->mark = written_;
    inst->clear(kWaiting);
  }

  bool push_missing_operands(Inst* user) {
    if (user->op == Op::TypeForwardPointer || user->has(kWaiting)) return false;
    const uint32_t before = pending_.size();
    const auto need = [&](Inst* used) {
      if (used->mark == written_ || used->block || !is_declaration(used)) return;
      // These two kinds of forward reference are legal, and may form cycles.
      if (is_pointer(used) && used->mark == numbered_ && used->id) return;
      if (grammar::is_ext_inst(user->op) && grammar::is_ext_inst(used->op) && used->id) return;
      if (!used->has(kWaiting)) pending_.push_back(used);
    };
    for (Inst* arg : user->each_arg()) need(arg);
    need(user->type);
    if (pending_.size() == before) return false;
    user->set(kWaiting);
    return true;
  }

  static bool is_declaration(const Inst* inst) {
    return inst->op != Op::Nop && inst->op != Op::String && inst->op != Op::ExtInstImport &&
           inst->op != kUnknownOp;
  }

  void write_block(Section& out, const Block* block) {
    write(out, block->label);
    for (Inst* inst : block->insts) {
      // Nothing may come between a merge instruction and its branch.
      if (inst->location != current_index_) move_to(out, inst);
      if (!inst->next && block->merge) write(out, block->merge);
      write_inline(out, inst);
    }
    current_ = {};
    current_index_ = 0;
  }

  void move_to_line(Section& out, const Inst* inst) {
    Inst* line = module_.locations[inst->location].line;
    if (same_operands(line, current_.line)) return;
    write(out, line ? line : module_.make(Op::NoLine, nullptr));
    current_.line = line;
    current_index_ = kNoIndex;
  }

  void move_to(Section& out, const Inst* inst) {
    move_to_line(out, inst);
    current_index_ = kNoIndex;
    if (inst->op == Op::Phi || is_variable(inst)) return;
    const Location wanted = module_.locations[inst->location];
    change_debug(out, current_.scope, wanted.scope, DebugOp::DebugNoScope);
    change_debug(out, current_.debug_line, wanted.debug_line, DebugOp::DebugNoLine);
    current_index_ = inst->location;
  }

  void change_debug(Section& out, Inst*& current, Inst* wanted, DebugOp ending) {
    if (same_operands(current, wanted)) return;
    Inst copy = wanted ? *wanted : *current;
    if (!wanted) module_.rewrite(&copy, Op::ExtInst, {current->arg(0)}, {uint32_t(ending)});
    // Each repetition needs an id of its own.
    copy.id = copy.mark = 0;
    copy.annotations = nullptr;
    write(out, &copy);
    current = wanted;
  }

  uint32_t* begin(Section& out, const Inst* inst, Op op, size_t extra_words) {
    const size_t length = 1 + extra_words + inst->arg_count + inst->literal_count;
    if (length > binary::kMaxInstructionWords) too_long_ = inst;
    uint32_t* at = out.extend(length);
    *at = binary::first_word(op, length);
    return at + 1;
  }

  [[gnu::noinline]] void write(Section& out, Inst* inst) { write_inline(out, inst); }

  [[gnu::always_inline]] void write_inline(Section& out, Inst* inst) {
    const bool has_type = inst->type != module_.none();
    const bool has_result = inst->has(kHasResult);
    if (inst->op < kUnknownOp) [[likely]] {
      uint32_t* at = begin(out, inst, inst->op, size_t{has_type} + has_result);
      if (has_type) *at++ = id(inst->type);
      if (has_result) *at++ = id(inst);
      write_operands(at, inst);
    } else if (is_glsl(inst->op)) {
      uint32_t* at = begin(out, inst, Op::ExtInst, 4);
      *at++ = id(inst->type);
      *at++ = id(inst);
      *at++ = id(module_.glsl_import);
      *at++ = uint32_t(glsl_op(inst->op));
      for (Inst* arg : inst->each_arg()) *at++ = id(arg);
    } else {
      binary::copy_words(inst->literals(), out.extend(inst->literal_count));
    }
    if (inst->annotations || inst->has(kDecorationFlags)) write_annotations(inst);
  }

  [[gnu::always_inline]] void write_operands(uint32_t* at, const Inst* inst) {
    const Literals literals = inst->literals();
    if (literals.empty()) return void(write_args(at, inst));
    if (inst->args_before_literals >= inst->arg_count && !inst->has(kInterleaved) &&
        inst->op != Op::Switch)
      return binary::copy_words(literals, write_args(at, inst));
    if (inst->op != Op::TypePointer || literals.size() != 1 || inst->args_before_literals)
      return write_mixed_operands(at, inst);
    *at = literals[0];
    write_args(at + 1, inst);
  }

  [[gnu::always_inline]] uint32_t* write_args(uint32_t* at, const Inst* inst) {
    for (Inst* arg : inst->each_arg()) *at++ = id(arg);
    return at;
  }

  [[gnu::noinline]] void write_mixed_operands(uint32_t* at, const Inst* inst) {
    const Literals literals = inst->literals();
    size_t arg = 0;
    const auto write_args_until = [&](size_t end) {
      for (end = std::min<size_t>(end, inst->arg_count); arg < end; ++arg)
        *at++ = id(inst->arg(arg));
    };
    for (size_t i = 0; i < literals.size(); ++i) {
      write_args_until(inst->op == Op::Switch ? 2 + i / (literals.size() / (inst->arg_count - 2u))
                       : inst->has(kInterleaved) ? inst->literal_positions()[i]
                                                 : inst->args_before_literals);
      *at++ = literals[i];
    }
    write_args_until(inst->arg_count);
  }

  [[gnu::noinline]] void write_flags(Inst* target) {
    for (const auto& [flag, decoration] : kFlagDecorations) {
      if (!target->has(flag)) continue;
      uint32_t* at = decorations_.extend(3);
      at[0] = binary::first_word(Op::Decorate, 3);
      at[1] = id(target);
      at[2] = uint32_t(decoration);
    }
  }

  [[gnu::noinline]] void write_annotations(Inst* target) {
    if (target->has(kDecorationFlags & ~kDecorated)) write_flags(target);
    for (Inst* note = target->annotations; note; note = note->next) {
      if (is_name(note) && note->mark == written_) continue;  // only the first copy gets the name
      note->mark = written_;
      uint32_t* at = begin(is_name(note) ? names_ : decorations_, note, note->op, 1);
      *at = id(target);
      if (note->arg_count) {
        write_mixed_operands(at + 1, note);
      } else {
        binary::copy_words(note->literals(), at + 1);
      }
    }
  }

  static constexpr uint32_t kNoIndex = UINT32_MAX;

  Module& module_;
  Section& names_;
  Section& decorations_;
  Vec<Inst*> pending_;
  const Slots ids_;
  const uint32_t numbered_;
  const uint32_t written_;
  const bool keeps_ids_;
  uint64_t next_id_;
  const Inst* too_long_ = nullptr;
  Location current_;
  uint32_t current_index_ = 0;
};

}  // namespace

Result<binary::Words> Writer::write(Module& module, Arena& scratch) {
  const Arena::Scope scope(scratch);
  for (Section* section : {&head_, &names_, &decorations_, &body_}) section->truncate(0);
  ModuleWriter writer(module, scratch, names_, decorations_,
                      module.keeps_ids || module.facts.has_unknown);

  head_.extend(binary::kHeaderWords);
  for (const InstList* list :
       {&module.preamble, &module.entry_points, &module.execution_modes, &module.sources}) {
    writer.write_list(head_, *list);
  }
  writer.write_list(body_, module.unknown_annotations);
  writer.write_globals(body_);
  for (const Function* function : module.functions) writer.write_function(body_, *function);
  writer.write_list(body_, module.trailer);
  writer.write_list(names_, module.processes);

  if (const Inst* inst = writer.too_long()) {
    return make_error(ErrorCode::Limit, "an ", grammar::name(inst->op),
                      " would have more than 65,535 words");
  }
  if (writer.bound() > UINT32_MAX)
    return make_error(ErrorCode::Limit, "the result's ids do not fit in 32 bits");
  const uint32_t header[] = {binary::kMagic, module.header.version, module.header.generator,
                             uint32_t(writer.bound()), 0};
  std::copy_n(header, binary::kHeaderWords, head_.data());
  // The body is by far the largest, so the others move in before it.
  const size_t body_size = body_.size();
  body_.extend(head_.size() + names_.size() + decorations_.size());
  uint32_t* at = body_.data();
  std::copy_backward(at, at + body_size, at + body_.size());
  for (const Section* part : {&head_, &names_, &decorations_})
    at = std::copy_n(part->data(), part->size(), at);
  return binary::Words(body_.data(), body_.size());
}

}  // namespace spry::ir
