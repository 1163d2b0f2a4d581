// The printers of whole modules, one for each text form.
#pragma once

#include <span>
#include <vector>

#include "binary/parsed_module.hpp"
#include "spry/text.hpp"
#include "text/readable/plan.hpp"
#include "text/standard/friendly_names.hpp"
#include "text/writer.hpp"

namespace spry::text {

struct PrintJob {
  const binary::ParsedModule& module;
  std::span<const binary::Damage> damage;
  const DisassemblerOptions& options;
  // Memory to use, which is kept between runs.
  FriendlyNames& names;
  ReadablePlan& plan;
  Writer& out;
};

void print_standard(const PrintJob& job);
void print_readable(const PrintJob& job);
void print_graph(const PrintJob& job);

/// Prints the readable IL, and gives where the header ends and then where each instruction does:
/// zero for one with no line of its own. Gives nothing if the module could only be verbatim.
std::vector<size_t> print_readable_statements(const binary::ParsedModule& module,
                                              const Namesakes& namesakes, Writer& out);

}  // namespace spry::text
