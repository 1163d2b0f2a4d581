// Capabilities, extensions and versions: what the grammar says that a module must declare.
#include <charconv>

#include "support/strings.hpp"
#include "validate/enumerants.hpp"
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using grammar::Availability;
using grammar::kNoVersion;

struct ExtensionVersion {
  std::string_view name;
  uint32_t first_version;
};

constexpr ExtensionVersion kExtensionVersions[] = {
    {"SPV_KHR_vulkan_memory_model", 0x10300},
    {"SPV_KHR_workgroup_memory_explicit_layout", 0x10400},
    {"SPV_EXT_mesh_shader", 0x10400},
    {"SPV_NV_shader_invocation_reorder", 0x10400},
    {"SPV_EXT_shader_invocation_reorder", 0x10400},
    {"SPV_NV_cluster_acceleration_structure", 0x10400},
    {"SPV_NV_linear_swept_spheres", 0x10400},
    {"SPV_QCOM_image_processing", 0x10400},
    {"SPV_QCOM_image_processing2", 0x10400},
    {"SPV_QCOM_cooperative_matrix_conversion", 0x10300},
};

bool has_any(const Module& m, std::span<const Capability> capabilities) {
  return std::any_of(capabilities.begin(), capabilities.end(),
                     [&](Capability capability) { return m.has(capability); });
}

bool check_capabilities(Module& m, const Node& n, std::string_view name,
                        std::span<const Capability> capabilities) {
  if (capabilities.empty() || has_any(m, capabilities)) return true;
  std::string list;
  for (const Capability capability : capabilities) {
    append(list, list.empty() ? "" : " or ",
           grammar::name(OperandKind::Capability, uint32_t(capability)));
  }
  return m.fail(n, name, " needs the capability ", list);
}

bool check_version(Module& m, const Node& n, std::string_view name, const Availability& needs) {
  if (m.version > needs.last_version) {
    return m.fail(n, name, " was removed after ", version_name(needs.last_version));
  }
  if (m.version >= needs.first_version) return true;
  // With neither a version nor an extension, the capability brings it.
  if (needs.first_version == kNoVersion && needs.extensions.empty()) return true;
  for (const std::string_view extension : needs.extensions) {
    if (m.has_extension(extension)) return true;
  }
  std::string list = needs.first_version == kNoVersion ? "" : version_name(needs.first_version);
  for (const std::string_view extension : needs.extensions) {
    append(list, list.empty() ? "" : " or ", "the extension ", extension);
  }
  return m.fail(n, name, " needs ", list);
}

/// Whether an enumerant may be named without the capabilities that the grammar lists.
bool is_exempt(const Module& m, OperandKind kind, uint32_t value) {
  return needs_no_capability(kind, value) ||
         (kind == OperandKind::GroupOperation &&
          GroupOperation(value) <= GroupOperation::ExclusiveScan &&
          m.has_extension("SPV_AMD_shader_ballot"));
}

bool check_enumerant(Module& m, const Node& n, OperandKind kind, uint32_t value) {
  const grammar::Enumerant& enumerant = *grammar::find(kind, value);
  const Availability& needs = enumerant.availability;
  if (!client_allows(m, kind, value)) {
    return m.fail(n, m.options.environment.name(), " does not allow ", enumerant.name);
  }
  return (needs.capabilities.empty() || is_exempt(m, kind, value) ||
          check_capabilities(m, n, enumerant.name, needs.capabilities)) &&
         check_version(m, n, enumerant.name, needs);
}

}  // namespace

void declare_capability(Module& m, Capability capability) {
  if (usually(capability == Capability::Shader)) {  // nearly every module is spared a search
    m.capabilities[size_t(Capability::Shader)] = m.capabilities[size_t(Capability::Matrix)] = true;
    constexpr Needs kBoth = needs_of(Capability::Shader) | needs_of(Capability::Matrix);
    m.unmet &= ~kBoth;
    return;
  }
  if (m.has(capability)) return;
  m.capabilities[size_t(capability)] = true;
  m.unmet = (m.unmet & ~needs_of(capability)) | kNever;
  // The grammar bounds this recursion.
  for (const Capability implied :
       grammar::find(OperandKind::Capability, uint32_t(capability))->availability.capabilities) {
    declare_capability(m, implied);
  }
}

