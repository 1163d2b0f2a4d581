// Merges what the inputs have in common, by hash-consing: a part is looked up by its words and its
// decorations, after its operands have been.
//
// A forward pointer lets types form cycles. Then all pointees are first taken to be equal, and each
// round tells apart the pointers whose pointees differed in the round before, until none do.
#include <algorithm>
#include <utility>

#include "link/program.hpp"
#include "support/hash_index.hpp"

namespace spry::linker {
namespace {

/// Types that differ only behind a longer chain of pointers end the search, and no cycle is merged.
constexpr size_t kMaxRounds = 100;

/// Whether the variables of a storage class are windows on memory that the pipeline provides: one
/// for each entry point, or one at each place. A ray payload has a location, but is the shader's
/// own.
bool is_shared(StorageClass storage, bool has_place) {
  using enum StorageClass;
  switch (storage) {
    case PushConstant:
    case HitAttributeKHR:
    case IncomingRayPayloadKHR:
    case IncomingCallableDataKHR:
    case ShaderRecordBufferKHR:
    case TaskPayloadWorkgroupEXT: return true;
    case RayPayloadKHR:
    case CallableDataKHR:
    case HitObjectAttributeNV:
    case HitObjectAttributeEXT: return false;
    default: return has_place;
  }
}

class Merger {
 public:
  explicit Merger(Program& program) : program_(program), has_place_(program.ids.size()) {
    for (uint32_t i = 1; i < program.parts.size(); ++i) {
      const Part& part = program.parts[i];
      if (!part.is_dropped && may_merge(part)) candidates_.push_back(i);
      if (part.op == Op::TypeForwardPointer) pointees_.resize(program.ids.size());
    }
  }

  void run() {
    if (pointees_.empty() || !merge_with_cycles()) sweep(candidates_);
  }

 private:
  bool merge_with_cycles() {
    std::vector<uint32_t> order = candidates_;
    const auto others = std::stable_partition(order.begin(), order.end(), [&](uint32_t index) {
      return is_pointer(program_.parts[index]);
    });
    for (size_t round = 0, classes = 0; round < kMaxRounds; ++round) {
      const size_t before = std::exchange(classes, sweep(order));
      if (classes == before) return true;
      for (const uint32_t index : std::span(order).first(size_t(others - order.begin())))
        pointees_[program_.parts[index].id] = program_.word(program_.parts[index], 3);
    }
    pointees_.clear();
    return false;
  }

  bool may_merge(const Part& part) {
    if (part.section != Section::Declarations) {
      return part.section < Section::Declarations && part.section != Section::Names &&
             part.section != Section::Annotations && part.section != Section::EntryPoints &&
             part.section != Section::ExecutionModes;
    }
    if (!part.id) return false;
    note_place(part);
    if (part.op == Op::ExtInst) return is_plain_description(part);
    if (is_variable(part))
      return is_shared(StorageClass(program_.word(part, 3)), has_place_[part.id]);
    const grammar::InstructionInfo& info = *grammar::find(part.op);
    return grammar::is_type(info) || info.op_class == grammar::OpClass::ConstantCreation ||
           part.op == Op::Undef;
  }

  /// Two variables are the same memory if they are at one place of the shader's interface. An input
  /// or an output may have its place from its block's members.
  void note_place(const Part& part) {
    bool has_place = false;
    for (uint32_t next = program_.ids[part.id].first_note; next;
         next = program_.parts[next].next_note) {
      const Part& note = program_.parts[next];
      if (note.op != Op::Decorate && note.op != Op::MemberDecorate) continue;
      const auto kind = Decoration(program_.word(note, note.op == Op::Decorate ? 2 : 3));
      has_place |= kind == Decoration::BuiltIn || kind == Decoration::Location ||
                   kind == Decoration::Binding;
    }
    const auto storage = StorageClass(program_.word(part, 2));
    if (part.op == Op::TypePointer &&
        (storage == StorageClass::Input || storage == StorageClass::Output))
      has_place |= has_place_[program_.word(part, 3)];
    if (part.op == Op::TypeArray) has_place |= has_place_[program_.word(part, 2)];
    if (is_variable(part)) has_place |= has_place_[program_.word(part, 1)];
    has_place_[part.id] = has_place;
  }

