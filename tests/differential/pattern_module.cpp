// The module for a batch: a loop over the rows of a table of variables, which stores the result of
// each pattern. The verifier passes over results that are undefined; only divisions need a guard.
#include <algorithm>
#include <cstring>
#include <map>

#include "differential/patterns.hpp"
#include "generator/builder.hpp"
#include "grammar/grammar.hpp"
#include "support/strings.hpp"

namespace spry::differential {
namespace {

using namespace generator;

constexpr uint32_t kMinorVersion = 5;  // has 8-bit storage
/// Sums and products of a few of these are exact, in any order.
constexpr double kModerateValues[] = {0, 1, -1, 2, 0.5, 3, -2.5, 4, -0.25, 1.5};

std::vector<uint64_t> all_values(TypeRef scalar, bool moderate) {
  if (moderate && scalar->kind == Type::Float) {
    std::vector<uint64_t> values;
    for (const double value : kModerateValues) values.push_back(float_bits(scalar->width, value));
    return values;
  }
  std::vector<uint64_t> values = edge_values(scalar);
  for (uint64_t value = 0; scalar->width == 8 && value < 256; ++value) {
    if (!std::count(values.begin(), values.end(), value)) values.push_back(value);
  }
  return values;
}

std::string_view take_token(std::string_view& text) {
  const std::string_view token = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), token.size() + 1));
  return token;
}

bool is_division(Op op) { return op >= Op::UDiv && op <= Op::SMod && op != Op::FDiv; }

bool gives_bool(Op op) {
  return op == Op::IsNan || op == Op::IsInf ||
         (op >= Op::IEqual && op <= Op::FUnordGreaterThanEqual);
}

class PatternModule {
 public:
  explicit PatternModule(const Batch& batch) : batch_(batch), type_(type_for(batch.number)) {}

  Program build();
  /// The bits of the constants that have been made, in order.
  const std::vector<uint64_t>& constants() const { return constants_; }

 private:
  TypeRef type_for(Number number);
  TypeRef bools() { return module_.vector(module_.boolean(), batch_.lanes); }
  const std::vector<uint64_t>& values_of(TypeRef scalar);
  Id emit(Op op, TypeRef type, const List& operands) {
    return module_.emit(code_, op, type, operands);
  }
  Id element(Id buffer, TypeRef type, Id index);
  Id buffer(uint32_t binding, TypeRef type);
  uint32_t choices(char variable);
  void load_variables(uint32_t rows, Inputs& inputs);
  Id value_of(char variable);
  Id constant(TypeRef type, uint32_t position);
  Id expression(std::string_view& text, TypeRef sibling);
  void guard_division(Op op, Id dividend, Id divisor);
  void skip_if(Id lanes);
  void store(Id value, Id index);

  const Batch& batch_;
  Builder module_{kMinorVersion};
  TypeRef type_;
  List code_;
  Id row_ = 0;
  Id truth_ = 0;
  const Pattern* pattern_ = nullptr;
  bool in_division_ = false;
  std::map<char, Id> variables_, loaded_;
  std::map<Id, Id> outputs_;  // by type
  std::map<Id, std::vector<uint64_t>> values_;
  std::map<Id, bool> safe_divisors_;
  List open_merges_;
  std::vector<uint64_t> constants_;
};

TypeRef PatternModule::type_for(Number number) {
  return module_.vector(number.kind == 'f' ? module_.floating(number.width)
                                           : module_.integer(number.width, number.kind == 'i'),
                        batch_.lanes);
}

const std::vector<uint64_t>& PatternModule::values_of(TypeRef scalar) {
  std::vector<uint64_t>& values = values_[scalar->id];
  if (values.empty()) values = all_values(scalar, batch_.moderate);
  return values;
}

Id PatternModule::buffer(uint32_t binding, TypeRef type) {
  if (type->width == 8) module_.require(Capability::StorageBuffer8BitAccess);
  if (type->width == 16) module_.require(Capability::StorageBuffer16BitAccess);
  return module_.storage_buffer(binding, type, type->width / 8 * type->lanes());
}

Id PatternModule::element(Id buffer, TypeRef type, Id index) {
  return emit(Op::AccessChain, module_.pointer(StorageClass::StorageBuffer, type),
              {buffer, module_.number(0), index});
}

uint32_t PatternModule::choices(char variable) {
  if (variable < 'x') return 2;
  return std::min(batch_.values, static_cast<uint32_t>(values_of(type_->scalar()).size()));
}

