#include "differential/inputs.hpp"

namespace spry::differential {
namespace {

using generator::Resource;
using interp::Format;
using interp::Space;

constexpr uint32_t kInvocations = 4;

uint32_t address_of(const Resource& physical) { return (physical.binding + 1) << 20; }

/// Calls `visit(resource, word, key, offset)` for each word that the interpreter keeps in memory,
/// with the indices of the resource and of the word. docs/verify.md gives the places.
template <class Visit>
void for_each_word(const std::vector<Resource>& resources, Visit visit) {
  std::map<uint32_t, uint32_t> elements;
  for (size_t index = 0; index < resources.size(); ++index) {
    const Resource& resource = resources[index];
    const auto at = [&](uint32_t word, interp::Key key, uint64_t offset) {
      visit(index, word, key, offset);
    };
    interp::Key key = interp::binding(0, resource.binding);
    for (uint32_t word = 0; word < resource.words.size(); ++word) {
      const uint32_t byte = 4 * word, texel = word / 4, side = generator::kImageSide;
      switch (resource.kind) {
        case Resource::Kind::Storage:
        case Resource::Kind::Uniform:
        case Resource::Kind::StorageImage:
          if (word == 0) key.element = elements[resource.binding]++;
          at(word, key,
             resource.kind != Resource::Kind::StorageImage
                 ? byte
                 : 32 * (texel % side + 1024 * (texel / side)) + byte % 16);
          break;
        case Resource::Kind::PushConstants: at(word, {Space::PushConstant}, byte); break;
        case Resource::Kind::Physical:
          at(word, {Space::Device}, address_of(resource) + byte);
          break;
        case Resource::Kind::StageInput: at(word, {Space::Input, 0, 0, texel}, byte % 16); break;
        case Resource::Kind::StageOutput: at(word, {Space::Output, 0, 0, texel}, byte % 16); break;
        default: break;
      }
    }
  }
}

/// What the pipeline gives to vertices and to fragments.
void add_stage_inputs(interp::Memory& memory) {
  const auto set = [&](interp::Key key, uint64_t lane, double value) {
    memory[key].write(4 * lane, Format::F32,
                      interp::known(interp::encode_float(Format::F32, value)));
  };
  for (uint32_t i = 0; i < kInvocations; ++i) {
    memory[{Space::InputBuiltIn, uint32_t(BuiltIn::VertexIndex), 0, i}].write(0, Format::U32,
                                                                              interp::known(i));
    for (uint32_t axis = 0; axis < 2; ++axis) {
      const double centre = (i >> axis & 1) + 0.5;
      set({Space::InputBuiltIn, uint32_t(BuiltIn::FragCoord), 0, i}, axis, centre);
      set({Space::Input, 1, 0, i}, axis, 2 * centre);
    }
  }
}

test::lavapipe::Buffer::Kind driver_kind(Resource::Kind kind) {
  using Kind = test::lavapipe::Buffer::Kind;
  switch (kind) {
    case Resource::Kind::Storage: return Kind::Storage;
    case Resource::Kind::Uniform: return Kind::Uniform;
    case Resource::Kind::StorageImage: return Kind::StorageImage;
    case Resource::Kind::Texture: return Kind::Texture;
    case Resource::Kind::Sampler: return Kind::Sampler;
    case Resource::Kind::TextureAndSampler: return Kind::TextureAndSampler;
    case Resource::Kind::StageInput: return Kind::StageInput;
    case Resource::Kind::StageOutput: return Kind::StageOutput;
    default: return Kind::Unbound;
  }
}

}  // namespace

interp::Inputs for_interpreter(const generator::Inputs& given, uint64_t step_limit) {
  interp::Inputs inputs;
  inputs.step_limit = step_limit;
  inputs.specialization = given.specialization;
  for_each_word(
      given.resources, [&](size_t index, uint32_t word, interp::Key key, uint64_t offset) {
        if (key.is_output()) return;
        interp::Buffer& buffer = inputs.memory[key];
        buffer.write(offset, Format::U32, interp::known(given.resources[index].words[word]));
        buffer.size = offset + 4;
      });
  for (const Resource& resource : given.resources) {
    if (resource.kind == Resource::Kind::StageInput) add_stage_inputs(inputs.memory);
    if (resource.kind != Resource::Kind::Physical) continue;
    inputs.memory[{Space::PushConstant}].write(uint64_t{8} * resource.binding, Format::U64,
                                               interp::known(address_of(resource)));
  }
  return inputs;
}

test::lavapipe::Dispatch for_driver(const generator::Inputs& given) {
  test::lavapipe::Dispatch dispatch = {.specialization = given.specialization};
  for (const auto& [binding, kind, words] : given.resources) {
    dispatch.buffers.push_back({binding, words, 0, driver_kind(kind)});
    if (kind == Resource::Kind::Physical) dispatch.buffers.back().address_at = 2 * binding;
    if (kind == Resource::Kind::PushConstants) dispatch.push_constants = words;
  }
  return dispatch;
}

test::lavapipe::Contents contents_after(const generator::Inputs& given,
                                        const interp::Memory& memory) {
  test::lavapipe::Contents contents;
  for (const Resource& resource : given.resources) contents.push_back(resource.words);
  for_each_word(given.resources,
                [&](size_t index, uint32_t word, interp::Key key, uint64_t offset) {
                  const auto found = memory.find(key);
                  if (found == memory.end()) return;
                  const interp::Cell cell = found->second.read(offset, Format::U32);
                  if (cell.flags & interp::kWritten)
                    contents[index][word] = static_cast<uint32_t>(cell.bits);
                });
  return contents;
}

}  // namespace spry::differential
