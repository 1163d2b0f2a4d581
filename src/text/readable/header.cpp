#include "text/readable/header.hpp"

#include "support/strings.hpp"
#include "text/readable/rules.hpp"

namespace spry::text {

std::optional<ReadableHeader> parse_header(ParseJob& job,
                                           const std::optional<Environment>& environment) {
  Lexer& lexer = job.lexer;
  const auto fail = [&](std::string message) {
    job.diagnostics.add(lexer.token().text, std::move(message));
    return std::nullopt;
  };
  const auto accept = [&](std::string_view text) {
    const bool found = lexer.token().text == text;
    if (found) lexer.advance();
    return found;
  };
  const auto number = [&] { return parse_number(lexer.token().text, kU32, Dialect::Readable); };
  constexpr const char* kShape = "the first line must be like 'spil 1, spirv 1.3'";

  if (!accept("spil") || !number()) return fail(kShape);
  if (*number() != kReadableVersion) {
    return fail(concat("this is version ", *number(), " of the readable IL, but this spry reads ",
                       "version ", kReadableVersion));
  }
  lexer.advance();
  accept(",");
  if (!accept("spirv")) return fail(kShape);

  ReadableHeader header;
  const std::string_view version = lexer.token().text;
  if (version.size() == 3 && version.starts_with("1.") && version[2] >= '0') {
    header.version = 0x10000 | uint32_t(version[2] - '0') << 8;
  }
  if (header.version == 0 || header.version > binary::kNewestVersion) {
    return fail("expected a SPIR-V version from 1.0 to 1.6");
  }
  if (environment && header.version > environment->spirv_version()) {
    return fail(concat("SPIR-V ", version, " is too new for ", environment->name()));
  }
  lexer.advance();
  accept(",");
  if (!accept("verbatim")) return header;
  if (!accept("bound") || !number()) return fail("expected 'bound' and a number");
  header.verbatim_bound = uint32_t(*number());
  lexer.advance();
  return header;
}

}  // namespace spry::text
