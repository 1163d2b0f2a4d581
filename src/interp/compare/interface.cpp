#include "interp/compare/interface.hpp"

#include <algorithm>

#include "interp/decode/program.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

using grammar::OperandKind;
using Kind = Type::Kind;

/// Types share parts, so a walk over them could take exponential time.
constexpr uint64_t kMaxVisits = 1 << 16;

constexpr std::array kMayGain = {Decoration::NonWritable, Decoration::NonReadable,
                                 Decoration::Coherent, Decoration::Volatile, Decoration::Aliased};
constexpr std::array kMayLose = {Decoration::Restrict};
/// In the Vulkan memory model, each access says these.
constexpr std::array kMovedToAccesses = {Decoration::Coherent, Decoration::Volatile};

template <class List, class T>
bool contains(const List& list, const T& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

template <class List>
void extend(List& list, const List& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// Of an image, a sampler or an acceleration structure.
std::string describe_handle(const Program& program, const Type& type) {
  const binary::Instruction& inst = *type.inst;
  if (inst.op == Op::TypeSampledImage) {
    const Type& image = program.types[type.element];
    const bool is_image = image.inst && image.inst->op == Op::TypeImage;
    return "sampler with " + (is_image ? describe_handle(program, image) : "no image");
  }
  if (inst.op != Op::TypeImage) return std::string(grammar::name(inst.op));
  return concat(grammar::name(OperandKind::Dim, inst.word(3)), inst.word(5) ? " arrayed" : "",
                inst.word(6) ? " multisampled" : "", " image of ",
                info(program.types[type.element].format).name, " (depth ", inst.word(4),
                ", sampled ", inst.word(7), ", format ",
                grammar::name(OperandKind::ImageFormat, inst.word(8)), ')');
}

std::string describe_value(const Program& program, const Type& type, MatrixLayout layout) {
  if (type.format == Format::Handle) return describe_handle(program, type);
  const std::string_view scalar = info(type.format).name;
  if (type.kind == Kind::Vector) return concat(scalar, 'x', type.length);
  if (type.kind != Kind::Matrix) return std::string(scalar);
  return concat(type.length, " columns of ", scalar, 'x', program.types[type.element].length,
                layout.row_major() ? ", row-major" : "", " with stride ", layout.stride());
}

/// Whether a variable is a structure with this decoration, or an array of them.
bool is_block(const Program& program, const Variable& variable, Decoration kind) {
  const Type* block = &program.types[variable.type];
  while (block->kind == Kind::Array) block = &program.types[block->element];
  return block->inst && program.decorations->of(*block->inst).has(kind);
}

StorageClass descriptor_class(const Program& program, const Variable& variable) {
  const bool is_storage = is_block(program, variable, Decoration::BufferBlock);
  return is_storage ? StorageClass::StorageBuffer : variable.storage;
}

bool has_vulkan_memory_model(binary::Words words) {
  size_t at = binary::kHeaderWords;
  while (at + 2 < words.size() && binary::opcode_of(words[at]) != Op::MemoryModel)
    at += words[at] >> 16;
  return at + 2 < words.size() && MemoryModel(words[at + 2]) == MemoryModel::Vulkan;
}

}  // namespace

Interface Interface::of_module(const Program& program, const Specialization& given) {
  Interface interface;
  interface.qualifies_accesses_ = has_vulkan_memory_model(program.words);
  for (const Variable& variable : program.globals) {
    const Region& region = program.regions[variable.region];
    if (region.home != Region::Home::Resource) continue;
    const auto storage = uint32_t(descriptor_class(program, variable));
    interface.add_members(program, program.types[variable.type], 0, interp::to_string(region.key),
                          {concat(grammar::name(OperandKind::StorageClass, storage), ' '),
                           variable.decorated->qualifiers});
  }
  for (const SpecConstant& constant : program.spec_constants) {
    std::string type(info(constant.format).name);
    if (!given.contains(constant.id))
      append(type, ' ', to_string({constant.format, program.constants[constant.cell]}));
    interface.items_.emplace(concat("SpecId ", constant.id), Item{std::move(type), {}});
  }
  return interface;
}

/// Only the leaves of a type are items. Each has what the types around it say.
void Interface::add_members(const Program& program, const Type& type, uint32_t matrix_layout,
                            const std::string& place, Item item) {
  if (++visits_ > kMaxVisits) return;
  if (type.kind == Kind::Array) {
    append(item.type, type.length ? concat("array of ", type.length) : "runtime array");
    const bool has_stride = program.decorations->of(*type.inst).has(Decoration::ArrayStride);
    append(item.type, has_stride ? concat(" with stride ", type.stride) : "", " of ");
    add_members(program, program.types[type.element], matrix_layout, place, std::move(item));
  } else if (type.kind == Kind::Struct) {
    for (uint32_t i = 0; i < type.length && visits_ <= kMaxVisits; ++i) {
      const Member& member = program.member(type, i);
      Item inner = item;
      extend(inner.qualifiers, program.decorations->of(*type.inst, i).qualifiers);
      add_members(program, program.types[member.type], member.matrix_layout.packed,
                  concat(place, '+', member.offset), std::move(inner));
    }
  } else if (type.format != Format::None) {
    item.type += describe_value(program, type, {matrix_layout});
    items_.emplace(place, std::move(item));
  }
}

Interface Interface::of_entry_point(const Program& program) {
  Interface interface;
  interface.qualifies_accesses_ = has_vulkan_memory_model(program.words);
  for (const Variable& variable : program.globals) {
    const Region& region = program.regions[variable.region];
    if (region.home != Region::Home::Interface) continue;
    const bool in_block = is_block(program, variable, Decoration::Block);
    for (const Port& port : std::span(program.ports).subspan(region.base, region.size)) {
      // Every vertex is as the first, and without a Location a place depends on the other outputs.
      if (port.address >= port.vertex_stride || port.key.second >= kFirstUnplacedIndex) continue;
      Item item = {std::string(info(port.format).name), {}};
      if (in_block) item.qualifiers.emplace_back(Decoration::Block, 0);
      for (const Decorated* decorated : {variable.decorated, port.member}) {
        if (!decorated) continue;
        extend(item.qualifiers, decorated->qualifiers);
        if (decorated->has(Decoration::PerVertexKHR))
          item.qualifiers.emplace_back(Decoration::PerVertexKHR, 0);
        if (program.captures_outputs && decorated->has(Decoration::Offset))
          item.qualifiers.emplace_back(Decoration::Offset, decorated->get(Decoration::Offset));
      }
      interface.items_.emplace(
          concat(interp::to_string(port.key), port.address ? concat('+', port.address) : ""),
          std::move(item));
    }
  }
  for (const auto& [mode, operands] : program.modes) {
    // It may go with the last use of its type.
    Item item = {"set", {}, mode != ExecutionMode::FPFastMathDefault};
    for (size_t i = 0; i < operands.size(); ++i) append(item.type, i ? " " : " to ", operands[i]);
    interface.items_.emplace(
        concat("the mode ", grammar::name(OperandKind::ExecutionMode, uint32_t(mode))),
        std::move(item));
  }
  for (const Scalar& constant : program.spec_constants_without_id) {
    interface.items_.emplace(
        concat("a specialization constant of ", interp::to_string(constant), " without a SpecId"),
        Item{std::string(info(constant.format).name), {}});
  }
  if (program.has_workgroups) {
    const auto [x, y, z] = program.workgroup_size;
    interface.items_.emplace("the local size", Item{concat(x, 'x', y, 'x', z), {}});
  }
  return interface;
}

bool Interface::Item::allows(const Item& after, bool qualifies_accesses) const {
  const auto covers = [&](const Qualifiers& all, const Qualifiers& part, const auto& exceptions) {
    return std::all_of(part.begin(), part.end(), [&](const auto& qualifier) {
      return contains(all, qualifier) || contains(exceptions, qualifier.first) ||
             (qualifies_accesses && contains(kMovedToAccesses, qualifier.first));
    });
  };
  return type == after.type && covers(qualifiers, after.qualifiers, kMayGain) &&
         covers(after.qualifiers, qualifiers, kMayLose);
}

std::string Interface::Item::to_string() const {
  std::string text = type;
  for (const auto& [decoration, operand] : qualifiers) {
    const grammar::Enumerant* known = grammar::find(OperandKind::Decoration, uint32_t(decoration));
    append(text, ' ', known->name, known->parameters.empty() ? "" : concat(' ', operand));
  }
  return text;
}

std::optional<std::string> Interface::first_difference(const Interface& after) const {
  if (visits_ > kMaxVisits) return std::nullopt;  // it may lack items
  for (const auto& [place, item] : after.items_) {
    const auto [first, last] = items_.equal_range(place);
    if (first == last) return concat("only AFTER has ", place, " (", item.to_string(), ')');
    const Item& wanted = item;
    if (std::any_of(first, last, [&](const auto& own) {
          return own.second.allows(wanted, after.qualifies_accesses_);
        }))
      continue;
    return concat(place, " is ", first->second.to_string(), " in BEFORE and ", item.to_string(),
                  " in AFTER");
  }
  for (const auto& [place, item] : items_) {
    if (!item.must_stay) continue;
    const auto [first, last] = after.items_.equal_range(place);
    const Item& own = item;
    if (std::none_of(first, last, [&](const auto& other) {
          return own.allows(other.second, after.qualifies_accesses_);
        }))
      return concat("only BEFORE has ", place, " (", item.to_string(), ')');
  }
  return std::nullopt;
}

}  // namespace spry::interp