  /// Debug information that says nothing but what its operands do: a source, a type without
  /// members, or an expression. The debug sets number these alike.
  bool is_plain_description(const Part& part) const {
    using enum grammar::ShaderDebugInfoOp;
    const Part& import = program_.operand(part, 3);
    if (import.op != Op::ExtInstImport ||
        !grammar::is_debug_info(
            grammar::ext_set(binary::read_string(program_.words_of(import).subspan(2)))))
      return false;
    const auto op = grammar::ShaderDebugInfoOp(program_.word(part, 4));
    return op == DebugInfoNone || op == DebugSource || op == DebugOperation ||
           op == DebugExpression || (op >= DebugTypeBasic && op <= DebugTypeFunction);
  }

  /// Gives the number of parts that stay.
  size_t sweep(std::span<const uint32_t> order) {
    for (const uint32_t index : candidates_) {
      Part& part = program_.parts[index];
      part.is_dropped = false;
      program_.ids[part.id].same_as = 0;
    }
    keys_.clear();
    keys_.reserve(8 * order.size());
    firsts_.reserve(order.size() + 1);
    firsts_.assign(1, {});
    index_.reset(order.size());
    for (const uint32_t index : order) {
      Part& part = program_.parts[index];
      const size_t begin = keys_.size();
      append_key(index);
      const Words key = Words(keys_).subspan(begin);
      const uint32_t first =
          index_.intern(hash_words(key), uint32_t(firsts_.size()), [&](uint32_t other) {
            const First& known = firsts_[other];
            return known.size == key.size() &&
                   std::equal(key.begin(), key.end(), &keys_[known.begin]);
          });
      if (first == firsts_.size()) {
        firsts_.push_back({begin, key.size(), part.id});
      } else {
        program_.replace(part, firsts_[first].id);
        keys_.resize(begin);
      }
    }
    return firsts_.size();
  }

  /// Its words, with zero for the ids that `owner` defines.
  void append_words(std::vector<uint32_t>& key, const Part& part, uint32_t owner) const {
    for (uint32_t at = part.begin; at < part.end; ++at) {
      const uint32_t word = program_.words[at];
      key.push_back(!program_.is_id[at]                ? word
                    : program_.ids[word].part == owner ? 0
                                                       : program_.resolve(word));
    }
  }

  void append_key(uint32_t index) {
    const Part& part = program_.parts[index];
    append_words(keys_, part, index);
    if (part.op == Op::TypePointer && !pointees_.empty()) keys_.back() = pointees_[part.id];
    // A host may find a variable by its name.
    const bool has_name = is_variable(part) && !program_.decoration(part.id, Decoration::BuiltIn);
    size_t count = 0;
    for (uint32_t next = program_.ids[part.id].first_note; next;
         next = program_.parts[next].next_note) {
      const Part& note = program_.parts[next];
      if (note.section != Section::Annotations && !has_name) continue;
      if (count == notes_.size()) notes_.emplace_back();
      notes_[count].clear();
      append_words(notes_[count++], note, index);
    }
    std::sort(notes_.data(), notes_.data() + count);
    for (size_t i = 0; i < count; ++i) {
      if (i == 0 || notes_[i] != notes_[i - 1])
        keys_.insert(keys_.end(), notes_[i].begin(), notes_[i].end());
    }
  }

  /// The first part with some key.
  struct First {
    size_t begin = 0;  // in keys_
    size_t size = 0;
    uint32_t id = 0;
  };

  Program& program_;
  std::vector<uint32_t> candidates_;
  std::vector<bool> has_place_;  // by id
  // By the pointer's id, as of the last round. Empty if there is no cycle.
  std::vector<uint32_t> pointees_;
  std::vector<uint32_t> keys_;
  std::vector<First> firsts_;
  HashIndex index_;
  std::vector<std::vector<uint32_t>> notes_;  // of one part; they keep their memory
};

}  // namespace

void merge_duplicates(Program& program) { Merger(program).run(); }

}  // namespace spry::linker
