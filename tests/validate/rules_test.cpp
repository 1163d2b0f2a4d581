// Runs the cases of rules/*.txt, whose format is in rules/README.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>

#include "grammar/grammar.hpp"
#include "spry/text.hpp"
#include "support/system.hpp"
#include "validate/comparison.hpp"
#include "validate/mutation.hpp"

namespace spry::test {
namespace {

using grammar::OpClass;

/// Takes the first or the second of each "[accepted|rejected]".
std::string choose(std::string text, bool rejected) {
  for (size_t open; (open = text.find('[')) != std::string::npos;) {
    const size_t bar = text.find('|', open), close = text.find(']', open);
    text.replace(
        open, close + 1 - open,
        rejected ? text.substr(bar + 1, close - bar - 1) : text.substr(open + 1, bar - open - 1));
  }
  return text;
}

/// Puts each instruction of a case in its section of a small module.
class CaseModule {
 public:
  explicit CaseModule(const std::string& pieces) {
    std::istringstream in(pieces);
    for (std::string piece; std::getline(in >> std::ws, piece, ';');) add(piece);
  }

  std::string text() const {
    const auto or_else = [&](Section section, const std::string& otherwise) {
      return sections_[section].empty() ? otherwise : sections_[section];
    };
    const bool kernel = stage_ == "Kernel";
    const bool lists_all = Environment(target.environment).spirv_version() >= 0x10400;
    const std::string entry = "OpEntryPoint " + stage_ + " %main \"main\"" + stage_variables_ +
                              (lists_all ? other_variables_ : "") + "\n";
    static const std::string prelude =
        read_text(source_path("tests/validate/rules/prelude.spvasm"));
    return (kernel ? "OpCapability Kernel\nOpCapability Addresses\n" : "OpCapability Shader\n") +
           sections_[kCapabilities] + sections_[kExtensions] + sections_[kImports] +
           or_else(kModel, kernel ? "OpMemoryModel Physical32 OpenCL\n"
                                  : "OpMemoryModel Logical GLSL450\n") +
           or_else(kEntries, entry) + sections_[kModes] + sections_[kDebug] +
           sections_[kAnnotations] + prelude + sections_[kGlobals] +
           "%main = OpFunction %void None %action\n%entry = OpLabel\n" + sections_[kBody] +
           "OpReturn\nOpFunctionEnd\n" + sections_[kAfter];
  }

  Target target;

 private:
  enum Section {
    kCapabilities,
    kExtensions,
    kImports,
    kModel,
    kEntries,
    kModes,
    kDebug,
    kAnnotations,
    kGlobals,
    kBody,
    kAfter,
    kCount
  };

  void add(const std::string& piece) {
    std::istringstream in(piece);
    const std::vector<std::string> words(std::istream_iterator<std::string>(in), {});
    if (words.empty()) return;
    if (piece[0] == '-') return target.flags.push_back(words[0]);
    if (piece[0] == '@') {
      (std::isupper(piece[1]) ? stage_ : target.environment) = words[0].substr(1);
      return;
    }
    for (const std::string& word : words) declare_pointer(word);
    if (piece[0] == '!' || piece[0] == '^' || piece[0] == '$') {
      sections_[piece[0] == '!'   ? kBody
                : piece[0] == '^' ? kGlobals
                                  : kAfter] += piece.substr(1) + "\n";
      return;
    }
    sections_[section_of(words)] += piece + "\n";
  }

  /// "%Input_float" is a pointer to %float in Input.
  void declare_pointer(const std::string& word) {
    const size_t bar = word.find('_');
    if (word[0] != '%' || bar == std::string::npos || !pointers_.insert(word).second) return;
    sections_[kGlobals] +=
        word + " = OpTypePointer " + word.substr(1, bar - 1) + " %" + word.substr(bar + 1) + "\n";
  }

  Section section_of(const std::vector<std::string>& words) {
    static const std::map<std::string, Section> by_name = {
        {"OpCapability", kCapabilities}, {"OpExtension", kExtensions},
        {"OpExtInstImport", kImports},   {"OpMemoryModel", kModel},
        {"OpEntryPoint", kEntries},      {"OpExecutionMode", kModes},
        {"OpExecutionModeId", kModes},   {"OpLine", kBody},
        {"OpGraphConstantARM", kGlobals}};
    const std::string& name = words.at(words[0][0] == '%' ? 2 : 0);
    if (by_name.contains(name)) return by_name.at(name);
    if ((name == "OpVariable" || name == "OpUntypedVariableKHR") && words[4] != "Function") {
      (words[4] == "Input" || words[4] == "Output" ? stage_variables_ : other_variables_) +=
          " " + words[0];
      return kGlobals;
    }
    const grammar::InstructionInfo* info = grammar::find(name);
    switch (info ? info->op_class : OpClass::Miscellaneous) {
      case OpClass::Debug: return kDebug;
      case OpClass::Annotation: return kAnnotations;
      case OpClass::TypeDeclaration:
      case OpClass::ConstantCreation: return kGlobals;
      default: return kBody;
    }
  }

