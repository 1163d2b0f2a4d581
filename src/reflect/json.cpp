// A reflection as JSON. docs/reflect.md lists the keys.
#include <algorithm>

#include "grammar/grammar.hpp"
#include "reflect/json_writer.hpp"
#include "spry/reflection.hpp"
#include "support/strings.hpp"

namespace spry::reflection {
namespace {

constexpr uint32_t kJsonVersion = 1;

class JsonPrinter : JsonWriter {
  using R = Reflection;

 public:
  explicit JsonPrinter(const Reflection& module) : module_(module) {
    type_names_.reserve(module.types.size());
    for (uint32_t i = 0; i < module.types.size(); ++i) type_names_.push_back(module.type_name(i));
  }

  std::string print(std::string_view file) {
    open("", '{');
    number("version", kJsonVersion);
    if (!file.empty()) text("file", file);
    text("spirv", concat("1.", module_.spirv_version >> 8 & 0xff));
    list("entry_points", module_.entry_points, false);
    list("bindings", module_.bindings);
    list("push_constants", module_.push_constants);
    list("shader_records", module_.shader_records);
    list("specialization_constants", module_.constants);
    list("types", module_.types, false);
    list("requirements", module_.requirements, false);
    close();
    return take();
  }

 private:
  template <class Items>
  void list(std::string_view key, const Items& items, bool flat_items = true) {
    open(key, '[');
    for (const auto& item : items) {
      open("", '{', flat_items);
      fields(item);
      close();
    }
    close();
  }

  std::string_view type_name(uint32_t index) const {
    return index < type_names_.size() ? std::string_view(type_names_[index]) : "void";
  }
  void value(std::string_view key, const R::Size& size) { number(key, size.value, size.known); }
  void size(std::string_view key, const R::Size& size) {
    value(key, size);
    if (size.specializable) flag(concat(key, "_specializable"), true);
    if (size.spec_id) number(concat(key, "_spec_id"), *size.spec_id);
  }
  void type(uint32_t index) {
    text("type", type_name(index));
    number("type_index", index);
  }
  void stages(uint32_t bits) {
    open("stages", '[', true);
    for (; bits; bits &= bits - 1) word("", stage_name(bits & (0 - bits)));
    close();
  }
  void access(R::Access made) {
    flag("read", made.read);
    flag("written", made.written);
  }

  void local_size(const std::array<R::Size, 3>& sizes) {
    open("local_size", '[', true);
    for (const R::Size& each : sizes) value("", each);
    close();
    if (std::none_of(sizes.begin(), sizes.end(), [](auto& each) { return each.specializable; }))
      return;
    flag("local_size_specializable", true);
    open("local_size_spec_ids", '[', true);
    for (const R::Size& each : sizes)
      number("", each.spec_id.value_or(0), each.spec_id.has_value());
    close();
  }

  void fields(const R::EntryPoint& entry) {
    text("name", entry.name);
    word("stage", stage_name(entry.stage));
    word("execution_model", grammar::name(OperandKind::ExecutionModel, uint32_t(entry.model)));
    if (entry.local_size) local_size(*entry.local_size);
    size("workgroup_bytes", entry.workgroup_bytes);
    list("modes", entry.modes);
    list("bindings", entry.bindings);
    if (entry.push_constants) {
      open("push_constants", '{', true);
      number("offset", entry.push_constants->offset);
      number("size", entry.push_constants->size);
      close();
    }
    list("inputs", entry.inputs);
    list("outputs", entry.outputs);
  }

  void fields(const R::Mode& mode) {
    word("name", grammar::name(OperandKind::ExecutionMode, uint32_t(mode.mode)));
    open("operands", '[');
    for (const uint32_t operand : mode.operands) number("", operand);
    close();
  }

  void fields(const R::Use& use) {
    number("index", use.index);
    number("set", module_.bindings[use.index].set);
    number("binding", module_.bindings[use.index].binding);
    access(use.access);
  }

