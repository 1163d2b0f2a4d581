// Runs the command on the modules in cases/, which are assembly or GLSL. Comments at the start of
// a line give any number of cases:
//
//   $ run ARGUMENTS      or `verify`; `verify-back` takes the edited module for BEFORE, and
//                        `verify-self` for both
//   - OLD                an edit of the module; for `verify`, of AFTER
//   + NEW
//   > TEXT               what the output must contain, after the TEXT before it
//   = STATUS             the exit status, which ends the case
#include <gtest/gtest.h>

#include <sstream>

#include "interp/decode/program.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

class CaseFile {
 public:
  explicit CaseFile(const std::string& path) : suffix_(path.substr(path.rfind('.') + 1)) {
    const std::string comment = suffix_ == "spvasm" ? "; " : "// ";
    std::istringstream lines(read_text(path));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(comment)) {
        source_ += line + '\n';
      } else if (line.size() == comment.size() + 1 || line[comment.size() + 1] == ' ') {
        directives_.push_back(line.substr(comment.size()));
      }
    }
  }

  void check() {
    ASSERT_FALSE(directives_.empty());
    build(source_, original_);
    for (const std::string& directive : directives_) {
      const std::string text = directive.substr(std::min<size_t>(directive.size(), 2));
      switch (directive[0]) {
        case '$': current_ = {text, source_}; break;
        case '-': current_.old_text = text; break;
        case '+': edit(text); break;
        case '>': current_.expected.push_back(text); break;
        case '=': run(std::stoi(text)); break;
        default: break;  // prose
      }
    }
  }

 private:
  void build(const std::string& source, const std::string& path) const {
    const auto words = suffix_ == "spvasm" ? assemble(source) : peer::compile(source, suffix_);
    ASSERT_TRUE(words) << words.error().to_string();
    write_words(path, *words);
  }

  void edit(const std::string& new_text) {
    const size_t at = current_.source.find(current_.old_text);
    ASSERT_NE(at, std::string::npos) << current_.old_text;
    current_.source.replace(at, current_.old_text.size(), new_text);
  }

  void run(int status) const {
    SCOPED_TRACE(current_.command + " with " + current_.old_text + " edited");
    const bool is_edited = current_.source != source_;
    if (is_edited) build(current_.source, edited_);
    std::vector<std::string> arguments;
    std::istringstream words(current_.command);
    for (std::string word; words >> word;) arguments.push_back(word);
    std::vector<std::string> modules = {is_edited ? edited_ : original_};
    if (arguments[0] == "verify") modules.insert(modules.begin(), original_);
    if (arguments[0] == "verify-back") modules.push_back(original_);
    if (arguments[0] == "verify-self") modules.push_back(edited_);
    if (modules.size() == 2) arguments[0] = "verify";
    arguments.insert(arguments.end(), modules.begin(), modules.end());

    const Outcome outcome = run_spry(arguments);
    const std::string output = outcome.out + outcome.err;
    EXPECT_EQ(outcome.status, status) << output;
    size_t at = 0;
    for (const std::string& text : current_.expected) {
      at = output.find(text, at);
      ASSERT_NE(at, std::string::npos) << "no \"" << text << "\" in:\n" << output;
    }
    if (output.find("to reproduce it") != std::string::npos) expect_reproduction(output, modules);
  }

  /// The inputs that come with a difference make the two modules do different things.
  static void expect_reproduction(const std::string& report,
                                  const std::vector<std::string>& modules) {
    const std::string inputs = report.substr(report.find("\n{"));
    const Outcome before = run_spry({"run", modules[0], "--json", "--input", "-"}, inputs);
    const Outcome after = run_spry({"run", modules[1], "--json", "--input", "-"}, inputs);
    EXPECT_EQ(before.status, 0) << before.err << inputs;
    if (after.status != 0) return;
    const auto effects = [](const std::string& json) {
      return json.substr(json.find('\n', json.find("\"instructions\"")));
    };
    EXPECT_NE(effects(before.out), effects(after.out)) << inputs;
  }

  struct Case {
    std::string command;
    std::string source;
    std::string old_text;
    std::vector<std::string> expected;
  };

  TemporaryFolder folder_;
  std::string original_ = folder_ / "original.spv";
  std::string edited_ = folder_ / "edited.spv";
  std::string suffix_;
  std::string source_;
  std::vector<std::string> directives_;
  Case current_;
};

