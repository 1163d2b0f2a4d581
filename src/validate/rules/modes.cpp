// Execution modes: the stages that each is for, and those that a stage needs.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

using enum ExecutionMode;

constexpr uint32_t stages_of(ExecutionMode mode) {
  switch (mode) {
    case Invocations:
    case InputPoints:
    case InputLines:
    case InputLinesAdjacency:
    case InputTrianglesAdjacency:
    case OutputLineStrip:
    case OutputTriangleStrip: return kGeometry;
    case OutputPoints: return kGeometry | kMesh;
    case SpacingEqual:
    case SpacingFractionalEven:
    case SpacingFractionalOdd:
    case VertexOrderCw:
    case VertexOrderCcw:
    case PointMode:
    case Quads:
    case Isolines: return kTessellation;
    case Triangles: return kGeometry | kTessellation;
    case OutputVertices: return kGeometry | kTessellation | kMesh;
    case OutputLinesEXT:
    case OutputTrianglesEXT:
    case OutputPrimitivesEXT: return kMesh;
    case PixelCenterInteger:
    case OriginUpperLeft:
    case OriginLowerLeft:
    case EarlyFragmentTests:
    case DepthReplacing:
    case DepthGreater:
    case DepthLess:
    case DepthUnchanged:
    case NonCoherentColorAttachmentReadEXT:
    case NonCoherentDepthAttachmentReadEXT:
    case NonCoherentStencilAttachmentReadEXT:
    case NonCoherentTileAttachmentReadQCOM:
    case PostDepthCoverage:
    case EarlyAndLateFragmentTestsAMD:
    case StencilRefReplacingEXT:
    case RequireFullQuadsKHR: return kFragment;
    case LocalSizeHint:
    case LocalSizeHintId:
    case VecTypeHint:
    case ContractionOff: return kKernel;
    case LocalSize:
    case LocalSizeId: return kWorkgroupStages | kKernel;
    case DerivativeGroupQuadsKHR:
    case DerivativeGroupLinearKHR: return kWorkgroupStages;
    case QuadDerivativesKHR: return kFragment | kCompute;
    case TileShadingRateQCOM: return kCompute;
    default:
      return (mode >= StencilRefUnchangedFrontAMD && mode <= StencilRefLessBackAMD) ||
                     (mode >= PixelInterlockOrderedEXT && mode <= ShadingRateInterlockUnorderedEXT)
                 ? kFragment
                 : kAllStages;
  }
}

constexpr auto kStagesOfCoreModes = [] {
  std::array<uint32_t, 40> all = {};
  for (uint32_t mode = 0; mode < all.size(); ++mode) all[mode] = stages_of(ExecutionMode(mode));
  return all;
}();

constexpr uint64_t filter_of(std::initializer_list<ExecutionMode> modes) {
  uint64_t filter = 0;
  for (const ExecutionMode mode : modes) filter |= filter_bit(mode);
  return filter;
}

/// Modes of which a stage has at most one, or exactly one.
struct Choice {
  uint32_t stages;
  bool required;
  std::initializer_list<ExecutionMode> modes;
  uint64_t filter = filter_of(modes);
};

constexpr Choice kChoices[] = {
    {kFragment, true, {OriginUpperLeft, OriginLowerLeft}},
    {kFragment, false, {DepthGreater, DepthLess, DepthUnchanged}},
    {kFragment,
     false,
     {PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
      SampleInterlockUnorderedEXT, ShadingRateInterlockOrderedEXT,
      ShadingRateInterlockUnorderedEXT}},
    {kFragment,
     false,
     {StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD, StencilRefLessFrontAMD}},
    {kFragment,
     false,
     {StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD, StencilRefLessBackAMD}},
    {kTessellation, false, {SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd}},
    {kTessellation, false, {Triangles, Quads, Isolines}},
    {kTessellation, false, {VertexOrderCw, VertexOrderCcw}},
    {kGeometry,
     true,
     {InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency}},
    {kGeometry, true, {OutputPoints, OutputLineStrip, OutputTriangleStrip}},
    {kMeshExt, true, {OutputPoints, OutputLinesEXT, OutputTrianglesEXT}},
    {kMeshExt, true, {OutputPrimitivesEXT}},
    {kMeshExt, true, {OutputVertices}},
    {kWorkgroupStages, false, {DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR}},
    {kCompute, false, {LocalSize, TileShadingRateQCOM}},
    {kCompute, false, {LocalSizeId, TileShadingRateQCOM}},
};

