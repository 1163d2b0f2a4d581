// The functions that run one tool on one module or text.
#include "capi/context.hpp"

using namespace spry::capi;

spry_status spry_optimize(spry_context* context, const char* flags, spry_words input,
                          spry_words* output) {
  return with_tool(context, &Tools::optimizer, flags, is_there(input) && output,
                   [&](auto& optimizer) {
                     return context->give(optimizer.run({input.data, input.count}), *output);
                   });
}

spry_status spry_validate(spry_context* context, const char* flags, spry_words input) {
  return with_tool(context, &Tools::validator, flags, is_there(input), [&](auto& validator) {
    const spry::Validation validation = validator.run({input.data, input.count});
    for (const std::string& warning : validation.warnings) context->warnings += warning + '\n';
    if (validation) return SPRY_SUCCESS;
    context->fail(validation.error(), SPRY_BAD_INPUT, validation.to_string());
    context->details->strict = validation.error().strict;
    return SPRY_BAD_INPUT;
  });
}

spry_status spry_assemble(spry_context* context, const char* flags, spry_text input,
                          spry_words* output) {
  return with_tool(context, &Tools::assembler, flags, is_there(input) && output,
                   [&](auto& assembler) {
                     return context->give(assembler.run({input.data, input.size}), *output);
                   });
}

spry_status spry_disassemble(spry_context* context, const char* flags, spry_words input,
                             spry_text* output) {
  return with_tool(context, &Tools::disassembler, flags, is_there(input) && output,
                   [&](auto& printer) {
                     return context->give(printer.run({input.data, input.count}), *output);
                   });
}
