// spry reflect
#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "spry/instructions.hpp"
#include "spry/reflection.hpp"
#include "strings.hpp"
#include "table.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

struct ReflectArguments {
  std::vector<std::string> inputs;
  std::string output = "-";
  bool json = false;
  bool skip_validation = false;
  ReflectorOptions options;
  ValidatorOptions rules = {.lenient = true};
};

/// A reflection as tables.
class ReflectionReport {
  using R = Reflection;

 public:
  explicit ReflectionReport(const Reflection& module) : module_(module) {}

  std::string print() {
    for (const R::EntryPoint& entry : module_.entry_points) print_entry_point(entry);
    print_bindings();
    print_blocks("push constants", module_.push_constants);
    print_blocks("shader records", module_.shader_records);
    if (!module_.constants.empty())
      section("specialization constants", table_of(module_.constants));
    print_structs();
    print_requirements();
    return std::move(out_);
  }

 private:
  static std::string shown(const R::Size& size) {
    return (size.known ? concat(size.value) : "?") +
           (size.spec_id         ? concat(" (constant ", *size.spec_id, ')')
            : size.specializable ? " (specializable)"
                                 : "");
  }
  static std::string shown(R::Access access) {
    return access.read      ? access.written ? "read, written" : "read"
           : access.written ? "written"
                            : "used";
  }
  static std::string format(uint32_t value) {
    return value ? std::string(format_name(value).substr(sizeof "VK_FORMAT")) : "";
  }

  void section(const std::string& title, const Table& table) {
    append(out_, out_.empty() ? "" : "\n", printable(title), '\n', table.to_string("  "));
  }

  void print_entry_point(const R::EntryPoint& entry) {
    Table facts;
    if (const auto& size = entry.local_size)
      facts.add({"local size",
                 concat(shown((*size)[0]), " x ", shown((*size)[1]), " x ", shown((*size)[2]))});
    if (entry.workgroup_bytes.value || !entry.workgroup_bytes.known)
      facts.add({"workgroup bytes", shown(entry.workgroup_bytes)});
    for (const R::Mode& mode : entry.modes) {
      if (mode.mode == ExecutionMode::LocalSize || mode.mode == ExecutionMode::LocalSizeId)
        continue;
      std::string words(enumerant_name(OperandKind::ExecutionMode, uint32_t(mode.mode)));
      for (const uint32_t operand : mode.operands) append(words, ' ', operand);
      facts.add({"mode", words});
    }
    if (const auto& range = entry.push_constants)
      facts.add({"push constants", concat(range->size, " bytes at ", range->offset)});
    // With one entry point, the table of bindings says the same.
    for (size_t i = 0; module_.entry_points.size() > 1 && i < entry.bindings.size(); ++i) {
      const R::Binding& binding = module_.bindings[entry.bindings[i].index];
      facts.add({concat("set ", binding.set, ", binding ", binding.binding),
                 shown(entry.bindings[i].access)});
    }
    section(concat(stage_name(entry.stage), " entry point ", entry.name), facts);
    print_variables("input", entry.inputs);
    print_variables("output", entry.outputs);
  }

  void print_variables(const std::string& title, const std::vector<R::Variable>& variables) {
    if (variables.empty()) return;
    Table table({title, "location", "type", "format"});
    for (const R::Variable& each : variables) {
      std::string place;
      if (each.built_in) place = enumerant_name(OperandKind::BuiltIn, uint32_t(*each.built_in));
      if (each.location) place = concat(*each.location);
      if (each.locations.value > 1) append(place, '-', *each.location + each.locations.value - 1);
      if (each.component) append(place, ", component ", each.component);
      if (each.index) append(place, ", index ", each.index);
      if (each.patch) place += ", patch";
      table.add({each.name, place, module_.type_name(each.type) + (each.arrayed ? ", arrayed" : ""),
                 format(each.format)});
    }
    out_ += table.to_string("  ");
  }

  std::string contents(const R::Binding& binding) const {
    if (!binding.image) return binding.type == R::kNoType ? "" : module_.type_name(binding.type);
    const R::Image& image = *binding.image;
    std::string words = concat(
        enumerant_name(OperandKind::Dim, uint32_t(image.dim)), image.arrayed ? " arrayed" : "",
        image.multisampled ? " multisampled" : "", image.depth ? " depth " : " ",
        image.format ? format(image.format) : module_.type_name(image.texel_type));
    if (image.input_attachment) append(words, ", attachment ", *image.input_attachment);
    return words;
  }

  void print_bindings() {
    if (module_.bindings.empty()) return;
    Table table({"set", "binding", "name", "type", "count", "access", "holds"});
    for (const R::Binding& each : module_.bindings) {
      table.add({concat(each.set), each.unassigned ? "none" : concat(each.binding), each.name,
                 std::string(descriptor_type_name(each.descriptor_type)),
                 each.runtime_sized ? "any" : shown(each.count),
                 each.used ? shown(each.access) : "unused", contents(each)});
    }
    section("bindings", table);
  }

