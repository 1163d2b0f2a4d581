#include "ir/annotations.hpp"

namespace spry::ir {
namespace {

constexpr size_t kMaxGroupExpansion = 1 << 22;

/// Whether the built-in changes while a shader runs. Old modules do not mark those.
bool changes(BuiltIn built_in, const Facts& facts) {
  using enum BuiltIn;
  if (built_in == HelperInvocation || built_in == RayTmaxKHR) return true;
  // After calling another shader, an invocation may go on in another subgroup.
  return facts.ray_tracing &&
         (built_in == SubgroupSize || built_in == SubgroupLocalInvocationId ||
          (built_in >= SubgroupEqMask && built_in <= SubgroupLtMask) || built_in == SMIDNV ||
          built_in == WarpIDNV || built_in == CoreIDARM || built_in == WarpIDARM);
}

uint16_t flag_besides(Decoration kind, uint32_t parameter, const Facts& facts) {
  switch (kind) {
    case Decoration::Volatile: return kVolatile;
    case Decoration::Coherent: return kCoherent;
    case Decoration::Block: return kBlock;
    case Decoration::BufferBlock: return kBufferBlock;
    case Decoration::BuiltIn: return changes(BuiltIn(parameter), facts) ? uint16_t{kCoherent} : 0;
    default: return 0;
  }
}

}  // namespace

inline void AnnotationReader::attach(Inst* target, Inst* note) {
  if (!is_name(note)) {
    const bool on_member = is_on_member(note);
    const auto kind = Decoration(note->literal(on_member));
    const unsigned flag = flag_in_place_of(kind);
    if (flag && !on_member && target->op != Op::DecorationGroup) return target->set(flag);

    const uint16_t summary = flag_besides(kind, note->literal(on_member + 1), module_.facts);
    target->set(kDecorated | summary);
    module_.facts.memory_flags |= summary & (kVolatile | kCoherent);
    module_.facts.invariant |= kind == Decoration::Invariant;
    // Passes do not look for uses in decorations, so a local that one names must not change.
    for (Inst* named : note->each_arg()) {
      module_.facts.id_decorations = true;
      if (named->block && named->op != Op::Function) {
        named->set(kPinned);
        module_.facts.has_unknown = true;
      }
    }
  }
  note->next = target->annotations;
  target->annotations = note;
}

Inst* AnnotationReader::as_member_decoration(const Inst* note, uint32_t member) {
  Inst* copy = module_.allocate();
  copy->set_op(note->op == Op::DecorateString ? Op::MemberDecorateString
               : note->op == Op::DecorateId   ? Op::MemberDecorateIdEXT
                                              : Op::MemberDecorate);
  module_.allocate_operands(copy, note->arg_count, std::min(note->literal_count + 1, 0xffff));
  std::copy_n(note->operands, note->arg_count, copy->operands);
  copy->literals()[0] = member;
  std::copy_n(note->literals().begin(), copy->literal_count - 1, copy->literals().begin() + 1);
  return copy;
}

inline void AnnotationReader::read(Op op, binary::Words words) {
  Inst* target = nullptr;
  Inst* note = decoder_.decode_annotation(op, words, target);
  if (op != Op::Name && op != Op::MemberName) return attach(target, note);
  note->next = std::exchange(target->annotations, note);
}

void AnnotationReader::attach() {
  for (const uint32_t* first : reversed(notes_)) {
    const binary::Words words(first, binary::length_of(*first));
    // With its opcode known, each of the common ones gets straight code.
    switch (const Op op = binary::opcode_of(*first)) {
      case Op::Name: read(Op::Name, words); break;
      case Op::MemberName: read(Op::MemberName, words); break;
      case Op::Decorate: read(Op::Decorate, words); break;
      default: read(op, words);
    }
  }
}

void AnnotationReader::flatten_groups() {
  size_t expansion = 0;
  for (const Inst* use : group_uses_) {
    const Inst* group = use->arg(0);
    if (group->op != Op::DecorationGroup)
      return decoder_.fail(error_at(use, "does not name a decoration group"));
    for (size_t i = 1; i < use->arg_count; ++i) {
      if (use->arg(i)->op == Op::DecorationGroup)
        return decoder_.fail(error_at(use, "decorates a group"));
      for (const Inst* note = group->annotations; note; note = note->next) {
        if ((expansion += 1 + note->literal_count + note->arg_count) > kMaxGroupExpansion) {
          return decoder_.fail(
              error_at(use, "expands to over four million words of decorations", ErrorCode::Limit));
        }
        if (is_name(note)) continue;
        attach(use->arg(i), use->op == Op::GroupDecorate
                                ? module_.clone(note)
                                : as_member_decoration(note, use->literal(i - 1)));
      }
    }
  }
}

}  // namespace spry::ir
