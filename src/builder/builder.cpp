// The builder's methods, apart from those for opcodes and for control flow.
#include "builder/infer.hpp"

namespace spry {

using builder::Call;
using builder::Core;
using builder::Section;

namespace {

void check_complete(Core& core) {
  const Call call(core, "finish");
  const uint32_t version = core.options.version;
  if (version < 0x10000 || version > binary::kNewestVersion || (version & 0xff)) {
    core.fail({}, concat(hex(version), " is not the word of a SPIR-V version from 1.0 to 1.6"));
  } else if (core.function) {
    core.fail({}, concat("the function %", core.function.value, " has no op_function_end"));
  } else if (core.section(Section::MemoryModel).empty()) {
    core.fail({}, "op_memory_model was never called");
  } else if (core.undefined > 0) {
    uint32_t id = 1;
    while (core.definitions[id].op() != Op::Nop) ++id;
    core.fail({}, concat("%", id, " came from new_id, but no instruction defines it"));
  }
}

/// With room for the interface of one entry point.
size_t likely_size(Core& core) {
  size_t size = binary::kHeaderWords + core.uses.size();
  for (size_t i = 0; i < builder::kSectionCount; ++i) size += core.section(Section(i)).size();
  for (const Operands function : core.functions) size += function.size();
  return size;
}

}  // namespace

Builder::Builder(BuilderOptions options) : state_(new State) {
  state_->core.emplace(state_->arena, state_->index, options);
}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

void Builder::reset() {
  const BuilderOptions options = state_->core->options;
  state_->arena.reset();
  state_->core.emplace(state_->arena, state_->index, options);
}

Result<std::span<const uint32_t>> Builder::finish() {
  Core& core = *state_->core;
  check_complete(core);
  if (core.error) return *core.error;
  if (core.options.infer_capabilities) declare_needs(core);

  std::vector<uint32_t>& out = state_->module;
  out.reserve(likely_size(core));
  out.assign(
      {binary::kMagic, core.options.version, core.options.generator, core.definitions.size(), 0});
  const auto add = [&](Operands words) { out.insert(out.end(), words.begin(), words.end()); };
  for (size_t i = 0; i < builder::kSectionCount; ++i) {
    if (Section(i) == Section::EntryPoints) {
      write_entry_points(core, out);
    } else {
      add(core.section(Section(i)).view());
    }
    if (Section(i) == Section::Functions)
      std::for_each(core.functions.begin(), core.functions.end(), add);
  }
  if (core.error) return *core.error;
  return std::span<const uint32_t>(out);
}

Id Builder::new_id() { return state_->core->new_id(); }

Id Builder::emit(Enum<Op> op, Id type, Operands operands, Id reserved) {
  const Call call(*state_->core, "emit");
  return state_->core->emit(op.value, type, operands, reserved);
}

Id Builder::constant(Id type, Number value) {
  Core& core = *state_->core;
  const Call call(core, "constant");
  const builder::Literal literal = builder::encode(value, core.definition(type).as_number_type());
  if (literal.op == Op::Nop) return core.fail({}, builder::kDoesNotFit);
  // The commonest length, spelled out for the inlined lookup.
  if (literal.size == 1) return core.declare(Op::Constant, type, {literal.words[0]});
  return core.emit(literal.op, type, literal.operands());
}

Id Builder::boolean(bool value) {
  return value ? op_constant_true(op_type_bool()) : op_constant_false(op_type_bool());
}

Id Builder::glsl(Enum<GlslOp> op, Id type, Ids operands) {
  Core& core = *state_->core;
  const Call call(core, "glsl");
  if (!core.glsl_import) core.glsl_import = op_ext_inst_import("GLSL.std.450");
  return op_ext_inst(type, core.glsl_import, op, operands);
}

Id Builder::type_of(Id value) const { return state_->core->definition(value).type; }

Id Builder::current_block() { return state_->core->current_block(); }

}  // namespace spry
