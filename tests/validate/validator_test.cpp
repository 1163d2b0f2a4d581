// The interface, the messages, the command, large inputs, and a slice of the mutants.
#include "spry/validator.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "binary/words.hpp"
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "validate/comparison.hpp"
#include "validate/decoder.hpp"
#include "validate/rules.hpp"

namespace spry::test {
namespace {

using Words = std::vector<uint32_t>;

std::string fixture(std::string_view name) {
  return source_path(concat("tests/validate/inputs/", name, ".spvasm"));
}

Words assembled(const std::string& text) {
  const auto words = assemble(text);
  EXPECT_TRUE(words) << words.error().message;
  return words ? *words : Words();
}

/// A library with the prelude of the rules' cases, and one function.
Words module_with(const std::string& globals, const std::string& body = "") {
  return assembled("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n" +
                   read_text(source_path("tests/validate/rules/prelude.spvasm")) + globals +
                   "\n%f = OpFunction %void None %action %entry = OpLabel\n" + body +
                   "\nOpReturn OpFunctionEnd");
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

TEST(Validator, ReportsIndependentErrorsWithNamesAndSourceLines) {
  const Validation verdict =
      validate(assembled(read_text(fixture("three_errors"))), {Environment("vulkan1.3")});
  ASSERT_EQ(verdict.errors.size(), 3u) << verdict.to_string();
  EXPECT_FALSE(verdict.truncated);
  EXPECT_EQ(verdict.errors[0].vuid, "VUID-StandaloneSpirv-None-10685");
  const ValidationError& sum = verdict.errors[1];
  EXPECT_EQ(sum.message, "operand 2 must be a value of type %float, but %uint_1 has type %uint");
  EXPECT_EQ(sum.instruction, "%sum = OpFAdd %float %float_1 %uint_1");
  EXPECT_EQ(sum.source_file, "a.comp");
  EXPECT_EQ(sum.source_line, 2u);
  EXPECT_EQ(sum.source_text, "float sum = 1.0 + 1u;");
  EXPECT_EQ(verdict.errors[2].source_line, 0u);
}

TEST(Validator, FindsTheSourceLineOfNonSemanticDebugInfo) {
  const Validation verdict = validate(assembled(read_text(fixture("debug_line"))));
  ASSERT_FALSE(verdict);
  EXPECT_TRUE(has(verdict.to_string(), "at a.comp:2: second line")) << verdict.to_string();
}

TEST(Validator, StopsAtTheLimitOfErrors) {
  const Validation verdict =
      validate(assembled(read_text(fixture("three_errors"))), {.max_errors = 1});
  EXPECT_EQ(verdict.errors.size(), 1u);
  EXPECT_TRUE(verdict.truncated);
}

TEST(Validator, AStrictErrorNeitherHidesNorCrowdsOutAnother) {
  const std::string strict = "%i8 = OpTypeInt 8 2 %i64 = OpTypeInt 64 2\n";
  const auto with = [&](const std::string& more) {
    return assembled(
        "OpCapability Shader OpCapability Linkage OpCapability Int8 OpCapability Int64\n"
        "OpMemoryModel Logical GLSL450\n" +
        strict + more);
  };
  const Validation marked = validate(with(""));
  ASSERT_EQ(marked.errors.size(), 2u);
  EXPECT_TRUE(marked.error().strict);
  const Validation lenient = validate(with(""), {.lenient = true});
  EXPECT_TRUE(lenient);
  EXPECT_EQ(lenient.warnings.size(), 2u);
  for (const bool is_lenient : {false, true}) {
    const Validation verdict =
        validate(with("%v = OpTypeVector %i8 1"), {.lenient = is_lenient, .max_errors = 1});
    ASSERT_EQ(verdict.errors.size(), 1u);
    EXPECT_FALSE(verdict.error().strict);
  }
}

TEST(Validator, ErrorsHaveCodes) {
  const auto code = [](const Words& words, const ValidatorOptions& options = {}) {
    return validate(words, options).errors.at(0).code;
  };
  EXPECT_EQ(code(module_with("%t = OpTypeVector %void 2")), ErrorCode::Invalid);
  EXPECT_EQ(code(module_with("%t = OpTypeStruct %uint %uint"), {.limits = {.struct_members = 1}}),
            ErrorCode::Limit);
  EXPECT_EQ(code(module_with("!0x0001fff0")), ErrorCode::Unknown);
  EXPECT_EQ(code({1, 2, 3}), ErrorCode::Malformed);
}

TEST(Validator, SuggestsOnlyAnOptionThatHelps) {
  const auto message = [](const char* body) {
    return validate(module_with(
                        "%s = OpTypeStruct %uint %t = OpTypeStruct %uint %c = OpConstantNull %t\n"
                        "%p = OpTypePointer Private %s %v = OpVariable %p Private",
                        body))
        .to_string();
  };
  EXPECT_TRUE(has(message("OpStore %v %c"), "; --relax-struct-store allows this"));
  EXPECT_TRUE(has(message("OpStore %v %u1"), "has type %uint\n"));
}

TEST(Validator, ABrokenTypeIsOneError) {
  EXPECT_EQ(validate(module_with("%t = OpTypeVector %void 2 %a = OpTypeArray %t %u1",
                                 "%r = OpUndef %a %x = OpCompositeExtract %uint %r 0 0"))
                .errors.size(),
            1u);
}

TEST(Validator, AnUnknownEnvironmentIsNotUsable) {
  Validator validator({Environment("vulkan9")});
  ASSERT_FALSE(validator.usable());
  EXPECT_TRUE(has(validator.usable().error().message, "vulkan9"));
  EXPECT_FALSE(validator.run(module_with("")));
  EXPECT_TRUE(Validator().usable());
}

TEST(Validator, ChecksTheHeaderAndTheSections) {
  Words words = module_with("");
  Validator validator;
  for (size_t size = 0; size < 8; ++size) EXPECT_FALSE(validator.run(std::span(words).first(size)));
  EXPECT_FALSE(validator.run(std::span(words).first(words.size() - 1)));
  EXPECT_TRUE(validator.run(words));
  EXPECT_TRUE(has(validate(words, {Environment("spv1.5")}).to_string(), "at most 1.5"));
  EXPECT_TRUE(
      has(validator.run(assembled("OpCapability Shader OpMemoryModel Logical GLSL450")).to_string(),
          "OpEntryPoint"));
  binary::swap_bytes(words);
  EXPECT_TRUE(validator.run(words));
}

TEST(Validator, ChecksTheBitsOfLiterals) {
  for (const auto& [value, valid] :
       {std::pair("!0xffff8000", true), {"!0x00008000", false}, {"!1 !1", false}}) {
    const Words words = assembled(
        concat("OpCapability Shader OpCapability Linkage OpCapability Int16\n",
               "OpMemoryModel Logical GLSL450 %t = OpTypeInt 16 1 %c = OpConstant %t ", value));
    EXPECT_EQ(bool(validate(words)), valid) << value;
  }
}

// spirv-val gives the opposite verdicts, so these cannot be among the rules' cases.
TEST(Validator, PipeStorageIsAConstant) {
  const auto kernel = [](std::string_view globals, std::string_view body) {
    return assembled(concat(
        "OpCapability Kernel OpCapability Addresses OpCapability Linkage OpCapability PipeStorage\n"
        "OpMemoryModel Physical32 OpenCL %void = OpTypeVoid %action = OpTypeFunction %void\n"
        "%t = OpTypePipeStorage %s = OpTypeStruct %t %p = OpTypePointer CrossWorkgroup %t\n",
        globals, "%f = OpFunction %void None %action %entry = OpLabel\n", body,
        "OpReturn OpFunctionEnd"));
  };
  const std::string constant = "%c = OpConstantPipeStorage %t 16 16 1\n";
  const std::string uses = "%k = OpConstantComposite %s %c %v = OpVariable %p CrossWorkgroup %c\n";
  EXPECT_EQ(validate(kernel(constant + uses, "")).to_string(), "");
  EXPECT_TRUE(has(validate(kernel("", constant)).to_string(), "outside of functions"));
}

TEST(Validator, EachLimitIsExact) {
  using L = ValidatorLimits;
  const Words words = assembled(read_text(fixture("two_of_each")));
  for (const auto limit :
       {&L::struct_members, &L::struct_depth, &L::local_variables, &L::global_variables,
        &L::switch_branches, &L::function_args, &L::control_flow_nesting_depth,
        &L::access_chain_indexes, &L::id_bound}) {
    ValidatorOptions options;
    options.limits.*limit = limit == &L::id_bound ? words[3] : 2;
    EXPECT_EQ(validate(words, options).to_string(), "");
    --(options.limits.*limit);
    EXPECT_FALSE(validate(words, options));
  }
}

TEST(Validator, TheLimitOnLocalVariablesIsForEachFunction) {
  const auto with_variables = [](uint32_t count) {
    Words words = module_with("%p = OpTypePointer Function %uint",
                              "%v = OpVariable %p Function OpReturn OpFunctionEnd\n"
                              "%g = OpFunction %void None %action %l = OpLabel\n"
                              "%w = OpVariable %p Function");
    const uint32_t pointer = words.end()[-5];
    Words more;
    for (uint32_t i = 1; i < count; ++i) {
      more.insert(more.end(), {binary::first_word(Op::Variable, 4), pointer, words[3]++,
                               uint32_t(StorageClass::Function)});
    }
    words.insert(words.end() - 2, more.begin(), more.end());
    return validate(words).to_string();
  };
  EXPECT_EQ(with_variables(524287), "");
  EXPECT_TRUE(has(with_variables(524288), "the limit is 524287 local variables"));
}

// These would run out of stack, time or memory if a rule recursed or visited each element.
TEST(Validator, TakesDeepAndHugeThings) {
  std::string arrays = "%a0 = OpTypeArray %uint %u1\n", blocks,
              structs = "%s0 = OpTypeStruct %uint\n";
  for (int i = 0; i < 30000; ++i) {
    append(arrays, "%a", i + 1, " = OpTypeArray %a", i, " %u2\n");
    append(blocks, "%x", i, " = OpNot %uint %x", i / 2 - 1 < 0 ? "" : concat(i / 2 - 1),
           " OpBranch %b", i, " %b", i, " = OpLabel\n");
    if (i < 200) append(structs, "%s", i + 1, " = OpTypeStruct %s", i, " %s", i, "\n");
  }
  EXPECT_EQ(validate(module_with(
                         arrays + structs + "%n = OpConstantNull %a30000 %z = OpConstantNull %s200",
                         "%x = OpUndef %uint\n" + blocks))
                .to_string(),
            "");
  EXPECT_EQ(validate(assembled(read_text(fixture("huge_arrays"))), {Environment("vulkan1.3")})
                .to_string(),
            "");
}

/// Each entry point calls into a chain of functions, all of which store to the same variables. The
/// last entry point is of `last_stage`, and lists the variables only if `last_lists` says so.
Words sharing(int count, int variables, std::string_view last_stage, bool last_lists) {
  std::string entries, globals, code, list, stores;
  for (int i = 0; i < variables; ++i) {
    append(globals, "%g", i, " = OpVariable %p Workgroup\n");
    append(list, " %g", i);
    append(stores, "OpStore %g", i, " %u1\n");
  }
  for (int i = 0; i < count; ++i) {
    const bool last = i + 1 == count;
    append(entries, "OpEntryPoint ", last ? last_stage : "GLCompute", " %e", i, " \"e", i, "\"",
           !last || last_lists ? list : "", "\n");
    append(code, "%e", i, " = OpFunction %void None %action %a", i, " = OpLabel %c", i,
           " = OpFunctionCall %void %s0 OpReturn OpFunctionEnd\n");
    append(code, "%s", i, " = OpFunction %void None %action %b", i, " = OpLabel ", stores,
           last ? "" : concat("%d", i, " = OpFunctionCall %void %s", i + 1),
           " OpReturn OpFunctionEnd\n");
  }
  return assembled(concat("OpCapability Shader OpMemoryModel Logical GLSL450\n", entries,
                          "OpDecorate %size BuiltIn WorkgroupSize\n",
                          read_text(source_path("tests/validate/rules/prelude.spvasm")),
                          "%size = OpConstantComposite %uvec3 %u1 %u1 %u1\n",
                          "%p = OpTypePointer Workgroup %uint\n", globals, code));
}

// Were each entry point to walk all that it reaches, these would pass the limit on steps.
TEST(Validator, EntryPointsShareCode) {
  Validator validator({Environment("vulkan1.3")});
  const Validation valid = validator.run(sharing(6000, 2, "GLCompute", true));
  EXPECT_EQ(valid.to_string(), "");
  EXPECT_TRUE(valid.warnings.empty());
  const Validation unlisted = validator.run(sharing(6000, 2, "GLCompute", false));
  ASSERT_EQ(unlisted.errors.size(), 1u);
  EXPECT_TRUE(has(unlisted.to_string(), "its interface must list it"));
  EXPECT_TRUE(has(validator.run(sharing(6000, 2, "Vertex", true)).to_string(), "04645"));
}

TEST(Validator, WarnsOfEntryPointsThatShareTooMuch) {
  EXPECT_EQ(validate(sharing(100, 40, "GLCompute", true)).to_string(), "");
  EXPECT_TRUE(has(validate(sharing(100, 40, "GLCompute", false)).to_string(), "must list it"));
  Validator validator({Environment("vulkan1.3")});
  const Validation valid = validator.run(sharing(1400, 40, "GLCompute", true));
  EXPECT_EQ(valid.to_string(), "");
  ASSERT_EQ(valid.warnings.size(), 1u);
  EXPECT_TRUE(has(valid.warnings[0], "not checked in full"));
  // What a stage may reach is still checked.
  EXPECT_TRUE(has(validator.run(sharing(1400, 40, "Vertex", true)).to_string(), "04645"));
  EXPECT_TRUE(validator.run(sharing(100, 40, "GLCompute", true)).warnings.empty());
}

TEST(Validator, TakesIdsFarBeyondTheLength) {
  const Words words = *assemble(
      "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
      "%1 = OpTypeBool %2 = OpUndef %1");
  const auto with_ids = [&](uint32_t type, uint32_t value, uint32_t used) {
    Words copy = words;
    copy[3] = 1000000;
    copy.end()[-4] = type, copy.end()[-2] = used, copy.end()[-1] = value;
    return validate(copy).to_string();
  };
  EXPECT_EQ(with_ids(999998, 999999, 999998), "");
  EXPECT_TRUE(has(with_ids(999998, 999999, 999997), "not defined"));
  EXPECT_TRUE(has(with_ids(999998, 999998, 999998), "defined twice"));
  EXPECT_TRUE(has(with_ids(999998, 1000000, 999998), "below the bound"));
  EXPECT_TRUE(has(with_ids(999998, 0, 999998), "above 0"));
}

// The tables are a short cut, so whatever they take for plain must be so by the grammar.
TEST(Tables, AgreesWithTheGrammar) {
  using namespace validation;
  std::mt19937 random(1);
  size_t plain = 0;
  for (uint32_t round = 0; round < 28; ++round) {
    constexpr const char* kEnvironments[] = {"spv1.6", "vulkan1.4", "webgpu", "opencl2.2"};
    Module m({Environment(kEnvironments[round / 7])});
    const Words header = {binary::kMagic, 0x10000 | round % 7 << 8, 0, 100, 0};
    for (const grammar::InstructionInfo& info : grammar::core().instructions) {
      for (uint32_t trial = 0; trial < (info.number < 100 ? 100 : 4); ++trial) {
        Words words = header;
        const auto size = uint32_t(1 + random() % (info.operands.size() + 3));
        words.push_back(binary::first_word(Op(info.number), size));
        for (uint32_t i = 1; i < size; ++i) words.push_back(random() % (random() % 2 ? 4 : 48));
        m.reset();
        m.version = header[1], m.bound = header[3];
        Decoder decoder(m);
        ASSERT_TRUE(decoder.begin(words));
        if (round % 2) declare_capability(m, Capability::Geometry);
        const Node* n = decoder.add_node(&words[header.size()], row_of(Op(info.number)));
        if (!n || !n->plain) continue;
        ++plain;
        uint32_t ids = 0;
        const auto visit = [&](binary::Operand operand) {
          if (operand.kind < OperandKind::IdResultType) {
            EXPECT_TRUE(check_available(m, *n, operand.kind, n->data[operand.offset])) << info.name;
          } else if (operand.kind > OperandKind::IdResult && grammar::is_id(operand.kind)) {
            EXPECT_EQ(operand.kind, OperandKind::IdRef) << info.name;
            ids |= 1u << operand.offset;
          }
        };
        ASSERT_TRUE(binary::decode_operands(n->words(), {}, visit).ok()) << info.name;
        ASSERT_EQ(ids, n->ids) << info.name;
        ASSERT_TRUE(check_available(m, *n)) << info.name;
      }
    }
  }
  EXPECT_GT(plain, 10000u);
}

TEST(Command, GivesStatusAndMessages) {
  EXPECT_EQ(run_spry({"val", fixture("two_of_each")}).status, 0);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--max-struct-depth", "1"}).status, 1);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--max-local-variables", "1"}).status, 1);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--target-env", "dx12"}).status, 2);
  EXPECT_EQ(run_spry({"val", fixture("two_of_each"), "--max-id-bound", "4294967296"}).status, 2);
  const Outcome outcome = run_spry({"val", "-"}, read_text(fixture("three_errors")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(has(outcome.err, "at a.comp:2: float sum")) << outcome.err;
}

TEST(Command, OnlyValIsStoppedByAStrictError) {
  const TemporaryFolder folder;
  const std::string path = folder / "strict.spv";
  write_words(path, assembled("OpCapability Shader OpCapability Linkage OpMemoryModel Logical "
                              "GLSL450 OpSourceContinued \"a\""));
  const Outcome val = run_spry({"val", path});
  EXPECT_EQ(val.status, 1);
  EXPECT_TRUE(has(val.err, "[strict]")) << val.err;
  std::filesystem::create_symlink(build_path("spry"), folder / "spirv-val");
  for (const Outcome& outcome : {run_spry({"opt", path, "-o", folder / "out.spv"}),
                                 run_spry({"specialize", path, "-o", folder / "out.spv"}),
                                 run_program({folder / "spirv-val", path})}) {
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(has(outcome.err, "warning: ") && has(outcome.err, "OpSource")) << outcome.err;
  }
}

TEST(Command, HintsAtSkippingOnlyForWhatTheGrammarLacks) {
  const TemporaryFolder folder;
  for (const auto& [globals, hints] :
       {std::pair("!0x0001fff0", true), {"%t = OpTypeVector %void 2", false}}) {
    write_words(folder / "in.spv", module_with(globals));
    const Outcome outcome = run_spry({"opt", folder / "in.spv", "-o", folder / "out.spv"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(has(outcome.err, "--skip-validation"), hints) << outcome.err;
  }
}

TEST(Command, TakesFoldersAndPrintsJson) {
  const TemporaryFolder folder;
  EXPECT_EQ(run_spry({"val", folder / ""}).status, 1);
  write_words(folder / "good.spv", module_with(""));
  EXPECT_EQ(run_spry({"val", folder / ""}).status, 0);
  write_words(folder / "bad.spv", assembled(read_text(fixture("three_errors"))));
  const Outcome outcome = run_spry({"val", folder / "", folder / "missing.spv", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "");
  for (const char* part : {"good.spv\",\n    \"valid\": true", "bad.spv\",\n    \"valid\": false",
                           "missing.spv", "\"line\": 2"}) {
    EXPECT_TRUE(has(outcome.out, part)) << part << outcome.out;
  }
}

TEST(Mutants, GetThePeersVerdict) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const std::string folder = source_path("corpus/slice");
  if (!std::filesystem::exists(folder)) {
    if (in_ci()) FAIL() << "the corpus is missing";
    GTEST_SKIP() << "run tools/corpus --slice";
  }
  Comparison comparison;
  comparison.run(folder, 4000, 1);
  EXPECT_EQ(comparison.mutants, 4000u);
  EXPECT_TRUE(comparison.meets_targets()) << comparison.report();
}

}  // namespace
}  // namespace spry::test
