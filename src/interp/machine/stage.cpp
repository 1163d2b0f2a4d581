// Operations that hand something to the pipeline. Each is recorded as an event, and what the
// pipeline would give back is an input like any other.
#include <algorithm>

#include "interp/machine/machine.hpp"

namespace spry::interp {
namespace {

/// A ray query offers at most this many candidates, so that a loop over them ends.
constexpr uint64_t kMaxCandidates = 3;

/// The same in every module, unlike a region's number.
Scalar portable(const Execution& e, Format format, Cell cell) {
  if (format != Format::Handle) return {format, cell};
  return {Format::U64, {e.machine().region(cell.bits).key.hash(), cell.flags}};
}

std::vector<Scalar> operand_values(const Execution& e, size_t first, size_t end) {
  std::vector<Scalar> values;
  for (size_t k = first; k < end; ++k) {
    const View operand = e.arg(k);
    if (operand.format == Format::Pointer) continue;  // a payload is memory, and compared as such
    for (uint32_t i = 0; i < operand.size; ++i) {
      values.push_back(portable(e, operand.format, operand[i]));
    }
  }
  return values;
}

void append_contents(const Execution& e, const View& pointer, const Type& type,
                     std::vector<Scalar>& values) {
  e.machine().load(e, pointer, type, [&](uint32_t, Cell cell) { values.push_back({{}, cell}); });
  if (e.stopped()) return;
  size_t at = values.size() - type.cells;
  e.program.for_each_scalar(type, {}, 0,
                            [&](uint64_t, Format format) { values[at++].format = format; });
}

/// The reply to the invocation's event with this number, as a value of `type`.
std::vector<Cell> reply(const Execution& e, uint64_t event, uint32_t question, const Type& type) {
  const Key key = {Space::Reply, static_cast<uint32_t>(event), question, e.invocation().number};
  std::vector<Cell> cells;
  e.program.for_each_scalar(type, {}, 0, [&](uint64_t at, Format format) {
    cells.push_back(e.machine().fetch(e, key, at, format));
  });
  return cells;
}

View view_of(const std::vector<Cell>& cells) {
  return {cells.data(), static_cast<uint32_t>(cells.size())};
}

void record(Execution& e) {
  e.machine().record_event(e, e.step.op, operand_values(e, 0, e.step.arg_count));
}

void record_and_end(Execution& e) {
  record(e);
  e.invocation().done = true;
}

/// Later stores go to the next vertex, so the outputs become undefined, as they should.
void emit_vertex(Execution& e) {
  record(e);
  ++e.invocation().emitted_vertices;
}

void discard(Execution& e) {
  Invocation& invocation = e.invocation();
  if (!invocation.helper) e.machine().record_event(e, Op::Kill, {});
  e.machine().discard_outputs(e);
  invocation.helper = true;
  invocation.done = e.step.op != Op::DemoteToHelperInvocation;
}

/// The first global variable of this storage class, at this location if one is given.
const Variable* find_variable(const Execution& e, StorageClass storage,
                              std::optional<uint64_t> location = std::nullopt) {
  e.charge(e.program.globals.size() / 16);
  for (const Variable& variable : e.program.globals) {
    if (variable.storage == storage && location.value_or(variable.location) == variable.location) {
      return &variable;
    }
  }
  return nullptr;
}

/// Traces a ray or runs a callable shader. The last operand is the payload, or for the NV
/// instructions its location.
void call_shader(Execution& e) {
  const size_t last = e.step.arg_count - 1;
  Cell payload = e.arg(last)[0];
  uint32_t type_index = e.arg(last).type->element;
  if (e.arg(last).format != Format::Pointer) {
    const auto storage = e.step.op == Op::ExecuteCallableNV ? StorageClass::CallableDataKHR
                                                            : StorageClass::RayPayloadKHR;
    const Variable* variable = find_variable(e, storage, payload.bits);
    if (!variable) return e.undefined_behaviour("no payload has this location");
    payload = known(uint64_t{variable->region} << 32);
    type_index = variable->type;
  }
  const View pointer = {&payload, 1, Format::Pointer};
  const Type& type = e.program.types[type_index];
  std::vector<Scalar> values = operand_values(e, 0, last);
  append_contents(e, pointer, type, values);
  if (e.stopped()) return;
  e.machine().store(e, pointer, type, view_of(reply(e, e.invocation().event_count, 0, type)));
  e.machine().record_event(e, e.step.op, std::move(values));
}

void report_intersection(Execution& e) {
  std::vector<Scalar> values = operand_values(e, 0, e.step.arg_count);
  if (const Variable* attributes = find_variable(e, StorageClass::HitAttributeKHR)) {
    const Cell pointer = known(uint64_t{attributes->region} << 32);
    append_contents(e, {&pointer, 1, Format::Pointer}, e.program.types[attributes->type], values);
  }
  e.assign(e.step.result, view_of(reply(e, e.invocation().event_count, 0, e.type())));
  e.machine().record_event(e, e.step.op, std::move(values));
}

// A ray query's variable holds the number of the last event that changed it, above the number of
// times that it has proceeded.

Cell query_state(Execution& e) {
  const Cell state = e.machine().read(e, e.arg(0), 0, Format::Handle);
  e.steers(state, "the ray query is not initialized");
  return state;
}

void change_query(Execution& e) {
  const uint64_t event = e.invocation().event_count;
  std::vector<Scalar> values = operand_values(e, 1, e.step.arg_count);
  uint64_t candidates = 0;
  if (e.step.op != Op::RayQueryInitializeKHR) {
    const Cell state = query_state(e);
    values.push_back({Format::U32, known(state.bits >> 32)});
    candidates = state.bits & low_bits(32);
  }
  if (e.step.op == Op::RayQueryTerminateKHR) candidates = kMaxCandidates;
  if (e.step.op == Op::RayQueryProceedKHR) {
    const bool more = candidates < kMaxCandidates && view_of(reply(e, event, 0, e.type()))[0].bits;
    candidates = more ? candidates + 1 : kMaxCandidates;
    e.set(0, known(more));
  }
  e.machine().write(e, e.arg(0), 0, Format::Handle, known(event << 32 | candidates));
  e.machine().record_event(e, e.step.op, std::move(values));
}

void ask_query(Execution& e) {
  const auto question = static_cast<uint32_t>(2 * uint64_t(e.step.op) + e.arg(1)[0].bits);
  e.assign(e.step.result, view_of(reply(e, query_state(e).bits >> 32, question, e.type())));
}

void acceleration_structure_at(Execution& e) {
  const View address = e.arg(0);
  const uint64_t bits =
      address.size == 1 ? address[0].bits : address[1].bits << 32 | address[0].bits;
  const Key key = {Space::Device, static_cast<uint32_t>(bits >> 32), static_cast<uint32_t>(bits)};
  e.set(0, {e.machine().region_of(e, key),
            static_cast<uint8_t>(address[0].flags | address.spread(1).flags)});
}

}  // namespace

bool is_event(Op op) {
  Step step = {.op = op};
  return bind_stage(step) && step.handler != ask_query &&
         step.handler != acceleration_structure_at && op != Op::IsHelperInvocationEXT;
}

bool bind_stage(Step& step) {
  switch (step.op) {
    case Op::Kill:
    case Op::TerminateInvocation:
    case Op::DemoteToHelperInvocation: return bind(step, discard);
    case Op::IsHelperInvocationEXT:
      return bind(step, [](Execution& e) { e.set(0, known(e.invocation().helper)); });
    case Op::EmitVertex:
    case Op::EmitStreamVertex: return bind(step, emit_vertex);
    case Op::EndPrimitive:
    case Op::EndStreamPrimitive:
    case Op::SetMeshOutputsEXT:
    case Op::WritePackedPrimitiveIndices4x8NV:
    case Op::BeginInvocationInterlockEXT:
    case Op::EndInvocationInterlockEXT: return bind(step, record);
    case Op::EmitMeshTasksEXT:
    case Op::IgnoreIntersectionKHR:
    case Op::IgnoreIntersectionNV:
    case Op::TerminateRayKHR:
    case Op::TerminateRayNV: return bind(step, record_and_end);
    case Op::TraceRayKHR:
    case Op::TraceNV:
    case Op::TraceMotionNV:
    case Op::TraceRayMotionNV:
    case Op::ExecuteCallableKHR:
    case Op::ExecuteCallableNV: return bind(step, call_shader);
    case Op::ReportIntersectionKHR: return bind(step, report_intersection);
    case Op::ConvertUToAccelerationStructureKHR: return bind(step, acceleration_structure_at);
    case Op::RayQueryInitializeKHR:
    case Op::RayQueryProceedKHR:
    case Op::RayQueryTerminateKHR:
    case Op::RayQueryConfirmIntersectionKHR:
    case Op::RayQueryGenerateIntersectionKHR: return bind(step, change_query);
    default: return grammar::name(step.op).starts_with("OpRayQueryGet") && bind(step, ask_query);
  }
}

}  // namespace spry::interp
