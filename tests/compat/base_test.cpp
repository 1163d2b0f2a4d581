// The C functions of libSPIRV-Tools, mostly beside the peer's own.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "compat/modules.hpp"
#include "spirv-tools/linker.hpp"

namespace spry::test {
namespace {

void* peer_symbol(const char* name) {
  const std::string validator = tool_path("spirv-val");
  static void* const library = dlopen(
      (validator.substr(0, validator.rfind("/bin/")) + "/lib/libSPIRV-Tools.so").c_str(), RTLD_NOW);
  return dlsym(library, name);
}

#define SPRY_PEER(name) reinterpret_cast<decltype(&(name))>(peer_symbol(#name))
#define SPRY_OF(name) (is_peer ? SPRY_PEER(name) : &(name))

/// What one of the libraries gives, as text to compare.
struct Side {
  bool is_peer;
  spv_context context;
  spv_diagnostic diagnostic = nullptr;

  explicit Side(bool peer, spv_target_env env = SPV_ENV_UNIVERSAL_1_6)
      : is_peer(peer), context(SPRY_OF(spvContextCreate)(env)) {}
  ~Side() { SPRY_OF(spvContextDestroy)(context); }

  std::string outcome(spv_result_t status) {
    std::string text = "status " + std::to_string(status);
    if (diagnostic) {
      const spv_position_t at = diagnostic->position;
      for (size_t number : {at.line, at.column, at.index, size_t{diagnostic->isTextSource}})
        text += ' ' + std::to_string(number);
    }
    SPRY_OF(spvDiagnosticDestroy)(diagnostic);
    return text;
  }

  std::string parse(const Module& module) {
    const auto on_header = [](void* out, spv_endianness_t order, uint32_t magic, uint32_t version,
                              uint32_t generator, uint32_t bound, uint32_t schema) {
      *static_cast<Module*>(out) = {uint32_t(order), magic, version, generator, bound, schema};
      return SPV_SUCCESS;
    };
    const auto on_instruction = [](void* data, const spv_parsed_instruction_t* inst) {
      Module& out = *static_cast<Module*>(data);
      out.insert(out.end(), inst->words, inst->words + inst->num_words);
      out.insert(out.end(), {inst->opcode, inst->ext_inst_type, inst->type_id, inst->result_id});
      for (const spv_parsed_operand_t& each : std::span(inst->operands, inst->num_operands)) {
        out.insert(out.end(), {each.offset, each.num_words, each.type, each.number_kind,
                               each.number_bit_width});
        // For other operands the peer leaves it unset.
        if (each.type == SPV_OPERAND_TYPE_TYPED_LITERAL_NUMBER) out.push_back(each.fp_encoding);
      }
      return SPV_SUCCESS;
    };
    Module seen;
    std::string text = outcome(SPRY_OF(spvBinaryParse)(context, &seen, module.data(), module.size(),
                                                       on_header, on_instruction, &diagnostic));
    for (const uint32_t number : seen) text += ' ' + std::to_string(number);
    return text;
  }

  std::string print(const Module& module, uint32_t options) {
    spv_text made = nullptr;
    std::string text = outcome(SPRY_OF(spvBinaryToText)(context, module.data(), module.size(),
                                                        options, &made, &diagnostic));
    if (made) text.append(made->str, made->length + 1);
    SPRY_OF(spvTextDestroy)(made);
    return text;
  }

  std::string read(std::string_view source, uint32_t options = 0) {
    spv_binary made = nullptr;
    std::string text = outcome(SPRY_OF(spvTextToBinaryWithOptions)(
        context, source.data(), source.size(), options, &made, &diagnostic));
    if (made) made->code[2] = 0;  // the generator
    for (size_t i = 0; made && i < made->wordCount; ++i)
      text += ' ' + std::to_string(made->code[i]);
    SPRY_OF(spvBinaryDestroy)(made);
    return text;
  }

