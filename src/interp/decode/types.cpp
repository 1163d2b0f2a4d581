// Types with their layouts, and the values of constants.
#include <algorithm>

#include "interp/decode/decoder.hpp"
#include "interp/machine/execution.hpp"

namespace spry::interp {
namespace {

using Kind = Type::Kind;

/// What OpConstantSizeOfEXT gives for every descriptor.
constexpr uint64_t kDescriptorBytes = 64;

Type scalar(Format format) {
  if (format == Format::None) return {};
  const uint8_t bytes = info(format).bytes;
  return {.kind = Kind::Scalar,
          .format = format,
          .cells = 1,
          .alignment = bytes,
          .size = bytes,
          .extent = bytes};
}

Format integer_format(uint32_t width, bool is_signed) {
  if (width < 8 || width > 64 || !std::has_single_bit(width)) return Format::None;
  return Format(int(is_signed ? Format::I8 : Format::U8) + std::countr_zero(width / 8));
}

Format float_format(const binary::Instruction& inst) {
  const uint32_t width = inst.word(2);
  if (inst.size > 3) {
    return FPEncoding(inst.word(3)) == FPEncoding::BFloat16KHR ? Format::BF16 : Format::None;
  }
  if (width == 16) return Format::F16;
  if (width == 32) return Format::F32;
  return width == 64 ? Format::F64 : Format::None;
}

bool holds_data(const Type& type) { return type.kind > Kind::Void && type.depth < kMaxTypeDepth; }

uint32_t count_cells(uint64_t cells) {
  return static_cast<uint32_t>(std::min<uint64_t>(cells, kMaxValueCells + 1));
}

uint64_t round_up(uint64_t size, uint64_t alignment) {
  return std::min((size + alignment - 1) / alignment * alignment, kUnbounded);
}

uint64_t extent_of(uint32_t length, uint64_t stride, uint64_t element_extent) {
  return std::min((length - 1) * stride + element_extent, kUnbounded);
}

/// Whether any two of these ranges of bytes meet.
bool any_overlap(std::vector<std::pair<uint64_t, uint64_t>> ranges) {
  std::sort(ranges.begin(), ranges.end());
  return std::adjacent_find(ranges.begin(), ranges.end(), [](const auto& a, const auto& b) {
           return a.second > b.first;
         }) != ranges.end();
}

}  // namespace

uint32_t Decoder::constant(uint32_t id, uint32_t component) const {
  const Slot value = slot(id);
  if (component >= value.size || value.at + component >= program_.constants.size()) return 0;
  const Cell cell = program_.constants[value.at + component];
  return cell.defined() ? static_cast<uint32_t>(std::min<uint64_t>(cell.bits, kNone)) : 0;
}

void Decoder::add_type(const Instruction& inst) {
  Type type = make_type(inst);
  type.inst = &inst;
  if (type.kind == Kind::Array || type.kind == Kind::Struct) add_natural_form(type);
  // A pointer that was declared forward has its index already.
  Slot& name = slot(inst);
  if (!name.supported) {
    name = {.type = static_cast<uint32_t>(program_.types.size()), .supported = true};
    program_.types.emplace_back();
  }
  program_.types[name.type] = type;
}

Type Decoder::make_type(const Instruction& inst) {
  switch (inst.op) {
    case Op::TypeVoid: return {.kind = Kind::Void};
    case Op::TypeBool: return scalar(Format::Bool);
    case Op::TypeInt: return scalar(integer_format(inst.word(2), inst.word(3)));
    case Op::TypeFloat: return scalar(float_format(inst));
    case Op::TypeVector: return make_sequence(Kind::Vector, type_index(inst.word(2)), inst.word(3));
    case Op::TypeVectorIdEXT:
      return make_sequence(Kind::Vector, type_index(inst.word(2)), constant(inst.word(3)));
    case Op::TypeMatrix: return make_sequence(Kind::Matrix, type_index(inst.word(2)), inst.word(3));
    case Op::TypeCooperativeMatrixKHR: return make_cooperative_matrix(inst);
    case Op::TypeArray:
    case Op::TypeRuntimeArray: return make_array(inst);
    case Op::TypeStruct: return make_struct(inst);
    case Op::TypeImage:
    case Op::TypeSampledImage: {
      Type sampled = scalar(Format::Handle);
      sampled.element = type_index(inst.word(2));
      return sampled;
    }
    case Op::TypeSampler:
    case Op::TypeBufferEXT:
    case Op::TypeRayQueryKHR:
    case Op::TypeAccelerationStructureKHR: return scalar(Format::Handle);
    case Op::TypePointer:
    case Op::TypeUntypedPointerKHR: {
      const bool physical = StorageClass(inst.word(2)) == StorageClass::PhysicalStorageBuffer;
      Type pointer = scalar(physical ? Format::Address : Format::Pointer);
      pointer.element = type_index(inst.word(3));
      pointer.stride = decorations_.of(inst).get(Decoration::ArrayStride, 0);
      const Type& pointee = program_.types[pointer.element];
      const bool is_dense =
          pointer.stride && pointer.stride < pointee.extent && pointee.extent < kUnbounded;
      program_.physical_overlaps |= physical && (pointee.overlaps || is_dense);
      return pointer;
    }
    default: return {};
  }
}

Type Decoder::make_sequence(Kind kind, uint32_t index, uint32_t length) const {
  const Type& element = program_.types[index];
  if (!holds_data(element) || length == 0) return {};
  return {.kind = kind,
          .format = element.format,
          .depth = static_cast<uint8_t>(element.depth + 1),
          .overlaps = element.overlaps,
          .element = index,
          .length = length,
          .cells = count_cells(uint64_t{length} * element.cells),
          .alignment = element.alignment,
          .size = std::min(length * element.size, kUnbounded),
          .extent = extent_of(length, element.size, element.extent),
          .stride = element.size};
}

Type Decoder::make_array(const Instruction& inst) const {
  const bool is_runtime = inst.op == Op::TypeRuntimeArray;
  Type array = make_sequence(Kind::Array, type_index(inst.word(2)),
                             is_runtime ? kNone : constant(inst.word(3)));
  if (array.kind != Kind::Array) return array;
  const Decorated& decorated = decorations_.of(inst);
  const uint32_t stride = decorated.get(Decoration::ArrayStride,
                                        constant(decorated.get(Decoration::ArrayStrideIdEXT, 0)));
  const Type& element = program_.types[array.element];
  array.is_block_array = !stride && (element.is_block || element.is_block_array);
  if (stride) array.stride = stride;
  array.size = std::min(array.length * array.stride, kUnbounded);
  array.extent = extent_of(array.length, array.stride, element.extent);
  array.overlaps |= array.length > 1 && array.stride < element.extent;
  if (is_runtime) array.length = 0;
  return array;
}

Type Decoder::make_struct(const Instruction& inst) {
  // An empty struct has one cell that takes no bytes, so that cells bound the work on any value.
  if (inst.size == 2) return {.kind = Kind::Scalar, .cells = 1};
  const Decorated& decorated = decorations_.of(inst);
  Type type = {
      .kind = Kind::Struct,
      .is_block = decorated.has(Decoration::Block) || decorated.has(Decoration::BufferBlock),
      .length = inst.size - 2u,
      .first_member = static_cast<uint32_t>(program_.members.size())};
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (uint32_t i = 0; i < type.length; ++i) {
    const uint32_t index = type_index(inst.word(2 + i));
    const Type& field = program_.types[index];
    if (!holds_data(field)) return {};
    const Decorated& layout = decorations_.of(inst, i);
    Member member = {index, type.cells, round_up(type.size, field.alignment)};
    if (layout.has(Decoration::Offset)) member.offset = layout.get(Decoration::Offset);
    if (layout.has(Decoration::OffsetIdEXT)) {
      member.offset = constant(layout.get(Decoration::OffsetIdEXT));
    }
    uint64_t size = field.size, extent = field.extent;
    if (const uint32_t stride = layout.get(Decoration::MatrixStride, 0)) {
      member.matrix_layout = {2 * stride + layout.has(Decoration::RowMajor)};
      if (field.kind == Kind::Matrix) {
        uint32_t major = field.length, minor = program_.types[field.element].length;
        if (member.matrix_layout.row_major()) std::swap(major, minor);
        const uint64_t vector_bytes = uint64_t{minor} * info(field.format).bytes;
        size = uint64_t{stride} * major;
        extent = extent_of(std::max(major, 1u), stride, vector_bytes);
        type.overlaps |= stride < vector_bytes;
      }
    }
    program_.members.push_back(member);
    ranges.emplace_back(member.offset, member.offset + extent);
    type.overlaps |= field.overlaps;
    type.extent = std::max(type.extent, std::min(member.offset + extent, kUnbounded));
    type.cells = count_cells(type.cells + field.cells);
    type.size = std::max(type.size, std::min(member.offset + size, kUnbounded));
    type.alignment = std::max(type.alignment, field.alignment);
    type.depth = std::max(type.depth, static_cast<uint8_t>(field.depth + 1));
  }
  type.size = round_up(type.size, type.alignment);
  type.overlaps |= any_overlap(std::move(ranges));
  return type;
}

/// Lays an array or a struct out again, as C would.
void Decoder::add_natural_form(Type& type) {
  const auto natural_index = [&](uint32_t index) {
    return program_.types[index].natural ? program_.types[index].natural : index;
  };
  Type natural = type;
  if (type.kind == Kind::Array) {
    natural.element = natural_index(type.element);
    natural.stride = program_.types[natural.element].size;
    natural.size = type.length ? std::min(type.length * natural.stride, kUnbounded) : kUnbounded;
  } else {
    natural.first_member = static_cast<uint32_t>(program_.members.size());
    natural.size = 0;
    for (uint32_t i = 0; i < type.length; ++i) {
      const Member member = program_.member(type, i);
      const Type& field = program_.natural(program_.types[member.type]);
      const uint64_t offset = round_up(natural.size, field.alignment);
      program_.members.push_back({natural_index(member.type), member.first_cell, offset});
      natural.size = offset + field.size;
    }
    natural.size = round_up(natural.size, natural.alignment);
  }
  type.natural = static_cast<uint32_t>(program_.types.size());
  program_.types.push_back(natural);
}

Type Decoder::make_cooperative_matrix(const Instruction& inst) const {
  const uint32_t rows = constant(inst.word(4)), columns = constant(inst.word(5));
  const uint64_t count = uint64_t{rows} * columns;
  const bool in_subgroup = Scope(constant(inst.word(3))) == Scope::Subgroup;
  if (!in_subgroup || count > kMaxValueCells) return {};
  Type type =
      make_sequence(Kind::Vector, type_index(inst.word(2)),
                    count_cells((count + inputs_.subgroup_size - 1) / inputs_.subgroup_size));
  type.rows = rows;
  type.columns = columns;
  return type;
}

Slot& Decoder::add_value(const Instruction& inst) {
  const uint32_t index = type_index(inst.type);
  const Type& type = program_.types[index];
  Slot& value = slot(inst);
  if (type.kind == Kind::Unsupported || type.cells > kMaxValueCells ||
      program_.cell_count + type.cells > kMaxState) {
    return value;
  }
  value = {static_cast<uint32_t>(program_.cell_count), type.cells, index, kNone, type.format, true};
  program_.cell_count += type.cells;
  return value;
}

Cell Decoder::literal_value(const Instruction& inst, const Slot& value) {
  const Format format = value.format;
  uint64_t bits = (uint64_t{inst.word(4)} << 32 | inst.word(3)) & mask_of(format);
  if (inst.op == Op::ConstantTrue || inst.op == Op::SpecConstantTrue) bits = 1;
  if (inst.op == Op::Constant) program_.literals.push_back({format, known(bits)});
  const Decorated& decorated = decorations_.of(inst);
  if (!decorated.has(Decoration::SpecId)) {
    if (inst.op == Op::SpecConstant || inst.op == Op::SpecConstantTrue ||
        inst.op == Op::SpecConstantFalse)
      program_.spec_constants_without_id.push_back({format, known(bits)});
    return known(bits);
  }
  const uint32_t id = decorated.get(Decoration::SpecId);
  program_.spec_constants.push_back({id, format, value.at});
  const auto given = inputs_.specialization.find(id);
  if (given == inputs_.specialization.end()) return known(bits);
  return known(format == Format::Bool ? given->second != 0 : given->second & mask_of(format));
}

void Decoder::add_constant(const Instruction& inst) {
  Slot& value = add_value(inst);
  program_.constants.resize(program_.cell_count);
  if (!value.size) return;
  Cell* const cells = &program_.constants[value.at];
  switch (inst.op) {
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::Constant:
    case Op::SpecConstantTrue:
    case Op::SpecConstantFalse:
    case Op::SpecConstant: cells[0] = literal_value(inst, value); return;
    case Op::ConstantNull: std::fill_n(cells, value.size, known(0)); return;
    case Op::ConstantSizeOfEXT: cells[0] = known(kDescriptorBytes); return;
    default: break;
  }
  // The rest are operations. One with undefined behaviour leaves its result undefined.
  Step step = make_step(inst);
  value.supported = step.handler == nullptr && bind_pure(step);
  if (value.supported) {
    Outcome outcome;
    Execution execution(program_, step, program_.constants.data(), outcome);
    step.handler(execution);
    value.supported = outcome.status != Status::Unsupported;
  }
  if (decorations_.of(inst).get(Decoration::BuiltIn) == uint32_t(BuiltIn::WorkgroupSize)) {
    workgroup_size_constant_ = &inst;
  }
}

}  // namespace spry::interp
