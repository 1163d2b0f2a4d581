// Resources with random contents, for a shader's own declarations.
#include <bit>
#include <cmath>
#include <random>

#include "interp/mutants/oracle.hpp"
#include "support/module_facts.hpp"

namespace spry::test {
namespace {

using binary::Instruction;
using Kind = lavapipe::Buffer::Kind;

constexpr size_t kBufferWords = 4096, kPushWords = 64, kTextureWords = 4 * 8 * 8, kTargetWords = 16;

class HarnessMaker {
 public:
  HarnessMaker(const binary::ParsedModule& module, uint64_t seed)
      : module_(module), facts_(module), seed_(seed) {}

  std::optional<Harness> run() {
    std::map<uint32_t, const Instruction*> variables;  // by id, which outlasts a move
    std::vector<const Instruction*> entries;
    for (const Instruction& inst : module_.instructions()) {
      if (!can_run(inst)) return std::nullopt;
      if (inst.op == Op::Variable) variables[inst.result] = &inst;
      if (inst.op == Op::EntryPoint) entries.push_back(&inst);
    }
    if (entries.size() != 1 || !add_stage(*entries[0])) return std::nullopt;
    for (const auto& [id, variable] : variables) {
      if (!add_variable(*variable)) return std::nullopt;
    }
    return std::move(harness_);
  }

 private:
  static bool can_run(const Instruction& inst) {
    switch (inst.op) {
      case Op::TypeInt:
      case Op::TypeFloat: return inst.word(2) == 32;
      case Op::TypeForwardPointer:
      case Op::TypeAccelerationStructureKHR:
      case Op::UntypedVariableKHR: return false;
      case Op::TypePointer:
        return StorageClass(inst.word(2)) != StorageClass::PhysicalStorageBuffer;
      case Op::Capability:
        return Capability(inst.word(1)) != Capability::InterpolationFunction &&
               Capability(inst.word(1)) != Capability::SparseResidency;
      case Op::TypeImage:
        return Dim(inst.word(3)) == Dim::Dim2D && inst.word(4) != 1 && !inst.word(5) &&
               !inst.word(6) && inst.word(7) == 1;
      default: return true;
    }
  }

  std::vector<uint32_t> draw(size_t count, const std::set<size_t>& integers,
                             uint64_t stream) const {
    std::mt19937_64 random(seed_ * 1'000'003 + stream);
    std::vector<uint32_t> words(count);
    for (size_t i = 0; i < count; ++i) {
      const float unit = float(random() % 65535 + 1) / 65536;
      words[i] = integers.contains(i) ? uint32_t(random() % (seed_ % 2 ? 8 : 3))
                                      : std::bit_cast<uint32_t>(seed_ % 2 ? 4 * unit - 2 : unit);
    }
    return words;
  }

  void add_buffer(Kind kind, uint32_t set, uint32_t binding, size_t count,
                  std::set<size_t> integers = {}) {
    const uint64_t stream = harness_.dispatch.buffers.size() + 1;
    harness_.dispatch.buffers.push_back({binding, draw(count, integers, stream), set, kind});
    harness_.integers.push_back(std::move(integers));
  }

  bool add_stage(const Instruction& entry) {
    const auto model = ExecutionModel(entry.word(1));
    if (model == ExecutionModel::GLCompute) {
      harness_.words.assign(module_.words().begin(), module_.words().end());
      harness_.dispatch.entry_point = binary::read_string(entry.words().subspan(3));
      harness_.dispatch.groups = {2, 2, 1};
      return true;
    }
    if (model != ExecutionModel::Vertex && model != ExecutionModel::Fragment) return false;
    std::optional<Wrapped> wrapped = wrap_stage(module_);
    if (!wrapped) return false;
    harness_.words = std::move(wrapped->words);
    std::set<size_t> integers;
    const size_t count = 4 * wrapped->scalars.size();
    for (size_t i = 0; i < count; ++i) {
      if (wrapped->scalars[i / 4] != Op::TypeFloat) integers.insert(i);
    }
    add_buffer(Kind::Storage, 0, kStageBinding, count, std::move(integers));
    add_buffer(Kind::StageInput, 0, 0, kTargetWords);
    add_buffer(Kind::StageOutput, 0, 0, kTargetWords);
    return true;
  }

