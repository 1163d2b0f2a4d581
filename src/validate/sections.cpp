// The logical layout of a module: the order of its sections, and the shape of functions and blocks.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using grammar::OpClass;

enum class Section : uint8_t {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  ImageAddressing,
  EntryPoints,
  Modes,
  Sources,
  Names,
  Processes,
  Annotations,
  Declarations,
  Functions,
};

constexpr const char* kSectionNames[] = {"capabilities",
                                         "extensions",
                                         "extended instruction imports",
                                         "memory model",
                                         "image addressing mode",
                                         "entry points",
                                         "execution modes",
                                         "strings and sources",
                                         "names",
                                         "OpModuleProcessed instructions",
                                         "annotations",
                                         "types, constants and global variables",
                                         "functions"};

/// The first section that may hold the instruction.
Section section_of(const Node& n) {
  switch (n.op) {
    case Op::Capability:
    case Op::ConditionalCapabilityINTEL: return Section::Capabilities;
    case Op::Extension:
    case Op::ConditionalExtensionINTEL: return Section::Extensions;
    case Op::ExtInstImport: return Section::Imports;
    case Op::MemoryModel: return Section::MemoryModel;
    case Op::SamplerImageAddressingModeNV: return Section::ImageAddressing;
    case Op::EntryPoint:
    case Op::ConditionalEntryPointINTEL: return Section::EntryPoints;
    case Op::ExecutionMode:
    case Op::ExecutionModeId: return Section::Modes;
    case Op::String:
    case Op::Source:
    case Op::SourceContinued:
    case Op::SourceExtension: return Section::Sources;
    case Op::Name:
    case Op::MemberName: return Section::Names;
    case Op::ModuleProcessed: return Section::Processes;
    case Op::TypeForwardPointer:
    case Op::TypeStructContinuedINTEL:

    case Op::ConstantStringAMDX:
    case Op::SpecConstantStringAMDX:
    case Op::ConstantFunctionPointerINTEL:
    case Op::SpecConstantTargetINTEL:
    case Op::SpecConstantArchitectureINTEL:
    case Op::SpecConstantCapabilitiesINTEL:
    case Op::AsmTargetINTEL:
    case Op::AsmINTEL:
    case Op::AliasDomainDeclINTEL:
    case Op::AliasScopeDeclINTEL:
    case Op::AliasScopeListDeclINTEL: return Section::Declarations;
    default: break;
  }
  if (n.info->op_class == OpClass::Annotation) return Section::Annotations;
  const bool declares = n.role == Role::Type || n.info->op_class == OpClass::ConstantCreation;
  return declares ? Section::Declarations : Section::Functions;
}

/// The debug instructions that describe code, and not declarations.
bool is_local_debug_info(const Node& n) {
  using enum grammar::ShaderDebugInfoOp;
  const auto op = grammar::ShaderDebugInfoOp(n.word(4));
  if (n.ext_set == grammar::ExtSet::DebugInfo) return is_any(n.word(4), 23u, 24u, 28u, 29u);
  return is_any(op, DebugScope, DebugNoScope, DebugDeclare, DebugValue, DebugLine, DebugNoLine,
                DebugFunctionDefinition);
}

Role role_of(const binary::Instruction& inst, const grammar::InstructionInfo& info) {
  if (info.has_type) {
    if (inst.op == Op::Function) return Role::Function;
    return grammar::is_non_semantic(inst.ext_set) ? Role::NonSemantic : Role::Value;
  }
  if (inst.op == Op::Label) return Role::Label;
  return grammar::is_type(info) ? Role::Type : Role::Other;
}

class SectionReader {
 public:
  explicit SectionReader(Module& module) : m(module) {}

