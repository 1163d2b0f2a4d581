// The walk over a module, and the steps and blocks of its functions.
#include <algorithm>
#include <functional>

#include "interp/decode/decoder.hpp"
#include "interp/machine/execution.hpp"

namespace spry::interp {
namespace {

/// Copying this many cells, or looking at this many operands, counts as one more step.
constexpr uint32_t kCellsPerStep = 16;

bool is_variable(Op op) { return op == Op::Variable || op == Op::UntypedVariableKHR; }

void lacks_instruction(Execution& e) { e.unsupported("this instruction"); }
void lacks_operand(Execution& e) { e.unsupported("the type or the size of a value here"); }

bool bind_any(Step& step, const Program& program) {
  return bind_pure(step) || bind_control(step) || bind_memory(step) || bind_glsl(step) ||
         bind_image(step) || bind_group(step, program) || bind_stage(step) ||
         bind_cooperative_matrix(step);
}

}  // namespace

Result<void> Program::decode(const binary::ParsedModule& module, const Decorations& all_decorations,
                             const binary::Instruction& entry_point, const Slice& slice,
                             const Inputs& inputs) {
  for (const uint32_t index : used_slots) slots[index] = {};
  // Clearing, unlike assigning, keeps the memory.
  [](auto&... lists) { (lists.clear(), ...); }(members, constants, steps, args, blocks, globals,
                                               ports, spec_constants, literals, modes, used_slots);
  decorations = &all_decorations;
  words = module.words();
  types.assign(1, {});
  regions.assign(1, {});
  slots.resize(module.instructions().size());
  for (const binary::Instruction* inst : slice) used_slots.push_back(module.index(*inst));
  cell_count = invocation_bytes = workgroup_bytes = 0;
  waits = arithmetic_poison = derivative_quads = captures_outputs = physical_overlaps = false;
  float_modes = {};
  zero_unset = inputs.zero_unset;
  return Decoder(*this, module, all_decorations, entry_point, slice, inputs).decode();
}

Result<void> Decoder::decode() {
  read_entry_point();
  Code code = slice_;
  for (; !code.empty() && code[0]->op != Op::Function; code = code.subspan(1)) {
    const Instruction& inst = *code[0];
    if (inst.op == Op::ExecutionMode) {
      read_arithmetic_mode(inst);
    } else if (inst.op == Op::TypeForwardPointer) {
      const Instruction* pointer = module_.def(inst.word(1));
      const bool is_sliced = std::binary_search(slice_.begin(), slice_.end(), pointer, std::less());
      if (is_sliced && pointer->op == Op::TypePointer) add_type(*pointer);
    } else if (is_variable(inst.op)) {
      add_variable(inst);
    } else if (inst.type) {
      add_constant(inst);
    } else if (inst.result && grammar::is_type(*grammar::find(inst.op))) {
      add_type(inst);
    }
  }
  for (const Instruction* inst : code) {
    if (is_variable(inst->op)) add_variable(*inst);
  }
  place_aliased_blocks();
  if (auto modes = read_execution_modes(); !modes) return modes;
  add_function_results(code);
  if (auto steps = add_steps(code); !steps) return steps;
  program_.entry_block = slot(entry_point_.word(2)).block;
  if (program_.entry_block == kNone) {
    return Error{"the entry point has no body", module_.offset(entry_point_),
                 ErrorCode::Unsupported};
  }
  if (program_.waits) order_blocks();
  mark_reachable_blocks();
  return {};
}

/// Comes before the steps, which may name later results.
void Decoder::add_function_results(Code code) {
  const Instruction* function = nullptr;  // until its first block
  auto first_parameter = static_cast<uint32_t>(program_.args.size());
  for (const Instruction* each : code) {
    const Instruction& inst = *each;
    if (inst.op == Op::Function) {
      function = &inst;
      first_parameter = static_cast<uint32_t>(program_.args.size());
    } else if (inst.op == Op::Label) {
      slot(inst) = {.block = static_cast<uint32_t>(program_.blocks.size()), .supported = true};
      Block& block = program_.blocks.emplace_back();
      block.label = module_.index(inst);
      if (!function) continue;
      slot(*function) = slot(inst);
      block.first_parameter = first_parameter;
      block.parameter_count = static_cast<uint32_t>(program_.args.size()) - first_parameter;
      function = nullptr;
    } else if (inst.type && !is_variable(inst.op)) {
      const Slot& value = add_value(inst);
      if (inst.op == Op::FunctionParameter) program_.args.push_back(value);
    }
  }
}

Result<void> Decoder::add_steps(Code code) {
  Block* block = nullptr;
  for (const Instruction* each : code) {
    const Instruction& inst = *each;
    const auto position = static_cast<uint32_t>(program_.steps.size());
    if (inst.op == Op::Label) {
      if (block) break;
      block = &program_.blocks[slot(inst).block];
      block->first_step = position;
    } else if (!block) {
      continue;
    } else if (inst.op == Op::SelectionMerge || inst.op == Op::LoopMerge) {
      block->merge = slot(inst.word(1)).block;
      if (inst.op == Op::LoopMerge) block->continue_target = slot(inst.word(2)).block;
    } else {
      Step& step = program_.steps.emplace_back(make_step(inst));
      if (!step.handler && !bind_any(step, program_)) step.handler = lacks_instruction;
      program_.waits |= step.waits != Waits::Never;
      block->has_effect |= has_effect(step);
      const bool leads = position == block->first_step + block->phi_count;
      if (inst.op == Op::Phi && leads && step.handler != lacks_operand) ++block->phi_count;
      if (!grammar::is_terminator(inst.op)) continue;
      block->terminator = position;
      block = nullptr;
    }
  }
  if (block) return Error{"a block has no terminator"};
  return {};
}

/// Leaves the handler null, unless the step cannot run whatever its opcode.
Step Decoder::make_step(const Instruction& inst) {
  Step step = {.op = inst.op, .result = slot(inst), .inst = &inst};
  size_t start = 1u + (inst.type != 0) + (inst.result != 0);
  if (grammar::is_ext_inst(inst.op)) start += 2;
  if (inst.op == Op::SpecConstantOp) step.op = Op(inst.word(start++));
  step.operands = inst.words().subspan(std::min<size_t>(start, inst.size));
  step.decorated = &decorations_.of(inst);
  step.first_arg = static_cast<uint32_t>(program_.args.size());
  bool supported = !inst.result || step.result.supported;
  uint64_t work = step.result.size;
  for (const binary::Operand operand : module_.operands(inst)) {
    if (operand.offset < start || !grammar::is_id(operand.kind)) continue;
    const Slot& arg = program_.args.emplace_back(slot(inst.word(operand.offset)));
    supported &= arg.supported;
    work += inst.op == Op::CompositeExtract ? 1 : 1 + arg.size;
    ++step.arg_count;
  }
  // A phi copies just one of its operands.
  work = inst.op == Op::Phi ? step.result.size : work + inst.size;
  step.cost = static_cast<uint32_t>(1 + work / kCellsPerStep);
  if (!supported) step.handler = lacks_operand;
  return step;
}

bool Decoder::has_effect(const Step& step) const {
  const bool writes = step.op == Op::Store || step.op == Op::CopyMemory ||
                      step.op == Op::CopyMemorySized || step.op == Op::CooperativeMatrixStoreKHR ||
                      (is_atomic(step.op) && step.op != Op::AtomicLoad);
  if (!writes) return step.op == Op::ImageWrite || is_event(step.op);
  const Instruction* pointer =
      step.arg_count ? program_.types[program_.args_of(step)[0].type].inst : nullptr;
  switch (pointer ? StorageClass(pointer->word(2)) : StorageClass::Function) {
    case StorageClass::Function:
    case StorageClass::Private:
    case StorageClass::Workgroup:
    case StorageClass::RayPayloadKHR:
    case StorageClass::CallableDataKHR:
    case StorageClass::HitAttributeKHR: return false;
    default: return true;
  }
}

/// A block that ends in OpUnreachable is left out, since no defined run reaches it.
void Decoder::mark_reachable_blocks() {
  std::vector<uint32_t> work = {program_.entry_block};
  while (!work.empty()) {
    Block& block = program_.blocks[work.back()];
    work.pop_back();
    if (block.is_reachable || program_.steps[block.terminator].op == Op::Unreachable) continue;
    block.is_reachable = true;
    for (uint32_t i = block.first_step + block.phi_count; i <= block.terminator; ++i) {
      for (const Slot& arg : program_.args_of(program_.steps[i])) {
        if (arg.block != kNone) work.push_back(arg.block);
      }
    }
  }
}

/// Reverse postorder, of a search that takes a header's merge block first and its continue target
/// second, so that they come after the rest of its construct.
void Decoder::order_blocks() {
  std::vector<Block>& blocks = program_.blocks;
  std::vector<bool> seen(blocks.size());
  std::vector<std::pair<uint32_t, uint32_t>> stack;  // a block, and its next successor
  const auto visit = [&](uint32_t block) {
    if (block == kNone || seen[block]) return;
    seen[block] = true;
    stack.emplace_back(block, 0);
  };
  auto order = static_cast<uint32_t>(blocks.size());
  for (uint32_t root = 0; root < blocks.size(); ++root) {
    for (visit(root); !stack.empty();) {
      Block& block = blocks[stack.back().first];
      const uint32_t next = stack.back().second++;
      const auto targets = program_.args_of(program_.steps[block.terminator]);
      if (next < 2) {
        visit(next == 0 ? block.merge : block.continue_target);
      } else if (next - 2 < targets.size()) {
        visit(targets[next - 2].block);
      } else {
        block.order = --order;
        stack.pop_back();
      }
    }
  }
}

}  // namespace spry::interp
