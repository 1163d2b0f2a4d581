#include <set>

#if __has_include(<spirv/unified1/spirv.hpp11>)
#include <spirv/unified1/spirv.hpp11>
#endif

#include "allocations.hpp"
#include "modules.hpp"
#include "support/lavapipe.hpp"
#include "workload.hpp"

namespace spry::test {
namespace {

using Interning = WithPeers;
using Building = WithPeers;
using ControlFlow = WithPeers;
using Folding = WithPeers;

/// A compute shader whose entry point is open, with a buffer of integers.
struct Shader : Builder {
  explicit Shader(BuilderOptions options = {}) : Builder(options) {
    op_memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    const Id array = op_type_runtime_array(u32, {{Decoration::ArrayStride, {4}}});
    const Id block = op_type_struct({array}, {{Decoration::Block}, {Decoration::Offset, {0}, 0}});
    buffer = variable(block, StorageClass::StorageBuffer);
    op_decorate(buffer, Decoration::DescriptorSet, {0});
    op_decorate(buffer, Decoration::Binding, {0});
    entry = begin_function();
    op_entry_point(ExecutionModel::GLCompute, entry, "main");
    op_execution_mode(entry, ExecutionMode::LocalSize, {1, 1, 1});
  }

  Id begin_function(Id reserved = {}) {
    const Id function = op_function(op_type_void(), 0, op_type_function(op_type_void()), reserved);
    op_label();
    return function;
  }
  void end_function() {
    op_return();
    op_function_end();
  }
  ModuleWords end() { return end_function(), valid(finish()); }
  std::vector<uint32_t> run(const std::vector<uint32_t>& input) {
    const ModuleWords words = end();
    if (testing::Test::HasFailure()) return {};
    const auto output = lavapipe::run(words, {.buffers = {{.words = input}}});
    return output ? output->front() : std::vector<uint32_t>();
  }

  Id variable(Id type, StorageClass in) { return op_variable(op_type_pointer(in, type), in); }
  Id n(uint32_t value) { return constant(u32, value); }
  Id at(Id index) {
    return op_access_chain(op_type_pointer(StorageClass::StorageBuffer, u32), buffer,
                           {n(0), index});
  }
  Id get(uint32_t index) { return op_load(u32, at(n(index))); }
  Id is(Id value, uint32_t other) { return op_i_equal(op_type_bool(), value, n(other)); }
  void add_to(Id pointer, uint32_t more) {
    op_store(pointer, op_i_add(u32, op_load(u32, pointer), n(more)));
  }

