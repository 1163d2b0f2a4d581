// The public interface, and the checks that the inputs can be one module.
#include "spry/linker.hpp"

#include <algorithm>

#include "link/program.hpp"

namespace spry {
namespace {

using namespace linker;
using grammar::OperandKind;

/// Leaves room in 32 bits for what the steps add.
constexpr size_t kMaxWords = size_t{1} << 30;

Result<void> add_input(Program& program, binary::ParsedModule& module, Words words) {
  if (program.words.size() + words.size() > kMaxWords)
    return Error{"the inputs have over 4 GB", {}, ErrorCode::Limit};
  if (Result<void> parsed = module.parse(words); !parsed) return parsed;
  if (Result<void> taken = program.options.environment.takes(module.header().version); !taken)
    return taken;
  return gather(program, module);
}

/// Physical storage buffers only add to logical addressing.
void widen_addressing(Program& program) {
  constexpr auto kWider = uint32_t(AddressingModel::PhysicalStorageBuffer64);
  bool is_wanted = false;
  for (const Part& part : program.parts)
    is_wanted |= part.op == Op::MemoryModel && program.word(part, 1) == kWider;
  for (const Part& part : program.parts) {
    if (is_wanted && part.op == Op::MemoryModel &&
        AddressingModel(program.word(part, 1)) == AddressingModel::Logical)
      program.words[part.begin + 1] = kWider;
  }
}

/// Equal ones have been merged, so that one of a kind may be left.
Result<void> check_models(const Program& program, Op op) {
  const auto describe = [&](const Part& model) {
    if (op != Op::MemoryModel)
      return concat(program.origin(model), " has ", program.word(model, 1), "-bit image handles");
    return concat(program.origin(model), " is ",
                  grammar::name(OperandKind::AddressingModel, program.word(model, 1)), " ",
                  grammar::name(OperandKind::MemoryModel, program.word(model, 2)));
  };
  const Part* first = nullptr;
  for (const Part& part : program.parts) {
    if (part.op != op || part.is_dropped) continue;
    if (first)
      return cannot_link("the memory models differ: ", describe(*first), ", but ", describe(part));
    first = &part;
  }
  return {};
}

/// What the program's version has taken away, if the instruction is an example of it.
std::string_view removed_feature(const Program& program, const uint32_t* inst) {
  const Op op = binary::opcode_of(inst[0]);
  if (program.version > grammar::find(op)->availability.last_version) return grammar::name(op);
  if (op == Op::Decorate && Decoration(inst[2]) == Decoration::BufferBlock)
    return program.version >= 0x10400 ? "BufferBlock" : "";
  if (program.version < 0x10600) return "";
  if (op == Op::BranchConditional && inst[2] == inst[3])
    return "OpBranchConditional with one target";
  if (op == Op::TypeSampledImage && Dim(program.word(program.def(inst[2]), 3)) == Dim::Buffer)
    return "a sampled Buffer image";
  return "";
}

Result<void> check_upgrade(const Program& program, std::span<const uint32_t> versions) {
  for (const Part& part : program.parts) {
    if (versions[part.input] == program.version) continue;
    for (uint32_t at = part.begin; at < part.end; at += binary::length_of(program.words[at])) {
      const std::string_view feature = removed_feature(program, &program.words[at]);
      if (!feature.empty())
        return cannot_link(program.origin(part), " uses ", feature, ", which ",
                           version_name(program.version), " lacks");
    }
  }
  return {};
}

}  // namespace

Result<std::vector<uint32_t>> link(std::span<const LinkInput> inputs,
                                   const LinkerOptions& options) {
  if (Result<void> known = options.environment.usable(); !known) return known.error();
  if (inputs.empty()) return Error{"there is nothing to link", {}, ErrorCode::Argument};
  Program program = {options};
  size_t size = 0;
  for (const LinkInput& input : inputs) size += input.words.size();
  program.words.reserve(std::min(size + size / 8, kMaxWords));
  program.is_id.reserve(program.words.capacity());
  program.ids.reserve(program.words.capacity() / 4);
  program.parts.reserve(std::min<size_t>(size / 4, 4096));  // most of a large input is functions

  binary::ParsedModule module;
  std::vector<uint32_t> versions;
  for (const LinkInput& input : inputs) {
    const std::string& name = program.names.emplace_back(
        input.name.empty() ? concat("module ", versions.size() + 1) : input.name);
    if (const Result<void> added = add_input(program, module, input.words); !added)
      return Error{concat(added.error().message, " (in ", name, ")"), added.error().word_offset,
                   added.error().code};
    versions.push_back(module.header().version);
    program.version = std::max(program.version, versions.back());
    if (versions.back() != versions[0] && !options.use_highest_version) {
      return cannot_link(program.names[0], " is ", version_name(versions[0]), ", but ", name,
                         " is ", version_name(versions.back()),
                         "; --use-highest-version takes both");
    }
  }
  if (Result<void> upgraded = check_upgrade(program, versions); !upgraded) return upgraded.error();
  widen_addressing(program);
  merge_duplicates(program);
  Result<void> done = check_models(program, Op::MemoryModel);
  if (done) done = check_models(program, Op::SamplerImageAddressingModeNV);
  if (done) done = resolve_symbols(program);
  if (done) done = join_entry_points(program);
  if (done) done = confine_workgroup_sizes(program);
  if (!done) return done.error();
  return write(program);
}

}  // namespace spry
