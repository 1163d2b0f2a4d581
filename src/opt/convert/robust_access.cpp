// Clamps each index of an access chain, and of a dynamic vector access, to what it indexes. With
// logical addressing every pointer then stays inside its variable. A module with a pointer that
// cannot be bounded this way is refused.
//
// Texel coordinates stay, as they do in spirv-opt: a device with robust image access drops a write
// outside the image, and a clamp would send it to the edge.
#include <algorithm>
#include <utility>

#include "analysis/pointers.hpp"
#include "grammar/grammar.hpp"
#include "ir/declare.hpp"
#include "ir/walk.hpp"
#include "opt/memory/locals.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

/// Of a pointer to a runtime array, on the way back to its struct.
constexpr int kMaxCopies = 32;

class Clamper {
 public:
  explicit Clamper(Context& context) : context_(context), module_(context.module) {}

  bool run() {
    mark_non_uniform_bases();
    for_each_in_blocks(module_, [&](Inst* inst) {
      current_ = inst;
      if (inst->is(kChain)) {
        clamp_chain();
      } else if (inst->is(kDerives)) {
        refuse(grammar::name(inst->op), " has no bounds");
      } else if (inst->op == Op::VectorExtractDynamic || inst->op == Op::VectorInsertDynamic) {
        clamp_index(inst->arg_count - 1u, inst->arg(0)->type);
      }
    });
    return changed_;
  }

 private:
  void refuse(const auto&... why) {
    if (!context_.failure)
      context_.refuse("cannot clamp the indices of ", context_.describe(current_), ": ", why...);
  }

  /// Only the pointer that an access uses need be NonUniform, and that may be in a callee. But
  /// OpArrayLength uses an earlier one.
  void mark_non_uniform_bases() const {
    if (!declares(module_, Capability::ShaderNonUniform)) return;
    for_each_in_blocks(module_, [&](const Inst* inst) {
      if (!inst->has(kNonUniform) && inst->op != Op::FunctionCall) return;
      for (Inst* base : inst->each_arg()) {
        for (; base && is_pointer(base->type) && base->mark != leads_to_non_uniform_;
             base = analysis::base_of(base))
          base->mark = leads_to_non_uniform_;
      }
    });
  }

  /// From left to right, since a runtime array's length is found through the indices before it.
  void clamp_chain() {
    Inst* type = pointee_of(current_->arg(0));
    for (size_t place = 1; place < current_->arg_count; ++place) {
      if (type->op != Op::TypeStruct) {
        clamp_index(place, type);
        type = type->arg(0);
      } else if (const std::optional<uint32_t> member = member_index(type, current_->arg(place))) {
        type = type->arg(*member);
      } else {
        return refuse("index ", place - 1, " is no member of its struct");
      }
    }
  }

  /// The argument at `place` indexes a `type`.
  void clamp_index(size_t place, Inst* type) {
    Inst* index = current_->arg(place);
    if (member_index(type, index) || scalar_bits(index) == 0) return;
    if (index->type->op != Op::TypeInt || width_of(index->type) - 1 >= 64)
      return refuse("an index is no integer of at most 64 bits");
    if (const uint32_t count = member_count(type)) {
      current_->set_arg(place, clamp_to_constant(index, count));
    } else if (Inst* length = length_of(type, place)) {
      current_->set_arg(place, clamp_to_value(index, length));
    } else {
      return refuse("a shader cannot know the length of this ", grammar::name(type->op));
    }
    changed_ = true;
  }

  /// A length that is no plain constant, or null.
  Inst* length_of(Inst* type, size_t place) {
    switch (type->op) {
      case Op::TypeArray:
      case Op::TypeVectorIdEXT: return type->arg(1);
      case Op::TypeRuntimeArray: return runtime_length(place);
      case Op::TypeCooperativeMatrixKHR:
        return emit(Op::CooperativeMatrixLengthKHR, module_.uint_type(), {type});
      case Op::TypeCooperativeMatrixNV:
        return emit(Op::CooperativeMatrixLengthNV, module_.uint_type(), {type});
      default: return nullptr;
    }
  }