  Id u32 = op_type_int(32, 0);
  Id f32 = op_type_float(32);
  Id buffer, entry;
};

TEST_F(Interning, ARepeatedDeclarationIsEmittedOnce) {
  Shader b;
  EXPECT_EQ(b.op_type_vector(b.f32, 3), b.op_type_vector(b.f32, 3));
  EXPECT_EQ(b.constant(b.f32, 2.0), b.constant(b.f32, 2));
  EXPECT_EQ(b.constant(b.f32, 2.0), b.op_constant(b.f32, {0x40000000}));
  EXPECT_EQ(b.boolean(true), b.op_constant_true(b.op_type_bool()));
  EXPECT_EQ(b.op_string("a"), b.op_string("a"));
  EXPECT_NE(b.op_spec_constant(b.u32, {1}), b.op_spec_constant(b.u32, {1}));
  b.op_capability(Capability::Shader);
  b.op_capability(Capability::Shader);
  const ModuleWords words = b.end();
  for (const Op op : {Op::TypeVector, Op::Constant, Op::ConstantTrue, Op::String, Op::Capability})
    EXPECT_EQ(count_of(op, words), 1) << int(op);
}

TEST_F(Interning, ListsThatShareALeadingWordStayDistinct) {
  Shader b;
  const Id ids[] = {b.op_type_struct({}),
                    b.op_type_struct({b.u32}),
                    b.op_type_struct({b.u32, b.u32}),
                    b.op_type_struct({b.u32, b.f32}),
                    b.op_type_function(b.u32),
                    b.op_type_function(b.u32, {b.u32}),
                    b.n(0),
                    b.constant(b.f32, 0.0),
                    b.constant(b.f32, -0.0)};
  std::set<uint32_t> distinct;
  for (const Id id : ids) distinct.insert(id.value);
  EXPECT_EQ(distinct.size(), std::size(ids));
  b.end();
}

TEST_F(Interning, AnEnumAndItsNumberAgree) {
  Shader b;
  const Id pointer = b.op_type_pointer(StorageClass::Private, b.u32);
  EXPECT_EQ(b.op_type_pointer(6, b.u32), pointer);
  EXPECT_EQ(b.emit(32, {}, {6u, b.u32}), pointer);
#ifdef spirv_HPP
  EXPECT_EQ(b.op_type_pointer(spv::StorageClass::Private, b.u32), pointer);
  EXPECT_EQ(b.emit(spv::Op::OpTypePointer, {}, {spv::StorageClass::Private, b.u32}), pointer);
#else
  ADD_FAILURE() << "SPIRV-Headers is missing";
#endif
  static_assert(!std::is_convertible_v<Decoration, Enum<StorageClass>>);
  static_assert(!std::is_convertible_v<uint32_t, Id> && !std::is_convertible_v<uint64_t, Word>);
}

TEST_F(Interning, ADecoratedTypeStaysApart) {
  Shader b;
  const auto strided = [&](int stride) {
    return b.op_type_array(b.u32, b.n(4), {{Decoration::ArrayStride, {stride}}});
  };
  const Id four = strided(4);
  const Id plain = b.op_type_array(b.u32, b.n(4));
  const Id own = b.op_type_array(b.u32, b.n(4), {}, b.new_id());
  b.op_decorate(own, Decoration::ArrayStride, {8});
  EXPECT_EQ(std::set({four.value, plain.value, own.value, strided(16).value}).size(), 4);
  EXPECT_EQ(strided(4), four);
  EXPECT_EQ(b.op_type_array(b.u32, b.n(4)), plain);
  EXPECT_EQ(count_of(Op::TypeArray, b.end()), 4);
}

TEST_F(Interning, IdsAreContiguousAndSurviveGrowth) {
  Shader b;
  const uint32_t first = b.n(0).value;
  for (uint32_t i = 0; i < 70'000; ++i) ASSERT_EQ(b.n(i).value, first + i);
  for (uint32_t i = 0; i < 70'000; ++i) ASSERT_EQ(b.n(i).value, first + i);
  EXPECT_EQ(b.op_type_int(32, 0), b.u32);
  b.end_function();
  EXPECT_EQ((*b.finish())[3], first + 70'000);
}

TEST_F(Interning, BuildersShareNothing) {
  Builder a;
  Builder b;
  EXPECT_EQ(a.op_type_bool().value, 1);
  EXPECT_EQ(b.op_type_void().value, 1);
  EXPECT_EQ(b.op_type_bool().value, 2);
  b.reset();
  EXPECT_EQ(b.op_type_float(32).value, 1);
  EXPECT_EQ(a.op_type_float(32).value, 2);
}

TEST_F(Interning, ARepeatedLookupAllocatesNothing) {
  Shader b;
  size_t before = 0;
  for (int i = 0; i < 20'000; ++i) {
    b.boolean(true), b.boolean(false), b.constant(b.f32, 1.5), b.op_type_function(b.u32, {b.f32});
    b.op_type_struct({b.u32}, {{Decoration::Offset, {0}, 0}});
    if (i == 0) before = allocations();
  }
  EXPECT_EQ(allocations(), before);
}

TEST_F(Building, AModuleTakesFewAllocationsColdAndNoneWarm) {
  const size_t start = allocations();
  Builder b;
  Workload(b).build(0);
  ASSERT_TRUE(b.finish());
  const size_t cold = allocations();
  b.reset();
  Workload(b).build(0);
  const auto words = b.finish();
  EXPECT_EQ(allocations(), cold);
  EXPECT_TRUE(cold - start > 0 && cold - start < 40) << cold - start;
  valid(words);
}

TEST_F(Building, MakesTheExamplesAgainWordForWord) {
  for (const ModuleWords& words : example_shaders()) {
    binary::ParsedModule parsed;
    ASSERT_TRUE(parsed.parse(words));
    Builder b({.version = words[1], .generator = words[2]});
    for (uint32_t id = 1; id < words[3]; ++id) b.new_id();
    for (const binary::Instruction& inst : parsed.instructions()) {
      b.emit(inst.op, Id(inst.type), inst.words().subspan(1 + !!inst.type + !!inst.result),
             Id(inst.result));
    }
    EXPECT_EQ(valid(b.finish()), words);
  }
}

TEST_F(Building, SectionsMayBeFilledInAnyOrder) {
  Shader b;
  const Id later = b.new_id();
  const Id imported = b.new_id();
  b.op_function_call(b.op_type_void(), later);
  b.op_function_call(b.op_type_void(), imported);
  b.op_module_processed("x");
  b.op_name(b.variable(b.f32, StorageClass::Function), "late");
  b.op_source(SourceLanguage::GLSL, 450, b.op_string("a.comp"), "void main() {}");
  b.op_source(SourceLanguage::GLSL, 450);
  b.glsl(GlslOp::Sqrt, b.f32, {b.op_undef(b.f32)});
  b.end_function();
  b.begin_function(later);
  b.end_function();
  b.op_function(b.op_type_void(), 0, b.op_type_function(b.op_type_void()), imported);
  b.op_function_end();
  std::vector<uint32_t> linkage = string_operand("outside");
  linkage.push_back(uint32_t(LinkageType::Import));
  b.op_decorate(imported, Decoration::LinkageAttributes, linkage);
  EXPECT_TRUE(holds(text_of(valid(b.finish())), "OpCapability Linkage"));
}

TEST_F(Building, InfersCapabilitiesAndExtensions) {
  const auto build = [](BuilderOptions options) {
    Shader b(options);
    b.op_type_float(64), b.op_type_int(8, 1), b.op_type_int(16, 0);
    b.op_capability(Capability::UniformAndStorageBuffer16BitAccess);
    b.op_ext_inst_import("NonSemantic.DebugPrintf");
    b.op_group_non_uniform_i_add(b.u32, b.n(3), GroupOperation::Reduce, b.get(0));
    b.op_atomic_i_add(b.u32, b.at(b.n(0)), b.n(1), b.n(0), b.n(1));
    const Id u64 = b.op_type_int(64, 0);
    b.op_atomic_i_add(u64, b.variable(u64, StorageClass::Workgroup), b.n(2), b.n(0),
                      b.constant(u64, 1));
    b.op_read_clock_khr(u64, b.n(3));
    b.end_function();
    const auto words = b.finish();
    return options.infer_capabilities ? valid(words) : ModuleWords(words->begin(), words->end());
  };
  const ModuleWords words = build({});
  EXPECT_EQ(count_of(Op::Capability, words), 8) << text_of(words);
  EXPECT_FALSE(holds(text_of(words), "OpCapability Int16"));
  EXPECT_EQ(count_of(Op::Extension, words), 2);
  EXPECT_EQ(count_of(Op::Extension, build({.version = 0x10600})), 1);
  EXPECT_EQ(count_of(Op::Capability, build({.infer_capabilities = false})), 1);
  EXPECT_TRUE(
      holds(text_of(Shader({.version = 0x10000}).end()), "SPV_KHR_storage_buffer_storage_class"));
}

TEST_F(Building, InfersFloatAtomicsByWidth) {
  Shader b;
  for (const Id type : {b.f32, b.op_type_float(64)}) {
    const Id cell = b.variable(type, StorageClass::Workgroup);
    b.op_atomic_f_add_ext(type, cell, b.n(2), b.n(0), b.constant(type, 1));
    b.op_atomic_f_max_ext(type, cell, b.n(2), b.n(0), b.constant(type, 1));
  }
  EXPECT_EQ(count_of(Op::Capability, b.end()), 6);
}

TEST_F(Building, ALongVectorDoesNotMakeAShaderAKernel) {
  for (const uint32_t count : {5, 8}) {
    Shader b;
    b.op_type_vector(b.f32, count);
    const std::string text = text_of(b.end());
    EXPECT_TRUE(holds(text, "LongVectorEXT") && !holds(text, "Vector16")) << text;
  }
  Builder kernel;
  kernel.op_memory_model(AddressingModel::Physical32, MemoryModel::OpenCL);
  kernel.op_capability(Capability::Linkage);
  kernel.op_type_vector(kernel.op_type_float(32), 8);
  EXPECT_TRUE(holds(text_of(valid(kernel.finish())), "Vector16"));
}

TEST_F(Building, InfersInterfacesThroughCalls) {
  for (const uint32_t version : {0x10300, 0x10400}) {
    Shader b({.version = version});
    const auto named = [&](StorageClass in, std::string_view name) {
      const Id variable = b.variable(b.u32, in);
      b.op_name(variable, name);
      return variable;
    };
    const Id input = named(StorageClass::Input, "in");
    const Id hidden = named(StorageClass::Private, "hidden");
    const Id other = named(StorageClass::Output, "other");
    const Id callee = b.new_id();
    b.op_function_call(b.op_type_void(), callee);
    b.end_function();
    b.op_entry_point(ExecutionModel::Vertex, b.begin_function(), "second", {input});
    b.op_store(other, b.op_load(b.u32, input));
    b.end_function();
    b.begin_function(callee);
    b.op_store(hidden, b.op_load(b.u32, input));
    const std::string text = text_of(b.end());
    EXPECT_TRUE(holds(text, version == 0x10300 ? "\"main\" %in\n" : "\"main\" %in %hidden\n"))
        << text;
    EXPECT_TRUE(holds(text, "\"second\" %in %other\n")) << text;
  }
}

TEST_F(Building, EncodesNumbers) {
  Shader b;
  const Id i16 = b.op_type_int(16, 1);
  const Id u16 = b.op_type_int(16, 0);
  const Id i64 = b.op_type_int(64, 1);
  const Id f16 = b.op_type_float(16);
  EXPECT_EQ(b.constant(i16, -2), b.op_constant(i16, {-2}));
  EXPECT_EQ(b.constant(i16, 0xfffe), b.op_constant(i16, {-2}));
  EXPECT_EQ(b.constant(u16, -2), b.op_constant(u16, {0xfffe}));
  EXPECT_EQ(b.constant(i64, INT64_MIN), b.op_constant(i64, {0, 0x80000000}));
  EXPECT_EQ(b.constant(f16, -1), b.op_constant(f16, {0xbc00}));
  EXPECT_EQ(b.constant(b.op_type_bool(), true), b.boolean(true));
  b.end();
}

TEST_F(Building, MisuseNamesTheCall) {
  using S = Shader&;
  const std::pair<std::string_view, void (*)(S)> misuses[] = {
      {"op_i_add: the operand %0", [](S b) { b.op_i_add(b.u32, b.n(1), {}); }},
      {"op_load: the operand %999", [](S b) { b.get(0), b.op_load(b.u32, Id(999)); }},
      {"op_load: the result type", [](S b) { b.get(0), b.op_load(b.n(1), b.buffer); }},
      {"op_access_chain: no block", [](S b) { b.get(0), b.op_return(), b.get(0); }},
      {"op_convert_f_to_u: no function",
       [](S b) { b.end_function(), b.op_convert_f_to_u(b.u32, b.n(1)); }},
      {"op_label: the block before", [](S b) { b.op_label(); }},
      {"op_label: it cannot define", [](S b) { b.op_return(), b.op_label(b.u32); }},
      {"op_function: the function before", [](S b) { b.begin_function(); }},
      {"op_function_parameter: it comes", [](S b) { b.op_function_parameter(b.u32); }},
      {"op_function_end: an if", [](S b) { b.begin_if(b.boolean(true)); }},
      {"op_decorate: OpDecorate is missing",
       [](S b) { b.op_decorate(b.buffer, Decoration::Location); }},
      {"op_decorate: the constant", [](S b) { b.op_decorate(b.n(1), Decoration::SpecId, {0}); }},
      {"op_decorate: the type",
       [](S b) { b.op_decorate(b.op_type_struct({}), Decoration::Block); }},
      {"op_type_pointer: OpTypePointer has the unknown",
       [](S b) { b.op_type_pointer(777, b.u32); }},
      {"op_constant: the value",
       [](S b) {
         b.op_constant(b.u32, {1, 2});
       }},
      {"op_name: the instruction would", [](S b) { b.op_name(b.u32, std::string(300'000, 'a')); }},
      {"op_memory_model: the module", [](S b) { b.op_memory_model(0, 1); }},
      {"op_entry_point: %1 is not", [](S b) { b.op_entry_point(0, b.u32, "x"); }},
      {"emit: the grammar", [](S b) { b.emit(60'000, {}); }},
      {"constant: the value", [](S b) { b.constant(b.u32, 1.5); }},
      {"constant: the value", [](S b) { b.constant(b.u32, int64_t{1} << 32); }},
      {"glsl: OpExtInst is missing", [](S b) { b.glsl(GlslOp::Pow, b.f32, {b.n(1)}); }},
      {"begin_if: the condition", [](S b) { b.begin_if(b.n(1)); }},
      {"begin_else: the innermost", [](S b) { b.begin_loop(), b.begin_else(); }},
      {"break_loop: it is not", [](S b) { b.begin_loop(), b.begin_continue(), b.break_loop(); }},
      {"break_switch: it is not",
       [](S b) { b.begin_switch(b.n(0)), b.begin_case(0), b.begin_loop(), b.break_switch(); }},
      {"end_switch: two cases",
       [](S b) { b.begin_switch(b.n(0)), b.begin_case(1), b.begin_case(1), b.end_switch(); }},
      {"conditional: the sides",
       [](S b) {
         b.conditional(
             b.boolean(true), [&] { return b.n(1); }, [&] { return b.boolean(true); });
       }},
      {"finish: %", [](S b) { b.new_id(); }},
  };
  for (const auto& [expected, misuse] : misuses) {
    Shader b;
    misuse(b);
    b.end_function();
    EXPECT_TRUE(error_of(b.finish()).starts_with(expected)) << error_of(b.finish());
  }
  EXPECT_EQ(error_of(Builder().finish()), "finish: op_memory_model was never called");
}

TEST_F(ControlFlow, LoopsSwitchesAndIfsRunAsInC) {
  Shader b;
  const Id i = b.op_variable(b.op_type_pointer(StorageClass::Function, b.u32),
                             StorageClass::Function, b.n(0));
  b.begin_loop(LoopControl::DontUnroll);
  const Id index = b.op_load(b.u32, i);
  const Id slot = b.at(index);
  b.begin_switch(b.op_load(b.u32, slot), SelectionControl::DontFlatten);
  b.begin_case(1), b.begin_case(2), b.add_to(slot, 10);
  b.begin_default(), b.add_to(slot, 100);
  b.begin_case(3), b.add_to(slot, 1000), b.break_switch();
  b.begin_case(4), b.continue_loop();
  b.begin_case(5), b.break_loop();
  b.end_switch();
  b.begin_if(b.is(index, 0)), b.add_to(slot, 10'000);
  b.begin_else(), b.begin_if(b.is(index, 1)), b.continue_loop(), b.end_if(), b.add_to(slot, 20'000);
  b.end_if();
  b.begin_continue();
  b.add_to(i, 1);
  b.end_loop(b.op_logical_not(b.op_type_bool(), b.is(index, 6)));
  EXPECT_EQ(b.run({1, 2, 3, 4, 9, 5, 1}),
            std::vector<uint32_t>({11'111, 1112, 21'003, 4, 21'109, 5, 1}));
}

TEST_F(ControlFlow, PartsMayBeEmptyOrEndThemselves) {
  Shader b;
  b.begin_if(b.is(b.get(0), 0)), b.end_if();
  b.begin_switch(b.constant(b.op_type_int(64, 1), 1)), b.begin_case(-1), b.end_switch();
  b.begin_switch(b.get(0)), b.end_switch();
  b.begin_loop(), b.break_loop(), b.end_loop();
  b.begin_if(b.is(b.get(0), 0)), b.op_return();
  EXPECT_FALSE(b.current_block());
  b.begin_else(), b.op_return(), b.end_if();
  b.end();
}

TEST_F(ControlFlow, AConditionalSelectsOnlyWhatIsCheapAndHarmless) {
  const auto selects = [](uint32_t version, Id (*side)(Shader&)) {
    Shader b({.version = version});
    b.conditional(
        b.is(b.get(0), 0), [&] { return side(b); }, [&] { return side(b); });
    const ModuleWords words = b.end();
    EXPECT_EQ(count_of(Op::Select, words) + count_of(Op::Phi, words), 1);
    EXPECT_EQ(count_of(Op::Label, words), count_of(Op::Phi, words) ? 4 : 1);
    return count_of(Op::Select, words) == 1;
  };
  using S = Shader&;
  EXPECT_TRUE(selects(0x10000, [](S b) { return b.op_i_add(b.u32, b.n(1), b.n(2)); }));
  EXPECT_TRUE(selects(0x10300, [](S b) { return b.glsl(GlslOp::UMin, b.u32, {b.n(1), b.n(2)}); }));
  EXPECT_TRUE(selects(
      0x10300, [](S b) { return b.op_load(b.u32, b.variable(b.u32, StorageClass::Function)); }));
  EXPECT_FALSE(selects(0x10300, [](S b) { return b.get(1); }));
  EXPECT_FALSE(selects(0x10300, [](S b) { return b.op_u_div(b.u32, b.n(1), b.n(2)); }));
  EXPECT_FALSE(selects(0x10300, [](S b) {
    return b.op_store(b.variable(b.u32, StorageClass::Function), b.n(1)), b.n(1);
  }));
  EXPECT_FALSE(selects(0x10300, [](S b) {
    Id value = b.n(1);
    for (int i = 0; i < 20; ++i) value = b.op_not(b.u32, value);
    return value;
  }));
  for (const auto side : {+[](S b) { return b.op_undef(b.op_type_vector(b.u32, 2)); },
                          +[](S b) { return b.op_undef(b.op_type_struct({b.u32})); }}) {
    EXPECT_FALSE(selects(0x10300, side));
    EXPECT_TRUE(selects(0x10400, side));
  }
}

TEST_F(ControlFlow, ConditionalsNest) {
  Shader b;
  for (uint32_t i = 0; i < 4; ++i) {
    const Id x = b.get(i);
    const auto cheap = [&] {
      return b.conditional(
          b.is(x, 0), [&] { return b.n(7); }, [&] { return b.op_not(b.u32, x); });
    };
    const auto dear = [&] {
      return b.conditional(
          b.is(x, 2), [&] { return b.get(4); }, cheap);
    };
    b.op_store(b.at(b.n(i)), b.conditional(b.is(x, 1), cheap, dear));
  }
  EXPECT_EQ(b.run({0, 1, 2, 3, 50}), std::vector<uint32_t>({7, ~1u, 50, ~3u, 50}));
}

TEST_F(Folding, OperationsOnConstantsGiveConstants) {
  Shader b({.fold = true});
  const Id pair = b.op_type_vector(b.u32, 2);
  for (int again = 0; again < 2; ++again) EXPECT_EQ(b.op_i_mul(b.u32, b.n(6), b.n(7)), b.n(42));
  const Id made = b.op_composite_construct(pair, {b.n(1), b.n(20)});
  const Id doubled = b.op_i_add(pair, made, made);
  EXPECT_EQ(doubled, b.op_constant_composite(pair, {b.n(2), b.n(40)}));
  EXPECT_EQ(b.op_composite_extract(b.u32, doubled, {1}), b.n(40));
  EXPECT_EQ(b.glsl(GlslOp::Floor, b.f32, {b.constant(b.f32, 2.5)}), b.constant(b.f32, 2));
  EXPECT_EQ(b.conditional(
                b.is(b.n(1), 1), [&] { return b.n(5); }, [&] { return b.get(0); }),
            b.n(5));
  b.op_decorate(b.n(42), Decoration::RelaxedPrecision);
  b.op_u_div(b.u32, b.n(1), b.n(0));
  b.op_i_sub(b.u32, b.op_spec_constant(b.u32, {1}), b.n(1));
  const ModuleWords words = b.end();
  EXPECT_EQ(count_of(Op::UDiv, words) + count_of(Op::ISub, words), 2);
  EXPECT_EQ(count_of(Op::IMul, words) + count_of(Op::IAdd, words) + count_of(Op::Load, words), 0);
  EXPECT_FALSE(holds(text_of(words), "RelaxedPrecision"));
}

TEST_F(Folding, LeavesWhatIsNotDefinedToTheBit) {
  Shader b({.fold = true});
  const Id pair = b.op_type_vector(b.u32, 2);
  const Id made = b.op_composite_construct(pair, {b.n(1), b.n(20)});
  b.op_vector_shuffle(pair, made, made, {1, UINT32_MAX});
  b.op_bitwise_or(b.u32, b.op_undef(b.u32), b.n(1));
  b.op_f_div(b.f32, b.constant(b.f32, 0), b.constant(b.f32, 0));
  b.op_f_mod(b.f32, b.constant(b.f32, 1), b.constant(b.f32, 0.1));
  const ModuleWords words = b.end();
  for (const Op op : {Op::VectorShuffle, Op::BitwiseOr, Op::FDiv, Op::FMod})
    EXPECT_EQ(count_of(op, words), 1);
}

TEST_F(Folding, HonoursRoundingModes) {
  for (const bool mode_first : {true, false}) {
    Shader b({.fold = true});
    if (mode_first) b.op_execution_mode(b.entry, ExecutionMode::RoundingModeRTZ, {32});
    b.op_f_div(b.f32, b.constant(b.f32, 1), b.constant(b.f32, 3));
    if (mode_first) {
      EXPECT_EQ(count_of(Op::FDiv, b.end()), 1);
    } else {
      b.op_execution_mode(b.entry, ExecutionMode::RoundingModeRTZ, {32});
      EXPECT_TRUE(error_of(b.finish()).starts_with("op_execution_mode: "));
    }
  }
}

std::string without_indentation(const std::string& text) {
  std::string out;
  for (const char letter : text) {
    if (letter != ' ' || (!out.empty() && out.back() != '\n')) out += letter;
  }
  return out;
}

TEST(Manual, SnippetsComeFromTheExamples) {
  for (const auto& [page, example] : {std::pair("docs/builder.md", "examples/library/compute.cpp"),
                                      {"docs/editing.md", "examples/library/custom_pass.cpp"},
                                      {"docs/library.md", "examples/library/bindings.cpp"},
                                      {"docs/reducer.md", "examples/library/reduce.cpp"}}) {
    const std::string text = without_indentation(read_text(source_path(page)));
    const std::string code = without_indentation(read_text(source_path(example)));
    int snippets = 0;
    for (size_t at = 0; (at = text.find("```cpp\n", at)) != std::string::npos; ++snippets) {
      at += 7;
      const std::string snippet = text.substr(at, text.find("```", at) - at);
      EXPECT_TRUE(holds(code, snippet)) << snippet;
    }
    EXPECT_GT(snippets, 0) << page;
  }
}

}  // namespace
}  // namespace spry::test
