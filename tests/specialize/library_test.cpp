// The library's interface, and generated modules against the interpreter and lavapipe.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "binary/parsed_module.hpp"
#include "differential/checker.hpp"
#include "spry/spry.hpp"
#include "support/lavapipe.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"

namespace {
std::atomic<size_t> allocations = 0;
}

void* operator new(size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size);
}
void* operator new(size_t size) { return operator new(size, std::nothrow); }
void* operator new[](size_t size) { return operator new(size, std::nothrow); }
void* operator new[](size_t size, const std::nothrow_t&) noexcept { return operator new(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;

constexpr SpecializeLevel kLevels[] = {SpecializeLevel::Prune, SpecializeLevel::Full};

Module example() {
  return *assemble(read_text(source_path("examples/shaders/convert_texels.spvasm")));
}

Module with_prelude(const std::string& text) {
  return *assemble(read_text(source_path("tests/specialize/prelude.spil")) + text);
}

Result<Module> prune(const Module& words, const Specialization& given) {
  return Specializer({.level = SpecializeLevel::Prune}).run(*PreparedModule::prepare(words), given);
}

size_t count(const Module& words, Op op) {
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(words));
  const auto all = module.instructions();
  return size_t(std::count_if(all.begin(), all.end(), [&](auto& inst) { return inst.op == op; }));
}

/// The bits that a constant of this type gets from a value, or the error.
std::string converted(const std::string& type, SpecValue value) {
  const Result<Module> variant =
      prune(with_prelude(concat(
                "%k = OpSpecConstant ", type, " SpecId(0) 0\n%sink = OpVariable ptr<Private, ",
                type, "> Private\ndefine void %main() {\n%entry:\nOpStore %sink, %k, Volatile\n",
                "OpReturn\n}\n")),
            {.values = {&value, 1}});
  if (!variant) return variant.error().message;
  binary::ParsedModule module;
  EXPECT_TRUE(module.parse(*variant));
  for (const binary::Instruction& inst : module.instructions()) {
    if (inst.op == Op::Constant) return hex(uint64_t{inst.word(4)} << 32 | inst.word(3));
  }
  return "no constant";
}

TEST(Specializer, ConvertsTypedValues) {
  EXPECT_EQ(converted("s8", {0, -128}), "0xffffff80");
  EXPECT_EQ(converted("s8", {0, 128}), "the value 128 does not fit constant 0 (k, i8)");
  EXPECT_EQ(converted("s8", {0, -129}), "the value -129 does not fit constant 0 (k, i8)");
  EXPECT_EQ(converted("u16", {0, 65535}), "0xffff");
  EXPECT_EQ(converted("u32", {0, -1}), "the value -1 does not fit constant 0 (k, u32)");
  EXPECT_EQ(converted("u32", {0, 0.5}), "the value 0.500000 does not fit constant 0 (k, u32)");
  EXPECT_EQ(converted("u64", {0, UINT64_MAX}), "0xffffffffffffffff");
  EXPECT_EQ(converted("s64", {0, INT64_MIN}), "0x8000000000000000");
  EXPECT_EQ(converted("f16", {0, 1.5f}), "0x3e00");
  EXPECT_EQ(converted("f16", {0, 70000}), "the value 70000 does not fit constant 0 (k, f16)");
  EXPECT_EQ(converted("f32", {0, -2}), "0xc0000000");
  EXPECT_EQ(converted("f64", {0, 0.1}), "0x3fb999999999999a");
  EXPECT_EQ(converted("bf16", SpecValue::from_bits(0, 0x3f80)), "0x3f80");
  EXPECT_EQ(converted("u8", SpecValue::from_bits(0, 256)),
            "the value 0x100 does not fit constant 0 (k, u8)");
}

TEST(Specializer, TakesVulkansLayoutAndIgnoresUnknownIds) {
  const Module words = example();
  const uint32_t data[] = {7, 0, 4};
  SpecMapEntry entries[] = {{0, 8, 4}, {1, 4, 4}, {99, 1000, 3}};
  const SpecInfo info = {3, entries, sizeof data, data};
  const SpecValue values[] = {{0, 4}, {1, false}, {98, 0.5}};
  const Module expected = *prune(words, {.values = values});
  EXPECT_EQ(*prune(words, {.info = info}), expected);
  EXPECT_NE(*prune(words, {}), expected);

  entries[0].offset = 0;
  EXPECT_EQ(*prune(words, {.values = values, .info = info}), expected);
  entries[0].offset = 9;
  EXPECT_EQ(prune(words, {.info = info}).error().message,
            "the map entry of constant 0 (kFormat, u32) ends after the data, which has 12 bytes");
  entries[0] = {1, 0, 1};
  EXPECT_EQ(prune(words, {.info = info}).error().message,
            "constant 1 (kPremultiply, bool) takes 4 bytes, but its map entry has 1");
}

TEST(Specializer, KeepsTheByteOrder) {
  Module words = example();
  Module expected = *Specializer().run(*PreparedModule::prepare(words));
  binary::swap_bytes(words);
  binary::swap_bytes(expected);
  EXPECT_EQ(*Specializer().run(*PreparedModule::prepare(words)), expected);
}

TEST(Specializer, LeavesOneCaseOfSeventySeven) {
  std::string cases;
  std::string blocks;
  std::string phi = "%texel = OpPhi u32 %x, %entry";
  for (int i = 0; i < 77; ++i) {
    append(cases, ", ", i, ", %case", i);
    append(blocks, "%case", i, ":\n%v", i, " = OpIMul u32 %x, ", 100 + i, "\nOpBranch %merge\n");
    append(phi, ", %v", i, ", %case", i);
  }
  const Module words = with_prelude(
      concat("%format = OpSpecConstant u32 SpecId(0) 0\ndefine void %main() {\n%entry:\n",
             "%x = OpLoad u32 %in\nOpSelectionMerge %merge, None\nOpSwitch %format, %merge", cases,
             "\n", blocks, "%merge:\n", phi, "\nOpStore %out, %texel\nOpReturn\n}\n"));
  for (const SpecValue format : {SpecValue(0, 0), SpecValue(0, 41), SpecValue(0, 76)}) {
    const Module variant = *prune(words, {.values = {&format, 1}});
    EXPECT_TRUE(validate(variant));
    for (const Op op : {Op::Label, Op::IMul, Op::Constant}) EXPECT_EQ(count(variant, op), 1u);
    EXPECT_NE(disassemble(variant)->find(concat("OpConstant %uint ", 100 + format.bits)),
              std::string::npos);
  }
}

TEST(Specializer, WarmRunsAllocateNothing) {
  const PreparedModule modules[] = {*PreparedModule::prepare(example()),
                                    *PreparedModule::prepare(generator::generate(1).words)};
  const SpecValue values[] = {{0, 1}};
  for (const SpecializeLevel level : kLevels) {
#ifndef NDEBUG
    if (level == SpecializeLevel::Full) continue;  // the IR checker allocates
#endif
    Specializer specializer({.level = level});
    Module out;
    const auto count_allocations = [&] {
      const size_t before = allocations;
      const bool done = specializer.run(modules[0], {.values = values}, out) &&
                        specializer.run(modules[1], {}, out);
      return done ? allocations - before : SIZE_MAX;
    };
    EXPECT_GT(count_allocations(), 0u);
    EXPECT_EQ(count_allocations(), 0u);
  }
}

TEST(Specializer, ThreadsShareAModule) {
  const Module words = example();
  const PreparedModule module = *PreparedModule::prepare(words);
  std::vector<Module> variants(6);
  std::vector<std::thread> threads;
  for (size_t i = 0; i < variants.size(); ++i) {
    threads.emplace_back([&, i] {
      Specializer specializer({.level = SpecializeLevel::Prune});
      for (size_t turn = 0; turn <= 200 + i; ++turn) {
        const SpecValue format(0, (turn + 4) % 6);
        (void)specializer.run(module, {.values = {&format, 1}}, variants[i]);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (size_t i = 0; i < variants.size(); ++i) {
    const SpecValue format(0, i);
    EXPECT_EQ(variants[i], *prune(words, {.values = {&format, 1}}));
  }
}

TEST(Specializer, SurvivesDamagedModules) {
  std::mt19937 random;
  Specializer specializer({.level = SpecializeLevel::Prune});
  size_t refused = 0;
  size_t accepted = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Module words = generator::generate(seed).words;
    for (int turn = 0; turn < 100; ++turn) {
      Module damaged = words;
      damaged[5 + random() % (words.size() - 5)] = uint32_t(random() % words[3]);
      const Result<PreparedModule> module = PreparedModule::prepare(damaged);
      ++(module && specializer.run(*module) ? accepted : refused);
    }
  }
  EXPECT_GT(refused, 100u);
  EXPECT_GT(accepted, 100u);
}

/// SPRY_SEEDS=N tries that many. The original is given the values that the variant is made from.
void check_generated(uint64_t seeds, differential::Oracles oracles) {
  if (const char* more = std::getenv("SPRY_SEEDS")) seeds = std::stoull(more);
  differential::Checker checker({});
  std::vector<Specializer> specializers;
  for (const SpecializeLevel level : kLevels)
    specializers.emplace_back(SpecializerOptions{level, false, false, {.strict_float = true}});
  specializers.emplace_back(SpecializerOptions{SpecializeLevel::Prune, true});

  for (uint64_t seed = 0, checked = 0; checked < seeds; ++seed) {
    generator::Program program = generator::generate(seed, {.portable = oracles.lavapipe});
    const Result<PreparedModule> module = PreparedModule::prepare(program.words);
    ASSERT_TRUE(module) << "seed " << seed << ": " << module.error().to_string();
    if (module->constants().empty()) continue;
    program.inputs = {program.inputs[checked++ % 4 ? program.inputs.size() - 1 : 0]};
    const Result<void> recorded = checker.record(program, oracles);
    ASSERT_TRUE(recorded) << "seed " << seed << ": " << recorded.error().message;

    std::vector<SpecValue> values;
    for (const auto& [id, bits] : program.inputs[0].specialization)
      values.push_back(SpecValue::from_bits(id, bits));
    for (Specializer& specializer : specializers) {
      // The last is given only some values, and the rest when it runs.
      const bool is_partial = &specializer == &specializers.back();
      if (is_partial) values.erase(values.begin(), values.begin() + long(values.size() / 2));
      const Result<Module> variant = specializer.run(*module, {.values = values});
      Result<void> verdict = variant ? checker.judge(*variant) : variant.error();
      if (verdict && oracles.lavapipe && !is_partial)
        verdict = checker.compare_on_lavapipe(*variant);
      ASSERT_TRUE(verdict) << "seed " << seed << ", specializer "
                           << &specializer - specializers.data() << ": " << verdict.error().message;
      if (!is_partial) {
        EXPECT_TRUE(PreparedModule::prepare(*variant)->constants().empty());
      }
    }
  }
}

TEST(Specializer, GeneratedModulesBehaveInTheInterpreter) {
  SPRY_REQUIRE_TOOL("spirv-val");
  check_generated(60, {.spirv_val = true});
}

TEST(Specializer, GeneratedModulesBehaveOnLavapipe) {
  SPRY_REQUIRE_LAVAPIPE();
  check_generated(8, {.spirv_val = true, .lavapipe = true});
}

}  // namespace
}  // namespace spry::test