[[gnu::noinline]] bool check_choice(Module& m, const EntryPoint& entry, const Choice& choice) {
  uint32_t count = 0;
  for (const ExecutionMode mode : choice.modes) count += m.has_mode(entry, mode);
  if (count == 1 || (count == 0 && !choice.required)) return true;
  std::string list;
  for (const ExecutionMode mode : choice.modes) {
    list.append(list.empty() ? "" : ", ")
        .append(grammar::name(OperandKind::ExecutionMode, uint32_t(mode)));
  }
  return m.fail(*entry.node, StrictIf{!m.vulkan && choice.stages == kCompute}, "a ",
                Stages{entry.stage}, " entry point has ", choice.required ? "exactly" : "at most",
                " one of the modes ", list);
}

void check_choices(Module& m, const EntryPoint& entry) {
  for (const Choice& choice : kChoices) {
    const uint64_t present = entry.mode_filter & choice.filter;
    const bool unsettled =
        ((present & ((present - 1) | kSharedModeBits)) != 0) | (choice.required & !present);
    if (rarely(unsettled & ((choice.stages & entry.stage) != 0))) check_choice(m, entry, choice);
  }
}

[[gnu::cold]] bool check_fast_math_default(Module& m, const Node& n) {
  using enum FPFastMathMode;
  if (!m.type(n, 3).is(kAnyFloat)) return m.fail(n, m.def(n, 3), " must be a float scalar type");
  if (!m.type_of(n, 4).is32(kInt) || !m.integer(n, 4)) {
    return m.fail(n, "the flags must be a 32-bit integer constant that cannot be specialized");
  }
  const auto flags = uint32_t(*m.integer(n, 4));
  const auto both = uint32_t(AllowContract | AllowReassoc);
  if (flags & ~(both | uint32_t(NotNaN | NotInf | NSZ | AllowRecip | AllowTransform))) {
    return m.fail(n, "the flags must be FPFastMathMode bits other than Fast");
  }
  return !has_bit(flags, AllowTransform) || (flags & both) == both ||
         m.fail(n, "AllowTransform needs AllowContract and AllowReassoc");
}

/// What can be said of a mode without its entry point.
bool check_mode(Module& m, const Node& n, const Node& previous) {
  const auto mode = ExecutionMode(n.word(2));
  const Node& function = m.def(n, 1);
  if (function.role != Role::Function || !m.functions[function.function].is_entry_point) {
    return m.fail(n, function, " must be an entry point");
  }
  const bool takes_ids = m.is_id(n, 3);
  if (takes_ids != (n.op == Op::ExecutionModeId)) {
    return m.fail(n, "OpExecutionModeId is for the modes whose operands are ids, which need it");
  }
  const bool per_type = (mode >= DenormPreserve && mode <= RoundingModeRTZ) ||
                        (mode >= RoundingModeRTPINTEL && mode <= FloatingPointModeIEEEINTEL) ||
                        mode == FPFastMathDefault;
  if (rarely(previous.op != Op::Nop) && previous.word(1) == n.word(1) &&
      previous.word(2) == n.word(2) && (!per_type || previous.word(3) == n.word(3))) {
    return m.fail(n, "the entry point has ", mode, " more than once");
  }
  if (rarely(mode == FPFastMathDefault)) return check_fast_math_default(m, n);
  for (size_t word = 3; rarely(takes_ids) && word < n.size; ++word) {
    const auto& value = m.def(n, word);
    if (value.is_constant() || is_any(value.op, Op::ConstantStringAMDX, Op::SpecConstantStringAMDX))
      continue;
    return m.fail(n, value, " must be a constant");
  }
  if (rarely(mode == LocalSizeId) && !m.options.allow_localsizeid) {
    return m.fail(n, "LocalSizeId needs Vulkan 1.3");
  }
  return usually(!is_any(mode, OriginLowerLeft, PixelCenterInteger)) || !m.vulkan ||
         m.fail(
             n,
             Vuid{mode == OriginLowerLeft ? "OriginLowerLeft-04653" : "PixelCenterInteger-04654"},
             "Vulkan has no ", mode);
}

const Node* size_mode(const Module& m, const EntryPoint& entry) {
  return m.mode(entry, LocalSize) ? m.mode(entry, LocalSize) : m.mode(entry, LocalSizeId);
}

