// Turns the registered flags into a sequence of OptimizerOptions, which spry::Optimizer runs on one
// reading of the module. Neighbouring passes share their options, as on a command line, unless
// they need different ones.
#include "opt/job.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <ostream>
#include <unordered_map>
#include <utility>

#include "pool.hpp"
#include "spry/options.hpp"
#include "spry/text.hpp"

namespace spry::compat {
namespace {

/// Making the table takes a good part of the time that a small shader does, so it is kept too.
struct Workspace {
  Optimizer optimizer;
  OptimizerOptions draft;
  const std::vector<Flag> flags = flags_of(draft);
  std::unordered_map<std::string_view, const Flag*> by_name;

  Workspace() {
    for (const Flag& flag : flags) by_name.emplace(flag.name, &flag);
  }

  Result<void> add(const Request& request) {
    if (request.apply) return request.apply(draft);
    // Most have no value, and need not be parsed.
    const auto whole = by_name.find(request.flag);
    const Result<void> added =
        whole != by_name.end() ? whole->second->set() : apply_flags({&request.flag, 1}, flags);
    return added && request.next_flag ? apply_flags(request.next_flag, flags) : added;
  }
  bool has_work() const {
    return !draft.passes.empty() || !draft.spec_defaults.empty() || !draft.left_to_driver.empty();
  }
};

/// Options hold only one of such arguments, or use it before all of their passes.
bool needs_new_options(const Request& request) {
  return request.apply || request.flag.starts_with("--set-spec-const-default-value") ||
         request.flag.starts_with("--eliminate-dead-output-stores");
}

Result<std::vector<OptimizerOptions>> plan(const Job& job, OptimizerOptions shared,
                                           Workspace& space) {
  OptimizerOptions& draft = space.draft;
  draft = std::move(shared);
  for (const auto& request : job.requests) {
    if (!request->is_setting) continue;
    if (Result<void> added = space.add(*request); !added) return added.error();
  }
  shared = draft;

  std::vector<OptimizerOptions> sequence;
  for (const auto& request : job.requests) {
    if (request->is_setting) continue;
    const bool preserves = request->preserve_interface || shared.preserve_interface;
    if (space.has_work() && (preserves != draft.preserve_interface || needs_new_options(*request)))
      sequence.push_back(std::exchange(draft, shared));
    draft.preserve_interface = preserves;
    if (Result<void> added = space.add(*request); !added) return added.error();
  }
  if (space.has_work() || !draft.entry_point.empty()) sequence.push_back(std::move(draft));
  return sequence;
}

bool is_valid(const Job& job, const spv_optimizer_options_t& options, Words words) {
  spv_const_binary_t binary = {words.data(), words.size()};
  return spvValidateWithOptions(&job.context, &options.validator, &binary, nullptr) == SPV_SUCCESS;
}

void print(const Job& job, std::string_view title, Words words) {
  if (!job.print_all) return;
  const Listing listing = Disassembler({.header = false, .allow_unknown = true}).salvage(words);
  *job.print_all << "; IR " << title << '\n' << listing.text << '\n';
}

OptimizerOptions shared_options(const Job& job, const spv_optimizer_options_t& given, Words words) {
  OptimizerOptions options = {.passes = {},
                              .preserve_bindings = given.preserve_bindings,
                              .preserve_spec_constants = given.preserve_spec_constants,
                              .max_id_bound = given.max_id_bound};
  // Only validation holds a module to its environment's version.
  const Result<ModuleHeader> header = decode_header(words);
  if (header && job.context.environment.takes(header->version))
    options.environment = job.context.environment;
  if (job.context.consumer) {
    options.on_warning = [&job](std::string_view warning) {
      Reporter(job.context).tell(SPV_MSG_WARNING, std::string(warning));
    };
  }
  if (job.time_report) {
    options.on_time = [&job](std::string_view step, double seconds) {
      char line[80];
      std::snprintf(line, sizeof line, "%-24s %11.3f ms\n", std::string(step).c_str(),
                    seconds * 1e3);
      *job.time_report << line;
    };
  }
  if (job.print_all || job.validates_each_step) {
    options.on_step = [&job, &given](std::string_view step, Words changed) -> Result<void> {
      print(job, "after the step '" + std::string(step) + "'", changed);
      if (!job.validates_each_step || is_valid(job, given, changed)) return {};
      return Error{"the module is invalid"};
    };
  }
  return options;
}

/// With nothing to do, even the ids stay.
Result<void> copy_module(const Job& job, Words words, std::vector<uint32_t>& out) {
  if (Result<void> known = job.context.environment.usable(); !known) return known;
  Result<void> read = decode_instructions(words, [](const DecodedInstruction&) { return true; });
  if (read) out = std::vector<uint32_t>(words.begin(), words.end());
  return read;
}

/// spry keeps the input's byte order, but callers read the result as SPIRV-Tools gives it.
void to_host_order(std::vector<uint32_t>& module) {
  if (module[0] == kMagic) return;
  for (uint32_t& word : module)
    word = std::rotr(word & 0xff00ff, 8) | std::rotl(word & 0xff00ff00, 8);
}

}  // namespace

Result<Request> request_of(const std::string& flag, bool preserve_interface) {
  Request request = {flag, preserve_interface};
  std::unique_ptr<Workspace> space = Pool<Workspace>::take();
  space->draft = {.passes = {}};
  const Result<void> added = space->add(request);
  request.is_setting = !space->has_work();
  Pool<Workspace>::give_back(std::move(space));
  if (!added) return added.error();
  return request;
}

bool run(const Job& job, const spv_optimizer_options_t& options, Words words,
         std::vector<uint32_t>& out) {
  if (options.validates && !is_valid(job, options, words)) return false;
  print(job, "before the first step", words);
  std::unique_ptr<Workspace> space = Pool<Workspace>::take();
  const auto sequence = plan(job, shared_options(job, options, words), *space);
  const Result<void> done = !sequence           ? sequence.error()
                            : sequence->empty() ? copy_module(job, words, out)
                                                : space->optimizer.run(words, out, *sequence);
  Pool<Workspace>::give_back(std::move(space), std::max(words.size(), out.size()));
  if (!done) {
    Reporter(job.context).fail(done.error(), words);
    return false;
  }
  to_host_order(out);
  print(job, "after the last step", out);
  return true;
}

}  // namespace spry::compat
