// The tables of passes and of flags, from which build.ts makes the package's types.
#include <variant>

#include "host.hpp"
#include "spry/spry.hpp"

namespace spry::js {
namespace {

std::string_view kind_of(const Flag& flag) {
  if (const auto* on = std::get_if<bool*>(&flag.target); on && **on) return "on";
  if (flag.value_name.empty()) return "switch";
  if (std::get_if<uint32_t*>(&flag.target) || std::get_if<uint64_t*>(&flag.target)) return "number";
  return std::get_if<std::string*>(&flag.target) ? "string" : "any";
}

void list(std::string_view tool, const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    Record("flag")
        .text("tool", tool)
        .text("name", flag.name)
        .text("valueName", flag.value_name)
        .text("help", flag.help)
        .text("kind", kind_of(flag));
  }
}

template <class Options>
void list(std::string_view tool) {
  Options options;
  list(tool, flags_of(options));
}

}  // namespace

SPRY_EXPORT(tables) void js_tables() {
  for (const PassInfo& pass : all_passes())
    Record("pass").text("flag", pass.flag).text("summary", pass.summary);
  list("Optimize", Checked<OptimizerOptions>().flags());
  list("Specialize", Checked<SpecializerOptions>().flags());
  list("Reflect", Checked<ReflectorOptions>().flags());
  list("Verify", Checked<VerifyOptions>().flags());
  list<ValidatorOptions>("Validate");
  list<AssemblerOptions>("Assemble");
  list<DisassemblerOptions>("Disassemble");
  list<LinkerOptions>("Link");
  list<DiffOptions>("Diff");
}

}  // namespace spry::js
