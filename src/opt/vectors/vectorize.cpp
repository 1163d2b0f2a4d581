// Does to a whole composite what the code does to each of its members: one forward sweep hands
// accesses, constructs and matrix products to the files beside this one.
#include "ir/debug.hpp"
#include "opt/steps.hpp"
#include "opt/vectors/vectorizer.hpp"

namespace spry::opt {

using namespace ir;

namespace {

void add_uses(Inst* value, uint32_t count) {
  value->uses = uint16_t(std::min<uint32_t>(value->uses + count, UINT16_MAX));
}

}  // namespace

void CountingEditor::count() {
  if (erased_) return;
  erased_ = module.new_mark();
  count_uses(function_);
}

bool CountingEditor::finish() {
  if (!changed_ || !module.debug_import) return changed_;
  const auto is_erased = [&](const Inst* value) { return value->mark == erased_; };
  for (Inst* note : function_.insts()) {
    if (note->is(kDebug)) lose_operands(module, note, is_erased);
  }
  return true;
}

Inst* CountingEditor::insert(Inst* position, Op op, Inst* type, Span<Inst*> args,
                             Span<uint32_t> literals, unsigned flags) {
  Inst* inst = module.insert(position, op, type, args, literals);
  inst->set(flags);
  for (Inst* arg : args) add_uses(arg, 1);
  return inst;
}

void CountingEditor::rewrite(Inst* inst, Op op, Span<Inst*> args, Span<uint32_t> literals) {
  Vec<Inst*> old(context.scratch);
  old.append(Insts(inst->args()));
  for (Inst* arg : args) add_uses(arg, 1);
  module.rewrite(inst, op, args, literals);
  release(Insts(old));
}

void CountingEditor::replace(Inst* inst, Inst* value) {
  add_uses(value, inst->uses);
  ir::replace(inst, value);
  release(inst->args());
}

void CountingEditor::erase(Inst* inst) {
  ir::erase(inst);
  release(inst->args());
}

void CountingEditor::release(Insts values) {
  for (freed_.append(values); !freed_.empty();) {
    Inst* value = freed_.pop_back();
    if (!value->block || value->uses == UINT16_MAX || --value->uses || !value->is(kPure)) continue;
    ir::erase(value);
    value->mark = erased_;
    freed_.append(Insts(value->args()));
  }
}

bool vectorize(Context& context, Function& function) {
  if (!context.module.facts.shader) return false;
  CountingEditor editor(context, function);
  MemberAccesses accesses(editor);
  MatrixParts matrices(editor);
  for (Inst* inst : function.insts()) {
    switch (inst->op) {
      case Op::Load:
      case Op::Store: accesses.visit(inst); break;
      case Op::CompositeConstruct: join_lanes(editor, inst); break;
      case Op::MatrixTimesVector: matrices.keep_rows(inst); break;
      case Op::VectorShuffle:
        if (inst->arg(0)->op == Op::VectorTimesMatrix) matrices.drop_columns(inst);
        break;
      default:
        if (!(inst->traits & (kRepeatable | kDebug))) accesses.interrupt();
    }
  }
  return editor.finish();
}

}  // namespace spry::opt
