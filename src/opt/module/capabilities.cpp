// Removes the capabilities that nothing needs, and the extensions that only brought those. The
// grammar knows only some of the rules that call for a capability, so only those in the tables here
// are ever removed. One of them is needed if the grammar lists it for anything in the module, even
// as one of several choices, or if a rule here says so.
#include <set>

#include "binary/parsed_module.hpp"
#include "ir/io.hpp"
#include "ir/types.hpp"
#include "ir/walk.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;
using grammar::OperandKind;

bool is_trimmable(Capability capability) {
  using enum Capability;
  // clang-format off
  constexpr Capability kTrimmable[] = {
    // The grammar says all about these.
    ClipDistance, CullDistance, ComputeDerivativeGroupLinearKHR, ComputeDerivativeGroupQuadsKHR,
    DemoteToHelperInvocation, DerivativeControl, DeviceGroup, DrawParameters,
    FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT,
    FragmentShaderShadingRateInterlockEXT, GroupNonUniform, GroupNonUniformArithmetic,
    GroupNonUniformBallot, GroupNonUniformClustered, GroupNonUniformPartitionedEXT,
    GroupNonUniformQuad, GroupNonUniformShuffle, GroupNonUniformShuffleRelative,
    GroupNonUniformVote, ImageGatherExtended, ImageQuery, InterpolationFunction, MinLod,
    MultiView, QuadControlKHR, RayQueryKHR, ShaderClockKHR, SparseResidency,
    StorageImageExtendedFormats,
    // These have a rule below.
    Float16, Float64, Int8, Int16, Int64, Linkage, ImageMSArray, StorageImageReadWithoutFormat,
    StorageImageWriteWithoutFormat, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16, StorageInputOutput16};
  // clang-format on
  return contains(kTrimmable, capability);
}

struct NumberRule {
  Op op;
  uint32_t width;
  Capability capability;
};
constexpr NumberRule kNumberRules[] = {{Op::TypeFloat, 16, Capability::Float16},
                                       {Op::TypeFloat, 64, Capability::Float64},
                                       {Op::TypeInt, 8, Capability::Int8},
                                       {Op::TypeInt, 16, Capability::Int16},
                                       {Op::TypeInt, 64, Capability::Int64}};

/// For 16-bit numbers in a storage class. With BufferBlock, Uniform is a storage buffer.
constexpr std::pair<StorageClass, Capability> kStorageRules[] = {
    {StorageClass::StorageBuffer, Capability::StorageBuffer16BitAccess},
    {StorageClass::PhysicalStorageBuffer, Capability::StorageBuffer16BitAccess},
    {StorageClass::ShaderRecordBufferKHR, Capability::StorageBuffer16BitAccess},
    {StorageClass::Uniform, Capability::StorageBuffer16BitAccess},
    {StorageClass::Uniform, Capability::UniformAndStorageBuffer16BitAccess},
    {StorageClass::PushConstant, Capability::StoragePushConstant16},
    {StorageClass::Input, Capability::StorageInputOutput16},
    {StorageClass::Output, Capability::StorageInputOutput16}};

/// Its `capabilities` are those that it declares implicitly.
const grammar::Availability& availability_of(Capability capability) {
  return grammar::find(OperandKind::Capability, uint32_t(capability))->availability;
}

// The grammar bounds this recursion.
void add_with_implied(std::set<Capability>& set, Capability capability) {
  if (!set.insert(capability).second) return;
  for (const Capability implied : availability_of(capability).capabilities)
    add_with_implied(set, implied);
}

class CapabilityTrimmer {
 public:
  explicit CapabilityTrimmer(Context& context) : context_(context), module_(context.module) {}

