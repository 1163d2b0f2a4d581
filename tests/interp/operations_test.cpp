// The scalar formats, and single instructions at their edges.
#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "interp/interpreter.hpp"
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace spry::interp {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// "f32:1,2".
struct Literal {
  explicit Literal(const std::string& text)
      : format(parse_format(split(text, ':').at(0)).value()),
        values(split(split(text, ':').at(1), ',')) {}

  std::string type() const { return concat('%', info(format).name, '_', values.size()); }

  Format format;
  std::vector<std::string> values;
};

std::string declare_type(Format format) {
  const FormatInfo& row = info(format);
  std::string text = concat('%', row.name, "_1 = ");
  if (format == Format::Bool) {
    text += "OpTypeBool";
  } else if (is_float(format)) {
    append(text, "OpTypeFloat ", row.bits, format == Format::BF16 ? " BFloat16KHR" : "");
  } else {
    append(text, "OpTypeInt ", row.bits, ' ', is_signed(format) ? 1 : 0);
  }
  for (int n = 2; n <= 4; ++n) {
    append(text, "\n%", row.name, '_', n, " = OpTypeVector %", row.name, "_1 ", n);
  }
  return text + '\n';
}

/// A module that stores one instruction's result in location 0. Its operands are specialization
/// constants, so that their bits do not depend on the assembler.
class Operation {
 public:
  explicit Operation(const std::string& line)
      : words_(split(line.substr(line.find(';') + 1), ' ')), result_(words_.back()) {
    if (words_[0].empty()) {
      words_.erase(words_.begin());
      mode_ = concat("OpExecutionMode %main ", split(line, ';')[0], '\n');
    }
    inputs_.invocations = 1;
    for (auto i = size_t(Format::Bool); i <= size_t(Format::F64); ++i) {
      globals_ += declare_type(Format(i));
    }
    instruction_ = words_[0].starts_with("Op")
                       ? concat(words_[0], ' ', result_.type())
                       : concat("OpExtInst ", result_.type(), " %glsl ", words_[0]);
    for (size_t i = 1; i + 2 < words_.size(); ++i) {
      const bool is_value = words_[i].find(':') != std::string::npos;
      append(instruction_, ' ', is_value ? declare(Literal(words_[i])) : words_[i]);
    }
  }

  void check() const {
    const auto module = assemble(concat(
        "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpEntryPoint Vertex %main \"main\" %out\n",
        mode_, "OpDecorate %out BuiltIn Position\n", decorations_, globals_,
        "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%pointer = OpTypePointer Output ",
        result_.type(), "\n%out = OpVariable %pointer Output\n",
        "%main = OpFunction %void None %fn\n%entry = OpLabel\n%result = ", instruction_,
        "\nOpStore %out %result\nOpReturn\nOpFunctionEnd\n"));
    ASSERT_TRUE(module) << module.error().to_string();
    Outcome outcome = run(*module, inputs_);
    if (result_.values[0] == "!") {
      EXPECT_EQ(outcome.status, Status::UndefinedBehaviour);
      return;
    }
    ASSERT_EQ(outcome.status, Status::Finished) << outcome.error.message;
    const auto entries = outcome.memory[parse_key("out.Position").value()].entries();
    ASSERT_EQ(entries.size(), result_.values.size());
    for (size_t i = 0; i < entries.size(); ++i) {
      std::string expected = result_.values[i];
      if (expected.starts_with("0x")) {
        expected = to_string({result_.format, known(*parse_scalar(result_.format, expected))});
      }
      const Scalar scalar = entries[i].scalar;
      EXPECT_EQ(scalar.cell.flags & kPoison ? "poison" : to_string(scalar), expected)
          << "component " << i;
    }
  }

 private:
  std::string declare(const Literal& literal) {
    const std::string scalar = concat('%', info(literal.format).name, "_1");
    std::string parts;
    for (const std::string& value : literal.values) {
      const uint32_t id = next_id_++;
      append(parts, " %c", id);
      if (value == "?" || value == "poison") {
        append(globals_, "%c", id, value == "?" ? " = OpUndef " : " = OpPoisonKHR ", scalar, '\n');
        continue;
      }
      append(decorations_, "OpDecorate %c", id, " SpecId ", id, '\n');
      const bool is_bool = literal.format == Format::Bool;
      append(globals_, "%c", id, is_bool ? " = OpSpecConstantTrue " : " = OpSpecConstant ", scalar,
             is_bool ? "\n" : " 0\n");
      inputs_.specialization[id] = parse_scalar(literal.format, value).value();
    }
    if (literal.values.size() == 1) return parts;
    append(globals_, "%c", next_id_, " = OpSpecConstantComposite ", literal.type(), parts, '\n');
    return concat("%c", next_id_++);
  }

  std::vector<std::string> words_;
  Literal result_;
  Inputs inputs_;
  std::string mode_, decorations_, globals_, instruction_;
  uint32_t next_id_ = 0;
};

TEST(Operations, GiveWhatTheSpecificationSays) {
  const std::string table = test::read_text(test::source_path("tests/interp/operations.txt"));
  ASSERT_FALSE(table.empty());
  for (const std::string& line : split(table, '\n')) {
    if (line.empty() || line[0] == '#') continue;
    SCOPED_TRACE(line);
    Operation(line).check();
  }
}

TEST(Scalars, EveryNarrowFloatRoundsToItselfAndEveryMidpointByTheMode) {
  for (const Format format : {Format::F16, Format::BF16}) {
    for (uint64_t bits = 0; std::isfinite(decode_float(format, bits + 1)); ++bits) {
      const double low = decode_float(format, bits);
      const double middle = (low + decode_float(format, bits + 1)) / 2;
      ASSERT_EQ(encode_float(format, low), bits);
      ASSERT_EQ(encode_float(format, middle), bits + bits % 2);
      ASSERT_EQ(encode_float(format, middle, FPRoundingMode::RTZ), bits);
      ASSERT_EQ(encode_float(format, middle, FPRoundingMode::RTP), bits + 1);
      ASSERT_EQ(encode_float(format, -middle, FPRoundingMode::RTP), bits | 0x8000);
      ASSERT_EQ(encode_float(format, -middle, FPRoundingMode::RTN), (bits + 1) | 0x8000);
    }
  }
  EXPECT_EQ(encode_float(Format::F16, 1e9, FPRoundingMode::RTZ), 0x7bffu);
}

TEST(Scalars, RoundingInSoftwareAgreesWithTheHost) {
  for (uint64_t i = 0; i < 100'000; ++i) {
    const double value = std::ldexp(static_cast<double>(mix(i, 0) >> 38), int(i % 320) - 190);
    ASSERT_EQ(encode_float(Format::F32, value, FPRoundingMode::RTE),
              std::bit_cast<uint32_t>(static_cast<float>(value)));
  }
}

TEST(Scalars, TextKeepsEveryBit) {
  for (auto i = size_t(Format::Bool); i <= size_t(Format::Address); ++i) {
    for (uint64_t k = 0; k < 2000; ++k) {
      const uint64_t bits = mix(i, k) & mask_of(Format(i));
      ASSERT_EQ(parse_scalar(Format(i), to_string({Format(i), known(bits)})), bits);
    }
  }
  for (const char* text : {"128", "-129", "0x100", "1.5", "", "1 "}) {
    EXPECT_FALSE(parse_scalar(Format::I8, text)) << text;
  }
}

TEST(Scalars, FloatsHaveWordsAndSigns) {
  EXPECT_EQ(parse_scalar(Format::F32, "-Infinity"), 0xff800000u);
  EXPECT_EQ(parse_scalar(Format::F32, "1e39"), 0x7f800000u);
  EXPECT_EQ(parse_scalar(Format::F32, "-nan"), 0xffc00000u);
  EXPECT_EQ(parse_scalar(Format::F16, "-0"), 0x8000u);
  for (const char* text : {"-", "--1", "+1", "in", "1e999"}) {
    EXPECT_FALSE(parse_scalar(Format::F32, text)) << text;
  }
}

TEST(Memory, PlacesKeepTheirNames) {
  for (const char* name : {"binding.0.0", "binding.1.2[3]", "push", "device", "in.4[1]", "out.0.1",
                           "in.FragCoord[2]", "out.Position", "payload.HitAttributeKHR"}) {
    EXPECT_EQ(to_string(parse_key(name).value()), name);
  }
  for (const char* name : {"", "binding.0", "push.1", "in.Nothing", "in.0[1", "in.0[1]x", "in."}) {
    EXPECT_FALSE(parse_key(name)) << name;
  }
}

TEST(Memory, APartlyOverwrittenScalarFallsIntoBytes) {
  Buffer buffer;
  buffer.write(62, Format::U32, known(0x04030201));  // across two pages
  buffer.write(64, Format::I8, known(0xff));
  std::string text;
  for (const auto& [offset, scalar] : buffer.entries()) {
    append(text, offset, '=', to_string(scalar), ' ');
  }
  EXPECT_EQ(text, "62=1 63=2 64=-1 65=4 ");
  EXPECT_EQ(buffer.read(62, Format::U32).bits, 0x04ff0201u);
  EXPECT_FALSE(buffer.read(63, Format::U32).defined());
}

}  // namespace
}  // namespace spry::interp