bool check_available(Module& m, const Node& n) {
  const grammar::InstructionInfo& info = *grammar::find(n.op);
  const Availability& needs = info.availability;
  if (needs.capabilities.empty()) return check_version(m, n, info.name, needs);
  if (is_any(n.op, Op::ImageSparseSampleProjImplicitLod, Op::ImageSparseSampleProjExplicitLod,
             Op::ImageSparseSampleProjDrefImplicitLod, Op::ImageSparseSampleProjDrefExplicitLod)) {
    return m.fail(n, n.op, " is reserved for future use");
  }
  if (n.op >= Op::GroupIAddNonUniformAMD && n.op <= Op::GroupSMaxNonUniformAMD &&
      m.has_extension("SPV_AMD_shader_ballot")) {
    return true;
  }
  // A capability has a version or an extension of its own, which then stands for the opcode's.
  return check_capabilities(m, n, info.name, needs.capabilities) &&
         (!is_any(n.op, Op::TerminateInvocation, Op::AtomicCompareExchangeWeak) ||
          check_version(m, n, info.name, needs));
}

bool check_available(Module& m, const Node& n, OperandKind kind, uint32_t value) {
  if (grammar::info(kind).category == grammar::Category::ValueEnum) {
    return check_enumerant(m, n, kind, value);
  }
  for (uint32_t rest = value; rest; rest &= rest - 1) {
    if (!check_enumerant(m, n, kind, rest & (0 - rest))) return false;
  }
  return true;
}

bool check_extension(Module& m, const Node& n) {
  const std::string_view name = binary::read_string(n.words().subspan(1));
  for (const ExtensionVersion& row : kExtensionVersions) {
    if (usually(m.version >= row.first_version) || row.name != name) continue;
    return m.fail(n, name, " needs ", version_name(row.first_version));
  }
  return true;
}

uint32_t version_of_set(const Node& import) {
  std::string_view name = binary::read_string(import.words().subspan(2));
  name.remove_prefix(name.rfind('.') + 1);
  uint32_t version = 0;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data(), end, version).ptr == end ? version : 0;
}

bool check_import(Module& m, const Node& n) {
  if (n.ext_set == grammar::ExtSet::Unknown) {
    return m.fail(n, ErrorCode::Unknown, "the extended instruction set is unknown");
  }
  if (rarely(n.ext_set == grammar::ExtSet::ShaderDebugInfo) && version_of_set(n) < 100) {
    return m.fail(n, "the name must end with a version of at least 100");
  }
  return usually(!grammar::is_non_semantic(n.ext_set)) || m.version >= 0x10600 ||
         m.has_extension("SPV_KHR_non_semantic_info") ||
         m.fail(n, "a NonSemantic set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info");
}

bool check_memory_model(Module& m, const Node& n) {
  if (m.has(Capability::VulkanMemoryModel) && m.memory_model != MemoryModel::Vulkan) {
    return m.fail(n, "the VulkanMemoryModel capability needs the Vulkan memory model");
  }
  if (m.has(Capability::CooperativeMatrixKHR) && m.is_shader() &&
      !m.has(Capability::VulkanMemoryModel)) {
    const bool is_implied = std::none_of(m.instructions().data(), &n, [](const Node& each) {
      return each.op == Op::Capability &&
             Capability(each.word(1)) == Capability::CooperativeMatrixKHR;
    });
    return m.fail(n, StrictIf{is_implied},
                  "in a shader, CooperativeMatrixKHR needs the capability VulkanMemoryModel");
  }
  if (usually(m.vulkan) &&
      !is_any(m.addressing, AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64)) {
    return m.fail(n, Vuid{"None-04635"},
                  "the addressing model must be Logical or PhysicalStorageBuffer64");
  }
  return true;
}

bool check_source(Module& m, const Node& n) {
  const size_t file = n.op == Op::Line ? 1 : 3;
  return usually(n.size <= file) || m.def(n, file).op == Op::String ||
         m.fail(n, StrictIf{n.op == Op::Source}, "the file must be an OpString");
}

bool check_source_continued(Module& m, const Node& n) {
  return is_any((&n - 1)->op, Op::Source, Op::SourceContinued) ||
         m.strict(n, "this must follow an OpSource or another OpSourceContinued");
}

bool check_member_name(Module& m, const Node& n) {
  const Type& type = m.type(n, 1);
  if (!type.is_struct()) return m.fail(n, m.def(n, 1), " must be a structure type");
  return n.word(2) < type.node->size - 2u || m.fail(n, type, " has no member ", n.word(2));
}

}  // namespace spry::validation