  bool run() {
    if (!find_grammar_needs()) return false;
    if (!module_.entry_points.first) needed_.insert(Capability::Linkage);
    for_each_inst(module_, [&](Inst* inst) { find_other_needs(inst); });

    std::set<Capability> before;
    std::set<Capability> after;
    const bool changed = remove_from(module_.preamble, [&](const Inst* inst) {
      if (inst->op != Op::Capability) return false;
      const auto capability = Capability(inst->literal(0));
      add_with_implied(before, capability);
      if (stays(capability)) add_with_implied(after, capability);
      return !stays(capability);
    });
    // What only a removed capability implied is now declared outright.
    std::set<std::string_view> spent;
    for (const Capability capability : reversed(before)) {
      if (stays(capability) && !after.count(capability)) {
        add_with_implied(after, capability);
        module_.preamble.insert(module_.preamble.first,
                                module_.make(Op::Capability, nullptr, {}, {uint32_t(capability)}));
      }
      const std::span<const std::string_view> extensions = availability_of(capability).extensions;
      (after.count(capability) ? extensions_ : spent).insert(extensions.begin(), extensions.end());
    }
    remove_from(module_.preamble, [&](const Inst* inst) {
      return inst->op == Op::Extension && spent.count(text_of(inst)) &&
             !extensions_.count(text_of(inst));
    });
    return changed;
  }

 private:
  bool stays(Capability capability) const {
    return needed_.count(capability) || !is_trimmable(capability);
  }

  void need(const grammar::Availability& availability) {
    needed_.insert(availability.capabilities.begin(), availability.capabilities.end());
    extensions_.insert(availability.extensions.begin(), availability.extensions.end());
  }

  void need_operand(grammar::ExtSet set, OperandKind kind, uint32_t word) {
    if (kind != OperandKind::LiteralExtInstInteger) {
      grammar::for_each_need(kind, word, [&](const auto& availability) { need(availability); });
    } else if (const grammar::InstructionInfo* info = grammar::find(set, word)) {
      need(info->availability);
    }
  }

  /// The IR does not keep its literals' kinds, so this looks at the module's words.
  bool find_grammar_needs() {
    Writer writer;
    binary::ParsedModule parsed;
    const Result<binary::Words> words = writer.write(module_, context_.scratch);
    if (const Result<void> read = words ? parsed.parse(*words) : words.error(); !read)
      return context_.refuse(read.error().message);
    for (const binary::Instruction& inst : parsed.instructions()) {
      need(grammar::find(inst.op)->availability);
      for (const binary::Operand& operand : parsed.operands(inst))
        need_operand(inst.ext_set, operand.kind, inst.word(operand.offset));
    }
    return true;
  }

  void find_other_needs(Inst* inst) {
    if (inst->is(kType)) return find_type_needs(inst);
    if (inst->op != Op::ImageRead && inst->op != Op::ImageSparseRead && inst->op != Op::ImageWrite)
      return;
    const Inst* image = inst->arg(0)->type;
    if (ImageFormat(image->literal(5)) != ImageFormat::Unknown) return;
    if (inst->op == Op::ImageWrite) {
      needed_.insert(Capability::StorageImageWriteWithoutFormat);
    } else if (Dim(image->literal(0)) != Dim::SubpassData) {
      needed_.insert(Capability::StorageImageReadWithoutFormat);
    }
  }

  void find_type_needs(Inst* type) {
    for (const NumberRule& rule : kNumberRules) {
      if (type->op == rule.op && type->literal(0) == rule.width) needed_.insert(rule.capability);
    }
    if (type->op == Op::TypeImage && type->literal(2) && type->literal(3) && type->literal(4) != 1)
      needed_.insert(Capability::ImageMSArray);

    const bool is_16_bit = is_scalar(type) && type->literal(0) == 16;
    const bool holds_16_bits =
        is_16_bit || type->op == Op::TypeUntypedPointerKHR ||
        any_of(type->args(), [&](Inst* arg) { return arg->mark == narrow_; });
    if (holds_16_bits && !is_pointer(type)) type->mark = narrow_;
    for (const auto& [storage, capability] : kStorageRules) {
      // Without Float16 or Int16, it is one of these that allows the type at all.
      if (is_16_bit
              ? type->has(kStorageOnly)
              : holds_16_bits && is_pointer(type) && StorageClass(type->literal(0)) == storage)
        needed_.insert(capability);
    }
  }

  Context& context_;
  Module& module_;
  std::set<Capability> needed_;
  std::set<std::string_view> extensions_;
  const uint32_t narrow_ = module_.new_mark();  // on types that hold 16-bit numbers
};

}  // namespace

bool trim_capabilities(Context& context) {
  return context.is_fully_known("trim capabilities") && CapabilityTrimmer(context).run();
}

}  // namespace spry::opt
