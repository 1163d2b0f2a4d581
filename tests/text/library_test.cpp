#include <gtest/gtest.h>

#include "binary/parsed_module.hpp"
#include "spry/text.hpp"
#include "support/peer.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "support/text_checks.hpp"
#include "text/numbers.hpp"
#include "text/padded.hpp"
#include "text/standard/instruction_printer.hpp"

namespace spry::test {
namespace {

using Module = std::vector<uint32_t>;

#define EXPECT_OK(expression)                                            \
  if (const auto& outcome = (expression); !outcome) {                    \
    ADD_FAILURE() << #expression << ": " << outcome.error().to_string(); \
  }

std::string fixture(const std::string& name) {
  return read_text(source_path("tests/text/" + name));
}

Module assembled(std::string_view text, AssemblerOptions options = {}) {
  const Result<Module> words = assemble(text, std::move(options));
  EXPECT_OK(words);
  return words ? *words : Module(binary::kHeaderWords);
}

Module body(const Module& words) { return {words.begin() + binary::kHeaderWords, words.end()}; }

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char c : text) out += c == from ? to : std::string_view(&c, 1);
  return out;
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::vector<std::string> module_files() {
  return list_files(source_path("tests/text/modules"), ".spvasm");
}

/// Appends a spelling of each operand that is required.
void add_operands(std::string& text, std::span<const grammar::OperandSpec> specs) {
  using Kind = grammar::OperandKind;
  for (const grammar::OperandSpec spec : specs) {
    const grammar::KindInfo& info = grammar::info(spec.kind);
    if (spec.kind == Kind::IdResult || spec.quantifier != grammar::Quantifier::One) continue;
    if (info.enumerants.empty()) {
      text += grammar::is_id(spec.kind)          ? " %t"
              : spec.kind == Kind::LiteralString ? " \"s\""
                                                 : " 1";
    } else {
      append(text, ' ', info.enumerants[0].name);
      add_operands(text, info.enumerants[0].parameters);
    }
  }
}

TEST(Standard, AgreesWithThePeer) {
  SPRY_REQUIRE_TOOL("spirv-as");
  ASSERT_FALSE(module_files().empty());
  for (const std::string& path : module_files()) {
    SCOPED_TRACE(path);
    const std::string text = read_text(path);
    const Module words = assembled(text);
    const Result<Module> theirs = peer::assemble(text);
    ASSERT_TRUE(theirs) << theirs.error().message;
    EXPECT_EQ(body(words), body(*theirs));
    EXPECT_EQ(words[3], (*theirs)[3]);
    EXPECT_OK(assembles_as_peer(words));
    // spirv-dis crashes when it nests a function with no blocks.
    if (!path.ends_with("awkward.spvasm")) EXPECT_OK(prints_as_peer(words));
  }
}

TEST(BothForms, RoundTripTheFixturesWithoutFallingBack) {
  for (const std::string& path : module_files()) {
    SCOPED_TRACE(path);
    const Module words = assembled(read_text(path));
    EXPECT_OK(survives_standard(words));
    EXPECT_OK(survives_readable(words));
    EXPECT_FALSE(has(*disassemble(words, {.form = TextForm::Readable}), "verbatim"));
  }
}

TEST(BothForms, RoundTripEveryInstruction) {
  const auto check = [](const std::string& text) {
    const Module words = assembled(text);
    EXPECT_TRUE(survives_standard(words) && survives_readable(words)) << text;
  };
  const std::string start = "%t = OpTypeInt 32 0\n";
  for (const grammar::InstructionInfo& info : grammar::core().instructions) {
    if (grammar::is_ext_inst(Op(info.number)) || Op(info.number) == Op::SpecConstantOp) continue;
    std::string text = concat(start, info.has_result ? "%r = " : "", info.name);
    add_operands(text, info.operands);
    check(text);
  }
  for (int set = 0; set < int(grammar::ExtSet::UnknownNonSemantic); ++set) {
    const grammar::ExtSetInfo& known = grammar::info(grammar::ExtSet(set));
    std::string text = concat("%set = OpExtInstImport \"", known.import_name, "\"\n", start);
    for (const grammar::InstructionInfo& info : known.instructions) {
      append(text, "\n%r", info.number, " = OpExtInst %t %set ", info.name);
      add_operands(text, info.operands);
    }
    check(text);
  }
  for (const auto& decoration : grammar::info(grammar::OperandKind::Decoration).enumerants) {
    std::string text = concat("OpDecorate %v ", decoration.name);
    add_operands(text, decoration.parameters);
    check(concat(text, '\n', start, "%v = OpVariable %t Private"));
  }
}

// Compilers without GCC's vectors scan a byte at a time.
TEST(Scanning, BytesAgreeWithVectors) {
  using Byte = signed char;
  for (const size_t length : {0, 15, 16, 31, 32, 40}) {
    for (int end = 0; end < 256; ++end) {
      std::string name(length, 'z'), gap(length, ' '), other(length, 'z');
      for (std::string* line : {&name, &gap}) *line += char(end) + std::string(text::kBlock, 0);
      other.append(1 + text::kBlock, 'z');
      EXPECT_EQ(text::count_name_letters<Byte>(&name[0]), text::count_name_letters(&name[0]));
      EXPECT_EQ(text::count_plain_letters<Byte>(&name[0]), text::count_plain_letters(&name[0]));
      EXPECT_EQ(text::count_spaces<Byte>(&gap[0], ','), text::count_spaces(&gap[0], ','));
      EXPECT_EQ(text::equal_padded<Byte>({&name[0], length + 1}, {&other[0], length + 1}),
                end == 'z');
    }
  }
}

TEST(Numbers, EveryNarrowFloatReadsBack) {
  for (const text::FloatFormat& format : text::kFloatFormats) {
    const text::NumberType type = {text::NumberType::Float, format.width, format.fraction_bits};
    for (uint64_t bits = 0; format.width <= 16 && bits < 1u << format.width; ++bits) {
      for (const text::Dialect dialect : {text::Dialect::Standard, text::Dialect::Readable}) {
        char buffer[text::kMaxNumberLength];
        const std::string_view spelled(buffer, print_number(buffer, bits, type, dialect));
        if (parse_number(spelled, type, dialect) != bits) FAIL() << spelled;
      }
    }
  }
}

TEST(Numbers, DecimalsAreRoundedOnce) {
  const auto bits = [](const std::string& text) {
    return parse_number(text, text::kF32, text::Dialect::Standard);
  };
  const std::string tie = "1.000000059604644775390625", zeros(30000, '0');
  EXPECT_EQ(bits(tie + zeros), 0x3f800000u);
  EXPECT_EQ(bits(tie + zeros + "1"), 0x3f800001u);
  EXPECT_EQ(bits("1" + zeros + "e-30000"), 0x3f800000u);
  EXPECT_EQ(bits("." + zeros + "1E+30001"), 0x3f800000u);
  EXPECT_EQ(bits("7.1e-46"), 1u);
  EXPECT_EQ(bits("1.e-99999999999999999999"), 0u);
  EXPECT_EQ(bits("0e99999999999999999999"), 0u);
  for (const char* wrong : {"", ".", "e1", ".e1", "1e", "1e+", "1.2.3", "1,5", "1e1.0", "--1"}) {
    EXPECT_FALSE(bits(wrong)) << wrong;
  }
}

TEST(Numbers, OnlyTheReadableFormRoundsToNearest) {
  const text::NumberType half = {text::NumberType::Float, 16, 10};
  EXPECT_EQ(parse_number("0.3", half, text::Dialect::Standard), 0x34ccu);
  EXPECT_EQ(parse_number("0.3", half, text::Dialect::Readable), 0x34cdu);
  EXPECT_EQ(parse_number("2049", half, text::Dialect::Readable), 0x6800u);  // a tie goes to even
  EXPECT_FALSE(parse_number("65520", half, text::Dialect::Readable));
  EXPECT_FALSE(parse_number("1e39", text::kF32, text::Dialect::Standard));
  EXPECT_FALSE(parse_number("0x1p129", text::kF32, text::Dialect::Standard));
}

TEST(Standard, ImmediatesAndUnknownInstructions) {
  EXPECT_EQ(body(assembled("%a = OpIAdd !7 %b -2 1.5 \"x\"\n")),
            (Module{0x70080, 7, 1, 2, 0xfffffffe, 0x3fc00000, 'x'}));
  EXPECT_EQ(body(assembled("!0x20011 !1 OpUnknown(9999, 3) %a 5")),
            (Module{0x20011, 1, 0x3270f, 1, 5}));
}

TEST(Standard, AnInstructionMaySpanLines) {
  EXPECT_EQ(assembled("%s = OpTypeStruct %a\n%b\nOpStore %a %b Volatile\n|Nontemporal\nOpNop\n"),
            assembled("%s=OpTypeStruct %a %b OpStore %a %b Volatile|Nontemporal OpNop"));
}

TEST(Standard, NamedIdsFillTheGaps) {
  const Module words = assembled("%a = OpTypeStruct %1 %b %3 %9\n", {.preserve_numeric_ids = true});
  EXPECT_EQ(body(words), (Module{0x6001e, 2, 1, 4, 3, 9}));
  EXPECT_EQ(words[3], 10u);
}

TEST(Options, TheVersionComesFromTheEnvironmentThenTheText) {
  EXPECT_EQ(assembled("OpNop")[1], 0x10600u);
  EXPECT_EQ(assembled("; SPIR-V\n; Version: 1.2\nOpNop")[1], 0x10200u);
  EXPECT_EQ(assembled("; Version: 1.2\nOpNop", {Environment("vulkan1.1")})[1], 0x10300u);
  EXPECT_EQ(assembled("spil 1, spirv 1.2", {Environment("vulkan1.1")})[1], 0x10200u);
  EXPECT_FALSE(assemble("spil 1, spirv 1.4", {Environment("vulkan1.1")}));
  EXPECT_FALSE(disassemble(assembled("OpNop"), {Environment("vulkan1.1")}));
  EXPECT_FALSE(Assembler({Environment("vulkan9")}).usable());
  EXPECT_FALSE(Disassembler({Environment("vulkan9")}).usable());
  EXPECT_FALSE(assemble("OpNop", {Environment("vulkan9")}));
}

TEST(Readable, VersionOneIsFrozen) {
  const Module words = assembled(fixture("version1.spil"));
  EXPECT_OK(same_module(words, assembled(fixture("version1.spvasm"))));
  EXPECT_OK(survives_readable(words));
  EXPECT_TRUE(has(*disassemble(words, {.raw_ids = true}), "%20 = OpSpecConstant"));
  EXPECT_EQ(assembled("spil 1, spirv 1.0, verbatim bound 9\nOpNop %5 = OpTypeVoid"),
            (Module{binary::kMagic, 0x10000, 0, 9, 0, 0x10000, 0x20013, 5}));
}

TEST(Readable, TheComparisonOfModulesSeesSmallChanges) {
  const std::string text = fixture("version1.spil");
  for (const auto& [from, to] : {std::pair{"Offset(36)", "Offset(40)"}, {"(1, 2)", "(2, 1)"}}) {
    const std::string changed = std::string(text).replace(text.find(from), strlen(from), to);
    EXPECT_FALSE(same_module(assembled(text), assembled(changed))) << to;
  }
}

TEST(Readable, OddModulesAreWrittenVerbatim) {
  for (const char* text :
       {"%1 = OpTypeVoid OpCapability Shader", "OpName %1 \"undefined\"", "OpUnknown(9999, 2) 7",
        "%1 = OpTypeVector %2 2 %2 = OpTypeBool", "%1 = OpTypeInt 8 0 %2 = OpConstant %1 !256",
        "OpSourceExtension !0x41000041", "OpFunctionEnd"}) {
    const Module words = assembled(text);
    const auto printed = disassemble(words, {.form = TextForm::Readable, .allow_unknown = true});
    ASSERT_TRUE(printed) << text;
    EXPECT_TRUE(has(*printed, "verbatim")) << text;
    EXPECT_EQ(assembled(*printed), words) << text;
  }
}

TEST(Readable, ABoundOfZeroPrintsTheSameTwice) {
  Module words = assembled("OpFunctionEnd");
  words[3] = 0;
  EXPECT_OK(survives_readable(words));
}

TEST(Scale, DeepDeclarationsNeedNoStackAndGiveShortLines) {
  constexpr int kDepth = 20000;
  std::string text = "spil 1, spirv 1.0\n";
  for (int i = kDepth; i > 1; --i) append(text, '%', i, " = OpTypeArray %", i - 1, ", 2\n");
  const Module words = assembled(text + "%1 = OpTypeBool");
  EXPECT_LT(disassemble(words)->size(), 4000u * kDepth);
  EXPECT_LT(disassemble(words, {.form = TextForm::Readable})->size(), 100u * kDepth);
  EXPECT_FALSE(assemble("OpSourceExtension \"" + std::string(300000, 'x') + "\""));
  std::string nested = "spil 1, spirv 1.0 %a = OpUndef ";
  for (int i = 0; i < kDepth; ++i) nested += "[1 x ";
  EXPECT_TRUE(has(assemble(nested).error().message, "nests too deeply"));
}

TEST(SavedFiles, GiveTheSameModuleAsCleanOnes) {
  for (const char* name : {"modules/literals.spvasm", "version1.spil"}) {
    const std::string text = fixture(name);
    const Module clean = assembled(text);
    EXPECT_EQ(assembled(replaced(text, '\n', "\r\n")), clean);
    EXPECT_EQ(assembled(replaced(text, ' ', "\u00a0")), clean);
    EXPECT_EQ(assembled("\ufeff" + text), clean);
    EXPECT_EQ(assembled(text.substr(0, text.size() - 1)), clean);
  }
  const std::string flow = fixture("modules/flow.spvasm");
  EXPECT_EQ(assembled(replaced(flow, ' ', "\t")), assembled(flow));
  EXPECT_EQ(assembled(replaced(flow, '\n', "\r")), assembled(flow));
}

TEST(SavedFiles, Utf16InEitherOrder) {
  const Module clean = assembled("OpSourceExtension \"é😀\"\n");
  for (const std::u16string_view text :
       {u"\ufeffOpSourceExtension \"é😀\"\r\n", u"OpSourceExtension \"é😀\""}) {
    std::string little;
    std::string big;
    for (const char16_t unit : text) {
      append(little, char(unit), char(unit >> 8));
      append(big, char(unit >> 8), char(unit));
    }
    EXPECT_EQ(assembled(little), clean);
    EXPECT_EQ(assembled(big), clean);
  }
}

TEST(SavedFiles, ACarriageReturnInAStringOfACleanFileStays) {
  EXPECT_EQ(body(assembled("OpSourceExtension \"\r\n\"\n")), (Module{0x20004, 0x0a0d}));
}

TEST(Errors, HaveTheirPlacesAndDoNotOutliveTheRun) {
  Assembler assembler;
  EXPECT_FALSE(assembler.run("OpNop\r\nOpName %a \"é\" x\r\nOpNo"));
  ASSERT_EQ(assembler.errors().size(), 2u);
  EXPECT_EQ(assembler.errors()[0].line, 2u);
  EXPECT_EQ(assembler.errors()[0].column, 15u);
  EXPECT_EQ(assembler.errors()[1].line, 3u);
  EXPECT_TRUE(assembler.run("OpNop"));
  EXPECT_TRUE(assembler.errors().empty());
}

TEST(Errors, ColourCodesAreNamed) {
  const Result<Module> words = assemble(*disassemble(assembled("%a = OpLabel"), {.color = true}));
  ASSERT_FALSE(words);
  EXPECT_TRUE(has(words.error().message, "--no-color"));
}

TEST(Damage, AnyOneBadWordLeavesTheRestReadable) {
  const Module words = assembled(fixture("modules/flow.spvasm"));
  Disassembler disassembler({.nested_indent = true});
  for (size_t at = 1; at < words.size() - 12; ++at) {
    for (const uint32_t wrong : {0u, 0xffffffffu}) {
      Module damaged = words;
      damaged[at] = wrong;
      const Listing listing = disassembler.salvage(damaged);
      EXPECT_TRUE(has(listing.text, "OpFunctionEnd")) << at;
      EXPECT_EQ(has(listing.text, "; error: word "), !listing.faults.empty()) << at;
      EXPECT_EQ(disassembler.run(damaged).has_value(), listing.faults.empty()) << at;
    }
  }
}

TEST(InstructionPrinter, UsesFriendlyNames) {
  const Module words = assembled("%t = OpTypeInt 32 1 %c = OpConstant %t -1 OpStore %p %c");
  binary::ParsedModule module;
  ASSERT_TRUE(module.parse(words));
  text::InstructionPrinter printer(module);
  EXPECT_EQ(printer.print(module.instructions()[1]), "%int_n1 = OpConstant %int -1");
  EXPECT_EQ(printer.print(module.instructions()[2]), "OpStore %3 %int_n1");
  EXPECT_EQ(printer.name(1), "%int");
}

TEST(Assembler, GivesTheLineOfEachWord) {
  const auto lines = [](std::string_view text) {
    Assembler assembler;
    const Result<Module> words = assembler.run(text);
    std::string found;
    for (size_t at = binary::kHeaderWords; words && at < words->size(); at += (*words)[at] >> 16) {
      append(found, assembler.line_of(at), ' ');
      EXPECT_EQ(assembler.line_of(at + ((*words)[at] >> 16) - 1), assembler.line_of(at));
    }
    EXPECT_EQ(assembler.line_of(1), 0u);
    EXPECT_EQ(assembler.line_of(words ? words->size() : binary::kHeaderWords), 0u);
    return found;
  };
  EXPECT_EQ(lines("; first\nOpNop\r\n\nOpCapability\nShader OpNop\n!0x10000\n"), "2 4 5 6 ");
  EXPECT_EQ(lines("OpNop\nOpWrong"), "");
  // Two names, a decoration, f32 and its pointer, the variable, void and the function's type.
  EXPECT_EQ(lines("spil 1, spirv 1.3\n"
                  "%out = OpVariable ptr<Output, f32> Location(0) Output\n"
                  "define void %main() {\n"
                  "%1:\n"
                  "  OpReturn\n"
                  "}\n"
                  "OpCapability Shader\n"),
            "7 2 3 2 2 2 2 3 3 3 4 5 6 ");
}

}  // namespace
}  // namespace spry::test
