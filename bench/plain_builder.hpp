// The baseline for spry::Builder, written the way that most projects write theirs: an instruction
// is a record with a vector of operands, and a std::unordered_map interns declarations by their
// words. It checks nothing and infers nothing. It has only the methods that the benchmark calls.
#pragma once

#include <unordered_map>
#include <vector>

#include "spry/operands.hpp"

namespace spry::bench {

class PlainBuilder {
 public:
  std::vector<uint32_t> finish() const {
    std::vector<uint32_t> words = {0x07230203, 0x10300, 0, next_id_, 0};
    for (const List* list : {&head_, &names_, &globals_, &code_}) {
      for (const Instruction& inst : *list) {
        const size_t length = 1 + bool(inst.type) + bool(inst.result) + inst.operands.size();
        words.push_back(uint32_t(length) << 16 | uint32_t(inst.op));
        if (inst.type) words.push_back(inst.type.value);
        if (inst.result) words.push_back(inst.result.value);
        words.insert(words.end(), inst.operands.begin(), inst.operands.end());
      }
    }
    return words;
  }

  void op_capability(Capability capability) { add(head_, Op::Capability, {capability}); }
  void op_memory_model(AddressingModel a, MemoryModel m) { add(head_, Op::MemoryModel, {a, m}); }
  void op_entry_point(ExecutionModel model, Id function, std::string_view name) {
    add(head_, Op::EntryPoint, {model, function}, string_operand(name));
  }
  void op_execution_mode(Id function, ExecutionMode mode, Operands parameters) {
    add(head_, Op::ExecutionMode, {function, mode}, parameters);
  }
  void op_name(Id id, std::string_view name) { add(names_, Op::Name, {id}, string_operand(name)); }

  Id op_type_void() { return intern(Op::TypeVoid, {}, {}); }
  Id op_type_bool() { return intern(Op::TypeBool, {}, {}); }
  Id op_type_int(uint32_t width, uint32_t sign) { return intern(Op::TypeInt, {}, {width, sign}); }
  Id op_type_float(uint32_t width) { return intern(Op::TypeFloat, {}, {width}); }
  Id op_type_vector(Id type, uint32_t size) { return intern(Op::TypeVector, {}, {type, size}); }
  Id op_type_array(Id type, Id length) { return intern(Op::TypeArray, {}, {type, length}); }
  Id op_type_pointer(StorageClass in, Id type) { return intern(Op::TypePointer, {}, {in, type}); }
  Id op_type_function(Id result) { return intern(Op::TypeFunction, {}, {result}); }
  Id constant(Id type, uint32_t value) { return intern(Op::Constant, type, {value}); }
  Id constant(Id type, double value) {
    return constant(type, std::bit_cast<uint32_t>(float(value)));
  }
  Id boolean(bool value) {
    return intern(value ? Op::ConstantTrue : Op::ConstantFalse, op_type_bool(), {});
  }

  Id op_variable(Id type, StorageClass in) {
    return define(in == StorageClass::Function ? code_ : globals_, Op::Variable, type, {in});
  }
  Id op_function(Id result, FunctionControl control, Id type) {
    return value(Op::Function, result, {control, type});
  }
  void op_label() { label(new_id()); }
  void op_return() { add(code_, Op::Return, {}); }
  void op_function_end() { add(code_, Op::FunctionEnd, {}); }
  void op_store(Id pointer, Id object) { add(code_, Op::Store, {pointer, object}); }
  Id op_function_call(Id type, Id callee) { return value(Op::FunctionCall, type, {callee}); }
  Id op_load(Id type, Id pointer) { return value(Op::Load, type, {pointer}); }
  Id op_i_add(Id type, Id a, Id b) { return value(Op::IAdd, type, {a, b}); }
  Id op_f_add(Id type, Id a, Id b) { return value(Op::FAdd, type, {a, b}); }
  Id op_f_sub(Id type, Id a, Id b) { return value(Op::FSub, type, {a, b}); }
  Id op_f_mul(Id type, Id a, Id b) { return value(Op::FMul, type, {a, b}); }
  Id op_dot(Id type, Id a, Id b) { return value(Op::Dot, type, {a, b}); }
  Id op_bitwise_and(Id type, Id a, Id b) { return value(Op::BitwiseAnd, type, {a, b}); }
  Id op_u_less_than(Id type, Id a, Id b) { return value(Op::ULessThan, type, {a, b}); }
  Id op_f_ord_greater_than(Id type, Id a, Id b) { return value(Op::FOrdGreaterThan, type, {a, b}); }
  Id op_vector_times_scalar(Id type, Id a, Id b) {
    return value(Op::VectorTimesScalar, type, {a, b});
  }
  Id op_access_chain(Id type, Id base, Operands path) {
    return value(Op::AccessChain, type, {base}, path);
  }
  Id op_composite_extract(Id type, Id whole, Operands path) {
    return value(Op::CompositeExtract, type, {whole}, path);
  }
  Id op_composite_construct(Id type, Operands parts) {
    return value(Op::CompositeConstruct, type, parts);
  }
  Id op_vector_shuffle(Id type, Id a, Id b, Operands lanes) {
    return value(Op::VectorShuffle, type, {a, b}, lanes);
  }

