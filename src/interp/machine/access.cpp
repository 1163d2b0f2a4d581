// Reading and writing through pointers.
#include <algorithm>

#include "interp/generate.hpp"
#include "interp/machine/machine.hpp"
#include "support/strings.hpp"

namespace spry::interp {
namespace {

using Home = Region::Home;

/// What a new page or region counts as, so that the step limit bounds memory too.
constexpr uint64_t kAllocationSteps = 32;
constexpr size_t kMaxTracedReads = 1 << 12;
constexpr uint8_t kValueFlags = kInherited | kAnyNan;

bool fits(const Execution& e, const Key& key, const Buffer& buffer, uint64_t offset,
          Format format) {
  const uint64_t size = buffer.size.value_or(~uint64_t{0});
  if (offset <= size && info(format).bytes <= size - offset) return true;
  e.undefined_behaviour(
      concat("byte ", offset, " is accessed in ", to_string(key), ", which has ", size, " bytes"));
  return false;
}

}  // namespace

/// Where a scalar is: in `bytes`, or else in the buffer named by `key`, or, after a fault, nowhere.
struct Machine::Target {
  Byte* bytes = nullptr;
  std::optional<Key> key;
  uint64_t offset = 0;
};

bool Machine::can_access(const Execution& e, const Type& type) {
  if (type.kind == Type::Kind::Unsupported || type.cells > kMaxValueCells) {
    e.unsupported("the type or the size of a value here");
  }
  return !e.stopped();
}

Machine::Target Machine::resolve(const Execution& e, const View& pointer, uint64_t offset,
                                 Format format) {
  const uint64_t bits = pointer[0].bits;
  if (!e.steers(pointer[0], "the pointer is undefined, or one of its indices was out of bounds")) {
    return {};
  }
  if (pointer.format == Format::Address) return {nullptr, Key{Space::Device}, bits + offset};
  const Region& place = region(bits >> 32);
  offset += bits & low_bits(32);
  Key key = place.key;
  switch (place.home) {
    case Home::Null: e.undefined_behaviour("the pointer is null"); return {};
    case Home::Unsupported:
      e.unsupported("this variable, for its storage class or its size, or as it has no binding");
      return {};
    case Home::Invocation:
    case Home::Workgroup: {
      if (offset > place.size || info(format).bytes > place.size - offset) break;
      Byte* bytes = place.home == Home::Invocation ? e.invocation().bytes : workgroup_bytes_.data();
      return {bytes + place.base + offset};
    }
    case Home::Interface: {
      const auto ports = std::span(program_->ports).subspan(place.base, place.size);
      const auto port = std::partition_point(ports.begin(), ports.end(),
                                             [&](const Port& one) { return one.offset < offset; });
      if (port == ports.end() || port->offset != offset) break;
      return resolve_port(e, *port);
    }
    case Home::InvocationPayload:
      key.element = e.invocation().number;
      return {nullptr, key, offset};
    case Home::WorkgroupPayload: key.element = workgroup_; return {nullptr, key, offset};
    case Home::Resource: return {nullptr, key, offset};
  }
  e.undefined_behaviour("the access is outside its variable");
  return {};
}

Machine::Target Machine::resolve_port(const Execution& e, const Port& port) const {
  Key key = port.key;
  key.element = program_->has_workgroups ? workgroup_ : e.invocation().number;
  const uint64_t vertex = key.is_output() ? e.invocation().emitted_vertices : 0;
  return {nullptr, key, port.address + vertex * port.vertex_stride};
}

void Machine::find_race(const Execution& e, const Target& target, bool writes) {
  using Storage = RaceFinder::Storage;
  const Invocation& invocation = e.invocation();
  Storage storage = Storage::Workgroup;
  uint64_t place = 0, offset = target.offset;
  if (target.bytes) {
    offset = (uintptr_t(target.bytes) - uintptr_t(workgroup_bytes_.data())) / sizeof(Byte);
    if (offset >= workgroup_bytes_.size()) return;
    place = mix(workgroup_, offset);
  } else if (target.key && !invocation.helper) {
    const Space space = target.key->space;
    const bool is_resource = space == Space::Binding || space == Space::Device ||
                             space == Space::Heap || space == Space::Argument;
    const bool is_shared =
        program_->has_workgroups && (target.key->is_output() || space == Space::Payload);
    if (!is_resource && !is_shared) return;
    if (space != Space::Payload) storage = is_resource ? Storage::Resource : Storage::Output;
    place = mix(target.key->hash(), target.offset);
  } else {
    return;
  }
  const auto plain = writes ? RaceFinder::Kind::Write : RaceFinder::Kind::Read;
  const auto kind = is_atomic(e.step.op) ? RaceFinder::Kind::Atomic : plain;
  const std::array<Race, 3> races = race_finder_.access(
      place, storage, kind,
      {invocation.number, invocation.position / inputs_->subgroup_size, workgroup_});
  for (size_t earlier = 0; earlier < races.size(); ++earlier) {
    if (races[earlier] == Race::No) continue;
    const auto kinds = uint8_t(target.key ? 0 : 1 << earlier | 1 << size_t(kind));
    Race& worst = (*outcome_.races)[{target.key, offset, kinds}];
    worst = std::max(worst, races[earlier]);
  }
}

Cell Machine::read(const Execution& e, const View& pointer, uint64_t offset, Format format) {
  const Target target = resolve(e, pointer, offset, format);
  if (finds_races_ && format != Format::Handle) find_race(e, target, false);
  Cell cell;
  if (target.bytes) {
    cell = gather(target.bytes, format);
    if ((cell.flags & kAbsent) && format >= Format::Address) cell = {};
  } else if (target.key && format == Format::Handle) {
    Key key = *target.key;
    const uint64_t stride = key.space == Space::Heap ? 1 : info(format).bytes;
    key.element += static_cast<uint32_t>(target.offset / stride);
    cell = known(region_of(e, key));
  } else if (target.key) {
    const Key& key = *target.key;
    const uint64_t component = target.offset / std::max<uint64_t>(info(format).bytes, 1);
    const auto computed = key.space == Space::InputBuiltIn
                              ? built_in(e.invocation(), BuiltIn(key.first), component)
                              : std::nullopt;
    cell = computed ? known(*computed & mask_of(format)) : fetch(e, key, target.offset, format);
  }
  cell.flags &= kValueFlags;
  return cell;
}

Cell Machine::fetch(const Execution& e, const Key& key, uint64_t offset, Format format) {
  if (format == Format::Pointer) e.unsupported("logical pointers in buffers");
  Buffer& buffer = outcome_.memory[key];
  if (!fits(e, key, buffer, offset, format)) return {};
  Cell cell = buffer.read(offset, format);
  if ((cell.flags & kAbsent) && key.is_output()) return program_->unset(format);
  if (cell.flags & kAbsent) {
    const size_t pages = buffer.page_count();
    const Cell drawn = known(generate(*inputs_, key, offset, format, program_->literals,
                                      program_->float_mode(format).flushes));
    buffer.fill(offset, format, drawn);
    outcome_.generated[key].fill(offset, format, drawn);
    e.charge((buffer.page_count() - pages) * kAllocationSteps);
    cell = buffer.read(offset, format);
  }
  if (trace_ && trace_->reads.size() < kMaxTracedReads && !(cell.flags & kWritten))
    trace_->reads.push_back({key, offset, {format, cell}});
  cell.flags &= kValueFlags;
  return cell;
}

void Machine::write(const Execution& e, const View& pointer, uint64_t offset, Format format,
                    Cell cell) {
  const Target target = resolve(e, pointer, offset, format);
  if (finds_races_) find_race(e, target, true);
  if (shared_mark_ && (!target.bytes || region(pointer[0].bits >> 32).home != Home::Invocation))
    cell.flags |= shared_mark_;
  if (target.bytes) return scatter(target.bytes, format, cell);
  if (!target.key || e.invocation().helper) return;
  if (format > Format::Address) return e.unsupported("logical pointers and handles in buffers");
  // An optimizer takes different members and elements to be apart.
  if (pointer.format == Format::Pointer ? region(pointer[0].bits >> 32).overlaps
                                        : program_->physical_overlaps) {
    return e.unsupported("stores to a buffer whose members or elements overlap");
  }
  Buffer& buffer = outcome_.memory[*target.key];
  if (!fits(e, *target.key, buffer, target.offset, format)) return;
  const size_t pages = buffer.page_count();
  cell.flags |= kWritten;
  buffer.write(target.offset, format, cell);
  e.charge((buffer.page_count() - pages) * kAllocationSteps);
}

void Machine::store(const Execution& e, const View& pointer, const Type& type, const View& value) {
  uint32_t index = 0;
  if (!can_access(e, type)) return;
  program_->for_each_scalar(
      laid_out(pointer, type), {pointer[0].matrix_layout}, 0,
      [&](uint64_t at, Format format) { write(e, pointer, at, format, value[index++]); });
}

void Machine::clear(const Execution& e, Cell pointer) {
  const Region& place = region(pointer.bits >> 32);
  if (place.home != Home::Invocation) return;
  std::fill_n(e.invocation().bytes + place.base, place.size, unset_byte());
  e.charge(place.size / 256);
}

void Machine::discard_outputs(const Execution& e) {
  e.charge(program_->ports.size() / 4);
  for (const Port& port : program_->ports) {
    if (!port.key.is_output()) continue;
    const Target target = resolve_port(e, port);
    const auto found = outcome_.memory.find(*target.key);
    if (found == outcome_.memory.end()) continue;
    found->second.write(target.offset, port.format, {0, kUndefined | kAbsent});
  }
}

uint64_t Machine::size_of(const Key& key, uint64_t wanted, uint64_t stride) {
  Buffer& buffer = outcome_.memory[key];
  if (!buffer.size) {
    // An element of which only a part was used counts too.
    const uint64_t more = std::max(wanted, buffer.extent()) - wanted;
    buffer.size = outcome_.generated[key].size = wanted + (more + stride - 1) / stride * stride;
  }
  return *buffer.size;
}

uint32_t Machine::region_of(const Execution& e, const Key& key) {
  const auto [place, is_new] = region_numbers_.try_emplace(key, regions_.size());
  if (is_new) {
    regions_.push_back({Home::Resource, 0, 0, key});
    e.charge(kAllocationSteps);
  }
  return place->second;
}

}  // namespace spry::interp
