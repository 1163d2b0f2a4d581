// Makes a stage's inputs and outputs Private, and calls it from a new entry point that copies them.
#include <algorithm>
#include <map>

#include "interp/mutants/oracle.hpp"

namespace spry::test {
namespace {

using binary::Instruction;
using WordList = std::vector<uint32_t>;

template <class... Operands>
void emit(WordList& section, Op op, Operands... operands) {
  section.insert(section.end(),
                 {binary::first_word(op, 1 + sizeof...(operands)), uint32_t(operands)...});
}

bool is_stage_class(uint32_t storage) {
  return StorageClass(storage) == StorageClass::Input ||
         StorageClass(storage) == StorageClass::Output;
}

class Wrapper {
 public:
  explicit Wrapper(const binary::ParsedModule& module)
      : module_(module), next_(module.words()[3]) {}

  std::optional<Wrapped> run() {
    find_variables();
    for (const Instruction& inst : module_.instructions()) copy(inst);
    declare();
    write_function();
    if (!fits_) return std::nullopt;
    WordList words(module_.words().begin(), module_.words().begin() + binary::kHeaderWords);
    words[3] = next_;
    for (const WordList* section : {&head_, &decorations_, &globals_, &code_})
      words.insert(words.end(), section->begin(), section->end());
    return Wrapped{std::move(words), scalars_};
  }

 private:
  const Instruction& pointee(const Instruction& variable) const {
    return *module_.def(module_.def(variable.type)->word(3));
  }

  void find_variables() {
    for (const Instruction& inst : module_.instructions()) {
      if (inst.op != Op::Variable || !is_stage_class(inst.word(3))) continue;
      variables_[inst.result] = &inst;
      undecorated_.insert(inst.result);
      if (pointee(inst).op == Op::TypeStruct) undecorated_.insert(pointee(inst).result);
    }
  }

  void copy(const Instruction& inst) {
    WordList words(inst.data, inst.data + inst.size);
    const grammar::OpClass op_class = grammar::find(inst.op)->op_class;
    if (inst.op == Op::EntryPoint) entry_ = &inst;
    if (inst.op == Op::EntryPoint || inst.op == Op::ExecutionMode ||
        inst.op == Op::ExecutionModeId ||
        (op_class == grammar::OpClass::Annotation && undecorated_.contains(inst.word(1)))) {
      return;
    }
    const size_t storage = inst.op == Op::TypePointer ? 2 : inst.op == Op::Variable ? 3 : 0;
    if (storage && is_stage_class(words[storage])) words[storage] = uint32_t(StorageClass::Private);
    if (inst.op == Op::TypeInt || inst.op == Op::TypeFloat || inst.op == Op::TypeVector) {
      WordList key = words;
      key[1] = 0;
      declared_[key] = inst.result;
    }
    WordList* section = op_class == grammar::OpClass::Annotation ? &decorations_ : &globals_;
    if (inst.op == Op::Capability || inst.op == Op::Extension || inst.op == Op::ExtInstImport ||
        inst.op == Op::MemoryModel) {
      section = &head_;
    }
    if (inst.op == Op::Function || !code_.empty()) section = &code_;
    section->insert(section->end(), words.begin(), words.end());
  }

  template <class... Operands>
  uint32_t type(Op op, Operands... operands) {
    WordList key;
    emit(key, op, 0, operands...);
    const auto [place, is_new] = declared_.try_emplace(key, next_);
    if (is_new) emit(globals_, op, next_++, operands...);
    return place->second;
  }

  template <class... Operands>
  uint32_t value(WordList& section, Op op, uint32_t of_type, Operands... operands) {
    emit(section, op, of_type, next_, operands...);
    return next_++;
  }
  uint32_t number(size_t n) { return value(globals_, Op::Constant, uint_, n); }

  void declare() {
    const uint32_t version = module_.words()[1];
    storage_ = version < 0x10300 ? StorageClass::Uniform : StorageClass::StorageBuffer;
    uint_ = type(Op::TypeInt, 32, 0);
    float_ = type(Op::TypeFloat, 32);
    vec4_ = type(Op::TypeVector, float_, 4);
    const uint32_t array = type(Op::TypeRuntimeArray, uint_), block = type(Op::TypeStruct, array);
    buffer_ = value(globals_, Op::Variable, type(Op::TypePointer, storage_, block), storage_);
    pixel_ = value(globals_, Op::Variable, type(Op::TypePointer, StorageClass::Input, vec4_),
                   StorageClass::Input);
    emit(decorations_, Op::Decorate, array, Decoration::ArrayStride, 4);
    emit(decorations_, Op::MemberDecorate, block, 0, Decoration::Offset, 0);
    emit(decorations_, Op::Decorate, block,
         version < 0x10300 ? Decoration::BufferBlock : Decoration::Block);
    emit(decorations_, Op::Decorate, buffer_, Decoration::DescriptorSet, 0);
    emit(decorations_, Op::Decorate, buffer_, Decoration::Binding, kStageBinding);
    emit(decorations_, Op::Decorate, pixel_, Decoration::BuiltIn, BuiltIn::FragCoord);

    main_ = next_++;
    constexpr uint32_t kMain = 0x6e69616d;
    WordList entry;
    emit(entry, Op::EntryPoint, ExecutionModel::Fragment, main_, kMain, 0, pixel_);
    if (version >= 0x10400) {
      const binary::Words rest = entry_->words().subspan(3);
      entry.insert(entry.end(), rest.begin() + binary::string_words(rest), rest.end());
      entry.push_back(buffer_);
    }
    entry[0] = binary::first_word(Op::EntryPoint, entry.size());
    head_.insert(head_.end(), entry.begin(), entry.end());
    emit(head_, Op::ExecutionMode, main_, ExecutionMode::OriginUpperLeft);
  }