void check_files(bool assembly) {
  const std::vector<std::string> paths = list_files(source_path("tests/interp/cases"), "");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    if (path.ends_with(".spvasm") == assembly) CaseFile(path).check();
  }
}

TEST(Cases, InAssembly) { check_files(true); }

TEST(Cases, InGlsl) {
  SPRY_REQUIRE_TOOL("glslang");
  check_files(false);
}

TEST(Command, ChargesAPhiForOneOperand) {
  std::string cases, blocks, operands, phis;
  for (int i = 0; i < 128; ++i) {
    append(cases, ' ', i, " %case", i);
    append(blocks, "%case", i, " = OpLabel OpBranch %merge\n");
    append(operands, " %a %case", i);
  }
  for (int i = 0; i < 100; ++i) append(phis, "%phi", i, " = OpPhi %uint", operands, '\n');
  std::string source = read_text(source_path("tests/interp/cases/loop.spvasm"));
  source.insert(source.find("%result = OpAccessChain"),
                concat("OpSelectionMerge %merge None OpSwitch %count %case0", cases, '\n', blocks,
                       "%merge = OpLabel\n", phis));
  const Outcome outcome =
      run_spry({"run", "-", "--data", "binding.0.0=u32:3", "--step-limit", "200"}, source);
  EXPECT_EQ(outcome.out + outcome.err, "binding.0.0+4=u32:2\n");
}

/// An entry point's runs decode and cover only what it uses.
TEST(Interpreter, DecodesOneEntryPointOfMany) {
  std::string entries, types, functions;
  for (int i = 0; i < 50; ++i) {
    append(entries, "OpEntryPoint Vertex %f", i, " \"e", i, "\" %out\n");
    append(types, "%c", i, " = OpConstant %uint ", i, '\n');
    append(functions, "%f", i, " = OpFunction %void None %fn %l", i, " = OpLabel OpStore %out %c",
           i, " OpReturn OpFunctionEnd\n");
  }
  const auto words = assemble(concat(
      "OpCapability Shader OpMemoryModel Logical GLSL450\n", entries,
      "OpDecorate %out Location 0 %void = OpTypeVoid %fn = OpTypeFunction %void\n"
      "%uint = OpTypeInt 32 0 %to = OpTypePointer Output %uint %out = OpVariable %to Output\n",
      types, functions));
  ASSERT_TRUE(words);
  interp::Interpreter interpreter;
  ASSERT_TRUE(interpreter.load(*words));
  const interp::Program* program =
      interpreter.decode({.entry_point = {{"e7", ExecutionModel::Vertex}}});
  ASSERT_TRUE(program);
  EXPECT_EQ(program->blocks.size(), 1u);
  EXPECT_EQ(program->literals.size(), 1u);
  EXPECT_EQ(verify(*words, *words)->before.covered, 50u);
}

TEST(Command, SaysWhatIsWrongWithAJsonFile) {
  const std::string module = source_path("tests/interp/cases/loop.spvasm");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"{\"seed\": 1", "line 1"},
      {"[]", "must be a JSON object"},
      {"{\"sead\": 1}", "\"sead\" is no field"},
      {"{\"seed\": [[1]]}", "\"seed\" has the wrong form"},
      {"{\"data\": 1}", "\"data\" has the wrong form"},
      {"{\"data\": {\"push\": {\"u8\": [256]}}}", "\"256\" is no value of type u8"},
  };
  for (const auto& [json, complaint] : faults) {
    const Outcome outcome = run_spry({"run", module, "--input", "-"}, json);
    EXPECT_EQ(outcome.status, 1) << json;
    EXPECT_NE(outcome.err.find(complaint), std::string::npos) << outcome.err;
  }
}

TEST(Command, SavesTheInputOfADifference) {
  const TemporaryFolder folder;
  const std::string before = source_path("tests/interp/cases/loop.spvasm");
  const std::string after = folder / "after.spvasm", inputs = folder / "inputs.json";
  std::string source = read_text(before);
  write_text(after, source.replace(source.rfind("OpStore %result %a"), 18, "OpStore %result %b"));
  EXPECT_EQ(run_spry({"verify", before, after, "--save-input", inputs}).status, 1);
  EXPECT_NE(run_spry({"run", before, "--input", inputs}).out,
            run_spry({"run", after, "--input", inputs}).out);
}

}  // namespace
}  // namespace spry::test
