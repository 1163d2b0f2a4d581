#include "reflect/notes.hpp"

namespace spry::reflection {
namespace {

void decorate(Notes& notes, Decoration kind, uint32_t number) {
  switch (kind) {
    case Decoration::DescriptorSet: notes.set = number; break;
    case Decoration::Binding: notes.binding = number; break;
    case Decoration::InputAttachmentIndex: notes.input_attachment = number; break;
    case Decoration::SpecId: notes.spec_id = number; break;
    case Decoration::Location: notes.location = number; break;
    case Decoration::Component: notes.component = number; break;
    case Decoration::Index: notes.index = number; break;
    case Decoration::BuiltIn: notes.built_in = number; break;
    case Decoration::Offset: notes.offset = number; break;
    case Decoration::ArrayStride: notes.array_stride = number; break;
    case Decoration::MatrixStride: notes.matrix_stride = number; break;
    case Decoration::Block: notes.block = true; break;
    case Decoration::BufferBlock: notes.buffer_block = true; break;
    case Decoration::RowMajor: notes.row_major = true; break;
    case Decoration::NonReadable: notes.non_readable = true; break;
    case Decoration::NonWritable: notes.non_writable = true; break;
    case Decoration::Patch: notes.patch = true; break;
    case Decoration::PerVertexKHR: notes.per_vertex = true; break;
    case Decoration::WeightTextureQCOM: notes.weights = true; break;
    case Decoration::BlockMatchTextureQCOM: notes.block_match = true; break;
    case Decoration::OffsetIdEXT:
    case Decoration::ArrayStrideIdEXT: notes.placed_by_id = true; break;
    default: break;
  }
}

bool is_decoration(Op op) { return op == Op::Decorate || op == Op::DecorateId; }

void apply_group(Context& context, const Def& group, Notes& notes) {
  for (const Annotation* note = group.annotations; note && context.spend(1); note = note->next) {
    const Instruction inst(note->data);
    if (is_decoration(inst.op)) decorate(notes, Decoration(inst.word(2)), inst.word(3));
  }
}

}  // namespace

Notes read_notes(Context& context, const Def& target, std::span<Notes> members) {
  Notes own;
  for (const Annotation* note = target.annotations; note; note = note->next) {
    const Instruction inst(note->data);
    if (is_decoration(inst.op)) {
      decorate(own, Decoration(inst.word(2)), inst.word(3));
    } else if (inst.op == Op::Name) {
      own.name = binary::read_string(inst.from(2));
    } else if (inst.op == Op::MemberDecorate || inst.op == Op::MemberDecorateIdEXT) {
      if (inst.word(2) < members.size())
        decorate(members[inst.word(2)], Decoration(inst.word(3)), inst.word(4));
    } else if (inst.op == Op::MemberName) {
      if (inst.word(2) < members.size())
        members[inst.word(2)].name = binary::read_string(inst.from(3));
    } else if (inst.op == Op::GroupDecorate || (note->member && *note->member < members.size())) {
      apply_group(context, context.index[inst.word(1)],
                  note->member ? members[*note->member] : own);
    }
  }
  return own;
}

}  // namespace spry::reflection
