// What every pass is given.
#pragma once

#include "analysis/cfg.hpp"
#include "fold/emitter.hpp"
#include "ir/side_tables.hpp"
#include "opt/pass_set.hpp"
#include "support/strings.hpp"

namespace spry::opt {

struct Context {
  ir::Module& module;
  /// Emptied after each step.
  Arena& scratch;
  const OptimizerOptions& options;
  ir::FloatPolicy floats;
  ir::Fuel fuel;
  /// How many more instructions inlining and unrolling may add.
  uint64_t growth_left = 0;
  /// Several passes share one sweep; this says which of them are on.
  PassSet enabled;
  /// Set by `simplify` when it learned something too late to use it.
  bool simplify_again = false;
  /// Set once specialization constants have become plain ones.
  bool has_new_constants = false;
  /// Why an observer ended the run.
  std::optional<Error> failure;
  /// The pass as the user named it. In a recipe, `enabled` has the parts.
  Pass running = Pass::Optimize;
  /// The passes that come after it.
  PassSet later;
  /// How many times it came earlier in `options.passes`.
  size_t repetition = 0;

  bool on(Pass pass) const { return enabled.has(pass); }
  bool for_size() const { return on(Pass::OptimizeSize); }
  /// Whether a step may leave what a driver does better. Named by itself, a pass does all it can.
  bool weighs_gain() const { return on(Pass::Optimize) || for_size(); }
  void normalize_cfg(ir::Function& function) { analysis::normalize_cfg(module, function, scratch); }

  /// With the rewrites that are on.
  ir::Emitter emitter(size_t size_hint) {
    const ir::Emitter::Switches switches = {.fold = on(Pass::FoldConstants),
                                            .combine = on(Pass::Combine),
                                            .number = on(Pass::NumberValues),
                                            .keeps_opcodes = running == Pass::Simplify};
    return {module, scratch, switches, floats, fuel, size_hint};
  }
  /// Takes `growth` from the budget, if there is that much.
  bool afford(uint64_t growth) { return growth <= growth_left && (growth_left -= growth, true); }

  /// Says what was left undone about `subject`, and why.
  template <class... Parts>
  void remark(const ir::Inst* subject, const Parts&... parts) const {
    if (options.on_remark) options.on_remark(concat(describe(subject), ": ", parts...));
  }
  /// Says what was done or left undone about `subject` that its author may not expect.
  template <class... Parts>
  void warn(const ir::Inst* subject, const Parts&... parts) const {
    if (options.on_warning) options.on_warning(concat(describe(subject), ": ", parts...));
  }
  /// The running pass's entry in a list of the options that has one for each time it is named.
  template <class T>
  T setting(const std::vector<T>& values, T otherwise) const {
    return repetition < values.size() ? values[repetition] : otherwise;
  }
  /// Ends the run with an error. Gives false, for a step that has changed nothing.
  template <ErrorCode kCode = ErrorCode::Unsupported, class... Parts>
  bool refuse(const Parts&... parts) {
    if (!failure) failure = make_error(kCode, parts...);
    return false;
  }
  /// Refuses a module with an unknown instruction, which may use or need anything.
  bool is_fully_known(std::string_view action) {
    return !module.facts.has_unknown ||
           refuse<ErrorCode::Unknown>("cannot ", action,
                                      ": the module holds something that the grammar lacks");
  }
  /// Its name if it has one, its id in the input, and its source line.
  std::string describe(const ir::Inst* subject) const;
};

}  // namespace spry::opt
