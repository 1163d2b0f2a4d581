#include <gtest/gtest.h>

#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::test {
namespace {

std::string fixture(const std::string& name) { return source_path("tests/text/" + name); }

std::vector<uint32_t> flow() { return *assemble(read_text(fixture("modules/flow.spvasm"))); }

std::string bytes_of(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

TEST(As, ReportsEveryMistakeAndWritesNothing) {
  const std::vector<std::string> expected = list_files(fixture("errors"), ".expected");
  ASSERT_FALSE(expected.empty());
  for (const std::string& path : expected) {
    const Outcome outcome =
        run_spry({"as", "-", "-o", "-"}, read_text(path.substr(0, path.rfind('.'))));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.err, read_text(path));
  }
}

TEST(Dis, PrintsTheReadableFormAndTheGraph) {
  const std::string input = fixture("modules/flow.spvasm");
  EXPECT_EQ(run_spry({"dis", input, "--cfg"}).out, read_text(fixture("printed/flow.dot")));
  EXPECT_EQ(run_spry({"dis", fixture("version1.spil"), "--readable"}).out,
            read_text(fixture("printed/version1.spil")));
}

TEST(Dis, MarksDamageAndGoesOn) {
  std::string bytes = bytes_of(*assemble(read_text(fixture("damaged.spvasm"))));
  bytes.pop_back();
  const Outcome outcome = run_spry({"dis", "-", "--no-header"}, bytes);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out + outcome.err, read_text(fixture("printed/damaged.txt")));
}

TEST(Dis, AnUnknownInstructionIsAFaultUnlessAllowed) {
  const std::string bytes = bytes_of(*assemble("OpUnknown(9999, 2) 7"));
  EXPECT_EQ(run_spry({"dis"}, bytes).status, 1);
  const Outcome outcome = run_spry({"dis", "--handle-unknown-opcodes"}, bytes);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(outcome.out.find("OpUnknown(9999, 2) 7"), std::string::npos);
}

TEST(Dis, TheLastColourFlagWins) {
  const auto colored = [](const std::string& first, const std::string& second) {
    return run_spry({"dis", first, second}, bytes_of(flow())).out.find('\x1b') != std::string::npos;
  };
  EXPECT_TRUE(colored("--no-color", "--color"));
  EXPECT_FALSE(colored("--color", "--no-color"));
  EXPECT_FALSE(colored("--raw-id", "--comment"));
}

TEST(Commands, RefuseWrongCommandLines) {
  EXPECT_EQ(run_spry({"dis", "--cfg", "--readable"}).status, 2);
  EXPECT_EQ(run_spry({"dis", "--readable", "--offsets"}).status, 2);
  EXPECT_EQ(run_spry({"as", "--target-env", "vulkan9"}).status, 2);
}

TEST(Outputs, TheNameChoosesTheForm) {
  const TemporaryFolder folder;
  const std::string input = fixture("modules/flow.spvasm");
  for (const char* name : {"a.spv", "a.spvasm", "a.spil"}) {
    EXPECT_EQ(run_spry({"as", input, "-o", folder / name}).status, 0);
    EXPECT_EQ(run_spry({"val", folder / name}).status, 0) << name;
  }
  EXPECT_EQ(read_words(folder / "a.spv"), flow());
  EXPECT_EQ(read_text(folder / "a.spvasm"), *disassemble(flow()));
  EXPECT_EQ(read_text(folder / "a.spil"), *disassemble(flow(), {.form = TextForm::Readable}));
  EXPECT_EQ(run_spry({"dis", folder / "a.spv", "-o", folder / "b.spil"}).status, 0);
  EXPECT_EQ(read_text(folder / "b.spil"), read_text(folder / "a.spil"));
}

TEST(Inputs, HexadecimalArrays) {
  std::string words;
  std::string bare;
  std::string bytes;
  for (const uint32_t word : flow()) {
    append(words, hex(word, 8), ",\r\n\t");
    append(bare, hex(word, 8).substr(2), ' ');
  }
  for (const char byte : bytes_of(flow())) append(bytes, hex(uint8_t(byte), 2), ", ");
  for (const std::string& text :
       {"\t// 1.2.3\n" + words, "{" + words + "}\n", bare,
        "#pragma once\n/* 0x1 { */ const uint32_t code[0x99] = {\n" + words + "};\n",
        "unsigned char code[] = {" + bytes + "};\nunsigned int size = 4;"}) {
    EXPECT_EQ(run_spry({"dis"}, text).out, *disassemble(flow())) << text;
  }
  EXPECT_EQ(run_spry({"dis"}, "{" + words + "} {" + words + "}").status, 1);
}

TEST(Inputs, ADamagedBinaryGetsItsFileAndOffset) {
  const TemporaryFolder folder;
  const std::string good = bytes_of(flow());
  const std::pair<std::string, std::string> cases[] = {
      {"", "word 0"},
      {"junk", "word 0"},
      {"Oper" + good.substr(4), "word 0"},
      {good.substr(0, 3), "word 0"},
      {good.substr(0, 12), "word 3"},
      {good.substr(0, 24), "word 5"},
      {good.substr(0, 29), "word 7"},
  };
  for (const auto& [bytes, place] : cases) {
    write_text(folder / "bad.spv", bytes);
    for (const char* command : {"dis", "val"}) {
      const Outcome outcome = run_spry({command, folder / "bad.spv"});
      EXPECT_EQ(outcome.status, 1);
      EXPECT_NE(outcome.err.find("bad.spv: " + place), std::string::npos) << outcome.err;
    }
  }
}

}  // namespace
}  // namespace spry::test
