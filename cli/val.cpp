#include <memory>
#include <new>
#include <nlohmann/json.hpp>
#include <optional>

#include "commands.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "modules.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ValArguments {
  std::vector<std::string> inputs;
  bool json = false;
  ValidatorOptions options;
};

Json to_json(const ValidationError& error) {
  Json out = {{"message", error.message}};
  if (error.word_offset) out["word_offset"] = *error.word_offset;
  if (!error.instruction.empty()) out["instruction"] = error.instruction;
  if (!error.vuid.empty()) out["vuid"] = error.vuid;
  if (error.strict) out["strict"] = true;
  if (error.source_line) {
    out["source"] = {
        {"file", error.source_file}, {"line", error.source_line}, {"text", error.source_text}};
  }
  return out;
}

class Session {
 public:
  Session(const ValidatorOptions& options, bool json)
      : options_(options), validator_(options), json_(json) {}

  void check(const std::string& input) {
    const Result<std::vector<std::string>> paths = paths_of(input);
    if (!paths) return unreadable(input, paths.error());
    for (const std::string& path : *paths) check_file(path);
  }

  ExitStatus finish() const {
    if (json_) {
      // Strings in a module need not be UTF-8.
      const Result<void> written =
          write_file("-", report_.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
      if (!written) return fail(written.error().message);
    }
    return all_valid_ ? kSuccess : kFailure;
  }

 private:
  void check_file(const std::string& path) try {
    const Result<std::vector<uint32_t>> words = load_module(path, options_.environment);
    if (!words) return unreadable(path, words.error());
    const Validation validation = validator_->run(*words);
    record(path, validation);
    if (json_) return;
    print_warnings(path, validation);
    if (!validation) fail(render(path, validation));
  } catch (const std::bad_alloc&) {
    validator_.emplace(options_);  // it stopped half way, and holds the memory
    unreadable(path, Error{located(path, Error{"out of memory"})});
  }

  /// The error names the file already.
  void unreadable(const std::string& path, const Error& error) {
    record(path, Validation{{{error}}});
    if (!json_) fail(error.message);
  }

  void record(const std::string& path, const Validation& validation) {
    all_valid_ &= bool(validation);
    if (!json_) return;
    Json errors = Json::array();
    for (const ValidationError& error : validation.errors) errors.push_back(to_json(error));
    report_.push_back({{"file", path},
                       {"valid", bool(validation)},
                       {"errors", errors},
                       {"truncated", validation.truncated},
                       {"warnings", validation.warnings}});
  }

  ValidatorOptions options_;
  std::optional<Validator> validator_;
  bool json_;
  bool all_valid_ = true;
  Json report_ = Json::array();
};

ExitStatus run(const ValArguments& arguments) {
  Session session(arguments.options, arguments.json);
  if (arguments.inputs.empty()) session.check("-");
  for (const std::string& input : arguments.inputs) session.check(input);
  return session.finish();
}

Command make_command(bool lenient) {
  const auto arguments = std::make_shared<ValArguments>();
  arguments->options.lenient = lenient;
  Command command = {"val",
                     "Check that modules are valid",
                     {"spry val shader.spv --target-env vulkan1.3", "spry val shaders/ --json"},
                     {{"IN", "", "Modules, or folders of .spv files (default: standard input)",
                       &arguments->inputs},
                      {"--json", "", "Print the verdicts and errors as JSON", &arguments->json}},
                     [arguments] { return run(*arguments); }};
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace

Command val_command() { return make_command(false); }
Command spirv_val_command() { return make_command(true); }

}  // namespace spry::cli
