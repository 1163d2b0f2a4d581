// The reducer, with a C function as its test.
#include "capi/context.hpp"
#include "spry/reducer.hpp"

using namespace spry::capi;

spry_status spry_reduce(spry_context* context, const char* flags, spry_words input,
                        spry_reduce_test test, void* user, spry_words* output) {
  return guard(context, is_there(input) && test && output, [&] {
    // Nothing of the context is in use while `test` runs, so it may call the other functions.
    const auto options = spry::options_from_flags<spry::ReducerOptions>(flags ? flags : "");
    if (!options) return context->fail(options.error(), SPRY_BAD_ARGUMENT);
    const spry::BatchTest one_by_one =
        [&](auto modules) -> spry::Result<std::vector<spry::Finding>> {
      const int answer = test(user, {modules[0].data(), modules[0].size()});
      if (answer < 0) return spry::Error{"the test ended the reduction"};
      return std::vector<spry::Finding>{{answer ? "" : "the test refuses it"}};
    };
    auto reduced = spry::reduce_module({input.data, input.count}, one_by_one, *options);
    context->clear_messages();
    return context->give(std::move(reduced), *output);
  });
}