  void find_integers(const Instruction& type, size_t offset, std::set<size_t>& integers) const {
    if (offset >= 4 * kBufferWords) return;
    if (type.op == Op::TypeInt) integers.insert(offset / 4);
    if (type.op == Op::TypeStruct) {
      for (uint32_t i = 0; i + 2u < type.size; ++i) {
        const uint32_t more = facts_.decoration(type.result, Decoration::Offset, i).value_or(0);
        find_integers(facts_.def(type.word(2 + i)), offset + more, integers);
      }
    }
    if (type.op != Op::TypeVector && type.op != Op::TypeArray && type.op != Op::TypeRuntimeArray)
      return;
    const uint32_t stride = facts_.decoration(type.result, Decoration::ArrayStride).value_or(4);
    size_t count = type.op == Op::TypeVector ? type.word(3) : kBufferWords;
    if (type.op == Op::TypeArray) count = std::min<size_t>(count, array_length(module_, type));
    for (size_t i = 0; i < count; ++i)
      find_integers(facts_.def(type.word(2)), offset + i * stride, integers);
  }

  bool add_variable(const Instruction& variable) {
    const auto storage = StorageClass(variable.word(3));
    const Instruction& whole = facts_.pointee(variable);
    const Instruction& type = facts_.without_arrays(whole);
    std::set<size_t> integers;
    if (storage == StorageClass::PushConstant) {
      find_integers(type, 0, integers);
      harness_.dispatch.push_constants = draw(kPushWords, integers, 0);
      return true;
    }
    const auto binding = facts_.decoration(variable.result, Decoration::Binding);
    if (!binding) return true;
    const uint32_t set = facts_.decoration(variable.result, Decoration::DescriptorSet).value_or(0);
    const uint32_t count =
        whole.op == Op::TypeArray ? array_length(module_, whole) : &whole == &type;
    if (count == 0 || count > 16 || set > 7 || !bindings_.emplace(set, *binding).second)
      return false;
    Kind kind = type.op == Op::TypeImage     ? Kind::Texture
                : type.op == Op::TypeSampler ? Kind::Sampler
                                             : Kind::TextureAndSampler;
    if (type.op == Op::TypeStruct) {
      const bool is_storage = storage == StorageClass::StorageBuffer ||
                              facts_.decoration(type.result, Decoration::BufferBlock);
      kind = is_storage ? Kind::Storage : Kind::Uniform;
      find_integers(type, 0, integers);
    } else if (type.op != Op::TypeSampler) {
      const Instruction& image = type.op == Op::TypeImage ? type : facts_.def(type.word(2));
      if (facts_.def(image.word(2)).op != Op::TypeFloat) return false;
    }
    for (uint32_t i = 0; i < count; ++i)
      add_buffer(kind, set, *binding, type.op == Op::TypeStruct ? kBufferWords : kTextureWords,
                 integers);
    return true;
  }

  const binary::ParsedModule& module_;
  const ModuleFacts facts_;
  const uint64_t seed_;
  std::set<std::pair<uint32_t, uint32_t>> bindings_ = {{0, kStageBinding}};
  Harness harness_;
};

}  // namespace

std::optional<Harness> make_harness(const binary::ParsedModule& module, uint64_t seed) {
  return HarnessMaker(module, seed).run();
}

bool Harness::differ(const lavapipe::Contents& a, const lavapipe::Contents& b) const {
  for (size_t buffer = 0; buffer < a.size(); ++buffer) {
    if (dispatch.buffers[buffer].kind != Kind::Storage) continue;
    for (size_t i = 0; i < a[buffer].size(); ++i) {
      if (a[buffer][i] == b[buffer][i]) continue;
      if (integers[buffer].contains(i)) return true;
      const auto x = std::bit_cast<float>(a[buffer][i]), y = std::bit_cast<float>(b[buffer][i]);
      if (std::isnan(x) && std::isnan(y)) continue;
      if (!std::isfinite(x) || !std::isfinite(y)) return true;
      if (std::fabs(x - y) > 1e-3f * std::max(std::fabs(x), std::fabs(y))) return true;
    }
  }
  return false;
}

}  // namespace spry::test
