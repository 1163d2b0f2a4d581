// What differs between compute, vertex and fragment shaders.
#include "generator/context.hpp"

namespace spry::generator {

Id Context::stage_variable(StorageClass storage, TypeRef type, Decoration decoration,
                           uint32_t value) {
  const Id id = module_.variable(storage, type);
  module_.decorate(id, decoration, {value});
  if (debug_) debug_->global(id);
  return id;
}

void Context::declare_stage() {
  const auto built_in = [&](TypeRef type, BuiltIn which) {
    return stage_variable(StorageClass::Input, type, Decoration::BuiltIn, word(which));
  };
  if (stage_ == ExecutionModel::GLCompute) {
    if (invocations_ > 1) invocation_source_ = built_in(uint_, BuiltIn::LocalInvocationIndex);
    return;
  }
  TypeRef words = module_.vector(uint_, 4);
  const Id input = stage_variable(StorageClass::Input, words, Decoration::Location, 0);
  globals_.push_back({input, words, false});
  stage_output_ = stage_variable(StorageClass::Output, words, Decoration::Location, 0);
  for (const Resource::Kind kind : {Resource::Kind::StageInput, Resource::Kind::StageOutput}) {
    resources_.push_back({0, kind, List(size_t{4} * invocations_)});
  }
  if (stage_ == ExecutionModel::Vertex) {
    invocation_source_ = built_in(uint_, BuiltIn::VertexIndex);
    return;
  }
  TypeRef real = module_.floating(32);
  module_.decorate(input, Decoration::Flat);
  invocation_source_ = built_in(module_.vector(real, 4), BuiltIn::FragCoord);
  interpolant_ =
      stage_variable(StorageClass::Input, module_.vector(real, 2), Decoration::Location, 1);
}

Id Context::invocation_index() {
  if (!invocation_source_) return module_.number(0);
  const Id source = load(invocation_source_);
  if (stage_ != ExecutionModel::Fragment) return source;
  const List xy = {emit(Op::ConvertFToU, uint_, {part_of(source, 0)}),
                   emit(Op::ConvertFToU, uint_, {part_of(source, 1)})};
  const Id row = emit(Op::IMul, uint_, {xy[1], module_.number(2)});
  return emit(Op::IAdd, uint_, {xy[0], row});
}

/// Sets the outputs. Each vertex is a point on the pixel that has its index.
void Context::start_stage() {
  if (stage_ == ExecutionModel::GLCompute) return;
  TypeRef words = type_of(stage_output_)->element;
  store(stage_output_, leaf(words));
  // What a helper invocation reads back from an output is undefined.
  if (!has(Feature::Discards) || discard_op_ != Op::DemoteToHelperInvocation) {
    globals_.push_back({stage_output_, words});
  }
  if (stage_ != ExecutionModel::Vertex) return;
  TypeRef real = module_.floating(32);
  const auto along = [&](uint32_t bit) {
    const Id set = emit(Op::BitwiseAnd, uint_, {function_->invocation, module_.number(bit)});
    const Id first = emit(Op::IEqual, bool_, {set, module_.number(0)});
    return emit(Op::Select, real, {first, module_.real(real, -0.875), module_.real(real, -0.625)});
  };
  const auto set = [&](BuiltIn which, Id value) {
    store(stage_variable(StorageClass::Output, type_of(value), Decoration::BuiltIn, word(which)),
          value);
  };
  const List position = {along(1), along(2), module_.real(real, 0), module_.real(real, 1)};
  set(BuiltIn::Position, emit(Op::CompositeConstruct, module_.vector(real, 4), position));
  set(BuiltIn::PointSize, position[3]);
}

/// Rounded, since a driver need not interpolate exactly.
Id Context::interpolated(TypeRef type, int) {
  if (!interpolant_ || type->width != 32 || type->lanes() > 2) return 0;
  const Id pair = load(interpolant_);
  return glsl(GlslOp::RoundEven, type, {type->count ? pair : part_of(pair, random_.below(2))});
}

Id Context::derivative(TypeRef type, int depth) {
  if (type->width != 32 || !converged()) return 0;
  function_->signature.needs_convergence = true;
  // Which fragments a coarse derivative takes is up to the driver.
  const auto op = Op{options_.portable ? random_.between(word(Op::DPdxFine), word(Op::FwidthFine))
                                       : random_.between(word(Op::DPdx), word(Op::FwidthCoarse))};
  if (op >= Op::DPdxFine) module_.require(Capability::DerivativeControl);
  Id value = expression(type, depth);
  if (const Id varying = interpolated(type, 0)) value = emit(Op::FMul, type, {value, varying});
  return kept_exact(emit_once(op, type, {value}));
}

bool Context::discard() {
  const Nesting& nesting = function_->nesting;
  if (!nesting.may_discard || nesting.in_continue || !may_nest()) return false;
  only_if(emit(Op::LogicalAnd, bool_, {condition(), from_input(bool_)}), [&] {
    module_.terminates |= discard_op_ == Op::TerminateInvocation;
    if (discard_op_ != Op::DemoteToHelperInvocation) return terminate(discard_op_, {});
    module_.require(Capability::DemoteToHelperInvocation);
    emit_void(discard_op_, {});
  });
  function_->signature.discards = function_->has_returned = true;
  return true;
}

}  // namespace spry::generator