  // Indices are signed, so the last one that can be reached is the largest signed number.

  Inst* clamp_to_constant(Inst* index, uint32_t count) {
    Inst* type = widened(index->type, 32);
    const uint64_t last = std::min<uint64_t>(count - 1, all_ones(width_of(type) - 1));
    if (const std::optional<uint64_t> bits = scalar_bits(index)) {
      const bool is_below = is_negative(index) || *bits >> (width_of(type) - 1);
      return make_scalar(module_, type, is_below ? 0 : std::min(*bits, last));
    }
    return clamp(convert(index, type), make_scalar(module_, type, last));
  }

  /// Nothing is in the range of an empty array; its index becomes 0.
  Inst* clamp_to_value(Inst* index, Inst* count) {
    Inst* type = widened(index->type, std::clamp(width_of(count->type), 32u, 64u));
    const uint32_t width = width_of(type);
    Inst* one = make_scalar(module_, type, 1);
    Inst* most = make_scalar(module_, type, uint64_t{1} << (width - 1));
    count = convert(count, widened(count->type, width));
    count = emit(glsl(GlslOp::UClamp), type, {count, one, most});
    Inst* last = emit(Op::ISub, type, {count, one});
    return clamp(convert(index, type), last);
  }

  Inst* clamp(Inst* index, Inst* last) {
    Inst* zero = make_scalar(module_, last->type, 0);
    return emit(glsl(GlslOp::SClamp), last->type, {index, zero, last});
  }

  /// A narrow number keeps the value that its type gives it, as it does in some drivers.
  Inst* widened(Inst* type, uint32_t width) {
    if (width_of(type) >= width) return type;
    return module_.intern(Op::TypeInt, nullptr, {}, {width, type->literal(1)});
  }
  Inst* convert(Inst* value, Inst* type) {
    if (value->type == type) return value;
    return emit(type->literal(1) ? Op::SConvert : Op::UConvert, type, {value});
  }

  /// Of the array that the argument at `place` indexes; null unless it ends a storage buffer.
  Inst* runtime_length(size_t place) {
    const Inst* chain = current_;
    Insts path = Insts(chain->args()).subspan(1, place - 1);
    for (int step = 0; path.empty(); ++step) {
      chain = chain->arg(0);
      if (step == kMaxCopies || !analysis::base_of(chain)) return nullptr;
      if (chain->is(kChain)) path = Insts(chain->args()).subspan(1);
    }
    const Insts to_block = path.first(path.size() - 1);
    const Inst* type = type_at(pointee_of(chain->arg(0)), to_block);
    const bool is_uniform = storage_of(chain) == StorageClass::Uniform && type->has(kBlock);
    if (type->op != Op::TypeStruct || is_uniform) return nullptr;
    Inst* block = make_chain(module_, current_, chain->arg(0), to_block);
    const auto varies = [&](const Inst* inst) {
      return inst->has(kNonUniform) || inst->mark == leads_to_non_uniform_;
    };
    if (block->block && (varies(current_) || any_of(to_block, varies))) block->set(kNonUniform);
    return module_.insert(current_, Op::ArrayLength, module_.uint_type(), {block},
                          {type->arg_count - 1u});
  }

  Inst* emit(Op op, Inst* type, Span<Inst*> args) {
    if (is_glsl(op) && !std::exchange(has_glsl_, true)) declare_glsl(module_);
    Inst* inst = module_.insert(current_, op, type, args);
    inst->set(args[0]->flags & kNonUniform);
    return inst;
  }

  Context& context_;
  Module& module_;
  const uint32_t leads_to_non_uniform_ = module_.new_mark();
  Inst* current_ = nullptr;
  bool has_glsl_ = false;
  bool changed_ = false;
};

}  // namespace

bool clamp_indices(Context& context) {
  const auto addressing = AddressingModel(memory_model_of(context.module)->literal(0));
  if (!context.module.facts.shader || addressing != AddressingModel::Logical)
    return context.refuse(
        "cannot clamp the indices of a module that is no shader with the Logical ",
        "addressing model");
  return context.is_fully_known("clamp the indices") && Clamper(context).run();
}

}  // namespace spry::opt
