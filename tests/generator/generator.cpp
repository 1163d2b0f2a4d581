// A whole program: its features, its annotations and its inputs.
#include "generator/context.hpp"
#include "support/strings.hpp"

namespace spry::generator {
namespace {

constexpr uint32_t kInputSets = 3;

}  // namespace

Context::Context(uint64_t seed, const Options& options)
    : random_(seed),
      options_(options),
      module_(random_.below(7)),
      constant_percent_(random_.pick({10u, 20u, 30u, 60u})),
      control_percent_(random_.pick({0u, 30u, 60u})),
      expression_depth_(random_.pick({1, 1, 1, 2, 2, 3})),
      bool_(module_.boolean()),
      uint_(module_.integer()) {
  const uint32_t density = random_.pick({35u, 50u, 50u, 75u});
  for (size_t i = 0; i < features_.size(); ++i) features_[i] = random_.chance(density);
  features_.set(word(Feature::Always));
  if (!has(Feature::Registers)) features_.set(word(Feature::Variables));
  // Most of an optimizer is about these, so they get a second chance.
  for (const Feature feature : {Feature::Selections, Feature::Loops, Feature::Calls, Feature::Jumps,
                                Feature::Returns, Feature::Vectors}) {
    if (random_.chance(40)) features_.set(word(feature));
  }
  if (sometimes(Feature::Invocations, 60)) invocations_ = 4;
}

Program Context::run() {
  if (has(Feature::Debug)) {
    file_ = module_.fresh_id();
    append(module_.strings, Op::String, with_string({file_}, "generated.comp"));
  }
  choose_types();
  declare_buffers();
  const uint32_t size = random_.between(options_.size / 6, options_.size * 3 / 4);
  const Signature main = define_function(module_.void_type(), size);
  for (auto& [decoration, targets] : grouped_) {
    const Id group = module_.fresh_id();
    module_.decorate(group, decoration);
    append(module_.annotations, Op::DecorationGroup, {group});
    targets.insert(targets.begin(), group);
    append(module_.annotations, Op::GroupDecorate, targets);
  }
  Program program{
      module_.finish(main.id, invocations_), {}, uint64_t{100} * main.cost * invocations_};
  for (uint32_t i = 0; i < kInputSets; ++i) program.inputs.push_back(make_inputs(i > 0));
  return program;
}

Inputs Context::make_inputs(bool specialize) {
  Inputs inputs{buffers_, {}};
  for (Buffer& buffer : inputs.buffers) {
    for (uint32_t& value : buffer.words) {
      value = static_cast<uint32_t>(random_.chance(40) ? random_.bits() : any_bits(uint_));
    }
  }
  for (uint32_t id = 0; specialize && id < spec_inputs_.size(); ++id) {
    const auto [type, low, high] = spec_inputs_[id];
    inputs.specialization[id] = low == high ? any_bits(type) : random_.between(low, high);
  }
  return inputs;
}

Id Context::emit_once(Op op, TypeRef type, const List& operands) {
  ++instructions_;
  function_->signature.cost += function_->nesting.trips;
  const Id id = module_.emit(function_->code, op, type, operands);
  annotate(id, op);
  return id;
}

Id Context::emit(Op op, TypeRef type, const List& operands) {
  const Id id = emit_once(op, type, operands);
  recipes_[id] = {op, operands};
  return id;
}

void Context::emit_void(Op op, const List& operands) {
  ++instructions_;
  function_->signature.cost += function_->nesting.trips;
  append(function_->code, op, operands);
}

Id Context::glsl(GlslOp op, TypeRef type, List operands) {
  operands.insert(operands.begin(), {module_.glsl(), word(op)});
  return emit(Op::ExtInst, type, operands);
}

void Context::annotate(Id id, Op op) {
  if (sometimes(Feature::Debug, 10)) {
    append(module_.names, Op::Name, with_string({id}, concat("v", id)));
  }
  TypeRef type = type_of(id);
  if (!type || !sometimes(Feature::Decorations, 20)) return;
  const bool contracts = op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::Dot;
  if (type->kind == Type::Pointer && op == Op::Variable) type = type->element;
  if (!contracts && (options_.portable || type->width != 32)) return;
  const Decoration decoration =
      contracts ? Decoration::NoContraction : Decoration::RelaxedPrecision;
  if (sometimes(Feature::OddForms, 50)) {
    grouped_[decoration].push_back(id);
  } else {
    module_.decorate(id, decoration);
  }
}

void Context::mark_line() {
  if (sometimes(Feature::Debug, 50)) {
    append(function_->code, Op::Line, {file_, instructions_, 0});
  } else if (sometimes(Feature::Debug, 10)) {
    append(function_->code, Op::NoLine, {});
  }
}

Program generate(uint64_t seed, const Options& options) { return Context(seed, options).run(); }

}  // namespace spry::generator
