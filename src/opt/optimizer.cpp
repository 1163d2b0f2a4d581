// The public interface: reads a module, runs the passes and writes it.
#include "spry/optimizer.hpp"

#include <chrono>

#include "analysis/load.hpp"
#include "opt/pass_manager.hpp"
#include "support/strings.hpp"

namespace spry {

Result<void> opt::read_input(ir::Module& module, binary::Words words, Arena& scratch,
                             const OptimizerOptions& options) {
  if (Result<void> loaded = analysis::load_module(module, words, scratch, options.max_id_bound);
      !loaded)
    return loaded;
  if (Result<void> taken = options.environment.takes(module.header.version); !taken) return taken;
  for (const ir::Function* function : module.functions) {
    if (function->frozen_body.first && options.on_remark) {
      options.on_remark(
          concat("%", function->inst->id,
                 ": function left as it is: it holds or uses something that the grammar lacks"));
    }
  }
  return {};
}

Result<void> opt::write_output(ir::Module& module, ir::Writer& writer, Arena& scratch,
                               const OptimizerOptions& options, std::vector<uint32_t>& out) {
  const Result<binary::Words> written = writer.write(module, scratch);
  if (!written) return written.error();
  if ((*written)[3] > options.max_id_bound) {
    return make_error(ErrorCode::Limit, "the result needs ", (*written)[3],
                      " ids, which is over the limit of ", options.max_id_bound);
  }
  out.assign(written->begin(), written->end());
  if (module.header.swapped) binary::swap_bytes(out);
  return {};
}

struct Optimizer::State {
  OptimizerOptions options;
  Arena memory;
  Arena scratch;
  ir::Writer writer;
};

Optimizer::Optimizer(OptimizerOptions options) : state_(new State{std::move(options)}) {}
Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

void Optimizer::release_memory() { state_.reset(new State{std::move(state_->options)}); }

Result<void> Optimizer::usable() const { return state_->options.environment.usable(); }

Result<std::vector<uint32_t>> Optimizer::run(std::span<const uint32_t> words) {
  std::vector<uint32_t> result;
  if (Result<void> done = run(words, result); !done) return done.error();
  return result;
}

Result<void> Optimizer::run(std::span<const uint32_t> words, std::vector<uint32_t>& out) {
  return run(words, out, {&state_->options, 1});
}

Result<void> Optimizer::run(std::span<const uint32_t> words, std::vector<uint32_t>& out,
                            std::span<const OptimizerOptions> sequence) {
  auto& [own_options, memory, scratch, writer] = *state_;
  if (sequence.empty()) return make_error(ErrorCode::Argument, "the sequence has no options");
  for (const OptimizerOptions& options : sequence) {
    if (Result<void> known = options.environment.usable(); !known) return known;
  }
  const OptimizerOptions &first = sequence.front(), &last = sequence.back();
  // Times the phases around the passes, which report their own.
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = first.on_time ? Clock::now() : Clock::time_point();
  const auto report = [&](const OptimizerOptions& options, std::string_view phase) {
    if (options.on_time)
      options.on_time(phase, std::chrono::duration<double>(Clock::now() - start).count());
  };
  memory.reset();
  scratch.reset();
  ir::Module module(memory, words.size());
  if (Result<void> read = opt::read_input(module, words, scratch, first); !read) return read;
  report(first, "read");

  for (size_t i = 0; i < sequence.size(); ++i) {
    Result<void> ran = opt::run_passes(module, scratch, sequence[i], sequence.subspan(i + 1));
    if (!ran) return ran;
  }

  if (last.on_time) start = Clock::now();
  if (Result<void> written = opt::write_output(module, writer, scratch, last, out); !written)
    return written;
  report(last, "write");
  return {};
}

}  // namespace spry
