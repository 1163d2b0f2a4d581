#include "validate/module.hpp"

#include <utility>

#include "support/strings.hpp"

namespace spry::validation {
namespace {

using Api = Environment::Api;

void append_stages(std::string& out, uint32_t stages) {
  for (const grammar::Enumerant& model : grammar::info(OperandKind::ExecutionModel).enumerants) {
    const uint32_t stage = stage_of(ExecutionModel(model.value));
    if (!(stages & stage)) continue;
    stages &= ~stage;
    const uint32_t rest = stages & kAllStages;
    append(out, model.name, !rest ? "" : std::has_single_bit(rest) ? " or " : ", ");
  }
}

void append_member(std::string& out, const Module& m, uint32_t structure, uint32_t member) {
  append(out, "member ", member);
  for (const Node& n : m.instructions()) {
    if (n.op != Op::MemberName || n.word(1) != structure || n.word(2) != member) continue;
    const std::string_view name = binary::read_string(n.words().subspan(3));
    const auto is_odd = [](unsigned char c) { return c <= ' ' || c == '%' || c >= 0x7f; };
    if (!name.empty() && std::none_of(name.begin(), name.end(), is_odd))
      append(out, " (", name.substr(0, 80), ")");
    break;
  }
  append(out, " of %", structure);
}

}  // namespace

constinit const Node kNoNode = {};
constinit const Type kNoType = {};

Module::Module(ValidatorOptions given)
    : options(std::move(given)),
      vulkan(is_any(options.environment.api(), Api::Vulkan, Api::WebGpu)),
      opencl(is_any(options.environment.api(), Api::OpenCl, Api::OpenClEmbedded)),
      vulkan_version(
          vulkan
              ? (options.environment.api() == Api::WebGpu ? 11 : options.environment.api_version())
              : 0) {
  options.relax_logical_pointer |= options.before_hlsl_legalization;
  options.relax_block_layout |= vulkan_version >= 11;
  options.allow_localsizeid |= !vulkan || vulkan_version >= 13;
  options.max_errors = std::max(options.max_errors, 1u);
}

void Module::reset() {
  static_cast<Summary&>(*this) = {};
  capabilities.reset();
  const auto restart = [](auto& all) {
    all.clear();
    all.emplace_back();
  };
  restart(nodes);
  restart(types);
  restart(blocks);
  restart(functions);
  restart(decorations);
  if (rarely(!sparse_definitions.empty())) sparse_definitions = {};
  decoded.clear();
  extensions.clear();
  applied.clear();
  built_ins.clear();
  entry_points.clear();
  modes.clear();
  variables.clear();
  buffers.clear();
  laid_out.clear();
  variable_pointers.clear();
  mesh_counts.clear();
  references.clear();
  crossings.clear();
  restrictions.clear();
  if (rarely(!findings.empty())) {
    findings.clear();
    remarked_.clear();
  }
}

const Node& Module::sparse_def(uint32_t id) const {
  const auto found = sparse_definitions.find(id);
  return found == sparse_definitions.end() ? kNoNode : *found->second;
}

bool Module::has_extension(std::string_view name) const {
  return std::binary_search(extensions.begin(), extensions.end(), name);
}

const Node* Module::find_mode(const EntryPoint& entry, ExecutionMode wanted) const {
  const std::span<const Node* const> own = slice(modes, entry.modes);
  const auto found = std::partition_point(
      own.begin(), own.end(), [&](const Node* node) { return node->word(2) < uint32_t(wanted); });
  return found != own.end() && (*found)->word(2) == uint32_t(wanted) ? *found : nullptr;
}

void Module::forbid(const Node& node, uint32_t stages, const char* what, Vuid vuid) {
  // Only the first instruction to rule a stage out is kept, so a function has few restrictions.
  FunctionInfo& function = functions[node.function];
  if (!node.function || !(stages & ~function.forbidden)) return;
  if (!function.forbidden) function.restrictions.begin = uint32_t(restrictions.size());
  function.forbidden |= stages;
  restrictions.push_back({&node, stages, what, vuid.text});
  function.restrictions.end = uint32_t(restrictions.size());
}

void Module::report(Severity severity, const Node& given, std::initializer_list<Part> parts) {
  if (severity == Severity::Error) severity = of_failures_;
  // An OpSpecConstantOp is checked through a copy that looks like its operation.
  const Node& node = given.result ? def(given.result) : given;
  // An error about the module as a whole has no instruction.
  const bool has_instruction = node.data != nullptr;
  for (const Part& part : parts) {
    if (part.tag == Part::Tag::Strict && part.number) severity = Severity::Strict;
  }
  if (has_instruction && severity == Severity::Error && std::exchange(node.broken, true)) return;
  if (severity == Severity::Strict && !remarked_.insert(&node).second) return;
  if (severity == Severity::Warning && !remarked_.insert(parts.begin()->text).second) return;
  if (reported[size_t(severity)] == options.max_errors) {
    truncated |= severity == Severity::Error || (severity == Severity::Strict && !options.lenient);
    return;
  }
  ++reported[size_t(severity)];

  Finding& finding = findings.emplace_back(Finding{has_instruction ? &node : nullptr, severity});
  std::string& out = finding.message;
  for (const Part& part : parts) {
    switch (part.tag) {
      case Part::Tag::Text: out.append(part.text, part.number); break;
      case Part::Tag::Number: append(out, part.number); break;
      case Part::Tag::Id: out += part.number ? concat("%", part.number) : "none"; break;
      case Part::Tag::Enumerant: out += grammar::name(part.kind, uint32_t(part.number)); break;
      case Part::Tag::Stages: append_stages(out, uint32_t(part.number)); break;
      case Part::Tag::Member:
        append_member(out, *this, uint32_t(part.number), uint32_t(part.number >> 32));
        break;
      case Part::Tag::Strict: break;
      case Part::Tag::Code: finding.code = ErrorCode(part.number); break;
      case Part::Tag::Vuid:
        if (!vulkan || !part.text) break;
        finding.vuid = std::string_view(part.text).starts_with("VUID-")
                           ? part.text
                           : concat("VUID-StandaloneSpirv-", part.text);
    }
  }
}

}  // namespace spry::validation
