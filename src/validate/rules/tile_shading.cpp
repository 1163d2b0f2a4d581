// Tile attachments and the stages that may shade tiles: SPV_QCOM_tile_shading.
#include <bit>

#include "validate/rules.hpp"

namespace spry::validation {
namespace {

void check_entry_point(Module& m, const EntryPoint& entry) {
  if (m.vulkan && !(entry.stage & (kCompute | kFragment))) {
    m.fail(*entry.node, Vuid{"TileShadingQCOM-10686"}, "TileShadingQCOM is for ",
           Stages{kCompute | kFragment}, ", not ", Stages{entry.stage});
  }
  const Node* rate = m.mode(entry, ExecutionMode::TileShadingRateQCOM);
  if (!rate) return;
  const uint32_t x = rate->word(3), y = rate->word(4);
  if (std::has_single_bit(x) && std::has_single_bit(y)) return;
  constexpr const char* kMessage = "the x and y rates must be powers of 2";
  // spirv-val looks only in Vulkan, and lets zero pass.
  if (m.vulkan && (std::popcount(x) > 1 || std::popcount(y) > 1)) m.fail(*rate, kMessage);
  m.strict(*rate, kMessage);
}

void check_attachment(Module& m, const Node& variable) {
  const Decorations& own = m.decorations_of(variable);
  if (!own.has(Decoration::DescriptorSet) || !own.has(Decoration::Binding)) {
    m.fail(variable, Vuid{"TileAttachmentQCOM-10695"},
           "a tile attachment needs a DescriptorSet and a Binding");
  }
  const Type& data = m.data_type(variable);
  if (data.op != Op::TypeImage) return;
  if (Dim(data.node->word(3)) != Dim::Dim2D) {
    m.fail(variable, Vuid{"OpTypeImage-10693"}, "a tile attachment must be 2D");
  }
  if (!is_any(data.node->word(7), 1u, 2u)) {
    m.fail(variable, Vuid{"OpTypeImage-10694"}, "a tile attachment must have Sampled 1 or 2");
  }
}

void check_query(Module& m, const Node& n) {
  const Node& image = m.def(n, 3);
  if (image.op == Op::Load && image.result_type().op == Op::TypeImage &&
      m.def(image, 3).is_variable() &&
      m.type_of(image, 3).storage == StorageClass::TileAttachmentQCOM) {
    m.fail(n, Vuid{"TileAttachmentQCOM-10697"}, "a tile attachment cannot be queried");
  }
}

}  // namespace

void check_tile_shading(Module& m) {
  for (const EntryPoint& entry : m.entry_points) check_entry_point(m, entry);
  for (const Node* variable : m.variables) {
    if (variable->result_type().storage == StorageClass::TileAttachmentQCOM)
      check_attachment(m, *variable);
  }
  for (const Node& n : m.instructions()) {
    if (n.op >= Op::ImageQueryFormat && n.op <= Op::ImageQuerySamples) check_query(m, n);
  }
}

}  // namespace spry::validation
