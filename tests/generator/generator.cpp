// A whole program: its features, its annotations and its inputs.
#include <algorithm>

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
  choose_features();
}

void Context::choose_features() {
  const uint32_t density = random_.pick({35u, 50u, 50u, 75u});
  for (size_t i = 0; i < features_.size(); ++i) features_[i] = random_.chance(density);
  features_.set(word(Feature::Always));
  if (!has(Feature::Registers)) features_.set(word(Feature::Variables));
  // Most of an optimizer is about these, so they get a second chance.
  for (const Feature feature : {Feature::Selections, Feature::Loops, Feature::Calls, Feature::Jumps,
                                Feature::Returns, Feature::Vectors}) {
    if (random_.chance(40)) features_.set(word(feature));
  }
  // These take room from everything else, so they must pass a second test.
  for (const Feature feature : {Feature::Unset, Feature::PhysicalPointers, Feature::Images,
                                Feature::DescriptorArrays, Feature::DebugInfo}) {
    if (random_.chance(40)) features_.reset(word(feature));
  }
  if (random_.chance(35)) {
    stage_ = random_.chance(35) ? ExecutionModel::Vertex : ExecutionModel::Fragment;
  }
  if (stage_ == ExecutionModel::Fragment && random_.chance(40))
    features_.set(word(Feature::Images));
  const bool computes = stage_ == ExecutionModel::GLCompute;
  if (!computes || sometimes(Feature::Invocations, 60)) invocations_ = 4;
  discard_op_ = random_.pick({Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation});

  const auto keep_if = [&](bool allowed, std::initializer_list<Feature> features) {
    for (const Feature feature : features) features_[word(feature)] = allowed && has(feature);
  };
  keep_if(computes, {Feature::Workgroup});
  keep_if(stage_ == ExecutionModel::Fragment, {Feature::Derivatives, Feature::Discards});
  // What a helper invocation gets from these is undefined.
  keep_if(!has(Feature::Discards) || discard_op_ != Op::DemoteToHelperInvocation,
          {Feature::Atomics, Feature::Subgroups, Feature::Waterfalls});
  // A driver groups vertices and fragments as it likes, and may give anything for an unset
  // variable.
  keep_if(computes || !options_.portable, {Feature::Subgroups, Feature::Waterfalls});
  keep_if(!options_.portable, {Feature::Unset});
  keep_if(module_.minor_version() >= 3, {Feature::PhysicalPointers, Feature::Waterfalls});
  keep_if(has(Feature::DescriptorArrays), {Feature::Waterfalls});
  if (has(Feature::PhysicalPointers)) features_.set(word(Feature::PushConstants));
  if (!computes || has(Feature::PhysicalPointers) || has(Feature::Images)) {
    features_.set(word(Feature::Floats));
  }
}

Program Context::run() {
  if (has(Feature::Debug)) file_ = module_.string("generated.glsl");
  if (has(Feature::DebugInfo)) debug_.emplace(module_);
  choose_types();
  declare_stage();
  declare_buffers();
  if (has(Feature::PhysicalPointers)) declare_physical_buffers();
  if (has(Feature::PushConstants)) declare_push_constants();
  if (has(Feature::DescriptorArrays)) declare_descriptor_arrays();
  if (has(Feature::Images)) declare_images();
  const uint32_t size = random_.between(options_.size / 6, options_.size * 3 / 4);
  const Signature main = define_function(module_.void_type(), size);
  for (auto& [decoration, targets] : grouped_) {
    const Id group = module_.fresh_id();
    module_.decorate(group, decoration);
    append(module_.annotations, Op::DecorationGroup, {group});
    targets.insert(targets.begin(), group);
    append(module_.annotations, Op::GroupDecorate, targets);
  }
  Program program{.words = module_.finish(main.id, invocations_, stage_),
                  .step_limit = uint64_t{100} * main.cost * invocations_,
                  .reads_unset = has(Feature::Unset),
                  .samples_textures = samples_textures_};
  for (uint32_t i = 0; i < kInputSets; ++i) program.inputs.push_back(make_inputs(i > 0));
  return program;
}

uint32_t Context::any_word(Resource::Kind kind) {
  if (kind == Resource::Kind::Texture || kind == Resource::Kind::TextureAndSampler) {
    return static_cast<uint32_t>(float_bits(32, random_.below(256) / 256.0));
  }
  if (kind == Resource::Kind::Physical) {
    return static_cast<uint32_t>(float_bits(32, random_.below(31) - 15.0));
  }
  return static_cast<uint32_t>(random_.chance(40) ? random_.bits() : any_bits(uint_));
}

Inputs Context::make_inputs(bool specialize) {
  Inputs inputs{resources_, {}};
  for (auto& [binding, kind, words] : inputs.resources) {
    // The fragments of a quad share their flat input.
    const bool flat = kind == Resource::Kind::StageInput && stage_ == ExecutionModel::Fragment;
    for (size_t i = 0; i < words.size(); ++i)
      words[i] = flat && i >= 4 ? words[i - 4] : any_word(kind);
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
  // The decoration must get all the way from an index to the operand of the access.
  if ((type->kind == Type::Pointer || type->kind == Type::Handle) &&
      std::ranges::any_of(operands, [&](Id operand) { return non_uniform_.contains(operand); }) &&
      type->storage != StorageClass::PhysicalStorageBuffer) {
    mark_non_uniform(id);
  }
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
  if (debug_) {
    const Id scope = random_.chance(95) ? function_->nesting.debug_scope : 0;
    debug_->locate(function_->code, scope, random_.chance(90) ? instructions_ : 0);
  } else if (sometimes(Feature::Debug, 50)) {
    append(function_->code, Op::Line, {file_, instructions_, 0});
  } else if (sometimes(Feature::Debug, 10)) {
    append(function_->code, Op::NoLine, {});
  }
}

/// Ties a local variable, a parameter or a value to a variable of the source.
void Context::describe(Id id, bool is_parameter) {
  if (!debug_) return;
  const bool declares = type_of(id)->kind == Type::Pointer || (is_parameter && random_.chance(50));
  debug_->local(function_->code, function_->nesting.debug_scope, id, declares);
}

Program generate(uint64_t seed, const Options& options) { return Context(seed, options).run(); }

}  // namespace spry::generator
