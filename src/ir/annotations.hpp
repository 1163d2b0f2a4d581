// The reader's handling of names and decorations, which it hangs on their targets.
#pragma once

#include "ir/decoder.hpp"

namespace spry::ir {

class AnnotationReader {
 public:
  AnnotationReader(Module& module, Decoder& decoder, Arena& scratch)
      : module_(module), decoder_(decoder), notes_(scratch), group_uses_(scratch) {
    notes_.reserve(kUsualNotes);
  }

  /// A name or a decoration. It is decoded last, when its target has been defined.
  void add(binary::Words note) { notes_.push_back(note.data()); }
  /// OpGroupDecorate or OpGroupMemberDecorate. Groups are flattened.
  void add_group_use(Inst* use) { group_uses_.push_back(use); }

  /// Call when all is read.
  void attach();
  void flatten_groups();

 private:
  static constexpr size_t kUsualNotes = 128;

  [[gnu::always_inline]] inline void read(Op op, binary::Words words);
  [[gnu::always_inline]] inline void attach(Inst* target, Inst* note);
  Inst* as_member_decoration(const Inst* note, uint32_t member);

  Module& module_;
  Decoder& decoder_;
  Vec<const uint32_t*> notes_;
  Vec<Inst*> group_uses_;
};

}  // namespace spry::ir
