#include "builder/core.hpp"

#include "binary/operands.hpp"
#include "builder/fold.hpp"
#include "builder/infer.hpp"

namespace spry::builder {
namespace {

using grammar::InstructionInfo;
using grammar::OperandKind;

/// "op_i_add" for OpIAdd, as tools/generate_builder.py spells it.
std::string method_name(Op op) {
  const std::string_view name = grammar::name(op);
  const auto is_lower = [&](size_t i) { return i < name.size() && name[i] >= 'a'; };
  std::string method;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool upper = name[i] >= 'A' && name[i] <= 'Z';
    if (upper && i > 0 && (is_lower(i - 1) || is_lower(i + 1))) method += '_';
    method += upper ? char(name[i] - 'A' + 'a') : name[i];
  }
  return method;
}

/// Decorations that say how a value may be computed, and so nothing about a constant.
bool is_about_computing(Decoration kind) {
  using enum Decoration;
  return kind == RelaxedPrecision || kind == NoContraction || kind == NonUniform ||
         kind == FPFastMathMode || kind == NoSignedWrap || kind == NoUnsignedWrap;
}

bool is_line(Op op) { return op == Op::Line || op == Op::NoLine; }

constexpr size_t kLongestShortCut = 1024;

}  // namespace

void Buffer::insert(size_t at, Operands words) {
  uint32_t* old_end = extend(words.size());
  std::copy_backward(begin() + at, old_end, end());
  std::copy(words.begin(), words.end(), begin() + at);
}

Core::Core(Arena& memory, HashIndex& index, const BuilderOptions& settings)
    : arena(memory),
      options(settings),
      definitions(memory),
      needs(memory),
      functions(memory),
      uses(memory),
      use_starts(memory),
      body(memory),
      constructs(memory),
      cases(memory),
      interned_(memory, index),
      sections_(memory.array(kSectionCount, Buffer(memory))),
      locals_(memory),
      joined_(memory),
      encoded_(memory),
      ids_(memory),
      literals_(memory) {
  definitions.make_room(256);
  *definitions.take(1) = {.flags = Definition::kWatched};
  use_starts.push_back(0);
  if (options.fold) folder = new (arena.allocate(sizeof(Folder))) Folder(*this);
}

Id Core::fail(Op op, std::string_view reason) {
  if (!error) error = make_error(ErrorCode::Argument, call ? call : method_name(op), ": ", reason);
  return {};
}

Id Core::fail_on_id(Op op, uint32_t id) {
  return fail(op, concat("the operand %", id, " is not an id of this builder"));
}

void Core::need(const grammar::Availability& availability) {
  if (availability.capabilities.empty() && availability.extensions.empty()) return;
  if (!contains(needs, &availability)) needs.push_back(&availability);
}

void Core::add_part(Operands words) { joined_.add(words); }

void Core::add_part(Id optional) {
  if (optional) joined_.add({optional});
}

void Core::add_part(std::string_view text) {
  const size_t size = text.size() / 4 + 1;
  uint32_t* at = joined_.extend(size);
  at[size - 1] = 0;
  text.copy(reinterpret_cast<char*>(at), text.size());
}

// The short cuts.

inline bool Core::has_short_cut(Op op, Id type) const {
  const size_t head = short_cuts_[size_t(op)];
  return in_block && (head > 1 ? definition(type).flags & Definition::kType : head);
}

inline bool Core::is_plain(uint32_t id) const {
  return id < definitions.size() && !(definitions[id].flags & Definition::kWatched);
}

/// The instruction has a short cut, and there is room for it.
inline Id Core::write_code(Op op, Id type, Operands ids, Operands tail) {
  const size_t head = short_cuts_[size_t(op)];
  const size_t length = head + ids.size() + tail.size();
  uint32_t* at = body.take(length);
  *at++ = binary::first_word(op, length);
  Id result;
  if (head > 1) {
    result = Id(definitions.size());
    *definitions.take(1) = {.type = type, .opcode = uint16_t(op)};
    *at++ = type.value;
    *at++ = result.value;
  }
  for (const uint32_t word : ids) *at++ = word;
  for (const uint32_t word : tail) *at++ = word;
  return result;
}

