// The reader's handling of names and decorations, which it hangs on their targets.
#pragma once

#include "ir/module.hpp"
#include "spry/result.hpp"

namespace spry::ir {

class AnnotationReader {
 public:
  AnnotationReader(Module& module, Arena& scratch)
      : module_(module), notes_(scratch), group_uses_(scratch) {}

  /// `note` is a name or a decoration without its target operand.
  void add(Inst* target, Inst* note) { notes_.push_back({target, note}); }
  /// OpGroupDecorate or OpGroupMemberDecorate. Groups are flattened.
  void add_group_use(Inst* use) { group_uses_.push_back(use); }

  /// Call when all is read, since targets come after their annotations.
  Result<void> attach();

 private:
  struct Note {
    Inst* target;
    Inst* note;
  };
  void attach(Inst* target, Inst* note);
  Inst* as_member_decoration(const Inst* note, uint32_t member);

  Module& module_;
  Vec<Note> notes_;
  Vec<Inst*> group_uses_;
};

}  // namespace spry::ir
