#include "spry/diff.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <new>

#include "commands.hpp"
#include "files.hpp"
#include "folders.hpp"
#include "modules.hpp"
#include "strings.hpp"

namespace spry::cli {
namespace {

// As diff(1) has them. The worst of a folder's counts.
constexpr ExitStatus kSame = kSuccess, kDifferent = kFailure, kTrouble = kUsage;

struct DiffArguments {
  std::string before;
  std::string after;
  bool stat = false;
  DiffOptions options;
};

ExitStatus report_difference(std::string_view text) {
  const Result<void> written = write_file("-", text);
  return written ? kDifferent : fail(written.error().message, kTrouble);
}

ExitStatus diff_files(const std::string& before, const std::string& after,
                      const DiffArguments& arguments) try {
  const Result<std::vector<uint32_t>> a = load_module(before, {});
  if (!a) return fail(a.error().message, kTrouble);
  const Result<std::vector<uint32_t>> b = load_module(after, {});
  if (!b) return fail(b.error().message, kTrouble);
  const Result<Difference, DiffError> found = diff(*a, *b, arguments.options);
  if (!found)
    return fail(located(found.error().in_after ? after : before, found.error()), kTrouble);
  if (found->empty()) return kSame;
  return report_difference(
      arguments.stat
          ? concat(before, ' ', after, ": -", found->removed_lines, " +", found->added_lines, '\n')
          : concat("--- ", before, "\n+++ ", after, '\n', found->text));
} catch (const std::bad_alloc&) {
  return fail(located(after, Error{"out of memory"}), kTrouble);
}

ExitStatus diff_folders(const DiffArguments& arguments) {
  const std::string* const folders[] = {&arguments.before, &arguments.after};
  std::map<std::string, std::vector<const std::string*>> homes;
  for (const std::string* folder : folders) {
    const Result<std::vector<std::string>> names = list_modules(*folder);
    if (!names) return fail(names.error().message, kTrouble);
    for (const std::string& name : *names) homes[name].push_back(folder);
  }
  ExitStatus status = kSame;
  for (const auto& [name, in] : homes) {
    const auto path = [&file = name](const std::string* folder) {
      return (std::filesystem::path(*folder) / file).string();
    };
    status = std::max(
        status, in.size() == 2 ? diff_files(path(in[0]), path(in[1]), arguments)
                               : report_difference(concat("Only in ", *in[0], ": ", name, '\n')));
  }
  return status;
}

ExitStatus run_diff(const DiffArguments& arguments) {
  const std::string &before = arguments.before, &after = arguments.after;
  if (before == "-" && after == "-") return fail("only one module can be standard input", kTrouble);
  if (is_folder(before) && is_folder(after)) return diff_folders(arguments);
  if (!is_folder(before) && !is_folder(after)) return diff_files(before, after, arguments);
  return fail(concat(is_folder(before) ? before : after, " is a folder, but ",
                     is_folder(before) ? after : before, " is not"),
              kTrouble);
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  arguments->options.color = terminal_wants_color();
  Command command = {
      "diff",
      "Show what changed between two modules, or two folders of them",
      {"spry diff old.spv new.spv", "spry diff old.spv new.spv --readable",
       "spry diff old/ new/ --stat"},
      {
          {"BEFORE", "", "A module, or a folder of .spv files", &arguments->before, true},
          {"AFTER", "", "Another", &arguments->after, true},
          {"--stat", "", "Only count the removed and added lines", &arguments->stat},
          {"--no-color", "", "Do not print in colour",
           [arguments] { arguments->options.color = false; }},
      },
      [arguments] { return run_diff(*arguments); },
  };
  command.add(flags_of(arguments->options));
  return command;
}

}  // namespace spry::cli
