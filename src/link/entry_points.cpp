// Joins the inputs' entry points. Each may now reach more variables, which its interface must list.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "link/program.hpp"

namespace spry::linker {
namespace {

class Joiner {
 public:
  explicit Joiner(Program& program)
      : program_(program), reached_(program.parts.size()), uses_(program.parts.size()) {}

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
    return {};
  }

 private:
  std::string name_of(const Part& entry_point) const {
    return std::string(binary::read_string(program_.words_of(entry_point).subspan(3)));
  }

  /// Whether it is the first time since the last entry point.
  bool reach(uint32_t part) { return std::exchange(reached_[part], search_) != search_; }

  /// Code, a variable, or a constant that may hold the address of either.
  static bool leads_to_variables(const Part& part) {
    return part.op == Op::Function || is_variable(part) || part.op == Op::SpecConstantOp ||
           part.op == Op::ConstantComposite || part.op == Op::SpecConstantComposite ||
           part.op == Op::ConstantCompositeReplicateEXT ||
           part.op == Op::SpecConstantCompositeReplicateEXT;
  }

  /// Those that a part names, once each.
  const std::vector<uint32_t>& uses_of(uint32_t index) {
    if (uses_[index]) return *uses_[index];
    std::vector<uint32_t>& uses = uses_[index].emplace();
    const Part& user = program_.parts[index];
    for (uint32_t at = user.begin; at < user.end; ++at) {
      if (!program_.is_id[at]) continue;
      const uint32_t used = program_.ids[program_.resolve(program_.words[at])].part;
      if (used != index && leads_to_variables(program_.parts[used])) uses.push_back(used);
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

  Program& program_;
  std::vector<uint32_t> reached_;  // by part: the last search that did
  uint32_t search_ = 0;
  std::vector<std::optional<std::vector<uint32_t>>> uses_;  // by part
};

}  // namespace

Result<void> join_entry_points(Program& program) { return Joiner(program).run(); }

}  // namespace spry::linker