  std::string validate(const Module& module) {
    return outcome(SPRY_OF(spvValidateBinary)(context, module.data(), module.size(), &diagnostic));
  }
};

class BesidePeer : public testing::Test {
 protected:
  void SetUp() override {
    SPRY_REQUIRE_TOOL("spirv-val");
    ASSERT_TRUE(std::string(spvSoftwareVersionDetailsString()).starts_with("spry "));
    ASSERT_TRUE(std::string(SPRY_PEER(spvSoftwareVersionDetailsString)()).starts_with("SPIRV-"));
  }
};

const std::string kHead =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n";

TEST_F(BesidePeer, Environments) {
  for (int i = 0; i <= SPV_ENV_MAX; ++i) {
    const auto env = spv_target_env(i);
    Side ours(false, env), theirs(true, env);
    ASSERT_EQ(!ours.context, !theirs.context) << i;
    if (!ours.context) continue;
    EXPECT_STREQ(spvTargetEnvDescription(env), SPRY_PEER(spvTargetEnvDescription)(env));
    EXPECT_EQ(ours.read(kHead), theirs.read(kHead)) << i;
  }
  spv_target_env ours = SPV_ENV_MAX, theirs = SPV_ENV_MAX;
  for (const char* name : {"vulkan1.1", "vulkan1.1spv1.4", "vulkan1.4", "opencl2.1embedded",
                           "opencl2.1", "opengl4.5", "spv1.5 and more", "webgpu", ""}) {
    EXPECT_EQ(spvParseTargetEnv(name, &ours), SPRY_PEER(spvParseTargetEnv)(name, &theirs));
    EXPECT_EQ(ours, theirs) << name;
  }
  for (uint32_t i = 0; i < 6 * 8; ++i) {
    const uint32_t vulkan = 1 << 22 | i / 8 << 12, spirv = 0x10000 | i % 8 << 8;
    EXPECT_EQ(spvParseVulkanEnv(vulkan, spirv, &ours),
              SPRY_PEER(spvParseVulkanEnv)(vulkan, spirv, &theirs));
    EXPECT_EQ(ours, theirs) << i;
  }
}

TEST_F(BesidePeer, Names) {
  const auto their_name = SPRY_PEER(spvOpcodeString);
  for (uint32_t opcode = 0; opcode < 7000; ++opcode)
    EXPECT_STREQ(spvOpcodeString(opcode), their_name(opcode));
  for (int i = 0; i <= SPV_OPERAND_TYPE_NUM_OPERAND_TYPES; ++i) {
    const auto type = spv_operand_type_t(i);
    EXPECT_EQ(spvOperandIsConcrete(type), SPRY_PEER(spvOperandIsConcrete)(type)) << i;
    EXPECT_EQ(spvOperandIsConcreteMask(type), SPRY_PEER(spvOperandIsConcreteMask)(type)) << i;
  }
}

TEST_F(BesidePeer, Parses) {
  Side ours(false), theirs(true);
  const std::string numbers =
      "%1 = OpTypeInt 64 1  %2 = OpConstant %1 -5  OpSwitch %2 %9 7 %9  %3 = OpTypeFloat 16 "
      "BFloat16KHR  %4 = OpConstant %3 1  %5 = OpSpecConstantOp %1 IAdd %2 %2  %6 = "
      "OpExtInstImport \"NonSemantic.Other\"  %7 = OpExtInst %1 %6 3 %2";
  std::vector<Module> modules = {module_of(numbers), module_in("tests/reduce/everything.spvasm")};
  if (const std::string slice = source_path("corpus/slice"); std::filesystem::exists(slice)) {
    for (const std::string& path : list_files(slice, ".spv")) modules.push_back(read_words(path));
  }
  const auto add_changed = [&](const auto& change) {
    change(modules.emplace_back(Module(modules[0])));
  };
  add_changed([](Module& words) { words[3] = 2; });        // ids over the bound
  add_changed([](Module& words) { words[7] = 32; });       // a constant that is too long
  add_changed([](Module& words) { words[10] = 2; });       // and one with no type
  add_changed([](Module& words) { words[9] |= 0xfff0; });  // an unknown opcode
  add_changed([](Module& words) { words.pop_back(); });
  add_changed([](Module& words) { words.resize(3); });
  add_changed([](Module& words) {
    words.resize(14);
    words = swapped(words);
  });
  for (size_t i = 0; i < modules.size(); ++i) {
    const std::string own = ours.parse(modules[i]), other = theirs.parse(modules[i]);
    EXPECT_TRUE(own == other) << i << ": " << own.substr(0, 400) << '\n' << other.substr(0, 400);
  }
}

TEST_F(BesidePeer, Text) {
  // Too old for the module, which stops neither.
  Side ours(false, SPV_ENV_UNIVERSAL_1_0), theirs(true, SPV_ENV_UNIVERSAL_1_0);
  const Module module = module_in("examples/shaders/prefix_sum.spvasm");
  for (int bit = 3; bit <= 10; ++bit)
    EXPECT_EQ(ours.print(module, 1 << bit), theirs.print(module, 1 << bit)) << bit;
  EXPECT_EQ(ours.print({1, 2, 3, 4, 5}, 0), theirs.print({1, 2, 3, 4, 5}, 0));
  for (const std::string& text : {kHead + "%7 = OpTypeVoid", kHead + "\r\n  OpCapability None",
                                  kHead + "OpName %1 \"\xc3\xa9\" OpCapability None", kHead + '\0',
                                  std::string(), std::string("; a comment")}) {
    for (const uint32_t options : {1, 2})
      EXPECT_EQ(ours.read(text, options), theirs.read(text, options)) << text;
  }
}

TEST_F(BesidePeer, Validates) {
  Side ours(false, SPV_ENV_UNIVERSAL_1_5), theirs(true, SPV_ENV_UNIVERSAL_1_5);
  const std::string head = "; Version: 1.5\n" + kHead;
  for (const Module& module : {module_of(head), module_of(kHead), Module{1, 2, 3, 4, 5},
                               module_of(head + "%1 = OpTypeVoid %2 = OpTypeInt 7 0")})
    EXPECT_EQ(ours.validate(module), theirs.validate(module));
}

TEST(Validate, TakesItsOptionsAndNamesTheRuleFirst) {
  const Module module = module_in("tests/compat/shaders/unused.spvasm");
  Messages messages;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  tools.SetMessageConsumer(messages.consumer());
  spvtools::ValidatorOptions options;
  EXPECT_TRUE(tools.Validate(module.data(), module.size(), options));
  options.SetUniversalLimit(spv_validator_limit_max_global_variables, 2);
  EXPECT_FALSE(tools.Validate(module.data(), module.size(), options));
  EXPECT_EQ(messages.level, SPV_MSG_ERROR);
  messages.text.clear();
  EXPECT_TRUE(tools.Validate(module));
  EXPECT_EQ(messages.text, "");

  std::string text;
  Module unbound;
  ASSERT_TRUE(tools.Disassemble(module, &text));
  text.insert(text.find("OpDecorate %second Location"), ";");
  ASSERT_TRUE(tools.Assemble(text, &unbound));
  EXPECT_FALSE(tools.Validate(unbound));
  EXPECT_TRUE(messages.text.starts_with("[VUID-")) << messages.text;
}

TEST(Parse, StopsQuietlyAndPointsIntoTheInput) {
  const Module module = module_of(kHead);
  spv_diagnostic diagnostic = nullptr;
  std::vector<ptrdiff_t> offsets;
  EXPECT_FALSE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0)
                   .Parse(
                       module, [](auto, auto) { return SPV_SUCCESS; },
                       [&](const spv_parsed_instruction_t& inst) {
                         offsets.push_back(inst.words - module.data());
                         return offsets.size() < 2 ? SPV_SUCCESS : SPV_REQUESTED_TERMINATION;
                       },
                       &diagnostic));
  EXPECT_EQ(offsets, (std::vector<ptrdiff_t>{5, 7}));
  EXPECT_EQ(diagnostic, nullptr);
}

