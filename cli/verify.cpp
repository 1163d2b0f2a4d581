#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "inputs.hpp"

namespace spry::cli {
namespace {

struct VerifyArguments {
  std::string before;
  std::string after;
  std::string save_input;
  InputArguments inputs;
};

/// The inputs of a difference go to `path`, or into the report if that is empty or fails.
std::string report_and_save(const Verification& verification, const std::string& path) {
  if (!verification.inputs || path.empty()) return full_report(verification);
  const Result<void> written = write_file(path, to_json(*verification.inputs));
  if (written)
    return verification.report + "to reproduce it: spry run MODULE --input " + path + '\n';
  fail(written.error().message);
  return full_report(verification);
}

ExitStatus run(const VerifyArguments& arguments) {
  const auto before = load_runnable(arguments.before, arguments.inputs);
  if (!before) return fail(before.error().message);
  const auto after = load_runnable(arguments.after, arguments.inputs);
  if (!after) return fail(after.error().message);
  VerifyOptions options;
  if (const ExitStatus status =
          read_inputs(arguments.inputs, *before, options.inputs, flags_of(options)))
    return status;
  const Result<Verification> verification = verify(*before, *after, options);
  if (!verification) return fail(verification.error().message, kUsage);

  const Result<void> written =
      write_file("-", report_and_save(*verification, arguments.save_input));
  if (!written) return fail(written.error().message);
  if (verification->verdict == Verdict::Undecided) return kUndecided;
  return verification->verdict == Verdict::Same ? kSuccess : kFailure;
}

}  // namespace

std::string full_report(const Verification& verification) {
  if (!verification.inputs) return verification.report;
  return verification.report + "to reproduce it, give this to spry run MODULE --input:\n" +
         to_json(*verification.inputs);
}

Command verify_command() {
  const auto arguments = std::make_shared<VerifyArguments>();
  Command command = {
      "verify",
      "Run two modules on the same inputs and compare all that they do",
      {"spry verify shader.spv optimized.spv",
       "spry verify shader.spv optimized.spv --strict-float --save-input difference.json"},
      {
          {"BEFORE", "", "The original module", &arguments->before, true},
          {"AFTER", "", "What an optimizer made of it", &arguments->after, true},
          {"--save-input", "FILE", "Write the inputs that show a difference here",
           &arguments->save_input},
      },
      [arguments] { return run(*arguments); },
  };
  VerifyOptions defaults;
  add_input_options(command, flags_of(defaults), arguments->inputs);
  return command;
}

}  // namespace spry::cli
