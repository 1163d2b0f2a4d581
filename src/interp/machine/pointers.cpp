// Variables, loads and stores, access chains and atomics.
#include <algorithm>

#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

using Kind = Type::Kind;

const Type& pointee(const Execution& e, const View& pointer) {
  return e.program.types[pointer.type->element];
}

/// The ArrayStride that steps `pointer` from one element to the next, or zero.
uint64_t explicit_stride(const Execution& e, const View& pointer) {
  return e.machine().ignores_layout(pointer) ? 0 : pointer.type->stride;
}

/// Runs each time that its function is called.
void variable(Execution& e) {
  const View pointer = e.view(e.step.result, e.invocation().cells);
  const View initializer = e.arg(e.step.op == Op::Variable ? 0 : 1);
  e.machine().clear(e, pointer[0]);
  if (initializer.size) e.machine().store(e, pointer, *initializer.type, initializer);
}

void load(Execution& e) {
  e.machine().load(e, e.arg(0), e.type(), [&](uint32_t i, Cell cell) { e.set(i, cell); });
}

void store(Execution& e) { e.machine().store(e, e.arg(0), *e.arg(1).type, e.arg(1)); }

void copy_memory(Execution& e) {
  const View target = e.arg(0), source = e.arg(1);
  // One of the two may be untyped.
  const Type& target_type = pointee(e, target.type->element ? target : source);
  const Type& source_type = pointee(e, source.type->element ? source : target);
  std::vector<Cell> cells;
  e.machine().load(e, source, source_type, [&](uint32_t, Cell cell) { cells.push_back(cell); });
  e.machine().store(e, target, target_type, {cells.data(), static_cast<uint32_t>(cells.size())});
  e.charge((source_type.cells + target_type.cells) / 16);
}

void copy_memory_sized(Execution& e) {
  const Cell size = e.arg(2)[0];
  if (!e.steers(size, "the size is undefined")) return;
  if (size.bits > kMaxValueCells) return e.unsupported("copies of this size");
  e.charge(size.bits / 16);
  // Word by word, so that what is drawn for the source is small.
  for (uint64_t at = 0; at < size.bits;) {
    const Format format = size.bits - at < 4 ? Format::U8 : Format::U32;
    e.machine().write(e, e.arg(0), at, format, e.machine().read(e, e.arg(1), at, format));
    at += info(format).bytes;
  }
}

/// A pointer on its way down an access chain. Leaving bounds makes it poison, which is
/// undefined behaviour only if it is then used.
class Chain {
 public:
  Chain(Execution& e, const View& base, const Type& type)
      : e_(e),
        pointer_(base[0]),
        physical_(base.format == Format::Address),
        type_(&e.machine().laid_out(base, type)) {}

  Cell pointer() const { return pointer_; }

  /// The Element operand of OpPtrAccessChain.
  void step_over(const View& element, uint64_t stride) {
    pointer_.flags |= element[0].flags & kInherited;
    if (type_->is_block && !stride && !physical_) return pick_descriptor(element.as_signed(0), 1);
    move(element.as_signed(0), stride ? stride : type_->size);
  }

  void step_into(const View& operand) {
    pointer_.flags |= operand[0].flags & kInherited;
    // A member's index is unsigned, but no struct is long enough to tell.
    const int64_t index = operand.as_signed(0);
    const Type& type = *type_;
    if (type.kind <= Kind::Scalar) return e_.unsupported("the type that this indexes");
    const bool outside = index < 0 || (type.length && index >= type.length);
    if (outside) pointer_.flags |= kPoison;
    if (type.kind == Kind::Struct) {
      const Member& member = e_.program.member(type, outside ? 0 : static_cast<uint64_t>(index));
      move(1, member.offset);
      pointer_.matrix_layout = member.matrix_layout.packed;
      type_ = &e_.program.types[member.type];
      return;
    }
    if (type.is_block_array && is_resource()) {
      pick_descriptor(index, type.length);
    } else {
      move(index, type.stride_in({pointer_.matrix_layout}));
    }
    type_ = &e_.program.types[type.element];
  }