  void print_blocks(const std::string& title, const std::vector<R::Block>& blocks) {
    if (blocks.empty()) return;
    Table table({"name", "offset", "size", "holds"});
    for (const R::Block& each : blocks)
      table.add({each.name, concat(each.offset), shown(each.size), module_.type_name(each.type)});
    section(title, table);
  }

  /// Those that lie in buffers, and not just in inputs and outputs.
  void print_structs() {
    std::vector<uint32_t> reached;
    std::vector<bool> seen(module_.types.size());
    const auto reach = [&](uint32_t type) {
      if (type == R::kNoType || seen[type]) return;
      seen[type] = true;
      reached.push_back(type);
    };
    for (const R::Binding& binding : module_.bindings) reach(binding.type);
    for (const R::Block& block : module_.push_constants) reach(block.type);
    for (const R::Block& block : module_.shader_records) reach(block.type);
    for (size_t next = 0; next < reached.size(); ++next) {
      const R::Type& type = module_.types[reached[next]];
      reach(type.element);
      if (type.kind != R::Type::Struct) continue;
      Table table({"offset", "size", "member", "type", "strides"});
      for (const R::Member& member : type.members) {
        reach(member.type);
        table.add({concat(member.offset), shown(member.size), member.name,
                   module_.type_name(member.type), strides(member)});
      }
      section(concat("struct ", module_.type_name(reached[next]), ", ", shown(type.size), " bytes"),
              table);
    }
  }

  std::string strides(const R::Member& member) const {
    constexpr int kMaxShown = 8;
    std::string words;
    const R::Type* type = &module_.types[member.type];
    for (int i = 0;
         i < kMaxShown && (type->kind == R::Type::Array || type->kind == R::Type::RuntimeArray);
         ++i) {
      append(words, words.empty() ? "" : ", ", "element ", type->stride);
      type = &module_.types[type->element];
    }
    if (member.matrix_stride)
      append(words, words.empty() ? "" : ", ", member.row_major ? "row " : "column ",
             member.matrix_stride);
    return words;
  }

  void print_requirements() {
    if (module_.requirements.empty()) return;
    Table table({"for", "any of", "from"});
    for (const R::Requirement& each : module_.requirements) {
      if (each.any_of.empty()) table.add({each.reason, "nothing in Vulkan"});
      for (const R::Enable& way : each.any_of) {
        const std::string reason = &way == each.any_of.data() ? each.reason : "\"";
        if (way.member.empty()) {
          table.add({reason, std::string(way.provided_by)});
        } else {
          table.add({reason, concat(way.member, way.value.empty() ? "" : " has ", way.value),
                     std::string(way.provided_by)});
        }
      }
    }
    section("Vulkan requirements", table);
  }

  const Reflection& module_;
  std::string out_;
};

ExitStatus run(const ReflectArguments& arguments) {
  ExitStatus status = kSuccess;
  std::vector<std::string> paths;
  bool is_list = arguments.inputs.size() > 1;
  for (const std::string& input : arguments.inputs) {
    is_list |= is_folder(input);
    const Result<std::vector<std::string>> found = paths_of(input);
    if (!found) return fail(found.error().message);
    paths.insert(paths.end(), found->begin(), found->end());
  }

  Validator validator(for_any_device(arguments.rules));
  Reflector reflector(arguments.options);
  std::string report;
  for (const std::string& path : paths) {
    const Result<std::vector<uint32_t>> words = load_checked(
        path, arguments.rules.environment, arguments.skip_validation ? nullptr : &validator);
    if (!words) {
      status = std::max(status, fail(words.error().message));
      continue;
    }
    const Result<Reflection> module = reflector.run(*words);
    if (!module) {
      const bool is_usage = module.error().code == ErrorCode::Argument;
      status = std::max(status, fail(located(path, module.error()), is_usage ? kUsage : kFailure));
    } else if (arguments.json) {
      if (!report.empty()) report.insert(report.size() - 1, ",");
      report += module->to_json(is_list ? path : "");
    } else {
      if (is_list) append(report, report.empty() ? "" : "\n", "== ", printable(path), "\n\n");
      report += ReflectionReport(*module).print();
    }
  }
  // A file is complete or untouched. Standard output gets what could be read.
  if (status != kSuccess && (!is_list || arguments.output != "-")) return status;
  if (is_list && arguments.json) report = concat("[\n", report, "]\n");
  const Result<void> written = write_file(arguments.output, report);
  return written ? status : fail(written.error().message);
}

}  // namespace

Command reflect_command() {
  const auto arguments = std::make_shared<ReflectArguments>();
  Command command = {
      "reflect",
      "Show what a host must provide for modules",
      {"spry reflect shader.spv", "spry reflect shader.spv --set kLights=8",
       "spry reflect shaders/ --json -o layouts.json"},
      {
          {"IN", "", "Modules, or folders of .spv files", &arguments->inputs, true},
          {"-o,--output", "OUT", "The report (default: standard output)", &arguments->output},
          {"--json", "", "Print JSON", &arguments->json},
          {"--skip-validation", "", "Do not validate the input", &arguments->skip_validation},
      },
      [arguments] { return run(*arguments); }};
  command.add(flags_of(arguments->options));
  command.add(flags_of(arguments->rules));
  return command;
}

}  // namespace spry::cli
