// Between the types of spry/verify.hpp and the interpreter's own.
#pragma once

#include "interp/interpreter.hpp"
#include "spry/verify.hpp"

namespace spry::interp {

static_assert(int(RunValue::Type::Address) + 1 == int(Format::Address));
constexpr Format format_of(RunValue::Type type) { return Format(int(type) + 1); }
constexpr RunValue::Type type_of(Format format) { return RunValue::Type(int(format) - 1); }

/// Errors name `what`.
Result<uint64_t> read_scalar(Format format, std::string_view what, std::string_view text);
Result<Key> read_place(std::string_view place);

/// Loads a module, and gives the inputs that `options` mean for it.
Result<Inputs> load_with(Interpreter& interpreter, std::span<const uint32_t> words,
                         const RunOptions& options);
RunOptions to_options(const Inputs& inputs, std::span<const SpecConstant> constants);
RunResult to_result(const Outcome& outcome, const Interpreter& interpreter);

/// "PLACE+OFFSET=TYPE:VALUES". It has values.
std::string to_string(const RunData& data);

}  // namespace spry::interp