  bool run() {
    const std::span<const binary::Instruction> instructions = m.parsed.instructions();
    // Nodes and types point at each other, so neither array may move.
    m.nodes.reserve(instructions.size() + 1);
    m.types.reserve(instructions.size() + 1);
    for (const binary::Instruction& inst : instructions) {
      Node& n = add_node(inst);
      if (!(function_ ? in_function(n) : outside_functions(n))) return false;
    }
    if (function_) return m.fail(*m.functions.back().node, "the function has no OpFunctionEnd");
    if (!has_memory_model_) return m.fail(kNoNode, "the module has no OpMemoryModel");
    if (m.has(Capability::BindlessTextureNV) && !has_image_addressing_) {
      return m.fail(kNoNode, "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    }
    std::sort(m.extensions.begin(), m.extensions.end());
    return true;
  }

 private:
  /// How far a block has come: its variables or phis are first.
  enum class Phase : uint8_t { Variables, Phis, Body };

  Node& add_node(const binary::Instruction& inst) {
    const grammar::InstructionInfo* info = grammar::find(inst.op);
    const Role role = role_of(inst, *info);
    const uint32_t type = m.parsed.position(inst.type);
    const bool typed = type < m.nodes.size() && m.nodes[type].role == Role::Type;
    Node& n = m.nodes.emplace_back(inst, *info, role);
    n.summary = typed ? m.nodes[type].summary : &kNoType;
    n.function = function_;
    n.block = block_;
    if (role == Role::Type) {
      Type& declared = m.types.emplace_back();
      declared.node = &n;
      declared.op = n.op;
      declared.innermost = &declared;
      if (declared.is_pointer()) declared.storage = StorageClass(n.word(2));
      n.summary = &declared;
    }
    return n;
  }

  bool outside_functions(Node& n) {
    Section section = section_of(n);
    if (section == Section::Functions && n.op != Op::Function) {
      // The bodies of ARM's graphs stand among the functions, and have no blocks.
      if (is_any(n.op, Op::GraphARM, Op::GraphEndARM)) in_graph_ = n.op == Op::GraphARM;
      if (in_graph_ || n.info->op_class == OpClass::Graph) return true;
      if (!may_be_global(n)) return m.fail(n, n.op, " must be in a block of a function");
      const bool between_functions =
          is_any(n.op, Op::Line, Op::NoLine) ||
          (n.role == Role::NonSemantic && !grammar::is_debug_info(n.ext_set));
      section =
          between_functions ? std::max(section_, Section::Declarations) : Section::Declarations;
    }
    if (section < section_) {
      return m.fail(n, n.op, " belongs with the ", kSectionNames[size_t(section)],
                    ", which come before the ", kSectionNames[size_t(section_)]);
    }
    if (section > Section::MemoryModel && !has_memory_model_) {
      return m.fail(n, "an OpMemoryModel must come before ", n.op);
    }
    if (section == Section::Annotations) {
      if (section_ != section) m.annotations.begin = m.index(n);
      m.annotations.end = m.index(n) + 1;
    }
    section_ = section;
    return record(n);
  }

  static bool may_be_global(const Node& n) {
    if (!grammar::is_ext_inst(n.op)) {
      return n.is_variable() || is_any(n.op, Op::Line, Op::NoLine, Op::Undef, Op::PoisonKHR,
                                       Op::ConstantPipeStorage, Op::ConditionalCopyObjectINTEL);
    }
    return grammar::is_debug_info(n.ext_set) ? !is_local_debug_info(n)
                                             : n.role == Role::NonSemantic;
  }

  bool record(Node& n) {
    switch (n.op) {
      case Op::Capability:
      case Op::ConditionalCapabilityINTEL:
        declare_capability(m, Capability(n.word(n.size - 1u)));
        break;
      case Op::Extension: m.extensions.push_back(binary::read_string(n.words().subspan(1))); break;
      case Op::ConditionalExtensionINTEL:
        m.extensions.push_back(binary::read_string(n.words().subspan(2)));
        break;
      case Op::MemoryModel:
        if (has_memory_model_) return m.fail(n, "a module has only one OpMemoryModel");
        has_memory_model_ = true;
        m.addressing = AddressingModel(n.word(1));
        m.memory_model = MemoryModel(n.word(2));
        break;
      case Op::SamplerImageAddressingModeNV:
        if (has_image_addressing_) return m.fail(n, "a module has only one ", n.op);
        has_image_addressing_ = true;
        break;
      case Op::Function: {
        n.function = function_ = uint32_t(m.functions.size());
        const auto next = uint32_t(m.blocks.size());
        m.functions.push_back({&n, {next, next}});
        break;
      }
      default: break;
    }
    return true;
  }

  bool in_function(Node& n) {
    // Most instructions compute something in the middle of a block.
    if (n.op >= Op::ImageTexelPointer && n.op < Op::Phi &&
        n.info->op_class != OpClass::Annotation && block_ && !m.blocks.back().merge) {
      phase_ = Phase::Body;
      return true;
    }
    if (const Section section = section_of(n); section != Section::Functions) {
      return m.fail(n, n.op, " belongs with the ", kSectionNames[size_t(section)],
                    ", outside of functions");
    }
    if (grammar::is_debug_info(n.ext_set) && !is_local_debug_info(n)) {
      return m.fail(n, "this debug instruction belongs with the global declarations");
    }
    return block_ ? in_block(n) : between_blocks(n);
  }

  bool between_blocks(Node& n) {
    FunctionInfo& function = m.functions.back();
    const bool has_blocks = function.blocks.size() != 0;
    switch (n.op) {
      case Op::Line:
      case Op::NoLine: return true;
      case Op::FunctionParameter:
        return !has_blocks || m.fail(n, "parameters come before the function's first block");
      case Op::Label:
        n.block = block_ = function.blocks.end++;
        m.blocks.push_back({&n});
        phase_ = has_blocks ? Phase::Phis : Phase::Variables;
        has_definitions_ = true;
        return true;
      case Op::FunctionEnd:
        function_ = 0;
        return has_blocks || !has_definitions_ ||
               m.fail(*function.node, "function declarations come before all definitions");
      default:
        return grammar::is_debug_info(n.ext_set) ||
               m.fail(n, n.op, " must be in a block; a block begins with OpLabel");
    }
  }

  bool in_block(Node& n) {
    BasicBlock& block = m.blocks.back();
    if (block.merge && !follows_merge(block.merge->op, n.op)) {
      return m.fail(*block.merge, block.merge->op, " must be followed at once by ",
                    block.merge->op == Op::LoopMerge ? "OpBranch" : "OpSwitch",
                    " or OpBranchConditional");
    }
    switch (n.op) {
      case Op::Label:
      case Op::Function:
      case Op::FunctionParameter:
      case Op::FunctionEnd:
        return m.fail(n, "block ", *block.label, " must end with a terminator before ", n.op);
      case Op::Line:
      case Op::NoLine: return true;
      case Op::Variable:
      case Op::UntypedVariableKHR:
        return phase_ == Phase::Variables ||
               m.fail(n, "a function's variables come first in its first block");
      case Op::Phi:
        return phase_ == Phase::Phis ||
               m.fail(n, "OpPhi comes first in its block, which is not the function's first");
      case Op::SelectionMerge:
      case Op::LoopMerge: block.merge = &n; break;
      default:
        // The older debug sets may stand anywhere; the non-semantic one may precede variables.
        if (grammar::is_debug_info(n.ext_set) &&
            (n.role != Role::NonSemantic || phase_ == Phase::Variables)) {
          return true;
        }
        if (!grammar::is_terminator(n.op)) break;
        block.terminator = &n;
        block_ = 0;
    }
    phase_ = Phase::Body;
    return true;
  }

  static bool follows_merge(Op merge, Op next) {
    return is_any(next, Op::BranchConditional, merge == Op::LoopMerge ? Op::Branch : Op::Switch);
  }

  Module& m;
  Section section_ = Section::Capabilities;
  Phase phase_ = Phase::Body;
  uint32_t function_ = 0;
  uint32_t block_ = 0;
  bool has_memory_model_ = false;
  bool has_image_addressing_ = false;
  bool has_definitions_ = false;
  bool in_graph_ = false;
};

}  // namespace

bool read_sections(Module& m) { return SectionReader(m).run(); }

}  // namespace spry::validation
