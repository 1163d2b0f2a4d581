// spry pipeline
#include "spry/pipeline.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "modules.hpp"
#include "strings.hpp"
#include "validation.hpp"

namespace spry::cli {
namespace {

namespace fs = std::filesystem;

struct PipelineArguments {
  Arguments stages;
  std::string output;
  PipelineOptions options;
  ValidatorOptions rules = {.lenient = true};
  bool skip_validation = false;
};

struct Source {
  std::string path;
  std::string entry_point = {};
  std::vector<uint32_t> words = {};

  std::string shown() const { return entry_point.empty() ? path : concat(path, '@', entry_point); }

  /// The input's name, with the entry point before the extension: "sky.main.Vertex.spv".
  std::string output_name() const {
    const fs::path file = path == "-" ? "stdin.spv" : path;
    if (entry_point.empty()) return file.filename().string();
    std::string middle = entry_point;
    const auto is_odd = [](unsigned char letter) { return letter != '_' && !std::isalnum(letter); };
    std::replace_if(middle.begin(), middle.end(), is_odd, '.');
    return concat(file.stem().string(), '.', middle, file.extension().string());
  }
};

/// A folder stands for its modules, apart from the outputs of an earlier run.
Result<void> add_sources(const std::string& stage, const std::string& output,
                         std::vector<Source>& sources) {
  if (is_folder(stage)) {
    const Result<std::vector<std::string>> names = list_modules(stage);
    if (!names) return names.error();
    const std::string outputs = path_below(output, stage);
    for (const std::string& name : *names) {
      if (outputs.empty() || !name.starts_with(outputs))
        sources.push_back({(fs::path(stage) / name).string()});
    }
    return {};
  }
  const size_t at = stage.rfind('@');
  std::error_code ignored;
  const bool names_entry_point = at != std::string::npos && !fs::exists(stage, ignored) &&
                                 fs::exists(stage.substr(0, at), ignored);
  sources.push_back(names_entry_point ? Source{stage.substr(0, at), stage.substr(at + 1)}
                                      : Source{stage});
  return {};
}

Result<void> save(const std::string& folder, std::span<const Source> sources,
                  std::span<const std::vector<uint32_t>> modules) {
  std::vector<NewFile> files;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string path = (fs::path(folder) / sources[i].output_name()).string();
    for (size_t other = 0; other < i; ++other) {
      if (files[other].path == path) {
        return Error{concat(sources[other].shown(), " and ", sources[i].shown(),
                            " would both be written to ", path)};
      }
    }
    Result<std::string> bytes = encode_module(path, modules[i]);
    if (!bytes) return bytes.error();
    files.push_back({path, std::move(*bytes)});
  }
  std::error_code error;
  const bool is_new = fs::create_directories(folder, error);
  if (error) return Error{located(folder, Error{"cannot make the folder: " + error.message()})};
  Result<void> written = write_files(files);
  if (!written && is_new) fs::remove(folder, error);
  return written;
}

ExitStatus run(PipelineArguments& arguments) {
  if (arguments.output == "-") return fail("-o takes a folder", kUsage);
  std::vector<Source> sources;
  for (const std::string& stage : arguments.stages) {
    const Result<void> added = add_sources(stage, arguments.output, sources);
    if (!added) return fail(added.error().message);
  }
  if (sources.empty()) return fail("the only modules are in the output folder");

  Validator validator(for_any_device(arguments.rules));
  std::vector<PipelineStage> stages;
  for (Source& source : sources) {
    Result<std::vector<uint32_t>> words = load_checked(
        source.path, arguments.rules.environment, arguments.skip_validation ? nullptr : &validator);
    if (!words) return fail(words.error().message);
    source.words = std::move(*words);
    stages.push_back({source.words, source.entry_point});
  }
  arguments.options.on_warning = [&](size_t stage, std::string_view warning) {
    warn(located(sources[stage].shown(), Error{std::string(warning)}));
  };
  const auto modules = optimize_pipeline(stages, arguments.options);
  if (!modules) return fail(located(sources[modules.error().stage].shown(), modules.error()));
  const Result<void> saved = save(arguments.output, sources, *modules);
  return saved ? kSuccess : fail(saved.error().message);
}

}  // namespace

Command pipeline_command() {
  const auto arguments = std::make_shared<PipelineArguments>();
  Command command = {
      "pipeline",
      "Check the stages of a graphics pipeline against each other, and optimize them together",
      {"spry pipeline sky.vert.spv sky.frag.spv -o out", "spry pipeline terrain/ -o out -Os",
       "spry pipeline sky.spv@vertexMain sky.spv@fragmentMain -o out"},
      {
          {"STAGE", "", "A module, MODULE@ENTRY_POINT, or a folder of modules", &arguments->stages,
           true},
          {"-o,--output", "DIR", "The folder for the results", &arguments->output, true},
          {"--skip-validation", "", "Do not validate the inputs", &arguments->skip_validation},
      },
      [arguments] { return run(*arguments); }};
  command.add(flags_of(arguments->options));
  command.add(flags_of(arguments->rules));
  return command;
}

}  // namespace spry::cli