/// The rows count through the values of the variables like the digits of a number.
void PatternModule::load_variables(uint32_t rows, Inputs& inputs) {
  uint32_t period = 1;
  for (const char variable : batch_.variables) {
    const bool is_bool = variable < 'x';
    TypeRef type = is_bool ? type_for({'u', 32}) : type_;
    const std::vector<uint64_t>& values = values_of(type->scalar());
    const size_t bytes = type->width / 8;
    const size_t count = size_t{rows} * batch_.lanes;
    const auto binding = static_cast<uint32_t>(inputs.resources.size());
    List words((count * bytes + 3) / 4);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t value =
          values[(i / batch_.lanes / period + i % batch_.lanes) % choices(variable)];
      std::memcpy(reinterpret_cast<char*>(words.data()) + i * bytes, &value, bytes);
    }
    period *= choices(variable);
    inputs.resources.push_back({binding, Resource::Kind::Storage, std::move(words)});
    Id value = emit(Op::Load, type, {element(buffer(binding, type), type, row_)});
    if (is_bool) value = emit(Op::INotEqual, bools(), {value, module_.constant(type, 0)});
    variables_[variable] = module_.variable(StorageClass::Private, module_.type_of(value));
    append(code_, Op::Store, {variables_[variable], value});
  }
}

/// Each pattern has volatile loads of its own. Otherwise patterns would share their inner
/// operations, and no rule that needs an operand's last use would apply.
Id PatternModule::value_of(char variable) {
  const Id pointer = variables_[variable];
  Id& value = loaded_[variable];
  if (!value)
    value =
        emit(Op::Load, module_.type_of(pointer)->element, {pointer, word(MemoryAccess::Volatile)});
  return value;
}

Id PatternModule::constant(TypeRef type, uint32_t position) {
  const std::vector<uint64_t>& values = values_of(type->scalar());
  List lanes;
  bool safe = true;
  for (uint32_t lane = 0; lane < type->lanes(); ++lane) {
    const uint64_t bits = values[(position + (pattern_->mixed ? lane : 0)) % values.size()];
    safe &= bits != 0 && bits != type->mask();
    constants_.push_back(bits);
    lanes.push_back(module_.constant(type->scalar(), bits));
  }
  const Id id = lanes.size() == 1 ? lanes[0] : module_.interned(Op::ConstantComposite, type, lanes);
  safe_divisors_[id] = safe;
  return id;
}

Id PatternModule::expression(std::string_view& text, TypeRef sibling) {
  const std::string_view token = take_token(text);
  if (token.size() == 1) {
    const char letter = token[0];
    if (letter <= 'e') return constant(sibling, pattern_->constants[letter - 'c']);
    if (letter == 't' || letter == 'u') return constant(bools(), pattern_->constants[letter - 't']);
    return letter == 'z' ? module_.interned(Op::Undef, type_) : value_of(letter);
  }
  const std::string_view name = token.substr(0, token.find(':'));
  const grammar::InstructionInfo* core = grammar::find(concat("Op", name));
  const grammar::InstructionInfo* info = core ? core : grammar::find(grammar::ExtSet::Glsl, name);
  const Op op = core ? Op{core->number} : Op::ExtInst;
  List operands = core ? List{} : List{module_.glsl(), info->number};
  TypeRef type = type_;
  in_division_ |= is_division(op);
  for (size_t left = info->operands.size() - (core ? 2 : 0); left; --left) {
    operands.push_back(expression(text, type->holds(Type::Bool) ? type_ : type));
    type = module_.type_of(operands.back());
  }
  if (gives_bool(op)) type = bools();
  for (const Number number : kNumbers) {
    if (name != token && token.substr(name.size() + 1) == number.name()) type = type_for(number);
  }
  if (is_division(op)) guard_division(op, operands[0], operands[1]);
  // The division's guard must not look at an undefined value.
  if (in_division_ && op >= Op::ShiftRightLogical && op <= Op::ShiftLeftLogical) {
    skip_if(
        emit(Op::UGreaterThanEqual, bools(), {operands[1], module_.constant(type, type->width)}));
  }
  if (batch_.moderate && op == Op::FDiv) {
    skip_if(emit(Op::FOrdEqual, bools(), {operands[1], module_.constant(type, 0)}));
  }
  // The bits of a NaN are anybody's choice, so a pattern that would see them is left out.
  if (op == Op::Bitcast && module_.type_of(operands[0])->holds(Type::Float)) {
    skip_if(emit(Op::IsNan, bools(), operands));
  }
  return emit(op, type, operands);
}

