// Prepared modules and their variants.
#include <algorithm>

#include "capi/context.hpp"

using namespace spry::capi;

namespace {

bool has_data(const spry_known_bytes* known, size_t count) {
  const auto is_set = [](const spry_known_bytes& each) { return each.data || each.size == 0; };
  return known ? std::all_of(known, known + count, is_set) : count == 0;
}

}  // namespace

struct spry_prepared {
  explicit spry_prepared(spry::PreparedModule prepared) : module(std::move(prepared)) {
    type_names.reserve(module.constants().size());  // `constants` points into them
    for (const spry::SpecConstant& constant : module.constants()) {
      constants.push_back({constant.id, constant.name.c_str(),
                           type_names.emplace_back(constant.type_name()).c_str(),
                           constant.width / 8, constant.default_bits});
    }
  }

  spry::PreparedModule module;
  std::vector<std::string> type_names;
  std::vector<spry_spec_constant> constants;
};

spry_status spry_prepare(spry_context* context, spry_words input, spry_prepared** output) {
  return guard(context, is_there(input) && output, [&] {
    auto module = spry::PreparedModule::prepare({input.data, input.count});
    if (!module) return context->fail(module.error());
    *output = new spry_prepared(std::move(*module));
    return SPRY_SUCCESS;
  });
}

void spry_prepared_destroy(spry_prepared* prepared) { delete prepared; }

const spry_spec_constant* spry_prepared_constant(const spry_prepared* prepared, size_t index) {
  return prepared && index < prepared->constants.size() ? &prepared->constants[index] : nullptr;
}

spry_status spry_specialize(spry_context* context, const char* flags, const spry_prepared* prepared,
                            const spry_spec_info* values, spry_words* output) {
  return spry_specialize_known(context, flags, prepared, values, nullptr, 0, output);
}

spry_status spry_specialize_known(spry_context* context, const char* flags,
                                  const spry_prepared* prepared, const spry_spec_info* values,
                                  const spry_known_bytes* known, size_t known_count,
                                  spry_words* output) {
  static_assert(spry::KnownBytes::kPushConstants == SPRY_PUSH_CONSTANTS);
  const spry::SpecInfo info = info_of(values);
  const bool complete = prepared && is_there(info) && has_data(known, known_count) && output;
  return with_tool(context, &Tools::specializer, flags, complete, [&](auto& specializer) {
    Tools& kept = context->tools;
    kept.known.clear();
    for (const auto& [set, binding, offset, size, data] : std::span(known, known_count))
      kept.known.push_back({set, binding, offset, {static_cast<const std::byte*>(data), size}});
    // Two buffers are written by turns: a warm run allocates nothing, and a failure spoils nothing.
    const auto done =
        specializer.run(prepared->module, {.info = info, .known = kept.known}, kept.spare);
    if (!done) return context->fail(done.error());
    return context->give(std::exchange(kept.spare, std::move(context->words)), *output);
  });
}