Id Core::code(Op op, Id type, Operands ids, Operands tail, Tail kind) {
  if (!has_short_cut(op, type) || tail.size() > kLongestShortCut)
    return emit_joined(op, type, ids, tail);
  for (const uint32_t id : ids) {
    if (!is_plain(id)) watch(op, id);
  }
  for (const uint32_t id : kind == Tail::Ids ? tail : Operands()) {
    if (!is_plain(id)) watch(op, id);
  }
  body.make_room(3 + ids.size() + tail.size());
  definitions.make_room(1);
  return write_code(op, type, ids, tail);
}

/// Does what `code` does. Its only call is its last act, so it needs no frame.
template <class... Each>
Id Core::code_of(Op op, Id type, Each... ids) {
  if (has_short_cut(op, type) && (is_plain(ids.value) && ...) &&
      body.has_room(3 + sizeof...(ids)) && definitions.has_room(1)) [[likely]] {
    return write_code(op, type, {ids...}, {});
  }
  return code_of_list(op, type, ids...);
}

template <class... Each>
Id Core::code_of_list(Op op, Id type, Each... ids) {
  return code(op, type, {ids...});
}

Id Core::code1(Op op, Id type, Id operand) { return code_of(op, type, operand); }

Id Core::code2(Op op, Id type, Id first, Id second) { return code_of(op, type, first, second); }

void Core::watch(Op op, uint32_t id) {
  if (id == 0 || id >= definitions.size()) return void(fail_on_id(op, id));
  definitions[id].flags &= ~Definition::kWatched;
  uses.push_back(Id(id));
}

Id Core::declare_decorated(Op op, Operands operands, TypeDecorations decorations, Id reserved) {
  // A type has no result type, so that place tells where in the key its decorations begin.
  const auto make_key = [&] {
    encoded_.clear();
    encoded_.add(operands);
    for (const auto& [kind, parameters, member] : decorations) {
      encoded_.add({kind, member.has_value(), member.value_or(0), uint32_t(parameters.size())});
      encoded_.add(parameters);
    }
    return Interner::Key{op, Id(uint32_t(~operands.size())), encoded_.view()};
  };
  if (const Id* found = reserved ? nullptr : interned_.find(make_key())) return *found;

  const Id type = emit(op, {}, operands, reserved ? reserved : new_id());
  if (!type) return {};
  for (const auto& [kind, parameters, member] : decorations) {
    joined_.clear();
    member ? joined_.add({type, *member, kind}) : joined_.add({type, kind});
    joined_.add(parameters);
    emit(decorating_op(kind.value, member.has_value()), {}, joined_.view());
  }
  if (!reserved) {
    interned_.add(make_key(), type);
    definitions[type.value].flags |= Definition::kInterned;
  }
  return type;
}

// The checked way.

Id Core::emit_joined(Op op, Id type, Operands head, Operands tail) {
  return emit(op, type, join(head, tail));
}

Id Core::emit(Op op, Id type, Operands operands, Id reserved) {
  if (error) return {};
  const InstructionInfo* info = grammar::find(op);
  if (!info) return fail(op, concat("the grammar has no opcode ", uint32_t(op)));
  const bool interned = !reserved && is_interned(*info);
  if (const Id* found = interned ? interned_.find({op, type, operands}) : nullptr) return *found;

  if (!check(*info, type, operands, reserved)) return {};
  if (info->op_class == grammar::OpClass::Annotation && !may_decorate(op, operands)) return {};
  if (folder && !reserved && info->has_type) {
    if (const Id constant = folder->fold(op, ext_set_, type, ids_.view(), literals_.view()))
      return constant;
  }
  Buffer* out = place(*info, operands);
  if (!out) return {};

  const Id result = info->has_result ? define(*info, type, operands, reserved) : Id();
  if (result) encoded_[1 + info->has_type] = result.value;
  out->add(encoded_.view());
  if (interned) interned_.add({op, type, operands}, result);
  if (interned && result) definitions[result.value].flags |= Definition::kInterned;
  if (options.infer_capabilities) note_needs(*this, *info, type, operands);

  if (out == &body || out == &locals_) {
    after_code(*info, result);
  } else if (folder) {
    folder->note(*info, result, type, ids_.view(), literals_.view());
  }
  return result;
}