TEST(Link, TakesEachOption) {
  const Module main = module_in("examples/link/main.spil");
  Module library = module_in("examples/link/tonemap.spil");
  Messages messages;
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_0);
  context.SetMessageConsumer(messages.consumer());
  Module linked;
  spvtools::LinkerOptions options;
  const auto link = [&](const std::vector<Module>& modules) {
    return spvtools::Link(context, modules, &linked, options);
  };
  ASSERT_EQ(link({main, library}), SPV_SUCCESS);
  EXPECT_FALSE(shows(linked, "Export"));
  options.SetCreateLibrary(true);
  ASSERT_EQ(link({main, library}), SPV_SUCCESS);
  EXPECT_TRUE(shows(linked, "Export"));

  options.SetInFiles({"lonely.spv"});
  EXPECT_EQ(link({main}), SPV_ERROR_INVALID_BINARY);
  EXPECT_NE(messages.text.find("lonely.spv"), std::string::npos) << messages.text;
  EXPECT_TRUE(linked.empty());
  options.SetAllowPartialLinkage(true);
  EXPECT_EQ(link({main}), SPV_SUCCESS);

  library[1] -= 0x100;
  EXPECT_EQ(link({main, library}), SPV_ERROR_INVALID_BINARY);
  options.SetUseHighestVersion(true);
  EXPECT_EQ(link({main, library}), SPV_SUCCESS);
  options.SetFnVarArchitecturesCsv("module,category");
  EXPECT_EQ(link({main, library}), SPV_ERROR_FNVAR);
}

}  // namespace
}  // namespace spry::test