/// Opens a selection that lasts until the pattern's result has been stored.
void PatternModule::skip_if(Id lanes) {
  const Id any = batch_.lanes == 1 ? lanes : emit(Op::Any, module_.boolean(), {lanes});
  const Id inside = module_.fresh_id();
  open_merges_.push_back(module_.fresh_id());
  append(code_, Op::SelectionMerge, {open_merges_.back(), 0});
  append(code_, Op::BranchConditional, {any, open_merges_.back(), inside});
  append(code_, Op::Label, {inside});
}

void PatternModule::guard_division(Op op, Id dividend, Id divisor) {
  if (safe_divisors_[divisor]) return;
  const auto equals = [&](Id value, uint64_t bits) {
    return emit(Op::IEqual, bools(), {value, module_.constant(type_, bits)});
  };
  Id undefined = equals(divisor, 0);
  if (op != Op::UDiv && op != Op::UMod) {
    const Id overflows =
        emit(Op::LogicalAnd, bools(),
             {equals(dividend, type_->sign_bit()), equals(divisor, type_->mask())});
    undefined = emit(Op::LogicalOr, bools(), {undefined, overflows});
  }
  skip_if(undefined);
}

/// Each type of result has a buffer of its own.
void PatternModule::store(Id value, Id index) {
  if (module_.type_of(value) == bools()) {
    // Through volatile memory, or the select would absorb a negation before other rules saw it.
    if (!truth_) truth_ = module_.variable(StorageClass::Private, bools());
    append(code_, Op::Store, {truth_, value, word(MemoryAccess::Volatile)});
    value = emit(Op::Load, bools(), {truth_, word(MemoryAccess::Volatile)});
    TypeRef type = type_for({'u', 32});
    value = emit(Op::Select, type, {value, module_.constant(type, 5), module_.constant(type, 2)});
  }
  TypeRef type = module_.type_of(value);
  Id& output = outputs_[type->id];
  if (!output)
    output = buffer(static_cast<uint32_t>(batch_.variables.size() + outputs_.size()), type);
  append(code_, Op::Store, {element(output, type, index), value});
}

Program PatternModule::build() {
  TypeRef uint = module_.integer();
  uint32_t rows = 1;
  for (const char variable : batch_.variables) rows *= choices(variable);
  const Id main = module_.fresh_id(), entry = module_.fresh_id(), header = module_.fresh_id(),
           body = module_.fresh_id(), latch = module_.fresh_id(), merge = module_.fresh_id(),
           next_row = module_.fresh_id();
  TypeRef nothing = module_.void_type();
  append(code_, Op::Function, {nothing->id, main, 0, module_.function_type(nothing, {})});
  const auto start = [&](Id label) {
    append(code_, Op::Branch, {label});
    append(code_, Op::Label, {label});
  };
  append(code_, Op::Label, {entry});
  start(header);
  row_ = emit(Op::Phi, uint, {module_.number(0), entry, next_row, latch});
  append(code_, Op::LoopMerge, {merge, latch, word(LoopControl::DontUnroll)});
  start(body);

  Inputs inputs;
  load_variables(rows, inputs);
  uint32_t first_slot = 0;
  for (const Pattern& pattern : batch_.patterns) {
    pattern_ = &pattern;
    in_division_ = false;
    loaded_.clear();
    std::string_view text = pattern.shape;
    const Id value = expression(text, type_);
    const Id slot = module_.number(first_slot);
    store(value, rows == 1 ? slot : emit(Op::IAdd, uint, {row_, slot}));
    first_slot += rows;
    for (; !open_merges_.empty(); open_merges_.pop_back()) start(open_merges_.back());
  }
  // Something is stored even if every pattern is undefined.
  store(row_, module_.number(first_slot));

  start(latch);
  append(code_, Op::IAdd, {uint->id, next_row, row_, module_.number(1)});
  const Id more = emit(Op::ULessThan, module_.boolean(), {next_row, module_.number(rows)});
  append(code_, Op::BranchConditional, {more, header, merge});
  append(code_, Op::Label, {merge});
  append(code_, Op::Return, {});
  append(code_, Op::FunctionEnd, {});
  module_.functions = std::move(code_);
  return {module_.finish(main, 1), {inputs}, uint64_t{1000} * first_slot, false};
}

}  // namespace

Program build_program(const Batch& batch) { return PatternModule(batch).build(); }

std::string describe(const Batch& single) {
  PatternModule module(single);
  module.build();
  std::string text =
      concat(single.number.name(), single.lanes > 1 ? " vector: " : ": ", single.patterns[0].shape);
  if (!module.constants().empty()) text += " with";
  for (const uint64_t bits : module.constants()) spry::append(text, ' ', hex(bits));
  return text;
}

}  // namespace spry::differential
