// The public interface.
#include "spry/specializer.hpp"

#include "specialize/constants.hpp"
#include "specialize/prune.hpp"
#include "support/strings.hpp"

namespace spry {
std::string SpecConstant::type_name() const {
  switch (kind) {
    case SpecKind::Bool: return "bool";
    case SpecKind::Signed: return concat('i', width);
    case SpecKind::Unsigned: return concat('u', width);
    case SpecKind::Float: return concat('f', width);
    case SpecKind::BFloat: return concat("bf", width);
    case SpecKind::FloatE4M3: return "f8e4m3";
    default: return "f8e5m2";
  }
}

Result<PreparedModule> PreparedModule::prepare(std::span<const uint32_t> words) {
  auto form = std::make_shared<specialize::Form>();
  if (Result<void> prepared = specialize::prepare(*form, words); !prepared) return prepared.error();
  return PreparedModule(std::move(form));
}

std::span<const SpecConstant> PreparedModule::constants() const { return form_->constants; }

struct Specializer::State {
  explicit State(SpecializerOptions given)
      : options(std::move(given)), pruner(options), optimizer(options.optimizer) {}

  Result<void> run(const specialize::Form& form, const Specialization& given,
                   std::vector<uint32_t>& out) {
    if (Result<void> usable = optimizer.usable(); !usable) return usable;
    values.clear();
    for (const SpecConstant& constant : form.constants)
      values.push_back(options.keep_unset ? std::nullopt : std::optional(constant.default_bits));
    if (Result<void> taken = specialize::take_values(form.constants, given, values); !taken)
      return taken;

    Result<void> done = pruner.run(form, values, given.known, out);
    if (done && options.level == SpecializeLevel::Full) done = optimizer.run(out, out);
    if (done && form.header.swapped) binary::swap_bytes(out);
    return done;
  }

  SpecializerOptions options;
  specialize::Pruner pruner;
  Optimizer optimizer;
  std::vector<std::optional<uint64_t>> values;  // for each constant of the module at hand
};

Specializer::Specializer(SpecializerOptions options) : state_(new State(std::move(options))) {}
Specializer::Specializer(Specializer&&) noexcept = default;
Specializer& Specializer::operator=(Specializer&&) noexcept = default;
Specializer::~Specializer() = default;

void Specializer::release_memory() { *this = Specializer(state_->options); }

Result<void> Specializer::run(const PreparedModule& module, const Specialization& given,
                              std::vector<uint32_t>& out) {
  Result<void> done = state_->run(*module.form_, given, out);
  if (!done) out.clear();
  return done;
}

Result<std::vector<uint32_t>> Specializer::run(const PreparedModule& module,
                                               const Specialization& given) {
  std::vector<uint32_t> out;
  if (Result<void> done = run(module, given, out); !done) return done.error();
  return out;
}

}  // namespace spry
