#include "values.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <variant>

namespace spry::python {
namespace {

nb::str decode(std::string_view text, const char* errors) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), Py_ssize_t(text.size()), errors);
  if (!decoded) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

/// `maker` is a function of _errors.py.
template <class... Arguments>
void set_error(const char* maker, const Arguments&... arguments) {
  const nb::object error = nb::module_::import_("spry._errors").attr(maker)(arguments...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

const char* kind_of(const Flag::Target& target) {
  if (const auto* flag = std::get_if<bool*>(&target)) return **flag ? "on" : "switch";
  if (std::holds_alternative<Flag::Action>(target)) return "switch";
  if (std::holds_alternative<std::string*>(target)) return "text";
  if (std::holds_alternative<uint32_t*>(target) || std::holds_alternative<uint64_t*>(target))
    return "number";
  return "other";
}

}  // namespace

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    const Error& error = failure.error;
    nb::list mistakes;
    for (const TextError& each : failure.mistakes)
      mistakes.append(nb::make_tuple(each.line, each.column, to_message(each.message)));
    set_error("failure", to_message(failure.input), to_message(error.to_string()),
              to_message(error.message), int(error.code), error.word_offset, error.line,
              error.column, mistakes);
  } catch (const Invalid& invalid) {
    set_error("invalid", to_message(invalid.input), to_tuple(invalid.validation));
  }
}

std::vector<std::string> to_strings(const nb::tuple& strings) {
  std::vector<std::string> all;
  all.reserve(strings.size());
  for (const nb::handle each : strings) {
    PyObject* encoded = PyUnicode_AsEncodedString(each.ptr(), "utf-8", "surrogateescape");
    if (!encoded) throw nb::python_error();
    all.emplace_back(view_of(nb::steal<nb::bytes>(encoded)));
  }
  return all;
}

nb::bytes to_bytes(std::span<const uint32_t> words) {
  return nb::bytes(words.data(), words.size_bytes());
}

nb::str to_message(std::string_view text) { return decode(text, "backslashreplace"); }

nb::str to_exact_text(std::string_view text) { return decode(text, "surrogateescape"); }

nb::tuple to_tuple(const Validation& validation) {
  nb::list errors;
  for (const ValidationError& each : validation.errors) {
    errors.append(nb::make_tuple(
        int(each.code), to_message(each.message), each.word_offset, nb::none(), nb::none(),
        to_message(each.instruction), to_message(each.vuid), to_message(each.source_file),
        each.source_line, to_message(each.source_text), each.strict, to_message(each.to_string())));
  }
  return nb::make_tuple(errors, validation.truncated, to_list(validation.warnings));
}

nb::list to_list(std::span<const std::string> messages) {
  nb::list all;
  for (const std::string& each : messages) all.append(to_message(each));
  return all;
}

nb::list to_list(std::span<const SpecConstant> constants) {
  nb::list all;
  for (const SpecConstant& each : constants) {
    all.append(nb::make_tuple(each.id, to_exact_text(each.name), to_message(each.type_name()),
                              (each.width + 7) / 8, to_message(each.default_text())));
  }
  return all;
}

nb::list to_list(std::span<const Flag> flags) {
  nb::list all;
  for (const Flag& each : flags)
    all.append(nb::make_tuple(each.name, each.value_name, each.help, kind_of(each.target)));
  return all;
}

}  // namespace spry::python
