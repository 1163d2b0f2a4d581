// Running and comparing modules.
#include "spry/verify.hpp"

#include "capi/context.hpp"

using namespace spry::capi;

static_assert(int(spry::RunStatus::Invalid) == SPRY_RUN_INVALID &&
              int(spry::Verdict::Undecided) == SPRY_VERDICT_UNDECIDED);

namespace {

spry_status refuse(spry_context* context, const spry::Error& error) {
  const bool is_argument = error.code == spry::ErrorCode::Argument;
  return context->fail(error, is_argument ? SPRY_BAD_ARGUMENT : SPRY_BAD_INPUT);
}

}  // namespace

spry_status spry_run(spry_context* context, const char* flags, spry_words input,
                     spry_run_status* status, spry_text* output) {
  return guard(context, is_there(input) && status && output, [&] {
    const auto options = spry::options_from_flags<spry::RunOptions>(flags ? flags : "");
    const auto result = options ? run_module({input.data, input.count}, *options) : options.error();
    if (!result) return refuse(context, result.error());
    std::string text = result->to_string();
    if (!result->reason.empty()) text += result->reason + '\n';
    *status = spry_run_status(result->status);
    return context->give(std::move(text), *output);
  });
}

spry_status spry_verify(spry_context* context, const char* flags, spry_words before,
                        spry_words after, spry_verdict* verdict, spry_text* report) {
  return guard(context, is_there(before) && is_there(after) && verdict && report, [&] {
    const auto options = spry::options_from_flags<spry::VerifyOptions>(flags ? flags : "");
    const auto result =
        options ? verify({before.data, before.count}, {after.data, after.count}, *options)
                : options.error();
    if (!result) return refuse(context, result.error());
    std::string text = result->report;
    if (result->inputs) text += "flags: " + result->inputs->to_flags() + '\n';
    *verdict = spry_verdict(result->verdict);
    return context->give(std::move(text), *report);
  });
}