  void write_function() {
    const Instruction& inner = *module_.def(entry_->word(2));
    emit(code_, Op::Function, inner.type, main_, 0, inner.word(4));
    emit(code_, Op::Label, next_++);
    const uint32_t position = value(code_, Op::Load, vec4_, pixel_);
    const auto coordinate = [&](uint32_t axis) {
      return value(code_, Op::ConvertFToU, uint_,
                   value(code_, Op::CompositeExtract, float_, position, axis));
    };
    const uint32_t x = coordinate(0), y = coordinate(1);
    lane_ = value(code_, Op::IAdd, uint_, x, value(code_, Op::IAdd, uint_, y, y));
    for (const auto& [id, variable] : variables_) {
      if (StorageClass(variable->word(3)) == StorageClass::Input) {
        transfer(id, pointee(*variable), true);
      } else if (!variable->word(4)) {
        emit(code_, Op::Store, id, value(globals_, Op::ConstantNull, pointee(*variable).result));
      }
    }
    value(code_, Op::FunctionCall, inner.type, inner.result);
    for (const auto& [id, variable] : variables_) {
      if (StorageClass(variable->word(3)) == StorageClass::Output)
        transfer(id, pointee(*variable), false);
    }
    emit(code_, Op::Return);
    emit(code_, Op::FunctionEnd);
  }

  void transfer(uint32_t pointer, const Instruction& of_type, bool inward) {
    if (of_type.op == Op::TypeInt || of_type.op == Op::TypeFloat || of_type.op == Op::TypeBool)
      return transfer_scalar(pointer, of_type, inward);
    const bool is_struct = of_type.op == Op::TypeStruct;
    uint32_t count = is_struct ? of_type.size - 2u : of_type.word(3);
    if (of_type.op == Op::TypeArray) count = array_length(module_, of_type);
    fits_ &= count != 0;
    for (uint32_t i = 0; i < count && fits_; ++i) {
      const Instruction& part = *module_.def(of_type.word(is_struct ? 2 + i : 2));
      const uint32_t to_part = type(Op::TypePointer, StorageClass::Private, part.result);
      transfer(value(code_, Op::AccessChain, to_part, pointer, number(i)), part, inward);
    }
  }

  void transfer_scalar(uint32_t pointer, const Instruction& scalar, bool inward) {
    const uint32_t index = value(code_, Op::IAdd, uint_, lane_, number(4 * scalars_.size()));
    const uint32_t word = value(code_, Op::AccessChain, type(Op::TypePointer, storage_, uint_),
                                buffer_, number(0), index);
    scalars_.push_back(scalar.op);
    fits_ &= scalars_.size() < kMaxScalars && (inward || scalar.op != Op::TypeBool);
    uint32_t moved =
        value(code_, Op::Load, inward ? uint_ : scalar.result, inward ? word : pointer);
    if (scalar.op == Op::TypeBool) {
      moved = value(code_, Op::UGreaterThan, scalar.result, moved, number(1));
    } else if (scalar.result != uint_) {
      moved = value(code_, Op::Bitcast, inward ? scalar.result : uint_, moved);
    }
    emit(code_, Op::Store, inward ? pointer : word, moved);
  }

  static constexpr size_t kMaxScalars = 256;

  const binary::ParsedModule& module_;
  uint32_t next_;  // id
  const Instruction* entry_ = nullptr;
  std::map<uint32_t, const Instruction*> variables_;
  std::set<uint32_t> undecorated_;
  std::map<WordList, uint32_t> declared_;
  WordList head_, decorations_, globals_, code_;
  StorageClass storage_ = StorageClass::Uniform;
  uint32_t uint_ = 0, float_ = 0, vec4_ = 0, buffer_ = 0, pixel_ = 0, main_ = 0, lane_ = 0;
  std::vector<Op> scalars_;
  bool fits_ = true;
};

}  // namespace

std::optional<Wrapped> wrap_stage(const binary::ParsedModule& module) {
  return Wrapper(module).run();
}

}  // namespace spry::test