  void begin_if(Id condition) {
    const Id then = new_id();
    if_merge_ = new_id();
    add(code_, Op::SelectionMerge, {if_merge_, 0});
    if_branch_ = code_.size();
    add(code_, Op::BranchConditional, {condition, then, if_merge_});
    label(then);
  }
  void begin_else() {
    const Id otherwise = new_id();
    code_[if_branch_].operands[2] = otherwise.value;
    go_on(if_merge_, otherwise);
  }
  void end_if() { go_on(if_merge_, if_merge_); }

  void begin_loop() {
    header_ = new_id();
    const Id body = new_id();
    continue_target_ = new_id();
    loop_merge_ = new_id();
    go_on(header_, header_);
    add(code_, Op::LoopMerge, {loop_merge_, continue_target_, 0});
    go_on(body, body);
  }
  void break_unless(Id condition) {
    const Id next = new_id();
    add(code_, Op::BranchConditional, {condition, next, loop_merge_});
    label(next);
  }
  void begin_continue() { go_on(continue_target_, continue_target_); }
  void end_loop() { go_on(header_, loop_merge_); }

 private:
  using Words = std::vector<uint32_t>;
  struct Instruction {
    Op op;
    Id type;
    Id result;
    Words operands;
  };
  using List = std::vector<Instruction>;

  struct Hash {
    size_t operator()(const Words& words) const {
      size_t hash = 0;
      for (const uint32_t word : words) hash ^= word + 0x9e3779b9 + (hash << 6) + (hash >> 2);
      return hash;
    }
  };

  static Words joined(Operands head, Operands tail) {
    Words words;
    words.reserve(head.size() + tail.size());
    for (const uint32_t word : head) words.push_back(word);
    for (const uint32_t word : tail) words.push_back(word);
    return words;
  }

  Id new_id() { return Id(next_id_++); }
  static void add(List& list, Op op, Operands head, Operands tail = {}) {
    list.push_back({op, {}, {}, joined(head, tail)});
  }
  Id define(List& list, Op op, Id type, Operands head, Operands tail = {}) {
    list.push_back({op, type, new_id(), joined(head, tail)});
    return list.back().result;
  }
  Id value(Op op, Id type, Operands head, Operands tail = {}) {
    return define(code_, op, type, head, tail);
  }
  Id intern(Op op, Id type, Operands operands) {
    Id& id = interned_[joined({op, type}, operands)];
    if (!id) id = define(globals_, op, type, operands);
    return id;
  }
  void label(Id id) { code_.push_back({Op::Label, {}, id, {}}); }
  void go_on(Id target, Id next) {
    add(code_, Op::Branch, {target});
    label(next);
  }

  uint32_t next_id_ = 1;
  List head_, names_, globals_, code_;
  std::unordered_map<Words, Id, Hash> interned_;
  Id if_merge_, header_, continue_target_, loop_merge_;
  size_t if_branch_ = 0;
};

}  // namespace spry::bench