 private:
  const Region& region() const { return e_.machine().region(pointer_.bits >> 32); }
  bool is_resource() const { return !physical_ && region().home == Region::Home::Resource; }

  void pick_descriptor(int64_t index, uint32_t length) {
    Key key = region().key;
    key.element = key.element * length + static_cast<uint32_t>(index);
    pointer_.bits = uint64_t{e_.machine().region_of(e_, key)} << 32;
  }

  void move(int64_t count, uint64_t stride) {
    const uint64_t moved = pointer_.bits + static_cast<uint64_t>(count) * stride;
    const bool leaves_region = (moved ^ pointer_.bits) >> 32 || count != int32_t(count);
    if (!physical_ && leaves_region) {
      pointer_.flags |= kPoison;
    } else {
      pointer_.bits = moved;
    }
  }

  Execution& e_;
  Cell pointer_;
  bool physical_;
  const Type* type_;
};

/// An untyped chain names its base's type first; a pointer chain has an Element after its base.
template <bool kUntyped, bool kHasElement>
void access_chain(Execution& e) {
  size_t next = kUntyped;
  const View base = e.arg(next++);
  Chain chain(e, base, kUntyped ? *e.arg(0).type : pointee(e, base));
  if (kHasElement) chain.step_over(e.arg(next++), explicit_stride(e, base));
  for (; next < e.step.arg_count; ++next) chain.step_into(e.arg(next));
  e.set(0, chain.pointer());
}

void array_length(Execution& e) {
  const bool untyped = e.step.op == Op::UntypedArrayLengthKHR;
  const Cell pointer = e.arg(untyped)[0];
  const Type& block = untyped ? *e.arg(0).type : pointee(e, e.arg(0));
  const uint32_t index = e.word(untyped ? 2 : 1);
  if (!e.steers(pointer, "the pointer is undefined")) return;
  const Region region = e.machine().region(pointer.bits >> 32);
  if (block.kind != Kind::Struct || index >= block.length ||
      region.home != Region::Home::Resource) {
    return e.unsupported("the length of this array");
  }
  const Member& array = e.program.member(block, index);
  const uint64_t start = (pointer.bits & low_bits(32)) + array.offset;
  const uint64_t stride = std::max<uint64_t>(e.program.types[array.type].stride, 1);
  const Inputs& inputs = e.machine().inputs();
  const uint64_t least = std::max(inputs.array_length, 1u);
  const bool is_empty = !inputs.array_length && start;
  const uint64_t wanted = is_empty ? 0 : least + mix(inputs.seed, region.key.hash()) % least;
  const uint64_t size = e.machine().size_of(region.key, start + wanted * stride, stride);
  e.set(0, known((size - std::min(size, start)) / stride & mask_of(e.format())));
}

void pointer_difference(Execution& e) {
  const View a = e.arg(0), b = e.arg(1);
  const uint64_t stride =
      explicit_stride(e, a) ? explicit_stride(e, a) : e.machine().laid_out(a, pointee(e, a)).size;
  const auto bytes = static_cast<int64_t>(a[0].bits - b[0].bits);
  const int64_t count = bytes / static_cast<int64_t>(std::max<uint64_t>(stride, 1));
  e.set(0, {static_cast<uint64_t>(count) & mask_of(e.format()),
            static_cast<uint8_t>(a[0].flags | b[0].flags)});
}

/// From a pointer to a descriptor in a heap, to a pointer to its buffer.
void buffer_pointer(Execution& e) {
  Cell handle = e.machine().read(e, e.arg(0), 0, Format::Handle);
  handle.bits <<= 32;
  e.set(0, handle);
}

// Atomics. No other invocation runs during a step, so plain accesses do.

void atomic_store(Execution& e) { e.machine().store(e, e.arg(0), *e.arg(3).type, e.arg(3)); }