  std::string stage_ = "GLCompute";
  std::string sections_[kCount];
  std::string stage_variables_, other_variables_;
  std::set<std::string> pointers_;
};

struct Case {
  std::string place;
  std::string message;
  std::string pieces;
  char mark;  // see the README
};

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const std::string& path : list_files(source_path("tests/validate/rules"), ".txt")) {
    std::istringstream in(read_text(path));
    std::string shared;
    int number = 0;
    for (std::string line; std::getline(in, line);) {
      ++number;
      if (line.empty() || line[0] == '#') continue;
      if (line[0] == ' ') {
        (cases.empty() || cases.back().place.empty() ? shared : cases.back().pieces) += ";" + line;
        continue;
      }
      if (!cases.empty() && cases.back().place.empty()) cases.pop_back();
      if (line[0] == '=') {
        shared = line.substr(1);
        cases.emplace_back();  // so that indented lines go to `shared`
        continue;
      }
      const size_t split = line.find(" ::"),
                   start = std::string_view("~?>").find(line[0]) != line.npos;
      cases.push_back({path.substr(path.rfind('/') + 1) + ":" + std::to_string(number),
                       line.substr(start, split - start), shared + ";" + line.substr(split + 3),
                       start ? line[0] : ' '});
    }
  }
  return cases;
}

/// Calls `check(case, is_the_rejected_one, target, words)` for both modules of every case.
template <class Check>
void for_each_module(Check check) {
  const std::vector<Case> cases = all_cases();
  EXPECT_GT(cases.size(), 300u);
  for (const Case& each : cases) {
    for (const bool rejected : {false, true}) {
      const CaseModule module(choose(each.pieces, rejected));
      const auto words = assemble(module.text(), {Environment(module.target.environment)});
      if (words) {
        check(each, rejected, module.target, *words);
      } else {
        ADD_FAILURE() << each.place << ": " << words.error().message;
      }
    }
  }
}

TEST(Rules, EachRejectsItsCaseAndAcceptsTheNeighbour) {
  for_each_module([](const Case& each, bool rejected, const Target& target, peer::Words words) {
    const Validation verdict = validate(words, target.options());
    ValidatorOptions options = target.options();
    options.lenient = true;
    const bool blocks = !validate(words, options);
    std::string said;
    for (const std::string& warning : verdict.warnings) said += warning;
    if (each.mark != '?') said = "";
    for (const ValidationError& error : verdict.errors) said += error.message + error.vuid + "\n";
    if (!rejected) {
      EXPECT_EQ(said, "") << each.place << ": the neighbour is rejected";
    } else if (said.find(each.message) == said.npos) {
      ADD_FAILURE() << each.place << ": no such message in: " << said;
    } else {
      EXPECT_EQ(bool(verdict), each.mark == '?') << each.place << ": " << said;
      EXPECT_EQ(blocks, each.mark != '?' && each.mark != '~') << each.place << ": " << said;
    }
  });
}

TEST(Rules, ThePeerAgreesUnlessMarked) {
  SPRY_REQUIRE_TOOL("spirv-val");
  for_each_module([](const Case& each, bool rejected, const Target& target, peer::Words words) {
    if (target.environment == "webgpu") return;
    const Result<void> verdict = peer::validate(words, target.environment, target.flags);
    if (bool(verdict) == (each.mark != '>' && (!rejected || each.mark != ' '))) return;
    ADD_FAILURE() << each.place << ": spirv-val "
                  << (verdict    ? "accepts it"
                      : rejected ? "rejects it: "
                                 : "rejects the neighbour: ")
                  << (verdict ? "" : verdict.error().message);
  });
}

// The cases' valid modules exercise rules that real shaders seldom meet. SPRY_MUTANTS sets how many
// mutants each gets.
TEST(Rules, MutantsOfTheCasesGetThePeersVerdict) {
  SPRY_REQUIRE_TOOL("spirv-val");
  const char* wanted = std::getenv("SPRY_MUTANTS");
  const long count = wanted ? std::strtol(wanted, nullptr, 10) : 3;
  size_t valid = 0, invalid = 0, blocked = 0, missed = 0;
  std::string examples;

  binary::ParsedModule module;
  for_each_module([&](const Case& each, bool rejected, const Target& target, peer::Words words) {
    if (rejected || each.mark == '>' || target.environment == "webgpu" || !module.parse(words))
      return;
    ValidatorOptions options = target.options();
    options.lenient = true;
    Validator validator(options);
    std::seed_seq seed(words.begin(), words.end());
    std::mt19937_64 random(seed);
    for (long i = 0; i < count; ++i) {
      const std::vector<uint32_t> mutant = mutate(module, random);
      Result<void> expected;
      try {
        expected = peer::validate(mutant, target.environment, target.flags);
      } catch (const std::out_of_range&) {
        continue;  // the peer read past an instruction's operands
      }
      const Validation verdict = validator.run(mutant);
      ++(expected ? valid : invalid);
      if (bool(expected) == bool(verdict)) continue;
      ++(expected ? blocked : missed);
      examples += each.place +
                  (expected ? ": blocked: " + verdict.to_string()
                            : ": missed: " + expected.error().message) +
                  "\n";
    }
  });
  if (wanted)
    std::cout << examples << "missed " << missed << " of " << invalid << ", blocked " << blocked
              << " of " << valid << "\n";
  EXPECT_LT(missed * 200, invalid) << examples;
  EXPECT_LT(blocked * 100, valid) << examples;
}

}  // namespace
}  // namespace spry::test
