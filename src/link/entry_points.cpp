// What linking does to entry points: they may now reach more variables, and meet another input's
// WorkgroupSize built-in, which overrides the size of every entry point in its module.
#include <algorithm>
#include <map>
#include <utility>

#include "link/program.hpp"

namespace spry::linker {
namespace {

class Joiner {
 public:
  explicit Joiner(Program& program) : program_(program), reached_(program.parts.size()) {}

  Result<void> run() {
    std::map<std::pair<uint32_t, std::string>, const Part*> by_name;
    for (Part& part : program_.parts) {
      if (part.op != Op::EntryPoint) continue;
      const auto [first, is_new] = by_name.insert({{program_.word(part, 1), name_of(part)}, &part});
      if (!is_new) {
        return cannot_link(
            "the ", grammar::name(grammar::OperandKind::ExecutionModel, program_.word(part, 1)),
            " entry point '", name_of(part), "' is in both ", program_.origin(*first->second),
            " and ", program_.origin(part));
      }
      if (Result<void> completed = complete_interface(part); !completed) return completed;
    }
    return confine_workgroup_sizes();
  }

 private:
  std::string name_of(const Part& entry_point) const {
    return std::string(binary::read_string(program_.words_of(entry_point).subspan(3)));
  }

  /// Whether it is the first time since the last entry point.
  bool reach(uint32_t part) { return std::exchange(reached_[part], search_) != search_; }

  /// The functions, variables and computed addresses that a part names, once each.
  const std::vector<uint32_t>& uses_of(uint32_t index) {
    const auto [entry, is_new] = uses_.try_emplace(index);
    std::vector<uint32_t>& uses = entry->second;
    if (!is_new) return uses;
    const Part& user = program_.parts[index];
    for (uint32_t at = user.begin; at < user.end; ++at) {
      if (!program_.is_id[at]) continue;
      const uint32_t used = program_.ids[program_.resolve(program_.words[at])].part;
      const Part& part = program_.parts[used];
      if (used != index &&
          (part.op == Op::Function || part.op == Op::SpecConstantOp || is_variable(part)))
        uses.push_back(used);
    }
    std::sort(uses.begin(), uses.end());
    uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
    return uses;
  }

  Result<void> complete_interface(Part& entry_point) {
    const auto begin = uint32_t(program_.words.size());
    const uint32_t first_variable =
        entry_point.begin + 3 + binary::string_words(program_.words_of(entry_point).subspan(3));
    program_.push_copy(entry_point.begin, first_variable);
    ++search_;
    for (uint32_t at = first_variable; at < entry_point.end; ++at) {
      const uint32_t id = program_.is_id[at] ? program_.resolve(program_.words[at]) : 0;
      if (id && reach(program_.ids[id].part)) program_.push(id, true);
    }
    std::vector<uint32_t> work = {program_.ids[program_.word(entry_point, 2)].part};
    for (size_t i = 0; i < work.size(); ++i) {
      for (const uint32_t used : uses_of(work[i])) {
        if (!reach(used)) continue;
        work.push_back(used);
        if (is_listed(program_.parts[used])) program_.push(program_.parts[used].id, true);
      }
    }
    const size_t length = program_.words.size() - begin;
    if (length > binary::kMaxInstructionWords)
      return Error{concat("the entry point '", name_of(entry_point), "' uses too many variables"),
                   {},
                   ErrorCode::Limit};
    program_.words[begin] = binary::first_word(Op::EntryPoint, length);
    entry_point.begin = begin;
    entry_point.end = uint32_t(begin + length);
    return {};
  }

  bool is_listed(const Part& part) const {
    const auto storage = StorageClass(program_.word(part, 3));
    return is_variable(part) && (program_.version >= 0x10400 || storage == StorageClass::Input ||
                                 storage == StorageClass::Output);
  }

  /// A constant size loses its decoration, and goes into its own input's LocalSize modes. One that
  /// can be specialized must be that of all inputs that have a size.
  Result<void> confine_workgroup_sizes() {
    std::vector<Part*> built_ins(program_.names.size());  // by input
    std::vector<Part*> modes;
    for (Part& part : program_.parts) {
      if (is_size_built_in(part)) built_ins[part.input] = &part;
      const auto mode =
          ExecutionMode(part.section == Section::ExecutionModes ? program_.word(part, 2) : 0);
      if (mode == ExecutionMode::LocalSize || mode == ExecutionMode::LocalSizeId)
        modes.push_back(&part);
    }
    // The sizes that some input has, of which zero stands for none.
    std::map<uint32_t, uint32_t> inputs_by_size;
    for (const Part* mode : modes)
      inputs_by_size[built_ins[mode->input] ? program_.word(*built_ins[mode->input], 1) : 0] =
          mode->input;
    for (const Part* note : built_ins) {
      if (note) inputs_by_size[program_.word(*note, 1)] = note->input;
    }
    if (inputs_by_size.size() < 2) return {};

    std::vector<bool> has_mode(program_.names.size());
    for (Part* mode : modes) {
      const Part* note = built_ins[mode->input];
      has_mode[mode->input] = note && set_local_size(*mode, program_.operand(*note, 1));
    }
    std::vector<bool> has_entry_point(program_.names.size());
    for (const Part& part : program_.parts) {
      if (part.op == Op::EntryPoint) has_entry_point[part.input] = true;
    }
    for (Part* note : built_ins) {
      if (!note) continue;
      const uint32_t size = program_.word(*note, 1);
      if (program_.def(size).op != Op::ConstantComposite ||
          (has_entry_point[note->input] && !has_mode[note->input])) {
        inputs_by_size.erase(size);
        return cannot_link("the WorkgroupSize built-in of ", program_.origin(*note),
                           " would also set the local size in ",
                           program_.names[inputs_by_size.begin()->second],
                           "; compile for SPIR-V 1.6, which uses LocalSizeId instead");
      }
      note->is_dropped = true;
    }
    return {};
  }

  bool is_size_built_in(const Part& note) const {
    return note.op == Op::Decorate && program_.word(note, 2) == uint32_t(Decoration::BuiltIn) &&
           program_.word(note, 3) == uint32_t(BuiltIn::WorkgroupSize) &&
           !is_variable(program_.operand(note, 1));
  }

  bool set_local_size(const Part& mode, const Part& size) {
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const Part& extent = program_.operand(size, 3 + axis);
      if (size.op != Op::ConstantComposite || extent.op != Op::Constant) return false;
      const uint32_t at = mode.begin + 3 + axis;
      program_.words[at] = program_.is_id[at] ? extent.id : program_.word(extent, 3);
    }
    return true;
  }

  Program& program_;
  std::vector<uint32_t> reached_;  // by part: the last search that did
  uint32_t search_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> uses_;
};

}  // namespace

Result<void> join_entry_points(Program& program) { return Joiner(program).run(); }

}  // namespace spry::linker
