// spry::Reflector beside SPIRV-Cross's library.
#ifdef SPRY_PEER_CROSS
#include <spirv_cross/spirv_cross_c.h>

#include <set>

#include "harness.hpp"
#include "spry/reflection.hpp"

namespace spry::bench {
namespace {

struct ReflectSettings : Settings {
  bool json = false;
};

/// Asks SPIRV-Cross what a host would, to learn what spry reports. The answers are dropped, and the
/// library has none for accesses, formats, workgroup memory or Vulkan's features.
class CrossQueries {
 public:
  explicit CrossQueries(spvc_compiler compiler) : compiler_(compiler) {}

  bool ask() {
    spvc_resources all = nullptr;
    const spvc_entry_point* entry_points = nullptr;
    size_t count = 0;
    if (spvc_compiler_create_shader_resources(compiler_, &all) != SPVC_SUCCESS ||
        spvc_compiler_get_entry_points(compiler_, &entry_points, &count) != SPVC_SUCCESS)
      return false;
    for (int kind = SPVC_RESOURCE_TYPE_UNIFORM_BUFFER;
         kind <= SPVC_RESOURCE_TYPE_SHADER_RECORD_BUFFER; ++kind) {
      for (const spvc_reflected_resource& resource : list(all, spvc_resource_type(kind)))
        ask_resource(resource, spvc_resource_type(kind));
    }
    for (const spvc_entry_point& entry : std::span(entry_points, count)) {
      if (!ask_entry_point(entry)) return false;
    }
    const spvc_specialization_constant* constants = nullptr;
    spvc_compiler_get_specialization_constants(compiler_, &constants, &count);
    for (const spvc_specialization_constant& each : std::span(constants, count)) {
      const spvc_constant constant = spvc_compiler_get_constant_handle(compiler_, each.id);
      spvc_compiler_get_name(compiler_, each.id);
      spvc_constant_get_scalar_u32(constant, 0, 0);
      ask_type(spvc_constant_get_type(constant), false);
    }
    const SpvCapability* capabilities = nullptr;
    const char** extensions = nullptr;
    spvc_compiler_get_declared_capabilities(compiler_, &capabilities, &count);
    spvc_compiler_get_declared_extensions(compiler_, &extensions, &count);
    return true;
  }

 private:
  static std::span<const spvc_reflected_resource> list(spvc_resources resources,
                                                       spvc_resource_type kind) {
    const spvc_reflected_resource* items = nullptr;
    size_t count = 0;
    // One kind in the range, the ray query, has no list.
    if (kind != SPVC_RESOURCE_TYPE_RAY_QUERY)
      spvc_resources_get_resource_list_for_type(resources, kind, &items, &count);
    return {items, count};
  }

  bool ask_entry_point(const spvc_entry_point& entry) {
    const SpvExecutionMode* modes = nullptr;
    size_t count = 0;
    spvc_compiler_set_entry_point(compiler_, entry.name, entry.execution_model);
    spvc_compiler_get_execution_modes(compiler_, &modes, &count);
    for (const SpvExecutionMode mode : std::span(modes, count)) {
      for (unsigned i = 0; i < (mode == SpvExecutionModeLocalSize ? 3 : 1); ++i)
        spvc_compiler_get_execution_mode_argument_by_index(compiler_, mode, i);
    }
    // The C API's set is opaque, so this is the way to see what is in it.
    spvc_set used = nullptr;
    spvc_resources resources = nullptr;
    return spvc_compiler_get_active_interface_variables(compiler_, &used) == SPVC_SUCCESS &&
           spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources,
                                                                      used) == SPVC_SUCCESS;
  }

  void ask_resource(const spvc_reflected_resource& resource, spvc_resource_type kind) {
    const bool is_bound =
        kind != SPVC_RESOURCE_TYPE_STAGE_INPUT && kind != SPVC_RESOURCE_TYPE_STAGE_OUTPUT;
    spvc_compiler_get_decoration(compiler_, resource.id,
                                 is_bound ? SpvDecorationDescriptorSet : SpvDecorationLocation);
    spvc_compiler_get_decoration(compiler_, resource.id,
                                 is_bound ? SpvDecorationBinding : SpvDecorationComponent);
    ask_type(resource.type_id, is_bound);
  }

