// The library's values and errors, as Python's.
#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spry/options.hpp"
#include "spry/reflection.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"

namespace spry::python {

namespace nb = nanobind;

// These two are thrown without the interpreter's lock, and `translate` makes Python's of them.
// `input` names the module, where a call has several.
struct Failure {
  Error error;
  std::string input = {};
  std::vector<TextError> mistakes = {};
};
struct Invalid {
  Validation validation;
  std::string input;
};
void translate(const std::exception_ptr& thrown, void* /*payload*/);

template <class T>
T unwrap(Result<T> result, std::string_view input = {}) {
  if (!result) throw Failure{result.error(), std::string(input)};
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// A `bytes` cannot change, so the view may be read without the lock.
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
std::vector<std::string> to_strings(const nb::tuple& strings);

nb::bytes to_bytes(std::span<const uint32_t> words);
// A module's strings need not be UTF-8.
/// Always printable: a stray byte becomes "\xff".
nb::str to_message(std::string_view text);
/// Encodes to the same bytes again: a stray byte becomes a lone surrogate.
nb::str to_exact_text(std::string_view text);

// _core.pyi names the items of these.
nb::tuple to_tuple(const Validation& validation);
nb::list to_list(std::span<const std::string> messages);
nb::list to_list(std::span<const SpecConstant> constants);
nb::list to_list(std::span<const Flag> flags);

}  // namespace spry::python
