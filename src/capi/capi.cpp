// The only part of spry's libraries that is built with exceptions, so that it can stop the standard
// library's std::bad_alloc from reaching C.
#include <algorithm>
#include <cstring>
#include <new>
#include <optional>
#include <utility>

#include "capi/flags.hpp"
#include "spry/spry.h"

namespace spry::capi {
namespace {

/// A tool that is made again only when its flags change, and so keeps its memory.
template <class Tool, class Options>
class Cached {
 public:
  Result<Tool*> get(const char* flags) {
    const std::string_view wanted = flags ? flags : "";
    if (!tool_ || wanted != flags_) {
      Options options;
      if (auto parsed = parse_flags(wanted, options); !parsed) return parsed.error();
      tool_.emplace(std::move(options));
      flags_ = wanted;
    }
    return &*tool_;
  }

 private:
  std::string flags_;
  std::optional<Tool> tool_;
};

struct Tools {
  Cached<Optimizer, OptimizerOptions> optimizer;
  Cached<Specializer, SpecializerOptions> specializer;
  Cached<Validator, ValidatorOptions> validator;
  Cached<Assembler, AssemblerOptions> assembler;
  Cached<Disassembler, DisassemblerOptions> disassembler;
};

class Context {
 public:
  const char* error() const { return out_of_memory_ ? "out of memory" : error_.c_str(); }

  /// Calls `work()` if the caller's pointers are `complete`.
  template <class Work>
  spry_status guard(bool complete, Work work) noexcept {
    try {
      error_.clear();
      out_of_memory_ = false;
      return complete ? work() : fail(SPRY_BAD_ARGUMENT, "an input or output pointer is null");
    } catch (...) {
      tools_ = {};  // one of them stopped half way
      out_of_memory_ = true;
      return SPRY_OUT_OF_MEMORY;
    }
  }

  /// Likewise, with the tool that `flags` describe as the argument of `work`.
  template <class Slot, class Work>
  spry_status run(Slot Tools::*slot, const char* flags, bool complete, Work work) noexcept {
    return guard(complete, [&] {
      const auto tool = (tools_.*slot).get(flags);
      return tool ? work(**tool) : fail(SPRY_BAD_ARGUMENT, tool.error().message);
    });
  }

  /// Writes to two buffers by turns: a warm run allocates nothing, and a failure spoils nothing.
  spry_status specialize(Specializer& specializer, const PreparedModule& module,
                         const SpecInfo& info, std::span<const spry_known_bytes> known,
                         spry_words& output) {
    known_.clear();
    for (const auto& [set, binding, offset, size, data] : known)
      known_.push_back({set, binding, offset, {static_cast<const std::byte*>(data), size}});
    const Result<void> done = specializer.run(module, {.info = info, .known = known_}, spare_);
    if (!done) return fail(SPRY_BAD_INPUT, done.error().to_string());
    return give(std::exchange(spare_, std::move(words_)), output);
  }

  spry_status give(Result<std::vector<uint32_t>> words, spry_words& output) {
    if (!words) return fail(SPRY_BAD_INPUT, words.error().to_string());
    words_ = std::move(*words);
    output = {words_.data(), words_.size()};
    return SPRY_SUCCESS;
  }

  spry_status give(Result<std::string> text, spry_text& output) {
    if (!text) return fail(SPRY_BAD_INPUT, text.error().to_string());
    text_ = std::move(*text);
    output = {text_.c_str(), text_.size()};
    return SPRY_SUCCESS;
  }

  spry_status fail(spry_status status, std::string message) {
    error_ = std::move(message);
    return status;
  }

 private:
  Tools tools_;
  std::vector<uint32_t> words_;
  std::vector<uint32_t> spare_;
  std::vector<KnownBytes> known_;
  std::string text_;
  std::string error_;
  bool out_of_memory_ = false;
};

bool is_there(spry_words words) { return words.data || words.count == 0; }
bool is_there(spry_text text) { return text.data || text.size == 0; }
bool is_there(const SpecInfo& info) {
  return (info.entries || info.entry_count == 0) && (info.data || info.data_size == 0);
}
bool is_there(const spry_known_bytes* known, size_t count) {
  const auto has_data = [](const spry_known_bytes& each) { return each.data || each.size == 0; };
  return known ? std::all_of(known, known + count, has_data) : count == 0;
}

}  // namespace
}  // namespace spry::capi

struct spry_context : spry::capi::Context {};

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

using spry::capi::is_there;
using spry::capi::Tools;

const char* spry_version() { return SPRY_VERSION; }

spry_context* spry_context_create() { return new (std::nothrow) spry_context; }

void spry_context_destroy(spry_context* context) { delete context; }

const char* spry_context_error(const spry_context* context) {
  return context ? context->error() : "the context is null";
}

spry_status spry_optimize(spry_context* context, const char* flags, spry_words input,
                          spry_words* output) {
  if (!context) return SPRY_BAD_ARGUMENT;
  return context->run(&Tools::optimizer, flags, is_there(input) && output, [&](auto& optimizer) {
    return context->give(optimizer.run({input.data, input.count}), *output);
  });
}

spry_status spry_validate(spry_context* context, const char* flags, spry_words input) {
  if (!context) return SPRY_BAD_ARGUMENT;
  return context->run(&Tools::validator, flags, is_there(input), [&](auto& validator) {
    const spry::Validation validation = validator.run({input.data, input.count});
    return validation ? SPRY_SUCCESS : context->fail(SPRY_BAD_INPUT, validation.to_string());
  });
}

spry_status spry_assemble(spry_context* context, const char* flags, spry_text input,
                          spry_words* output) {
  if (!context) return SPRY_BAD_ARGUMENT;
  return context->run(&Tools::assembler, flags, is_there(input) && output, [&](auto& assembler) {
    return context->give(assembler.run({input.data, input.size}), *output);
  });
}

spry_status spry_disassemble(spry_context* context, const char* flags, spry_words input,
                             spry_text* output) {
  if (!context) return SPRY_BAD_ARGUMENT;
  return context->run(&Tools::disassembler, flags, is_there(input) && output, [&](auto& printer) {
    return context->give(printer.run({input.data, input.count}), *output);
  });
}

spry_status spry_prepare(spry_context* context, spry_words input, spry_prepared** output) {
  if (!context) return SPRY_BAD_ARGUMENT;
  return context->guard(is_there(input) && output, [&] {
    auto module = spry::PreparedModule::prepare({input.data, input.count});
    if (!module) return context->fail(SPRY_BAD_INPUT, module.error().to_string());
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
  if (!context) return SPRY_BAD_ARGUMENT;
  static_assert(sizeof(spry::SpecInfo) == sizeof(spry_spec_info) &&
                sizeof(spry::SpecMapEntry) == sizeof(spry_spec_entry) &&
                spry::KnownBytes::kPushConstants == SPRY_PUSH_CONSTANTS);
  spry::SpecInfo info;
  if (values)
    std::memcpy(static_cast<void*>(&info), values, sizeof info);  // it may be Vulkan's type
  const bool complete = prepared && is_there(info) && is_there(known, known_count) && output;
  return context->run(&Tools::specializer, flags, complete, [&](auto& specializer) {
    return context->specialize(specializer, prepared->module, info, {known, known_count}, *output);
  });
}
