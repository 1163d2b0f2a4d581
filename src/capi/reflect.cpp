// Reflections, as plain structures and as JSON.
#include "capi/context.hpp"

using namespace spry::capi;

struct spry_reflection {
  using Variables = std::vector<spry_interface_variable>;

  struct Stage {
    spry_entry_point summary;
    std::vector<uint32_t> bindings;
    Variables inputs;
    Variables outputs;
  };

  explicit spry_reflection(spry::Reflection reflected) : module(std::move(reflected)) {
    for (const spry::Reflection::Binding& each : module.bindings) {
      const uint64_t size =
          each.type < module.types.size() ? module.types[each.type].size.value : 0;
      bindings.push_back({each.set, each.binding, each.name.c_str(), uint32_t(each.descriptor_type),
                          uint32_t(each.count.value), each.stages,
                          each.image ? each.image->format : 0, size, each.access.read,
                          each.access.written});
    }
    stages.reserve(module.entry_points.size());
    for (const spry::Reflection::EntryPoint& entry : module.entry_points) add(entry);
  }

  void add(const spry::Reflection::EntryPoint& entry) {
    Stage& stage =
        stages.emplace_back(Stage{{}, {}, located(entry.inputs), located(entry.outputs)});
    for (const spry::Reflection::Use& use : entry.bindings) stage.bindings.push_back(use.index);
    const auto range = entry.push_constants.value_or(spry::Reflection::PushConstantRange());
    stage.summary = {entry.name.c_str(),          entry.stage,          {},
                     entry.workgroup_bytes.value, range.offset,         range.size,
                     stage.bindings.data(),       stage.bindings.size()};
    for (size_t i = 0; entry.local_size && i < 3; ++i)
      stage.summary.local_size[i] = uint32_t((*entry.local_size)[i].value);
  }

  static Variables located(const std::vector<spry::Reflection::Variable>& variables) {
    Variables kept;
    for (const spry::Reflection::Variable& each : variables) {
      if (!each.location) continue;
      kept.push_back({each.name.c_str(), *each.location, each.component,
                      uint32_t(each.locations.value), each.format});
    }
    return kept;
  }

  template <class T>
  static const T* at(const std::vector<T>& items, size_t index) {
    return index < items.size() ? &items[index] : nullptr;
  }
  static const Stage* stage(const spry_reflection* reflection, size_t index) {
    return reflection ? at(reflection->stages, index) : nullptr;
  }

  spry::Reflection module;
  std::vector<spry_binding> bindings;
  std::vector<Stage> stages;
};

spry_status spry_reflect(spry_context* context, const char* flags, spry_words input,
                         const spry_spec_info* values, spry_reflection** output) {
  const spry::SpecInfo info = info_of(values);
  const bool complete = is_there(input) && is_there(info) && output;
  return with_tool(context, &Tools::reflector, flags, complete, [&](auto& reflector) {
    auto module = reflector.run({input.data, input.count}, {.info = info});
    if (!module) return context->fail(module.error());
    *output = new spry_reflection(std::move(*module));
    return SPRY_SUCCESS;
  });
}

void spry_reflection_destroy(spry_reflection* reflection) { delete reflection; }

const spry_binding* spry_reflection_binding(const spry_reflection* reflection, size_t index) {
  return reflection ? spry_reflection::at(reflection->bindings, index) : nullptr;
}

const spry_entry_point* spry_reflection_entry_point(const spry_reflection* reflection,
                                                    size_t index) {
  const auto* stage = spry_reflection::stage(reflection, index);
  return stage ? &stage->summary : nullptr;
}

const spry_interface_variable* spry_reflection_input(const spry_reflection* reflection,
                                                     size_t entry_point, size_t index) {
  const auto* stage = spry_reflection::stage(reflection, entry_point);
  return stage ? spry_reflection::at(stage->inputs, index) : nullptr;
}

const spry_interface_variable* spry_reflection_output(const spry_reflection* reflection,
                                                      size_t entry_point, size_t index) {
  const auto* stage = spry_reflection::stage(reflection, entry_point);
  return stage ? spry_reflection::at(stage->outputs, index) : nullptr;
}

spry_status spry_reflection_json(spry_context* context, const spry_reflection* reflection,
                                 spry_text* output) {
  return guard(context, reflection && output,
               [&] { return context->give(reflection->module.to_json(), *output); });
}
