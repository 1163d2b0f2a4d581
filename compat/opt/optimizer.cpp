// spvtools::Optimizer, which only gathers a Job.
#include <utility>

#include "environments.hpp"
#include "opt/job.hpp"

namespace spvtools {

using spry::compat::Reporter;
using spry::compat::Request;

Optimizer::PassToken::PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Optimizer::PassToken::PassToken(PassToken&&) = default;
Optimizer::PassToken& Optimizer::PassToken::operator=(PassToken&&) = default;
Optimizer::PassToken::~PassToken() = default;

Optimizer::PassToken::PassToken(std::unique_ptr<opt::Pass>&&) : impl_(new Impl{"--custom"}) {
  impl_->apply = [](spry::OptimizerOptions&) -> spry::Result<void> {
    return spry::Error{"a spvtools::opt::Pass is not supported: spry has another IR"};
  };
}

struct Optimizer::Impl : spry::compat::Job {};

Optimizer::Optimizer(spv_target_env env) : impl_(new Impl) { SetTargetEnv(env); }
Optimizer::~Optimizer() = default;

void Optimizer::SetTargetEnv(const spv_target_env env) {
  impl_->context.environment = spry::compat::environment_of(env);
}

void Optimizer::SetMessageConsumer(MessageConsumer consumer) {
  impl_->context.consumer = std::move(consumer);
}

const MessageConsumer& Optimizer::consumer() const { return impl_->context.consumer; }

Optimizer& Optimizer::RegisterPass(PassToken&& pass) {
  if (pass.impl_) impl_->requests.push_back(std::move(pass.impl_));
  return *this;
}

Optimizer& Optimizer::RegisterPerformancePasses() { return RegisterPerformancePasses(false); }
Optimizer& Optimizer::RegisterSizePasses() { return RegisterSizePasses(false); }
Optimizer& Optimizer::RegisterLegalizationPasses() { return RegisterLegalizationPasses(false); }

Optimizer& Optimizer::RegisterPerformancePasses(bool preserve_interface) {
  return RegisterPass(std::make_unique<Request>(Request{"-O", preserve_interface}));
}

Optimizer& Optimizer::RegisterSizePasses(bool preserve_interface) {
  return RegisterPass(std::make_unique<Request>(Request{"-Os", preserve_interface}));
}

Optimizer& Optimizer::RegisterLegalizationPasses(bool preserve_interface) {
  return RegisterPass(std::make_unique<Request>(Request{"--legalize-hlsl", preserve_interface}));
}

bool Optimizer::FlagHasValidForm(const std::string& flag) const {
  if (flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.starts_with("--"))) return true;
  Reporter(impl_->context)
      .tell(SPV_MSG_ERROR, "'" + flag + "' is not -O, -Os, --NAME or --NAME=VALUE");
  return false;
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag) {
  return RegisterPassFromFlag(flag, false);
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag, bool preserve_interface) {
  if (!FlagHasValidForm(flag)) return false;
  spry::Result<Request> request = spry::compat::request_of(flag, preserve_interface);
  if (request) {
    RegisterPass(std::make_unique<Request>(std::move(*request)));
  } else {
    Reporter(impl_->context).tell(SPV_MSG_ERROR, request.error().message);
  }
  return request.has_value();
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags) {
  return RegisterPassesFromFlags(flags, false);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string>& flags,
                                        bool preserve_interface) {
  for (const std::string& flag : flags) {
    if (!RegisterPassFromFlag(flag, preserve_interface)) return false;
  }
  return true;
}

std::vector<const char*> Optimizer::GetPassNames() const {
  std::vector<const char*> names;
  for (const auto& request : impl_->requests)
    names.push_back(request->flag.c_str() + request->flag.find_first_not_of('-'));
  return names;
}

bool Optimizer::Run(const uint32_t* words, size_t size, std::vector<uint32_t>* optimized) const {
  return Run(words, size, optimized, nullptr);
}

bool Optimizer::Run(const uint32_t* words, const size_t size, std::vector<uint32_t>* optimized,
                    const ValidatorOptions& rules, bool skip_validation) const {
  OptimizerOptions options;
  options.set_run_validator(!skip_validation);
  options.set_validator_options(rules);
  return Run(words, size, optimized, options);
}

bool Optimizer::Run(const uint32_t* words, const size_t size, std::vector<uint32_t>* optimized,
                    const spv_optimizer_options options) const {
  if (!spry::compat::has_own_handles()) {
    Reporter(impl_->context)
        .tell(SPV_MSG_ERROR,
              "spry's libSPIRV-Tools-opt needs spry's libSPIRV-Tools, but another was loaded");
    return false;
  }
  if (!spry::compat::run(*impl_, options ? *options : spv_optimizer_options_t(),
                         spry::compat::words_at(words, size), *optimized))
    return false;
  // A caller that uses the optimizer again registers its passes again.
  impl_->requests.clear();
  return true;
}

Optimizer& Optimizer::SetPrintAll(std::ostream* out) {
  impl_->print_all = out;
  return *this;
}

Optimizer& Optimizer::SetTimeReport(std::ostream* out) {
  impl_->time_report = out;
  return *this;
}

Optimizer& Optimizer::SetValidateAfterAll(bool on) {
  impl_->validates_each_step = on;
  return *this;
}

}  // namespace spvtools
