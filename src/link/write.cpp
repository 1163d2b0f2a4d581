// Writes the parts that stay, section by section, and numbers ids as they are first mentioned.
#include <algorithm>
#include <utility>

#include "link/program.hpp"

namespace spry::linker {
namespace {

class Writer {
 public:
  explicit Writer(const Program& program)
      : program_(program), numbers_(program.ids.size()), states_(program.parts.size()) {}

  Result<std::vector<uint32_t>> run() {
    std::vector<uint32_t> runs[kRuns];
    size_t size = binary::kHeaderWords;
    for (uint32_t i = 0; i < program_.parts.size(); ++i) {
      const Part& part = program_.parts[i];
      if (!stays(part)) continue;
      runs[run_of(part)].push_back(i);
      size += part.end - part.begin;
    }
    // Then a type with a cycle can be written as early as an initializer needs it.
    std::vector<uint32_t>& declarations = runs[size_t(Section::Declarations)];
    std::stable_partition(declarations.begin(), declarations.end(), [&](uint32_t index) {
      return program_.parts[index].op == Op::TypeForwardPointer;
    });
    out_ = {binary::kMagic, program_.version, 0, 0, 0};
    out_.reserve(size);
    for (const std::vector<uint32_t>& run : runs) {
      for (const uint32_t index : run) write_after_operands(index);
    }
    if (cycle_) {
      return cannot_link("an initializer in ", program_.origin(*cycle_),
                         " leads back to its own variable, which one module cannot express");
    }
    if (next_id_ > program_.options.max_id_bound) {
      return Error{concat("the result needs ", next_id_, " ids, which is over the limit of ",
                          program_.options.max_id_bound),
                   {},
                   ErrorCode::Limit};
    }
    out_[3] = next_id_;
    return std::move(out_);
  }

 private:
  // The last section has three runs: functions without a body, those with one, and graphs.
  static constexpr size_t kRuns = grammar::kSectionCount + 2;
  enum class State : uint8_t { New, Declared, Waiting, Written };

  bool stays(const Part& part) const {
    if (part.is_dropped) return false;
    if (part.section != Section::Names && part.section != Section::Annotations) return true;
    return !program_.parts[program_.ids[program_.words[part.begin + 1]].part].is_dropped;
  }

  size_t run_of(const Part& part) const {
    const auto section = size_t(part.section);
    if (part.section != Section::Functions) return section;
    if (part.op == Op::GraphARM || part.op == Op::GraphEntryPointARM) return section + 2;
    for (uint32_t at = part.begin; at < part.end; at += binary::length_of(program_.words[at])) {
      if (binary::opcode_of(program_.words[at]) == Op::Label) return section + 1;
    }
    return section + (part.op != Op::Function);
  }

  /// An initializer or a non-semantic instruction may name an import, whose definition lies in a
  /// later input.
  void write_after_operands(uint32_t root) {
    for (pending_.push_back(root); !pending_.empty();) {
      const uint32_t index = pending_.back();
      if (states_[index] < State::Waiting) {
        states_[index] = State::Waiting;
        push_missing_operands(program_.parts[index]);
        continue;
      }
      pending_.pop_back();
      if (std::exchange(states_[index], State::Written) != State::Written)
        write(program_.parts[index]);
    }
  }

  void push_missing_operands(const Part& part) {
    const bool declares =
        part.section == Section::Declarations && part.op != Op::TypeForwardPointer;
    if (!declares && part.op != Op::ExtInst) return;
    const bool is_type = grammar::is_type(*grammar::find(part.op));
    for (uint32_t at = part.end; at-- > part.begin;) {
      if (!program_.is_id[at] || program_.words[at] == part.id) continue;
      const uint32_t used = program_.ids[program_.resolve(program_.words[at])].part;
      const Part& operand = program_.parts[used];
      if (operand.section != part.section || grammar::is_ext_inst(operand.op)) continue;
      const State state = states_[used];
      if (state == State::New || (state == State::Declared && !is_type)) pending_.push_back(used);
      if (state == State::Waiting && !is_type) cycle_ = &operand;
    }
  }

  void write(const Part& part) {
    if (part.op == Op::TypeForwardPointer) {
      State& pointer = states_[program_.ids[program_.word(part, 1)].part];
      if (pointer != State::New) return;
      pointer = State::Declared;
    }
    const size_t begin = out_.size();
    const Words words = program_.words_of(part);
    out_.insert(out_.end(), words.begin(), words.end());
    for (size_t i = 0; i < words.size(); ++i) {
      if (!program_.is_id[part.begin + i]) continue;
      uint32_t& number = numbers_[program_.resolve(words[i])];
      if (!number) number = next_id_++;
      out_[begin + i] = number;
    }
    if (part.op == Op::Function) fix_conversions(std::span(out_).subspan(begin));
  }

  /// These need two types, and they may have been merged.
  static bool is_conversion(Op op) { return op == Op::CopyLogical || op == Op::Bitcast; }

  void fix_conversions(std::span<uint32_t> function) {
    const auto for_each = [&](auto visit) {
      for (size_t at = 0; at < function.size(); at += binary::length_of(function[at]))
        visit(binary::opcode_of(function[at]), &function[at]);
    };
    bool has_any = false;
    for_each([&](Op op, const uint32_t*) { has_any |= is_conversion(op); });
    if (!has_any) return;
    note_types();
    for_each([&](Op op, uint32_t* inst) {
      if (is_conversion(op) && inst[3] < types_.size() && types_[inst[3]] == inst[1])
        inst[0] = binary::first_word(Op::CopyObject, 4);
    });
  }

  /// Brings `types_` up to the end of the output.
  void note_types() {
    types_.resize(next_id_);
    for (; typed_ < out_.size(); typed_ += binary::length_of(out_[typed_])) {
      if (grammar::find(binary::opcode_of(out_[typed_]))->has_type)
        types_[out_[typed_ + 2]] = out_[typed_ + 1];
    }
  }

  const Program& program_;
  std::vector<uint32_t> numbers_;  // by id
  std::vector<State> states_;      // by part
  std::vector<uint32_t> pending_;
  std::vector<uint32_t> out_;
  uint32_t next_id_ = 1;
  const Part* cycle_ = nullptr;  // a value that is made of itself
  std::vector<uint32_t> types_;  // of the values, by their ids in the output
  size_t typed_ = binary::kHeaderWords;
};

}  // namespace

Result<std::vector<uint32_t>> write(const Program& program) { return Writer(program).run(); }

}  // namespace spry::linker
