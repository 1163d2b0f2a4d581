#include "support/split.hpp"

#include <map>
#include <set>

#include "binary/parsed_module.hpp"
#include "grammar/sections.hpp"
#include "spry/optimizer.hpp"

namespace spry::test {
namespace {

using binary::Instruction;
using grammar::Section;
using Module = std::vector<uint32_t>;

class Splitter {
 public:
  Splitter(binary::Words words, size_t count) {
    (void)module_.parse(words);
    std::set<uint32_t> entry_points;
    for (const Instruction& inst : module_.instructions()) {
      if (inst.op == Op::EntryPoint) entry_points.insert(inst.word(2));
      if (inst.op == Op::Decorate && Decoration(inst.word(2)) == Decoration::LinkageAttributes)
        linkage_[inst.word(1)] = &inst;
      if (inst.op == Op::Function)
        functions_.push_back(
            {&inst, &inst, entry_points.contains(inst.result) ? 0 : (functions_.size() % count)});
      if (inst.op == Op::FunctionEnd) functions_.back().last = &inst;
      if (functions_.empty()) head_.push_back(&inst);
    }
  }

  Module piece(size_t index) {
    used_.clear();
    defined_.clear();
    symbols_.clear();
    Module bodies, imports, declarations;
    for (const Function& function : functions_) {
      if (function.home != index || !function.has_body()) continue;
      for (const Instruction* inst = function.first; inst <= function.last; ++inst)
        add(bodies, *inst);
      add_symbol(function.first->result, true);
    }
    for (const Function& function : functions_) {
      if ((function.home == index && function.has_body()) ||
          !used_.contains(function.first->result))
        continue;
      for (const Instruction* inst = function.first;
           inst == function.first || inst->op == Op::FunctionParameter; ++inst)
        add(imports, *inst);
      add(imports, *function.last);
      add_symbol(function.first->result, false);
    }
    for (const Instruction* inst : head_) {
      if (section_of(*inst) < Section::Declarations) continue;
      if (inst->op != Op::Variable) {
        add(declarations, *inst);
      } else if (index == 0) {
        add(declarations, *inst);
        add_symbol(inst->result, true);
      } else if (used_.contains(inst->result)) {
        declarations.insert(declarations.end(), {binary::first_word(Op::Variable, 4), inst->type,
                                                 inst->result, inst->word(3)});
        defined_.insert(inst->result);
        add_symbol(inst->result, false);
      }
    }
    Module out = preamble(index);
    for (const Module* section : {&symbols_, &declarations, &imports, &bodies})
      out.insert(out.end(), section->begin(), section->end());
    return *Optimizer({.passes = {Pass::RemoveDeadGlobals}, .preserve_interface = true}).run(out);
  }

 private:
  struct Function {
    const Instruction* first;
    const Instruction* last;
    size_t home;

    bool has_body() const { return grammar::is_terminator(last[-1].op); }
  };

  static Section section_of(const Instruction& inst) {
    return grammar::section_of(*grammar::find(inst.op));
  }

  void add(Module& out, const Instruction& inst) {
    out.insert(out.end(), inst.data, inst.data + inst.size);
    defined_.insert(inst.result);
    for (const binary::Operand operand : module_.operands(inst)) {
      if (grammar::is_id(operand.kind)) used_.insert(inst.word(operand.offset));
    }
  }

  void add_symbol(uint32_t id, bool is_home) {
    const Instruction* own = linkage_.contains(id) ? linkage_[id] : nullptr;
    Module note = {0, id, uint32_t(Decoration::LinkageAttributes)};
    binary::append_string(note, own ? std::string(binary::read_string(own->words().subspan(3)))
                                    : "split" + std::to_string(id));
    note.push_back(!is_home ? uint32_t(LinkageType::Import)
                   : own    ? own->words().back()
                            : uint32_t(LinkageType::Export));
    note[0] = binary::first_word(Op::Decorate, note.size());
    for (const Instruction* inst : head_) {
      if (inst->op == Op::EntryPoint && inst->word(2) == id) return;
      if (section_of(*inst) > Section::EntryPoints) break;
    }
    symbols_.insert(symbols_.end(), note.begin(), note.end());
  }

  Module preamble(size_t index) {
    Module out(module_.words().begin(), module_.words().begin() + binary::kHeaderWords);
    out.insert(out.end(), {binary::first_word(Op::Capability, 2), uint32_t(Capability::Linkage)});
    for (const Instruction* inst : head_) {
      const Section section = section_of(*inst);
      const bool is_note = section == Section::Names || section == Section::Annotations;
      const bool is_entry = section == Section::EntryPoints || section == Section::ExecutionModes;
      const bool is_linkage =
          is_note && linkage_.contains(inst->word(1)) && linkage_[inst->word(1)] == inst;
      if (section < Section::Declarations && !is_linkage &&
          (is_note ? defined_.contains(inst->word(1)) : !is_entry || index == 0))
        out.insert(out.end(), inst->data, inst->data + inst->size);
    }
    return out;
  }

  binary::ParsedModule module_;
  std::vector<const Instruction*> head_;  // what comes before the functions
  std::vector<Function> functions_;
  std::map<uint32_t, const Instruction*> linkage_;
  // Of the piece at hand:
  std::set<uint32_t> used_, defined_;
  Module symbols_;
};

}  // namespace

std::vector<Module> split_module(std::span<const uint32_t> words, size_t count) {
  Splitter splitter(words, count);
  std::vector<Module> pieces;
  for (size_t i = 0; i < count; ++i) pieces.push_back(splitter.piece(i));
  return pieces;
}

}  // namespace spry::test
