// The first suggestion for an id wins: an OpName, then a built-in, then one made from the
// definition. A name that is taken gets the suffix _0, _1 and so on.
#include "text/standard/friendly_names.hpp"

#include <array>

#include "support/ranges.hpp"
#include "text/numbers.hpp"

namespace spry::text {
namespace {

using binary::Instruction;
using grammar::OperandKind;

/// Types are named after their parts, so without a limit their names could grow exponentially.
constexpr size_t kMaxNameLength = 1024;

struct BuiltInName {
  BuiltIn built_in;
  std::string_view name;
};

constexpr BuiltInName kBuiltInNames[] = {
    {BuiltIn::Position, "gl_Position"},
    {BuiltIn::PointSize, "gl_PointSize"},
    {BuiltIn::ClipDistance, "gl_ClipDistance"},
    {BuiltIn::CullDistance, "gl_CullDistance"},
    {BuiltIn::VertexId, "gl_VertexID"},
    {BuiltIn::InstanceId, "gl_InstanceID"},
    {BuiltIn::PrimitiveId, "gl_PrimitiveID"},
    {BuiltIn::InvocationId, "gl_InvocationID"},
    {BuiltIn::Layer, "gl_Layer"},
    {BuiltIn::ViewportIndex, "gl_ViewportIndex"},
    {BuiltIn::TessLevelOuter, "gl_TessLevelOuter"},
    {BuiltIn::TessLevelInner, "gl_TessLevelInner"},
    {BuiltIn::TessCoord, "gl_TessCoord"},
    {BuiltIn::PatchVertices, "gl_PatchVertices"},
    {BuiltIn::FragCoord, "gl_FragCoord"},
    {BuiltIn::PointCoord, "gl_PointCoord"},
    {BuiltIn::FrontFacing, "gl_FrontFacing"},
    {BuiltIn::SampleId, "gl_SampleID"},
    {BuiltIn::SamplePosition, "gl_SamplePosition"},
    {BuiltIn::SampleMask, "gl_SampleMask"},
    {BuiltIn::FragDepth, "gl_FragDepth"},
    {BuiltIn::HelperInvocation, "gl_HelperInvocation"},
    {BuiltIn::NumWorkgroups, "gl_NumWorkGroups"},
    {BuiltIn::WorkgroupSize, "gl_WorkGroupSize"},
    {BuiltIn::WorkgroupId, "gl_WorkGroupID"},
    {BuiltIn::LocalInvocationId, "gl_LocalInvocationID"},
    {BuiltIn::GlobalInvocationId, "gl_GlobalInvocationID"},
    {BuiltIn::LocalInvocationIndex, "gl_LocalInvocationIndex"},
    {BuiltIn::VertexIndex, "gl_VertexIndex"},
    {BuiltIn::InstanceIndex, "gl_InstanceIndex"},
    {BuiltIn::BaseInstance, "gl_BaseInstance"},
    {BuiltIn::WorkDim, "WorkDim"},
    {BuiltIn::GlobalSize, "GlobalSize"},
    {BuiltIn::EnqueuedWorkgroupSize, "EnqueuedWorkgroupSize"},
    {BuiltIn::GlobalOffset, "GlobalOffset"},
    {BuiltIn::GlobalLinearId, "GlobalLinearId"},
    {BuiltIn::SubgroupSize, "SubgroupSize"},
    {BuiltIn::SubgroupMaxSize, "SubgroupMaxSize"},
    {BuiltIn::NumSubgroups, "NumSubgroups"},
    {BuiltIn::NumEnqueuedSubgroups, "NumEnqueuedSubgroups"},
    {BuiltIn::SubgroupId, "SubgroupId"},
    {BuiltIn::SubgroupLocalInvocationId, "SubgroupLocalInvocationId"},
    {BuiltIn::SubgroupEqMask, "SubgroupEqMaskKHR"},
    {BuiltIn::SubgroupGeMask, "SubgroupGeMaskKHR"},
    {BuiltIn::SubgroupGtMask, "SubgroupGtMaskKHR"},
    {BuiltIn::SubgroupLeMask, "SubgroupLeMaskKHR"},
    {BuiltIn::SubgroupLtMask, "SubgroupLtMaskKHR"},
};

/// How a definition is named. A sign and a digit stand for that word of the instruction: % as an
/// id's name, # as a number, $ as a storage class, & as an access qualifier, and " as a string.
constexpr std::string_view name_pattern(Op op) {
  switch (op) {
    case Op::TypeVoid: return "void";
    case Op::TypeBool: return "bool";
    case Op::TypeVector: return "v#3%2";
    case Op::TypeMatrix: return "mat#3%2";
    case Op::TypeArray: return "_arr_%2_%3";
    case Op::TypeRuntimeArray: return "_runtimearr_%2";
    case Op::TypeNodePayloadArrayAMDX: return "_payloadarr_%2";
    case Op::TypePointer: return "_ptr_$2_%3";
    case Op::TypeUntypedPointerKHR: return "_ptr_$2";
    case Op::TypeStruct: return "_struct_#1";
    case Op::TypeOpaque: return "Opaque_\"2";
    case Op::TypePipe: return "Pipe&2";
    case Op::TypePipeStorage: return "PipeStorage";
    case Op::TypeEvent: return "Event";
    case Op::TypeDeviceEvent: return "DeviceEvent";
    case Op::TypeReserveId: return "ReserveId";
    case Op::TypeQueue: return "Queue";
    case Op::TypeNamedBarrier: return "NamedBarrier";
    case Op::ConstantTrue: return "true";
    case Op::ConstantFalse: return "false";
    default: return {};
  }
}

constexpr std::array<char, 256> kSanitized = [] {
  std::array<char, 256> letters{};
  for (int c = 0; c < 256; ++c) {
    const bool plain = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    letters[c] = plain ? char(c) : '_';
  }
  return letters;
}();

void put_sanitized(Writer& out, std::string_view name) {
  if (name.empty()) return out.put('_');
  char* at = out.room(name.size());
  for (const char letter : name) *at++ = kSanitized[uint8_t(letter)];
  out.advance(at);
}

}  // namespace

void FriendlyNames::assign(const binary::ParsedModule& module, bool raw) {
  const std::span<const Instruction> instructions = module.instructions();
  module_ = &module;
  text_.truncate(0);
  dense_.assign(std::min<size_t>(module.header().bound, module.words().size()), Name{});
  sparse_.clear();
  taken_.clear();
  taken_index_.reset(raw ? 0 : std::min<size_t>(instructions.size(), 512));
  const auto names_with_digit = [](const Instruction& inst) {
    return inst.op == Op::Name && (inst.word(2) & 0xff) - '0' <= 9;
  };
  numbers_may_clash_ = !raw && any_of(instructions, names_with_digit);

  for (const Instruction& inst : instructions) {
    suggestion_.truncate(0);
    if (inst.result) {
      if (slot(inst.result).size) continue;
      const bool has_own_name = inst.op < Op::ConstantComposite || inst.type == 0;
      if (!raw && has_own_name && suggest(inst)) {
        adopt_suggestion(inst.result);
      } else {
        name_by_number(inst.result);
      }
    } else if (!raw && inst.op == Op::Name) {
      put_sanitized(suggestion_, binary::read_string(inst.words().subspan(2)));
      adopt_suggestion(inst.word(1));
    } else if (!raw && inst.op == Op::Decorate && Decoration(inst.word(2)) == Decoration::BuiltIn) {
      name_built_in(inst.word(1), BuiltIn(inst.word(3)));
    }
  }
}

std::string_view FriendlyNames::rare_name(uint32_t id) {
  if (!slot(id).size) name_by_number(id);
  return view(slot(id));
}

/// Names an id by its number. Most are, so they stay out of the hash table unless an OpName could
/// have taken the number.
void FriendlyNames::name_by_number(uint32_t id) {
  if (numbers_may_clash_) {
    suggestion_.truncate(0);
    suggestion_.put_decimal(id);
    return adopt_suggestion(id);
  }
  const size_t start = text_.size();
  text_.put_decimal(id);
  slot(id) = text_from(start);
}

void FriendlyNames::name_built_in(uint32_t id, BuiltIn built_in) {
  for (const BuiltInName& known : kBuiltInNames) {
    if (known.built_in != built_in) continue;
    suggestion_.put(known.name);
    return adopt_suggestion(id);
  }
}

bool FriendlyNames::suggest(const Instruction& inst) {
  if (inst.op == Op::TypeInt || inst.op == Op::TypeFloat || inst.op == Op::Constant) {
    suggest_scalar(inst);
  }
  const std::string_view pattern = name_pattern(inst.op);
  for (size_t i = 0; i < pattern.size(); ++i) {
    const auto word = [&] { return inst.word(size_t(pattern[++i] - '0')); };
    switch (pattern[i]) {
      case '%': suggest_name_of(word()); break;
      case '#': suggestion_.put_decimal(word()); break;
      case '$': suggestion_.put(grammar::name(OperandKind::StorageClass, word())); break;
      case '&': suggestion_.put(grammar::name(OperandKind::AccessQualifier, word())); break;
      case '"':
        put_sanitized(suggestion_, binary::read_string(inst.words().subspan(pattern[++i] - '0')));
        break;
      default: suggestion_.put(pattern[i]);
    }
  }
  return suggestion_.size() != 0;
}

void FriendlyNames::suggest_scalar(const Instruction& inst) {
  if (inst.op == Op::Constant) {
    const Instruction* declaration = module_->def(inst.type);
    const NumberType type = declaration ? number_type(declaration->words()) : NumberType{};
    const std::optional<uint64_t> bits = read_number(inst.words().subspan(3), type);
    if (!bits) return;
    suggest_name_of(inst.type);
    suggestion_.put('_');
    char* at = suggestion_.room(kMaxNumberLength);
    char* end = print_number(at, *bits, type, Dialect::Standard);
    for (; at != end; ++at) *at = *at == '-' ? 'n' : kSanitized[uint8_t(*at)];
    return suggestion_.advance(end);
  }
  const uint32_t width = inst.word(2);
  if (const FloatFormat* format = float_format(inst.words())) {
    return suggestion_.put(format->friendly_name);
  }
  const bool is_unsigned = inst.op == Op::TypeInt && inst.word(3) == 0;
  if (inst.op == Op::TypeInt && std::has_single_bit(width) && width >= 8 && width <= 64) {
    constexpr std::string_view kNames[] = {"uchar", "ushort", "uint", "ulong"};
    return suggestion_.put(kNames[std::countr_zero(width / 8)].substr(is_unsigned ? 0 : 1));
  }
  suggestion_.put(inst.op == Op::TypeFloat ? "fp" : is_unsigned ? "u" : "i");
  suggestion_.put_decimal(width);
}

void FriendlyNames::suggest_name_of(uint32_t id) {
  if (const Name name = slot(id); name.size) {
    suggestion_.put_padded(view(name));
  } else {
    suggestion_.put_decimal(id);
  }
}

void FriendlyNames::adopt_suggestion(uint32_t id) {
  Name& name = slot(id);
  if (name.size) return;
  const size_t start = text_.size();
  if (suggestion_.size() > kMaxNameLength) {
    text_.put_decimal(id);
  } else {
    text_.put_padded(suggestion_.view());
  }
  if (Taken* owner = claim(start)) {
    text_.put('_');
    const size_t suffix_start = text_.size();
    const auto owner_index = size_t(owner - taken_.data());
    do {
      text_.truncate(suffix_start);
      text_.put_decimal(taken_[owner_index].next_suffix++);
    } while (claim(start));
  }
  name = text_from(start);
}

/// Takes the name that `text_` has from `start` on. If it is already taken, gives its owner.
FriendlyNames::Taken* FriendlyNames::claim(size_t start) {
  const std::string_view wanted = text_.view(start);
  const auto fresh = uint32_t(taken_.size() + 1);
  const uint32_t found = taken_index_.intern(hash_padded(wanted), fresh, [&](uint32_t other) {
    return equal_padded(view(taken_[other - 1].name), wanted);
  });
  if (found != fresh) return &taken_[found - 1];
  taken_.push_back({text_from(start)});
  return nullptr;
}

}  // namespace spry::text
