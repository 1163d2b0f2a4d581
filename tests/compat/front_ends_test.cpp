// The peers' own glslang and glslc, with spry's shared libraries loaded in place of SPIRV-Tools'.
#include <sstream>
#include <utility>

#include "compat/modules.hpp"
#include "spry/verify.hpp"

namespace spry::test {
namespace {

using Arguments = std::vector<std::string>;

class FrontEnds : public testing::Test {
 protected:
  void SetUp() override {
    SPRY_REQUIRE_TOOL("glslang");
    SPRY_REQUIRE_TOOL("glslc");
    if (SPRY_SANITIZED) GTEST_SKIP() << "other programs cannot load a sanitized library";
  }

  /// The programs' RPATH would win over LD_LIBRARY_PATH.
  Outcome run(Arguments command, bool on_spry) {
    const std::string ours = build_path("compat/libSPIRV-Tools");
    command[0] = tool_path(command[0]);
    command.insert(command.end(), {"-o", folder / "out"});
    if (on_spry) {
      command.insert(command.begin(), {"/usr/bin/env", "LD_DEBUG=libs",
                                       "LD_PRELOAD=" + ours + "-opt.so:" + ours + ".so"});
    }
    Outcome outcome = run_program(command);
    std::vector<std::string> loaded;
    std::istringstream lines(std::exchange(outcome.err, ""));
    for (std::string line; std::getline(lines, line);) {
      const size_t at = line.find("calling init: ");
      if (at != line.npos && line.find("SPIRV-Tools") != line.npos)
        loaded.push_back(line.substr(at + 14));
      if (line.find(":\t") == line.npos) outcome.err += line + '\n';
    }
    if (on_spry) {
      EXPECT_EQ(loaded, (Arguments{ours + ".so", ours + "-opt.so"}));
    }
    return outcome;
  }

  Module compile(const Arguments& command, bool on_spry) {
    const Outcome outcome = run(command, on_spry);
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_EQ(outcome.err, "");
    return read_words(folder / "out");
  }

  /// Each set of `flags` on spry must behave as `command` alone does on the peer.
  void compare(const Arguments& command, const std::vector<Arguments>& flags) {
    const Module plain = compile(command, false);
    for (const Arguments& more : flags) {
      Arguments whole = command;
      whole.insert(whole.end(), more.begin(), more.end());
      SCOPED_TRACE(testing::PrintToString(whole));
      const Module made = compile(whole, true);
      EXPECT_NE(made, plain);
      const Outcome valid =
          run_program({tool_path("spirv-val"), "--target-env", "vulkan1.1", folder / "out"});
      EXPECT_EQ(valid.status, 0) << valid.err;
      const Result<Verification> same = verify(plain, made, {.runs = 4});
      ASSERT_TRUE(same) << same.error().to_string();
      EXPECT_EQ(same->verdict, Verdict::Same) << same->report;
    }
  }

  TemporaryFolder folder;
};

TEST_F(FrontEnds, Glsl) {
  for (const char* name :
       {"shaders/convert_texels.comp", "shaders/prefix_sum.comp", "stages/shared.vert"}) {
    const std::string path = source_path("examples/") + name;
    compare({"glslang", "--quiet", "-V", "--target-env", "vulkan1.1", path},
            {{"-Os", "--spirv-val"}, {"-g0"}, {"-Os", "-gVS"}});
    compare({"glslc", "--target-env=vulkan1.1", path}, {{"-O"}, {"-Os"}, {"-O", "-g"}});
  }
}

TEST_F(FrontEnds, Hlsl) {
  for (const std::string stage : {"frag", "comp"}) {
    const std::string path = source_path("tests/compat/shaders/") +
                             (stage == "frag" ? "material.frag.hlsl" : "histogram.comp.hlsl");
    compare({"glslang", "--quiet", "-V", "-D", "-e", "main", "-S", stage, path},
            {{"--spirv-val"}, {"-Os"}});
    compare({"glslc", "-fshader-stage=" + stage, path}, {{"-O0"}, {"-O"}, {"-Os"}});
  }
}

TEST_F(FrontEnds, HalfASwitchIsAnError) {
  const Outcome outcome = run_program(
      {"/usr/bin/env", "LD_PRELOAD=" + build_path("compat/libSPIRV-Tools-opt.so"),
       tool_path("glslc"), "-O", source_path("examples/stages/unlit.frag"), "-o", folder / "out"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("needs spry's libSPIRV-Tools"), std::string::npos) << outcome.err;
}

TEST_F(FrontEnds, Assembly) {
  const Arguments print = {"glslc", "-S", source_path("examples/stages/unlit.frag")};
  ASSERT_EQ(run(print, false).status, 0);
  const std::string text = read_text(folder / "out");
  ASSERT_EQ(run(print, true).status, 0);
  EXPECT_EQ(read_text(folder / "out"), text);

  write_text(folder / "in.spvasm", text);
  EXPECT_EQ(compile({"glslc", "-c", folder / "in.spvasm"}, true), module_of(text));
}

}  // namespace
}  // namespace spry::test
