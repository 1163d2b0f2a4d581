// Reflection works on the module's words through an index, and scans each function once.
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
  std::vector<uint32_t> swapped;
  const Result<binary::Header> header = binary::read_header(words, swapped);
  if (!header) return header.error();
  Index index(words, header->bound, scratch);
  Reflection out = {.spirv_version = header->version};
  Context context = {index, state_->memory, scratch, out,
                     kLeastReflectionSteps + kReflectionStepsPerWord * words.size()};
  Uses uses(context);
  if (index.error) return *index.error;

  Values values(context);
  if (Result<void> set = values.specialize(state_->options.settings, given); !set)
    return set.error();
  Types types(context, values);
  require_declared(context);
  list_entry_points(context, values, types, uses, list_globals(context, types));
  types.finish();
  if (index.error) return *index.error;
  if (context.spend(0)) return out;
  return Error{
      "the entry points and variables share so much that listing it for each would take "
      "far more room than the module",
      std::nullopt, ErrorCode::Limit};
}

}  // namespace spry