/// The size of a cooperative matrix of Workgroup scope depends on that of the workgroup.
[[gnu::cold]] bool check_workgroup_matrix(Module& m, const EntryPoint& entry) {
  const Node* mode = size_mode(m, entry);
  if (!mode)
    return m.fail(*m.workgroup_matrix, "Workgroup scope needs LocalSize or LocalSizeId on ",
                  *entry.function);
  for (size_t word = 3; mode->op == Op::ExecutionModeId && word < mode->size; ++word) {
    if (m.def(*mode, word).result && &m.def(*mode, word) > m.workgroup_matrix)
      return m.fail(*m.workgroup_matrix, "Workgroup scope must come after ", m.def(*mode, word),
                    ", which LocalSizeId names");
  }
  return true;
}

/// `built_in` is the WorkgroupSize constant, which takes precedence over the modes, or null.
[[gnu::noinline]] bool check_local_size(Module& m, const EntryPoint& entry, const Node* built_in) {
  const Node* n = built_in ? built_in : size_mode(m, entry);
  if (!n) {
    return !m.vulkan || entry.stage == kKernel || m.mode(entry, TileShadingRateQCOM) ||
           m.fail(*entry.node, StrictIf{entry.node->op != Op::EntryPoint}, Vuid{"None-10685"},
                  "the entry point needs LocalSize, LocalSizeId or the WorkgroupSize built-in");
  }
  if (built_in && n->op != Op::ConstantComposite) return true;
  const auto known = [&](size_t axis) {
    return n->op == Op::ExecutionMode ? n->word(3 + axis) : m.integer(*n, 3 + axis);
  };
  const auto size = [&](size_t axis) { return known(axis).value_or(4); };
  if (!size(0) || !size(1) || !size(2))
    return m.fail(*n, StrictIf{!known(0) || !known(1) || !known(2)},
                  "a workgroup's size must not be zero");
  if (m.mode(entry, DerivativeGroupQuadsKHR) && (size(0) | size(1)) % 2) {
    return m.fail(*n, Vuid{"DerivativeGroupQuadsKHR-10151"}, "quads need an even width and height");
  }
  return !m.mode(entry, DerivativeGroupLinearKHR) || size(0) * size(1) * size(2) % 4 == 0 ||
         m.fail(*n, Vuid{"DerivativeGroupLinearKHR-10152"}, "the size must be a multiple of 4");
}

void check_entry_point(Module& m, const EntryPoint& entry, const Node* size_built_in) {
  for (const Node* n : slice(m.modes, entry.modes)) {
    const auto mode = ExecutionMode(n->word(2));
    const bool is_core = size_t(mode) < kStagesOfCoreModes.size();
    const uint32_t stages = usually(is_core) ? kStagesOfCoreModes[size_t(mode)] : stages_of(mode);
    if (!(stages & entry.stage)) {
      const bool tiles = is_any(mode, NonCoherentTileAttachmentReadQCOM, TileShadingRateQCOM);
      m.fail(*n, StrictIf{tiles && !m.vulkan}, mode, " is for ", Stages{stages}, ", not ",
             Stages{entry.stage});
    }
    if (rarely(entry.stage == kMeshExt) && m.vulkan &&
        is_any(mode, OutputVertices, OutputPrimitivesEXT) && !n->word(3)) {
      m.fail(*n, Vuid{mode == OutputVertices ? "MeshEXT-07330" : "MeshEXT-07331"}, mode,
             " must not be zero");
    }
    if (rarely(is_any(mode, ContractionOff, SignedZeroInfNanPreserve)) &&
        m.mode(entry, FPFastMathDefault)) {
      m.fail(*n, mode, " and FPFastMathDefault exclude each other");
    }
  }
  if (entry.stage != kVertex) check_choices(m, entry);
  if (rarely(m.workgroup_matrix)) check_workgroup_matrix(m, entry);
  if (rarely(entry.stage & (kWorkgroupStages | kKernel))) check_local_size(m, entry, size_built_in);
}

}  // namespace

void check_modes(Module& m) {
  const Node* previous = &kNoNode;
  for (const Node* mode : m.modes) {
    check_mode(m, *mode, *previous);
    previous = mode;
  }
  const Node* size_built_in = nullptr;
  for (const uint32_t position : m.built_ins) {
    if (BuiltIn(m.applied[position].value) == BuiltIn::WorkgroupSize)
      size_built_in = m.applied[position].target;
  }
  for (const EntryPoint& entry : m.entry_points) check_entry_point(m, entry, size_built_in);
}

}  // namespace spry::validation
