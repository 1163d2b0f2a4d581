// spry._core: each tool as a class that is made from flags. An instance keeps its memory between
// runs, and works without the interpreter's lock, so only one thread at a time may use it.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <optional>
#include <utility>

#include "spry/checked.hpp"
#include "spry/diff.hpp"
#include "spry/input.hpp"
#include "spry/linker.hpp"
#include "spry/verify.hpp"
#include "values.hpp"

namespace spry::python {
namespace {

using Words = std::vector<uint32_t>;

template <class Work>
auto unlocked(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The base of a tool that takes its input as it is.
template <class Options>
struct Plain {
  static nb::list flags() {
    Options defaults;
    return to_list(flags_of(defaults));
  }

  explicit Plain(const nb::tuple& arguments) {
    unwrap(apply_flags(to_strings(arguments), flags_of(options)));
  }

  Options options;
  std::vector<std::string> warnings;  // until Python takes them
};

/// The base of a tool whose input is validated.
template <class Options>
struct Guarded : Checked<Options> {
  static nb::list flags() { return to_list(Checked<Options>().flags()); }

  explicit Guarded(const nb::tuple& arguments, bool default_passes = true)
      : Checked<Options>(
            unwrap(Checked<Options>::from_flags(to_strings(arguments), default_passes))),
        validator(this->rules) {}

  Words admit(std::string_view bytes, const std::string& input = {}) {
    Words words = unwrap(read_binary(bytes), input);
    if (this->skip_validation) return words;
    Validation validation = validator.run(words);
    if (!validation) throw Invalid{std::move(validation), input};
    for (const std::string& warning : validation.warnings)
      warnings.push_back(input.empty() ? warning : input + ": " + warning);
    return words;
  }

  Validator validator;
  std::vector<std::string> warnings;
};

/// Its options point back to it, so it must stay where it was made.
struct Optimize : Guarded<OptimizerOptions> {
  explicit Optimize(const nb::tuple& arguments, bool default_passes = true)
      : Guarded(arguments, default_passes), optimizer(listening(options)) {}

  OptimizerOptions listening(OptimizerOptions given) {
    given.on_warning = [this](std::string_view warning) { warnings.emplace_back(warning); };
    given.on_live_inputs = [this](const LiveInputs& live) {
      live_inputs.push_back(to_string(live));
    };
    return given;
  }

  nb::tuple run(const nb::bytes& module) {
    const Words words =
        unlocked([&, bytes = view_of(module)] { return unwrap(optimizer.run(admit(bytes))); });
    return nb::make_tuple(to_bytes(words), to_list(std::exchange(live_inputs, {})));
  }

  std::vector<std::string> live_inputs;
  Optimizer optimizer;
};

struct Specialize : Guarded<SpecializerOptions> {
  using Guarded::Guarded;

  PreparedModule prepare(const nb::bytes& module) {
    return unlocked(
        [&, bytes = view_of(module)] { return unwrap(PreparedModule::prepare(admit(bytes))); });
  }

  nb::bytes run(const PreparedModule& module, const nb::tuple& set, const nb::tuple& known) {
    const auto read = [](auto result, const std::string& setting) {
      if (result) return std::move(*result);
      Error error = result.error();
      error.message.insert(0, setting + ": ");
      throw Failure{std::move(error)};
    };
    std::vector<SpecValue> values;
    for (const std::string& each : to_strings(set))
      values.push_back(read(module.read_value(each), each));
    std::vector<KnownRange> ranges;
    for (const std::string& each : to_strings(known))
      ranges.push_back(read(module.read_known(each), each));
    const std::vector<KnownBytes> places(ranges.begin(), ranges.end());

    unlocked(
        [&] { unwrap(specializer.run(module, {.values = values, .known = places}, variant)); });
    return to_bytes(variant);
  }

  nb::bytes run_once(const nb::bytes& module, const nb::tuple& set, const nb::tuple& known) {
    return run(prepare(module), set, known);
  }

  Specializer specializer{options};
  Words variant;
};

struct Reflect : Guarded<ReflectorOptions> {
  using Guarded::Guarded;

  nb::str run(const nb::bytes& module) {
    return to_exact_text(unlocked(
        [&, bytes = view_of(module)] { return unwrap(reflector.run(admit(bytes))).to_json(); }));
  }

  Reflector reflector{options};
};

struct Verify : Guarded<VerifyOptions> {
  using Guarded::Guarded;

  nb::tuple run(const nb::bytes& before, const nb::bytes& after) {
    const Verification found = unlocked([&, a = view_of(before), b = view_of(after)] {
      const Words first = admit(a, "before"), second = admit(b, "after");
      Result<Verification> result = verify(first, second, options);
      if (!result) {  // it does not say which module it could not read
        unwrap(check_run_options(first, {}), "before");
        unwrap(check_run_options(second, {}), "after");
      }
      return unwrap(std::move(result));
    });
    const auto pair = [](BlockCoverage each) { return nb::make_tuple(each.covered, each.blocks); };
    return nb::make_tuple(
        int(found.verdict), to_message(found.reason), to_message(found.report),
        found.inputs ? nb::object(to_exact_text(found.inputs->to_flags())) : nb::none(),
        found.licensed, found.runs, found.values, pair(found.before), pair(found.after),
        pair(found.side_effects));
  }
};

struct Validate : Plain<ValidatorOptions> {
  using Plain::Plain;

  nb::tuple run(const nb::bytes& module) {
    return to_tuple(unlocked([&, bytes = view_of(module)] {
      const Result<Words> words = read_binary(bytes);
      return words ? validator.run(*words) : Validation{{{words.error()}}};
    }));
  }

  Validator validator{options};
};

struct Assemble : Plain<AssemblerOptions> {
  using Plain::Plain;

  nb::bytes run(const nb::bytes& text, const nb::bytes& file_name) {
    const Result<Words> words = unlocked([&, bytes = view_of(text), name = view_of(file_name)] {
      return assembler.run(bytes, name);
    });
    if (words) return to_bytes(*words);
    const std::span<const TextError> mistakes = assembler.errors();
    throw Failure{words.error(), {}, {mistakes.begin(), mistakes.end()}};
  }

  Assembler assembler{options};
};

struct Disassemble : Plain<DisassemblerOptions> {
  using Plain::Plain;

  nb::str run(const nb::bytes& module) {
    return to_exact_text(unlocked([&, bytes = view_of(module)] {
      return unwrap(disassembler.run(unwrap(read_binary(bytes))));
    }));
  }

  Disassembler disassembler{options};
};

struct Link : Plain<LinkerOptions> {
  using Plain::Plain;

  nb::bytes run(const nb::tuple& names, const nb::tuple& modules) {
    const std::vector<std::string> labels = to_strings(names);
    std::vector<Words> words(labels.size());
    std::vector<LinkInput> inputs;
    for (size_t i = 0; i < labels.size(); ++i) {
      words[i] = unwrap(read_binary(view_of(nb::cast<nb::bytes>(modules[i]))), labels[i]);
      inputs.push_back({words[i], labels[i]});
    }
    return to_bytes(unlocked([&] { return unwrap(link(inputs, options)); }));
  }
};

struct Diff : Plain<DiffOptions> {
  using Plain::Plain;

  nb::tuple run(const nb::bytes& before, const nb::bytes& after) {
    const Difference found = unlocked([&, a = view_of(before), b = view_of(after)] {
      const Words first = unwrap(read_binary(a), "before");
      Result<Difference, DiffError> result = diff(first, unwrap(read_binary(b), "after"), options);
      if (!result) throw Failure{result.error(), result.error().in_after ? "after" : "before"};
      return std::move(*result);
    });
    return nb::make_tuple(to_message(found.text), found.removed_lines, found.added_lines);
  }
};

template <class Tool>
nb::class_<Tool> bind(nb::module_& module, const char* name) {
  return nb::class_<Tool>(module, name)
      .def(nb::init<const nb::tuple&>())
      .def_static("flags", &Tool::flags)
      .def("run", &Tool::run)
      .def("take_warnings", [](Tool& tool) { return to_list(std::exchange(tool.warnings, {})); });
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // a thread that outlives the interpreter still has its tools
  nb::register_exception_translator(translate);

  module.attr("version") = SPRY_VERSION;
  nb::list passes;
  for (const PassInfo& each : all_passes()) passes.append(nb::make_tuple(each.flag, each.summary));
  module.attr("passes") = passes;

  nb::class_<PreparedModule>(module, "Prepared").def("constants", [](const PreparedModule& self) {
    return to_list(self.constants());
  });
  bind<Optimize>(module, "Optimize").def(nb::init<const nb::tuple&, bool>());
  bind<Specialize>(module, "Specialize")
      .def("prepare", &Specialize::prepare)
      .def("run_once", &Specialize::run_once);
  bind<Validate>(module, "Validate");
  bind<Assemble>(module, "Assemble");
  bind<Disassemble>(module, "Disassemble");
  bind<Reflect>(module, "Reflect");
  bind<Link>(module, "Link");
  bind<Diff>(module, "Diff");
  bind<Verify>(module, "Verify");
}

}  // namespace
}  // namespace spry::python

NB_MODULE(_core, module) { spry::python::define(module); }
