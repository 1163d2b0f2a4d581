// The logical layout of a module: the order of its sections, and the shape of functions and blocks.
#include <cstring>
#include <utility>

#include "validate/decoder.hpp"
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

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

/// The debug instructions that describe code, and not declarations.
bool is_local_debug_info(const Node& n) {
  using enum grammar::ShaderDebugInfoOp;
  const auto op = grammar::ShaderDebugInfoOp(n.word(4));
  if (n.ext_set == grammar::ExtSet::DebugInfo) return is_any(n.word(4), 23u, 24u, 28u, 29u);
  return is_any(op, DebugScope, DebugNoScope, DebugDeclare, DebugValue, DebugLine, DebugNoLine,
                DebugFunctionDefinition);
}

grammar::ExtSet imported_set(const Node& n) {
  constexpr char kGlsl[] = "GLSL.std.450";
  if (usually(n.size == 6) && usually(std::memcmp(n.data + 2, kGlsl, sizeof kGlsl) == 0)) {
    return grammar::ExtSet::Glsl;
  }
  return grammar::ext_set(binary::read_string(n.words().subspan(2)));
}

class SectionReader {
 public:
  explicit SectionReader(Module& module) : m(module) {}

  bool run(binary::Words words) {
    Decoder decoder(m);
    if (!decoder.begin(words)) return m.fail(kNoNode, "the instructions' lengths are wrong");
    const uint32_t* end = words.data() + words.size();
    for (const uint32_t* at = &words[0] + binary::kHeaderWords; at != end;) {
      const OpcodeRow& row = row_of(binary::opcode_of(*at));
      Node* n = decoder.add_node(at, row);
      if (!n) return m.fail(kNoNode, "an instruction's encoding is wrong");
      at += n->size;
      n->function = function_;
      n->block = block_;
      if (!(row.run & runs_) && !place(*n, row)) return false;
    }
    if (rarely(section_ == Section::Annotations)) m.annotations.end = uint32_t(m.nodes.size());
    if (function_) return m.fail(*m.functions.back().node, "the function has no OpFunctionEnd");
    if (rarely(last_of_graphs_ != Op::Nop) && !check_graphs_end(m, last_of_graphs_)) return false;
    if (!has_memory_model_) return m.fail(kNoNode, "the module has no OpMemoryModel");
    if (m.has(Capability::BindlessTextureNV) && !has_image_addressing_) {
      return m.fail(kNoNode, "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    }
    sort_few(m.extensions);
    return true;
  }

 private:
  /// Most instructions just go on with a run, and need not come here.
  [[gnu::noinline]] bool place(Node& n, const OpcodeRow& row) {
    return function_ ? in_function(n, row.section) : outside_functions(n, row);
  }

  bool outside_functions(Node& n, const OpcodeRow& row) {
    if (rarely(last_of_graphs_ != Op::Nop)) return among_graphs(n);
    Section section = row.section;
    // These stand among the annotations that name them, or among the declarations.
    if (rarely(is_any(n.op, Op::AliasDomainDeclINTEL, Op::AliasScopeDeclINTEL,
                      Op::AliasScopeListDeclINTEL)) &&
        has_memory_model_ && section_ <= Section::Annotations) {
      return true;
    }
    if (rarely((section == Section::Functions) & (n.op != Op::Function))) {
      if (n.op_class() == OpClass::Graph && n.op != Op::GraphConstantARM) return among_graphs(n);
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
    if ((section > Section::MemoryModel) & !has_memory_model_) {
      return m.fail(n, "an OpMemoryModel must come before ", n.op);
    }
    if (section == Section::Annotations) m.annotations.begin = m.index(n);
    if (section_ == Section::Annotations) m.annotations.end = m.index(n);
    section_ = section;
    runs_ = section == Section::Declarations ? kRunOfDeclarations | kRunOfVariables : row.run;
    return (section >= Section::Sources && section != Section::Functions) || record(n);
  }

  /// The graphs are the last section.
  [[gnu::cold]] bool among_graphs(const Node& n) {
    if (section_ == Section::Annotations) m.annotations.end = m.index(n);
    section_ = Section::Functions;
    runs_ = 0;
    return check_graph_order(m, n, std::exchange(last_of_graphs_, n.op));
  }

  [[gnu::noinline]] static bool may_be_global(const Node& n) {
    if (!grammar::is_ext_inst(n.op)) {
      return n.is_variable() || is_any(n.op, Op::Line, Op::NoLine, Op::Undef, Op::PoisonKHR,
                                       Op::ConditionalCopyObjectINTEL, Op::GraphConstantARM);
    }
    return grammar::is_debug_info(n.ext_set) ? !is_local_debug_info(n)
                                             : n.role == Role::NonSemantic;
  }

  bool record(Node& n) {
    switch (section_) {
      case Section::Capabilities: declare_capability(m, Capability(n.word(n.size - 1u))); break;
      case Section::Extensions:
        m.extensions.push_back(
            binary::read_string(n.words().subspan(n.op == Op::Extension ? 1 : 2)));
        break;
      case Section::Imports: n.ext_set = imported_set(n); break;
      case Section::MemoryModel:
        if (has_memory_model_) return m.fail(n, "a module has only one OpMemoryModel");
        has_memory_model_ = true;
        m.addressing = AddressingModel(n.word(1));
        m.memory_model = MemoryModel(n.word(2));
        break;
      case Section::AddressingMode:
        if (has_image_addressing_) return m.fail(n, "a module has only one ", n.op);
        has_image_addressing_ = true;
        break;
      case Section::EntryPoints: record_entry_point(n); break;
      case Section::ExecutionModes: m.modes.push_back(&n); break;
      case Section::Functions:
        if (rarely(n.op != Op::Function)) break;
        n.function = function_ = uint32_t(m.functions.size());
        m.functions.push_back({&n, {uint32_t(m.blocks.size()), uint32_t(m.blocks.size())}});
        break;
      default: break;
    }
    return true;
  }

  void record_entry_point(const Node& n) {
    const binary::Words operands = n.words().subspan(n.op == Op::EntryPoint ? 1 : 2);
    const auto model = ExecutionModel(operands[0]);
    const binary::Words name = operands.subspan(2);
    m.entry_points.push_back(
        {&n, model, stage_of(model), operands[1], name.subspan(binary::string_words(name))});
  }

  bool in_function(Node& n, Section section) {
    if (section != Section::Functions) {
      // spirv-val takes OpConstantPipeStorage in a function, and only there.
      const bool strict = n.op == Op::ConstantPipeStorage;
      m.fail(n, StrictIf{strict}, n.op, " belongs with the ", kSectionNames[size_t(section)],
             ", outside of functions");
      if (!strict) return false;
    }
    if (rarely(grammar::is_debug_info(n.ext_set)) && !is_local_debug_info(n)) {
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
        n.use_flags &= ~kNoLabel;
        m.blocks.push_back({&n});
        runs_ = has_blocks ? kRunOfPhis : kRunOfVariables;
        has_definitions_ = true;
        return true;
      case Op::FunctionEnd:
        function_ = 0;
        return usually(has_blocks) || !has_definitions_ ||
               m.fail(*function.node, "function declarations come before all definitions");
      default:
        return grammar::is_debug_info(n.ext_set) ||
               m.fail(n, n.op, " must be in a block; a block begins with OpLabel");
    }
  }

  bool in_block(Node& n) {
    BasicBlock& block = m.blocks.back();
    if (rarely(block.merge) && !follows_merge(block.merge->op, n.op)) {
      return m.fail(*block.merge, block.merge->op, " must be followed at once by ",
                    block.merge->op == Op::LoopMerge ? "OpBranch" : "OpSwitch",
                    " or OpBranchConditional");
    }
    if (usually(grammar::is_terminator(n.op))) {
      block.terminator = &n;
      block_ = runs_ = 0;
      return true;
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
        return runs_ == kRunOfVariables ||
               m.fail(n, "a function's variables come first in its first block");
      case Op::Phi:
        return runs_ == kRunOfPhis ||
               m.fail(n, "OpPhi comes first in its block, which is not the function's first");
      case Op::SelectionMerge:
      case Op::LoopMerge:
        block.merge = &n;
        runs_ = 0;
        return true;
      default:
        // The older debug sets may stand anywhere.
        if (rarely(grammar::is_debug_info(n.ext_set)) && n.role != Role::NonSemantic) return true;
    }
    runs_ = kRunOfOperations;
    return true;
  }

  static bool follows_merge(Op merge, Op next) {
    return is_any(next, Op::BranchConditional, merge == Op::LoopMerge ? Op::Branch : Op::Switch);
  }

  Module& m;
  Section section_ = Section::Capabilities;
  uint32_t runs_ = 0;  // that may go on here. In a block, its variables or phis are the first.
  uint32_t function_ = 0;
  uint32_t block_ = 0;
  bool has_memory_model_ = false;
  bool has_image_addressing_ = false;
  bool has_definitions_ = false;
  Op last_of_graphs_ = Op::Nop;
};

}  // namespace

bool read_sections(Module& m, binary::Words words) { return SectionReader(m).run(words); }

}  // namespace spry::validation
