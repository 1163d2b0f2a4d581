// What an Optimizer has been asked to do, and doing it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "handles.hpp"
#include "spirv-tools/optimizer.hpp"
#include "spry/optimizer.hpp"

/// One appearance of a flag of spry::flags_of(OptimizerOptions&).
struct spvtools::Optimizer::PassToken::Impl {
  std::string flag;  // with any value
  bool preserve_interface = false;
  const char* next_flag = nullptr;  // for a pass that is two of spry's
  /// If set, acts in place of the flag, whose arguments are no text.
  std::function<spry::Result<void>(spry::OptimizerOptions&)> apply = nullptr;
  /// The flag is no pass, and holds for the whole run, as --fast-math does.
  bool is_setting = false;
};

namespace spry::compat {

using Request = spvtools::Optimizer::PassToken::Impl;

struct Job {
  spv_context_t context;
  std::vector<std::unique_ptr<Request>> requests;
  std::ostream* print_all = nullptr;
  std::ostream* time_report = nullptr;
  bool validates_each_step = false;
};

/// Tries a caller's flag against the table.
Result<Request> request_of(const std::string& flag, bool preserve_interface);

/// A failure has been told to the consumer.
bool run(const Job& job, const spv_optimizer_options_t& options, Words words,
         std::vector<uint32_t>& out);

}  // namespace spry::compat