void atomic_update(Execution& e) {
  const View pointer = e.arg(0);
  for (uint32_t i = 0; i < e.size(); ++i) {
    const uint64_t at = uint64_t{i} * info(e.format()).bytes;
    const Cell old = e.machine().read(e, pointer, at, e.format());
    const Cell operand = e.step.arg_count > 3 ? e.arg(3)[i] : known(1);
    e.machine().write(e, pointer, at, e.format(),
                      combine(e, e.step.rule, e.format(), old, operand));
    e.set(i, e.invocation().helper ? Cell() : old);
  }
}

void compare_exchange(Execution& e) {
  const Cell old = e.machine().read(e, e.arg(0), 0, e.format());
  const Cell comparator = e.arg(5)[0];
  const uint8_t flags = (old.flags | comparator.flags) & kInherited;
  if (old.bits == comparator.bits || !old.defined() || !comparator.defined()) {
    Cell value = e.arg(4)[0];
    value.flags |= flags;
    e.machine().write(e, e.arg(0), 0, e.format(), value);
  }
  e.set(0, e.invocation().helper ? Cell() : old);
}

Rule atomic_rule(Op op) {
  switch (op) {
    case Op::AtomicExchange: return [](Components& x) { return x.operands[1].cell; };
    case Op::AtomicIIncrement:
    case Op::AtomicIAdd: return rule_of(Op::IAdd);
    case Op::AtomicIDecrement:
    case Op::AtomicISub: return rule_of(Op::ISub);
    case Op::AtomicSMin: return rule_of(GlslOp::SMin);
    case Op::AtomicUMin: return rule_of(GlslOp::UMin);
    case Op::AtomicSMax: return rule_of(GlslOp::SMax);
    case Op::AtomicUMax: return rule_of(GlslOp::UMax);
    case Op::AtomicAnd: return rule_of(Op::BitwiseAnd);
    case Op::AtomicOr: return rule_of(Op::BitwiseOr);
    case Op::AtomicXor: return rule_of(Op::BitwiseXor);
    case Op::AtomicFAddEXT: return rule_of(Op::FAdd);
    case Op::AtomicFMinEXT: return rule_of(GlslOp::NMin);
    case Op::AtomicFMaxEXT: return rule_of(GlslOp::NMax);
    default: return nullptr;
  }
}

}  // namespace

bool bind_memory(Step& step) {
  switch (step.op) {
    case Op::Variable:
    case Op::UntypedVariableKHR: return bind(step, variable);
    case Op::Load:
    case Op::AtomicLoad: return bind(step, load);
    case Op::Store: return bind(step, store);
    case Op::CopyMemory: return bind(step, copy_memory);
    case Op::CopyMemorySized: return bind(step, copy_memory_sized);
    case Op::AccessChain:
    case Op::InBoundsAccessChain: return bind(step, access_chain<false, false>);
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain: return bind(step, access_chain<false, true>);
    case Op::UntypedAccessChainKHR:
    case Op::UntypedInBoundsAccessChainKHR: return bind(step, access_chain<true, false>);
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR: return bind(step, access_chain<true, true>);
    case Op::ArrayLength:
    case Op::UntypedArrayLengthKHR: return bind(step, array_length);
    case Op::PtrDiff: return bind(step, pointer_difference);
    case Op::BufferPointerEXT: return bind(step, buffer_pointer);
    case Op::AtomicStore: return bind(step, atomic_store);
    case Op::AtomicCompareExchange:
    case Op::AtomicCompareExchangeWeak: return bind(step, compare_exchange);
    case Op::MemoryBarrier:
      return bind(step, [](Execution& e) { e.machine().pass_memory_barrier(e.arg(1)[0].bits); });
    case Op::LifetimeStart:
    case Op::LifetimeStop: return bind(step, [](Execution&) {});
    default: return bind(step, atomic_rule(step.op), atomic_update);
  }
}

}  // namespace spry::interp
