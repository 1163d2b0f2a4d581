// What every function of the C interface shares: the kept tools, the results and the last error.
// This folder is the only part of spry's libraries that is built with exceptions, so that it can
// stop the standard library's std::bad_alloc from reaching C.
#pragma once

#include <cstring>
#include <optional>
#include <type_traits>
#include <utility>

#include "spry/options.hpp"
#include "spry/reflection.hpp"
#include "spry/specializer.hpp"
#include "spry/spry.h"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry::capi {

/// A tool that is made again only when its flags change, and so keeps its memory.
template <class Tool, class Options>
class Cached {
 public:
  Result<Tool*> get(const char* flags, std::string& warnings) {
    const std::string_view wanted = flags ? flags : "";
    if (!tool_ || wanted != flags_) {
      Result<Options> options = options_from_flags<Options>(wanted);
      if (!options) return options.error();
      if constexpr (std::is_same_v<Tool, Optimizer>)
        options->on_warning = [&warnings](std::string_view line) { warnings.append(line) += '\n'; };
      tool_.emplace(std::move(*options));
      flags_ = wanted;
    }
    return &*tool_;
  }

 private:
  std::string flags_;
  std::optional<Tool> tool_;
};

/// All that a context keeps only to be quicker the next time.
struct Tools {
  Cached<Optimizer, OptimizerOptions> optimizer;
  Cached<Specializer, SpecializerOptions> specializer;
  Cached<Reflector, ReflectorOptions> reflector;
  Cached<Validator, ValidatorOptions> validator;
  Cached<Assembler, AssemblerOptions> assembler;
  Cached<Disassembler, DisassemblerOptions> disassembler;
  std::vector<KnownBytes> known;
  std::vector<uint32_t> spare;
};

inline bool is_there(spry_words words) { return words.data || words.count == 0; }
inline bool is_there(spry_text text) { return text.data || text.size == 0; }
inline bool is_there(const SpecInfo& info) {
  return (info.entries || info.entry_count == 0) && (info.data || info.data_size == 0);
}

/// `values` may be null, or of Vulkan's type.
inline SpecInfo info_of(const spry_spec_info* values) {
  static_assert(sizeof(SpecInfo) == sizeof(spry_spec_info) &&
                sizeof(SpecMapEntry) == sizeof(spry_spec_entry));
  SpecInfo info;
  if (values) std::memcpy(static_cast<void*>(&info), values, sizeof info);
  return info;
}

}  // namespace spry::capi

struct spry_context {
  /// Fails with the error, or keeps the value and points `output` at it.
  spry_status give(spry::Result<std::vector<uint32_t>> result, spry_words& output);
  spry_status give(spry::Result<std::string> result, spry_text& output);

  /// `shown` is the message, if that should say more than `error.to_string()`.
  spry_status fail(const spry::Error& error, spry_status status = SPRY_BAD_INPUT,
                   std::string shown = {});
  void clear_messages() {
    details.reset();
    message.clear();
    warnings.clear();
  }

  spry::capi::Tools tools;
  std::vector<uint32_t> words;
  std::vector<std::vector<uint32_t>> stages;
  std::string text;
  std::optional<spry_error> details;  // of the last call
  std::string reason;                 // what `details` points at
  std::string message;                // with the place; empty if memory ran out
  std::string warnings;               // of the last call, a line each
};

namespace spry::capi {

/// The body of a C function: calls `work()` if the caller's pointers are `complete`.
template <class Work>
spry_status guard(spry_context* context, bool complete, Work work) noexcept {
  if (!context) return SPRY_BAD_ARGUMENT;
  try {
    context->clear_messages();
    if (complete) return work();
    return context->fail({"an input or output pointer is null"}, SPRY_BAD_ARGUMENT);
  } catch (...) {
    context->tools = {};  // one of them stopped half way
    context->message.clear();
    context->details = {SPRY_ERROR_LIMIT, "out of memory", SPRY_NO_OFFSET, 0, 0, 0};
    return SPRY_OUT_OF_MEMORY;
  }
}

/// Likewise, with the tool that `flags` describe as the argument of `work`.
template <class Slot, class Work>
spry_status with_tool(spry_context* context, Slot Tools::*slot, const char* flags, bool complete,
                      Work work) noexcept {
  return guard(context, complete, [&] {
    const auto tool = (context->tools.*slot).get(flags, context->warnings);
    return tool ? work(**tool) : context->fail(tool.error(), SPRY_BAD_ARGUMENT);
  });
}

}  // namespace spry::capi
