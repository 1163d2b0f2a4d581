// The IR's side tables and its checker.
#include <gtest/gtest.h>

#include "analysis/check_ir.hpp"
#include "analysis/load.hpp"
#include "opt/steps.hpp"
#include "spry/text.hpp"

namespace spry::test {
namespace {

using namespace ir;

constexpr const char* kDiamond = R"(spil 1, spirv 1.3
OpCapability Shader
OpMemoryModel Logical, GLSL450
OpEntryPoint GLCompute, %main, "main"
OpExecutionMode %main, LocalSize, 1, 1, 1
define void %main() {
%entry:
  %a = OpIAdd u32 1, 2
  %c = OpIEqual bool %a, %a
  OpSelectionMerge %join, None
  OpBranchConditional %c, %left, %right
%left:
  %b = OpIMul u32 %a, %a
  OpBranch %join
%right:
  OpBranch %join
%join:
  %phi = OpPhi u32 %b, %left, %a, %right
  %sum = OpIAdd u32 %phi, %a
  OpReturn
})";

struct Diamond {
  Diamond() {
    EXPECT_TRUE(analysis::load_module(module, *assemble(kDiamond), scratch));
    function = module.functions[0];
  }
  Inst* first(Op op) const {
    for (const Block* block : function->blocks) {
      for (Inst* inst : block->insts) {
        if (inst->op == op) return inst;
      }
    }
    return nullptr;
  }
  Block* left() const { return first(Op::IMul)->block; }
  Block* join() const { return first(Op::Phi)->block; }

  Arena memory, scratch;
  Module module{memory};
  Function* function;
};

TEST(SideTables, DoNotEvictEachOther) {
  Diamond d;
  Inst* add = d.first(Op::IAdd);
  Inst* phi = d.first(Op::Phi);
  InstMap<int> outer(d.module, d.scratch);
  outer.set(add, 1);
  {
    InstMap<int> inner(d.module, d.scratch);
    inner.set(phi, 20);
    inner.set(add, 10);
    outer.set(phi, 2);
    EXPECT_EQ(*inner.find(add) + *inner.find(phi), 30);
    EXPECT_EQ(inner.find(d.first(Op::IMul)), nullptr);
  }
  EXPECT_EQ(*outer.find(add), 1);
  EXPECT_EQ(*outer.find(phi), 2);
}

TEST(SideTables, LeaveLentSlotsAlone) {
  Diamond d;
  const Slots slots(d.module);
  Inst* add = d.first(Op::IAdd);
  Slots::of(add) = 77;
  InstMap<int> map(d.module, d.scratch);
  map.set(add, 1);
  EXPECT_EQ(Slots::of(add), 77u);
  EXPECT_EQ(*map.find(add), 1);
}

TEST(IrChecker, FindsEachKindOfDamage) {
  const std::pair<const char*, void (*)(Diamond&)> damages[] = {
      {"sound", [](Diamond&) {}},
      {"left invalid", [](Diamond& d) { d.function->invalidate_cfg(); }},
      {"badly linked", [](Diamond& d) { d.first(Op::IMul)->block = d.join(); }},
      {"terminator", [](Diamond& d) { erase(d.left()->terminator()); }},
      {"phi comes late", [](Diamond& d) { move_before(d.first(Op::Return), d.first(Op::Phi)); }},
      {"branches out", [](Diamond& d) { d.left()->terminator()->set_arg(0, d.first(Op::IAdd)); }},
      {"predecessors", [](Diamond& d) { d.left()->terminator()->set_arg(0, d.left()->label); }},
      {"dominator is stale", [](Diamond& d) { d.join()->idom = d.left(); }},
      {"construct is stale", [](Diamond& d) { d.left()->construct = nullptr; }},
      {"loops or depth", [](Diamond& d) { d.function->has_loops = true; }},
      {"out of order", [](Diamond& d) { d.first(Op::Phi)->set_arg(1, d.join()->label); }},
      {"has been removed", [](Diamond& d) { erase(d.first(Op::IMul)); }},
      {"does not dominate",
       [](Diamond& d) { d.first(Op::Phi)->next->set_arg(0, d.first(Op::IMul)); }},
  };
  for (const auto& [expected, damage] : damages) {
    Diamond d;
    damage(d);
    const Result<void> checked = analysis::check_function(d.module, *d.function, d.scratch);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, expected,
                        checked ? "sound" : checked.error().message);
  }
}

TEST(IrChecker, FindsAUseThatWasNotCounted) {
  Diamond d;
  opt::count_uses(*d.function);
  EXPECT_TRUE(analysis::check_use_counts(d.module, *d.function, d.scratch));
  --d.first(Op::IAdd)->uses;
  EXPECT_FALSE(analysis::check_use_counts(d.module, *d.function, d.scratch));
}

}  // namespace
}  // namespace spry::test
