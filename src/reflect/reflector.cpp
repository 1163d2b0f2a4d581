// Reflection reads the module into the IR, and needs no control-flow graph.
#include "ir/io.hpp"
#include "reflect/entry_points.hpp"
#include "reflect/vulkan.hpp"
#include "spry/reflection.hpp"

namespace spry {
namespace {

constexpr uint64_t kLeastReflectionSteps = 1 << 24;
constexpr uint64_t kReflectionStepsPerWord = 64;

}  // namespace

struct Reflector::State {
  ReflectorOptions options;
  Arena memory = {};
  Arena scratch = {};
};

Reflector::Reflector(ReflectorOptions options) : state_(new State{std::move(options)}) {}
Reflector::Reflector(Reflector&&) noexcept = default;
Reflector& Reflector::operator=(Reflector&&) noexcept = default;
Reflector::~Reflector() = default;

void Reflector::release_memory() { *this = Reflector(state_->options); }

Result<Reflection> Reflector::run(std::span<const uint32_t> words, const Specialization& given) {
  using namespace reflection;
  Arena& scratch = state_->scratch;
  state_->memory.reset();
  scratch.reset();
  ir::Module module(state_->memory, words.size());
  if (Result<void> read = ir::read_module(module, words, scratch); !read) return read.error();

  Reflection out = {.spirv_version = module.header.version};
  Context context = {module, scratch, out,
                     kLeastReflectionSteps + kReflectionStepsPerWord * words.size()};
  Values values(context);
  if (Result<void> set = values.specialize(state_->options.settings, given); !set)
    return set.error();
  Types types(context, values);
  ir::InstMap<Global*> globals(module, scratch);
  require_declared(context);
  list_globals(context, types, globals);
  list_entry_points(context, values, types, globals);
  types.finish();
  if (context.spend(0)) return out;
  return Error{
      "the entry points and variables share so much that listing it for each would take "
      "far more room than the module",
      std::nullopt, ErrorCode::Limit};
}

}  // namespace spry
