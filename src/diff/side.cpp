#include "diff/side.hpp"

namespace spry::diffing {
namespace {

using binary::Instruction;

bool is_for_the_host(Decoration decoration) {
  switch (decoration) {
    case Decoration::Binding:
    case Decoration::BuiltIn:
    case Decoration::Component:
    case Decoration::DescriptorSet:
    case Decoration::LinkageAttributes:
    case Decoration::Location:
    case Decoration::SpecId: return true;
    default: return false;
  }
}

/// Sums, so that the order of annotations plays no part.
void mark_target(Side& side, uint32_t at, bool use_names) {
  const Instruction& inst = side[at];
  const uint32_t target = side.def(inst.word(inst.op == Op::EntryPoint ? 2 : 1));
  if (inst.result || side.places[at].function || target == kUnpaired) return;
  Side::Marks& marks = side.marks[target];
  const uint64_t hash = side.hash(at, [](uint32_t) { return uint64_t{0}; });
  if (inst.op == Op::EntryPoint) {
    const binary::Words name = inst.words().subspan(3);
    marks.host_name += hash_words(name.first(binary::string_words(name)), inst.word(1));
  } else if (inst.op == Op::TypeForwardPointer) {
    marks.forward_declared = true;
  } else if (side.places[at].section == grammar::Section::Names) {
    if (use_names) (inst.op == Op::Name ? marks.name : marks.member_names) += hash;
  } else if (side.places[at].section == grammar::Section::Annotations) {
    marks.decorations += hash;
    if (inst.op == Op::Decorate && is_for_the_host(Decoration(inst.word(2))))
      marks.host_name += hash;
  }
}

void mark_labels(Side& side, uint32_t at) {
  const Instruction& inst = side[at];
  if (!side.places[at].function || inst.result) return;
  for (const binary::Operand operand : side.module.operands(inst)) {
    const uint32_t used =
        grammar::is_id(operand.kind) ? side.def(inst.word(operand.offset)) : kUnpaired;
    if (used != kUnpaired && side[used].op == Op::Label)
      side.marks[used].branches += hash_step(1, uint64_t(inst.op));
  }
}

}  // namespace

Side::Side(const binary::ParsedModule& parsed, bool first, bool use_names)
    : module(parsed),
      is_first(first),
      places(find_places(parsed)),
      sequences(1),
      sequence_of(places.size()),
      marks(places.size()),
      content(places.size()),
      partner(places.size(), kUnpaired) {
  for (uint32_t at = 0; at < places.size(); ++at) {
    if (places[at].function != (at ? places[at - 1].function : 0)) sequences.emplace_back();
    sequence_of[at] = uint32_t(sequences.size() - 1);
    if (places[at].order != Place::Free) sequences.back().push_back(at);
    if ((*this)[at].result && !is_local(at)) globals.push_back(at);
    mark_target(*this, at, use_names);
    mark_labels(*this, at);
  }
}

void Side::hash_globals(Detail detail) {
  for (const uint32_t at : globals) {
    uint64_t sum = hash(at, [&](uint32_t used) {
      // Which pointer of a cycle comes later is a matter of order.
      const bool hashed = used < at && !marks[used].forward_declared;
      return hashed || is_matched(used) ? look(used) : 0;
    });
    const Marks& own = marks[at];
    if (detail >= Decorated) sum = hash_step(hash_step(sum, own.decorations), own.host_name);
    if (detail >= Named) sum = hash_step(hash_step(sum, own.name), own.member_names);
    content[at] = sum;
  }
}

}  // namespace spry::diffing