  void fields(const R::Variable& variable) {
    text("name", variable.name);
    type(variable.type);
    if (variable.built_in)
      word("built_in", grammar::name(OperandKind::BuiltIn, uint32_t(*variable.built_in)));
    if (variable.location) {
      number("location", *variable.location);
      number("component", variable.component);
      size("locations", variable.locations);
    }
    if (variable.index) number("index", variable.index);
    if (variable.format) word("format", format_name(variable.format));
    if (variable.arrayed) flag("arrayed", true);
    if (variable.patch) flag("patch", true);
    if (variable.block != R::kNoType) number("block_index", variable.block);
  }

  void fields(const R::Binding& binding) {
    number("set", binding.set);
    number("binding", binding.binding);
    text("name", binding.name);
    word("type", descriptor_type_name(binding.descriptor_type));
    size("count", binding.count);
    if (binding.unassigned) flag("unassigned", true);
    if (binding.runtime_sized) flag("runtime_sized", true);
    flag("used", binding.used);
    access(binding.access);
    stages(binding.stages);
    if (binding.type != R::kNoType) {
      number("type_index", binding.type);
      size("size", module_.types[binding.type].size);
    }
    if (!binding.image) return;
    const R::Image& image = *binding.image;
    open("image", '{');
    word("dim", grammar::name(OperandKind::Dim, uint32_t(image.dim)));
    flag("arrayed", image.arrayed);
    flag("multisampled", image.multisampled);
    flag("depth", image.depth);
    text("texel_type", type_name(image.texel_type));
    if (image.format) word("format", format_name(image.format));
    if (image.input_attachment) number("input_attachment", *image.input_attachment);
    close();
  }

  void fields(const R::Block& block) {
    text("name", block.name);
    number("offset", block.offset);
    size("size", block.size);
    stages(block.stages);
    type(block.type);
  }

  void fields(const SpecConstant& constant) {
    number("id", constant.id);
    text("name", constant.name);
    text("type", constant.type_name());
    number("size", (constant.width + 7) / 8);
    // JSON's numbers lack infinities, and its readers may round 64 bits.
    text("default", constant.default_text());
  }

  void fields(const R::Type& each) {
    constexpr std::string_view kKinds[] = {"scalar",        "vector", "matrix",  "array",
                                           "runtime_array", "struct", "pointer", "opaque"};
    word("kind", kKinds[each.kind]);
    text("name", each.kind == R::Type::Struct ? std::string_view(each.name)
                                              : type_name(uint32_t(&each - module_.types.data())));
    size("size", each.size);
    if (each.element != R::kNoType) number("element", each.element);
    if (each.kind >= R::Type::Vector && each.kind <= R::Type::Array) size("length", each.length);
    if (each.stride) number("stride", each.stride);
    if (each.kind == R::Type::Struct) list("members", each.members);
  }

  void fields(const R::Member& member) {
    text("name", member.name);
    type(member.type);
    number("offset", member.offset);
    size("size", member.size);
    if (const uint64_t stride = module_.types[member.type].stride) number("array_stride", stride);
    if (member.matrix_stride) number("matrix_stride", member.matrix_stride);
    if (member.row_major) flag("row_major", true);
  }

  void fields(const R::Requirement& requirement) {
    text("reason", requirement.reason);
    list("any_of", requirement.any_of);
  }

  void fields(const R::Enable& enable) {
    open("provided_by", '[');
    for (std::string_view rest = enable.provided_by; !rest.empty();) {
      const std::string_view first = rest.substr(0, rest.find(','));
      text("", first);
      rest.remove_prefix(std::min(first.size() + 1, rest.size()));
    }
    close();
    if (enable.member.empty()) return;
    text("structure", enable.structure);
    text(enable.value.empty() ? "feature" : "property", enable.member);
    if (!enable.value.empty()) text("value", enable.value);
  }

  const Reflection& module_;
  std::vector<std::string> type_names_;
};

}  // namespace
}  // namespace spry::reflection

std::string spry::Reflection::to_json(std::string_view file) const {
  return reflection::JsonPrinter(*this).print(file);
}