  /// Each type once, as in spry's table.
  void ask_type(spvc_type_id id, bool has_layout) {
    if (!seen_.insert(id).second) return;
    const spvc_type type = spvc_compiler_get_type_handle(compiler_, id);
    for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(type); ++i)
      spvc_type_get_array_dimension(type, i);
    if (spvc_type_get_basetype(type) != SPVC_BASETYPE_STRUCT) return;
    const spvc_type_id base = spvc_type_get_base_type_id(type);
    if (base != id) return ask_type(base, has_layout);
    size_t size = 0;
    unsigned number = 0;
    spvc_compiler_get_name(compiler_, id);
    if (has_layout) spvc_compiler_get_declared_struct_size(compiler_, type, &size);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); ++i) {
      const spvc_type_id member_id = spvc_type_get_member_type(type, i);
      const spvc_type member = spvc_compiler_get_type_handle(compiler_, member_id);
      spvc_compiler_get_member_name(compiler_, id, i);
      ask_type(member_id, has_layout);
      if (!has_layout) continue;
      spvc_compiler_type_struct_member_offset(compiler_, type, i, &number);
      spvc_compiler_get_declared_struct_member_size(compiler_, type, i, &size);
      // To ask for a stride that is not there would cost the peer an exception.
      if (spvc_compiler_has_decoration(compiler_, member_id, SpvDecorationArrayStride))
        spvc_compiler_type_struct_member_array_stride(compiler_, type, i, &number);
      if (spvc_type_get_columns(member) == 1) continue;
      spvc_compiler_get_member_decoration(compiler_, id, i, SpvDecorationMatrixStride);
      spvc_compiler_has_member_decoration(compiler_, id, i, SpvDecorationRowMajor);
    }
  }

  spvc_compiler compiler_;
  std::set<spvc_type_id> seen_;
};

Output cross_reflect(spvc_context context, peer::Words words, bool json) {
  spvc_parsed_ir module = nullptr;
  spvc_compiler compiler = nullptr;
  const char* text = nullptr;
  const bool done =
      spvc_context_parse_spirv(context, words.data(), words.size(), &module) == SPVC_SUCCESS &&
      spvc_context_create_compiler(context, json ? SPVC_BACKEND_JSON : SPVC_BACKEND_NONE, module,
                                   SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) == SPVC_SUCCESS &&
      (json ? spvc_compiler_compile(compiler, &text) == SPVC_SUCCESS
            : CrossQueries(compiler).ask());
  spvc_context_release_allocations(context);
  return done ? Output(std::vector<uint32_t>())
              : Error{spvc_context_get_last_error_string(context)};
}

bool measure_reflection(const ReflectSettings& settings, const Set& set) {
  Reflector reflector;
  spvc_context context = nullptr;
  if (spvc_context_create(&context) != SPVC_SUCCESS) return false;
  const Race::Side spry = [&](peer::Words words) -> Output {
    const Result<Reflection> module = reflector.run(words);
    if (module && settings.json && module->to_json().empty()) return Error{"there is no JSON"};
    return verdict(module);
  };
  const Race::Side peer = [&](peer::Words words) {
    return cross_reflect(context, words, settings.json);
  };
  Race race(settings);
  for (const std::string& name : set.names) {
    const Module module = set.load(name);
    race.run(
        module, [&] { return spry(module.words); }, [&] { return peer(module.words); });
  }
  race.run_passes(set, spry, peer);
  spvc_context_destroy(context);
  return race.report(set, settings.json ? "reflect --json" : "reflect");
}

cli::Command reflect_subject() {
  const auto settings = std::make_shared<ReflectSettings>();
  std::vector<cli::Option> options = settings->options();
  options.push_back({"--json", "", "Have both sides write JSON", &settings->json});
  return {"reflect",
          "spry's reflection beside SPIRV-Cross's",
          {"spry_bench reflect corpus/piglit"},
          options,
          [settings] {
            return for_each_set(*settings,
                                [&](const Set& set) { return measure_reflection(*settings, set); });
          }};
}

const Registration reflect_registration(reflect_subject);

}  // namespace
}  // namespace spry::bench
#endif
