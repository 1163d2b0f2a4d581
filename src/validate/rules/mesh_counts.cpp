// The constant counts of OpSetMeshOutputsEXT, against the modes of the entry points that reach it.
#include "validate/rules.hpp"

namespace spry::validation {
namespace {

/// For each function, the lowest `limit` of the entry points that reach it, as its instruction.
/// The lowest comes first, so no function is visited twice.
std::vector<const Node*> lowest_limits(const Module& m, ExecutionMode limit) {
  std::vector<const Node*> modes, lowest(m.functions.size()), pending;
  for (const EntryPoint& entry : m.entry_points) {
    if (const Node* mode = m.mode(entry, limit)) modes.push_back(mode);
  }
  std::sort(modes.begin(), modes.end(), [](const Node* a, const Node* b) {
    return std::pair(a->word(3), a) < std::pair(b->word(3), b);
  });
  for (const Node* mode : modes) {
    for (pending = {&m.def(*mode, 1)}; !pending.empty();) {
      const Node& named = *pending.back();
      pending.pop_back();
      if (named.role != Role::Function || lowest[named.function]) continue;
      lowest[named.function] = mode;
      const auto references = slice(m.references, m.functions[named.function].references);
      pending.insert(pending.end(), references.begin(), references.end());
    }
  }
  return lowest;
}

void check_count(Module& m, size_t word, ExecutionMode limit, const char* vuid) {
  std::vector<const Node*> lowest;
  for (const Node* n : m.mesh_counts) {
    const std::optional<uint64_t> count = m.integer(*n, word);
    if (!count) continue;
    if (lowest.empty()) lowest = lowest_limits(m, limit);
    const Node* mode = lowest[n->function];
    if (!mode || *count <= mode->word(3)) continue;
    m.fail(*n, Vuid{vuid}, "the count is ", *count, ", but the entry point ", m.def(*mode, 1),
           " has ", limit, " ", mode->word(3));
  }
}

}  // namespace

void check_mesh_counts(Module& m) {
  check_count(m, 1, ExecutionMode::OutputVertices, "VUID-RuntimeSpirv-MeshEXT-07332");
  check_count(m, 2, ExecutionMode::OutputPrimitivesEXT, "VUID-RuntimeSpirv-MeshEXT-07333");
}

}  // namespace spry::validation