bool Core::check(const InstructionInfo& info, Id type, Operands operands, Id reserved) {
  const auto op = Op(info.number);
  const auto refuse = [&](std::string_view reason) { return bool(fail(op, reason)); };
  const bool is_type = definition(type).flags & Definition::kType;
  if (const char* fault = fault_in_result_type(info, bool(type), is_type)) return refuse(fault);
  if (reserved && (!info.has_result || reserved.value >= definitions.size() ||
                   definition(reserved).op() != Op::Nop)) {
    return refuse(
        concat("it cannot define %", reserved.value, ", which must be fresh from new_id"));
  }
  const size_t head = size_t{1} + info.has_type + info.has_result;
  if (head + operands.size() > binary::kMaxInstructionWords)
    return refuse("the instruction would have more than 65,535 words");

  encoded_.clear();
  uint32_t* words = encoded_.extend(head + operands.size());
  words[0] = binary::first_word(op, encoded_.size());
  if (info.has_type) words[1] = type.value;
  std::copy(operands.begin(), operands.end(), words + head);

  const Definition& first = definition(Id(operands.empty() ? 0 : operands[0]));
  binary::OperandContext context;
  if (op == Op::Switch && definition(first.type).detail > 32) context.case_words = 2;
  if (grammar::is_ext_inst(op)) {
    if (first.op() != Op::ExtInstImport) return refuse("the set is not an OpExtInstImport");
    context.ext_set = grammar::ExtSet(first.detail);
  }
  ext_set_ = context.ext_set;
  ids_.clear();
  literals_.clear();
  const binary::DecodeStatus status =
      binary::decode_operands(encoded_.view(), context, [&](binary::Operand operand) {
        if (operand.offset < head) return;
        const uint32_t word = words[operand.offset];
        if (!grammar::is_id(operand.kind)) {
          literals_.add({words + operand.offset, operand.size});
          return grammar::for_each_need(operand.kind, word, [&](const auto& each) { need(each); });
        }
        if (word == 0 || word >= definitions.size()) fail_on_id(op, word);
        *ids_.extend(1) = word;
      });
  const bool of_unknown_set =
      status.fault == binary::DecodeStatus::UnknownExtInst && ext_set_ == grammar::ExtSet::Unknown;
  if (of_unknown_set) {
    ids_.add(operands.subspan(2));
  } else if (!status.ok()) {
    return refuse(binary::describe(status, encoded_.view()));
  }
  if ((op == Op::Constant || op == Op::SpecConstant) &&
      operands.size() != (definition(type).detail + 31) / 32) {
    return refuse("the value does not have as many words as its type");
  }
  return !error;
}

/// An interned id may be in other hands, so a decoration must not change what it means.
bool Core::may_decorate(Op op, Operands operands) {
  if (op == Op::DecorationGroup) return true;
  if (op == Op::GroupDecorate || op == Op::GroupMemberDecorate) {
    return all_of(ids_, [&](uint32_t id) {
      return !(definitions[id].flags & Definition::kInterned) ||
             fail(op, concat("%", id, " is interned; declare it with an id from new_id"));
    });
  }
  const Definition& target = definitions[operands[0]];
  if (!(target.flags & Definition::kInterned)) return true;
  if (target.flags & Definition::kType) {
    return bool(fail(op, concat("the type %", operands[0], " is interned; pass the decorations ",
                                "to its declaration, or declare it with an id from new_id")));
  }
  const auto kind = Decoration(operands[1]);
  if (kind == Decoration::BuiltIn || is_about_computing(kind)) return kind == Decoration::BuiltIn;
  return bool(fail(
      op, concat("the constant %", operands[0], " is interned; make it with an id from new_id")));
}

Buffer* Core::place(const InstructionInfo& info, Operands operands) {
  const auto op = Op(info.number);
  const Section where = section_of(info, operands, ext_set_);
  if (where == Section::MemoryModel && !section(where).empty())
    return fail(op, "the module has a memory model already"), nullptr;
  if (where == Section::Graphs) in_graph_ = op != Op::GraphEndARM && op != Op::GraphEntryPointARM;
  if (where != Section::Functions) return &section(where);
  if (function || op == Op::Function) return place_in_function(op);
  if (in_graph_) return &section(Section::Graphs);
  if (is_line(op) || grammar::is_non_semantic(ext_set_)) return &section(Section::Declarations);
  return fail(op, "no function is open; call op_function first"), nullptr;
}

