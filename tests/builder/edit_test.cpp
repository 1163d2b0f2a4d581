#include <random>

#include "modules.hpp"

namespace spry::test {
namespace {

using edit::Inst;

struct Edited : edit::Module {
  Edited() {
    const std::string text = read_text(source_path("tests/builder/edited.spvasm"));
    EXPECT_TRUE(load(valid(assemble(text, {.preserve_numeric_ids = true}))));
  }
  Inst operator[](uint32_t id) const { return definition(id); }
  std::string text() { return text_of(valid(write())); }
};

using Editing = WithPeers;

/// An id as "%5", and a literal as "5".
std::string listed(const std::vector<edit::Operand>& operands) {
  std::string text;
  for (const auto& [definition, literal] : operands)
    text += (literal ? " " : " %") + std::to_string(literal.value_or(definition.id()));
  return text;
}

std::vector<Inst> everything(const edit::Module& module) {
  std::vector<Inst> all = module.globals();
  for (const edit::Function function : module.functions()) {
    all.push_back(function.definition());
    for (const Inst parameter : function.parameters()) all.push_back(parameter);
    for (const edit::Block block : function.blocks()) {
      all.push_back(block.label());
      for (const Inst inst : block.instructions()) all.push_back(inst);
    }
  }
  return all;
}

TEST_F(Editing, OperandsLookAsTheyDoInSpirv) {
  Edited m;
  EXPECT_EQ(listed(m[20].operands()), " 4");
  EXPECT_EQ(listed(m[8].operands()), " 4 %6");
  EXPECT_EQ(listed(m[21].operands()), " %20 2 4");
  EXPECT_EQ(listed(m[22].operands()), " %1 26 %21 %10");
  EXPECT_EQ(m[22].op(), Op::ExtInst);
  EXPECT_TRUE(m[22].is(GlslOp::Pow) && !m[22].is(GlslOp::Exp) && !m[23].is(GlslOp::Pow));
  const std::vector<Inst> first = m.functions()[0].blocks()[0].instructions();
  ASSERT_EQ(first.size(), 5);
  EXPECT_EQ(first[3].op(), Op::SelectionMerge);
  EXPECT_EQ(listed(first[4].operands()), " %11 %32 5 0 %31 4294967295 4294967295 %32");
  EXPECT_EQ(first[4], m[30].block().terminator());
  EXPECT_FALSE(m[21].operand(1) || m[21].literal(0) || m[21].operand(3) || m[99] || m[6].type());
}

TEST_F(Editing, AnswersQuestions) {
  Edited m;
  EXPECT_EQ(m[21].type(), m[6]);
  EXPECT_EQ(m[21].block().function().definition(), m[2]);
  EXPECT_EQ(m[22].users(), std::vector{m[23]});
  EXPECT_EQ(m[1].users(), std::vector{m[22]});
  EXPECT_EQ(m[10].as_float(), 2.5);
  EXPECT_EQ(m[11].as_signed(), -3);
  EXPECT_EQ(m[11].as_unsigned(), uint64_t(-3));
  EXPECT_FALSE(m[12].as_float() || m[10].as_unsigned() || m[21].as_float());
  EXPECT_EQ(m[20].name(), "cell");
  EXPECT_TRUE(m[22].has(Decoration::RelaxedPrecision) && !m[9].has(Decoration::Offset));
  EXPECT_EQ(listed(m[12].decorations().at(0).parameters), " 7");
  const edit::Annotation offset = m[9].decorations().at(0);
  EXPECT_TRUE(offset.kind == Decoration::Offset && offset.member == 0);
  EXPECT_EQ(listed(offset.parameters), " 16");
}

TEST_F(Editing, SettingEveryOperandToItselfChangesNothing) {
  for (const ModuleWords& words : example_shaders()) {
    edit::Module module;
    ASSERT_TRUE(module.load(words));
    const ModuleWords before = valid(module.write());
    for (const Inst inst : everything(module)) inst.replace(inst.op(), inst.operands());
    EXPECT_EQ(valid(module.write()), before);
  }
}

TEST_F(Editing, InsertsReplacesAndErases) {
  Edited m;
  const Inst set = m.instruction_set("GLSL.std.450");
  EXPECT_EQ(set, m[1]);
  const Inst root = m[23].insert_before(Op::ExtInst, m[6], {set, GlslOp::Sqrt, m[22]});
  root.set_name("root");
  m[22].replace_all_uses(root);
  EXPECT_EQ(m[22].users(), std::vector{root});
  EXPECT_EQ(root.users(), std::vector{m[23]});
  EXPECT_TRUE(root.is(GlslOp::Sqrt));
  root.set_operand(2, m[10]);
  EXPECT_TRUE(m[22].users().empty());
  m[22].erase();
  EXPECT_FALSE(m[22]);
  m[23].replace(Op::FMul, {root, m.constant(m[6], 3)});
  const std::string text = m.text();
  EXPECT_TRUE(holds(text, "%root = OpExtInst %float %1 Sqrt %float_2_5\n")) << text;
  EXPECT_TRUE(holds(text, "OpFMul %float %root %float_3\n")) << text;
  EXPECT_FALSE(holds(text, "Pow") || holds(text, "RelaxedPrecision")) << text;
}

TEST_F(Editing, DeclaresAndDecorates) {
  Edited m;
  EXPECT_EQ(m.constant(m[6], 2.5), m[10]);
  EXPECT_EQ(m.declare(Op::TypeFunction, {}, {m[4]}), m[5]);
  EXPECT_NE(m.declare(Op::TypeStruct, {}, {m[6]}), m[9]);
  m.declare(Op::Capability, {}, {Capability::Float64});
  const Inst pair = m.declare(Op::TypeVector, {}, {m.declare(Op::TypeFloat, {}, {64}), 2});
  EXPECT_EQ(m.constant(pair, 0.1).as_float(), 0.1);
  m[23].decorate(Decoration::NoContraction);
  m[22].undecorate(Decoration::RelaxedPrecision);
  m[9].undecorate(Decoration::Offset, 0);
  m[9].decorate(Decoration::Offset, {32}, 0);
  const std::string text = m.text();
  EXPECT_TRUE(holds(text, "NoContraction") && holds(text, " 0 Offset 32")) << text;
  EXPECT_FALSE(holds(text, "RelaxedPrecision") || holds(text, "Offset 16")) << text;
}

TEST_F(Editing, AGlobalMayUseOneThatIsDeclaredLater) {
  Edited m;
  m[9].set_operand(0, m.declare(Op::TypeVector, {}, {m[6], 4}));
  EXPECT_TRUE(holds(m.text(), "OpTypeStruct %v4float"));
}

TEST_F(Editing, ChangesBlocksAndFunctions) {
  Edited m;
  const edit::Function callee = m.add_function(m.declare(Op::TypeFunction, {}, {m[6], m[6]}));
  callee.add_block().append(Op::ReturnValue, {}, {callee.parameters().at(0)});
  const edit::Block fresh = m.functions()[0].add_block(m[30].block());
  EXPECT_EQ(m.functions()[0].blocks()[1], fresh);
  fresh.append(Op::Store, {},
               {m[20], fresh.append(Op::FunctionCall, m[6], {callee.definition(), m[23]})});
  fresh.append(Op::Branch, {}, {m[32]});
  m[31].replace_all_uses(fresh.label());
  m[31].erase();
  m.add_function(m[5]).definition().erase();
  const ModuleWords words = valid(m.write());
  EXPECT_EQ(count_of(Op::Function, words), 2);
  EXPECT_EQ(count_of(Op::Label, words), 4);
}

TEST_F(Editing, RunsPassesAndThenRefusesOldHandles) {
  Edited m;
  const Inst old = m[23];
  m[30].block().terminator().set_operand(0, m.constant(m[7], 5));
  ASSERT_TRUE(m.optimize({.passes = {Pass::PruneBranches}}));
  const ModuleWords words = valid(m.write());
  EXPECT_TRUE(count_of(Op::Switch, words) == 0 && count_of(Op::Store, words) == 1);
  EXPECT_FALSE(old);
  old.erase();
  EXPECT_TRUE(error_of(m.write()).starts_with("erase: a handle is empty"));
}

TEST_F(Editing, MisuseGivesAnError) {
  using M = Edited&;
  const std::pair<std::string_view, void (*)(M)> misuses[] = {
      {"erase: %22 was erased, but an OpFAdd", [](M m) { m[22].erase(); }},
      {"erase: %6 was erased", [](M m) { m[6].erase(); }},
      {"erase: %3 was erased, but an OpLine", [](M m) { m[3].erase(); }},
      {"erase: a handle is empty", [](M m) { m[21].operand(1).erase(); }},
      {"set_operand: OpFAdd has no operand 2", [](M m) { m[23].set_operand(2, m[10]); }},
      {"set_operand: operand 0 of OpFAdd must be an", [](M m) { m[23].set_operand(0, 5); }},
      {"set_operand: a handle belongs", [](M m) { m[23].set_operand(0, Edited()[10]); }},
      {"replace: OpFNegate has surplus",
       [](M m) {
         m[23].replace(Op::FNegate, {m[10], m[10]});
       }},
      {"replace: OpReturn cannot", [](M m) { m[23].replace(Op::Return, {}); }},
      {"replace_all_uses: the two", [](M m) { m[23].replace_all_uses(m[11]); }},
      {"insert_before: the position", [](M m) { m[10].insert_before(Op::FNegate, m[6], {m[10]}); }},
      {"insert_before: OpFNegate: the result",
       [](M m) { m[23].insert_before(Op::FNegate, m[10], {m[10]}); }},
      {"insert_before: OpLabel cannot", [](M m) { m[23].insert_before(Op::Label, {}, {}); }},
      {"append: the block has", [](M m) { m[31].block().append(Op::Return, {}, {}); }},
      {"declare: OpFNegate is not", [](M m) { m.declare(Op::FNegate, m[6], {m[10]}); }},
      {"constant: the value", [](M m) { m.constant(m[9], 1); }},
      {"decorate: OpDecorate is missing", [](M m) { m[20].decorate(Decoration::Binding); }},
      {"the module would be malformed", [](M m) { m[22].set_operand(2, m[23]); }},
      {"the module would be malformed", [](M m) { m[31].block().terminator().erase(); }},
      {"the module would be malformed", [](M m) { m[9].set_operand(0, m[9]); }},
  };
  for (const auto& [expected, misuse] : misuses) {
    Edited m;
    misuse(m);
    EXPECT_TRUE(error_of(m.write()).starts_with(expected)) << error_of(m.write());
    EXPECT_FALSE(m.optimize());
  }
  EXPECT_FALSE(edit::Module().write());
  EXPECT_FALSE(edit::Module().load(std::vector<uint32_t>(9, 1)));
}

TEST_F(Editing, RandomEditsGiveAModuleOrAnError) {
  std::mt19937 random(1);
  const ModuleWords words = valid(Edited().write());
  int written = 0;
  constexpr int kRounds = 1500;
  for (int round = 0; round < kRounds; ++round) {
    edit::Module m;
    ASSERT_TRUE(m.load(words));
    const std::vector<Inst> all = everything(m);
    const auto any = [&] { return all[random() % all.size()]; };
    for (int edits = 1 + round % 3; edits > 0; --edits) {
      const Inst a = any();
      const Inst b = any();
      switch (random() % 6) {
        case 0: a.erase(); break;
        case 1: a.replace_all_uses(b); break;
        case 2: a.set_operand(random() % 3, b); break;
        case 3: a.replace(b.op(), b.operands()); break;
        case 4: a.insert_before(b.op(), b.type(), b.operands()); break;
        default: m.declare(a.op(), a.type(), a.operands());
      }
    }
    written += m.optimize() && m.write();
  }
  EXPECT_TRUE(written > 50 && written < kRounds) << written;
}

}  // namespace
}  // namespace spry::test
