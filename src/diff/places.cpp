#include "diff/places.hpp"

#include <algorithm>
#include <unordered_set>

#include "text/readable/rules.hpp"

namespace spry::diffing {
namespace {

using binary::Instruction;
using grammar::Section;

bool is_line_marker(Op op) { return op == Op::Line || op == Op::NoLine; }

bool is_continuation(Op op) {
  return op >= Op::TypeStructContinuedINTEL && op <= Op::SpecConstantCompositeContinuedINTEL;
}

class PlaceFinder {
 public:
  explicit PlaceFinder(const binary::ParsedModule& module)
      : module_(module),
        all_(module.instructions()),
        places_(all_.size()),
        has_groups_(std::any_of(all_.begin(), all_.end(), [](const Instruction& inst) {
          return inst.op == Op::DecorationGroup;
        })) {}

  std::vector<Place> run() {
    text::SectionTracker tracker;
    Place last;
    for (uint32_t i = 0; i < all_.size(); ++i) {
      const Instruction& inst = all_[i];
      const bool was_in_function = tracker.in_function();
      const Section section = tracker.place(*grammar::find(inst.op));
      Place& place = places_[i] = {Place::Fixed, std::max(section, last.section), last.function};
      if (tracker.in_function() && !was_in_function) {
        begin_function(i);
      } else if (!place.function) {
        if (may_move(i, section)) place.order = Place::Free;
        if (section < last.section || uses_later_id(inst, section)) place.order = Place::Misplaced;
        if (is_line_marker(inst.op)) under_line_ = inst.op == Op::Line;
        if (inst.op == Op::TypeForwardPointer) announced_.insert(inst.word(1));
      }
      last = place;
    }
    return std::move(places_);
  }

 private:
  void begin_function(uint32_t at) {
    places_[at].function = all_[at].result;
    for (uint32_t i = at; i > 0 && is_line_marker(all_[i - 1].op); --i)
      places_[i - 1] = places_[at];
    uint32_t next = at + 1;
    while (next < all_.size() &&
           (all_[next].op == Op::FunctionParameter || is_line_marker(all_[next].op)))
      ++next;
    const bool has_body = next == all_.size() || all_[next].op != Op::FunctionEnd;
    if (!has_body && seen_body_) places_[at].order = Place::Misplaced;
    seen_body_ |= has_body;
  }

  bool may_move(uint32_t at, Section section) const {
    const Op op = all_[at].op;
    switch (section) {
      case Section::Capabilities:
      case Section::Extensions:
      case Section::Imports:
      case Section::ExecutionModes:
      case Section::Names: return true;
      case Section::Sources: return op == Op::String;
      case Section::Annotations: return !has_groups_;
      case Section::Declarations:
        if (under_line_ || (at + 1 < all_.size() && is_continuation(all_[at + 1].op))) return false;
        return op == Op::Variable || op == Op::UntypedVariableKHR || op == Op::Undef ||
               (grammar::section_of(*grammar::find(op)) == section && !is_continuation(op));
      default: return false;
    }
  }

  bool uses_later_id(const Instruction& inst, Section section) const {
    if (section != Section::Sources && section != Section::Declarations) return false;
    if (inst.op == Op::TypeForwardPointer) return false;
    for (const binary::Operand operand : module_.operands(inst)) {
      if (!grammar::is_id(operand.kind)) continue;
      const Instruction* def = module_.def(inst.word(operand.offset));
      if (!def || def <= &inst || def->op == Op::Function || announced_.count(def->result))
        continue;
      // Extended instructions keep their order among themselves.
      if (!grammar::is_ext_inst(inst.op) || !grammar::is_ext_inst(def->op)) return true;
    }
    return false;
  }

  const binary::ParsedModule& module_;
  const std::span<const Instruction> all_;
  std::vector<Place> places_;
  std::unordered_set<uint32_t> announced_;  // by OpTypeForwardPointer
  const bool has_groups_;
  bool under_line_ = false;
  bool seen_body_ = false;
};

}  // namespace

std::vector<Place> find_places(const binary::ParsedModule& module) {
  return PlaceFinder(module).run();
}

}  // namespace spry::diffing
