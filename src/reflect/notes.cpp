#include "reflect/notes.hpp"

#include "ir/module.hpp"

namespace spry::reflection {
namespace {

void decorate(Notes& notes, Decoration kind, uint32_t number) {
  switch (kind) {
    case Decoration::DescriptorSet: notes.set = number; break;
    case Decoration::Binding: notes.binding = number; break;
    case Decoration::InputAttachmentIndex: notes.input_attachment = number; break;
    case Decoration::Location: notes.location = number; break;
    case Decoration::Component: notes.component = number; break;
    case Decoration::Index: notes.index = number; break;
    case Decoration::BuiltIn: notes.built_in = number; break;
    case Decoration::Offset: notes.offset = number; break;
    case Decoration::ArrayStride: notes.array_stride = number; break;
    case Decoration::MatrixStride: notes.matrix_stride = number; break;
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

}  // namespace

Notes read_notes(const ir::Inst* target, std::span<Notes> members) {
  Notes own;
  for (const ir::Inst* note = target->annotations; note; note = note->next) {
    const size_t first = ir::is_on_member(note);
    if (note->literal_count <= first || (first && note->literal(0) >= members.size())) continue;
    Notes& notes = first ? members[note->literal(0)] : own;
    if (ir::is_name(note)) {
      notes.name = binary::read_string(note->literals().subspan(first));
    } else {
      decorate(notes, Decoration(note->literal(first)), note->literal(first + 1));
    }
  }
  return own;
}

}  // namespace spry::reflection
