// What all the C++ tools share: error codes, and releasing memory.
#include <gtest/gtest.h>

#include "builder/allocations.hpp"
#include "spry/spry.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

std::string example_text() {
  return read_text(source_path("examples/shaders/convert_texels.spvasm"));
}
Words example() { return *assemble(example_text()); }

template <class Outcome>
std::optional<ErrorCode> code_of(const Outcome& outcome) {
  return outcome ? std::nullopt : std::optional(outcome.error().code);
}

TEST(ErrorCodes, EveryReaderCallsDamageMalformed) {
  const Words whole = example();
  const std::pair<size_t, uint32_t> damages[] = {
      {0, 1}, {1, 0x20000}, {3, 2}, {5, 0}, {whole.size() - 1, 0x20038}};
  for (const auto& [at, word] : damages) {
    SCOPED_TRACE(at);
    Words words = whole;
    words[at] = word;
    EXPECT_EQ(code_of(Optimizer().run(words)), ErrorCode::Malformed);
    EXPECT_EQ(code_of(validate(words)), ErrorCode::Malformed);
    EXPECT_EQ(code_of(disassemble(words)), ErrorCode::Malformed);
    EXPECT_EQ(code_of(PreparedModule::prepare(words)), ErrorCode::Malformed);
    EXPECT_EQ(code_of(edit::Module().load(words)), ErrorCode::Malformed);
  }
}

TEST(ErrorCodes, TellTheOtherFaultsApart) {
  const Words words = example();
  const Words undefined =
      *assemble("OpCapability Linkage OpMemoryModel Logical Simple %a = OpTypeVector %b 2");
  EXPECT_EQ(code_of(validate(undefined)), ErrorCode::Invalid);
  EXPECT_EQ(code_of(Optimizer().run(undefined)), ErrorCode::Invalid);

  const Error syntax = assemble("OpNop\n\n OpReturn 1").error();
  EXPECT_EQ(std::tuple(syntax.code, syntax.line, syntax.column),
            std::tuple(ErrorCode::Syntax, 3U, 11U));
  EXPECT_EQ(code_of(read_hex_array("{0x07230203, nonsense}")), ErrorCode::Syntax);

  Words newer = words;
  newer.insert(newer.end() - 2, 0x1fff0);
  EXPECT_EQ(code_of(disassemble(newer)), ErrorCode::Unknown);
  EXPECT_EQ(code_of(validate(newer)), ErrorCode::Unknown);

  const Words library =
      *assemble("OpCapability Linkage OpCapability Shader OpMemoryModel Logical Simple");
  const auto any = [](std::span<const uint32_t>) { return true; };
  EXPECT_EQ(code_of(reduce_module(library, any, {.keep_defined = true})), ErrorCode::Unsupported);

  EXPECT_EQ(code_of(validate(words, {.environment = Environment("vulkan9")})), ErrorCode::Argument);
  EXPECT_EQ(code_of(Optimizer({.spec_defaults = {{2, "many"}}}).run(words)), ErrorCode::Argument);
  const SpecValue too_large[] = {{2, uint64_t{1} << 40}};
  EXPECT_EQ(code_of(Specializer().run(*PreparedModule::prepare(words), {too_large})),
            ErrorCode::Argument);
  const PreparedModule prepared = *PreparedModule::prepare(words);
  EXPECT_EQ(code_of(prepared.read_value("2=many")), ErrorCode::Argument);
  EXPECT_EQ(code_of(prepared.read_known("binding.9.9=1")), ErrorCode::Argument);
  Builder builder;
  builder.end_if();
  EXPECT_EQ(code_of(builder.finish()), ErrorCode::Argument);

  EXPECT_EQ(code_of(Optimizer({.max_id_bound = 9}).run(words)), ErrorCode::Limit);

  const auto refuse = [](std::string_view, std::span<const uint32_t>) -> Result<void> {
    return Error{"no"};
  };
  EXPECT_EQ(code_of(Optimizer({.on_step = refuse}).run(words)), ErrorCode::Stopped);
}

TEST(ReleaseMemory, MakesTheNextRunColdAndKeepsTheOptions) {
  const auto check = [](auto tool, auto plain, auto run) {
    const auto first = run(tool);
    EXPECT_NE(run(plain), first);
    const auto allocations_of_a_run = [&] {
      const size_t before = allocations();
      EXPECT_EQ(run(tool), first);
      return allocations() - before;
    };
    const size_t warm = allocations_of_a_run();
    tool.release_memory();
    EXPECT_GT(allocations_of_a_run(), warm);
  };
  const Words words = example();
  const PreparedModule prepared = *PreparedModule::prepare(words);
  const Environment old("spv1.0");
  check(Optimizer({.passes = {}}), Optimizer(), [&](auto& tool) { return *tool.run(words); });
  check(Assembler({.environment = old}), Assembler(),
        [&](auto& tool) { return *tool.run("OpNop"); });
  check(Disassembler({.raw_ids = true}), Disassembler(),
        [&](auto& tool) { return *tool.run(words); });
  check(Validator({.limits = {.global_variables = 1}}), Validator(),
        [&](auto& tool) { return bool(tool.run(words)); });
  check(Specializer({.keep_unset = true}), Specializer(),
        [&](auto& tool) { return *tool.run(prepared); });
}

}  // namespace
}  // namespace spry::test