Buffer* Core::place_in_function(Op op) {
  const char* fault = nullptr;
  switch (op) {
    case Op::Function:
      if (function) fault = "the function before has no op_function_end";
      break;
    case Op::FunctionParameter:
      if (locals_at_) fault = "it comes after the function's first block";
      break;
    case Op::FunctionEnd:
      if (!constructs.empty()) fault = "an if, a loop or a switch has not ended";
      [[fallthrough]];
    case Op::Label:
      if (in_block && !fault) fault = "the block before has no terminator";
      break;
    case Op::Variable:
    case Op::UntypedVariableKHR: return &locals_;
    default:
      if (!in_block && !is_line(op)) fault = "no block is open; call op_label first";
  }
  return fault ? fail(op, fault), nullptr : &body;
}

Id Core::define(const InstructionInfo& info, Id type, Operands operands, Id reserved) {
  const Id id = reserved ? reserved : new_id();
  --undefined;
  Definition& defined = definitions[id.value];
  defined = {.type = type, .opcode = uint16_t(info.number)};
  if (grammar::is_type(info)) defined.flags = Definition::kType;
  switch (defined.op()) {
    case Op::TypeInt:
    case Op::TypeFloat:
      defined.detail = operands[0];
      if (operands.size() > 1 && (operands[1] || defined.op() == Op::TypeFloat))
        defined.flags |= Definition::kVariant;
      break;
    case Op::Variable:
    case Op::UntypedVariableKHR:
      defined.detail = operands[0];
      if (StorageClass(operands[0]) != StorageClass::Function) defined.flags = Definition::kWatched;
      break;
    case Op::Function:
      defined.detail = use_starts.size() - 1;
      defined.flags = Definition::kWatched;
      break;
    case Op::ExtInstImport:
      defined.detail = uint32_t(grammar::ext_set(binary::read_string(operands)));
      break;
    default: break;
  }
  return id;
}

void Core::after_code(const InstructionInfo& info, Id result) {
  const auto op = Op(info.number);
  for (const uint32_t id : ids_) {
    if (definition(Id(id)).flags & Definition::kWatched) watch(op, id);
  }
  if (op == Op::Function) {
    function = result;
  } else if (op == Op::FunctionEnd) {
    end_function();
  } else if (op == Op::Label) {
    in_block = true;
    label_at = body.size() - 1;
    if (!locals_at_) locals_at_ = body.size();
  } else if (grammar::is_terminator(op)) {
    in_block = false;
  } else if (op != Op::FunctionParameter && info.has_type == info.has_result &&
             !needs_depend_on_type(info) && !(folder && Folder::may_fold(op))) {
    short_cuts_[info.number] = info.has_result ? 3 : 1;
  }
}

void Core::end_function() {
  if (!locals_at_ && !locals_.empty()) fail(Op::FunctionEnd, "it has variables but no block");
  if (locals_at_) {
    const size_t size = body.size() + locals_.size();
    auto* const words = static_cast<uint32_t*>(arena.allocate(size * sizeof(uint32_t)));
    uint32_t* at = std::copy_n(body.begin(), locals_at_, words);
    at = std::copy(locals_.begin(), locals_.end(), at);
    std::copy(body.begin() + locals_at_, body.end(), at);
    functions.push_back({words, size});
  } else {
    section(Section::Functions).add(body.view());
  }
  body.clear();
  locals_.clear();
  locals_at_ = 0;
  function = {};

  // The next function must note them anew. Labels and local values need no more watching.
  uint32_t kept = use_starts.back();
  for (const Id id : std::span(uses).subspan(kept)) {
    Definition& used = definitions[id.value];
    if (used.op() != Op::Nop && used.op() != Op::Function && !used.is_variable()) continue;
    used.flags |= Definition::kWatched;
    uses[kept++] = id;
  }
  uses.truncate(kept);
  use_starts.push_back(kept);
}

Id Core::current_block() {
  if (!in_block) return {};
  if (body[label_at] == 0) {
    body[label_at] = definitions.size();
    *definitions.extend(1) = {.opcode = uint16_t(Op::Label)};
  }
  return Id(body[label_at]);
}

}  // namespace spry::builder
